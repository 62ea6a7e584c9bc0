"""What a `PathQueue` needs of a kind of map."""

import abc
import contextlib
import dataclasses
import math
import time
from collections.abc import Iterable
from typing import Any, TypeAlias

WORKSPACES = 3  # So that an urgent request can interrupt a long search without undoing it.
ATTEMPTS = 8  # After so many stale paths that could not be walked, a search does not pause.

_SLOW_EXPANSION = 4e-7  # Seconds. A slice is as long as would use up the time left at this pace.
_SLICES = (32, 1 << 16)


class Budget:
    def __init__(self, seconds: float, expansions: float) -> None:
        self.deadline, self.left = time.perf_counter() + seconds, expansions

    def __bool__(self) -> bool:
        return self.left > 0 and time.perf_counter() < self.deadline

    def part(self, share: float) -> "Budget":
        return Budget((self.deadline - time.perf_counter()) * share, self.left * share)

    def slice(self) -> int:
        by_clock = (self.deadline - time.perf_counter()) / _SLOW_EXPANSION
        return math.ceil(min(self.left, max(by_clock, _SLICES[0]), _SLICES[1]))


@dataclasses.dataclass(eq=False)
class Job:
    request: Any
    allows_stale: bool
    rank: float
    rounds: int = 0  # The times that edits have sent it to the back of the line
    spent: int = 0  # Since then


# The solver of each job that is under way; the one served last comes last. A solver has a `searcher`, a `path` that is
# None until it is done, `restarts`, `is_disturbed`, and `advance(snapshot, budget)`, which returns what it used.
Started: TypeAlias = dict[Job, Any]


class Server(abc.ABC):
    @property
    @abc.abstractmethod
    def size(self) -> int:
        """About as many expansions as a flood of the map takes."""

    @abc.abstractmethod
    def read(self, start: Any, goals: Any, is_one: bool, *options: Any) -> Any:
        """Check a request. The options are those of `options_of`."""

    @abc.abstractmethod
    def repair(self, budget: Budget, is_wanted: bool) -> bool:
        """Catch up with edits. True if searches can go on, which they want to if any are pending."""

    @abc.abstractmethod
    def hold(self) -> contextlib.AbstractContextManager[Any]:
        """A snapshot to search."""

    @abc.abstractmethod
    def solver_for(self, job: Job, started: Started, snapshot: Any) -> Any:
        """It is out of `started` while it runs, so that after an interrupt it starts afresh."""

    @staticmethod
    def idle(started: Started, searchers: Iterable[Any]) -> Any:
        """A free workspace. If there is none, the search that has waited longest loses its progress."""
        if len(started) == WORKSPACES:
            del started[next(iter(started))]
        taken = [solver.searcher for solver in started.values()]
        return next(searcher for searcher in searchers if searcher not in taken)
