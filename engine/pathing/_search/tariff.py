"""Pricing a path after the event."""

import abc
from typing import Self

import numpy as np

from .._core.results import Moves
from .._core.types import NO_COSTS, NOWHERE, Floats, Nodes


class MapTariff(abc.ABC):
    """The costs of a map at one version, which later edits do not change."""

    blocked, _extra_nodes, _extra = NOWHERE, NOWHERE, NO_COSTS

    def under(self, blocked: Nodes, extra_nodes: Nodes, extra: Floats) -> Self:
        """With a query's options. With no nodes, `extra` is empty or has an item for every node."""
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__)
        other.blocked, other._extra_nodes, other._extra = blocked, extra_nodes, extra
        return other

    def extra_at(self, nodes: Nodes) -> Floats:
        if not len(self._extra_nodes):
            return self._extra[nodes] if len(self._extra) else np.zeros(len(nodes))
        order = self._extra_nodes.argsort()
        at = order[self._extra_nodes.searchsorted(nodes, sorter=order).clip(max=len(order) - 1)]
        return np.where(self._extra_nodes[at] == nodes, self._extra[at], 0)

    @abc.abstractmethod
    def price(self, tails: Nodes, heads: Nodes) -> Moves: ...
