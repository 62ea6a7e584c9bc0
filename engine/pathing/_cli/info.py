"""Say what was read from a map: its size, walls, costs, kinds and regions."""

from __future__ import annotations

import argparse
import functools
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numpy as np

from .._maps.base import space_of
from .._maps.grid.grid import Grid
from .._maps.grid.hexgrid import HexGrid
from .._maps.grid.space import GridSpace
from .._maps.mesh.mesh import NavMesh, mesh_space_of
from .._maps.mesh.probes import areas_of, region_areas
from .._maps.mesh.space import MeshSpace
from .._maps.surface.walker_map import WalkerMap
from .._maps.voxels.voxel_grid import VoxelGrid
from ..formats._common import listing
from ..formats._flags import options_in
from ..formats._load import read_map
from . import mesh_flags, voxel_facts, voxel_flags
from .output import counted, replacing
from .picture import check_name, draw_mesh, draw_search

_LISTED = 6  # The most distinct costs, and the most regions, that are listed one by one.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the facts as JSON")
    parser.add_argument("--picture", metavar="FILE.png", help="draw the map as it was read")
    mesh_flags.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    check_name(args.picture)
    if voxel_flags.is_wanted(args):  # These have no picture.
        world, voxels = voxel_flags.load(args)
        facts = _voxel_facts(world, voxels)
        lines = _voxel_lines(world, facts)
    elif mesh_flags.is_wanted(args):
        mesh, data = mesh_flags.load(args)
        facts = _mesh_facts(mesh) | {"rule": data.rule}
        lines, draw = _mesh_lines(facts), functools.partial(draw_mesh, mesh, data.placement.y_up)
    else:
        data, grid = read_map(Path(args.map), options_in(args))
        facts = _facts(grid) | {"rule": data.rule}
        lines, draw = _lines(grid, facts), functools.partial(draw_search, grid)
        if data.unread_costs:
            lines["costs"] += f"; to read those in {listing(data.unread_costs)}, pass --cost-property"
    if args.picture:
        with replacing(args.picture, inputs=[args.map]) as stream:
            draw().save(stream, "PNG")
    print(json.dumps(facts) if args.json else "\n".join(f"{name:9}{text}" for name, text in lines.items()))
    return 0


def _voxel_facts(world: VoxelGrid, voxels: VoxelGrid | WalkerMap) -> dict[str, Any]:
    kinds = voxel_facts.kind_counts(world)
    facts = {
        "size": world.size,
        "origin": world.origin,
        "blocks": sum(count for _, count in kinds),
        "kind_counts": kinds,
    }
    if isinstance(voxels, WalkerMap):
        regions = voxel_facts.region_sizes(voxels)
        facts |= {"open": int(regions.sum()), "regions": len(regions), "largest_regions": regions[:_LISTED].tolist()}
    return facts


def _voxel_lines(world: VoxelGrid, facts: dict[str, Any]) -> dict[str, str]:
    volume = math.prod(world.size)
    lines = {
        "size": f"{'x'.join(map(str, world.size))}, {counted(volume, 'voxel')}",
        "cells": voxel_flags.extent_of(world),
        "blocks": f"{facts['blocks']:,} ({facts['blocks'] / volume:.1%})",
        "kinds": _kinds(facts) or "none",
    }
    if "open" in facts:
        lines |= {"open": f"{counted(facts['open'], 'cell')} to stand on", "regions": _regions(facts, "cells")}
    return lines


def _mesh_facts(mesh: NavMesh) -> dict[str, Any]:
    surface, points = cast(MeshSpace, mesh_space_of(mesh)).snapshot.tables.surface, mesh.triangles.reshape(-1, 2)
    areas = np.sort(region_areas(surface))[::-1]
    costs, which = np.unique(mesh_flags.triangle_costs(mesh), return_inverse=True)
    shares = np.bincount(which, areas_of(points.reshape(-1, 3, 2)))
    return {
        "bounds": [*points.min(axis=0).tolist(), *points.max(axis=0).tolist()] if len(points) else None,
        "radius": mesh.radius,
        "triangles": len(points) // 3,
        "corners": int(surface.state["nodes"][0]),
        "area": float(areas.sum()),
        "cost_range": costs[[0, -1]].tolist() if len(costs) else None,
        "cost_areas": list(zip(costs.tolist(), shares.tolist(), strict=True)) if len(costs) <= _LISTED else None,
        "regions": len(areas),
        "largest_regions": areas[:_LISTED].tolist(),
    }


def _mesh_lines(facts: dict[str, Any]) -> dict[str, str]:
    return {
        "bounds": "from ({:g}, {:g}) to ({:g}, {:g})".format(*facts["bounds"]) if facts["bounds"] else "none",
        "radius": f"{facts['radius']:g}",
        "mesh": f"{counted(facts['triangles'], 'triangle')}, {counted(facts['corners'], 'corner')}",
        "rule": facts["rule"],
        "area": f"{facts['area']:,.8g}",
        "costs": _costs(facts["cost_range"], facts["cost_areas"], "area {:,.8g}".format),
        "regions": _regions(facts, "areas"),
    }


def _regions(facts: dict[str, Any], measure: str) -> str:
    largest = ", ".join(f"{size:,.8g}" for size in facts["largest_regions"]) + ", ..." * (facts["regions"] > _LISTED)
    return f"{facts['regions']:,}" + (f" ({measure}: {largest})" if largest else "")


def _facts(grid: Grid | HexGrid) -> dict[str, Any]:
    costs, counts = np.unique(grid.costs[np.isfinite(grid.costs)], return_counts=True)
    regions = np.sort(cast(GridSpace, space_of(grid)).region_sizes())[::-1]
    return {
        "width": grid.width,
        "height": grid.height,
        "tile_size": grid.tile_size,
        "origin": grid.origin,
        "walls": grid.width * grid.height - int(counts.sum()),
        "fences": len(grid.edges) // 2,
        "cost_range": costs[[0, -1]].tolist() if len(costs) else None,
        "cost_counts": list(zip(costs.tolist(), counts.tolist(), strict=True)) if len(costs) <= _LISTED else None,
        "kind_counts": [(kind, count) for kind, count in enumerate(np.bincount(grid.kinds.ravel()).tolist()) if count],
        "regions": len(regions),
        "largest_regions": regions[:_LISTED].tolist(),
    }


def _lines(grid: Grid | HexGrid, facts: dict[str, Any]) -> dict[str, str]:
    cells = grid.width * grid.height
    return {
        "size": f"{grid.width}x{grid.height}, {counted(cells, 'cell')}",
        "moves": _moves(grid),
        "tiles": "{:g}x{:g} from origin ({:g}, {:g})".format(*grid.tile_size, *grid.origin),
        "walls": f"{facts['walls']:,} ({facts['walls'] / cells:.1%})"
        + f", {counted(facts['fences'], 'fence')}" * (facts["fences"] > 0),
        "rule": facts["rule"],
        "costs": _costs(facts["cost_range"], facts["cost_counts"], lambda count: counted(count, "cell")),
        **({"kinds": _kinds(facts)} if grid.kinds.any() else {}),
        "regions": _regions(facts, "cells"),
    }


def _moves(grid: Grid | HexGrid) -> str:
    if isinstance(grid, HexGrid):
        return f"6-way, {grid.layout} hexagons"
    moves = "4-way" if grid.diagonal == "never" else f"8-way, diagonal {grid.diagonal}"
    return moves + (f", wrapping in {grid.wrap}" if grid.wrap else "")


def _costs(limits: list[float], amounts: list[tuple[float, Any]] | None, describe: Callable[[Any], str]) -> str:
    if amounts is None:
        return "from {:g} to {:g}".format(*limits)
    return ", ".join(f"{cost:g} ({describe(amount)})" for cost, amount in amounts) or "none"


def _kinds(facts: dict[str, Any]) -> str:
    return ", ".join(f"{kind} ({counted(count, 'cell')})" for kind, count in facts["kind_counts"])
