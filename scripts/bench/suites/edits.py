"""Maps that change between queries, and searches spread over frames."""

from collections import deque
from itertools import islice
from typing import Any

import numpy as np

from engine.pathing import Grid, Pathfinder, PathQueue

from .. import dynamic, generate, library, peers
from ..harness import Bench, speedup
from ..timing import Job, timed
from ..workload import Workload, five_step_queries, mainland, nearby_queries, pick, random_queries

TITLE = "Edits and frame budgets"
BUDGET_MS = 2
MOST_FRAMES = 10_000


def run(bench: Bench) -> None:
    _dynamic_scenario(bench)
    works = [five_step_queries("rooms", generate.rooms(side), 100) for side in bench.size((2048, 512), (128, 64))]
    bench.compare("One wall toggled, then a short query, on rooms", {w.size: _toggle_job(w) for w in works}, 3)
    _sealed_goal(bench)
    _queue(bench)


def _dynamic_scenario(bench: Bench) -> None:
    files = [file for patch in bench.maps.files("*.patch") if (file := patch.with_suffix(".scen")).exists()]
    if files:
        scenario = dynamic.read_scenario(files[0])
    else:
        scenario = dynamic.reveal("caves (generated)", generate.caves(bench.size(256, 64)), bench.size(100, 3))
    jobs = {
        "auto": Job(dynamic.replay, [(scenario,)], lambda runs: runs[0]),
        "prepared": Job(dynamic.replay, [(scenario, "auto", True)], lambda runs: runs[0]),
        "nano-astar": Job(dynamic.nano_replayer(scenario), costs=lambda runs: peers.nano_costs(runs[0])),
    }
    count = len(scenario.queries)
    results = {scenario.name: bench.microseconds(scenario.name, jobs, count)}
    caption = f"{count:,} queries among {len(scenario.commands) - count:,} edits; time a query, with edits and repairs."
    bench.tabulate(caption, results, "nano-astar")
    bench.report.at_least("The dynamic scenario", speedup(results, "auto", "nano-astar"), 20, "× nano-astar")


def _toggle_job(work: Workload) -> Job:
    """A job that edits the map before each query.

    Each call builds or removes a wall between the ends of its query. A whole pass leaves the map as it was.
    """
    grid = library.grid_of(work)
    finder = Pathfinder(grid)

    def toggle(cell: tuple[int, int], cost: float, start: tuple[int, int], goal: tuple[int, int]) -> Any:
        grid.set_cost(cell, cost)
        return finder.find(start, goal).cells

    return Job(toggle, [((s[0] + 2, s[1] + 1), cost, s, g) for s, g in work.pairs() for cost in (0.0, 1.0)])


def _sealed_goal(bench: Bench) -> None:
    costs = generate.rooms(bench.size(1024, 128))
    costs[32, :33] = costs[:33, 32] = np.inf
    short = five_step_queries("rooms", costs, 100)
    sealed = random_queries("rooms", costs, 100).but(goals=np.random.default_rng(0).integers(1, 32, (100, 2)))
    finder = Pathfinder(library.grid_of(short))
    jobs = {"a sealed goal": sealed, "a 5-step query": short}
    bench.compare(f"Rooms, {short.size}", {name: library.find_job(finder, w.pairs()) for name, w in jobs.items()}, 2)


def _requests(side: int, count: int) -> Workload:
    """A workload of mostly short trips, in which every hundredth goes from anywhere to anywhere."""
    costs = generate.patches(generate.caves(side, 32, 0.33))
    work = nearby_queries("weighted", costs, count, side // 10)
    work.goals[::100] = random_queries("weighted", costs, count, seed=1).goals[::100]
    return work


def _serve(grid: Grid, work: Workload, pending: int) -> tuple[list[float], Workload]:
    """Keep `pending` requests waiting until the workload runs out. Returns each update's seconds and what finished."""
    queue, waiting = PathQueue(grid), iter(work.pairs())
    tickets, seconds = [], []
    standing: deque[tuple[int, int]] = deque()
    for x, y in pick(mainland(work.costs), MOST_FRAMES, np.random.default_rng(2)).tolist():
        tickets += [queue.request(*pair) for pair in islice(waiting, pending - len(queue))]
        if len(queue) < pending:
            break
        grid.set_cost((x, y), 0.0)
        standing.append((x, y))
        if len(standing) > 60:
            x, y = standing.popleft()
            grid.set_cost((x, y), float(work.costs[y, x]))
        seconds.append(timed(lambda: queue.update(ms=BUDGET_MS)))
    return seconds, work.select(np.flatnonzero([ticket.done for ticket in tickets]))


def _queue(bench: Bench) -> None:
    pending = bench.size(5000, 100)
    work = _requests(bench.size(1024, 128), 2 * pending)
    grid = library.grid_of(work)
    finder = Pathfinder(grid)
    finder.find(*work.pairs()[0])
    seconds, served = _serve(grid, work, pending)
    batch = bench.time("the queue's map", {"batch": library.batch_job(finder, served, threads=1)})["batch"].seconds
    middle, high, worst = (1e3 * np.percentile(seconds, [50, 99, 100])).tolist()
    label = f"`update(ms={BUDGET_MS})` with {pending:,} pending"
    bench.report.table(
        f"{label} on a weighted {work.size} map, where a wall is built and another removed every frame. "
        "One request in 100 may cross the map; the rest stay within a tenth of its side.",
        ["Frames", "Median, ms", "99th percentile, ms", "Worst, ms", "Paths a second", "Paths a second in a batch"],
        [[len(seconds), middle, high, worst, len(served) / sum(seconds), len(served) / batch]],
    )
    within = 100 * float(np.mean(np.array(seconds) <= 1.25e-3 * BUDGET_MS))
    bench.report.at_least(f"{label}: calls within 1.25× the budget", within, 99, "%")
    bench.report.at_least(f"{label}: throughput", 100 * batch / sum(seconds), 75, "% of a one-thread batch")
