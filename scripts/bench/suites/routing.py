"""What options cost beside a bare query, on long trips and short ones; and searches from compiled code."""

from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import Any

import numba
import numpy as np

from engine.pathing import Grid, Pathfinder, jit

from .. import generate, library, peers
from ..catalog import is_noisy
from ..harness import Bench, Results
from ..timing import Job
from ..workload import Cells, Workload, mainland, pick

TITLE = "Options, short trips and compiled callers"
BARE, WITHIN, NEAREST, BLOCKED = "bare", "`within=3`", "the nearest of 20 goals", "20 `blocked` cells near the start"


def run(bench: Bench) -> None:
    structured = [work for work in bench.maps.reference if not is_noisy(work)]
    results: Results = {work.name: _options(bench, work.but(costs=generate.patches(work.costs))) for work in structured}
    bench.tabulate("Patches of cost 1, 2, 3 and 5, with the hierarchy.", results, BARE)
    for name, bound in ((WITHIN, 2), (NEAREST, 4), (BLOCKED, 5)):
        ratio = geometric_mean(row[name] / row[BARE] for row in results.values())
        bench.report.at_most(f"On terrain, {name}", ratio, bound, "× a bare `find`")
    _short_trips(bench)
    _masks(bench)
    for side, most in ((16, 1.5), (64, 1)):
        _mazes(bench, side, most)


def _options(bench: Bench, work: Workload) -> dict[str, float]:
    """Time queries with each option, and with none. Each option's costs are checked against the search by cells."""
    work, rng = work.sample(5 * bench.queries), np.random.default_rng(0)
    grid, land, pairs = library.grid_of(work, hierarchy=True), mainland(work.costs), work.pairs()
    last = np.array(work.costs.shape[::-1]) - 1
    round_start = [np.clip(start + rng.integers(-5, 6, (20, 2)), 0, last) for start in work.starts]
    calls: dict[str, tuple[Callable[..., Any], list[tuple[Any, ...]]]] = {
        BARE: (lambda finder, start, goal: finder.find(start, goal), pairs),
        WITHIN: (lambda finder, start, goal: finder.find(start, goal, within=3), pairs),
        NEAREST: (Pathfinder.find_nearest, [(start, pick(land, 20, rng)) for start, _ in pairs]),
        BLOCKED: (
            lambda finder, start, goal, cells: finder.find(start, goal, blocked=cells),
            [(*pair, cells) for pair, cells in zip(pairs, round_start, strict=True)],
        ),
    }
    finder, plain = Pathfinder(grid), Pathfinder(grid, method="cells")
    for name, (call, arguments) in calls.items():
        found, expected = ([call(each, *row).cost for row in arguments[::10]] for each in (finder, plain))
        bench.report.check(name, work.name, found, expected)
    jobs = {name: Job(partial(call, finder), arguments) for name, (call, arguments) in calls.items()}
    return bench.microseconds(work.name, jobs, len(pairs))


def _short_trips(bench: Bench) -> None:
    starts = np.random.default_rng(0).integers(8, 56, (200, 2))
    work = Workload("open", np.ones((64, 64)), starts, starts + np.array([3, 0]), "never")
    finder, pairs = Pathfinder(grid := library.grid_of(work)), work.pairs()
    bare = Job(finder.find, pairs)
    bench.compare("3 steps on an open 64×64 map", {"`find`": bare, "tcod": peers.tcod(work)}, 1)

    def edit_and_find(start: Any, goal: Any, cost: int) -> Any:
        grid.set_cost((0, 0), cost)
        return finder.find(start, goal)

    others = {
        "one cell `blocked`": Job(
            lambda start, goal, cells: finder.find(start, goal, blocked=cells),
            [(start, goal, [(start[0] + 1, start[1])]) for start, goal in pairs],
        ),
        "`within=1`": Job(partial(finder.find, within=1), pairs),
        "the nearer of two": Job(finder.find_nearest, [(start, [goal, (0, 1)]) for start, goal in pairs]),
        "`reachable` of 3": Job(finder.reachable, [(start, 3) for start, _ in pairs]),
    }
    for name, job in others.items():
        bench.compare("The same trip", {name: job, BARE: bare}, 4)
    edits = Job(edit_and_find, [(*pair, index % 2) for index, pair in enumerate(pairs)])
    bench.report.at_most(
        "An edit and that trip", bench.microseconds("open", {"edit": edits}, len(pairs))["edit"], 20, " µs"
    )


def _masks(bench: Bench) -> None:
    side, rng = bench.size(512, 64), np.random.default_rng(0)
    finder, mask = Pathfinder(Grid(np.ones((side, side)))), rng.random((side, side)) < 0.3
    starts = rng.integers(8, side - 8, (300, 2))
    starts = starts[~mask[starts[:, 1], starts[:, 0] + 3]]
    work, extra = Workload("open", finder.grid.costs, starts, starts + np.array([3, 0])), np.where(mask, np.inf, 0)
    jobs = {
        "a `blocked` mask 30% full": library.find_job(finder, work.pairs(), blocked=mask),
        "the same in a batch": Job(partial(finder.find_many, work.starts, work.goals, blocked=mask, threads=1)),
        "`inf` there in `extra`": library.find_job(finder, work.pairs(), extra=extra),
    }
    for (name, each), most in zip(bench.microseconds("open", jobs, len(work)).items(), (20, 20, 400), strict=True):
        bench.report.at_most(f"3 steps on an open {work.size} map: {name}", each, most, " µs")


@numba.njit
def _by_fringe(mazes: Any, space: Any) -> Any:
    side, lengths = mazes.shape[1], np.zeros(len(mazes))
    cells = np.empty((side * side, 2), np.int32)
    for index in range(len(mazes)):
        lengths[index] = jit.find(space, mazes[index], (0, 0), (side - 2, side - 2), cells, "never")[0]
    return lengths


@numba.njit
def _by_breadth(mazes: Any) -> Any:
    """Solve the mazes by breadth-first search, as a user would write it, with its arrays made once."""
    side, lengths = mazes.shape[1], np.zeros(len(mazes))
    parents, queue = np.empty(side * side, np.int32), np.empty(side * side, np.int32)
    cells, goal = np.empty((side * side, 2), np.int32), (side - 2) * (side + 1)
    for index in range(len(mazes)):
        parents[:] = -1
        parents[0], queue[0], at, end = 0, 0, 0, 1
        while at < end and parents[goal] < 0:
            node, at = queue[at], at + 1
            for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1)):
                x, y = node % side + dx, node // side + dy
                if 0 <= x < side and 0 <= y < side and mazes[index, y, x] and parents[y * side + x] < 0:
                    parents[y * side + x], queue[end], end = node, y * side + x, end + 1
        node, steps = goal, 0
        while node:
            cells[steps, 0], cells[steps, 1], node, steps = node % side, node // side, parents[node], steps + 1
        lengths[index] = steps
    return lengths


def _maze(side: int, rng: np.random.Generator) -> Cells:
    """Corridors one cell wide between the cells of even coordinates, with one way between any two."""
    maze, stack = np.zeros((side, side), bool), [(0, 0)]
    maze[0, 0] = True
    while stack:
        x, y = stack[-1]
        ways = [(x + dx, y + dy) for dx, dy in ((2, 0), (0, 2), (-2, 0), (0, -2))]
        if ways := [(u, v) for u, v in ways if 0 <= u < side and 0 <= v < side and not maze[v, u]]:
            stack.append(ways[rng.integers(len(ways))])
            u, v = stack[-1]
            maze[v, u] = maze[(y + v) // 2, (x + u) // 2] = True
        else:
            stack.pop()
    return maze


def _mazes(bench: Bench, side: int, bound: float) -> None:
    rng = np.random.default_rng(0)
    mazes, space = np.array([_maze(side, rng) for _ in range(bench.size(200, 4))]), jit.workspace(side, side)
    bench.report.check("`jit.find`", "mazes", _by_fringe(mazes, space), _by_breadth(mazes))
    jobs = {"`jit.find`": Job(_by_fringe, [(mazes, space)]), "breadth first": Job(_by_breadth, [(mazes,)])}
    bench.compare(f"{len(mazes)} new mazes of {side}×{side}", jobs, bound)
