"""Which regions of a map lead to which, on any map whose nodes are in regions."""

import abc
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.types import Mask, Nodes
from ..kernels.grid.linked_regions import FINISHED, NAME, condense, mark_reached
from .edges import connected_labels

_NO_EXITS = np.zeros((0, 2), np.int32)
_MOST_REMEMBERED = 64


def _reached_from(exits: Nodes, count: int, region: int) -> Nodes:
    marks = np.zeros(count + 1, np.uint8)
    marks[region] = 1
    mark_reached(exits, marks)
    return np.flatnonzero(marks).astype(np.int32)


class RegionGraph(abc.ABC):
    """A map's regions (its strongly connected components), and the one-way moves between them.

    Two nodes are in one region exactly when each has a route to the other. Closed nodes are in region 0.
    """

    def __init__(self) -> None:
        self.exits: Nodes = _NO_EXITS  # The pairs of regions that moves join one way
        self._count = 0
        self._reached: Callable[[int], Nodes] | None = None

    @abc.abstractmethod
    def of(self, nodes: Any) -> Any:
        """Return the region of each of `nodes`, or 0 for a closed one. `nodes` may be `slice(None)`, for them all."""

    def reached_from(self, region: int) -> Nodes:
        """The regions that can be reached from `region`, in order, itself included."""
        if self._reached is None:
            reached = functools.partial(_reached_from, self.exits, self._count)
            self._reached = functools.lru_cache(_MOST_REMEMBERED)(reached)
        return self._reached(region)

    def leads(self, starts: Nodes, goals: Nodes) -> Mask:
        """For each pair of nodes, is there a route from the first to the second?"""
        here, there = self.of(starts), self.of(goals)
        is_joined = (here == there) & (here != 0)
        if is_joined.all():
            return is_joined
        apart = np.flatnonzero(~is_joined & np.isin(here, self.exits))
        apart = apart[here[apart].argsort(kind="stable")]
        for pairs in np.split(apart, np.flatnonzero(np.diff(here[apart])) + 1) if len(apart) else ():
            is_joined[pairs] = np.isin(there[pairs], self.reached_from(int(here[pairs[0]])))
        return is_joined

    def components(self) -> Nodes:
        """For each node, a label that is equal wherever a route leads, in either direction; 0 if it is closed."""
        labels = connected_labels(self._count + 1, self.exits[:, 0].copy(), self.exits[:, 1].copy()) - 1
        return labels[self.of(slice(None))]

    def _condense(self, labels: Any, count: int, moves: NDArray[Any]) -> Nodes | None:
        """Merge the regions that one-way `moves` join in a cycle, and keep the moves between the rest as `exits`.

        There are `count` regions, numbered from 1. Returns the new number of each, or None if there are no moves.
        """
        self._count, self.exits, self._reached = count, _NO_EXITS, None
        if not len(moves):
            return None
        table, exits = np.zeros((FINISHED + 1, count + 2), np.int32), np.empty((len(moves), 2), np.int32)
        self.exits = exits[: condense(labels, moves, table, np.empty(len(moves), np.int32), exits)]
        return table[NAME]
