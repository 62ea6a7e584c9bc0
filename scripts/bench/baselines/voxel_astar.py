"""A* among voxels, on a binary heap. As in the library, nothing is stored for each voxel of the world.

Space is cut into chunks of 8×8×8. Only those beside a block or the world's edge have a table of legal moves, which is
made beforehand. A search takes its records from a pool, a chunk at a time.
"""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..timing import Job
from ..volumes import Flights
from ..workload import Cells, Mask
from .astar import ONE, TIE_BREAK, Heap, drop_root, sift_up
from .board import NODE, Nodes, Outcome, inlined, kernel

_SIDE, _VOLUME = 8, 512
_POOL = 2**15  # Chunks. A search that needs more is capped.
_MOVES = np.array([move for move in itertools.product((-1, 0, 1), repeat=3) if any(move)])
_ROOTS = np.round(np.sqrt(np.arange(4)) * 2**30) / 2**30  # These add up exactly, so equal routes tie.
_LENGTHS = _ROOTS[abs(_MOVES).sum(axis=1)]
# For each move, a bit for each move that ends in its bounding box
_BOXES = ((_MOVES == 0) | (_MOVES[:, None] == _MOVES)).all(axis=2) @ (1 << np.arange(len(_MOVES)))
_CHUNK = np.dtype([("moves", np.uint32), ("marker", np.uint32), ("slot", np.uint32)])


class Chunks(NamedTuple):
    """The world's legal moves by chunk, and the slots of the node pool that a search has given to chunks."""

    directory: Any  # _CHUNK [z, y, x]: its row of `moves`, and its slot in the pool if its marker is the search's
    moves: NDArray[np.uint32]  # [row, voxel], with a bit for each of _MOVES. Row 0 is for open space.
    places: NDArray[np.int32]  # For each slot in the pool: the x, y and z of its first voxel, and its row of `moves`


@kernel
def _list_moves(air: Mask, corners: Cells, moves: NDArray[np.uint32]) -> None:
    """Fill a row for each chunk. `air` has a rim of one closed voxel."""
    for row in range(len(corners)):
        for at in range(_VOLUME):
            z, y, x = corners[row, 0] + (at >> 6), corners[row, 1] + (at >> 3 & 7), corners[row, 2] + (at & 7)
            free = legal = 0
            for d in range(len(_MOVES)):
                free |= air[z + 1 + _MOVES[d, 2], y + 1 + _MOVES[d, 1], x + 1 + _MOVES[d, 0]] << d
            for d in range(len(_MOVES)):
                legal |= (free & _BOXES[d] == _BOXES[d]) << d
            moves[row, at] = legal


@inlined
def _node_at(chunks: Chunks, x: int, y: int, z: int, marker: int, used: int) -> tuple[np.uint32, int]:
    """A voxel's record, and how many slots of the pool are then in use."""
    chunk = chunks.directory[np.uint64(z >> 3), np.uint64(y >> 3), np.uint64(x >> 3)]
    if chunk.marker != marker:
        chunk.marker, chunk.slot, place = marker, used, chunks.places[used]
        place[0], place[1], place[2], place[3] = x & -_SIDE, y & -_SIDE, z & -_SIDE, chunk.moves
        used += 1
    return np.uint32(chunk.slot * _VOLUME + ((z & 7) << 6 | (y & 7) << 3 | x & 7)), used


@inlined
def _voxel_of(chunks: Chunks, node: np.uint32) -> tuple[int, int, int]:
    place, at = chunks.places[np.uint32(node >> 9)], np.int64(node)
    return place[0] + (at & 7), place[1] + (at >> 3 & 7), place[2] + (at >> 6 & 7)


@inlined
def _estimate(dx: int, dy: int, dz: int) -> float:
    """The octile distance in three dimensions."""
    dx, dy, dz = abs(dx), abs(dy), abs(dz)
    most, least = max(dx, dy, dz), min(dx, dy, dz)
    return most + (_ROOTS[2] - 1) * (dx + dy + dz - most - least) + (_ROOTS[3] - _ROOTS[2]) * least


@kernel
def _search(
    chunks: Chunks, nodes: Nodes, heap: Heap, cells: Cells, reached: int, start: Any, goal: Any
) -> tuple[float, int, int]:
    """Run one A* search among voxels.

    Returns cost, first row of the path, and nodes expanded. A marker of `reached + 1` means closed.
    """
    first, used = _node_at(chunks, start[0], start[1], start[2], reached, 0)
    last, used = _node_at(chunks, goal[0], goal[1], goal[2], reached, used)
    nodes[first].g, nodes[first].marker = 0.0, reached
    size, expanded, row = ONE, 0, len(cells)
    heap.nodes[size] = first
    while size and heap.nodes[ONE] != last:
        if used + 8 > len(chunks.places):
            return np.nan, row, expanded
        node = heap.nodes[ONE]
        drop_root(heap, size)
        size -= ONE
        nodes[node].marker, g = reached + 1, nodes[node].g
        expanded += 1
        x, y, z = _voxel_of(chunks, node)
        legal = chunks.moves[np.uint32(chunks.places[np.uint32(node >> 9), 3]), np.uint32(node & 511)]
        for d in range(len(_MOVES)):
            if not legal >> d & 1:
                continue
            u, v, w = x + _MOVES[d, 0], y + _MOVES[d, 1], z + _MOVES[d, 2]
            child, used = _node_at(chunks, u, v, w, reached, used)
            record, child_g = nodes[child], g + _LENGTHS[d]
            if record.marker < reached:
                size += ONE
                slot = size
            elif (record.marker == reached) & (child_g < record.g):
                slot = np.uint64(heap.slots[child])
            else:
                continue
            record.g, record.parent, record.marker = child_g, node, reached
            sift_up(heap, slot, child_g + TIE_BREAK * _estimate(u - goal[0], v - goal[1], w - goal[2]), child)
    node = last
    while size:
        row -= 1
        cells[row, 0], cells[row, 1], cells[row, 2] = _voxel_of(chunks, node)
        if node == first:
            return nodes[last].g, row, expanded
        node = nodes[node].parent
    return np.inf, row, expanded


class VoxelAStar:
    """A* in one world of voxels, with arrays that are reused from query to query."""

    def __init__(self, air: Mask) -> None:
        """Build the tables of moves from `air`, a mask of the open voxels that is indexed `[z, y, x]`."""
        counts = [-(-side // _SIDE) for side in air.shape]
        rimmed = np.pad(air, [(1, 1 + -side % _SIDE) for side in air.shape])
        is_far = ndimage.minimum_filter(rimmed, 3)[1:-1, 1:-1, 1:-1]
        is_near = ~is_far.reshape(counts[0], _SIDE, counts[1], _SIDE, counts[2], _SIDE).all(axis=(1, 3, 5))
        directory, corners = np.zeros(counts, _CHUNK), _SIDE * np.argwhere(is_near)
        directory["moves"][is_near] = 1 + np.arange(len(corners))
        moves = np.full((1 + len(corners), _VOLUME), 2 ** len(_MOVES) - 1, np.uint32)
        _list_moves(rimmed, corners, moves[1:])
        size = min(math.prod(counts) + 8, _POOL) * _VOLUME
        self._chunks = Chunks(directory, moves, np.zeros((size // _VOLUME, 4), np.int32))
        self._nodes, self._cells, self._marker = np.zeros(size, NODE), np.empty((size, 3), np.int32), 0
        self._heap = Heap(np.empty(size + 1), np.empty(size + 1, np.uint32), np.empty(size, np.uint32))
        self._heap.keys[0] = -np.inf

    def find(self, start: tuple[int, int, int], goal: tuple[int, int, int]) -> Outcome:
        self._marker += 2
        cost, row, expanded = _search(self._chunks, self._nodes, self._heap, self._cells, self._marker, start, goal)
        return Outcome(cost, self._cells[row:].copy(), 1, expanded + (cost < np.inf), expanded)


def voxel_astar(work: Flights) -> Job:
    return Job(VoxelAStar(work.air()).find, work.pairs(), lambda outcomes: [outcome.cost for outcome in outcomes])
