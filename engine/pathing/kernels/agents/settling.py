"""When an agent comes to rest, and when it goes back to where it rested.

One that is pushed off its post waits until the way is calm. If it went back at once, ranks of them would be a wall.
"""

from typing import Any

from ..runtime.compiler import inline
from .arrays import (
    GOING,
    HOLDER,
    MATE,
    NEWCOMER,
    NONE,
    PASSER,
    RESTING,
    RETURNER,
    RIVAL,
    AgentArrays,
    destination,
    length,
    set_out,
)
from .guidance import gap_to_leader

STUCK_AFTER = 40.0  # Beats with no progress
_PROGRESS, _THERE, _BLOCKED = 0.5, 1e-4, 0.3  # Radii. The last will do if others leave no room.
_DISPLACED, _STRAYED, _FAR = 0.1, 1.5, 6.0  # Radii from its post: it goes back; rejoins its group; needs a route
_HOPELESS = 400.0  # Beats with no progress, after which it counts as cut off
_CALM = 4.0  # Beats since anyone pushed past
_BY_MATES, _BY_RIVAL = 3.0, 6.0  # Beats for which it goes on trying
_MOST_RETURNS = 12  # With nobody passing, after which it stays where it is


@inline
def _is_in_group(agent: Any) -> bool:
    return agent.spread > 1.25 * agent.radius and not (agent.offset_x or agent.offset_y)


@inline
def _may_give_up(agent: Any) -> bool:
    """May an agent settle where it is? One that has reached a spot of its own must be close to that."""
    near, x, y = _STRAYED * agent.radius, agent.place_x, agent.place_y
    has_spot = agent.spread > 0 and not _is_in_group(agent) and length(agent.post_x - x, agent.post_y - y) < near
    return not has_spot or length(agent.x - x, agent.y - y) < near


@inline
def _is_near_enough(arrays: AgentArrays, agent: Any) -> bool:
    if agent.leader != NONE:
        return gap_to_leader(arrays, agent) <= 0.02 * agent.radius
    return agent.within > 0 and length(agent.goal_x - agent.x, agent.goal_y - agent.y) <= agent.within


@inline
def _has_arrived(arrays: AgentArrays, agent: Any, meets: int) -> bool:
    x, y = destination(agent)
    far = length(x - agent.x, y - agent.y)
    if far <= _THERE * agent.radius or (meets & RIVAL and agent.stall > _BY_RIVAL):
        return True
    if meets and far < _BLOCKED * agent.radius and agent.stall > 2 * _BY_RIVAL:
        return True
    if agent.is_settled:
        return agent.stall > 2 * STUCK_AFTER and _may_give_up(agent)
    if meets & NEWCOMER and agent.way < agent.radius:
        return True
    patience = _BY_MATES if agent.way < 3 * agent.spread + 12 * agent.radius else 8 * _BY_MATES
    if meets & MATE and (agent.stall > patience or max(far, agent.way / 1.5) < agent.spread):
        return True
    return _is_near_enough(arrays, agent)


@inline
def _stay(agent: Any, meets: int, beats: float) -> None:
    far = length(agent.x - agent.post_x, agent.y - agent.post_y) / agent.radius
    agent.stall = 0.0 if meets & (PASSER | RETURNER) else agent.stall + beats
    is_crowded_out = meets & (NEWCOMER | RIVAL) and (agent.stall > _CALM or not _is_in_group(agent))
    is_weary = agent.returns >= _MOST_RETURNS * (1 if _may_give_up(agent) else 5)
    if is_crowded_out or agent.leader != NONE or is_weary:
        agent.post_x, agent.post_y = agent.x, agent.y
    elif far > (_STRAYED if _is_in_group(agent) else _DISPLACED):
        agent.is_waiting = agent.stall <= _CALM
        if not agent.is_waiting:
            agent.is_settled, agent.returns = not _is_in_group(agent), agent.returns + 1
            set_out(agent)
        return
    agent.is_waiting = False


@inline
def _go_on(arrays: AgentArrays, agent: Any, meets: int, seconds: float) -> None:
    walked = agent.pace * seconds
    agent.due, agent.waited = agent.due - walked, agent.waited + seconds * (agent.waited > 0)
    if agent.way < agent.best - _PROGRESS * agent.radius:
        agent.best, agent.stall = agent.way, 0.0
    elif not agent.is_waiting:
        agent.stall += walked / agent.radius
    agent.is_astray |= agent.is_settled and (agent.way > _FAR * agent.radius or agent.stall > 3 * _BY_RIVAL)
    is_barred = agent.stall > (2 * STUCK_AFTER if meets & HOLDER else _HOPELESS)
    agent.is_cut_off |= is_barred and agent.spread > 0
    if is_barred or _has_arrived(arrays, agent, meets):
        agent.mode, agent.is_settled, agent.is_astray, agent.is_waiting = RESTING, True, False, False
        agent.post_x, agent.post_y, agent.stall = agent.x, agent.y, _CALM
    elif meets & (PASSER | RETURNER) and agent.way < agent.radius * (2 if agent.is_settled else 1):
        agent.post_x, agent.post_y = destination(agent)
        agent.mode, agent.is_settled, agent.is_astray, agent.is_waiting, agent.stall = RESTING, True, False, True, 0.0


@inline
def settle(arrays: AgentArrays, agent: Any, meets: int, seconds: float) -> None:
    """Let an agent come to rest, or set out again, after its move."""
    if meets & PASSER:
        agent.returns = 0
    if agent.mode == RESTING and not agent.is_buried:
        _stay(agent, meets, seconds * agent.pace / agent.radius)
    elif agent.mode == GOING and not (agent.is_new or agent.is_buried):
        _go_on(arrays, agent, meets, seconds)
