"""Brings the card of a pilot file up to date. The window does this too, and it cannot load the onnx package."""

import json
from dataclasses import fields

from alight.models.card import METADATA_KEY, Card
from alight.models.onnx_outline import outline_of

# Protocol buffer tags: a model's `metadata_props`, and the key and the value of one such entry.
ENTRY, KEY, VALUE = b"\x72", b"\x0a", b"\x12"


def stamped(content: bytes, card: Card) -> bytes:
    """The file with this card. Keys that another tool has added to its old one are kept."""
    text = outline_of(content).metadata[METADATA_KEY]
    if Card.from_json(text) == card:
        return content
    ours = {spec.name for spec in fields(Card)}
    theirs = {key: value for key, value in json.loads(text).items() if key not in ours}
    return content.replace(_entry(text), _entry(json.dumps(theirs | json.loads(card.to_json()))))


def _entry(text: str) -> bytes:
    return _field(ENTRY, _field(KEY, METADATA_KEY.encode()) + _field(VALUE, text.encode()))


def _field(tag: bytes, payload: bytes) -> bytes:
    """The length goes in groups of seven bits, lowest first, with the eighth bit set on all but the last."""
    length, groups = len(payload), bytearray()
    while length >= 128:
        length, low = divmod(length, 128)
        groups.append(128 + low)
    return tag + groups + bytes([length]) + payload
