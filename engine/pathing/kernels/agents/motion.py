"""One move of all agents: swerve, slide apart what would touch, and see who has arrived."""

from typing import Any

import numpy as np

from ..planning.arrays import scrambled
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .arrays import GOING, HOSTILE, NONE, SLOP, AgentArrays, heading, is_rolling, length, shove_share, tempo
from .bodies import note_lag, propose
from .floors import kept_on_floor
from .headings import turn_heading
from .pairs import AHEAD, fetch_body, meet_all
from .settling import is_expectant, needs_decision, settle
from .turns import settle_right_of_way
from .vehicles import lose_speed
from .walls import confine

_ROUNDS = 4
_NEAREST = 0.8  # In sums of radii. A move that would bring two nearer than this is not made.
_NEAREST_ENEMY = 0.965
_REBOUND = 1.5  # One that walks into an enemy is put back by at most so many times its advance.


@inline
def _between(arrays: AgentArrays, contact: Any) -> tuple[float, float, float, float]:
    """The vector from a contact's first body to its second, before their moves and after."""
    one, other = arrays.bodies[ix(contact.one)], arrays.bodies[ix(contact.other)]
    here, there = arrays.discs[ix(contact.one)], arrays.discs[ix(contact.other)]
    x, y = there.x - here.x, there.y - here.y
    return x, y, x + other.dx - one.dx, y + other.dy - one.dy


@inline
def _slide_apart(arrays: AgentArrays, contact: Any) -> None:
    one, other = arrays.bodies[ix(contact.one)], arrays.bodies[ix(contact.other)]
    _, _, x, y = _between(arrays, contact)
    if x * x + y * y >= contact.apart**2:
        return
    far, apart = length(x, y), arrays.discs[ix(contact.one)].radius + arrays.discs[ix(contact.other)].radius
    if far > SLOP * apart and not (one.way_x or one.way_y or other.way_x or other.way_y):
        return
    over = contact.apart - far
    if far < 1e-3 * apart:
        x, y = heading(
            2 * scrambled(arrays.seed, arrays.agents[ix(one.row)].id, arrays.agents[ix(other.row)].id, 0) - 1
        )
        x, y, far = x * x - y * y, 2 * x * y, 1.0  # At twice the angle, which makes a whole circle of a half
    share = contact.share
    if share == HOSTILE:
        mine, theirs = max(one.dx * x + one.dy * y, 0.0), max(-other.dx * x - other.dy * y, 0.0)
        if not mine + theirs:
            return
        most = mine + theirs if mine and theirs else _REBOUND * (mine + theirs)
        share, over = mine / (mine + theirs), min(over, most / far)
    x, y = x * over / far, y * over / far
    one.dx, one.dy = one.dx - x * share, one.dy - y * share
    other.dx, other.dy = other.dx + x * (1 - share), other.dy + y * (1 - share)


@subroutine
def _forbid_crushes(arrays: AgentArrays, contacts: Any) -> None:
    """Halve and at last cancel moves that end too near. Standing still is always allowed, so this comes to an end."""
    is_crushed, turn = True, 0
    while is_crushed:
        is_crushed, turn = False, turn + 1
        for contact in contacts:
            x, y, to_x, to_y = _between(arrays, contact)
            apart = arrays.discs[ix(contact.one)].radius + arrays.discs[ix(contact.other)].radius
            nearest = _NEAREST_ENEMY if contact.share == HOSTILE else _NEAREST
            if (
                to_x * to_x + to_y * to_y < min((nearest * apart) ** 2, x * x + y * y)
                and x * x + y * y > (0.7 * apart) ** 2
            ):
                one, other = arrays.bodies[ix(contact.one)], arrays.bodies[ix(contact.other)]
                if not (one.is_buried or other.is_buried):
                    is_crushed, share = True, 0.5 if turn < 3 else 0.0
                    if turn > 6 or one.dx * x + one.dy * y > 0:
                        one.dx, one.dy = one.dx * share, one.dy * share
                    if turn > 6 or other.dx * x + other.dy * y < 0:
                        other.dx, other.dy = other.dx * share, other.dy * share


@inline
def _body_of(arrays: AgentArrays, row: int) -> Any:
    fetch_body(arrays, i64(arrays.slots[min(row + AHEAD, len(arrays.agents) - 1)]))
    return arrays.bodies[ix(arrays.slots[row])]


@inline
def _use_up_shove(agent: Any, seconds: float) -> None:
    """Take one move's share off a push. An agent with no order stays where that leaves it; others aim again sooner."""
    left = 1 - shove_share(agent, seconds)
    agent.due -= (1 - left) * length(agent.shove_x, agent.shove_y)
    agent.shove_x, agent.shove_y, agent.shove_time = agent.shove_x * left, agent.shove_y * left, agent.shove_time * left
    agent.is_shoved, agent.stall, agent.best = left > 1e-9, 0.0, np.inf
    if not agent.spread or agent.mode > GOING:
        agent.post_x, agent.post_y = agent.x, agent.y


@kernel
def move(arrays: AgentArrays, seconds: float) -> tuple[int, bool]:
    """Make one move, if the contacts fit. Returns their number, and whether any agent is active."""
    count, agents, is_active = meet_all(arrays), arrays.agents, False
    if count > len(arrays.contacts):
        return count, True
    arrays.scene[0].clock += seconds
    for row in range(len(agents)):
        body = _body_of(arrays, row)
        is_active |= turn_heading(arrays, agents[row], seconds)
        propose(agents[row], body, seconds)
        confine(body, arrays.planes[row])
    contacts = arrays.contacts[:count]
    for _ in range(_ROUNDS if count else 0):
        for contact in contacts:
            _slide_apart(arrays, contact)
        for body in arrays.bodies[: len(agents)]:
            confine(body, arrays.planes[ix(body.row)])
    _forbid_crushes(arrays, contacts)
    for contact in contacts:
        one, other = arrays.bodies[ix(contact.one)], arrays.bodies[ix(contact.other)]
        if one.has_right or other.has_right:
            settle_right_of_way(arrays, i64(one.row), i64(other.row))
    for row in range(len(agents)):
        agent, body = agents[row], _body_of(arrays, row)
        if abs(body.dx) + abs(body.dy) < 1e-6 * body.reach and agent.mode != GOING:
            body.dx = body.dy = 0.0
        if body.is_buried:  # No wall stops it.
            body.dy = kept_on_floor(arrays.scene[0].pitch, agent.y, body.dy)
        agent.x, agent.y, agent.vx, agent.vy = (
            agent.x + body.dx,
            agent.y + body.dy,
            body.dx / seconds,
            body.dy / seconds,
        )
        beats = seconds * tempo(agent)
        note_lag(agent, body.warned, beats)
        is_active |= agent.mode == GOING and agent.leader != NONE  # It may be about to rest, and face its leader.
        if agent.is_shoved:
            _use_up_shove(agent, seconds)
            is_active = True
        elif is_rolling(agent):
            lose_speed(agent)
            is_active = True
        settle(arrays, agent, body.meets, seconds, beats)
        arrays.must_decide[row] = agent.cooldown <= 0 and needs_decision(arrays, agent, body.meets)
        is_active |= (
            body.dx != 0
            or body.dy != 0
            or agent.mode == GOING
            or agent.is_stale | agent.is_waiting | agent.is_buried != 0
            or is_expectant(agent)
        )
    return count, is_active
