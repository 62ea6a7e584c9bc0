"""Finding and following routes on a mesh. Agents that set out together share one list of waypoints.

An edit that only takes ground away has routes checked, and not planned again.
"""

from typing import Any

import numpy as np

from ..mesh.legs import cost_from, link_cost
from ..mesh.locate import locate
from ..mesh.predicates import is_line
from ..planning.arrays import in_turn
from ..runtime.compiler import i64, implements, inline, ix, kernel, subroutine
from ..runtime.intrinsics import call_at
from ..search.plan import FOUND
from ..search.route import Loop
from ..search.workspace import Workspace
from .arrays import (
    FAR,
    FULL_STOP,
    NEAR,
    NONE,
    ONWARD,
    PLACED,
    POINT,
    AgentArrays,
    depth_of,
    destination,
    length,
    lose_way,
    needs_route,
    note_bend,
    note_sharpness,
    open_gate,
    take_detour,
    turned,
    unit,
)
from .guidance import NEXT_ROUTE
from .mesh_lines import RAY, MeshTerrain, cost_by_verge, is_by_border, on_ground, sees_point, viewpoint
from .places import point_of_rim
from .terrain import ask_way, drop_route, is_clear, link_exit, pass_link, take_aim

# A waypoint has its x and y; the length and the cost that are left after it; the cost of the ground before it; and
# whether a link leaves from it.
LEFT, COST_LEFT, GROUND, IS_ENTRANCE, COLUMNS = range(2, 7)

MAY_BE_CUT, MAY_BE_BEATEN = 1, 2  # An agent's doubts

RIM, _NOTCH = 16, 0.198912367  # The points of a zone that a route may lead to; the tangent of half the angle between
_EXPANSION = 3  # The work of one, beside one by cells
_LEISURE = 6  # Routes that are only to be improved get the budget divided by this.
_NEAR = 0.1  # Of the way: how far apart two ends may be and still share a route
_LOOKS = 4  # On the way to an aim
_NO_DEARER, _ASTRAY = 1 + 1e-4, 1.15  # Times the cost of its route: a line that an agent takes, or that needs a new one

# In radii
_TOUCH = 0.05  # From a waypoint on a border, to have passed it
_AT_LINK, _CLOSE_BY = 2.0, 4.0  # From an entrance, to wait there; and from its goal, to need no route over areas


@inline
def _target(terrain: MeshTerrain, agent: Any) -> tuple[float, float]:
    """Where an agent's route ends. A place beside a wall, or beside one that holds, may be just off the ground."""
    x, y = destination(agent)
    if agent.stage >= PLACED or agent.is_settled or agent.march:
        _, x, y = on_ground(terrain, x, y)
    return x, y


@inline
def _is_bound_for_zone(agent: Any) -> bool:
    return agent.room != POINT and agent.stage == FAR and not (agent.is_settled or agent.is_cut_off)


@implements(ask_way, MeshTerrain)
def _doubt_route(terrain: MeshTerrain, agent: Any, index: int, is_fresh: bool) -> None:
    """Have an agent's route planned again for its new destination, unless that has moved only a little."""
    (x, y), agent.due = destination(agent), 0.0
    if agent.at < agent.stop:
        end, aim = terrain.pool[ix(agent.stop - 1)], terrain.pool[ix(agent.at)]
        slack = _NEAR * (aim[LEFT] + length(aim[0] - agent.x, aim[1] - agent.y)) + 2 * agent.zone * _is_bound_for_zone(
            agent
        )
        if length(end[0] - x, end[1] - y) <= slack and not (is_fresh and agent.room != POINT):
            return
    agent.is_waiting, agent.at = True, agent.stop if is_fresh else agent.at


@implements(drop_route, MeshTerrain)
def _forget_route(terrain: MeshTerrain, agent: Any, index: int) -> None:
    if not agent.is_new:
        agent.at = agent.stop = agent.doubts = 0


@inline
def _cost_to_waypoint(terrain: MeshTerrain, agent: Any, view: Any, point: int) -> float:
    x, y, cost = terrain.pool[ix(point), 0], terrain.pool[ix(point), 1], terrain.pool[ix(point), GROUND]
    return cost_by_verge(terrain, agent, view, x, y, cost * length(x - view[1], y - view[2]) * _NO_DEARER)


@inline
def _join(terrain: MeshTerrain, agent: Any, view: Any, at: int, stop: int) -> int:
    """The last of the next few waypoints that is in sight and worth a straight line, and of those that follow it, short
    of any link; or `stop`."""
    pool, best, least = terrain.pool, stop, np.inf
    for point in range(at, stop):
        x, y = pool[ix(point), 0], pool[ix(point), 1]
        is_seen = sees_point(terrain, agent, view, x, y)
        cost = _cost_to_waypoint(terrain, agent, view, point) if is_seen and terrain.has_costs else 0.0
        if is_seen and (not terrain.has_costs or cost + pool[ix(point), COST_LEFT] <= least + (_NO_DEARER - 1) * cost):
            best, least = point, cost + pool[ix(point), COST_LEFT]
        elif best < stop or point > at + 2:
            break
        if pool[ix(point), IS_ENTRANCE]:
            break
    return best


@inline
def _past_aim(pool: Any, agent: Any, left: float) -> tuple[float, float]:
    """The point of an agent's route that is so far beyond its aim, or else its end."""
    x, y = agent.aim_x, agent.aim_y
    for point in range(agent.at + 1, agent.stop):
        if left <= 0 or pool[ix(point - 1), IS_ENTRANCE]:
            break
        dx, dy = pool[ix(point), 0] - x, pool[ix(point), 1] - y
        share, left = min(left / max(length(dx, dy), 1e-300), 1.0), left - length(dx, dy)
        x, y = x + share * dx, y + share * dy
    return x, y


@inline
def _goes_straight(terrain: MeshTerrain, agent: Any, view: Any, x: float, y: float) -> bool:
    """Can an agent that is near the end of its route, or has none, make straight for its target?"""
    if agent.at < agent.stop - 2 or not sees_point(terrain, agent, view, x, y):
        return False
    if agent.at == agent.stop - 1 or (_is_even(terrain) and not terrain.ground.state[0].links):
        return True
    if agent.at == agent.stop:
        return length(x - agent.x, y - agent.y) < _CLOSE_BY * agent.radius
    aim = terrain.pool[ix(agent.at)]
    by_aim = (
        _cost_to_waypoint(terrain, agent, view, i64(agent.at))
        + length(x - aim[0], y - aim[1]) * terrain.pool[ix(agent.at + 1), GROUND]
    )
    return not aim[IS_ENTRANCE] and cost_by_verge(terrain, agent, view, x, y, np.inf) <= by_aim * _NO_DEARER


@inline
def _is_even(terrain: MeshTerrain) -> bool:
    return terrain.ground.state[0].on_borders == 0


@subroutine
def _mind_ground(terrain: MeshTerrain, agent: Any, view: Any, before: int) -> None:
    """Note the dearest ground that an agent is to cross soon. If it has strayed onto dearer, it needs a new route."""
    pool, own, agent.dearest = terrain.pool, agent.speed / max(agent.pace, 1e-300), 0.0
    if agent.at == agent.stop:
        agent.dearest = 0.0 if agent.is_waiting else FULL_STOP
        return
    for point in range(before, min(agent.at + 2, agent.stop)):
        agent.dearest = max(agent.dearest, pool[ix(point), GROUND] * _NO_DEARER)
    if before == agent.at and not agent.is_waiting:
        cost, far = pool[ix(agent.at), GROUND], length(agent.aim_x - agent.x, agent.aim_y - agent.y)
        most = cost * far * _ASTRAY + _CLOSE_BY * agent.radius * max(cost, own)
        agent.is_waiting = (
            cost > 0 and most < cost_by_verge(terrain, agent, view, agent.aim_x, agent.aim_y, most) < np.inf
        )


@implements(link_exit, MeshTerrain)
def _end_of_link(terrain: MeshTerrain, agent: Any, index: int) -> tuple[bool, float, float, float]:
    pool = terrain.pool
    if agent.at + 1 >= agent.stop or not pool[ix(agent.at), IS_ENTRANCE]:
        return False, agent.x, agent.y, 0.0
    cost = pool[ix(agent.at), COST_LEFT] - pool[ix(agent.at + 1), COST_LEFT]
    return (
        agent.waited * agent.speed >= cost and not (agent.is_waiting or agent.doubts & MAY_BE_CUT),
        pool[ix(agent.at + 1), 0],
        pool[ix(agent.at + 1), 1],
        0.0,
    )


@implements(pass_link, MeshTerrain)
def _pass_link(terrain: MeshTerrain, agent: Any, index: int) -> None:
    agent.at += 1


@inline
def _passing_gap(terrain: MeshTerrain, agent: Any, point: int) -> float:
    """How near a waypoint an agent has passed it."""
    is_touched = not _is_even(terrain) and is_by_border(
        terrain, agent, terrain.pool[ix(point), 0], terrain.pool[ix(point), 1]
    )
    return _TOUCH * agent.radius if is_touched else agent.reach / 2


@implements(take_aim, MeshTerrain)
def _aim_at_waypoint(terrain: MeshTerrain, agent: Any, index: int, is_rushed: bool) -> int:
    pool, (x, y), before = terrain.pool, _target(terrain, agent), i64(agent.at)
    view = viewpoint(terrain, agent, agent.x, agent.y)
    while (
        before < agent.stop - 1
        and not pool[ix(before), IS_ENTRANCE]
        and length(pool[ix(before), 0] - agent.x, pool[ix(before), 1] - agent.y) < _passing_gap(terrain, agent, before)
    ):
        before += 1
    is_passing, agent.at = before > agent.at, _join(terrain, agent, view, before, i64(agent.stop))
    if is_passing and agent.at == agent.stop:
        agent.at = before
    agent.aim_x, agent.aim_y, agent.beyond = agent.x, agent.y, length(x - agent.x, y - agent.y)
    if _goes_straight(terrain, agent, view, x, y):
        (agent.aim_x, agent.aim_y), agent.beyond = destination(agent), 0.0
        if agent.at == agent.stop or (_is_even(terrain) and not terrain.ground.state[0].links):
            agent.is_waiting, agent.at = False, agent.stop
        else:  # It keeps the last leg of its route, as proof that the line is the cheapest way.
            agent.at = agent.stop - 1
    elif agent.at < agent.stop:
        agent.aim_x, agent.aim_y, agent.beyond = pool[ix(agent.at), 0], pool[ix(agent.at), 1], pool[ix(agent.at), LEFT]
        if agent.at == agent.stop - 1:
            agent.beyond, is_zone = length(x - agent.aim_x, y - agent.aim_y), _is_bound_for_zone(agent)
            if not is_zone or length(agent.goal_x - agent.aim_x, agent.goal_y - agent.aim_y) > 1.01 * agent.zone:
                agent.is_waiting = True
            elif length(agent.aim_x - agent.x, agent.aim_y - agent.y) < 2 * agent.radius:
                agent.stage = NEAR
    else:
        agent.is_waiting = True
    left = ONWARD * agent.radius - length(agent.aim_x - agent.x, agent.aim_y - agent.y)
    agent.onward_x, agent.onward_y = _past_aim(pool, agent, left)
    is_entrance = agent.at + 1 < agent.stop and pool[ix(agent.at), IS_ENTRANCE] != 0
    if (
        is_entrance
        and length(agent.aim_x - agent.x, agent.aim_y - agent.y) < _AT_LINK * agent.radius
        and agent.giving_to == NONE
    ):
        agent.waited, agent.aside_x, agent.aside_y = (
            max(agent.waited, 1e-30),
            pool[agent.at + 1, 0],
            pool[agent.at + 1, 1],
        )
    else:
        agent.waited = 0.0
    agent.touches_aim = agent.waited > 0
    if not _is_even(terrain):
        agent.touches_aim |= agent.beyond > 0 and is_by_border(terrain, agent, agent.aim_x, agent.aim_y)
        _mind_ground(terrain, agent, view, before)
    if agent.at + 1 < agent.stop and not is_entrance:
        note_bend(agent, pool[agent.at + 1, 0], pool[agent.at + 1, 1])
    if agent.is_vehicle:
        agent.sharpness, (x, y) = FULL_STOP, _past_aim(pool, agent, ONWARD * agent.radius)
        if agent.at + 1 < agent.stop and not is_entrance:
            note_sharpness(agent, x, y)
    agent.due = min(length(agent.aim_x - agent.x, agent.aim_y - agent.y) / _LOOKS, 8 * agent.radius)
    return RAY * (4 if _is_even(terrain) else 8)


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
    (x, y), near = destination(agent), _NEAR * pool[first, LEFT]
    apart = length(pool[first, 0] - agent.x, pool[first, 1] - agent.y)
    return max(apart, length(pool[stop - 1, 0] - x, pool[stop - 1, 1] - y)) <= near and not is_line(agent.gate)


@subroutine
def _list_goals(terrain: MeshTerrain, agent: Any, goals: Any) -> int:
    """Write the points that a route may lead to, and count them: its end, and those of its zone that walls hide."""
    (x, y), count = _target(terrain, agent), 1
    goals[0, 0], goals[0, 1] = x, y
    way_x, way_y = unit(agent.x - agent.goal_x, agent.y - agent.goal_y)
    for _ in range(RIM if _is_bound_for_zone(agent) and agent.zone > 4 * agent.radius else 0):
        to_x, to_y, far = point_of_rim(terrain, agent, way_x, way_y, agent.zone - depth_of(agent))
        if far < np.inf and not is_clear(terrain, agent, x, y, to_x, to_y):
            _, goals[count, 0], goals[count, 1] = on_ground(terrain, to_x, to_y)
            count += 1
        way_x, way_y = turned(way_x, way_y, _NOTCH)
    return count


@inline
def _search(terrain: MeshTerrain, loop: Loop, ws: Workspace, agent: Any, view: Any, out: Any) -> tuple[int, int]:
    """Find a route that keeps to an agent's side of its gate. Returns the points in `out`, 0 for none, and the work."""
    source, like = loop.plan.source, (i64(0), 0.0, i64(0), i64(0), i64(0), i64(0))
    goals, gate = _list_goals(terrain, agent, source.goals), source.trip[0].gate
    gate[0], gate[1], gate[2], gate[3] = agent.gate
    bound = agent.way + agent.worth if agent.wants_detour else np.inf
    if agent.wants_detour and agent.at < agent.stop and terrain.pool[ix(agent.at), LEFT]:
        bound *= terrain.pool[ix(agent.at), COST_LEFT] / terrain.pool[ix(agent.at), LEFT]
    arguments = (loop.plan, ws, goals, view[1], view[2], 0.0, 0.0, bound, i64(1 << 60), out)
    status, _, count, expanded, _, _ = call_at(loop.address, like, arguments)
    return count * (status == FOUND), 2 * RAY + _EXPANSION * expanded * (
        2 - terrain.ground.state[0].is_plain
    ) + RIM * RAY // 2 * _is_bound_for_zone(agent)


def room_for(budget: int, longest: int) -> int:
    """The most waypoints that a budget can produce.

    A search is charged for more expansions than its path has points.
    """
    return budget // _EXPANSION + 2 * longest


@subroutine
def _give_route(
    terrain: MeshTerrain, loop: Loop, ws: Workspace, agent: Any, out: Any, last: int, used: int
) -> tuple[int, int, int]:
    """Find a route for an agent, or share that from `last` to `used` in the pool. Returns those again, and the work."""
    if not agent.wants_detour:
        open_gate(agent)
    pool, (x, y), at, work, agent.doubts = terrain.pool, _target(terrain, agent), used, 0, 0
    view = viewpoint(terrain, agent, agent.x, agent.y)
    if last < used and _may_share(pool, last, used, agent):
        at = _join(terrain, agent, view, last, used)
        is_end_seen = is_clear(terrain, agent, pool[used - 1, 0], pool[used - 1, 1], x, y)
        at, work = at if is_end_seen else used, 3 * RAY
    if at == used:
        count, more = _search(terrain, loop, ws, agent, view, out)
        if count and agent.wants_detour:
            take_detour(agent)
        work, agent.wants_detour = work + more, False
        if not count:
            if not is_line(agent.gate):
                lose_way(agent)
            open_gate(agent)
            return last, used, work
        _write_route(terrain, used, out[:count])
        last, used = used if not is_line(agent.gate) else used + count, used + count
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
    """Search for those that wait, and return how much of the pool is then used. It has `room_for` the budget.

    Routes that may be cut are checked on the way, and a little of what is left goes on those that may be beaten.
    """
    first, last, leisure, is_any_beaten = cursors[NEXT_ROUTE] % len(rows), used, budget // _LEISURE, False
    for turn in range(len(rows)):
        index = in_turn(first, turn, len(rows))
        agent = arrays.agents[ix(rows[ix(index)])]
        if not ((agent.is_waiting or agent.wants_detour or agent.doubts) and needs_route(agent)):
            continue
        if budget <= 0 or used + len(out) > len(terrain.pool):
            cursors[NEXT_ROUTE] = index
            return used
        if agent.doubts & MAY_BE_CUT and not agent.is_waiting:
            budget, agent.doubts = budget - _check_route(terrain, agent), agent.doubts & MAY_BE_BEATEN
        if agent.is_waiting or agent.wants_detour:
            last, used, work = _give_route(terrain, loop, ws, agent, out, last, used)
            budget -= work
        is_any_beaten |= agent.doubts != 0
    budget = min(budget, leisure)
    for turn in range(len(rows) * is_any_beaten):
        index = in_turn(first, turn, len(rows))
        agent = arrays.agents[ix(rows[ix(index)])]
        if agent.doubts and needs_route(agent):
            if budget <= 0 or used + len(out) > len(terrain.pool):
                cursors[NEXT_ROUTE] = index
                break
            last, used, work = _give_route(terrain, loop, ws, agent, out, last, used)
            budget -= work
    return used
