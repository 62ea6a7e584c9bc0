"""Crowds: how directly units arrive on the multi-agent benchmark maps, and what a tick costs."""

from collections.abc import Iterator
from statistics import geometric_mean, median
from time import perf_counter
from typing import NamedTuple

import numpy as np

from engine import pathing
from engine.pathing import Grid, Pathfinder

from .. import generate, library
from ..catalog import read_costs
from ..footprint import peak, tracing, used
from ..harness import Bench
from ..report import Cell
from ..timing import timed
from ..workload import Cells, Workload, random_queries

TITLE = "Crowds"
MOST_TICKS = 2000
# Agents, and pypibt's recorded figure for them. It never finished the last map: 28 were off their goals at tick 1,000.
PYPIBT: dict[str, tuple[int, float | None]] = {
    "random-32-32-10": (200, 1.30),
    "room-64-64-8": (200, 1.34),
    "den312d": (300, 1.38),
    "den520d": (500, 1.03),
    "warehouse-20-40-10-2-2": (1000, 1.05),
    "warehouse-10-20-10-2-1": (300, None),
}


class Journey(NamedTuple):
    """How well a crowd got to its goals.

    `delay` is ticks spent off the goal over the sum of shortest path lengths; `astray` counts units at the end.
    """

    ticks: int
    delay: float
    astray: int
    illegal_ticks: int


class March(NamedTuple):
    """Seconds for `move_to` and for each tick, and the share of the units that moved in each."""

    orders: float
    ticks: list[float]
    moving: list[float]


def run(bench: Bench) -> None:
    _quality(bench)
    _speed(bench)


def is_legal_tick(work: Workload, before: Cells, after: Cells) -> bool:
    """Under 4-way rules: every unit stays or takes one step onto open ground, and no two meet or swap."""
    height, width = work.costs.shape
    if (abs(after - before).sum(axis=1) > 1).any() or (after < 0).any() or (after >= (width, height)).any():
        return False
    sources, targets = ((cells @ (1, width)).tolist() for cells in (before, after))
    steps = {(a, b) for a, b in zip(sources, targets, strict=True) if a != b}
    swapped = any((b, a) in steps for a, b in steps)
    return not swapped and len(set(targets)) == len(targets) and bool(np.isfinite(work.costs.flat[targets]).all())


def _journey(work: Workload) -> Journey:
    grid = library.grid_of(work)
    shortest = float(Pathfinder(grid).find_many(work.starts, work.goals, paths=False).costs.sum())
    crowd = pathing.Crowd(grid)
    crowd.move_to(crowd.add(work.starts), work.goals)
    cells = np.array(crowd.cells)
    ticks = off_goal = illegal = 0
    while (astray := int((cells != work.goals).any(axis=1).sum())) and ticks < MOST_TICKS:
        crowd.step()
        before, cells = cells, np.array(crowd.cells)
        ticks, off_goal, illegal = ticks + 1, off_goal + astray, illegal + (not is_legal_tick(work, before, cells))
    return Journey(ticks, off_goal / shortest, astray, illegal)


def _published(bench: Bench) -> Iterator[Workload]:
    for name, (agents, _) in PYPIBT.items():
        for scenario_file in bench.maps.files(f"{name}-random-1.scen")[:1]:
            if map_file := bench.maps.map_for(scenario_file, name):
                rows = pathing.load_scenarios(scenario_file)
                count = bench.size(agents, 20)
                yield Workload(name, read_costs(map_file), rows.starts[:count], rows.goals[:count])


def _generated(bench: Bench) -> Iterator[Workload]:
    for name, costs, agents in (
        ("random-32", generate.noise(32, 0.1), 200),
        ("rooms-64", generate.rooms(64, 8), 200),
        ("caves-80", generate.caves(80, 10), 300),
        ("wide aisles", generate.warehouse(240, aisle=2), 1000),
        ("narrow aisles", generate.warehouse(140, aisle=1), 300),
    ):
        yield random_queries(f"{name} (generated)", costs, bench.size(agents, 20))


def _quality(bench: Bench) -> None:
    works = [work.but(diagonal="never") for work in (*_published(bench), *_generated(bench))]
    journeys = {work.name: _journey(work) for work in works}
    recorded = {name: delay for name, (_, delay) in PYPIBT.items() if delay and name in journeys}
    bench.report.table(
        "Played 4-way until all stand on their goals together. Delay is ticks spent off the goal divided by the sum "
        "of shortest path lengths, so 1 is perfect. pypibt's figures were recorded earlier, not in this run.",
        ["Map", "Agents", "Ticks", "Off their goals at the end", "Delay", "pypibt's delay"],
        [
            [work.name, len(work), trip.ticks, trip.astray, trip.delay, recorded.get(work.name, "–")]
            for work, trip in zip(works, journeys.values(), strict=True)
        ],
    )
    trips = journeys.values()
    bench.report.at_most(f"Units off their goals after {MOST_TICKS:,} ticks", sum(t.astray for t in trips), 0, "")
    bench.report.at_most("Ticks with a collision or an illegal step", sum(t.illegal_ticks for t in trips), 0, "")
    if recorded:
        ratio = geometric_mean(journeys[name].delay / delay for name, delay in recorded.items())
        bench.report.at_most(f"Delay over {len(recorded)} benchmark maps", ratio, 1, "× pypibt's")
        worst = max(journeys[name].delay / delay for name, delay in recorded.items())
        bench.report.at_most("Delay on the worst of them", worst, 1, "× pypibt's")


def _march(grid: Grid, army: Workload, ticks: int) -> March:
    crowd = pathing.Crowd(grid)
    ids = crowd.add(army.starts)
    began = perf_counter()
    crowd.move_to(ids, army.goals)
    march = March(perf_counter() - began, [], [])
    for _ in range(ticks):
        before = np.array(crowd.cells)
        march.ticks.append(timed(crowd.step))
        march.moving.append(float((crowd.cells != before).any(axis=1).mean()))
    return march


def _copies(work: Workload, count: int) -> Workload:
    """The map and its units so many times over, one below another with a wall between."""
    costs = np.pad(work.costs, ((0, 1), (0, 0)), constant_values=np.inf)
    shifts = np.repeat(np.arange(count), len(work))[:, None] * (0, len(costs))
    starts, goals = (np.tile(cells, (count, 1)) + shifts for cells in (work.starts, work.goals))
    return Workload(work.name, np.tile(costs, (count, 1)), starts, goals)


def _speed(bench: Bench) -> None:
    work, nano = bench.maps.load("Aftershock").sample(bench.queries), bench.yardstick()
    grid = library.grid_of(work)
    used(Pathfinder(grid), work)
    few, many = (random_queries(work.name, work.costs, count) for count in bench.size((1000, 10_000), (20, 200)))
    ticks = bench.size(150, 10)
    _march(grid, few, ticks=5)
    rows: list[list[Cell]] = []
    typical = []
    apart = _copies(few, len(many) // len(few))
    for name, army in (("One", few), ("One", many), (f"{len(many) // len(few)} copies", apart)):
        march = _march(library.grid_of(army), army, ticks)
        typical.append(median(march.ticks))
        seconds = march.orders, march.ticks[0], typical[-1], max(march.ticks)
        rows.append([len(army), name, *(1e3 * value for value in seconds), 100 * median(march.moving)])
    with tracing():
        _march(grid, many, ticks)
        megabytes = peak() / 1e6
    bench.report.table(
        f"Units with distinct goals on {work.name}, 8-way, over the first {ticks} ticks after all are given orders. "
        "Times are in ms. The last row keeps the density of the first, on copies of the map walled off from each "
        f"other. An average nano-astar query there takes {1e3 * nano:.2f} ms.",
        ["Units", "Map", "`move_to`", "First tick", "Median tick", "Worst tick", "Moving in a median tick, %"],
        rows,
    )
    label = f"The median tick for {len(many):,} units"
    bench.report.at_most(label, typical[1] / nano, 1, "× a nano-astar query")
    bench.report.at_most(label, typical[1] / typical[0], 12, f"× the tick for {len(few):,}")
    bench.report.at_most(f"Peak memory for {len(many):,} units, beyond the grid", megabytes, 200, " MB")
