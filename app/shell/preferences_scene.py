"""The Settings screen. Its controls and their explanations derive from the Preferences class."""

from dataclasses import fields

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.rect import Rect, Stack
from alight.app.shell.preferences import Keys, Preferences
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.sim.constants import THRUSTERS
from alight.sim.schema import rule_of

RULES = {spec.name: rule_of(spec) for spec in fields(Preferences)}
LABELS = {
    "speed": "Game speed",
    "assist": "Self-levelling assist",
    "predicted_path": "Predicted path",
    "ghost": "Ghost",
    "volume": "Volume",
    "full_screen": "Full screen",
    "reduced_motion": "Reduced motion",
    "train_while_closed": "Train while closed",
    "background_minutes": "For at most",
}
WORDS = {
    "off": "None",
    "best": "Your best",
    "ace": "ace",
    "pilot": "Your pilot",
    "ask": "Ask me",
    "yes": "Yes",
    "no": "No",
}
MINUTES = (1, 2, 5, 10, 20, 30, 60, 120, 240, 600)
THRUSTER_LABELS = dict(zip(THRUSTERS, ("Thrust", "Lean left", "Lean right"), strict=True))


def preference(window: Window, ui: w.Ui, rect: Rect, name: str) -> None:
    """The control for one preference, which stores any change at once."""
    value, rule, label = getattr(window.preferences, name), RULES[name], LABELS[name]
    if isinstance(value, bool):
        value = w.toggle(ui, rect, label, value)
    elif rule.choices:
        value = rule.choices[
            w.chooser(ui, rect, label, [WORDS[each] for each in rule.choices], rule.choices.index(value))
        ]
    elif isinstance(value, int):
        offered = sorted({*MINUTES, value})
        value = offered[w.chooser(ui, rect, label, [f"{each} min" for each in offered], offered.index(value))]
    else:
        value = w.slider(ui, rect, label, value, rule.low, rule.high, 0.05, "{:.0%}")
    window.change_preferences(**{name: value})


class SettingsScene(Scene):
    def draw(self, ui: w.Ui) -> None:
        about, room = w.page(ui, "Settings", "Changes are saved at once").cut_bottom(60, 14)
        left, right = (Stack(w.panel(ui, half)) for half in room.columns(2, 14))
        self._group(ui, left, "Flying", "speed", "assist", "predicted_path", "ghost")
        self._keys(ui, left)
        self._group(ui, right, "Sound and picture", "volume", "full_screen", "reduced_motion")
        self._group(ui, right, "Training", "train_while_closed", "background_minutes")
        explanations = {LABELS[name]: RULES[name].about for name in LABELS}
        text = explanations.get(ui.focus or "", "Each thruster has two keys. Choose one to change it.")
        w.label(ui, w.panel(ui, about), text, colour=theme.MUTED)

    def _group(self, ui: w.Ui, stack: Stack, title: str, *names: str) -> None:
        w.label(ui, stack.take(28), title, bold=True, colour=theme.ACCENT)
        for name in names:
            preference(self.window, ui, stack.take(theme.ROW), name)

    def _keys(self, ui: w.Ui, stack: Stack) -> None:
        self._group(ui, stack, "Keys")
        for thruster, label in THRUSTER_LABELS.items():
            words, *slots = stack.take(theme.ROW).columns(3)
            w.label(ui, words.inset(14, 0), label, colour=theme.MUTED)
            for slot, key in enumerate(getattr(self.window.preferences.keys, thruster)):
                if w.button(ui, slots[slot], w.key_cap(key), name=f"{label} {slot + 1}"):
                    self.window.push(KeyPrompt(self.window, thruster, slot))
        if w.button(ui, stack.take(theme.ROW), "Reset the keys"):
            self.window.change_preferences(keys=Keys())


class KeyPrompt(Scene):
    floats = True

    def __init__(self, window: Window, thruster: str, slot: int) -> None:
        super().__init__(window)
        self._thruster, self._slot = thruster, slot

    def draw(self, ui: w.Ui) -> None:
        room = w.dialog(ui, f"Press a key for {THRUSTER_LABELS[self._thruster].lower()}", 420, 24)
        w.label(ui, room, "Esc leaves it as it is.", colour=theme.MUTED)

    def on_key(self, key: str) -> bool:
        if key != "ESCAPE" and "+" not in key:
            self.window.change_preferences(keys=self.window.preferences.keys.bound(self._thruster, self._slot, key))
            self.back()
        return key != "ESCAPE"
