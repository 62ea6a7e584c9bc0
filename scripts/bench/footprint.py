"""What the library costs before its queries are fast: time to build its tables, and memory to hold them."""

import gc
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from time import perf_counter
from typing import NamedTuple

from engine.pathing import Grid, Pathfinder

from .library import grid_of
from .timing import timed
from .workload import Workload


class Startup(NamedTuple):
    """Seconds from an array to the first path, and for `prepare()` and the path after it."""

    first_path: float
    prepare: float


class Footprint(NamedTuple):
    """Bytes a cell: the grid, what `prepare()` adds, and the larger of an `auto` and a `cells` workspace."""

    grid: float
    prepared: float
    workspace: float


class Survey(NamedTuple):
    """The measurements of one map, all from one build, as preparing a huge map takes too long to repeat.

    `finder` is on the prepared grid.
    """

    startup: Startup
    footprint: Footprint
    finder: Pathfinder


def startup(work: Workload, repeats: int) -> Startup:
    """Time building a grid, and then preparing it.

    Each stage ends with a query, so tables built on first use are counted.
    """
    walls, (query,) = work.walls, work.sample(1).pairs()
    runs = []
    for _ in range(repeats):
        began = perf_counter()
        grid = Grid.from_walls(walls)
        finder = Pathfinder(grid)
        finder.find(*query)
        built = perf_counter()
        grid.prepare()
        finder.find(*query)
        runs.append((built - began, perf_counter() - built))
    return Startup(*map(median, zip(*runs, strict=True)))


@contextmanager
def tracing() -> Iterator[None]:
    """Trace memory allocations inside a `with` block.

    numpy and Numba report their arrays to `tracemalloc`. Compile first, or the compiler's memory counts too.
    """
    gc.freeze()  # Spares `held` from scanning the compiler's many objects.
    tracemalloc.start()
    try:
        yield
    finally:
        tracemalloc.stop()
        gc.unfreeze()


def held() -> int:
    """Bytes allocated since tracing began and still in use."""
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def peak() -> int:
    return tracemalloc.get_traced_memory()[1]


def used(finder: Pathfinder, work: Workload) -> Pathfinder:
    """The finder after a query, when anything that it or its grid builds on first use exists."""
    finder.find(*work.sample(1).pairs()[0])
    return finder


def survey(work: Workload) -> Survey:
    """Build and prepare a grid once, and measure the time and memory that this takes.

    A workspace is what a second finder adds; the grid is the rest of what a grid and its first finder hold.
    """
    with tracing():
        began = perf_counter()
        grid = grid_of(work)
        finders = [used(Pathfinder(grid), work)]
        first_path, with_one = perf_counter() - began, held()
        finders.append(used(Pathfinder(grid), work))
        with_two = held()
        finders.append(used(Pathfinder(grid, method="cells"), work))
        with_three = held()
        prepare = timed(grid.prepare) + timed(used, finders[0], work)
        prepared = held() - with_three
    workspace = with_two - with_one
    sizes = with_one - workspace, prepared, max(workspace, with_three - with_two)
    return Survey(Startup(first_path, prepare), Footprint(*(size / work.costs.size for size in sizes)), finders[0])
