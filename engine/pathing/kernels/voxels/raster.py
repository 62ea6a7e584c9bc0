"""Rasterising triangles into the blocks of a voxel world.

A triangle makes solid each voxel whose inside it passes through, so no move along an axis can cross it. One that lies
on the border between voxels takes those on one side. Positions are in cells, with z up.

A face on a border takes the voxels behind it. Which side is behind is judged by the sign of the level's volume, so
either winding gives the same world.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .blocks import BRICK, Blocks, air_column, bits_between, block_at, brick_to_write, code_at, has_room
from .keys import cell_at

GROUND, STEEP = 1, 2  # The kinds of block that faces become
NO_AREA = 0  # The kind of a face that is left out

_SNAP = 1e-3  # Of a cell. Anything this near a border is on it, since models are stored in 32-bit floats.
_THINNEST = 1e-12  # The squared ratio of width to length below which a triangle is a line
_SLACK = 1e-5  # Of a squared cosine, so that a ramp of just the greatest slope is ground

MEASURES = np.dtype(
    [
        ("low", "f8", 3),  # The box round the faces that have an area
        ("high", "f8", 3),
        ("ground", "f8", 3),  # The area of the ground in cell faces, if each axis were up
        ("surface", "f8"),  # About how many voxels the faces pass through
        ("facing", "f8"),  # The area that is wound to face up, less that which faces down
        ("moment", "f8"),  # The same, weighted by height
    ]
)


class Soup(NamedTuple):
    """A triangle soup: triangles that need not be joined to each other."""

    points: Any  # float64 [vertex, axis]
    triangles: Any  # int64 [triangle, corner]
    kinds: Any  # uint8 for each triangle
    outline: Any  # Scratch: float64 [6, 2], the x and z round the part of a triangle that is in one row


@inline
def _snapped(value: float) -> float:
    border = np.floor(value + 0.5)
    return border if abs(value - border) < _SNAP else value


@inline
def _corner(soup: Soup, triangle: int, corner: int) -> tuple[float, float, float]:
    vertex = ix(soup.triangles[ix(triangle), ix(corner)])
    return soup.points[vertex, 0], soup.points[vertex, 1], soup.points[vertex, 2]


@inline
def _snapped_corner(soup: Soup, triangle: int, corner: int) -> tuple[float, float, float]:
    x, y, z = _corner(soup, triangle, corner)
    return _snapped(x), _snapped(y), _snapped(z)


@inline
def _normal(soup: Soup, triangle: int) -> tuple[float, float, float]:
    """A triangle's normal, whose length is twice its area."""
    a, b, c = _corner(soup, triangle, 0), _corner(soup, triangle, 1), _corner(soup, triangle, 2)
    ux, uy, uz, vx, vy, vz = b[0] - a[0], b[1] - a[1], b[2] - a[2], c[0] - a[0], c[1] - a[1], c[2] - a[2]
    return uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx


@kernel
def measure_faces(soup: Soup, lift: float, cosine: float, out: Any) -> None:
    """Write the kind of each triangle, and add it to one MEASURES. A cell is `lift` times as high as it is wide."""
    total = out[0]
    for triangle in range(len(soup.triangles)):
        a, b, c = _corner(soup, triangle, 0), _corner(soup, triangle, 1), _corner(soup, triangle, 2)
        (nx, ny, nz), extent = _normal(soup, triangle), 0.0
        for axis in range(3):
            extent += max(a[axis], b[axis], c[axis]) - min(a[axis], b[axis], c[axis])
        if nx * nx + ny * ny + nz * nz <= _THINNEST * (extent * extent) * (extent * extent):
            soup.kinds[triangle] = NO_AREA
            continue
        true = abs(nx * lift), abs(ny * lift), abs(nz)
        least = (cosine * cosine - _SLACK) * (true[0] * true[0] + true[1] * true[1] + true[2] * true[2])
        soup.kinds[triangle] = GROUND if nz * nz >= least else STEEP
        for axis in range(3):
            total.low[axis] = min(total.low[axis], _snapped(min(a[axis], b[axis], c[axis])))
            total.high[axis] = max(total.high[axis], _snapped(max(a[axis], b[axis], c[axis])))
            total.ground[axis] += true[axis] / 2 if true[axis] * true[axis] >= least else 0.0
        total.surface += (abs(nx) + abs(ny) + abs(nz) + extent) / 2
        total.facing += nz / 2
        total.moment += nz * (a[2] + b[2] + c[2]) / 6


@inline
def _cells_between(low: float, high: float, behind: float) -> tuple[int, int]:
    """The cells that a range passes through. A point on a border takes the one above it if `behind` is positive."""
    first, stop = i64(np.floor(low)), i64(np.ceil(high))
    if first < stop:
        return first, stop
    return (first, first + 1) if behind > 0 else (first - 1, first)


@inline
def _along(at: float, start: float, end: float, first: float, last: float) -> float:
    """Interpolate along an edge: the value from `first` to `last` at which one from `start` to `end` is `at`."""
    if at == start:
        return first
    if at == end:
        return last
    return min(max(first + (last - first) * ((at - start) / (end - start)), min(first, last)), max(first, last))


@inline
def _cut_row(soup: Soup, triangle: int, y: int) -> tuple[int, float, float]:
    """Write the outline of a triangle's part in a row. Returns how many points that has, and their range along x."""
    count, left, right, a = 0, np.inf, -np.inf, _snapped_corner(soup, triangle, 2)
    for corner in range(3):
        b = _snapped_corner(soup, triangle, corner)
        if max(a[1], b[1]) >= y and min(a[1], b[1]) <= y + 1:
            for end, other in ((a, b), (b, a)):
                at = min(max(end[1], y), y + 1.0)
                x = _snapped(_along(at, end[1], other[1], end[0], other[0]))
                soup.outline[ix(count), 0] = x
                soup.outline[ix(count), 1] = _along(at, end[1], other[1], end[2], other[2])
                count, left, right = count + 1, min(left, x), max(right, x)
        a = b
    return count, left, right


@inline
def _heights_in(outline: Any, count: int, x: int) -> tuple[float, float]:
    """The least and the greatest height of the part of an outline that is in one column."""
    low, high, ax, az = np.inf, -np.inf, outline[ix(count - 1), 0], outline[ix(count - 1), 1]
    for point in range(count):
        bx, bz = outline[ix(point), 0], outline[ix(point), 1]
        if max(ax, bx) >= x and min(ax, bx) <= x + 1:
            one = _along(min(max(ax, x), x + 1.0), ax, bx, az, bz)
            other = _along(min(max(bx, x), x + 1.0), bx, ax, bz, az)
            low, high = min(low, one, other), max(high, one, other)
        ax, az = bx, bz
    return _snapped(low), _snapped(high)


@inline
def _fill(blocks: Blocks, x: int, y: int, low: int, high: int, kind: int) -> bool:
    """Make part of a column solid, unless the pools run out. A voxel that holds any ground is ground."""
    column = (y & 7) * BRICK + (x & 7)
    for bottom in range(low & -BRICK, high, BRICK):
        if not has_room(blocks):
            return False
        slot = ix(brick_to_write(blocks, x & -BRICK, y & -BRICK, bottom))
        blocks.air[slot, ix(column)] &= ~bits_between(low - bottom, high - bottom, BRICK)
        for at in range(column * BRICK + max(low - bottom, 0), column * BRICK + min(high - bottom, BRICK)):
            if blocks.kinds[slot, ix(at)] != GROUND:
                blocks.kinds[slot, ix(at)] = kind
    return True


@subroutine
def _has_solid(blocks: Blocks, x: int, y: int, low: int, high: int) -> bool:
    """Is any of a part of a column, which is within the sky, solid?"""
    for bottom in range(low & -BRICK, high, BRICK):
        air = air_column(blocks, code_at(blocks, x, y, bottom), x, y, bottom)
        if ~air & bits_between(low - bottom, high - bottom, BRICK):
            return True
    return False


@inline
def _is_ceiling(blocks: Blocks, x: int, y: int, z: int, top: int) -> bool:
    """Does a face that looks down from a border belong above it? It may be a floor that is wound the wrong way."""
    return (
        block_at(blocks, x, y, z - 1) == 0
        and _has_solid(blocks, x, y, blocks.sky[2], z)
        and _has_solid(blocks, x, y, z, top)
    )


@inline
def _draw(blocks: Blocks, soup: Soup, triangle: int, winding: float, top: int, undersides: bool) -> bool:
    a, b = _snapped_corner(soup, triangle, 0), _snapped_corner(soup, triangle, 1)
    c, (nx, ny, nz) = _snapped_corner(soup, triangle, 2), _normal(soup, triangle)
    is_level = a[2] == b[2] and b[2] == c[2]
    if undersides != (is_level and a[2] == np.floor(a[2]) and nz * winding < 0):
        return True
    front, back = _cells_between(min(a[1], b[1], c[1]), max(a[1], b[1], c[1]), -ny * winding)
    for y in range(front, back):
        count, left, right = _cut_row(soup, triangle, y)
        first, stop = _cells_between(left, right, -nx * winding)
        for x in range(first, stop):
            lowest, highest = (a[2], a[2]) if is_level else _heights_in(soup.outline, count, x)
            is_above = undersides and _is_ceiling(blocks, x, y, i64(lowest), top)
            low, high = _cells_between(lowest, highest, 1.0 if is_above else -1.0)
            if not _fill(blocks, x, y, low, high, soup.kinds[ix(triangle)]):
                return False
    return True


@kernel
def draw_faces(blocks: Blocks, soup: Soup, winding: float, top: int, first: int) -> int:
    """Go through the triangles twice, from step `first`, and return the step at which the pools ran out, or the end.

    The second round is for undersides that lie on a border. `winding` is 1 if normals point out of solids, or else -1.
    The sky holds every face with a cell to spare, and none reaches the height `top`.
    """
    count = len(soup.triangles)
    for step in range(first, 2 * count):
        triangle = step if step < count else step - count
        if soup.kinds[ix(triangle)] != NO_AREA and not _draw(blocks, soup, triangle, winding, top, step >= count):
            return step
    return 2 * count


@kernel
def top_low_obstacles(blocks: Blocks, most: int) -> None:
    """Make ground of the top of each run of steep blocks that rises from ground by at most so many cells."""
    for entry in blocks.table:
        left, front, bottom = cell_at(entry.key)
        for at in range(BRICK**3 if entry.value > 0 else 0):
            if blocks.kinds[ix(entry.value), ix(at)] != STEEP:
                continue
            x, y, z = left + (at >> 3 & 7), front + (at >> 6), bottom + (at & 7)
            if (blocks.kinds[ix(entry.value), ix(at + 1)] if at & 7 < 7 else block_at(blocks, x, y, z + 1)) == 0:
                below = z - 1
                while below > z - most and block_at(blocks, x, y, below) == STEEP:
                    below -= 1
                if block_at(blocks, x, y, below) == GROUND:
                    blocks.kinds[ix(entry.value), ix(at)] = GROUND
