"""What a mover can do on the map: single moves, and straight walks that need no search."""

from typing import Any

import numpy as np

from ..grid.lattice import (
    COMPASS,
    DX,
    DY,
    LINKED,
    SEAM,
    SQUARE,
    Lattice,
    axial,
    cell_of,
    from_axial,
    heading,
    node_at,
    shortest,
)
from ..grid.steps import Steps, first_link, moves_from, step_cost
from ..runtime.compiler import i64, inline, ix
from ..runtime.intrinsics import lowest_bit
from ..search.sources import listed_cost
from ..search.workspace import NO_MOVE

TRAP = 64.0  # Ground this many times dearer than its surroundings is entered only by a mover whose route lies there.


@inline
def legal_moves(steps: Steps, node: int) -> Any:
    """A bit for each direction in which a step is legal."""
    return moves_from(steps, node, NO_MOVE, 0)


@inline
def offset(lattice: Lattice, tail: int, head: int) -> tuple[int, int]:
    (x, y), (to_x, to_y) = cell_of(lattice, tail), cell_of(lattice, head)
    return shortest(to_x - x, lattice.width, lattice.wrap_x), shortest(to_y - y, lattice.height, lattice.wrap_y)


@inline
def short_offset(steps: Steps, tail: int, head: int) -> tuple[int, int]:
    """`offset` for a single move. Away from seams and links, that needs no division."""
    width, apart = steps.lattice.width, head - tail
    if width < 3 or steps.around[ix(tail)] & (SEAM | LINKED):
        return offset(steps.lattice, tail, head)
    dy = i64(apart > 1) - i64(apart < -1)
    return apart - dy * width, dy


@inline
def _link_cost(steps: Steps, tail: int, head: int) -> float:
    is_open = max(steps.costs[ix(tail)], steps.costs[ix(head)]) < np.inf
    return listed_cost(steps.links, tail, head) if is_open else np.inf


@inline
def stride(steps: Steps, tail: int, head: int) -> float:
    """The cost of one move, by a step or a link; inf if there is none."""
    dx, dy = short_offset(steps, tail, head)
    d, cost = heading(dx, dy), np.inf
    if legal_moves(steps, tail) >> d & 1:
        cost = step_cost(steps, tail, head, d)
    return min(cost, _link_cost(steps, tail, head)) if steps.around[ix(tail)] & LINKED else cost


@inline
def list_exits(steps: Steps, node: int, out: Any) -> int:
    """Write the cells that a mover can move to and come back from, as many as fit, and return their number."""
    x, y = cell_of(steps.lattice, node)
    moves, count = legal_moves(steps, node), 0
    while moves:
        d = lowest_bit(moves)
        moves &= moves - 1
        other = out[ix(count)] = node_at(steps.lattice, x + DX[ix(d)], y + DY[ix(d)])
        count += other != node and (len(steps.rules) == 0 or legal_moves(steps, other) >> (d ^ 2) & 1 != 0)
    if steps.around[ix(node)] & LINKED:
        for index in range(first_link(steps.links, node), len(steps.links)):
            link = steps.links[index]
            if link.tail != node or count == len(out):
                break
            out[ix(count)] = link.head
            count += _link_cost(steps, i64(link.head), node) < np.inf
    return count


@inline
def _legs(steps: Steps, tail: int, head: int) -> tuple[Any, ...]:
    """The way across an empty map as two kinds of step, each (how many, du, dv) in axial coordinates."""
    lattice = steps.lattice
    (x, y), (to_x, to_y) = cell_of(lattice, tail), cell_of(lattice, head)
    (u, v), (to_u, to_v) = axial(lattice, x, y), axial(lattice, to_x, to_y)
    du, dv = shortest(to_u - u, lattice.width, lattice.wrap_x), shortest(to_v - v, lattice.height, lattice.wrap_y)
    across, down, way_u, way_v = abs(du), abs(dv), np.sign(du), np.sign(dv)
    slants = steps.follow[NO_MOVE, COMPASS] == COMPASS if lattice.layout == SQUARE else du * dv < 0
    if not slants:
        return across, way_u, 0, down, 0, way_v
    if across > down:
        return down, way_u, way_v, across - down, way_u, 0
    return across, way_u, way_v, down - across, 0, way_v


@inline
def span(steps: Steps, tail: int, head: int) -> float:
    """The length of the way between two cells across an empty map."""
    first, du, dv, second, _, _ = _legs(steps, tail, head)
    return first * (steps.diagonal if du * dv else 1.0) + second


@inline
def fewest_steps(steps: Steps, tail: int, head: int) -> int:
    legs = _legs(steps, tail, head)
    return legs[0] + legs[3]


@inline
def _axial_heading(lattice: Lattice, x: int, y: int, du: int, dv: int) -> Any:
    if lattice.layout != SQUARE:
        u, v = axial(lattice, x, y)
        to_x, to_y = from_axial(lattice, u + du, v + dv)
        du, dv = to_x - x, to_y - y
    return heading(du, dv)


@inline
def straight_walk(steps: Steps, tail: int, head: int, out: Any) -> tuple[int, float]:
    """Walk as near the straight line as walls allow, never lengthening the way, and write the cells entered to `out`.

    Returns their number and their cost. The cost is inf if a wall, or the end of `out`, came before `head` did.
    """
    lattice = steps.lattice
    firsts, first_u, first_v, seconds, second_u, second_v = _legs(steps, tail, head)
    x, y = cell_of(lattice, tail)
    node, taken, cost = tail, 0, 0.0
    for count in range(firsts + seconds):
        moves = legal_moves(steps, node)
        first = _axial_heading(lattice, x, y, first_u, first_v)
        second = _axial_heading(lattice, x, y, second_u, second_v)
        can_first, can_second = (taken < firsts) & moves >> first, (count - taken < seconds) & moves >> second
        if not can_first | can_second or count == len(out):
            return count, np.inf
        is_due = (2 * taken + 1) * seconds < (2 * (count - taken) + 1) * firsts
        takes_first = can_first & (is_due | can_second ^ 1)
        d = first if takes_first else second
        taken += takes_first
        x, y = x + DX[ix(d)], y + DY[ix(d)]
        tail, node = node, y * lattice.width + x
        if lattice.wrap_x or lattice.wrap_y:
            node = node_at(lattice, x, y)
            x, y = cell_of(lattice, node)
        out[ix(count)] = node
        cost += step_cost(steps, tail, node, d)
    return firsts + seconds, cost
