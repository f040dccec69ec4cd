"""The cheapest way from every cell of a level to each of its pads, by Dijkstra's search. Points are x + yj."""

from functools import cache
from typing import NamedTuple

import numpy as np

from alight.sim.constants import DRONE_WIDTH_M, RESTING_HEIGHT_M
from alight.sim.errors import AlightError
from alight.sim.level_format import Level, per_level
from alight.sim.schema import Span
from alight.sim.state import Array
from alight.sim.terrain import BORDER_M, distances_of

CELL_M = 0.2
CELLS_AHEAD = (4, 8, 16)
# No step from one open cell to the next can cross rock, however thin.
LEAST_CLEARANCE_M = 0.15
# A step costs more within this distance of rock, or of a pad's sides and underside.
BERTH_M, PAD_BERTH_M, BERTH_PRICE = 0.7, 0.45, 3.0
ROCK_PRICE = 1000.0
# A pad that may be anywhere in a span gets a route to each of several places.
PLACES_APART_M = 0.5
MOST_CELLS_SEARCHED = 400_000
STEPS = np.array([(across, up) for across in (-1, 0, 1) for up in (-1, 0, 1) if across or up])


class Ways(NamedTuple):
    """From each cell to one goal. A cell that is not open goes by the nearest that is."""

    goal: int
    cost: Array  # in metres of open air; infinite where there is no way
    onward: Array  # the next cell


class Graph:
    """The cells that have a finite price for each metre, joined to their eight neighbours."""

    def __init__(self, price: Array) -> None:
        from scipy.ndimage import distance_transform_edt
        from scipy.sparse import csr_array

        closed, rows = np.isinf(price), price.shape[1]
        closed[[0, -1]] = closed[:, [0, -1]] = True
        if closed.all():
            raise AlightError("there is nowhere with room enough for the drone and its load. Widen the tunnels.")
        self.closed, self._cells = closed.ravel(), np.flatnonzero(~closed)
        nodes = np.cumsum(~closed, dtype=np.int32) - 1
        across, up = distance_transform_edt(closed, return_distances=False, return_indices=True)
        self._nearest = nodes.take((across * rows + up).ravel())
        neighbours = self._cells[:, None] + STEPS @ (rows, 1)
        joined = ~self.closed.take(neighbours)
        costs = price.take(neighbours) * (CELL_M * np.hypot(*STEPS.T))
        firsts = np.concatenate([[0], joined.sum(axis=1).cumsum()], dtype=np.int32)
        self._steps = csr_array((costs[joined], nodes.take(neighbours[joined]), firsts), (len(self._cells),) * 2)

    def ways_to(self, cell: int) -> Ways:
        from scipy.sparse.csgraph import dijkstra

        goal = self._nearest[cell]
        cost, onward = dijkstra(self._steps, indices=goal, return_predecessors=True)
        onward = self._cells.take(np.where(onward < 0, goal, onward))
        return Ways(int(self._cells[goal]), cost.take(self._nearest), onward.take(self._nearest))


class RouteGrid:
    """A table for each stop, and then one for each place of the last pad.

    `lines` leads from the middle of the start to each pad in turn. Where there is no way it goes through as little
    rock as it can, and `blocked` is the first such leg with the place where it meets the rock.
    """

    def __init__(self, level: Level) -> None:
        self._level = level
        self._clearance = distances_of(level).metres[::2, ::2]
        self.shape = columns, rows = self._clearance.shape
        self._x, self._y = np.arange(columns)[:, None] * CELL_M - BORDER_M, np.arange(rows) * CELL_M - BORDER_M
        self.centres = (self._x + 1j * self._y).ravel()
        self._across, self._up = _places_of_the_pad(level, columns * rows)
        places = (self._across[:, None] + 1j * self._up).ravel()
        middle = complex(self._across.mean(), self._up.mean())

        graph = cache(lambda carrying, place: Graph(self._price(carrying, place)))
        pads = [(level.carries[leg], middle, complex(stop.x, stop.y)) for leg, stop in enumerate(level.stop)]
        pads += [(level.carries[-1], place, place) for place in places.tolist()]
        goals = [int(self.cell(np.array(pad + 1j * (RESTING_HEIGHT_M + CELL_M / 2)))) for _, _, pad in pads]
        tables = [graph(*pad[:2]).ways_to(goal) for pad, goal in zip(pads, goals, strict=True)]

        self.lines: list[Array] = []
        self.blocked: tuple[int, complex] | None = None
        self.later = np.zeros(len(level.stop) + 1)  # for each leg, the cost of those after it
        sources = self._start_cells()
        for leg in range(len(level.stop) + 1):
            choices = [leg] if leg < len(level.stop) else (leg + np.abs(places - middle).argsort()).tolist()
            at = next((at for at in choices if np.isfinite(tables[at].cost[sources]).any()), choices[0])
            if np.isinf(tables[at].cost[sources]).all():
                tables[at], met = self._through_rock(graph(*pads[at][:2]), tables[at].goal, sources[0])
                self.blocked = self.blocked or (leg, met)
            source = sources[np.isfinite(tables[at].cost[sources]).argmax()]
            self.lines.append(self.centres[_follow(tables[at], source)])
            self.later[:leg] += tables[at].cost[source]
            sources = np.array([tables[at].goal])
        self._keep(tables)

    def cell(self, points: Array) -> Array:
        columns, rows = self.shape
        first = BORDER_M / CELL_M + 0.5
        column = (points.real * (1 / CELL_M) + first).clip(0, columns - 1).astype(np.intp)
        return np.asarray(column * rows + (points.imag * (1 / CELL_M) + first).clip(0, rows - 1).astype(np.intp))

    def table(self, leg: Array, pad_x: Array, pad_y: Array) -> Array:
        table = leg.astype(np.intp)
        if len(self._across) * len(self._up) == 1:
            return table
        place = _nearest(self._across, pad_x) * len(self._up) + _nearest(self._up, pad_y)
        return np.asarray(table + place * (table == len(self._level.stop)))

    def _keep(self, tables: list[Ways]) -> None:
        self.goals = np.array([ways.goal for ways in tables])
        self.ahead = np.empty((len(CELLS_AHEAD), len(tables), len(self.centres)), np.int32)
        self.cost_ahead = np.empty(self.ahead.shape[1:], np.float32)  # from the first of those cells on
        for at, ways in enumerate(tables):
            ahead, cells = ways.onward, 1
            for row, wanted in enumerate(CELLS_AHEAD):
                while cells < wanted:
                    ahead, cells = ahead.take(ahead), 2 * cells
                self.ahead[row, at] = ahead
            self.cost_ahead[at] = ways.cost.take(self.ahead[0, at])

    def _price(self, carrying: bool, last: complex) -> Array:
        """Of a metre through each cell, for the load. A parcel needs room for the drone above it."""
        level, price = self._level, _berth(self._clearance, BERTH_M)
        for pad, width in [*((complex(s.x, s.y), s.width) for s in level.stop), (last, level.pad.width)]:
            near = np.abs(self._x[:, 0] - pad.real) < width / 2 + 1
            beside = (np.abs(self._x[near] - pad.real) - width / 2 - DRONE_WIDTH_M / 4).clip(0)
            below = (pad.imag - RESTING_HEIGHT_M / 2 - self._y).clip(0)
            round_pad = np.where(
                self._y > pad.imag + RESTING_HEIGHT_M - 1e-6, 1, _berth(np.hypot(beside, below), PAD_BERTH_M)
            )
            price[near] = np.maximum(price[near], round_pad)
        for _ in range(round(level.cargo.rope / CELL_M) if level.cargo and carrying else 0):
            price[:, :-1] = np.maximum(price[:, :-1], price[:, 1:])
        return price

    def _start_cells(self) -> Array:
        """Those in which the load may start, from the middle outwards."""
        level = self._level
        hang = level.cargo.rope if level.cargo and level.carries[0] else 0
        low, high = (complex(x, y - hang) for x, y in zip(level.drone.x, level.drone.y, strict=True))
        (left, right), (bottom, top) = np.unravel_index(self.cell(np.array([low, high])), self.shape)
        cells = (np.arange(left, right + 1)[:, None] * self.shape[1] + np.arange(bottom, top + 1)).ravel()
        in_rock = self._clearance.ravel()[cells] < LEAST_CLEARANCE_M
        cells = cells if in_rock.all() else cells[~in_rock]
        return np.asarray(cells[np.abs(self.centres[cells] - (low + high) / 2).argsort()])

    def _through_rock(self, graph: Graph, goal: int, source: int) -> tuple[Ways, complex]:
        closed = graph.closed.reshape(self.shape)
        width, height = self._level.size
        outside = (self._y < 0) | (self._y > height) | (self._x < 0) | (self._x > width)
        ways = Graph(np.where(closed, np.where(outside, np.inf, ROCK_PRICE), 1.0)).ways_to(goal)
        line = _follow(ways, source)
        met = complex(self.centres[line[1:][graph.closed[line[1:]].argmax()]])
        return ways._replace(cost=np.abs(self.centres - self.centres[goal])), met


route_grid = per_level(RouteGrid)


def _berth(clearance: Array, berth: float) -> Array:
    return np.where(clearance < LEAST_CLEARANCE_M, np.inf, 1 + BERTH_PRICE * np.square((1 - clearance / berth).clip(0)))


def _follow(ways: Ways, cell: int) -> Array:
    cells = [cell, ways.onward[cell]]
    while cells[-1] != ways.goal:
        cells.append(ways.onward[cells[-1]])
    return np.array(cells)


def _places_of_the_pad(level: Level, cells: int) -> tuple[Array, Array]:
    pad = level.pad
    spans = [
        Span(span.low - abs(swing), span.high + abs(swing))
        for span, swing in zip((pad.x, pad.y), pad.travel, strict=True)
    ]
    apart = PLACES_APART_M
    while True:
        across, up = (_spread(span, apart) for span in spans)
        if len(across) * len(up) <= max(4, MOST_CELLS_SEARCHED // cells):
            return across, up
        apart *= 1.25


def _spread(span: Span, apart: float) -> Array:
    """The middles of equal parts of a span, each part at most `apart` long."""
    parts = max(1, int(np.ceil((span.high - span.low) / apart)))
    return span.low + (np.arange(parts) + 0.5) * (span.high - span.low) / parts


def _nearest(points: Array, values: Array) -> Array:
    return np.searchsorted((points[1:] + points[:-1]) / 2, values)
