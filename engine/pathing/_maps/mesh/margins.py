"""The ground along walls that the centre of a disc must keep off.

Shapely's buffer puts the vertices of its arcs on the circle, so that a disc would clip each corner. Here the sides of
an arc touch the circle from outside, and straight walls still get exactly the radius.
"""

import math

import numpy as np
import shapely

from ..._core.portable import angle_of, direction, length, rotated
from .outlines import Shape, Shapes, walls_of
from .polygons import check_vertices

_STEP = math.radians(15)  # A path round such an arc is 0.58% longer, and its vertices are 0.87% farther out.
_STRAIGHT = 1e-6  # Radians


def margin_of(shape: Shape, radius: float, *, outside: bool) -> Shapes:
    """A polygon for each wall and the arc at its end. It reaches behind the wall, so that no crack is left."""
    walls, ring = walls_of(shape)
    if not len(walls):
        return np.empty(0, object)
    if outside:
        walls, ring = walls[::-1, ::-1], -ring[::-1]
    tails, heads, wall = walls[:, 0], walls[:, 1], np.arange(len(walls))
    ways = (heads - tails) / length(*(heads - tails).T)[:, None]
    lefts = ways[:, ::-1] * (-1, 1)
    following = np.where(np.append(ring[1:] == ring[:-1], False), wall + 1, ring.searchsorted(ring))
    bends = angle_of(*rotated(ways, ways[following] * (1, -1)).T)  # Positive round an obstacle's corner
    bends[bends < _STRAIGHT - math.pi] = math.pi  # The tip of a needle
    counts = np.maximum(np.ceil(bends / _STEP - 1e-9), 1).astype(np.intp)
    check_vertices(int(counts.sum()), f"with a radius of {radius:g}, this level")

    steps, firsts, owner = np.maximum(bends, 0) / counts, counts.cumsum() - counts, wall.repeat(counts)
    cos, sin = direction(steps / 2).T
    lean = (sin / cos)[:, None]
    arcs = rotated((lefts + lean * ways)[owner], direction(steps[owner] * (firsts[owner] - np.arange(len(owner)))))
    arcs[(firsts + counts - 1)[counts > 1]] = (lefts[following] - lean * ways[following])[counts > 1]
    arcs = heads[owner] + radius * arcs
    beginnings, is_shared = tails + radius * lefts, bends > -_STRAIGHT
    beginnings[following[is_shared]] = arcs[firsts + counts - 1][is_shared]

    backs = tails - radius / 2 * (lefts + ways), heads - radius / 2 * (lefts - ways)
    points, piece = np.concatenate([*backs, beginnings, arcs]), np.concatenate([wall, wall, wall, owner])
    order = piece.argsort(kind="stable")
    return shapely.convex_hull(shapely.linestrings(points[order], indices=piece[order]))
