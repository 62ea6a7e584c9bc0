"""Baking a level's triangles into a voxel world."""

import dataclasses
import math
from typing import Any

import numpy as np

from ..._core import checks, portable
from ..._core.types import Floats
from ..._search.calls import call
from ...kernels.voxels.blocks import BRICK
from ...kernels.voxels.raster import MEASURES, STEEP, Soup, draw_faces, measure_faces, top_low_obstacles
from .cells import MAX_COORDINATE
from .frame import AXES, Frame, points_in_space
from .polygons import triangles_of
from .space import VoxelSpace
from .store import MAX_SKY, BlockStore

MAX_GROUND, MAX_SURFACE = 2**25, 2**27  # Voxels

_SKY, _MOST_SKY = 128, 4096  # The air above the highest face, in widths of a cell; and its limit in cells
_LOW_OBSTACLE = 3  # Widths of a cell
_LEAST_SIZE, _MOST_SIZE = 1e-6, 1e6  # Of a cell
_FARTHEST = 1e12  # Cells from the origin. Beyond that, a float cannot say where in its cell a vertex lies.


def checked_options(cell_size: Any, cell_height: Any, max_slope: Any, up: Any) -> tuple[Frame, float]:
    """The frame and the greatest slope for a bake."""
    width = checks.number(cell_size, "cell_size", _LEAST_SIZE, _MOST_SIZE)
    height = width if cell_height is None else checks.number(cell_height, "cell_height", _LEAST_SIZE, _MOST_SIZE)
    return Frame(width, height, checks.choice(up, "up", AXES)), checks.number(max_slope, "max_slope", 0, 90)


def bake(vertices: Any, faces: Any, frame: Frame, max_slope: float) -> VoxelSpace:
    """Make a voxel world from some faces. The borders of its cells lie on whole multiples of their size."""
    soup = _soup_of(vertices, faces, frame)
    total = np.zeros(1, MEASURES)
    total["low"], total["high"] = math.inf, -math.inf
    call(measure_faces, soup, frame.lift, float(portable.direction(math.radians(max_slope))[0]), total)
    measures = total[0]
    _check_fit(measures, frame, max_slope)
    low, high = np.floor(measures["low"]) - 1, np.ceil(measures["high"]) + 1
    winding = 1.0 if measures["moment"] >= low[2] * measures["facing"] else -1.0  # The sign of the volume under them
    shift = np.where(np.maximum(-low, high) > MAX_COORDINATE // 2, low, 0.0)
    soup.points[:] -= shift
    sky = np.append(low - shift, high - shift).astype(np.int64)
    top = int(sky[5])
    sky[5] += min(math.ceil(_SKY / frame.lift), _MOST_SKY)
    store, step = BlockStore(sky), 0
    store.lowest = int(sky[2])
    store.grow(min(int(measures["ground"][2]) // BRICK**2, int(np.prod(high[:2] - low[:2])) // BRICK**2))
    while (step := call(draw_faces, store.blocks, soup, winding, top, step)) < 2 * len(soup.triangles):
        store.check_room(1)
        store.grow()
    call(top_low_obstacles, store.blocks, max(math.floor(_LOW_OBSTACLE / frame.lift + 1e-6), 1))
    return VoxelSpace(store, dataclasses.replace(frame, offset=tuple((shift * frame.sizes).tolist())), STEEP)


def _soup_of(vertices: Any, faces: Any, frame: Frame) -> Soup:
    points: Floats = np.ascontiguousarray(frame.from_world(points_in_space(vertices, "vertices").reshape(-1, 3)))
    if (farthest := abs(points).max(initial=0)) > _FARTHEST:
        raise ValueError(f"a vertex is {farthest:.3g} cells from the origin, and the limit is {_FARTHEST:g}")
    triangles = triangles_of(faces, points)
    return Soup(points, triangles, np.empty(len(triangles), np.uint8), np.empty((6, 2)))


def _check_fit(measures: Any, frame: Frame, max_slope: float) -> None:
    """Refuse a level that leaves nothing to stand on, or that has too many cells."""
    if not measures["surface"]:
        raise ValueError("there is nothing to stand on, since no face has an area")
    cells, ground, axes = measures["high"] - measures["low"], measures["ground"], AXES[frame.up]
    level = "the level is " + " by ".join(f"{side:.4g}" for side in (cells * frame.sizes)[axes])
    sizes = f"cell_size={frame.cell_size:g}" + f" and cell_height={frame.cell_height:g}" * (frame.lift != 1)
    if ground[2] < 1 - 1e-3:
        if ground.max() >= 1 or not ground[2]:
            hint = f"; try up={'xyz'[axes[ground.argmax()]]!r}" if ground.any() else ""
            raise ValueError(
                f"there is nothing to stand on with up={frame.up!r}: less than a cell of the level slopes by at most "
                f"max_slope={max_slope:g}{hint}"
            )
        raise ValueError(f"there is nothing to stand on with {sizes}, since {level}; use smaller cells")
    for amount, most, what in (
        (cells[:2].max(), MAX_SKY - 4, "cells along one side"),
        (cells[2], MAX_SKY - _MOST_SKY - 4, "cells of height"),
        (ground[2], MAX_GROUND, "cells of ground"),
        (measures["surface"], MAX_SURFACE, "solid voxels"),
    ):
        if amount > most:
            raise ValueError(
                f"{level}, which with {sizes} makes about {amount:,.0f} {what}, and the limit is {most:,}; "
                "use larger cells, in the model's own units"
            )
