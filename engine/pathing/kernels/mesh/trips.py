"""The entry points of a search on a mesh, which take a start and its goals and write a path's points."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, kernel, subroutine
from ..runtime.intrinsics import POTENTIALS, call_at
from ..runtime.vectors import store
from ..search.plan import FOUND, GOAL_BLOCKED, NO_PATH, RUNNING, START_BLOCKED, TOO_FAR, Plan, advance
from ..search.route import Answers, Loop, record_answer, restart, seed
from ..search.workspace import Workspace
from .corner_search import Corners
from .ends import is_gated, join_end, keep_range, note_exit, open_range, try_direct, weigh_links, widened
from .finishing import write_path
from .landmarks import UNREACHED
from .locate import locate
from .predicates import distance
from .rays import walkable_share
from .regions import is_reached, mark_reach
from .sweep import ALL_ROUND, sweep

PAIR = -1  # In place of a number of goals: there is one, which is given as an argument.
RESUME = -2  # Go on with the search that the workspace holds.

CONES_AN_EXPANSION = 4
# Refining lowers a route's cost. So over areas the search goes on to so many times the greatest cost that is wanted,
# and to so many times that of a direct route.
_PAST_BOUND, _PAST_DIRECT = 1.5, 1.1


@inline
def _note_exits(source: Corners, goal: int, x: float, y: float, containing: Any) -> None:
    """Join a goal on a plain mesh to the corners that it sees. To pick out the tangent ones would take longer."""
    trip, cones = source.trip[0], sweep(source.surface, source.sweeper, containing, x, y, ALL_ROUND)
    potentials, (lows, highs) = source.potentials, open_range(source)
    for cone in source.sweeper.seen[:cones]:
        if cone.corner >= 0 and not is_gated(trip, cone.right_x, cone.right_y, x, y):
            length = distance(x, y, cone.right_x, cone.right_y)
            note_exit(source, i64(cone.corner), length, goal)
            lows, highs = widened(potentials, lows, highs, i64(cone.corner), length)
    keep_range(source, lows, highs)
    trip.work += cones // CONES_AN_EXPANSION


@inline
def locate_reachable(source: Corners, given_x: float, given_y: float) -> tuple[int, float, float]:
    """Locate a point, keeping only the triangles that the start leads to. The count is -1 off the surface."""
    containing, kept = source.sweeper.containing, 0
    count, x, y = locate(source.surface, given_x, given_y, containing)
    for triangle in containing[:count]:
        containing[kept] = triangle
        kept += is_reached(source.surface, i64(triangle), source.marks)
    return kept if count else -1, x, y


@subroutine
def _join_goal(source: Corners, goal: int) -> None:
    trip, state = source.trip[0], source.surface.state[0]
    count, x, y = locate_reachable(source, source.goals[goal, 0], source.goals[goal, 1])
    trip.work += 1
    if count == 0 and trip.status == GOAL_BLOCKED:
        trip.status = NO_PATH
    if count <= 0:
        return
    trip.status, length, containing = TOO_FAR, distance(trip.x, trip.y, x, y), source.sweeper.containing[:count]
    if length * trip.cheapest >= trip.bound and not state.links:
        return
    if not state.is_plain:
        join_end(source, containing, x, y, goal)
        try_direct(source, goal)
        trip.bound = min(trip.bound, trip.direct_cost * (_PAST_DIRECT if state.on_borders else 1.0))
    elif (
        not is_gated(trip, trip.x, trip.y, x, y)
        and walkable_share(source.surface, source.containing[: trip.containing], trip.x, trip.y, x, y) == 1
    ):
        trip.direct, trip.bound = goal, length
        return
    else:
        _note_exits(source, goal, x, y, containing)
    trip.x0, trip.y0, trip.x1, trip.y1 = min(trip.x0, x), min(trip.y0, y), max(trip.x1, x), max(trip.y1, y)


@inline
def _begin_trip(source: Corners, x: float, y: float, goals: int, bound: float) -> None:
    trip, state = source.trip[0], source.surface.state[0]
    trip.containing, trip.x, trip.y = locate(source.surface, x, y, source.containing)
    trip.given_x, trip.given_y, trip.stamp, trip.most = x, y, trip.stamp + 1, bound
    trip.goals, trip.joined, trip.is_searching, trip.direct, trip.work, trip.entries = goals, 0, False, -1, 0, 0
    trip.status, trip.bound = GOAL_BLOCKED if goals else NO_PATH, bound * (_PAST_BOUND if state.on_borders else 1.0)
    trip.x0, trip.y0, trip.x1, trip.y1 = np.inf, np.inf, -np.inf, -np.inf
    trip.cheapest, trip.direct_cost, trip.past_link = state.cheapest, trip.bound, np.inf
    store(source.goal_potentials, 0, UNREACHED)
    store(source.goal_potentials, POTENTIALS, -UNREACHED)
    mark_reach(source.surface, source.containing[: trip.containing], source.marks)
    if trip.containing and not state.is_plain:
        join_end(source, source.containing[: trip.containing], trip.x, trip.y, -1)


@kernel
def travel(
    plan: Plan,
    ws: Workspace,
    goals: int,
    x: float,
    y: float,
    to_x: float,
    to_y: float,
    bound: float,
    budget: int,
    out: Any,
) -> tuple[Any, ...]:
    """Search from (x, y) to the nearest of so many of the source's goals, as `route` does. With none, it floods.

    `out` has a row for each node.
    """
    source, run = plan.source, ws.run[0]
    trip, start = source.trip[0], len(source.surface.corners)
    if goals == PAIR:
        source.goals[0, 0], source.goals[0, 1] = to_x, to_y
    if goals != RESUME:
        _begin_trip(source, x, y, abs(goals), bound)
        restart(ws, bound)
    if trip.containing == 0:
        return START_BLOCKED, np.inf, 0, 0, 0, 0
    most = trip.work + budget
    while trip.joined < trip.goals and trip.work < most:
        _join_goal(source, trip.joined)
        trip.joined += 1
    is_over = trip.joined == trip.goals
    if is_over and (trip.goals == 0 or trip.x0 <= trip.x1):
        if not trip.is_searching:
            trip.is_searching, run.bound, run.goal, ws.ends[0] = True, trip.bound, start + 1, start
            weigh_links(source)
            seed(plan, ws, ws.ends[:1])
        is_over = advance(plan.order, plan, ws, max(most - trip.work, 0))
    status, cost, count = trip.status if is_over else RUNNING, np.inf, 0
    if is_over:
        count, cost = write_path(source, ws, trip.most, out)
        status = FOUND if count else status
    return status, cost, count, run.expanded + trip.work, run.visited, run.iterations


@kernel
def travel_many(
    loop: Loop, ws: Workspace, ends: Any, bound: float, answers: Answers, budget: int, out: Any
) -> tuple[int, int]:
    """Answer rows of two points until the budget or `out` runs short. Returns the rows done, and rows written."""
    at, like = 0, (i64(0), 0.0, i64(0), i64(0), i64(0), i64(0))
    for index in range(len(ends)):
        if budget <= 0 or at + len(ws.overlay) > len(out):
            return index, at
        x, y, to_x, to_y = ends[index]
        arguments = (loop.plan, ws, i64(PAIR), x, y, to_x, to_y, bound, i64(1 << 60), out[at:])
        outcome = call_at(loop.address, like, arguments)
        budget -= outcome[3] + 1
        at += record_answer(answers, index, outcome)
    return len(ends), at
