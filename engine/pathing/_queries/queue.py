"""Searches spread over frames."""

import heapq
import itertools
import math
import threading
import time
from collections.abc import Iterable
from typing import Any, Generic, NoReturn

from .._core import checks
from .._core.results import Path
from .._core.types import Node, NodeLike, Number, one_node
from .._maps.base import Map, space_of
from .._search.lease import ReadLease
from .._search.snapshot import Snapshot
from .options import Request, options_of
from .sliced import SlicedSolver

_WORKSPACES = 3  # So that an urgent request can interrupt a long search without undoing it.
_SLOW_EXPANSION = 2.5e-7  # Seconds. A slice is as long as would use up the time left at this pace.
_SLICES = (32, 1 << 16)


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
        """The cheapest path on the map as it was on delivery; None until then."""
        return self._path

    def cancel(self) -> None:
        """Withdraw the request, so that it is never done. This does nothing once it is."""
        self._queue._close(self, None)

    def __repr__(self) -> str:
        return f"<Ticket {self._path if self.done else 'cancelled' if self.cancelled else 'pending'}>"


class PathQueue(Generic[Node, NodeLike]):
    """Serves any number of requests under one budget a frame. `len(queue)` is the number pending."""

    def __init__(self, grid: Map[Node, NodeLike]) -> None:
        self._search_space = space_of(grid)
        self._lease = ReadLease(self._search_space.tables)
        self._lock = threading.RLock()
        self._heap: list[tuple[float, int, Ticket]] = []
        self._serials = itertools.count()
        self._pending: dict[Ticket[Node], Request] = {}  # Each is in the heap, wherever an interrupt lands.
        self._started: dict[Ticket, SlicedSolver] = {}  # In rising order of urgency.

    def request(
        self,
        start: NodeLike,
        goal: NodeLike,
        priority: Number = 0,
        *,
        blocked: NodeLike | Iterable[NodeLike] | None = None,
        partial: bool = False,
        max_cost: Number | None = None,
    ) -> Ticket[Node]:
        """Ask for a path. Higher priorities are served first, and equal ones in order. Options are as for `find`."""
        space = self._search_space
        source, target = space.node(start, "start"), space.node(goal, "goal")
        ticket, request = Ticket(self), Request(source, one_node(target), options_of(space, blocked, partial, max_cost))
        rank = -checks.number(priority, "priority")
        with self._lock:
            heapq.heappush(self._heap, (rank, next(self._serials), ticket))
            self._pending[ticket] = request
        return ticket

    def update(self, *, ms: float | None = None, expansions: int | None = None) -> list[Ticket[Node]]:
        """Search until the queue is empty or the budget is spent, and return the tickets that were finished.

        Give the budget in milliseconds, or in expansions to get the same results on every machine. With both, the
        first to run out ends the call. Any budget above zero makes some progress.
        """
        if ms is None and expansions is None:
            raise TypeError("update() needs a budget: ms=... or expansions=...")
        deadline = time.perf_counter() + (math.inf if ms is None else checks.number(ms, "ms", 0) / 1000)
        left = math.inf if expansions is None else checks.integer(expansions, "expansions", 0)
        finished: list[Ticket[Node]] = []
        if ms == 0 or not self._pending:
            return finished
        with self._lease.hold() as snapshot, self._lock:
            while self._pending and left > 0:
                by_clock = min(max((deadline - time.perf_counter()) / _SLOW_EXPANSION, _SLICES[0]), _SLICES[1])
                left -= self._serve(snapshot, int(min(left, by_clock)), finished)
                if time.perf_counter() >= deadline:
                    break
        return finished

    def _serve(self, snapshot: Snapshot, budget: int, finished: list[Ticket[Node]]) -> int:
        """Give the most urgent request one slice, and return its charge, which is never nothing."""
        while self._heap[0][2] not in self._pending:
            heapq.heappop(self._heap)
        ticket = self._heap[0][2]
        request = self._pending[ticket]
        # It is out of `_started` while it runs, so that after an interrupt it starts afresh.
        solver = self._started.pop(ticket, None) or SlicedSolver(self._search_space, snapshot, self._idle(), request)
        used = solver.advance(snapshot, budget)
        if solver.path is None:
            self._started[ticket] = solver
        else:
            self._close(ticket, solver.path)
            finished.append(ticket)
        return max(used, 1)

    def _idle(self) -> Any:
        """A free workspace. If there is none, the least urgent search loses its progress."""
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
            if len(self._heap) > 2 * len(self._pending) + 64:
                self._heap = sorted(entry for entry in self._heap if entry[2] in self._pending)

    def __len__(self) -> int:
        return len(self._pending)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a PathQueue and its tickets cannot be saved or copied; make its requests again after loading")
