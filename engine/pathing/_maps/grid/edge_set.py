"""An immutable record of a grid's edges or links at one moment.

It is a sorted table that is never changed in place, for listing, saving and comparing. The table is cut into pages, and
an edit copies only those that it touches. Searches read bits and prices by cell instead.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import EdgeTable, Floats
from ...kernels.search.sources import CLOSED
from ..edges import NO_EDGES, changes_between, costs_in, joined, keys_of, merged

_PAGE = 4096  # The most entries in a page


def _count_priced(edges: EdgeTable) -> int:
    return int(np.count_nonzero(edges["cost"] < CLOSED))


class EdgeSet:
    """A sorted table of edges that never changes. An edit makes a new one, which shares the untouched pages.

    So editing and comparing take about as long on a map where every step has a price as on one with a few fences.
    """

    def __init__(self, pages: Sequence[EdgeTable] = (NO_EDGES,), bounds: tuple[int, ...] = (), priced: int = 0) -> None:
        self.priced = priced  # How many entries have a price. The rest are closed.
        self.pages, self.bounds = pages, bounds  # A bound is the least key of each page but the first.

    def __len__(self) -> int:
        return sum(map(len, self.pages))

    def table(self) -> EdgeTable:
        return joined(*self.pages) if self.bounds else self.pages[0]

    def changed(self, changes: EdgeTable) -> "EdgeSet":
        pages, bounds, priced = list(self.pages), list(self.bounds), self.priced + _count_priced(changes)
        for index, span in reversed(list(self._spans(keys_of(changes)))):
            table, replaced, _ = merged(pages[index], changes[span])
            priced -= _count_priced(replaced)
            parts = [table]
            if len(table) > _PAGE:
                parts = [part.copy() for part in np.array_split(table, 2 * len(table) // _PAGE)]
            pages[index : index + 1] = parts
            bounds[index:index] = [int(keys_of(part[:1])[0]) for part in parts[1:]]
        return EdgeSet(pages, tuple(bounds), priced)

    def changes_to(self, other: "EdgeSet") -> EdgeTable:
        if other is self:
            return NO_EDGES
        if self.bounds == other.bounds:
            pairs = zip(self.pages, other.pages, strict=True)
            return joined(*(changes_between(old, new) for old, new in pairs if old is not new))
        shared = set(map(id, self.pages)).intersection(map(id, other.pages))
        old, new = ([page for page in pages if id(page) not in shared] for pages in (self.pages, other.pages))
        return changes_between(joined(*old), joined(*new))

    def costs(self, wanted: NDArray[Any]) -> Floats:
        """Look up the cost of each wanted pair, in any order. A pair that has no entry gives inf."""
        if not self.bounds:
            return costs_in(self.pages[0], wanted)
        order, costs = np.argsort(keys := keys_of(wanted), kind="stable"), np.empty(len(wanted))
        for index, span in self._spans(keys[order]):
            costs[order[span]] = costs_in(self.pages[index], wanted[order[span]])
        return costs

    def every(self, stride: int) -> Floats:
        """Sample the costs, by taking one entry in every `stride`."""
        firsts = itertools.accumulate(map(len, self.pages), initial=0)
        pages = zip(self.pages, firsts, strict=False)
        return np.concatenate([page["cost"][-first % stride :: stride] for page, first in pages])

    def _spans(self, keys: NDArray[np.int64]) -> Iterator[tuple[int, slice]]:
        """Split sorted keys by page. Yields the index of each page that has any, and the slice of its keys."""
        cuts = [0, *keys.searchsorted(np.array(self.bounds, np.int64)).tolist(), len(keys)]
        return ((index, slice(a, b)) for index, (a, b) in enumerate(itertools.pairwise(cuts)) if a < b)


NO_EDGE_SET = EdgeSet()
