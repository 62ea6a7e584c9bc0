"""The links of a voxel world, and the *portals* into which the heuristic groups them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.saving import Record
from ...kernels.voxels.heuristics import MAX_PORTALS, PORTAL, Rates
from ...kernels.voxels.links import LINK
from .cells import cell_of, cells_of

Link = tuple[int, int, float]  # The keys of its tail and head, and its cost


def _sorted(links: NDArray[Any]) -> NDArray[Any]:
    return links[np.lexsort((links["head"], links["tail"]))]


class Links:
    """The links that a user has added. Its two tables are replaced by each edit, and never changed."""

    def __init__(self) -> None:
        self.costs: dict[tuple[int, int], float] = {}
        self._two_way: set[tuple[int, int]] = set()  # Both directions of the links that were added as one
        self._tables: tuple[NDArray[Any], NDArray[Any]] | None = None

    @property
    def tables(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The links in order of their tails, and the same turned round."""
        if self._tables is None:
            forward = np.array([(cost, *pair) for pair, cost in self.costs.items()], LINK)
            backward = forward.copy()
            backward["tail"], backward["head"] = forward["head"], forward["tail"]
            self._tables = _sorted(forward), _sorted(backward)
        return self._tables

    def add(self, links: Iterable[Link], two_way: bool) -> None:
        self._tables = None
        for a, b, cost in links:
            self._two_way -= {(a, b), (b, a)}
            for pair in [(a, b), (b, a)][: 1 + two_way]:
                self.costs[pair] = cost
            self._two_way |= {(a, b), (b, a)} if two_way else set()

    def remove(self, pairs: Iterable[tuple[int, int]]) -> None:
        self._tables = None
        for a, b in pairs:
            for pair in [(a, b), (b, a)][: 1 + ((a, b) in self._two_way)]:
                self.costs.pop(pair, None)
            self._two_way -= {(a, b), (b, a)}

    def record(self) -> Record:
        links = [(cell_of(a), cell_of(b), cost, (a, b) in self._two_way) for (a, b), cost in self.costs.items()]
        return {"links": links}


def _costs_through_space(links: NDArray[Any], rates: Rates) -> NDArray[Any]:
    offsets = (cells_of(links["head"]) - cells_of(links["tail"])).astype(np.float64)
    least, middle, most = np.sort(abs(offsets) * (1, 1, rates.shortest > 0), axis=1).T
    return most * rates.longest + middle * rates.middle + least * rates.shortest + offsets[:, 2].clip(0) * rates.rise


def portals_for(links: NDArray[Any], rates: Rates) -> NDArray[Any]:
    """Group into a few portals the links that are cheaper than the way through empty space.

    The groups are made by halving the most spread-out one, again and again.
    """
    links = links[links["cost"] < _costs_through_space(links, rates)]
    ends, groups = np.hstack([cells_of(links["tail"]), cells_of(links["head"])]), [np.arange(len(links))]
    while len(groups) < min(len(links), MAX_PORTALS):
        spreads = np.array([np.ptp(ends[group], axis=0) for group in groups])
        widest, axis = divmod(int(spreads.argmax()), 6)
        along = ends[group := groups.pop(widest), axis]
        is_low = 2 * along <= along.min() + along.max()
        groups += [group[is_low], group[~is_low]]
    portals = np.zeros(len(groups) if len(links) else 0, PORTAL)
    for portal, group in zip(portals, groups, strict=False):
        low, high = ends[group].min(axis=0), ends[group].max(axis=0)
        portal["cost"] = links["cost"][group].min()
        portal["tails"], portal["heads"] = [*low[:3], *high[:3]], [*low[3:], *high[3:]]
    return portals


def turned_portals(portals: NDArray[Any]) -> NDArray[Any]:
    """The portals for a search against the direction of travel."""
    turned = portals.copy()
    turned["tails"], turned["heads"] = portals["heads"], portals["tails"]
    return turned
