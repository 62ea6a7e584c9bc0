"""Improving a path over areas, which the search has led through Steiner points. No change is made unless it pays."""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, subroutine
from .legs import AT_VERTEX, ON_BORDER, WAYPOINT, cost_of_path, leg_cost, put_free, put_on_border
from .predicates import distance
from .sliding import SLIDER, slide
from .triangles import SIDE_OFFSET, Surface, after, cheap_side, is_border, list_fan

_ROUNDS = 12
_ENOUGH = 2e-5  # The share of the cost that a round must save, for there to be another
_RELEASE = 0.02  # How far a point is moved off a vertex, as a share of its shorter leg


class Refiner(NamedTuple):
    """The working memory for improving a path. The first three arrays are as long as a path may be."""

    points: Any  # WAYPOINT: the path
    spare: Any  # WAYPOINT
    sliders: Any  # SLIDER
    trials: Any  # Two WAYPOINTs
    containing: Any  # int32 for each triangle: scratch for the triangles that contain a point
    fan: Any  # int32 for each triangle: scratch for the edges of a fan


def new_refiner(points: int, triangles: int) -> Refiner:
    lists = np.empty(points, WAYPOINT), np.empty(points, WAYPOINT), np.empty(points, SLIDER), np.empty(2, WAYPOINT)
    return Refiner(*lists, np.empty(triangles + 2, np.int32), np.empty(triangles + 2, np.int32))


@inline
def _length_of(tail: Any, head: Any) -> float:
    return distance(tail.x, tail.y, head.x, head.y)


@inline
def _cost_of(surface: Surface, refiner: Refiner, tail: Any, head: Any) -> float:
    return leg_cost(surface, tail, head, refiner.containing, refiner.trials[:0])[0]


@subroutine
def _skips(surface: Surface, refiner: Refiner, tail: Any, point: Any, head: Any) -> bool:
    """Is a path better without a point? If so, the next point's cost is that of the leg which passes it by."""
    one, other, both = _length_of(tail, point), _length_of(point, head), point.cost + head.cost
    is_even = abs(point.cost * other - head.cost * one) <= 1e-9 * both * (one + other)
    if point.is_link or head.is_link or _length_of(tail, head) * surface.state[0].cheapest > both * (1 + 1e-12):
        return False
    cost = _cost_of(surface, refiner, tail, head)
    if cost >= both * (1 + 1e-13 if is_even else 1 - 1e-10) and cost != 0:
        return False
    head.cost = cost
    return True


@subroutine
def _release(surface: Surface, refiner: Refiner, tail: Any, point: Any, head: Any) -> None:
    """Move a point off its vertex onto a border, along which it can then slide."""
    edges, trial, one, other = surface.edges, refiner.trials[0], _length_of(tail, point), _length_of(point, head)
    if not (one and other):
        return
    pull_x = point.cost * (tail.x - point.x) / one**2 + head.cost * (head.x - point.x) / other**2
    pull_y = point.cost * (tail.y - point.y) / one**2 + head.cost * (head.y - point.y) / other**2
    x, y = point.x, point.y
    for edge in refiner.fan[: list_fan(edges, point.edge, refiner.fan)]:
        end = edges[ix(after(i64(edge)))]
        if is_border(surface, i64(edge)) and pull_x * (end.x - x) + pull_y * (end.y - y) > 0:
            share, cheap = (
                min(_RELEASE * min(one, other) / distance(x, y, end.x, end.y), 0.5),
                cheap_side(surface, i64(edge)),
            )
            put_on_border(surface, trial, cheap, share if cheap == edge else 1 - share)
            before, onward = _cost_of(surface, refiner, tail, trial), _cost_of(surface, refiner, trial, head)
            if before + onward < (point.cost + head.cost) * (1 - 1e-12):
                put_on_border(surface, point, cheap, share if cheap == edge else 1 - share)
                point.cost, head.cost = before, onward


@subroutine
def _append(surface: Surface, refiner: Refiner, count: int, point: Any, room: int) -> int:
    """Put a point after so many in `spare`, with up to `room` crossings before it. Returns the new count."""
    out, crossings = refiner.spare, 0
    if room > 0 and not point.is_link:
        crossings = leg_cost(surface, out[ix(count - 1)], point, refiner.containing, out[count : count + room])[1]
    out[ix(count + crossings)] = point
    for index in range(count, count + crossings + (crossings > 0)):  # They are slightly off the leg.
        out[index].cost = _cost_of(surface, refiner, out[index - 1], out[index])
        if out[index].cost == np.inf:
            out[ix(count)] = point
            return count + 1
    return count + crossings + 1


@subroutine
def _straighten(surface: Surface, refiner: Refiner, count: int, is_final: bool) -> int:
    """Drop the points that do not pay, free those on vertices, and add one at each crossing. Returns the new count."""
    points, kept, has_borders = refiner.points, 1, surface.state[0].on_borders > 0
    refiner.spare[0] = points[0]
    for index in range(1, count):
        tail, point = refiner.spare[ix(kept - 1)], points[index]
        if index < count - 1 and _skips(surface, refiner, tail, point, points[index + 1]):
            continue
        if index < count - 1 and point.kind == AT_VERTEX and has_borders and not is_final:
            _release(surface, refiner, tail, point, points[index + 1])
        kept = _append(surface, refiner, kept, point, (len(points) - kept - (count - index)) * has_borders)
    for index in range(kept):
        points[index] = refiner.spare[index]
    return kept


@subroutine
def _slide_runs(surface: Surface, refiner: Refiner, count: int) -> int:
    """Slide each run of points that are on borders, and then its parts if it hits a vertex. Returns the new count."""
    points, first, most = refiner.points, 0, min(2 * count, len(refiner.points))
    while first < count - 2:
        last = first + 1
        while points[last].kind == ON_BORDER and last < count - 1:
            last += 1
        size, written = last + 1 - first, 0
        if size > 2:
            moved = refiner.spare[: size + (count < most)]
            written = slide(surface, points[first : last + 1], moved, refiner.sliders[:size], refiner.containing)
        if written > size:
            for index in range(count, last + 1, -1):
                points[index] = points[index - 1]
            count, last = count + 1, first
        for index in range(1, written):
            points[first + index] = refiner.spare[index]
        first = last
    return count


@subroutine
def _leave_border(surface: Surface, refiner: Refiner, count: int, index: int) -> None:
    """If the leg before a point runs between vertices exactly along a border, move it slightly to the cheaper side.

    Its cost is then the same to any reader, whichever side that takes a border to belong to.
    """
    points, (one, other) = refiner.points, (refiner.trials[0], refiner.trials[1])
    tail, head = points[ix(index - 1)], points[ix(index)]
    if head.is_link or tail.is_link or ON_BORDER in (tail.kind, head.kind) or AT_VERTEX not in (tail.kind, head.kind):
        return
    if index < count - 1 and points[ix(index + 1)].is_link:
        return
    first, last = max(index - 2, 0), min(index + 1, count - 1)
    lean = 4 * SIDE_OFFSET * surface.tolerance / max(_length_of(tail, head), 1e-300)
    for side in (lean, -lean):
        dx, dy = (tail.y - head.y) * side, (head.x - tail.x) * side
        put_free(one, tail.x + dx * (index > 1), tail.y + dy * (index > 1))
        put_free(other, head.x + dx * (index < count - 1), head.y + dy * (index < count - 1))
        cost = _cost_of(surface, refiner, one, other)
        if cost == np.inf or cost < head.cost * (1 + 1e-6):
            continue
        put_free(one, 2 * tail.x - one.x, 2 * tail.y - one.y)  # That side is dearer, so take the other.
        put_free(other, 2 * head.x - other.x, 2 * head.y - other.y)
        cost = _cost_of(surface, refiner, points[ix(first)], one) * (index > 1) + _cost_of(surface, refiner, one, other)
        cost += _cost_of(surface, refiner, other, points[ix(last)]) if index < count - 1 else 0.0
        if cost <= cost_of_path(points[first : last + 1]) * (1 + 1e-9):
            tail.x, tail.y, head.x, head.y, tail.edge, head.edge = one.x, one.y, other.x, other.y, -1, -1
            tail.kind = head.kind = one.kind
        return


@subroutine
def refine(surface: Surface, refiner: Refiner, count: int) -> int:
    """Improve a path of so many `points`, whose legs have been priced. Returns how many it then has."""
    has_borders, cost = surface.state[0].on_borders > 0, np.inf
    count = _slide_runs(surface, refiner, count)  # First, since the search has counted on it
    for _ in range(_ROUNDS * has_borders):
        count = _slide_runs(surface, refiner, _straighten(surface, refiner, count, False))
        before, cost = cost, cost_of_path(refiner.points[:count])
        if cost > before * (1 - _ENOUGH):
            break
    count = _straighten(surface, refiner, count, True)
    for index in range(1, count * has_borders):
        _leave_border(surface, refiner, count, index)
    return count
