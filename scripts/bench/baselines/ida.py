"""IDA*, plain and memory-enhanced: depth-first passes under a limit that rises to the least f left beyond it.

Plain IDA* only refuses cells on its current path. The memory-enhanced kind keeps the best g of every cell, and refuses
a route that is dearer, or as cheap but already followed in this pass.
"""

import numpy as np

from ..timing import Job
from ..workload import Cells, Workload
from .board import DX, DY, NODE, Board, Nodes, Outcome, baseline_job, estimate, kernel, make_board, write_path

FRAME = np.dtype([("g", np.float64), ("x", np.int32), ("y", np.int32), ("direction", np.int64)])
CAP = 1_000_000


@kernel
def _pass(
    board: Board,
    nodes: Nodes,
    stack: Nodes,
    markers: tuple[int, int],
    goal: int,
    limit: float,
    remember: bool,
    cap: int,
) -> tuple[float, float, int, int]:
    """One pass from `stack[0]`. Returns the goal's cost or `inf`, the next limit, visited and expanded.

    `markers` are those of the query's first pass and of this one.
    """
    costs, moves, width, diagonal_cost, cheapest = board
    oldest, marker = markers
    goal_y, goal_x = divmod(goal, width)
    depth, visited, expanded, next_limit = 0, 1, 1, np.inf
    while depth >= 0 and visited < cap:
        frame = stack[np.uint32(depth)]
        node, direction = np.uint32(frame.y * width + frame.x), frame.direction
        while direction < 8 and not moves[node] >> direction & 1:
            direction += 1
        if direction == 8:
            if not remember:
                nodes[node].marker = 0
            depth -= 1
            continue
        frame.direction = direction + 1
        x, y = frame.x + DX[np.uint32(direction)], frame.y + DY[np.uint32(direction)]
        child = np.uint32(y * width + x)
        g = frame.g + costs[child] * (diagonal_cost if direction >= 4 else 1.0)
        record = nodes[child]
        if record.marker == marker and (not remember or g == record.g):
            continue
        if remember:
            if record.marker >= oldest and g > record.g:
                continue
            record.g, record.marker = g, marker
        visited += 1
        f = g + estimate(x - goal_x, y - goal_y, diagonal_cost, cheapest)
        if f > limit:
            next_limit = min(next_limit, f)
            continue
        record.parent, record.marker = node, marker
        if child == goal:
            return g, next_limit, visited, expanded
        expanded += 1
        depth += 1
        frame = stack[np.uint32(depth)]
        frame.g, frame.x, frame.y, frame.direction = g, x, y, 0
    return np.inf, next_limit, visited, expanded


@kernel
def _search(
    board: Board, nodes: Nodes, stack: Nodes, cells: Cells, oldest: int, start: int, goal: int, remember: bool, cap: int
) -> tuple[float, int, int, int, int]:
    """Run one IDA* search.

    Returns cost, first row of the path, iterations, visited and expanded. Each pass takes the next marker.
    """
    width = board.width
    y, x = divmod(start, width)
    limit = estimate(x - goal % width, y - goal // width, board.diagonal_cost, board.cheapest)
    cost = 0.0 if start == goal else np.inf
    iterations = visited = expanded = 0
    while cost == np.inf:
        if limit == np.inf or visited >= cap:
            return np.nan if visited >= cap else np.inf, len(cells), iterations, visited, expanded
        stack[0].g, stack[0].x, stack[0].y, stack[0].direction = 0.0, x, y, 0
        marker = oldest + iterations
        nodes[start].g, nodes[start].marker = 0.0, marker
        cost, limit, seen, opened = _pass(board, nodes, stack, (oldest, marker), goal, limit, remember, cap - visited)
        iterations, visited, expanded = iterations + 1, visited + seen, expanded + opened
    return cost, write_path(nodes, width, start, goal, cells), iterations, visited, expanded


class IdaStar:
    """IDA* on one workload's grid. A search gives up, with a cost of `NaN`, after `cap` visits."""

    def __init__(self, work: Workload, *, remember: bool, cap: int = CAP) -> None:
        self._board = make_board(work)
        size = self._board.costs.size
        self._cells = np.empty((size, 2), np.int32)
        self._arrays = (np.zeros(size, NODE), np.empty(size, FRAME), self._cells)
        self._options = (remember, cap)
        self._marker = 1

    def find(self, start: tuple[int, int], goal: tuple[int, int]) -> Outcome:
        ends = self._board.node(start), self._board.node(goal)
        cost, row, iterations, visited, expanded = _search(
            self._board, *self._arrays, self._marker, *ends, *self._options
        )
        self._marker += iterations
        return Outcome(cost, self._cells[row:].copy(), iterations, visited, expanded)


def ida_star(work: Workload) -> Job:
    return baseline_job(IdaStar(work, remember=False).find, work)


def memory_enhanced_ida_star(work: Workload) -> Job:
    return baseline_job(IdaStar(work, remember=True).find, work)
