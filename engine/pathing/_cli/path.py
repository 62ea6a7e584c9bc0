"""Find the cheapest path between two cells."""

from __future__ import annotations

import argparse
import json
import re

from .._core.results import Path
from .._queries.finder import Pathfinder
from .output import counted, replacing
from .picture import draw_search

_EXPANSIONS_PER_STEP = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("start", type=_cell, metavar="START", help="a cell, as X,Y")
    parser.add_argument("goal", type=_cell, metavar="GOAL", help="a cell, as X,Y")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--picture", metavar="FILE.png", help="draw the map, the cells explored and the path")
    parser.add_argument("--method", choices=["auto", "cells", "classic"], help="how to search (auto; pictures: cells)")


def run(args: argparse.Namespace) -> int:
    if args.picture and not args.picture.lower().endswith(".png"):
        raise ValueError(f"--picture writes a PNG, so its name must end in .png, not {args.picture!r}")
    grid = args.map_flags.load(args.map, args)
    # "auto" may jump over nearly every cell, which leaves nothing to see.
    finder = Pathfinder(grid, method=args.method or ("cells" if args.picture else "auto"))
    path = finder.find(args.start, args.goal)
    if args.picture:
        with replacing(args.picture, inputs=[args.map]) as stream:
            trace = finder.trace(args.start, args.goal)
            while not trace.done:
                trace.step(_EXPANSIONS_PER_STEP)
            draw_search(grid, trace.explored, path, (args.start, args.goal)).save(stream, "PNG")
    print(_as_json(path) if args.json else _as_text(path))
    return 0 if path else 1


def _cell(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"[\s(\[]*(-?\d+)\s*,\s*(-?\d+)[\s)\]]*", text)
    if not match:
        raise argparse.ArgumentTypeError(f"a cell is two whole numbers, such as 3,7, not {text.strip()!r}")
    return int(match[1]), int(match[2])


def _as_text(path: Path) -> str:
    if not path:
        return path.status.name
    cells = " ".join(f"{x},{y}" for x, y in path)
    return f"{path.status.name}: cost {path.cost:.8g}, {counted(len(path.cells), 'cell')}\n{cells}"


def _as_json(path: Path) -> str:
    stats = {name: int(getattr(path.stats, name)) for name in ("expanded", "visited", "iterations")}
    cost = path.cost if path else None  # JSON has no infinity.
    return json.dumps({"status": path.status.name, "cost": cost, "cells": path.cells.tolist(), "stats": stats})
