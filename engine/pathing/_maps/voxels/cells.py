"""Cells in three dimensions: checking what users give, and turning them into keys and back."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core import checks
from ..._core.checks import show
from ..._core.types import Boxes, Keys, Nodes
from ...kernels.voxels.keys import BIAS, BITS, FIELD, X, Y, Z

MAX_COORDINATE = 1_000_000
NO_KEYS: Keys = np.zeros(0, np.int64)
NO_BOXES_3D: Boxes = np.zeros((0, 6), np.int64)  # A box here is (x0, y0, z0, x1, y1, z1); the last three are exclusive.

_ORIGIN = BIAS * (X + Y + Z)
_SHIFTS = np.array([0, BITS, 2 * BITS])
_RANGE = f"each coordinate must be within ±{MAX_COORDINATE:,}"


def is_one_voxel(cells: Any) -> bool:
    """Has a user named one cell, rightly or not, and not a collection?"""
    if isinstance(cells, np.ndarray):
        return cells.ndim == 1 and len(cells) > 0
    return isinstance(cells, tuple | list) and len(cells) > 0 and isinstance(cells[0], numbers.Number)


def key_of(cell: Any, role: str) -> int:
    """The key of one (x, y, z) cell."""
    if type(cell) is not tuple or len(cell) != 3 or not (type(cell[0]) is type(cell[1]) is type(cell[2]) is int):
        cell = checks.three_integers(cell, role)
    x, y, z = cell
    if abs(x) <= MAX_COORDINATE >= abs(y) and abs(z) <= MAX_COORDINATE:
        return _ORIGIN + x + y * Y + z * Z
    raise ValueError(f"{role} {show(cell)} is too far out; {_RANGE}")


def keys_of(cells: Any, role: str) -> Keys:
    """The keys of one cell or of many, as a fresh array."""
    if is_one_voxel(cells):
        return np.array([key_of(cells, role)])
    wanted = "an (x, y, z) cell or an (n, 3) array of integers"
    array = checks.integers_of(checks.listed(cells), role, wanted)
    if array.shape in ((0,), (0, 3)):
        return np.zeros(0, np.int64)
    if array.ndim != 2 or array.shape[1] != 3:
        raise ValueError(f"{role} must be {wanted}, but its shape is {array.shape}")
    if max(int(array.max()), -int(array.min())) > MAX_COORDINATE:
        row = int((abs(array.astype(np.float64)) > MAX_COORDINATE).any(axis=1).argmax())
        key_of(array[row], f"{role}[{row}]")
    return packed(array)


def packed(cells: NDArray[Any]) -> Keys:
    """The keys of `(n, 3)` cells that are known to be in range."""
    x, y, z = cells.astype(np.int64).T
    return _ORIGIN + x + y * Y + z * Z


def cells_of(keys: Keys) -> Nodes:
    """The `(n, 3)` cells of some keys."""
    return ((keys[:, None] >> _SHIFTS & FIELD) - BIAS).astype(np.int32)


def cell_of(key: int) -> tuple[int, int, int]:
    return (key & FIELD) - BIAS, (key >> BITS & FIELD) - BIAS, (key >> 2 * BITS) - BIAS


def cells_apart(one: int, other: int) -> int:
    """How far two keys lie from each other along the axis on which that is farthest."""
    return max(abs(a - b) for a, b in zip(cell_of(one), cell_of(other), strict=True))


def corners_of(keys: Keys, side: int) -> Keys:
    """The key of the first cell of the aligned cube that holds each of some cells."""
    return keys & ~((side - 1) * (X + Y + Z))


def box_at(corner: Any, size: tuple[int, int, int], role: str) -> Boxes:
    """The box of an (x, y, z) size at a user's corner, as one row."""
    x, y, z = cell_of(key_of(corner, role))
    if max(x + size[0], y + size[1], z + size[2]) > MAX_COORDINATE + 1:
        raise ValueError(f"a box of {show(size)} at {(x, y, z)} reaches too far out; {_RANGE}")
    return np.array([[x, y, z, x + size[0], y + size[1], z + size[2]]])


def boxes_at(keys: Keys) -> Boxes:
    """A box for each of some cells."""
    if len(keys) == 1:
        x, y, z = cell_of(int(keys[0]))
        return np.array([[x, y, z, x + 1, y + 1, z + 1]])
    cells = cells_of(keys).astype(np.int64)
    return np.hstack([cells, cells + 1])


def count_cubes(box: NDArray[Any], side: int) -> int:
    """How many aligned cubes a box overlaps."""
    x0, y0, z0, x1, y1, z1 = box.tolist()
    counts = [-(-high // side) - low // side if low < high else 0 for low, high in ((x0, x1), (y0, y1), (z0, z1))]
    return counts[0] * counts[1] * counts[2]


def cubes_in(box: NDArray[Any], side: int) -> Keys:
    """The first cell of each aligned cube that a box overlaps, in order."""
    x0, y0, z0, x1, y1, z1 = box.tolist()
    if x0 >= x1 or y0 >= y1 or z0 >= z1:
        return NO_KEYS
    xs, ys, zs = (np.arange(low & -side, high, side) for low, high in ((x0, x1), (y0, y1), (z0, z1)))
    return ((_ORIGIN + zs * Z)[:, None, None] + (ys * Y)[:, None] + xs).ravel()


def overlap(one: NDArray[Any], other: NDArray[Any]) -> NDArray[Any]:
    """The intersection of two boxes, which is inside out if they do not meet."""
    return np.append(np.maximum(one[:3], other[:3]), np.minimum(one[3:], other[3:]))
