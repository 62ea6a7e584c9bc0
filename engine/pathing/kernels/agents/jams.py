"""What an agent does about being held up: it takes a ticket, waits its turn at a link, or asks for another way."""

from typing import Any

import numpy as np

from ..runtime.compiler import inline, ix, subroutine
from .arrays import GOING, NONE, AgentArrays, length, turned, unit
from .pairs import list_near
from .settling import HELD, STALLED, SWAP
from .sidesteps import RAY, choose_retreat, is_in_narrows, is_narrow_at, keep_heading, way_to_room
from .terrain import is_clear, link_exit, pass_link
from .turns import TURN, can_make_way, drop_ticket, go_first, line_of, make_way, take_ticket

# In beats
_JAMMED = 300.0  # With no progress, after which an agent takes a ticket for itself alone even where there is room
_FUTILE = 40.0  # After which a ticket that moves nobody on is given up
_NEEDLESS = 12.0  # After which one that is not needed is, once there is room
_CORNERED = 8.0  # For which one that makes way is pressed against a dead end before it walks out of that
_DEFERENCE = 150.0
_FIRST_DETOUR = 8.0  # Of delay

_LONGEST_QUEUE = 40.0  # Radii
_GAIN = 4.0  # Radii by which it must have got nearer, or a ticket that it gives up is a failure


@inline
def _is_out_of_order(arrays: AgentArrays, agent: Any, x: float, y: float) -> bool:
    """Has an agent, on its way back to its post in a direction, run into another whose post is not beyond its own?"""
    other = arrays.agents[ix(max(agent.blocker, 0))]
    dx, dy, apart = other.x - agent.x, other.y - agent.y, agent.radius + other.radius
    is_ahead = agent.blocker != NONE and dx * x + dy * y > 0 and length(dx, dy) < 1.5 * apart
    is_before = (other.post_x - agent.post_x) * x + (other.post_y - agent.post_y) * y < 0
    is_before &= agent.spread < 1.25 * agent.radius or other.spread < 1.25 * other.radius  # A group has no order.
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
    agent.is_escaping, agent.calm = True, -far / agent.radius


@subroutine
def mind_ticket(terrain: Any, arrays: AgentArrays, agent: Any, planes: Any) -> int:
    """Have an agent that is on its way take a ticket, or give one up. Returns the work."""
    x, y = line_of(agent)
    if agent.returns > SWAP and _is_out_of_order(arrays, agent, x, y) and is_in_narrows(terrain, agent, x, y):
        _change_places(terrain, arrays, agent, planes, x, y)
        return 400 * RAY
    if not agent.has_ticket:
        if agent.held > HELD or agent.stall > STALLED or agent.returns > SWAP:
            is_narrow = is_in_narrows(terrain, agent, x, y)
            if is_narrow or (agent.stall > _JAMMED and (agent.is_astray or not agent.is_settled)):
                take_ticket(arrays, agent, is_narrow)
                agent.turn = 0.0 if is_narrow else TURN
            return 2 * RAY
    elif agent.futile > _FUTILE:
        is_nearer = (
            not agent.failures
            or not is_in_narrows(terrain, agent, x, y)
            or agent.way < agent.record - _GAIN * agent.radius
        )
        agent.failures, agent.record = 1 if is_nearer else agent.failures + 1, agent.way if is_nearer else agent.record
        agent.spent, agent.pause = agent.ticket, 2.0
        drop_ticket(agent)
    elif agent.calm > _NEEDLESS and not agent.waited:
        if not is_in_narrows(terrain, agent, x, y):
            drop_ticket(agent)
        return 2 * RAY
    return 0


@subroutine
def retreat(terrain: Any, arrays: AgentArrays, row: int) -> int:
    """Point one that makes way. One that is driven into a dead end must be let out first. Returns the work."""
    agent = arrays.agents[ix(row)]
    pusher = arrays.agents[ix(agent.giving_to)]
    if not choose_retreat(terrain, arrays, row) and agent.held > _CORNERED and not pusher.waited:
        go_first(arrays, agent)
        agent.aside_x, agent.aside_y = unit(pusher.x - agent.x, pusher.y - agent.y)
        agent.giving_to, agent.is_escaping = NONE, agent.is_settled or agent.way < _LONGEST_QUEUE * agent.radius / 4
    return 16 * RAY


@subroutine
def escape(terrain: Any, agent: Any, planes: Any) -> int:
    """Lead an agent on out of a dead end, until it has had room at its sides for a while. Returns the work."""
    keep_heading(terrain, agent, planes)
    is_narrow = is_in_narrows(terrain, agent, agent.aside_x, agent.aside_y)
    agent.calm = min(agent.calm + (agent.held < 1), 0.0 if is_narrow else np.inf)
    agent.futile = agent.futile + 1 if agent.held > 4 else 0.0
    if agent.calm > 5 or agent.futile > _FUTILE:
        agent.due, agent.best, agent.deference = 0.0, np.inf, _DEFERENCE * (agent.calm > 5)
        drop_ticket(agent)
    return 6 * RAY


@subroutine
def take_link(terrain: Any, arrays: AgentArrays, row: int, index: int, landed: int) -> tuple[int, int]:
    """Put an agent at the other end of its link, if it is due and there is room; or else claim the right of way there.

    `arrays.nearby[1]` lists so many that have `landed` since the move. Returns their number, and the work.
    """
    agent, just_landed = arrays.agents[ix(row)], arrays.nearby[1]
    is_due, x, y = link_exit(terrain, agent, index)
    agent.aside_x, agent.aside_y = x, y
    if not is_due or landed == len(just_landed):
        agent.futile = agent.stall = 0.0
        return landed, 1
    near = arrays.nearby[0][: list_near(arrays, x, y, 4 * agent.radius, arrays.nearby[0][:128])]
    for turn in range(9):
        to_x, to_y = x + ((turn + 1) % 3 - 1) * 2 * agent.radius, y + ((turn // 3 + 1) % 3 - 1) * 2 * agent.radius
        is_free = is_clear(terrain, agent, x, y, to_x, to_y)
        for rows in (near, just_landed[:landed]):
            for other_row in rows[: len(rows) * is_free]:
                other = arrays.agents[ix(other_row)]
                is_free &= other_row == row or length(other.x - to_x, other.y - to_y) >= 0.95 * (
                    other.radius + agent.radius
                )
        if is_free:
            pass_link(terrain, agent, index)
            agent.x, agent.y, agent.aim_x, agent.aim_y, agent.waited, agent.best = to_x, to_y, to_x, to_y, 0.0, np.inf
            agent.due, just_landed[landed] = 0.0, row
            return landed + 1, (turn + 1) * (RAY + len(near) // 8)
    if not agent.has_ticket:
        take_ticket(arrays, agent, False)
    agent.calm = 0.0
    for other_row in near:
        other = arrays.agents[ix(other_row)]
        if other_row != row and length(other.x - x, other.y - y) < other.radius + agent.radius:
            agent.blocker = other_row
            if other.ticket == agent.ticket or other.giving_to != NONE:
                agent.futile = min(agent.futile, other.futile + 1) if other.ticket == agent.ticket else agent.futile
            if other.ticket == agent.ticket and other.waited:
                go_first(arrays, agent)
            if can_make_way(other, agent, other_row) and (other.waited or other.held > 1 or other.mode != GOING):
                make_way(other, agent, row)
            elif other.ticket < agent.ticket:
                agent.futile = 0.0
    return landed, 9 * (RAY + len(near) // 8)


@subroutine
def _set_gate(terrain: Any, agent: Any, x: float, y: float, way_x: float, way_y: float) -> bool:
    """Make an agent's gate the shortest line from wall to wall at or just past a point. False if there is none."""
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
                    agent.gate[0], agent.gate[1], agent.gate[2], agent.gate[3] = ends
                    return True
    return False


@subroutine
def weigh_detour(terrain: Any, agent: Any, planes: Any) -> int:
    """Once an agent has lost enough time, ask for a way round the narrows that hold it up. Returns the work."""
    if agent.delay < max(agent.patience, _FIRST_DETOUR) or agent.wants_detour or agent.is_settled or agent.waited:
        return 0
    (x, y), far = (
        unit(agent.aim_x - agent.x, agent.aim_y - agent.y),
        length(agent.aim_x - agent.x, agent.aim_y - agent.y),
    )
    queue, agent.patience = 0.0, (1.25 if agent.giving_to == NONE else 1.0) * agent.delay + _FIRST_DETOUR
    if agent.giving_to == NONE and is_narrow_at(terrain, agent, agent.x, agent.y, x, y):  # Its column is behind it.
        return 4 * RAY
    ahead = min(far, 3 * agent.radius)
    agent.wants_detour = _set_gate(terrain, agent, agent.x + x * ahead, agent.y + y * ahead, x, y)
    if not agent.wants_detour and far < _LONGEST_QUEUE * agent.radius and agent.beyond:
        onward_x, onward_y = agent.onward_x - agent.aim_x, agent.onward_y - agent.aim_y
        x, y = unit(onward_x, onward_y) if onward_x or onward_y else (x, y)
        queue, agent.wants_detour = far / agent.radius, _set_gate(terrain, agent, agent.aim_x, agent.aim_y, x, y)
    # It expects to wait as long again, and for the half disc of those before it, or for the lane to clear.
    lane = way_to_room(terrain, agent, planes, x, y) if agent.wants_detour and agent.giving_to != NONE else 0
    agent.worth = (agent.delay + queue * queue / 2 + 2 * lane) * agent.radius
    return (60 + 6 * lane) * RAY
