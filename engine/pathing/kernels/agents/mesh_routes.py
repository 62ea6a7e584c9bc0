"""Following routes on a mesh: lists of waypoints, which `mesh_planning.py` finds."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, implements, inline, ix, subroutine
from .arrays import (
    FAR,
    FULL_STOP,
    NEAR,
    NONE,
    ONWARD,
    PLACED,
    POINT,
    destination,
    length,
    note_bend,
    note_sharpness,
)
from .mesh_lines import RAY, MeshTerrain, is_by_border, least_line_cost, on_ground, sees_point, viewpoint
from .terrain import ask_way, drop_route, link_exit, pass_link, take_aim

# A waypoint has its x and y; the length and the cost that are left after it; the cost of the ground before it; and
# whether a link leaves from it.
LEFT, COST_LEFT, GROUND, IS_ENTRANCE, COLUMNS = range(2, 7)

MAY_BE_CUT, MAY_BE_BEATEN = 1, 2  # An agent's `edit_flags`: an edit may have cut its route, or opened a better

NEAR_SHARE = 0.1  # Of the way: how far apart two ends may be and still share a route
_REAIMS = 4  # How often an agent takes aim again on the way to an aim
_NO_DEARER, _ASTRAY = 1 + 1e-4, 1.15  # Times the cost of its route: a line that an agent takes, or that needs a new one

# In radii
_TOUCH = 0.05  # From a waypoint on a border, to have passed it
_AT_LINK, _CLOSE_BY = 2.0, 4.0  # From an entrance, to wait there; and from its goal, to need no route over areas


@inline
def route_end(terrain: MeshTerrain, agent: Any) -> tuple[float, float]:
    """Where an agent's route ends. A place beside a wall, or beside one that holds, may be just off the ground."""
    x, y = destination(agent)
    if agent.stage >= PLACED or agent.is_settled or agent.march:
        _, x, y = on_ground(terrain, x, y)
    return x, y


@inline
def is_bound_for_zone(agent: Any) -> bool:
    return agent.goal_kind != POINT and agent.stage == FAR and not (agent.is_settled or agent.is_cut_off)


@implements(ask_way, MeshTerrain)
def _request_route(terrain: MeshTerrain, agent: Any, index: int, is_fresh: bool) -> None:
    """Have an agent's route planned again for its new destination, unless that has moved only a little."""
    (x, y), agent.due = destination(agent), 0.0
    if agent.at < agent.stop:
        end, aim = terrain.pool[ix(agent.stop - 1)], terrain.pool[ix(agent.at)]
        slack = NEAR_SHARE * (
            aim[LEFT] + length(aim[0] - agent.x, aim[1] - agent.y)
        ) + 2 * agent.zone * is_bound_for_zone(agent)
        if length(end[0] - x, end[1] - y) <= slack and not (is_fresh and agent.goal_kind != POINT):
            return
    agent.is_waiting, agent.at = True, agent.stop if is_fresh else agent.at


@implements(drop_route, MeshTerrain)
def _forget_route(terrain: MeshTerrain, agent: Any, index: int) -> None:
    if not agent.is_new:
        agent.at = agent.stop = agent.edit_flags = 0


@inline
def _cost_to_waypoint(terrain: MeshTerrain, agent: Any, view: Any, point: int) -> float:
    x, y, cost = terrain.pool[ix(point), 0], terrain.pool[ix(point), 1], terrain.pool[ix(point), GROUND]
    return least_line_cost(terrain, agent, view, x, y, cost * length(x - view[1], y - view[2]) * _NO_DEARER)


@inline
def join_route(terrain: MeshTerrain, agent: Any, view: Any, at: int, stop: int) -> int:
    """The waypoint at which an agent should join a route, or `stop` if there is none.

    It finds one of the next few that is in sight and worth a straight line, and goes on while those that follow are
    too, but never past a link.
    """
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
    return not aim[IS_ENTRANCE] and least_line_cost(terrain, agent, view, x, y, np.inf) <= by_aim * _NO_DEARER


@inline
def _is_even(terrain: MeshTerrain) -> bool:
    return terrain.ground.state[0].on_borders == 0


@subroutine
def _check_ground(terrain: MeshTerrain, agent: Any, view: Any, before: int) -> None:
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
            cost > 0 and most < least_line_cost(terrain, agent, view, agent.aim_x, agent.aim_y, most) < np.inf
        )


@implements(link_exit, MeshTerrain)
def _end_of_link(terrain: MeshTerrain, agent: Any, index: int) -> tuple[bool, float, float, float]:
    pool = terrain.pool
    if agent.at + 1 >= agent.stop or not pool[ix(agent.at), IS_ENTRANCE]:
        return False, agent.x, agent.y, 0.0
    cost = pool[ix(agent.at), COST_LEFT] - pool[ix(agent.at + 1), COST_LEFT]
    return (
        agent.waited * agent.speed >= cost and not (agent.is_waiting or agent.edit_flags & MAY_BE_CUT),
        pool[ix(agent.at + 1), 0],
        pool[ix(agent.at + 1), 1],
        0.0,
    )


@implements(pass_link, MeshTerrain)
def _pass_link(terrain: MeshTerrain, agent: Any, index: int) -> None:
    agent.at += 1


@inline
def _passing_gap(terrain: MeshTerrain, agent: Any, point: int) -> float:
    """How near a waypoint an agent must come to have passed it."""
    is_touched = not _is_even(terrain) and is_by_border(
        terrain, agent, terrain.pool[ix(point), 0], terrain.pool[ix(point), 1]
    )
    return _TOUCH * agent.radius if is_touched else agent.reach / 2


@implements(take_aim, MeshTerrain)
def _aim_at_waypoint(terrain: MeshTerrain, agent: Any, index: int, is_rushed: bool) -> int:
    pool, (x, y), before = terrain.pool, route_end(terrain, agent), i64(agent.at)
    view = viewpoint(terrain, agent, agent.x, agent.y)
    while (
        before < agent.stop - 1
        and not pool[ix(before), IS_ENTRANCE]
        and length(pool[ix(before), 0] - agent.x, pool[ix(before), 1] - agent.y) < _passing_gap(terrain, agent, before)
    ):
        before += 1
    is_passing, agent.at = before > agent.at, join_route(terrain, agent, view, before, i64(agent.stop))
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
            agent.beyond, is_zone = length(x - agent.aim_x, y - agent.aim_y), is_bound_for_zone(agent)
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
        _check_ground(terrain, agent, view, before)
    if agent.at + 1 < agent.stop and not is_entrance:
        note_bend(agent, pool[agent.at + 1, 0], pool[agent.at + 1, 1])
    if agent.is_vehicle:
        agent.sharpness, (x, y) = FULL_STOP, _past_aim(pool, agent, ONWARD * agent.radius)
        if agent.at + 1 < agent.stop and not is_entrance:
            note_sharpness(agent, x, y)
    agent.due = min(length(agent.aim_x - agent.x, agent.aim_y - agent.y) / _REAIMS, 8 * agent.radius)
    return RAY * (4 if _is_even(terrain) else 8)
