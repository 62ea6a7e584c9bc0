"""Answering one request on a map of nodes. The router does it all, except that `partial` takes further queries."""

import math

import numpy as np

from .._core.results import Path, Pricing
from .._core.types import NO_COSTS, Nodes
from .._maps.space import SearchSpace
from .._search.pricing import NO_WALLS, QueryPricing
from .._search.router import Binding, Router
from .._search.searcher import Outcome, address_of_mask
from .._search.snapshot import Snapshot
from ..kernels.routing.arrays import DIRECT, FLOOD, FLOODED, LISTED_GOALS, TREE, WITH_OPTIONS
from ..kernels.search.plan import FOUND, PARTIAL, RUNNING, START_BLOCKED
from ..kernels.search.workspace import drain
from .backend import Solver, Steps
from .options import Options, Request

_DRAINED = 1 << 16  # The most nodes that are read from a flood at a time
_TRIES = 4  # Substitutes for the goal that are tried before a flood settles the matter
_NEXT_ATTEMPT = 400  # The charge, in expansions, for the Python that runs before each further query of a request


def walls_for(space: SearchSpace, options: Options, start: int | None) -> Nodes:
    """The listed nodes on which a unit may not stand. Kernels spare the start themselves, should it be among them."""
    return space.barred(options.blocked, start) if space.unit_size > 1 and len(options.blocked) else options.blocked


def set_options(space: SearchSpace, router: Router, options: Options, start: int | None, goals: Nodes) -> None:
    """Give a router these options, and these goals unless each query has its own."""
    zone = min((len(goals) or 1) * space.zone_size(options.within), space.size) if options.within else len(goals)
    walls = options.blocked if space.unit_size == 1 else walls_for(space, options, start)
    router.set_options(walls, options.stops, goals, options.within, zone, options.mask)


def bind(space: SearchSpace, snapshot: Snapshot, router: Router, method: str, options: Options) -> Binding:
    """Bind a router whose options have been set to a snapshot, with any extra costs."""
    if not len(options.extra):
        return router.bind(snapshot, method, NO_COSTS)
    method = "cells" if method == "auto" and options.needs_cells(space) else method
    return router.bind(snapshot, method, router.extra_table(options.extra_nodes, options.extra))


def pricing_for(space: SearchSpace, snapshot: Snapshot, options: Options, start: int | None, cells: Nodes) -> Pricing:
    """The `Pricing` for paths over these cells, under a query's options.

    It keeps no array of the caller's, and no more extra costs than the paths need.
    """
    pricing, nodes, costs = snapshot.pricing, options.extra_nodes, options.extra
    if not len(costs) and not pricing.minds_walls:
        return pricing
    if len(costs) > len(cells) and not len(nodes):
        costs = costs[nodes := space.numbers(cells)]
    walls = (walls_for(space, options, start), options.packed().mask, start) if pricing.minds_walls else NO_WALLS
    return QueryPricing(pricing, nodes, costs, walls)


class NodeSolver(Solver):
    """The `Solver` for a request on a grid or a graph.

    If `direct`, it takes no shortcuts, and needs at most one search, by cells. `first` is the outcome of its first
    query, if the router has just made that.
    """

    binding: Binding = None  # type: ignore[assignment]  # That of the last query

    def __init__(
        self,
        space: SearchSpace,
        snapshot: Snapshot,
        router: Router,
        request: Request,
        method: str,
        *,
        direct: bool = False,
        first: Outcome | None = None,
    ) -> None:
        self._space, self._router, self._method, self._first = space, router, method, first
        self._start, self._goals, self._options = request
        self._walls, self.is_direct, self._is_flooding = walls_for(space, self._options, self._start), direct, False
        super().__init__(snapshot)

    def cost_now(self, path: Path) -> float:
        options, router, mask = self._options, self._router, address_of_mask(self._options.mask)
        overlay = np.append(self._walls[self._walls != self._start], ~options.stops[options.stops != self._start])
        extra = router.extra_table(options.extra_nodes, options.extra)
        return router.route_costs(self.snapshot, self._space.numbers(path.cells), overlay, mask, extra)[-1]

    def forget_lost_tables(self) -> None:
        """Go on without the landmarks or the tree, if the snapshot has lost them in a pause."""
        old, snapshot, router = self.binding, self.snapshot, self._router
        has_lost_landmarks = bool(old and old.landmarks.live and not snapshot.landmarks.live)
        if has_lost_landmarks or (old and old.hierarchy is not None and snapshot.hierarchy is None):
            self.binding = router.bind(snapshot, old.method, old.extra)
            if router.state["is_begun"] and router.state["method"] != TREE:
                router.carry_on(self.binding, retargets=has_lost_landmarks)

    def _solve(self) -> Steps:
        options, goals = self._options, self._goals
        if self.is_direct and options.partial and len(goals) and self._may_fail():
            outcome = yield from self._flood(goals, options)
        else:
            outcome = self._first or (
                yield from self._query(DIRECT if self.is_direct else WITH_OPTIONS, goals, options)
            )
            if options.partial and outcome.status not in (FOUND, START_BLOCKED) and len(goals):
                outcome = yield from self._substitute(outcome)
        return self._path(outcome)

    def _path(self, outcome: Outcome) -> Path:
        space, out = self._space, self._router.out
        pricing = pricing_for(space, self.snapshot, self._options, self._start, space.from_rows(out[: outcome.length]))
        return space.path(outcome, out, pricing)

    def _enclosed(self) -> Nodes | None:
        """The nodes that the last query found to be shut in with its goals, or None if it found no such thing."""
        router = self._router
        return router.places_of(router.expanded_nodes()) if router.state["is_enclosed"] else None

    def _may_fail(self) -> bool:
        """May a goal be out of reach, though the regions say that it is not?"""
        options = self._options
        is_hindered = options.mask is not None or len(self._walls) + len(options.stops) > 0
        return is_hindered or options.bound < math.inf or self._space.one_way

    def _query(self, mode: int, goals: Nodes, options: Options) -> Steps:
        router, charged = self._router, 0
        set_options(self._space, router, options, self._start, goals)
        binding = self.binding = bind(self._space, self.snapshot, router, self._method, options)
        outcome = router.work(binding, min(self._left, binding.slice), mode, self._start, LISTED_GOALS, options.bound)
        while outcome.status == RUNNING:
            self._note_closest()
            yield -charged + (charged := router.spent)
            outcome = router.work(self.binding, min(self._left, binding.slice))
        self._left -= router.spent - charged
        return outcome

    def _substitute(self, outcome: Outcome) -> Steps:
        """Find the cheapest path to any of the reachable nodes that are nearest a goal, once the goals have failed."""
        router, options = self._router, self._options._replace(within=0) if self._options.within else self._options
        failed, out_of_reach = set[int](), np.sort(self._walls)
        for _ in range(_TRIES):
            failed.update(router.places_of(router.goals).tolist())
            if (enclosed := self._enclosed()) is not None:
                out_of_reach = np.union1d(out_of_reach, enclosed)
            ties = self._space.nearest(self.snapshot, self._goals, self._start, out_of_reach, options.mask)
            self._left -= _NEXT_ATTEMPT + 4 * len(self._goals)
            if failed.issuperset(listed := ties.tolist()):
                break
            outcome = (yield from self._query(DIRECT if self.is_direct else WITH_OPTIONS, ties, options)).after(outcome)
            if outcome.status == FOUND:
                return outcome._replace(status=PARTIAL)
            failed.update(listed)
        return (yield from self._flood(self._goals[:0], options)).after(outcome)

    def _flood(self, goals: Nodes, options: Options) -> Steps:
        """Flood until a goal turns up. If none does, take the nearest of all the nodes reached."""
        self._is_flooding = True
        outcome = yield from self._query(FLOODED, goals, options)
        if outcome.status in (FOUND, START_BLOCKED):
            return outcome
        self._note_closest()
        closest = int(self._router.ws.run["closest"][0])
        return self._router.settle_for(self.binding.plan(FLOOD), closest)._replace(status=PARTIAL)

    def _note_closest(self) -> None:
        """Note which node that a flood has reached is nearest a goal. Doing so in each pause spreads the work."""
        run, count = self._router.ws.run, _DRAINED
        while self._is_flooding and count == _DRAINED and self._router.state["is_begun"]:
            nodes = np.empty(_DRAINED + 1, np.int32)
            count = drain(self._router.ws, nodes[:-1])
            nodes[count] = closest = run["closest"][0]
            if count:
                places = self._router.places_of(nodes[: count + int(closest >= 0)])
                ties = self._router.nodes_of(self._space.nearest_of(places, self._goals))
                run["closest"] = ties[self._router.costs_of(ties).argmin()]
