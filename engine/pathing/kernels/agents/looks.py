"""What agents do between moves, each when it has cause: all that needs both the map and its neighbours."""

from typing import Any

from ..planning.arrays import in_turn
from ..runtime.compiler import i64, inline, ix, kernel
from .arrays import GOING, IN_PLACE, NEAR, NONE, POINT, QUEUING, RANGE, AgentArrays, is_in_range
from .detours import weigh_detour
from .formations import check_rank
from .guidance import NEXT_LOOK
from .jams import escape, mind_ticket, retreat
from .links import take_link
from .places import choose_place, close_up
from .sidesteps import report_enemies, skirt

_LOOK, _LONGEST_PAUSE = 1.0, 256.0  # Beats between looks; one that waits for a place looks ever less often.
_NEVER = 1e30  # Until something wakes it
_LOOKS_FOR_PLACE = 3
_THWARTED = 4.0  # Beats with no progress, after which an agent reports the enemies in its way


@inline
def _look(terrain: Any, arrays: AgentArrays, row: int, index: int) -> int:
    """Let an agent look round, and say when it may next. Returns the work."""
    agent, planes, work = arrays.agents[ix(row)], arrays.planes[ix(row)], 2
    agent.pause = _LOOK
    if agent.is_escaping:
        return escape(terrain, agent, planes)
    if agent.mode == GOING:
        work += mind_ticket(terrain, arrays, agent, planes) + weigh_detour(terrain, agent, planes)
    if agent.giving_to != NONE:
        return work + retreat(terrain, arrays, row)
    if agent.room != POINT and agent.stage != IN_PLACE and not agent.is_barred:
        agent.since_choice = min(agent.since_choice + 1, _LOOKS_FOR_PLACE)
        is_due = agent.since_choice >= _LOOKS_FOR_PLACE or agent.mode != GOING or agent.stage <= NEAR
        if is_due and not (agent.room == RANGE and is_in_range(arrays, agent)):
            agent.since_choice = 0
            work += choose_place(terrain, arrays, row, index)
    if agent.mode != GOING:
        is_content = agent.is_barred | agent.is_cut_off != 0 or (agent.within > 0 and is_in_range(arrays, agent))
        if agent.room == POINT and agent.stage == QUEUING and not is_content:
            work += close_up(arrays, row)
        if agent.mode == GOING:
            return work
        agent.pause = min(max(agent.stall / 2, 2 * _LOOK), _LONGEST_PAUSE) if agent.room != POINT else _NEVER
        return work
    if agent.marshal != NONE:
        work += check_rank(terrain, arrays, row)
    if agent.side or agent.held > 0 or agent.stage > NEAR:
        work += skirt(terrain, arrays, row)
    else:
        agent.pause = 3 * _LOOK
    if agent.stall > _THWARTED and agent.blocker != NONE:
        work += report_enemies(arrays, row)
    return work


@kernel
def look_round(terrain: Any, arrays: AgentArrays, rows: Any, cursors: Any, budget: int) -> bool:
    """Serve the agents of a size class that have called in the last move. True if any has asked for a detour."""
    first, landed, is_any = cursors[NEXT_LOOK] % len(rows), 0, False
    for turn in range(len(rows)):
        index = in_turn(first, turn, len(rows))
        row = i64(rows[ix(index)])
        if arrays.calls[ix(row)] and not arrays.agents[ix(row)].waited:
            if budget <= 0:
                cursors[NEXT_LOOK] = index
                break
            budget -= _look(terrain, arrays, row, index)
            is_any |= arrays.agents[ix(row)].wants_detour != 0
    for index in range(len(rows)):  # Last, since those that land are no longer where the hash has them.
        row = i64(rows[ix(index)])
        if arrays.calls[ix(row)] and arrays.agents[ix(row)].waited:
            mind_ticket(terrain, arrays, arrays.agents[ix(row)], arrays.planes[ix(row)])
            landed = take_link(terrain, arrays, row, index, landed)
    return is_any
