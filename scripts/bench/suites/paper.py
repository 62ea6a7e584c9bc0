"""The experiment of Björnsson, Enzenberger, Holte and Schaeffer (2005): fringe search against A* and IDA*."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.pathing import Pathfinder

from .. import library
from ..baselines.astar import heap_astar
from ..baselines.board import Outcome
from ..baselines.ida import CAP, ida_star, memory_enhanced_ida_star
from ..harness import Bench, Contender, Results, speedup
from ..report import Cell
from ..workload import Floats, Workload, nearby_queries, random_queries

TITLE = "The paper's experiment"
RULES: dict[str, dict[str, Any]] = {
    "Tiles (4-way)": {"diagonal": "never"},
    "Octiles, diagonals of 1.5": {"diagonal_cost": 1.5},
    "Octiles, diagonals of √2": {},
}
BEST_FIRST = {"classic": library.classic, "cells": library.cells, "heap A*": heap_astar}
DEPTH_FIRST = {"ME-IDA*": memory_enhanced_ida_star, "IDA*": ida_star}
SHORT = 30
COLUMNS = ["Rule", "Algorithm", "µs", "Iterations", "Visited", "Expanded", "Capped"]


def run(bench: Bench) -> None:
    maps = bench.maps.baldurs_gate()
    anywhere = [random_queries(name, costs, 3 * bench.queries) for name, costs in maps.items()]
    nearby = [_short_queries(name, costs, bench.fewer(2)) for name, costs in maps.items()]
    long_rows, short_rows = [], []
    savings: list[list[Cell]] = []
    for rule, changes in RULES.items():
        results, rows = _experiment(bench, [work.but(**changes) for work in anywhere], BEST_FIRST)
        long_rows += [[rule, *row] for row in rows]
        bench.tabulate(f"{rule}; {len(anywhere[0])} random queries a map.", results, "heap A*")
        savings.append([rule, *(100 * (1 - speedup(results, "heap A*", name)) for name in ("classic", "cells"))])
        _, rows = _experiment(bench, [work.but(**changes) for work in nearby], BEST_FIRST | DEPTH_FIRST)
        short_rows += [[rule, *row] for row in rows]
    caption = "Time saved against heap A*, of which the paper reports 10 to 40%."
    bench.report.table(caption, ["Rule", "classic, %", "cells, %"], savings)
    bench.report.table("Means a query over all those maps.", COLUMNS[:-1], [row[:-1] for row in long_rows])
    bench.report.table(
        f"Means over {sum(map(len, nearby))} short queries, of at most {SHORT} 4-way steps. "
        f"IDA* and memory-enhanced IDA* stop at {CAP:,} visits, so where any were capped their figures are too low.",
        COLUMNS,
        short_rows,
    )


def _short_queries(name: str, costs: Floats, count: int) -> Workload:
    """Queries whose paths take at most `SHORT` 4-way steps.

    Ends that lie close together may still be a long walk apart, so those are left out.
    """
    work = nearby_queries(name, costs, 10 * count, SHORT // 2)
    steps = Pathfinder(library.grid_of(work.but(diagonal="never"))).find_many(work.starts, work.goals).costs
    return work.select(steps <= SHORT).sample(count)


def _counts(result: Any) -> tuple[int, int, int, bool]:
    """Iterations, visited, expanded and whether it was capped, from a baseline's result or the library's."""
    stats, cost = (result, result.cost) if isinstance(result, Outcome) else (result[0].stats, result[0].cost)
    return stats.iterations, stats.visited, stats.expanded, math.isnan(cost)


def _experiment(
    bench: Bench, works: list[Workload], contenders: Mapping[str, Contender]
) -> tuple[Results, list[list[Cell]]]:
    """The time on each map, and a row of means for each algorithm."""
    results: Results = {}
    counts: dict[str, list[tuple[int, int, int, bool]]] = defaultdict(list)
    for work in works:
        timings = bench.time(work.name, {name: contender(work) for name, contender in contenders.items()})
        results[work.name] = {name: 1e6 * timing.seconds / len(work) for name, timing in timings.items()}
        for name, timing in timings.items():
            counts[name] += list(map(_counts, timing.results))
    rows: list[list[Cell]] = []
    for name, samples in counts.items():
        mean_time = float(np.mean([row[name] for row in results.values()]))
        rows.append([name, mean_time, *np.mean(samples, axis=0)[:3].tolist(), sum(row[3] for row in samples)])
    return results, rows
