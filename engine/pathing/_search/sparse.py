"""The router of a map whose places are keys, and which numbers only some of them."""

import abc
from typing import Any

import numpy as np

from .._core.results import Moves
from .._core.types import NO_COSTS, Floats, Keys, Nodes
from ..kernels.runtime.compiler import entry_point
from ..kernels.voxels.routes import price_moves, write_keys, write_route
from .calls import compiled_for_pins
from .router import Router
from .snapshot import Snapshot

_NO_KEYS: Keys = np.zeros(0, np.int64)
_CELLS, _FLAGS = np.dtype(np.int32), np.dtype(bool)


class SparseRouter(Router, abc.ABC):
    """A router that turns keys into nodes for its kernels, and their paths back into cells.

    Numbers may be given to other cells later, so a path is priced as soon as it is found.
    """

    source: Any  # The moves of its last `view`
    _write_route: Any = None

    @abc.abstractmethod
    def view(self, snapshot: Snapshot, *, keeps: bool = False) -> Snapshot: ...

    @abc.abstractmethod
    def nodes_of(self, places: Any, *, adds: bool = True) -> Nodes: ...

    def places_of(self, nodes: Nodes) -> Keys:
        nodes, keys = np.ascontiguousarray(nodes), np.empty(len(nodes), np.int64)
        compiled_for_pins(entry_point, write_keys, self.source, nodes, keys)(self._pin(self.source), nodes, keys)
        return keys

    def extra_at(self, keys: Any, costs: Floats) -> Floats:
        """The `extra_table` for extra costs that are given at keys instead of at nodes."""
        return self.extra_table(self.nodes_of(keys), costs) if len(costs) else NO_COSTS

    def cost_along(
        self,
        snapshot: Snapshot,
        route: Keys,
        walls: Keys = _NO_KEYS,
        stops: Keys = _NO_KEYS,
        dearer: Keys = _NO_KEYS,
        extra: Floats = NO_COSTS,
    ) -> float:
        """What a route costs under these options of a query; inf if it cannot be followed. It ends any search."""
        while True:
            view = self.view(snapshot)
            nodes, shut, stopping = (
                self.nodes_of(keys) for keys in (route, walls[walls != route[0]], stops[stops != route[0]])
            )
            cost = self.route_costs(view, nodes, np.append(shut, ~stopping), 0, self.extra_at(dearer, extra))[-1]
            if not self.make_numbers():
                return float(cost)

    def read_route(self, source: Any, rows: Nodes, length: int) -> tuple[Nodes, Moves]:
        """The cells of the path at the head of some rows, and its moves as a source prices them."""
        moves = max(length - 1, 0)
        cells, costs, links = np.empty((length, 3), _CELLS), np.empty(moves), np.empty(moves, _FLAGS)
        if self._write_route is None:  # Its sources are all of one kind.
            self._write_route = compiled_for_pins(entry_point, write_route, source, self.ws, rows, cells, costs, links)
        self._write_route(self._pin(source), self._pin(self.ws), rows, cells, costs, links)
        return cells, (costs, links)

    def price(self, source: Any, tails: Nodes, heads: Nodes) -> Moves:
        """What the moves between these nodes cost, under the overlay of the last search."""
        arguments = np.array(tails), np.array(heads), np.empty(len(tails)), np.empty(len(tails), bool)
        price = compiled_for_pins(entry_point, price_moves, source, self.ws, *arguments)
        price(self._pin(source), self._pin(self.ws), *arguments)
        return arguments[2:]
