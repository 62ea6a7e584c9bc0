"""Straight lines between the centres of cells."""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .lattice import DX, DY, NE, NW, RULED, SE, SQUARE, SW, E, N, S, W, axial, cell_of, from_axial, node_at, shortest
from .rules import FENCE, IN, OUT, headings, open_moves
from .steps import Steps

# What a line is for, which decides what stops it
SEEING = 0  # Walls and fences
WALKING = 1  # Walls, and steps that are closed or priced in its direction
PAST_WALLS = 2  # Fences alone


class Line(NamedTuple):
    """The rules for a straight line: what it is for, and which cells block it besides walls."""

    purpose: int
    blocked: Any  # uint8 for each cell, set on those that count as walls; or empty
    own: int  # A cell that `blocked` does not apply to


@inline
def ground(steps: Steps, line: Line, node: int) -> float:
    """The cost of a cell to a line: inf if it is a wall or is blocked."""
    return np.inf if len(line.blocked) and line.blocked[ix(node)] and node != line.own else steps.costs[ix(node)]


@inline
def may_cross(steps: Steps, line: Line, node: int, d: int) -> bool:
    """May a line leave a cell by this side?"""
    if len(steps.rules) == 0:
        return True
    rule = steps.rules[ix(node)]
    return (rule.closed[OUT] | rule.priced[OUT] if line.purpose == WALKING else rule.closed[FENCE]) >> d & 1 == 0


@inline
def may_pass_corner(steps: Steps, line: Line, x: int, y: int, d: int) -> bool:
    """May a line leave a cell through a corner?

    It must be a legal diagonal step there; on a 4-way map, as if by "no_cut".
    """
    lattice, opens, ways = steps.lattice, 1 << d, min(steps.ways, 2)
    node = node_at(lattice, x, y)
    for side in (E + d, E + (d + 1 & 3)):
        opens |= (ground(steps, line, node_at(lattice, x + DX[ix(side)], y + DY[ix(side)])) < np.inf) << side
    if len(steps.rules) == 0 or not steps.around[ix(node)] & RULED:
        return line.purpose == PAST_WALLS or (opens >> E + d & 1) + (opens >> E + (d + 1 & 3) & 1) >= ways
    rule = steps.rules[ix(node)]
    if line.purpose == WALKING:
        is_priced = rule.priced[OUT] | steps.rules[ix(node_at(lattice, x + DX[ix(d)], y + DY[ix(d)]))].priced[IN]
        return not is_priced and open_moves(rule, OUT, opens, ways) >> d & 1 != 0
    has_fence = rule.barred[FENCE] >> d & 0x11
    return open_moves(rule, FENCE, opens, ways if has_fence or line.purpose == SEEING else 0) >> d & 1 != 0


@inline
def diagonal_of(dx: Any, dy: Any) -> Any:
    return (SE if dy > 0 else NE) if dx > 0 else (SW if dy > 0 else NW)


@inline
def line_cost(steps: Steps, line: Line, x: int, y: int, dx: int, dy: int, most: float) -> float:
    """The length of a line within each square times that cell's cost, summed; inf if it is stopped or passes `most`."""
    lattice, across, down = steps.lattice, abs(dx), abs(dy)
    # Time runs from 0 to `whole` along the line, in units that put every crossing of a border on an integer.
    per_column, per_row = max(down, 1), max(across, 1)
    whole = 2 * per_column * per_row
    next_column, next_row = per_column if across else whole, per_row if down else whole
    per_time = np.sqrt(max(dx * dx + dy * dy, 1)) / whole
    node, time, total, most = y * lattice.width + x, 0, 0.0, min(most / per_time, 1e300)
    way_x, way_y, wraps = np.sign(dx), np.sign(dy), lattice.wrap_x or lattice.wrap_y
    while True:
        leaves = min(next_column, next_row, whole)
        total += 0.0 if line.purpose == PAST_WALLS else (leaves - time) * ground(steps, line, node)
        if total > most:
            return np.inf
        if leaves == whole:
            return total * per_time
        to_column, to_row = next_column == leaves, next_row == leaves
        if to_column & to_row:
            if not may_pass_corner(steps, line, x, y, diagonal_of(dx, dy)):
                return np.inf
        elif not may_cross(steps, line, node, (E if dx > 0 else W) if to_column else (S if dy > 0 else N)):
            return np.inf
        x, next_column = x + way_x * to_column, next_column + 2 * per_column * to_column
        y, next_row = y + way_y * to_row, next_row + 2 * per_row * to_row
        time, node = leaves, node_at(lattice, x, y) if wraps else y * lattice.width + x


@inline
def _is_hex_line_open(steps: Steps, line: Line, u: int, v: int, du: int, dv: int, lean: float) -> bool:
    lattice, length, last = steps.lattice, max(abs(du), abs(dv), abs(du + dv), 1), -1
    for step in range(length + 1):
        real_u, real_v = u + du * step / length + lean, v + dv * step / length + 2 * lean
        near_u, near_v, near_sum = np.rint(real_u), np.rint(real_v), np.rint(real_u + real_v)
        off_u, off_v, off_sum = abs(near_u - real_u), abs(near_v - real_v), abs(near_sum - real_u - real_v)
        if off_u > off_v and off_u > off_sum:
            near_u = near_sum - near_v
        elif off_v > off_sum:
            near_v = near_sum - near_u
        x, y = from_axial(lattice, i64(near_u), i64(near_v))
        node = node_at(lattice, x, y)
        if node < 0 or (line.purpose != PAST_WALLS and steps.costs[ix(node)] == np.inf):
            return False
        if len(steps.rules) and last >= 0 and steps.rules[ix(last)].closed[FENCE] & headings(lattice, 0, last, node):
            return False
        last = node
    return True


@subroutine
def is_line_open(steps: Steps, line: Line, x: int, y: int, du: int, dv: int) -> bool:
    """Does nothing stop the line from a cell along an axial offset?

    A line along the border of two hexagons may lean to either side.
    """
    if steps.lattice.layout == SQUARE:
        return line_cost(steps, line, x, y, du, dv, np.inf) < np.inf
    u, v = axial(steps.lattice, x, y)
    return _is_hex_line_open(steps, line, u, v, du, dv, 1e-7) or _is_hex_line_open(steps, line, u, v, du, dv, -1e-7)


@inline
def _can_see(steps: Steps, line: Line, one: int, other: int) -> bool:
    lattice = steps.lattice
    (x, y), (other_x, other_y) = cell_of(lattice, one), cell_of(lattice, other)
    (u, v), (other_u, other_v) = axial(lattice, x, y), axial(lattice, other_x, other_y)
    du, dv = shortest(other_u - u, lattice.width, lattice.wrap_x), shortest(other_v - v, lattice.height, lattice.wrap_y)
    return is_line_open(steps, line, x, y, du, dv)


@kernel
def can_see(steps: Steps, line: Line, one: int, other: int) -> bool:
    return _can_see(steps, line, one, other)


@kernel
def see_each(steps: Steps, line: Line, ends: Any, out: Any) -> None:
    for index in range(len(ends)):
        out[index] = _can_see(steps, line, i64(ends[index, 0]), i64(ends[index, 1]))
