"""Turning paths of single steps into any-angle waypoints."""

import itertools
from typing import Any

import numpy as np

from ..._core.types import Integers, Nodes
from ..._search.calls import call
from ...kernels.grid.smoothing import Smoothing, smooth_routes
from ..routes import broken_path, joined
from .space import GridSpace
from .stacking import in_lattice


def _joined(space: GridSpace, paths: Any) -> tuple[Nodes, Integers]:
    cells, offsets = joined(space, paths, len(space.shape))
    unsigned = cells.view(np.uint32)
    if len(cells) and any(unsigned[:, axis].max() >= size for axis, size in enumerate(space.shape[::-1])):
        space.nodes(cells, "path")  # This raises an error that names the cell.
    return cells, offsets


def waypoints(space: GridSpace, paths: Any, blocked: Nodes, body: float, radius: float) -> list[Nodes]:
    """The waypoints of some paths.

    `blocked` is sorted. A unit's square reaches `body` beyond the point that follows the lines.
    """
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
        raise broken_path(cells, offsets, broken)
    bounds = [0, *ends.tolist()]
    points = cells.take(kept[: bounds[-1]], axis=0)
    return [points[first:stop] for first, stop in itertools.pairwise(bounds)]
