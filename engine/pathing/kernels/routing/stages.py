"""Setting up the next stage of a query, and its overlay."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, subroutine
from ..search.ordered import holds
from ..search.plan import GOAL_BLOCKED, NO_PATH, RUNNING
from ..search.route import LAID
from ..search.sources import block, position
from ..search.workspace import GOAL, add_flags, next_overlay
from .arrays import ANY_REGION, CLIMB, DIRECT, DONE, JUMP, NEEDS_REGIONS, PROBE, SEARCH, Router

# What may hinder a query. The overlay holds the first two, and GOALS.
WALLS, STOPS, EXTRA, GOALS = 1, 2, 4, 8


@inline
def node_in_row(router: Router, rows: Any, index: int) -> int:
    return i64(rows[ix(index), 1]) * router.width + rows[ix(index), 0]


@inline
def screen_goal(router: Router, goal: int) -> int:
    """RUNNING if a route may lead from the query's open start to a node; or else why not, or NEEDS_REGIONS."""
    piece, reach = router.pieces[ix(goal)], router.reach
    own, region = router.regions[ix(router.pieces[ix(router.query.state[0].start)])], router.regions[ix(piece)]
    if piece == 0:
        return GOAL_BLOCKED
    if region == own or router.sealed:
        return RUNNING if region == own else NO_PATH
    if reach[0] != own:
        return RUNNING if reach[0] == ANY_REGION else NEEDS_REGIONS
    return RUNNING if holds(reach[2 : 2 + reach[1]], region) else NO_PATH


@inline
def is_any_within(router: Router, distance: int) -> bool:
    """Is a goal no farther than this from the start, along any axis?"""
    query = router.query.state[0]
    x, y, z = position(router.forward, query.start)
    for index in range(query.goals):
        to_x, to_y, to_z = position(router.forward, router.query.goals[ix(index)])
        if max(abs(to_x - x), abs(to_y - y), abs(to_z - z)) <= distance:
            return True
    return False


@inline
def first_stage(router: Router) -> int:
    """Choose among the tree, jumps and cells."""
    query = router.query.state[0]
    if query.mode >= DIRECT or not (router.has_jumps or router.has_tree):
        return SEARCH
    if router.has_tree and not is_any_within(router, router.near):
        return CLIMB
    return JUMP if router.has_jumps and (query.goals == 1 or router.is_reversible) else PROBE


@subroutine
def lay_overlay(router: Router, parts: int) -> None:
    """Have the overlay hold just these parts of the query. Those that it holds already are not written again."""
    query, ws = router.query.state[0], router.ws
    parts &= query.hindrances & (WALLS | STOPS) | GOALS * (query.goals > 1)
    if parts and (query.laid == 0 or query.laid & ~parts):
        next_overlay(ws)
        query.laid = 0
    ws.run[0].overlaid, missing = parts != 0, parts & ~query.laid
    ws.run[0].mask, ws.run[0].unmasked = query.mask if parts & WALLS else 0, query.start
    for index in range(0 if missing & WALLS else query.walls, query.walls + (query.stops if missing & STOPS else 0)):
        node = i64(router.query.option_nodes[ix(index)])
        if node != query.start:
            block(router.forward, ws, node if index < query.walls else ~node)
    if missing & GOALS:
        for goal in router.query.goals[: query.goals]:
            add_flags(ws, goal, GOAL)
    query.laid |= parts


@inline
def enter(router: Router, stage: int, method: int, most: int, limit: float) -> None:
    """Go on to a stage, which runs one of METHODS for at most so many expansions."""
    query = router.query.state[0]
    query.stage, query.method, query.most, query.limit, query.is_begun = stage, method, most, limit, False


@inline
def count_ends(router: Router, starts: int, goals: int, overlay: int) -> None:
    """Describe a search whose ends are in the workspace."""
    run = router.ws.run[0]
    lay_overlay(router, overlay)
    run.starts, run.goals, run.blocked, run.keeps, run.primed = starts, goals, LAID * run.overlaid, False, False


@subroutine
def set_ends(router: Router, goals: Any, is_backward: int, overlay: int) -> None:
    """Describe a search from the query's start to these goals, or back from them."""
    ends, count = router.ws.ends, len(goals)
    ends[ix(count if is_backward else 0)] = router.query.state[0].start
    for index in range(count):
        ends[ix(index + 1 - is_backward)] = goals[index]
    count_ends(router, count if is_backward else 1, 1 if is_backward else count, overlay)


@inline
def finish(router: Router, status: int, cost: float, length: int) -> None:
    query = router.query.state[0]
    query.stage, query.status, query.cost, query.length = DONE, status, cost, length


@inline
def fail(router: Router, status: int) -> None:
    finish(router, status, np.inf, 0)


@subroutine
def move_rows(rows: Any, first: int, stop: int, shift: int) -> None:
    for turn in range(stop - first):
        at = stop - 1 - turn if shift > 0 else first + turn
        rows[ix(at + shift), 0], rows[ix(at + shift), 1] = rows[ix(at), 0], rows[ix(at), 1]


@subroutine
def turn_round(rows: Any, first: int, stop: int) -> None:
    for turn in range((stop - first) >> 1):
        one, other = ix(first + turn), ix(stop - 1 - turn)
        rows[one, 0], rows[other, 0] = rows[other, 0], rows[one, 0]
        rows[one, 1], rows[other, 1] = rows[other, 1], rows[one, 1]
