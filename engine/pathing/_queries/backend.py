"""`Backend`, the interface through which the finder, batches and the queue use any kind of map.

Nothing here says what a place is, or how a map is stored. A *snapshot* is the map at one version, and a *searcher* is
the memory for one search at a time. Their types are a backend's own, as are the rows of a batch's ends, and its users
only hand them back to it.
"""

import abc
import contextlib
import dataclasses
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeAlias

from numpy.typing import NDArray

from .._core.results import Path, Pricing
from .._core.types import Floats, Method
from .._search.accelerator import Allowance
from ..kernels.routing.arrays import ENDLESS
from .options import Options, Request
from .threads import SharedBatch

WORKSPACES = 3  # A queue has this many searchers, so an urgent request can interrupt a long search without undoing it.

Steps: TypeAlias = Generator[int, None, Any]  # Work that can pause. Each step yields the expansions that it used.


class Solver(abc.ABC):
    """The search for one request on one snapshot, run at once or a slice at a time.

    `path` is None until it is done, and `spent` counts the expansions so far.
    """

    def __init__(self, snapshot: Any) -> None:
        self.snapshot, self.spent = snapshot, 0
        self.path: Path[Any] | None = None
        self._left, self._steps = 0, self._solve()

    def advance(self, budget: int) -> int:
        """Work for about `budget` expansions, and return how many were used. A budget of 0 only sets a search up."""
        self._left = budget
        try:
            while self.path is None:
                used = next(self._steps)
                self._left -= used
                if self._left <= 0:
                    break
        except StopIteration as end:
            self.path = end.value
        self.spent += budget - self._left
        return budget - self._left

    def run(self) -> Path[Any]:
        self.advance(ENDLESS)
        assert self.path is not None
        return self.path

    @abc.abstractmethod
    def cost_now(self, path: Path[Any]) -> float:
        """Return what a path costs on this snapshot, under the request's options, or inf if it cannot be walked.

        The path may come from an older snapshot: the queue calls this to check a result after edits.
        """

    @abc.abstractmethod
    def _solve(self) -> Steps:
        """Search for the path, as a generator that returns a `Path`, which is empty if there is no route.

        `_left` is what remains of the slice. Do about that much work at most, and then yield the number of expansions
        used since the last yield. Work that is never yielded must be taken off `_left` directly.
        """


@dataclasses.dataclass(eq=False, slots=True)
class Job:
    """A request in a queue."""

    request: Request
    allows_stale: bool
    rank: float  # The priority, negated: the least is served first.
    wants_goal_index: bool  # Is it from `request_nearest`, so that its path names a goal?
    rounds: int = 0  # The times that edits have sent it to the back of the line
    spent: int = 0  # The expansions that it has used since it was last sent back


class Progress(abc.ABC):
    """The state of a queued job that is under way. A subclass decides what to do about edits between its slices."""

    path: Path[Any] | None = None
    restarts = 0
    is_disturbed = False  # Has an edit made work for it?

    def __init__(self, backend: "Backend", searcher: Any, request: Request) -> None:
        self._backend, self.searcher, self._request = backend, searcher, request
        self._solver: Any = None

    @abc.abstractmethod
    def advance(self, snapshot: Any, budget: int) -> int:
        """Work for about `budget` expansions, and return how many were used. Set `path` once the job is done.

        `snapshot` is the map as it now is. If edits have made more work, set `is_disturbed`, and count each fresh start
        in `restarts`. The queue reads both to decide whose turn it is.
        """


Started: TypeAlias = dict[Job, Progress]  # The jobs under way, with the most recently served last


class Backend(abc.ABC):
    """The link between one finder or queue and its map. It checks queries, and owns the memory to search for them.

    Each kind of map has a subclass, which `backend_for` chooses.
    """

    names: Any = None  # The label of each node, if they have any
    no_cells: NDArray[Any]  # The `cells` of an empty path
    prices_at_once = False  # Are the moves of a batch priced as its paths are found, and not by `pricing`?
    size: int  # About as many expansions as a flood of the map takes

    @abc.abstractmethod
    def __init__(self, space: Any, method: Method, *, budgeted: bool = False) -> None:
        """Check `method`, and set up to search the map that `space` describes. A queue's backend is `budgeted`."""

    @abc.abstractmethod
    def options(self, blocked: Any, partial: Any, max_cost: Any, extra: Any, within: Any, stop_at: Any) -> Options:
        """Check a user's options for a query, and return `Options`. Raise for any that mean nothing on this map."""

    @abc.abstractmethod
    def request(self, start: Any, goals: Any, is_one: bool, options: Options) -> Request:
        """Check a user's start and goals, and return a `Request`. If `is_one`, `goals` must be a single place."""

    @abc.abstractmethod
    def hold(self) -> contextlib.AbstractContextManager[Any]:
        """Return a context manager that gives a current snapshot of the map.

        Until the block ends, no edit may change that snapshot, and no other thread may use the searchers.
        """

    @abc.abstractmethod
    def searchers(self, count: int) -> list[Any]:
        """Return the backend's list of searchers, after adding to it until it has at least `count`.

        It must be the list itself and not a copy, since a batch takes searchers out while its threads use them.
        """

    @abc.abstractmethod
    def solver(self, snapshot: Any, searcher: Any, request: Request) -> Solver:
        """Return a `Solver` that will answer a request on this snapshot with this searcher. It must not search yet."""

    @abc.abstractmethod
    def find(self, start: Any, goal: Any, options: Options | None) -> Path[Any]:
        """Check a user's start and goal, and return the path between them. `options` is None if there are none.

        The path must be the one that a solver would give. Short queries come this way, so run as little Python as
        possible.
        """

    @abc.abstractmethod
    def find_nearest(self, request: Request) -> Path[Any]:
        """Return the path that a solver would give for a request with any number of goals.

        This takes its own snapshot, as `find` does. The caller fills in the path's `goal_index`.
        """

    @abc.abstractmethod
    def goal_index(self, request: Request, path: Path[Any]) -> int:
        """Return the index of the first goal that a path reaches, or of the nearest goal if the path is partial.

        The path answers `request`, and is not empty.
        """

    @abc.abstractmethod
    def distances(self, sources: Any, targets: Any) -> Floats:
        """Check a user's places, and return the cheapest costs, with a row for each source and inf for no route."""

    def reachable(self, start: Any, options: Options) -> tuple[Any, Any, Pricing]:
        """Check a user's start, and find every node within the options' `max_cost` of it.

        Returns the nodes as REACHED records, cheapest first; their cells; and the pricing of the moves among them.
        """
        raise TypeError("reachable() does not work on a NavMesh")

    def handle(self) -> Any:
        """What `jit.route` needs in order to search the map, or None if it cannot."""
        return None

    # Batches

    @abc.abstractmethod
    def pairs(self, starts: Any, goals: Any) -> NDArray[Any]:
        """Check the starts and goals of a batch, and return an array with a row for each query.

        Either side may be a single place, which pairs with each on the other. Slices of the array may be pickled.
        """

    @abc.abstractmethod
    def answer(
        self, snapshot: Any, ends: Any, options: Options, batch: SharedBatch, searcher: Any, chunks: Iterable[range]
    ) -> Iterator[int]:
        """Answer the rows of `ends` that `chunks` lists, on one thread, and write the results into `batch`.

        This is a generator. After each slice of work, it must yield how many more queries are finished, even if none
        are, so that the batch can report progress or stop. Other threads run it at once, with their own searchers.
        """

    @abc.abstractmethod
    def pricing(self, snapshot: Any, options: Options, cells: Any) -> Pricing:
        """Return the `Pricing` for a batch's paths, which were found on this snapshot and pass over these cells."""

    @abc.abstractmethod
    def export(self) -> tuple[Any, Callable[[], Any]]:
        """Return a snapshot, and a function that can be pickled and sent to a worker in another process.

        The function takes no arguments and makes a `space`. A backend on that must give the same paths as the snapshot.
        """

    # The queue

    def repair(self, budget: Allowance, is_wanted: bool) -> bool:
        """Repair the map's tables after edits, within a budget, and return True if searches can go on.

        `is_wanted` says that requests are waiting, so that some of the budget should be left for them.
        """
        return True

    @abc.abstractmethod
    def serve(self, job: Job, progress: Progress | None, started: Started) -> Progress:
        """Return the `Progress` that is to run a job's next slice: the one that it has, or a new one.

        `progress` is None if the job has none. `started` holds the other jobs that are under way, and `idle(started)`
        gives a searcher for a new one.
        """

    def idle(self, started: Started) -> Any:
        """Return a free searcher. If there is none, the started job that has waited longest loses its progress."""
        if not started:
            return self.searchers(1)[0]
        if len(started) == WORKSPACES:
            del started[next(iter(started))]
        taken = [progress.searcher for progress in started.values()]
        return next(searcher for searcher in self.searchers(WORKSPACES) if searcher not in taken)
