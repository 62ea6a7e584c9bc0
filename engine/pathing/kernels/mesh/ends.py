"""Joining a query's start and goals (its *ends*) to a mesh that has areas, doors or links.

An end's *foot* on a border is the border's nearest point to it, as in the foot of a perpendicular. An end that is near
a border may cross or join it there, and not only at a Steiner point. That matters most to short trips.

`Corners.feet` holds the start's feet, then one goal's, and then the two feet of the best route that passes no node.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, subroutine
from ..runtime.intrinsics import POTENTIALS
from ..runtime.vectors import lesser, load, plus, store, where_less
from .corner_search import Corners
from .legs import ON_BORDER, cost_from, leg_cost, opens_toward, put_free, put_on_border, share_along
from .locate import fan_of_node
from .nodes import steiner_shares
from .predicates import crosses, distance, is_line
from .refraction import FOOT_MARGIN, bent_share, cost_past_foot, cost_to_node
from .sights import NOT_TANGENT, list_on_arrival
from .survey import survey
from .sweep import ALL_ROUND
from .triangles import NO_NODE, WALL, after, cheap_side, face_of

MOST_FEET = 4  # For one end. The first is the end itself.
GOAL_FEET, DIRECT_FEET = MOST_FEET, 2 * MOST_FEET  # Where a goal's feet, and the direct route's, begin in `feet`
_NEAR = 2.0  # A border gets a foot if the end is within so many of the gaps between its Steiner points.


@inline
def is_gated(trip: Any, x: float, y: float, to_x: float, to_y: float) -> bool:
    return is_line(trip.barrier) and crosses(trip.barrier, x, y, to_x, to_y)


@inline
def is_in_view(source: Corners, node: int, x: float, y: float) -> bool:
    """Does a point that sees a node lie on the node's own side of any shut doors that divide its fan?"""
    if not source.surface.roles[ix(node)].is_pinched:
        return True
    fan = fan_of_node(source.surface, node, source.refiner.fan)
    return fan != WALL and opens_toward(source.surface.edges, fan, x, y)


@inline
def open_range(source: Corners) -> tuple[Any, Any]:
    """The least and the greatest of the landmarks' values that the goals so far may have."""
    return load(source.goal_potentials, 0), load(source.goal_potentials, POTENTIALS)


@inline
def widened(potentials: Any, lows: Any, highs: Any, node: int, length: float) -> tuple[Any, Any]:
    """The goals' range of landmark values, once a node has a way of some length to a goal."""
    if len(potentials) == 0:
        return lows, highs
    values = load(potentials, node * POTENTIALS)
    less = plus(values, -length)
    return lesser(lows, plus(values, length)), where_less(highs, less, less, highs)


@inline
def keep_range(source: Corners, lows: Any, highs: Any) -> None:
    store(source.goal_potentials, 0, lows)
    store(source.goal_potentials, POTENTIALS, highs)


@inline
def note_exit(source: Corners, node: int, length: float, goal: int) -> bool:
    """Join a goal to a node that sees it. True if that is the node's best way to a goal so far."""
    way, stamp = source.exits[ix(node)], source.trip[0].stamp
    if way.stamp == stamp and way.length <= length:
        return False
    way.length, way.stamp, way.goal, way.edge = length, stamp, goal, WALL
    return True


@subroutine
def _choose_feet(source: Corners, containing: Any, cones: int, feet: Any) -> None:
    """After an end's survey, fill the rest of its feet from the nearest borders. A foot that is not used costs inf."""
    surface, edges, end, trial = source.surface, source.surface.edges, feet[0], source.refiner.trials[0]
    for foot in feet[1:]:
        foot.cost, foot.edge = np.inf, WALL
    for cone in source.sweeper.seen[:cones]:
        edge, worst = cheap_side(surface, i64(cone.edge)), 1
        a, b = edges[ix(edge)], edges[ix(after(edge))]
        share, length = share_along(edges, edge, end.x, end.y), distance(a.x, a.y, b.x, b.y)
        is_new = 0 < share < 1 or edge != cone.edge  # From the cheaper side, the vertex does as well.
        put_on_border(surface, trial, edge, min(max(share, FOOT_MARGIN), 1 - FOOT_MARGIN))
        is_new &= distance(end.x, end.y, trial.x, trial.y) < _NEAR * length * steiner_shares(surface.state[0], a, b)[1]
        for index in range(1, len(feet)):
            is_new, worst = is_new and feet[index].edge != edge, index if feet[index].cost > feet[worst].cost else worst
        if is_new and not is_gated(source.trip[0], end.x, end.y, trial.x, trial.y):
            trial.cost = cost_from(surface, containing, (end.x, end.y, trial.x, trial.y), feet[:0])[0]
            if trial.cost < feet[worst].cost:
                feet[worst] = trial


@subroutine
def _join_found(source: Corners, count: int, end: Any, foot: Any, goal: int) -> None:
    """Join the nodes that a foot sees to a goal, or to the start if `goal` is -1."""
    surface, trip, (lows, highs) = source.surface, source.trip[0], open_range(source)
    for seen in source.sweeper.found[:count]:
        node, place = i64(seen.node), surface.corners[ix(seen.node)]
        via, way = list_on_arrival(surface, node, foot.x, foot.y, seen.cost), source.entries[ix(node)]
        if via == NOT_TANGENT or is_gated(trip, foot.x, foot.y, place.x, place.y):
            continue
        if not is_in_view(source, node, foot.x, foot.y):
            continue
        length = foot.cost + cost_to_node(surface, node, foot.x, foot.y, seen.cost)
        if foot.kind == ON_BORDER and seen.cost == face_of(surface, foot.edge).cost:
            length = min(length, cost_past_foot(surface, end, foot, place.x, place.y, seen.cost))
        if goal >= 0:
            lows, highs = widened(source.potentials, lows, highs, node, length)
            if note_exit(source, node, length, goal):
                source.exits[ix(node)].edge, source.exits[ix(node)].share = foot.edge, foot.share
        elif way.stamp != trip.stamp or length < way.length:
            if way.stamp != trip.stamp:
                way.goal, trip.entries = trip.entries, trip.entries + 1  # Its place in `entered`
            way.length, way.stamp, way.edge, way.share, way.x, way.y = (
                length,
                trip.stamp,
                foot.edge,
                foot.share,
                foot.x,
                foot.y,
            )
            source.entered[ix(way.goal)] = 2 * node + via
    keep_range(source, lows, highs)
    trip.work += count // 8


@subroutine
def join_end(source: Corners, containing: Any, x: float, y: float, goal: int) -> None:
    """Join an end to the nodes that it and its feet see. The end is a goal, or the start if `goal` is -1."""
    surface, sweeper, first = source.surface, source.sweeper, GOAL_FEET * (goal >= 0)
    feet, sides = source.feet[first : first + MOST_FEET], source.refiner.containing[:2]
    put_free(feet[0], x, y)
    feet[0].cost, (count, cones) = 0.0, survey(surface, sweeper, containing, x, y, ALL_ROUND, -1)
    _join_found(source, count, feet[0], feet[0], goal)
    _choose_feet(source, containing, cones, feet)
    for foot in feet[1:]:
        if foot.cost < np.inf:
            sides[0], sides[1] = foot.edge // 3, surface.edges[ix(foot.edge)].twin // 3
            count = survey(surface, sweeper, sides, foot.x, foot.y, ALL_ROUND, foot.edge)[0]
            _join_found(source, count, feet[0], foot, goal)


@subroutine
def _bend(source: Corners, end: Any, foot: Any, toward: Any, out: Any) -> None:
    """Copy a foot, moved along its border to where a route toward another would cross, if the end can go there."""
    surface = source.surface
    out[0] = foot
    share = bent_share(surface, end, foot, toward.x, toward.y) if foot.kind == ON_BORDER else foot.share
    if share != foot.share:
        put_on_border(surface, out[0], foot.edge, share)
        out[0].cost = leg_cost(surface, out[0], end, source.refiner.containing, out[:0])[0]
        if is_gated(source.trip[0], end.x, end.y, out[0].x, out[0].y):
            out[0] = foot


@inline
def _try_feet(source: Corners, one: Any, other: Any, goal: int) -> None:
    trip, feet = source.trip[0], source.feet
    least = one.cost + other.cost + trip.cheapest * distance(one.x, one.y, other.x, other.y)
    if least < trip.direct_cost and not is_gated(trip, one.x, one.y, other.x, other.y):
        cost = one.cost + other.cost + leg_cost(source.surface, one, other, source.refiner.containing, feet[:0])[0]
        if cost < trip.direct_cost:
            trip.direct, trip.direct_cost, feet[DIRECT_FEET], feet[DIRECT_FEET + 1] = goal, cost, one, other


@subroutine
def try_direct(source: Corners, goal: int) -> None:
    """Record the cheapest route that passes no node on its way to the goal just joined, if it is the best so far."""
    feet, bent = source.feet, source.refiner.trials
    for one in feet[:MOST_FEET]:
        for other in feet[GOAL_FEET:DIRECT_FEET]:
            if one.cost + other.cost < np.inf:
                _try_feet(source, one, other, goal)
                _bend(source, feet[0], one, other, bent[:1])
                _bend(source, feet[GOAL_FEET], other, one, bent[1:])
                if bent[0].share != one.share or bent[1].share != other.share:
                    _try_feet(source, bent[0], bent[1], goal)


@subroutine
def weigh_links(source: Corners) -> None:
    """Tell the heuristic of the links that cost less than walking their length could."""
    trip, x0, y0, x1, y1 = source.trip[0], np.inf, np.inf, -np.inf, -np.inf
    for link in source.surface.links[: source.surface.state[0].links]:
        walk = trip.cheapest * distance(link.x[0], link.y[0], link.x[1], link.y[1]) if link.node[0] != NO_NODE else 0.0
        for end in range(2):
            if link.cost[end] < walk:
                x, y = link.x[1 - end], link.y[1 - end]
                rest = trip.cheapest * distance(x, y, min(max(x, trip.x0), trip.x1), min(max(y, trip.y0), trip.y1))
                trip.past_link = min(trip.past_link, link.cost[end] + rest)
                x0, y0, x1, y1 = min(x0, link.x[end]), min(y0, link.y[end]), max(x1, link.x[end]), max(y1, link.y[end])
    trip.entrances[0], trip.entrances[1], trip.entrances[2], trip.entrances[3] = x0, y0, x1, y1
