"""Where on a grid a disc fits. Cell (x, y) spans x ± 0.5 and y ± 0.5.

A cell is open to a disc if the disc fits at one of 5×5 *spots* in it. The middle of every gap between two corners is
such a spot, so a disc's grid has all the gaps that the disc fits. Steps that lead across a narrower one are closed.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..search.sources import CLOSED
from .lattice import DX, DY, E, Lattice, S
from .rules import FENCE, setting

# A cell's `room` is the number of the spot nearest its middle at which the disc fits, or one of these.
# The disc fits at the MIDDLE spot; it fits ANYWHERE, at every spot; or it has AMPLE room, half its radius to spare.
MIDDLE, ANYWHERE, AMPLE = 12, 25, 26
_OFFSETS = np.array([-0.499, -0.25, 0.0, 0.25, 0.499])
SPOT_X, SPOT_Y = np.append(np.tile(_OFFSETS, 5), [0.0, 0.0]), np.append(np.repeat(_OFFSETS, 5), [0.0, 0.0])
_OUTWARD = np.argsort((SPOT_X * SPOT_X + SPOT_Y * SPOT_Y)[:25], kind="stable")
_ALL_SPOTS, _NEAR_WALL = (1 << 25) - 1, 1 << 25
_HALF_DIAGONAL = 0.7072


class Walls(NamedTuple):
    """The grid that a disc is on, with no derived tables, so that it may be read in the middle of an edit."""

    lattice: Lattice
    costs: Any
    rules: Any
    prices: Any


def spot_reach_of(radius: float) -> int:
    """How many cells away a wall can change a cell's `room`."""
    return int(1.5 * radius + _HALF_DIAGONAL + 0.5) + 1


@inline
def _is_open(walls: Walls, x: int, y: int) -> bool:
    width = walls.lattice.width
    return 0 <= x < width and 0 <= y < walls.lattice.height and walls.costs[ix(y * width + x)] < np.inf


@inline
def _is_shut(walls: Walls, x: int, y: int, d: int) -> bool:
    """Is a side of a cell a fence, or the face of a wall?"""
    is_open = _is_open(walls, x, y)
    if is_open != _is_open(walls, x + DX[ix(d)], y + DY[ix(d)]):
        return True
    return is_open and len(walls.rules) > 0 and walls.rules[ix(y * walls.lattice.width + x)].closed[FENCE] >> d & 1 != 0


@inline
def _squared_gap(dx: float, dy: float, d: int) -> float:
    """The squared distance from a side of a cell to a point at (dx, dy) from that side's middle."""
    dx, dy = max(abs(dx) - 0.5 * (d == S), 0.0), max(abs(dy) - 0.5 * (d == E), 0.0)
    return dx * dx + dy * dy


@subroutine
def _shade(x: int, y: int, d: int, radius: float, spot_reach: int, left: int, top: int, shaded: Any) -> None:
    """Mark the spots that are too near one side of a cell."""
    middle_x, middle_y = x + DX[ix(d)] / 2, y + DY[ix(d)] / 2
    for v in range(max(y - spot_reach, top), min(y + spot_reach + 1, top + shaded.shape[0])):
        for u in range(max(x - spot_reach, left), min(x + spot_reach + 1, left + shaded.shape[1])):
            bits = i64(shaded[v - top, u - left])
            if bits & _ALL_SPOTS != _ALL_SPOTS:
                gap = np.sqrt(_squared_gap(u - middle_x, v - middle_y, d))
                bits |= _NEAR_WALL * (gap < 1.51 * radius + _HALF_DIAGONAL) | _ALL_SPOTS * (
                    gap < radius - _HALF_DIAGONAL
                )
                for spot in range(25 if abs(gap - radius) <= _HALF_DIAGONAL else 0):
                    gap = _squared_gap(u + SPOT_X[spot] - middle_x, v + SPOT_Y[spot] - middle_y, d)
                    bits |= (gap < radius * radius) << spot
                shaded[v - top, u - left] = bits


@kernel
def measure_room(
    walls: Walls, radius: float, spot_reach: int, left: int, top: int, shaded: Any, room: Any, out: Any
) -> None:
    """Work out the `room` of a patch of cells, and write their costs to `out`. `shaded` is zeros of the same shape."""
    (down, across), lattice = out.shape, walls.lattice
    for y in range(max(top - spot_reach, -1), min(top + down + spot_reach, lattice.height)):
        for x in range(max(left - spot_reach, -1), min(left + across + spot_reach, lattice.width)):
            for d in (E, S):
                if _is_shut(walls, x, y, d):
                    _shade(x, y, d, radius, spot_reach, left, top, shaded)
    for v in range(down):
        for u in range(across):
            node, bits = (top + v) * lattice.width + left + u, i64(shaded[v, u])
            out[v, u] = np.inf if bits & _ALL_SPOTS == _ALL_SPOTS else walls.costs[ix(node)]
            best = MIDDLE if out[v, u] == np.inf else ANYWHERE if bits else AMPLE
            for rank in range(25 if bits & _ALL_SPOTS and out[v, u] < np.inf else 0):
                best = _OUTWARD[rank]
                if not bits >> best & 1:
                    break
            room[ix(node)] = best


@inline
def _is_corner(walls: Walls, x: int, y: int) -> bool:
    """Does a wall or a fence reach the point (x + 0.5, y + 0.5)?"""
    is_met = _is_shut(walls, x, y, E) or _is_shut(walls, x, y, S)
    return is_met or _is_shut(walls, x, y + 1, E) or _is_shut(walls, x + 1, y, S)


@subroutine
def _is_pinched(walls: Walls, radius: float, x: float, y: float, dx: float, dy: float) -> bool:
    """Does a short line pass between two corners that are nearer together than a disc is wide?"""
    span, squared = i64(radius) + 3, dx * dx + dy * dy
    left, top = i64(x + dx / 2) - span, i64(y + dy / 2) - span
    for one in range(4 * span * span):
        u, v = left + one % (2 * span), top + one // (2 * span)
        ax, ay = u + 0.5 - x, v + 0.5 - y
        share = min(max((ax * dx + ay * dy) / squared, 0.0), 1.0)
        if (ax - share * dx) ** 2 + (ay - share * dy) ** 2 >= radius * radius or not _is_corner(walls, u, v):
            continue
        for other in range(4 * span * span):
            s, t = left + other % (2 * span), top + other // (2 * span)
            bx, by = s + 0.5 - x, t + 0.5 - y
            if (bx - ax) ** 2 + (by - ay) ** 2 < 4 * radius * radius and (dx * ay - dy * ax) * (dx * by - dy * bx) < 0:
                before, after = ax * by - ay * bx, (ax - dx) * (by - dy) - (ay - dy) * (bx - dx)
                if (before > 0) != (after > 0) and _is_corner(walls, s, t):
                    return True
    return False


@inline
def _is_barred(walls: Walls, radius: float, room: Any, tail: int, head: int) -> bool:
    tail, head, width = min(tail, head), max(tail, head), walls.lattice.width  # So both directions round alike.
    here, there = ix(room[ix(tail)]), ix(room[ix(head)])
    if min(here, there) >= ANYWHERE or radius < 0.5:
        return False
    x, y = tail % width + SPOT_X[here], tail // width + SPOT_Y[here]
    return _is_pinched(walls, radius, x, y, head % width + SPOT_X[there] - x, head // width + SPOT_Y[there] - y)


@kernel
def derive_disc_edges(walls: Walls, own: Walls, radius: float, room: Any, boxes: Any, out: Any) -> int:
    """Write the changes that the steps of a disc's `own` grid need in some boxes, as many as fit, and count them."""
    count, width = 0, walls.lattice.width
    for box in range(len(boxes)):
        for y in range(boxes[box, 1], boxes[box, 3]):
            for x in range(boxes[box, 0], boxes[box, 2]):
                for d in range(8):
                    to_x, to_y = x + DX[d], y + DY[d]
                    if not (0 <= to_x < width and 0 <= to_y < walls.lattice.height):
                        continue
                    tail, head = y * width + x, to_y * width + to_x
                    cost = setting(walls.rules, walls.prices, tail, head, d)
                    is_step = d >= E and cost != CLOSED and max(own.costs[ix(tail)], own.costs[ix(head)]) < np.inf
                    if is_step and _is_barred(walls, radius, room, tail, head):
                        cost = CLOSED
                    if cost != setting(own.rules, own.prices, tail, head, d):
                        if count < len(out):
                            out[count].cost, out[count].tail, out[count].head = cost, tail, head
                        count += 1
    return count
