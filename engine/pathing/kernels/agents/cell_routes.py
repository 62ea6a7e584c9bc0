"""Following routes of cells. The planner finds them, cell by cell, and each one's start is kept beside its agent.

The agent cuts across to the farthest cell of the route that a clear line reaches, as long as that saves no less.
"""

from typing import Any

import numpy as np

from ..mesh.predicates import crosses, is_line
from ..planning.arrays import FOLLOWING, MOST_WITHIN, NONE, UNREACHABLE, WAITING, ahead, ask_for_route, end_of, restart
from ..planning.ground import fewest_steps, move_cost
from ..planning.groups import keeps_route
from ..planning.zones import is_in_zone
from ..runtime.compiler import i64, implements, inline, ix, kernel, subroutine
from . import grid_places, surface_lines, surface_places  # noqa: F401 - they register their bodies of the helpers
from .arrays import (
    FAR,
    FULL_STOP,
    NEAR,
    ONWARD,
    POINT,
    AgentArrays,
    clear_barrier,
    destination,
    destination_height,
    length,
    lose_way,
    note_bend,
    note_sharpness,
)
from .cells import (
    BROKEN,
    LINK,
    PLAIN_MOVE,
    PRICED,
    WIDEST,
    cell_by,
    cell_under,
    cell_width,
    climb_price,
    has_uneven_spots,
    height_of,
    is_numbered,
    kind_of_move,
    line_price,
    middle_of,
    sees,
)
from .grid_lines import GridTerrain
from .surface_ground import SurfaceTerrain
from .terrain import (
    TRAP,
    ask_way,
    drop_route,
    is_clear,
    link_exit,
    must_touch_aim,
    pass_link,
    take_aim,
)

FARTHEST_AIM = 192  # Cells
_RUSHED_AIM, _HUGGING = 6, 2
_NO_DEARER = 1 + 1e-6
_LEEWAY = 0.5  # Cells by which the line that an agent is on may be dearer than its route
_FILLS_CELL = 0.45  # Cells: a radius above which hardly any line into a gap of one cell is clear
_REAIMS = 8  # How often an agent takes aim again on the way to an aim
_CELLS = 4  # The cells of a line that are checked in the time of an expansion
TERRAINS = GridTerrain, SurfaceTerrain


@implements(ask_way, *TERRAINS)
def _request_route(terrain: Any, agent: Any, index: int, is_fresh: bool) -> None:
    routes, (x, y) = terrain.routes, destination(agent)
    route, goal, within = routes.records[ix(index)], cell_by(terrain, agent, x, y, destination_height(agent)), 0
    zone = agent.zone / cell_width(terrain)
    if agent.goal_kind != POINT and agent.stage == FAR and not (agent.is_settled or agent.is_cut_off) and zone >= 2:
        centre = cell_under(terrain, agent.goal_x, agent.goal_y, agent.goal_z)
        if goal != NONE and is_numbered(terrain, centre) and fewest_steps(terrain.live_map.steps, goal, centre) <= zone:
            goal, within = centre, i64(min(zone, MOST_WITHIN))
    if goal != NONE and not (route.ordered and route.goal == goal and route.within == within):
        is_alike, old_goal = route.ordered and route.within == within, i64(route.goal)
        route.goal, route.within, terrain.memo[WIDEST] = goal, within, max(terrain.memo[WIDEST], within)
        if not (is_alike and keeps_route(routes, terrain.live_map.steps, route, old_goal)):
            restart(routes, route)
        route.ordered = True
    if is_fresh or (route.state == WAITING and route.left == 0):
        _restart_here(terrain, agent, route)
    agent.due = 0.0 if is_fresh or not agent.beyond else agent.due


@inline
def _restart_here(terrain: Any, agent: Any, route: Any) -> None:
    """Begin an agent's route again from where the agent is."""
    cell = cell_by(terrain, agent, agent.x, agent.y, agent.z)
    if cell != NONE:
        route.cell = cell
    if route.state == WAITING:
        route.left = 0
    else:
        restart(terrain.routes, route)
    agent.at = NONE
    clear_barrier(agent)


@implements(drop_route, *TERRAINS)
def _cancel_route(terrain: Any, agent: Any, index: int) -> None:
    route = terrain.routes.records[ix(index)]
    if not agent.is_new and (route.ordered or route.state != FOLLOWING):
        route.state, route.goal, route.left = FOLLOWING, route.cell, 0
        route.ordered = route.doubts = route.is_loose = route.within = 0


@inline
def _cell_at(terrain: Any, route: Any, depth: int) -> int:
    return ahead(terrain.routes, route, depth) if depth else i64(route.cell)


@inline
def _has_aim(terrain: Any, agent: Any, route: Any) -> bool:
    """Is an agent's aim still on its route? It is lost when the route is redrawn."""
    return 0 <= agent.at <= route.left and agent.stop == _cell_at(terrain, route, route.left - agent.at)


@inline
def _keep_abreast(terrain: Any, agent: Any, route: Any) -> None:
    """Move the start of a route on to the cell nearest its agent, but not past the aim."""
    best, least = 0, np.inf
    for depth in range(1 + (max(route.left - agent.at, 0) if agent.at != NONE else 0)):
        x, y = middle_of(terrain, _cell_at(terrain, route, depth))
        far = length(x - agent.x, y - agent.y)
        if far <= least:
            best, least = depth, far
        elif far > least + 8 * cell_width(terrain):
            break
    route.cell, route.left = _cell_at(terrain, route, best), route.left - best


@inline
def _sum_route(terrain: Any, route: Any, summed: int, depth: int) -> int:
    """Extend the running costs in `terrain.sums` to a depth, or as far as steps are plain. Returns the depth."""
    steps, sums, tail = terrain.live_map.steps, terrain.sums, _cell_at(terrain, route, summed)
    for at in range(summed, depth):
        head = ahead(terrain.routes, route, at + 1)
        kind, far = kind_of_move(terrain, tail, head)
        if kind != PLAIN_MOVE:
            return at
        cost = steps.even_cost if steps.even_cost else (steps.costs[ix(tail)] + steps.costs[ix(head)]) / 2
        sums[ix(at + 1)], tail = sums[ix(at)] + far * cost + climb_price(terrain, tail, head), head
    return max(depth, summed)


@inline
def _price_to(terrain: Any, agent: Any, x: float, y: float, z: float, most: float) -> float:
    return line_price(terrain, agent, (agent.x, agent.y, x, y), (agent.z, z), most)


@inline
def _saving(terrain: Any, agent: Any, route: Any, depth: int, least: float) -> float:
    """How much less than the route a line to one of its cells costs. It is -inf if that is under `least`."""
    cell = _cell_at(terrain, route, depth)
    (x, y), whole = middle_of(terrain, cell), terrain.sums[ix(depth)] - climb_price(terrain, i64(route.cell), cell)
    if is_line(agent.barrier) and crosses(agent.barrier, agent.x, agent.y, x, y) and depth > 1:
        return -np.inf
    return whole - _price_to(terrain, agent, x, y, height_of(terrain, cell), whole * _NO_DEARER - least)


@subroutine
def _farthest_aim(terrain: Any, agent: Any, route: Any, most: int) -> tuple[int, int]:
    """The depth of the farthest cell worth a straight line, or NONE, and the work. It gallops on from the last aim."""
    steps, (x, y) = terrain.live_map.steps, middle_of(terrain, i64(route.cell))
    own = cell_under(terrain, agent.x, agent.y, agent.z)
    costs = steps.costs[ix(route.cell)], steps.costs[ix(own if steps.costs[ix(own)] < np.inf else route.cell)]
    terrain.sums[0] = length(x - agent.x, y - agent.y) * min(max(costs), 1e300)
    if max(costs) > TRAP * min(costs):
        z = height_of(terrain, i64(route.cell))
        terrain.sums[0] = min(terrain.sums[0], _price_to(terrain, agent, x, y, z, np.inf))
    summed = _sum_route(terrain, route, 0, min(max(route.left - agent.at, 0) if agent.at != NONE else 0, most))
    good, work, saving, loss = summed + 1, 2 * summed, -np.inf, -_LEEWAY * cell_width(terrain) * min(costs)
    while saving == -np.inf and good > 0:
        good = summed if good > summed else good * 3 >> 2
        saving, work = _saving(terrain, agent, route, good, loss if good else -np.inf), work + good + 2
    good, saving = (NONE, loss) if saving == -np.inf else (good, saving)
    jump, is_growing, start = 1 + max(good, 0) // _REAIMS, True, max(good, 0)
    while jump and start < most:
        summed = _sum_route(terrain, route, summed, min(start + jump, most))
        depth = min(start + jump, summed)
        more, work = _saving(terrain, agent, route, depth, saving) if depth > start else -np.inf, work + depth + 2
        if more > -np.inf:
            good, start, saving = depth, depth, more
        else:
            is_growing = False
        jump = jump * 4 if is_growing else jump // 2
    return good, 8 + work // _CELLS


@subroutine
def _is_direct(terrain: Any, agent: Any, x: float, y: float, z: float) -> bool:
    """Can an agent go straight to a point near its aim, for no more than it would pay by way of the aim?"""
    steps, aim_x, aim_y = terrain.live_map.steps, agent.aim_x, agent.aim_y
    if steps.even_cost:
        return is_clear(terrain, agent, agent.x, agent.y, x, y)
    costs = terrain.live_map.steps.costs
    dearest = max(costs[ix(cell_under(terrain, aim_x, aim_y, agent.aim_z))], costs[ix(cell_under(terrain, x, y, z))])
    onward = length(x - aim_x, y - aim_y) * dearest
    before = min(_price_to(terrain, agent, aim_x, aim_y, agent.aim_z, np.inf), 1e300)
    return _price_to(terrain, agent, x, y, z, (before + onward) * _NO_DEARER) < np.inf


@inline
def _is_past(terrain: Any, agent: Any, x: float, y: float, z: float) -> bool:
    """May an agent leave its aim for the next point? A big one slides round any corner, once it is as near."""
    width = cell_width(terrain)
    is_nearer = length(x - agent.x, y - agent.y) <= length(x - agent.aim_x, y - agent.aim_y) + 0.01 * width
    return (is_nearer and agent.radius > _FILLS_CELL * width) or _is_direct(terrain, agent, x, y, z)


@subroutine
def _wide_of_corner(terrain: Any, agent: Any, x: float, y: float) -> tuple[float, float]:
    """A point beside one that is near, to which an agent has a clear line; or that point itself."""
    for turn in range(9 if has_uneven_spots(terrain) else 0):
        aside = (turn + 1 >> 1) * (0.08 if turn & 1 else -0.08)
        to_x, to_y = x - aside * (y - agent.y), y + aside * (x - agent.x)
        if is_clear(terrain, agent, agent.x, agent.y, to_x, to_y):
            return to_x, to_y
    return x, y


@implements(link_exit, *TERRAINS)
def _end_of_link(terrain: Any, agent: Any, index: int) -> tuple[bool, float, float, float]:
    route, steps = terrain.routes.records[ix(index)], terrain.live_map.steps
    tail, head = i64(route.cell), ahead(terrain.routes, route, 1)
    if head == NONE or kind_of_move(terrain, tail, head)[0] != LINK:
        return False, agent.x, agent.y, agent.z
    x, y = middle_of(terrain, head)
    return agent.waited * agent.speed >= move_cost(steps, tail, head), x, y, height_of(terrain, head)


@implements(pass_link, *TERRAINS)
def _pass_link(terrain: Any, agent: Any, index: int) -> None:
    route = terrain.routes.records[ix(index)]
    route.cell, route.left, agent.at = ahead(terrain.routes, route, 1), route.left - 1, NONE


@subroutine
def _take_odd_move(terrain: Any, agent: Any, route: Any) -> None:
    """Deal with a link, a priced step, a broken one or one round a corner, at the start of a route."""
    steps, tail, head = terrain.live_map.steps, i64(route.cell), ahead(terrain.routes, route, 1)
    (kind, far), (x, y) = kind_of_move(terrain, tail, head), middle_of(terrain, head)
    away, width, z = length(agent.aim_x - agent.x, agent.aim_y - agent.y), cell_width(terrain), height_of(terrain, head)
    is_at_link = kind == LINK and away < width / 2 + agent.radius and agent.giving_to == NONE
    agent.waited = max(agent.waited, 1e-30) if is_at_link else 0.0
    if is_at_link:
        agent.aside_x, agent.aside_y = x, y
    elif kind == BROKEN:
        if not route.doubts:
            _restart_here(terrain, agent, route)
    elif (
        kind != LINK
        and away < 0.75 * width
        and (kind == PRICED or agent.stall > 2 or _is_past(terrain, agent, x, y, z))
    ):
        (agent.aim_x, agent.aim_y), agent.aim_z, agent.at = _wide_of_corner(terrain, agent, x, y), z, route.left - 1
        if kind == PRICED:
            agent.step_price = max(move_cost(steps, tail, head) / far, 1e-3 * terrain.cells.costs[ix(head)])


@subroutine
def _hug_corner(terrain: Any, agent: Any, route: Any, depth: int, before: Any) -> int:
    """Draw the aim part of the way to the next cell, which a corner hides, and never back from where it was `before`.

    Returns the work."""
    steps, tail, head = terrain.live_map.steps, _cell_at(terrain, route, depth), _cell_at(terrain, route, depth + 1)
    if steps.costs[ix(head)] != steps.costs[ix(tail)] or kind_of_move(terrain, tail, head)[0] != PLAIN_MOVE:
        return 0
    x, y = middle_of(terrain, head)
    gain, whole = length(before[0] - agent.aim_x, before[1] - agent.aim_y), length(x - agent.aim_x, y - agent.aim_y)
    is_between = gain + length(x - before[0], y - before[1]) < whole * _NO_DEARER
    if gain and is_between and _is_direct(terrain, agent, before[0], before[1], agent.aim_z):
        agent.aim_x, agent.aim_y, agent.beyond = before[0], before[1], agent.beyond - gain
    dx, dy = x - agent.aim_x, y - agent.aim_y
    for _ in range(3):
        dx, dy = dx / 2, dy / 2
        if _is_direct(terrain, agent, agent.aim_x + dx, agent.aim_y + dy, agent.aim_z):
            agent.aim_x, agent.aim_y, agent.beyond = agent.aim_x + dx, agent.aim_y + dy, agent.beyond - length(dx, dy)
    return 6


@inline
def _dearest_ahead(terrain: Any, agent: Any, route: Any, depth: int) -> float:
    """The greatest cost on the part of its route that an agent may walk before it next takes aim."""
    costs = terrain.cells.costs
    dearest = 0.0 if agent.beyond else costs[ix(cell_under(terrain, agent.aim_x, agent.aim_y, agent.aim_z))]
    for at in range(min(depth, 2 + depth // _REAIMS) + 1):
        dearest = max(dearest, costs[ix(_cell_at(terrain, route, at))])
    return min(dearest, 1e300)


@inline
def _aim_at(terrain: Any, agent: Any, cell: int) -> None:
    (agent.aim_x, agent.aim_y), agent.aim_z = middle_of(terrain, cell), height_of(terrain, cell)


@implements(must_touch_aim, *TERRAINS)
def _touches_cells(terrain: Any) -> bool:
    return True


@implements(take_aim, *TERRAINS)
def _aim_along_cells(terrain: Any, agent: Any, index: int, is_rushed: bool) -> int:
    routes, steps, width = terrain.routes, terrain.live_map.steps, cell_width(terrain)
    route, (to_x, to_y), to_z = routes.records[ix(index)], destination(agent), destination_height(agent)
    if not route.ordered:
        ask_way(terrain, agent, index, True)
    if not _has_aim(terrain, agent, route):
        agent.at = NONE
    before = agent.aim_x, agent.aim_y
    _keep_abreast(terrain, agent, route)
    is_running_out = route.state == FOLLOWING and route.left < 8 and not route.is_loose
    if is_running_out and not is_in_zone(steps, route, end_of(routes, route)):
        ask_for_route(routes, route)
    depth, work = _farthest_aim(terrain, agent, route, min(route.left, _RUSHED_AIM if is_rushed else FARTHEST_AIM))
    _aim_at(terrain, agent, _cell_at(terrain, route, max(depth, 0)))
    if depth <= 0:
        clear_barrier(agent)
    if depth == NONE:
        depth, far = 0, length(agent.aim_x - agent.x, agent.aim_y - agent.y)
        line = agent.x, agent.y, agent.aim_x, agent.aim_y
        if far > 1.5 * width + agent.radius or not sees(terrain, line, (agent.z, agent.aim_z)):
            _restart_here(terrain, agent, route)
            _aim_at(terrain, agent, i64(route.cell))
    if route.state == UNREACHABLE:
        _restart_here(terrain, agent, route)
        lose_way(agent)
        depth = 0
    end = end_of(routes, route)
    end_x, end_y = middle_of(terrain, end)
    agent.at, agent.step_price = route.left - depth, 0.0
    agent.waited *= depth == 0 and route.left > 0
    agent.beyond = agent.at * width + length(to_x - end_x, to_y - end_y)
    agent.is_waiting = route.state != FOLLOWING and not is_in_zone(steps, route, i64(route.cell))
    if depth == 0 and route.left:
        _take_odd_move(terrain, agent, route)
    elif agent.at == 0:
        allowed = terrain.sums[ix(depth)] + (2 * agent.beyond + _LEEWAY * width) * terrain.live_map.steps.costs[ix(end)]
        is_there = depth == 0 and route.cell == route.goal and length(end_x - agent.x, end_y - agent.y) < 0.75 * width
        is_across = is_line(agent.barrier) and depth > 0 and crosses(agent.barrier, agent.x, agent.y, to_x, to_y)
        if is_there or (not is_across and _price_to(terrain, agent, to_x, to_y, to_z, allowed) < np.inf):
            agent.aim_x, agent.aim_y, agent.aim_z, agent.beyond, agent.is_waiting = to_x, to_y, to_z, 0.0, False
        elif depth == 0 and agent.is_waiting:
            agent.aim_x, agent.aim_y, agent.aim_z = agent.x, agent.y, agent.z
        elif route.within and not agent.is_waiting and agent.stage == FAR and depth <= _HUGGING:
            agent.stage = NEAR
    if 0 < agent.at == route.left - depth and depth <= _HUGGING:
        work += _hug_corner(terrain, agent, route, depth, before)
    agent.stop = _cell_at(terrain, route, route.left - min(max(agent.at, 0), route.left))
    far = length(agent.aim_x - agent.x, agent.aim_y - agent.y)
    agent.onward_x, agent.onward_y = agent.aim_x, agent.aim_y
    onward = min(i64(ONWARD * agent.radius / width) + 1, route.left)
    x, y = middle_of(terrain, _cell_at(terrain, route, min(depth + onward, i64(route.left))))
    agent.dearest = (
        0.0 if terrain.cells.even_cost else _dearest_ahead(terrain, agent, route, min(depth + 1, route.left))
    )
    if depth < route.left:
        note_bend(agent, x, y)
    if agent.is_vehicle:
        agent.sharpness = FULL_STOP
        if (
            depth < route.left
            and kind_of_move(terrain, _cell_at(terrain, route, depth), ahead(routes, route, depth + 1))[0] != LINK
        ):
            note_sharpness(agent, x, y)
    if depth < onward:
        agent.onward_x, agent.onward_y = middle_of(terrain, _cell_at(terrain, route, onward))
    agent.due = min(far / _REAIMS, width / 4 if agent.is_waiting or route.doubts else np.inf) * (depth > 0)
    return work


@kernel
def list_waypoints(terrain: Any, arrays: AgentArrays, row: int, index: int, out: Any) -> int:
    """Write the bends of an agent's route after its aim, and count them."""
    agent, route, count = arrays.agents[row], terrain.routes.records[index], 0
    steps, x, y, z = terrain.live_map.steps, agent.aim_x, agent.aim_y, agent.aim_z
    depth = route.left - agent.at if _has_aim(terrain, agent, route) else 0
    while depth < route.left:
        cost, tail, best = 0.0, _cell_at(terrain, route, depth), depth + 1
        for at in range(depth + 1, min(route.left, depth + FARTHEST_AIM) + 1):
            head = _cell_at(terrain, route, at)
            kind, far = kind_of_move(terrain, tail, head)
            cost += far * (steps.costs[ix(tail)] + steps.costs[ix(head)]) / 2 + climb_price(terrain, tail, head)
            (to_x, to_y), to_z, tail = middle_of(terrain, head), height_of(terrain, head), head
            if kind != PLAIN_MOVE or at > best + 16:
                break
            if line_price(terrain, agent, (x, y, to_x, to_y), (z, to_z), cost * _NO_DEARER) < np.inf:
                best = at
        cell = _cell_at(terrain, route, best)
        (x, y), z = middle_of(terrain, cell), height_of(terrain, cell)
        out[count, 0], out[count, 1], out[count, 2], count, depth = x, y, z, count + 1, best
    return count - (count > 0 and end_of(terrain.routes, route) == route.goal)
