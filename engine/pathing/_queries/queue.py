"""Searches spread over frames."""

import dataclasses
import heapq
import itertools
import math
import threading
import time
from collections.abc import Iterable
from typing import Any, Generic, NoReturn

from .._core import checks
from .._core.results import Path
from .._core.types import Integer, Node, NodeLike, Number, one_node
from .._maps.base import Map, space_of
from .._search.accelerator import Allowance
from .._search.lease import ReadLease
from .._search.snapshot import Snapshot
from .frozen import FrozenSolver
from .options import Extra, Request, options_of
from .sliced import SlicedSolver

_WORKSPACES = 3  # So that an urgent request can interrupt a long search without undoing it.
_SLOW_EXPANSION = 4e-7  # Seconds. A slice is as long as would use up the time left at this pace.
_SLICES = (32, 1 << 16)
_FREE_REPAIR = 2048  # Expansions' worth in each update, so that a few edits never use up a small budget
_GRACE_STEP = 256  # What that rises by in each update for as long as edits keep the tables from being ready


class Ticket(Generic[Node]):
    """A request in a `PathQueue`."""

    __slots__ = ("_is_pending", "_path", "_queue")

    def __init__(self, queue: "PathQueue[Node, NodeLike]") -> None:
        self._queue = queue
        self._is_pending = True
        self._path: Path[Node] | None = None

    @property
    def done(self) -> bool:
        """Has the path been delivered?"""
        return self._path is not None

    @property
    def cancelled(self) -> bool:
        return not self._is_pending and self._path is None

    @property
    def path(self) -> Path[Node] | None:
        """The cheapest path on the map as it was on delivery, unless it may be stale; None until then."""
        return self._path

    def cancel(self) -> None:
        """Withdraw the request, so that it is never done. This does nothing once it is."""
        self._queue._close(self, None)

    def __repr__(self) -> str:
        return f"<Ticket {self._path if self.done else 'cancelled' if self.cancelled else 'pending'}>"


class _Budget:
    def __init__(self, seconds: float, expansions: float) -> None:
        self.deadline, self.left = time.perf_counter() + seconds, expansions

    def __bool__(self) -> bool:
        return self.left > 0 and time.perf_counter() < self.deadline

    def part(self, share: float) -> "_Budget":
        return _Budget((self.deadline - time.perf_counter()) * share, self.left * share)

    def slice(self) -> int:
        by_clock = (self.deadline - time.perf_counter()) / _SLOW_EXPANSION
        return math.ceil(min(self.left, max(by_clock, _SLICES[0]), _SLICES[1]))


@dataclasses.dataclass
class _Job:
    request: Request
    allows_stale: bool
    rank: float
    rounds: int = 0  # The times that edits have sent it to the back of the line
    spent: int = 0  # Since then


class PathQueue(Generic[Node, NodeLike]):
    """Serves any number of requests under one budget a frame. `len(queue)` is the number pending."""

    def __init__(self, grid: Map[Node, NodeLike]) -> None:
        self._search_space = space_of(grid)
        self._tables = tables = self._search_space.tables
        with tables.lock:
            self._mirror = self._search_space.mirror(snapshot := tables.fresh())
            self._lease = ReadLease(tables, accelerated=False)
        for searcher in map(self._lease.searcher, range(_WORKSPACES)):
            if snapshot.hierarchy is not None:
                searcher.scratch_for(snapshot.hierarchy)
        self._lock = threading.RLock()
        # Requests that edits have set back wait in the second line. The two lines share the budget equally.
        self._lines: tuple[list[tuple[int, float, int, Ticket]], ...] = ([], [])
        self._lead = 0  # How much more the first has had
        self._grace, self._left_behind = _FREE_REPAIR, -1  # The version whose repair an update left unfinished
        self._serials = itertools.count()
        self._pending: dict[Ticket[Node], _Job] = {}  # Each is in a line, wherever an interrupt lands.
        self._started: dict[Ticket, SlicedSolver | FrozenSolver] = {}  # The one served last comes last.

    def request(
        self,
        start: NodeLike,
        goal: NodeLike,
        priority: Number = 0,
        *,
        blocked: NodeLike | Iterable[NodeLike] | None = None,
        partial: bool = False,
        max_cost: Number | None = None,
        extra: Extra[Node] | None = None,
        within: Integer = 0,
        stop_at: NodeLike | Iterable[NodeLike] | None = None,
        allow_stale: bool = False,
    ) -> Ticket[Node]:
        """Ask for a path. Higher priorities are served first, and equal ones in order. Options are as for `find`.

        With `allow_stale`, edits cannot keep the search from finishing: the path can be walked on delivery, and is the
        cheapest for the map at some moment since the request.
        """
        space = self._search_space
        source, target = space.node(start, "start"), space.node(goal, "goal")
        options = options_of(space, blocked, partial, max_cost, extra, within, stop_at)
        return self._enqueue(Request(source, one_node(target), options), priority, allow_stale)

    def request_nearest(
        self,
        start: NodeLike,
        goals: NodeLike | Iterable[NodeLike],
        priority: Number = 0,
        *,
        blocked: NodeLike | Iterable[NodeLike] | None = None,
        partial: bool = False,
        max_cost: Number | None = None,
        extra: Extra[Node] | None = None,
        within: Integer = 0,
        stop_at: NodeLike | Iterable[NodeLike] | None = None,
        allow_stale: bool = False,
    ) -> Ticket[Node]:
        """Ask for the cheapest path to any of `goals`. The rest is as for `request`."""
        space = self._search_space
        source, targets = space.node(start, "start"), space.nodes(goals, "goals")
        options = options_of(space, blocked, partial, max_cost, extra, within, stop_at)
        return self._enqueue(Request(source, targets, options), priority, allow_stale)

    def _enqueue(self, request: Request, priority: object, allow_stale: object) -> Ticket[Node]:
        ticket = Ticket(self)
        job = _Job(request, checks.flag(allow_stale, "allow_stale"), -checks.number(priority, "priority"))
        with self._lock:
            heapq.heappush(self._lines[0], (0, job.rank, next(self._serials), ticket))
            self._pending[ticket] = job
        return ticket

    def update(self, *, ms: float | None = None, expansions: int | None = None) -> list[Ticket[Node]]:
        """Search until the queue is empty or the budget is spent, and return the tickets that were finished.

        Give the budget in milliseconds, or in expansions to get the same results on every machine. With both, the
        first to run out ends the call. It also covers repairing the map's tables after edits. Any budget above zero
        makes some progress.
        """
        if ms is None and expansions is None:
            raise TypeError("update() needs a budget: ms=... or expansions=...")
        seconds = math.inf if ms is None else checks.number(ms, "ms", 0) / 1000
        most = math.inf if expansions is None else min(checks.integer(expansions, "expansions", 0), 2**62)
        budget = _Budget(seconds, most)
        finished: list[Ticket[Node]] = []
        if ms == 0 or expansions == 0:
            return finished
        with self._tables.lock:
            if not self._repair(budget) or not self._pending:
                return finished
        with self._lease.hold() as snapshot, self._lock:
            while self._pending:
                budget.left -= self._serve(snapshot, max(budget.slice(), 1), finished)
                if not budget:
                    break
        return finished

    def _repair(self, budget: _Budget) -> bool:
        """Searches must wait for the plain tables. They can do without the rest, which get half of what is left."""
        tables = self._tables
        is_ready = tables.catch_up(Allowance(self._grace), accelerators=True)
        while not is_ready and budget:
            allowance = Allowance(given := budget.slice())
            is_ready = tables.catch_up(allowance, accelerators=False)
            budget.left -= given - allowance.left
        if not is_ready:
            if self._left_behind not in (-1, tables.version):  # Edits may be coming faster than they are repaired.
                self._grace += _GRACE_STEP
            self._left_behind = tables.version
            return False
        self._grace, self._left_behind = max(self._grace - _GRACE_STEP // 4, _FREE_REPAIR), -1
        share = budget.part(0.5 if self._pending else 1)
        while not tables.is_accelerated and share:
            allowance = Allowance(given := share.slice())
            tables.catch_up(allowance, accelerators=True)
            used = given - max(allowance.left, 0)  # What its last step overdraws must not starve the searches.
            share.left, budget.left = share.left - used, budget.left - used
            if allowance.left > 0:
                break
        return True

    def _serve(self, snapshot: Snapshot, budget: int, finished: list[Ticket[Node]]) -> int:
        """Give the request whose turn it is one slice, and return its charge, which is never nothing."""
        for line in self._lines:
            while line and not self._is_live(line[0]):
                heapq.heappop(line)
        is_shared = all(self._lines)
        is_second = self._lead > 0 if is_shared else not self._lines[0]
        ticket = self._lines[is_second][0][-1]
        job = self._pending[ticket]
        solver = self._solver_for(ticket, job, snapshot)
        restarts, used = solver.restarts, max(solver.advance(snapshot, -(-budget // (1 + is_shared))), 1)
        self._lead = self._lead + (-used if is_second else used) if is_shared else 0
        job.spent += used
        if solver.path is not None:
            self._close(ticket, solver.path)
            finished.append(ticket)
            return used
        self._started[ticket] = solver
        has_had_its_turn = solver.restarts > restarts or job.spent > self._search_space.size << job.rounds
        if solver.is_disturbed and (has_had_its_turn or not is_second):
            heapq.heappush(self._lines[1], (job.rounds + 1, job.rank, next(self._serials), ticket))
            job.rounds, job.spent = job.rounds + 1, 0
        return used

    def _is_live(self, entry: tuple[int, float, int, Ticket]) -> bool:
        return (job := self._pending.get(entry[-1])) is not None and job.rounds <= entry[0]

    def _solver_for(self, ticket: Ticket, job: _Job, snapshot: Snapshot) -> SlicedSolver | FrozenSolver:
        """It is out of `_started` while it runs, so that after an interrupt it starts afresh."""
        solver = self._started.pop(ticket, None)
        could_freeze = solver is None or (isinstance(solver, SlicedSolver) and solver.is_disturbed)
        if job.allows_stale and could_freeze and self._free_mirror(job):
            return FrozenSolver(self._search_space, self._mirror, self._idle(), job.request)
        return solver or SlicedSolver(self._search_space, snapshot, self._idle(), job.request)

    def _free_mirror(self, job: _Job) -> bool:
        """A request that edits have set back may take it from a less urgent one."""
        for ticket, solver in self._started.items():
            if isinstance(solver, FrozenSolver):
                if is_taken := job.rounds > 0 and job.rank < self._pending[ticket].rank:
                    del self._started[ticket]
                return is_taken
        return True

    def _idle(self) -> Any:
        """A free workspace. If there is none, the search that has waited longest loses its progress."""
        if len(self._started) == _WORKSPACES:
            del self._started[next(iter(self._started))]
        taken = [solver.searcher for solver in self._started.values()]
        return next(searcher for searcher in map(self._lease.searcher, range(_WORKSPACES)) if searcher not in taken)

    def _close(self, ticket: Ticket, path: Path[Node] | None) -> None:
        with self._lock:
            if self._pending.pop(ticket, None) is None:
                return
            self._started.pop(ticket, None)
            ticket._is_pending, ticket._path = False, path
            if path is None and sum(map(len, self._lines)) > 2 * len(self._pending) + 64:
                self._lines = tuple(sorted(filter(self._is_live, line)) for line in self._lines)

    def __len__(self) -> int:
        return len(self._pending)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a PathQueue and its tickets cannot be saved or copied; make its requests again after loading")
