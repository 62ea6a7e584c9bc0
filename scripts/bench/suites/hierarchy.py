"""`prepare(hierarchy=True)`: queries on terrain, what it costs to build and to edit, and how it grows."""

from collections.abc import Mapping
from statistics import geometric_mean, median
from typing import Any

import numpy as np

from engine.pathing import Graph, Grid, HexGrid, Pathfinder, load_map

from .. import generate, library, peers
from ..catalog import is_noisy
from ..footprint import held, tracing
from ..harness import Bench, Contender, Results, speedup
from ..report import Cell
from ..timing import Job, timed
from ..workload import Workload, mainland, pick, random_queries

TITLE = "The hierarchy"
TREE, PLAIN, MARKS, NANO = "hierarchy", "unprepared", "landmarks", "nano-astar"
TERRAIN = "Patches of cost 1, 2, 3 and 5"


def run(bench: Bench) -> None:
    structured = [work for work in bench.maps.reference if not is_noisy(work)]
    works = [work.but(costs=generate.patches(work.costs)) for work in structured]
    straight = _race(bench, f"{TERRAIN}, 4-way", [work.but(diagonal="never") for work in works], "pyastar2d", 100)
    slanted = _race(bench, f"{TERRAIN}, 8-way", works, PLAIN, 40)
    _upkeep(bench, works, straight, slanted)
    _distances(bench, works)
    side = bench.size(512, 64)
    _race(
        bench, "Open terrain, 8-way", [random_queries("open", generate.patches(np.ones((side, side))), 2000)], MARKS, 3
    )
    _race(bench, "Scattered walls, one cost, 8-way", [bench.maps.load("random512-20-0")], NANO, 35)
    _other_worlds(bench)
    _one_cost(bench)
    _growth(bench)


def _shuffled(work: Workload, count: int) -> Workload:
    work = work.sample(count)
    return work.select(np.random.default_rng(0).permutation(len(work)))


def _per_query(
    bench: Bench, work: Workload, fast: Mapping[str, Contender], slow: Mapping[str, Contender]
) -> dict[str, float]:
    """Time a query of each contender.

    The fast contenders get ten times the queries, so that the cache cannot hold all that they read.
    """
    many, few = _shuffled(work, 10 * bench.queries), _shuffled(work, bench.queries)
    jobs = {name: contender(many) for name, contender in fast.items()}
    ours = next(iter(jobs.values()))
    expected = [ours.call(*pair)[0].cost for pair in few.pairs()]
    others = {name: contender(few) for name, contender in slow.items()}
    timings = bench.time(work.name, jobs | {name: Job(job.call, job.arguments) for name, job in others.items()})
    for name, job in others.items():
        assert job.costs is not None
        bench.report.check(name, work.name, job.costs(timings[name].results), expected)
    return {name: 1e6 * timings[name].seconds / len(job.arguments) for name, job in (jobs | others).items()}


def _race(bench: Bench, label: str, works: list[Workload], peer: str, target: float | None) -> Results:
    contenders = {PLAIN: library.auto, MARKS: library.prepared, NANO: peers.nano_astar, "pyastar2d": peers.pyastar2d}
    slow = {peer: contenders[peer]} | ({MARKS: library.prepared} if peer == PLAIN else {})
    results = {work.name: _per_query(bench, work, {TREE: library.hierarchy}, slow) for work in works}
    bench.tabulate(f"{label}.", results, peer)
    if target:
        bench.report.at_least(label, speedup(results, TREE, peer), target, f"× {peer}")
    return results


def _build(work: Workload) -> tuple[Grid, float, float]:
    """A grid with a hierarchy, and the seconds and the bytes a cell that that added."""
    grid = library.grid_of(work)
    grid.connected((0, 0), (0, 0))
    with tracing():
        grid.prepare(hierarchy=True, max_bytes=library.MAX_BYTES)
        size = held() / work.costs.size
    grid = library.grid_of(work)  # Tracing slows a build, and a map that has its hierarchy does not build another.
    grid.connected((0, 0), (0, 0))
    return grid, timed(lambda: grid.prepare(hierarchy=True, max_bytes=library.MAX_BYTES)), size


def _edit_times(work: Workload, grid: Grid, count: int) -> list[float]:
    """Seconds for an edit and a query. In turn a cell is dug out, one is walled up, and one gets another cost."""
    rng, finder, pairs = np.random.default_rng(0), Pathfinder(grid), _shuffled(work, count).pairs()
    is_open = mainland(work.costs)
    faces = ~is_open & (
        np.roll(is_open, 1, 0) | np.roll(is_open, -1, 0) | np.roll(is_open, 1, 1) | np.roll(is_open, -1, 1)
    )
    digs, walls, repaints = pick(faces, count, rng), pick(is_open, count, rng), pick(is_open, count, rng)

    def edit_and_find(turn: int) -> None:
        cells, cost = ((digs, 1), (walls, 0), (repaints, rng.choice([1, 2, 3, 5])))[turn % 3]
        grid.set_cost(cells[turn], cost)
        finder.find(*pairs[turn % len(pairs)])

    return [timed(edit_and_find, turn) for turn in range(count)]


def _upkeep(bench: Bench, works: list[Workload], straight: Results, slanted: Results) -> None:
    rows: list[list[Cell]] = []
    ratios, edits = [], bench.size(3000, 30)
    for work in works:
        grid, seconds, size = _build(work)
        times = _edit_times(work, grid, edits)
        after = _shuffled(work, 10 * bench.queries).but(costs=np.array(grid.costs))
        jobs = {"fresh": library.hierarchy(after), "worn": library.find_job(Pathfinder(grid), after.pairs())}
        each = bench.microseconds(f"{work.name} after edits", jobs, len(after))
        wear = each["worn"] / each["fresh"]
        rows.append([work.name, seconds, size, *(1e3 * np.percentile(times, [50, 99, 100])).tolist(), wear])
        queries = 1e6 * seconds / straight[work.name]["pyastar2d"], 1e6 * median(times) / slanted[work.name][PLAIN]
        ratios.append((*queries, size, wear))
    bench.report.table(
        f"{TERRAIN}, 8-way: building, and then {edits:,} edits of one cell, each followed by a query. A third dig, a "
        "third build a wall, and a third change a cost. Wear is the time of a query then, over that with a new tree.",
        ["Map", "Build, s", "Bytes a cell", "Edit: median, ms", "99th percentile, ms", "Worst, ms", "Wear"],
        rows,
    )
    build, edit, size, wear = map(geometric_mean, zip(*ratios, strict=True))
    bench.report.at_most("Building", build, 300, " pyastar2d queries")
    bench.report.at_most("One cell edited, then a query: the median", edit, 1, " unprepared queries")
    bench.report.at_most("Memory", size, 300, " bytes a cell")
    bench.report.at_most("After 2,000 digs and walls", wear, 1.5, "× the time with a new tree")


def _matrix_times(bench: Bench, work: Workload, grid: Grid, share: int) -> dict[str, float]:
    """Microseconds a pair. The batch is given one pair in `share`, spread evenly over the sources and the targets."""
    finder, count = Pathfinder(grid), bench.size(100, 10)
    sources, targets = pick(mainland(work.costs), 2 * count, np.random.default_rng(0)).reshape(2, count, 2)
    rows, columns = np.nonzero(np.add.outer(range(count), range(count)) % share == 0)
    batch = Job(lambda: finder.find_many(sources[rows], targets[columns], paths=False, threads=1))
    timings = bench.time(work.name, {"distances": Job(finder.distances, [(sources, targets)]), "batch": batch})
    (matrix,), (answers,) = timings["distances"].results, timings["batch"].results
    bench.report.check("distances", work.name, matrix[rows, columns], answers.costs)
    return {
        "distances": 1e6 * timings["distances"].seconds / count**2,
        "batch": 1e6 * timings["batch"].seconds / len(rows),
    }


def _distances(bench: Bench, works: list[Workload]) -> None:
    for label, has_tree, share in (("with the hierarchy", True, 1), ("without it", False, bench.size(25, 2))):
        results = {w.name: _matrix_times(bench, w, library.grid_of(w, hierarchy=has_tree), share) for w in works}
        caption = f"100×100 `distances` {label}, for each pair, beside a cost-only batch of one pair in {share}."
        bench.tabulate(caption, results, "batch")
        bench.report.at_least(f"`distances`, {label}", speedup(results, "distances", "batch"), 10, "× a batch")


def _other_worlds(bench: Bench) -> None:
    work = _shuffled(bench.maps.load("Aftershock"), 10 * bench.queries)
    edges, costs, positions = generate.roads(bench.size(448, 32))
    trips = list(map(tuple, np.random.default_rng(0).integers(len(positions), size=(len(work), 2)).tolist()))
    worlds: dict[str, Any] = {
        "Weighted hexes": ([HexGrid(generate.patches(work.costs)) for _ in range(2)], work.pairs()),
        "The road-like graph": ([Graph(edges, costs, positions=positions) for _ in range(2)], trips),
        "The same with no positions": ([Graph(edges, costs) for _ in range(2)], trips),
    }
    results = {}
    for name, ((one, other), pairs) in worlds.items():
        one.prepare(hierarchy=True)
        other.prepare()
        jobs = {TREE: library.find_job(Pathfinder(one), pairs), MARKS: library.find_job(Pathfinder(other), pairs)}
        results[name] = bench.microseconds(name, jobs, len(pairs))
        bench.report.at_least(name, results[name][MARKS] / results[name][TREE], 5, f"× {MARKS}")
    bench.tabulate("Other worlds.", results, MARKS)


def _one_cost(bench: Bench) -> None:
    works = [work for work in (*bench.maps.reference, *bench.maps.others()) if not is_noisy(work)]
    fast: dict[str, Contender] = {TREE: library.hierarchy, MARKS: library.prepared}
    results = {work.name: _per_query(bench, work, fast, {NANO: peers.nano_astar}) for work in works}
    bench.tabulate("One cost, 8-way.", results, NANO)
    best = geometric_mean(row[NANO] / min(row[TREE], row[MARKS]) for row in results.values())
    bench.report.at_least(f"One cost, {len(works)} maps, with the better preparation", best, 300, f"× {NANO}")


def _growth(bench: Bench) -> None:
    names = [name for name in ("TheFrozenSea", "scene_mp_2p_01") if bench.maps.has(name)]
    works = [work.but(costs=generate.patches(work.costs)) for work in map(bench.maps.load, ["Aftershock", *names])]
    for file in bench.maps.files("battleground.map")[:1]:
        costs = np.array(load_map(file, costs={"S": 3, "W": 5}).costs)
        works.append(random_queries("battleground, with its swamp at 3 and its water at 5", costs, 2000))
    rows: list[list[Cell]] = []
    for work in works:
        grid, seconds, size = _build(work)
        fast = {TREE: lambda many, grid=grid: library.find_job(Pathfinder(grid), many.pairs())}
        each = _per_query(bench, work, fast, {PLAIN: library.auto})
        rows.append([work.name, work.size, seconds, size, each[TREE], each[PLAIN]])
    header = ["Map", "Size", "Build, s", "Bytes a cell", f"{TREE}, µs", f"{PLAIN}, µs"]
    bench.report.table("Bigger maps with the same patches, and real terrain; 8-way.", header, rows)
