"""Paths at any angle: queries, building, edits, and how they grow."""

from itertools import product
from statistics import median
from typing import Any

import numpy as np

from engine.pathing import NavMesh, Pathfinder, load_mesh
from engine.pathing._maps.mesh.mesh import level_mesh_of

from .. import footprint, levels, peers
from ..harness import Bench, Results, speedup
from ..levels import Level
from ..report import Cell, times
from ..timing import Job, collector_paused, processor_time, timed
from ..workload import Floats

TITLE = "Navigation meshes"
MAPS = ("den520d", "AR0011SR", "brc202d", "TheFrozenSea")
ROLES = ("obstacle", "area", "ground", "door", "link")
IRON_HARVEST = "scene_mp_2p_01"


def run(bench: Bench) -> None:
    results: Results = {}
    for work in (bench.maps.load(name).sample(bench.queries) for name in MAPS):
        ends = np.stack([work.starts, work.goals], axis=1).astype(float)
        results[work.name] = _race(bench, levels.outline_of(work), ends, peers.nano_astar(work))
    bench.tabulate("`find` on a map's mesh, beside nano-astar on its grid.", results, "nano-astar")
    bench.report.at_least("`find`, prepared", speedup(results, "prepared", "nano-astar"), 80, "× nano-astar")
    _iron_harvest(bench)
    readable = levels.scattered("Boulders", bench.size(50, 8), 2, 7), levels.outline_of(bench.maps.load("den520d"))
    header = ["Level", "Triangles", "µs", "pynavmesh, µs", "Its worst path, against the shortest"]
    bench.report.table("Unprepared.", header, [_pynavmesh(bench, level) for level in readable])
    _growth(bench)
    _doors(bench)


def _finds(mesh: NavMesh, ends: Floats) -> Job:
    pairs = [tuple(map(tuple, pair)) for pair in ends.tolist()]
    return Job(Pathfinder(mesh).find, pairs, lambda paths: [path.cost for path in paths])


def _race(bench: Bench, level: Level, ends: Floats, on_the_grid: Job | None = None) -> dict[str, float]:
    (prepared := level.mesh()).prepare()
    jobs = {"unprepared": _finds(level.mesh(), ends), "prepared": _finds(prepared, ends)}
    if on_the_grid:  # Its paths keep to eight directions, so their lengths are not compared.
        jobs["nano-astar"] = Job(on_the_grid.call, on_the_grid.arguments)
    return bench.microseconds(level.name, jobs, len(ends))


def _iron_harvest(bench: Bench) -> None:
    if not (files := bench.maps.files(f"{IRON_HARVEST}.mesh")) or not bench.maps.has(IRON_HARVEST):
        bench.report.blocks.append(f"Iron Harvest is left out: it needs `{IRON_HARVEST}` as a mesh and as a map.")
        return
    level, work = (
        levels.level_of("Iron Harvest", load_mesh(files[0])),
        bench.maps.load(IRON_HARVEST).sample(bench.queries),
    )
    rows = np.loadtxt(f"{files[0]}.scen", skiprows=1, usecols=range(4, 9))
    found = Pathfinder(level.mesh()).find_many(rows[:, :2], rows[:, 2:4]).costs
    bench.report.check("The published lengths", level.name, rows[:, 4], found)
    ends = rows[(2 * np.arange(len(work)) + 1) * len(rows) // (2 * len(work)), :4].reshape(-1, 2, 2)
    results = {level.name: _race(bench, level, ends, peers.nano_astar(work))}
    bench.tabulate("A game's own mesh, beside nano-astar on the grid that was made from it.", results, "nano-astar")
    bench.report.at_least(level.name, speedup(results, "prepared", "nano-astar"), 2500, "× nano-astar")


def _pynavmesh(bench: Bench, level: Level) -> list[Cell]:
    """Race pynavmesh on a level. It is given the triangles of our mesh."""
    from pathfinder import PathFinder

    mesh = level.mesh()
    ends = levels.points_on(mesh, 2 * bench.queries, np.random.default_rng(1)).reshape(-1, 2, 2)
    vertices, faces = np.unique(mesh.triangles[:, ::-1].reshape(-1, 2), axis=0, return_inverse=True)
    peer = PathFinder([(x, 0.0, y) for x, y in vertices.tolist()], faces.reshape(-1, 3).tolist())
    pairs = [tuple((x, 0.0, y) for x, y in pair) for pair in ends.tolist()]
    timings = bench.time(level.name, {"auto": _finds(mesh, ends), "pynavmesh": Job(peer.search_path, pairs)})
    ours, theirs = (1e6 * timing.seconds / len(ends) for timing in timings.values())
    both = zip(timings["auto"].results, timings["pynavmesh"].results, strict=True)
    longest = max(np.linalg.norm(np.diff(way, axis=0), axis=1).sum() / path.cost for path, way in both if way)
    bench.report.at_least(f"{level.name}: against pynavmesh", theirs / ours, 50, "×")
    return [level.name, len(mesh.triangles), ours, theirs, times(longest)]


def _growth(bench: Bench) -> None:
    few, yardstick = bench.size(1, 0.05), bench.yardstick()
    small = [levels.outline_of(bench.maps.load("brc202d")), levels.scattered("Boulders", round(650 * few), 2, 7)]
    large = [levels.outline_of(bench.maps.load("TheFrozenSea")), levels.scattered("Boulders", round(6500 * few), 2, 7)]
    pillars = [levels.scattered("Pillars", round(count * few), 1, 1) for count in (500, 5000)]
    rows = [_survey(bench, level) for level in (small[0], large[0], small[1], large[1], *pillars)]
    header = ["Level", "Corners", "To the first path, ms", "`prepare`, ms", "MB", "`find`, µs", "Prepared, µs"]
    caption = "Pillars are a tenth as wide as the gaps between them, so that a corner sees very many others."
    bench.report.table(caption, header, rows)
    for name, _, first, *_ in rows[0:3:2]:
        bench.report.at_most(f"{name}: to the first path", float(first) / 1e3 / yardstick, 25, " nano-astar queries")
    _edits(bench, [(small[0], large[0]), (small[1], large[1])])


def _survey(bench: Bench, level: Level) -> list[Cell]:
    rng = np.random.default_rng(2)
    with footprint.tracing():
        (mesh := level.mesh()).prepare()
        _finder, size = Pathfinder(mesh), footprint.held()  # Its workspace counts.
    ends = levels.points_on(mesh, 2 * bench.queries, rng).reshape(-1, 2, 2)
    corners, each = _corners_of(mesh), _race(bench, level, ends)
    first = median(timed(lambda: Pathfinder(level.mesh()).find(*ends[0])) for _ in range(bench.size(3, 1)))
    preparing = timed(mesh.prepare)
    return [level.name, corners, 1e3 * first, 1e3 * preparing, size / 1e6, each["unprepared"], each["prepared"]]


def _edits(bench: Bench, pairs: list[tuple[Level, Level]]) -> None:
    rows: list[list[Cell]] = []
    for pair in pairs:
        dearest = []
        for level, is_prepared, radius in product(pair, (False, True), (0, 0.6)):
            if radius and not (is_prepared and level is pair[0]):
                continue
            mesh = NavMesh(level.walkable, level.obstacles, radius=radius)
            if is_prepared:
                mesh.prepare()
            each = [_edit_times(bench, mesh, role) for role in ROLES]
            state = "With a radius" if radius else "Prepared" if is_prepared else "Unprepared"
            rows.append([level.name, _corners_of(mesh), state, *map(median, each), max(map(max, each))])
            dearest += [max(map(median, each))] * (is_prepared and not radius)
        bench.report.at_most(f"{pair[0].name}: an edit and a query", dearest[0], 2, " ms")
        bench.report.at_most(f"{pair[1].name}, ten times as big: an edit and a query", dearest[1], 4, " ms")
    header = ["Level", "Corners", "Mesh", *map(str.capitalize, ROLES), "The worst"]
    bench.report.table("An edit and a query: the median of adding and removing, in ms.", header, rows)


def _edit_times(bench: Bench, mesh: NavMesh, role: str) -> list[float]:
    rng, finder, times = np.random.default_rng(2), Pathfinder(mesh), []
    ends = levels.points_on(mesh, 2 * bench.fewer(3) + 2, rng).reshape(-1, 2, 2)
    add, remove, ids = getattr(mesh, f"add_{role}"), getattr(mesh, f"remove_{role}"), []
    with collector_paused():
        for block, link, pair in zip(levels.blocks_at(ends[:, 0], 2, 5, rng), ends, ends[::-1], strict=True):
            given = (*link, 5) if role == "link" else (block, 3) if role == "area" else (block,)
            times.append(processor_time(lambda *each: ids.append(add(*each)), *given))
            times[-1] += processor_time(finder.find, *pair)
            times.append(processor_time(remove, *(link if role == "link" else ids[-1:])))
            times[-1] += processor_time(finder.find, *pair)
    return [1e3 * seconds for seconds in times[2:]]


def _doors(bench: Bench) -> None:
    """Time mesh queries with and without a door being switched before each.

    Each door is shut and opened again in turn, so both jobs search much the same level.
    """
    level, doors = levels.rooms(8)
    ids: Any = (mesh := level.mesh()).add_door(doors)
    mesh.set_open(ids, True)
    mesh.prepare()
    ends = levels.points_on(mesh, 4 * bench.queries, np.random.default_rng(3)).reshape(-1, 2, 2)
    alone = _finds(mesh, ends)

    def switch_and_find(door: int, is_open: bool, start: Any, goal: Any) -> Any:
        mesh.set_open(door, is_open)
        return alone.call(start, goal)

    turns = [(ids[turn // 2 % len(ids)], turn % 2 == 1, *pair) for turn, pair in enumerate(alone.arguments)]
    jobs = {"query": Job(alone.call, alone.arguments), "both": Job(switch_and_find, turns)}
    each = bench.microseconds(level.name, jobs, len(ends))
    header = ["Doors", "A query, µs", "`set_open` and a query, µs"]
    bench.report.table("Rooms, prepared.", header, [[len(ids), each["query"], each["both"]]])
    bench.report.at_most("`set_open` and a query", each["both"] / each["query"], 2, "× a query")


def _corners_of(mesh: NavMesh) -> int:
    return int(level_mesh_of(mesh).tables.surface.state["nodes"][0])
