"""Turning orders into the velocity that each agent of a size class would have if it were alone."""

from typing import Any

import numpy as np

from ..planning.arrays import in_turn
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .arrays import (
    FAR,
    GOING,
    IN_PLACE,
    LONGEST_MOVE,
    NONE,
    PLACED,
    POINT,
    QUEUING,
    RANGE,
    REPEATED,
    STEERING,
    WALL,
    AgentArrays,
    depth_of,
    destination,
    is_level_with,
    is_rolling,
    length,
    must_go_round,
    needs_route,
    set_out,
    shortfall,
    start_afresh,
    tempo,
    top_speed,
)
from .floors import are_level
from .formations import LINE, find_spot, march
from .places import keeps_place, wall_zone
from .terrain import (
    ask_way,
    cost_under,
    drop_route,
    find_place,
    fits,
    is_clear,
    is_walled,
    must_touch_aim,
    refuge,
    take_aim,
)
from .turns import back_off, defer

# A size class's cursors: where its rounds go on once a budget has run out
NEXT_PLACE, NEXT_AIM, NEXT_ROUTE, NEXT_DECISION = range(4)
# Events since the last step: a change to the map or those that hold, to where agents are, or to their orders
EDITED, VACATED, ORDERED = 1, 2, 4
_NEARER = 0.25  # Radii from its goal, beyond which an agent tries to get nearer when its order is repeated
_SLACK = 0.25  # Radii that a leader may move before those who wait round it take notice


@inline
def _set_goal_kind(terrain: Any, arrays: AgentArrays, agent: Any, nearest: float) -> None:
    """Set an agent's kind of goal and its zone, given how near it can get to the goal."""
    agent.goal_kind, agent.zone = POINT, agent.within
    if agent.leader != NONE:
        agent.goal_kind, agent.zone = RANGE, agent.within + agent.radius + arrays.agents[ix(agent.leader)].radius
    elif agent.march:
        return
    elif agent.within and (nearest <= agent.within or fits(terrain, agent, agent.goal_x, agent.goal_y, agent.goal_z)):
        agent.goal_kind = RANGE
    elif 0 < nearest < np.inf and not agent.is_cut_off and is_walled(terrain, agent.goal_x, agent.goal_y, agent.goal_z):
        agent.goal_kind, agent.zone = WALL, wall_zone(agent, nearest)
    agent.is_cut_off &= agent.goal_kind != RANGE or nearest > agent.zone


@subroutine
def _give_place(terrain: Any, arrays: AgentArrays, agent: Any, index: int) -> int:
    """Find where an agent is to go, and ask for a route if that has changed. Returns the work."""
    was_cut_off, is_fresh, kind = agent.is_cut_off != 0, agent.is_new != 0, agent.goal_kind
    agent.is_new = agent.is_stale = False
    x, y, z, agent.is_cut_off, work = find_place(terrain, agent)
    is_level = are_level(arrays.scene[0].pitch, y, agent.goal_y) and abs(z - agent.goal_z) <= agent.height
    _set_goal_kind(terrain, arrays, agent, length(x - agent.goal_x, y - agent.goal_y) if is_level else np.inf)
    if agent.goal_kind == kind and not is_fresh and (agent.stage == IN_PLACE or keeps_place(terrain, agent)):
        agent.is_cut_off &= was_cut_off
        return work + LINE
    if agent.march:
        x, y, z, more = find_spot(terrain, agent, x, y, z)
        work += more
    moved = length(x - agent.place_x, y - agent.place_y) + abs(z - agent.place_z)
    is_within = length(agent.goal_x - agent.x, agent.goal_y - agent.y) <= agent.within
    is_content = agent.is_settled and (
        moved < agent.radius or (is_within and is_level_with(arrays, agent, agent.goal_y, agent.goal_z))
    )
    is_changed = (moved > 0 or agent.goal_kind != kind or agent.stage != FAR) and not is_content
    if is_fresh or is_changed or (was_cut_off and not agent.is_cut_off):
        if agent.is_settled:
            set_out(agent)
        agent.place_x, agent.place_y, agent.place_z = x, y, z
        agent.is_settled, agent.stage, agent.drift = False, FAR, 0.0
        ask_way(terrain, agent, index, is_fresh)
        work += LINE * is_fresh
    return work


@inline
def _watch_leader(arrays: AgentArrays, agent: Any) -> None:
    """Have a follower that has no place yet, or waits for one, take notice of where its leader now is."""
    leader = arrays.agents[ix(agent.leader)]
    moved = length(leader.x - agent.goal_x, leader.y - agent.goal_y) + abs(leader.z - agent.goal_z)
    if agent.is_settled and agent.stage != IN_PLACE and moved > _SLACK * agent.radius:
        start_afresh(agent)
    if moved and not agent.is_settled and agent.stage < PLACED:
        agent.goal_x, agent.goal_y, agent.goal_z, agent.is_stale = leader.x, leader.y, leader.z, True


@inline
def _notice_events(agent: Any, events: int) -> None:
    """Have an agent that is waiting for something to change take notice that something has."""
    if agent.is_barred and (events & (EDITED | VACATED) or agent.blocker == NONE):
        start_afresh(agent)
    if events & EDITED and (agent.is_cut_off or (agent.mode == GOING and not agent.is_settled)):
        agent.is_stale = True
    if agent.is_settled and (agent.stage == QUEUING or agent.stage == PLACED):
        agent.cooldown, agent.stall = min(agent.cooldown, 2.0), min(agent.stall, 8.0)
        agent.stage = QUEUING if events & (EDITED | VACATED) else agent.stage


@subroutine
def _check_post(terrain: Any, agent: Any) -> None:
    """Have an agent that cannot get back to its post give the post up, if there is no longer room there."""
    if (
        agent.spread
        and agent.goal_kind == POINT
        and not fits(terrain, agent, agent.place_x, agent.place_y, agent.place_z)
    ):
        agent.is_stale = True
        if agent.is_settled:
            start_afresh(agent)
    elif agent.is_settled and is_walled(terrain, agent.post_x, agent.post_y, agent.post_z):
        agent.post_x, agent.post_y, agent.is_astray = agent.x, agent.y, False


@subroutine
def _judge_repeat(terrain: Any, agent: Any) -> None:
    """Have an agent whose order is repeated set out again, if the wall that kept it from its goal has given way."""
    dx, dy = agent.goal_x - agent.place_x, agent.goal_y - agent.place_y
    far, agent.is_stale = length(dx, dy), False
    if agent.goal_kind == RANGE or agent.march or far < _NEARER * agent.radius:
        return
    is_razed = agent.goal_kind == WALL and not is_walled(terrain, agent.goal_x, agent.goal_y, agent.goal_z)
    share, is_first = min(agent.radius / far, 1.0), agent.stage == (IN_PLACE if agent.goal_kind == WALL else FAR)
    x, y = agent.place_x + share * dx, agent.place_y + share * dy
    if is_razed or (is_first and is_clear(terrain, agent, agent.place_x, agent.place_y, x, y)):
        start_afresh(agent)


@kernel
def dispatch(terrain: Any, arrays: AgentArrays, rows: Any, cursors: Any, events: int, budget: int) -> bool:
    """Find places for new goals and for those that have moved, and ask for routes there. True if any needs one."""
    first, is_short, is_any = cursors[NEXT_PLACE] % len(rows), False, False
    for turn in range(len(rows)):
        index = in_turn(first, turn, len(rows))
        agent = arrays.agents[ix(rows[ix(index)])]
        if agent.is_paused:
            drop_route(terrain, agent, index)
            continue
        if agent.is_stale == REPEATED:
            _judge_repeat(terrain, agent)
        if events:
            _notice_events(agent, events)
        if agent.leader != NONE:
            _watch_leader(arrays, agent)
        is_going_back = agent.mode == GOING and agent.is_settled | agent.has_been_there != 0
        if is_going_back and (agent.is_waiting or agent.stall > 1) and not agent.is_buried:
            _check_post(terrain, agent)
        is_any |= agent.mode == GOING or agent.is_cut_off != 0
        if (agent.is_new or agent.is_stale) and not agent.is_buried:
            if budget > 0:
                budget -= _give_place(terrain, arrays, agent, index)
            elif not is_short:
                cursors[NEXT_PLACE], is_short = index, True
        if not needs_route(agent):
            drop_route(terrain, agent, index)
    return is_any


@inline
def _trail_leader(arrays: AgentArrays, agent: Any) -> None:
    """Move a follower's place along with its leader. It needs another if either leaves the floor."""
    leader, pitch = arrays.agents[ix(agent.leader)], arrays.scene[0].pitch
    dx, dy = leader.x - agent.goal_x, leader.y - agent.goal_y
    is_level = are_level(pitch, agent.goal_y, leader.y) and are_level(pitch, leader.y, agent.place_y + dy)
    is_level &= abs(leader.z - agent.goal_z) <= agent.height
    agent.goal_x, agent.goal_y, agent.goal_z, agent.drift = leader.x, leader.y, leader.z, agent.drift + length(dx, dy)
    if not is_level:
        agent.stage, agent.is_stale = FAR, True
        return
    agent.place_x, agent.place_y, agent.place_z = agent.place_x + dx, agent.place_y + dy, leader.z
    if not agent.beyond:
        agent.aim_x, agent.aim_y, agent.best = agent.aim_x + dx, agent.aim_y + dy, agent.best + length(dx, dy)


@inline
def _way_of(agent: Any) -> float:
    return length(agent.aim_x - agent.x, agent.aim_y - agent.y) + agent.beyond


@inline
def _allow_for_aim(arrays: AgentArrays, agent: Any, change: float, is_by_cells: bool) -> None:
    """Count the change that a new aim makes to an agent's way as neither progress nor a setback.

    Before one that stands firm its aim goes to and fro between cells, and those small changes would add up to progress.
    """
    is_dithering = (
        is_by_cells and agent.stage == FAR and agent.stall > 1 and agent.blocker != NONE and abs(change) < 1.5
    )
    if not (is_dithering and must_go_round(agent, arrays.agents[ix(agent.blocker)])):
        agent.best += change


@inline
def _has_run_out(agent: Any) -> bool:
    """Would an agent stand still without a new aim?"""
    return not agent.is_waiting and length(agent.aim_x - agent.x, agent.aim_y - agent.y) < agent.radius


@inline
def _head_for_aim(arrays: AgentArrays, agent: Any, seconds: float, touches: bool) -> None:
    dx, dy = agent.aim_x - agent.x, agent.aim_y - agent.y
    far = length(dx, dy)
    agent.way = far + agent.beyond
    left = far if touches else agent.way
    if (agent.goal_kind == RANGE or agent.within) and not (agent.is_settled or agent.is_buried):
        left = min(left, max(shortfall(arrays, agent) + depth_of(agent), 0.0))
    speed = min(agent.pace, left / seconds) / far if far > 1e-9 * agent.radius else 0.0
    agent.want_x, agent.want_y = dx * speed, dy * speed


@inline
def _leave_route(arrays: AgentArrays, agent: Any, row: int, seconds: float) -> None:
    """Change the velocity that an agent wants, if it has anything more pressing than its route."""
    if agent.giving_to != NONE:
        back_off(arrays, agent)
    elif agent.is_escaping or (agent.side and (agent.want_x or agent.want_y)):
        agent.want_x, agent.want_y = agent.aside_x * agent.pace, agent.aside_y * agent.pace
    elif agent.deference:
        defer(arrays, agent, seconds * tempo(agent))
    elif agent.pacesetter != NONE and not agent.is_paused:
        march(arrays, row, seconds)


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
            agent.beyond = agent.step_price = 0.0
        elif needs_route(agent):
            if agent.leader != NONE and agent.stage >= PLACED:
                _trail_leader(arrays, agent)
            if agent.due <= 0 and budget <= 0 and not is_short:
                cursors[NEXT_AIM], is_short = index, True
            if agent.due <= 0 and (budget > 0 or _has_run_out(agent)):
                before = _way_of(agent)
                budget -= take_aim(terrain, agent, index, budget <= 0)
                _allow_for_aim(arrays, agent, _way_of(agent) - before, must_touch_aim(terrain))
        else:
            agent.aim_x, agent.aim_y = destination(agent) if agent.is_settled else (agent.x, agent.y)
            agent.onward_x, agent.onward_y, agent.beyond, agent.step_price = agent.aim_x, agent.aim_y, 0.0, 0.0
            agent.dearest = agent.touches_aim = 0
            agent.is_waiting &= agent.mode != GOING
        cost = agent.step_price if agent.step_price else cost_under(terrain, agent)
        agent.pace = min(agent.speed / cost, LONGEST_MOVE * agent.radius / shortest)
        if agent.is_buried or agent.mode == GOING:
            _head_for_aim(arrays, agent, seconds, must_touch_aim(terrain) or agent.touches_aim != 0)
        elif agent.mode == STEERING:
            share = min(agent.pace / max(length(agent.goal_x, agent.goal_y), 1e-300), 1 / cost)
            agent.want_x, agent.want_y = agent.goal_x * share, agent.goal_y * share
        if not agent.is_buried:
            _leave_route(arrays, agent, row, seconds)
        is_blocked = not is_first and agent.mode == STEERING and not (agent.vx or agent.vy or agent.is_buried)
        if (agent.want_x or agent.want_y) and not is_blocked:
            longest = min(longest, LONGEST_MOVE * agent.radius / agent.pace)
        if agent.is_shoved or is_rolling(agent):
            longest = min(longest, LONGEST_MOVE * agent.radius / top_speed(agent))
    return longest
