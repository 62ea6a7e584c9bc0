"""Finding and following routes on a mesh. Agents that set out together share one list of waypoints."""

from typing import Any, NamedTuple

import numpy as np

from ..mesh.locate import closest_of_all, locate, moved_onto, next_near
from ..mesh.predicates import crosses, foot, is_line
from ..mesh.rays import walkable_share
from ..mesh.triangles import WALL, Surface, after, side_of
from ..planning.arrays import in_turn
from ..runtime.compiler import i64, implements, inline, ix, kernel, subroutine
from ..runtime.intrinsics import call_at
from ..search.plan import FOUND
from ..search.route import Loop
from ..search.workspace import Workspace
from .arrays import (
    FAR,
    FULL_STOP,
    NEAR,
    ONWARD,
    PLACED,
    POINT,
    AgentArrays,
    depth_of,
    destination,
    length,
    lose_way,
    needs_route,
    note_bend,
    note_sharpness,
    open_gate,
    take_detour,
    turned,
    unit,
)
from .guidance import NEXT_ROUTE
from .places import point_of_rim
from .terrain import (
    IN_A_WALL,
    SKIN,
    SNUG,
    ask_way,
    can_reach,
    drop_route,
    find_place,
    fits,
    is_clear,
    is_walled,
    list_walls,
    put_wall,
    refuge,
    take_aim,
)

_RAY = 8  # The work of finding a point and looking from it
_EXPANSION = 3  # The work of one, beside one by cells
_NEAR = 0.1  # Of the way: how far apart two ends may be and still share a route
_HAIR = 0.002  # Radii
_MARGIN = (
    0.5  # Radii by which a line may overshoot the ground, whose arcs are drawn too wide, if it ends clear of walls
)
RIM, _NOTCH = (
    16,
    0.198912367,
)  # The points of a zone that a route may lead to, and the tangent of half the angle between
_LOOKS = 4  # On the way to an aim


class MeshTerrain(NamedTuple):
    walls: Surface  # The level itself
    ground: Surface  # Where the size class's centres may be
    has_ground: bool
    found: Any  # Scratch: int32 for each triangle of the ground,
    others: Any  # twice
    seats: Any  # Scratch: int32 for each triangle of the level
    no_walls: Any  # An empty array of WALL_PIECE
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
def _viewpoint(terrain: MeshTerrain, agent: Any, x: float, y: float) -> tuple[int, float, float]:
    """`locate` a point, a little way in from any wall, so that rounding cannot hide what lies along that."""
    count, x, y = _on_ground(terrain, x, y)
    if count == 0:
        return count, x, y
    edges, first = terrain.ground.edges, 3 * terrain.found[0]
    dx = (edges[first].x + edges[first + 1].x + edges[first + 2].x) / 3 - x
    dy = (edges[first].y + edges[first + 1].y + edges[first + 2].y) / 3 - y
    share = min(_HAIR * agent.radius / max(length(dx, dy), 1e-300), 0.5)
    return _on_ground(terrain, x + share * dx, y + share * dy)


@inline
def _sees(terrain: MeshTerrain, agent: Any, view: Any, x: float, y: float) -> bool:
    if is_line(agent.gate) and not agent.wants_detour and crosses(agent.gate, view[1], view[2], x, y):
        return False
    share = walkable_share(terrain.ground, terrain.found[: view[0]], view[1], view[2], x, y)
    return view[0] > 0 and (1 - share) * length(x - view[1], y - view[2]) < _HAIR * agent.radius


@implements(refuge, MeshTerrain)
def _nearest_ground(terrain: MeshTerrain, agent: Any) -> tuple[float, float]:
    _, x, y = _on_ground(terrain, agent.x, agent.y)
    return x, y


@implements(is_clear, MeshTerrain)
def _is_clear(terrain: MeshTerrain, agent: Any, x: float, y: float, to_x: float, to_y: float) -> bool:
    view = _viewpoint(terrain, agent, x, y)
    if not view[0] or length(view[1] - x, view[2] - y) > agent.radius / 2:
        return False
    share = walkable_share(terrain.ground, terrain.found[: view[0]], view[1], view[2], to_x, to_y)
    short = (1 - share) * length(to_x - view[1], to_y - view[2])
    return short == 0 or (
        short < _MARGIN * agent.radius
        and _edges_near(terrain, agent, to_x, to_y, agent.radius * SKIN, terrain.no_walls) == 0
    )


@subroutine
def _edges_near(terrain: MeshTerrain, agent: Any, x: float, y: float, reach: float, out: Any) -> int:
    """`list_walls`, for any point."""
    edges, count, is_on = terrain.walls.edges, 0, False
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


@implements(list_walls, MeshTerrain)
def _edges_by(terrain: MeshTerrain, agent: Any, reach: float, out: Any) -> int:
    return _edges_near(terrain, agent, agent.x, agent.y, reach, out)


@implements(fits, MeshTerrain)
def _fits(terrain: MeshTerrain, agent: Any, x: float, y: float) -> bool:
    return _edges_near(terrain, agent, x, y, agent.radius * SNUG, terrain.no_walls) == 0


@implements(can_reach, MeshTerrain)
def _can_reach(terrain: MeshTerrain, agent: Any, x: float, y: float) -> bool:
    if not _on_ground(terrain, x, y)[0]:
        return False
    there = i64(terrain.found[0])
    return shares_region(terrain.ground, there, terrain.found[: _on_ground(terrain, agent.x, agent.y)[0]])


@implements(is_walled, MeshTerrain)
def _is_in_wall(terrain: MeshTerrain, x: float, y: float) -> bool:
    whole = terrain.walls.boxes[1]
    is_inside = whole.x0 < x < whole.x1 and whole.y0 < y < whole.y1
    return is_inside and locate(terrain.walls, x, y, terrain.seats)[0] == 0


@inline
def _target(terrain: MeshTerrain, agent: Any) -> tuple[float, float]:
    """Where an agent's route ends. A place beside a wall, or beside one that holds, may be just off the ground."""
    x, y = destination(agent)
    if agent.stage >= PLACED or agent.is_settled or agent.march:
        _, x, y = _on_ground(terrain, x, y)
    return x, y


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


@inline
def _is_bound_for_zone(agent: Any) -> bool:
    return agent.room != POINT and agent.stage == FAR and not (agent.is_settled or agent.is_cut_off)


@implements(ask_way, MeshTerrain)
def _doubt_route(terrain: MeshTerrain, agent: Any, index: int, is_fresh: bool) -> None:
    """A route is kept if its end has moved only a little."""
    (x, y), agent.due = destination(agent), 0.0
    if agent.at < agent.stop:
        end, aim = terrain.pool[ix(agent.stop - 1)], terrain.pool[ix(agent.at)]
        slack = _NEAR * (aim[2] + length(aim[0] - agent.x, aim[1] - agent.y)) + 2 * agent.zone * _is_bound_for_zone(
            agent
        )
        if length(end[0] - x, end[1] - y) <= slack and not (is_fresh and agent.room != POINT):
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


@inline
def _past_aim(pool: Any, agent: Any, left: float) -> tuple[float, float]:
    """The point of an agent's route that is so far beyond its aim, or else its end."""
    x, y = agent.aim_x, agent.aim_y
    for point in range(agent.at + 1, agent.stop):
        if left <= 0:
            break
        dx, dy = pool[ix(point), 0] - x, pool[ix(point), 1] - y
        share, left = min(left / max(length(dx, dy), 1e-300), 1.0), left - length(dx, dy)
        x, y = x + share * dx, y + share * dy
    return x, y


@implements(take_aim, MeshTerrain)
def _aim_at_waypoint(terrain: MeshTerrain, agent: Any, index: int, is_rushed: bool) -> int:
    pool, (x, y), before = terrain.pool, _target(terrain, agent), i64(agent.at)
    view = _viewpoint(terrain, agent, agent.x, agent.y)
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
        (agent.aim_x, agent.aim_y), agent.beyond, agent.is_waiting, agent.at = (
            destination(agent),
            0.0,
            False,
            agent.stop,
        )
    elif agent.at < agent.stop:
        agent.aim_x, agent.aim_y, agent.beyond = pool[ix(agent.at), 0], pool[ix(agent.at), 1], pool[ix(agent.at), 2]
        if agent.at == agent.stop - 1:
            agent.beyond, is_zone = length(x - agent.aim_x, y - agent.aim_y), _is_bound_for_zone(agent)
            if not is_zone or length(agent.goal_x - agent.aim_x, agent.goal_y - agent.aim_y) > 1.01 * agent.zone:
                agent.is_waiting = True
            elif length(agent.aim_x - agent.x, agent.aim_y - agent.y) < 2 * agent.radius:
                agent.stage = NEAR
    else:
        agent.is_waiting = True
    left = ONWARD * agent.radius - length(agent.aim_x - agent.x, agent.aim_y - agent.y)
    agent.onward_x, agent.onward_y = _past_aim(pool, agent, left)
    if agent.at + 1 < agent.stop:
        note_bend(agent, pool[agent.at + 1, 0], pool[agent.at + 1, 1])
    if agent.is_vehicle:
        agent.sharpness, (x, y) = FULL_STOP, _past_aim(pool, agent, ONWARD * agent.radius)
        if agent.at + 1 < agent.stop:
            note_sharpness(agent, x, y)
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
    return max(apart, length(pool[stop - 1, 0] - x, pool[stop - 1, 1] - y)) <= near and not is_line(agent.gate)


@subroutine
def _list_goals(terrain: MeshTerrain, agent: Any, goals: Any) -> int:
    """Write the points that a route may lead to, and count them: its end, and those of its zone that walls hide."""
    (x, y), count = _target(terrain, agent), 1
    goals[0, 0], goals[0, 1] = x, y
    way_x, way_y = unit(agent.x - agent.goal_x, agent.y - agent.goal_y)
    for _ in range(RIM if _is_bound_for_zone(agent) and agent.zone > 4 * agent.radius else 0):
        to_x, to_y, far = point_of_rim(terrain, agent, way_x, way_y, agent.zone - depth_of(agent))
        if far < np.inf and not is_clear(terrain, agent, x, y, to_x, to_y):
            _, goals[count, 0], goals[count, 1] = _on_ground(terrain, to_x, to_y)
            count += 1
        way_x, way_y = turned(way_x, way_y, _NOTCH)
    return count


@inline
def _search(terrain: MeshTerrain, loop: Loop, ws: Workspace, agent: Any, view: Any, out: Any) -> tuple[int, int]:
    """Find a route that keeps to an agent's side of its gate. Returns the points in `out`, 0 for none, and the work."""
    source, like = loop.plan.source, (i64(0), 0.0, i64(0), i64(0), i64(0), i64(0))
    goals, gate = _list_goals(terrain, agent, source.goals), source.trip[0].gate
    gate[0], gate[1], gate[2], gate[3] = agent.gate
    bound = agent.way + agent.worth if agent.wants_detour else np.inf
    arguments = (loop.plan, ws, goals, view[1], view[2], 0.0, 0.0, bound, i64(1 << 60), out)
    status, _, count, expanded, _, _ = call_at(loop.address, like, arguments)
    return count * (status == FOUND), 2 * _RAY + _EXPANSION * expanded + RIM * _RAY // 2 * _is_bound_for_zone(agent)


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
        if not ((agent.is_waiting or agent.wants_detour) and needs_route(agent)):
            continue
        if budget <= 0 or used + len(out) > len(pool):
            cursors[NEXT_ROUTE] = index
            break
        if not agent.wants_detour:
            open_gate(agent)
        (x, y), at = _target(terrain, agent), used
        view = _viewpoint(terrain, agent, agent.x, agent.y)
        if last < used and _may_share(pool, last, used, agent):
            at = _join(terrain, agent, view, last, used)
            is_end_seen = is_clear(terrain, agent, pool[used - 1, 0], pool[used - 1, 1], x, y)
            at, budget = at if is_end_seen else used, budget - 3 * _RAY
        if at == used:
            count, work = _search(terrain, loop, ws, agent, view, out)
            if count and agent.wants_detour:
                take_detour(agent)
            budget, agent.wants_detour = budget - work, False
            if not count:
                if not is_line(agent.gate):
                    lose_way(agent)
                open_gate(agent)
                continue
            _write_route(pool, used, out[:count])
            last, used = used if not is_line(agent.gate) else used + count, used + count
        agent.at, agent.stop, agent.is_waiting, agent.due = at, used, False, 0.0
    return used
