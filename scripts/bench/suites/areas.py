"""Paths over a mesh's areas: how near they are to the cheapest, and how fast."""

import math
from typing import Any

import numpy as np
from scipy import ndimage

from engine.pathing import Grid, NavMesh, Pathfinder
from engine.pathing._maps.mesh.mesh import mesh_space_of

from .. import levels
from ..harness import Bench
from ..report import Cell
from ..timing import Job, timed
from ..workload import Floats

TITLE = "Areas on a mesh"
COSTS = (0.5, 2, 3, 5)
_ORACLE_SPACING = 0.15  # On a level that is 12 wide
_FAR = 1000  # The width of a level of which that is a small part


def run(bench: Bench) -> None:
    _accuracy(bench)
    _speed(bench)


def _accuracy(bench: Bench) -> None:
    """Measure how much dearer paths over areas are than the best.

    The judge is the one that the tests use, which shares no code with the library.
    """
    from tests.mesh import terrains

    rows: list[list[Cell]] = []
    everything: list[Floats] = []
    for shapes in terrains.SHAPES:
        for costs in (terrains.MILD, terrains.HARSH):
            seeds = range(bench.size(5, 1))
            excess = np.concatenate([_excess(terrains.Terrain(seed, shapes, costs), bench.fewer(5)) for seed in seeds])
            rows.append([shapes.title(), f"{min(costs):g} to {max(costs):g}", len(excess), excess.mean(), excess.max()])
            everything.append(excess)
    caption = "How much dearer a path is than the best through a dense graph. One that is cheaper counts as 0."
    bench.report.table(caption, ["Areas", "Costs", "Paths", "Mean, %", "Worst, %"], rows)
    bench.report.at_most("Dearer than the cheapest, on average", float(np.concatenate(everything).mean()), 0.3, "%")
    bench.report.at_most("Dearer than the cheapest, at worst", float(np.concatenate(everything).max()), 3, "%")


def _excess(terrain: Any, count: int) -> Floats:
    trips = terrain.trips(min(count, 40))
    cheapest = terrain.oracle().cheapest(*trips, _ORACLE_SPACING)
    found = np.array([Pathfinder(terrain.mesh(span)).find_many(*trips).costs for span in (0, _FAR)])
    excess = found[:, cheapest < math.inf] / cheapest[cheapest < math.inf] - 1
    return 100 * np.where(excess > 1e-9, excess, 0).ravel()


def _speed(bench: Bench) -> None:
    boulders, count = levels.scattered("Boulders", bench.size(540, 30), 2, 7), bench.size(100, 6)
    meshes = {
        f"Boulders and {count} areas": _with_areas(boulders.mesh(), count),
        f"An open field and {count} areas": _with_areas(NavMesh(boulders.walkable), count),
        f"Patches of {(side := bench.size(256, 48))}×{side} tiles": _tiled(side),
    }
    rows = [_race(bench, name, mesh) for name, mesh in meshes.items()]
    header = ["Level", "Nodes", "`prepare`, ms", "`find`, µs", "Prepared, µs"]
    bench.report.table("Between random points. The boulders have about 2,000 corners.", header, rows)
    for name, *_, prepared in rows[:2]:
        bench.report.at_most(f"{name}: `find`, prepared", float(prepared), 500, " µs")


def _with_areas(mesh: NavMesh, count: int) -> NavMesh:
    rng, side = np.random.default_rng(3), float(mesh.triangles.max())
    mesh.add_area(levels.blocks_at(rng.uniform(0, side, (count, 2)), 6, 29, rng), rng.choice(COSTS, count))
    return mesh


def _tiled(side: int) -> NavMesh:
    """Smooth noise, cut into four kinds of terrain, whose borders are stairs."""

    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(side, side)), 5)
    costs = np.array([0.5, 1, 2, 5])[np.digitize(noise / noise.std(), [-1, 0.5, 1.2])]
    return NavMesh.from_grid(Grid(costs), costs=True)


def _race(bench: Bench, name: str, mesh: NavMesh) -> list[Cell]:
    ends = levels.points_on(mesh, 2 * bench.queries, np.random.default_rng(1)).reshape(-1, 2, 2)
    job = Job(Pathfinder(mesh).find, [tuple(map(tuple, pair)) for pair in ends.tolist()])
    unprepared = bench.microseconds(name, {"find": job}, len(ends))["find"]
    preparing = 1e3 * timed(mesh.prepare)
    space: Any = mesh_space_of(mesh)
    nodes = int(space.snapshot.tables.surface.state["nodes"][0])
    return [name, nodes, preparing, unprepared, bench.microseconds(name, {"find": job}, len(ends))["find"]]
