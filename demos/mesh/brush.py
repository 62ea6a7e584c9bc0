"""Filled triangles, straight from numpy."""

import numpy as np
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram

from ..common.camera import Camera
from ..common.palette import Colour

VERTEX = """#version 330 core
in vec2 spot;
void main() { gl_Position = vec4(spot, 0.0, 1.0); }
"""

FRAGMENT = """#version 330 core
uniform vec4 ink;
out vec4 result;
void main() { result = ink / 255.0; }
"""


class Brush:
    """Draws filled triangles, in one colour for each call."""

    def __init__(self) -> None:
        self._program = ShaderProgram(Shader(VERTEX, "vertex"), Shader(FRAGMENT, "fragment"))
        self._vertices = self._program.vertex_list(3, gl.GL_TRIANGLES)

    def fill(self, triangles: np.ndarray, colour: Colour, camera: Camera, window_size: tuple[int, int]) -> None:
        spots = (camera.to_pixels(triangles.reshape(-1, 2)) / window_size * 2 - 1) * (1, -1)
        self._vertices.resize(len(spots))
        np.ctypeslib.as_array(self._vertices.spot)[:] = spots.ravel()  # type: ignore[attr-defined]
        with self._program:
            self._program["ink"] = colour
            self._vertices.draw(gl.GL_TRIANGLES)
