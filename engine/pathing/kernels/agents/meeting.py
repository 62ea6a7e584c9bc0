"""What two agents that are near each other do about it: swerve while there is time, and note a contact if there is not.

A swerve is at right angles to the way that they close, so it never stops them (after Weiss and others, 2017).
"""

from typing import Any

import numpy as np

from ..runtime.compiler import inline, ix, subroutine
from .arrays import (
    ANYBODY,
    FIRM,
    GOING,
    HOLDING,
    HOSTILE,
    MATE,
    NEWCOMER,
    PASSER,
    POINT,
    RETURNER,
    RIVAL,
    SLOP,
    STEERING,
    AgentArrays,
    could_touch,
    destination,
    destination_height,
    has_same_goal,
    length,
    must_go_round,
    shares_goal,
)

NEIGHBOUR_GAP = 5.0  # Radii between rims

# In sums of two radii
_PASSING_GAP = 1.15  # How far apart they try to pass
_KEEP_RIGHT = 0.5  # How far to the wrong side two that meet head on may be, and still both turn right
_SIDE_ROOM, _TOUCH = 1.6, 1.08
_CLASH = 0.95  # Two posts that are nearer cannot both be kept.

_WARY = 16  # Beats for which one that has met an oncomer keeps right
_SPREADING = 0.3  # Of its pace
_REAR = 6.0  # How much more readily the one behind gives way. A queue then puts little weight on its head.
_EASE = 0.5  # The share of their longest moves by which an overlap lessens


@inline
def _gives(one: Any, other: Any, dx: float, dy: float) -> tuple[float, float]:
    """How readily each of two bodies gives way to the other. The second is at (dx, dy) from the first.

    None stops one that is walking out of a wall, or pushes its leader unless that is walking into it.
    """
    if one.is_buried != other.is_buried:
        return (0.0, other.give) if one.is_buried else (one.give, 0.0)
    if one.is_buried:
        return 1.0, 1.0
    mine = one.give * (other.leader != one.row or one.way_x * dx + one.way_y * dy > 0)
    theirs = other.give * (one.leader != other.row or other.way_x * dx + other.way_y * dy < 0)
    return (mine, theirs) if mine + theirs else (one.give, other.give)


@inline
def _swerve(one: Any, other: Any, dx: float, dy: float, apart: float) -> None:
    vx, vy = one.vx - other.vx, one.vy - other.vy
    closing, squared, aside = dx * vx + dy * vy, vx * vx + vy * vy, vx * dy - vy * dx
    if (
        min(closing, (_PASSING_GAP * apart) ** 2 * squared - aside * aside) <= 0
    ):  # One branch, which is seldom mispredicted
        return
    if one.leader == other.row or other.leader == one.row:
        return
    if one.group == other.group and (one.is_near_end or other.is_near_end):
        return
    speed, facing = np.sqrt(squared), -(one.way_x * other.way_x + one.way_y * other.way_y)
    aside, ahead = aside / speed, closing / speed
    if facing > 0 and one.group != other.group:
        one.warned = other.warned = _WARY
    side = 1.0 if aside < _KEEP_RIGHT * apart * max(facing, 1e-3) else -1.0
    slope = min((_PASSING_GAP * apart + side * aside) / max(ahead - apart / 2, apart / 2), 1.0)
    mine, theirs = _gives(one, other, dx, dy)
    mine, theirs = mine * (one.mode == GOING), theirs * (other.mode == GOING)
    if mine + theirs:
        x, y = -vy * side * slope / (mine + theirs), vx * side * slope / (mine + theirs)
        one.dx, one.dy, other.dx, other.dy = (
            one.dx + x * mine,
            one.dy + y * mine,
            other.dx - x * theirs,
            other.dy - y * theirs,
        )


@inline
def _spread_out(one: Any, other: Any, dx: float, dy: float, apart: float) -> None:
    """Have two that go the same way keep some room at their sides, so a column takes a corner abreast."""
    far, x, y = length(dx, dy), one.way_x + other.way_x, one.way_y + other.way_y
    if x * x + y * y > 2 and far and not (one.is_near_end or other.is_near_end):
        push = (
            (x * dy - y * dx)
            / far
            / (x * x + y * y)
            * _SPREADING
            * min((_SIDE_ROOM - far / apart) / (_SIDE_ROOM - 1), 1.0)
        )
        mine, theirs = _gives(one, other, dx, dy)
        mine, theirs = 2 * push * mine / (mine + theirs) * one.pace, 2 * push * theirs / (mine + theirs) * other.pace
        one.dx, one.dy, other.dx, other.dy = (
            one.dx + y * mine,
            one.dy - x * mine,
            other.dx - y * theirs,
            other.dy + x * theirs,
        )


@inline
def _owns_spot(agent: Any) -> bool:
    """Was an agent sent to its spot? It then has a better right to that than one that merely stopped there."""
    if agent.offset_x or agent.offset_y:
        return agent.has_spot != 0
    is_in_place = agent.spread > 0 and length(agent.post_x - agent.place_x, agent.post_y - agent.place_y) < agent.radius
    return is_in_place or not agent.is_settled or agent.mode == HOLDING


@subroutine
def _notice(arrays: AgentArrays, body: Any, other: Any) -> None:
    """Set a body's `meets` flags for another that it touches, and note that one as its blocker if it is."""
    agent, them = arrays.agents[ix(body.row)], arrays.agents[ix(other.row)]
    (x, y), apart = destination(agent), agent.radius + them.radius
    is_immovable = them.mode == HOLDING or them.team != agent.team
    if (is_immovable or other.mode == STEERING) and (them.x - agent.x) * body.way_x + (
        them.y - agent.y
    ) * body.way_y > 0:
        agent.blocker = other.row
    body.meets |= FIRM * (must_go_round(agent, them) or body.leader == other.row)
    is_by_end = them.is_settled and could_touch(agent, destination_height(agent), them)
    if is_by_end and other.mode != STEERING and length(them.post_x - x, them.post_y - y) < _CLASH * apart:
        is_taken = length(them.place_x - x, them.place_y - y) < _CLASH * apart
        body.meets |= RIVAL * (is_immovable or (is_taken and _owns_spot(them)) or not _owns_spot(agent))
    is_mate = other.group == body.group or (agent.has_spot != them.has_spot and has_same_goal(agent, them))
    is_in_midst = (
        is_by_end and them.spread > 0 and length(them.post_x - x, them.post_y - y) < agent.spread - agent.radius
    )
    body.meets |= MATE * (is_in_midst and shares_goal(agent) and not agent.has_spot and agent.goal_kind == POINT)
    if is_mate and not them.is_settled:
        body.meets |= NEWCOMER
    elif is_mate and agent.way < length(them.post_x - x, them.post_y - y) * 2 + 4 * apart:
        body.meets |= MATE
    elif them.team != agent.team:
        return
    elif other.mode == STEERING or not them.is_settled:
        body.meets |= PASSER
    elif other.mode == GOING and them.way >= 2 * them.radius and not them.deference:
        body.meets |= RETURNER


@inline
def _share_of_overlap(one: Any, other: Any, share: float) -> float:
    """The first one's share of parting two enemies that were put inside each other. One that walks takes it all."""
    is_walking, is_met = one.way_x != 0 or one.way_y != 0, other.way_x != 0 or other.way_y != 0
    return share if is_walking == is_met else 1.0 * is_walking


@inline
def meet(arrays: AgentArrays, first: int, second: int, dx: float, dy: float, count: int) -> int:
    """Let two bodies that are near swerve, spread out and touch.

    Swerves are added up in the bodies' moves. Returns the number of contacts so far.
    """
    one, other = arrays.bodies[ix(first)], arrays.bodies[ix(second)]
    apart = arrays.discs[ix(first)].radius + arrays.discs[ix(second)].radius
    _swerve(one, other, dx, dy, apart)
    squared = dx * dx + dy * dy
    if squared < (_SIDE_ROOM * apart) ** 2:
        _spread_out(one, other, dx, dy, apart)
    if squared >= max(apart + one.reach + other.reach, _TOUCH * apart) ** 2:
        return count
    if squared < (_TOUCH * apart) ** 2:
        one.meets, other.meets = one.meets | ANYBODY, other.meets | ANYBODY
        one.warned, other.warned = max(one.warned, other.opposed - 1), max(other.warned, one.opposed - 1)
        if one.is_near_end or other.is_near_end:
            _notice(arrays, one, other)
            _notice(arrays, other, one)
    mine, theirs = _gives(one, other, dx, dy)
    if one.way_x * other.way_x + one.way_y * other.way_y > 0:
        if (one.way_x + other.way_x) * dx + (one.way_y + other.way_y) * dy > 0:
            mine *= _REAR
        else:
            theirs *= _REAR
    if not mine + theirs:
        return count
    share = mine / (mine + theirs)
    if arrays.discs[ix(first)].team != arrays.discs[ix(second)].team and not (one.is_buried or other.is_buried):
        share = HOSTILE if squared >= (SLOP * apart) ** 2 else _share_of_overlap(one, other, share)
    if count < len(arrays.contacts):
        contact = arrays.contacts[ix(count)]
        contact.one, contact.other, contact.share = first, second, share
        contact.apart = min(apart, np.sqrt(squared) + max(_EASE * (one.reach + other.reach), 0.0))
    return count + 1
