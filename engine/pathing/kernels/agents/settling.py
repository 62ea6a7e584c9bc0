"""When an agent comes to rest, and when it sets out again.

One that is pushed off its post waits until others have passed. If all went back at once, they would form a wall.
"""

from typing import Any

from ..runtime.compiler import inline, ix, subroutine
from .arrays import (
    ANYBODY,
    FAR,
    FIRM,
    GOING,
    IN_PLACE,
    MATE,
    NEWCOMER,
    NONE,
    PASSER,
    PLACED,
    POINT,
    QUEUING,
    RANGE,
    RESTING,
    RETURNER,
    RIVAL,
    WALL,
    AgentArrays,
    depth_of,
    destination,
    destination_height,
    is_in_range,
    is_level_with,
    is_rolling,
    length,
    must_go_round,
    set_out,
    shares_goal,
    shortfall,
    start_afresh,
)
from .floors import are_level
from .turns import drop_priority

# In beats
STUCK_AFTER = 40.0  # With no progress
HELD, STALLED = 2.0, 10.0  # All but stopped, or with no progress, after which it needs a priority
_HOPELESS = 600.0  # With no progress, after which it is barred unless its column is moving
_UNDISTURBED = 4.0  # Since anyone pushed past
_BY_MATES, _BY_RIVAL, _FOR_PLACE = 3.0, 6.0, 48.0  # For which it goes on trying

# In radii
IN_SIGHT = 8.0  # From its zone, at which it looks for a place
_PROGRESS, _THERE, _BLOCKED = 0.5, 1e-4, 0.3  # The last will do if others leave no room.
_PARKED = 0.05  # Within this a vehicle that has stopped does not turn round again.
_DISPLACED, _STRAYED, _FAR = 0.1, 1.5, 6.0  # From its post: it goes back; rejoins its group; needs a route
_CLOSE = 0.4  # From a spot of its own, within which it may settle in a press
_GONE = 4.0  # Between its rim and that of one which no longer bars its way

SWAP = 1  # How often one in a lane sets out for its post before it changes places with another that is in its way
MOST_FAILURES = 4  # After which it is barred
_MOST_RETRIES = 2
_MOST_RETURNS = 12  # With nobody passing, after which it stays where it is


@inline
def _is_in_group(agent: Any) -> bool:
    """Does an agent share its goal, with no spot of its own there?"""
    return shares_goal(agent) and not agent.has_spot and agent.stage != IN_PLACE


@inline
def _may_give_up(agent: Any, x: float, y: float) -> bool:
    """May an agent settle on a point? One that has a spot to itself must be close to that."""
    is_shared = agent.has_rival or _is_in_group(agent) or agent.has_spot or agent.goal_kind != POINT or agent.within > 0
    return is_shared or not agent.spread or length(x - agent.place_x, y - agent.place_y) < _CLOSE * agent.radius


@inline
def _has_arrived(arrays: AgentArrays, agent: Any, meets: int) -> bool:
    """Has an agent got as near as it is going to?"""
    if agent.goal_kind == RANGE and is_in_range(arrays, agent):
        is_deep = shortfall(arrays, agent) <= -0.999 * depth_of(agent) or not depth_of(agent)
        return (is_deep or agent.held > 1 or agent.way < _THERE * agent.radius) and not _is_led(arrays, agent)
    x, y = destination(agent)
    if not are_level(arrays.scene[0].pitch, agent.y, y):
        return False
    is_level = is_level_with(arrays, agent, y, destination_height(agent))
    if agent.stage == PLACED and not agent.is_settled:
        is_shut_out = agent.stall > _FOR_PLACE and meets & (MATE | FIRM) != 0
        return is_shut_out or (agent.goal_kind == WALL and is_level and _is_on_place(agent, meets))
    far = max(length(x - agent.x, y - agent.y), 0.0 if is_level else max(agent.way, agent.radius))
    if far <= (_PARKED if agent.is_vehicle and not is_rolling(agent) else _THERE) * agent.radius or (
        meets & RIVAL and agent.stall > _BY_RIVAL
    ):
        return not _is_led(arrays, agent)
    if meets & ANYBODY and far < _BLOCKED * agent.radius and agent.stall > 2 * _BY_RIVAL:
        return True
    if agent.is_settled and meets & MATE and agent.has_spot and agent.stall > _BY_MATES:
        return True
    if agent.is_settled:
        is_weary = agent.stall > (STUCK_AFTER / 2 if agent.has_spot else 2 * STUCK_AFTER)
        return is_weary and _may_give_up(agent, agent.x, agent.y)
    if meets & NEWCOMER and agent.way < agent.radius:
        return True
    patience = _BY_MATES if agent.way < 3 * agent.spread + 12 * agent.radius and not agent.has_spot else 8 * _BY_MATES
    is_inside = max(far, agent.way / 1.5) < agent.spread and not agent.has_spot and agent.goal_kind == POINT
    if meets & MATE and (agent.stall > patience or is_inside):
        return not _is_led(arrays, agent)
    return agent.goal_kind == POINT and agent.within > 0 and is_in_range(arrays, agent)


@inline
def _is_on_place(agent: Any, meets: int) -> bool:
    near = _BLOCKED if meets & ANYBODY and agent.held > 1 else _THERE
    return length(agent.place_x - agent.x, agent.place_y - agent.y) <= near * agent.radius


@inline
def _is_led(arrays: AgentArrays, agent: Any) -> bool:
    """Is a follower's leader walking away from it? It then keeps pace, where it would otherwise stop and start."""
    if agent.leader == NONE:
        return False
    leader = arrays.agents[ix(agent.leader)]
    return leader.want_x * (leader.x - agent.x) + leader.want_y * (leader.y - agent.y) > 0 and leader.held < HELD


@inline
def _rest(arrays: AgentArrays, agent: Any, meets: int) -> None:
    """Bring an agent to rest where it stands, and note whether it has a place there or queues for one."""
    if agent.goal_kind == RANGE:
        is_met = is_in_range(arrays, agent)
        agent.stage = IN_PLACE if is_met else PLACED if agent.stage == PLACED else QUEUING
        agent.is_cut_off &= not is_met
    elif agent.goal_kind == WALL and agent.stage != IN_PLACE:
        is_met = length(agent.place_x - agent.x, agent.place_y - agent.y) <= _BLOCKED * agent.radius
        agent.stage = (IN_PLACE if is_met else PLACED) if agent.stage == PLACED else QUEUING
    elif _is_in_group(agent) and not agent.is_settled:
        agent.stage, agent.noted_way = QUEUING if agent.way > agent.spread + agent.radius else FAR, agent.way
    agent.mode, agent.is_settled, agent.is_astray, agent.is_waiting, agent.side = RESTING, True, False, False, 0
    agent.post_x, agent.post_y, agent.stall, agent.pacesetter, agent.is_in_rank = (
        agent.x,
        agent.y,
        _UNDISTURBED,
        NONE,
        False,
    )
    agent.waited = agent.wants_detour = agent.cooldown = 0
    agent.is_braking, agent.met = is_rolling(agent), meets  # It may make decisions before its next move.
    agent.has_been_there |= agent.goal_kind == POINT and not agent.is_barred
    drop_priority(agent)


@subroutine
def _stay_barred(arrays: AgentArrays, agent: Any) -> None:
    """Have a barred agent try again once its blocker has gone, or a few times once that has come to rest."""
    other = arrays.agents[ix(max(agent.blocker, 0))]
    is_gone = length(other.x - agent.x, other.y - agent.y) > other.radius + (1 + _GONE) * agent.radius
    may_retry = agent.retries < _MOST_RETRIES and not (
        must_go_round(agent, other) or other.is_barred or other.mode == GOING
    )
    agent.is_waiting = agent.blocker != NONE and may_retry
    if agent.blocker != NONE and (is_gone or (may_retry and agent.stall > STUCK_AFTER)):
        start_afresh(agent)
        agent.retries, agent.returns, agent.failures = agent.retries + (not is_gone), 0, MOST_FAILURES // 2


@inline
def _stay(arrays: AgentArrays, agent: Any, meets: int, beats: float) -> None:
    """Decide whether one at rest goes back to its post, moves its post to where it stands, or sets out again."""
    if agent.is_braking:  # It rests where its brakes leave it.
        agent.post_x, agent.post_y, agent.is_braking = agent.x, agent.y, is_rolling(agent) and agent.giving_to == NONE
    if not (agent.is_barred or _may_give_up(agent, agent.post_x, agent.post_y)):
        agent.post_x, agent.post_y = agent.place_x, agent.place_y
    is_pushed = meets & (PASSER | RETURNER) or agent.giving_to != NONE or agent.is_escaping or agent.is_shoved
    far = length(agent.x - agent.post_x, agent.y - agent.post_y) / agent.radius
    agent.stall, agent.cooldown = (
        (0.0, min(agent.cooldown, 1.0)) if is_pushed else (agent.stall + beats, agent.cooldown)
    )
    is_crowded_out = meets & (NEWCOMER | RIVAL) and (agent.stall > _UNDISTURBED or not _is_in_group(agent))
    is_crowded_out = is_crowded_out or (meets & RETURNER != 0 and not meets & PASSER and _is_in_group(agent))
    is_crowded_out = is_crowded_out and agent.stage != IN_PLACE
    is_weary = agent.returns >= _MOST_RETURNS * (1 if _may_give_up(agent, agent.x, agent.y) else 5)
    agent.is_waiting, agent.cooldown, agent.met = False, agent.cooldown * (agent.met & ~meets == 0), meets
    if agent.is_barred:
        agent.post_x, agent.post_y = agent.x, agent.y
        _stay_barred(arrays, agent)
    elif agent.goal_kind == RANGE:
        agent.post_x, agent.post_y = agent.x, agent.y
        if is_in_range(arrays, agent):
            agent.stage, agent.is_cut_off = IN_PLACE, False
        elif agent.stage == IN_PLACE:
            agent.is_waiting = agent.giving_to != NONE or agent.is_escaping or agent.is_shoved
            if not agent.is_waiting:
                start_afresh(agent)
    elif is_crowded_out or is_weary or (agent.march and not agent.has_spot) or agent.stage in (PLACED, QUEUING):
        agent.is_barred = is_weary and not _may_give_up(agent, agent.x, agent.y)
        if far and agent.goal_kind == POINT and _is_in_group(agent):
            away = length(agent.place_x - agent.x, agent.place_y - agent.y)
            if away > agent.spread + agent.radius:
                agent.stage, agent.noted_way, agent.cooldown = QUEUING, max(agent.noted_way, away), 0.0
        agent.post_x, agent.post_y = agent.x, agent.y
    elif far > (_STRAYED if _is_in_group(agent) else _DISPLACED):
        agent.is_waiting = agent.stall <= (_UNDISTURBED if far < _FAR else 5 * _UNDISTURBED)
        if not agent.is_waiting:
            agent.is_settled, agent.returns = not _is_in_group(agent), agent.returns + 1
            set_out(agent)


@inline
def _note_progress(agent: Any, beats: float) -> None:
    """Bring up to date the timers of an agent that is on its way."""
    is_moved_on = agent.way < agent.best - _PROGRESS * agent.radius
    if is_moved_on:
        agent.best, agent.stall = agent.way, 0.0
    elif not agent.is_waiting:
        agent.stall += beats / 4 if agent.side and not agent.held else beats
    if agent.has_priority and not agent.is_escaping:
        is_idle = is_moved_on or agent.giving_to != NONE or agent.is_waiting or (agent.side and not agent.held)
        agent.futile = 0.0 if is_idle else agent.futile + beats * (1.0 if agent.held > 1 else 0.25)
        agent.turn += beats * (agent.giving_to == NONE and agent.held < HELD)
        agent.unneeded = 0.0 if agent.held > HELD or agent.giving_to != NONE else agent.unneeded + beats
    if agent.held > 1 or agent.giving_to != NONE or agent.stall > HELD:
        agent.delay += beats
    elif agent.delay:
        agent.delay, agent.patience = max(agent.delay - beats, 0.0), max(agent.patience - beats, 0.0)


@inline
def _go_on(arrays: AgentArrays, agent: Any, meets: int, seconds: float, beats: float) -> None:
    walked = agent.pace * seconds
    agent.due, agent.waited = agent.due - walked, agent.waited + seconds * (agent.waited > 0)
    _note_progress(agent, beats)
    agent.is_astray |= agent.is_settled and (agent.way > _FAR * agent.radius or agent.stall > 3 * _BY_RIVAL)
    if agent.giving_to != NONE or agent.is_escaping or agent.is_shoved:
        return
    if agent.has_spot and meets & (MATE | NEWCOMER) and agent.held > HELD:  # Those with no room have taken its own.
        agent.has_spot = False
    if not (meets & ANYBODY or agent.goal_kind != POINT or agent.way < agent.radius or agent.stall or agent.within):
        return
    is_hopeless = agent.stall > (2 * STUCK_AFTER if meets & FIRM and agent.goal_kind == POINT else _HOPELESS)
    is_barred = agent.failures >= MOST_FAILURES or (
        is_hopeless and (agent.futile > _UNDISTURBED or not agent.has_priority)
    )
    if is_barred or _has_arrived(arrays, agent, meets):
        agent.is_barred = is_barred and agent.spread > 0
        _rest(arrays, agent, meets)
    elif (
        meets & (PASSER | RETURNER)
        and agent.goal_kind == POINT
        and agent.way < agent.radius * (2 if agent.is_settled else 1)
    ):
        x, y = destination(agent)
        _rest(arrays, agent, meets)
        agent.post_x, agent.post_y, agent.is_waiting, agent.stall, agent.is_braking = x, y, True, 0.0, False


@inline
def settle(arrays: AgentArrays, agent: Any, meets: int, seconds: float, beats: float) -> None:
    """Let an agent come to rest, or set out again, after its move."""
    agent.cooldown = max(agent.cooldown - beats, 0.0)
    agent.has_rival |= meets & (RIVAL | NEWCOMER | MATE) != 0
    if meets & PASSER:
        agent.returns = agent.closings = 0
    if agent.mode == RESTING and not agent.is_buried:
        _stay(arrays, agent, meets, beats)
    elif agent.mode == GOING and not (agent.is_new or agent.is_buried):
        _go_on(arrays, agent, meets, seconds, beats)
    is_at_wall = agent.goal_kind == WALL and agent.within > 0 and agent.stage == IN_PLACE
    if is_at_wall and length(agent.post_x - agent.place_x, agent.post_y - agent.place_y) > _CLOSE * agent.radius:
        agent.stage = PLACED  # It has been pushed from the wall and has given up going back, so it is out of range.


@inline
def is_expectant(agent: Any) -> bool:
    """Is an agent at rest, but about to look again for a place?"""
    return (agent.stage == QUEUING or agent.stage == PLACED) and max(agent.stall, agent.cooldown) < STUCK_AFTER


@inline
def needs_decision(arrays: AgentArrays, agent: Any, meets: int) -> bool:
    """Has an agent anything for `decisions.py` to decide?"""
    if agent.is_new or agent.is_buried or agent.mode > GOING:
        return False
    if agent.giving_to != NONE or agent.has_priority or FAR < agent.stage < IN_PLACE:
        return True
    if agent.mode != GOING:
        return False
    reach = agent.zone + IN_SIGHT * agent.radius if agent.goal_kind != POINT else 0.0
    is_near = reach > 0 and length(agent.goal_x - agent.x, agent.goal_y - agent.y) < reach
    if is_near and is_level_with(arrays, agent, agent.goal_y, agent.goal_z):
        return True
    is_held = agent.held > (0.0 if meets & FIRM else HELD) or agent.stall > STALLED or agent.returns > SWAP
    return is_held or agent.side != 0 or agent.waited > 0 or agent.pacesetter != NONE
