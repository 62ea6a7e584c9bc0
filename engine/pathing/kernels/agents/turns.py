"""Right of way, by which agents take turns where they cannot pass each other.

An agent that is held up takes a *priority*, which is a time stamp, and the oldest goes first. It shares that with those
that go the same way, so a column moves as one. Any other in its way backs off, and has those behind it do the same:
this is the priority inheritance that crowds use. A priority that moves nobody on is given up, and then the other side
has the oldest.
"""

from typing import Any

from ..planning.arrays import scrambled
from ..runtime.compiler import inline, ix, subroutine
from .arrays import (
    GOING,
    HOLDING,
    NO_PRIORITY,
    NONE,
    POINT,
    RESTING,
    STEERING,
    AgentArrays,
    has_same_goal,
    length,
    unit,
)

# In beats
TURN = 240.0  # After so long in use a priority is shared no further, or a stream would keep the way for ever.
_HOP = 1.0  # What a report of progress ages by, from one agent to the next
_HEAD_START = 16.0  # The head start of an agent that is already in a narrow place
_LAST = 600.0  # The handicap of one that is only going back to where it has been
_ARCHED = 5.0  # How long two lean together in a gap before one steps back
_TIED = 10.0  # How long one is held up by another with the same priority before that one loses it

_LONGEST_CHAIN = 200  # A longer one is a loop.
_SAME_WAY = 0.5  # The cosine of the angle between two routes
CLEARANCE = 1.1  # In sums of radii: how far from another's line an agent is out of its way
_OUT_OF_MIND = 6.0  # Radii between rims, beyond which none makes way


@inline
def take_priority(arrays: AgentArrays, agent: Any, is_in_narrows: bool) -> None:
    beat = agent.radius / agent.speed
    early = _HEAD_START * is_in_narrows + scrambled(arrays.seed, agent.id, agent.failures, 2)
    agent.priority = arrays.scene[0].clock + (_HEAD_START - early + _LAST * agent.has_been_there) * beat
    agent.has_priority, agent.turn, agent.futile, agent.unneeded = True, 0.0, 0.0, 0.0


@inline
def go_first(arrays: AgentArrays, agent: Any) -> None:
    """Give an agent a priority that outranks all so far."""
    beat = agent.radius / agent.speed
    agent.priority = -arrays.scene[0].clock - 1e-3 * beat * scrambled(arrays.seed, agent.id, 0, 2)
    agent.has_priority, agent.turn, agent.futile, agent.unneeded, agent.held = True, 0.0, 0.0, 0.0, 0.0


@inline
def drop_priority(agent: Any) -> None:
    agent.has_priority, agent.is_escaping, agent.priority = False, False, NO_PRIORITY


@inline
def rank_of(agent: Any) -> float:
    """The priority with which an agent now moves: its own, or the one that it makes way for."""
    return agent.outranked if agent.giving_to != NONE else agent.priority


@inline
def line_of(agent: Any) -> tuple[float, float]:
    """The direction in which an agent needs others to make way."""
    if agent.giving_to != NONE or agent.is_escaping or agent.side:
        return agent.aside_x, agent.aside_y
    return unit(agent.aim_x - agent.x, agent.aim_y - agent.y)


@inline
def is_at_link(pusher: Any) -> bool:
    return pusher.waited > 0 and pusher.giving_to == NONE


@inline
def bearing_from(pusher: Any, agent: Any) -> tuple[float, float, float, float]:
    """The vector to an agent from the one that it makes way for, or from that one's link's exit; and its line."""
    if is_at_link(pusher):
        dx, dy = agent.x - pusher.aside_x, agent.y - pusher.aside_y
        x, y = unit(dx, dy)
        return dx, dy, x, y
    x, y = line_of(pusher)
    return agent.x - pusher.x, agent.y - pusher.y, x, y


@inline
def can_make_way(agent: Any, pusher: Any, row: int) -> bool:
    """Would an agent, which is in this row, back off for another?"""
    is_bound = agent.mode == HOLDING or agent.mode == STEERING or agent.is_buried or pusher.leader == row
    is_bound = is_bound or agent.team != pusher.team
    is_idling = agent.giving_to != NONE and pusher.giving_to != row and not (agent.want_x or agent.want_y)
    return not is_bound and (rank_of(pusher) < rank_of(agent) or (is_idling and rank_of(pusher) == agent.outranked))


@inline
def make_way(agent: Any, pusher: Any, row: int) -> None:
    """Have an agent back off for another, which is in this row."""
    _, _, agent.aside_x, agent.aside_y = bearing_from(pusher, agent)
    agent.giving_to, agent.outranked, agent.cooldown, agent.side, agent.waited = row, rank_of(pusher), 0.0, 0, 0.0
    agent.tier = 0
    if agent.is_escaping:
        drop_priority(agent)


@inline
def _stop_making_way(agent: Any) -> None:
    agent.giving_to, agent.futile, agent.due, agent.best = NONE, 0.0, 0.0, agent.way


@inline
def _agreement(one: Any, other: Any, x: float, y: float, to_x: float, to_y: float) -> float:
    """The cosine of the angle between the ways from two agents to a point each."""
    (x, y), (u, v) = unit(x - one.x, y - one.y), unit(to_x - other.x, to_y - other.y)
    return x * u + y * v


@inline
def _compare_ways(one: Any, other: Any) -> tuple[bool, bool]:
    """Are two agents in one column? And do they go alike for now, so that neither need make way?"""
    if one.is_escaping or other.is_escaping:
        return False, False
    is_mate = one.spread > 0 and has_same_goal(one, other)
    is_mate &= (
        one.goal_kind == POINT and not other.is_barred and not (one.has_spot and other.has_spot and other.is_settled)
    )
    if one.mode != GOING or other.mode != GOING or one.is_waiting or other.is_waiting:
        return False, is_mate
    is_mate &= min(one.way, other.way) < 1.5 * one.spread + 4 * one.radius  # Farther off, one may be on a detour.
    is_column = _agreement(one, other, one.onward_x, one.onward_y, other.onward_x, other.onward_y) > _SAME_WAY
    return is_column, is_mate or is_column or _agreement(
        one, other, one.aim_x, one.aim_y, other.aim_x, other.aim_y
    ) > _SAME_WAY


@inline
def _is_wedged(pusher: Any, dx: float, dy: float) -> bool:
    """Is an agent held up by another, at (dx, dy) from it, that lies toward the next bend of its route?"""
    is_free = pusher.giving_to == NONE and not pusher.is_escaping
    return is_free and pusher.held > 1 and dx * (pusher.onward_x - pusher.x) + dy * (pusher.onward_y - pusher.y) > 0


@inline
def _is_in_way(pusher: Any, agent: Any) -> bool:
    dx, dy, x, y = bearing_from(pusher, agent)
    apart = pusher.radius + agent.radius
    return (dx * x + dy * y > 0.3 * apart and abs(dx * y - dy * x) < apart) or _is_wedged(pusher, dx, dy)


@inline
def _may_join(agent: Any, holder: Any) -> bool:
    """May an agent take the priority of another in its column? Never one that it has given up, or has made way for."""
    is_new = (
        holder.priority < agent.priority
        and holder.priority != agent.dropped_priority
        and holder.priority != agent.outranked
    )
    return is_new and holder.turn < TURN and (holder.has_been_there or not agent.has_been_there)


@inline
def _lean_together(one: Any, other: Any) -> bool:
    """Are two stuck side by side in the mouth of a gap, each walking into the other? The first must be nearer."""
    dx, dy, (x, y), (u, v) = other.x - one.x, other.y - one.y, line_of(one), line_of(other)
    is_stuck = min(one.held, other.held) > _ARCHED
    is_stuck &= length(one.aim_x - one.x, one.aim_y - one.y) <= length(one.aim_x - other.x, one.aim_y - other.y)
    return is_stuck and one.giving_to == other.giving_to == NONE and dx * x + dy * y > 0 > dx * u + dy * v


@inline
def _expel(agent: Any) -> None:
    """Take the priority from an agent that stands in the way of others who share it."""
    agent.dropped_priority = agent.priority
    drop_priority(agent)


@inline
def _press(arrays: AgentArrays, row: int, other_row: int) -> None:
    """Let one agent bring its right of way to bear on another that it touches."""
    agent, other = arrays.agents[ix(row)], arrays.agents[ix(other_row)]
    if rank_of(agent) == NO_PRIORITY:
        return
    is_in_way, (is_column, is_alike) = _is_in_way(agent, other), _compare_ways(agent, other)
    if is_in_way and agent.giving_to == NONE:
        agent.blocker = other_row
    if agent.team != other.team:
        return
    if is_column and _may_join(other, agent):
        other.has_priority, other.priority, other.turn, other.futile = True, agent.priority, agent.turn, agent.futile
        other.unneeded = 0.0
    if is_alike and other.priority == agent.priority and _lean_together(agent, other):
        agent.held = 0.0
        drop_priority(other)
        make_way(other, agent, row)
    if agent.has_priority and other.priority == agent.priority:
        other.futile = min(other.futile, agent.futile + _HOP)
        if is_in_way and not is_alike and agent.giving_to == NONE and agent.held > _TIED:
            _expel(other)
    if (
        is_in_way
        and agent.giving_to not in (NONE, other_row)
        and agent.outranked == other.priority
        and agent.held > _TIED
    ):
        _expel(other)
    if is_in_way and (agent.giving_to != NONE or not is_alike) and can_make_way(other, agent, other_row):
        agent.unneeded = min(agent.unneeded, 0.0)
        if agent.giving_to != NONE or agent.held > 0.5 or other.mode != RESTING or agent.is_settled:
            make_way(other, agent, row)


@subroutine
def settle_right_of_way(arrays: AgentArrays, one: int, other: int) -> None:
    """Deal with a contact between the agents in two rows."""
    _press(arrays, one, other)
    _press(arrays, other, one)


@subroutine
def back_off(arrays: AgentArrays, agent: Any) -> None:
    """Set the velocity of one that makes way: just enough to keep ahead, and none once it is clear."""
    pusher = arrays.agents[ix(agent.giving_to)]
    (dx, dy, x, y), apart = bearing_from(pusher, agent), agent.radius + pusher.radius
    gap, is_passing = length(dx, dy) - apart, pusher.mode == GOING or pusher.giving_to != NONE or pusher.is_escaping
    agent.tier = 0 if pusher.giving_to == NONE else min(pusher.tier + 1, _LONGEST_CHAIN)
    is_due = is_passing and agent.tier < _LONGEST_CHAIN and rank_of(pusher) <= agent.outranked < agent.priority
    is_wedged = gap < agent.radius and _is_wedged(pusher, dx, dy)
    if not is_due or (dx * x + dy * y < -0.3 * apart and not is_wedged) or gap > _OUT_OF_MIND * agent.radius:
        _stop_making_way(agent)
        return
    urge = (
        min(max(1.5 - gap / agent.radius, 0.0), 1.0) if abs(dx * y - dy * x) < CLEARANCE * apart or is_wedged else 0.0
    )
    agent.want_x, agent.want_y = agent.aside_x * urge * agent.pace, agent.aside_y * urge * agent.pace


@subroutine
def defer(arrays: AgentArrays, agent: Any, beats: float) -> None:
    """Keep one that has left a lane out of it, until the other that it changes places with has gone back in."""
    other = arrays.agents[ix(max(agent.blocker, 0))]
    is_due = agent.blocker != NONE and (other.mode == GOING or other.is_waiting) and not other.deference
    is_gone = length(other.x - agent.x, other.y - agent.y) > 16 * (agent.radius + other.radius)
    agent.deference = max(agent.deference - beats, 0.0) if is_due and not is_gone else 0.0
    agent.want_x = agent.want_y = agent.stall = 0.0
