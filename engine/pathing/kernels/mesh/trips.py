"""The way into a search on a mesh: from a start and its goals to a list of points."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..runtime.intrinsics import LANES, call_at
from ..runtime.vectors import lesser, load, plus, store, where_less
from ..search.plan import FOUND, GOAL_BLOCKED, NO_PATH, RUNNING, START_BLOCKED, TOO_FAR, Plan, advance
from ..search.route import Answers, Loop, record_answer, restart, seed
from ..search.workspace import VIA_BITS, Workspace
from .corner_search import Corners
from .lanes import UNREACHED
from .locate import locate, shares_region
from .predicates import crosses, distance, is_line, turn
from .rays import walkable_share
from .sweep import ALL_ROUND, sweep
from .triangles import WALL

PAIR = -1  # In place of a number of goals: there is one, which is given as an argument.
RESUME = -2  # Go on with the search that the workspace holds.

CONES_AN_EXPANSION = 4


@inline
def _note_exits(source: Corners, goal: int, x: float, y: float, seats: Any) -> None:
    """Join a goal to the corners that it sees, and take it into the heuristic."""
    trip, bounds = source.trip[0], source.goal_lanes
    cones = sweep(source.surface, source.lookout, seats, x, y, ALL_ROUND)
    store(bounds, 2 * LANES, UNREACHED)
    values, fans = load(bounds, 2 * LANES), 0
    for cone in source.lookout.seen[:cones]:
        fans += cone.edge == WALL
        if cone.corner >= 0:
            way, length = source.exits[ix(cone.corner)], distance(x, y, cone.right_x, cone.right_y)
            is_gated = is_line(trip.gate) and crosses(trip.gate, cone.right_x, cone.right_y, x, y)
            if (way.stamp != trip.stamp or length < way.length) and not is_gated:
                way.length, way.stamp, way.goal = length, trip.stamp, goal
            if len(source.lanes):
                values = lesser(values, plus(load(source.lanes, i64(cone.corner) * LANES), length))
    store(bounds, 0, lesser(values, load(bounds, 0)))
    store(bounds, LANES, where_less(values, load(bounds, LANES), load(bounds, LANES), values))
    if fans > 1:  # Where obstacles touch, the values are the least of either side, and say nothing of the greatest.
        store(bounds, LANES, np.inf)
    trip.x0, trip.y0, trip.x1, trip.y1 = min(trip.x0, x), min(trip.y0, y), max(trip.x1, x), max(trip.y1, y)
    trip.work += cones // CONES_AN_EXPANSION


@inline
def seat_beside_start(source: Corners, given_x: float, given_y: float) -> tuple[int, float, float]:
    """`locate`, for those seats that the start leads to. The count is -1 off the surface."""
    seats, kept = source.lookout.seats, 0
    count, x, y = locate(source.surface, given_x, given_y, seats)
    for seat in seats[:count]:
        seats[kept] = seat
        kept += shares_region(source.surface, seat, source.seats[: source.trip[0].seats])
    return kept if count else -1, x, y


@subroutine
def _join_goal(source: Corners, goal: int) -> None:
    trip = source.trip[0]
    count, x, y = seat_beside_start(source, source.goals[goal, 0], source.goals[goal, 1])
    trip.work += 1
    if count == 0 and trip.status == GOAL_BLOCKED:
        trip.status = NO_PATH
    if count <= 0:
        return
    trip.status, length = TOO_FAR, distance(trip.x, trip.y, x, y)
    if length >= trip.bound:
        return
    is_gated = is_line(trip.gate) and crosses(trip.gate, trip.x, trip.y, x, y)
    if not is_gated and walkable_share(source.surface, source.seats[: trip.seats], trip.x, trip.y, x, y) == 1:
        trip.direct, trip.bound = goal, length
    else:
        _note_exits(source, goal, x, y, source.lookout.seats[:count])


@inline
def _set_out(source: Corners, x: float, y: float, goals: int, bound: float) -> None:
    trip = source.trip[0]
    trip.seats, trip.x, trip.y = locate(source.surface, x, y, source.seats)
    trip.given_x, trip.given_y, trip.stamp, trip.bound = x, y, trip.stamp + 1, bound
    trip.goals, trip.joined, trip.is_searching, trip.direct, trip.work = goals, 0, False, -1, 0
    trip.status = GOAL_BLOCKED if goals else NO_PATH
    trip.x0, trip.y0, trip.x1, trip.y1 = np.inf, np.inf, -np.inf, -np.inf
    store(source.goal_lanes, 0, np.inf)
    store(source.goal_lanes, LANES, -np.inf)


@inline
def _extend(out: Any, count: int, x: float, y: float) -> int:
    """Add a point, in place of the last if the path does not bend there."""
    if x == out[count - 1, 0] and y == out[count - 1, 1]:
        return count
    if count > 1 and turn(out[count - 2, 0], out[count - 2, 1], out[count - 1, 0], out[count - 1, 1], x, y) == 0:
        count -= 1
    out[count, 0], out[count, 1] = x, y
    return count + 1


@inline
def _write_points(source: Corners, ws: Workspace, goal: int, node: int, out: Any) -> tuple[int, float]:
    """The route to a goal by way of a node. Returns the number of points, and its length."""
    corners, count, length = source.surface.corners, 1, 0.0
    out[0, 0], out[0, 1] = source.goals[goal, 0], source.goals[goal, 1]
    while node < len(corners):
        count = _extend(out, count, corners[ix(node)].x, corners[ix(node)].y)
        node = i64(ws.nodes[ix(node)].parent >> VIA_BITS)
    count = _extend(out, count, source.trip[0].given_x, source.trip[0].given_y)
    for index in range(count // 2):
        for axis in range(2):
            out[index, axis], out[count - 1 - index, axis] = out[count - 1 - index, axis], out[index, axis]
    for index in range(1, count):
        length += distance(out[index - 1, 0], out[index - 1, 1], out[index, 0], out[index, 1])
    return count, length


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
    """As `route`, from (x, y) to the nearest of so many of the source's goals. With none, it floods.

    `out` has a row for each node.
    """
    source, run = plan.source, ws.run[0]
    trip, start = source.trip[0], len(source.surface.corners)
    if goals == PAIR:
        source.goals[0, 0], source.goals[0, 1] = to_x, to_y
    if goals != RESUME:
        _set_out(source, x, y, abs(goals), bound)
        restart(ws, bound)
    if trip.seats == 0:
        return START_BLOCKED, np.inf, 0, 0, 0, 0
    most = trip.work + budget
    while trip.joined < trip.goals and trip.work < most:
        _join_goal(source, trip.joined)
        trip.joined += 1
    is_over = trip.joined == trip.goals
    if is_over and (trip.goals == 0 or trip.x0 <= trip.x1):
        if not trip.is_searching:
            trip.is_searching, run.bound, run.goal, ws.ends[0] = True, trip.bound, start + 1, start
            seed(plan, ws, ws.ends[:1])
        is_over = advance(plan.order, plan, ws, max(most - trip.work, 0))
    status, cost, count = trip.status if is_over else RUNNING, np.inf, 0
    if is_over and (run.reached >= 0 or trip.direct >= 0):
        last = i64(ws.nodes[start + 1].parent >> VIA_BITS) if run.reached >= 0 else start
        count, cost = _write_points(source, ws, source.exits[last].goal if last < start else trip.direct, last, out)
        status = FOUND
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
