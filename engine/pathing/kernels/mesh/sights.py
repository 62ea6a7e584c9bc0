"""The graph of corners. A *sight* joins two that see each other along a line that is tangent at both.

A path has the obstacle on its RIGHT or LEFT as it passes a corner, and can only bend toward it. So each corner lists
its sights by side, and on each side from the sharpest bend to the gentlest. A search stops at the first to bend away.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .lanes import Relaxation, enqueue, relax
from .locate import seats_of_corner
from .predicates import distance, turn
from .sweep import ALL_ROUND, Lookout, is_within, sweep
from .triangles import TOLERANCE, Surface, slot_of

# Its direction, in UNITs; and twice the corner at its end, plus the side that that is passed on
SIGHT = np.dtype([("length", "f8"), ("dx", "i2"), ("dy", "i2"), ("end", "i4")], align=True)
UNIT = 32_000
ROUGHNESS = 2  # More than a direction's cross product can be off by, for each unit along each axis of the other vector
RIGHT, LEFT, NOT_TANGENT = 0, 1, -1

_SPARE_ANGLE = 1e-3  # A sweep leaves out what is on its limits.


class Earlier(NamedTuple):
    """The graph before an edit. Any line that does not meet the box is as it was."""

    corners: Any
    sights: Any
    new_numbers: Any  # int32 for each of those corners, or -1 if it has gone
    old_numbers: Any  # The reverse
    box: Any  # x0, y0, x1, y1. It holds every corner that has gone or is new.


@inline
def side_toward(corner: Any, x: float, y: float) -> int:
    """The side that the obstacle is on for a path that leaves a corner toward a point."""
    before = turn(corner.x, corner.y, x, y, corner.before_x, corner.before_y)
    after = turn(corner.x, corner.y, x, y, corner.after_x, corner.after_y)
    if before == 0 and after == 0:
        onward = (x - corner.x) * (corner.after_x - corner.x) + (y - corner.y) * (corner.after_y - corner.y)
        return RIGHT if onward > 0 else LEFT
    return RIGHT if max(before, after) <= 0 else LEFT if min(before, after) >= 0 else NOT_TANGENT


@kernel
def match_corners(surface: Surface, earlier: Earlier, table: Any) -> None:
    """Fill in the numbers of the corners that an edit left as they were. All those, and the table's slots, are -1."""
    for index in range(len(surface.corners)):
        slot = slot_of(table, surface.corners[index].x, surface.corners[index].y, surface.tolerance)
        while table[slot] >= 0:
            slot = (slot + 1) & (len(table) - 1)
        table[slot] = index
    for index in range(len(earlier.corners)):
        old = earlier.corners[index]
        slot = slot_of(table, old.x, old.y, surface.tolerance)
        while table[slot] >= 0:
            new = surface.corners[table[slot]]
            is_same = old.x == new.x and old.before_x == new.before_x and old.after_x == new.after_x
            if is_same and old.y == new.y and old.before_y == new.before_y and old.after_y == new.after_y:
                earlier.new_numbers[index], earlier.old_numbers[table[slot]] = table[slot], index
            slot = (slot + 1) & (len(table) - 1)


@inline
def _limits_of_box(box: Any, x: float, y: float) -> Any:
    """For a point outside it."""
    x0, y0, x1, y1 = box
    right_x, left_x = (x1, x0) if y < y0 else (x0, x1) if y > y1 else (x0, x0) if x < x0 else (x1, x1)
    right_y, left_y = (y0, y1) if x < x0 else (y1, y0) if x > x1 else (y0, y0) if y < y0 else (y1, y1)
    return right_x, right_y, left_x, left_y


@inline
def _limits_of_side(corner: Any, side: int, scale: float) -> Any:
    """A little more than the directions that are tangent on one side."""
    ax, ay = corner.after_x - corner.x, corner.after_y - corner.y
    bx, by = corner.x - corner.before_x, corner.y - corner.before_y
    a_scale, b_scale = scale / distance(0.0, 0.0, ax, ay), scale / distance(0.0, 0.0, bx, by)
    if side == LEFT:
        a_scale, b_scale = -a_scale, -b_scale
    right_x, right_y = corner.x + a_scale * (ax + _SPARE_ANGLE * ay), corner.y + a_scale * (ay - _SPARE_ANGLE * ax)
    left_x, left_y = corner.x + b_scale * (bx - _SPARE_ANGLE * by), corner.y + b_scale * (by + _SPARE_ANGLE * bx)
    is_narrow = turn(corner.x, corner.y, right_x, right_y, left_x, left_y) > 0
    return (right_x, right_y, left_x, left_y) if is_narrow else ALL_ROUND


@inline
def _put_sight(sight: Any, length: float, dx: int, dy: int, end: int) -> None:
    sight.length, sight.dx, sight.dy, sight.end = length, dx, dy, end


@inline
def _keep_sights(earlier: Earlier, corner: int, side: int, limits: Any, sights: Any, at: int) -> int:
    """Copy those that lie outside the limits. For most, their direction is enough to tell."""
    old = earlier.corners[ix(earlier.old_numbers[ix(corner)])]
    right_x, right_y, left_x, left_y = limits[0] - old.x, limits[1] - old.y, limits[2] - old.x, limits[3] - old.y
    doubt = ROUGHNESS * (abs(right_x) + abs(right_y) + abs(left_x) + abs(left_y))
    for index in range(old.middle if side == LEFT else old.first, old.stop if side == LEFT else old.middle):
        sight = earlier.sights[ix(index)]
        if min(right_x * sight.dy - right_y * sight.dx, sight.dx * left_y - sight.dy * left_x) > -doubt:
            end = earlier.corners[ix(sight.end >> 1)]
            if is_within(limits, old.x, old.y, end.x, end.y):
                continue
        renamed = 2 * earlier.new_numbers[ix(sight.end >> 1)] + (sight.end & 1)
        _put_sight(sights[ix(at)], sight.length, sight.dx, sight.dy, renamed)
        at += 1
    return at


@subroutine
def _add_sights(corners: Any, corner: int, side: int, seen: Any, sights: Any, first: int, at: int) -> int:
    """Sort what has been seen into the list that lies from `first` to `at`."""
    own = corners[ix(corner)]
    for index in range(len(seen)):
        cone = seen[ix(len(seen) - 1 - index if side == LEFT else index)]
        if cone.corner < 0 or side_toward(own, cone.right_x, cone.right_y) != side:
            continue
        back = side_toward(corners[ix(cone.corner)], own.x, own.y)
        if back == NOT_TANGENT:
            continue
        length, place = distance(own.x, own.y, cone.right_x, cone.right_y), at
        while place > first:
            other = sights[ix(place - 1)]
            end = corners[ix(other.end >> 1)]
            if (turn(own.x, own.y, end.x, end.y, cone.right_x, cone.right_y) < 0) == (side == LEFT):
                break
            _put_sight(sights[ix(place)], other.length, other.dx, other.dy, other.end)
            place -= 1
        dx, dy = i64((cone.right_x - own.x) / length * UNIT), i64((cone.right_y - own.y) / length * UNIT)
        _put_sight(sights[ix(place)], length, dx, dy, 2 * cone.corner + 1 - back)
        at += 1
    return at


@kernel
def list_sights(
    surface: Surface, lookout: Lookout, earlier: Earlier, work: Relaxation, sights: Any, first: int, stop: int, at: int
) -> tuple[int, int]:
    """List the sights of a range of corners from `at` on, while there is sure to be room. Returns how far both got.

    A corner outside the edited box looks again only toward the box.
    """
    corners, (x0, y0, x1, y1) = surface.corners, earlier.box
    for corner in range(first, stop):
        if at + len(corners) > len(sights):
            return corner, at
        own, seats = corners[corner], lookout.seats[: seats_of_corner(surface, corner, lookout.seats)]
        is_inside = x0 <= own.x <= x1 and y0 <= own.y <= y1
        limits, count, own.first = _limits_of_box(earlier.box, own.x, own.y), 0, at
        for side in range(2):
            own.middle = at
            if is_inside:
                limits = _limits_of_side(own, side, surface.tolerance / TOLERANCE)
            else:
                at = _keep_sights(earlier, corner, side, limits, sights, at)
            if is_inside or side == RIGHT:
                count = sweep(surface, lookout, seats, own.x, own.y, limits)
            at = _add_sights(corners, corner, side, lookout.seen[:count], sights, i64(own.middle), at)
        own.stop = at
        if is_inside:
            enqueue(work, corner)
        else:
            relax(work, corners, corner, lookout.seen[:count])
    return stop, at
