"""A pilot's latest training state. torch loads a flipped bit without a word, so a checksum leads each file."""

import hashlib
import io
from pathlib import Path
from typing import Any

import torch

from alight.sim import schema
from alight.sim.files import naming, patiently, write_bytes

FORMAT = 1
LATEST, PREVIOUS = "checkpoint.bin", "checkpoint.previous.bin"
DIGEST_BYTES = 32


def save(folder: Path, state: dict[str, Any]) -> None:
    buffer = io.BytesIO()
    torch.save({"format": FORMAT, **state}, buffer)
    content = buffer.getvalue()
    # The new file is whole on disk before either of the old ones is touched.
    write_bytes(folder / "checkpoint.next.bin", hashlib.sha256(content).digest() + content)
    if (folder / LATEST).exists():
        patiently(lambda: (folder / LATEST).replace(folder / PREVIOUS))
    patiently(lambda: (folder / "checkpoint.next.bin").replace(folder / LATEST))


def load(folder: Path) -> tuple[dict[str, Any] | None, bool]:
    """The newest state that is whole, and whether a damaged one was passed over."""
    damaged = False
    for path in folder / LATEST, folder / PREVIOUS:
        if path.exists():
            content = path.read_bytes()
            if hashlib.sha256(content[DIGEST_BYTES:]).digest() == content[:DIGEST_BYTES]:
                state = torch.load(io.BytesIO(content[DIGEST_BYTES:]), weights_only=True)
                with naming(path):
                    schema.check_format(state, FORMAT)
                return state, damaged
            damaged = True
    return None, damaged
