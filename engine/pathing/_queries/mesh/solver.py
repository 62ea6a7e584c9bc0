"""The searches that answer one request on a mesh, run at once or a slice at a time."""

import math
import operator
from typing import Any

import numpy as np

from ..._core import portable
from ..._core.results import STATUSES, Moves, Path, Pricing, Status
from ..._core.types import Floats, Point
from ..._maps.mesh import probes
from ..._maps.mesh.searcher import NO_POINTS, SLICE, MeshSearcher
from ..._maps.mesh.space import MeshSnapshot
from ..._maps.mesh.surface import span_of
from ..._maps.mesh.tables import MeshTables
from ..._search.calls import call
from ..._search.searcher import Outcome
from ...kernels.mesh.floods import approach
from ...kernels.mesh.locate import list_nearest
from ...kernels.mesh.predicates import lead_over
from ...kernels.search.plan import FOUND, RUNNING, START_BLOCKED
from ..backend import Solver, Steps
from ..options import Request

_MOST_TIES = 256
_LOOK = 64  # What a call to a kernel that does not search is worth in expansions
_TIE = 1 + 1e-14


class _ByLength:
    """The pricing of a mesh on which each leg costs just its length."""

    def price(self, tails: Any, heads: Any) -> Moves:
        return portable.length(*(heads - tails).T), np.zeros(len(tails), bool)


BY_LENGTH = _ByLength()


def pricing_of(tables: MeshTables, points: Floats) -> Pricing:
    """What the legs between some points cost. That is worked out now, unless no edit could change it."""
    if tables.is_by_length:
        return BY_LENGTH
    costs, are_links = probes.priced_legs(tables.surface, np.hstack([points[:-1], points[1:]]))
    if (is_grazing := costs == math.inf).any():  # The leg grazes a wall, or lies between two paths of a batch.
        costs[is_grazing] = portable.length(*np.diff(points, axis=0)[is_grazing].T) * tables.surface.state["cheapest"]
    return costs, are_links


class MeshSolver(Solver):
    """The solver of one request on a mesh. A request that is `partial` takes up to three more searches."""

    def __init__(self, snapshot: MeshSnapshot, searcher: MeshSearcher, request: Request) -> None:
        self._searcher, (self._start, self._goals, self._options) = searcher, request
        # Near goals go first: one in plain view spares looking round from all that are farther.
        if len(self._goals) > 1:
            self._goals = self._goals[portable.length(*(self._goals - self._start).T).argsort(kind="stable")]
        self._work = (0, 0, 0)
        super().__init__(snapshot)

    def cost_now(self, path: Path[Point]) -> float:
        legs = np.hstack([path.points, np.concatenate([path.points[1:], path.points[-1:]])])
        return float(probes.priced_legs(self.snapshot.tables.surface, legs)[0].sum())

    def _solve(self) -> Steps:
        tables = self.snapshot.tables
        if self._searcher.binding is not tables.binding:
            self._searcher.bind(tables)
        status, cost, length, *_ = yield from self._outcome()
        points = self._searcher.out[:length].copy()
        path: Path[Point] = Path(STATUSES[status], cost, points, self._work, None, pricing_of(tables, points))
        return (
            self._cut_short(path)
            if tables.has_borders and status == Status.PARTIAL and cost >= self._options.bound
            else path
        )

    def _cut_short(self, path: Path[Point]) -> Path[Point]:
        """The start of a path over areas that `max_cost` allows, up to its point that is nearest a goal."""
        path = path.up_to(self._options.max_cost)
        gaps = [portable.length(*(self._goals - point).T).min() for point in path.points]
        return path.up_to(path.costs[np.argmin(gaps)])

    def _outcome(self) -> Steps:
        options = self._options
        if not len(self._goals):
            is_on_mesh = probes.walkable_shares(self.snapshot.tables.surface, np.array([self._start * 2]))[0] > 0
            return Outcome(Status.NO_PATH if is_on_mesh else START_BLOCKED)
        outcome = yield from self._search(self._goals, options.bound)
        if outcome.status in (FOUND, START_BLOCKED) or not options.partial:
            return outcome
        if self.snapshot.tables.has_borders:
            goals = self._goals if outcome.status == Status.TOO_FAR else (yield from self._nearest_points())
            outcome = yield from self._search(goals, math.inf)
        elif outcome.status != Status.TOO_FAR:
            outcome = yield from self._search((yield from self._nearest_points()), options.bound)
        if outcome.status != FOUND:
            outcome = yield from self._search((yield from self._nearest_within(options.max_cost)), math.inf)
        return outcome._replace(status=Status.PARTIAL) if outcome.status == FOUND else outcome

    def _search(self, goals: Floats, bound: float) -> Steps:
        outcome, charged = self._searcher.begin(self._start, goals, bound, min(max(self._left, 1), SLICE)), 0
        while outcome.status == RUNNING:
            yield max(outcome.expanded - charged, 1)
            outcome, charged = self._searcher.advance(min(self._left, SLICE)), outcome.expanded
        self._left -= outcome.expanded - charged
        self._work = tuple(map(operator.add, self._work, outcome[3:]))
        return outcome

    def _nearest_points(self) -> Steps:
        """Find the points that are nearest any goal, among those that the start leads to. A search must have run."""
        source, least = self._searcher.plan.source, math.inf
        ties: list[Floats] = []
        for x, y in self._goals.tolist():
            count = call(list_nearest, source.surface, x, y, source.marks, points := np.empty((_MOST_TIES, 2)))
            gap = float(portable.length(*(points[0] - (x, y))))
            if gap * _TIE < least:
                least, ties = gap, []
            ties += [points[:count]] * (gap <= least * _TIE)
            yield _LOOK
        return np.concatenate(ties)

    def _nearest_within(self, max_cost: float) -> Steps:
        """The point nearest any goal that a path of at most this length leads to. It is seen from the last bend."""
        yield from self._search(NO_POINTS, self._options.bound)
        surface = self.snapshot.tables.surface
        corners, left = surface.corners, max_cost - self._searcher.lengths()
        nodes = np.flatnonzero(left >= 0)
        xs, ys = (np.append(corners[name], at)[nodes] for name, at in zip("xy", self._start, strict=True))
        best, least = self._start, math.inf
        for goal in self._goals.tolist():
            own, gap = self._start, float(portable.length(*np.subtract(self._start, goal)))
            at_least = portable.length(xs - goal[0], ys - goal[1]) - left[nodes] / surface.state["cheapest"]
            yield _LOOK + len(nodes) // 8
            for index in at_least.argsort(kind="stable"):
                if at_least[index] > min(gap, least) * _TIE:
                    break
                point = self._searcher.ask(approach, int(nodes[index]), float(left[nodes[index]]), *goal)
                if lead_over(*point, *own, *goal) > surface.tolerance * min(gap, span_of(surface)):
                    own, gap = point, float(portable.length(*np.subtract(point, goal)))
                yield _LOOK
            if gap * _TIE < least:
                best, least = own, gap
        return np.array([best])
