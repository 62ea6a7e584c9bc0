"""Small changes to a map or a query, each of which could make queries many times slower. No hierarchy is used."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.pathing import Floors, Graph, Grid, Pathfinder

from .. import generate, library
from ..harness import Bench
from ..report import Cell, times
from ..timing import Job, timed
from ..workload import Cells, Workload, five_step_queries, mainland, pick

TITLE = "Speed cliffs"
Rows = list[list[Cell]]


def run(bench: Bench) -> None:
    work = bench.maps.load("Aftershock").sample(bench.queries)
    rows = [*_jumping(bench, work), *_landmarks(bench, work), *_goals(bench), *_two_scales(bench), *_floors(bench)]
    header = ["Case", "µs", "Beside", "µs", "Ratio"]
    bench.report.table(f"On {work.name} unless stated. Times are for one call.", header, rows)


def _row(bench: Bench, case: str, job: Job, beside: str, other: Job) -> list[Cell]:
    jobs = {case: job, beside: other}
    timings = bench.time(case, {name: replace(each, costs=None) for name, each in jobs.items()})
    one, two = (1e6 * timings[name].seconds / len(each.arguments) for name, each in jobs.items())
    return [case, one, beside, two, times(one / two)]


def _scattered(work: Workload, count: int) -> Cells:
    return pick(mainland(work.costs), count, np.random.default_rng(1))


def _jumping(bench: Bench, work: Workload) -> Rows:
    plain, pairs = library.auto(work), work.pairs()
    dear, linked, leaping = (library.grid_of(work) for _ in range(3))
    for cell in _scattered(work, 100):
        dear.set_cost(cell, 2)
    for (x, y), end in five_step_queries(work.name, work.costs, bench.size(1000, 50)).pairs():
        linked.add_link((x, y), (x + 1, y), 3)
        leaping.add_link((x, y), end, 5)
    jobs = {
        "100 scattered cells of cost 2": library.find_job(Pathfinder(dear), pairs),
        "1,000 one-step links dearer than walking": library.find_job(Pathfinder(linked), pairs),
        "1,000 short links a little cheaper than walking": library.find_job(Pathfinder(leaping), pairs),
    }
    for count in (100, 1000):
        blocked = _scattered(work, count // bench.size(1, 16))
        jobs[f"{count:,} blocked cells"] = library.find_job(Pathfinder(library.grid_of(work)), pairs, blocked=blocked)
    return [_row(bench, case, job, "the plain map", plain) for case, job in jobs.items()]


def _landmarks(bench: Bench, work: Workload) -> Rows:
    work = work.but(costs=generate.patches(work.costs))
    lowered = _scattered(work.but(costs=np.where(work.costs > 1, work.costs, np.inf)), 10)
    x, y = np.minimum(lowered[0], np.array(work.costs.shape[::-1]) - 20)
    swamp = work.costs.copy()
    swamp[y : y + 20, x : x + 20] *= 1000 / swamp[y : y + 20, x : x + 20].clip(max=5)

    def lower_cells(grid: Grid) -> None:
        for cell in lowered:
            grid.set_cost(cell, 1)

    def paste(grid: Grid) -> None:
        patch = work.costs[: len(work.costs) // 2, : len(work.costs) // 2].copy()
        patch.flat[np.flatnonzero(patch == 5)[0]] = 1
        grid.set_region((0, 0), patch)

    fresh = library.prepared(work)
    case = "Prepared terrain with a 20×20 patch of cost 1,000"
    rows = [_row(bench, case, library.prepared(work.but(costs=swamp)), "no patch", fresh)]
    edits: dict[str, Callable[[Grid], None]] = {
        "10 cells lowered to 1": lower_cells,
        "a big paste with one cheaper": paste,
    }
    for name, edit in edits.items():
        finder = Pathfinder(library.grid_of(work, prepared=True))
        edit(finder.grid)
        repair = timed(finder.grid.connected, *work.pairs()[0])
        case = f"Prepared terrain after {name} (repaired in {1e3 * repair:.1f} ms)"
        rows.append(_row(bench, case, library.find_job(finder, work.pairs()), "before", fresh))
    return rows


def _goals(bench: Bench) -> Rows:
    work = bench.maps.load("TheFrozenSea" if bench.maps.has("TheFrozenSea") else "Aftershock")
    finder, cells = Pathfinder(library.grid_of(work)), _scattered(work, 400)
    cells = cells[cells.sum(axis=1).argsort()]
    jobs = {
        count: Job(finder.find_nearest, [(start, cells[-count:]) for start in cells[:10]]) for count in (12, 13, 50)
    }
    return [
        _row(bench, f"{work.name}: the nearest of {count} far goals", jobs[count], "12", jobs[12]) for count in (13, 50)
    ]


def _two_scales(bench: Bench) -> Rows:
    side = bench.size(300, 40)
    edges, costs, positions = generate.roads(side)
    in_district = (abs(positions[edges[:, 0]] - side / 2) < 0.1414 * side).all(axis=1)
    pairs = list(map(tuple, np.random.default_rng(0).integers(side**2, size=(bench.fewer(4), 2)).tolist()))
    even, split = (
        library.find_job(Pathfinder(Graph(edges, c)), pairs) for c in (costs, costs / np.where(in_district, 1000, 1))
    )
    return [_row(bench, "A road graph with 8% of its edges 1,000 times cheaper", split, "none cheaper", even)]


def _floors(bench: Bench) -> Rows:
    side = bench.size(250, 64)
    floor = generate.patches(generate.rooms(side, 16))
    grid, rng = Floors([floor] * 5), np.random.default_rng(0)
    for level, stair in enumerate(pick(mainland(floor), 4, rng)):
        grid.add_link((*stair, level), (*stair, level + 1), 1, two_way=True)
    cells = np.column_stack([pick(mainland(floor), 20, rng), np.arange(20) % 5])
    finder = Pathfinder(grid)
    batch = Job(lambda: finder.find_many(cells.repeat(20, 0), np.tile(cells, (20, 1)), paths=False, threads=1))
    return [
        _row(
            bench,
            "20×20 `distances` on five linked floors",
            Job(finder.distances, [(cells, cells)]),
            "`find_many`",
            batch,
        )
    ]
