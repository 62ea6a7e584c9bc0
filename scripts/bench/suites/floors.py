"""A stack of floors, against one grid that has the same cells and stairs."""

import numpy as np

from engine.pathing import Floors, Grid, Pathfinder

from .. import generate, library
from ..harness import Bench
from ..report import Cell
from ..workload import Cells

TITLE = "Floors"
_SHORT = 3  # Cells along each axis, at most
_MOST = 1.1  # Times one grid's time


def _trips(floors: Floors, count: int) -> dict[str, tuple[Cells, Cells]]:
    starts, far = (floors.random_cells(count, seed=seed) for seed in (0, 1))
    moves = np.random.default_rng(0).integers(-_SHORT, _SHORT + 1, starts.shape) * (1, 1, 0)
    near = floors.nearest_open((starts + moves).clip(0, np.subtract(floors.costs.shape[::-1], 1)))
    assert near is not None
    is_close = Pathfinder(floors).find_many(starts, near, paths=False).costs < 10 * _SHORT  # Not through a wall
    return {"Short": (starts[is_close], near[is_close]), "Long": (starts, far)}


def run(bench: Bench) -> None:
    depth, side = bench.size((10, 200), (2, 40))
    costs, (feet, heads) = generate.floors(depth, side)
    floors, grid = Floors(costs), Grid(costs.reshape(-1, side))

    def laid(cells: Cells) -> Cells:
        return cells[:, :2] + cells[:, 2:] * (0, side)

    floors.add_link(feet, heads, 2, two_way=True)
    grid.add_link(laid(feet), laid(heads), 2, two_way=True)
    rows: list[list[Cell]] = []
    for tables in ("None", "The hierarchy"):
        for each in (floors, grid) if tables != "None" else ():
            each.prepare(hierarchy=True)
        for trip, ends in _trips(floors, max(bench.queries, 20)).items():
            count = bench.fewer(20) if (trip, tables) == ("Long", "None") else len(ends[0])
            jobs = {}
            for name, world, sides in (("Grid", grid, map(laid, ends)), ("Floors", floors, ends)):
                pairs = list(zip(*(map(tuple, cells[:count].tolist()) for cells in sides), strict=True))
                jobs[name] = library.find_job(Pathfinder(world), pairs)
            where = f"{trip} trips on floors, tables: {tables.lower()}"
            times = bench.microseconds(where, jobs, count)
            rows.append([trip, tables, times["Grid"], times["Floors"], ratio := times["Floors"] / times["Grid"]])
            bench.report.at_most(where, ratio, _MOST, "× one grid")
    bench.report.table(
        f"`find` on {depth} floors of {side}×{side} rooms with terrain, with two stairs from each to the next.",
        ["Trips", "Tables", "One `Grid`, µs", "`Floors`, µs", "Ratio"],
        rows,
    )
