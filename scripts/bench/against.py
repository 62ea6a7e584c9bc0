"""`--against COMMIT`: the same calls on two versions of the library, which take turns."""

import itertools
from collections.abc import Callable
from concurrent.futures import Executor
from statistics import geometric_mean
from typing import Any

import numpy as np

from engine import pathing

from . import generate, library, older
from .catalog import is_noisy
from .harness import Bench, repeat_seconds
from .older import compile_times
from .report import Cell, times
from .timing import Job, time_jobs
from .workload import Workload, five_step_queries, pick

Race = Callable[[Workload], Job]

_STAGES = (
    "The first path",
    "A path, an edit, `blocked=`, `find_nearest`, `reachable` and a flow field",
    "`warm_up()`",
)
_COMPILE_TARGETS = (1.7, 2.5, 2.5)  # Against the first release
HIERARCHY_RACE = "`find`, terrain, hierarchy"
_FIRST_RELEASE = "0586189"


def _finder(work: Workload, *, prepared: bool = False, method: Any = "auto", **options: Any) -> Any:
    grid = (pathing.HexGrid if "layout" in options else pathing.Grid)(work.costs, **options)
    if prepared:
        grid.prepare()
    return pathing.Pathfinder(grid, method=method)


def _find(change: Callable[[Workload], Workload] = lambda work: work, **options: Any) -> Race:
    return lambda work: library.find_job(_finder(change(work), **options), change(work).pairs())


def _terrain(work: Workload) -> Workload:
    return work.sample(len(work) // 8 + 1).but(costs=generate.patches(work.costs))


def _batch(work: Workload) -> Job:
    return library.batch_job(_finder(work, prepared=True), work, threads=1)


def _hierarchy(work: Workload) -> Job:
    """The job that queries a hierarchy on terrain. It is not among `RACES`, because an older version may lack it."""
    return library.hierarchy(work.but(costs=generate.patches(work.costs)))


def _blocked(work: Workload) -> Job:
    blocked = pick(~work.walls, 10, np.random.default_rng(0))
    return library.find_job(_finder(work), work.sample(len(work) // 4 + 1).pairs(), blocked=blocked)


def _partial(work: Workload) -> Job:
    goals = pick(work.walls, len(work), np.random.default_rng(0))
    return library.find_job(_finder(work), work.but(goals=goals).pairs(), partial=True)


def _range(work: Workload) -> Job:
    return Job(_finder(work).reachable, [(start, 8) for start, _ in work.pairs()])


def _flow(work: Workload) -> Job:
    grid = pathing.Grid(generate.patches(work.costs))
    return Job(pathing.FlowField, [(grid, goal) for _, goal in work.sample(2).pairs()])


def _edit(work: Workload) -> Job:
    finder = _finder(work)

    def toggle(cost: float, start: tuple[int, int], goal: tuple[int, int]) -> Any:
        finder.grid.set_cost((start[0] + 2, start[1] + 1), cost)
        return finder.find(start, goal)

    return Job(toggle, [(cost, *pair) for pair in _short(work).pairs() for cost in (0.0, 1.0)])


def _short(work: Workload) -> Workload:
    return five_step_queries(work.name, work.costs, 100)


def _queue(work: Workload) -> Job:
    queue = pathing.PathQueue(pathing.Grid(work.costs))
    return Job(lambda *pair: (queue.request(*pair), queue.update(ms=1000)), work.pairs())


def _crowd(work: Workload) -> Job:
    grid, cells = pathing.Grid(work.costs), pick(~work.walls, 1000, np.random.default_rng(0))

    def march() -> None:
        crowd = pathing.Crowd(grid)
        crowd.move_to(crowd.add(np.unique(cells[:500], axis=0)), cells[-1])
        for _ in range(50):
            crowd.step()

    return Job(march)


def _roads(work: Workload) -> Job:
    edges, costs, positions = generate.roads(work.costs.shape[0] // 2)
    pairs = np.random.default_rng(0).integers(len(positions), size=(len(work) // 8 + 1, 2)).tolist()
    return library.find_job(pathing.Pathfinder(pathing.Graph(edges, costs, positions=positions)), pairs)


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


_TURNS = 15
_job: list[Job] = []  # In each version's process: the job that it is timing.


def _set_up(name: str, work: Workload) -> tuple[int, Any]:
    """Make a race's job and run one pass, which leaves nothing to compile. Returns its number of calls and costs."""
    _job[:] = [job := (RACES.get(name) or _hierarchy)(work)]
    results = list(itertools.starmap(job.call, job.arguments))
    return len(results), job.costs(results) if job.costs else []


def _take_turn(seconds: float) -> float:
    return time_jobs({"": _job[0]}, seconds)[""].seconds


def race(bench: Bench, versions: list[Executor], name: str, work: Workload) -> list[float]:
    """Each version's microseconds for a call. Turns are compared in pairs, so that the machine's drift cancels."""
    (calls, expected), (_, costs) = (version.submit(_set_up, name, work).result() for version in versions)
    bench.report.check(name, work.name, costs, expected)
    seconds = repeat_seconds(bench.queries) / _TURNS / 2
    turns = [[version.submit(_take_turn, seconds).result() for version in versions] for _ in range(_TURNS)]
    before, now = 1e6 * np.array(turns).T / calls
    return [float(np.median(before)), float(np.median(before) * np.median(now / before))]


def run(bench: Bench, commit: str, archive: bytes) -> None:
    with older.unpacked(archive) as folder:
        with older.process_for(folder) as before, older.process_for(older.ROOT) as now:
            _searches(bench, [before, now])
        _compiling(bench, [compile_times(root) for root in (folder, older.ROOT)], commit.startswith(_FIRST_RELEASE))


def _searches(bench: Bench, versions: list[Executor]) -> None:
    works = [work.sample(4 * bench.queries) for work in bench.maps.reference if not is_noisy(work)]
    rows: list[list[Cell]] = []
    for name in RACES:
        each = [race(bench, versions, name, work) for work in works[: bench.size(len(works), 1)]]
        then, now = map(geometric_mean, zip(*each, strict=True))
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
