"""What an agent does about being held up: it takes a priority, backs off, or leaves a lane to let another in."""

from typing import Any

import numpy as np

from ..runtime.compiler import inline, ix, subroutine
from .arrays import GOING, NONE, AgentArrays, length, shares_goal, unit
from .settling import HELD, STALLED, SWAP
from .sidesteps import RAY, choose_retreat, is_in_narrows, keep_heading, way_to_room
from .turns import TURN, drop_priority, go_first, line_of, take_priority

# In beats
_JAMMED = 300.0  # With no progress, after which an agent takes a priority for itself alone even where there is room
_FUTILE = 40.0  # After which a priority that moves nobody on is given up
_NEEDLESS = 12.0  # After which one that is not needed is, once there is room
_CORNERED = 8.0  # For which one that makes way is pressed against a dead end before it walks out of that
_DEFERENCE = 150.0  # For which one that has left a lane waits for the other to go back in, at most

_AT_HAND = 10.0  # Radii from its goal, within which one that is cornered must go away from that to get out
_GAIN = 4.0  # Radii by which it must have got nearer, or a priority that it gives up is a failure


@inline
def _is_out_of_order(arrays: AgentArrays, agent: Any, x: float, y: float) -> bool:
    """Has an agent, on its way back to its post in a direction, run into another whose post is not beyond its own?"""
    other = arrays.agents[ix(max(agent.blocker, 0))]
    dx, dy, apart = other.x - agent.x, other.y - agent.y, agent.radius + other.radius
    is_ahead = agent.blocker != NONE and dx * x + dy * y > 0 and length(dx, dy) < 1.5 * apart
    is_before = (other.post_x - agent.post_x) * x + (other.post_y - agent.post_y) * y < 0
    is_before &= not (shares_goal(agent) and shares_goal(other))  # A group has no order.
    is_before &= other.team == agent.team
    return is_ahead and is_before and agent.is_settled != 0 and other.is_settled != 0 and other.spread > 0


@inline
def _change_places(terrain: Any, arrays: AgentArrays, agent: Any, planes: Any, x: float, y: float) -> None:
    """Have an agent and the one before it leave their lane by its nearer end, and go back in the other order."""
    other = arrays.agents[ix(agent.blocker)]
    agent.returns = other.returns = 0
    ahead, behind = way_to_room(terrain, agent, planes, x, y), way_to_room(terrain, agent, planes, -x, -y)
    far = min(ahead, behind) * agent.radius
    if ahead > behind:
        agent, x, y, far = other, -x, -y, far + agent.radius + other.radius
    go_first(arrays, agent)
    agent.aside_x, agent.aside_y, agent.giving_to = x, y, NONE
    agent.is_escaping, agent.unneeded = True, -far / agent.radius


@subroutine
def update_priority(terrain: Any, arrays: AgentArrays, agent: Any, planes: Any) -> int:
    """Have an agent that is on its way take a priority, or give one up. Returns the work."""
    x, y = line_of(agent)
    if agent.returns > SWAP and _is_out_of_order(arrays, agent, x, y) and is_in_narrows(terrain, agent, x, y):
        _change_places(terrain, arrays, agent, planes, x, y)
        return 400 * RAY
    if not agent.has_priority:
        if agent.held > HELD or agent.stall > STALLED or agent.returns > SWAP:
            is_narrow = is_in_narrows(terrain, agent, x, y)
            if is_narrow or (agent.stall > _JAMMED and (agent.is_astray or not agent.is_settled)):
                take_priority(arrays, agent, is_narrow)
                agent.turn = 0.0 if is_narrow else TURN
            return 2 * RAY
    elif agent.futile > _FUTILE:
        if not agent.failures or agent.way < agent.noted_way - _GAIN * agent.radius:
            agent.failures, agent.noted_way = 1, agent.way
        else:  # With room at its sides, it has not yet found that there is no way past.
            other = arrays.agents[ix(max(agent.blocker, 0))]
            is_immovable = agent.blocker != NONE and (other.mode > GOING or other.team != agent.team)
            agent.failures += is_immovable or is_in_narrows(terrain, agent, x, y)
        agent.dropped_priority, agent.cooldown = agent.priority, 2.0
        drop_priority(agent)
    elif agent.unneeded > _NEEDLESS and not agent.waited:
        if not is_in_narrows(terrain, agent, x, y):
            drop_priority(agent)
        return 2 * RAY
    return 0


@subroutine
def retreat(terrain: Any, arrays: AgentArrays, row: int) -> int:
    """Choose a direction for an agent that makes way. One in a dead end must be let out first. Returns the work."""
    agent = arrays.agents[ix(row)]
    pusher = arrays.agents[ix(agent.giving_to)]
    if not choose_retreat(terrain, arrays, row) and agent.held > _CORNERED and not pusher.waited:
        go_first(arrays, agent)
        agent.aside_x, agent.aside_y = unit(pusher.x - agent.x, pusher.y - agent.y)
        agent.giving_to, agent.is_escaping = NONE, agent.is_settled or agent.way < _AT_HAND * agent.radius
    return 16 * RAY


@subroutine
def escape(terrain: Any, agent: Any, planes: Any) -> int:
    """Lead an agent on out of a dead end, until it has had room at its sides for a while. Returns the work."""
    keep_heading(terrain, agent, planes)
    is_narrow = is_in_narrows(terrain, agent, agent.aside_x, agent.aside_y)
    agent.unneeded = min(agent.unneeded + (agent.held < 1), 0.0 if is_narrow else np.inf)
    agent.futile = agent.futile + 1 if agent.held > 4 else 0.0
    if agent.unneeded > 5 or agent.futile > _FUTILE:
        agent.due, agent.best, agent.deference = 0.0, np.inf, _DEFERENCE * (agent.unneeded > 5)
        drop_priority(agent)
    return 6 * RAY
