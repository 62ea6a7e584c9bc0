"""Answering one request on a map whose places are keys."""

import math
from typing import Any

import numpy as np

from ..._core.results import STATUSES, Moves, Path
from ..._core.types import Keys
from ..._maps.voxels.cells import cells_apart
from ..._maps.voxels.sparse_space import SparseSpace
from ..._search.searcher import Outcome
from ...kernels.routing.arrays import DIRECT, FLOODED, WITH_OPTIONS
from ...kernels.search.plan import FOUND, NO_PATH, RUNNING
from ..backend import Steps
from ..options import Options
from ..solver import NodeSolver
from .search import KeyedSearch

_NEAR, _UNSCREENED = 8, 256  # A goal so many steps off has a search of so many expansions before its region is found.
_FIRST_TURN, _MOST_LEAD = 768, 7  # The expansions in a search's first turn; the most turns that one end may lead by


class SparseSolver(NodeSolver):
    """Answers a request whose start, goals and options name cells by their keys."""

    _space: SparseSpace
    _router: Any
    moves: Moves  # The moves of its path

    def cost_now(self, path: Path) -> float:
        options, route = self._options, self._space.numbers(path.cells)
        hindrances = options.blocked, options.stops, options.extra_nodes, options.extra
        return float(self._router.cost_along(self.snapshot, route, *hindrances))

    def _path(self, outcome: Outcome) -> Path:
        cells, moves = self._last.route(outcome)
        if self._last.router is not self._router:
            cells, moves = cells[::-1].copy(), (moves[0][::-1], moves[1][::-1])
        self.moves = moves
        return Path(STATUSES[outcome.status], outcome.cost, cells, outcome.work, None, moves)

    def _enclosed(self) -> Any:
        last = self._last
        return (
            super()._enclosed()
            if last.router is self._router or last.outcome.status != NO_PATH
            else last.router.reached()
        )

    def _query(self, mode: int, goals: Any, options: Options) -> Steps:
        snapshot, start = self.snapshot, self._start
        if options.within and len(goals):
            goals = self._space.zone(snapshot, start, goals, options.within)
        ends = np.append(goals, start) if len(goals) != 1 else np.array([goals[0], start])
        search = self._last = KeyedSearch(
            self._router, snapshot, self._method, mode, ends, options, keeps=self.is_direct
        )
        if mode != FLOODED and not self._space.numbers_are_shared:
            yield from self._screen(search, goals, mode)
            is_reversible = len(goals) == 1 and not len(options.stops) + len(options.extra)
            if search.outcome.status == RUNNING and mode == WITH_OPTIONS and is_reversible and self._method == "auto":
                return (yield from self._race(search, ends, options))
        yield from self._run(search, math.inf)
        return search.outcome

    def _run(self, search: KeyedSearch, expanded: float) -> Steps:
        """Go on with a search until it ends, or until its last stage has made so many expansions."""
        while search.outcome.status == RUNNING and (lacking := expanded - search.expanded) > 0:
            used = search.work(int(max(min(self._left, lacking), 0)))
            self._left -= used
            if search.router is self._router:
                self.binding = search.binding
            if search.outcome.status == RUNNING:
                self._note_closest()
                if self._left <= 0:
                    yield 0

    def _screen(self, search: KeyedSearch, goals: Keys, mode: int) -> Steps:
        """Refuse goals that lie in other regions. Finding a voxel's region takes longer than a short search."""
        if mode != DIRECT and len(goals) == 1 and cells_apart(self._start, int(goals[0])) <= _NEAR:
            yield from self._run(search, _UNSCREENED)
        if search.outcome.status != FOUND and self._space.refuses(self.snapshot, self._start, goals):
            search.refuse()
            search.work(0)
            self.binding = search.binding

    def _race(self, ahead: KeyedSearch, ends: Keys, options: Options) -> Steps:
        """Search from each end by turns, until either is done. A goal in a pocket is found far sooner from inside it.

        Both searches have the same series of turns. Their lower bounds are compared after the last turn that both have
        had, and the search with the higher one goes next.
        """
        router, bounds = self._router, ([], [])  # type: tuple[Any, tuple[list[float], list[float]]]
        searches = [ahead]
        while True:
            common = min(map(len, bounds))
            side = int(bounds[1][common - 1] > bounds[0][common - 1]) if common else len(bounds[0])
            side ^= len(bounds[side]) - common >= _MOST_LEAD
            if side == len(searches):
                router.partner = router.partner or self._space.tables.new_router(self.snapshot)
                router.partner.fit(self.snapshot)
                walls = options.blocked[options.blocked != self._start]
                turned = (
                    self.snapshot.turned,
                    self._method,
                    WITH_OPTIONS,
                    ends[::-1].copy(),
                    options._replace(blocked=walls),
                )
                searches.append(KeyedSearch(router.partner, *turned))
            search = self._last = searches[side]
            yield from self._run(search, _turn(len(bounds[side])))
            if search.outcome.status != RUNNING:
                return search.outcome.after(searches[1 - side].outcome) if len(searches) > 1 else search.outcome
            bounds[side].append(search.lower_bound)


def _turn(count: int) -> int:
    """The expansions that a search has made by the end of one of its turns."""
    return _FIRST_TURN * 7**count // 5**count
