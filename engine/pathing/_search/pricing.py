"""Working out what the steps of a path cost, after the search that found it has ended."""

import abc
from typing import Any, TypeAlias

import numpy as np

from .._core.results import Moves
from .._core.types import NO_COSTS, NOWHERE, Floats, Integers, Mask, Nodes

# The nodes that a query blocks: a list, a mask as `np.packbits` gives it or None, and any start, which is spared
Walls: TypeAlias = tuple[Nodes, Any, int | None]
NO_WALLS: Walls = NOWHERE, None, None


class MapPricing(abc.ABC):
    """The costs of a map at one version, which later edits do not change."""

    @property
    def minds_walls(self) -> bool:
        """Can the cells that a query blocks change what a move that it made costs?"""
        return False

    def price(self, tails: Nodes, heads: Nodes) -> Moves:
        return QueryPricing(self).price(tails, heads)

    @abc.abstractmethod
    def price_for(self, query: "QueryPricing", tails: Nodes, heads: Nodes) -> Moves:
        """Price some moves. Their ends are in the form of `Path.cells`, but the query's methods take node numbers."""


class QueryPricing:
    """A map's costs under a query's options. With no nodes, `extra` is empty or has an item for every node."""

    __slots__ = ("_extra", "_extra_nodes", "_pricing", "_walls")

    def __init__(
        self, pricing: MapPricing, nodes: Integers = NOWHERE, extra: Floats = NO_COSTS, walls: Walls = NO_WALLS
    ) -> None:
        self._pricing, self._extra_nodes, self._extra, self._walls = pricing, nodes, extra, walls

    def are_blocked(self, nodes: Integers) -> Mask:
        listed, bits, start = self._walls
        is_masked = False if bits is None else bits[nodes >> 3] << (nodes & 7) & 0x80 != 0
        return (np.isin(nodes, listed) | is_masked) & (nodes != start)

    def price(self, tails: Nodes, heads: Nodes) -> Moves:
        return self._pricing.price_for(self, tails, heads)

    def extra_at(self, nodes: Nodes) -> Floats:
        if not len(self._extra_nodes):
            return self._extra[nodes] if len(self._extra) else np.zeros(len(nodes))
        order = self._extra_nodes.argsort(kind="stable")
        at = order[self._extra_nodes.searchsorted(nodes, sorter=order).clip(max=len(order) - 1)]
        return np.where(self._extra_nodes[at] == nodes, self._extra[at], 0)
