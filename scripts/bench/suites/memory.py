"""Bytes a cell, maps for many types of unit, the memory of a huge batch, and whether a long session leaks."""

from collections.abc import Callable

import numpy as np

from engine.pathing import Agents, Grid, Pathfinder, PathQueue

from .. import generate
from ..footprint import held, peak, survey, tracing
from ..harness import Bench
from ..report import Cell
from ..workload import Floats, cells_of, mainland

TITLE = "Memory"
STAGES = 10


def run(bench: Bench) -> None:
    _bytes_a_cell(bench)
    _derived_maps(bench)
    _huge_batch(bench)
    _long_session(bench)


def _bytes_a_cell(bench: Bench) -> None:
    works = list(bench.maps.reference)
    works.append(works[0].but(name=f"{works[0].name}, weighted", costs=generate.patches(works[0].costs)))
    for work in (works[0], *works[-2:]):
        survey(work)  # Whatever is loaded on first use must not count.
    sizes = [survey(work).footprint for work in works]
    bench.report.table(
        "Bytes a cell, after queries.",
        ["Map", "Size", "Grid", "Added by `prepare()`", "Each workspace"],
        [[work.name, work.size, *size] for work, size in zip(works, sizes, strict=True)],
    )
    parts = (("The grid", 32), ("Added by `prepare()`", 64), ("Each workspace", 32))
    for (label, bound), values in zip(parts, zip(*sizes, strict=True), strict=True):
        bench.report.at_most(f"{label}, on the worst map", max(values), bound, " bytes a cell")


def _battle(costs: Floats) -> dict[str, float]:
    """The megabytes in use after each stage of setting up a game with eight maps from `for_costs`."""
    kinds, stages = generate.kinds(costs), {}
    with tracing():
        grid = Grid(costs, kinds=kinds)
        stages["The source"] = held()
        worlds = [grid.for_costs(factors) for factors in generate.unit_factors()]
        stages["And eight derived maps, unused"] = held()
        ends = [world.random_cells(26, seed=0) for world in (*worlds, grid)]
        grid.set_kind(ends[0][0], 1)
        grid.set_cost(ends[0][0], 2)
        stages["With the tables of all nine, after an edit"] = held()
        agents = Agents(worlds[0])
        for world, cells in zip(worlds, ends, strict=False):
            agents.move_to(agents.add(cells[1:], world=world), cells[0])
        for _ in range(30):
            agents.step(1 / 30)
        stages["And 25 agents walking on each of the eight"] = held()
    return {stage: size / 1e6 for stage, size in stages.items()}


def _derived_maps(bench: Bench) -> None:
    work = bench.maps.load("Aftershock")
    _battle(generate.rooms(64))  # Whatever is loaded on first use must not count.
    stages = _battle(work.costs)
    caption = f"Four types of unit on two teams, each with a map from `for_costs`, on {work.name}, {work.size}."
    bench.report.table(caption, ["Stage", "Held, MB"], list(stages.items()))
    *_, tables, whole = stages.values()
    bench.report.at_most("A grid and eight maps from `for_costs`, with their tables", tables, 70, " MB")
    bench.report.at_most("The same with agents on all eight, unprepared", whole, 130, " MB")


def _huge_batch(bench: Bench) -> None:
    costs = generate.rooms(32, 16)
    finder, land = Pathfinder(Grid(costs)), cells_of(mainland(costs)).astype(np.int32)
    finder.find_many(land, land[::-1], paths=False)
    rows: list[list[Cell]] = []
    for count in bench.size((1_000_000, 10_000_000), (2000, 20_000)):
        starts, goals = land[np.random.default_rng(0).integers(0, len(land), (2, count))]
        with tracing():
            batch = finder.find_many(starts, goals, paths=False)
            kept, most = held(), peak()
        rows.append([len(batch), kept / 1e6, most / 1e6, most / count])
    bench.report.table(
        "Cost-only batches on a 32×32 map, beyond the caller's own arrays. Memory is taken to be in proportion to "
        "the result if it peaks at no more than twice its size.",
        ["Queries", "Result, MB", "Peak, MB", "Peak, bytes a query"],
        rows,
    )
    bench.report.at_most(f"Peak memory for {count:,} cost-only queries", most / kept, 2, "× the result")


def _session(side: int) -> Callable[[int], None]:
    """Returns a function that plays that many more operations, in rounds of ten edits and forty queries."""
    grid, rng = Grid(generate.rooms(side, 16)), np.random.default_rng(0)
    finder, queue = Pathfinder(grid), PathQueue(grid)

    def play(operations: int) -> None:
        for _ in range(operations // 50):
            a, b, c, *cells = map(tuple, rng.integers(0, side - 1, (38, 2)).tolist())
            for cell, cost in zip(cells, (0.0, 0.0, 3.0, 0.5, 1.0, 1.0, 1.0, 1.0, 1.0), strict=False):
                grid.set_cost(cell, cost)
            grid.set_region(c, np.ones((2, 2)))
            for cell in cells:
                path = finder.find(a, cell)
            grid.is_clear(path)
            grid.connected(a, b)
            finder.reachable(b, 3)
            queue.request(b, c)
            queue.update(expansions=side * side * 4)

    return play


def _long_session(bench: Bench) -> None:
    stage = bench.size(1_000_000, 2000) // STAGES
    _session(32)(100)
    sizes = []
    with tracing():
        play = _session(32)
        for _ in range(STAGES):
            play(stage)
            sizes.append(held() / 1e3)
    bench.report.table(
        "Memory held during a session of edits, searches, ranges and queued requests on a 32×32 map. It is taken to "
        "be flat if it grows by no more than 100 kB once the library's bounded logs have filled.",
        ["Operations", "Held, kB"],
        [[stage * (index + 1), sizes[index]] for index in (0, STAGES // 2 - 1, STAGES - 1)],
    )
    label = f"Growth over {stage * STAGES:,} mixed edits and queries, after the first tenth"
    bench.report.at_most(label, max(sizes) - sizes[0], 100, " kB")
