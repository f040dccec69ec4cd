"""Room to start and to land. A level without it cannot be loaded, so the editor digs it before it saves or flies."""

from dataclasses import replace

import numpy as np
import shapely

from alight.app.editor import things
from alight.app.editor.things import PAD, START, Thing
from alight.sim.constants import DRONE_WIDTH_M, PAD_HEIGHT_M, RESTING_HEIGHT_M
from alight.sim.errors import AlightError
from alight.sim.level_format import Level, Rock, Tunnel
from alight.sim.starts import JITTER_M, ROCK_CLEARANCE_M, check_starts

ROOM_WIDTH_M = 3.0
# From a pad to the middle of the room that is dug for it.
HEADROOM_M = 1.0


def landmarks(level: Level) -> list[Thing]:
    return [START, *(Thing("stop", at) for at in range(len(level.stop))), PAD]


def is_buried(level: Level, thing: Thing) -> bool:
    """Judged by single shapes, which is quick, and errs on the side of yes."""
    place = things.centre_of(things.part_of(level, thing))
    if thing == START:
        return not all(_is_air(level, each, ROCK_CLEARANCE_M) for each in (place, place - 1j * _hang(level)))
    above = place + 1j * (RESTING_HEIGHT_M + ROCK_CLEARANCE_M)
    feet = [place + side * DRONE_WIDTH_M / 2 + 1j * PAD_HEIGHT_M / 2 for side in (-1, 1)]
    return not (_is_air(level, above, ROCK_CLEARANCE_M) and all(_is_air(level, foot, 0) for foot in feet))


def with_room_for(level: Level, thing: Thing) -> Level:
    if not is_buried(level, thing):
        return level
    part = things.part_of(level, thing)
    middle = things.centre_of(part) + 1j * (-_hang(level) / 2 if thing == START else HEADROOM_M)
    width = ROOM_WIDTH_M + _hang(level) if thing == START else max(ROOM_WIDTH_M, round(part.width + 1.6, 1))
    room = things.with_corners(level, "tunnel", Tunnel((), width), [middle])
    terrain = tuple(piece for rock in level.terrain for piece in _cut(level, rock, room))
    return replace(level, terrain=terrain, tunnel=(*level.tunnel, room) if _lacks_air(level, room) else level.tunnel)


def with_rooms(level: Level) -> Level:
    for thing in landmarks(level):
        level = with_room_for(level, thing)
    return level


def loadable(level: Level) -> Level:
    """The level itself if it loads. If digging is not enough, the start and the pad lose their spread, and part."""
    if _loads(level) or _loads(level := with_rooms(level)):
        return level
    for thing in START, PAD:
        level = things.reshaped(level, thing, [things.centre_of(things.part_of(level, thing))])
    check_starts(level := with_rooms(things.reshaped(level, START, [_clear_of_pads(level)])))
    return level


def _loads(level: Level) -> bool:
    try:
        check_starts(level)
    except AlightError:
        return False
    return True


def _hang(level: Level) -> float:
    return level.cargo.rope if level.cargo and level.carries[0] else 0.0


def _is_air(level: Level, place: complex, clearance: float) -> bool:
    # A round wall is made of straight pieces, which cut in by up to a hundredth of its radius.
    depths = -things.gaps_to(level.tunnel, place) - [tunnel.width / 200 for tunnel in level.tunnel]
    in_tunnel = not level.tunnel or depths.max() > clearance
    return bool(in_tunnel and (things.gaps_to(level.terrain, place) > clearance).all())


def _lacks_air(level: Level, room: Tunnel) -> bool:
    return bool(level.tunnel) and things.gaps_to(level.tunnel, complex(*room.points[0])).min() > -room.width / 2


def _cut(level: Level, rock: Rock, room: Tunnel) -> list[Rock]:
    """What is left of a rock. One that would have a hole comes apart into a left and a right."""
    (x, y), shape = room.points[0], things.shape_of(rock)
    hole = shapely.Point(x, y).buffer(room.width / 2, quad_segs=3)
    if not shapely.intersects(shape, hole):
        return [rock]
    pieces = shapely.get_parts(shapely.difference(shape, hole))
    if shapely.get_num_interior_rings(pieces).any():
        halves = [shapely.box(x, -1000, side, 1000) for side in (-1000, 1000)]
        pieces = shapely.get_parts(shapely.intersection(pieces[:, None], halves).ravel())
    rings = shapely.get_exterior_ring(pieces[shapely.area(pieces) > 0.01])
    outlines = (shapely.get_coordinates(ring)[:-1] @ np.array([1, 1j]) for ring in rings)
    return [things.with_corners(level, "terrain", rock, outline.tolist()) for outline in outlines]


def _clear_of_pads(level: Level) -> complex:
    """The nearest place for the start at which neither the drone nor its parcel touches a pad or the ground."""
    start, (low, high), hang = things.centre_of(level.drone), things.limits(level, "drone"), _hang(level)
    pads = [(things.centre_of(stop), stop.width, (0.0, 0.0)) for stop in level.stop]
    pads.append((things.centre_of(level.pad), level.pad.width, level.pad.travel))
    gap = JITTER_M + DRONE_WIDTH_M

    def is_clear(place: complex) -> bool:
        return place.imag - hang > gap and all(
            abs((place - at).real) > width / 2 + abs(across) + gap
            or abs((place - at).imag - hang / 2) > hang / 2 + abs(up) + gap
            for at, width, (across, up) in pads
        )

    for step in range(round(4 * max(level.size))):
        for way in 1j, 1, -1, -1j, 1 + 1j, -1 + 1j:
            if is_clear(place := things.clamped(start + 0.25 * step * way, low, high)):
                return place
    raise AlightError("there is no room to start between the pads. Move the start, or a stop.")
