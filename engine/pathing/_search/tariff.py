"""Pricing a path after the event."""

import abc

import numpy as np

from .._core.results import Moves
from .._core.types import NO_COSTS, NOWHERE, Floats, Integers, Nodes


class MapTariff(abc.ABC):
    """The costs of a map at one version, which later edits do not change."""

    def price(self, tails: Nodes, heads: Nodes) -> Moves:
        return QueryTariff(self, NOWHERE, NOWHERE, NO_COSTS).price(tails, heads)

    @abc.abstractmethod
    def price_for(self, query: "QueryTariff", tails: Nodes, heads: Nodes) -> Moves: ...


class QueryTariff:
    """The same under a query's options. With no nodes, `extra` is empty or has an item for every node."""

    __slots__ = ("_extra", "_extra_nodes", "_tariff", "blocked")

    def __init__(self, tariff: MapTariff, blocked: Nodes, extra_nodes: Integers, extra: Floats) -> None:
        self._tariff, self.blocked, self._extra_nodes, self._extra = tariff, blocked, extra_nodes, extra

    def price(self, tails: Nodes, heads: Nodes) -> Moves:
        return self._tariff.price_for(self, tails, heads)

    def extra_at(self, nodes: Nodes) -> Floats:
        if not len(self._extra_nodes):
            return self._extra[nodes] if len(self._extra) else np.zeros(len(nodes))
        order = self._extra_nodes.argsort(kind="stable")
        at = order[self._extra_nodes.searchsorted(nodes, sorter=order).clip(max=len(order) - 1)]
        return np.where(self._extra_nodes[at] == nodes, self._extra[at], 0)
