"""Making use of a route that was found with no regard to *hindrances*: blocked cells, stops and extra costs.

Jumps and the tree cannot see those, but they only make routes dearer. So the cost of such a route is a lower bound, and
any route of that cost which they leave alone is a cheapest one.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, subroutine
from ..search.paths import write_path
from ..search.sources import successors
from ..search.workspace import BAND_LISTS, GOAL, NO_MOVE, STOP, Workspace, flags_of, has_mask, head_of, is_masked
from .arrays import CLIMB_FROM_FLOOD, FLOOD, FLOOD_AT_END, FLOOD_BACK, MOST_ENDS, NEARBY, REROUTE, TREE, Router
from .stages import (
    EXTRA,
    GOALS,
    STOPS,
    WALLS,
    count_ends,
    enter,
    lay_overlay,
    move_rows,
    node_in_row,
    set_ends,
    turn_round,
)

_MOST_GOALS = 128  # A query with more goals does not flood from an end.
_REROUTE_WORK = 60  # Expansions for each step of a stretch that is to be rerouted
_FARTHEST_FROM_END = 40  # A hindrance that is more steps than this from an end gets no flood.
_LEAST_FLOOD, _MOST_FLOODS = 256, 3  # The fewest expansions for a flood, and the most floods for a query


@subroutine
def _move_cost(source: Any, ws: Workspace, tail: int, head: int) -> float:
    cost = np.inf
    for index in range(successors(source, ws, tail, NO_MOVE, flags_of(ws, tail), 0.0)):
        if ws.children[ix(index)].node == head:
            cost = min(cost, ws.children[ix(index)].g)
    return cost


@inline
def _plain_cost(router: Router, tail: int, head: int) -> float:
    run = router.ws.run[0]
    was_overlaid, run.overlaid = run.overlaid, False
    cost = _move_cost(router.backward, router.ws, head, tail)
    run.overlaid = was_overlaid
    return cost


@inline
def _passes_mask(router: Router, out: Any, index: int) -> bool:
    """Does the mask block the cell in a row of the route, or a corner that the step into it cuts?"""
    ws, width, before, here = router.ws, router.width, ix(index - 1), ix(index)
    one, other = out[before, 1] * width + out[here, 0], out[here, 1] * width + out[before, 0]
    return is_masked(ws, one) | is_masked(ws, other) | is_masked(ws, node_in_row(router, out, index))


@inline
def first_hindered(router: Router, out: Any, after: int) -> int:
    """The first cell of the route, after this one, that costs more to enter than it would with no options; or 0."""
    query, ws, extra = router.query.state[0], router.ws, router.forward.extra
    lay_overlay(router, WALLS | STOPS | query.laid)
    query.spent += (query.length - after) >> 3
    for index in range(after + 1, query.length):
        tail, head = node_in_row(router, out, index - 1), node_in_row(router, out, index)
        is_suspect = (flags_of(ws, tail) | flags_of(ws, head)) & ~GOAL or (len(extra) > 0 and extra[ix(head)] > 0)
        is_suspect = is_suspect or (has_mask(ws) and _passes_mask(router, out, index))
        if is_suspect and _move_cost(router.forward, ws, tail, head) > _plain_cost(router, tail, head) * (1 + 1e-11):
            return index
    return 0


@subroutine
def _nth_turn(out: Any, length: int, at: int, step: int, count: int) -> int:
    """The row of the last of a route's next `count` turns, going along from a cell; or its end, if it has none."""
    found = length if step > 0 else 0
    while 0 < at < length - 1 and count:
        before, here, after = ix(at - 1), ix(at), ix(at + 1)
        if out[before, 0] + out[after, 0] != 2 * out[here, 0] or out[before, 1] + out[after, 1] != 2 * out[here, 1]:
            found, count = at, count - 1
        at += step
    return found


@inline
def try_reroute(router: Router, out: Any) -> bool:
    """Set up a search for an equally cheap way along a stretch round the hindered cell. False if none is left to try.

    Only a stretch that takes in a turn can have another such way. A link may stand in for a step, or loop, so a map
    with links is not tried.
    """
    query = router.query.state[0]
    if query.tries == 3 or not router.has_only_steps:
        return False
    at, turns, query.tries = query.hindered, 3 if query.tries == 2 else 1, query.tries + 1
    query.first = max((at if query.tries == 1 else _nth_turn(out, query.length, at - 1, -1, turns)) - 5, 0)
    query.last = min((at if query.tries == 2 else _nth_turn(out, query.length, at, 1, turns)) + 4, query.length - 1)
    cost, steps = 0.0, query.last - query.first
    for index in range(query.first, query.last):
        cost += _plain_cost(router, node_in_row(router, out, index), node_in_row(router, out, index + 1))
    query.spent += steps
    router.ws.ends[0], router.ws.ends[1] = node_in_row(router, out, query.first), node_in_row(router, out, query.last)
    count_ends(router, 1, 1, WALLS | STOPS | query.laid)
    enter(router, REROUTE, NEARBY, _REROUTE_WORK * steps, cost * (1 + 1e-12))
    return True


@subroutine
def way_to(router: Router, node: int, out: Any, at: int) -> int:
    """Write the last search's route to a node from a row of `out`, if it fits, and return its length."""
    return write_path(router.forward, router.ws, node, out, at)


@inline
def take_reroute(router: Router, length: int, out: Any) -> int:
    """Put the way that was found in the place of the hindered stretch, and return the row at which it ends."""
    query = router.query.state[0]
    shift = query.first + length - 1 - query.last
    move_rows(out, query.last + 1, query.length, shift)
    way_to(router, router.ws.run[0].reached, out, query.first)
    query.length += shift
    return query.last + shift


@inline
def try_end_flood(router: Router) -> bool:
    """Set up a flood that gets clear of what hinders the route near one of its ends. False if that would not help."""
    query = router.query.state[0]
    side = i64(2 * query.hindered > query.length)
    steps = query.length - query.hindered if side else query.hindered
    if not router.has_tree or router.may_loop or query.hindrances & (EXTRA | STOPS * side):
        return False
    if steps > _FARTHEST_FROM_END or query.goals > _MOST_GOALS or query.end_floods == _MOST_FLOODS:
        return False
    before = query.flooded if query.end_floods and side == query.side else 0
    query.side, query.end_floods = side, query.end_floods + 1
    query.flooded = max(4 * (steps + 2) * (steps + 2), 4 * before, _LEAST_FLOOD)
    set_ends(router, router.query.goals[: query.goals], side, WALLS if side else WALLS | STOPS | GOALS)
    router.ws.run[0].keeps = side
    enter(router, FLOOD_AT_END, FLOOD_BACK if side else FLOOD, query.flooded, query.bound)
    return True


@inline
def try_climb_from_flood(router: Router) -> bool:
    """Set up a query of the tree between the paused flood's fringe and the other end. False if that is too big.

    Some node of a cheapest route is on the fringe with its true cost, so the result is again a lower bound.
    """
    query, ws, offsets = router.query.state[0], router.ws, router.query.offsets
    count, others = query.side, 0 if query.side else query.goals
    ws.ends[0], offsets[0] = query.start, 0.0
    for which in range(BAND_LISTS):
        if not ws.occupied[ix(which >> 6)] >> (which & 63) & 1:
            continue
        node = i64(ws.nodes[ix(head_of(ws, which))].next)
        while node != head_of(ws, which):
            if count + others == MOST_ENDS:
                return False
            ws.ends[ix(count)], offsets[ix(count)] = node, ws.nodes[ix(node)].g
            count += flags_of(ws, node) & (STOP | GOAL) != STOP or node == ws.run[0].goal
            node = i64(ws.nodes[ix(node)].next)
    for index in range(others):
        ws.ends[ix(count + index)], offsets[ix(count + index)] = router.query.goals[index], 0.0
    count_ends(router, 1 if query.side else count, count - 1 if query.side else others, 0)
    query.first = query.last = 0
    enter(router, CLIMB_FROM_FLOOD, TREE, 0, query.bound)
    return True


@inline
def flood_exit(router: Router, length: int, out: Any) -> int:
    """The node of the flood's fringe that the tree's route ends on."""
    return node_in_row(router, out, length - 1 if router.query.state[0].side else 0)


@inline
def join_flood_part(router: Router, length: int, out: Any) -> int:
    """Add the flood's part of the route to the tree's, and return the length of the whole."""
    node = flood_exit(router, length, out)
    added = way_to(router, node, out[:0], 0) - 1
    if router.query.state[0].side:
        way_to(router, node, out, length - 1)
        turn_round(out, length - 1, length + added)
    else:
        move_rows(out, 0, length, added)
        way_to(router, node, out, 0)
    return length + added
