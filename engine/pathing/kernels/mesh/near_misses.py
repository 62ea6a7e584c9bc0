"""Finding and snapping points that almost lie on a line, or on another point."""

from typing import Any

from ..runtime.compiler import kernel
from .predicates import distance, foot


@kernel
def any_grazes(walls: Any, epsilon: float) -> bool:
    """Does any of a few `(n, 2, 2)` walls begin within `epsilon` of another, and not at its end or plainly on it?"""
    for wall in range(len(walls)):
        ax, ay, bx, by = walls[wall, 0, 0], walls[wall, 0, 1], walls[wall, 1, 0], walls[wall, 1, 1]
        x0, y0, x1, y1 = min(ax, bx) - epsilon, min(ay, by) - epsilon, max(ax, bx) + epsilon, max(ay, by) + epsilon
        for other in range(len(walls)):
            x, y = walls[other, 0, 0], walls[other, 0, 1]
            if max(max(x0 - x, x - x1), max(y0 - y, y - y1)) > 0:
                continue
            if not ((x == ax and y == ay) or (x == bx and y == by) or ax == x == bx or ay == y == by):
                foot_x, foot_y = foot(ax, ay, bx, by, x, y)
                if distance(x, y, foot_x, foot_y) <= epsilon:
                    return True
    return False


@kernel
def snap_points(points: Any, known: Any, epsilon: float) -> None:
    """Move each point onto the first `known` point that is within `epsilon` of it along each axis.

    A point that is itself known stays where it is. `known` is sorted by x.
    """
    for index in range(len(points)):
        x, y, first, stop, is_placed = points[index, 0], points[index, 1], 0, len(known), False
        while first < stop:
            middle = (first + stop) >> 1
            first, stop = (middle + 1, stop) if known[middle, 0] < x - epsilon else (first, middle)
        while first < len(known) and known[first, 0] < x + epsilon:
            is_same = known[first, 0] == x and known[first, 1] == y
            if is_same or (not is_placed and abs(known[first, 1] - y) < epsilon):
                points[index, 0], points[index, 1], is_placed = known[first, 0], known[first, 1], True
            first += 1
