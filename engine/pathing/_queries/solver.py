"""The searches that answer one request, with all its options.

A solver only decides what to search for. Whoever drives it runs each search, at once or a slice at a time.
"""

import functools
import math
import operator
from collections.abc import Callable, Generator
from typing import Any

import numpy as np

from .._core.results import Path, Status, named_path
from .._core.types import NOWHERE, Nodes, one_node
from .._maps.space import SearchSpace
from .._search.hierarchy.calibration import tree_expansions
from .._search.searcher import Outcome, Searcher, SearchSpec
from .._search.snapshot import Snapshot
from ..kernels.hierarchy.query import UNDECIDED
from ..kernels.search.plan import CLEARLY_LESS, FOUND, NO_PATH, RUNNING, START_BLOCKED
from ..kernels.search.workspace import drain
from .distances import cost_matrix
from .hindrance import Hindered
from .options import Request
from .sidestep import sidestep

# A solver yields a search and the most expansions that it is worth, and is sent the outcome.
Searches = Generator[tuple[SearchSpec, float], Outcome, Path]

_LOOK_AROUND = 100  # Expansions by cells for each goal, before they are taken one by one
_JUMP_OVERHEAD, _JUMP_WEIGHT = 300, 2  # What a jump search, and each of its expansions, is worth in those by cells
_PROBE = 256  # Expansions spent on asking whether blocked cells shut a goal in, and four more for each of those cells.
_DRAINED = 1 << 16
FEW_TIES = 8  # With shortcuts, so many substitutes for a goal are taken one by one.
_TRIES = 4  # Substitutes for the goal that are tried before a flood settles the matter.


def turned_round(cells: Nodes) -> Nodes:
    """Jumps can have many starts but only one goal, so a path to the cheapest of several cells is found end first."""
    return cells.view(np.int64)[::-1].copy().view(np.int32)  # Copying rows of two numbers is several times slower.


class QuerySolver:
    """One request on one snapshot. With `direct` it takes no shortcuts, and needs at most one search, by cells."""

    def __init__(
        self,
        space: SearchSpace,
        snapshot: Snapshot,
        searcher: Searcher,
        request: Request,
        method: str,
        *,
        direct: bool = False,
    ) -> None:
        self._space, self._snapshot, self._searcher = space, snapshot, searcher
        self._start, self._goals, options = request
        self._partial, self._bound, self._within = options.partial, options.bound, options.within
        self._hindered = Hindered(space, snapshot, searcher, options, self._start)
        self._out_of_reach, self._overlay = self._hindered.walls, self._hindered.overlay
        self._method = "cells" if direct or (method == "auto" and options.needs_cells(space)) else method
        self._direct = direct
        self._work = (0, 0, 0)
        self._is_flooding = False
        self.debt = 0  # What it has asked of the tree, in expansions, for its driver to take from a budget

    def run(self) -> Path:
        searches, searcher = self.searches(), self._searcher
        try:
            spec, most = next(searches)
            while True:
                spec, most = searches.send(searcher.run(spec) if most == math.inf else searcher.begin(spec, int(most)))
        except StopIteration as end:
            return end.value

    def searches(self) -> Searches:
        path = yield from self._solve()
        names = self._space.names
        return named_path(path.status, path.cost, path.cells, self._work, names, self._hindered.tariff(path.cells))

    def cost_now(self, path: Path) -> float:
        """What it takes to walk a path under the request's options; inf if it cannot be done."""
        return self._hindered.route_costs(self._space.numbers(path.cells))[-1]

    def take_stock(self) -> None:
        """Look through what a flood has reached so far. Done in each pause, this leaves little to the end."""
        run, count = self._searcher.ws.run, _DRAINED
        while self._is_flooding and count == _DRAINED:
            nodes = np.empty(_DRAINED + 1, np.int32)
            count = drain(self._searcher.ws, nodes[:-1])
            nodes[count] = closest = run["closest"][0]
            if count:
                candidates = nodes[: count + int(closest >= 0)]
                ties = self._best(functools.partial(self._space.nearest_of, candidates))
                run["closest"] = ties[self._searcher.costs_of(ties).argmin()]

    def _solve(self) -> Searches:
        status, goals = self._screen_zone() if self._within else self._screen(self._goals)
        partial = self._partial and len(self._goals) > 0 and status != START_BLOCKED
        may_fail = len(self._overlay) or self._bound < math.inf or self._space.one_way
        if partial and may_fail and self._direct:
            return (yield from self._flood(goals))
        path = (yield from self._to_any(goals)) if len(goals) else self._failure(status)
        if path or not partial:
            return path
        return (yield from self._to_substitute(set(goals.tolist())))

    def _screen(self, goals: Nodes) -> tuple[int, Nodes]:
        return self._snapshot.screen(self._start, goals, self._hindered.walls)

    def _screen_zone(self) -> tuple[int, Nodes]:
        """A route from outside a zone, if it takes only steps, first enters it at the rim."""
        zone, rim = self._snapshot.zone(self._goals, self._within)
        self.debt += len(zone) // 4
        if (zone == self._start).any():
            return self._screen(one_node(self._start))
        status, goals = self._screen(zone)
        if len(goals) and self._snapshot.has_only_steps:
            return NO_PATH, self._screen(rim)[1]
        return status, goals

    @property
    def _has_shortcuts(self) -> bool:
        return self._method == "auto" and self._snapshot.has_shortcuts

    def _to_any(self, goals: Nodes) -> Searches:
        if self._has_shortcuts:
            # Jumps and the tree cannot see what hinders this query. But that only makes routes dearer, so a best route
            # that can miss it at no cost stands.
            path = yield from (self._to_one(goals, self._bound) if len(goals) == 1 else self._to_best(goals))
            if not path or not self._hindered.matters:
                return path
            route = self._space.numbers(path.cells)
            search = functools.partial(self._search_beside, route)
            cleared = yield from sidestep(self._space, self._snapshot, self._hindered, self._searcher, search, route)
            if cleared is not None:
                path.cells = path.cells if cleared is route else self._space.cells(cleared)
                return path
        are_together = len(goals) == 1 or (self._within and len(self._goals) == 1 and len(goals) < _PROBE)
        if len(self._hindered.walls) and are_together and not self._direct and (yield from self._is_shut_in(goals)):
            return self._failure(Status.NO_PATH)
        return self._result((yield from self._search(self._by_cells(goals))))

    def _by_cells(self, goals: Nodes) -> SearchSpec:
        plan = self._hindered.snapshot.plan("cells" if self._method == "auto" else self._method, len(goals))
        return SearchSpec(plan, one_node(self._start), goals, self._overlay, self._bound)

    def _to_one(self, goal: Nodes, bound: float) -> Searches:
        """What plain `find` does."""
        hierarchy, ends = self._snapshot.hierarchy, (self._start, int(goal[0]))
        spec = SearchSpec(self._snapshot.plan("auto"), one_node(self._start), goal, NOWHERE, bound)
        if hierarchy is not None and hierarchy.is_near(*ends):
            outcome = yield from self._search(spec, hierarchy.probe)
            if outcome.status != RUNNING:
                return self._result(outcome)
        if (hierarchy := self._snapshot.hierarchy) is not None:  # A frozen search loses it if the map is edited.
            outcome = self._count(self._searcher.climb(hierarchy, *ends, bound))
            self.debt += tree_expansions(outcome)
            if outcome.status != UNDECIDED:
                return self._result(outcome)
        return self._result((yield from self._search(spec)))

    def _to_best(self, goals: Nodes) -> Searches:
        """One of many goals is often close by. If none is, take them one by one, the likeliest first."""
        outcome = yield from self._search(self._by_cells(goals), _LOOK_AROUND * len(goals))
        if outcome.status != RUNNING:
            return self._result(outcome)
        if self._snapshot.hierarchy is not None:
            costs = cost_matrix(self._snapshot, self._searcher, "auto", one_node(self._start), goals)[0]
            return (yield from self._to_one(one_node(goals[costs.argmin()]), self._bound))
        bounds = self._searcher.lower_bounds(self._snapshot.plan("auto"), self._start, goals)
        order = np.argsort(bounds, kind="stable")
        best = yield from self._to_one(goals[order[:1]], self._bound)
        each = _JUMP_OVERHEAD + _JUMP_WEIGHT * (self._work[0] - outcome.expanded)
        if each * np.count_nonzero(bounds < min(best.cost, self._bound)) > self._space.size:
            return self._result((yield from self._search(self._by_cells(goals))))
        for index in order[1:].tolist():
            bound = min(self._bound, best.cost * CLEARLY_LESS)
            if bounds[index] >= bound:
                break
            if path := (yield from self._to_one(goals[index : index + 1], bound)):
                best = path
        return best

    def _is_shut_in(self, goal: Nodes) -> Generator[tuple[SearchSpec, float], Outcome, bool]:
        """Search back a little way from the goal, which spares a flood of the map when units stand all round it."""
        walls = self._hindered.walls
        spec = SearchSpec(self._snapshot.flood(backward=True), goal, one_node(self._start), walls, math.inf, True)
        if (yield from self._search(spec, _PROBE + 4 * len(walls))).status != NO_PATH:
            return False
        self._out_of_reach = np.union1d(self._out_of_reach, self._searcher.expanded_nodes())
        return True

    def _to_substitute(self, failed: set[int]) -> Searches:
        """The cheapest path to any of the reachable nodes that are nearest a goal."""
        for _ in range(_TRIES):
            ties = self._best(lambda goal: self._space.nearest(self._snapshot, goal, self._start, self._out_of_reach))
            if failed.issuperset(ties.tolist()):
                break
            is_plain = self._has_shortcuts and not self._hindered.matters
            if is_plain and len(ties) > 1 and self._snapshot.jumps_both_ways:
                spec = SearchSpec(self._snapshot.plan("auto"), ties, one_node(self._start), NOWHERE, self._bound)
                path = self._result((yield from self._search(spec)))
                path.cells = turned_round(path.cells)
            elif is_plain and len(ties) <= FEW_TIES:
                paths = []
                for tie in ties.tolist():
                    paths.append((yield from self._to_one(one_node(tie), self._bound)))
                path = min(paths, key=operator.attrgetter("cost"))
            else:
                path = yield from self._to_any(ties)
            if path:
                path.status = Status.PARTIAL
                return path
            failed.update(ties.tolist())
        return (yield from self._flood(NOWHERE))

    def _flood(self, goals: Nodes) -> Searches:
        """Flood until a goal turns up. If none does, take the nearest of all the nodes reached."""
        spec = SearchSpec(
            self._hindered.snapshot.flood(), one_node(self._start), goals, self._overlay, self._bound, True
        )
        self._is_flooding = True
        outcome = yield from self._search(spec)
        if outcome.status == FOUND:
            return self._result(outcome)
        self.take_stock()
        path = self._result(self._searcher.settle_for(spec.plan, int(self._searcher.ws.run["closest"][0])))
        path.status = Status.PARTIAL
        return path

    def _best(self, nearest_to: Callable[[int], Nodes]) -> Nodes:
        """The nodes nearest any goal. The triangle inequality spares asking about most of the goals."""
        goals = self._goals
        if len(goals) == 1:
            return nearest_to(int(goals[0]))
        least, at_least = math.inf, np.zeros(len(goals))
        ties: list[Nodes] = []
        while at_least[index := int(at_least.argmin())] <= least * (1 + 1e-9):
            nodes = nearest_to(int(goals[index]))
            if (gap := float(self._space.gaps(int(goals[index]), nodes[:1])[0])) < least:
                least, ties = gap, []
            ties += [nodes] * (gap == least)
            np.maximum(at_least, gap - self._space.gaps(int(goals[index]), goals), out=at_least)
            at_least[index] = math.inf
        return np.unique(np.concatenate(ties))

    def _search(
        self, spec: SearchSpec, most: float = math.inf
    ) -> Generator[tuple[SearchSpec, float], Outcome, Outcome]:
        return self._count((yield spec, most))

    def _search_beside(self, route: Nodes, *search: Any) -> Generator[tuple[SearchSpec, float], Outcome, Outcome]:
        """Each bend in a route has the whole of it costed again."""
        self.debt += (len(route) + len(self._overlay)) // 4
        return self._search(*search)

    def _count(self, outcome: Outcome) -> Outcome:
        expanded, visited, iterations = self._work
        self._work = (expanded + outcome.expanded, visited + outcome.visited, iterations + outcome.iterations)
        return outcome

    def _result(self, outcome: Outcome) -> Path:
        return self._space.path(outcome, self._searcher.out, None)

    def _failure(self, status: int) -> Path:
        return self._result(Outcome(status))
