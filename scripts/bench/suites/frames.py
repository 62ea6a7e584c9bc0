"""The worst frame of a queue, and edits that could make one long."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.ndimage import binary_dilation

from engine.pathing import Grid, Pathfinder, PathQueue, warm_up

from .. import generate, library
from ..harness import Bench
from ..report import Cell
from ..timing import Job, collector_paused, processor_time
from ..workload import Floats, Workload, five_step_queries, mainland, pick
from .orders import edits

TITLE = "Worst frames"
BUDGET_MS = 2
_REVEAL = 24


def run(bench: Bench) -> None:
    warm_up("grid")
    with collector_paused():
        _updates(bench)
        _digging(bench)
        _many_goals(bench)
    _gate(bench)
    _links(bench)


def _halves(costs: Floats) -> tuple[Floats, tuple[int, int]]:
    """A wall down the middle, and its only door."""
    costs, middle = costs.copy(), len(costs) // 2
    costs[middle, 4:-4] = np.minimum(costs[middle, 4:-4], 1)
    costs[:, middle] = np.inf
    costs[middle, middle] = 1
    return costs, (middle, middle)


def _requests(costs: Floats, door: tuple[int, int]) -> Iterator[tuple[Any, Any, dict[str, Any]]]:
    """Requests from one half of the map to the other, with each option in turn."""
    land, rng = mainland(costs), np.random.default_rng(0)
    west = np.arange(len(costs)) < door[0]
    starts, goals, crowd = pick(land & west, 64, rng), pick(land & ~west, 64, rng), pick(land, 1000, rng)
    kinds: list[dict[str, Any]] = [
        {},
        {"blocked": [door], "partial": True},
        {"blocked": crowd},
        {"max_cost": len(costs) / 2, "partial": True},
        {"blocked": (rng.random(costs.shape) < 0.1) & land, "partial": True},
        {"extra": rng.random(costs.shape), "within": 3},
        {"allow_stale": True},
        {"allow_stale": True, "blocked": [door], "partial": True},
    ]
    for index, (start, goal) in enumerate(zip(starts, goals, strict=True)):
        yield start, goal, kinds[index % len(kinds)]


def _frames(grid: Grid, door: tuple[int, int], frames: int) -> tuple[list[float], int]:
    """Seconds for each update, and the paths delivered. A request that has had a tenth of the frames is dropped."""
    costs = np.array(grid.costs)
    queue, storm, requests = PathQueue(grid), edits(grid), _requests(costs, door)
    corners = np.random.default_rng(1).integers(len(costs) - _REVEAL, size=(frames, 2)).tolist()
    seconds, delivered, ticket, asked = [], 0, None, 0
    for frame, (x, y) in enumerate(corners):
        if ticket is None or ticket.done or frame - asked > frames // 10:
            if ticket is not None:
                ticket.cancel()
            start, goal, options = next(requests, (door, door, {}))
            ticket, asked = queue.request(start, goal, **options), frame
        next(storm)
        if frame % 50 == 25:
            grid.set_region((x, y), np.ones((_REVEAL, _REVEAL)))
        if frame % 50 in (40, 41):
            grid.set_cost(door, frame % 2)
        seconds.append(processor_time(lambda: queue.update(ms=BUDGET_MS)))
        delivered += ticket.done
    return seconds, delivered


def _updates(bench: Bench) -> None:
    frames, worst = bench.size(3000, 60), 0.0
    rows: list[list[Cell]] = []
    for side in bench.size((512, 2048), (64,)):
        walls = generate.caves(side, 32, 0.25)
        for name, ground, preparation in (
            ("One cost", walls, None),
            ("Terrain", generate.patches(walls), None),
            ("Terrain, prepared", generate.patches(walls), False),
            ("Terrain, hierarchy", generate.patches(walls), True),
        ):
            costs, door = _halves(ground)
            grid = Grid(costs)
            if preparation is not None:
                grid.prepare(hierarchy=preparation, max_bytes=library.MAX_BYTES)
            seconds, delivered = _frames(grid, door, frames)
            rows.append([f"{side}×{side}", name, delivered, *(1e3 * np.percentile(seconds, [50, 99, 100])).tolist()])
            worst = max(worst, *seconds)
    bench.report.table(
        f"{frames:,} calls of `update(ms={BUDGET_MS})` from the queue's first on, in ms of processor time. Requests "
        "cross a wall with one door, and take each option in turn. There are four edits a frame; every 50 frames a "
        f"{_REVEAL}×{_REVEAL} patch is cleared, and the door is shut and opened.",
        ["Map", "Kind", "Paths", "Median", "99th percentile", "Worst"],
        rows,
    )
    bench.report.at_most(f"The worst `update(ms={BUDGET_MS})`", 1e3 * worst, 4, " ms")


def _terrain(bench: Bench) -> tuple[Workload, Grid]:
    work = bench.maps.load("Aftershock").sample(bench.size(600, 12))
    work = work.but(costs=generate.patches(work.costs))
    return work, library.grid_of(work, hierarchy=True)


def _digging(bench: Bench) -> None:
    """Time a queue's updates while a wall is dug out in each frame.

    Digging beside open ground opens shortcuts, which now and then take the tree long to follow.
    """
    for place in ("anywhere", "beside open ground"):
        work, grid = _terrain(bench)
        queue, pairs, land, seconds = PathQueue(grid), work.pairs(), mainland(work.costs), []
        walls = work.walls if place == "anywhere" else work.walls & binary_dilation(land)
        for frame, cell in enumerate(pick(walls, len(pairs) // 3, np.random.default_rng(0))):
            grid.set_cost(cell, 1)
            for pair in pairs[3 * frame : 3 * frame + 3]:
                queue.request(*pair)
            seconds.append(processor_time(partial(queue.update, ms=BUDGET_MS)))
        label = f"Each frame a dig {place}, three requests and `update(ms={BUDGET_MS})`, with the hierarchy"
        bench.report.at_most(f"{label}: left of {len(pairs)}", len(queue), 12, " requests")
        bench.report.at_most(f"{label}: the worst", 1e3 * max(seconds), 4, " ms")


def _many_goals(bench: Bench) -> None:
    work, grid = _terrain(bench)
    queue, rng, (y, x) = PathQueue(grid), np.random.default_rng(0), np.indices(work.costs.shape)
    land, seconds = mainland(work.costs), defaultdict(list)
    for start in work.sample(20).starts:
        gaps = np.hypot(x - start[0], y - start[1])
        requests = {
            "500 far goals": (pick(land & (gaps >= np.median(gaps[land])), 500, rng), False),
            "2,000 walls and `partial=True`": (pick(work.walls, 2000, rng), True),
        }
        for name, (goals, is_partial) in requests.items():
            queue.request_nearest(start, goals, partial=is_partial)
            while len(queue):
                seconds[name].append(processor_time(lambda: queue.update(ms=1)))
    for name, each in seconds.items():
        bench.report.at_most(f"The worst `update(ms=1)` for the nearest of {name}", 1e3 * max(each), 2, " ms")


def _gate(bench: Bench) -> None:
    side = bench.size(2048, 64)
    costs, door = _halves(np.ones((side, side)))
    grid = Grid(costs)
    finder = Pathfinder(grid)

    def toggle(cell: tuple[int, int], cost: int) -> Any:
        grid.set_cost(cell, cost)
        return finder.find((1, 1), (4, 3)).cells

    cells = {"the only gate between two halves": door, "another cell": (side // 4, side // 4)}
    jobs = {name: Job(toggle, [(cell, 0), (cell, 1)]) for name, cell in cells.items()}
    bench.compare(f"A cell toggled on {side}×{side}, then a short query", jobs, 2)


def _link_job(side: int, count: int) -> Job:
    work = five_step_queries("open", np.ones((side, side)), 20)
    grid, rng = Grid(work.costs), np.random.default_rng(0)
    for x, y in rng.integers(side - 4, size=(count, 2)).tolist():
        grid.add_link((x, y), (x + 3, y + 2), 4)
    finder = Pathfinder(grid)

    def change(start: tuple[int, int], goal: tuple[int, int]) -> Any:
        beside = start[0], start[1] + 2
        grid.add_link(start, beside, 4)
        finder.find(start, goal)
        grid.remove_link(start, beside)
        return finder.find(start, goal).cells

    return Job(change, work.pairs())


def _links(bench: Bench) -> None:
    jobs = {f"among {count:,}": _link_job(bench.size(512, 64), count) for count in bench.size((160_000, 300), (300, 3))}
    bench.compare("One link added and removed, with a short query after each", jobs, 2)
