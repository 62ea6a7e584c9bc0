"""A log of the parts of a map that have been edited lately."""

import collections

import numpy as np
from numpy.typing import NDArray

from .._core.types import NO_BOXES

_LOG_ROWS = 2**14


class EditLog:
    """The boxes that recent repairs covered, for searches and crowds that have to catch up."""

    def __init__(self, no_boxes: NDArray[np.int64] = NO_BOXES) -> None:
        self._no_boxes = no_boxes
        self._entries: collections.deque[tuple[int, NDArray[np.int64]]] = collections.deque()
        self._rows = 0
        self._version = 0

    def note(self, version: int, boxes: NDArray[np.int64]) -> None:
        """Record the boxes that changed between the last version noted and this one. Old entries drop out."""
        self._entries.append((self._version, boxes))
        self._rows += len(boxes) + 4
        self._version = version
        while self._rows > _LOG_ROWS and len(self._entries) > 1:
            self._rows -= len(self._entries.popleft()[1]) + 4

    def forget(self, version: int) -> None:
        """Drop every entry, so that `since` returns None for any version before this one."""
        self._entries.clear()
        self._rows, self._version = 0, version

    def since(self, version: int) -> NDArray[np.int64] | None:
        """The boxes that have changed since a version, or None if the log does not reach back that far."""
        found = [self._no_boxes]
        reached = self._version
        for before, boxes in reversed(self._entries):
            if reached <= version:
                break
            found.append(boxes)
            reached = before
        return np.concatenate(found) if reached <= version else None
