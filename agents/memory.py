"""Refuses settings that would fill the memory, before any of it is taken."""

from collections.abc import Mapping
from typing import Any

from alight.sim.errors import AlightError

MOST_BYTES = 4 * 2**30
SIZES = ("drones", "steps", "hidden", "layers", "minibatch", "batch", "buffer", "workers", "ranks")


def check_memory(settings: Mapping[str, Any], fields: int) -> None:
    sizes = {key: settings[key] for key in SIZES if isinstance(settings.get(key), int)}
    rollout = sizes["drones"] * sizes.get("steps", 1)
    per_update = sizes.get("batch") or min(sizes.get("minibatch", rollout), rollout)
    # A rollout holds each observation in several forms, and passes through the networks whole. An update keeps the
    # activations and gradients of two networks. A buffer holds both ends of each step.
    floats = rollout * (6 * fields + 2 * sizes["hidden"])
    floats += per_update * 4 * sizes["hidden"] * sizes["layers"]
    floats += sizes.get("buffer", 0) * (2 * fields + 8)
    needed = 4 * floats * sizes.get("workers", 1) * sizes.get("ranks", 1)
    if needed > MOST_BYTES:
        given = ", ".join(f"{key}={value}" for key, value in sizes.items())
        raise AlightError(
            f"these settings need about {needed / 2**30:.1f} GiB of memory, and {MOST_BYTES // 2**30} is the limit. "
            f"Lower some of {given}."
        )
