"""The world flipped left to right, so that a pilot need only learn one side of it."""

from collections.abc import Sequence

import numpy as np

from alight.sim.errors import AlightError
from alight.sim.sensors import ROUTE_PIVOT, mirror_of
from alight.sim.state import Array

PAD_PIVOT = "pad_dx"
# Main, left and right, as the flipped world has them.
SWAPPED_SIDES = np.array([0, 2, 1])


def pivot_for(fields: Sequence[str]) -> str:
    """What a new pilot mirrors on: the route if it reads one, since the pad may lie behind rock."""
    return ROUTE_PIVOT if ROUTE_PIVOT in fields else PAD_PIVOT


class Mirror:
    """Flips every observation whose field `pivot` is negative. Its image is `observation[:, partner] * sign`."""

    def __init__(self, fields: Sequence[str], pivot: str) -> None:
        try:
            self.pivot, self.pivot_at = pivot, fields.index(pivot)
            self.partner, self.sign = mirror_of(fields)
        except ValueError:
            raise AlightError(
                f"with mirror, the fields must include {pivot} and the mirror image of each field."
            ) from None

    def show(self, observations: Array) -> tuple[Array, Array]:
        """What the pilot sees, [drones, fields], and which drones are flipped, [drones, 1]."""
        flipped = observations[:, self.pivot_at, None] < 0
        return np.where(flipped, observations.take(self.partner, axis=1) * self.sign, observations), flipped

    @staticmethod
    def swap(actions: Array, flipped: Array) -> Array:
        """Actions, [drones, 3], from one side of the mirror to the other."""
        return np.where(flipped, np.take(actions, SWAPPED_SIDES, axis=1), actions)
