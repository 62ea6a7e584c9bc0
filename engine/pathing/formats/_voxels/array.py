"""Blocks in an array that `numpy.save` wrote."""

from __future__ import annotations

from pathlib import Path

from ..._core.types import CellLike, Integer
from ..._maps.voxels.voxel_grid import VoxelGrid
from .._common import blamed_on
from .._npy import read_array, shape_in
from .air import air_around, check_claimed_box


def read_block_array(file: Path, *, origin: CellLike = (0, 0, 0), margin: Integer | CellLike = 0) -> VoxelGrid:
    check_claimed_box(file, size := shape_in(file, 3)[::-1])
    world, blocks = air_around(size, origin, margin), read_array(file)
    with blamed_on(file):
        world.set_region(origin, blocks)
    return world
