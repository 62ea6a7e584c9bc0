"""Smoothed paths on 3-D levels, which are part of the suite `levels`."""

from typing import Any

import numpy as np

from engine.pathing import Pathfinder, WalkerMap

from .. import library
from ..harness import Bench
from ..models import Model, walkers_on
from ..report import Cell
from ..timing import Job


def _length_from_above(walkers: WalkerMap, cells: Any) -> float:
    x, _, z = np.diff(walkers.to_world(cells), axis=0).T
    return float(np.hypot(x, z).sum())


def _measure(bench: Bench, level: Model) -> list[Cell]:
    walkers = walkers_on(level.bake())
    walkers.prepare(hierarchy=True)
    finder, (starts, goals) = Pathfinder(walkers), level.ends_on(walkers)
    has_route = walkers.connected(starts, goals) & ~np.isinf(level.lengths)
    pairs = list(zip(*(map(tuple, ends[has_route].tolist()) for ends in (starts, goals)), strict=True))
    both = Job(lambda start, goal: walkers.smooth(finder.find(start, goal)), pairs)
    where = f"A path with the hierarchy, smoothed, on {level.name}"
    times = bench.microseconds(where, {"find": library.find_job(finder, pairs), "find, smooth": both}, len(pairs))
    bench.report.at_most(where, times["find, smooth"], 50, " µs")
    row: list[Cell] = [level.name, times["find"], times["find, smooth"]]
    if np.isnan(detours := level.lengths[has_route]).any():
        return [*row, "", ""]
    percents = 100 * np.array([_length_from_above(walkers, both.call(*pair)) for pair in pairs]) / detours
    for which, percent, bound in (("on average", percents.mean(), 100), ("at worst", percents.max(), 105)):
        bench.report.at_most(f"Smoothed length on {level.name}, {which}", float(percent), bound, "% of Detour's")
    return [*row, f"{percents.mean() - 100:+.2f}", f"{percents.max() - 100:+.1f}"]


def smoothed_paths(bench: Bench, levels: list[Model]) -> None:
    bench.report.table(
        "Trips that have a route, with the hierarchy. Lengths are seen from above, and Detour's are recorded figures.",
        ["Level", "`find`, µs", "With `smooth`, µs", "Longer than Detour's on average, %", "At worst, %"],
        [_measure(bench, level) for level in levels],
    )
