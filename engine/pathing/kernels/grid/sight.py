"""Straight lines between the centres of cells: line of sight, and smoothing."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .lattice import NE, NW, PATTERN, SE, SQUARE, SW, axial, cell_of, from_axial, node_at, shortest
from .steps import Steps

_NO_DEARER = 1 + 1e-9


@inline
def _offset(steps: Steps, one: int, other: int) -> tuple[int, int]:
    lattice = steps.lattice
    (x, y), (other_x, other_y) = cell_of(lattice, one), cell_of(lattice, other)
    return shortest(other_x - x, lattice.width, lattice.wrap_x), shortest(other_y - y, lattice.height, lattice.wrap_y)


@subroutine
def line_cost(steps: Steps, corners: Any, one: int, other: int) -> float:
    """The length of a line within each square cell times that cell's cost, summed; inf if it meets a wall.

    `corners` has the legal moves by pattern. A line through the very corner of a cell must be a legal diagonal there.
    """
    x, y = cell_of(steps.lattice, one)
    dx, dy = _offset(steps, one, other)
    across, down = abs(dx), abs(dy)
    diagonal = (SE if dy > 0 else NE) if dx > 0 else (SW if dy > 0 else NW)
    # Time runs from 0 to `whole` along the line, in units that put every crossing of a border on an integer.
    per_column, per_row = max(down, 1), max(across, 1)
    whole = 2 * per_column * per_row
    next_column, next_row = per_column if across else whole, per_row if down else whole
    node, time, total = one, 0, 0.0
    while True:
        leaves = min(next_column, next_row, whole)
        total += (leaves - time) * steps.costs[ix(node)]
        if total == np.inf:
            return total
        if leaves == whole:
            return total / whole * np.sqrt(dx * dx + dy * dy)
        if next_column == next_row and not corners[ix(steps.around[ix(node)] & PATTERN)] >> diagonal & 1:
            return np.inf
        time = leaves
        if next_column == leaves:
            x, next_column = x + np.sign(dx), next_column + 2 * per_column
        if next_row == leaves:
            y, next_row = y + np.sign(dy), next_row + 2 * per_row
        node = node_at(steps.lattice, x, y)


@inline
def _is_hex_line_open(steps: Steps, one: int, other: int, lean: float) -> bool:
    lattice = steps.lattice
    (x, y), (other_x, other_y) = cell_of(lattice, one), cell_of(lattice, other)
    (u, v), (other_u, other_v) = axial(lattice, x, y), axial(lattice, other_x, other_y)
    du, dv = other_u - u, other_v - v
    length = max(abs(du), abs(dv), abs(du + dv), 1)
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
        if node < 0 or steps.costs[ix(node)] == np.inf:
            return False
    return True


@kernel
def can_see(steps: Steps, corners: Any, one: int, other: int) -> bool:
    """Is the line between two cells free of walls? One along the border of two hexagons may lean to either side."""
    if steps.lattice.layout == SQUARE:
        return line_cost(steps, corners, one, other) < np.inf
    return _is_hex_line_open(steps, one, other, 1e-7) or _is_hex_line_open(steps, one, other, -1e-7)


@inline
def _may_skip(steps: Steps, corners: Any, route: Any, sums: Any, first: int, last: int) -> bool:
    """May one line replace this part of a route? It must be no dearer by either way of pricing the part."""
    lattice = steps.lattice
    (x, y), (last_x, last_y) = cell_of(lattice, i64(route[first])), cell_of(lattice, i64(route[last]))
    if (lattice.wrap_x and 2 * abs(last_x - x) >= lattice.width) or (
        lattice.wrap_y and 2 * abs(last_y - y) >= lattice.height
    ):
        return False  # It could be taken for a line across the seam.
    if sums[2, last] - sums[2, first] <= np.sqrt((last_x - x) ** 2 + (last_y - y) ** 2) * _NO_DEARER:
        return True  # The part is that line already.
    allowed = min(sums[0, last] - sums[0, first], sums[1, last] - sums[1, first])
    return line_cost(steps, corners, i64(route[first]), i64(route[last])) <= allowed * _NO_DEARER


@kernel
def straighten(steps: Steps, corners: Any, route: Any, sums: Any, kept: Any) -> int:
    """Thin out `kept`, the indices of the waypoints on a route of single steps, and return how many remain.

    The rows of `sums` are running totals along the route: its cost, its cost as lines, and its length.
    """
    count, at = 1, 0
    while at < len(kept) - 1:
        first, good, stride, growing = kept[at], at + 1, 1, True
        while stride:  # Gallop to the first line that fails, then close in.
            if good + stride < len(kept) and _may_skip(steps, corners, route, sums, first, kept[good + stride]):
                good += stride
            else:
                growing = False
            stride = stride * 2 if growing else stride // 2
        if good < len(kept) - 1 and at == 0 and _may_skip(steps, corners, route, sums, first, kept[len(kept) - 1]):
            good = len(kept) - 1
        kept[count], at = kept[good], good
        count += 1
    return count
