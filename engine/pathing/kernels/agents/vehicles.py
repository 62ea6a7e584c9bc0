"""Limiting the velocity that a vehicle would like to the one that its acceleration and its turn rate allow.

A vehicle brakes for its goal and for the bend at its aim, and never goes so fast that it could not stop for a wall.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .arrays import GOING, NONE, RANGE, STEERING, AgentArrays, depth_of, length, shortfall, turned, unit
from .bodies import intent
from .headings import tangent_of, tangent_to
from .terrain import is_clear
from .walls import clear_share, slid

_BRAKING = 0.85  # The share of its acceleration that it plans to brake with. The rest is for steering meanwhile.
_SWING = 1.0  # Radii by which a turn may carry it wide of its line
_FARTHEST_LOOK = 1000.0  # Radii
_CREEP = 0.4  # The share of its pace that one which is held up keeps, to push with


@inline
def _braking_speed(agent: Any, far: float, seconds: float) -> float:
    """The greatest speed from which moves of this time can stop within a distance."""
    loss = _BRAKING * agent.acceleration * seconds  # In each move
    moves = np.floor((np.sqrt(1 + 8 * far / (loss * seconds)) - 1) / 2)  # After this one
    return far / ((moves + 1) * seconds) + loss * moves / 2


@inline
def _cornering_speed(agent: Any, sharpness: float) -> float:
    """The greatest speed at which a turn swings no wider than it may. `sharpness` is 1 less its cosine."""
    turning_circle = _SWING * agent.radius / max(sharpness, 1e-9)
    return min(agent.turn_rate * turning_circle, np.sqrt(agent.acceleration * turning_circle))


@inline
def _speed_limit(arrays: AgentArrays, agent: Any, seconds: float) -> float:
    """The speed that leaves a vehicle time to brake for what lies along its route."""
    is_on_route = agent.is_buried or (agent.mode == GOING and agent.giving_to == NONE and not agent.is_escaping)
    if not is_on_route or agent.acceleration == np.inf:
        return np.inf
    left = agent.way
    if (agent.goal_kind == RANGE or agent.within) and not (agent.is_settled or agent.is_buried):
        left = min(left, max(shortfall(arrays, agent) + depth_of(agent), 0.0))
    limit = _braking_speed(agent, left, seconds)
    if agent.leader != NONE:
        leader, (x, y) = arrays.agents[ix(agent.leader)], unit(agent.want_x, agent.want_y)
        limit += max(leader.vx * x + leader.vy * y, 0.0)
    if agent.beyond and not agent.is_in_rank:
        to_bend = _braking_speed(agent, max(agent.way - agent.beyond, 0.0), seconds)
        limit = min(limit, length(_cornering_speed(agent, agent.sharpness), to_bend))
    return limit


@subroutine
def _can_stop(terrain: Any, agent: Any, x: float, y: float, seconds: float) -> bool:
    """After a move at this velocity, could a vehicle brake in a straight line before it met a wall?"""
    speed = length(x, y)
    if speed <= agent.acceleration * seconds or agent.mode == STEERING or agent.is_buried:
        return True
    time = min(speed / (2 * agent.acceleration) + 0.625 * seconds, _FARTHEST_LOOK * agent.radius / speed)
    return is_clear(terrain, agent, agent.x, agent.y, agent.x + x * time, agent.y + y * time)


@inline
def _glide(terrain: Any, agent: Any, x: float, y: float, seconds: float) -> None:
    """Change the velocity of a vehicle with no turn rate toward (x, y), as far as its acceleration allows."""
    most, (way_x, way_y) = agent.acceleration * seconds, unit(agent.own_x, agent.own_y)
    dx, dy, slowing = x - agent.own_x, y - agent.own_y, min(most, length(agent.own_x, agent.own_y))
    share = min(most / max(length(dx, dy), 1e-300), 1.0)
    if share < 1:
        x, y = agent.own_x + dx * share, agent.own_y + dy * share
    for braking in (0.5, 1.0):
        if not _can_stop(terrain, agent, x, y, seconds):
            x = agent.own_x + dx * share * (1 - braking) - way_x * slowing * braking
            y = agent.own_y + dy * share * (1 - braking) - way_y * slowing * braking
    agent.own_x, agent.own_y = x, y


@inline
def _speed_for_turn(agent: Any, tangent: float, wanted: float, seconds: float) -> float:
    """The share of a wanted speed that suits a vehicle which has a turn to make, given as a half-angle tangent."""
    most = tangent_of(agent.turn_rate * seconds)
    if abs(tangent) <= most:
        return wanted
    cos, sin = turned(1.0, 0.0, (abs(tangent) - most) / (1 + abs(tangent) * most))  # What this move will leave of it
    speed = min(wanted * max(cos, 0.0), _cornering_speed(agent, 1 - cos))
    if agent.mode == GOING and agent.giving_to == NONE and not agent.side:  # Or it would circle its aim.
        far = agent.way - agent.beyond if agent.beyond else max(agent.way - agent.radius, 0.0)
        speed = min(speed, agent.turn_rate * far / max(3 * sin, 1e-9))
    return speed


@inline
def _steer(agent: Any, speed: float, target: float, tangent: float, seconds: float) -> tuple[float, float, float]:
    """The speed and the heading that are nearest a target and a turn. Braking comes first, and gaining speed last."""
    most, turn = agent.acceleration * seconds, min(abs(tangent), tangent_of(agent.turn_rate * seconds))
    new = max(target, speed - most)
    if most < np.inf:  # The velocity changes by the root of (new - speed)² + 4 new speed sin²(half the turn).
        new = min(new, speed + most / 4)
        if new * speed:
            turn = min(turn, np.sqrt(max(most * most - (new - speed) ** 2, 0.0) / (4 * new * speed)))
        if target > new:
            spare = most * most - 4 * min(target, speed + most) * speed * turn * turn
            new = max(new, min(target, speed + np.sqrt(max(spare, 0.0))))
    x, y = turned(agent.facing_x, agent.facing_y, turn if tangent > 0 else -turn)
    return new, x, y


@inline
def _roll(terrain: Any, agent: Any, planes: Any, x: float, y: float, wanted: float, seconds: float) -> None:
    """Turn one that drives only forward toward a direction, and change its speed toward the one that it wants."""
    speed, most = length(agent.own_x, agent.own_y), agent.acceleration * seconds
    tangent = tangent_to(agent, x, y) if x or y else 0.0
    target = _speed_for_turn(agent, tangent, wanted, seconds)
    new, x, y = _steer(agent, speed, target, tangent, seconds)
    for braking in (0.0, 0.7, 1.0):
        if most < np.inf and not _can_stop(terrain, agent, x * new, y * new, seconds):
            new, x, y = _steer(agent, speed, min(target, max(speed - braking * most, 0.0)), tangent, seconds)
    if not agent.is_shoved:  # A wall stops it, where it would turn a walker aside.
        new *= clear_share(planes, i64(agent.walls), x * new * seconds, y * new * seconds, agent.reach)
    agent.facing_x, agent.facing_y, agent.own_x, agent.own_y = x, y, x * new, y * new


@kernel
def drive(terrain: Any, arrays: AgentArrays, rows: Any, seconds: float) -> bool:
    """Set the velocities of the vehicles in some rows, after `gather_walls`. True if any has turned."""
    has_turned = False
    for row in rows:
        agent, planes = arrays.agents[ix(row)], arrays.planes[ix(row)]
        if not agent.is_vehicle:
            continue
        (x, y), before = intent(agent, arrays.seed), (agent.facing_x, agent.facing_y)
        dx, dy = slid(planes, i64(agent.walls), x * seconds, y * seconds)
        wanted = min(length(dx, dy) / seconds, length(x, y), _speed_limit(arrays, agent, seconds))
        if length(dx, dy) > 0.05 * length(x, y) * seconds:
            x, y = dx, dy
        if agent.turn_rate < np.inf:
            _roll(terrain, agent, planes, x, y, wanted, seconds)
        else:
            x, y = unit(dx, dy)
            _glide(terrain, agent, x * wanted, y * wanted, seconds)
        has_turned |= abs(agent.facing_x - before[0]) + abs(agent.facing_y - before[1]) > 1e-9
    return has_turned


@inline
def lose_speed(agent: Any) -> None:
    """After a move, take from a vehicle the speed that others have stopped, or it would leap forward once free."""
    speed = length(agent.own_x, agent.own_y)
    made = (agent.vx * agent.own_x + agent.vy * agent.own_y) / speed
    if made < speed * (1 - 1e-9):
        share = min(max(made, _CREEP * agent.pace) / speed, 1.0)
        agent.own_x, agent.own_y = agent.own_x * share, agent.own_y * share
