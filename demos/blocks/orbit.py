"""A camera in perspective, which circles a point."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..common.camera import Camera

FOCAL_LENGTH = 2.6  # In halves of the window's height.
NEAR, FAR = 0.5, 600.0
TURN = 0.004  # Radians a pixel.


@dataclass
class Orbit(Camera):
    """A 3-D camera that looks at `focus` from `distance` away.

    Points are `(x, y, z)` with z up. Pixels count from the window's top left corner.
    """

    focus: np.ndarray = field(default_factory=lambda: np.zeros(3))
    window_size: tuple[int, int] = (1, 1)
    distance: float = 1.0
    yaw: float = 0.0
    pitch: float = 0.0

    def show(self, size: np.ndarray) -> None:
        """Look at the whole of a world from its front."""
        self.focus, self.distance = size * (0.47, 0.42, 0.08), 1.25 * float(size[:2].max())
        self.yaw, self.pitch = 0.36, 0.6

    def pan(self, pixels: ArrayLike) -> None:
        across, down = TURN * np.asarray(pixels, float)
        self.yaw, self.pitch = self.yaw + across, float(np.clip(self.pitch + down, 0.03, 1.5))

    def zoom_at(self, pixel: ArrayLike, factor: float) -> None:
        self.distance = float(np.clip(self.distance / factor, 4, FAR / 2))

    def slide(self, right: float, ahead: float) -> None:
        """Move the focus over the ground, by shares of the distance to it."""
        side = self.axes[0]
        self.focus = self.focus + self.distance * (right * side + ahead * np.array([-side[1], side[0], 0]))

    @property
    def axes(self) -> np.ndarray:
        """The directions that are right, up and ahead on the screen."""
        ahead = np.array([np.sin(self.yaw), np.cos(self.yaw), -np.tan(self.pitch)]) * np.cos(self.pitch)
        right = np.array([np.cos(self.yaw), -np.sin(self.yaw), 0])
        return np.array([right, np.cross(right, ahead), ahead])

    @property
    def eye(self) -> np.ndarray:
        return self.focus - self.distance * self.axes[2]

    @property
    def matrix(self) -> np.ndarray:
        """The matrix that takes a column `(x, y, z, 1)` to OpenGL's clip space."""
        (width, height), view = self.window_size, np.column_stack([self.axes, -self.axes @ self.eye])
        depth = (view[2] * (FAR + NEAR) - (0, 0, 0, 2 * FAR * NEAR)) / (FAR - NEAR)
        return np.array([view[0] * FOCAL_LENGTH * height / width, view[1] * FOCAL_LENGTH, depth, view[2]])

    def ray(self, pixel: ArrayLike) -> np.ndarray:
        """The direction from the eye through a pixel."""
        x, y = (2 * np.asarray(pixel) - self.window_size) / self.window_size[1]
        return np.array([x, -y, FOCAL_LENGTH]) @ self.axes

    def to_pixels(self, points: ArrayLike) -> np.ndarray:
        seen = (np.asarray(points) - self.eye) @ self.axes.T
        return (seen[..., :2] / seen[..., 2:] * (1, -1) * FOCAL_LENGTH * self.window_size[1] + self.window_size) / 2
