"""The entry to a search. `route` is the only kernel that holds the loop, so the loop is compiled once for each plan."""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..runtime.intrinsics import call_at
from . import classic  # noqa: F401 - it registers its bodies of the abstract helpers
from .heuristics import aim
from .landmarks import aim_landmarks
from .paths import overlay_blocked, write_path
from .plan import (
    FOUND,
    GOAL_BLOCKED,
    NO_PATH,
    RUNNING,
    START_BLOCKED,
    TOO_FAR,
    Plan,
    advance,
    f_of,
    h_of,
    refile,
    seed_fringe,
    set_parent,
)
from .sources import place
from .workspace import GOAL, NO_MOVE, PARKED, Workspace, add_flags, head_of, next_generation

# In place of a start:
RESUME = -1  # Go on with the search that the workspace holds.
BEGIN = -2  # Begin the search that `ws.ends` describes.
RETARGET = -3  # Go on under a new plan, after the map has changed.

LAID = -1  # In place of a number of blocked nodes: the overlay has been written already, goals included.


class Loop(NamedTuple):
    """The fringe loop for one plan: that plan, and the address of `route` as compiled for it."""

    plan: Plan
    address: int


class Answers(NamedTuple):
    """The results of a batch, a row for each query. Those to be answered have the status RUNNING."""

    status: Any  # uint8
    costs: Any  # float64
    lengths: Any  # int64; empty if paths are not wanted
    stats: Any  # int64 (n, 3); empty if paths are not wanted


def blank_answers(count: int, paths: bool) -> Answers:
    rows = count if paths else 0
    status, costs = np.full(count, RUNNING, np.uint8), np.full(count, np.inf)
    return Answers(status, costs, np.zeros(rows, np.int64), np.zeros((rows, 3), np.int64))


@kernel
def stage(run: Any, ends: Any, starts: Any, goals: Any, keeps: bool, primed: bool) -> None:
    """Describe a search in these two arrays of a workspace, for BEGIN."""
    run[0].starts, run[0].goals, run[0].blocked, run[0].keeps = len(starts), len(goals), 0, keeps
    run[0].primed, at = primed, 0
    for part in (starts, goals):
        for node in part:
            ends[at] = node
            at += 1


@inline
def restart(ws: Workspace, bound: float) -> None:
    run = ws.run[0]
    next_generation(ws)
    run.bound, run.reached, run.goal, run.closest = bound, -1, -1, -1
    run.expanded, run.visited, run.iterations = 0, 0, 1


@inline
def seed(plan: Plan, ws: Workspace, starts: Any) -> None:
    run = ws.run[0]
    run.limit = np.inf
    for start in starts:
        set_parent(ws.nodes[ix(start)], run.generation, start, NO_MOVE, ws.nodes[ix(start)].g if run.primed else 0.0)
        run.limit = min(run.limit, f_of(plan, ws, start))
    seed_fringe(plan.order, plan, ws, starts)
    run.primed = False


@inline
def begin(plan: Plan, ws: Workspace, bound: float, is_new: bool) -> None:
    """Set up a search from distinct open starts for a route to any goal that costs less than `bound`.

    If the search is not new, only its heuristic is worked out afresh.
    """
    run = ws.run[0]
    goals_at, blocked_at = run.starts, run.starts + run.goals
    starts, goals = ws.ends[:goals_at], ws.ends[goals_at:blocked_at]
    if is_new:
        restart(ws, bound)
        if run.blocked == LAID:
            run.overlaid = True
        elif run.blocked or run.goals > 1:
            overlay_blocked(plan.source, ws, ws.ends[blocked_at : blocked_at + run.blocked])
            for goal in goals:
                add_flags(ws, goal, GOAL)
        if run.goals == 1:
            run.goal = goals[0]
            run.goal_x, run.goal_y = place(plan.source, run.goal)
    aim(plan.heuristic, ws, goals)
    aim_landmarks(plan.landmarks, ws, goals)
    if is_new:
        seed(plan, ws, starts)
    else:
        refile(plan.order, plan, ws)


@inline
def stage_pair(plan: Any, ws: Workspace, start: int, goal: int) -> int:
    """Describe a search between two nodes, and return RUNNING, or else say why it cannot succeed."""
    run, ends = ws.run[0], ws.ends
    ends[0], ends[1] = start, goal
    run.starts, run.goals, run.blocked, run.keeps, run.primed = 1, 1, 0, False, False
    here, there = plan.pieces[ix(start)], plan.pieces[ix(goal)]
    if here == 0 or there == 0:
        return GOAL_BLOCKED if here else START_BLOCKED
    return NO_PATH if plan.sealed and plan.regions[ix(here)] != plan.regions[ix(there)] else RUNNING


@inline
def _was_cut_short(ws: Workspace) -> bool:
    parked = head_of(ws, PARKED)
    return ws.run[0].bound <= ws.run[0].limit < np.inf or ws.nodes[ix(parked)].next != parked


@kernel
def route(plan: Plan, ws: Workspace, start: int, goal: int, bound: float, budget: int, out: Any) -> tuple[Any, ...]:
    """Search for at most `budget` expansions. Returns (status, cost, length, expanded, visited, iterations).

    The path is in `out` if it fits. If it does not, or the status is RUNNING, call again with the start RESUME. With a
    negative budget, a search is only set up.
    """
    if start >= 0:
        status = stage_pair(plan, ws, start, goal)
        if status != RUNNING:
            return status, np.inf, 0, 0, 0, 0
    if start != RESUME:
        begin(plan, ws, bound, start != RETARGET)
    run = ws.run[0]
    status, cost, length = RUNNING, np.inf, 0
    if budget >= 0 and advance(plan.order, plan, ws, budget):
        status = TOO_FAR if _was_cut_short(ws) else NO_PATH
        if run.reached >= 0:
            run.limit = np.inf
            status, cost = FOUND, ws.nodes[ix(run.reached)].g
            length = write_path(plan.source, ws, run.reached, out, 0)
    return status, cost, length, run.expanded, run.visited, run.iterations


@kernel
def estimate_each(plan: Plan, ws: Workspace, start: int, goals: Any, out: Any) -> int:
    """Write the plan's estimate of the cost to each goal, and return their number. It ends any search."""
    x, y = place(plan.source, start)
    for index in range(len(goals)):
        ws.run[0].goal_x, ws.run[0].goal_y = place(plan.source, goals[index])
        aim(plan.heuristic, ws, goals[index : index + 1])
        aim_landmarks(plan.landmarks, ws, goals[index : index + 1])
        out[index] = h_of(plan, ws, start, x, y)
    return len(goals)


@inline
def route_by(loop: Loop, ws: Workspace, start: int, goal: int, bound: float, budget: int, out: Any) -> Any:
    """Call `route` from another kernel, by its address. `out` is a contiguous array."""
    like = (i64(0), 0.0, i64(0), i64(0), i64(0), i64(0))
    return call_at(loop.address, like, (loop.plan, ws, start, goal, bound, budget, out))


@inline
def record_answer(answers: Answers, index: int, outcome: Any) -> int:
    """Write one query's outcome into a batch's answers. Returns the rows of path that are kept."""
    answers.status[index], answers.costs[index], length, expanded, visited, iterations = outcome
    if len(answers.lengths) == 0:
        return 0
    answers.lengths[index] = length
    answers.stats[index, 0], answers.stats[index, 1], answers.stats[index, 2] = expanded, visited, iterations
    return length
