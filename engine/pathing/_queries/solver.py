"""Answering one request, with all its options.

The router does all but `partial`, for which a solver puts further queries to it. Whoever drives a solver runs each of
those, at once or a slice at a time.
"""

import functools
import math
from collections.abc import Callable, Generator
from typing import NamedTuple

import numpy as np

from .._core.results import STATUSES, Path, named_path
from .._core.types import NO_COSTS, NOWHERE, Nodes
from .._maps.space import SearchSpace
from .._search.router import Binding, Router
from .._search.searcher import Outcome
from .._search.snapshot import Snapshot
from .._search.tariff import QueryTariff
from ..kernels.routing.arrays import DIRECT, FLOOD, FLOODED, POSED, POSED_GOALS
from ..kernels.search.plan import FOUND, PARTIAL, START_BLOCKED
from ..kernels.search.workspace import drain
from .options import Options, Request

_DRAINED = 1 << 16
_TRIES = 4  # Substitutes for the goal that are tried before a flood settles the matter


class Attempt(NamedTuple):
    """One query of the router, under the request's other options."""

    mode: int
    goals: Nodes
    within: int = 0


Attempts = Generator[Attempt, Outcome, Outcome]


def set_options(
    space: SearchSpace, snapshot: Snapshot, router: Router, method: str, options: Options, walls: Nodes, goals: Nodes
) -> Binding:
    """Make a router ready for queries with these options, and with these goals or else one each."""
    count, within, extra = max(len(goals), 1), options.within, NO_COSTS
    zone = min(count * (2 * within + 1) ** 2, space.size) if snapshot.has_cells or not within else space.size
    router.pose(walls, options.stops, goals, within, zone)
    if len(options.extra):
        extra = router.extra_table(options.extra_nodes, options.extra)
        method = "cells" if method == "auto" and options.needs_cells(space) else method
    return router.bind(snapshot, method, extra)


def tariff_for(space: SearchSpace, snapshot: Snapshot, options: Options, walls: Nodes, cells: Nodes) -> QueryTariff:
    """For paths over these cells. It keeps no more of a map-shaped table of extra costs than they need."""
    nodes, costs = options.extra_nodes, options.extra
    if len(costs) > len(cells) and not len(nodes):
        costs = costs[nodes := space.numbers(cells)]
    return QueryTariff(snapshot.tariff, walls, nodes, costs)


class QuerySolver:
    """One request on one snapshot. With `direct` it takes no shortcuts, and needs at most one search, by cells."""

    binding: Binding  # Of the last attempt

    def __init__(
        self,
        space: SearchSpace,
        snapshot: Snapshot,
        router: Router,
        request: Request,
        method: str,
        direct: bool = False,
    ) -> None:
        self._space, self._snapshot, self._router, self._method = space, snapshot, router, method
        self._start, self._goals, self._options = request
        blocked = self._options.blocked
        self._walls = space.barred(blocked, self._start) if len(blocked) else NOWHERE
        self._mode = DIRECT if direct else POSED
        self._is_flooding = False

    def run(self, first: Outcome | None = None) -> Path:
        """`first` is the outcome of the first attempt, if the router has just made it."""
        outcome = self._answer(Attempt(self._mode, self._goals, self._options.within)) if first is None else first
        if outcome.status != FOUND and self._options.partial:
            attempts = self._substitute(outcome)
            try:
                attempt = next(attempts)
                while True:
                    attempt = attempts.send(self._answer(attempt))
            except StopIteration as end:
                outcome = end.value
        return self.path_of(outcome)

    def attempts(self) -> Attempts:
        options = self._options
        may_fail = len(self._walls) or len(options.stops) or options.bound < math.inf or self._space.one_way
        if options.partial and len(self._goals) and may_fail and self._mode == DIRECT:
            return (yield from self._flood(self._goals, options.within))
        outcome = yield Attempt(self._mode, self._goals, options.within)
        return (yield from self._substitute(outcome)) if outcome.status != FOUND and options.partial else outcome

    def begin(self, attempt: Attempt) -> Outcome:
        """Set up an attempt, for `Router.work` to go on with."""
        return self._router.work(self._pose(attempt), 0, attempt.mode, self._start, POSED_GOALS, self._options.bound)

    def path_of(self, outcome: Outcome) -> Path:
        space, (status, cost, length, *work) = self._space, outcome
        cells = space.from_rows(self._router.out[:length]).copy()
        tariff = tariff_for(space, self._snapshot, self._options, self._walls, cells)
        return named_path(STATUSES[status], cost, cells, tuple(work), space.names, tariff)

    def cost_now(self, path: Path) -> float:
        """What it takes to walk a path under the request's options; inf if it cannot be done."""
        options, snapshot = self._options, self._snapshot
        if len(options.extra):
            snapshot = snapshot.with_extra(self._router.extra_table(options.extra_nodes, options.extra))
        overlay = np.append(self._walls, ~options.stops[options.stops != self._start])
        return self._router.route_costs(snapshot, self._space.numbers(path.cells), overlay)[-1]

    def take_stock(self) -> None:
        """Look through what a flood has reached so far. Done in each pause, this leaves little to the end."""
        run, count = self._router.ws.run, _DRAINED
        while self._is_flooding and count == _DRAINED and self._router.state["is_begun"]:
            nodes = np.empty(_DRAINED + 1, np.int32)
            count = drain(self._router.ws, nodes[:-1])
            nodes[count] = closest = run["closest"][0]
            if count:
                candidates = nodes[: count + int(closest >= 0)]
                ties = self._best(functools.partial(self._space.nearest_of, candidates))
                run["closest"] = ties[self._router.costs_of(ties).argmin()]

    def _pose(self, attempt: Attempt) -> Binding:
        options = self._options if attempt.within == self._options.within else self._options._replace(within=0)
        self.binding = set_options(
            self._space, self._snapshot, self._router, self._method, options, self._walls, attempt.goals
        )
        return self.binding

    def _answer(self, attempt: Attempt) -> Outcome:
        return self._router.answer(self._pose(attempt), attempt.mode, self._start, POSED_GOALS, self._options.bound)

    def _substitute(self, outcome: Outcome) -> Attempts:
        """After a failure: the cheapest path to any of the reachable nodes that are nearest a goal."""
        if outcome.status == START_BLOCKED or not len(self._goals):
            return outcome
        failed, out_of_reach, router = set[int](), np.sort(self._walls), self._router
        for _ in range(_TRIES):
            failed.update(router.goals.tolist())
            if router.state["is_enclosed"]:
                out_of_reach = np.union1d(out_of_reach, router.expanded_nodes())
            nearest = functools.partial(self._space.nearest, self._snapshot, start=self._start, excluded=out_of_reach)
            if failed.issuperset(listed := (ties := self._best(nearest)).tolist()):
                break
            if (outcome := (yield Attempt(self._mode, ties)).after(outcome)).status == FOUND:
                return outcome._replace(status=PARTIAL)
            failed.update(listed)
        return (yield from self._flood(NOWHERE, 0)).after(outcome)

    def _flood(self, goals: Nodes, within: int) -> Attempts:
        """Flood until a goal turns up. If none does, take the nearest of all the nodes reached."""
        self._is_flooding = True
        outcome = yield Attempt(FLOODED, goals, within)
        if outcome.status in (FOUND, START_BLOCKED):
            return outcome
        self.take_stock()
        closest = int(self._router.ws.run["closest"][0])
        return self._router.settle_for(self.binding.plan(FLOOD), closest)._replace(status=PARTIAL)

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
