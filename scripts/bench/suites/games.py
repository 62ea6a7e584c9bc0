"""What roguelikes and tactics games ask for, beside tcod."""

from typing import Any, NamedTuple

import numpy as np

from engine.pathing import FlowField, Grid, Pathfinder, warm_up

from .. import generate, library
from ..harness import Bench, speedup
from ..timing import Job, collector_paused, processor_time, timed
from ..workload import mainland, pick, random_queries

TITLE = "Roguelikes, flow fields and smoothing"
MONSTERS, CROWDING, SIGHT = 20, 10, 8
STRAIGHT, DIAGONAL = 2, 3  # tcod's Dijkstra maps are in integers.
FEAR = -1.5


class Level(NamedTuple):
    """A roguelike's level: its floor, and the cells of the player and the monsters."""

    floor: Any  # bool [y, x]
    player: tuple[int, int]
    monsters: list[tuple[int, int]]

    def grid(self) -> Grid:
        return Grid(self.floor, diagonal="always", diagonal_cost=DIAGONAL / STRAIGHT)


def run(bench: Bench) -> None:
    warm_up("grid")
    levels = [_level(seed) for seed in range(bench.size(20, 2))]
    races = [
        ("A flee map", _flee_maps, 2),
        (f"Field of view, radius {SIGHT}", _views, 1),
        (f"{MONSTERS} monsters' paths, each with the others as extra cost", _hunts, 3),
        ("A new level and its first path", _first_paths, 1),
    ]
    rows: list[list[Any]] = []
    for work, race, wanted in races:
        each = bench.microseconds(work, race(levels), len(levels))
        rows.append([work, each["auto"], each["tcod"]])
        for name in each.keys() - {"auto", "tcod"}:
            rows.append([f"The same by {name}", *(("", each[name]) if "tcod" in name else (each[name], ""))])
        bench.report.at_least(work, speedup({work: each}, "auto", "tcod"), wanted, "× tcod")
    bench.report.table(f"On {len(levels)} dungeons of 80×45.", ["Work", "µs", "tcod, µs"], rows)
    _mending(bench)
    _smoothing(bench)


def _level(seed: int) -> Level:
    floor = np.isfinite(generate.dungeon(seed))
    player, *monsters = ((x, y) for x, y in pick(floor, MONSTERS + 1, np.random.default_rng(seed)).tolist())
    return Level(floor, player, monsters)


def _flee_maps(levels: list[Level]) -> dict[str, Job]:
    """Distances from the player, times a negative number, flooded again."""
    from tcod import path

    def ours(grid: Grid, level: Level) -> Any:
        toward = FlowField(grid, level.player).costs
        return FlowField(grid, level.floor, values=FEAR * toward).costs

    def theirs(cost: Any, level: Level) -> Any:
        distances = path.maxarray(cost.shape)
        distances[level.player[::-1]] = 0
        path.dijkstra2d(distances, cost, STRAIGHT, DIAGONAL, out=distances)
        np.multiply(distances, int(2 * FEAR), out=distances, where=level.floor)
        return path.dijkstra2d(distances, cost, 2 * STRAIGHT, 2 * DIAGONAL, out=distances)

    def on_floors(maps: list[Any], unit: int = 1) -> Any:
        return np.concatenate([each[level.floor] / unit for each, level in zip(maps, levels, strict=True)])

    costs = [(level.floor.astype(np.int8), level) for level in levels]
    return {
        "auto": Job(ours, [(level.grid(), level) for level in levels], on_floors),
        "tcod": Job(theirs, costs, lambda maps: on_floors(maps, 2 * STRAIGHT)),
    }


def _views(levels: list[Level]) -> dict[str, Job]:
    from tcod import constants, map

    algorithm = constants.FOV_SYMMETRIC_SHADOWCAST
    return {
        "auto": Job(Grid.visible, [(level.grid(), level.player, SIGHT) for level in levels]),
        "tcod": Job(map.compute_fov, [(level.floor, level.player[::-1], SIGHT, True, algorithm) for level in levels]),
    }


def _route_cost(cells: Any, monsters: list[tuple[int, int]]) -> float:
    lengths = np.where(np.diff(cells, axis=0).all(axis=1), DIAGONAL / STRAIGHT, 1)
    return float(lengths @ [1 + CROWDING * ((x, y) in monsters) for x, y in np.array(cells)[1:].tolist()])


def _hunts(levels: list[Level]) -> dict[str, Job]:
    """Jobs that find every monster's path to the player.

    tcod keeps its `AStar`, and has the monsters written into its costs once for the turn.
    """
    from tcod import path

    def ours(finder: Pathfinder[Grid], level: Level) -> Any:
        return finder.find_many(level.monsters, level.player, extra=dict.fromkeys(level.monsters, CROWDING), threads=1)

    def ours_one_by_one(finder: Pathfinder[Grid], level: Level) -> list[Any]:
        extra = dict.fromkeys(level.monsters, CROWDING)
        return [finder.find(monster, level.player, extra=extra).cells for monster in level.monsters]

    def theirs(astar: Any, cost: Any, level: Level) -> list[Any]:
        for monster in level.monsters:
            cost[monster] += CROWDING
        routes = [[monster, *astar.get_path(*monster, *level.player)] for monster in level.monsters]
        for monster in level.monsters:
            cost[monster] -= CROWDING
        return routes

    def costs_of(turns: list[Any]) -> list[float]:
        return [_route_cost(cells, level.monsters) for turn, level in zip(turns, levels, strict=True) for cells in turn]

    tables = [np.array(level.floor.T, np.int8, order="C") for level in levels]
    peers = [(path.AStar(cost, DIAGONAL / STRAIGHT), cost, level) for cost, level in zip(tables, levels, strict=True)]
    return {
        "auto": Job(ours, [(Pathfinder(level.grid()), level) for level in levels], costs_of),
        "tcod": Job(theirs, peers, costs_of),
        "20 calls of `find`": Job(ours_one_by_one, [(Pathfinder(level.grid()), level) for level in levels], costs_of),
    }


def _first_paths(levels: list[Level]) -> dict[str, Job]:
    """Jobs that find the first path on a new level.

    tcod's job uses a `SimpleGraph` and a `Pathfinder`, as its tutorial and manual do.
    """
    from tcod import path

    def ours(level: Level) -> Any:
        return Pathfinder(level.grid()).find(level.monsters[0], level.player).cells

    def theirs(level: Level) -> Any:
        finder = path.Pathfinder(
            path.SimpleGraph(cost=level.floor.astype(np.int8), cardinal=STRAIGHT, diagonal=DIAGONAL)
        )
        finder.add_root(level.monsters[0][::-1])
        return finder.path_to(level.player[::-1])

    def theirs_by_astar(level: Level) -> Any:
        astar = path.AStar(level.floor.T.astype(np.int8), DIAGONAL / STRAIGHT)
        return [level.monsters[0], *astar.get_path(*level.monsters[0], *level.player)]

    calls = {"auto": ours, "tcod": theirs, "tcod's AStar": theirs_by_astar}
    arguments = [(level,) for level in levels]
    return {
        name: Job(call, arguments, lambda routes: [_route_cost(cells, []) for cells in routes])
        for name, call in calls.items()
    }


def _mending(bench: Bench) -> None:
    costs = generate.patches(generate.caves(bench.size(512, 64)))
    grid, cells = Grid(costs), pick(mainland(costs), bench.size(301, 11), np.random.default_rng(0)).tolist()
    goal = cells.pop()
    field = FlowField(grid, goal)

    def edit_and_read(cell: list[int], cost: float) -> None:
        grid.set_cost(cell, cost)
        field.next_cells(cells[0])

    floods, reads = [], []
    with collector_paused():
        for turn, (x, y) in enumerate(cells):
            reads += [processor_time(edit_and_read, [x, y], cost) for cost in (0, costs[y, x])]
            floods += [timed(FlowField, grid, goal) for _ in range(turn % 10 == 0)]
    bench.report.check("a mended field", "caves", field.costs, FlowField(Grid(costs), goal).costs)
    flood, (middle, high, worst) = 1e3 * float(np.median(floods)), (1e3 * np.percentile(reads, [50, 99, 100])).tolist()
    bench.report.table(
        f"A flow field on {len(costs)}×{len(costs)} caves with terrain, read after a wall is built or removed.",
        ["A flood, ms", "Median, ms", "99th percentile, ms", "Worst, ms"],
        [[flood, middle, high, worst]],
    )
    bench.report.at_most("A flow field read after one edit: the median", middle / flood, 0.1, "× a flood")


def _smoothing(bench: Bench) -> None:
    count, costs = bench.size(160, 8), generate.patches(generate.caves(bench.size(512, 64)))
    work = random_queries("caves", costs, 4 * count)
    grid = library.grid_of(work)
    paths = sorted(Pathfinder(grid).find_many(work.starts, work.goals), key=len)[-count:]
    jobs = {"together": Job(grid.smooth, [(paths,)]), "one by one": Job(grid.smooth, [(path,) for path in paths])}
    seconds = {name: timing.seconds for name, timing in bench.time("smoothing", jobs).items()}
    caption = f"Smoothing {count} paths of {np.mean([len(path) for path in paths]):.0f} cells, on the same terrain."
    bench.report.table(caption, ["Calls", "ms"], [[name, 1e3 * each] for name, each in seconds.items()])
    bench.report.at_most(f"Smoothing {count} long paths", seconds["together"] / bench.yardstick(), 1, "× nano-astar")
