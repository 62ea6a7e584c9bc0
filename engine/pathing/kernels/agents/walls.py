"""The walls round an agent, as a few half-planes. No move that stays inside them all can touch a wall."""

from typing import Any

import numpy as np

from ..mesh.predicates import foot
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .arrays import GOING, LONGEST_MOVE, MOST_PLANES, AgentArrays, destination, is_rolling, length, set_out, top_speed
from .terrain import IN_A_WALL, list_walls

_BURIED, _FREED = 0.9, 0.999  # Shares of the distance that it should keep


@inline
def _likely_move(agent: Any, seconds: float, reach: float) -> tuple[float, float]:
    x, y = (agent.own_x, agent.own_y) if is_rolling(agent) else (agent.want_x, agent.want_y)
    if agent.is_shoved:
        x, y = x + agent.shove_x / agent.shove_time, y + agent.shove_y / agent.shove_time
    share = min(seconds, reach / max(length(x, y), 1e-300))
    return x * share, y * share


@inline
def _from_wall(wall: Any, x: float, y: float) -> tuple[float, float, float]:
    foot_x, foot_y = foot(wall.ax, wall.ay, wall.bx, wall.by, x, y)
    return length(x - foot_x, y - foot_y), x - foot_x, y - foot_y


@inline
def _face(wall: Any, dx: float, dy: float) -> float:
    """Choose the line that parts a wall from an agent at the origin, and return the wall's distance.

    If the move that the agent wants is clear, the line lets it pass.
    """
    away, x, y = _from_wall(wall, 0.0, 0.0)
    least, best_x, best_y = _from_wall(wall, dx, dy)
    if away < least:
        least, best_x, best_y = away, x, y
    for end_x, end_y in ((wall.ax, wall.ay), (wall.bx, wall.by)):
        foot_x, foot_y = foot(0.0, 0.0, dx, dy, end_x, end_y)
        gap = length(foot_x - end_x, foot_y - end_y)
        if gap < least:
            least, best_x, best_y = gap, foot_x - end_x, foot_y - end_y
    if least >= wall.keep > length(dx, dy):
        x, y = best_x, best_y
    if away < 1e-6 * wall.keep:
        x, y = wall.ay - wall.by, wall.bx - wall.ax
    wall.x, wall.y = x / length(x, y), y / length(x, y)
    wall.gap = -max(wall.ax * wall.x + wall.ay * wall.y, wall.bx * wall.x + wall.by * wall.y) - wall.keep
    return away


@subroutine
def _keep_nearest(walls: Any, reach: float, planes: Any) -> tuple[int, float]:
    """Turn the nearest walls into planes. Returns their number, and the longest move for which they are enough.

    Walls that lie behind a nearer one's plane are left out. Their ends would stop a slide along a straight wall.
    """
    count = 0
    while True:
        nearest = walls[0]
        for wall in walls:
            if wall.gap < nearest.gap:
                nearest = wall
        x, y, gap = nearest.x, nearest.y, nearest.gap
        if gap >= reach:
            return count, reach
        if count == MOST_PLANES:
            return count, max(gap, 0.0)
        planes[count].x, planes[count].y, planes[count].gap = x, y, gap
        count, nearest.gap = count + 1, np.inf
        for wall in walls:
            if -max(wall.ax * x + wall.ay * y, wall.bx * x + wall.by * y) - wall.keep >= gap - 1e-7 * wall.keep:
                wall.gap = np.inf


@kernel
def gather_walls(terrain: Any, arrays: AgentArrays, rows: Any, seconds: float, walls: Any) -> int:
    """Give each agent its planes for a move of this time. Returns 0, or the length that `walls` must have."""
    for row in rows:
        agent = arrays.agents[ix(row)]
        reach = min(top_speed(agent) * seconds, LONGEST_MOVE * agent.radius)
        count = list_walls(terrain, agent, agent.radius + reach, walls)
        if count > len(walls):
            return count
        is_buried, agent.walls, agent.reach = count == IN_A_WALL, 0, reach
        dx, dy = _likely_move(agent, seconds, reach) if count > 0 else (0.0, 0.0)
        for wall in walls[: max(count, 0)]:
            wall.ax, wall.ay, wall.bx, wall.by = (
                wall.ax - agent.x,
                wall.ay - agent.y,
                wall.bx - agent.x,
                wall.by - agent.y,
            )
            away = _face(wall, dx, dy)
            is_buried |= wall.keep > agent.radius / 2 and away < wall.keep * (_FREED if agent.is_buried else _BURIED)
        if count > 0 and not is_buried:
            agent.walls, agent.reach = _keep_nearest(walls[:count], reach, arrays.planes[ix(row)])
        if is_buried != agent.is_buried:
            agent.is_buried, agent.due, agent.want_x, agent.want_y = is_buried, 0.0, 0.0, 0.0
            agent.post_x, agent.post_y = agent.x, agent.y
            agent.is_stale |= agent.is_cut_off  # It may have been only by the wall that it was in.
            if agent.mode == GOING:
                set_out(agent)
                x, y = destination(agent)
                agent.way = length(x - agent.x, y - agent.y)
    return 0


@inline
def _along(plane: Any, others: Any, x: float, y: float) -> tuple[float, float]:
    """Slide a point along one plane until it is inside some others."""
    for other in others:
        over, gain = -other.gap - (x * other.x + y * other.y), plane.x * other.y - plane.y * other.x
        if over > 0 and abs(gain) > 1e-6:
            x, y = x - plane.y * over / gain, y + plane.x * over / gain
    return x, y


@inline
def slid(planes: Any, count: int, dx: float, dy: float) -> tuple[float, float]:
    """A move, turned so that it runs along any of the first `count` planes that it would cross."""
    for index in range(count):
        plane = planes[index]
        over = -plane.gap - (dx * plane.x + dy * plane.y)
        if over > 0:
            dx, dy = _along(plane, planes[:index], dx + over * plane.x, dy + over * plane.y)
    return dx, dy


@inline
def clear_share(planes: Any, count: int, dx: float, dy: float, reach: float) -> float:
    """The share of a move that is within reach, and inside the first `count` planes."""
    squared = dx * dx + dy * dy
    share = reach / np.sqrt(squared) if squared > reach * reach else 1.0
    for index in range(count):
        plane = planes[index]
        toward = -(dx * plane.x + dy * plane.y)
        if toward * share > max(plane.gap, 0.0) + 1e-9 * reach:
            share = max(plane.gap, 0.0) / toward
    return share


@inline
def confine(body: Any, planes: Any) -> None:
    """Change a move to the nearest that is short enough and clear of walls, or to one much like it."""
    dx, dy = slid(planes, i64(body.walls), body.dx, body.dy)
    share = clear_share(planes, i64(body.walls), dx, dy, body.reach)
    body.dx, body.dy = dx * share, dy * share
