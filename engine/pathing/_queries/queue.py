"""Searches spread over frames."""

import heapq
import itertools
import math
import threading
from collections.abc import Iterable
from typing import Any, Generic, NoReturn

from .._core import checks
from .._core.results import Path
from .._core.types import Integer, Node, NodeLike, Number
from .._maps.base import Map
from .._search.accelerator import Allowance
from .backend import Job, Started
from .kinds import backend_for
from .options import Extra, Request


class Ticket(Generic[Node]):
    """A request in a `PathQueue`, which holds the path once it has been found."""

    __slots__ = ("_is_pending", "_path", "_queue")

    def __init__(self, queue: "PathQueue[Node, NodeLike]") -> None:
        self._queue = queue
        self._is_pending = True
        self._path: Path[Node] | None = None

    @property
    def done(self) -> bool:
        """Whether the path has been delivered."""
        return self._path is not None

    @property
    def cancelled(self) -> bool:
        """Whether the request has been cancelled. A cancelled ticket is never done."""
        return not self._is_pending and self._path is None

    @property
    def path(self) -> Path[Node] | None:
        """The `Path`, or None until the ticket is done.

        It is the cheapest on the map as it was on delivery, unless the request had `allow_stale`.
        """
        return self._path

    def cancel(self) -> None:
        """Withdraw the request, so that it is never done. This does nothing if it is done already."""
        self._queue._close(self, None)

    def __repr__(self) -> str:
        return f"<Ticket {self._path if self.done else 'cancelled' if self.cancelled else 'pending'}>"


class PathQueue(Generic[Node, NodeLike]):
    """A queue that spreads searches over frames, so that they never take more than you allow.

    Call `request` for each path, and `update` once a frame. `len(queue)` is the number of requests that wait. However
    many there are, the queue allocates three sets of search arrays and one copy of the map.

    Args:
        grid: The map to search.
    """

    def __init__(self, grid: Map[Node, NodeLike]) -> None:
        self._backend = backend_for(grid, budgeted=True)
        self._lock = threading.RLock()
        # Requests that edits have set back wait in the second line. The two lines share the budget equally.
        self._lines: tuple[list[tuple[int, float, int, Ticket]], ...] = ([], [])
        self._lead = 0  # How many more expansions the first line has had than the second
        self._serials = itertools.count()
        self._pending: dict[Ticket[Node], Job] = {}  # Each is in a line, wherever an interrupt lands.
        self._started: Started = {}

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
        """Ask for a path from `start` to `goal`, and return a `Ticket` that will hold it.

        The options of `Pathfinder.find` apply here too.

        Args:
            priority: Higher priorities are served first, and equal ones in the order asked.
            allow_stale: Keep edits from holding up the search. The path can still be walked on delivery, and is the
                cheapest for the map at some moment since the request.
        """
        options = self._backend.options(blocked, partial, max_cost, extra, within, stop_at).packed()
        return self._enqueue(self._backend.request(start, goal, True, options), priority, allow_stale, False)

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
        """Ask for the cheapest path to any of `goals`, and return a `Ticket`. The options are those of `request`."""
        options = self._backend.options(blocked, partial, max_cost, extra, within, stop_at).packed()
        return self._enqueue(self._backend.request(start, goals, False, options), priority, allow_stale, True)

    def _enqueue(self, request: Request, priority: object, allow_stale: object, wants_goal_index: bool) -> Ticket[Node]:
        ticket = Ticket(self)
        job = Job(
            request, checks.flag(allow_stale, "allow_stale"), -checks.number(priority, "priority"), wants_goal_index
        )
        with self._lock:
            heapq.heappush(self._lines[0], (0, job.rank, next(self._serials), ticket))
            self._pending[ticket] = job
        return ticket

    def update(self, *, ms: float | None = None, expansions: int | None = None) -> list[Ticket[Node]]:
        """Search until the queue is empty or the budget is spent, and return the tickets that were finished.

        Any budget above zero makes progress. If you give both kinds, the first to run out ends the call.

        After edits, repairs of the map's tables count against the budget and pause with it. Searches do without the
        jumps, landmarks or hierarchy until those are repaired. These are the exceptions to the budget:

        - Each call may do some thousands of expansions' worth of repair for free, and more while edits outrun it. After
          an edit, up to 4,096 expansions of a short search are done again for free.
        - A query of the hierarchy is charged as some hundreds of expansions, and is never split. Nor is writing out a
          path.
        - Repair of the hierarchy rests if edits outrun it. Building it afresh, or cutting afresh a part of over 16,384
          cells, is left to the next long `find` or to `prepare`. It takes thousands of edits to need that.
        - Edits of edges are taken in with no pause, in a time that grows with their number. Replacing a step that is
          cheaper than walking measures all such steps again. Closing or opening an edge of a graph works out again
          which nodes are connected.
        - If an `allow_stale` path has been walled off by the time that it is found, eight times running, the search is
          run with no pause.

        Args:
            ms: The budget in milliseconds.
            expansions: The budget in cells expanded, which gives the same results on every machine.
        """
        if ms is None and expansions is None:
            raise TypeError("update() needs a budget: ms=... or expansions=...")
        seconds = math.inf if ms is None else checks.number(ms, "ms", 0) / 1000
        most = math.inf if expansions is None else min(checks.integer(expansions, "expansions", 0), 2**62)
        budget = Allowance(most, seconds)
        finished: list[Ticket[Node]] = []
        shortest = budget.slice() // 2  # Each slice costs some Python, so they do not dwindle with the time left.
        if ms == 0 or expansions == 0:
            return finished
        if not self._backend.repair(budget, bool(self._pending)) or not self._pending:
            return finished
        with self._backend.hold() as snapshot, self._lock:
            while self._pending:
                self._serve(snapshot, budget, shortest, finished)
                if budget.is_spent:
                    break
        return finished

    def _serve(self, snapshot: Any, budget: Allowance, shortest: int, finished: list[Ticket[Node]]) -> None:
        """Run one slice of the request whose turn it is, and charge the budget at least one expansion for it."""
        for line in self._lines:
            while line and not self._is_live(line[0]):
                heapq.heappop(line)
        is_shared = all(self._lines)
        is_second = self._lead > 0 if is_shared else not self._lines[0]
        ticket = self._lines[is_second][0][-1]
        job = self._pending[ticket]
        # It is out of `_started` while it runs, so that after an interrupt it starts afresh.
        progress = self._backend.serve(job, self._started.pop(job, None), self._started)
        restarts = progress.restarts
        try:
            used = max(progress.advance(snapshot, max(budget.slice(0.5 if is_shared else 1, shortest), 1)), 1)
        except ValueError:  # It is past a limit, and would hold up the rest for ever.
            self._close(ticket, None)
            raise
        self._lead = self._lead + (-used if is_second else used) if is_shared else 0
        job.spent, budget.left = job.spent + used, budget.left - used
        if progress.path is not None:
            if job.wants_goal_index and progress.path:
                progress.path.goal_index = self._backend.goal_index(job.request, progress.path)
            self._close(ticket, progress.path)
            finished.append(ticket)
            return
        self._started[job] = progress
        if progress.is_disturbed and (
            not is_second or progress.restarts > restarts or job.spent > self._backend.size << job.rounds
        ):
            heapq.heappush(self._lines[1], (job.rounds + 1, job.rank, next(self._serials), ticket))
            job.rounds, job.spent = job.rounds + 1, 0

    def _is_live(self, entry: tuple[int, float, int, Ticket]) -> bool:
        return (job := self._pending.get(entry[-1])) is not None and job.rounds <= entry[0]

    def _close(self, ticket: Ticket, path: Path[Node] | None) -> None:
        with self._lock:
            if (job := self._pending.pop(ticket, None)) is None:
                return
            self._started.pop(job, None)
            ticket._is_pending, ticket._path = False, path
            if path is None and sum(map(len, self._lines)) > 2 * len(self._pending) + 64:
                self._lines = tuple(sorted(filter(self._is_live, line)) for line in self._lines)

    def __len__(self) -> int:
        return len(self._pending)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a PathQueue and its tickets cannot be saved or copied; make its requests again after loading")
