"""Choosing a direction that leaves the route: to make way, to leave a dead end, or to skirt those who stand firm."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, subroutine
from .arrays import FAR, GOING, NONE, RESTING, AgentArrays, length, must_go_round, turned, unit
from .pairs import list_near
from .terrain import is_clear, is_trap
from .turns import CLEARANCE, bearing_from, is_at_link

_SIXTEENTH, _ANGLE_STEP = 0.198912367, 0.131652498  # The tangents of half of 22.5° and of 15°
RAY = 2  # The work of checking a short line

# In radii
_STRIDE = 2.0  # How far ahead a sidestep must be clear of walls
_LONGEST_LANE = 100
_PASSING_ROOM = 1.7  # What it needs on its two sides together, to let another pass
_NOTICE, _SURVEY = 4.0, 20.0  # How far ahead an agent heeds those who stand firm: as it goes, and to choose a side
_SQUEEZE = 0.85  # In sums of radii: it walks straight on past one that is this far from its line.


@inline
def is_open(terrain: Any, agent: Any, x: float, y: float, far: float) -> bool:
    """Could an agent walk so far in a direction, and keep off ground that would trap it?"""
    to_x, to_y = agent.x + x * far, agent.y + y * far
    is_firm_ground = not is_trap(terrain, agent, to_x, to_y) and not is_trap(
        terrain, agent, to_x - x * far / 2, to_y - y * far / 2
    )
    return is_firm_ground and is_clear(terrain, agent, agent.x, agent.y, to_x, to_y)


@inline
def _along_walls(agent: Any, planes: Any, x: float, y: float) -> tuple[float, float]:
    """Turn a direction that leads slightly into a wall beside an agent so that it runs along that."""
    for plane in planes[: agent.walls]:
        into = -(x * plane.x + y * plane.y)
        if 0 < into < 0.4:
            x, y = unit(x + into * plane.x, y + into * plane.y)
    return x, y


@subroutine
def is_narrow_at(terrain: Any, agent: Any, at_x: float, at_y: float, x: float, y: float) -> bool:
    sides = 0
    for side in (1.0, -1.0):
        for far in (_PASSING_ROOM * side * agent.radius / 2, _PASSING_ROOM * side * agent.radius):
            to_x, to_y = at_x - y * far, at_y + x * far
            if is_trap(terrain, agent, to_x, to_y) or not is_clear(terrain, agent, at_x, at_y, to_x, to_y):
                break
            sides += 1
    return sides < 2


@subroutine
def is_in_narrows(terrain: Any, agent: Any, x: float, y: float) -> bool:
    """Is there too little room for another of its size to pass an agent, where it is or just ahead in a direction?"""
    far = _STRIDE * agent.radius
    if is_narrow_at(terrain, agent, agent.x, agent.y, x, y):
        return True
    return is_open(terrain, agent, x, y, far) and is_narrow_at(
        terrain, agent, agent.x + x * far, agent.y + y * far, x, y
    )


@inline
def _crowding(arrays: AgentArrays, rows: Any, row: int, x: float, y: float) -> float:
    """By how much the agent in a row would overlap the others at a point. Those that cannot move count for more."""
    agent, total = arrays.agents[ix(row)], 0.0
    for other_row in rows:
        other = arrays.agents[ix(other_row)]
        over = other.radius + agent.radius - length(other.x - x, other.y - y)
        if over > 0 and other_row != row:
            total += over * (
                4.0 if other.mode > GOING or other.team != agent.team else 0.25 if other.giving_to != NONE else 0.5
            )
    return total


@subroutine
def choose_retreat(terrain: Any, arrays: AgentArrays, row: int) -> bool:
    """Point an agent out of the way of another, or along that way if it must. False if walls leave it neither."""
    agent = arrays.agents[ix(row)]
    pusher = arrays.agents[ix(agent.giving_to)]
    (dx, dy, line_x, line_y), clearance = bearing_from(pusher, agent), 1.1 * CLEARANCE * (agent.radius + pusher.radius)
    far = _STRIDE * agent.radius
    near = arrays.nearby[0][:32]
    near = near[: list_near(arrays, agent, agent.x, agent.y, agent.z, far + agent.radius, near)]
    (away_x, away_y), way, most = unit(dx, dy), (line_x, line_y), -np.inf
    best_x, best_y = unit(away_x + 2 * line_x, away_y + 2 * line_y)
    for _ in range(16):
        (x, y), way = _along_walls(agent, arrays.planes[ix(row)], way[0], way[1]), turned(way[0], way[1], _SIXTEENTH)
        if x * away_x + y * away_y > -0.45 or is_at_link(pusher):
            aside = min(abs((dx + x * far) * line_y - (dy + y * far) * line_x), clearance)
            aside = length(dx + x * far, dy + y * far) if is_at_link(pusher) else aside
            score = 2 * aside + far * (0.3 * (x * away_x + y * away_y) + 0.1 * (x * agent.aside_x + y * agent.aside_y))
            if score > most and is_open(terrain, agent, x, y, far):
                score -= _crowding(arrays, near, row, agent.x + x * far, agent.y + y * far)
                if score > most:
                    best_x, best_y, most = x, y, score
    agent.aside_x, agent.aside_y = best_x, best_y
    return most > -np.inf


@subroutine
def _along_passage(terrain: Any, agent: Any, planes: Any, at: Any, x: float, y: float) -> tuple[float, float]:
    """The direction nearest this one in which a passage goes on from a point; zero at a dead end."""
    left = right = x, y
    for _ in range(6):
        for way in (left, right):
            x, y = _along_walls(agent, planes, way[0], way[1])
            if is_clear(
                terrain, agent, at[0], at[1], at[0] + x * _STRIDE * agent.radius, at[1] + y * _STRIDE * agent.radius
            ):
                return x, y
        left, right = turned(left[0], left[1], _SIXTEENTH), turned(right[0], right[1], -_SIXTEENTH)
    return 0.0, 0.0


@inline
def keep_heading(terrain: Any, agent: Any, planes: Any) -> None:
    """Turn an agent that follows a passage by as little as its walls allow."""
    x, y = _along_passage(terrain, agent, planes, (agent.x, agent.y), agent.aside_x, agent.aside_y)
    if x or y:
        agent.aside_x, agent.aside_y = x, y


@subroutine
def way_to_room(terrain: Any, agent: Any, planes: Any, x: float, y: float) -> int:
    """How many radii an agent must follow a passage from this direction on, until it has room."""
    at = agent.x, agent.y
    for step in range(_LONGEST_LANE):
        x, y = _along_passage(terrain, agent, planes, at, x, y)
        at = at[0] + x * agent.radius, at[1] + y * agent.radius
        if not (x or y):
            break
        if not is_narrow_at(terrain, agent, at[0], at[1], x, y):
            return step
    return _LONGEST_LANE


@inline
def _list_firm(arrays: AgentArrays, row: int, reach: float) -> int:
    """Write to `arrays.nearby[0]` the rows of those within reach of an agent that it must go round, and count them."""
    agent, rows, count = arrays.agents[ix(row)], arrays.nearby[0], 0
    for index in range(list_near(arrays, agent, agent.x, agent.y, agent.z, reach + agent.radius, rows)):
        rows[count] = rows[index]
        count += rows[index] != row and (
            rows[index] == agent.leader or must_go_round(agent, arrays.agents[ix(rows[index])])
        )
    return count


@subroutine
def _first_in_way(arrays: AgentArrays, firm: Any, agent: Any, x: float, y: float, far: float, share: float) -> int:
    """The row of one that an agent would come too near if it walked so far in a direction, or NONE."""
    for row in firm:
        other = arrays.agents[ix(row)]
        dx, dy = other.x - agent.x, other.y - agent.y
        along = min(dx * x + dy * y, far)
        if along > 0 and length(dx - along * x, dy - along * y) < share * (other.radius + agent.radius):
            return i64(row)
    return NONE


@subroutine
def _way_round(
    terrain: Any, arrays: AgentArrays, firm: Any, agent: Any, side: int, far: float
) -> tuple[int, float, float]:
    """How many turns of 15° to one side reach a free direction, or 0 for a wall; and that direction."""
    x, y = unit(agent.aim_x - agent.x, agent.aim_y - agent.y)
    for turns in range(1, 15):
        x, y = turned(x, y, side * _ANGLE_STEP)
        if _first_in_way(arrays, firm, agent, x, y, far, 1.02) == NONE:
            return turns * is_open(terrain, agent, x, y, min(far, _STRIDE * agent.radius)), x, y
    return 0, x, y


@subroutine
def report_enemies(arrays: AgentArrays, row: int) -> int:
    """Have routes go round the idle enemies near an agent, if one of them has held it up. Returns the work."""
    agent = arrays.agents[ix(row)]
    blocker = arrays.agents[ix(agent.blocker)]
    is_far = agent.stage == FAR and agent.way > agent.spread + 2 * _NOTICE * agent.radius
    is_unreported = blocker.team != agent.team and blocker.mode == RESTING and not blocker.is_obstacle
    if not (is_far and is_unreported and agent.side | (agent.held > 0)):
        return 0
    near = arrays.nearby[0][: _list_firm(arrays, row, _SURVEY * agent.radius)]
    for other_row in near:
        other = arrays.agents[ix(other_row)]
        other.is_obstacle |= other.team != agent.team and other.mode == RESTING and other_row != agent.leader
    return 12 + len(near)


@subroutine
def skirt(terrain: Any, arrays: AgentArrays, row: int) -> int:
    """Lead an agent along the edge of those who stand firm before its aim, keeping to one side. Returns the work."""
    agent = arrays.agents[ix(row)]
    (x, y), whole = (
        unit(agent.aim_x - agent.x, agent.aim_y - agent.y),
        length(agent.aim_x - agent.x, agent.aim_y - agent.y),
    )
    far = min(whole, _NOTICE * agent.radius)
    firm = arrays.nearby[0][: _list_firm(arrays, row, far)]
    blocker = _first_in_way(arrays, firm, agent, x, y, far, _SQUEEZE)
    if blocker == NONE or (blocker == agent.leader and agent.stage == FAR):
        agent.side = 0
        return 4
    agent.blocker, side, work = blocker, i64(agent.side), 12 + 2 * len(firm)
    if not side:
        survey = min(whole, _SURVEY * agent.radius)
        firm = arrays.nearby[0][: _list_firm(arrays, row, survey)]
        left, right = (
            _way_round(terrain, arrays, firm, agent, 1, survey)[0],
            _way_round(terrain, arrays, firm, agent, -1, survey)[0],
        )
        side, work = 1 if left and (left <= right or not right) else -1, work + 4 * len(firm)
    for _ in range(2):
        turns, x, y = _way_round(terrain, arrays, firm, agent, side, far)
        if turns:
            agent.side, agent.aside_x, agent.aside_y = side, x, y
            return work
        side = -side
    agent.side = 0
    return work
