"""Where a voxel world lies in a game's own axes and units."""

import dataclasses
from typing import Any, Literal

import numpy as np

from ..._core import checks
from ..._core.types import Floats

Up = Literal["x", "y", "z"]
AXES = {"x": [2, 1, 0], "y": [0, 2, 1], "z": [0, 1, 2]}  # By the game's axis that points up. Each is its own inverse.


def points_in_space(value: Any, name: str) -> Floats:
    """One (x, y, z) or an `(n, 3)` array, as finite floats. A path counts as its cells."""
    array = checks.vectors_of(getattr(value, "cells", value), name, "(x, y, z) numbers or an (n, 3) array", (3,))
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, not {array[~np.isfinite(array)][0]}")
    return array


@dataclasses.dataclass(frozen=True)
class Frame:
    """The size of a voxel, and the game's axis that points up. Saved games hold the fields, which keep their names."""

    cell_size: float = 1.0
    cell_height: float = 1.0
    up: Up = "z"
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)  # The lowest corner of cell (0, 0, 0), with z up

    @property
    def lift(self) -> float:
        """The ratio of a cell's height to its width, by which heights are scaled in a distance."""
        return self.cell_height / self.cell_size

    @property
    def sizes(self) -> tuple[float, float, float]:
        return self.cell_size, self.cell_size, self.cell_height

    def to_world(self, corners: Floats) -> Floats:
        """Positions in the game, from ones in cells that are measured from the corner of cell (0, 0, 0)."""
        return np.ascontiguousarray((corners * self.sizes + self.offset)[..., AXES[self.up]])

    def from_world(self, points: Floats) -> Floats:
        """Positions in cells, from positions in the game. It is the reverse of `to_world`."""
        with np.errstate(over="ignore"):
            return (points[..., AXES[self.up]] - self.offset) / self.sizes
