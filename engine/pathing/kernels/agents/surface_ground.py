"""The ground of a voxel world as a disc meets it.

A disc may be on any footings that *level* steps join, which are those that can be taken both ways. Every other side of
a footing is a wall, so an edge stops it as a cliff does. Positions are in cells here: column (u, v) spans u to u + 1.
"""

from typing import Any, NamedTuple

import numpy as np

from ..grid.lattice import DX, DY, E
from ..planning.arrays import Routes
from ..planning.zones import LiveMap
from ..runtime.compiler import i64, inline, ix, subroutine
from ..surface.moves import SurfaceSteps
from ..surface.nodes import column_at, level_with, next_up
from ..voxels.blocks import AIR, Blocks, block_at

_FARTHEST = 1_010_000.0  # Beyond any cell, but within what a key holds
_LONGEST_FALL = 4096


class SurfaceTerrain(NamedTuple):
    """A walkers' map as one size class sees it. Routes lead through one *spot* in each open cell."""

    cells: SurfaceSteps  # The walkers' map for the class's disc, with no tolls
    live_map: LiveMap
    routes: Routes
    blocks: Blocks
    left: float  # The corner of cell (0, 0, 0), in the agents' units
    front: float
    bottom: float
    width: float  # The size of a cell
    rise: float
    spot: float  # Where the spot is in a cell, along x and y: at its middle, or just short of its far corner
    has_traps: bool  # Is any ground far dearer than some other?
    sums: Any  # Scratch: float64, the price of a route up to each cell
    near: Any  # Scratch: int32, the nodes round a point
    sides: Any  # Scratch: int32, 8 times a node plus a direction
    memo: Any  # int64: the last look for a cell near a goal, as (goal, region, cell, is cut off); the widest zone


@inline
def in_cells(terrain: SurfaceTerrain, x: float, y: float) -> tuple[float, float]:
    u, v = (x - terrain.left) / terrain.width, (y - terrain.front) / terrain.width
    return min(max(u, -_FARTHEST), _FARTHEST), min(max(v, -_FARTHEST), _FARTHEST)


@inline
def in_layers(terrain: SurfaceTerrain, z: float) -> float:
    return min(max((z - terrain.bottom) / terrain.rise, -_FARTHEST), _FARTHEST)


@inline
def whole(value: float) -> int:
    return i64(np.floor(value))


@inline
def disc_radius(terrain: SurfaceTerrain) -> float:
    """The radius, in cells, of the disc that fits at every open spot."""
    return max(terrain.cells.footings.rules.radius, 0.5)


@inline
def footing_of(terrain: SurfaceTerrain, node: int) -> Any:
    return terrain.cells.footings.nodes[ix(node)]


@inline
def top_of(terrain: SurfaceTerrain, node: int) -> float:
    """The height of a footing, in the agents' units."""
    return footing_of(terrain, node).z * terrain.rise + terrain.bottom


@inline
def nearest_footing(terrain: SurfaceTerrain, u: int, v: int, layer: float, most: float) -> int:
    """The footing of a column that is nearest a height, and less than `most` from it; or 0."""
    node, best = column_at(terrain.cells.footings, u, v), 0
    while node:
        footing = footing_of(terrain, node)
        if footing.room and abs(footing.z - layer) < most:
            best, most = node, abs(footing.z - layer)
        node = i64(footing.above)
    return best


@inline
def footing_at(terrain: SurfaceTerrain, x: float, y: float, z: float) -> int:
    """The footing under a point in the agents' units that is within a walker's height of it; or 0."""
    u, v = in_cells(terrain, x, y)
    return nearest_footing(
        terrain, whole(u), whole(v), in_layers(terrain, z), terrain.cells.footings.rules.height - 0.5
    )


@subroutine
def footing_below(terrain: SurfaceTerrain, x: float, y: float, z: float) -> int:
    """The footing on which a walker would land from a point, through nothing but air; or 0."""
    (u, v), layer, best = in_cells(terrain, x, y), whole(in_layers(terrain, z) + 0.5), 0
    node = column_at(terrain.cells.footings, whole(u), whole(v))
    while node and footing_of(terrain, node).z < layer:
        best, node = node if footing_of(terrain, node).room else best, next_up(terrain.cells.footings, node)
    if best == 0 or layer - footing_of(terrain, best).z > _LONGEST_FALL:
        return 0
    for height in range(footing_of(terrain, best).z, layer + 1):
        if block_at(terrain.blocks, whole(u), whole(v), height) > AIR:
            return 0
    return best


@inline
def land_on_ground(terrain: SurfaceTerrain, agent: Any) -> int:
    """Put an agent on its footing, which an edit may have raised or taken away. Returns that, or 0 in a wall."""
    node = footing_at(terrain, agent.x, agent.y, agent.z)
    node = node if node else footing_below(terrain, agent.x, agent.y, agent.z)
    agent.z = top_of(terrain, node) if node else agent.z
    return node


@inline
def two_way_end(terrain: SurfaceTerrain, node: int, d: int) -> int:
    """The open node to which a step leads from an open one, and which has a step back; or 0."""
    cells, rules = terrain.cells, terrain.cells.footings.rules
    end = i64(cells.own[ix(node)].ends[ix(d)])
    return end if rules.climb == rules.drop or end == cells.opposite[ix(node)].ends[ix(d)] else 0


@inline
def level_beside(terrain: SurfaceTerrain, node: int, d: int) -> int:
    """The footing to which a straight, level step leads, whether or not either is open; or 0."""
    other, footings = two_way_end(terrain, node, d), terrain.cells.footings
    if other == 0:
        other = column_at(footings, footing_of(terrain, node).x + DX[ix(d)], footing_of(terrain, node).y + DY[ix(d)])
        while other and not level_with(footings, node, other):
            other = next_up(footings, other)
    return other


@inline
def gap_to(u: int, v: int, x: float, y: float) -> float:
    """The squared distance from a point to a column."""
    return max(u - x, x - u - 1, 0.0) ** 2 + max(v - y, y - v - 1, 0.0) ** 2


@subroutine
def spread(terrain: SurfaceTerrain, node: int, x: float, y: float, reach: float) -> tuple[int, int]:
    """Flood by level steps from a footing, over the columns within reach of a point.

    It writes the footings to `terrain.near` and their walls to `terrain.sides`, and counts both.
    """
    near, sides, at, count, walls = terrain.near, terrain.sides, 0, 1, 0
    near[0], footing_of(terrain, node).mark = node, 1
    while at < count:
        node, at = i64(near[ix(at)]), at + 1
        u, v = footing_of(terrain, node).x, footing_of(terrain, node).y
        for d in range(E, 8):
            if gap_to(u + DX[d], v + DY[d], x, y) < reach * reach:
                other = level_beside(terrain, node, d)
                if other == 0:
                    sides[ix(walls)], walls = 8 * node + d, walls + 1
                elif not footing_of(terrain, other).mark and count < len(near):
                    footing_of(terrain, other).mark, near[ix(count)], count = 1, other, count + 1
    for node in near[:count]:
        footing_of(terrain, node).mark = 0
    return count, walls


@inline
def ends_of_side(terrain: SurfaceTerrain, side: int) -> tuple[float, float, float, float]:
    """An item of `sides`, as a line with its footing on the left."""
    footing, dx, dy = footing_of(terrain, side >> 3), DX[ix(side & 7)] / 2, DY[ix(side & 7)] / 2
    x, y = footing.x + 0.5 + dx, footing.y + 0.5 + dy
    return x + dy, y - dx, x - dy, y + dx
