"""Straight lines, seen from above, between the middles of footings.

A line goes from column to column by the map's own steps, so it keeps to the storey that those lead to. Where a column
has several steps into the next, it takes the lowest.
"""

import numpy as np

from ..grid.lattice import E, N, S, W
from ..grid.sight import Line, diagonal_of
from ..runtime.compiler import i64, inline, ix, subroutine
from .moves import SurfaceSteps
from .nodes import has_headroom, is_in_reach


@inline
def _step(steps: SurfaceSteps, line: Line, node: int, d: int) -> int:
    """The node to which a step leads, or 0 if there is none or it is blocked."""
    end = i64(steps.own[ix(node)].ends[ix(d)])
    return 0 if len(line.blocked) and line.blocked[ix(end)] and end != line.own else end


@subroutine
def _past_corner(steps: SurfaceSteps, line: Line, node: int, across: int, down: int, d: int) -> int:
    """The node to which a diagonal step leads, or 0 if there is none or too few ways round it are unblocked.

    A 4-way map follows the rule "no_cut".
    """
    rules, nodes = steps.footings.rules, steps.footings.nodes
    one = _step(steps, line, _step(steps, line, node, across), down)
    other = _step(steps, line, _step(steps, line, node, down), across)
    end = one if rules.ways > 2 else _step(steps, line, node, d)
    ways = i64(one == end) + i64(other == end)
    if ways < min(rules.ways, 2) or not is_in_reach(rules, nodes[ix(node)], nodes[ix(end)]):
        return 0
    return end if ways or has_headroom(rules, nodes[ix(node)], nodes[ix(end)]) else 0


@inline
def price_of_line(steps: SurfaceSteps, line: Line, node: int, end: int) -> float:
    """What a line costs: its length on each footing times that one's cost, and its climbs.

    It is inf if the line is stopped, or comes out above or below `end`.
    """
    own, costs = steps.own, steps.costs
    dx, dy = i64(own[ix(end)].x - own[ix(node)].x), i64(own[ix(end)].y - own[ix(node)].y)
    across, down, slant = E if dx > 0 else W, S if dy > 0 else N, diagonal_of(dx, dy)
    # Time runs from 0 to `whole` along the line, in units that put every crossing of a border on an integer.
    per_column, per_row = max(abs(dy), 1), max(abs(dx), 1)
    whole = 2 * per_column * per_row
    next_column, next_row = per_column if dx else whole, per_row if dy else whole
    per_time, time, ground, gained = np.sqrt(dx * dx + dy * dy) / whole, 0, 0.0, 0
    has_own_corners = len(line.blocked) == 0 and steps.footings.rules.ways < 3
    while node:
        leaves = min(next_column, next_row, whole)
        ground += (leaves - time) * costs[ix(node)]
        if leaves == whole:
            return ground * per_time + gained * steps.climb_cost if node == end else np.inf
        to_column, to_row, height = next_column == leaves, next_row == leaves, own[ix(node)].z
        d = slant if to_column & to_row else across if to_column else down
        if has_own_corners or d != slant:
            node = _step(steps, line, node, d)
        else:
            node = _past_corner(steps, line, node, across, down, d)
        gained += max(own[ix(node)].z - height, 0)
        time, next_column, next_row = leaves, next_column + 2 * per_column * to_column, next_row + 2 * per_row * to_row
    return np.inf
