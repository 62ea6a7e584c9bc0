"""Arrays saved by `numpy.save`."""

from __future__ import annotations

import math
import tokenize
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from ._common import CostTable, MapData, MapFormatError, check_claimed_size, with_costs


def _read_array(file: Path) -> np.ndarray:
    """The header is checked first, so that nothing is allocated or unpickled on its word."""
    with file.open("rb") as stream:
        try:
            is_first_version = npy.read_magic(stream) == (1, 0)
            shape, _, dtype = (npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0)(stream)
        except (ValueError, TypeError, OverflowError, SyntaxError, tokenize.TokenError) as error:
            raise MapFormatError(file, f"not a complete .npy array of numbers: {error}") from None
        if len(shape) != 2 or min(shape) < 0 or dtype.kind not in "biuf":
            kind = "Python objects" if dtype.hasobject else dtype
            raise MapFormatError(file, f"expected a 2-D array of numbers, found shape {shape} of {kind}")
        if (missing := stream.tell() + math.prod(shape) * dtype.itemsize - file.stat().st_size) > 0:
            raise MapFormatError(file, f"not a complete .npy array of numbers: it lacks {missing:,} bytes")
    check_claimed_size(file, shape[1], shape[0])
    try:
        return np.load(file)
    except ValueError as error:  # A version of the format that numpy does not know
        raise MapFormatError(file, str(error)) from None


def read_npy(file: Path, *, costs: CostTable | None = None) -> MapData:
    stored = _read_array(file)
    cell_costs = np.array(stored, np.float64)
    for key, cost in (costs or {}).items():
        cell_costs[np.isnan(stored) if np.isnan(float(key)) else stored == float(key)] = cost
    return MapData(cell_costs, rule=with_costs("values that are zero, negative, inf or False", costs))
