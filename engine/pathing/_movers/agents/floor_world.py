"""Agents on a stack of floors. Their plane is its lattice, in which the floors lie one below another."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.checks import show
from ..._core.portable import length
from ..._core.types import Floats, Mask
from ..._maps.grid.stacking import in_lattice
from ..._maps.mesh.points import rows_of_numbers
from ...kernels.agents.floors import EDGE_MARGIN
from .grid_world import GridWorld
from .world import with_no_height


class FloorWorld(GridWorld):
    """The world of agents on a `Floors`. A user's point is `(x, y, z)`, and z is the number of its floor."""

    @property
    def pitch(self) -> int:
        return self.space.lattice.pitch

    @property
    def frame(self) -> str:
        return f"a {self.space.extent} Floors"

    def to_plane(self, points: Any, role: str, *, are_goals: bool = False) -> Floats:
        """A user's points in the plane.

        A goal that is off its floor is brought to the edge, since it would otherwise lie on the next.
        """
        points, (_, height, width) = self._checked(points, role), self.space.shape
        places, corner = points[:, :2], np.array([width, height]) - 0.5
        if not are_goals and len(outside := points[((places < -0.5) | (places > corner)).any(axis=1)]):
            raise ValueError(f"{role} has {tuple(outside[0].tolist())}, which is off the {self.space.extent} map")
        np.clip(places, -0.5, corner - EDGE_MARGIN, out=places)
        return with_no_height(in_lattice(self.space.lattice, points))

    def from_plane(self, points: Floats) -> Floats:
        floors = np.floor((points[:, 1] + 1) / self.pitch)
        return np.column_stack([points[:, 0], points[:, 1] - floors * self.pitch, floors])

    def vectors_to_plane(self, vectors: Any, role: str) -> Floats:
        """A user's vectors in the plane. Any z is dropped, since only links join floors."""
        return rows_of_numbers(vectors, role, "two or three numbers, or an array of such rows", (2, 3))[:, :2].copy()

    def vectors_from_plane(self, vectors: Floats) -> Floats:
        return self.space.level_vectors(vectors)

    def are_near(self, agents: NDArray[Any], point: Any, distance: float) -> Mask:
        if len(centre := self._checked(point, "point")) != 1:
            raise TypeError(f"point must be one (x, y, z) point, not {show(point)}")
        x, y, z = (self.from_plane(np.column_stack([agents["x"], agents["y"]])) - centre).T
        return (z == 0) & (length(x, y) <= distance)

    def _checked(self, points: Any, role: str) -> Floats:
        points = rows_of_numbers(points, role, "an (x, y, z) point or an (n, 3) array of numbers", (3,))
        floors, depth = points[:, 2], self.space.shape[0]
        if len(odd := points[(floors != np.floor(floors)) | (floors < 0) | (floors >= depth)]):
            raise ValueError(
                f"{role} has {tuple(odd[0].tolist())}, but z must be the number of a floor, from 0 to {depth - 1}"
            )
        return points
