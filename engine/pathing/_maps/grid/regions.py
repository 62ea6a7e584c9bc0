"""Which cells of a grid can reach which."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import EdgeTable, Mask, Nodes
from ..._search.accelerator import Allowance
from ..._search.calls import call, listing
from ...kernels.grid.lattice import Lattice
from ...kernels.grid.linked_regions import FINISHED, NAME, condense, mark_reached
from ...kernels.grid.nearest import Eligible, list_nearest, move_to_open
from ...kernels.grid.regions import (
    join_pieces,
    new_chunks,
    note_cuts,
    pretend,
    rename_regions,
    settle,
    with_rules,
)
from ..edges import NO_EDGES, connected_labels, joined, merged

_NO_EXITS = np.zeros((0, 2), np.int32)
_MOST_REMEMBERED = 64


def _reached_from(exits: Nodes, count: int, region: int) -> Nodes:
    marks = np.zeros(count + 1, np.uint8)
    marks[region] = 1
    mark_reached(exits, marks)
    return np.flatnonzero(marks).astype(np.int32)


class Regions:
    """Two cells are in one region just when each has a route to the other, by steps and links."""

    def __init__(self, lattice: Lattice, around: NDArray[np.uint16]) -> None:
        self.chunks = new_chunks(lattice)
        self.exits: Nodes = _NO_EXITS  # The pairs of regions that links or steps join one way
        self._lattice, self._around = lattice, around
        self._count = 0
        self._one_ways = NO_EDGES  # Steps that count as links
        self._reached: Callable[[int], Nodes] | None = None

    def of(self, nodes: Any) -> Any:
        return self.chunks.regions[self.chunks.pieces[nodes]]

    def note_links(self, added: NDArray[Any], removed: NDArray[Any]) -> None:
        """A new link changes nothing inside a region, and nor does the loss of one inside a piece."""
        pieces, stale = self.chunks.pieces, self.chunks.stale
        is_idle = not stale.any() and (self.of(added["tail"]) == self.of(added["head"])).all()
        stale[-1] |= not (is_idle and (pieces[removed["tail"]] == pieces[removed["head"]]).all())

    def note_cuts(self, rules: NDArray[Any], cuts: EdgeTable, one_way_changes: EdgeTable) -> None:
        """These steps have been closed or opened."""
        if self.chunks.rules is not rules:
            self.chunks = with_rules(self.chunks, rules)
        note_cuts(self._lattice, self.chunks, cuts)
        self._one_ways = merged(self._one_ways, one_way_changes)[0]

    def settle(self, links: NDArray[Any], allowance: Allowance) -> bool:
        """Take in what has been noted. False if the allowance ran out first."""
        chunks = self.chunks
        is_done, work = call(settle, self._lattice, chunks, self._around, allowance.whole())
        allowance.left -= work
        if is_done and chunks.stale[-1]:
            self._count, self.exits, self._reached = call(join_pieces, chunks), _NO_EXITS, None
            if len(self._one_ways):
                links = joined(links, self._one_ways)
            if len(links):
                table, exits = np.zeros((FINISHED + 1, self._count + 2), np.int32), np.empty((len(links), 2), np.int32)
                self.exits = exits[: condense(chunks, links, table, np.empty(len(links), np.int32), exits)]
                rename_regions(chunks, table[NAME])
            chunks.stale[-1] = False
            allowance.left -= (len(chunks.stale) + len(links)) // 4
        return is_done

    def reached_from(self, region: int) -> Nodes:
        """The regions that one leads to, in order, itself included."""
        if self._reached is None:
            reached = functools.partial(_reached_from, self.exits, self._count)
            self._reached = functools.lru_cache(_MOST_REMEMBERED)(reached)
        return self._reached(region)

    def leads(self, starts: Nodes, goals: Nodes) -> Mask:
        """For each pair of cells, is there a route from the first to the second?"""
        here, there = self.of(starts), self.of(goals)
        is_joined = (here == there) & (here != 0)
        apart = np.flatnonzero(~is_joined & np.isin(here, self.exits))
        apart = apart[here[apart].argsort(kind="stable")]
        for pairs in np.split(apart, np.flatnonzero(np.diff(here[apart])) + 1) if len(apart) else ():
            is_joined[pairs] = np.isin(there[pairs], self.reached_from(int(here[pairs[0]])))
        return is_joined

    def components(self) -> Nodes:
        """For each cell, a label that is equal wherever a route leads, in either direction; 0 on walls."""
        labels = connected_labels(self._count + 1, self.exits[:, 0].copy(), self.exits[:, 1].copy()) - 1
        return labels[self.of(slice(None))]

    def nearest(self, targets: Nodes, eligible: Eligible) -> Nodes:
        scratch = np.zeros(len(self.chunks.stale), np.uint8), np.zeros(len(targets))
        arguments = (self._lattice, self.chunks, targets, eligible, *scratch)
        found = listing(call, list_nearest, *arguments, likely=16 * len(targets))
        found.sort()
        return np.unique(found) if len(targets) > 1 or self._lattice.wrap_x or self._lattice.wrap_y else found

    def move_to_open(self, nodes: Nodes) -> None:
        move_to_open(self._lattice, self.chunks, nodes, np.zeros(len(self.chunks.stale), np.uint8))

    def would_disconnect(self, links: NDArray[Any], walls: Nodes, sources: Nodes, targets: Nodes) -> bool:
        """The tables are changed and put back, which no search may see."""
        walls = walls[self.chunks.pieces[walls] != 0]
        pretend(self._lattice, self.chunks, self._around, walls, False)
        self.settle(links, Allowance())
        wanted = set(self.of(targets).tolist()) - {0}
        answer = any(wanted.isdisjoint(self.reached_from(region).tolist()) for region in set(self.of(sources).tolist()))
        pretend(self._lattice, self.chunks, self._around, walls, True)
        self.settle(links, Allowance())
        return answer
