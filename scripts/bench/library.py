"""This library as a contender, through its public interface only."""

from typing import Any

from engine.pathing import Grid, Pathfinder

from .timing import Job
from .workload import Workload

MAX_BYTES = 2**33  # For a hierarchy: room for the biggest maps


def grid_of(work: Workload, prepared: bool = False, hierarchy: bool = False) -> Grid:
    grid = Grid(work.costs, diagonal=work.diagonal, diagonal_cost=work.diagonal_cost)
    if prepared:
        grid.prepare()
    if hierarchy:
        grid.prepare(hierarchy=True, max_bytes=MAX_BYTES)
    return grid


def find_job(finder: Pathfinder, pairs: list[tuple[Any, ...]], **options: Any) -> Job:
    """A job that calls `finder.find` for each pair.

    It reads each path's cells inside the timing, so that no work can be put off until after it.
    """

    def find(start: Any, goal: Any) -> Any:
        path = finder.find(start, goal, **options) if options else finder.find(start, goal)
        return path, path.cells

    def find_nodes(start: Any, goal: Any) -> Any:
        path = finder.find(start, goal)
        return path, path.nodes

    on_graph = isinstance(pairs[0][0], int)
    return Job(find_nodes if on_graph else find, pairs, lambda results: [path.cost for path, _ in results])


def auto(work: Workload) -> Job:
    return find_job(Pathfinder(grid_of(work)), work.pairs())


def prepared(work: Workload) -> Job:
    return find_job(Pathfinder(grid_of(work, prepared=True)), work.pairs())


def hierarchy(work: Workload) -> Job:
    return find_job(Pathfinder(grid_of(work, hierarchy=True)), work.pairs())


def cells(work: Workload) -> Job:
    return find_job(Pathfinder(grid_of(work), method="cells"), work.pairs())


def classic(work: Workload) -> Job:
    return find_job(Pathfinder(grid_of(work), method="classic"), work.pairs())


def batch_job(finder: Pathfinder, work: Workload, threads: int) -> Job:
    """All the queries in one `find_many` call, paths included."""
    return Job(lambda: finder.find_many(work.starts, work.goals, threads=threads), costs=lambda got: got[0].costs)


def prepared_batch(work: Workload) -> Job:
    return batch_job(Pathfinder(grid_of(work, prepared=True)), work, threads=1)
