"""Which keys are down. Keys are known by name: "A", "UP", "SPACE", "ENTER", "ESCAPE", "F11"."""

REPEATING = {"UP", "DOWN", "LEFT", "RIGHT", "PAGEUP", "PAGEDOWN", "BACKSPACE", "DELETE", "PERIOD", "COMMA"}
COMMAND = {"LCOMMAND", "RCOMMAND"}
REPEAT_AFTER_S, REPEAT_EVERY_S = 0.4, 0.06


class Keyboard:
    def __init__(self) -> None:
        self.held: set[str] = set()
        self._tapped: set[str] = set()
        self._repeating: str | None = None
        self._wait = 0.0

    def press(self, key: str) -> None:
        self.held.add(key)
        self._tapped.add(key)
        self._repeating, self._wait = key if key in REPEATING else None, REPEAT_AFTER_S

    def release(self, key: str) -> None:
        self.held.discard(key)
        # macOS sends no release for a key that goes up while Cmd is down.
        if key in COMMAND:
            self.held.clear()

    @property
    def shift(self) -> bool:
        return not self.held.isdisjoint({"LSHIFT", "RSHIFT"})

    @property
    def ctrl(self) -> bool:
        return not self.held.isdisjoint({"LCTRL", "RCTRL", *COMMAND})

    def take(self) -> set[str]:
        """The keys that are down, and those that went down and up again since the last call."""
        keys, self._tapped = self.held | self._tapped, set()
        return keys

    def repeat(self, seconds: float) -> str | None:
        """A held key that is due to count as pressed again."""
        self._wait -= seconds
        if self._repeating not in self.held or self._wait > 0:
            return None
        self._wait = REPEAT_EVERY_S
        return self._repeating

    def clear(self) -> None:
        """A key counts again only once it is pressed anew."""
        self.held.clear()
        self._tapped.clear()
