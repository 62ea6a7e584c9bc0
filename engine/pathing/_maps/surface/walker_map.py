"""The map that `VoxelGrid.for_walkers` gives."""

import operator
from collections.abc import Callable, Sequence
from typing import ClassVar, NoReturn, overload

import numpy as np

from ..._core.results import Path, PathBatch
from ..._core.saving import Record
from ..._core.types import Cell3, CellsLike, Floats, Nodes
from ...kernels.surface.nearby import stand_at
from ..routes import are_many
from ..voxels.cells import NO_KEYS
from ..voxels.space import VoxelSpace
from ..voxels.voxel_map import VoxelMap
from .smoothing import waypoints, waypoints_of_each
from .space import SurfaceSpace


def _read_only(name: str) -> Callable[..., NoReturn]:
    def refuse(self: object, *arguments: object, **options: object) -> NoReturn:
        """Raise `TypeError`, because a `WalkerMap` is read-only. Edit its `VoxelGrid` instead."""
        raise TypeError(f"a map from for_walkers() is read-only; call {name}() on the VoxelGrid that it came from")

    return refuse


class WalkerMap(VoxelMap):
    """A map of where one kind of walker can stand in a `VoxelGrid`, and of its steps between those cells.

    Get one from `VoxelGrid.for_walkers`. It is read-only, and follows the edits of its world.
    """

    _OWN: ClassVar[tuple[str, ...]] = ("_voxel_grid",)
    _search_space: SurfaceSpace
    _middle = 0.5, 0.5, 0.0

    def __init__(self, world: VoxelMap, space: SurfaceSpace) -> None:
        self._voxel_grid, self._search_space = world, space

    @property
    def open_cells(self) -> Nodes:
        """An `(n, 3)` array of every cell on which a walker can stand, in the order of a `[z, y, x]` array."""
        space = self._search_space
        with space.tables.lock:
            return space.cells(np.sort(space.footings.keys_at(np.flatnonzero(space.tables.plain().pieces))))

    @overload  # type: ignore[override]
    def smooth(
        self, path: PathBatch[Cell3] | Sequence[Path[Cell3]], *, blocked: CellsLike | None = None
    ) -> list[Nodes]: ...
    @overload
    def smooth(self, path: Path[Cell3] | CellsLike, *, blocked: CellsLike | None = None) -> Nodes: ...
    def smooth(self, path: object, *, blocked: CellsLike | None = None) -> Nodes | list[Nodes]:
        """Reduce a path to a `(k, 3)` array of waypoints, joined by lines that are straight when seen from above.

        Each line can be walked at no greater cost than the steps that it replaces. The first and last cells are kept,
        and so are both ends of a link.

        Args:
            path: The path to smooth. A `PathBatch` or a list of paths gives a list of arrays.
            blocked: Cells that shortcuts keep off, other than a path's start.

        Raises:
            ValueError: The path cannot be walked on the map as it is now.
        """
        space = self._search_space
        walls = NO_KEYS if blocked is None else space.nodes(blocked, "blocked")
        if type(path) is not Path and are_many(path):
            return waypoints_of_each(space, path, walls)
        return waypoints(space, path, walls)

    set_block, set_region, unload, add_link, remove_link = map(
        _read_only, ["set_block", "set_region", "unload", "add_link", "remove_link"]
    )

    @property
    def _world_space(self) -> VoxelSpace:
        return self._search_space.world

    def _cells_at(self, places: Floats) -> Nodes:
        """The footing in its column that each point is nearest, since feet are seldom exactly on a block."""
        cells, space = np.empty(places.shape, np.int32), self._search_space
        with space.tables.lock:
            space.tables.plain()
            space.footings.call(stand_at, np.ascontiguousarray(places), cells)
        return cells

    def _restore(self, record: Record) -> None:
        raise TypeError("a WalkerMap is restored by its VoxelGrid")

    def __reduce__(self) -> tuple[object, ...]:
        with self._search_space.tables.lock:
            restore = operator.methodcaller("_restore_walkers", self._search_space.own_record())
        return restore, (self._voxel_grid,), self.__getstate__()

    def __repr__(self) -> str:
        walker = self._search_space.walker
        measures = ", ".join(f"{name}={getattr(walker, name):g}" for name in ("height", "climb", "drop", "radius"))
        return f"<WalkerMap {measures}, of {self._voxel_grid!r}>"
