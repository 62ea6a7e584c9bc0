"""The 26 moves of a flier, and which of them are worth making after which.

A *neighbourhood* has a bit for each voxel of the 3×3×3 block round a cell: `9 * y + 3 * x + z`, each counted from 0.
The move to a voxel has the same number as its bit.
"""

import itertools
import math

import numpy as np

from ..runtime.compiler import inline
from ..search.workspace import NO_MOVE

CENTRE = 13
WHOLE = (1 << 27) - 1

OFFSETS = np.array([(x, y, z) for y, x, z in itertools.product((-1, 0, 1), repeat=3)])

# With their last bits rounded off, sums of lengths are exact, so equal routes tie instead of reopening cells.
ROOTS = [round(math.sqrt(axes) * 2**32) / 2**32 for axes in range(4)]
LENGTHS = np.array([ROOTS[axes] for axes in abs(OFFSETS).sum(axis=1)])

_LEVEL, _ABREAST, _IN_LINE = (sum(1 << int(d) for d in np.flatnonzero(OFFSETS[:, axis] == 0)) for axis in (2, 0, 1))


def _box(one: np.ndarray, other: np.ndarray) -> int:
    """The bounding box of two voxels, as a neighbourhood."""
    is_inside = ((np.minimum(one, other) <= OFFSETS) & (np.maximum(one, other) >= OFFSETS)).all(axis=1)
    return sum(1 << int(d) for d in np.flatnonzero(is_inside))


def _bypass(entry: np.ndarray, move: np.ndarray) -> int:
    """The voxels that the parent needs for its own way to where a move leads, or a bit past them all if it has none.

    That way takes its longer move first. It is cheaper, or else as cheap with a last move along fewer axes. Of the
    cheapest ways into any cell, the one whose last move has fewest axes is therefore never dropped.
    """
    if not entry.any() or ((move == 0) | (move == entry)).all():
        return 1 << 27
    middle = np.sign(entry + move) - entry
    return _box(-entry, middle) | _box(middle, move)


# [entry, move]: the move is dropped if all of these voxels are free.
BYPASSES = np.array([[_bypass(entry, move) for move in OFFSETS] for entry in OFFSETS], np.int32)
# For each entry, the moves that are kept in open space
ONWARD = np.array([sum(1 << d for d in range(27) if row[d] > WHOLE and d != CENTRE) for row in BYPASSES], np.int64)


@inline
def as_via(d: int) -> int:
    """Turn a move into the `via` of a record, or back. A start has the CENTRE for its move."""
    return NO_MOVE if d == CENTRE else CENTRE if d == NO_MOVE else d


@inline
def legal_moves_in(free: int) -> int:
    """The moves whose bounding boxes lie in a neighbourhood of free voxels."""
    plane = free & _LEVEL
    free &= plane | plane << 1 | plane >> 1
    plane = free & _ABREAST
    free &= plane | plane << 3 | plane >> 3
    plane = free & _IN_LINE
    return free & (plane | plane << 9 | plane >> 9) & ~(1 << CENTRE)
