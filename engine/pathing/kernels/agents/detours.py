"""Weighing a jam against a detour. An agent draws a *barrier* across the jam, and its map finds a route round."""

from typing import Any

from ..runtime.compiler import subroutine
from .arrays import NONE, length, turned, unit
from .sidesteps import RAY, is_narrow_at, way_to_room
from .terrain import is_clear

_FIRST_DETOUR = 8.0  # Beats of delay
_LONGEST_QUEUE = 40.0  # Radii


@subroutine
def _set_barrier(terrain: Any, agent: Any, x: float, y: float, way_x: float, way_y: float) -> bool:
    """Make an agent's barrier the shortest line from wall to wall at or just past a point. False if there is none."""
    for size in range(3):
        half = (2 + 3 * size + size * size) * agent.radius
        for step in range(3):
            at_x, at_y = x + way_x * 2 * step * agent.radius, y + way_y * 2 * step * agent.radius
            if not is_clear(terrain, agent, x, y, at_x, at_y):
                break
            for tangent in (0.0, 0.27, -0.27):
                u, v = turned(-way_y * half, way_x * half, tangent)
                ends = at_x + u, at_y + v, at_x - u, at_y - v
                is_open = is_clear(terrain, agent, at_x, at_y, ends[0], ends[1])
                if not (is_open or is_clear(terrain, agent, at_x, at_y, ends[2], ends[3])):
                    agent.barrier[0], agent.barrier[1], agent.barrier[2], agent.barrier[3] = ends
                    return True
    return False


@subroutine
def weigh_detour(terrain: Any, agent: Any, planes: Any) -> int:
    """Once an agent has lost enough time, ask for a way round the narrows that hold it up. Returns the work."""
    if agent.delay < max(agent.patience, _FIRST_DETOUR) or agent.wants_detour or agent.is_settled or agent.waited:
        return 0
    dx, dy = agent.aim_x - agent.x, agent.aim_y - agent.y
    (x, y), far = unit(dx, dy), length(dx, dy)
    queue, agent.patience = 0.0, (1.25 if agent.giving_to == NONE else 1.0) * agent.delay + _FIRST_DETOUR
    if agent.giving_to == NONE and is_narrow_at(terrain, agent, agent.x, agent.y, x, y):  # Its column is behind it.
        return 4 * RAY
    ahead = min(far, 3 * agent.radius)
    agent.wants_detour = _set_barrier(terrain, agent, agent.x + x * ahead, agent.y + y * ahead, x, y)
    if not agent.wants_detour and far < _LONGEST_QUEUE * agent.radius and agent.beyond:
        onward_x, onward_y = agent.onward_x - agent.aim_x, agent.onward_y - agent.aim_y
        x, y = unit(onward_x, onward_y) if onward_x or onward_y else (x, y)
        queue, agent.wants_detour = far / agent.radius, _set_barrier(terrain, agent, agent.aim_x, agent.aim_y, x, y)
    # It expects to wait as long again, and for the half disc of those before it, or for the lane to clear.
    lane = way_to_room(terrain, agent, planes, x, y) if agent.wants_detour and agent.giving_to != NONE else 0
    agent.worth = (agent.delay + queue * queue / 2 + 2 * lane) * agent.radius
    return (60 + 6 * lane) * RAY
