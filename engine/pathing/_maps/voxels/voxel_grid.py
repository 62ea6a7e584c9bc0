"""Worlds of blocks."""

import functools
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core import checks
from ..._core.checks import show
from ..._core.saving import Record
from ..._core.types import CellLike, CellsLike, Diagonal, Integer, Kinds, KindsLike, Mask, Number, Numbers
from ...kernels.voxels.blocks import BRICK
from ..base import space_of
from ..surface.space import SurfaceSpace
from ..surface.walker import Walker
from ..surface.walker_map import WalkerMap
from .baking import bake, checked_options
from .cells import box_at
from .frame import Frame, Up
from .space import VoxelSpace
from .store import MAX_BRICKS, MAX_SKY, BlockStore
from .voxel_map import VoxelMap


def _kinds_of_block(array: NDArray[Any], name: str) -> Kinds:
    """An array of blocks as contiguous bytes. Floats will do if they are whole."""
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold integers from 0 to 255, not {array.dtype} values")
    if array.dtype not in (np.uint8, bool) and array.size:
        is_sound = array.min() >= 0 and array.max() <= 255 and (array.dtype.kind != "f" or not (array % 1).any())
        if not is_sound:
            index = np.argwhere(~((array >= 0) & (array <= 255) & (np.floor(array) == array)))[0].tolist()
            where = f" at index {index}" if index else ""
            raise ValueError(
                f"{name} has {array[tuple(index)]}{where}; 0 is air, and 1 to 255 are kinds of solid block"
            )
    return np.require(array, np.uint8, ["C", "W", "E"])


def _box_of_blocks(blocks: Any) -> Kinds:
    wanted = "a 3-D array, indexed [z, y, x]"
    array = checks.array_of(blocks, "blocks", wanted)
    if array.ndim == 0:
        raise TypeError(f"blocks must be {wanted}, not {show(blocks)}")
    if array.ndim != 3 or not array.size:
        raise ValueError(f"blocks must be {wanted}, with at least one voxel, but its shape is {array.shape}")
    if array.size > MAX_BRICKS * BRICK**3:
        raise ValueError(f"blocks has {array.size:,} voxels, and the limit is {MAX_BRICKS * BRICK**3:,}")
    return _kinds_of_block(array, "blocks")


def _size_of(size: Any) -> tuple[int, int, int]:
    if min(sides := checks.three_integers(size, "size", "an (x, y, z) size")) < 1:
        raise ValueError(f"size must be at least 1 along each axis, not {show(sides)}")
    return sides


class VoxelGrid(VoxelMap):
    """A 3-D world of blocks, which can be edited and streamed in and out.

    The world itself is the map for fliers, and `for_walkers` gives a map for those who walk. A flier has 26 moves, each
    of which costs its length and needs air in its whole bounding box.

    A cell is `(x, y, z)` with z up, and may be negative. Space that has not been given is closed. Methods that take
    cells take one or many. See docs/voxels.md for the rules and the limits.

    Args:
        blocks: An array indexed `[z, y, x]`, which is copied. 0 is air, and 1 to 255 are kinds of solid block.
        origin: The cell of the array's first voxel.
    """

    _OWN: ClassVar[tuple[str, ...]] = ("_walker_maps",)
    _search_space: VoxelSpace
    _middle = 0.5, 0.5, 0.5

    def __init__(self, blocks: ArrayLike, *, origin: CellLike = (0, 0, 0)) -> None:
        values = _box_of_blocks(blocks)
        self._start_with(VoxelSpace(BlockStore(), Frame()))
        self._search_space.paste(box_at(origin, values.shape[::-1], "origin"), values)
        self._search_space.edits = 0

    @classmethod
    def empty(cls, size: CellLike, *, origin: CellLike = (0, 0, 0)) -> Self:
        """Make a box of air with an `(x, y, z)` size. Its memory depends on what you build in it, not on its volume."""
        if max(sides := _size_of(size)) > MAX_SKY:
            raise ValueError(f"a size of {show(sides)} is too big; the limit is {MAX_SKY:,} along each axis")
        return cls._of(VoxelSpace(BlockStore(box_at(origin, sides, "origin")[0]), Frame()))

    @classmethod
    def from_triangles(
        cls,
        vertices: ArrayLike,
        faces: ArrayLike | Iterable[Sequence[Integer]],
        *,
        cell_size: Number,
        cell_height: Number | None = None,
        max_slope: Number = 45,
        up: Up = "z",
    ) -> Self:
        """Make a world of blocks from a level's geometry, with open sky above it.

        Ground becomes blocks of kind 1, and steeper faces become kind 2. See docs/levels.md.

        Args:
            vertices: An `(n, 3)` array of positions, in the level's own axes and units.
            faces: The vertex indices of each triangle, quad or larger polygon, wound either way.
            cell_size: The width of a voxel. Half the smallest walker's radius is a good start.
            cell_height: The height of a voxel, if that is not `cell_size`.
            max_slope: The steepest face that can be stood on, in degrees.
            up: The level's axis that points up.
        """
        return cls._of(bake(vertices, faces, *checked_options(cell_size, cell_height, max_slope, up)))

    def set_block(self, cells: CellsLike, block: KindsLike) -> None:
        """Change what one cell holds, or many.

        Args:
            block: 0 for air, or a kind of solid block. Give one for all the cells, or one for each.
        """
        keys = self._search_space.nodes(cells, "cells")
        if type(block) is int and 0 <= block <= 255:
            values = np.full(len(keys), block, np.uint8)
        else:
            given = checks.array_of(
                checks.listed(block), "block", wanted := f"one kind, or one for each of the {len(keys)}"
            )
            if given.shape not in ((), keys.shape):
                raise ValueError(f"block must be {wanted}, but its shape is {given.shape}")
            values = np.full(len(keys), _kinds_of_block(given, "block"))
        self._search_space.set_blocks(keys, values)

    @overload
    def blocks_at(self, cells: Sequence[Integer]) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def blocks_at(self, cells: CellsLike) -> NDArray[np.int16]: ...
    def blocks_at(self, cells: CellsLike) -> int | NDArray[np.int16]:
        """Return what one cell holds, or each of many: 0 for air, a kind of block, or -1 for space not given."""
        space = self._search_space
        keys = space.nodes(cells, "cells")
        with space.tables.lock:
            values = space.store.read(keys)
        return int(values[0]) if space.is_one(cells) else values

    @overload
    def line_of_sight(self, a: Sequence[Integer], b: Sequence[Integer]) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def line_of_sight(self, a: CellsLike, b: CellsLike) -> Mask: ...
    def line_of_sight(self, a: CellsLike, b: CellsLike) -> bool | Mask:
        """Return whether the line between the centres of two cells touches nothing but air.

        A flier can take such a line. A block stops one that only touches its edge or corner. Many lines give an array
        of booleans.
        """
        space = self._search_space
        ends = space.pairs(a, b, ("a", "b"))
        with space.tables.lock:
            verdicts = space.store.are_in_sight(ends)
        return bool(verdicts[0]) if space.is_one(a) and space.is_one(b) else verdicts

    def set_region(self, corner: CellLike, blocks: ArrayLike) -> None:
        """Paste an array of blocks, indexed `[z, y, x]`, with its first voxel at `corner`. It may lie anywhere."""
        values = _box_of_blocks(blocks)
        self._search_space.paste(box_at(corner, values.shape[::-1], "corner"), values)

    def unload(self, corner: CellLike, size: CellLike) -> None:
        """Forget the box of an `(x, y, z)` size at `corner`. That space is closed until it is pasted again."""
        self._search_space.unload(box_at(corner, _size_of(size), "corner"))

    def add_link(self, a: CellsLike, b: CellsLike, cost: Numbers, *, two_way: bool = False) -> None:
        """Add a move from cell `a` to any cell `b`, such as a ladder. It replaces any link from `a` to `b`.

        Fliers and each kind of walker can use it while both its ends are open to them. Give many cells to add many
        links.

        Args:
            cost: Exactly what the move costs.
            two_way: Add the move from `b` to `a` too.
        """
        self._search_space.add_links(self._search_space.checked_links(a, b, cost), checks.flag(two_way, "two_way"))

    def remove_link(self, a: CellsLike, b: CellsLike) -> None:
        """Remove the link from `a` to `b`, or many, and the way back too if it was added as two-way."""
        self._search_space.remove_links(self._search_space.pairs(a, b, ("a", "b")))

    def for_walkers(
        self,
        *,
        height: Number = 2,
        climb: Number = 1,
        drop: Number = 3,
        radius: Number = 0,
        costs: Mapping[Any, Number] | None = None,
        climb_cost: Number = 0.5,
        diagonal: Diagonal = "no_cut",
    ) -> WalkerMap:
        """Return a read-only `WalkerMap` for those who walk on top of the blocks.

        It follows this world's edits for as long as you keep it. Measures are in the world's units. Equal arguments
        give the same object.

        Args:
            height: The air that a walker needs above its feet.
            climb: How far up a step may lead.
            drop: How far down a step may lead.
            radius: How far the centre of a walker's cell must be from any wall or edge.
            costs: A `{kind: cost}` mapping of what it costs to walk a unit of length on each kind of block, if not 1.
                No walker can stand on a kind that costs 0.
            climb_cost: What each unit of height that is gained adds to the cost.
            diagonal: When a diagonal step is allowed, as on a `Grid`. A way round one is two straight steps.
        """
        frame = self._search_space.frame
        return self._walkers_for(Walker.checked(frame, height, climb, drop, radius, costs, climb_cost, diagonal), None)

    def _walkers_for(self, walker: Walker, record: Record | None) -> WalkerMap:
        with self._search_space.tables.lock:
            if (found := self._walker_maps.get(walker)) is None:
                space = SurfaceSpace(self._search_space, walker, record)
                space.map_for = functools.partial(self._walkers_for, record=None)
                found = self._walker_maps[walker] = WalkerMap(self, space)
            return found

    def _restore_walkers(self, record: Record) -> WalkerMap:
        """Restore a map from `for_walkers`. Saved games name this method, so it keeps its name."""
        return self._walkers_for(SurfaceSpace.walker_in(record, self._search_space, "WalkerMap"), record)

    def _prepare(self, hierarchy: bool, max_bytes: int) -> None:
        if hierarchy:
            raise TypeError("fliers have no hierarchy; prepare the map from for_walkers() instead")
        with (tables := space_of(self).tables).lock:
            tables.fresh()

    @classmethod
    def _of(cls, space: VoxelSpace) -> Self:
        made = object.__new__(cls)
        made._start_with(space)
        return made

    def _start_with(self, space: VoxelSpace) -> None:
        self._search_space, self._walker_maps = space, weakref.WeakValueDictionary[Walker, WalkerMap]()

    def _restore(self, record: Record) -> None:
        self._start_with(VoxelSpace.from_record(record, type(self).__name__))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {'x'.join(map(str, self.size))} at {self.origin}>"
