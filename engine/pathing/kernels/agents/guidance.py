"""From orders to the velocity that each agent of a size class would have if it were alone."""

from typing import Any

import numpy as np

from ..planning.arrays import in_turn
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .arrays import GOING, LONGEST_MOVE, NONE, STEERING, AgentArrays, destination, length, needs_route, set_out
from .terrain import ask_way, cost_under, drop_route, find_place, is_clear, must_touch_aim, refuge, take_aim

NEXT_PLACE, NEXT_AIM, NEXT_ROUTE = range(3)  # A size class's cursors: where its rounds go on once a budget has run out
_LINE = 8  # The work of checking a short one
_SLACK = 0.25  # Radii that a leader may move before those at rest round it take notice


@inline
def _can_go_round(terrain: Any, agent: Any, x: float, y: float, dx: float, dy: float) -> bool:
    """Straight, or with one bend, as round a tree."""
    for turn in range(5):
        aside = (turn + 1 >> 1) * (0.35 if turn & 1 else -0.35)
        by_x, by_y = x + dx / 2 - aside * dy, y + dy / 2 + aside * dx
        if is_clear(terrain, agent, x, y, by_x, by_y) and is_clear(terrain, agent, by_x, by_y, x + dx, y + dy):
            return True
    return False


@subroutine
def _in_formation(terrain: Any, agent: Any, x: float, y: float) -> tuple[float, float, int]:
    """An agent's place, given that of the middle of its group, and the work. With no room, it is nearer the middle."""
    dx, dy = agent.offset_x, agent.offset_y
    if _can_go_round(terrain, agent, x, y, dx, dy):
        return x + dx, y + dy, 2 * _LINE
    share, stride = 0.0, 0.5
    for _ in range(6):
        if is_clear(terrain, agent, x, y, x + (share + stride) * dx, y + (share + stride) * dy):
            share += stride
        stride /= 2
    return x + share * dx, y + share * dy, 12 * _LINE


@subroutine
def _give_place(terrain: Any, agent: Any, index: int) -> int:
    was_cut_off = agent.is_cut_off != 0
    x, y, agent.is_cut_off, work = find_place(terrain, agent)
    if agent.offset_x or agent.offset_y:
        x, y, more = _in_formation(terrain, agent, x, y)
        work += more
    moved, is_fresh = length(x - agent.place_x, y - agent.place_y), agent.is_new != 0
    agent.is_new = agent.is_stale = False
    is_content = agent.is_settled and (
        moved < agent.radius or length(agent.goal_x - agent.x, agent.goal_y - agent.y) <= agent.within
    )
    if is_fresh or (moved > 0 and not is_content) or (was_cut_off and not agent.is_cut_off):
        if agent.is_settled:
            set_out(agent)
        agent.place_x, agent.place_y, agent.is_settled = x, y, False
        ask_way(terrain, agent, index, is_fresh)
        work += _LINE * is_fresh
    return work


@inline
def gap_to_leader(arrays: AgentArrays, agent: Any) -> float:
    """How much farther apart their rims are than was asked."""
    leader = arrays.agents[ix(agent.leader)]
    return length(leader.x - agent.x, leader.y - agent.y) - leader.radius - agent.radius - agent.within


@inline
def _watch_leader(arrays: AgentArrays, agent: Any) -> None:
    leader, slack = arrays.agents[ix(agent.leader)], _SLACK * agent.radius
    if length(leader.x - agent.goal_x, leader.y - agent.goal_y) > (slack if agent.is_settled else 0):
        if agent.is_settled and gap_to_leader(arrays, agent) > slack:
            agent.is_settled, agent.is_new = False, True
            set_out(agent)
        if not agent.is_settled:
            agent.goal_x, agent.goal_y, agent.is_stale = leader.x, leader.y, True


@kernel
def dispatch(terrain: Any, arrays: AgentArrays, rows: Any, cursors: Any, is_edited: bool, budget: int) -> bool:
    """Find places for new goals and for those that have moved, and ask for routes there. True if any needs one."""
    first, is_short, is_any = cursors[NEXT_PLACE] % len(rows), False, False
    for turn in range(len(rows)):
        index = in_turn(first, turn, len(rows))
        agent = arrays.agents[ix(rows[ix(index)])]
        if agent.leader != NONE:
            _watch_leader(arrays, agent)
        if is_edited and (agent.is_cut_off or (agent.mode == GOING and not agent.is_settled)):
            agent.is_stale = True
        is_any |= agent.mode == GOING or agent.is_cut_off != 0
        if (agent.is_new or agent.is_stale) and not agent.is_buried:
            if budget > 0:
                budget -= _give_place(terrain, agent, index)
            elif not is_short:
                cursors[NEXT_PLACE], is_short = index, True
        if not needs_route(agent):
            drop_route(terrain, agent, index)
    return is_any


@inline
def _way_of(agent: Any) -> float:
    return length(agent.aim_x - agent.x, agent.aim_y - agent.y) + agent.beyond


@inline
def _has_run_out(agent: Any) -> bool:
    """Would it stand still without a new aim?"""
    return not agent.is_waiting and length(agent.aim_x - agent.x, agent.aim_y - agent.y) < agent.radius


@inline
def _head_for_aim(arrays: AgentArrays, agent: Any, seconds: float, touches: bool) -> None:
    dx, dy = agent.aim_x - agent.x, agent.aim_y - agent.y
    far = length(dx, dy)
    agent.way = far + agent.beyond
    left = far if touches else agent.way
    if not agent.is_settled and not agent.is_buried:
        if agent.leader != NONE:
            left = min(left, max(gap_to_leader(arrays, agent), 0.0))
        elif agent.within:
            left = min(left, max(length(agent.goal_x - agent.x, agent.goal_y - agent.y) - agent.within * 0.999, 0.0))
    speed = min(agent.pace, left / seconds) / far if far > 1e-9 * agent.radius else 0.0
    agent.want_x, agent.want_y = dx * speed, dy * speed


@kernel
def guide(
    terrain: Any,
    arrays: AgentArrays,
    rows: Any,
    cursors: Any,
    seconds: float,
    shortest: float,
    budget: int,
    is_first: bool,
) -> float:
    """Set the velocities that agents want for a move of this time. Returns the longest time that the next may take.

    No pace is greater than the `shortest` move allows. After the first move of a turn, an agent that is being steered
    into a wall no longer keeps the moves short.
    """
    first, is_short, longest = cursors[NEXT_AIM] % len(rows), False, np.inf
    for turn in range(len(rows)):
        index = in_turn(first, turn, len(rows))
        row = i64(rows[ix(index)])
        agent = arrays.agents[ix(row)]
        agent.want_x = agent.want_y = 0.0
        if agent.is_buried:
            agent.aim_x, agent.aim_y = refuge(terrain, agent)
            agent.beyond = agent.toll = 0.0
        elif needs_route(agent):
            if agent.due <= 0 and budget <= 0 and not is_short:
                cursors[NEXT_AIM], is_short = index, True
            if agent.due <= 0 and (budget > 0 or _has_run_out(agent)):
                before = _way_of(agent)
                budget -= take_aim(terrain, arrays.agents, row, index, budget <= 0)
                agent.best += _way_of(agent) - before  # A new aim is neither progress nor a setback.
        else:
            agent.aim_x, agent.aim_y = destination(agent) if agent.is_settled else (agent.x, agent.y)
            agent.beyond = agent.toll = 0.0
            agent.is_waiting &= agent.mode != GOING
        cost = agent.toll if agent.toll else cost_under(terrain, agent)
        agent.pace = min(agent.speed / cost, LONGEST_MOVE * agent.radius / shortest)
        if agent.is_buried or agent.mode == GOING:
            _head_for_aim(arrays, agent, seconds, must_touch_aim(terrain))
        elif agent.mode == STEERING:
            share = min(agent.pace / max(length(agent.goal_x, agent.goal_y), 1e-300), 1 / cost)
            agent.want_x, agent.want_y = agent.goal_x * share, agent.goal_y * share
        is_blocked = not is_first and agent.mode == STEERING and not (agent.vx or agent.vy or agent.is_buried)
        if (agent.want_x or agent.want_y) and not is_blocked:
            longest = min(longest, LONGEST_MOVE * agent.radius / agent.pace)
    return longest
