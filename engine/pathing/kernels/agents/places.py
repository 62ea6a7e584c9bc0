"""Choosing among the places that meet an order, where there are many: in RANGE of a goal, or by the WALL that it is in.

A route leads an agent to the cheapest side of those. There it looks along their rim, both ways from itself, for the
first that is free. A place that it cannot get to along the rim, as across a river, is a last resort.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, subroutine
from .arrays import (
    FAR,
    GOING,
    HOLDING,
    IN_PLACE,
    NEAR,
    PLACED,
    QUEUING,
    RANGE,
    WALL,
    AgentArrays,
    depth_of,
    has_same_goal,
    length,
    set_out,
    start_afresh,
    turned,
    unit,
)
from .floors import are_level
from .pairs import list_near
from .settling import IN_SIGHT
from .terrain import ask_way, can_reach, fits, height_after, pitch_of

# In radii
_RANKS = 1.9  # Between one ring of places and the next
_SURVEY = 64.0  # How far along the rim an agent looks, each way
_DEEPEST = 16.0  # How much farther from the goal than the nearest a place by a wall may be, at most

_MOST_RINGS, _MOST_CLOSINGS = 12, 6
_TOUCH = 1.1  # In sums of radii
_CLOSEST = 0.98  # In sums of radii: two places may be this near.
_LAST_RESORT = 1e6  # Zones, added to the cost of a place
_NOWHERE = (np.inf, 0.0, 0.0)


@inline
def wall_zone(agent: Any, nearest: float) -> float:
    """How far from a goal in a wall its places are, at most, if the nearest is so far."""
    return nearest + min(2 * nearest, _DEEPEST * agent.radius) + 2 * agent.radius


@inline
def _fits_by_goal(terrain: Any, agent: Any, x: float, y: float) -> bool:
    """Is there room for an agent at a point, and is that on its goal's floor?"""
    return are_level(pitch_of(terrain), agent.goal_y, y) and fits(terrain, agent, x, y, agent.goal_z)


@inline
def _sees_by_goal(terrain: Any, agent: Any, x: float, y: float) -> bool:
    """Could an agent walk straight to a point at its goal's height, and not end above or below that?"""
    return abs(height_after(terrain, agent, agent.x, agent.y, agent.z, x, y) - agent.goal_z) <= agent.height


@subroutine
def _face_of_wall(terrain: Any, agent: Any, x: float, y: float) -> float:
    """How far from its goal, in a direction, an agent first fits; inf if that is beyond its zone."""
    radius = agent.radius
    far = max(agent.zone - (_DEEPEST + 2) * radius, (agent.zone - 2 * radius) / 3) - radius / 2
    while not _fits_by_goal(terrain, agent, agent.goal_x + x * far, agent.goal_y + y * far):
        far += radius
        if far > agent.zone:
            return np.inf
    for halving in range(1, 9):
        nearer = far - radius / (1 << halving)
        far = nearer if _fits_by_goal(terrain, agent, agent.goal_x + x * nearer, agent.goal_y + y * nearer) else far
    return far


@inline
def point_of_rim(terrain: Any, agent: Any, x: float, y: float, ring: float) -> tuple[float, float, float]:
    """The place in a direction from the goal, on a ring or by the wall, and its distance; inf if there is no room."""
    far = _face_of_wall(terrain, agent, x, y) if agent.goal_kind == WALL else ring
    to_x, to_y = agent.goal_x + x * min(far, agent.zone), agent.goal_y + y * min(far, agent.zone)
    return to_x, to_y, far if agent.goal_kind == WALL or _fits_by_goal(terrain, agent, to_x, to_y) else np.inf


@subroutine
def _own_face(terrain: Any, agent: Any, x: float, y: float) -> tuple[float, float]:
    """The direction from a goal in a wall to the nearest point of the face that an agent sees in this direction."""
    left = right = x, y
    for turn in range(17):
        x, y = left if turn & 1 else right
        at_x, at_y, far = point_of_rim(terrain, agent, x, y, 0.0)
        if far < np.inf and _sees_by_goal(terrain, agent, at_x, at_y):
            break
        left, right = (left, turned(right[0], right[1], -0.1)) if turn & 1 else (turned(left[0], left[1], 0.1), right)
    for turn in range(6 if far < np.inf else 0):  # Slide along the tangent, which is taken on either side in turn.
        u, v = turned(x, y, (0.25 if turn & 1 else -0.25) * agent.radius / far)
        by_x, by_y, by_far = point_of_rim(terrain, agent, u, v, 0.0)
        along_x, along_y = unit(by_x - at_x, by_y - at_y)
        slide = (agent.goal_x - at_x) * along_x + (agent.goal_y - at_y) * along_y
        u, v = unit(at_x + slide * along_x - agent.goal_x, at_y + slide * along_y - agent.goal_y)
        by_x, by_y, nearer = point_of_rim(terrain, agent, u, v, 0.0)
        if by_far < np.inf and nearer < far and u * x + v * y > 0:
            x, y, at_x, at_y, far = u, v, by_x, by_y, nearer
    return x, y


@inline
def _list_claims(arrays: AgentArrays, row: int) -> int:
    """Write to `arrays.nearby[1]` the rows of those near an agent that are on their way to places, and count them."""
    agent, rows, count = arrays.agents[ix(row)], arrays.nearby[1], 0
    reach = min(2 * agent.zone + 2 * IN_SIGHT * agent.radius, _SURVEY * agent.radius / 2)
    for index in range(list_near(arrays, agent, agent.x, agent.y, agent.z, reach, rows)):
        other, rows[count] = arrays.agents[ix(rows[index])], rows[index]
        count += rows[index] != row and other.stage == PLACED and other.mode == GOING
    return count


@subroutine
def _overlap(arrays: AgentArrays, claims: Any, row: int, x: float, y: float) -> float:
    """By how much a place overlaps one that is taken, or that another is bound for and is nearer to."""
    agent, near, most = arrays.agents[ix(row)], arrays.nearby[0], 0.0
    for other_row in near[: list_near(arrays, agent, x, y, agent.goal_z, agent.radius, near[:32])]:
        other = arrays.agents[ix(other_row)]
        is_standing = other.mode == HOLDING or other.stage == IN_PLACE or other_row == agent.leader
        is_standing |= other.mode != GOING and (
            (other.stage == FAR and not other.is_waiting) or other.team != agent.team
        )
        if is_standing and other_row != row:
            most = max(most, _CLOSEST * (other.radius + agent.radius) - length(other.x - x, other.y - y))
    own = length(x - agent.x, y - agent.y)
    for other_row in claims:
        other = arrays.agents[ix(other_row)]
        over = _CLOSEST * (other.radius + agent.radius) - length(other.place_x - x, other.place_y - y)
        if over > most and length(other.place_x - other.x, other.place_y - other.y) <= own:
            most = over
    return most


@subroutine
def _along_rim(terrain: Any, arrays: AgentArrays, claims: Any, row: int, start: Any, side: int, most: float) -> Any:
    """Look one way round from a `start`, which is a direction and a ring, for places that cost less than `most`.

    Returns the best that is free and the best that is taken, each as (cost, x, y), and the work.
    """
    agent, (x, y, ring), free, taken = arrays.agents[ix(row)], start, _NOWHERE, _NOWHERE
    angle, arc, work, is_joined, last_x, last_y = 0.0, 0.0, 0, False, agent.x, agent.y
    while angle < np.pi and arc < _SURVEY * agent.radius:
        at_x, at_y, far = point_of_rim(terrain, agent, x, y, ring)
        stride, cost = agent.radius, length(at_x - agent.x, at_y - agent.y) + arc / 2
        work += 12 if agent.goal_kind == WALL else 1
        if cost >= most:
            break
        is_joined &= far < np.inf and length(at_x - last_x, at_y - last_y) < 3 * agent.radius
        if far < np.inf:
            over, work = _overlap(arrays, claims, row, at_x, at_y), work + 3 + len(claims) // 8
            if not is_joined:
                is_joined, work = _sees_by_goal(terrain, agent, at_x, at_y), work + 4
            if is_joined and over <= 0:
                return (cost, at_x, at_y), taken, work
            if is_joined and cost < taken[0]:
                taken = cost, at_x, at_y
            elif over <= 0 and free[0] == np.inf and can_reach(terrain, agent, at_x, at_y, agent.goal_z):
                free = cost + _LAST_RESORT * agent.zone, at_x, at_y
            stride = min(over + agent.radius / 32, 2 * agent.radius) if over > 0 else stride
        tangent = min(stride / (2 * min(far, ring)), 0.3)
        (x, y), angle, arc, last_x, last_y = turned(x, y, side * tangent), angle + 2 * tangent, arc + stride, at_x, at_y
    return free, taken, work


@subroutine
def _best_places(terrain: Any, arrays: AgentArrays, claims: Any, row: int) -> Any:
    """The best free place and the best taken one, both ways round each ring, and the work."""
    agent, free, taken, work = arrays.agents[ix(row)], _NOWHERE, _NOWHERE, 0
    x, y = unit(agent.x - agent.goal_x, agent.y - agent.goal_y)
    ring, innermost = agent.zone - depth_of(agent), agent.zone - agent.within
    if agent.goal_kind == WALL:
        (x, y), innermost, work = _own_face(terrain, agent, x, y), ring, 120
    for rank in range(_MOST_RINGS):
        extra = 2 * rank * agent.radius  # For pushing in
        for side in (1, -1):
            best, nearest, more = _along_rim(terrain, arrays, claims, row, (x, y, ring), side, free[0] - extra)
            free = (best[0] + extra, best[1], best[2]) if best[0] + extra < free[0] else free
            taken, work = nearest if nearest[0] < taken[0] else taken, work + more
        ring -= _RANKS * agent.radius
        if ring <= innermost:
            break
    return free, taken, work


@inline
def _go_to(terrain: Any, agent: Any, index: int, stage: int, x: float, y: float) -> None:
    moved = length(x - agent.place_x, y - agent.place_y)
    if agent.is_settled:
        set_out(agent)
    elif moved > agent.radius:
        agent.side *= moved < 6 * agent.radius
    is_fresh = agent.is_settled != 0
    agent.place_x, agent.place_y, agent.place_z = x, y, agent.goal_z
    agent.stage, agent.is_settled, agent.is_cut_off = stage, False, False
    ask_way(terrain, agent, index, is_fresh)
    agent.due = 0.0


@subroutine
def choose_place(terrain: Any, arrays: AgentArrays, row: int, index: int) -> int:
    """Send an agent to the best free place, or to queue by the nearest. Returns the work."""
    agent, claims = arrays.agents[ix(row)], arrays.nearby[1][: _list_claims(arrays, row)]
    is_bound = agent.stage == PLACED and _overlap(arrays, claims, row, agent.place_x, agent.place_y) < agent.radius / 8
    is_moved = agent.drift > agent.radius / 2 or agent.way < 1e-3 * agent.radius
    if is_bound and agent.mode == GOING and not is_moved and agent.held < 4:
        return 8 + len(claims)
    (cost, x, y), (wait, by_x, by_y), work = _best_places(terrain, arrays, claims, row)
    is_same = length(x - agent.place_x, y - agent.place_y) < 2 * agent.radius
    is_seen, was_moved, agent.drift = min(cost, wait) < _LAST_RESORT * agent.zone, agent.drift > agent.radius / 2, 0.0
    if agent.is_settled:
        if cost < np.inf and not (is_bound and is_same):  # It does not try twice for a place that it could not get to.
            _go_to(terrain, agent, index, PLACED, x, y)
        elif not is_bound:
            agent.stage = QUEUING
    elif not is_seen and agent.stage > NEAR and was_moved:
        agent.stage, agent.is_stale = FAR, True
    elif cost < np.inf and (is_seen or agent.stage != FAR):
        _go_to(terrain, agent, index, PLACED, x, y)
    elif wait < np.inf:
        _go_to(terrain, agent, index, QUEUING, by_x, by_y)
    elif agent.stage == NEAR:
        agent.stage = QUEUING
        ask_way(terrain, agent, index, False)
    return i64(work + 8 + len(claims))


@inline
def keeps_place(terrain: Any, agent: Any) -> bool:
    """Does the place that an agent has chosen still do, after an edit or a small move of its goal?"""
    far = length(agent.place_x - agent.goal_x, agent.place_y - agent.goal_y)
    is_valid = agent.stage >= PLACED and far <= agent.zone + agent.way / 4 + agent.radius * (agent.goal_kind == RANGE)
    return (
        is_valid
        and _fits_by_goal(terrain, agent, agent.place_x, agent.place_y)
        and can_reach(terrain, agent, agent.place_x, agent.place_y, agent.goal_z)
    )


@subroutine
def close_up(arrays: AgentArrays, row: int) -> int:
    """Have one that queues for its group's goal go on, if nobody is just before it. Returns the work."""
    agent = arrays.agents[ix(row)]
    near = arrays.nearby[0][:32]
    near = near[: list_near(arrays, agent, agent.x, agent.y, agent.z, 2 * agent.radius, near)]
    for other_row in near:
        other = arrays.agents[ix(other_row)]
        if has_same_goal(other, agent):
            is_before = other.mode != GOING and (other.stage != QUEUING or other.noted_way < agent.noted_way)
        else:  # One that has a spot of its own in the midst of the group
            is_before = (
                other.is_settled != 0
                and length(other.post_x - agent.place_x, other.post_y - agent.place_y) < agent.spread
            )
        is_touching = length(other.x - agent.x, other.y - agent.y) < _TOUCH * (other.radius + agent.radius)
        if is_before and is_touching and not other.is_barred:
            return 4
    if agent.closings < _MOST_CLOSINGS or not agent.met:
        agent.closings = min(agent.closings + 1, _MOST_CLOSINGS)
        start_afresh(agent)
        for other_row in near:
            arrays.agents[ix(other_row)].cooldown = 0.0
    return 4
