"""Say what was read from a map: its size, walls, costs and regions."""

from __future__ import annotations

import argparse
import json
from typing import Any, cast

import numpy as np

from .._maps.base import space_of
from .._maps.grid.grid import Grid
from .._maps.grid.hexgrid import HexGrid
from .._maps.grid.space import GridSpace
from .output import counted

_LISTED = 6  # The most distinct costs, and the most regions, that are listed one by one.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the facts as JSON")


def run(args: argparse.Namespace) -> int:
    grid = args.map_flags.load(args.map, args)
    facts = _facts(grid)
    print(json.dumps(facts) if args.json else _as_text(grid, facts))
    return 0


def _facts(grid: Grid | HexGrid) -> dict[str, Any]:
    costs, counts = np.unique(grid.costs[np.isfinite(grid.costs)], return_counts=True)
    regions = np.sort(cast(GridSpace, space_of(grid)).region_sizes())[::-1]
    return {
        "width": grid.width,
        "height": grid.height,
        "tile_size": grid.tile_size,
        "origin": grid.origin,
        "walls": grid.width * grid.height - int(counts.sum()),
        "cost_range": costs[[0, -1]].tolist() if len(costs) else None,
        "cost_counts": list(zip(costs.tolist(), counts.tolist(), strict=True)) if len(costs) <= _LISTED else None,
        "regions": len(regions),
        "largest_regions": regions[:_LISTED].tolist(),
    }


def _as_text(grid: Grid | HexGrid, facts: dict[str, Any]) -> str:
    cells = grid.width * grid.height
    largest = ", ".join(f"{size:,}" for size in facts["largest_regions"]) + ", ..." * (facts["regions"] > _LISTED)
    lines = {
        "size": f"{grid.width}x{grid.height}, {counted(cells, 'cell')}",
        "moves": _moves(grid),
        "tiles": "{:g}x{:g} from origin ({:g}, {:g})".format(*grid.tile_size, *grid.origin),
        "walls": f"{facts['walls']:,} ({facts['walls'] / cells:.1%})",
        "costs": _costs(facts),
        "regions": f"{facts['regions']:,}" + (f" (cells: {largest})" if largest else ""),
    }
    return "\n".join(f"{name:9}{text}" for name, text in lines.items())


def _moves(grid: Grid | HexGrid) -> str:
    if isinstance(grid, HexGrid):
        return f"6-way, {grid.layout} hexagons"
    moves = "4-way" if grid.diagonal == "never" else f"8-way, diagonal {grid.diagonal}"
    return moves + (f", wrapping in {grid.wrap}" if grid.wrap else "")


def _costs(facts: dict[str, Any]) -> str:
    if facts["cost_counts"] is None:
        return "from {:g} to {:g}".format(*facts["cost_range"])
    return ", ".join(f"{cost:g} ({counted(count, 'cell')})" for cost, count in facts["cost_counts"]) or "none"
