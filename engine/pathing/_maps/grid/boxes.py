"""Rectangles of cells, which is how edits are recorded."""

import collections
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..._core.types import NOWHERE, Box, Nodes
from ...kernels.grid.lattice import Lattice

_LOG_ROWS = 2**14


def _spans(start: int, stop: int, size: int, wraps: bool) -> list[tuple[int, int]]:
    spans = [(max(start - 1, 0), min(stop + 1, size))]
    if wraps and start == 0:
        spans.append((size - 1, size))
    if wraps and stop == size:
        spans.append((0, 1))
    return spans


def grown(lattice: Lattice, boxes: Iterable[Box]) -> list[Box]:
    """Boxes that cover these and every cell that touches them."""
    return [
        (left, top, right, bottom)
        for x0, y0, x1, y1 in boxes
        for left, right in _spans(x0, x1, lattice.width, lattice.wrap_x)
        for top, bottom in _spans(y0, y1, lattice.height, lattice.wrap_y)
    ]


def box_of(lattice: Lattice, node: int) -> Box:
    y, x = divmod(node, lattice.width)
    return x, y, x + 1, y + 1


def nodes_in(width: int, boxes: Iterable[Box]) -> Nodes:
    """The nodes of these boxes, sorted."""
    parts = [(np.arange(y0, y1)[:, None] * width + np.arange(x0, x1)).ravel() for x0, y0, x1, y1 in boxes]
    return np.unique(np.concatenate([NOWHERE, *parts])).astype(np.int32)


class EditLog:
    """The boxes that recent repairs covered, for searches and crowds that have to catch up."""

    def __init__(self) -> None:
        self._entries: collections.deque[tuple[int, NDArray[np.int64]]] = collections.deque()
        self._rows = 0
        self._version = 0

    def note(self, version: int, boxes: NDArray[np.int64]) -> None:
        self._entries.append((self._version, boxes))
        self._rows += len(boxes) + 4
        self._version = version
        while self._rows > _LOG_ROWS and len(self._entries) > 1:
            self._rows -= len(self._entries.popleft()[1]) + 4

    def since(self, version: int) -> NDArray[np.int64] | None:
        found = [np.zeros((0, 4), np.int64)]
        reached = self._version
        for before, boxes in reversed(self._entries):
            if reached <= version:
                break
            found.append(boxes)
            reached = before
        return np.concatenate(found) if reached <= version else None
