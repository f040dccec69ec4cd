"""What the player does, in the game's own terms."""

from typing import Literal, NamedTuple

NOWHERE = (-1.0, -1.0)
Kind = Literal["key", "lift", "shortcut", "text", "press", "drag", "release", "wheel", "blur", "drop", "quit"]


class Event(NamedTuple):
    """`name` is a key's name, a shortcut such as "CTRL+S", the text typed or the path dropped."""

    kind: Kind
    name: str = ""
    at: tuple[float, float] = NOWHERE  # on the canvas
    wheel: float = 0.0  # notches upwards; a touchpad sends fractions
    button: str = "left"  # or "middle" or "right"
    by: tuple[float, float] = (0.0, 0.0)  # how far a drag has come since its last event
    shift: bool = False
    ctrl: bool = False  # Cmd on macOS
    alt: bool = False
