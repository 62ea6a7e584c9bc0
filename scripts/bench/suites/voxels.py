"""Worlds of voxels: fliers on Warframe's levels, walkers on hills and in caves, digging, and streaming."""

import functools
import itertools
import math
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.pathing import Grid, Pathfinder, VoxelGrid, load_voxels

from .. import generate, library, older, peers, volumes
from ..baselines.voxel_astar import voxel_astar
from ..footprint import held, peak, tracing
from ..harness import Bench
from ..report import Cell, times
from ..timing import Job, collector_paused, processor_time, timed
from ..volumes import Flights, pairs_of
from ..workload import random_queries

TITLE = "Voxels"
Blocks = NDArray[np.uint8]

_COLUMN, _VIEW = 16, 4  # The side of a column that is streamed, and how many are kept on each side of the player's
_PACE = 4  # Blocks a second
_STAGES = 10


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory(prefix="fringe-voxels-") as scratch:
        works = {name: volumes.flights(bench.maps, name, Path(scratch)) for name in volumes.SIZES}
        _published(bench, list(works.values()))
        _race(bench, works["Complex"].sample(bench.queries), "dijkstra3d", peers.dijkstra3d, 60)
        for name in ("DA1", "BC1"):
            _race(bench, works[name].sample(2 * bench.queries), "A*", voxel_astar, 8)
        _loading(bench, works["BC1"].sample(1))
    _sealed_goal(bench)
    blocks = volumes.hills(bench.size(512, 64))
    _walkers(bench, blocks)
    _digging(bench, blocks)
    _streaming(bench, blocks)
    _long_walk(bench, blocks)


def _published(bench: Bench, works: list[Flights]) -> None:
    if any(np.isnan(work.queries.lengths).any() for work in works):
        bench.report.blocks.append("Published lengths are left out: they need Warframe's four levels.")
        return
    total = wrong = 0
    for work in works:
        queries = work.sample(bench.size(100, 5) * bench.queries).queries
        costs = Pathfinder(load_voxels(work.file)).find_many(queries.starts, queries.goals, paths=False).costs
        total, wrong = total + len(costs), wrong + int(np.count_nonzero(~(abs(costs - queries.lengths) < 1e-6)))
    bench.report.at_most(f"Of {total:,} published lengths, those missed by 1e-6 or more", wrong, 0, "")


def _race(bench: Bench, work: Flights, peer: str, contender: Callable[[Flights], Job], bound: float) -> None:
    jobs = {"`find`": library.find_job(Pathfinder(load_voxels(work.file)), work.pairs()), peer: contender(work)}
    each = bench.microseconds(work.name, jobs, len(work))
    note = " It cuts corners, so its lengths are not compared." * (jobs[peer].costs is None)
    bench.tabulate(f"Fliers, beside {peer}.{note}", {work.name: each}, peer)
    bench.report.at_least(f"Fliers on {work.name}", each[peer] / each["`find`"], bound, f"× {peer}")


def _first_path(work: Flights) -> tuple[float, int]:
    """The seconds from a file to a path in a process that has done nothing else, and the most bytes that it takes."""

    def load_and_find() -> None:
        Pathfinder(load_voxels(work.file)).find(*work.pairs()[0])

    seconds = timed(load_and_find)
    with tracing():
        load_and_find()
        return seconds, peak()


def _loading(bench: Bench, work: Flights) -> None:
    with older.process_for(older.ROOT) as process:
        seconds, most = process.submit(_first_path, work).result()
    bench.report.at_most(f"{work.name} loaded and one query answered, in a fresh process", seconds, 3, " s")
    bench.report.at_most("The peak memory of that", most / 1e6, 100, " MB")


def _sealed_goal(bench: Bench) -> None:
    size = np.array(bench.size((500, 400, 400), (120, 100, 100)))
    world, door = VoxelGrid.empty(size), size // 10 + (0, 15, 15)
    world.set_block(np.concatenate([volumes.wreckage(size, 24), volumes.hull(size // 10, (30, 30, 30))]), 1)
    finder, inside, outside = Pathfinder(world), tuple((size // 10 + 2).tolist()), tuple((size - 2).tolist())

    def refuse() -> None:
        if finder.find(outside, inside).status.name != "NO_PATH":
            raise AssertionError("the sealed goal was not refused")

    first, again, after_edit = timed(refuse), [timed(refuse) for _ in range(21)], []
    for _ in range(5):
        world.set_block(door, 0)
        finder.find(inside, door)
        world.set_block(door, 1)
        after_edit.append(timed(refuse))
    rows: list[list[Cell]] = [
        ["The world's first query", 1e3 * first],
        ["Just after its last gap is closed", 1e3 * median(after_edit)],
        ["Otherwise", 1e3 * median(again)],
    ]
    work = f"Refusing a sealed goal among {size.prod():,} voxels"
    bench.report.table(f"{work}.", ["When", "ms"], rows)
    bench.report.at_most(work, 1e3 * median(again), 1, " ms")


def _walkers(bench: Bench, blocks: Blocks) -> None:
    world, rng = VoxelGrid(blocks), np.random.default_rng(0)
    walkers, cells = world.for_walkers(), world.for_walkers().open_cells
    ends = rng.choice(cells, (2, 50 * bench.queries))
    pairs = pairs_of(*ends[:, walkers.connected(*ends)])[: bench.queries]
    rock = 0.33
    costs = generate.patches(generate.caves(round(math.sqrt(len(cells) / (1 - rock))), 32, rock))
    maps: dict[str, Any] = {"Grid": Grid(costs), "Walkers": walkers}
    maps["Walkers with terrain"] = world.for_walkers(costs={2: 2, 3: 3, 5: 5})
    trips = dict.fromkeys(maps, pairs) | {"Grid": random_queries("terrain", costs, len(pairs)).pairs()}
    rows: list[list[Cell]] = []
    for tables in ("None", "The hierarchy"):
        for each in maps.values() if tables != "None" else ():
            each.prepare(hierarchy=True, max_bytes=library.MAX_BYTES)
        jobs = {name: library.find_job(Pathfinder(each), trips[name]) for name, each in maps.items()}
        where = f"Walkers on hills and in caves, tables: {tables.lower()}"
        spent = bench.microseconds(
            where, {name: Job(job.call, job.arguments) for name, job in jobs.items()}, len(pairs)
        )
        rows.append([tables, *spent.values(), times(ratio := spent["Walkers"] / spent["Grid"])])
        bench.report.at_most(where, ratio, 2, "× a grid with terrain")
    bench.report.table(
        f"`find` between any two of {len(cells):,} open cells in {_size_of(world)} voxels, and on a grid with "
        f"{np.isfinite(costs).sum():,}. Terrain is patches that cost 1, 2, 3 and 5.",
        ["Tables", "`Grid` with terrain, µs", "Walkers, µs", "Walkers with terrain, µs", "Walkers against the grid"],
        rows,
    )


def _size_of(world: VoxelGrid) -> str:
    return "×".join(map(str, world.size))


def _judge(bench: Bench, work: str, seconds: list[float], bound: float) -> None:
    bench.report.at_most(f"{work}, median", 1e3 * median(seconds), bound, " ms")
    bench.report.at_most(f"{work}, worst of {len(seconds):,}", 1e3 * max(seconds), bound, " ms")


def _digging(bench: Bench, blocks: Blocks) -> None:
    for across, down in ((1, 1), (5, 2)):
        world, side = VoxelGrid(blocks), blocks.shape[1]
        for x, y in list(itertools.product(range(across), range(down)))[1:]:
            world.set_region((x * side, y * side, 0), blocks[:, :: (-1) ** y, :: (-1) ** x])
        seconds = _digs(world, bench.size(500, 20))
        _judge(bench, f"A block dug and then a short walk found, in {_size_of(world)}", seconds, 0.2)


def _digs(world: VoxelGrid, count: int) -> list[float]:
    """The seconds for each of about so many digs under the middle of a short path, with the query for a new one."""
    finder = Pathfinder(walkers := world.for_walkers())

    def dig(block: Any, start: Any, goal: Any) -> Any:
        world.set_block(block, 0)
        return finder.find(start, goal).cells

    trips = volumes.short_trips(finder, np.random.default_rng(0).choice(walkers.open_cells, count, replace=False))
    digs = [[tuple(cell.tolist()) for cell in (trip[3] - (0, 0, 1), trip[0], trip[-1])] for trip in trips]
    with collector_paused():
        return [processor_time(dig, *cells) for cells in digs][1:]  # The first loads kernels.


class _Walk:
    """A player who walks east over endless hills. Columns are pasted ahead of it, and unloaded behind."""

    def __init__(self, blocks: Blocks) -> None:
        self._strip = np.concatenate([blocks, blocks[:, :, ::-1]], axis=2)  # Its ends meet.
        self._rows, self._x = min(2 * _VIEW + 1, blocks.shape[1] // _COLUMN), 0  # The player's column
        self._world = VoxelGrid(self._strip[:, :_COLUMN, :_COLUMN])
        for x, y in itertools.product(range(-_VIEW, _VIEW + 1), range(self._rows)):
            self._paste(x, y)()
        self._walkers = self._world.for_walkers()
        self._on_foot, self._in_flight = Pathfinder(self._walkers), Pathfinder(self._world)

    def _paste(self, x: int, y: int) -> Callable[[], None]:
        left, front = x * _COLUMN % self._strip.shape[2], y * _COLUMN
        column = self._strip[:, front : front + _COLUMN, left : left + _COLUMN].copy()
        return functools.partial(self._world.set_region, (x * _COLUMN, front, 0), column)

    def advance(self) -> Iterator[tuple[str, Callable[[], None]]]:
        """The edits that a move to the next column calls for, by name."""
        self._x += 1
        for y in range(self._rows):
            yield "pasted", self._paste(self._x + _VIEW, y)
            corner, size = ((self._x - _VIEW - 1) * _COLUMN, y * _COLUMN, 0), (_COLUMN, _COLUMN, len(self._strip))
            yield "unloaded", functools.partial(self._world.unload, corner, size)

    def _ground(self, ahead: int) -> tuple[int, int, int]:
        x, y = self._x * _COLUMN + ahead, self._rows * _COLUMN // 2
        return x, y, 1 + int(np.flatnonzero(self._strip[:, y, x % self._strip.shape[2]])[-1])

    def step(self) -> Callable[[], Any]:
        """A query for a walker's next step."""
        return functools.partial(self._on_foot.find, self._ground(0), self._ground(1), max_cost=10)

    def roam(self) -> None:
        """Find a walker's way and a flier's to the player, from two columns behind."""
        for finder in (self._on_foot, self._in_flight):
            finder.find(self._ground(-2 * _COLUMN), self._ground(0))


def _streaming(bench: Bench, blocks: Blocks) -> None:
    walk, seconds = _Walk(blocks), {"pasted": list[float](), "unloaded": list[float]()}
    with collector_paused():
        for _ in range(bench.size(60, 3)):
            for name, edit in walk.advance():
                seconds[name].append(processor_time(edit) + processor_time(walk.step()))
            walk.roam()
    for name, each in seconds.items():
        work = f"A {_COLUMN}×{_COLUMN}×{len(blocks)} column {name}, and a walker's next step found"
        _judge(bench, work, each[1:], 2)  # The first loads kernels.


def _long_walk(bench: Bench, blocks: Blocks) -> None:
    def play(walk: _Walk, seconds: int) -> None:
        for _ in range(seconds * _PACE // _COLUMN):
            for _, edit in walk.advance():
                edit()
            walk.roam()

    stage, sizes = bench.size(3600, 80) // _STAGES, []
    play(_Walk(blocks), 20)  # Whatever is loaded on first use must not count.
    with tracing():
        walk = _Walk(blocks)
        for _ in range(_STAGES):
            play(walk, stage)
            sizes.append(held() / 1e6)
    bench.report.table(
        f"Memory held while a player walks {_PACE} blocks a second, with columns streamed in and out, and a walker and "
        "a flier following. It is taken to be flat if it grows by no more than 5% in the second half.",
        ["Minutes", "Held, MB"],
        [[stage * (index + 1) / 60, sizes[index]] for index in (0, _STAGES // 2 - 1, _STAGES - 1)],
    )
    growth = 100 * (max(sizes[_STAGES // 2 :]) / max(sizes[: _STAGES // 2]) - 1)
    bench.report.at_most(f"Growth in the second half of a walk of {stage * _STAGES / 60:.3g} minutes", growth, 5, "%")
