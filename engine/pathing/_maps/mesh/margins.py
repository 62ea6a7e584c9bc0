"""The ground along walls that the centre of a disc must keep off.

Shapely's buffer puts the vertices of its arcs on the circle, so that a disc would clip each corner. Here the sides of
an arc touch the circle from outside, and straight walls still get exactly the radius.
"""

import math

import numpy as np
import shapely

from .outlines import Shape, Shapes, as_complex, walls_of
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
    tails, heads = as_complex(walls).T
    ways, wall = (heads - tails) / abs(heads - tails), np.arange(len(walls))
    following = np.where(np.append(ring[1:] == ring[:-1], False), wall + 1, ring.searchsorted(ring))
    bends = np.angle(ways / ways[following])  # Positive round an obstacle's corner
    bends[bends < _STRAIGHT - math.pi] = math.pi  # The tip of a needle
    counts = np.maximum(np.ceil(bends / _STEP - 1e-9), 1).astype(np.intp)
    check_vertices(int(counts.sum()), f"with a radius of {radius:g}, this level")

    steps, firsts = np.maximum(bends, 0) / counts, counts.cumsum() - counts
    lean, owner = np.tan(steps / 2), wall.repeat(counts)
    arcs = (ways * (1j + lean))[owner] * np.exp(-1j * steps[owner] * (np.arange(len(owner)) - firsts[owner]))
    arcs[(firsts + counts - 1)[counts > 1]] = (ways[following] * (1j - lean))[counts > 1]
    arcs = heads[owner] + radius * arcs
    beginnings, is_shared = tails + radius * 1j * ways, bends > -_STRAIGHT
    beginnings[following[is_shared]] = arcs[firsts + counts - 1][is_shared]

    backs = [ends + radius / 2 * ways * toward for ends, toward in ((tails, -1 - 1j), (heads, 1 - 1j))]
    points, piece = np.concatenate([*backs, beginnings, arcs]), np.concatenate([wall, wall, wall, owner])
    order = piece.argsort(kind="stable")
    return shapely.convex_hull(shapely.linestrings(points[order].real, points[order].imag, indices=piece[order]))
