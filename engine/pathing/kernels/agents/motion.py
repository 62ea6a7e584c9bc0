"""One move of all agents: swerve, slide apart what would touch, and see who has arrived."""

from typing import Any

from ..planning.arrays import scrambled
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .arrays import GOING, AgentArrays, heading, length
from .bodies import note_lag, propose
from .pairs import AHEAD, fetch_body, meet_all
from .settling import is_expectant, settle, wants_look
from .turns import settle_right_of_way
from .walls import confine

_ROUNDS = 4
_NEAREST = 0.8  # In sums of radii. A move that would bring two nearer than this is not made.
_SLOP = 0.96  # Two at rest may be this near.


@inline
def _between(arrays: AgentArrays, contact: Any) -> tuple[float, float, float, float]:
    """From the first to the second, before their moves and after."""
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
    if far > _SLOP * apart and not (one.way_x or one.way_y or other.way_x or other.way_y):
        return
    over = contact.apart - far
    if far < 1e-3 * apart:
        x, y = heading(
            2 * scrambled(arrays.seed, arrays.agents[ix(one.row)].id, arrays.agents[ix(other.row)].id, 0) - 1
        )
        x, y, far = x * x - y * y, 2 * x * y, 1.0  # At twice the angle, which makes a whole circle of a half
    x, y = x * over / far, y * over / far
    one.dx, one.dy = one.dx - x * contact.share, one.dy - y * contact.share
    other.dx, other.dy = other.dx + x * (1 - contact.share), other.dy + y * (1 - contact.share)


@subroutine
def _forbid_crushes(arrays: AgentArrays, contacts: Any) -> None:
    """Halve and at last cancel moves that end too near. Standing still is always allowed, so this comes to an end."""
    is_crushed, turn = True, 0
    while is_crushed:
        is_crushed, turn = False, turn + 1
        for contact in contacts:
            x, y, to_x, to_y = _between(arrays, contact)
            apart = arrays.discs[ix(contact.one)].radius + arrays.discs[ix(contact.other)].radius
            if (
                to_x * to_x + to_y * to_y < min((_NEAREST * apart) ** 2, x * x + y * y)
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


@kernel
def move(arrays: AgentArrays, seconds: float) -> tuple[int, bool]:
    """Make one move, if the contacts fit. Returns their number, and whether any agent is astir."""
    count, agents, is_astir = meet_all(arrays), arrays.agents, False
    if count > len(arrays.contacts):
        return count, True
    arrays.scene[0].clock += seconds
    for row in range(len(agents)):
        body = _body_of(arrays, row)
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
        agent.x, agent.y, agent.vx, agent.vy = (
            agent.x + body.dx,
            agent.y + body.dy,
            body.dx / seconds,
            body.dy / seconds,
        )
        note_lag(agent, body.warned, seconds * agent.pace / agent.radius)
        settle(arrays, agent, body.meets, seconds)
        arrays.calls[row] = agent.pause <= 0 and wants_look(arrays, agent, body.meets)
        is_astir |= (
            body.dx != 0
            or body.dy != 0
            or agent.mode == GOING
            or agent.is_stale | agent.is_waiting | agent.is_buried != 0
            or is_expectant(agent)
        )
    return count, is_astir
