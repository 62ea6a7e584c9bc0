"""Headings at any angle down a flow field, on square cells."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..search.fields import Field, next_node
from ..search.sources import listed_cost
from ..search.workspace import NO_MOVE, Workspace
from .lattice import DX, DY, LINKED, E, N, S, W, cell_of, heading, node_at, shortest
from .rules import OUT
from .sight import WALKING, Line, diagonal_of, may_cross, may_pass_corner
from .steps import Steps, moves_from, step_cost

LOOK_AHEAD = 16  # Cells of a route
_NO_DEARER = 1 + 1e-9


@subroutine
def _ray_cost(steps: Steps, line: Line, x: int, y: int, off_x: float, off_y: float, dx: int, dy: int) -> float:
    """The `line_cost` of a line that starts off the centre of its cell."""
    across, down = abs(dx - off_x), abs(dy - off_y)
    column_time = (0.5 - off_x * np.sign(dx)) / across if dx else np.inf
    row_time = (0.5 - off_y * np.sign(dy)) / down if dy else np.inf
    time = total = 0.0
    while True:
        node, leaves = node_at(steps.lattice, x, y), min(column_time, row_time, 1.0)
        if steps.costs[ix(node)] == np.inf:
            return np.inf
        total += (leaves - time) * steps.costs[ix(node)]
        if leaves == 1:
            return total * np.sqrt(across * across + down * down)
        to_column, to_row = column_time < leaves + 1e-9, row_time < leaves + 1e-9
        if to_column and to_row:
            if not may_pass_corner(steps, line, x, y, diagonal_of(dx, dy)):
                return np.inf
        elif not may_cross(steps, line, node, (E if dx > 0 else W) if to_column else (S if dy > 0 else N)):
            return np.inf
        if to_column:
            x, column_time = x + np.sign(dx), column_time + 1 / across
        if to_row:
            y, row_time = y + np.sign(dy), row_time + 1 / down
        time = leaves


@inline
def step_to(steps: Steps, node: int, following: int) -> Any:
    """The direction of a move that is a step, and NO_MOVE for a link or for none."""
    lattice = steps.lattice
    (x, y), (to_x, to_y) = cell_of(lattice, node), cell_of(lattice, following)
    d = heading(shortest(to_x - x, lattice.width, lattice.wrap_x), shortest(to_y - y, lattice.height, lattice.wrap_y))
    if not moves_from(steps, node, NO_MOVE, 0) >> d & 1:
        return NO_MOVE
    is_linked = steps.around[ix(node)] & LINKED != 0
    return (
        NO_MOVE if is_linked and listed_cost(steps.links, node, following) < step_cost(steps, node, following, d) else d
    )


@inline
def _list_ahead(steps: Steps, ws: Workspace, field: Field, node: int, off_x: float, off_y: float, ahead: Any) -> int:
    """Write the offset of each cell of the route, and the cost of the lines to it. A priced step is taken alone."""
    dx, dy, cost, last_x, last_y = 0, 0, 0.0, off_x, off_y
    for count in range(len(ahead)):
        following = next_node(steps, ws, field, node)
        d = step_to(steps, node, following)
        is_priced = len(steps.prices) > 0 and steps.rules[ix(node)].priced[OUT] >> d & 1 != 0
        if d == NO_MOVE or (is_priced and count):
            return count
        dx, dy = dx + DX[ix(d)], dy + DY[ix(d)]
        if abs(dx) >= steps.lattice.width or abs(dy) >= steps.lattice.height:
            return count
        cost += (
            np.sqrt((dx - last_x) ** 2 + (dy - last_y) ** 2) * (steps.costs[ix(node)] + steps.costs[ix(following)]) / 2
        )
        ahead[count, 0], ahead[count, 1], ahead[count, 2] = dx, dy, cost
        node, last_x, last_y = following, dx + 0.0, dy + 0.0
        if is_priced:
            return 1
    return len(ahead)


@kernel
def steer(steps: Steps, ws: Workspace, field: Field, nodes: Any, offsets: Any, ahead: Any) -> None:
    """Replace each offset from the centre of a cell by the vector to steer along.

    That leads to the farthest cell ahead to which a straight line costs no more than the route does.
    """
    ws.run[0].overlaid = False
    line = Line(WALKING, ws.overlay[:0], -1)
    for index in range(len(nodes)):
        node, off_x, off_y = i64(nodes[index]), offsets[index, 0], offsets[index, 1]
        x, y = cell_of(steps.lattice, node)
        count, good, stride = _list_ahead(steps, ws, field, node, off_x, off_y, ahead), 0, LOOK_AHEAD
        while stride and good < count - 1:
            at = min(good + stride, count - 1)
            if (
                _ray_cost(steps, line, x, y, off_x, off_y, i64(ahead[at, 0]), i64(ahead[at, 1]))
                <= ahead[at, 2] * _NO_DEARER
            ):
                good = at
            stride //= 2
        dx, dy = (i64(ahead[good, 0]), i64(ahead[good, 1])) if count else (0, 0)
        slant = off_x * dy - off_y * dx
        if good == 0 and dx * dy and abs(slant) > 1e-9 and _ray_cost(steps, line, x, y, off_x, off_y, dx, dy) == np.inf:
            # The step squeezes past a corner, so head for that.
            offsets[index, 0], offsets[index, 1] = dx / 2 - off_x, dy / 2 - off_y
        else:
            offsets[index, 0], offsets[index, 1] = (dx - off_x, dy - off_y) if count else (0.0, 0.0)


@kernel
def mark_steps(steps: Steps, nodes: Any, following: Any, are_steps: Any) -> None:
    for index in range(len(nodes)):
        are_steps[index] = step_to(steps, nodes[index], following[index]) != NO_MOVE
