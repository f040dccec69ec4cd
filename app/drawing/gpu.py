"""Shows a canvas through OpenGL: one texture, and a draw call for each run of quads."""

from itertools import groupby
from typing import Any

import numpy as np
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram

from alight.app.drawing.atlas import SIDE, Region
from alight.app.drawing.canvas import Canvas, Copy, Layer, Opaque, Plain, Step
from alight.sim.state import Array

VERTEX = f"""#version 330 core
layout(location = 0) in vec4 place;
layout(location = 1) in vec4 tint;
uniform vec4 view;
out vec2 texel;
out vec4 colour;
void main() {{
    gl_Position = vec4((place.xy - view.xy) / (view.zw - view.xy) * vec2(2, -2) + vec2(-1, 1), 0, 1);
    texel = place.zw / {SIDE}.0;
    colour = tint;
}}"""
FRAGMENT = """#version 330 core
uniform sampler2D atlas;
in vec2 texel;
in vec4 colour;
out vec4 result;
void main() { result = colour%s; }"""
FILLS = {bytes: " * texture(atlas, texel)", Plain: "", Opaque: ""}
VERTEX_BYTES, MOST_QUADS = 32, 16_384


class Surface:
    """A picture in the graphics card's memory."""

    def __init__(self, width: int, height: int) -> None:
        self.framebuffer, self._texture = _made(gl.glGenFramebuffers), _texture(width, height, gl.GL_BGRA)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self.framebuffer)
        gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D, self._texture, 0)

    def delete(self) -> None:
        gl.glDeleteFramebuffers(1, gl.GLuint(self.framebuffer))
        gl.glDeleteTextures(1, gl.GLuint(self._texture))


class Gpu:
    """Belongs to the OpenGL context that is current when it is made."""

    def __init__(self) -> None:
        self._programs = {
            kind: ShaderProgram(Shader(VERTEX, "vertex"), Shader(FRAGMENT % fill, "fragment"))
            for kind, fill in FILLS.items()
        }
        self._atlas = _texture(SIDE, SIDE, gl.GL_RGBA)
        self._surfaces: dict[Layer, Surface] = {}
        gl.glBindVertexArray(_made(gl.glGenVertexArrays))
        order = (np.arange(MOST_QUADS)[:, None] * 4 + [0, 1, 2, 0, 2, 3]).astype(np.uint16).tobytes()
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, _made(gl.glGenBuffers))
        gl.glBufferData(gl.GL_ELEMENT_ARRAY_BUFFER, len(order), order, gl.GL_STATIC_DRAW)
        self._vertices = _made(gl.glGenBuffers)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._vertices)
        for location in range(2):
            gl.glEnableVertexAttribArray(location)
            gl.glVertexAttribPointer(location, 4, gl.GL_FLOAT, False, VERTEX_BYTES, 16 * location)
        gl.glEnable(gl.GL_SCISSOR_TEST)
        gl.glBlendFuncSeparate(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA, gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)

    def show(self, canvas: Canvas, framebuffer: int = 0) -> None:
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._atlas)
        for x, y, picture in canvas.atlas.pending:
            height, width, _ = picture.shape
            gl.glTexSubImage2D(
                gl.GL_TEXTURE_2D, 0, x, y, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, picture.tobytes()
            )
        canvas.atlas.pending.clear()
        shown = {step.layer for step in canvas.steps if isinstance(step, Copy)}
        for layer in self._surfaces.keys() - shown - set(canvas.layers.values()):
            self._surfaces.pop(layer).delete()
        for layer in shown - self._surfaces.keys():
            self._surfaces[layer] = surface = Surface(*_size(layer.region))
            self._run(layer.steps, layer.region, surface.framebuffer)
        self._run(canvas.steps, (0, 0, *canvas.pixels), framebuffer)

    def picture(self, canvas: Canvas) -> Array:
        """The canvas as bytes [height, width, 3], without showing it."""
        width, height = canvas.pixels
        surface, pixels = Surface(width, height), np.empty((height, width, 4), np.uint8)
        self.show(canvas, surface.framebuffer)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, surface.framebuffer)
        gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        surface.delete()
        return np.ascontiguousarray(pixels[..., :3])

    def _run(self, steps: list[Step], view: Region, framebuffer: int) -> None:
        """A surface keeps its top row first, as a window's memory does, so software GL can copy it whole."""
        left, top, right, bottom = view

        def placed(region: Region) -> Region:
            """Left, top, right and bottom in OpenGL's coordinates."""
            ys = (region[side] - top if framebuffer else bottom - region[side] for side in (1, 3))
            return region[0] - left, next(ys), region[2] - left, next(ys)

        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, framebuffer)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._atlas)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._vertices)
        gl.glViewport(0, 0, *_size(view))
        gl.glScissor(0, 0, *_size(view))
        for program in self._programs.values():
            program["view"] = (left, bottom, right, top) if framebuffer else view
        run: Any
        for kind, run in groupby(steps, type):
            if kind in FILLS:
                self._programs[kind].use()
                (gl.glDisable if kind is Opaque else gl.glEnable)(gl.GL_BLEND)
                _draw(b"".join(run))
            elif kind is Copy:
                for copy in run:
                    gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._surfaces[copy.layer].framebuffer)
                    width, height = _size(copy.target)
                    source, target = (copy.left, copy.top, copy.left + width, copy.top + height), placed(copy.target)
                    gl.glBlitFramebuffer(*source, *target, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
            else:
                x0, y0, x1, y1 = placed(list(run)[-1])
                gl.glScissor(x0, min(y0, y1), x1 - x0, abs(y1 - y0))


def _draw(quads: bytes) -> None:
    most = MOST_QUADS * 4 * VERTEX_BYTES
    for start in range(0, len(quads), most):
        part = quads[start : start + most]
        gl.glBufferData(gl.GL_ARRAY_BUFFER, len(part), part, gl.GL_STREAM_DRAW)
        gl.glDrawElements(gl.GL_TRIANGLES, len(part) // (4 * VERTEX_BYTES) * 6, gl.GL_UNSIGNED_SHORT, 0)


def _size(region: Region) -> tuple[int, int]:
    return max(1, region[2] - region[0]), max(1, region[3] - region[1])


def _made(generate: Any) -> int:
    name = gl.GLuint()
    generate(1, name)
    return int(name.value)


def _texture(width: int, height: int, order: int) -> int:
    texture = _made(gl.glGenTextures)
    gl.glBindTexture(gl.GL_TEXTURE_2D, texture)
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, width, height, 0, order, gl.GL_UNSIGNED_BYTE, None)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
    for axis in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
        gl.glTexParameteri(gl.GL_TEXTURE_2D, axis, gl.GL_CLAMP_TO_EDGE)
    return texture
