"""What jump tables, landmarks and any other table that speeds up searches have in common."""

import abc
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._core.types import Nodes
from .snapshot import Snapshot

Tables = TypeVar("Tables")


class Changes(NamedTuple):
    """What has been edited since the last snapshot."""

    boxes: NDArray[np.int64] | None  # They cover the cells whose moves have changed. None if any may have.
    cheaper: Nodes | None  # The nodes from which a move may have become cheaper. None if there are too many.


class Accelerator(abc.ABC, Generic[Tables]):
    """Its methods are called with the map's lock held, while no search runs."""

    @abc.abstractmethod
    def build(self, snapshot: Snapshot) -> None:
        """Compute the tables afresh."""

    @abc.abstractmethod
    def repair(self, snapshot: Snapshot, changes: Changes) -> None:
        """Make the tables true of the edited map, or give them up. After an interrupt, `changes.boxes` is None."""

    @abc.abstractmethod
    def usable(self, snapshot: Snapshot) -> Tables | None:
        """What searches read, or None if they should do without."""
