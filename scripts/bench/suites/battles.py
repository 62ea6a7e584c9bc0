"""Queries as a battle makes them, beside pyastar2d: round other units, and for a whole army at once."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from engine.pathing import Pathfinder

from .. import generate, library, peers
from ..catalog import is_noisy
from ..harness import Bench
from ..timing import Job
from ..workload import Cells, Workload, camp, mainland

TITLE = "Blocked cells and armies"
PEER = "pyastar2d"
UNITS_IN_THE_WAY = 20


def run(bench: Bench) -> None:
    works = [
        work.but(costs=generate.patches(work.costs), diagonal="never").sample(bench.queries)
        for work in bench.maps.reference
        if not is_noisy(work)
    ]
    terrain = "Patches of cost 1, 2, 3 and 5, 4-way, with the hierarchy"
    for where, share in (("the start", 0.0), ("the middle of the route", 0.5)):
        results = {work.name: _round_units(bench, work, share) for work in works}
        bench.tabulate(f"{terrain}: {UNITS_IN_THE_WAY} `blocked` cells round {where}.", results, PEER)
    count = bench.size(500, 10)
    results = bench.race([_army(work, count) for work in works], {"`find_many`": _batch, PEER: peers.pyastar2d})
    bench.tabulate(
        f"{terrain}: {count} units go from one camp to another, on one thread. Times are a unit's.", results, PEER
    )


def _round_units(bench: Bench, work: Workload, share: float) -> dict[str, float]:
    """Race queries that have cells blocked within five steps of a point, which is that share of the way along."""
    finder, rng = Pathfinder(library.grid_of(work, hierarchy=True)), np.random.default_rng(0)
    last, blocked = np.array(work.costs.shape[::-1]) - 1, []
    for start, goal in work.pairs():
        route = finder.find(start, goal).cells
        cells = np.clip(route[int(share * len(route))] + rng.integers(-5, 6, (UNITS_IN_THE_WAY, 2)), 0, last)
        blocked.append(cells[(cells != start).any(axis=1) & (cells != goal).any(axis=1)])

    def find(start: Any, goal: Any, cells: Cells) -> Any:
        path = finder.find(start, goal, blocked=cells)
        return path, path.cells

    peer = peers.pyastar2d(work)
    jobs = {
        "`find`": Job(find, _with(work.pairs(), blocked), lambda results: [path.cost for path, _ in results]),
        PEER: Job(partial(_with_walls, peer.call), _with(list(peer.arguments), blocked), peer.costs),
    }
    return bench.microseconds(work.name, jobs, len(work))


def _with(arguments: list[tuple[Any, ...]], blocked: list[Cells]) -> list[tuple[Any, ...]]:
    return [(*row, cells) for row, cells in zip(arguments, blocked, strict=True)]


def _with_walls(search: Callable[..., Any], weights: Any, start: Any, goal: Any, cells: Cells) -> Any:
    """Search with some cells made walls for the moment, since the peer has no option for that."""
    index = cells[:, 1], cells[:, 0]
    before, weights[index] = weights[index], np.inf
    path = search(weights, start, goal)
    weights[index] = before
    return path


def _army(work: Workload, count: int) -> Workload:
    """Queries from the cells round the start of the map's middle query to those round its goal."""
    land, middle = mainland(work.costs), len(work) // 2
    return work.but(starts=camp(land, work.starts[middle], count), goals=camp(land, work.goals[middle], count))


def _batch(work: Workload) -> Job:
    return library.batch_job(Pathfinder(library.grid_of(work, hierarchy=True)), work, threads=1)
