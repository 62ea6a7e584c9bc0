"""Draws the triangles of `shapes.py` in perspective."""

import numpy as np
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram
from pyglet.graphics.vertexdomain import VertexList

from .land import Cell, Land
from .orbit import Orbit
from .shapes import chunk_faces

VERTEX = """#version 330 core
in vec3 position;
in vec4 colour;
uniform mat4 camera;
uniform float opacity;
out vec4 ink;

void main() {
    gl_Position = camera * vec4(position, 1.0);
    ink = colour / 255.0 * vec4(1.0, 1.0, 1.0, opacity);
}
"""

FRAGMENT = """#version 330 core
in vec4 ink;
out vec4 result;

void main() { result = ink; }
"""

HIDDEN_OPACITY = 0.2


class Painter:
    """Draws the world with OpenGL. It keeps a vertex list for each chunk, and one for all that moves."""

    def __init__(self) -> None:
        self._program = ShaderProgram(Shader(VERTEX, "vertex"), Shader(FRAGMENT, "fragment"))
        self._chunks: dict[Cell, VertexList] = {}
        self._moving = self._program.vertex_list(3, gl.GL_TRIANGLES)

    def remesh(self, land: Land) -> None:
        """Make new triangles for the chunks that have changed."""
        while land.stale:
            if (corner := land.stale.pop()) in self._chunks:
                self._chunks.pop(corner).delete()
            if len(vertices := chunk_faces(land.blocks, corner)):
                self._chunks[corner] = _filled(self._program.vertex_list(len(vertices), gl.GL_TRIANGLES), vertices)

    def draw(self, orbit: Orbit, moving: np.ndarray) -> None:
        """Draw the land and some more triangles. Those show faintly where the land hides them."""
        self._moving.resize(len(moving))
        _filled(self._moving, moving)
        gl.glEnable(gl.GL_DEPTH_TEST)
        gl.glEnable(gl.GL_CULL_FACE)
        with self._program:
            self._program["camera"], self._program["opacity"] = tuple(orbit.matrix.T.ravel()), 1.0
            for chunk in self._chunks.values():
                chunk.draw(gl.GL_TRIANGLES)
            for test, opacity, is_seen in ((gl.GL_GREATER, HIDDEN_OPACITY, False), (gl.GL_LESS, 1.0, True)):
                gl.glDepthFunc(test)
                gl.glDepthMask(is_seen)
                self._program["opacity"] = opacity
                self._moving.draw(gl.GL_TRIANGLES)
        gl.glDisable(gl.GL_CULL_FACE)
        gl.glDisable(gl.GL_DEPTH_TEST)


def _filled(target: VertexList, vertices: np.ndarray) -> VertexList:
    for name, columns in (("position", vertices[:, :3]), ("colour", vertices[:, 3:])):
        np.ctypeslib.as_array(getattr(target, name))[:] = columns.ravel()
    return target
