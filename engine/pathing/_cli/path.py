"""Find the cheapest path between two cells or, with --mesh, between two points."""

from __future__ import annotations

import argparse
import json
import re
import sys
from typing import Any

from .._core.results import Path, Status
from .._queries.finder import Pathfinder
from . import mesh_flags, voxel_flags
from .output import counted, replacing
from .picture import check_name, draw_mesh, draw_search

_EXPANSIONS_PER_STEP = 1_000_000
_WHOLE, _REAL = r"-?\d+", r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("start", metavar="START", help="a cell, or a point of a mesh, as X,Y; a voxel as X,Y,Z")
    parser.add_argument("goal", metavar="GOAL", help="where the path ends, in the same form")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--picture", metavar="FILE.png", help="draw the map, the cells explored and the path")
    methods = ["auto", "cells", "classic"]
    parser.add_argument("--method", choices=methods, help="how to search (auto; pictures: cells)")
    parser.add_argument("--m", "--me", dest="method", choices=methods, help=argparse.SUPPRESS)  # Not --mesh
    mesh_flags.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    check_name(args.picture)
    if voxel_flags.is_wanted(args):
        path, place = _among_voxels(args), "cell"
    else:
        path, place = (_on_mesh(args), "point") if mesh_flags.is_wanted(args) else (_on_grid(args), "cell")
    print(_as_json(path, place) if args.json else _as_text(path, place))
    return 0 if path else 1


def _on_grid(args: argparse.Namespace) -> Path[Any]:
    wanted = "a cell is two whole numbers, such as 3,7"
    start, goal = (_pair(text, _WHOLE, int, wanted) for text in (args.start, args.goal))
    grid = args.map_flags.load(args.map, args)
    # "auto" may jump over nearly every cell, which leaves nothing to see.
    finder = Pathfinder(grid, method=args.method or ("cells" if args.picture else "auto"))
    path = finder.find(start, goal)
    if args.picture:
        with replacing(args.picture, inputs=[args.map]) as stream:
            trace = finder.trace(start, goal)
            while not trace.done:
                trace.step(_EXPANSIONS_PER_STEP)
            draw_search(grid, trace.explored, path.cells, [start, goal]).save(stream, "PNG")
    return path


def _among_voxels(args: argparse.Namespace) -> Path[Any]:
    start, goal = map(voxel_flags.cell_in, (args.start, args.goal))
    world, voxels = voxel_flags.load(args)
    for role, cell in (("start", start), ("goal", goal)):
        if voxel_flags.are_outside(world, cell):
            raise ValueError(f"{role} {cell} is outside the world, whose cells are {voxel_flags.extent_of(world)}")
    path = Pathfinder(voxels, method=args.method or "auto").find(start, goal)
    if path.status in (Status.START_BLOCKED, Status.GOAL_BLOCKED):
        role, cell = ("start", start) if path.status is Status.START_BLOCKED else ("goal", goal)
        if (nearest := voxels.nearest_open(cell)) is not None:
            print(f"{role} {cell} is not open; cells have z up, and the nearest open one is {nearest}", file=sys.stderr)
    return path


def _on_mesh(args: argparse.Namespace) -> Path[Any]:
    if args.method not in (None, "auto"):
        raise ValueError(f"--method {args.method} does not apply to a mesh")
    wanted = "a point is two numbers, such as 3.5,7"
    start, goal = (_pair(text, _REAL, float, wanted) for text in (args.start, args.goal))
    mesh, data = mesh_flags.load(args)
    path = Pathfinder(mesh).find(start, goal)
    if args.picture:
        with replacing(args.picture, inputs=[args.map]) as stream:
            draw_mesh(mesh, data.placement.y_up, path.points, [start, goal]).save(stream, "PNG")
    return path


def _pair(text: str, number: str, kind: type, wanted: str) -> tuple[Any, Any]:
    match = re.fullmatch(rf"[\s(\[]*({number})\s*,\s*({number})[\s)\]]*", text)
    if not match:
        raise ValueError(f"{wanted}, not {text.strip()!r}")
    return kind(match[1]), kind(match[2])


def _as_text(path: Path[Any], place: str) -> str:
    if not path:
        return path.status.name
    places = " ".join(",".join(f"{at:.12g}" for at in each) for each in path)
    return f"{path.status.name}: cost {path.cost:.8g}, {counted(len(path), place)}\n{places}"


def _as_json(path: Path[Any], place: str) -> str:
    stats = {name: int(getattr(path.stats, name)) for name in ("expanded", "visited", "iterations")}
    cost = path.cost if path else None  # JSON has no infinity.
    return json.dumps({"status": path.status.name, "cost": cost, f"{place}s": list(path), "stats": stats})
