"""Which cells of a grid can reach which."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import EdgeTable, Nodes
from ..._search.accelerator import Allowance
from ..._search.calls import call, listing
from ...kernels.grid.lattice import Lattice
from ...kernels.grid.nearest import Eligible, list_nearest, move_to_open
from ...kernels.grid.regions import (
    join_pieces,
    new_chunks,
    note_cuts,
    override_open,
    rename_regions,
    settle,
    with_rules,
)
from ..edges import NO_EDGES, joined, merged
from ..regions import RegionGraph


class Regions(RegionGraph):
    """The regions of a grid, which follow its edits a chunk at a time."""

    def __init__(self, lattice: Lattice, around: NDArray[np.uint16]) -> None:
        super().__init__()
        self.chunks = new_chunks(lattice)
        self._lattice, self._around = lattice, around
        self._one_ways = NO_EDGES  # Steps that count as links

    def of(self, nodes: Any) -> Any:
        return self.chunks.regions[self.chunks.pieces[nodes]]

    def note_links(self, added: NDArray[Any], removed: NDArray[Any]) -> None:
        """Mark the regions as out of date, if these changes to links could affect them.

        A new link changes nothing inside a region, and nor does the loss of one inside a piece.
        """
        pieces, stale = self.chunks.pieces, self.chunks.stale
        is_idle = not stale.any() and (self.of(added["tail"]) == self.of(added["head"])).all()
        stale[-1] |= not (is_idle and (pieces[removed["tail"]] == pieces[removed["head"]]).all())

    def note_cuts(self, rules: NDArray[Any], cuts: EdgeTable, one_way_changes: EdgeTable) -> None:
        """Take in steps that have been closed or opened."""
        if self.chunks.rules is not rules:
            self.chunks = with_rules(self.chunks, rules)
        note_cuts(self._lattice, self.chunks, cuts)
        self._one_ways = merged(self._one_ways, one_way_changes)[0]

    def settle(self, links: NDArray[Any], allowance: Allowance) -> bool:
        """Repair the regions after the changes that have been noted. Returns False if the allowance ran out first."""
        chunks = self.chunks
        is_done, work = call(settle, self._lattice, chunks, self._around, allowance.whole())
        allowance.left -= work
        if is_done and chunks.stale[-1]:
            if len(self._one_ways):
                links = joined(links, self._one_ways)
            if (names := self._condense(chunks, call(join_pieces, chunks), links)) is not None:
                rename_regions(chunks, names)
            chunks.stale[-1] = False
            allowance.left -= (len(chunks.stale) + len(links)) // 4
        return is_done

    def nearest(self, targets: Nodes, eligible: Eligible) -> Nodes:
        scratch = np.zeros(len(self.chunks.stale), np.uint8), np.zeros(len(targets))
        arguments = (self._lattice, self.chunks, targets, eligible, *scratch)
        found = listing(call, list_nearest, *arguments, likely=16 * len(targets))
        found.sort()
        return np.unique(found) if len(targets) > 1 or self._lattice.wrap_x or self._lattice.wrap_y else found

    def move_to_open(self, nodes: Nodes) -> None:
        move_to_open(self._lattice, self.chunks, nodes, np.zeros(len(self.chunks.stale), np.uint8))

    def would_disconnect(self, links: NDArray[Any], walls: Nodes, sources: Nodes, targets: Nodes) -> bool:
        """Would these walls cut some source off from every target?

        The tables are changed and then put back, so no search may run meanwhile.
        """
        walls = walls[self.chunks.pieces[walls] != 0]
        override_open(self._lattice, self.chunks, self._around, walls, False)
        self.settle(links, Allowance())
        wanted = set(self.of(targets).tolist()) - {0}
        answer = any(wanted.isdisjoint(self.reached_from(region).tolist()) for region in set(self.of(sources).tolist()))
        override_open(self._lattice, self.chunks, self._around, walls, True)
        self.settle(links, Allowance())
        return answer
