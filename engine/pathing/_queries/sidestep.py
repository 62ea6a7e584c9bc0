"""Bending a cheapest route round what hinders it, at no cost. Open ground usually has such a way."""

from collections.abc import Callable, Generator, Iterator

import numpy as np

from .._core.types import Nodes
from .._maps.space import SearchSpace
from .._search.searcher import Outcome, Searcher, SearchSpec
from .._search.snapshot import Snapshot
from ..kernels.search.plan import FOUND
from .hindrance import Hindered

_WORK = 60  # Expansions for each step of a stretch that is to be redrawn

Search = Callable[[SearchSpec, float], Generator[tuple[SearchSpec, float], Outcome, Outcome]]


def _ways_round(cells: Nodes, at: int) -> Iterator[tuple[int, int]]:
    """Stretches of a path that may have an equally cheap twin beside one of its cells: those that take in a turn."""
    turns = np.flatnonzero(np.diff(cells, 2, axis=0).any(axis=1)) + 1
    after = int(turns.searchsorted(at))
    before, beyond = turns[max(after - 3, 0) : after].tolist() or [0], turns[after : after + 3].tolist() or [len(cells)]
    for first, last in ((at, beyond[0]), (before[-1], at), (before[0], beyond[-1])):
        yield max(first - 5, 0), min(last + 4, len(cells) - 1)


def sidestep(
    space: SearchSpace, snapshot: Snapshot, hindered: Hindered, searcher: Searcher, search: Search, route: Nodes
) -> Generator[tuple[SearchSpec, float], Outcome, Nodes | None]:
    """A route that costs what this one would with nothing in its way, or None if none turns up."""
    unchecked = len(route)  # Cells at its end
    while True:
        totals = searcher.route_costs(snapshot, route)
        is_dearer = hindered.route_costs(route) > totals * (1 + 1e-11)
        if not is_dearer.any():
            return route
        at = int(is_dearer.argmax())
        if not snapshot.has_only_steps or at < len(route) - unchecked:  # A link may stand in for a step, or loop.
            return None
        for first, last in _ways_round(space.cells(route), at):
            ends, bound = (route[first:][:1], route[last:][:1]), (totals[last] - totals[first]) * (1 + 1e-12)
            spec = SearchSpec(hindered.snapshot.plan("cells"), *ends, hindered.overlay, bound)
            if (outcome := (yield from search(spec, _WORK * (last - first)))).status == FOUND:
                break
        else:
            return None
        unchecked = len(route) - last - 1
        route = np.concatenate([route[:first], space.numbers(searcher.out[: outcome.length]), route[last + 1 :]])
