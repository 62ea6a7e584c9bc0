"""The map and search arrays that the baselines share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..timing import Job
from ..workload import Cells, Floats, Workload

kernel = njit(_nrt=False, error_model="numpy")
inlined = njit(_nrt=False, error_model="numpy", forceinline=True)

DX = np.array([1, 0, -1, 0, 1, -1, -1, 1])
DY = np.array([0, 1, 0, -1, 1, 1, -1, -1])
NODE = np.dtype([("g", np.float64), ("parent", np.uint32), ("marker", np.uint32)])
Nodes = NDArray[Any]


class Board(NamedTuple):
    """A map as flat arrays in row order. Bit `d` of `moves` allows the step `(DX[d], DY[d])`."""

    costs: Floats
    moves: NDArray[np.uint8]
    width: int
    diagonal_cost: float
    cheapest: float

    def node(self, cell: tuple[int, int]) -> int:
        return cell[1] * self.width + cell[0]


class Outcome(NamedTuple):
    """The result of a baseline's search.

    `cost` is `inf` with no route and `NaN` if the search was capped. `visited` counts the nodes tested.
    """

    cost: float
    cells: Cells
    iterations: int
    visited: int
    expanded: int


def make_board(work: Workload) -> Board:
    # Walls pad the rows to an odd length: at a power of two, the cells of a column fight over the same cache sets.
    costs = np.pad(work.costs, ((0, 0), (0, 9 - work.costs.shape[1] % 2)), constant_values=np.inf)
    is_open = np.isfinite(costs)
    height, width = is_open.shape
    padded = np.pad(is_open, 1)
    beside = np.lib.stride_tricks.sliding_window_view(padded, (height, width))
    moves = np.zeros(is_open.shape, np.uint8)
    for direction in range(4 if work.diagonal == "never" else 8):
        row, column = 1 + DY[direction], 1 + DX[direction]
        legal = is_open & beside[row, column]
        if work.diagonal == "no_cut":
            legal &= beside[1, column] & beside[row, 1]
        moves[legal] |= 1 << direction
    # A multiple of 2^-24 adds up exactly, so equal routes tie. At 2, the octile estimate is the Manhattan distance.
    diagonal_cost = 2.0 if work.diagonal == "never" else round(work.diagonal_cost * 2**24) / 2**24
    return Board(costs.ravel(), moves.ravel(), width, diagonal_cost, float(work.costs.min()))


@inlined
def estimate(dx: int, dy: int, diagonal_cost: float, cheapest: float) -> float:
    dx, dy = abs(dx), abs(dy)
    return (max(dx, dy) + (diagonal_cost - 1.0) * min(dx, dy)) * cheapest


@kernel
def write_path(nodes: Nodes, width: int, start: int, goal: int, cells: Cells) -> int:
    """Write the path at the end of `cells` and return the row where it begins."""
    row, node = len(cells), np.uint32(goal)
    while True:
        row -= 1
        cells[row, 1], cells[row, 0] = divmod(node, np.uint32(width))
        if node == start:
            return row
        node = nodes[node].parent


def baseline_job(find: Callable[..., Outcome], work: Workload) -> Job:
    return Job(find, work.pairs(), lambda outcomes: [outcome.cost for outcome in outcomes])
