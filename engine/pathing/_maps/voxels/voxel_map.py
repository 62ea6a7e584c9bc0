"""What users see of both a voxel world and a walkers' map of one."""

from collections.abc import Iterable, Sequence
from typing import Any, NoReturn, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._core import checks
from ..._core.types import Cell3, CellLike, CellsLike, Floats, Integer, Integers, Mask, Nodes
from ..base import NodeMap
from .cells import MAX_COORDINATE, cell_of, cells_of
from .frame import points_in_space
from .space import VoxelSpace
from .sparse_space import SparseSpace


class VoxelMap(NodeMap[Cell3, CellLike]):
    """A map whose cells are `(x, y, z)` voxels, with z up."""

    _search_space: SparseSpace
    _middle: tuple[float, float, float]  # The point that stands for a cell, from its lowest corner

    @property
    def origin(self) -> Cell3:
        """The lowest corner of the box that `size` measures, where map-shaped arrays begin. Streaming moves it."""
        with self._search_space.tables.lock:
            x, y, z = self._search_space.bounds[:3].tolist()
        return x, y, z

    @property
    def size(self) -> tuple[int, int, int]:
        """The `(x, y, z)` size of the least box round all the space that has been given. Map-shaped arrays cover it."""
        z, y, x = self._search_space.shape
        return x, y, z

    @property
    def cell_size(self) -> float:
        """The width of a voxel in the world's units. It is 1 unless the world was made from triangles."""
        return self._search_space.frame.cell_size

    @property
    def cell_height(self) -> float:
        """The height of a voxel in the world's units."""
        return self._search_space.frame.cell_height

    @property
    def version(self) -> int:
        """A number that rises with each edit, even one that changes nothing."""
        return self._world_space.edits

    @property
    def links(self) -> tuple[tuple[Cell3, Cell3, float], ...]:
        """The world's links, each as `(a, b, cost)`. A two-way link appears once for each direction."""
        with self._search_space.tables.lock:
            return tuple((cell_of(a), cell_of(b), cost) for (a, b), cost in self._world_space.links.costs.items())

    @overload  # type: ignore[override]
    def connected(self, a: Sequence[Integer], b: Sequence[Integer]) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def connected(self, a: CellsLike, b: CellsLike) -> Mask: ...
    def connected(self, a: CellsLike, b: CellsLike) -> bool | Mask:
        """Return whether there is a route from `a` to `b`. Many pairs give an array of booleans."""
        space = self._search_space
        answers = space.leads(*np.ascontiguousarray(space.pairs(a, b, ("a", "b")).T))
        return bool(answers[0]) if space.is_one(a) and space.is_one(b) else answers

    @overload
    def is_open(self, cells: Sequence[Integer]) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def is_open(self, cells: CellsLike) -> Mask: ...
    def is_open(self, cells: CellsLike) -> bool | Mask:
        """Return whether a path on this map can pass through a cell. Many cells give an array of booleans."""
        space = self._search_space
        answers = space.are_open(space.nodes(cells, "cells"))
        return bool(answers[0]) if space.is_one(cells) else answers

    @overload
    def nearest_open(self, cell: Sequence[Integer]) -> Cell3 | None: ...
    @overload
    def nearest_open(self, cell: Iterable[Sequence[Integer]] | Iterable[Integers]) -> Nodes | None: ...
    def nearest_open(self, cell: CellsLike) -> Cell3 | Nodes | None:
        """Return the open cell that is nearest to a cell in a straight line, or None if no cell is open.

        Many cells give an array.
        """
        space = self._search_space
        keys = space.nodes(cell, "cell")
        with space.tables.lock:
            for index in np.flatnonzero(~space.are_open(keys)):
                if (found := space.nearest_open(int(keys[index]))) is None:
                    return None
                keys[index] = found
        return cell_of(int(keys[0])) if space.is_one(cell) else cells_of(keys)

    def is_clear(self, path: CellsLike) -> bool:
        """Return whether a `Path`, or an array of cells, can be followed on the map now. An empty one cannot."""
        route = self._search_space.nodes(path, "path")
        return len(route) > 0 and self._search_space.is_clear(route)

    def smooth(self, path: object, **options: object) -> NoReturn:
        """Raise `TypeError`, because only paths on a `WalkerMap` can be smoothed."""
        raise TypeError("a flier's path cannot be smoothed; smooth() works on a map from for_walkers()")

    def to_world(self, cells: ArrayLike) -> Floats:
        """Return the position of a cell in the world's own axes and units, or an array of them for many cells.

        Cells may be fractional. A flier's position is the centre of its voxel, and a walker's is where its feet are.
        """
        return self._search_space.frame.to_world(points_in_space(cells, "cells") + self._middle)

    def to_cells(self, points: ArrayLike, *, clip: bool = False) -> Nodes:
        """Return the cell at a world position, or an array of them for many.

        Args:
            clip: Move a point that is outside the world to the edge of the world's box.
        """
        space, limits = self._search_space, (-MAX_COORDINATE - 1, MAX_COORDINATE + 1)
        places = space.frame.from_world(points_in_space(points, "points")).clip(*limits)
        if checks.flag(clip, "clip"):
            with space.tables.lock:
                low, high = np.split(space.bounds, 2)
            places = np.minimum(places, high - 1 + np.array(self._middle)).clip(low + np.array(self._middle))
        return self._cells_at(places.reshape(-1, 3)).reshape(places.shape)

    @property
    def _world_space(self) -> VoxelSpace:
        space: Any = self._search_space
        return space

    def _cells_at(self, places: Floats) -> Nodes:
        """The cells for `(n, 3)` positions, which are in cells."""
        return np.floor(places).astype(np.int32)
