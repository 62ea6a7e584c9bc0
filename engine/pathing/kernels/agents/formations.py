"""Marching in formation.

One member, the *pacesetter*, follows its route at the pace of the slowest, and the rest keep their offsets from it.
A member that a wall parts from its station takes its own route, and falls in again once it can.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import inline, ix, subroutine
from .arrays import GOING, NONE, AgentArrays, has_same_goal, is_level_with, length, tempo, unit
from .terrain import height_after, is_clear

LINE = 8  # The work of checking a short line

# In radii
_AHEAD = 10.0  # How far beyond its station the way must be clear
_SLACK, _STRETCH = (
    1.0,
    12.0,
)  # How far behind a member may be before the pacesetter slows; and when that has halved its pace
_FARTHEST = 64.0  # From its station

_SLOWEST = 0.4  # Of the formation's pace
_MOST_SLOWDOWN = 0.75
_CLOSING = 3.0  # Beats in which a member makes up most of the way to its station


@inline
def _go_round(terrain: Any, agent: Any, x: float, y: float, z: float, dx: float, dy: float) -> float:
    """The height at the end of an offset that is walked straight or with one bend, as round a tree; or inf."""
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
    """A member's place, given the formation's middle, and the work. With no room there, it goes nearer the middle."""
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
def _station(agent: Any, pacesetter: Any) -> tuple[float, float]:
    return pacesetter.x + agent.offset_x - pacesetter.offset_x, pacesetter.y + agent.offset_y - pacesetter.offset_y


@subroutine
def check_rank(terrain: Any, arrays: AgentArrays, row: int) -> int:
    """Decide whether a member can keep station. Returns the work."""
    agent = arrays.agents[ix(row)]
    pacesetter = arrays.agents[ix(agent.pacesetter)]
    (x, y), (way_x, way_y) = (
        _station(agent, pacesetter),
        unit(pacesetter.aim_x - pacesetter.x, pacesetter.aim_y - pacesetter.y),
    )
    far = min(_AHEAD * agent.radius, length(pacesetter.aim_x - pacesetter.x, pacesetter.aim_y - pacesetter.y))
    is_free = agent.pacesetter != row and agent.held < 4 and length(x - agent.x, y - agent.y) < _FARTHEST * agent.radius
    is_free = is_free and is_clear(terrain, agent, agent.x, agent.y, x, y)
    agent.is_in_rank = is_free and is_clear(terrain, agent, x, y, x + way_x * far, y + way_y * far)
    return LINE


@subroutine
def march(arrays: AgentArrays, row: int, seconds: float) -> None:
    """Change the velocity that a member wants, which is that of its own route, to what its formation needs."""
    agent = arrays.agents[ix(row)]
    pacesetter = arrays.agents[ix(agent.pacesetter)]
    is_same = pacesetter.pacesetter == agent.pacesetter and has_same_goal(pacesetter, agent)
    if not is_same or pacesetter.mode != GOING:
        agent.pacesetter, agent.is_in_rank, agent.due = NONE, False, 0.0
        return
    pace, lead = agent.pace * min(agent.march / agent.speed, 1.0), pacesetter.way - agent.way
    agent.is_in_rank &= is_level_with(arrays, agent, pacesetter.y, pacesetter.z)
    if agent.pacesetter == row:
        pace *= max(1 - max(agent.straggle / agent.radius - _SLACK, 0.0) / (2 * _STRETCH), _SLOWEST)
        pace, agent.slowdown = pace * (1 - min(agent.slowdown, _MOST_SLOWDOWN)), 0.0
        agent.straggle *= 1 - min(seconds * agent.pace / agent.radius / _CLOSING, 1.0)
    elif agent.is_in_rank:
        (x, y), (way_x, way_y) = (
            _station(agent, pacesetter),
            unit(pacesetter.aim_x - pacesetter.x, pacesetter.aim_y - pacesetter.y),
        )
        dx, dy, gain = x - agent.x, y - agent.y, min(pace / agent.radius / _CLOSING, 1 / seconds)
        if agent.is_vehicle:
            gain = min(gain, tempo(agent) / _CLOSING)
        agent.want_x, agent.want_y = pacesetter.vx + dx * gain, pacesetter.vy + dy * gain
        pacesetter.slowdown = max(
            pacesetter.slowdown, 1 - agent.pace * pacesetter.speed / (pacesetter.pace * pacesetter.march)
        )
        pacesetter.straggle, pace = max(pacesetter.straggle, dx * way_x + dy * way_y), agent.pace
        agent.stall, agent.best = agent.stall * (agent.held > 1), agent.way
    else:
        pacesetter.straggle = max(pacesetter.straggle, min(-lead - agent.spread, _STRETCH * agent.radius))
        pace = pace * (0.75 if lead > agent.spread else 1.0) if lead > 0 else agent.pace
    wanted = length(agent.want_x, agent.want_y)
    if wanted > pace:
        agent.want_x, agent.want_y = agent.want_x * pace / wanted, agent.want_y * pace / wanted
