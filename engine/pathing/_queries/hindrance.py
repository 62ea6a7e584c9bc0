"""A map as one query meets it, with its blocked cells, stops and extra costs."""

import numpy as np

from .._core.types import NOWHERE, Floats, Nodes
from .._maps.space import SearchSpace
from .._search.searcher import Searcher
from .._search.snapshot import Snapshot
from .._search.tariff import QueryTariff
from .options import Options


class Hindered:
    """All three can only make routes dearer. It holds until the searcher is given other extra costs."""

    def __init__(
        self, space: SearchSpace, snapshot: Snapshot, searcher: Searcher, options: Options, start: int
    ) -> None:
        self.walls = self.overlay = space.barred(options.blocked, start) if len(options.blocked) else NOWHERE
        if len(stops := options.stops):
            self.overlay = np.append(self.walls, ~stops[stops != start])  # The `blocked` of a search
        self.snapshot, self.matters = snapshot, len(self.overlay) + len(options.extra) > 0
        if len(options.extra):
            self.snapshot = snapshot.with_extra(searcher.extra_table(options.extra_nodes, options.extra))
        self._space, self._searcher, self._options = space, searcher, options

    def route_costs(self, route: Nodes) -> Floats:
        return self._searcher.route_costs(self.snapshot, route, self.overlay)

    def tariff(self, cells: Nodes) -> QueryTariff:
        return tariff_for(self._space, self.snapshot, self._options, self.walls, cells)


def tariff_for(space: SearchSpace, snapshot: Snapshot, options: Options, walls: Nodes, cells: Nodes) -> QueryTariff:
    """For paths over these cells. It keeps no more of a map-shaped table of extra costs than they need."""
    nodes, costs = options.extra_nodes, options.extra
    if len(costs) > len(cells) and not len(nodes):
        costs = costs[nodes := space.numbers(cells)]
    return QueryTariff(snapshot.tariff, walls, nodes, costs)
