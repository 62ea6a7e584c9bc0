"""Counting what a world of voxels holds."""

from typing import Any

import numpy as np

from .._core.types import Integers
from .._maps.base import space_of
from .._maps.surface.walker_map import WalkerMap
from .._maps.voxels.cells import cubes_in
from .._maps.voxels.voxel_grid import VoxelGrid
from ..kernels.voxels.blocks import BRICK

_BRICKS_AT_ONCE = 1024


def kind_counts(world: VoxelGrid) -> list[tuple[int, int]]:
    """Each kind of solid block that a world has, with how many there are of it."""
    space: Any = space_of(world)
    bricks, counts = space.store.solid_bricks, np.zeros(256, np.int64)
    voxels = cubes_in(np.repeat([0, BRICK], 3), 1)
    for first in range(0, len(bricks), _BRICKS_AT_ONCE):
        kinds = space.store.read((bricks[first : first + _BRICKS_AT_ONCE, None] + (voxels - voxels[0])).ravel())
        counts += np.bincount(kinds[kinds > 0], minlength=len(counts))
    return [(kind, count) for kind, count in enumerate(counts.tolist()) if count]


def region_sizes(walkers: WalkerMap) -> Integers:
    """How many open cells each region has, the largest first."""
    snapshot: Any = space_of(walkers).tables.fresh()
    return np.sort(np.unique(snapshot.connections.of(np.flatnonzero(snapshot.pieces)), return_counts=True)[1])[::-1]
