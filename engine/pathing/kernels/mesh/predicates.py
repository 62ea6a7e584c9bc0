"""Geometric predicates, chiefly which side of a line a point is on.

Every decision about visibility rests on that test, so it must not round.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import inline, subroutine

_SPLITTER = 2.0**27 + 1


@inline
def _lost_in_difference(a: float, b: float) -> float:
    taken = a - (a - b)
    return (a - ((a - b) + taken)) + (taken - b)


@inline
def _upper_half(a: float) -> float:
    return _SPLITTER * a - (_SPLITTER * a - a)


@inline
def _lost_in_product(a: float, b: float, c: float, d: float) -> float:
    """The true (a - b) * (c - d), less what floats make of it (Dekker, 1971)."""
    u, v = a - b, c - d
    u_high, v_high = _upper_half(u), _upper_half(v)
    u_low, v_low = u - u_high, v - v_high
    lost = ((u_high * v_high - u * v) + u_high * v_low + u_low * v_high) + u_low * v_low
    return lost + (u * _lost_in_difference(c, d) + v * _lost_in_difference(a, b))


@subroutine
def _slight_turn(ax: float, ay: float, bx: float, by: float, cx: float, cy: float) -> float:
    left, right = (bx - ax) * (cy - ay), (by - ay) * (cx - ax)
    area = (left - right) + (_lost_in_product(bx, ax, cy, ay) - _lost_in_product(by, ay, cx, ax))
    return area if abs(area) > 1e-30 * abs(left) else 0.0


@inline
def turn(ax: float, ay: float, bx: float, by: float, cx: float, cy: float) -> float:
    """Twice the signed area of a triangle: positive if c is left of the line from a to b, with y up.

    The sign is right to 30 digits, and is exact for whole numbers.
    """
    left, right = (bx - ax) * (cy - ay), (by - ay) * (cx - ax)
    if abs(left - right) >= 4e-16 * (abs(left) + abs(right)):
        return left - right
    return _slight_turn(ax, ay, bx, by, cx, cy)


@inline
def distance(ax: float, ay: float, bx: float, by: float) -> float:
    return np.sqrt((bx - ax) * (bx - ax) + (by - ay) * (by - ay))


@inline
def lead_over(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> float:
    """How much less the squared distance from (x, y) is to a than to b.

    It tells the nearer of the two even from so far away that their distances round to the same number.
    """
    return (ax - bx) * ((x - ax) + (x - bx)) + (ay - by) * ((y - ay) + (y - by))


@inline
def foot(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> tuple[float, float]:
    """The point of a segment that is nearest (x, y)."""
    along, whole = (x - ax) * (bx - ax) + (y - ay) * (by - ay), (bx - ax) * (bx - ax) + (by - ay) * (by - ay)
    if along >= whole:
        return bx, by
    share = max(along / whole, 0.0)
    return ax + share * (bx - ax), ay + share * (by - ay)


@inline
def is_line(ends: Any) -> bool:
    """Do the two points (x, y, x, y) differ?"""
    return ends[0] != ends[2] or ends[1] != ends[3]


@subroutine
def crosses(ends: Any, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Does a line lead from one side of a segment (x, y, x, y) to the other?"""
    ax, ay, bx, by = float(ends[0]), float(ends[1]), float(ends[2]), float(ends[3])
    is_across = (turn(ax, ay, bx, by, x, y) > 0) != (turn(ax, ay, bx, by, to_x, to_y) > 0)
    return is_across and (turn(x, y, to_x, to_y, ax, ay) > 0) != (turn(x, y, to_x, to_y, bx, by) > 0)


@subroutine
def meets_box(box: Any, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Does a segment touch the box (x0, y0, x1, y1)?"""
    x0, y0, x1, y1 = box
    if max(x, to_x) < x0 or min(x, to_x) > x1 or max(y, to_y) < y0 or min(y, to_y) > y1:
        return False
    low, high = (y1, y0) if (to_x > x) == (to_y > y) else (y0, y1)  # The diagonal that lies across it
    one, other = turn(x, y, to_x, to_y, x0, low), turn(x, y, to_x, to_y, x1, high)
    return min(one, other) <= 0 <= max(one, other)
