"""The router: the one kernel that answers a query, whoever asks.

A query goes through stages. Each runs one search or one query of the tree, whose outcome chooses the next. A *plain*
query, which has one goal and no hindrances, needs only these; `strategy` has the rest.

    SCREEN        Widen the goals to their zone, and drop those that no route can reach.
    QUICK_SEARCH  Search by cells for a moment, if a goal is a few steps off. This reads only the plain tables.
    PROBE         Search by cells for a while, where a goal may be near.
    JUMP          Search by jumps: to the one goal, or back from all of them.
    CLIMB         Ask the tree.
    SEARCH        Search by cells to the end. This alone would answer any query.

The stages never depend on the budget, so a query gives the same path however it is sliced.
"""

from typing import Any

import numpy as np

from ..hierarchy.query import NEEDS_SCRATCH, UNDECIDED, tree_expansions
from ..runtime.compiler import i64, inline, ix, kernel
from ..runtime.intrinsics import call_at
from ..search.plan import NO_PATH, RUNNING, START_BLOCKED
from ..search.route import BEGIN, RESUME
from .arrays import (
    BARE,
    BY_CELLS,
    BY_JUMPS,
    CHECK_ENCLOSED,
    CLIMB,
    CLIMB_FROM_FLOOD,
    DIRECT,
    DONE,
    ENDLESS,
    ESTIMATES,
    FLOODED,
    JUMP,
    LISTED_GOALS,
    NEARBY,
    NEEDS_METHOD,
    NEEDS_REGIONS,
    NEEDS_ROWS,
    PROBE,
    QUICK_EXPANSIONS,
    QUICK_RANGE,
    QUICK_SEARCH,
    REROUTE,
    SCREEN,
    SEARCH,
    STRATEGY,
    TREE,
    Router,
)
from .stages import EXTRA, STOPS, WALLS, enter, finish, first_stage, is_any_within, screen_goal

_STAGE = 8  # What setting one up is worth in expansions


@inline
def _ask(router: Router, mode: int, start: int, goal: int, bound: float, writes: bool) -> None:
    query = router.query.state[0]
    query.mode, query.start, query.goal, query.bound, query.hindrances = mode, start, goal, bound, 0
    query.is_plain = True
    if mode != BARE:
        has_walls, has_extra = query.walls | query.mask != 0, len(router.forward.extra) > 0
        query.hindrances = WALLS * has_walls | STOPS * (query.stops > 0) | EXTRA * has_extra
        has_one_goal = goal != LISTED_GOALS or query.targets == 1
        query.is_plain = has_one_goal & (query.hindrances | query.within == 0) & (mode != FLOODED)
    query.writes, query.stage, query.status, query.cost = writes or query.hindrances != 0, SCREEN, NO_PATH, np.inf
    query.expanded = query.visited = query.iterations = query.spent = query.end_floods = query.is_enclosed = 0


@inline
def _choose_plain_stage(router: Router, status: int, cost: float, length: int, out: Any) -> tuple[int, int]:
    """Choose the next stage of a plain query, as `strategy.choose_stage` does for any other."""
    query, run, stage = router.query.state[0], router.ws.run[0], i64(CLIMB)
    if query.stage == SCREEN:
        goal = router.query.goals[0] = router.query.option_nodes[0] if query.goal == LISTED_GOALS else query.goal
        status = screen_goal(router, goal) if router.pieces[ix(query.start)] else START_BLOCKED
        query.goals, query.first, query.last = status == RUNNING, 0, 0
        stage = i64(QUICK_SEARCH) if query.mode < DIRECT and is_any_within(router, QUICK_RANGE) else first_stage(router)
    elif query.stage == QUICK_SEARCH:
        stage = first_stage(router)
    most = (
        QUICK_EXPANSIONS if stage == QUICK_SEARCH else router.probe if router.has_tree and stage != SEARCH else ENDLESS
    )
    if status == UNDECIDED:
        status, stage, most = RUNNING, JUMP if router.has_jumps else SEARCH, ENDLESS
    if status == NEEDS_REGIONS:
        return status, 0
    if query.writes and length > len(out):
        return NEEDS_ROWS, length
    if status == RUNNING:
        router.ws.ends[0], router.ws.ends[1] = query.start, router.query.goals[0]
        run.starts, run.goals, run.blocked, run.keeps, run.primed = 1, 1, 0, False, False
        method = NEARBY if stage in (QUICK_SEARCH, PROBE) else BY_JUMPS if stage == JUMP else BY_CELLS
        enter(router, stage, TREE if stage == CLIMB else method, most, query.bound)
    else:
        finish(router, status, cost, length)
    return RUNNING, 0


@inline
def _run_stage(router: Router, budget: int, out: Any) -> tuple[Any, ...]:
    """Run the present stage's method, and return what `route` does."""
    query, ws = router.query.state[0], router.ws
    method, outcome = router.methods[ix(query.method)], (i64(UNDECIDED), np.inf, i64(0), i64(0), i64(0), i64(0))
    if query.method == ESTIMATES:
        call_at(
            method.code,
            i64(0),
            (method.plan, ws, query.start, router.query.goals[: query.goals], router.query.lower_bounds),
        )
        query.spent += query.goals
    elif query.method != TREE:
        mode, before = (i64(RESUME), ws.run[0].expanded) if query.is_begun else (i64(BEGIN), i64(0))
        most, rows = min(budget, query.most - before), out[:0] if query.stage in (REROUTE, CHECK_ENCLOSED) else out
        outcome = call_at(method.code, outcome, (method.plan, ws, mode, i64(0), query.limit, most, rows))
        query.is_begun, query.spent = True, query.spent + outcome[3] - before
    elif router.has_tree:  # A search of a frozen map may have lost it.
        offsets = router.query.offsets[: ws.run[0].starts + ws.run[0].goals if query.stage == CLIMB_FROM_FLOOD else 0]
        lower_bounds, best_cost = (
            router.query.lower_bounds[query.first : query.last],
            np.inf if query.stage == CLIMB_FROM_FLOOD else query.cost,
        )
        arguments = (
            method.plan,
            ws,
            method.scratch,
            offsets,
            lower_bounds,
            query.limit,
            best_cost,
            query.writes != 0,
            out,
        )
        outcome = call_at(method.code, outcome, arguments)
    return outcome


@kernel
def solve(router: Router, mode: int, start: int, goal: int, bound: float, budget: int, writes: bool, out: Any) -> Any:
    """Begin a query, or with the mode RESUME go on with it, for about `budget` expansions. Returns what `route` does.

    The path is in `out` if it `writes`. A status past RUNNING asks the caller for something, and the length may then
    say which method or how many rows. Between the calls for one query, the rows of `out` must be kept.
    """
    query, strategy = router.query.state[0], router.methods[STRATEGY].code
    if mode != RESUME:
        _ask(router, mode, start, goal, bound, writes)
    until, status, wanted = query.spent + budget, i64(RUNNING), i64(0)
    if strategy == 0 and not query.is_plain:
        status, wanted = NEEDS_METHOD, STRATEGY
    while query.stage != DONE and status == RUNNING and (budget > 0 or query.stage == SCREEN):
        result, cost, length, expanded, visited, iterations, charge = i64(RUNNING), np.inf, i64(0), i64(0), 0, 0, 0
        if query.stage != SCREEN:
            if router.methods[ix(query.method)].code == 0 and (query.method != TREE or router.has_tree):
                status, wanted = NEEDS_METHOD, query.method
                break
            result, cost, length, expanded, visited, iterations = _run_stage(router, budget, out)
            if result == NEEDS_SCRATCH or (result == RUNNING and expanded < query.most):
                status = result
                break
            charge = tree_expansions(expanded, visited, length) if query.method == TREE else _STAGE
        if query.is_plain:
            status, wanted = _choose_plain_stage(router, result, cost, length, out)
        else:
            status, wanted = call_at(strategy, (status, wanted), (router, result, cost, length, expanded, out))
        if status == RUNNING and charge:
            query.expanded, query.visited = query.expanded + expanded, query.visited + visited
            query.iterations, query.spent = query.iterations + iterations, query.spent + charge
            budget = until - query.spent
    if query.stage == DONE:
        return query.status, query.cost, query.length, query.expanded, query.visited, query.iterations
    return status, np.inf, wanted, query.expanded, query.visited, query.iterations
