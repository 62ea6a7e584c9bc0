"""Crowds under a game's orders: the worst tick, changing orders, prepared maps, and an army on the march."""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import Any

import numpy as np
from scipy import ndimage

from engine.pathing import Agents, Crowd, Floors, Grid, Pathfinder, warm_up

from .. import generate
from ..harness import Bench
from ..report import Cell
from ..timing import collector_paused, processor_time
from ..workload import Cells, Floats, camp, cells_of, mainland, pick

TITLE = "Crowds under orders"
MOST_TICKS = 20_000


def run(bench: Bench) -> None:
    warm_up("grid", "agents")
    nano = bench.yardstick()
    with collector_paused():
        _worst_ticks(bench, nano)
        _multitude(bench, nano)
        _changing_orders(bench)
        _prepared(bench)
    _army(bench)
    _formations(bench)


def edits(grid: Grid, seed: int = 0) -> Iterator[None]:
    """An iterator that edits the grid each time that it is advanced.

    In each turn a wall is built, a cell is made dearer, and the two edits of 30 turns ago are undone.
    """
    costs = np.array(grid.costs)
    places = pick(mainland(costs), 4096, np.random.default_rng(seed)).reshape(-1, 2, 2).tolist()
    standing: deque[list[int]] = deque()

    def turns() -> Iterator[None]:
        for wall, swamp in itertools.cycle(places):
            grid.set_cost(wall, 0)
            grid.set_cost(swamp, 4 * costs[swamp[1], swamp[0]])
            standing.extend((wall, swamp))
            while len(standing) > 60:
                x, y = standing.popleft()
                grid.set_cost((x, y), costs[y, x])
            yield

    return turns()


def _orders(costs: Floats, crowd: Crowd) -> dict[str, Callable[[], None]]:
    ids, land, rng = crowd.ids, mainland(costs), np.random.default_rng(1)
    far = camp(land, costs.shape[::-1], len(ids))
    scattered, building = pick(land, len(ids), rng), camp(ndimage.binary_dilation(land) & ~land, far[-1], 1)

    def hold_half() -> None:
        crowd.hold(ids[::2])
        crowd.move_to(ids[1::2], far[0])

    return {
        "to one goal": lambda: crowd.move_to(ids, far[0]),
        "to a far camp": lambda: crowd.move_to(ids, far),
        "to a building": lambda: crowd.move_to(ids, building if len(building) else far[0], within=2),
        "half hold": hold_half,
        "to scattered goals": lambda: crowd.move_to(ids, scattered),
        "follow one": lambda: crowd.follow(ids[1:], ids[0], within=3),
        "follow in pairs": lambda: crowd.follow(ids[::2], ids[1::2]),
        "gather here": lambda: crowd.move_to(ids, crowd.cells[len(ids) // 2]),
        "stop": lambda: crowd.stop(ids),
    }


def _play(grid: Grid, starts: Cells, ticks: int) -> dict[str, list[float]]:
    """Seconds for each tick after each order. The first includes giving it."""
    crowd = Crowd(grid)
    crowd.add(starts)
    storm, seconds = edits(grid), {}
    for name, order in _orders(np.array(grid.costs), crowd).items():
        seconds[name] = [processor_time(order)] + [0.0] * (ticks - 1)
        for tick in range(ticks):
            next(storm)
            seconds[name][tick] += processor_time(crowd.step)
    return seconds


def _platforms(count: int) -> Grid:
    costs, links = generate.platforms(count)
    grid = Grid(costs)
    for x, y, to_x, to_y in links.tolist():
        grid.add_link((x, y), (to_x, to_y), 6)
    return grid


def _worst_ticks(bench: Bench, nano: float) -> None:
    small, large = (bench.maps.load(name) for name in ("Aftershock", "TheFrozenSea"))
    grounds = {
        f"{small.name}, terrain": generate.patches(small.costs),
        f"{large.name}, terrain": generate.patches(large.costs),
        f"{large.name}, one cost": large.costs,
    }
    ticks = bench.size(120, 3)
    rows: list[list[Cell]] = []
    for count, bound in zip(bench.size((500, 10_000), (10, 40)), (1, 5), strict=True):
        worst = 0.0
        for name, costs in grounds.items():
            seconds = _play(Grid(costs), camp(mainland(costs), (0, 0), count), ticks)
            order, every = max(seconds, key=lambda order: max(seconds[order])), np.concatenate(list(seconds.values()))
            rows.append([count, name, *(1e3 * np.percentile(every, [50, 99, 100])).tolist(), order])
            worst = max(worst, every.max())
        bench.report.at_most(f"The worst tick for {count:,} units", worst / nano, bound, "× a nano-astar query")
    bench.report.table(
        f"Units start packed in a corner and get nine kinds of order, {ticks} ticks apart, with four edits before each "
        f"tick. Processor time in ms, orders included. A nano-astar query on Aftershock takes {1e3 * nano:.2f} ms.",
        ["Units", "Map", "Median tick", "99th percentile", "Worst tick", "After the order"],
        rows,
    )
    _hard_cases(bench)


def _ticks(crowd: Crowd, count: int, before: Callable[[int], Any] = bool) -> list[float]:
    seconds = []
    for tick in range(count):
        before(tick)
        seconds.append(processor_time(crowd.step))
    return seconds


def _hard_cases(bench: Bench) -> None:
    side, count, rng = bench.size(2048, 64), bench.size(70, 4), np.random.default_rng(0)
    wide, linked = Grid(generate.patches(np.ones((side, side)))), _platforms(count)
    alone, hoppers = Crowd(wide), Crowd(linked)
    alone.move_to(alone.add((0, 0)), (side - 1, side - 1))
    starts, goals = (pick(np.isfinite(linked.costs), bench.size(500, 10), rng) for _ in range(2))
    hoppers.move_to(hoppers.add(starts), goals)
    ticks = bench.size(400, 3)
    cases = {
        f"One unit crosses {side}×{side} terrain while a cell is toggled": _ticks(
            alone, ticks, lambda tick: wide.set_cost((side - 1, 0), tick % 2)
        ),
        f"{len(starts)} units on {count**2:,} platforms joined only by links": _ticks(hoppers, ticks),
    }
    rows: list[list[Cell]] = [[name, 1e3 * median(seconds), 1e3 * max(seconds)] for name, seconds in cases.items()]
    bench.report.table(f"The first {ticks} ticks, in ms.", ["Case", "Median tick", "Worst tick"], rows)


def _multitude(bench: Bench, nano: float) -> None:
    walls, count = bench.maps.load("TheFrozenSea").costs, bench.size(100_000, 100)
    land, rng, ticks = mainland(walls), np.random.default_rng(0), bench.size(100, 4)
    rows: list[list[Cell]] = []
    medians = []
    for name, costs in (("One cost", walls), ("Terrain", generate.patches(walls))):
        crowd = Crowd(Grid(costs), budget=2**40)
        crowd.move_to(crowd.add(pick(land, count, rng)), pick(land, count, rng))
        planning, *seconds = _ticks(crowd, 1 + ticks)
        medians.append(median(seconds))
        rows.append([name, planning, 1e3 * median(seconds[:10]), 1e3 * medians[-1], 1e3 * max(seconds)])
    bench.report.table(
        f"{count:,} units with distinct goals anywhere on {len(walls)}×{len(walls)}. The budget has no limit, so all "
        f"are planned in the first tick. Over the next {ticks}, jams build up.",
        ["Map", "Planning, s", "Median of ten ticks, ms", "Median tick, ms", "Worst tick, ms"],
        rows,
    )
    bench.report.at_most(f"The median tick for {count:,} units", max(medians) / nano, 12, "× a nano-astar query")


def _chase(costs: Floats, starts: Cells, goals: Cells, ticks: int, period: int) -> tuple[float, float]:
    """The cost by which the units come nearer, and the seconds that takes, if the goal changes every so many ticks."""
    grid = Grid(costs)
    crowd, finder = Crowd(grid), Pathfinder(grid)
    ids = crowd.add(starts)

    def tick(number: int) -> None:
        if number % period == 0:
            crowd.move_to(ids, goals[number // period % 2])
        crowd.step()

    seconds = sum(processor_time(tick, number) for number in range(ticks))
    return float(finder.distances(starts, goals[0]).sum() - finder.distances(crowd.cells, goals[0]).sum()), seconds


def _changing_orders(bench: Bench) -> None:
    costs, ticks = generate.patches(bench.maps.load("TheFrozenSea").costs), bench.size(400, 8)
    land = mainland(costs)
    goals = camp(land, costs.shape[::-1], 2)
    rows: list[list[Cell]] = []
    shares, ratios = [], []
    for count in (1, bench.size(500, 10)):
        starts = camp(land, (0, 0), 4 * count)[::4]
        once, always = (_chase(costs, starts, goals, ticks, period) for period in (ticks, 1))
        shares.append(100 * always[0] / once[0])
        ratios.append(always[1] / once[1])
        rows.append([count, shares[-1], 1e3 * once[1] / ticks, 1e3 * always[1] / ticks])
    bench.report.table(
        f"Crossing {len(costs)}×{len(costs)} terrain for {ticks} ticks, sent to each of two cells in turn.",
        ["Units", "Progress against one order, %", "Mean tick, ordered once, ms", "Ordered every tick, ms"],
        rows,
    )
    bench.report.at_least("Progress when re-ordered every tick", min(shares), 85, "% of that with one order")
    bench.report.at_most("Time when re-ordered every tick", max(ratios), 3, "× that with one order")


def _journeys(grid: Grid | Floors, starts: Cells, goals: Cells, kind: type) -> tuple[float, float, float]:
    """The time that movers take over the cost of their routes, in all and at worst; and the worst tick's seconds."""
    movers, speed = kind(grid), 1 if kind is Crowd else 8
    movers.move_to(movers.add(starts, speed=speed), goals)
    step, pace = (movers.step, 1.0) if kind is Crowd else (partial(movers.step, 1 / 30), speed / 30)
    taken, worst = np.full(len(starts), np.inf), 0.0
    for tick in range(1, MOST_TICKS):
        worst = max(worst, processor_time(step))
        taken[(movers.arrived | movers.stuck) & np.isinf(taken)] = tick * pace
        if np.isfinite(taken).all():
            break
    costs = Pathfinder(grid).find_many(starts, goals, paths=False).costs
    return float(taken.sum() / costs.sum()), float((taken / np.maximum(costs, 1)).max()), worst


def _prepared(bench: Bench) -> None:
    work, (storeys, stairs) = bench.maps.load("Aftershock"), generate.floors(*bench.size((10, 200), (2, 40)))
    rows: list[list[Cell]] = []
    for name, costs, count, bound in (
        (f"{work.name}, terrain", generate.patches(work.costs), bench.size(2000, 10), 1.1),
        ("Floors of rooms", storeys, bench.size(150, 10), 1.05),
    ):
        make = Floors if costs is storeys else Grid
        plain, prepared, rng = make(costs), make(costs), np.random.default_rng(0)
        for grid in (plain, prepared) if costs is storeys else ():
            grid.add_link(stairs[0], stairs[1], 2, two_way=True)
        prepared.prepare(hierarchy=True)
        ends = [pick(np.isfinite(costs) if costs is storeys else mainland(costs), count, rng) for _ in range(2)]
        for kind, movers in ((Crowd, f"{count:,} units"), (Agents, f"{count:,} agents")):
            before, after = (_journeys(grid, ends[0], ends[1], kind) for grid in (plain, prepared))
            rows.append([name, movers, before[0], after[0], after[1], 1e3 * before[2], 1e3 * after[2]])
            bench.report.at_most(f"{name}: journeys of {movers}", after[0], bound, "× their cost")
            if costs is storeys:
                bench.report.at_most(f"{name}: the worst journey of {movers}", after[1], 1.3, "× its cost")
            else:
                bench.report.at_most(f"{name}: the worst tick of {movers}", after[2] / before[2], 1, "× unprepared")
    bench.report.table(
        "Random goals, on a map that is not prepared and on one with the hierarchy. Journeys are the time taken over "
        "the cost of the cheapest path by cells, which agents can beat by cutting across.",
        ["Map", "Movers", "Journeys, unprepared", "Prepared", "The worst", "Worst tick, unprepared, ms", "Prepared"],
        rows,
    )


def with_roads(walls: Floats) -> Floats:
    """Ground of cost 2, with roads of cost 1, three cells wide, between the corners and across."""
    land = mainland(walls)
    height, width = land.shape
    towns = [camp(land, (x, y), 1)[0] for x in (0, width) for y in (0, height)]
    finder, roads = Pathfinder(Grid(walls)), np.zeros(land.shape, bool)
    for ends in itertools.combinations(towns, 2):
        x, y = finder.find(*ends).cells.T
        roads[y, x] = True
    return walls * np.where(ndimage.maximum_filter(roads, 3), 1.0, 2.0)


def _arrival(grid: Grid, starts: Cells, goals: Cells, speeds: Any) -> int:
    crowd = Crowd(grid)
    crowd.move_to(crowd.add(starts, speeds), goals)
    for tick in range(1, MOST_TICKS):
        crowd.step()
        if crowd.arrived.all():
            return tick
    return MOST_TICKS


def _army(bench: Bench) -> None:
    work, count = bench.maps.load("battleground"), bench.size(320, 10)
    grid, land = Grid(with_roads(work.costs)), mainland(work.costs)
    rng, (height, width) = np.random.default_rng(0), land.shape
    rows: list[list[Cell]] = []
    ratios = []
    for way, here, there in (("south-east", (0, 0), (width, height)), ("north-east", (0, height), (width, 0))):
        starts, goal = camp(land, here, count), camp(land, there, count)[count // 2]
        costs = Pathfinder(grid).distances(starts, goal)[:, 0]
        for name, speeds in (("1", np.ones(count)), ("0.3 to 0.5", rng.uniform(0.3, 0.5, count))):
            slowest = int(np.argmax(costs / speeds))
            alone, last = _arrival(grid, starts[slowest], goal, speeds[slowest]), _arrival(grid, starts, goal, speeds)
            rows.append([way, name, alone, last])
            ratios.append(last / alone)
    bench.report.table(
        f"{count} units cross {work.name}, with roads three cells wide at half the cost, to gather at one goal.",
        ["Heading", "Speeds", "Ticks for the slowest alone", "Ticks until all are at rest"],
        rows,
    )
    bench.report.at_most("The army's last arrival", max(ratios), 1.4, "× its slowest unit's alone")


def _formations(bench: Bench) -> None:
    side, rng = bench.size(30, 5), np.random.default_rng(0)
    block = cells_of(np.ones((side, side), bool)) + 25
    speeds = {"1": 1.0, "0.25": 0.25, "0.25, 0.5 and 1": rng.choice([0.25, 0.5, 1], len(block))}
    bench.report.table(
        f"A solid {side}×{side} block on open ground is sent to a shuffle of its own cells.",
        ["Speeds", "Ticks until all are at rest"],
        [
            [name, _arrival(Grid(np.ones((80, 80))), block, rng.permutation(block), each)]
            for name, each in speeds.items()
        ],
    )
