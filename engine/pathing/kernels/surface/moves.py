"""The steps and links of a surface as a source of successors.

Each node has a record of the moves from it, and one of those into it. A record has room for one step in each direction,
the lowest. Further steps, which overhangs bring, and links are on a list in a common pool.
"""

from typing import Any, NamedTuple

import numpy as np

from ..grid.lattice import DX, DY, E, heading
from ..runtime.compiler import i64, implements, inline, ix, subroutine
from ..runtime.intrinsics import lowest_bit, prefetch
from ..search.fringe import expand, offer, offer_successors
from ..search.plan import CLEARLY_LESS, Plan
from ..search.sources import beside, block, look_ahead, move_between, place, position, prefetch_moves, successors
from ..search.workspace import BLOCKED, NO_MOVE, STOP, Workspace, add_flags, flags_of, put_child
from .nodes import Footings, can_step_straight, column_at, has_headroom, is_in_reach, next_up

MOVES = np.dtype(
    [
        ("ends", "i4", (8,)),  # For each direction: the node at the other end of a step, or 0
        ("climbs", "u2", (8,)),  # The height that each of those steps gains
        *((name, "i4") for name in ("x", "y", "z")),
        ("more", "i4"),  # The first of its list, or 0
    ],
    align=True,
)
# An entry for a link from a node has that as its `tail`; any other has 0. Entry 0 heads the list of free ones.
MORE = np.dtype([("cost", "f8"), ("end", "i4"), ("next", "i4"), ("tail", "i4")], align=True)
STEP = -1.0  # The cost of an entry that is not a link
_BY_WALL = 1  # An overlay flag: a move joins it to a blocked node.


class SurfaceSteps(NamedTuple):
    """The moves and costs of a surface, as a search in one direction reads them."""

    own: Any  # MOVES for each node, in the direction of the search
    opposite: Any  # MOVES for each node, against the direction of the search
    more: Any  # MORE: the pool of further steps and links
    costs: Any  # float64 for each node: that of a straight step onto it, or inf if it is closed
    even_cost: float  # Always 0, which tells movers that costs differ
    diagonal: float  # The length of a diagonal step
    climb_cost: float  # For each cell of height gained
    backward: bool
    footings: Footings
    extra: Any  # float64 for each node, added to its cost in this query; or empty. Forward searches only.
    zone_height: int = 1 << 40  # How far above or below its middle a mover's zone may reach


@inline
def direction_to(one: Any, other: Any) -> int:
    """The direction from one column to another, or NO_MOVE if they are not neighbours."""
    return i64(heading(other.x - one.x, other.y - one.y))


@inline
def _is_free(costs: Any, ws: Workspace, node: int) -> bool:
    return costs[ix(node)] < np.inf and not flags_of(ws, node) & BLOCKED


@inline
def can_step(footings: Footings, costs: Any, ws: Workspace, tail: int, head: int, d: int) -> bool:
    """Do the rules allow a step between two open nodes, in direction d? No way round passes a blocked one."""
    rules, one, other, ways = footings.rules, footings.nodes[ix(tail)], footings.nodes[ix(head)], 0
    if d >= E:
        return can_step_straight(footings, tail, head)
    if rules.ways > 2 or not is_in_reach(rules, one, other):
        return False
    for side in range(2):
        middle = column_at(footings, one.x + DX[ix(d)] * side, one.y + DY[ix(d)] * (1 - side))
        while middle and not (
            can_step_straight(footings, tail, middle)
            and can_step_straight(footings, middle, head)
            and _is_free(costs, ws, middle)
        ):
            middle = next_up(footings, middle)
        ways += middle != 0
    return ways >= max(rules.ways, 1) or (rules.ways == 0 and has_headroom(rules, one, other))


@inline
def cost_of_step(steps: SurfaceSteps, node: int, end: int, d: int, climb: int) -> float:
    """The cost of the step between a node and one in direction d, which gains so much height."""
    entered = ix(node if steps.backward else end)
    cost = steps.costs[entered] + steps.extra[entered] if len(steps.extra) else steps.costs[entered]
    return cost * (steps.diagonal if d < E else 1.0) + steps.climb_cost * climb


@inline
def listed_cost(steps: SurfaceSteps, node: int, entry: Any) -> float:
    """The cost of a move on a node's list."""
    if entry.cost != STEP:
        return entry.cost
    one, other = steps.own[ix(node)], steps.own[ix(entry.end)]
    climb = max(one.z - other.z if steps.backward else other.z - one.z, 0)
    return cost_of_step(steps, node, entry.end, direction_to(one, other), climb)


@subroutine
def _is_unblocked(steps: SurfaceSteps, ws: Workspace, node: int, end: int, is_link: bool) -> bool:
    tail, head = (end, node) if steps.backward else (node, end)
    d = direction_to(steps.own[ix(tail)], steps.own[ix(head)])
    if flags_of(ws, end) & BLOCKED:
        return False
    return is_link or d >= E or can_step(steps.footings, steps.costs, ws, tail, head, d)


@implements(successors, SurfaceSteps)
def _moves_from_footing(source: SurfaceSteps, ws: Workspace, node: int, via: int, flags: int, g: float) -> int:
    if flags & STOP:
        return 0
    moves, count = source.own[ix(node)], 0
    for d in range(8):
        end = i64(moves.ends[d])
        if end and (not flags & _BY_WALL or _is_unblocked(source, ws, node, end, False)):
            count = put_child(ws, count, end, end, 0, d, g + cost_of_step(source, node, end, d, moves.climbs[d]))
    at = moves.more
    while at:
        entry = source.more[ix(at)]
        if not flags & _BY_WALL or _is_unblocked(source, ws, node, entry.end, entry.cost != STEP):
            count = put_child(ws, count, entry.end, entry.end, 0, NO_MOVE, g + listed_cost(source, node, entry))
        at = entry.next
    return count


@implements(expand, SurfaceSteps)
def _expand_footing(source: SurfaceSteps, plan: Plan, ws: Workspace, node: int, via: int, flags: int, g: float) -> None:
    """Offer the steps from an ordinary node without listing them first."""
    moves = source.own[ix(node)]
    if flags | moves.more:
        offer_successors(source, plan, ws, node, via, flags, g)
        return
    better, generation = 0, ws.run[0].generation
    for d in range(8):  # Few steps improve on what is known, and which do cannot be foreseen, so this has no branch.
        end = i64(moves.ends[d])
        record, cost = ws.nodes[ix(end)], g + cost_of_step(source, node, end, d, moves.climbs[d])
        better |= ((end != 0) & ((record.marker != generation) | (cost < record.g * CLEARLY_LESS))) << d
    while better:
        d = lowest_bit(better)
        better &= better - 1
        end = i64(moves.ends[ix(d)])
        offer(plan, ws, node, end, end, 0, d, g + cost_of_step(source, node, end, d, moves.climbs[ix(d)]))


@implements(prefetch_moves, SurfaceSteps)
def _fetch_footing(source: SurfaceSteps, node: int) -> None:
    prefetch(source.own, node)
    prefetch(source.costs, node)


@implements(look_ahead, SurfaceSteps)
def _fetch_round_footing(source: SurfaceSteps, ws: Workspace, node: int, potentials: Any) -> None:
    """Prefetch the records of the nodes round one.

    Nodes are numbered in rows of eight or so, and a search soon comes to those beside this one.
    """
    for other in (node - 8, node - 1, node + 1, node + 8):
        prefetch(source.own, other)
        prefetch(ws.nodes, other)
        prefetch(potentials, other)
    prefetch(source.costs, node - 8)
    prefetch(source.costs, node + 8)


@implements(place, SurfaceSteps)
def _place_footing(source: SurfaceSteps, node: int) -> tuple[int, int]:
    return i64(node), 0


@implements(position, SurfaceSteps)
def _position_of_footing(source: SurfaceSteps, node: int) -> tuple[int, int, int]:
    moves = source.own[ix(node)]
    return i64(moves.x), i64(moves.y), i64(moves.z)


@implements(beside, SurfaceSteps)
def _no_footing_beside(source: SurfaceSteps, node: int, which: int) -> int:
    """List no neighbours. A zone is listed before the router sees it."""
    return -2


@inline
def _flag_ends(moves: Any, more: Any, ws: Workspace) -> None:
    for end in moves.ends:
        add_flags(ws, end, _BY_WALL)
    at = moves.more
    while at:
        add_flags(ws, more[ix(at)].end, _BY_WALL)
        at = more[ix(at)].next


@implements(block, SurfaceSteps)
def _block_footing(source: SurfaceSteps, ws: Workspace, node: int) -> None:
    add_flags(ws, max(node, ~node), STOP if node < 0 else BLOCKED)
    if node >= 0:
        _flag_ends(source.own[ix(node)], source.more, ws)
        _flag_ends(source.opposite[ix(node)], source.more, ws)


@inline
def costs_between(steps: SurfaceSteps, tail: int, head: int) -> tuple[float, float]:
    """The costs of the step and of the link from one node to another; inf where there is none."""
    moves, step, link = steps.own[ix(tail)], np.inf, np.inf
    d, at = direction_to(moves, steps.own[ix(head)]), moves.more
    if d != NO_MOVE and head and moves.ends[ix(d)] == head:
        step = cost_of_step(steps, tail, head, d, moves.climbs[ix(d)])
    while at:
        entry = steps.more[ix(at)]
        if entry.end == head:
            step, link = (listed_cost(steps, tail, entry), link) if entry.cost == STEP else (step, entry.cost)
        at = entry.next
    return step, link


@implements(move_between, SurfaceSteps)
def _move_between_footings(source: SurfaceSteps, ws: Workspace, tail: int, head: int) -> tuple[float, bool]:
    step, link = costs_between(source, tail, head)
    if step <= link < np.inf and not _is_unblocked(source, ws, tail, head, False):
        step = np.inf
    return min(step, link), link < step
