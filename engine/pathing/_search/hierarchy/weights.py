"""The memory of a tree's tables, and filling it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Nodes
from ...kernels.hierarchy.fill import CURSOR, MOVE, FillScratch, fill
from ...kernels.hierarchy.tree import MOST_MEMBERS_OF_LEAF, NO_BRANCH, Tree
from ...kernels.runtime.vectors import WIDTH
from ...kernels.search.workspace import Workspace
from ..accelerator import RepairSteps
from ..snapshot import Snapshot
from .pool import TAIL, repacked, widened
from .shape import TreeShape
from .weighting import Weighting

_SLICE = 1 << 21  # Weights compared between pauses
_COMPARISONS = 500  # So many comparisons of weights take as long as an expansion.


def table_bytes(branches: NDArray[Any], dtype: Any) -> NDArray[np.int64]:
    """The bytes that each of these branches needs for its tables, as `Tree` lays them out, in whole cache lines."""
    k, b = branches["k"].astype(np.int64), branches["b"].astype(np.int64)
    n = k + b
    inner = (k * (n + b + 4) + b * b * (branches["depth"] % 2 == 0)) * np.dtype(dtype).itemsize + 2 * (2 * k + n * n)
    return -(-np.where(branches["children"][:, 0] == NO_BRANCH, b * n, inner) // 64) * 64


def refill_work(branches: NDArray[Any]) -> int:
    """The most, in expansions, that it takes to fill a leaf and the branches above it."""
    k, b, parents = branches["k"].astype(np.int64), branches["b"].astype(np.int64), branches["parent"]
    work = k * (k + b) ** 2
    for depth in range(1, branches["depth"].max() + 1):
        work[branches["depth"] == depth] += work[parents[branches["depth"] == depth]]
    return int(work.max()) // _COMPARISONS


class TreeWeights:
    """The memory that holds the tables of all a tree's branches, under one weighting."""

    def __init__(self, shape: TreeShape, weighting: Weighting) -> None:
        self.weighting = weighting
        self._shape = shape
        self._memory = np.zeros(0, np.uint8)
        self._used = 0
        shape.upkeep["table_room"] = 0

    def tree(self, snapshot: Snapshot) -> Tree:
        shape, memory, (dtype, scale, far, error) = self._shape, self._memory, self.weighting
        tables = (shape.branches, shape.home, shape.lists, memory.view(dtype), memory.view(np.uint16), memory)
        moves = (snapshot.forward, snapshot.backward, snapshot.pieces, snapshot.regions, snapshot.sealed)
        may_loop = dtype is np.float64 or not snapshot.has_only_steps  # Edges and links may be free.
        return Tree(*tables, *moves, scale, far, error, snapshot.width, may_loop)

    def widen(self, share: float) -> None:
        self._memory = widened(self._memory, self._used, share)

    def bytes_wanted(self) -> int:
        """The size of the tables once the pending branches have room."""
        shape = self._shape
        rooms, wanted = shape.upkeep["table_room"], table_bytes(shape.branches[shape.pending], self.weighting.dtype)
        return int(rooms.sum() + np.maximum(wanted - rooms[shape.pending], 0).sum())

    def fill(self, present: Callable[[], tuple[Snapshot, Workspace]]) -> RepairSteps:
        """Fill the pending branches, which are listed deepest first, from the map as it is after each pause."""
        shape, pending = self._shape, self._shape.pending
        branches = shape.branches[pending]
        yield from self._make_room(pending, table_bytes(branches, self.weighting.dtype))
        work, snapshot = self._scratch(branches), None
        while len(pending):
            if present()[0] is not snapshot:
                snapshot, ws = present()
                tree = self.tree(snapshot)
                work = work._replace(moves=np.empty(MOST_MEMBERS_OF_LEAF * snapshot.fan_out, MOVE))
            done, left = fill(tree, shape.upkeep, ws, work, pending, _SLICE)
            shape.pending = pending = pending[done:]
            yield (_SLICE - left) / _COMPARISONS

    def _make_room(self, pending: Nodes, wanted: NDArray[np.int64]) -> RepairSteps:
        starts, rooms = self._shape.branches["tables"], self._shape.upkeep["table_room"]
        has_grown = wanted > rooms[pending]
        if len(self._memory) and not has_grown.any():
            return
        grown, wanted = pending[has_grown], wanted[has_grown]
        wanted += np.where(rooms[grown] > 0, wanted // 512 * 64, 0)  # One that has grown is likely to grow again.
        total = int(wanted.sum())
        rooms[grown] = 0
        if self._used + total + TAIL > len(self._memory):
            self._memory, self._used = yield from repacked(self._memory, starts, rooms, total)
        starts[grown], rooms[grown] = self._used + np.cumsum(wanted) - wanted, wanted
        self._used += total

    def _scratch(self, branches: NDArray[Any]) -> FillScratch:
        """Scratch for filling some branches, and their children and grandchildren, which filling also reads."""
        for _ in range(2):
            below = branches["children"][branches["children"] != NO_BRANCH]
            branches = np.concatenate([branches, self._shape.branches[below]], dtype=branches.dtype)
        leaves = branches[branches["children"][:, 0] == NO_BRANCH]
        n, b = int((branches["k"] + branches["b"]).max(initial=0)), int(leaves["b"].max(initial=0))
        sizes = n * (n + WIDTH), (MOST_MEMBERS_OF_LEAF + b) * (b + WIDTH) + n
        crossings = np.empty(2 * int(branches["b"].max(initial=0)) ** 2, self.weighting.dtype)
        matrices = [np.empty(size, dtype) for size in sizes for dtype in (self.weighting.dtype, np.uint16)]
        first_move, kept = np.empty((2, n + MOST_MEMBERS_OF_LEAF + 1), np.int32)
        moves, cursor = np.empty(0, MOVE), np.zeros(1, CURSOR)
        return FillScratch._make([*matrices, crossings, moves, first_move, kept, self._shape.marks, cursor])
