"""One array that holds a block for each branch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_LINE = 64
TAIL = 512  # Items that are never given out, because a vector may read past the last block
_SPARE = 1 / 32  # Of what is in use: room for blocks that outgrow their place.


def repacked(pool: NDArray[Any], starts: NDArray[Any], rooms: NDArray[Any], wanted: int) -> tuple[NDArray[Any], int]:
    """A pool with no gaps, and with room for `wanted` more. Changes `starts`, and returns how much is in use.

    It is the same array if that is big enough, because fresh pages take several times as long to write.
    """
    used, new = int(rooms.sum()), pool
    if (used + wanted) * (1 + _SPARE / 4) + TAIL > len(pool):
        spare = _SPARE * (4 if used else 1)  # A pool that has had to grow will again.
        size = int((used + wanted) * (1 + spare) + 2 * TAIL) * pool.itemsize // _LINE * _LINE
        memory = np.empty(size + _LINE, np.uint8)
        new = memory[-memory.ctypes.data % _LINE :][:size].view(pool.dtype)
    kept = np.flatnonzero(rooms)
    kept = kept[np.argsort(starts[kept], kind="stable")]
    moved = np.cumsum(rooms[kept]) - rooms[kept]
    for source, target, room in zip(starts[kept].tolist(), moved.tolist(), rooms[kept].tolist(), strict=True):
        new[target : target + room] = pool[source : source + room]
    starts[kept] = moved
    return new, used
