"""A memory pool: one array that holds a block for each branch of a tree."""

from collections.abc import Generator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LINE = 64
TAIL = 512  # Items that are never given out, because a vector may read past the last block
_MOST_COPIED = 1 << 18  # Items between two pauses
_COPYING, _BYTES = 20, 100  # What a block is worth in expansions, and the bytes that are copied in the time of one
_SPARE = 1 / 32  # Of what is in use: room for blocks that outgrow their place.


def _new_pool(items: float, dtype: np.dtype[Any]) -> NDArray[Any]:
    size = int(items + 2 * TAIL) * dtype.itemsize // _LINE * _LINE
    memory = np.empty(size + _LINE, np.uint8)
    return memory[-memory.ctypes.data % _LINE :][:size].view(dtype)


def widened(pool: NDArray[Any], used: int, share: float) -> NDArray[Any]:
    """A copy of a pool that is longer by this share, with the blocks where they were."""
    new = _new_pool(len(pool) * (1 + share), pool.dtype)
    new[:used] = pool[:used]
    return new


def repacked(pool: NDArray[Any], starts: NDArray[Any], rooms: NDArray[Any], wanted: int) -> Generator[float, None, Any]:
    """Close a pool's gaps and make room for `wanted` more items, in steps, as a repair does.

    Changes `starts`, and returns the pool and how much of it is in use. The pool is the same array if that is big
    enough, because fresh pages take several times as long to write.
    """
    used, new = int(rooms.sum()), pool
    if (used + wanted) * (1 + _SPARE / 4) + TAIL > len(pool):
        spare = _SPARE * (4 if used else 1)  # A pool that has had to grow will again.
        new = _new_pool((used + wanted) * (1 + spare), pool.dtype)
    kept = np.flatnonzero(rooms)
    kept = kept[np.argsort(starts[kept], kind="stable")]
    moved = np.cumsum(rooms[kept]) - rooms[kept]
    for index, (source, target, room) in enumerate(zip(starts[kept], moved, rooms[kept], strict=True)):
        yield _COPYING + len(kept) * (index == 0)
        for at in range(0, room if new is not pool or target < source else 0, _MOST_COPIED):
            count = min(room - at, _MOST_COPIED)
            new[target + at : target + at + count] = pool[source + at : source + at + count]
            yield count * pool.itemsize / _BYTES
    starts[kept] = moved
    return new, used
