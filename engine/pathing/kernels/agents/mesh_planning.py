"""Finding routes on a mesh, within a budget. Agents that set out together share one list of waypoints.

An edit that only takes ground away has routes checked, and not planned again.
"""

from typing import Any

import numpy as np

from ..mesh.legs import cost_from, link_cost
from ..mesh.locate import locate
from ..mesh.predicates import is_line
from ..planning.arrays import in_turn
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..runtime.intrinsics import call_at
from ..search.plan import FOUND
from ..search.route import Loop
from ..search.workspace import Workspace
from .arrays import (
    AgentArrays,
    clear_barrier,
    depth_of,
    destination,
    length,
    lose_way,
    needs_route,
    take_detour,
    turned,
    unit,
)
from .guidance import NEXT_ROUTE
from .mesh_lines import RAY, MeshTerrain, on_ground, viewpoint
from .mesh_routes import (
    COST_LEFT,
    GROUND,
    IS_ENTRANCE,
    LEFT,
    MAY_BE_BEATEN,
    MAY_BE_CUT,
    NEAR_SHARE,
    is_bound_for_zone,
    join_route,
    route_end,
)
from .places import point_of_rim
from .terrain import is_clear

RIM, _ANGLE_STEP = (
    16,
    0.198912367,
)  # The points of a zone that a route may lead to; tan of half their spacing
_EXPANSION = 3  # The work of one expansion on a mesh, where one among cells is 1
_SPARE_DIVISOR = 6  # Routes that are only to be improved get the budget divided by this.


@subroutine
def _price_leg(terrain: MeshTerrain, x: float, y: float, to_x: float, to_y: float) -> tuple[float, bool]:
    """The cost of a leg between two points of the ground, or inf; and whether it is a link."""
    ground = terrain.ground
    _, end_x, end_y = locate(ground, to_x, to_y, terrain.others)
    count, at_x, at_y = locate(ground, x, y, terrain.others)
    walk = cost_from(ground, terrain.others[:count], (at_x, at_y, end_x, end_y), terrain.no_crossings)[0]
    link = link_cost(ground, x, y, to_x, to_y)
    return min(walk, link), link < walk


@inline
def _write_route(terrain: MeshTerrain, used: int, points: Any) -> None:
    pool, state, left, cost_left, is_link = terrain.pool, terrain.ground.state[0], 0.0, 0.0, False
    for at in range(len(points) - 1, -1, -1):
        (x, y), (from_x, from_y), row = points[at], points[max(at - 1, 0)], pool[used + at]
        row[0], row[1], row[LEFT], row[COST_LEFT], row[IS_ENTRANCE] = x, y, left, cost_left, is_link
        far = cost = length(x - from_x, y - from_y)
        if not state.is_plain:
            cost, is_link = _price_leg(terrain, from_x, from_y, x, y)
            cost = cost if cost < np.inf else far * state.cheapest  # It grazes a wall by a hair.
        row[GROUND], left, cost_left = cost / far if far and not is_link else 0.0, left + far, cost_left + cost


@subroutine
def _check_route(terrain: MeshTerrain, agent: Any) -> int:
    """Have an agent wait for a new route if an edit has cut the rest of its own. Returns the work."""
    pool, agent.due = terrain.pool, 0.0
    for point in range(agent.at + 1, agent.stop):
        tail, head = pool[ix(point - 1)], pool[ix(point)]
        cost, is_link = _price_leg(terrain, tail[0], tail[1], head[0], head[1])
        if cost == np.inf or is_link != (tail[IS_ENTRANCE] != 0):
            agent.is_waiting = True
    return 3 * RAY * (1 + agent.stop - agent.at)


@inline
def _may_share(pool: Any, first: int, stop: int, agent: Any) -> bool:
    (x, y), near = destination(agent), NEAR_SHARE * pool[first, LEFT]
    apart = length(pool[first, 0] - agent.x, pool[first, 1] - agent.y)
    return max(apart, length(pool[stop - 1, 0] - x, pool[stop - 1, 1] - y)) <= near and not is_line(agent.barrier)


@subroutine
def _list_goals(terrain: MeshTerrain, agent: Any, goals: Any) -> int:
    """Write the points that a route may lead to, and count them: its end, and those of its zone that walls hide."""
    (x, y), count = route_end(terrain, agent), 1
    goals[0, 0], goals[0, 1] = x, y
    way_x, way_y = unit(agent.x - agent.goal_x, agent.y - agent.goal_y)
    for _ in range(RIM if is_bound_for_zone(agent) and agent.zone > 4 * agent.radius else 0):
        to_x, to_y, far = point_of_rim(terrain, agent, way_x, way_y, agent.zone - depth_of(agent))
        if far < np.inf and not is_clear(terrain, agent, x, y, to_x, to_y):
            _, goals[count, 0], goals[count, 1] = on_ground(terrain, to_x, to_y)
            count += 1
        way_x, way_y = turned(way_x, way_y, _ANGLE_STEP)
    return count


@inline
def _search(terrain: MeshTerrain, loop: Loop, ws: Workspace, agent: Any, view: Any, out: Any) -> tuple[int, int]:
    """Find a route on an agent's side of its barrier. Returns the number of points in `out`, or 0, and the work."""
    source, like = loop.plan.source, (i64(0), 0.0, i64(0), i64(0), i64(0), i64(0))
    goals, barrier = _list_goals(terrain, agent, source.goals), source.trip[0].barrier
    barrier[0], barrier[1], barrier[2], barrier[3] = agent.barrier
    bound = agent.way + agent.worth if agent.wants_detour else np.inf
    if agent.wants_detour and agent.at < agent.stop and terrain.pool[ix(agent.at), LEFT]:
        bound *= terrain.pool[ix(agent.at), COST_LEFT] / terrain.pool[ix(agent.at), LEFT]
    arguments = (loop.plan, ws, goals, view[1], view[2], 0.0, 0.0, bound, i64(1 << 60), out)
    status, _, count, expanded, _, _ = call_at(loop.address, like, arguments)
    return count * (status == FOUND), 2 * RAY + _EXPANSION * expanded * (
        2 - terrain.ground.state[0].is_plain
    ) + RIM * RAY // 2 * is_bound_for_zone(agent)


def room_for(budget: int, longest: int) -> int:
    """The most waypoints that a budget can produce.

    A search is charged for more expansions than its path has points.
    """
    return budget // _EXPANSION + 2 * longest


@subroutine
def _give_route(
    terrain: MeshTerrain, loop: Loop, ws: Workspace, agent: Any, out: Any, last: int, used: int
) -> tuple[int, int, int]:
    """Find an agent a route, or share the pool's from `last` to `used`. Returns those two, updated, and the work."""
    if not agent.wants_detour:
        clear_barrier(agent)
    pool, (x, y), at, work, agent.edit_flags = terrain.pool, route_end(terrain, agent), used, 0, 0
    view = viewpoint(terrain, agent, agent.x, agent.y)
    if last < used and _may_share(pool, last, used, agent):
        at = join_route(terrain, agent, view, last, used)
        is_end_seen = is_clear(terrain, agent, pool[used - 1, 0], pool[used - 1, 1], x, y)
        at, work = at if is_end_seen else used, 3 * RAY
    if at == used:
        count, more = _search(terrain, loop, ws, agent, view, out)
        if count and agent.wants_detour:
            take_detour(agent)
        work, agent.wants_detour = work + more, False
        if not count:
            if not is_line(agent.barrier):
                lose_way(agent)
            clear_barrier(agent)
            return last, used, work
        _write_route(terrain, used, out[:count])
        last, used = used if not is_line(agent.barrier) else used + count, used + count
    agent.at, agent.stop, agent.is_waiting, agent.due = at, used, False, 0.0
    return last, used, work


@kernel
def plan_routes(
    terrain: MeshTerrain,
    loop: Loop,
    ws: Workspace,
    arrays: AgentArrays,
    rows: Any,
    cursors: Any,
    out: Any,
    used: int,
    budget: int,
) -> int:
    """Find routes for agents that wait, and return how much of the pool is then used. It has `room_for` the budget.

    Routes that may be cut are checked on the way, and a little of what is left goes on those that may be beaten.
    """
    first, last, spare, is_any_beaten = cursors[NEXT_ROUTE] % len(rows), used, budget // _SPARE_DIVISOR, False
    for turn in range(len(rows)):
        index = in_turn(first, turn, len(rows))
        agent = arrays.agents[ix(rows[ix(index)])]
        if not ((agent.is_waiting or agent.wants_detour or agent.edit_flags) and needs_route(agent)):
            continue
        if budget <= 0 or used + len(out) > len(terrain.pool):
            cursors[NEXT_ROUTE] = index
            return used
        if agent.edit_flags & MAY_BE_CUT and not agent.is_waiting:
            budget, agent.edit_flags = budget - _check_route(terrain, agent), agent.edit_flags & MAY_BE_BEATEN
        if agent.is_waiting or agent.wants_detour:
            last, used, work = _give_route(terrain, loop, ws, agent, out, last, used)
            budget -= work
        is_any_beaten |= agent.edit_flags != 0
    budget = min(budget, spare)
    for turn in range(len(rows) * is_any_beaten):
        index = in_turn(first, turn, len(rows))
        agent = arrays.agents[ix(rows[ix(index)])]
        if agent.edit_flags and needs_route(agent):
            if budget <= 0 or used + len(out) > len(terrain.pool):
                cursors[NEXT_ROUTE] = index
                break
            last, used, work = _give_route(terrain, loop, ws, agent, out, last, used)
            budget -= work
    return used
