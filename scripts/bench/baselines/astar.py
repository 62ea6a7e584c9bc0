"""A* on a binary heap, with keys lowered in place and ties broken towards the goal."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..timing import Job
from ..workload import Cells, Floats, Workload
from .board import DX, DY, NODE, Board, Nodes, Outcome, baseline_job, estimate, inlined, kernel, make_board, write_path

ONE = np.uint64(1)
# Scaling the estimate by this breaks ties towards the goal within a single key, at a relative error of at most 1e-9.
TIE_BREAK = 1 + 2.0**-30


class Heap(NamedTuple):
    """The binary heap of open nodes.

    The root is slot 1. `slots[node]` is where an open node lies, so that its key can be lowered in place.
    """

    keys: Floats
    nodes: NDArray[np.uint32]
    slots: NDArray[np.uint32]


@inlined
def _place(heap: Heap, slot: np.uint64, key: float, node: int) -> None:
    heap.keys[slot], heap.nodes[slot], heap.slots[node] = key, node, slot


@inlined
def sift_up(heap: Heap, slot: np.uint64, key: float, node: int) -> None:
    """Lift an entry to its place in the heap. Slot 0 holds a key of minus infinity, which ends the climb."""
    while key < heap.keys[slot >> ONE]:
        _place(heap, slot, heap.keys[slot >> ONE], heap.nodes[slot >> ONE])
        slot >>= ONE
    _place(heap, slot, key, node)


@inlined
def drop_root(heap: Heap, size: np.uint64) -> None:
    """Sink the hole to a leaf without branching, then lift the last entry from there: half the usual comparisons."""
    slot, child = ONE, ONE + ONE
    while child < size:
        child += np.uint64(heap.keys[child + ONE] < heap.keys[child])
        _place(heap, slot, heap.keys[child], heap.nodes[child])
        slot, child = child, child + child
    if slot != size:
        sift_up(heap, slot, heap.keys[size], heap.nodes[size])


@kernel
def _search(
    board: Board, nodes: Nodes, heap: Heap, cells: Cells, reached: int, start: int, goal: int
) -> tuple[float, int, int]:
    """Run one A* search.

    Returns cost, first row of the path, and nodes expanded. A marker of `reached + 1` means closed.
    """
    costs, moves, width, diagonal_cost, cheapest = board
    goal_y, goal_x = divmod(goal, width)
    nodes[start].g, nodes[start].marker = 0.0, reached
    size, expanded, scale = ONE, 0, cheapest * TIE_BREAK
    heap.nodes[size] = start
    while size:
        node = heap.nodes[ONE]
        g = nodes[node].g
        if node == goal:
            return g, write_path(nodes, width, start, goal, cells), expanded
        drop_root(heap, size)
        size -= ONE
        nodes[node].marker = reached + 1
        expanded += 1
        y, x = divmod(node, np.uint32(width))
        legal = moves[node]
        for direction in range(8):
            if not legal >> direction & 1:
                continue
            child = np.uint32(node + DY[direction] * width + DX[direction])
            child_g = g + costs[child] * (diagonal_cost if direction >= 4 else 1.0)
            record = nodes[child]
            if record.marker < reached:
                size += ONE
                slot = size
            elif (record.marker == reached) & (child_g < record.g):
                slot = np.uint64(heap.slots[child])
            else:
                continue
            record.g, record.parent, record.marker = child_g, node, reached
            h = estimate(x + DX[direction] - goal_x, y + DY[direction] - goal_y, diagonal_cost, scale)
            sift_up(heap, slot, child_g + h, child)
    return np.inf, len(cells), expanded


class HeapAStar:
    """A* on one workload's grid, with arrays that are reused from query to query."""

    def __init__(self, work: Workload) -> None:
        self._board = make_board(work)
        size = self._board.costs.size
        self._nodes = np.zeros(size, NODE)
        self._heap = Heap(np.full(size + 1, -np.inf), np.empty(size + 1, np.uint32), np.empty(size, np.uint32))
        self._cells = np.empty((size, 2), np.int32)
        self._marker = 0

    def find(self, start: tuple[int, int], goal: tuple[int, int]) -> Outcome:
        self._marker += 2
        ends = self._board.node(start), self._board.node(goal)
        cost, row, expanded = _search(self._board, self._nodes, self._heap, self._cells, self._marker, *ends)
        return Outcome(cost, self._cells[row:].copy(), 1, expanded + (cost < np.inf), expanded)


def heap_astar(work: Workload) -> Job:
    return baseline_job(HeapAStar(work).find, work)
