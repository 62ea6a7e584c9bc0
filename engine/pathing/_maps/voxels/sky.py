"""The empty sectors of a world's sky, stored as runs along x so that a big empty world takes little memory."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Boxes, Keys, Mask
from ...kernels.voxels.sectors import SECTOR
from .cells import cells_of


class SkyRuns:
    """The runs of sectors in a sky, other than those that are `taken`. They are numbered from 0."""

    def __init__(self, sky: NDArray[np.int64], taken: Keys) -> None:
        self._low = sky[:3] // SECTOR
        self._counts = (-(-sky[3:] // SECTOR) - self._low) * (sky[0] < sky[3])
        self._taken = self._index_of(cells_of(taken[self.holds(taken)]))

    def __len__(self) -> int:
        return len(self._starts)

    def holds(self, sectors: Keys) -> Mask:
        """Is each of some sectors at least partly in the sky?"""
        places = cells_of(sectors) // SECTOR - self._low
        return ((places >= 0) & (places < self._counts)).all(axis=1)

    def runs_at(self, cells: NDArray[Any]) -> NDArray[Any]:
        """The run of each of some cells, which all lie in one."""
        return self._starts.searchsorted(self._index_of(cells), "right") - 1

    def doors(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The pairs of runs that touch. Of two such runs, one begins beside the other."""
        (across, along, up), starts, ones, others = self._counts.tolist(), self._starts, [], []
        for stride, count in ((max(across, 1), max(along, 1)), (max(across * along, 1), max(up, 1))):
            for step in (-1, 1):
                place, beside = starts // stride % count + step, starts + step * stride
                runs = np.flatnonzero((place >= 0) & (place < count) & ~np.isin(beside, self._taken))
                ones.append(runs)
                others.append(starts.searchsorted(beside[runs], "right") - 1)
        return np.concatenate(ones), np.concatenate(others)

    def boxes(self, runs: NDArray[Any]) -> Boxes:
        """The box of whole sectors that each of some runs covers."""
        starts, (across, along, _) = self._starts[runs], np.maximum(self._counts, 1)
        stops = np.append(self._taken, self._counts.prod())[self._taken.searchsorted(starts)]
        low = np.column_stack([starts % across, starts // across % along, starts // (across * along)])
        high = low + 1
        high[:, 0] = np.minimum(low[:, 0] + stops - starts, across)
        return np.hstack([low + self._low, high + self._low]) * SECTOR

    @functools.cached_property
    def _starts(self) -> NDArray[Any]:
        """The index of the first sector of each run."""
        total = int(self._counts.prod())
        starts = np.union1d(np.arange(0, total, max(self._counts[0], 1)), self._taken[self._taken + 1 < total] + 1)
        return np.setdiff1d(starts, self._taken, assume_unique=True)

    def _index_of(self, cells: NDArray[Any]) -> NDArray[Any]:
        x, y, z = (cells // SECTOR - self._low).T
        return (z * self._counts[1] + y) * self._counts[0] + x
