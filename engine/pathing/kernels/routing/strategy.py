"""The stages of a query that has several goals or any hindrance. Besides those in `solve`, it may go through these:

    RANK              Bound the cost to each goal, so that the likeliest are tried first. The tree takes many at once.
    JUMP_IN_TURN      Search by jumps to the ranked goals, one by one.
    REROUTE           Replace a hindered stretch of the route by another of the same cost.
    FLOOD_AT_END      Flood from the end of the route that a hindrance is near, until the flood is clear of it.
    CLIMB_FROM_FLOOD  Ask the tree for the rest of the route, from that flood's fringe.
    CHECK_ENCLOSED    Search back a little way, which spares a flood of the map when units stand all round the goal.

`solve` calls `choose_stage` by address, so a game that uses no options never compiles it.
"""

from typing import Any

import numpy as np

from ..hierarchy.query import UNDECIDED
from ..runtime.compiler import inline, ix, kernel, subroutine
from ..search.plan import CLEARLY_LESS, FOUND, NO_PATH, RUNNING, START_BLOCKED, TOO_FAR
from .arrays import (
    BY_CELLS,
    BY_JUMPS,
    CHECK_ENCLOSED,
    CLIMB,
    CLIMB_FROM_FLOOD,
    DIRECT,
    ENDLESS,
    ESTIMATES,
    FLOOD,
    FLOOD_AT_END,
    FLOOD_BACK,
    FLOODED,
    JUMP,
    JUMP_IN_TURN,
    LISTED_GOALS,
    NEARBY,
    NEEDS_REGIONS,
    NEEDS_ROWS,
    PROBE,
    QUICK_EXPANSIONS,
    QUICK_RANGE,
    QUICK_SEARCH,
    RANK,
    REROUTE,
    SCREEN,
    SEARCH,
    TREE,
    Router,
)
from .goals import rank_goals, screen_goals, take_goals
from .hindrances import (
    first_hindered,
    flood_exit,
    join_flood_part,
    take_reroute,
    try_climb_from_flood,
    try_end_flood,
    try_reroute,
    way_to,
)
from .stages import GOALS, STOPS, WALLS, enter, fail, finish, first_stage, is_any_within, set_ends, turn_round

_GOALS_A_CLIMB = 32  # The tree cannot pause, and may search a leaf for each.
_PROBE_PER_GOAL = 100  # Expansions by cells for each goal, before they are taken one by one
_JUMP_OVERHEAD, _JUMP_WEIGHT = 30, 2  # What a jump search, and each of its expansions, is worth in those by cells
_ENCLOSURE = 256  # Expansions spent on asking whether blocked cells shut a goal in, plus four for each such cell


@subroutine
def _search_cells(router: Router, stage: int, most: int) -> None:
    query = router.query.state[0]
    set_ends(router, router.query.goals[: query.goals], 0, WALLS | STOPS | GOALS)
    router.ws.run[0].keeps = query.mode == FLOODED
    method = (NEARBY if stage == QUICK_SEARCH or (stage == PROBE and router.has_tree) else BY_CELLS) + (query.goals > 1)
    enter(router, stage, FLOOD if query.mode == FLOODED else method, most, query.bound)


@subroutine
def _do_without_shortcuts(router: Router) -> None:
    query = router.query.state[0]
    is_one_zone = query.within > 0 and (query.goal != LISTED_GOALS or query.targets == 1) and query.goals < _ENCLOSURE
    if query.hindrances & WALLS and (query.goals == 1 or is_one_zone):
        set_ends(router, router.query.goals[: query.goals], 1, WALLS)
        router.ws.run[0].keeps = True
        enter(
            router, CHECK_ENCLOSED, FLOOD_BACK, _ENCLOSURE + 4 * (query.walls + _ENCLOSURE * (query.mask != 0)), np.inf
        )
    else:
        _search_cells(router, SEARCH, ENDLESS)


@subroutine
def _jump(router: Router, most: int) -> None:
    """Set up a search by jumps.

    Jumps can have many starts but only one goal, so a route to the best of several goals is found backward.
    """
    query = router.query.state[0]
    set_ends(router, router.query.goals[: query.goals], query.goals > 1, 0)
    if query.goals > 1:  # Each is filed by its own f, so that those far off are never expanded.
        router.ws.run[0].primed, query.spent = True, query.spent + query.goals
        for goal in router.query.goals[: query.goals]:
            router.ws.nodes[ix(goal)].g = 0.0
    enter(router, JUMP, BY_JUMPS, most, query.bound)


@subroutine
def _avoid_hindrance(router: Router, out: Any) -> None:
    """Choose how to get round the hindered cell.

    Routes seldom tie on a map that does not jump, so there REROUTE is the second choice.
    """
    if router.query.state[0].tries == 0 and not router.has_jumps and try_end_flood(router):
        return
    if not try_reroute(router, out) and not try_end_flood(router):
        _do_without_shortcuts(router)


@subroutine
def _check_route(router: Router, out: Any, after: int) -> None:
    """Finish with the route in `out` if nothing hinders it, or else try to get round what does.

    The route would be a cheapest one with no hindrances, and it has none up to row `after`.
    """
    query = router.query.state[0]
    query.hindered, query.tries = first_hindered(router, out, after) if query.hindrances else 0, 0
    if query.hindered:
        _avoid_hindrance(router, out)
    else:
        finish(router, FOUND, query.cost, query.length)


@subroutine
def _next_turn(router: Router, out: Any) -> None:
    query = router.query.state[0]
    limit = min(query.bound, query.cost * CLEARLY_LESS)
    take_goals(router, _GOALS_A_CLIMB if router.has_tree else 1, limit)
    if query.first < query.last:
        set_ends(router, router.query.goals[query.first : query.last], 0, 0)
        if router.has_tree:
            enter(router, CLIMB, TREE, 0, query.bound)
        elif router.has_jumps:
            enter(router, JUMP_IN_TURN, BY_JUMPS, ENDLESS, limit)
        else:
            _do_without_shortcuts(router)
    elif query.cost < np.inf:
        _check_route(router, out, 0)
    else:
        fail(router, TOO_FAR if query.waiting else query.status)


@subroutine
def _take_turns(router: Router, out: Any) -> None:
    query = router.query.state[0]
    if query.goals > 1:
        enter(router, RANK, ESTIMATES, 0, query.bound)
    else:
        router.query.lower_bounds[0], query.waiting = 0.0, 1
        _next_turn(router, out)


@subroutine
def _begin_main_stage(router: Router, out: Any) -> None:
    query, stage = router.query.state[0], first_stage(router)
    if stage == SEARCH:
        _do_without_shortcuts(router)
    elif stage == CLIMB:
        _take_turns(router, out)
    elif stage == JUMP:
        _jump(router, router.probe if router.has_tree else ENDLESS)
    else:
        _search_cells(router, PROBE, router.probe if router.has_tree else _PROBE_PER_GOAL * query.goals)


@inline
def _after_screen(router: Router, status: int, out: Any) -> None:
    query = router.query.state[0]
    if status == START_BLOCKED or (status != RUNNING and query.mode != FLOODED):
        fail(router, status)
    elif query.mode >= DIRECT:
        _search_cells(router, SEARCH, ENDLESS)
    elif is_any_within(router, QUICK_RANGE):
        _search_cells(router, QUICK_SEARCH, QUICK_EXPANSIONS)
    else:
        _begin_main_stage(router, out)


@inline
def _are_turns_too_dear(router: Router, expanded: int) -> bool:
    """After the first goal's turn by jumps, would the goals that may still beat it take longer than a flood?"""
    query, candidates = router.query.state[0], 0
    if query.stage != JUMP_IN_TURN or query.waiting + 1 < query.goals:
        return False
    for lower in router.query.lower_bounds[: query.waiting]:
        candidates += lower < min(query.bound, query.cost)
    return candidates * (_JUMP_OVERHEAD + _JUMP_WEIGHT * expanded) > len(router.pieces)


@inline
def _after_turn(router: Router, status: int, cost: float, length: int, expanded: int, out: Any) -> None:
    query = router.query.state[0]
    if status == FOUND:
        query.cost, query.length = cost, length
    elif status == TOO_FAR:
        query.status = TOO_FAR
    if status == UNDECIDED and router.has_jumps and query.goals == 1:
        _jump(router, ENDLESS)
    elif status == UNDECIDED or _are_turns_too_dear(router, expanded):
        _do_without_shortcuts(router)
    else:
        _next_turn(router, out)


@inline
def _go_on(router: Router, status: int, cost: float, length: int, expanded: int, out: Any) -> None:
    """Choose the next stage by the outcome of this one."""
    query, run = router.query.state[0], router.ws.run[0]
    stage, is_backward = query.stage, query.method == FLOOD_BACK or (query.stage == JUMP and query.goals > 1)
    if status == FOUND and is_backward and stage != CHECK_ENCLOSED and length <= len(out):
        turn_round(out, 0, length)
    query.is_enclosed = query.method == FLOOD_BACK and status == NO_PATH
    if stage == RANK:
        rank_goals(router)
        _next_turn(router, out)
    elif stage in (CLIMB, JUMP_IN_TURN):
        _after_turn(router, status, cost, length, expanded, out)
    elif stage == REROUTE:
        if status == FOUND and run.reached == run.goal:
            _check_route(router, out, take_reroute(router, length, out))
        else:
            _avoid_hindrance(router, out)
    elif stage in (JUMP, CLIMB_FROM_FLOOD) and status == FOUND:
        query.cost, query.length = cost, join_flood_part(router, length, out) if stage == CLIMB_FROM_FLOOD else length
        _check_route(router, out, 0)
    elif stage == CLIMB_FROM_FLOOD or (stage == FLOOD_AT_END and status == RUNNING):
        if stage == CLIMB_FROM_FLOOD or run.reached >= 0 or not try_climb_from_flood(router):
            _do_without_shortcuts(router)
    elif stage == CHECK_ENCLOSED and status != NO_PATH:
        _search_cells(router, SEARCH, ENDLESS)
    elif stage == QUICK_SEARCH and status == RUNNING:
        _begin_main_stage(router, out)
    elif status == RUNNING:
        _take_turns(router, out)
    else:
        finish(router, status, cost, length)


@subroutine
def _rows_needed(router: Router, length: int, out: Any) -> int:
    query = router.query.state[0]
    if query.stage == REROUTE:
        return query.length + length
    if query.stage == CLIMB_FROM_FLOOD and length <= len(out):
        return length + way_to(router, flood_exit(router, length, out), out[:0], 0)
    return length if query.writes and query.stage != CHECK_ENCLOSED else 0


@kernel
def choose_stage(router: Router, status: int, cost: float, length: int, expanded: int, out: Any) -> tuple[int, int]:
    """Choose a query's next stage, given the outcome of the one that has ended.

    Returns RUNNING or what the caller must first supply, and the number of rows wanted.
    """
    if router.query.state[0].stage == SCREEN:
        status = screen_goals(router)
        if status == NEEDS_REGIONS:
            return status, 0
        _after_screen(router, status, out)
    elif status == FOUND and _rows_needed(router, length, out) > len(out):
        return NEEDS_ROWS, _rows_needed(router, length, out)
    else:
        _go_on(router, status, cost, length, expanded, out)
    return RUNNING, 0


@kernel
def set_options(state: Any, option_nodes: Any, walls: Any, stops: Any, goals: Any, within: int) -> None:
    """Write options into these two arrays of a `Query`, for any mode but BARE."""
    state[0].walls, state[0].stops, state[0].targets, state[0].within = len(walls), len(stops), len(goals), within
    at = state[0].mask = 0
    for part in (walls, stops, goals):
        for node in part:
            option_nodes[at] = node
            at += 1
