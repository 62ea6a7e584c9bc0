"""Closing the steps that a map's fences cross."""

from __future__ import annotations

import math

import numpy as np

from .._core.types import Floats
from .._maps.grid.grid import Grid
from .._maps.grid.hexgrid import HexGrid


def put_up_fences(grid: Grid | HexGrid, fences: Floats) -> None:
    """Close the steps that some fences cross.

    `fences` has a point in the cell on either side of each. Those on the map's border stop nothing.
    """
    pairs = grid.to_cells(fences.reshape(-1, 2)).reshape(-1, 2, 2)
    pairs = pairs[((pairs >= 0) & (pairs < (grid.width, grid.height))).all(axis=(1, 2))]
    if isinstance(grid, Grid):
        pairs = pairs[abs(pairs[:, 0] - pairs[:, 1]).sum(axis=1) == 1]
        if grid.diagonal == "always":  # The other rules shut these by themselves.
            pairs = np.concatenate([pairs, _diagonals_across(pairs, grid.width, grid.height)])
    if len(pairs):
        grid.set_edge(pairs[:, 0], pairs[:, 1], math.inf, two_way=True)


def _diagonals_across(pairs: np.ndarray, width: int, height: int) -> np.ndarray:
    """The diagonal steps for which both ways round cross a fence."""
    (x, y), is_across = pairs.min(axis=1).T, pairs[:, 0, 0] != pairs[:, 1, 0]
    east, south = np.zeros((2, height, width), bool)
    east[y[is_across], x[is_across]] = south[y[~is_across], x[~is_across]] = True
    top, bottom, left, right = east[:-1, :-1], east[1:, :-1], south[:-1, :-1], south[:-1, 1:]  # Of each four cells
    falling = np.argwhere((top | right) & (left | bottom))[:, None, ::-1] + [(0, 0), (1, 1)]
    rising = np.argwhere((top | left) & (right | bottom))[:, None, ::-1] + [(1, 0), (0, 1)]
    return np.concatenate([falling, rising])
