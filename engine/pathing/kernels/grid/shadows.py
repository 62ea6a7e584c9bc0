"""Field of view, by Albert Ford's symmetric shadowcasting.

The view is cut into sectors: four on squares and six on hexagons. A sector is scanned a row at a time, through the
ranges of slope that walls have not shaded. A wall shades its own width along its row. An open cell is seen if its
centre is lit, which is symmetric, and a wall if any of it is.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from .lattice import RULED, SQUARE, axial, cell_of, from_axial, node_at
from .sight import Line, is_line_open
from .steps import Steps

# For each sector, in axial coordinates: the step from one row to the next, and the step along a row.
_SECTORS = np.array(
    [
        *([0, -1, 1, 0], [1, 0, 0, 1], [0, 1, 1, 0], [-1, 0, 0, 1]),
        *([1, 0, -1, 1], [0, 1, -1, 0], [-1, 1, 0, -1], [-1, 0, 1, -1], [0, -1, 1, 0], [1, -1, 0, 1]),
    ]
)


@inline
def _light(ranges: Any, count: int, low: int, low_over: int, high: int, high_over: int) -> int:
    at = ix(count)
    ranges[at, 0], ranges[at, 1], ranges[at, 2], ranges[at, 3] = low, low_over, high, high_over
    return count + 1


@inline
def _scan(steps: Steps, line: Line, origin: int, radius: float, sector: int, scratch: Any, seen: Any) -> None:
    lattice, is_square = steps.lattice, steps.lattice.layout == SQUARE
    x, y = cell_of(lattice, origin)
    u, v = axial(lattice, x, y)
    out_u, out_v, along_u, along_v = _SECTORS[sector, 0], _SECTORS[sector, 1], _SECTORS[sector, 2], _SECTORS[sector, 3]
    count, depth = _light(scratch[0], 0, -1 if is_square else 0, 1, 1, 1), 1
    has_fences = steps.around[ix(origin)] & RULED != 0
    while count and depth <= radius:
        lit, following, found = scratch[ix(depth + 1 & 1)], scratch[ix(depth & 1)], 0
        for index in range(count):
            low, low_over, high, high_over = (
                i64(lit[index, 0]),
                i64(lit[index, 1]),
                i64(lit[index, 2]),
                i64(lit[index, 3]),
            )
            first, last = i64(np.floor(depth * low / low_over + 0.5)), i64(np.ceil(depth * high / high_over - 0.5))
            was_open = False
            for column in range(first, last + 1):
                du, dv = depth * out_u + column * along_u, depth * out_v + column * along_v
                at_x, at_y = from_axial(lattice, u + du, v + dv)
                is_far_side = (lattice.wrap_x and 2 * abs(du) > lattice.width) or (
                    lattice.wrap_y and 2 * abs(dv) > lattice.height
                )
                node = -1 if is_far_side else node_at(lattice, at_x, at_y)
                is_open = node >= 0 and steps.costs[ix(node)] < np.inf
                if is_open and not was_open and column > first:
                    low, low_over = 2 * column - 1, 2 * depth
                elif was_open and not is_open:
                    found = _light(following, found, low, low_over, 2 * column - 1, 2 * depth)
                was_open = is_open
                if node < 0:
                    continue
                has_fences |= len(steps.rules) > 0 and steps.around[ix(node)] & RULED != 0
                is_lit = not is_open or (column * low_over >= depth * low and column * high_over <= depth * high)
                if is_lit and (not is_square or du * du + dv * dv <= radius * radius):
                    seen[ix(node)] |= not has_fences or is_line_open(steps, line, x, y, du, dv)
            if was_open:
                found = _light(following, found, low, low_over, high, high_over)
        count, depth = found, depth + 1


@kernel
def cast_shadows(steps: Steps, line: Line, origin: int, radius: float, scratch: Any, seen: Any) -> None:
    """Mark what can be seen. `scratch` has two tables of four columns, each with a row for each range that is lit."""
    seen[origin] = True
    for sector in range(0 if steps.lattice.layout == SQUARE else 4, 4 if steps.lattice.layout == SQUARE else 10):
        _scan(steps, line, origin, radius, sector, scratch, seen)
