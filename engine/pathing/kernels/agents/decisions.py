"""The decisions that agents make between moves, when they have cause: all that need both the map and neighbours."""

from typing import Any

from ..planning.arrays import in_turn
from ..runtime.compiler import i64, inline, ix, kernel
from .arrays import GOING, IN_PLACE, NEAR, NONE, POINT, QUEUING, RANGE, AgentArrays, is_in_range
from .detours import weigh_detour
from .formations import check_rank
from .guidance import NEXT_DECISION
from .jams import escape, retreat, update_priority
from .links import take_link
from .places import choose_place, close_up
from .sidesteps import report_enemies, skirt

_COOLDOWN, _LONGEST_COOLDOWN = 1.0, 256.0  # Beats between decisions, which grow for one that waits for a place
_NEVER = 1e30  # Until something wakes it
_CHOICE_INTERVAL = 3
_THWARTED = 4.0  # Beats with no progress, after which an agent reports the enemies in its way


@inline
def _decide_for(terrain: Any, arrays: AgentArrays, row: int, index: int) -> int:
    """Make one agent's decisions, and set the cooldown until its next. Returns the work."""
    agent, planes, work = arrays.agents[ix(row)], arrays.planes[ix(row)], 2
    agent.cooldown = _COOLDOWN
    if agent.is_escaping:
        return escape(terrain, agent, planes)
    if agent.mode == GOING:
        work += update_priority(terrain, arrays, agent, planes) + weigh_detour(terrain, agent, planes)
    if agent.giving_to != NONE:
        return work + retreat(terrain, arrays, row)
    if agent.goal_kind != POINT and agent.stage != IN_PLACE and not agent.is_barred:
        agent.since_choice = min(agent.since_choice + 1, _CHOICE_INTERVAL)
        is_due = agent.since_choice >= _CHOICE_INTERVAL or agent.mode != GOING or agent.stage <= NEAR
        if is_due and not (agent.goal_kind == RANGE and is_in_range(arrays, agent)):
            agent.since_choice = 0
            work += choose_place(terrain, arrays, row, index)
    if agent.mode != GOING:
        is_content = agent.is_barred | agent.is_cut_off != 0 or (agent.within > 0 and is_in_range(arrays, agent))
        if agent.goal_kind == POINT and agent.stage == QUEUING and not is_content:
            work += close_up(arrays, row)
        if agent.mode == GOING:
            return work
        agent.cooldown = (
            min(max(agent.stall / 2, 2 * _COOLDOWN), _LONGEST_COOLDOWN) if agent.goal_kind != POINT else _NEVER
        )
        return work
    if agent.pacesetter != NONE:
        work += check_rank(terrain, arrays, row)
    if agent.side or agent.held > 0 or agent.stage > NEAR:
        work += skirt(terrain, arrays, row)
    else:
        agent.cooldown = 3 * _COOLDOWN
    if agent.stall > _THWARTED and agent.blocker != NONE:
        work += report_enemies(arrays, row)
    return work


@kernel
def decide(terrain: Any, arrays: AgentArrays, rows: Any, cursors: Any, budget: int) -> bool:
    """Make decisions for the agents of a size class that the last move flagged. True if any wants a detour."""
    first, landed, is_any = cursors[NEXT_DECISION] % len(rows), 0, False
    for turn in range(len(rows)):
        index = in_turn(first, turn, len(rows))
        row = i64(rows[ix(index)])
        if arrays.must_decide[ix(row)] and not arrays.agents[ix(row)].waited:
            if budget <= 0:
                cursors[NEXT_DECISION] = index
                break
            budget -= _decide_for(terrain, arrays, row, index)
            is_any |= arrays.agents[ix(row)].wants_detour != 0
    for index in range(len(rows)):  # Last, since those that land are no longer where the hash has them.
        row = i64(rows[ix(index)])
        if arrays.must_decide[ix(row)] and arrays.agents[ix(row)].waited:
            update_priority(terrain, arrays, arrays.agents[ix(row)], arrays.planes[ix(row)])
            landed = take_link(terrain, arrays, row, index, landed)
    return is_any
