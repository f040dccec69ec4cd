"""What gives a scrolling world its depth: a backdrop that barely moves, and shapes halfway between it and the rock."""

import numpy as np

from alight.app.drawing import scenery
from alight.app.drawing.camera import SEEN_M, Camera
from alight.app.drawing.canvas import Canvas
from alight.app.drawing.looks import MINE, Look, is_underground, look_of
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import faded, mixed, rgb
from alight.sim.level_format import Level

# How fast each moves, as a share of the rock's speed.
FAR, HALFWAY = 0.1, 0.5
PILLARS_APART_M, STEP_M = 6.5, 0.7


def backdrop(canvas: Canvas, rect: Rect, level: Level, horizon: float) -> None:
    look = look_of(level)
    if is_underground(level):
        scenery.cavern(canvas, rect, look)
    else:
        sky = rect._replace(y=rect.y + 0.08 * rect.height, height=horizon - rect.y - 0.08 * rect.height)
        scenery.landscape(canvas, rect, Camera.fitting(sky), look=look)


def scrolling(canvas: Canvas, rect: Rect, level: Level, focus: complex) -> None:
    """Fill `rect` as it is seen from `focus`, in metres."""
    zoom, (width, height) = rect.height / SEEN_M, level.size
    spare_x, spare_y = min(FAR * zoom * width, 0.6 * rect.width), min(FAR * zoom * height, 0.3 * rect.height)
    whole = Rect(0, 0, rect.width + spare_x + 2, rect.height + spare_y + 2)
    shift = complex(spare_x * np.clip(focus.real / width, 0, 1), spare_y * np.clip(1 - focus.imag / height, 0, 1))
    underground = is_underground(level)
    canvas.part_of_layer(
        (level.look, underground), whole, lambda: backdrop(canvas, whole, level, whole.bottom), shift, rect
    )
    if underground:
        _pillars(canvas, rect, Camera.on(HALFWAY * focus, rect, zoom), look_of(level))
    else:
        _crags(canvas, rect, Camera.on(HALFWAY * (focus + 7j), rect, zoom), look_of(level))


def _pillars(canvas: Canvas, rect: Rect, camera: Camera, look: Look) -> None:
    left, bottom, right, top = camera.bounds(rect)
    number = np.arange(left // PILLARS_APART_M, right / PILLARS_APART_M + 1)[:, None]
    y = np.arange(bottom // STEP_M, top / STEP_M + 1) * STEP_M
    middle = PILLARS_APART_M * number + 1.2 * np.sin(2.4 * number) + 0.12 * np.sin(0.9 * y + 5 * number)
    girth = 0.2 + 0.45 * np.sin(0.3 * y + 1.7 * number) ** 2 + 0.05 * np.sin(7 * y + number)
    spine = middle + 0.35 * girth * np.sin(11 * y + 3 * number)
    dark = mixed(rgb(look.haze[0]), look.deep, 0.45)
    for side, opacity in ((-1, 0.28), (1, 0.42)):
        inner, outer = camera.at(spine, y), camera.at(middle + side * girth, y)
        corners = np.stack([inner[:, :-1], inner[:, 1:], outer[:, 1:], outer[:, :-1]], axis=-1)
        canvas.quads(corners.reshape(-1, 4), faded(dark, opacity))
    if look is MINE:
        posts = PILLARS_APART_M * (number + np.array([0.3, 0.7])).ravel()
        beams = np.arange(bottom // 4.5, top / 4.5 + 1) * 4.5
        timber, thick = faded(dark, 0.4), 0.1 * camera.zoom
        canvas.segments(camera.at(posts, bottom), camera.at(posts, top), timber, thick)
        joints = camera.at(posts[::2, None], beams).ravel()
        span = 0.4 * PILLARS_APART_M * camera.zoom
        canvas.segments(joints - 3 * thick, joints + span + 3 * thick, timber, thick)
        for post, side in ((joints, 1), (joints + span, -1)):
            canvas.segments(post + 6j * thick, post + 6 * side * thick, timber, 0.6 * thick)
        lamps = joints + span / 2 + 4j * thick
        canvas.segments(joints + span / 2, lamps, timber, 1.5)
        canvas.glows(lamps, 8 * thick, rgb(0xFFC877, 0.45))
        canvas.dots(lamps, 0.5 * thick, rgb(0xFFE6B8, 0.85))


def _crags(canvas: Canvas, rect: Rect, camera: Camera, look: Look) -> None:
    left, bottom, right, _ = camera.bounds(rect)
    x = np.arange(left // 0.25, right / 0.25 + 1) * 0.25
    crest, foot = camera.at(x, np.maximum(bottom, 2.5 + 0.7 * scenery.ridge(0.8 * x, 5))), camera.at(x, bottom)
    colour = mixed(rgb(look.hills[-1][0]), rgb(look.hills[-1][1]), 0.3)
    canvas.quads(np.array([crest[:-1], crest[1:], foot[1:], foot[:-1]]).T, colour)
    canvas.line(crest, colour, 1)
