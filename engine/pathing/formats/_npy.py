"""Arrays saved by `numpy.save`."""

from __future__ import annotations

import math
import tokenize
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from ._common import CostTable, MapData, MapFormatError, blamed_on, check_claimed_size, with_costs

_HINTS = {2: "; read a flat map with load_map", 3: "; read voxels with load_voxels"}


def _header(file: Path) -> tuple[tuple[int, ...], np.dtype[Any], int]:
    """The shape and the type that a file claims, and how many bytes follow them."""
    with file.open("rb") as stream:
        try:
            is_first_version = npy.read_magic(stream) == (1, 0)
            shape, _, dtype = (npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0)(stream)
        except (ValueError, TypeError, OverflowError, SyntaxError, tokenize.TokenError) as error:
            raise MapFormatError(file, f"not a complete .npy array of numbers: {error}") from None
        return shape, dtype, file.stat().st_size - stream.tell()


def dimensions_of(file: Path) -> int:
    return len(_header(file)[0])


def shape_in(file: Path, dimensions: int) -> tuple[int, ...]:
    """Check that a file holds a whole array of numbers, and return its shape. No memory is taken for a false header."""
    shape, dtype, size = _header(file)
    if len(shape) != dimensions or min(shape) < 0 or dtype.kind not in "biuf":
        found = f"shape {shape} of {'Python objects' if dtype.hasobject else dtype}"
        hint = _HINTS.get(len(shape), "") * (len(shape) != dimensions)
        raise MapFormatError(file, f"expected a {dimensions}-D array of numbers, found {found}{hint}")
    if (missing := math.prod(shape) * dtype.itemsize - size) > 0:
        raise MapFormatError(file, f"not a complete .npy array of numbers: it lacks {missing:,} bytes")
    return shape


def read_array(file: Path) -> np.ndarray:
    """The array in a file that `shape_in` has passed."""
    with blamed_on(file):  # It may be in a version of the format that numpy does not know.
        return np.load(file)


def read_npy(file: Path, *, costs: CostTable | None = None) -> MapData:
    check_claimed_size(file, *shape_in(file, 2)[::-1])
    stored = read_array(file)
    cell_costs = np.array(stored, np.float64)
    for key, cost in (costs or {}).items():
        cell_costs[np.isnan(stored) if np.isnan(float(key)) else stored == float(key)] = cost
    return MapData(cell_costs, rule=with_costs("values that are zero, negative, inf or False", costs))
