"""How the tables of a derived grid come from those of its source."""

import abc
from collections.abc import Callable

import numpy as np

from ..._core.types import Box, EdgeTable, Floats
from ..edges import NO_EDGES, last_of_each
from .tables import GridTables


class Derivation(abc.ABC):
    """The rule by which a derived grid follows edits. It has its source's links, unless it says otherwise."""

    @abc.abstractmethod
    def costs(self, source: GridTables, box: Box) -> list[tuple[Box, Floats]]:
        """The boxes of the derived grid that an edit inside a box can change, each with its new costs."""

    @abc.abstractmethod
    def edges(self, source: GridTables, derived: GridTables, boxes: list[Box]) -> EdgeTable:
        """The changes that the derived grid's edges need in and beside these boxes, once its costs are right."""


def listed_edges(write: Callable[[EdgeTable], int]) -> EdgeTable:
    """The changes from a kernel that writes as many as fit, and counts them all."""
    out = np.empty(64, NO_EDGES.dtype)
    while (count := write(out)) > len(out):
        out = np.empty(count, NO_EDGES.dtype)
    return last_of_each(out[:count])
