import numpy as np
import pytest

from alight.app import widgets as w
from alight.app.drawing.rect import Stack
from alight.app.shell.scene import Scene
from alight.sim.errors import AlightError


class Gallery(Scene):
    clicks, on, choice, amount, name, opened, row, entered = 0, False, 0, 0.5, "", False, 0, None

    def __init__(self, window):
        super().__init__(window)
        self.asked = set()

    def cells(self, number):
        self.asked.add(number)
        return f"Row {number}", str(number**2)

    def draw(self, ui):
        left, right = w.page(ui, "Gallery", "Every widget").columns(2)
        with w.scrolling(ui, w.panel(ui, left), "form") as stack:
            self.clicks += w.button(ui, stack.take(40), "Count", primary=True)
            self.on = w.toggle(ui, stack.take(40), "Switch", self.on)
            self.choice = w.chooser(ui, stack.take(40), "Fruit", ["Apple", "Pear", "Plum"], self.choice)
            self.amount = w.slider(ui, stack.take(40), "Amount", self.amount, 0, 1, 0.1)
            self.name = w.entry(ui, stack.take(40), "Name", self.name, longest=8)
            if w.button(ui, stack.take(40), "Fail"):
                raise AlightError("that did not work.")
            if w.button(ui, stack.take(40), "Reset") or ui.pressed("R"):
                self.window.confirm("Reset?", "The count is lost.", "Do it", lambda: setattr(self, "clicks", 0))
            self.opened = w.fold(ui, stack.take(40), "More", self.opened)
            for number in range(20 * self.opened):
                w.button(ui, stack.take(40), f"Extra {number}")
        stack = Stack(w.panel(ui, right))
        x = np.arange(5000.0)
        curves = [w.Curve(x, np.sin(x / 500), "sine"), w.Curve([0, 1, 4000], [np.nan, 1, 0], "gap"), w.Curve([], [])]
        w.chart(ui, stack.take(200), "Curves", curves, x_shown="{:.0f} s")
        columns = [w.Column("Name"), w.Column("Square", align=1)]
        self.row, opened = w.table(ui, stack.rest, "rows", columns, range(1000), self.cells, self.row)
        if opened:
            self.entered = self.row


def test_every_control_works_from_the_keyboard(launch):
    game = launch(Gallery)
    game.press("Return", "space", "Down", "Return", "Down", "Left", "Down", "Right", "Right", "Tab")
    game.type("Orr + and more")
    game.press("BackSpace", "Home", "Delete", "x")
    scene = game.scene
    assert (scene.clicks, scene.on, scene.choice, scene.amount, scene.name) == (2, True, 2, 0.7, "xrr + a")
    game.press("shift+Tab")
    assert game.window.ui.focus == "Amount"
    game.press("Up", "Return", "Up", "Return")
    assert scene.choice == 1


@pytest.mark.parametrize("size", [(800, 600), (1920, 1440), (700, 1000)])
def test_clicks_land_after_a_resize(launch, size):
    game = launch(Gallery, (1280, 720))
    game.resize(*size)
    game.click("Count", 0.02, 0.1)
    game.click("Switch", 0.98, 0.9)
    game.click("Fruit", 0.96)
    amount = game.window.ui.places["Amount"]
    game.drag(amount.centre, (amount.right + 50, amount.bottom + 50))
    assert (game.scene.clicks, game.scene.on, game.scene.choice, game.scene.amount) == (1, True, 1, 1)


def test_a_long_table_reads_only_the_rows_in_sight(launch):
    game = launch(Gallery)
    game.click("rows", down=0.15)
    assert (game.scene.row, game.scene.entered) == (1, None)
    game.press("End", "Up", "Return")
    assert game.scene.entered == 998
    assert "Row 999" in game.text
    assert len(game.scene.asked) < 30


def test_a_column_scrolls_to_the_focus(launch):
    game = launch(Gallery)
    game.click("More")
    game.press(*["Down"] * 20)
    game.tick(2)
    assert game.window.ui.focus == "Extra 19"
    assert game.window.ui.places["Extra 19"].bottom < game.window.canvas.rect.bottom


def test_an_error_is_a_message_and_a_confirmation_defaults_to_no(launch):
    game = launch(Gallery)
    game.click("Count")
    game.click("Fail")
    assert "That did not work." in game.text
    game.press("r", "Return")
    assert game.scene.clicks == 1
    game.press("r", "Right", "Return")
    assert game.scene.clicks == 0


@pytest.mark.parametrize("size", [(800, 600), (1280, 720)])
def test_a_toast_changes_nothing_below_the_heading_of_a_page(launch, size):
    game = launch(Gallery, size)
    window = game.window
    before = window.gpu.picture(window.canvas).copy()
    window.toast("Imported wren.")
    window.toast("Saved /home/wren/Documents/flights/" + "a long name " * 8)
    game.tick()
    changed = np.flatnonzero((window.gpu.picture(window.canvas) != before).any(axis=(1, 2)))
    assert 0 < changed.max() < (window.ui.places["Count"].y - 16) * window.canvas.scale


def test_a_touchpads_small_steps_add_up(launch):
    game = launch(Gallery)
    game.send(*game.point(*game.window.ui.places["rows"].centre))
    for _ in range(30):
        game.window.native.dispatch_event("on_mouse_scroll", 0, 0, 0, -0.1)
    game.tick()
    assert "Row 5 " not in game.text
    assert "Row 6 " in game.text
