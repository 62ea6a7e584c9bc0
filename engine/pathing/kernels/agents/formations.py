"""Formations. One member, the *marshal*, follows its route at the pace of the slowest, and the rest keep station on it.

A member that a wall parts from its station takes its own route, and falls in again once it can.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import inline, ix, subroutine
from .arrays import GOING, NONE, AgentArrays, has_same_goal, is_level_with, length, tempo, unit
from .terrain import height_after, is_clear

LINE = 8  # The work of checking a short one

# In radii
_AHEAD = 10.0  # How far beyond its station the way must be clear
_SLACK, _STRETCH = (
    1.0,
    12.0,
)  # How far behind a member may be before the marshal slows; and when that has halved its pace
_FARTHEST = 64.0  # From its station

_SLOWEST = 0.4  # Of the formation's pace
_MOST_DRAG = 0.75
_CLOSING = 3.0  # Beats in which a member makes up most of the way to its station


@inline
def _go_round(terrain: Any, agent: Any, x: float, y: float, z: float, dx: float, dy: float) -> float:
    """`height_after` an offset that is walked straight, or with one bend, as round a tree."""
    for turn in range(5):
        aside = (turn + 1 >> 1) * (0.35 if turn & 1 else -0.35)
        by_x, by_y = x + dx / 2 - aside * dy, y + dy / 2 + aside * dx
        by_z = height_after(terrain, agent, x, y, z, by_x, by_y)
        to_z = height_after(terrain, agent, by_x, by_y, by_z, x + dx, y + dy) if by_z < np.inf else by_z
        if to_z < np.inf:
            return to_z
    return np.inf


@subroutine
def find_spot(terrain: Any, agent: Any, x: float, y: float, z: float) -> tuple[float, float, float, int]:
    """A member's place, given that of the middle, and the work. With no room there, it gathers nearer the middle."""
    dx, dy = agent.offset_x, agent.offset_y
    to_z = _go_round(terrain, agent, x, y, z, dx, dy) if dx or dy else z
    agent.has_spot = to_z < np.inf
    if agent.has_spot:
        return x + dx, y + dy, to_z, 2 * LINE
    share, stride, to_z = 0.0, 0.5, z
    for _ in range(6):
        by_z = height_after(terrain, agent, x, y, z, x + (share + stride) * dx, y + (share + stride) * dy)
        if by_z < np.inf:
            share, to_z = share + stride, by_z
        stride /= 2
    return x + share * dx, y + share * dy, to_z, 12 * LINE


@inline
def _station(agent: Any, marshal: Any) -> tuple[float, float]:
    return marshal.x + agent.offset_x - marshal.offset_x, marshal.y + agent.offset_y - marshal.offset_y


@subroutine
def check_rank(terrain: Any, arrays: AgentArrays, row: int) -> int:
    """Decide whether a member can keep station. Returns the work."""
    agent = arrays.agents[ix(row)]
    marshal = arrays.agents[ix(agent.marshal)]
    (x, y), (way_x, way_y) = _station(agent, marshal), unit(marshal.aim_x - marshal.x, marshal.aim_y - marshal.y)
    far = min(_AHEAD * agent.radius, length(marshal.aim_x - marshal.x, marshal.aim_y - marshal.y))
    is_free = agent.marshal != row and agent.held < 4 and length(x - agent.x, y - agent.y) < _FARTHEST * agent.radius
    is_free = is_free and is_clear(terrain, agent, agent.x, agent.y, x, y)
    agent.is_in_rank = is_free and is_clear(terrain, agent, x, y, x + way_x * far, y + way_y * far)
    return LINE


@subroutine
def march(arrays: AgentArrays, row: int, seconds: float) -> None:
    """Change the velocity that a member wants, which is that of its own route, to what its formation needs."""
    agent = arrays.agents[ix(row)]
    marshal = arrays.agents[ix(agent.marshal)]
    is_same = marshal.marshal == agent.marshal and has_same_goal(marshal, agent)
    if not is_same or marshal.mode != GOING:
        agent.marshal, agent.is_in_rank, agent.due = NONE, False, 0.0
        return
    pace, lead = agent.pace * min(agent.march / agent.speed, 1.0), marshal.way - agent.way
    agent.is_in_rank &= is_level_with(arrays, agent, marshal.y, marshal.z)
    if agent.marshal == row:
        pace *= max(1 - max(agent.strain / agent.radius - _SLACK, 0.0) / (2 * _STRETCH), _SLOWEST)
        pace, agent.drag = pace * (1 - min(agent.drag, _MOST_DRAG)), 0.0
        agent.strain *= 1 - min(seconds * agent.pace / agent.radius / _CLOSING, 1.0)
    elif agent.is_in_rank:
        (x, y), (way_x, way_y) = _station(agent, marshal), unit(marshal.aim_x - marshal.x, marshal.aim_y - marshal.y)
        dx, dy, gain = x - agent.x, y - agent.y, min(pace / agent.radius / _CLOSING, 1 / seconds)
        if agent.is_vehicle:
            gain = min(gain, tempo(agent) / _CLOSING)
        agent.want_x, agent.want_y = marshal.vx + dx * gain, marshal.vy + dy * gain
        marshal.drag = max(marshal.drag, 1 - agent.pace * marshal.speed / (marshal.pace * marshal.march))
        marshal.strain, pace = max(marshal.strain, dx * way_x + dy * way_y), agent.pace
        agent.stall, agent.best = agent.stall * (agent.held > 1), agent.way
    else:
        marshal.strain = max(marshal.strain, min(-lead - agent.spread, _STRETCH * agent.radius))
        pace = pace * (0.75 if lead > agent.spread else 1.0) if lead > 0 else agent.pace
    wanted = length(agent.want_x, agent.want_y)
    if wanted > pace:
        agent.want_x, agent.want_y = agent.want_x * pace / wanted, agent.want_y * pace / wanted
