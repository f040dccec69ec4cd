"""Brings the card of a pilot file up to date. The window does this too, and it cannot load the onnx package."""

from alight.models.card import METADATA_KEY, Card

# Protocol buffer tags: a model's `metadata_props`, and the key and the value of one such entry.
ENTRY, KEY, VALUE = b"\x72", b"\x0a", b"\x12"


def stamped(content: bytes, old: Card, new: Card) -> bytes:
    """The file with `new` for its card. One whose card another tool wrote, perhaps with keys of its own, is kept."""
    return content.replace(_entry(old), _entry(new))


def _entry(card: Card) -> bytes:
    return _field(ENTRY, _field(KEY, METADATA_KEY.encode()) + _field(VALUE, card.to_json().encode()))


def _field(tag: bytes, payload: bytes) -> bytes:
    """The length goes in groups of seven bits, lowest first, with the eighth bit set on all but the last."""
    length, groups = len(payload), bytearray()
    while length >= 128:
        length, low = divmod(length, 128)
        groups.append(128 + low)
    return tag + groups + bytes([length]) + payload
