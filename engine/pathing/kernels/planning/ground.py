"""What a mover can do on the map: single moves, and straight walks that need no search."""

from typing import Any

import numpy as np

from ..grid.lattice import (
    COMPASS,
    DX,
    DY,
    LINKED,
    RULED,
    SEAM,
    SQUARE,
    Lattice,
    axial,
    cell_of,
    from_axial,
    heading,
    node_at,
    share_floor,
    shortest,
)
from ..grid.steps import Steps, first_link, moves_from, step_cost
from ..runtime.compiler import i64, inline, ix
from ..runtime.intrinsics import lowest_bit, prefetch
from ..search.sources import listed_cost
from ..search.workspace import NO_MOVE
from .arrays import MOST_WITHIN, NONE

TRAP = 64.0  # Ground this many times dearer than its surroundings is entered only by a mover whose route lies there.


@inline
def legal_moves(steps: Steps, node: int) -> Any:
    """A bit for each direction in which a step is legal."""
    return moves_from(steps, node, NO_MOVE, 0)


@inline
def around_of(steps: Steps, node: int) -> Any:
    """A cell's flags from `steps.around`: which neighbours are open, and whether it has links or lies on a seam."""
    return i64(steps.around[ix(node)])


@inline
def fetch_around(steps: Steps, node: int) -> None:
    """Start to load what `around_of` reads."""
    prefetch(steps.around, node)


@inline
def row_width(steps: Steps) -> int:
    """The width by which a path's (x, y) row becomes the node `y * width + x`."""
    return steps.lattice.width


@inline
def on_one_floor(steps: Steps, one: int, other: int) -> bool:
    return share_floor(steps.lattice, one, other)


@inline
def cell_by(steps: Steps, node: int, dx: int, dy: int) -> Any:
    """The cell at an offset from another, or NONE."""
    (x, y), lattice = cell_of(steps.lattice, node), steps.lattice
    return node_at(lattice, x + dx, y + dy) if max(abs(dx), abs(dy)) <= min(lattice.width, lattice.height) else NONE


@inline
def offset(lattice: Lattice, tail: int, head: int) -> tuple[int, int]:
    (x, y), (to_x, to_y) = cell_of(lattice, tail), cell_of(lattice, head)
    return shortest(to_x - x, lattice.width, lattice.wrap_x), shortest(to_y - y, lattice.height, lattice.wrap_y)


@inline
def short_offset(steps: Steps, tail: int, head: int) -> tuple[int, int]:
    """The (dx, dy) of a single move. Away from seams and links it needs no division, unlike `offset`."""
    width, apart = steps.lattice.width, head - tail
    if width < 3 or steps.around[ix(tail)] & (SEAM | LINKED):
        return offset(steps.lattice, tail, head)
    dy = i64(apart > 1) - i64(apart < -1)
    return apart - dy * width, dy


@inline
def step_taken(steps: Steps, tail: int, head: int) -> tuple[int, int, int]:
    """The offset of a move that is a step, with its rise; or zeros for a link."""
    dx, dy = short_offset(steps, tail, head)
    is_step = i64(heading(dx, dy) != NO_MOVE and legal_moves(steps, tail) >> heading(dx, dy) & 1 != 0)
    return dx * is_step, dy * is_step, i64(0)


@inline
def cells_passed(steps: Steps, tail: int, head: int) -> tuple[int, int]:
    """The two cells between which a diagonal move passes. For any other move, the first is NONE."""
    lattice, (dx, dy) = steps.lattice, short_offset(steps, tail, head)
    if lattice.layout != SQUARE or abs(dx * dy) != 1:
        return i64(NONE), i64(NONE)
    if steps.around[ix(tail)] & SEAM:
        x, y = cell_of(lattice, tail)
        return node_at(lattice, x + dx, y), node_at(lattice, x, y + dy)
    return tail + dx, head - dx


@inline
def _neighbour(steps: Steps, node: int, d: int) -> int:
    """The cell that a legal step leads to."""
    if steps.around[ix(node)] & SEAM:
        x, y = cell_of(steps.lattice, node)
        return node_at(steps.lattice, x + DX[ix(d)], y + DY[ix(d)])
    return node + DY[ix(d)] * steps.lattice.width + DX[ix(d)]


@inline
def _link_cost(steps: Steps, tail: int, head: int) -> float:
    is_open = max(steps.costs[ix(tail)], steps.costs[ix(head)]) < np.inf
    return listed_cost(steps.links, tail, head) if is_open else np.inf


@inline
def move_cost(steps: Steps, tail: int, head: int) -> float:
    """The cost of one move, by a step or a link; inf if there is none."""
    dx, dy = short_offset(steps, tail, head)
    d, cost = heading(dx, dy), np.inf
    if legal_moves(steps, tail) >> d & 1:
        cost = step_cost(steps, tail, head, d)
    return min(cost, _link_cost(steps, tail, head)) if steps.around[ix(tail)] & LINKED else cost


@inline
def is_move(steps: Steps, tail: int, head: int) -> bool:
    """Is there a step or a link between two cells? Unlike `move_cost`, it seldom reads their costs."""
    dx, dy = short_offset(steps, tail, head)
    return legal_moves(steps, tail) >> heading(dx, dy) & 1 != 0 or move_cost(steps, tail, head) < np.inf


@inline
def cost_at(steps: Steps, cell: int) -> float:
    return steps.even_cost if steps.even_cost else steps.costs[ix(cell)]


@inline
def planned_cost(steps: Steps, tail: int, head: int) -> float:
    """The cost of a move that was legal when it was chosen. On ordinary ground, that is not checked again."""
    if steps.around[ix(tail)] & (SEAM | LINKED | RULED) or steps.lattice.width < 3:
        return move_cost(steps, tail, head)
    is_slanting = (abs(head - tail) != 1) & (abs(head - tail) != steps.lattice.width)
    return cost_at(steps, head) * (1 + (steps.diagonal - 1) * is_slanting)


@inline
def list_exits(steps: Steps, node: int, out: Any) -> int:
    """Write the cells that a mover can move to and come back from, as many as fit, and return their number."""
    moves, count = legal_moves(steps, node), 0
    while moves:
        d = lowest_bit(moves)
        moves &= moves - 1
        other = out[ix(count)] = _neighbour(steps, node, d)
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
def _way_across(steps: Steps, tail: int, head: int) -> tuple[int, int, int]:
    """The offset between two cells in axial coordinates, and how many steps of it may go along both axes at once."""
    lattice = steps.lattice
    (x, y), (to_x, to_y) = cell_of(lattice, tail), cell_of(lattice, head)
    (u, v), (to_u, to_v) = axial(lattice, x, y), axial(lattice, to_x, to_y)
    du, dv = shortest(to_u - u, lattice.width, lattice.wrap_x), shortest(to_v - v, lattice.height, lattice.wrap_y)
    slants = steps.follow[NO_MOVE, COMPASS] == COMPASS if lattice.layout == SQUARE else du * dv < 0
    return du, dv, min(abs(du), abs(dv)) * slants


@inline
def span(steps: Steps, tail: int, head: int) -> float:
    """The length of the way between two cells across an empty map."""
    du, dv, slanting = _way_across(steps, tail, head)
    return slanting * steps.diagonal + (abs(du) + abs(dv) - 2 * slanting)


@inline
def fewest_steps(steps: Steps, tail: int, head: int) -> int:
    """The steps between two cells across an empty map. Those on different floors are beyond any `within`."""
    du, dv, slanting = _way_across(steps, tail, head)
    return abs(du) + abs(dv) - slanting if share_floor(steps.lattice, tail, head) else MOST_WITHIN + 1


@inline
def _hex_heading(lattice: Lattice, node: int, du: int, dv: int) -> Any:
    x, y = cell_of(lattice, node)
    u, v = axial(lattice, x, y)
    to_x, to_y = from_axial(lattice, u + du, v + dv)
    return heading(to_x - x, to_y - y)


@inline
def straight_walk(steps: Steps, tail: int, head: int, out: Any) -> tuple[int, float]:
    """Walk as near the straight line as walls allow, never lengthening the way, and write the cells entered to `out`.

    Returns their number and their cost. The cost is inf if a wall, or the end of `out`, came before `head` did.
    """
    lattice, (du, dv, slanting) = steps.lattice, _way_across(steps, tail, head)
    # There are two kinds of step: along both axes and then the longer; or, with none of those, along each.
    firsts, first_u, first_v = slanting if slanting else abs(du), np.sign(du), np.sign(dv) * (slanting > 0)
    rest_u, rest_v = du - firsts * first_u, dv - firsts * first_v
    seconds, second_u, second_v = abs(rest_u + rest_v), np.sign(rest_u), np.sign(rest_v)
    first, second = heading(first_u, first_v), heading(second_u, second_v)
    node, taken, cost = tail, 0, 0.0
    for count in range(firsts + seconds):
        if lattice.layout != SQUARE:
            first, second = (
                _hex_heading(lattice, node, first_u, first_v),
                _hex_heading(lattice, node, second_u, second_v),
            )
        moves = legal_moves(steps, node)
        can_first, can_second = (taken < firsts) & moves >> first, (count - taken < seconds) & moves >> second
        if not can_first | can_second or count == len(out):
            return count, np.inf
        is_due = (2 * taken + 1) * seconds < (2 * (count - taken) + 1) * firsts
        takes_first = can_first & (is_due | can_second ^ 1)
        d, taken = second + (first - second) * takes_first, taken + takes_first
        tail, node = node, _neighbour(steps, node, d)
        out[ix(count)] = node
        cost += step_cost(steps, tail, node, d)
    return firsts + seconds, cost
