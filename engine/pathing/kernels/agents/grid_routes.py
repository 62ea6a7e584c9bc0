"""Following routes on a grid. The planner finds them, cell by cell, and each one's start is kept beside its agent.

The agent cuts across to the farthest cell of the route that a clear line reaches, as long as that saves no less.
"""

from typing import Any

import numpy as np

from ..grid.lattice import LINKED, OPEN, RULED, cell_of, heading
from ..grid.linked_regions import spread_marks
from ..grid.nearest import look_outward
from ..grid.rules import OUT
from ..grid.steps import Steps, moves_from, step_cost
from ..planning.arrays import FOLLOWING, NONE, UNREACHABLE, WAITING, ahead, ask_for_route, end_of, restart
from ..planning.ground import short_offset, stride
from ..planning.groups import keeps_route
from ..planning.zones import leads_to, region_at
from ..runtime.compiler import i64, implements, inline, ix, kernel, subroutine
from ..search.workspace import NO_MOVE
from .arrays import AgentArrays, destination, length, lose_way
from .grid_lines import GridTerrain, line_price, node_under, sees
from .terrain import ask_way, drop_route, find_place, is_clear, must_touch_aim, refuge, take_aim

FARTHEST_AIM = 192  # Cells
_RUSHED_AIM, _HUGGING = 6, 2
_NO_DEARER = 1 + 1e-6
_LEEWAY = 0.5  # Cells by which the line that an agent is on may be dearer than its route
_LONG_WAIT = 100  # Beats at a link, after which an agent lands on whoever is in the way
_LOOKS = 8  # On the way to an aim
_CELLS = 4  # Those of a line that are checked in the time of an expansion
_PLAIN, _PRICED, _LINK, _BROKEN = range(4)


@inline
def middle_of(terrain: GridTerrain, anchor: int) -> tuple[float, float]:
    x, y = cell_of(terrain.land.steps.lattice, anchor)
    return x + terrain.shift, y + terrain.shift


@subroutine
def _anchor_by(terrain: GridTerrain, x: float, y: float) -> int:
    """The nearest open anchor for a disc at a point, among those close by on its side of any wall; or NONE."""
    steps, best, least = terrain.land.steps, NONE, np.inf
    own = node_under(steps, x - terrain.shift, y - terrain.shift)
    if steps.around[ix(own)] & OPEN:
        return own
    (u, v), lattice, most = cell_of(steps.lattice, own), steps.lattice, 1 + i64(terrain.shift)
    for row in range(max(v - most, 0), min(v + most + 1, lattice.height)):
        for column in range(max(u - most, 0), min(u + most + 1, lattice.width)):
            to_x, to_y, node = column + terrain.shift, row + terrain.shift, row * lattice.width + column
            far = length(to_x - x, to_y - y)
            if far < least and steps.around[ix(node)] & OPEN and sees(terrain, (x, y, to_x, to_y)):
                best, least = node, far
    return best


@subroutine
def _nearest_anchor(terrain: GridTerrain, target: int, regions: Any) -> int:
    land = terrain.land
    for chunk in range(len(terrain.verdicts)):
        terrain.verdicts[chunk] = 0
    return look_outward(land.steps.lattice, land.chunks, target, regions, regions[:0], terrain.verdicts, regions[:0])[1]


@implements(refuge, GridTerrain)
def _nearest_room(terrain: GridTerrain, agent: Any) -> tuple[float, float]:
    anchor = _anchor_by(terrain, agent.x, agent.y)
    if anchor == NONE:
        own = node_under(terrain.land.steps, agent.x - terrain.shift, agent.y - terrain.shift)
        anchor = _nearest_anchor(terrain, own, terrain.land.queue[:0])
    return middle_of(terrain, anchor) if anchor != NONE else (agent.x, agent.y)


@subroutine
def _nearest_in_reach(terrain: GridTerrain, start: int, target: int) -> tuple[int, bool, int]:
    """The anchor nearest a target that a start leads to, whether a nearer is open, and the work."""
    land, memo, region = terrain.land, terrain.memo, region_at(terrain.land, start)
    if memo[0] == target and memo[1] == region:
        return i64(memo[2]), memo[3] != 0, 1
    count, land.queue[0] = 1, region
    if len(land.exits):
        land.marks[0] += 1
        land.marks[ix(region)], count = land.marks[0], 0
        spread_marks(land.exits, land.marks, land.marks[0])
        for other in range(1, max(region, _most_in(land.exits)) + 1):
            land.queue[ix(count)] = other
            count += land.marks[other] == land.marks[0]
    best = _nearest_anchor(terrain, target, land.queue[:count])
    (x, y), (to_x, to_y) = middle_of(terrain, target), middle_of(terrain, best)
    open_x, open_y = middle_of(terrain, _nearest_anchor(terrain, target, land.queue[:0]))
    far = length(to_x - x, to_y - y)
    is_cut_off = length(open_x - x, open_y - y) < far
    memo[0], memo[1], memo[2], memo[3] = target, region, best, is_cut_off
    return best, is_cut_off, 16 + len(land.exits) // 4 + i64(min(far * far / 4, 8 * far))


@inline
def _most_in(pairs: Any) -> int:
    most = 0
    for index in range(len(pairs)):
        most = max(most, pairs[index, 0], pairs[index, 1])
    return most


@implements(find_place, GridTerrain)
def _place_by_goal(terrain: GridTerrain, agent: Any) -> tuple[float, float, bool, int]:
    land, start = terrain.land, _anchor_by(terrain, agent.x, agent.y)
    if start == NONE:
        return agent.x, agent.y, True, 8
    target = node_under(land.steps, agent.goal_x - terrain.shift, agent.goal_y - terrain.shift)
    anchor, is_cut_off, work = target, False, 1
    if not leads_to(land, start, target):
        anchor, is_cut_off, work = _nearest_in_reach(terrain, start, target)
    (x, y), most = middle_of(terrain, anchor), terrain.shift + 1
    to_x, to_y = min(max(agent.goal_x, x - most), x + most), min(max(agent.goal_y, y - most), y + most)
    if is_clear(terrain, agent, x, y, to_x, to_y):
        return to_x, to_y, is_cut_off, work + 3 + len(land.exits) // 16
    for turn in range(16):  # As far along each axis as the disc can go
        next_x, next_y = (x, y + (to_y - y) / (1 << turn // 2)) if turn & 1 else (x + (to_x - x) / (1 << turn // 2), y)
        if is_clear(terrain, agent, x, y, next_x, next_y):
            x, y = next_x, next_y
    return x, y, is_cut_off, work + 40


@implements(ask_way, GridTerrain)
def _request_route(terrain: GridTerrain, agent: Any, index: int, is_fresh: bool) -> None:
    routes, (x, y) = terrain.routes, destination(agent)
    route, goal = routes.records[ix(index)], _anchor_by(terrain, x, y)
    if goal != NONE and not (route.ordered and route.goal == goal):
        old_goal, route.goal = i64(route.goal), goal
        if not (route.ordered and keeps_route(routes, terrain.land.steps, route, old_goal)):
            restart(routes, route)
        route.ordered = True
    if is_fresh or (route.state == WAITING and route.left == 0):
        _recall(terrain, agent, route)
    agent.due = 0.0 if is_fresh or not agent.beyond else agent.due


@inline
def _recall(terrain: GridTerrain, agent: Any, route: Any) -> None:
    """Begin the route again from where the agent is."""
    anchor = _anchor_by(terrain, agent.x, agent.y)
    if anchor != NONE:
        route.cell = anchor
    if route.state == WAITING:
        route.left = 0
    else:
        restart(terrain.routes, route)
    agent.at = NONE


@implements(drop_route, GridTerrain)
def _cancel_route(terrain: GridTerrain, agent: Any, index: int) -> None:
    route = terrain.routes.records[ix(index)]
    if not agent.is_new and (route.ordered or route.state != FOLLOWING):
        route.state, route.goal, route.left = FOLLOWING, route.cell, 0
        route.ordered = route.doubts = route.is_loose = False


@inline
def _kind_of_move(steps: Steps, tail: int, head: int) -> tuple[int, float]:
    """Whether a move is plain, priced, a link or broken; and its length."""
    dx, dy = short_offset(steps, tail, head)
    d, bits = heading(dx, dy), steps.around[ix(tail)]
    is_step = moves_from(steps, tail, NO_MOVE, 0) >> d & 1 != 0 and bits & OPEN != 0
    if bits & LINKED and stride(steps, tail, head) < (step_cost(steps, tail, head, d) if is_step else np.inf):
        return _LINK, 0.0
    kind = (
        _BROKEN if not is_step else _PRICED if bits & RULED and steps.rules[ix(tail)].priced[OUT] >> d & 1 else _PLAIN
    )
    return kind, steps.diagonal if dx * dy else 1.0


@inline
def _cell_at(terrain: GridTerrain, route: Any, depth: int) -> int:
    return ahead(terrain.routes, route, depth) if depth else i64(route.cell)


@inline
def _has_aim(terrain: GridTerrain, agent: Any, route: Any) -> bool:
    """Is an agent's aim still on its route? It is lost when the route is redrawn."""
    return 0 <= agent.at <= route.left and agent.stop == _cell_at(terrain, route, route.left - agent.at)


@inline
def _keep_abreast(terrain: GridTerrain, agent: Any, route: Any) -> None:
    """Move the start of a route on to the cell nearest its agent, but not past the aim."""
    best, least = 0, np.inf
    for depth in range(1 + (max(route.left - agent.at, 0) if agent.at != NONE else 0)):
        x, y = middle_of(terrain, _cell_at(terrain, route, depth))
        far = length(x - agent.x, y - agent.y)
        if far <= least:
            best, least = depth, far
        elif far > least + 8:
            break
    route.cell, route.left = _cell_at(terrain, route, best), route.left - best


@inline
def _sum_route(terrain: GridTerrain, route: Any, summed: int, depth: int) -> int:
    """Carry `terrain.sums` on to a depth, or as far as there are plain steps. Returns the depth reached."""
    steps, sums, tail = terrain.land.steps, terrain.sums, _cell_at(terrain, route, summed)
    for at in range(summed, depth):
        head = ahead(terrain.routes, route, at + 1)
        kind, far = _kind_of_move(steps, tail, head)
        if kind != _PLAIN:
            return at
        cost = steps.even_cost if steps.even_cost else (steps.costs[ix(tail)] + steps.costs[ix(head)]) / 2
        sums[ix(at + 1)], tail = sums[ix(at)] + far * cost, head
    return max(depth, summed)


@inline
def _saving(terrain: GridTerrain, agent: Any, route: Any, depth: int, least: float) -> float:
    """How much less than the route a line to one of its cells costs. It is -inf if that is under `least`."""
    (x, y), whole = middle_of(terrain, _cell_at(terrain, route, depth)), terrain.sums[ix(depth)]
    return whole - line_price(terrain, agent, (agent.x, agent.y, x, y), whole * _NO_DEARER - least)


@subroutine
def _farthest_aim(terrain: GridTerrain, agent: Any, route: Any, most: int) -> tuple[int, int]:
    """The depth of the farthest cell worth a straight line, or NONE, and the work. It gallops on from the last aim."""
    steps, (x, y) = terrain.land.steps, middle_of(terrain, i64(route.cell))
    own = node_under(steps, agent.x - terrain.shift, agent.y - terrain.shift)
    costs = steps.costs[ix(route.cell)], steps.costs[ix(own if steps.around[ix(own)] & OPEN else route.cell)]
    terrain.sums[0] = length(x - agent.x, y - agent.y) * min(max(costs), 1e300)
    summed = _sum_route(terrain, route, 0, min(max(route.left - agent.at, 0) if agent.at != NONE else 0, most))
    good, work, saving, loss = summed + 1, 2 * summed, -np.inf, -_LEEWAY * min(costs)
    while saving == -np.inf and good > 0:
        good = summed if good > summed else good * 3 >> 2
        saving, work = _saving(terrain, agent, route, good, loss if good else -np.inf), work + good + 2
    good, saving = (NONE, loss) if saving == -np.inf else (good, saving)
    jump, is_growing, start = 1 + max(good, 0) // _LOOKS, True, max(good, 0)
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
def _leap(terrain: GridTerrain, agents: Any, row: int, route: Any) -> int:
    """Take a link, if there is room at or beside its other end. Returns the work."""
    agent, head = agents[ix(row)], ahead(terrain.routes, route, 1)
    x, y = middle_of(terrain, head)
    is_overdue = (
        agent.waited * agent.speed > stride(terrain.land.steps, i64(route.cell), head) + _LONG_WAIT * agent.radius
    )
    for turn in range(9):
        to_x, to_y = x + ((turn + 1) % 3 - 1) * 2 * agent.radius, y + ((turn // 3 + 1) % 3 - 1) * 2 * agent.radius
        is_free = is_clear(terrain, agent, x, y, to_x, to_y)
        for other in range(len(agents) if is_free and not is_overdue else 0):
            far = length(agents[other].x - to_x, agents[other].y - to_y)
            is_free &= other == row or far >= 0.95 * (agents[other].radius + agent.radius)
        if is_free:
            agent.x, agent.y, agent.aim_x, agent.aim_y, agent.waited, agent.best = to_x, to_y, to_x, to_y, 0.0, np.inf
            route.cell, route.left, agent.at = head, route.left - 1, NONE
            return (turn + 1) * len(agents) // 16
    return len(agents) // 2


@subroutine
def _take_odd_move(terrain: GridTerrain, agents: Any, row: int, route: Any) -> int:
    """Deal with a link, a priced step or a broken one, at the start of a route. Returns the work."""
    agent, steps, tail, head = agents[ix(row)], terrain.land.steps, i64(route.cell), ahead(terrain.routes, route, 1)
    (kind, far), (x, y) = _kind_of_move(steps, tail, head), middle_of(terrain, head)
    away = length(agent.aim_x - agent.x, agent.aim_y - agent.y)
    agent.waited = max(agent.waited, 1e-300) if kind == _LINK and away < 0.5 + agent.radius else 0.0
    if kind == _LINK:
        if agent.waited:
            agent.stall = 0.0
            if agent.waited * agent.speed >= stride(steps, tail, head):
                return _leap(terrain, agents, row, route)
    elif kind == _BROKEN:
        if not route.doubts:
            _recall(terrain, agent, route)
    elif away < 0.75 and (kind == _PRICED or agent.stall > 2 or is_clear(terrain, agent, agent.x, agent.y, x, y)):
        agent.aim_x, agent.aim_y, agent.at = x, y, route.left - 1
        if kind == _PRICED:
            agent.toll = max(stride(steps, tail, head) / far, 1e-3 * terrain.cells.costs[ix(head)])
    return 1


@subroutine
def _hug_corner(terrain: GridTerrain, agent: Any, route: Any, depth: int, before: Any) -> int:
    """Draw the aim part of the way to the next cell, which a corner hides, and never back from where it was `before`.

    Returns the work."""
    steps, tail, head = terrain.land.steps, _cell_at(terrain, route, depth), _cell_at(terrain, route, depth + 1)
    if steps.costs[ix(head)] != steps.costs[ix(tail)] or _kind_of_move(steps, tail, head)[0] != _PLAIN:
        return 0
    x, y = middle_of(terrain, head)
    gain, whole = length(before[0] - agent.aim_x, before[1] - agent.aim_y), length(x - agent.aim_x, y - agent.aim_y)
    is_between = gain + length(x - before[0], y - before[1]) < whole * _NO_DEARER
    if gain and is_between and is_clear(terrain, agent, agent.x, agent.y, before[0], before[1]):
        agent.aim_x, agent.aim_y, agent.beyond = before[0], before[1], agent.beyond - gain
    dx, dy = x - agent.aim_x, y - agent.aim_y
    for _ in range(3):
        dx, dy = dx / 2, dy / 2
        if is_clear(terrain, agent, agent.x, agent.y, agent.aim_x + dx, agent.aim_y + dy):
            agent.aim_x, agent.aim_y, agent.beyond = agent.aim_x + dx, agent.aim_y + dy, agent.beyond - length(dx, dy)
    return 6


@implements(must_touch_aim, GridTerrain)
def _touches_cells(terrain: GridTerrain) -> bool:
    return True


@implements(take_aim, GridTerrain)
def _aim_along_cells(terrain: GridTerrain, agents: Any, row: int, index: int, is_rushed: bool) -> int:
    agent, routes = agents[ix(row)], terrain.routes
    route, (to_x, to_y) = routes.records[ix(index)], destination(agent)
    if not route.ordered:
        ask_way(terrain, agent, index, True)
    if not _has_aim(terrain, agent, route):
        agent.at = NONE
    before = agent.aim_x, agent.aim_y
    _keep_abreast(terrain, agent, route)
    if route.state == FOLLOWING and route.left < 8 and not route.is_loose and end_of(routes, route) != route.goal:
        ask_for_route(routes, route)
    depth, work = _farthest_aim(terrain, agent, route, min(route.left, _RUSHED_AIM if is_rushed else FARTHEST_AIM))
    agent.aim_x, agent.aim_y = middle_of(terrain, _cell_at(terrain, route, max(depth, 0)))
    if depth == NONE:
        depth, far = 0, length(agent.aim_x - agent.x, agent.aim_y - agent.y)
        if far > 1.5 + terrain.shift or not sees(terrain, (agent.x, agent.y, agent.aim_x, agent.aim_y)):
            _recall(terrain, agent, route)
            agent.aim_x, agent.aim_y = middle_of(terrain, i64(route.cell))
    if route.state == UNREACHABLE:
        _recall(terrain, agent, route)
        lose_way(agent)
        depth = 0
    end = end_of(routes, route)
    end_x, end_y = middle_of(terrain, end)
    agent.at, agent.toll = route.left - depth, 0.0
    agent.waited *= depth == 0
    agent.beyond = agent.at + length(to_x - end_x, to_y - end_y)
    agent.is_waiting = route.state != FOLLOWING and route.cell != route.goal
    if depth == 0 and route.left:
        work += _take_odd_move(terrain, agents, row, route)
    elif agent.at == 0:
        allowed = terrain.sums[ix(depth)] + (2 * agent.beyond + _LEEWAY) * terrain.land.steps.costs[ix(end)]
        is_there = depth == 0 and route.cell == route.goal and length(end_x - agent.x, end_y - agent.y) < 0.75
        if is_there or line_price(terrain, agent, (agent.x, agent.y, to_x, to_y), allowed) < np.inf:
            agent.aim_x, agent.aim_y, agent.beyond, agent.is_waiting = to_x, to_y, 0.0, False
        elif depth == 0 and agent.is_waiting:
            agent.aim_x, agent.aim_y = agent.x, agent.y
    if 0 < agent.at == route.left - depth and depth <= _HUGGING:
        work += _hug_corner(terrain, agent, route, depth, before)
    agent.stop = _cell_at(terrain, route, route.left - min(max(agent.at, 0), route.left))
    far = length(agent.aim_x - agent.x, agent.aim_y - agent.y)
    agent.due = min(far / _LOOKS, 0.25 if agent.is_waiting or route.doubts else np.inf) * (depth > 0)
    return work


@kernel
def list_waypoints(terrain: GridTerrain, arrays: AgentArrays, row: int, index: int, out: Any) -> int:
    """Write the bends of an agent's route after its aim, and count them."""
    agent, route, count = arrays.agents[row], terrain.routes.records[index], 0
    steps, (x, y) = terrain.land.steps, (agent.aim_x, agent.aim_y)
    depth = route.left - agent.at if _has_aim(terrain, agent, route) else 0
    while depth < route.left:
        cost, tail, best = 0.0, _cell_at(terrain, route, depth), depth + 1
        for at in range(depth + 1, min(route.left, depth + FARTHEST_AIM) + 1):
            head = _cell_at(terrain, route, at)
            kind, far = _kind_of_move(steps, tail, head)
            cost, tail = cost + far * (steps.costs[ix(tail)] + steps.costs[ix(head)]) / 2, head
            to_x, to_y = middle_of(terrain, head)
            if kind != _PLAIN or at > best + 16:
                break
            if line_price(terrain, agent, (x, y, to_x, to_y), cost * _NO_DEARER) < np.inf:
                best = at
        x, y = middle_of(terrain, _cell_at(terrain, route, best))
        out[count, 0], out[count, 1], count, depth = x, y, count + 1, best
    return count - (count > 0 and end_of(terrain.routes, route) == route.goal)
