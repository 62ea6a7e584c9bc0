"""`--against COMMIT`: the same calls on two versions of the library, taking turns in one process."""

from collections.abc import Callable
from statistics import geometric_mean
from typing import Any

import numpy as np

from engine import pathing

from . import generate, library, older
from .harness import Bench
from .older import compile_times
from .report import Cell, times
from .timing import Job
from .workload import Workload, five_step_queries, pick

Race = Callable[[Any, Workload], Job]  # Takes a version of the library.

_STAGES = (
    "The first path",
    "A path, an edit, `blocked=`, `find_nearest`, `reachable` and a flow field",
    "`warm_up()`",
)
_COMPILE_TARGETS = (1.7, 2.5, 2.5)  # Against the first release
_FIRST_RELEASE = "0586189"


def _finder(version: Any, work: Workload, *, prepared: bool = False, method: str = "auto", **options: Any) -> Any:
    grid = (version.HexGrid if "layout" in options else version.Grid)(work.costs, **options)
    if prepared:
        grid.prepare()
    return version.Pathfinder(grid, method=method)


def _find(change: Callable[[Workload], Workload] = lambda work: work, **options: Any) -> Race:
    return lambda version, work: library.find_job(_finder(version, change(work), **options), change(work).pairs())


def _terrain(work: Workload) -> Workload:
    return work.sample(len(work) // 8 + 1).but(costs=generate.patches(work.costs))


def _batch(version: Any, work: Workload) -> Job:
    return library.batch_job(_finder(version, work, prepared=True), work, threads=1)


def _blocked(version: Any, work: Workload) -> Job:
    blocked = pick(~work.walls, 10, np.random.default_rng(0))
    return library.find_job(_finder(version, work), work.sample(len(work) // 4 + 1).pairs(), blocked=blocked)


def _partial(version: Any, work: Workload) -> Job:
    goals = pick(work.walls, len(work), np.random.default_rng(0))
    return library.find_job(_finder(version, work), work.but(goals=goals).pairs(), partial=True)


def _range(version: Any, work: Workload) -> Job:
    return Job(_finder(version, work).reachable, [(start, 8) for start, _ in work.pairs()])


def _flow(version: Any, work: Workload) -> Job:
    grid = version.Grid(generate.patches(work.costs))
    return Job(version.FlowField, [(grid, goal) for _, goal in work.sample(2).pairs()])


def _edit(version: Any, work: Workload) -> Job:
    finder = _finder(version, work)

    def toggle(cost: float, start: tuple[int, int], goal: tuple[int, int]) -> Any:
        finder.grid.set_cost((start[0] + 2, start[1] + 1), cost)
        return finder.find(start, goal)

    return Job(toggle, [(cost, *pair) for pair in _short(work).pairs() for cost in (0.0, 1.0)])


def _short(work: Workload) -> Workload:
    return five_step_queries(work.name, work.costs, 100)


def _queue(version: Any, work: Workload) -> Job:
    queue = version.PathQueue(version.Grid(work.costs))
    return Job(lambda *pair: (queue.request(*pair), queue.update(ms=1000)), work.pairs())


def _crowd(version: Any, work: Workload) -> Job:
    grid, cells = version.Grid(work.costs), pick(~work.walls, 1000, np.random.default_rng(0))

    def march() -> None:
        crowd = version.Crowd(grid)
        crowd.move_to(crowd.add(np.unique(cells[:500], axis=0)), cells[-1])
        for _ in range(50):
            crowd.step()

    return Job(march)


def _roads(version: Any, work: Workload) -> Job:
    edges, costs, positions = generate.roads(work.costs.shape[0] // 2)
    pairs = np.random.default_rng(0).integers(len(positions), size=(len(work) // 8 + 1, 2)).tolist()
    return library.find_job(version.Pathfinder(version.Graph(edges, costs, positions=positions)), pairs)


RACES: dict[str, Race] = {
    "`find`, one cost, 8-way": _find(),
    "`find`, one cost, 4-way": _find(diagonal="never"),
    "`find`, one cost, prepared": _find(prepared=True),
    "`find_many`, one cost, prepared": _batch,
    "`find`, 5 steps": _find(_short),
    "`find`, terrain": _find(_terrain),
    "`find`, terrain, 4-way, prepared": _find(_terrain, diagonal="never", prepared=True),
    "`find`, terrain, hexes": _find(_terrain, layout="odd-r"),
    "`find`, road graph": _roads,
    "`cells`, one cost": _find(lambda work: work.sample(len(work) // 8 + 1), method="cells"),
    "`classic`, one cost, 4-way": _find(lambda work: work.sample(10), method="classic", diagonal="never"),
    "`blocked`, 10 cells": _blocked,
    "`partial`, to a wall": _partial,
    "`reachable`, 8 steps": _range,
    "A flow field, terrain": _flow,
    "An edit and a short query": _edit,
    "A queued request": _queue,
    "50 ticks of a crowd of 500": _crowd,
}


def run(bench: Bench, commit: str, archive: bytes) -> None:
    with older.imported(archive) as (before, folder):
        _searches(bench, before)
        _compiling(bench, [compile_times(root) for root in (folder, older.ROOT)], commit.startswith(_FIRST_RELEASE))


def _searches(bench: Bench, before: Any) -> None:
    works = [work.sample(4 * bench.queries) for work in bench.maps.reference[:-1] or bench.maps.reference]
    rows: list[list[Cell]] = []
    for name, race in RACES.items():
        each = []
        for work in works[: bench.size(len(works), 1)]:
            jobs = {"before": race(before, work), "now": race(pathing, work)}
            each.append(bench.microseconds(f"{name}, {work.name}", jobs, len(jobs["now"].arguments)))
        then, now = (geometric_mean(row[version] for row in each) for version in ("before", "now"))
        rows.append([name, then, now, times(now / then)])
        bench.report.at_most(name, now / then, 1.05, "× the time before")
    bench.report.table("Geometric means over the maps, for one call.", ["Work", "Before, µs", "Now, µs", "Ratio"], rows)


def _compiling(bench: Bench, seconds: list[list[float]], is_first_release: bool) -> None:
    rows: list[list[Cell]] = []
    for stage, target, then, now in zip(_STAGES, _COMPILE_TARGETS, *seconds, strict=True):
        rows.append([stage, then, now, times(then / now)])
        if is_first_release:
            bench.report.at_least(f"From an empty cache: {stage}", then / now, target, "× as fast")
    caption = "From an empty cache, in processor time since Python started."
    bench.report.table(caption, ["Up to", "Before, s", "Now, s", "Speed-up"], rows)
