"""Asking the player for a file, to open or to save."""

from collections.abc import Callable, Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.rect import Rect, Stack
from alight.app.shell.folders import UP, Browser, Entry, places, usual_folder
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window

LONGEST_PATH = 1000
MOVES = {"UP": -1, "DOWN": 1, "PAGEUP": -9, "PAGEDOWN": 9}
COLUMNS = [w.Column(weight=5), w.Column(align=1)]

_last_folder: WeakKeyDictionary[Window, Path] = WeakKeyDictionary()


def choose_file(window: Window) -> None:
    """The file opens as if it had been dropped on the window."""
    ask_what_to_open(window, "Open a level, a pilot or a replay", "", window.on_drop, (".toml", ".onnx", ".replay"))


def ask_what_to_open(
    window: Window, title: str, offered: str | Path, read: Callable[[Path], object], suffixes: Sequence[str] = ()
) -> None:
    """`offered` is a file or folder to start from, or "". Files are listed by `suffixes`, or else by its suffix."""
    path = _start(window, offered)
    folder, name = (path, "") if path.is_dir() else (path.parent, path.name if path.is_file() else "")
    kinds = suffixes or ([] if path.is_dir() else [path.suffix])
    window.push(FileChooser(window, title, "Open", Browser(folder, kinds, name), read))


def ask_where_to_save(
    window: Window, title: str, offered: str | Path, write: Callable[[Path], object], announce: bool = True
) -> None:
    """The file gets the suffix of `offered`. Asks before it replaces one."""
    start = _start(window, offered)

    def save(path: Path) -> None:
        write(path)
        if announce:
            window.toast(f"Saved {path}")

    def accept(path: Path) -> None:
        if path.suffix.lower() != start.suffix:
            path = path.with_name(path.name + start.suffix)
        if path.exists():
            answers = {"Cancel": lambda: window.push(chooser), "Replace": lambda: save(path)}
            window.push(w.Question(window, "Replace this file?", f"{path} already exists.", answers))
        else:
            save(path)

    chooser = FileChooser(window, title, "Save", Browser(start.parent, [start.suffix], start.name), accept, start.name)
    window.push(chooser)


def _start(window: Window, offered: str | Path) -> Path:
    return (_last_folder.get(window) or usual_folder()) / offered


class FileChooser(Scene):
    """The focus stays in the name while the arrows move through the list. If `accept` raises, the chooser stays."""

    floats = True

    def __init__(
        self, window: Window, title: str, verb: str, browser: Browser, accept: Callable[[Path], object], name: str = ""
    ) -> None:
        super().__init__(window)
        self.title, self.verb, self.browser, self._accept, self._name = title, verb, browser, accept, name
        self._places = places()

    def on_key(self, key: str) -> bool:
        if self.window.ui.focus != "Name":
            return False
        if key in MOVES:
            self.browser.move(MOVES[key])
        elif key == "ENTER":
            self._choose()
        return key in (*MOVES, "ENTER")

    def draw(self, ui: w.Ui) -> None:
        browser = self.browser
        keys, room = w.dialog(ui, self.title, 760, 500).cut_bottom(theme.ROW)
        name, room = room.cut_bottom(theme.ROW)
        side, room = room.cut_left(140, 14)
        where, rows = room.cut_top(26, 6)
        if (text := w.entry(ui, name, "Name", browser.text, LONGEST_PATH, wide=True)) != browser.text:
            browser.type(text)
        w.label(ui, where.inset(4, 0), _ending(ui, str(browser.folder), where.width - 8), colour=theme.ACCENT)
        self._list(ui, rows)
        buttons, keys = keys.cut_right(290)
        cancel, agree = buttons.columns(2)
        w.label(ui, keys, "↑ ↓ choose. Enter opens a folder. Or type a path.", theme.SMALL, theme.MUTED)
        if w.button(ui, agree, self.verb, primary=True):
            self._choose()
        if w.button(ui, cancel, "Cancel"):
            self.back()
        stack = Stack(side, 6)
        for label, folder in self._places.items():
            if w.button(ui, stack.take(36), label):
                browser.go(folder)
                ui.focus = "Name"

    def _list(self, ui: w.Ui, rect: Rect) -> None:
        browser = self.browser
        ui.canvas.box(rect, theme.faded(theme.NIGHT, 0.5), theme.RADIUS)
        empty = "No name here is like that."
        index = -1 if browser.index is None else browser.index
        row, opened = w.table(ui, rect.inset(4), "files", COLUMNS, browser.entries, _cells, index, empty, passive=True)
        if row != index:
            browser.select(row)
        if opened:
            self._choose()

    def _choose(self) -> None:
        browser, path = self.browser, self.browser.path()
        if path.is_dir():
            narrowed = browser.index is None or browser.text.casefold() in path.name.casefold()
            browser.go(path)
            browser.text = self._name if narrowed or not self._name else browser.text
            self.window.ui.focus = "Name"
        else:
            self._accept(path)
            _last_folder[self.window] = path.parent
            self.window.remove(self)


def _cells(entry: Entry) -> tuple[str, str]:
    if entry.name == UP:
        return "↑ Up one folder", ""
    # A name that is not text in the system's encoding still opens.
    return entry.name.encode(errors="replace").decode(), "Folder" if entry.is_folder else ""


def _ending(ui: w.Ui, path: str, width: float) -> str:
    """As much of a path's end as fits."""
    path = path.encode(errors="replace").decode()
    while ui.canvas.measure(path) > width:
        path = "…" + path[8:]
    return path
