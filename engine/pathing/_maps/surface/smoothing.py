"""Turning walkers' paths into any-angle waypoints."""

import itertools
from typing import Any

import numpy as np

from ..._core.types import Floats, Integers, Keys, Nodes
from ...kernels.surface.smoothing import smooth_walks
from ..routes import broken_path, cells_in, joined
from .space import SurfaceSpace

_NO_MARKS = np.zeros(0, np.uint8)
_KEPT_ROWS = 512  # A map keeps scratch for paths of so many cells.


def _new_scratch(rows: int) -> tuple[Floats, Integers]:
    return np.empty((rows, 3)), np.empty((4, rows), np.int64)


def _smooth(space: SurfaceSpace, cells: Nodes, offsets: Integers, longest: int, blocked: Keys) -> int:
    """Smooth some routes, overwriting `cells` and `offsets`. Returns what `smooth_walks` does."""
    tables, marks = space.tables, _NO_MARKS
    with tables.lock:
        kept = space.smoothing_scratch = space.smoothing_scratch or _new_scratch(_KEPT_ROWS)
        sums, scratch = kept if longest <= _KEPT_ROWS else _new_scratch(longest)
        tables.plain()
        if len(blocked):
            marks = np.zeros(tables.size, np.uint8)
            marks[space.footings.find(blocked)] = 1
        count: int = tables.call(smooth_walks, cells, offsets, marks, sums, scratch)
    return count


def waypoints(space: SurfaceSpace, path: Any, blocked: Keys) -> Nodes:
    cells = cells_in(space, path, 3).copy()
    if (count := _smooth(space, cells, np.array((0, len(cells))), len(cells), blocked)) < 0:
        raise broken_path(cells, np.array((0, len(cells))), ~count)
    return cells[:count].copy()


def waypoints_of_each(space: SurfaceSpace, paths: Any, blocked: Keys) -> list[Nodes]:
    cells, offsets = joined(space, paths, 3)
    ends = offsets.copy()
    if (count := _smooth(space, cells, ends, int(np.diff(offsets).max(initial=0)), blocked)) < 0:
        raise broken_path(cells, offsets, ~count)
    points = cells[:count].copy()
    return [points[first:stop] for first, stop in itertools.pairwise(ends.tolist())]
