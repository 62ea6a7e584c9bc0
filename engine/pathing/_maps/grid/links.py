"""The links of a grid: stairs, portals and drops."""

import collections
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Floats, Nodes
from ...kernels.grid.heuristics import MAX_PORTALS, PORTAL
from ...kernels.grid.lattice import EVEN_R, SQUARE, Lattice
from ..edges import connected_labels, edge_table

_LEAST_SHARE = 0.5


def axial_coordinates(lattice: Lattice, nodes: Nodes) -> NDArray[Any]:
    y, x = np.divmod(nodes, lattice.width)
    even = 1 - (lattice.layout & 1)
    if lattice.layout != SQUARE:
        x, y = (x - ((y + even) >> 1), y) if lattice.layout <= EVEN_R else (x, y - ((x + even) >> 1))
    return np.column_stack([x, y])


def _lengths(lattice: Lattice, edges: NDArray[Any], diagonal: float) -> Floats:
    """Of the way between the ends of each link across an empty map, seams aside."""
    du, dv = (axial_coordinates(lattice, edges["head"]) - axial_coordinates(lattice, edges["tail"])).T
    longer, shorter = np.maximum(abs(du), abs(dv)), np.minimum(abs(du), abs(dv))
    return longer + (diagonal - 1) * shorter if lattice.layout == SQUARE else np.maximum(longer, abs(du + dv)) * 1.0


def _portals(lattice: Lattice, edges: NDArray[Any]) -> NDArray[Any]:
    """The links in a few groups that a heuristic can afford, by splitting the most spread-out group again and again."""
    ends = np.hstack([axial_coordinates(lattice, edges["tail"]), axial_coordinates(lattice, edges["head"])])
    groups = [np.arange(len(edges))] if len(edges) else []
    while 0 < len(groups) < min(MAX_PORTALS, len(edges)):
        spreads = np.array([np.ptp(ends[group], axis=0) for group in groups])
        widest, axis = divmod(int(spreads.argmax()), 4)
        group = groups.pop(widest)
        is_low = ends[group, axis] <= ends[group, axis].min() + spreads[widest, axis] // 2
        groups += [group[is_low], group[~is_low]]
    portals = np.zeros(len(groups), PORTAL)
    for index, group in enumerate(groups):
        low, high = ends[group].min(axis=0), ends[group].max(axis=0)
        portals[index] = edges["cost"][group].min(), [*low[:2], *high[:2]], [*low[2:], *high[2:]]
    return portals


class LinkTables:
    """A set of links, in the forms that searches read."""

    def __init__(self, lattice: Lattice, costs: Mapping[tuple[int, int], float]) -> None:
        tails, heads = np.array(list(costs), np.int32).reshape(-1, 2).T
        self.forward = edge_table(tails, heads, list(costs.values()))
        self.backward = edge_table(heads, tails, list(costs.values()))
        self._lattice = lattice
        self._shortcuts: dict[float, tuple[float, NDArray[Any]]] = {}
        self.ends = np.unique(np.concatenate([tails, heads]))
        self.fan_out = max(max(collections.Counter(side.tolist()).values(), default=0) for side in (tails, heads))

    def shortcuts(self, unit: float, diagonal: float) -> tuple[float, NDArray[Any]]:
        """What a heuristic must allow for: a share of `unit` to charge for each step, and the portals that beat that.

        A link that is no cheaper than walking needs no portal. If many are only a little cheaper, their few boxes would
        cover the map, and it is better to charge a little less for every step.
        """
        if unit not in self._shortcuts:
            with np.errstate(divide="ignore", invalid="ignore"):
                shares = self.forward["cost"] / (unit * _lengths(self._lattice, self.forward, diagonal))
            mild = shares[(shares >= _LEAST_SHARE) & (shares < 1)]
            share = float(mild.min(initial=1)) * (1 - 1e-12) if np.sum(shares < 1) > MAX_PORTALS and len(mild) else 1.0
            self._shortcuts = {unit: (share, _portals(self._lattice, self.forward[shares < share]))}
        return self._shortcuts[unit]

    def tails_into(self, width: int, boxes: Iterable[tuple[int, int, int, int]]) -> Nodes:
        """Where the links start that end inside these boxes."""
        y, x = np.divmod(self.forward["head"], width)
        inside = np.zeros(len(x), bool)
        for x0, y0, x1, y1 in boxes:
            inside |= (x0 <= x) & (x < x1) & (y0 <= y) & (y < y1)
        return self.forward["tail"][inside]


class RegionGraph:
    """Which regions lead to which, given the labels at the two ends of each link."""

    def __init__(self, tail_labels: Nodes, head_labels: Nodes) -> None:
        self._exits = collections.defaultdict(set)
        for tail, head in zip(tail_labels.tolist(), head_labels.tolist(), strict=True):
            if tail and head:
                self._exits[tail].add(head)
        self._known: dict[int, Nodes] = {}

    def reached_from(self, label: int) -> Nodes:
        """Sorted labels, this one included."""
        if label not in self._exits:
            return np.array([label], np.int32)
        if label not in self._known:
            seen, waiting = {label}, [label]
            while waiting:
                new = self._exits.get(waiting.pop(), set()) - seen
                seen |= new
                waiting += new
            self._known[label] = np.array(sorted(seen), np.int32)
        return self._known[label]

    def merged(self, labels: Nodes) -> Nodes:
        """These labels, with those that any link joins made equal."""
        pairs = np.array([(tail, head) for tail, heads in self._exits.items() for head in heads], np.int32)
        present, compact = np.unique(np.append(labels, 0), return_inverse=True)
        tails, heads = np.searchsorted(present, pairs.reshape(-1, 2)).T.astype(np.int32)
        return connected_labels(len(present), tails.copy(), heads.copy())[compact[:-1]] - 1
