"""Arrays saved by `numpy.save`."""

from __future__ import annotations

import tokenize
from pathlib import Path

import numpy as np

from ._common import CostTable, MapData, MapFormatError, check_claimed_size, with_costs


def read_npy(file: Path, *, costs: CostTable | None = None) -> MapData:
    try:
        # Mapping the file reads only its header, and can never unpickle.
        stored = np.lib.format.open_memmap(file, mode="r")
    except (ValueError, TypeError, OverflowError, SyntaxError, tokenize.TokenError) as error:
        raise MapFormatError(file, f"not a complete .npy array of numbers: {error}") from None
    if stored.ndim != 2 or stored.dtype.kind not in "biuf":
        raise MapFormatError(file, f"expected a 2-D array of numbers, found shape {stored.shape} of {stored.dtype}")
    check_claimed_size(file, stored.shape[1], stored.shape[0])
    cell_costs = np.array(stored, np.float64)
    for key, cost in (costs or {}).items():
        cell_costs[np.isnan(stored) if np.isnan(float(key)) else stored == float(key)] = cost
    return MapData(cell_costs, rule=with_costs("values that are zero, negative, inf or False", costs))
