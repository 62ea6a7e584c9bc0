"""Turning a path of single steps into any-angle waypoints."""

import itertools

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Floats, Nodes
from ...kernels.grid.lattice import DX, DY, PATTERN
from ...kernels.grid.sight import straighten
from ...kernels.grid.steps import Steps
from ...kernels.search.workspace import NO_MOVE

_BIT_OF = np.zeros((3, 3), np.uint8)  # [dy, dx]
_BIT_OF[DY, DX] = 1 << np.arange(8)


def waypoints(steps: Steps, corners: NDArray[np.uint8], route: Nodes, cells: Nodes, totals: Floats) -> Nodes:
    """Smooth a route that can be walked, given as nodes and as cells, with its cost up to each."""
    moves = np.diff(cells, axis=0)
    lengths = np.hypot(*moves.T)
    costs = steps.costs[route]
    legal = steps.follow[NO_MOVE, steps.around[route[:-1]] & PATTERN] & _BIT_OF[tuple(moves.clip(-1, 1).T[::-1])]
    step_costs = costs[1:] * np.where(lengths > 1, steps.diagonal, 1)
    # Any other move takes a link or crosses a seam, and the stretches between those are smoothed apart.
    is_step = (lengths < 2) & (legal != 0) & (totals[1:] >= (totals[:-1] + step_costs) * (1 - 1e-12))
    sums = np.zeros((3, len(route)))
    sums[0], sums[1, 1:], sums[2, 1:] = totals, np.cumsum(lengths * (costs[:-1] + costs[1:]) / 2), np.cumsum(lengths)
    stretches = []
    for first, stop in itertools.pairwise([0, *(np.flatnonzero(~is_step) + 1), len(route)]):
        kept = np.arange(first, stop)
        while (count := straighten(steps, corners, route, sums, kept)) < len(kept):
            kept = kept[:count]
        stretches.append(kept)
    return cells[np.concatenate(stretches)]
