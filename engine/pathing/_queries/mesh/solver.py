"""The searches that answer one request on a mesh, run at once or a slice at a time."""

import math
from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np

from ..._core import checks, portable
from ..._core.results import STATUSES, Moves, Path, Status
from ..._core.types import Floats, Point
from ..._maps.mesh.searcher import NO_POINTS, SLICE, MeshSearcher
from ..._maps.mesh.snapshot import MeshSnapshot
from ..._search.calls import call
from ..._search.searcher import Outcome
from ...kernels.mesh.floods import approach
from ...kernels.mesh.locate import list_nearest
from ...kernels.mesh.predicates import lead_over
from ...kernels.search.plan import FOUND, RUNNING, START_BLOCKED

_MOST_TIES = 256
_LOOK = 64  # What a call to a kernel that does not search is worth in expansions
_TIE = 1 + 1e-14

Steps = Generator[int, None, Any]  # Each says what it took in expansions.


class _ByLength:
    def price(self, tails: Any, heads: Any) -> Moves:
        return portable.length(*(heads - tails).T), np.zeros(len(tails), bool)


BY_LENGTH = _ByLength()


class MeshOptions(NamedTuple):
    partial: bool = False
    max_cost: float = math.inf
    bound: float = math.inf


class MeshRequest(NamedTuple):
    start: Point
    goals: Floats
    options: MeshOptions


def mesh_options(blocked: Any, partial: object, max_cost: object, extra: Any, within: Any, stop_at: Any) -> MeshOptions:
    for name, value in {"blocked": blocked, "extra": extra, "stop_at": stop_at}.items():
        if value is not None:
            raise TypeError(f"{name}= works on grids and graphs; on a NavMesh, use add_obstacle()")
    if checks.number(within, "within"):
        raise TypeError("within= works on grids and graphs; on a NavMesh, cut the path short with up_to()")
    most = math.inf if max_cost is None else checks.number(max_cost, "max_cost", 0)
    return MeshOptions(checks.flag(partial, "partial"), most, checks.bound_of(max_cost))


class MeshSolver:
    """One request on one snapshot. `path` is None until it is done."""

    def __init__(self, snapshot: MeshSnapshot, searcher: MeshSearcher, request: MeshRequest) -> None:
        if searcher.snapshot is not snapshot:
            searcher.bind(snapshot)
        self.snapshot = snapshot
        self.path: Path[Point] | None = None
        self._searcher, (self._start, self._goals, self._options) = searcher, request
        self._left, self._work = 0, (0, 0, 0)
        self._steps = self._solve()

    def advance(self, budget: int) -> int:
        """Returns the expansions used."""
        self._left = budget
        try:
            while self._left > 0:
                self._left -= next(self._steps)
        except StopIteration as end:
            status, cost, length = end.value[:3]
            self.path = Path(STATUSES[status], cost, self._searcher.out[:length].copy(), self._work, None, BY_LENGTH)
        return budget - self._left

    def run(self) -> Path[Point]:
        while self.path is None:
            self.advance(SLICE)
        return self.path

    def _solve(self) -> Steps:
        options = self._options
        if not len(self._goals):
            is_seated = self.snapshot.walkable_shares(np.array([self._start * 2]))[0] > 0
            return Outcome(Status.NO_PATH if is_seated else START_BLOCKED)
        outcome = yield from self._search(self._goals, options.bound)
        if outcome.status in (FOUND, START_BLOCKED) or not options.partial:
            return outcome
        if outcome.status != Status.TOO_FAR:
            outcome = yield from self._search((yield from self._nearest_points()), options.bound)
        if outcome.status != FOUND:
            outcome = yield from self._search((yield from self._nearest_within(options.max_cost)), math.inf)
        return outcome._replace(status=Status.PARTIAL) if outcome.status == FOUND else outcome

    def _search(self, goals: Floats, bound: float) -> Steps:
        outcome, charged = self._searcher.begin(self._start, goals, bound, max(self._left, 1)), 0
        while outcome.status == RUNNING:
            yield max(outcome.expanded - charged, 1)
            outcome, charged = self._searcher.advance(self._left), outcome.expanded
        self._left -= outcome.expanded - charged
        expanded, visited, iterations = self._work
        self._work = (expanded + outcome.expanded, visited + outcome.visited, iterations + outcome.iterations)
        return outcome

    def _nearest_points(self) -> Steps:
        """After a search: the points nearest any goal that the start leads to."""
        source, least = self._searcher.plan.source, math.inf
        ties: list[Floats] = []
        seats = source.seats[: source.trip["seats"][0]]
        for x, y in self._goals.tolist():
            count = call(list_nearest, source.surface, x, y, seats, points := np.empty((_MOST_TIES, 2)))
            gap = float(portable.length(*(points[0] - (x, y))))
            if gap * _TIE < least:
                least, ties = gap, []
            ties += [points[:count]] * (gap <= least * _TIE)
            yield _LOOK
        return np.concatenate(ties)

    def _nearest_within(self, max_cost: float) -> Steps:
        """The point nearest any goal that a path of at most this length leads to. It is seen from the last bend."""
        yield from self._search(NO_POINTS, self._options.bound)
        corners, left = self.snapshot.surface.corners, max_cost - self._searcher.lengths()
        nodes = np.flatnonzero(left >= 0)
        xs, ys = (np.append(corners[name], at)[nodes] for name, at in zip("xy", self._start, strict=True))
        best, least = self._start, math.inf
        for goal in self._goals.tolist():
            own, gap = self._start, float(portable.length(*np.subtract(self._start, goal)))
            at_least = portable.length(xs - goal[0], ys - goal[1]) - left[nodes]
            yield _LOOK + len(nodes) // 8
            for index in at_least.argsort(kind="stable"):
                if at_least[index] > min(gap, least) * _TIE:
                    break
                point = self._searcher.ask(approach, int(nodes[index]), float(left[nodes[index]]), *goal)
                if lead_over(*point, *own, *goal) > self.snapshot.surface.tolerance * min(gap, self.snapshot.span):
                    own, gap = point, float(portable.length(*np.subtract(point, goal)))
                yield _LOOK
            if gap * _TIE < least:
                best, least = own, gap
        return np.array([best])
