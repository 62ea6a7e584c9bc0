"""Giving agents orders, and saying how far they have got with them."""

from typing import Any

import numpy as np

from ..runtime.compiler import inline, ix, kernel
from .arrays import (
    FAR,
    FULL_STOP,
    GOING,
    HOLDING,
    IN_PLACE,
    NONE,
    POINT,
    RANGE,
    REPEATED,
    RESTING,
    STEERING,
    AgentArrays,
    is_in_range,
    is_level_with,
    is_rolling,
    length,
    needs_own_place,
    shares_goal,
    start_afresh,
)
from .settling import STUCK_AFTER
from .turns import drop_priority

BUSY, ARRIVED, STUCK = range(3)
ORDER = ("x", "y", "offset_x", "offset_y", "spread", "within", "z")  # The columns of a table of orders
_FASTEST = 1e9  # The pace of a formation in which nobody can move
_SHRUNK = 0.75  # A group whose spread has fallen to this share closes up when its order is repeated.
_PASSING = 0.25  # Radii from a goal, at which an agent with more orders has been there

# Radii by which an agent may be put aside, as by a game's own physics, and go on as if it had been pushed: at rest, and
# on its way
_NUDGE, _SHOVE = 0.1, 1.0


@inline
def _pause(agent: Any) -> None:
    """Have an agent whose speed is 0 hold, and keep its order for later."""
    if not agent.speed and not agent.is_paused:
        is_done = agent.mode > GOING or _is_done(agent)
        agent.resumes, agent.is_paused, agent.is_obstacle = agent.mode if is_done else GOING, True, True
        agent.mode, agent.is_settled, agent.post_x, agent.post_y = HOLDING, True, agent.x, agent.y
        agent.is_new = agent.is_waiting = agent.own_x = agent.own_y = agent.waited = agent.side = 0
        agent.giving_to, agent.stage = NONE, agent.stage if is_done else FAR
        drop_priority(agent)


@inline
def _resume(agent: Any) -> None:
    if agent.is_paused:
        agent.mode, agent.is_paused, agent.is_obstacle = agent.resumes, False, agent.resumes == HOLDING
        if agent.mode == GOING:
            start_afresh(agent)


@inline
def _is_done(agent: Any) -> bool:
    """Is an agent at rest, with nothing left to do about its order?"""
    is_done = agent.is_settled != 0 and not (agent.mode == GOING or agent.is_waiting or agent.is_cut_off)
    return not agent.spread or (
        is_done
        and not agent.is_barred
        and agent.leader == NONE
        and (agent.stage == IN_PLACE or not needs_own_place(agent))
    )


@inline
def _is_left_behind(agent: Any, spread: float) -> bool:
    """Does an agent rest where a much larger group put it, too far out for a group with this spread?"""
    is_gathered = agent.is_settled != 0 and agent.goal_kind == POINT and not (agent.has_spot or agent.is_cut_off)
    is_outside = length(agent.place_x - agent.x, agent.place_y - agent.y) > spread + agent.radius
    return is_gathered and is_outside and spread < _SHRUNK * agent.spread


@kernel
def send(arrays: AgentArrays, rows: Any, orders: Any, leaders: Any, pacesetter: int) -> bool:
    """Give orders, each a row of ORDER. Repeating an agent's order changes nothing, unless it can now get nearer.

    Returns whether any was new.
    """
    march, is_any_new = np.inf, False
    for row in rows[: len(rows) * (pacesetter != NONE)]:
        speed = arrays.agents[ix(row)].speed
        march = min(march, speed if speed else _FASTEST)
    for index in range(len(rows)):
        agent, (x, y, offset_x, offset_y, spread, within, z) = arrays.agents[ix(rows[index])], orders[index]
        _resume(agent)
        is_alike = agent.mode <= GOING and agent.within == within and agent.leader == leaders[index]
        is_alike &= agent.spread > 0 and not _is_left_behind(agent, spread)
        moved = length(x - agent.goal_x, y - agent.goal_y) + abs(z - agent.goal_z)
        if is_alike and (agent.leader != NONE or (moved == 0 and (agent.march > 0) == (pacesetter != NONE))):
            if agent.is_settled and agent.leader == NONE and not (agent.is_stale or agent.is_cut_off):
                agent.is_stale = REPEATED
            _pause(agent)
            continue
        is_on_way = is_alike and not agent.is_settled and not agent.is_new and moved < agent.way / 4
        if not (is_on_way and agent.pacesetter != NONE and pacesetter != NONE):  # A column still remembers its shape.
            agent.offset_x, agent.offset_y, agent.pacesetter, agent.is_in_rank = (
                offset_x,
                offset_y,
                pacesetter,
                pacesetter != NONE,
            )
        agent.goal_x, agent.goal_y, agent.goal_z = x, y, z
        agent.drift, agent.march = agent.drift + moved, march if pacesetter != NONE else 0.0
        agent.within, agent.spread, agent.leader, agent.is_stale = within, spread, leaders[index], True
        if not is_on_way:
            agent.is_cut_off, agent.returns, agent.goal_kind, agent.has_spot = False, 0, POINT, pacesetter != NONE
            agent.has_been_there = agent.has_rival = agent.retries = agent.closings = 0
            start_afresh(agent)
            is_any_new = True
        _pause(agent)
    return is_any_new


@inline
def _halt(agent: Any, mode: int) -> None:
    _resume(agent)
    start_afresh(agent)
    drop_priority(agent)
    agent.mode, agent.is_settled, agent.way, agent.goal_kind = mode, True, 0.0, POINT
    agent.goal_x, agent.goal_y, agent.post_x, agent.post_y = agent.x, agent.y, agent.x, agent.y
    agent.goal_z = agent.post_z = agent.z
    agent.offset_x = agent.offset_y = agent.within = agent.spread = agent.march = 0.0
    agent.leader = agent.giving_to = agent.pacesetter = agent.blocker = NONE
    agent.has_been_there, agent.is_obstacle, agent.is_braking = True, mode == HOLDING, is_rolling(agent)
    agent.returns = agent.has_spot = agent.is_in_rank = 0
    agent.is_new = agent.is_stale = agent.is_cut_off = agent.is_waiting = False


@kernel
def halt(arrays: AgentArrays, rows: Any, mode: int) -> None:
    """Have agents drop their orders, and take a mode in which they have no goal."""
    for row in rows:
        _halt(arrays.agents[ix(row)], mode)
        _pause(arrays.agents[ix(row)])


@kernel
def put(arrays: AgentArrays, rows: Any, points: Any) -> None:
    """Move agents at once. One that has finished its order forgets it, unless it is only nudged."""
    for index in range(len(rows)):
        agent = arrays.agents[ix(rows[index])]
        x, y, z = points[index]
        moved = length(x - agent.x, y - agent.y) / agent.radius if abs(z - agent.z) <= agent.height else np.inf
        _resume(agent)
        is_done = _is_done(agent)
        agent.x, agent.y, agent.z = x, y, z
        if moved <= (_NUDGE if is_done else _SHOVE):
            agent.due -= moved * agent.radius
        else:
            agent.vx = agent.vy = agent.own_x = agent.own_y = agent.is_shoved = agent.is_buried = 0
            agent.giving_to = NONE
            if agent.mode <= GOING and not is_done:
                start_afresh(agent)
            elif agent.mode != STEERING:
                _halt(agent, HOLDING if agent.mode == HOLDING else RESTING)
        _pause(agent)


@kernel
def adapt(arrays: AgentArrays, rows: Any, has_moved: Any) -> None:
    """Have agents act on their new traits. Those that have moved to another size class, or grown, plan again."""
    for index in range(len(rows)):
        agent = arrays.agents[ix(rows[index])]
        _resume(agent)
        is_vehicle = min(agent.acceleration, agent.turn_rate) < np.inf
        if is_vehicle and not agent.is_vehicle:
            agent.own_x, agent.own_y, agent.sharpness, agent.due = agent.vx, agent.vy, FULL_STOP, 0.0
        if agent.turn_rate < np.inf:
            speed = max(agent.own_x * agent.facing_x + agent.own_y * agent.facing_y, 0.0)
            agent.own_x, agent.own_y = speed * agent.facing_x, speed * agent.facing_y
        agent.is_vehicle = is_vehicle
        if has_moved[index]:
            agent.at = agent.stop = 0
            agent.giving_to = agent.blocker = NONE
            drop_priority(agent)
            if agent.mode <= GOING and not _is_done(agent):
                agent.is_cut_off, agent.is_waiting = False, False
                start_afresh(agent)
        _pause(agent)


@kernel
def shove(arrays: AgentArrays, rows: Any, offsets: Any, seconds: float) -> None:
    """Push agents by an offset each, over so many seconds. What is left of an earlier push is added."""
    for index in range(len(rows)):
        agent = arrays.agents[ix(rows[index])]
        if not agent.is_shoved:
            agent.shove_x = agent.shove_y = agent.shove_time = 0.0
        agent.shove_x, agent.shove_y = agent.shove_x + offsets[index, 0], agent.shove_y + offsets[index, 1]
        agent.shove_time = max(agent.shove_time, seconds)
        agent.is_shoved = length(agent.shove_x, agent.shove_y) > 1e-12 * agent.radius


@kernel
def list_finished(arrays: AgentArrays, out: Any) -> int:
    """Write the rows of the agents that are ready for their next orders, and count them.

    An agent is ready once it rests, however far from its goal, or as it passes the goal or enters its group's disc.
    """
    count = 0
    for row in range(len(arrays.agents)):
        agent = arrays.agents[row]
        if agent.has_more and not (agent.is_new or agent.is_paused) and agent.leader == NONE:
            near = agent.spread if shares_goal(agent) and not agent.has_spot else _PASSING * agent.radius
            is_near = max(agent.way, length(agent.place_x - agent.x, agent.place_y - agent.y)) < near
            is_near = is_near and is_level_with(arrays, agent, agent.place_y, agent.place_z)
            out[count] = row
            count += agent.is_settled != 0 or (is_near and agent.goal_kind == POINT)
    return count


@kernel
def list_states(arrays: AgentArrays, out: Any) -> None:
    """Write BUSY, ARRIVED or STUCK for each agent."""
    for row in range(len(out)):
        agent = arrays.agents[row]
        is_met = is_in_range(arrays, agent) if agent.goal_kind == RANGE else agent.stage == IN_PLACE
        is_short = needs_own_place(agent) and agent.mode == RESTING and not is_met
        is_held_up = (agent.mode == GOING and agent.stall > STUCK_AFTER) or (is_short and agent.stage != IN_PLACE)
        is_held_up |= agent.is_paused != 0 and (
            agent.resumes == GOING or agent.resumes == STEERING or agent.has_more != 0
        )
        if is_held_up or agent.is_cut_off or agent.is_barred or agent.is_buried:
            out[row] = STUCK
        else:
            is_still = (agent.mode == RESTING or agent.mode == HOLDING) and not (agent.vx or agent.vy)
            out[row] = (
                ARRIVED
                if is_still and not (is_short or agent.is_waiting or agent.has_more or agent.is_shoved)
                else BUSY
            )
