"""Turning paths of single steps into any-angle waypoints."""

import itertools
from typing import Any

import numpy as np

from ..._core.results import Path, PathBatch
from ..._core.types import Integers, Nodes
from ..._search.calls import call
from ...kernels.grid.smoothing import Smoothing, smooth_routes
from .space import GridSpace
from .stacking import in_lattice


def are_many(paths: Any) -> bool:
    """A batch, or a list of paths?"""
    if not isinstance(paths, list | tuple) or not paths:
        return isinstance(paths, PathBatch)
    first = paths[0]
    if isinstance(first, list | tuple):
        return not first or isinstance(first[0], list | tuple | np.ndarray)
    return isinstance(first, Path) or getattr(first, "ndim", 0) == 2


def _cells_of(space: GridSpace, path: Any) -> Nodes:
    cells = path.cells if isinstance(path, Path) else path
    is_ready = type(cells) is np.ndarray and cells.dtype == np.int32 and cells.shape[1:] == (len(space.shape),)
    return cells if is_ready else space.cells(space.nodes(cells, "path"))


def _joined(space: GridSpace, paths: Any) -> tuple[Nodes, Integers]:
    if not isinstance(paths, PathBatch):
        parts = [_cells_of(space, path) for path in paths]
        offsets = np.array([0, *itertools.accumulate(map(len, parts))])
    elif paths.cells is None or paths.offsets is None:
        raise ValueError("this batch was made with paths=False, so it has nothing to smooth")
    else:
        parts, offsets = [_cells_of(space, paths.cells)], np.array(paths.offsets, np.int64)
        if offsets[0] or offsets[-1] != len(parts[0]) or (np.diff(offsets) < 0).any():
            raise ValueError("the offsets of this batch do not fit its cells")
    cells = np.ascontiguousarray(np.concatenate(parts))
    unsigned = cells.view(np.uint32)
    if len(cells) and any(unsigned[:, axis].max() >= size for axis, size in enumerate(space.shape[::-1])):
        space.nodes(cells, "path")  # It names the cell.
    return cells, offsets


def waypoints(space: GridSpace, paths: Any, blocked: Nodes, body: float, radius: float) -> list[Nodes]:
    """`blocked` is sorted. A unit's square reaches `body` beyond the point that follows the lines."""
    cells, offsets = _joined(space, paths)
    if len(blocked) and space.unit_size > 1 and len(offsets) > 2:  # What blocks each depends on where it starts.
        return [waypoints(space, [path], blocked, body, radius)[0] for path in np.split(cells, offsets[1:-1])]
    marks = np.zeros(space.size if len(blocked) else 0, np.uint8)
    if len(blocked) and len(cells):
        marks[space.barred(blocked, int(space.numbers(cells[:1])[0])) if space.unit_size > 1 else blocked] = 1
    longest = len(cells) if len(offsets) <= 2 else int(np.diff(offsets).max())
    sums, kept, ends = np.empty((longest + 1, 3)), np.empty(len(cells), np.int64), np.empty(len(offsets) - 1, np.int64)
    with space.tables.lock:
        snapshot, radius = space.tables.plain(), min(radius, float(space.width + space.height))
        rows, refused = in_lattice(space.lattice, cells), np.empty(longest, np.int64)
        job = Smoothing(rows, offsets, marks, body, radius, snapshot.step, sums, refused, kept, ends)
        broken = call(smooth_routes, snapshot.forward, job)
    if broken >= 0:
        which = f"path {offsets.searchsorted(broken, 'right') - 1}" if len(ends) > 1 else "it"
        raise ValueError(
            f"cannot smooth a path that cannot be walked; {which} breaks at {tuple(cells[broken].tolist())}"
        )
    bounds = [0, *ends.tolist()]
    points = cells.take(kept[: bounds[-1]], axis=0)
    return [points[first:stop] for first, stop in itertools.pairwise(bounds)]
