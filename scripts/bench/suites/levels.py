"""3-D levels: baking triangles, and walking on the result."""

from statistics import median

import numpy as np

from engine.pathing import Pathfinder, WalkerMap

from .. import models
from ..footprint import held, peak, tracing
from ..harness import Bench
from ..models import RECAST_SECONDS, Model, walkers_on
from ..report import Cell
from ..timing import timed
from .level_agents import walking
from .level_paths import smoothed_paths

TITLE = "3-D levels"
_MOST_GROWTH = 1.5  # Of the cost of each open cell, from a level to one with 16 times its surface


def run(bench: Bench) -> None:
    levels = [*models.samples(bench.maps), models.courtyard(), models.courtyard(degrees=27)]
    _baking(bench, levels)
    smoothed_paths(bench, levels)
    walking(bench, levels)
    _scaling(bench)


def _first_path(level: Model) -> WalkerMap:
    walkers = walkers_on(level.bake())
    starts, goals = level.ends_on(walkers, slice(1))
    Pathfinder(walkers).find(starts[0], goals[0])
    return walkers


def _baking(bench: Bench, levels: list[Model]) -> None:
    rows: list[list[Cell]] = []
    for level in levels:
        walkers, repeats = _first_path(level), range(bench.size(9, 1))
        agreed = 100 * float(np.mean(walkers.connected(*level.ends_on(walkers)) != np.isinf(level.lengths)))
        bake, whole = median(timed(level.bake) for _ in repeats), median(timed(_first_path, level) for _ in repeats)
        rows.append([level.name, len(level.faces), len(walkers.open_cells), 1e3 * bake, 1e3 * whole, agreed])
        judge = "Detour" if level.name in RECAST_SECONDS else "the level's plan"
        bench.report.at_least(f"Whether there is a route on {level.name}, as {judge} has it", agreed, 98, "%")
        if level.name in RECAST_SECONDS:
            work = f"From triangles to the first path on {level.name}"
            bench.report.at_most(work, whole / RECAST_SECONDS[level.name], 5, "× Recast's bake")
    bench.report.table(
        "Cells of 0.3 by 0.2, and a walker of height 2 and radius 0.6. Recast's times are recorded figures.",
        ["Level", "Faces", "Open cells", "Bake, ms", "To the first path, ms", "Routes agreed, %"],
        rows,
    )


def _scaling(bench: Bench) -> None:
    rows: list[list[Cell]] = []
    each = []
    for level in map(models.downs, bench.size((125, 500), (25, 100))):
        bake, seconds = timed(level.bake), min(timed(_first_path, level) for _ in range(2))
        with tracing():
            walkers = _first_path(level)
            kept, most = held(), peak()
        cells = len(walkers.open_cells)
        del walkers
        rows.append([level.name, len(level.faces), cells, bake, seconds, kept / 1e6, most / 1e6])
        each.append(np.array([seconds, most]) / cells)
    for what, growth in zip(("Time", "Peak memory"), each[1] / each[0], strict=True):
        bench.report.at_most(f"{what} for each open cell, with 16 times the surface", float(growth), _MOST_GROWTH, "×")
    bench.report.table(
        "From triangles to the first path on rolling ground.",
        ["Level", "Triangles", "Open cells", "Bake, s", "To the first path, s", "Held, MB", "Peak, MB"],
        rows,
    )
