"""Pan and zoom. Pixels here count from the window's top left corner, like the world."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

ZOOM_LIMITS = (0.02, 160.0)


@dataclass
class Camera:
    """A 2-D camera, which converts between points in the world and pixels.

    `pixel = point * zoom + offset`. A new camera leaves pixels as they are, which suits panels.
    """

    zoom: float = 1.0
    offset: np.ndarray = field(default_factory=lambda: np.zeros(2))

    def fit(self, extent: np.ndarray, top_left: ArrayLike, bottom_right: ArrayLike) -> None:
        """Show a whole world of the given size in the middle of a box of pixels."""
        room = np.maximum(np.subtract(bottom_right, top_left), 1)
        self.zoom = float(np.clip((room / extent).min(), *ZOOM_LIMITS))
        self.offset = np.add(top_left, (room - extent * self.zoom) / 2)

    def pan(self, pixels: ArrayLike) -> None:
        self.offset = np.add(self.offset, pixels)

    def zoom_at(self, pixel: ArrayLike, factor: float) -> None:
        """Zoom, keeping the point under `pixel` where it is."""
        point = self.to_world(pixel)
        self.zoom = float(np.clip(self.zoom * factor, *ZOOM_LIMITS))
        self.offset = np.subtract(pixel, point * self.zoom)

    def to_world(self, pixels: ArrayLike) -> np.ndarray:
        return np.subtract(pixels, self.offset) / self.zoom

    def to_pixels(self, points: ArrayLike) -> np.ndarray:
        return np.multiply(points, self.zoom) + self.offset
