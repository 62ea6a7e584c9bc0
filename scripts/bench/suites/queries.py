"""Flow fields, move ranges and partial paths."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse.csgraph import dijkstra

from engine.pathing import FlowField, Grid, Pathfinder, Status

from .. import generate, library, peers
from ..harness import Bench, Results, speedup
from ..report import Cell, times
from ..timing import Job
from ..workload import Floats, Workload, pick

TITLE = "Flow fields, ranges and partial paths"
# tcod's Dijkstra takes whole numbers. The ratio of these two is √2 to within 3e-7.
STRAIGHT, DIAGONAL = 985, 1393


def run(bench: Bench) -> None:
    _flow_fields(bench)
    jobs = {f"{side}×{side}": _range_job(side) for side in (bench.size(2048, 128), 64)}
    bench.compare("A range of 8 steps", jobs, 1.5)
    _partial(bench, "a wall", _aim_at_walls)
    _partial(bench, "a sealed room", _aim_at_sealed_rooms)
    _plain_find(bench)


def _tcod_flood(work: Workload) -> Callable[[tuple[int, int]], Any]:
    from tcod.path import dijkstra2d, maxarray

    costs = np.where(work.walls, 0, work.costs).astype(np.int32)

    def flood(goal: tuple[int, int]) -> Any:
        distances = maxarray(costs.shape, np.int32)
        distances[goal[::-1]] = 0
        return dijkstra2d(distances, costs, STRAIGHT, 0 if work.diagonal == "never" else DIAGONAL, out=distances)

    return flood


def _flood_times(bench: Bench, work: Workload) -> dict[str, float]:
    grid, backwards, flood = library.grid_of(work), peers.step_matrix(work).T.tocsr(), _tcod_flood(work)
    goals = [(goal,) for _, goal in work.pairs()]
    width = work.costs.shape[1]
    jobs = {
        "FlowField": Job(lambda goal: FlowField(grid, [goal]).costs, goals, np.array),
        "SciPy": Job(lambda goal: dijkstra(backwards, indices=goal[1] * width + goal[0]), goals, np.array),
        "tcod": Job(flood, goals),
    }
    # tcod floods outwards, so its costs are those from the goal and are checked against a range.
    reach = Pathfinder(grid).reachable(*goals[0], 1e9)
    outwards = flood(*goals[0])[reach.cells[:, 1], reach.cells[:, 0]] / STRAIGHT
    bench.report.check("tcod's Dijkstra", work.name, outwards, reach.costs)
    return bench.microseconds(work.name, jobs, len(goals))


def _flow_fields(bench: Bench) -> None:
    work = bench.maps.load("Aftershock").sample(bench.size(5, 1))
    work = work.but(costs=generate.patches(work.costs))
    rows: list[list[Cell]] = []
    for rule, diagonal in (("4-way", "never"), ("8-way `always`", "always")):
        each = _flood_times(bench, work.but(diagonal=diagonal))
        gain = min(each["SciPy"], each["tcod"]) / each["FlowField"]
        rows.append([rule, *(value / 1e3 for value in each.values()), times(gain)])
        bench.report.at_least(f"A full flow field, {rule}", gain, 4, "× the faster of tcod and SciPy")
    caption = f"A full flow field on {work.name}, {work.size}, with patches of cost 1, 2, 3 and 5."
    bench.report.table(caption, ["Rule", "FlowField, ms", "SciPy, ms", "tcod, ms", "Speed-up"], rows)


def _range_job(side: int) -> Job:
    finder = Pathfinder(Grid(np.ones((side, side))))
    starts = np.random.default_rng(0).integers(8, side - 8, (100, 2)).tolist()
    return Job(lambda start: finder.reachable(start, 8).cells, [(tuple(start),) for start in starts])


def _aim_at_walls(work: Workload) -> Workload:
    return work.but(goals=pick(work.walls, len(work), np.random.default_rng(0)))


def _aim_at_sealed_rooms(work: Workload) -> Workload:
    """Build a 9×9 room with no door around four of the goals, and send every query to one of them."""
    centres = np.clip(work.sample(4).goals, 5, np.array(work.costs.shape[::-1]) - 6)
    costs: Floats = work.costs.copy()
    for x, y in centres:
        costs[y - 5 : y + 6, x - 5 : x + 6] = np.inf
        costs[y - 4 : y + 5, x - 4 : x + 5] = 1.0
    return work.but(costs=costs, goals=centres[np.arange(len(work)) % len(centres)])


def _partial(bench: Bench, target: str, aim: Callable[[Workload], Workload]) -> None:
    """Time partial paths against ordinary queries.

    The ordinary query runs from the same start to the cell where the partial path ended.
    """
    results: Results = {}
    for work in (aim(work.sample(bench.queries)) for work in bench.maps.reference if work.walls.any()):
        finder = Pathfinder(library.grid_of(work))
        paths = {pair: finder.find(*pair, partial=True) for pair in work.pairs()}
        ends = {pair: tuple(path.cells[-1].tolist()) for pair, path in paths.items() if path.status == Status.PARTIAL}
        if ends:
            jobs = {
                "ordinary": library.find_job(finder, [(start, end) for (start, _), end in ends.items()]),
                "partial": library.find_job(finder, list(ends), partial=True),
            }
            results[work.name] = bench.microseconds(work.name, jobs, len(ends))
    bench.tabulate(f"`partial=True` to {target}, beside an ordinary query to where it ends.", results, "ordinary")
    ratio = speedup(results, "ordinary", "partial")
    bench.report.at_most(f"`partial` to {target}", ratio, 3, "× the time of an ordinary query")


def _plain_find(bench: Bench) -> None:
    """Check that a plain `find` is no slower on a grid whose options have been used than on a new one."""
    work = bench.maps.load("Aftershock").sample(bench.queries)
    grid = library.grid_of(work)
    finder = Pathfinder(grid)
    start, goal = work.pairs()[0]
    finder.find(start, goal, blocked=work.goals, partial=True, max_cost=100)
    finder.find_nearest(start, work.goals)
    finder.reachable(start, 8)
    FlowField(grid, [goal]).path_from(start)
    Pathfinder(grid.for_size(2)).find(start, goal)
    jobs = {"after using every option": library.find_job(finder, work.pairs()), "a new grid": library.auto(work)}
    bench.compare(f"Plain `find` on {work.name}", jobs, 1.1)
