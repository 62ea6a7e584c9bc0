"""Other libraries as contenders. Each is imported when first raced, and gets its input ready-made in its own form."""

import math
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from .timing import Job
from .workload import Floats, Workload

if TYPE_CHECKING:  # An older library, which the benchmark may be racing, has no voxels.
    from .volumes import Flights


def _require(work: Workload, peer: str, *rules: str) -> None:
    if work.diagonal not in rules or work.diagonal_cost != math.sqrt(2):
        raise ValueError(f"{peer} cannot play diagonal={work.diagonal!r} with diagonal_cost={work.diagonal_cost}")


def _row_column_pairs(work: Workload) -> list[tuple[Any, ...]]:
    return [(start[::-1], goal[::-1]) for start, goal in work.pairs()]


def nano_costs(results: list[Any]) -> list[float]:
    return [result[1] if result else math.inf for result in results]


def nano_astar(work: Workload) -> Job:
    from nano_astar import astar

    _require(work, "nano-astar", "never", "no_cut")
    walls = np.ascontiguousarray(work.walls, np.uint8)
    rule = ("manhattan", False) if work.diagonal == "never" else ("octile", True)
    return Job(astar, [(walls, *pair, *rule) for pair in _row_column_pairs(work)], nano_costs)


def pyastar2d(work: Workload) -> Job:
    from pyastar2d import astar_path

    _require(work, "pyastar2d", "never")
    weights = np.ascontiguousarray(work.costs, np.float32)
    return Job(
        astar_path,
        [(weights, *pair) for pair in _row_column_pairs(work)],
        lambda paths: [math.inf if path is None else work.cost_of(path[:, ::-1]) for path in paths],
    )


def tcod(work: Workload) -> Job:
    """`tcod.path.AStar`, which is quicker from point to point than the newer `tcod.path.Pathfinder`."""
    from tcod.path import AStar

    _require(work, "tcod", "never", "always")
    weights = np.ascontiguousarray(np.where(work.walls, 0, work.costs), np.float32)
    finder = AStar(weights, 0 if work.diagonal == "never" else work.diagonal_cost)
    pairs = _row_column_pairs(work)

    def costs(paths: list[Any]) -> list[float]:
        whole = (
            [start, *path] if path or start == goal else [] for (start, goal), path in zip(pairs, paths, strict=True)
        )
        return [work.cost_of([cell[::-1] for cell in path]) for path in whole]

    return Job(finder.get_path, [(*start, *goal) for start, goal in pairs], costs)


def _w9_weights(work: Workload) -> list[list[float]]:
    return np.where(work.walls, -1, work.costs).tolist()


def w9(work: Workload) -> Job:
    from w9_pathfinding import envs, pf

    rule = getattr(envs.DiagonalMovement, {"no_cut": "only_when_no_obstacle"}.get(work.diagonal, work.diagonal))
    grid = envs.Grid(_w9_weights(work), diagonal_movement=rule, diagonal_movement_cost_multiplier=work.diagonal_cost)
    return Job(pf.AStar(grid).find_path, work.pairs(), lambda paths: list(map(work.cost_of, paths)))


def w9_hex(work: Workload) -> Job:
    """The A* of w9-pathfinding, on the map read as hexes in the `odd-r` layout, where every step has length 1."""
    from w9_pathfinding import envs, pf

    grid = envs.HexGrid(_w9_weights(work), layout=envs.HexLayout.odd_r)
    cost_of = work.but(diagonal_cost=1.0).cost_of
    return Job(pf.AStar(grid).find_path, work.pairs(), lambda paths: list(map(cost_of, paths)))


def pathfinding(work: Workload) -> Job:
    """python-pathfinding. It resets its whole grid at the start of each search, which is part of its time."""
    from pathfinding.core.diagonal_movement import DiagonalMovement
    from pathfinding.core.grid import Grid
    from pathfinding.finder.a_star import AStarFinder

    _require(work, "pathfinding", "no_cut")
    grid = Grid(matrix=np.where(work.walls, 0, work.costs).tolist())
    return Job(
        AStarFinder(diagonal_movement=DiagonalMovement.only_when_no_obstacle).find_path,
        [(grid.node(*start), grid.node(*goal), grid) for start, goal in work.pairs()],
        lambda results: [work.cost_of([(node.x, node.y) for node in path]) for path, _ in results],
    )


def dijkstra3d(work: "Flights") -> Job:
    """The A* of dijkstra3d, which is its quickest call that measures moves by their lengths.

    It cuts corners, so the job has no costs to check.
    """
    from dijkstra3d import dijkstra

    weights = np.where(work.air(), np.float32(1), np.float32(np.inf)).T  # [x, y, z] in Fortran's order: not copied
    return Job(partial(dijkstra, weights, compass=True, compass_norm=1, anisotropy=(1, 1, 1)), work.pairs())


def step_matrix(work: Workload) -> sparse.csr_array:
    """The map as SciPy's graph: entry `[a, b]` is the cost of the step from cell `a` to `b`, numbered row by row."""
    height, width = work.costs.shape
    padded = np.pad(work.costs, 1, constant_values=np.inf)

    def shifted(dx: int, dy: int) -> Floats:
        return padded[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]

    steps = []
    for dx, dy in [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]:
        slanted = bool(dx and dy)
        if slanted and work.diagonal == "never":
            continue
        legal = np.isfinite(work.costs + shifted(dx, dy))
        if slanted and work.diagonal == "no_cut":
            legal &= np.isfinite(shifted(dx, 0) + shifted(0, dy))
        sources = np.flatnonzero(legal).astype(np.int32)
        steps.append(
            (shifted(dx, dy)[legal] * (work.diagonal_cost if slanted else 1), sources, sources + dy * width + dx)
        )
    costs, sources, targets = map(np.concatenate, zip(*steps, strict=True))
    return sparse.csr_array((costs, (sources, targets)), shape=(work.costs.size, work.costs.size))
