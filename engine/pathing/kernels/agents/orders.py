"""Giving agents orders, and saying how far they have got with them."""

from typing import Any

import numpy as np

from ..runtime.compiler import inline, ix, kernel
from .arrays import (
    GOING,
    HOLDING,
    IN_PLACE,
    NONE,
    POINT,
    RANGE,
    RESTING,
    STEERING,
    AgentArrays,
    is_in_range,
    length,
    start_afresh,
)
from .settling import STUCK_AFTER
from .turns import drop_ticket

BUSY, ARRIVED, STUCK = range(3)

# Radii by which an agent may be put aside, as by a game's own physics, and go on as if it had been pushed: at rest, and
# on its way
_NUDGE, _SHOVE = 0.1, 1.0


@kernel
def send(arrays: AgentArrays, rows: Any, orders: Any, leaders: Any, within: float, marshal: int) -> bool:
    """Give orders, each a goal, an offset and a spread. Repeating an agent's present order changes nothing.

    Returns whether any was new.
    """
    march, is_news = np.inf, False
    for row in rows[: len(rows) * (marshal != NONE)]:
        march = min(march, arrays.agents[ix(row)].speed)
    for index in range(len(rows)):
        agent, (x, y, offset_x, offset_y, spread) = arrays.agents[ix(rows[index])], orders[index]
        is_alike = agent.mode <= GOING and agent.within == within and agent.leader == leaders[index]
        is_alike &= agent.spread > 0
        moved = length(x - agent.goal_x, y - agent.goal_y)
        if is_alike and (agent.leader != NONE or (moved == 0 and (agent.march > 0) == (marshal != NONE))):
            continue
        is_on_way = is_alike and not agent.is_settled and not agent.is_new and moved < agent.way / 4
        if not (is_on_way and agent.marshal != NONE and marshal != NONE):  # A column still remembers its shape.
            agent.offset_x, agent.offset_y, agent.marshal, agent.is_in_rank = (
                offset_x,
                offset_y,
                marshal,
                marshal != NONE,
            )
        agent.goal_x, agent.goal_y, agent.drift, agent.march = (
            x,
            y,
            agent.drift + moved,
            march if marshal != NONE else 0.0,
        )
        agent.within, agent.spread, agent.leader, agent.is_stale = within, spread, leaders[index], True
        if not is_on_way:
            agent.is_cut_off, agent.returns, agent.room, agent.has_spot = False, 0, POINT, marshal != NONE
            agent.has_been_there = agent.is_ousted = agent.retries = agent.closings = 0
            start_afresh(agent)
            is_news = True
    return is_news


@inline
def _halt(agent: Any, mode: int) -> None:
    start_afresh(agent)
    drop_ticket(agent)
    agent.mode, agent.is_settled, agent.way, agent.room = mode, True, 0.0, POINT
    agent.goal_x, agent.goal_y, agent.post_x, agent.post_y = agent.x, agent.y, agent.x, agent.y
    agent.offset_x = agent.offset_y = agent.within = agent.spread = agent.march = 0.0
    agent.leader = agent.giving_to = agent.marshal = agent.blocker = NONE
    agent.has_been_there = True
    agent.returns = agent.has_spot = agent.is_in_rank = 0
    agent.is_new = agent.is_stale = agent.is_cut_off = agent.is_waiting = False


@kernel
def halt(arrays: AgentArrays, rows: Any, mode: int) -> None:
    """Have agents drop their orders, and take a mode in which they have no goal."""
    for row in rows:
        _halt(arrays.agents[ix(row)], mode)


@kernel
def put(arrays: AgentArrays, rows: Any, points: Any) -> None:
    """Move agents at once. One that has finished its order forgets it, unless it is only nudged."""
    for index in range(len(rows)):
        agent = arrays.agents[ix(rows[index])]
        moved = length(points[index, 0] - agent.x, points[index, 1] - agent.y) / agent.radius
        is_done = agent.is_settled and not (agent.mode == GOING or agent.is_waiting or agent.is_cut_off)
        is_done &= not agent.is_barred and agent.leader == NONE and (agent.room != RANGE or agent.stage == IN_PLACE)
        agent.x, agent.y = points[index, 0], points[index, 1]
        if moved <= (_NUDGE if is_done else _SHOVE):
            agent.due -= moved * agent.radius
            continue
        agent.vx, agent.vy, agent.is_buried, agent.giving_to = 0.0, 0.0, False, NONE
        if agent.mode <= GOING and agent.spread > 0 and not is_done:
            start_afresh(agent)
        elif agent.mode != STEERING:
            _halt(agent, HOLDING if agent.mode == HOLDING else RESTING)


@kernel
def list_states(arrays: AgentArrays, out: Any) -> None:
    """Write BUSY, ARRIVED or STUCK for each agent."""
    for row in range(len(out)):
        agent = arrays.agents[row]
        is_short = agent.room == RANGE and agent.mode == RESTING and not is_in_range(arrays, agent)
        is_held_up = (agent.mode == GOING and agent.stall > STUCK_AFTER) or (is_short and agent.stage != IN_PLACE)
        if is_held_up or agent.is_cut_off or agent.is_barred or agent.is_buried:
            out[row] = STUCK
        else:
            is_still = (agent.mode == RESTING or agent.mode == HOLDING) and not (agent.vx or agent.vy)
            out[row] = ARRIVED if is_still and not (is_short or agent.is_waiting) else BUSY
