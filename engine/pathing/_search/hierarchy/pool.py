"""One array that holds a block for each branch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_LINE = 64
_SPARE = 1 / 32  # Of what is in use: room for blocks that outgrow their place.


def repacked(pool: NDArray[Any], starts: NDArray[Any], rooms: NDArray[Any], wanted: int) -> tuple[NDArray[Any], int]:
    """A new pool with no gaps, and with room for `wanted` more. Changes `starts`, and returns how much is in use."""
    used = int(rooms.sum())
    size = int((used + wanted) * (1 + _SPARE)) * pool.itemsize // _LINE * _LINE + 16 * _LINE
    memory = np.empty(size + _LINE, np.uint8)
    new = memory[-memory.ctypes.data % _LINE :][:size].view(pool.dtype)
    kept = np.flatnonzero(rooms)
    moved = np.cumsum(rooms[kept]) - rooms[kept]
    for source, target, room in zip(starts[kept].tolist(), moved.tolist(), rooms[kept].tolist(), strict=True):
        new[target : target + room] = pool[source : source + room]
    starts[kept] = moved
    return new, used
