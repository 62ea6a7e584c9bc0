"""The cells that an outline overlaps: those its edges pass through, and those whose centres it encloses."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.portable import length
from ..._core.types import Integers
from ..._maps.grid.placement import Points
from .._common import NO_FENCES
from .frame import Frame

_SAMPLES_PER_TILE = 16
_SLIP = 0.1  # In tiles. A line that is so near the border between two cells was meant to be on it.
_INSET = 0.02  # In tiles. Edges move inwards by this much, so that a shape drawn on grid lines takes no neighbours.


class Outline(NamedTuple):
    """A polygon or, if it is not closed, a line, in the map's pixels."""

    points: Points
    closed: bool


def covered_cells(frame: Frame, outline: Outline) -> NDArray[np.integer]:
    """The frame's cells that the outline overlaps. A cell may be listed more than once."""
    if not (np.abs(outline.points) < 2**40).all():
        raise ValueError("an object's coordinates are out of range")
    cells = frame.to_cells(_edge_samples(frame, outline))
    cells = cells[frame.inside(cells)]
    return np.concatenate([cells, _enclosed(frame, outline.points)]) if outline.closed else cells


def split_off_fences(frame: Frame, outline: Outline) -> tuple[Points, list[Outline]]:
    """Split a line into the fences that run between cells, and the outlines that remain.

    Each fence is given as a point on either side of it.
    """
    points = outline.points
    if len(points) < 2 or not (np.abs(points) < 2**40).all() or (outline.closed and has_area(points)):
        return NO_FENCES, [outline]
    starts, steps = points[:-1], np.diff(points, axis=0)
    lengths, slip = np.maximum(length(*steps.T), 1e-9), _SLIP * min(frame.tile_size)
    enter, leave = _near_the_map(frame, starts, steps)
    enter, leave = np.maximum(enter, 2 * slip / lengths), np.minimum(leave, 1 - 2 * slip / lengths)
    edge, samples = _samples(frame, starts, steps, enter, np.maximum(leave, enter))
    aside = (steps[:, ::-1] * (-slip, slip) / lengths[:, None])[edge]
    sides = np.stack([frame.to_cells(samples + aside), frame.to_cells(samples - aside)], axis=1)
    is_fence = np.isin(np.arange(len(steps)), edge)
    is_fence[edge[(sides[:, 0] == sides[:, 1]).all(axis=1)]] = False
    if not is_fence.any():
        return NO_FENCES, [outline]
    rest = [Outline(points[at : at + 2], closed=False) for at in np.flatnonzero(~is_fence & (lengths > 4 * slip))]
    return frame.to_world(np.unique(sides[is_fence[edge]], axis=0).reshape(-1, 2)).reshape(-1, 2, 2), rest


def has_area(points: Points) -> bool:
    """Does any point lie off the line between the first and the one farthest from it?"""
    ways = points - points[0]
    x, y = ways[np.abs(ways).sum(axis=1).argmax()]
    return bool((np.abs(ways[:, 0] * y - ways[:, 1] * x) > 1e-9 * (x * x + y * y)).any())


def _edge_samples(frame: Frame, outline: Outline) -> Points:
    if len(outline.points) == 1:
        return outline.points
    tile = min(frame.tile_size)
    starts = outline.points if outline.closed else outline.points[:-1]
    steps = np.roll(outline.points, -1, axis=0)[: len(starts)] - starts
    lengths = length(*steps.T)
    if outline.closed:
        winding = np.sign(np.sum((starts - starts[0]) * steps[:, ::-1] * (1, -1)))
        starts = starts + steps[:, ::-1] * (-1, 1) * winding * _INSET * tile / np.maximum(lengths, 1e-9)[:, None]
    return _samples(frame, starts, steps, *_near_the_map(frame, starts, steps))[1]


def _samples(frame: Frame, starts: Points, steps: Points, enter: Points, leave: Points) -> tuple[Integers, Points]:
    """Points along a part of each edge. Returns the edge that each is on, and the points."""
    counts = np.ceil((leave - enter) * length(*steps.T) / min(frame.tile_size) * _SAMPLES_PER_TILE).astype(np.int64)
    edge, sample = _ranges(counts)
    along = enter[edge] + (leave - enter)[edge] * (sample + 0.5) / counts[edge]
    return edge, starts[edge] + steps[edge] * along[:, None]


def _near_the_map(frame: Frame, starts: Points, steps: Points) -> tuple[Points, Points]:
    """The part of each edge, from 0 to 1, inside a box around the map. It bounds the work for a huge shape."""
    low = np.subtract(frame.origin, frame.tile_size)
    high = low + np.multiply(frame.tile_size, frame.width + frame.height + 2)
    steps = np.where(np.abs(steps) < 1e-9, 1e-9, steps)
    first, last = (low - starts) / steps, (high - starts) / steps
    enter = np.minimum(first, last).max(axis=1).clip(0, 1)
    return enter, np.maximum(first, last).min(axis=1).clip(enter, 1)


def _enclosed(frame: Frame, points: Points) -> NDArray[np.integer]:
    """Fill between pairs of edge crossings, on each straight line of cell centres."""
    order = slice(None, None, -1 if frame.layout and frame.layout.endswith("q") else 1)
    places, lines = np.array(frame.size)[order]
    first, beside, next_line, two_lines = frame.to_world(np.array([(0, 0), (1, 0), (0, 1), (0, 2)])[:, order])
    axes = beside - first, (two_lines - first) / 2
    odd_push, starts = _along(axes, next_line - first)[0], _along(axes, points - first)
    ends = np.roll(starts, -1, axis=0)

    low, high = np.ceil(np.sort([starts[:, 1], ends[:, 1]], axis=0)).clip(0, lines).astype(np.int64)
    edge, step = _ranges(high - low)
    line, (run, rise) = low[edge] + step, (ends - starts)[edge].T
    crossing = starts[edge, 0] + (line - starts[edge, 1]) * run / rise - line % 2 * odd_push
    by_line = np.lexsort((crossing, line))
    left, right = np.ceil(crossing[by_line]).clip(0, places).astype(np.int64).reshape(-1, 2).T
    span, step = _ranges(right - left)
    return np.stack([left[span] + step, line[by_line][::2][span]], axis=1)[:, order]


def _along(axes: tuple[Points, Points], vectors: Points) -> Points:
    """Each vector as multiples of two axes."""
    ((ax, ay), (bx, by)), (x, y) = axes, vectors.T
    return np.stack([x * by - y * bx, y * ax - x * ay], axis=-1) / (ax * by - ay * bx)


def _ranges(counts: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Every (i, j) with j in range(counts[i]), as two arrays."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
