"""Taking a link, and taking turns at one."""

from typing import Any

import numpy as np

from ..runtime.compiler import inline, ix, subroutine
from .arrays import GOING, AgentArrays, could_touch, length
from .pairs import list_near
from .terrain import height_after, link_exit, pass_link
from .turns import can_make_way, go_first, make_way, take_priority

_ROOM = 0.95  # In sums of radii: how near another an agent may land


@inline
def _is_free(arrays: AgentArrays, rows: Any, row: int, x: float, y: float, z: float) -> bool:
    """Could the agent in a row land on a point without overlapping the agents in some other rows?"""
    agent = arrays.agents[ix(row)]
    for other_row in rows:
        other = arrays.agents[ix(other_row)]
        is_near = length(other.x - x, other.y - y) < _ROOM * (other.radius + agent.radius)
        if other_row != row and is_near and could_touch(agent, z, other):
            return False
    return True


@inline
def _clear_exit(arrays: AgentArrays, near: Any, row: int, x: float, y: float) -> None:
    """Have those who stand on the exit of an agent's link make way, if its priority is the older."""
    agent = arrays.agents[ix(row)]
    if not agent.has_priority:
        take_priority(arrays, agent, False)
    agent.unneeded = 0.0
    for other_row in near:
        other = arrays.agents[ix(other_row)]
        if other_row == row or length(other.x - x, other.y - y) >= other.radius + agent.radius:
            continue
        agent.blocker = other_row
        if other.priority == agent.priority:
            agent.futile = min(agent.futile, other.futile + 1)
            if other.waited:
                go_first(arrays, agent)
        if can_make_way(other, agent, other_row) and (other.waited or other.held > 1 or other.mode != GOING):
            make_way(other, agent, row)
        elif other.priority < agent.priority:
            agent.futile = 0.0


@subroutine
def take_link(terrain: Any, arrays: AgentArrays, row: int, index: int, landed: int) -> int:
    """Put an agent at or beside the exit of its link, if it is due and there is room.

    The first `landed` items of `arrays.nearby[1]` are those that have landed since the move. Returns their new number.
    """
    agent, just_landed = arrays.agents[ix(row)], arrays.nearby[1]
    is_due, x, y, z = link_exit(terrain, agent, index)
    agent.aside_x, agent.aside_y = x, y
    if not is_due or landed == len(just_landed):
        agent.futile = agent.stall = 0.0
        return landed
    near = arrays.nearby[0][: list_near(arrays, agent, x, y, z, 4 * agent.radius, arrays.nearby[0][:128])]
    for turn in range(9):
        to_x, to_y = x + ((turn + 1) % 3 - 1) * 2 * agent.radius, y + ((turn // 3 + 1) % 3 - 1) * 2 * agent.radius
        is_free = _is_free(arrays, near, row, to_x, to_y, z)
        is_free = is_free and _is_free(arrays, just_landed[:landed], row, to_x, to_y, z)
        to_z = height_after(terrain, agent, x, y, z, to_x, to_y) if is_free else np.inf
        if to_z < np.inf:
            pass_link(terrain, agent, index)
            agent.x, agent.y, agent.aim_x, agent.aim_y, agent.waited, agent.best = to_x, to_y, to_x, to_y, 0.0, np.inf
            agent.z, agent.aim_z, agent.due, just_landed[landed] = to_z, to_z, 0.0, row
            return landed + 1
    _clear_exit(arrays, near, row, x, y)
    return landed
