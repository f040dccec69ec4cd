"""What a flight must avoid: rock, the ground, the edge of the world, and every pad but the one that it nears."""

import numpy as np

from alight.sim.constants import PAD_HEIGHT_M
from alight.sim.level_format import Level, per_level
from alight.sim.route import to_next_pad
from alight.sim.state import Array, State
from alight.sim.terrain import BORDER_M, CELL_M, distances_of

# From this far along the route, the pads are no obstacles, since one of them is to be landed on.
ARRIVING_M = 2.0
PAD_FELT_M = 1.5


class Obstacles:
    """The grid of distances to rock, and after it, on a level with stops, one that has the fixed pads too."""

    def __init__(self, level: Level) -> None:
        self._level, self._rock = level, distances_of(level)
        self.metres, self.away = self._rock.metres.ravel(), self._rock.away
        if level.stop:
            metres = _with_pads(level, self._rock.metres)
            self.metres = np.concatenate([self.metres, metres.ravel()])
            self.away = np.concatenate([self.away, np.reshape(np.gradient(metres, CELL_M), (2, -1))], axis=1)

    def cell(self, state: State, x: Array, y: Array) -> Array:
        """Indices into `metres` and `away` for places, [..., drones], as those flights see them."""
        cell = self._rock.cell(x, y)
        if self._level.stop:
            cell += self._rock.metres.size * (to_next_pad(self._level, state) > ARRIVING_M)
        return cell


obstacles_of = per_level(Obstacles)


def _with_pads(level: Level, to_rock: Array) -> Array:
    metres, last = to_rock.copy(), level.pad
    pads = [(stop.x, stop.y, stop.width) for stop in level.stop]
    if last.is_fixed:
        pads.append((last.x.low, last.y.low, last.width))
    across, up = (np.arange(cells) * CELL_M - BORDER_M for cells in metres.shape)
    for x, y, width in pads:
        beside, above = (np.abs(across - x) - width / 2).clip(0), (np.abs(up - y) - PAD_HEIGHT_M / 2).clip(0)
        near = np.ix_(beside < PAD_FELT_M + CELL_M, above < PAD_FELT_M + CELL_M)
        from_pad: Array = np.hypot(beside[near[0]], above[near[1]])
        metres[near] = np.minimum(metres[near], from_pad)
    return metres
