"""The world view: a level with one drone or a swarm, in any rectangle. It only reads the state."""

import numpy as np

from alight.app.drawing import scenery, sprites, theme
from alight.app.drawing.canvas import Canvas, tinted
from alight.app.drawing.rect import Rect
from alight.app.drawing.scenery import Camera
from alight.app.drawing.theme import Colour, faded
from alight.sim import constants as c
from alight.sim.level_format import Level
from alight.sim.state import LANDED, POWER, Array, State

# Main, left and right, in metres from the centre with y down. The thruster that tilts to the left is on the right.
NOZZLES = np.array([0.07j, 0.17 + 0.035j, -0.17 + 0.035j])
FLAME_WIDTHS, FLAME_LENGTHS = np.array([0.15, 0.075, 0.075]), np.array([0.42, 0.2, 0.2])
STREAKS = np.random.default_rng(3).random((3, 46))


class WorldView:
    """Call `draw`, or for more control `scenery` and then the parts. `camera` is that of the last `scenery`."""

    def __init__(self, level: Level) -> None:
        self.level, self.colour = level, theme.WHITE
        self.camera = Camera(0j, 1.0)
        self._blown = self._frame = 0.0

    def draw(self, canvas: Canvas, rect: Rect, state: State, area: Rect | None = None) -> None:
        """One column of `state` is drawn as a solid drone, and several as a translucent swarm."""
        self.scenery(canvas, rect, area)
        with canvas.clipped(rect):
            if len(state) == 1:
                self.wind(canvas, state)
                self.pad(canvas, state)
                self.drones(canvas, state)
            elif len(state):
                self.swarm(canvas, state)

    def scenery(self, canvas: Canvas, rect: Rect, area: Rect | None = None) -> None:
        """Fill `rect`, with the 8 x 6 m of the world fitted into `area`."""
        self.camera = camera = Camera.fitting(area or rect.inset(0, 0.035 * rect.height))

        def paint() -> None:
            scenery.landscape(canvas, rect, camera)
            scenery.bounds(canvas, camera)
            with canvas.clipped(rect._replace(height=camera.origin.imag - rect.y)):
                scenery.rock(canvas, camera, self.level.terrain)

        canvas.layer((self.level.terrain, camera), rect, paint)

    def swarm(self, canvas: Canvas, state: State) -> None:
        """Landed drones turn green, and wrecks become red crosses."""
        pads = np.unique(self.camera.at(state.pad_x, state.pad_y).round())
        if len(pads) == 1:
            self.pad(canvas, state)
        else:
            top, half = pads - 0.5j * c.PAD_HEIGHT_M * self.camera.zoom, self.level.pad.width * self.camera.zoom / 2
            canvas.segments(top - half + 1j, top + half + 1j, faded(theme.GOOD, max(0.22, 1 / len(pads))), 2)
        wrecked = state.outcome > LANDED
        self.crosses(canvas, state.x[wrecked], state.y[wrecked])
        self.drones(canvas, state[state.outcome < LANDED], faded(theme.WHITE, 0.55))
        self.drones(canvas, state[state.landed], faded(theme.GOOD, 0.6))

    def crosses(self, canvas: Canvas, x: Array, y: Array) -> None:
        at, arm = self.camera.at(x, y), 0.05 * self.camera.zoom
        for stroke in (arm * (1 + 1j), arm * (1 - 1j)):
            canvas.segments(at - stroke, at + stroke, faded(theme.BAD, 0.8), 2)

    def pad(self, canvas: Canvas, state: State) -> None:
        zoom, pad = self.camera.zoom, self.level.pad
        centre = complex(self.camera.at(state.pad_x[0], state.pad_y[0]))
        width, height = pad.width * zoom, c.PAD_HEIGHT_M * zoom
        if pad.moves:
            rail = np.linspace(-1, 1, 21)
            stops = self.camera.at(state.home_x[0] + rail * pad.travel[0], state.home_y[0] + rail * pad.travel[1])
            canvas.dots(stops, 1.5, faded(theme.GOOD, 0.45))
        body = Rect(centre.real - width / 2, centre.imag - height / 2, width, height)
        beam = faded(theme.GOOD, 0.4 if state.contact[0] else 0.2)
        canvas.gradient(Rect(body.x, body.y - 0.35 * zoom, width, 0.35 * zoom), faded(beam, 0), beam)
        canvas.box(body, theme.CARD, 0.04 * zoom)
        canvas.box(body, theme.rgb(0x6569B8), 0.04 * zoom, 1)
        canvas.box(Rect(body.x, body.y, width, 0.04 * zoom), theme.GOOD, 0.02 * zoom)
        count = 2 * int(pad.width / 0.4) + 1
        lamps = centre + (np.arange(count) - count // 2) * 0.18 * zoom + 0.02j * zoom
        canvas.dots(lamps, 0.02 * zoom, faded(theme.GOOD, 0.7))
        canvas.dots(lamps[[count // 2]], 0.035 * zoom, theme.ACCENT)

    def drones(self, canvas: Canvas, state: State, tint: Colour = theme.WHITE) -> None:
        if not len(state):
            return
        zoom, region = self.camera.zoom, canvas.atlas.region
        at, turn = self.camera.at(state.x, state.y), np.exp(-1j * state.angle)
        plain = faded(theme.WHITE, tint[3])
        if self.level.cargo:
            load, size = self.camera.at(state.load_x, state.load_y), c.PARCEL_SIZE_M * zoom
            canvas.segments(at, load, faded(theme.MUTED, tint[3]), 0.015 * zoom)
            canvas.sprites(region(sprites.parcel), load, size, size, plain)
        thruster, drone = np.nonzero(state.thrusters * state.table[POWER] * (state.outcome == 0) > 0)
        if len(drone):
            strength = 0.4 + 0.6 * state.table[POWER][thruster, drone]
            length = FLAME_LENGTHS[thruster] * zoom * strength * (1 + 0.14 * np.sin(2.4 * state.frame[drone] + drone))
            middle = at[drone] + (NOZZLES[thruster] * zoom + 0.5j * length) * turn[drone]
            if len(state) == 1:
                canvas.glows(middle, 1.3 * length, faded(theme.FLAME, 0.4 * tint[3]))
            canvas.sprites(region(sprites.flame), middle, FLAME_WIDTHS[thruster] * zoom, length, plain, turn[drone])
        width, height = (side * zoom for side in sprites.DRONE_PICTURE_M)
        picture = region(sprites.drone, min(400, max(8, round(1.5 * width * canvas.scale))), self.colour)
        canvas.sprites(picture, at, width, height, tint, turn)

    def tag(self, canvas: Canvas, state: State, name: str, colour: Colour) -> None:
        """A name over the drone, or under it where the instruments would be in the way."""
        up = 1 if state.y[0] < c.HEIGHT_M - 0.5 else -1
        at = complex(self.camera.at(state.x[0], state.y[0] + 0.2 * up))
        canvas.caption(name, at.real, at.imag - 12 * up, colour, width=200)

    def wind(self, canvas: Canvas, state: State, moving: bool = True) -> None:
        """Streaks that drift with the wind and lengthen with it. Each is brightest at its head."""
        if not self.level.wind:
            return
        wind, frame = float(state.wind[0]), float(state.frame[0])
        if moving and abs(frame - self._frame) < 30:
            self._blown += 1.5 * wind * (frame - self._frame) * c.FRAME_S
        self._frame = frame
        across, up, pace = STREAKS
        x = (across * 12 + self._blown * (0.7 + 0.6 * pace)) % 12 - 2
        y = 0.2 + up * (c.HEIGHT_M - 0.2)
        opacity = min(0.55, 0.15 + 0.12 * abs(wind)) * (0.5 + 0.5 * pace) * (6 - np.abs(x - 4)).clip(0, 1)
        colours = tinted(theme.TEXT, opacity[:, None] * np.array([0, 1, 1, 0]))
        canvas.segments(self.camera.at(x - wind * (0.12 + 0.12 * pace), y), self.camera.at(x, y), colours, 1.6)

    def path(self, canvas: Canvas, track: Array, colour: Colour) -> None:
        """Fading dots along `track`, [2, points]."""
        canvas.dots(self.camera.at(*track), 2.2, tinted(colour, np.linspace(0.9, 0.3, track.shape[1])))
