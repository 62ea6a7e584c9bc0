"""Agents: the time of a step, and how soon they get through each other's way."""

import contextlib
import math
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from engine.pathing import Agents, Grid, NavMesh, Pathfinder, warm_up

from ..harness import Bench
from ..report import Cell
from ..timing import collector_paused, processor_time
from ..workload import Floats, camp, mainland
from .orders import edits, with_roads

TITLE = "Agents"
DT = 1 / 30


def run(bench: Bench) -> None:
    warm_up("agents", "mesh")
    with collector_paused():
        _beside_rvo2(bench)
        _traits(bench)
        _worst_steps(bench)
    _meetings(bench)
    _army(bench)
    _trials(bench)


def _field(count: int) -> tuple[int, Floats, Floats]:
    """The side of a square with four units of ground for each agent, their places, and goals at random."""
    rng, across = np.random.default_rng(0), math.ceil(math.sqrt(count))
    places = rng.permutation(np.mgrid[:across, :across].reshape(2, -1).T)[:count] * 2 + rng.random((count, 2))
    return 2 * across, places, rng.uniform(0, 2 * across - 1, (count, 2))


def _beside_rvo2(bench: Bench) -> None:
    """Time the steps of RVO2, of as many agents of ours, and of ten times as many.

    The three take turns, ten steps at a time. RVO2's wanted velocities are set off the clock.
    """
    import pyrvo

    few, steps = bench.size(10_000, 100), bench.size(30, 2)
    _, places, goals = _field(few)
    peer = pyrvo.RVOSimulator(DT, 5.0, 10, 2.0, 2.0, 0.5, 1.0)
    for place in places.tolist():
        peer.add_agent(tuple(place))
    ours = []
    for count in (few, 10 * few):
        side, starts, ends = _field(count)
        ours.append(agents := Agents(Grid(np.ones((side, side)))))
        agents.move_to(agents.add(starts, radius=0.5), ends)
    seconds: list[list[float]] = [[], [], []]
    for _ in range(steps):
        ways = goals - [((at := peer.get_agent_position(index)).x, at.y) for index in range(few)]
        for index, way in enumerate((ways / np.maximum(np.hypot(*ways.T), 1)[:, None]).tolist()):
            peer.set_agent_pref_velocity(index, tuple(way))
        seconds[0] += [processor_time(peer.do_step) for _ in range(10)]
        for agents, taken in zip(ours, seconds[1:], strict=True):
            taken += [processor_time(agents.step, DT) for _ in range(10)]
    names = f"RVO2, {few:,}", f"Agents, {few:,}", f"Agents, {10 * few:,}"
    bench.report.table(
        f"{10 * steps} steps on open ground: radius 0.5, one to 4 square units, random goals. RVO2 heeds 10 others.",
        ["Contender", "Median step, ms", "Worst, ms"],
        [[name, 1e3 * median(taken), 1e3 * max(taken)] for name, taken in zip(names, seconds, strict=True)],
    )
    theirs, small, large = map(median, seconds)
    bench.report.at_least("A step", theirs / small, 3, "× RVO2")
    bench.report.at_most("Ten times as many", large / small, 12, "× the time")


def _traits(bench: Bench) -> None:
    """What teams and vehicles cost, on the field of `_beside_rvo2`."""
    side, places, goals = _field(count := bench.size(10_000, 100))
    mixed, apart = np.arange(count) % 2, (places[:, 0] > side / 2).astype(int)
    scenes: dict[str, dict[str, Any]] = {
        "No traits": {},
        "Two teams, mixed": {"team": mixed},
        "Two teams, each in its own half": {"team": apart},
        "Vehicles of two teams": {"team": mixed, "acceleration": 1, "turn_rate": 2},
    }
    rows: list[list[Cell]] = []
    shares = []
    for name, traits in scenes.items():
        agents = Agents(Grid(np.ones((side, side))))
        agents.move_to(ids := agents.add(places, radius=0.5, **traits), goals)
        steps = [processor_time(agents.step, DT) for _ in range(bench.size(150, 2))]
        looks = [median(processor_time(agents.nearest_enemy, ids, far) for _ in range(9)) for far in (2, math.inf)]
        rows.append([name, 1e3 * median(steps), 1e3 * max(steps[1:]), *(1e3 * each for each in looks)])
        shares.append(max(looks) / median(steps))
    columns = ["Agents", "Median step, ms", "Worst", "nearest_enemy for all, within 2", "At any distance"]
    bench.report.table(f"{count:,} agents on that open ground.", columns, rows)
    bench.report.at_most("nearest_enemy for all", max(shares), 1, "× a step")


def _orders(agents: Agents, goals: Floats) -> list[Callable[[], None]]:
    ids = agents.ids
    return [
        lambda: agents.move_to(ids, goals),
        lambda: agents.move_to(ids, goals[0]),
        lambda: agents.move_to(ids, goals[1], formation=True),
        lambda: agents.follow(ids[100:], np.resize(ids[:100], len(ids) - 100)),
        lambda: agents.hold(ids[::10]),
        lambda: agents.move_to(ids, goals[::-1], within=3),
        lambda: agents.steer(ids, (1, 0)),
        lambda: agents.stop(ids),
    ]


def _worst_steps(bench: Bench) -> None:
    side, places, goals = _field(count := bench.size(10_000, 200))
    costs, rng = with_roads(bench.maps.load("battleground").costs), np.random.default_rng(0)
    cells = np.argwhere(mainland(costs))[:, ::-1].astype(float)
    scattered, far = (rng.permutation(cells)[:count] for _ in range(2))
    rows: list[list[Cell]] = []
    for name, world, starts, ends in (
        ("Open ground", Grid(np.ones((side, side))), places, goals),
        ("battleground with roads, and four edits a step", Grid(costs), scattered, far),
        ("battleground as a mesh", NavMesh.from_grid(Grid(costs)), scattered, far),
    ):
        agents, steps = Agents(world), []
        agents.add(starts, radius=0.5 if starts is places else 0.4)
        turns = edits(world) if "edits" in name and isinstance(world, Grid) else iter(int, 1)
        agents.step(DT)
        for order in _orders(agents, ends):
            steps.append(processor_time(order) + processor_time(agents.step, DT))
            for _ in range(bench.size(60, 2)):
                next(turns)
                steps.append(processor_time(agents.step, DT))
        rows.append([name, 1e3 * median(steps), 1e3 * max(steps)])
        bench.report.at_most(f"{name}: the worst step", max(steps) / median(steps), 3, "× the median")
    caption = (
        f"{count:,} agents get eight kinds of order, two seconds apart. An order's time is added to the next step."
    )
    bench.report.table(caption, ["World", "Median step, ms", "Worst, ms"], rows)


def _arrival(agents: Agents, most: float) -> tuple[float, float]:
    """The seconds until all are at rest, or inf; and the nearest that two came, in sums of their radii."""
    radii, nearest = agents.radii, math.inf
    for step in range(1, round(most / DT)):
        agents.step(DT)
        one, other = KDTree(points := agents.positions).query_pairs(2 * radii.max(), output_type="ndarray").T
        nearest = (np.hypot(*(points[one] - points[other]).T) / (radii[one] + radii[other])).min(initial=nearest)
        if agents.arrived.all():
            return step * DT, nearest
    return math.inf, nearest


def _swap(costs: Floats, columns: int, rows: int, count: int, seed: int) -> tuple[float, float]:
    """Two armies stand at the ends of a map, and each gathers where the other was."""
    agents, (height, width) = Agents(Grid(costs), seed=seed), costs.shape
    ranks = np.mgrid[:columns, :rows].reshape(2, -1).T[:count] + np.array([2, (height - rows) // 2])
    west, east = ranks + np.random.default_rng(seed).uniform(-0.09, 0.09, (2, *ranks.shape))
    east[:, 0] = width - 1 - east[:, 0]
    for here, there in ((west, east), (east, west)):
        agents.move_to(agents.add(here, speed=4), there.mean(axis=0))
    seconds, nearest = _arrival(agents, 300)
    return seconds * 4 / (east[:, 0].mean() - west[:, 0].mean()), nearest


def _meetings(bench: Bench) -> None:
    count, seeds = bench.size(250, 20), range(bench.size(20, 1))
    agents, rim = Agents(Grid(np.ones((121, 121)))), np.exp(np.arange(count) * math.tau / count * 1j) * 40
    points = np.column_stack([rim.real, rim.imag])
    agents.move_to(agents.add(60 + points, speed=4), 60 - points)
    seconds, nearest = _arrival(agents, 300)
    walled = np.ones((30, 61))
    walled[:13, 30] = walled[17:, 30] = np.inf
    runs = {
        f"{count} on a circle of radius 40, each sent opposite": [(seconds / 20, nearest)],
        "Two armies in a corridor 12 wide": [_swap(np.ones((12, 120)), 17, 12, count * 4 // 5, seed) for seed in seeds],
        "Two armies through a door 4 wide": [_swap(walled, 10, 10, count * 2 // 5, seed) for seed in seeds],
    }
    bench.report.table(
        f"Radius 0.4. The armies are of {count * 4 // 5} and of {count * 2 // 5} a side, with {len(seeds)} seeds.",
        ["Scene", "Time against one alone: median", "Worst", "The nearest two, in sums of radii"],
        [[name, median(t for t, _ in each), max(each)[0], min(gap for _, gap in each)] for name, each in runs.items()],
    )
    bench.report.at_most("The circle", seconds / 20, 2, "× the time of one alone")
    bench.report.at_most("Deadlocks", sum(math.isinf(t) for each in runs.values() for t, _ in each), 0, " runs")


def _army(bench: Bench) -> None:
    work, count, rng = bench.maps.load("battleground"), bench.size(320, 10), np.random.default_rng(0)
    grid = Grid(with_roads(work.costs))
    land, (height, width) = mainland(grid.for_size(3).costs), work.costs.shape
    rows: list[list[Cell]] = []
    ratios = []
    for way, here, there in (("south-east", (0, 0), (width, height)), ("north-east", (0, height), (width, 0))):
        cells, goal = camp(land, here, 6 * count), camp(land, there, count)[count // 2] + 1
        starts = cells[(cells % 2 == 0).all(axis=1)][:count] + 1
        radii, speeds = rng.choice([0.3, 0.5, 0.9], len(starts), p=[0.6, 0.3, 0.1]), rng.uniform(4, 6, len(starts))
        times = Pathfinder(grid).distances(starts, goal)[:, 0] / speeds
        taken = []
        slowest = [np.argmax(times * (radii == radius), keepdims=True) for radius in np.unique(radii)]
        for chosen in [*slowest, np.arange(len(starts))]:
            agents = Agents(grid)
            agents.move_to(agents.add(starts[chosen], radius=radii[chosen], speed=speeds[chosen]), goal)
            taken.append(_arrival(agents, 600)[0])
        rows.append([way, max(taken[:-1]), taken[-1]])
        ratios.append(taken[-1] / max(taken[:-1]))
    bench.report.table(
        f"{count} agents of radius 0.3, 0.5 and 0.9 and speeds from 4 to 6 cross {work.name} with roads, and gather.",
        ["Heading", "Seconds for the slowest alone", "Until all are at rest"],
        rows,
    )
    bench.report.at_most("The army's last arrival", max(ratios), 1.4, "× its slowest agent's alone")


def _trials(bench: Bench) -> None:
    """Play the scenes that the tests take a sample of, with the tests' referee."""
    from tests.agents.trials import FAMILIES, MOST, Trial

    ratios = np.full(bench.size(300, 4), math.inf)
    for seed in range(len(ratios)):
        with contextlib.suppress(AssertionError):
            ratios[seed] = Trial(seed).play()
    rows: list[list[Cell]] = []
    for first, family in enumerate(FAMILIES):
        own = ratios[first :: len(FAMILIES)]
        rows.append([family, median(own), int((own > MOST).sum()), int(np.isinf(own).sum())])
    bench.report.table(
        f"{len(ratios)} generated scenes, against the time that the slowest agent or the busiest door would need.",
        ["Scenes", "Median", f"Over {MOST} times", "Of those, unfinished at 10 times or against a rule"],
        rows,
    )
    failed = int(np.isinf(ratios).sum())
    bench.report.at_most("Scenes in which an agent does not arrive, or breaks a rule", failed, 0, " scenes")
    bench.report.at_most(f"Scenes that take over {MOST} times their need", int((ratios > MOST).sum()), 0, " scenes")
