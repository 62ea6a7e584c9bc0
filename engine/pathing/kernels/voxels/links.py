"""Links between cells that are named by their keys."""

from typing import Any

import numpy as np

from ..runtime.compiler import inline, ix

LINK = np.dtype([("cost", "f8"), ("tail", "i8"), ("head", "i8")])  # A table is sorted by tail, and then by head.


@inline
def first_link_from(links: Any, key: int) -> int:
    """Where the links from a cell begin in a table, or would."""
    low, high = 0, len(links)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if links[ix(middle)].tail < key else (low, middle)
    return low
