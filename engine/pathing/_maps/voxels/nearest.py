"""The voxels of air that are nearest a cell."""

import math
from collections.abc import Iterator

import numpy as np

from ..._core.types import Keys, Nodes
from ...kernels.voxels.keys import X
from ...kernels.voxels.sectors import SECTOR, list_nearest_air
from .cells import NO_KEYS, cell_of, packed
from .regions import AirRegions


def _offsets(first: int, stop: int, x: int) -> Iterator[tuple[int, int]]:
    """For each sector of a run, nearest `x` first: its gap from `x`, and its offset from the first sector."""
    gaps = [(max(left - x, x - left - SECTOR + 1, 0), left - first) for left in range(first, stop, SECTOR)]
    return iter(sorted(gaps))


def nearest_air(air: AirRegions, regions: Nodes | None, targets: Keys, excluded: Keys, lift: float) -> Keys:
    """All the voxels nearest any target, in order, that are in some regions or in any, and are not `excluded`."""
    (names, boxes), least, found = air.places_in(regions), np.array([math.inf]), [NO_KEYS]
    corners, out = packed(boxes[:, :3]), np.empty(SECTOR**2, np.int64)
    for target in targets.tolist():
        cell = cell_of(target)
        gaps = (np.maximum(boxes[:, :3] - cell, np.subtract(cell, boxes[:, 3:] - 1)).clip(0) * (1, 1, lift)) ** 2
        totals = gaps.sum(axis=1)
        near = np.flatnonzero(totals <= least[0] * (1 + 1e-12))
        for box in near[totals[near].argsort(kind="stable")]:
            if totals[box] > least[0] * (1 + 1e-12):
                break
            wanted = names if air.is_listed(corners[box]) else NO_KEYS
            for gap, offset in _offsets(int(boxes[box, 0]), int(boxes[box, 3]), cell[0]):
                if gap * gap + gaps[box, 1] + gaps[box, 2] > (before := least[0]) * (1 + 1e-12):
                    break
                sector = int(corners[box]) + offset * X
                count = air.with_scratch(list_nearest_air, sector, wanted, excluded, target, lift, least, out)
                found = [*(found if least[0] == before else [NO_KEYS]), out[:count].copy()]
    return np.unique(np.concatenate(found))
