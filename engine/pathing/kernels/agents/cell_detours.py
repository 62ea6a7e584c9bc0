"""Ways round a jam among cells: a search for the next stretch of a route, with an agent's barrier blocked."""

from typing import Any

import numpy as np

from ..planning.arrays import FOLLOWING, ahead, in_turn
from ..planning.routes import cost_between, draft_path, redraw_start
from ..runtime.compiler import i64, inline, ix, kernel
from ..search.plan import FOUND
from ..search.route import BEGIN, Loop, route_by
from ..search.workspace import Workspace
from .arrays import NONE, AgentArrays, clear_barrier, length, take_detour
from .cells import cell_by, cell_under, cell_width
from .guidance import NEXT_ROUTE

_STRETCH, _SEARCH = 160, 4000  # The steps along its route at which an agent rejoins it, and the expansions, at most
_EXPANSION = 2  # The work of one, with no move pruned


@inline
def _block_barrier(terrain: Any, ws: Workspace, agent: Any, start: int, goal: int) -> None:
    """Describe a search that does not cross an agent's barrier."""
    run, (x, y, to_x, to_y) = ws.run[0], agent.barrier
    run.starts, run.goals, run.blocked, run.keeps, run.primed = 1, 1, 0, False, False
    ws.ends[0], ws.ends[1], count = start, goal, i64(2 * length(to_x - x, to_y - y) / cell_width(terrain)) + 1
    for at in range(count + 1):
        cell = cell_under(terrain, x + (to_x - x) * at / count, y + (to_y - y) * at / count, agent.z)
        if cell not in (start, goal, i64(ws.ends[1 + run.blocked])) and 2 + run.blocked < len(ws.ends):
            ws.ends[2 + run.blocked] = cell
            run.blocked += 1


@kernel
def find_detours(
    terrain: Any, local: Loop, ws: Workspace, arrays: AgentArrays, rows: Any, cursors: Any, budget: int
) -> bool:
    """Search for the agents that want a detour. True if the budget ran out first."""
    routes, steps, first = terrain.routes, terrain.live_map.steps, cursors[NEXT_ROUTE] % len(rows)
    for turn in range(len(rows)):
        index = in_turn(first, turn, len(rows))
        agent, route = arrays.agents[ix(rows[ix(index)])], routes.records[ix(index)]
        if not agent.wants_detour:
            continue
        if budget <= 0:
            cursors[NEXT_ROUTE] = index
            return True
        depth, agent.wants_detour, status = min(i64(route.left), _STRETCH), False, NONE
        cost = cost_between(routes, steps, route, 0, depth) if route.state == FOLLOWING and depth else np.inf
        start = cell_by(terrain, agent, agent.x, agent.y, agent.z)
        if cost < np.inf and start != NONE:
            _block_barrier(terrain, ws, agent, start, ahead(routes, route, depth))
            worth = agent.worth * terrain.cells.costs[ix(route.cell)] / cell_width(terrain)
            bound = cost + worth if ws.run[0].blocked else 0.0
            status, _, count, expanded, _, _ = route_by(local, ws, BEGIN, 0, bound, _SEARCH, routes.out)
            budget -= 16 + depth // 4 + _EXPANSION * expanded
            if status == FOUND and count <= len(routes.out):
                budget -= redraw_start(routes, route, depth, draft_path(routes, steps, count))
                route.cell, agent.at = start, NONE
                take_detour(agent)
        if status != FOUND:
            clear_barrier(agent)
    return False
