"""Giving agents orders."""

from typing import Any

from ..runtime.compiler import inline, ix, kernel
from .arrays import GOING, HOLDING, NONE, RESTING, STEERING, AgentArrays, length, set_out


@kernel
def send(arrays: AgentArrays, rows: Any, orders: Any, leaders: Any, within: float) -> None:
    """Each row of `orders` is a goal, an offset and a spread. Repeating an agent's present order changes nothing."""
    for index in range(len(rows)):
        agent, (x, y, offset_x, offset_y, spread) = arrays.agents[ix(rows[index])], orders[index]
        is_alike = agent.mode <= GOING and agent.within == within and agent.leader == leaders[index]
        is_alike &= not agent.is_settled or agent.spread > 0
        moved = length(x - agent.goal_x, y - agent.goal_y)
        keeps_shape = (length(offset_x, offset_y) > 0) == (length(agent.offset_x, agent.offset_y) > 0)
        if is_alike and (agent.leader != NONE or (moved == 0 and keeps_shape)):
            continue
        is_on_way = is_alike and not agent.is_settled and not agent.is_new and moved < agent.way / 4
        agent.goal_x, agent.goal_y, agent.offset_x, agent.offset_y = x, y, offset_x, offset_y
        agent.within, agent.spread, agent.leader, agent.is_stale = within, spread, leaders[index], True
        if not is_on_way:
            agent.is_new, agent.is_settled, agent.is_astray, agent.is_cut_off = True, False, False, False
            agent.returns = 0
            set_out(agent)


@inline
def _halt(agent: Any, mode: int) -> None:
    agent.mode, agent.leader, agent.is_settled, agent.stall, agent.way = mode, NONE, True, 0.0, 0.0
    agent.goal_x, agent.goal_y, agent.post_x, agent.post_y = agent.x, agent.y, agent.x, agent.y
    agent.offset_x = agent.offset_y = agent.within = agent.spread = 0.0
    agent.returns = 0
    agent.is_new = agent.is_stale = agent.is_cut_off = agent.is_astray = agent.is_waiting = False


@kernel
def halt(arrays: AgentArrays, rows: Any, mode: int) -> None:
    for row in rows:
        _halt(arrays.agents[ix(row)], mode)


@kernel
def put(arrays: AgentArrays, rows: Any, points: Any) -> None:
    """An agent that has finished its order forgets it."""
    for index in range(len(rows)):
        agent = arrays.agents[ix(rows[index])]
        agent.x, agent.y, agent.vx, agent.vy = points[index, 0], points[index, 1], 0.0, 0.0
        agent.is_buried = False
        if agent.mode <= GOING and (agent.leader != NONE or not agent.is_settled):
            agent.is_new, agent.is_settled, agent.is_astray = True, False, False
            set_out(agent)
        elif agent.mode != STEERING:
            _halt(agent, HOLDING if agent.mode == HOLDING else RESTING)
