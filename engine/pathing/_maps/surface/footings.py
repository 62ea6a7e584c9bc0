"""The node numbers of a surface's *footings*, which are the cells that a walker can stand on."""

import weakref
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..._core.checks import MAX_NODES
from ..._core.types import Keys, Nodes
from ..._search.calls import call, compiled_for_pins, pinned
from ...kernels.runtime.compiler import entry_point
from ...kernels.surface.nodes import FOOTING, SUPPLY, TILE, Footings, Rules, find_nodes, release_nodes, restore_nodes
from ...kernels.surface.survey import take_footings
from ...kernels.voxels.keys import ENTRY, Z
from ..voxels.cells import MAX_COORDINATE, cells_of, corners_of, packed
from ..voxels.store import table_for

_SPARE, _LEAST_SPARE = 4, 4096  # A surface has room for one more node in so many, and for at least this many.


class NodeHolder(Protocol):
    """Something that keeps node numbers, such as a table of movers' routes."""

    def held_nodes(self) -> Nodes:
        """The nodes that must keep their numbers, even if they are closed."""


def lengthened(array: NDArray[Any], length: int, fill: float = 0) -> NDArray[Any]:
    """A copy with more rows, which begins on a cache line."""
    size = length * array.itemsize * int(np.prod(array.shape[1:]))
    memory = np.zeros(size + 64, np.uint8)
    memory = memory[(skip := -memory.ctypes.data % 64) : skip + size]
    memory[: array.nbytes] = array.reshape(-1).view(np.uint8)
    longer = memory.view(array.dtype).reshape(length, *array.shape[1:])
    if fill:
        longer[len(array) :] = fill
    return longer


def _stack_of(is_free: NDArray[np.bool_]) -> Nodes:
    return (np.flatnonzero(is_free[1:])[::-1] + 1).astype(np.int32)


class FootingStore:
    """Owns the `footings` that kernels read. Copies of a surface share it, so a node is the same cell in all of them.

    `epoch` rises whenever there come to be more numbers, or closed nodes give theirs up.
    """

    def __init__(self, rules: Rules) -> None:
        self.epoch, self.holders = 0, weakref.WeakSet[NodeHolder]()
        tiles = np.zeros(2, ENTRY), np.zeros((1, TILE * TILE), np.int32), np.zeros(1, np.int64)
        free = np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(1, SUPPLY)
        self._replace(Footings(np.zeros(1, FOOTING), *tiles, *free, rules))

    @property
    def size(self) -> int:
        return len(self.footings.nodes)

    @property
    def keys(self) -> Keys:
        """The cell of each node, or 0 for a number that is free."""
        return np.where(self.footings.nodes["ground"] != 0, self.keys_at(slice(None)), 0)

    def keys_at(self, nodes: Any) -> Keys:
        return packed(self.cells_at(nodes))

    def cells_at(self, nodes: Any) -> Nodes:
        return self.footings.nodes.view(np.int32).reshape(self.size, -1)[nodes, :3]

    def find(self, keys: Keys) -> Nodes:
        """The node of each cell, or 0."""
        self.call(find_nodes, keys, nodes := np.empty(len(keys), np.int32))
        return nodes

    def call(self, kernel: Any, *arguments: Any) -> Any:
        """Call a kernel whose first argument is the footings."""
        return compiled_for_pins(entry_point, kernel, self.footings, *arguments)(self.pin, *arguments)

    def take(self, changes: NDArray[Any], is_open: NDArray[np.bool_] | None) -> NDArray[Any]:
        """Write changed footings, and return the changes that could not be written.

        If numbers run short, it makes more when `is_open` says which nodes are open, and stops when that is None.
        """
        while len(changes := changes[self.call(take_footings, changes) :]):
            if not self.footings.supply["tiles"][0]:
                self._add_tiles(len(self.footings.corners) // 2 + 8)
            elif is_open is None:
                break
            else:
                self._make_numbers(len(changes), is_open)
        return changes

    def restore(self, keys: Keys) -> None:
        """Number the cells of a new store as a saved game had them."""
        used = keys[keys != 0]
        is_sound = 0 < len(keys) <= MAX_NODES and not keys[0] and (used > 0).all() and len(np.unique(used)) == len(used)
        if not is_sound or (abs(cells_of(used)) > MAX_COORDINATE).any():
            raise ValueError("this saved game is damaged: its walkers' cells do not fit together")
        self._add_tiles(len(np.unique(corners_of(used % Z, TILE))))
        self._list_free(lengthened(self.footings.nodes, len(keys)))
        call(restore_nodes, self.footings, keys)
        self._list_free(self.footings.nodes)

    def _make_numbers(self, wanted: int, is_open: NDArray[np.bool_]) -> None:
        """Free the numbers of the footings that are lost, and add more if that leaves too few."""
        is_kept = lengthened(is_open, self.size)
        for holder in self.holders:
            is_kept[holder.held_nodes()] = True
        nodes = self.footings.nodes
        needed = int(np.count_nonzero(is_kept | (nodes["room"] != 0))) + wanted + 1
        if needed > MAX_NODES:
            raise ValueError(f"these walkers would have more than {MAX_NODES:,} cells to stand on; unload some")
        spare = max(needed // _SPARE, _LEAST_SPARE)
        self.epoch += 1
        call(release_nodes, self.footings, is_kept)
        self._list_free(
            nodes if needed + spare // 2 <= self.size else lengthened(nodes, min(needed + spare, MAX_NODES))
        )

    def _add_tiles(self, more: int) -> None:
        footings, count = self.footings, len(self.footings.corners) + more
        tiles: Any = {"columns": lengthened(footings.columns, count), "corners": lengthened(footings.corners, count)}
        free = _stack_of(tiles["corners"] == 0)
        supply = np.array([(footings.supply["nodes"][0], len(free))], SUPPLY)
        self._replace(
            footings._replace(table=table_for(footings.table, count), **tiles, free_tiles=free, supply=supply)
        )

    def _list_free(self, nodes: NDArray[Any]) -> None:
        """Take these records, and list the numbers and the tiles that are free."""
        free: Any = {"free_nodes": _stack_of(nodes["ground"] == 0), "free_tiles": _stack_of(self.footings.corners == 0)}
        self._replace(
            self.footings._replace(nodes=nodes, **free, supply=np.array([tuple(map(len, free.values()))], SUPPLY))
        )

    def _replace(self, footings: Footings) -> None:
        self.pin, self.footings = pinned(footings), footings
