"""Finding and following routes on a mesh. Agents that set out together share one list of waypoints."""

from typing import Any, NamedTuple

import numpy as np

from ..mesh.locate import closest_of_all, locate, moved_onto, next_near, shares_region
from ..mesh.predicates import foot
from ..mesh.rays import walkable_share
from ..mesh.triangles import WALL, Surface, after, side_of
from ..mesh.trips import PAIR
from ..planning.arrays import in_turn
from ..runtime.compiler import i64, implements, inline, ix, kernel, subroutine
from ..runtime.intrinsics import call_at
from ..search.plan import FOUND
from ..search.route import Loop
from ..search.workspace import Workspace
from .arrays import AgentArrays, destination, length, lose_way, needs_route
from .guidance import NEXT_ROUTE
from .terrain import IN_A_WALL, SKIN, ask_way, drop_route, find_place, is_clear, list_walls, put_wall, refuge, take_aim

_RAY = 8  # The work of finding a point and looking from it
_EXPANSION = 3  # The work of one, beside one by cells
_NEAR = 0.1  # Of the way: how far apart two ends may be and still share a route
_HAIR = 0.002  # Radii
_LOOKS = 4  # On the way to an aim


class MeshTerrain(NamedTuple):
    walls: Surface  # The level itself
    ground: Surface  # Where the size class's centres may be
    has_ground: bool
    found: Any  # Scratch: int32 for each triangle of the ground,
    others: Any  # twice
    pool: Any  # float64 (k, 3): the waypoints of all routes, each with the length that is left after it


@subroutine
def _on_ground(terrain: MeshTerrain, x: float, y: float) -> tuple[int, float, float]:
    """`locate`, for the nearest point of the ground. A disc that leans on a wall is just off it."""
    count, at_x, at_y = locate(terrain.ground, x, y, terrain.found)
    if count or not terrain.has_ground:
        return count, at_x, at_y
    at_x, at_y = moved_onto(terrain.ground, closest_of_all(terrain.ground, x, y, terrain.found[:0])[1], x, y)
    return locate(terrain.ground, at_x, at_y, terrain.found)


@inline
def _viewpoint(terrain: MeshTerrain, agent: Any) -> tuple[int, float, float]:
    """`locate` an agent, a little way in from any wall, so that rounding cannot hide what lies along that."""
    count, x, y = _on_ground(terrain, agent.x, agent.y)
    if count == 0:
        return count, x, y
    edges, first = terrain.ground.edges, 3 * terrain.found[0]
    dx = (edges[first].x + edges[first + 1].x + edges[first + 2].x) / 3 - x
    dy = (edges[first].y + edges[first + 1].y + edges[first + 2].y) / 3 - y
    share = min(_HAIR * agent.radius / max(length(dx, dy), 1e-300), 0.5)
    return _on_ground(terrain, x + share * dx, y + share * dy)


@inline
def _sees(terrain: MeshTerrain, agent: Any, view: Any, x: float, y: float) -> bool:
    share = walkable_share(terrain.ground, terrain.found[: view[0]], view[1], view[2], x, y)
    return view[0] > 0 and (1 - share) * length(x - view[1], y - view[2]) < _HAIR * agent.radius


@implements(refuge, MeshTerrain)
def _nearest_ground(terrain: MeshTerrain, agent: Any) -> tuple[float, float]:
    _, x, y = _on_ground(terrain, agent.x, agent.y)
    return x, y


@implements(is_clear, MeshTerrain)
def _is_clear(terrain: MeshTerrain, agent: Any, x: float, y: float, to_x: float, to_y: float) -> bool:
    count, at_x, at_y = locate(terrain.ground, x, y, terrain.found)
    return count > 0 and walkable_share(terrain.ground, terrain.found[:count], at_x, at_y, to_x, to_y) == 1


@implements(list_walls, MeshTerrain)
def _edges_near(terrain: MeshTerrain, agent: Any, reach: float, out: Any) -> int:
    edges, x, y, count, is_on = terrain.walls.edges, agent.x, agent.y, 0, False
    triangle = next_near(terrain.walls, -1, x, y, reach)
    while triangle >= 0:
        is_in = True
        for edge in range(3 * triangle, 3 * triangle + 3):
            is_facing = side_of(edges, edge, x, y) >= 0
            is_in &= is_facing
            if is_facing and edges[edge].twin == WALL:
                a, b = edges[edge], edges[after(edge)]
                foot_x, foot_y = foot(a.x, a.y, b.x, b.y, x, y)
                if length(foot_x - x, foot_y - y) < reach:
                    count = put_wall(out, count, a.x, a.y, b.x, b.y, agent.radius * SKIN)
        is_on, triangle = is_on | is_in, next_near(terrain.walls, triangle, x, y, reach)
    return count if is_on else IN_A_WALL


@implements(find_place, MeshTerrain)
def _place_by_goal(terrain: MeshTerrain, agent: Any) -> tuple[float, float, bool, int]:
    ground, found = terrain.ground, terrain.found[: _on_ground(terrain, agent.x, agent.y)[0]]
    if len(found) == 0:
        return agent.x, agent.y, True, _RAY
    count, x, y = locate(ground, agent.goal_x, agent.goal_y, terrain.others)
    for other in terrain.others[:count]:
        if shares_region(ground, other, found):
            return x, y, False, _RAY
    far, triangle = closest_of_all(ground, x, y, found)
    to_x, to_y = moved_onto(ground, triangle, x, y)
    return to_x, to_y, closest_of_all(ground, x, y, found[:0])[0] < far - agent.radius, 8 * _RAY


@implements(ask_way, MeshTerrain)
def _doubt_route(terrain: MeshTerrain, agent: Any, index: int, is_fresh: bool) -> None:
    """A route is kept if its end has moved only a little."""
    (x, y), agent.due = destination(agent), 0.0
    if agent.at < agent.stop:
        end, aim = terrain.pool[ix(agent.stop - 1)], terrain.pool[ix(agent.at)]
        if length(end[0] - x, end[1] - y) <= _NEAR * (aim[2] + length(aim[0] - agent.x, aim[1] - agent.y)):
            return
    agent.is_waiting, agent.at = True, agent.stop if is_fresh else agent.at


@implements(drop_route, MeshTerrain)
def _forget_route(terrain: MeshTerrain, agent: Any, index: int) -> None:
    if not agent.is_new:
        agent.at = agent.stop = 0


@inline
def _join(terrain: MeshTerrain, agent: Any, view: Any, at: int, stop: int) -> int:
    """The last of the next few waypoints that is in sight, and of those that follow it; or `stop`."""
    pool, best = terrain.pool, stop
    for point in range(at, stop):
        if _sees(terrain, agent, view, pool[ix(point), 0], pool[ix(point), 1]):
            best = point
        elif best < stop or point > at + 2:
            break
    return best


@implements(take_aim, MeshTerrain)
def _aim_at_waypoint(terrain: MeshTerrain, agents: Any, row: int, index: int, is_rushed: bool) -> int:
    agent, pool = agents[ix(row)], terrain.pool
    view, (x, y), before = _viewpoint(terrain, agent), destination(agent), i64(agent.at)
    while (
        before < agent.stop - 1
        and length(pool[ix(before), 0] - agent.x, pool[ix(before), 1] - agent.y) < agent.reach / 2
    ):
        before += 1
    is_passing, agent.at = before > agent.at, _join(terrain, agent, view, before, i64(agent.stop))
    if is_passing and agent.at == agent.stop:
        agent.at = before
    agent.aim_x, agent.aim_y, agent.beyond = agent.x, agent.y, length(x - agent.x, y - agent.y)
    if agent.at >= agent.stop - 2 and _sees(terrain, agent, view, x, y):
        agent.aim_x, agent.aim_y, agent.beyond, agent.is_waiting, agent.at = x, y, 0.0, False, agent.stop
    elif agent.at < agent.stop:
        agent.aim_x, agent.aim_y, agent.beyond = pool[ix(agent.at), 0], pool[ix(agent.at), 1], pool[ix(agent.at), 2]
        if agent.at == agent.stop - 1:
            agent.is_waiting, agent.beyond = True, length(x - agent.aim_x, y - agent.aim_y)
    else:
        agent.is_waiting = True
    agent.due = min(length(agent.aim_x - agent.x, agent.aim_y - agent.y) / _LOOKS, 8 * agent.radius)
    return _RAY * 4


@inline
def _write_route(pool: Any, used: int, points: Any) -> None:
    left = 0.0
    for at in range(len(points) - 1, -1, -1):
        pool[used + at, 0], pool[used + at, 1], pool[used + at, 2] = points[at, 0], points[at, 1], left
        left += length(points[at, 0] - points[max(at - 1, 0), 0], points[at, 1] - points[max(at - 1, 0), 1])


@inline
def _may_share(pool: Any, first: int, stop: int, agent: Any) -> bool:
    (x, y), near = destination(agent), _NEAR * pool[first, 2]
    apart = length(pool[first, 0] - agent.x, pool[first, 1] - agent.y)
    return max(apart, length(pool[stop - 1, 0] - x, pool[stop - 1, 1] - y)) <= near


def room_for(budget: int, longest: int) -> int:
    """A search is charged for more expansions than its path has points."""
    return budget // _EXPANSION + 2 * longest


@kernel
def plan_routes(
    terrain: MeshTerrain,
    loop: Loop,
    ws: Workspace,
    arrays: AgentArrays,
    rows: Any,
    cursors: Any,
    out: Any,
    used: int,
    budget: int,
) -> int:
    """Search for those that wait, and return how much of the pool is then used. It has `room_for` the budget."""
    first, pool, last = cursors[NEXT_ROUTE] % len(rows), terrain.pool, used
    for turn in range(len(rows)):
        index = in_turn(first, turn, len(rows))
        agent = arrays.agents[ix(rows[ix(index)])]
        if not (agent.is_waiting and needs_route(agent)):
            continue
        if budget <= 0 or used + len(out) > len(pool):
            cursors[NEXT_ROUTE] = index
            break
        view, (x, y), at = _viewpoint(terrain, agent), destination(agent), used
        if last < used and _may_share(pool, last, used, agent):
            at = _join(terrain, agent, view, last, used)
            is_end_seen = is_clear(terrain, agent, pool[used - 1, 0], pool[used - 1, 1], x, y)
            at, budget = at if is_end_seen else used, budget - 3 * _RAY
        if at == used:
            like = (i64(0), 0.0, i64(0), i64(0), i64(0), i64(0))
            arguments = (loop.plan, ws, i64(PAIR), view[1], view[2], x, y, np.inf, i64(1 << 60), out)
            status, _, count, expanded, _, _ = call_at(loop.address, like, arguments)
            budget -= 2 * _RAY + _EXPANSION * expanded
            if status != FOUND:
                lose_way(agent)
                continue
            _write_route(pool, used, out[:count])
            last, used = used, used + count
        agent.at, agent.stop, agent.is_waiting, agent.due = at, used, False, 0.0
    return used
