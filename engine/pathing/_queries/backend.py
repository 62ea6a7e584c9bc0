"""What the finder, batches and the queue need of a kind of map.

Nothing here says what a place is, or how a map is stored. Snapshots, searchers and the rows of a batch's ends are a
backend's own, and its users only hand them back to it.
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

WORKSPACES = 3  # A queue's, so that an urgent request can interrupt a long search without undoing it

Steps: TypeAlias = Generator[int, None, Any]  # Work that can pause after each step, which says what it took


class Solver(abc.ABC):
    """One request on one snapshot, answered at once or a slice at a time. `path` is None until it is done."""

    def __init__(self, snapshot: Any) -> None:
        self.snapshot, self.spent = snapshot, 0
        self.path: Path[Any] | None = None
        self._left, self._steps = 0, self._solve()

    def advance(self, budget: int) -> int:
        """Work for about so many expansions, and return how many were used. With none, a search is only set up."""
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
        """What a path costs on this snapshot, under the request's options; inf if it cannot be walked."""

    @abc.abstractmethod
    def _solve(self) -> Steps:
        """Find the path and return it. `_left` is what remains of the slice."""


@dataclasses.dataclass(eq=False, slots=True)
class Job:
    """A request in a queue."""

    request: Request
    allows_stale: bool
    rank: float
    has_choice: bool  # Is it from `request_nearest`, so that its path names a goal?
    rounds: int = 0  # The times that edits have sent it to the back of the line
    spent: int = 0  # Since then


class Progress(abc.ABC):
    """A job that is under way, while the map changes between its slices."""

    path: Path[Any] | None = None
    restarts = 0
    is_disturbed = False  # Has an edit made work for it?

    def __init__(self, backend: "Backend", searcher: Any, request: Request) -> None:
        self._backend, self.searcher, self._request = backend, searcher, request
        self._solver: Any = None

    @abc.abstractmethod
    def advance(self, snapshot: Any, budget: int) -> int:
        """Work for about so many expansions on the map as it now is, and return how many were used."""


Started: TypeAlias = dict[Job, Progress]  # The one that was served last comes last.


class Backend(abc.ABC):
    """One user's way into a map, with the memory to search it. That of a queue is `budgeted`."""

    names: Any = None  # The label of each node, if they have any
    no_cells: NDArray[Any]  # The `cells` of an empty path
    prices_at_once = False  # Are the moves of a batch priced as its paths are found, and not by `pricing`?
    size: int  # About as many expansions as a flood of the map takes

    @abc.abstractmethod
    def __init__(self, space: Any, method: Method, *, budgeted: bool = False) -> None: ...

    @abc.abstractmethod
    def options(self, blocked: Any, partial: Any, max_cost: Any, extra: Any, within: Any, stop_at: Any) -> Options:
        """Check a query's options, and refuse those that mean nothing on this map."""

    @abc.abstractmethod
    def request(self, start: Any, goals: Any, is_one: bool, options: Options) -> Request:
        """Check a start, and one goal or any number."""

    @abc.abstractmethod
    def hold(self) -> contextlib.AbstractContextManager[Any]:
        """A snapshot of the map, and the sole use of the searchers, until the block ends."""

    @abc.abstractmethod
    def searchers(self, count: int) -> list[Any]:
        """The backend's own list of them, made at least this long."""

    @abc.abstractmethod
    def solver(self, snapshot: Any, searcher: Any, request: Request) -> Solver:
        """A solver that has done nothing yet."""

    @abc.abstractmethod
    def find(self, start: Any, goal: Any, options: Options | None) -> Path[Any]:
        """What a solver gives for one goal, with as little Python as can be."""

    @abc.abstractmethod
    def find_nearest(self, request: Request) -> Path[Any]:
        """What a solver gives for any number of goals."""

    @abc.abstractmethod
    def goal_index(self, request: Request, path: Path[Any]) -> int:
        """The index of the first goal that a request's route reaches, or of the nearest if the route is partial."""

    @abc.abstractmethod
    def distances(self, sources: Any, targets: Any) -> Floats: ...

    def reachable(self, start: Any, options: Options) -> tuple[Any, Any, Pricing]:
        """The nodes in a range as REACHED, cheapest first; their cells; and what prices the moves among them."""
        raise TypeError("reachable() does not work on a NavMesh")

    def handle(self) -> Any:
        """What `jit.route` needs in order to search the map, or None if it cannot."""
        return None

    # Batches

    @abc.abstractmethod
    def pairs(self, starts: Any, goals: Any) -> NDArray[Any]:
        """Check the ends of a batch, and return a row for each query."""

    @abc.abstractmethod
    def answer(
        self, snapshot: Any, ends: Any, options: Options, batch: SharedBatch, searcher: Any, chunks: Iterable[range]
    ) -> Iterator[int]:
        """Answer some ranges of a batch's rows on one thread. After each slice, say how many more are finished."""

    @abc.abstractmethod
    def pricing(self, snapshot: Any, options: Options, cells: Any) -> Pricing:
        """What prices the moves of a batch's paths, which pass over these cells."""

    @abc.abstractmethod
    def export(self) -> tuple[Any, Callable[[], Any]]:
        """A snapshot, and a function to pickle, which makes a `space` that gives the same paths."""

    # The queue

    def repair(self, budget: Allowance, is_wanted: bool) -> bool:
        """Catch up with edits. True if searches can go on, which they want to if any are pending."""
        return True

    @abc.abstractmethod
    def serve(self, job: Job, progress: Progress | None, started: Started) -> Progress:
        """What is to have a job's next slice: its `progress` so far, which is not in `started`, or a new one."""

    def idle(self, started: Started) -> Any:
        """A free searcher. If there is none, the job that has waited longest loses its progress."""
        if not started:
            return self.searchers(1)[0]
        if len(started) == WORKSPACES:
            del started[next(iter(started))]
        taken = [progress.searcher for progress in started.values()]
        return next(searcher for searcher in self.searchers(WORKSPACES) if searcher not in taken)
