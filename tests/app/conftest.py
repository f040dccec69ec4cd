"""The real window on a private X server, driven by real key and mouse events, on a clock that the test holds."""

import os
import subprocess
import time

import pytest
from PIL import Image

PATIENCE_S = 180
# A key that the game has no use for. Once it arrives, so has every event that was sent before it.
MARKER = "Pause"


@pytest.fixture(scope="session")
def display():
    """One Xvfb for each test process. Processes that a test starts find it in DISPLAY."""
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", "2560x1440x24", "-nolisten", "tcp", "-noreset", "-r"]
    server = subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL)
    os.close(write)
    with os.fdopen(read) as pipe:
        os.environ["DISPLAY"] = name = f":{pipe.readline().strip()}"
    import pyglet

    pyglet.options.audio = ("silent",)
    yield name
    server.terminate()
    server.wait()


class Game:
    """Keys are named as xdotool names them: Return, Escape, Up, space, a."""

    def __init__(self, first_scene, size):
        from alight.app.shell.window import Window

        self.window = Window(*size)
        self.window.native.push_handlers(on_key_press=self._swallow, on_key_release=self._mark)
        self.window.push(first_scene(self.window))
        self.id = str(self.window.native._window)
        self.tick()
        self.send("windowfocus", "--sync", self.id, "mousemove", "--window", self.id, 1, 1)

    @property
    def scene(self):
        return self.window.scene

    @property
    def text(self):
        """Everything that is written on the screen."""
        return " ".join(self.window.canvas.texts)

    def send(self, *command):
        """Run xdotool, and let the window take the events while no time passes."""
        self._marked = False
        subprocess.run(["xdotool", *map(str, command), "key", "--delay", "0", MARKER], check=True)
        self.until(lambda: self._marked, seconds=0)

    def press(self, *keys):
        self.send("key", "--delay", 0, *keys)

    def hold(self, key):
        self.send("keydown", key)

    def release(self, key):
        self.send("keyup", key)

    def type(self, text):
        self.send("type", "--delay", 0, "--args", 1, text)

    def point(self, x, y):
        """The xdotool command that moves the mouse to a place on the canvas."""
        scale = self.window.canvas.scale
        return "mousemove", "--window", self.id, round(x * scale), round(y * scale)

    def click(self, name, across=0.5, down=0.5):
        """Click the widget with this label, at a share of its width and height."""
        rect = self.window.ui.places[name]
        self.send(*self.point(rect.x + across * rect.width, rect.y + down * rect.height), "click", "--delay", 0, 1)

    def drag(self, start, *places, button=1):
        """Through places on the canvas. The middle button is 2, and the right one 3."""
        self.send(*self.point(*start), "mousedown", button)
        for place in places:
            self.send(*self.point(*place))
        self.send("mouseup", button)

    def wheel(self, at, notches):
        self.send(*self.point(*at), "click", "--delay", 0, "--repeat", abs(notches), 4 if notches > 0 else 5)

    def drop(self, *files):
        self.window.native.dispatch_event("on_file_drop", 0, 0, list(map(str, files)))
        self.tick()

    def resize(self, width, height):
        self.send("windowsize", self.id, width, height)
        self.until(lambda: self.window.canvas.pixels == (width, height), seconds=0)

    def tick(self, frames=1, seconds=1 / 60):
        for _ in range(frames):
            self.window.frame(seconds)

    def until(self, condition, seconds=0.1):
        """Run frames of `seconds` each until the condition holds."""
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, f"still waiting, with this on the screen: {self.text}"
            self.tick(1, seconds)
            time.sleep(0.002)

    def sees(self, text):
        self.until(lambda: text in self.text)

    def screenshot(self, path):
        Image.fromarray(self.window.gpu.picture(self.window.canvas)).save(path, compress_level=1)

    def close(self):
        if self.window.native.context:
            self.window.destroy()

    def _swallow(self, symbol, modifiers):
        from pyglet.window import key

        return symbol == key.PAUSE

    def _mark(self, symbol, modifiers):
        self._marked |= self._swallow(symbol, modifiers)


@pytest.fixture
def launch(display):
    """`launch(SceneClass)`, or any function from a window to a scene, opens a window. The default is the menu."""
    from alight.app.menu import MenuScene

    games = []

    def launch(first_scene=MenuScene, size=(800, 600)):
        games.append(Game(first_scene, size))
        return games[-1]

    yield launch
    for game in games:
        for key in ("Up", "Down", "Left", "Right", "w", "a", "d") if game.window.keyboard.held else ():
            subprocess.run(["xdotool", "keyup", key], check=True)
        game.close()
