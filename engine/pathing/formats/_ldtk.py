"""One IntGrid layer of an LDtk project, in one level, at one depth of a world, or at every depth."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core import checks
from .._core.kinds import MAX_KIND
from .._core.types import Kinds
from .._maps.grid.placement import Placement
from ._common import (
    CostTable,
    MapData,
    MapFormatError,
    check_claimed_size,
    expecting,
    finite,
    linked_file,
    listing,
    read_json,
    suggests_walls,
    with_costs,
)
from ._joining import Part, joined

Node = dict[str, Any]


def read_ldtk(
    file: Path,
    *,
    world: str | int | None = None,
    level: str | int | None = None,
    layer: str | int | None = None,
    depth: int | Literal["all"] | None = None,
    costs: CostTable | None = None,
) -> MapData:
    is_stack = isinstance(depth, str) and depth == "all"
    if not (depth is None or is_stack or checks.is_integer(depth)):
        raise TypeError(f"depth must be an integer or 'all', not {checks.show(depth)}")
    if is_stack and level is not None and str(level).casefold() != "all":
        raise ValueError(f"with `depth` 'all' every level is read, so `level` cannot be {level!r}")
    project = read_json(file)
    with expecting(file, "LDtk project"):
        worlds = _worlds(file, project, world)
        levels = [node for each in worlds for node in each["levels"]]
        is_all = str(level).casefold() == "all" and all(node["identifier"].casefold() != "all" for node in levels)
        if is_all := is_all or is_stack:
            levels = (whole := _choose(file, "world", None, worlds))["levels"]
        if levels and not isinstance(depth, str) and (is_all or depth is not None):
            levels = _at_depth(file, levels, depth)
        if not is_all or not levels:
            levels = [_choose(file, "level", level, levels)]
        read = [_read_level(file, project, node, layer, costs or {}) for node in levels]
        rule = with_costs(f"every value painted in the IntGrid layer {read[0].layer!r}", costs)
        maps = [MapData(each.costs, each.placement, rule=rule, kinds=each.kinds) for each in read]
        if is_all:
            places = _places(levels, whole.get("worldLayout"), maps[0].placement.tile_size[0])
            lowest = min(depths := _depths_of(levels))
            parts = [
                Part(node["identifier"], data, at, own - lowest if is_stack else None)
                for node, data, at, own in zip(levels, maps, places, depths, strict=True)
            ]
            maps = [joined(file, parts, "levels", "choose one `level`" + " and no `depth`" * is_stack)]
    painted = {value: name for each in read for value, name in sorted(each.names.items())}
    return dataclasses.replace(maps[0], doubts=[] if costs is not None else _doubts(painted))


def _depths_of(levels: list[Node]) -> list[int]:
    return [int(level.get("worldDepth", 0)) for level in levels]


def _at_depth(file: Path, levels: list[Node], depth: int | None) -> list[Node]:
    """The levels of one depth, which need not be given if there is only one."""
    depths = _depths_of(levels)
    found = listing(sorted(depths))
    if depth is None and len(set(depths)) > 1:
        raise MapFormatError(file, f"its levels lie at several depths; choose one with `depth`: {found}")
    if depth is not None and depth not in depths:
        raise MapFormatError(file, f"there is no level at depth {depth}; the depths are {found}")
    return [level for level, own in zip(levels, depths, strict=True) if depth in (None, own)]


def _places(levels: list[Node], layout: str | None, tile: float) -> list[tuple[float, float]]:
    """Where each level lies, in pixels. A linear world stores none, so its levels go end to end."""
    if layout not in ("LinearHorizontal", "LinearVertical"):
        return [
            (finite("worldX", level.get("worldX", 0)), finite("worldY", level.get("worldY", 0))) for level in levels
        ]
    side, way = ("pxWid", (1, 0)) if layout == "LinearHorizontal" else ("pxHei", (0, 1))
    lengths = np.ceil(np.array([finite(side, level[side]) for level in levels]) / tile) * tile
    return [(x, y) for x, y in np.outer(lengths.cumsum() - lengths, way).tolist()]


class _Level(NamedTuple):
    """What was read from one IntGrid layer of one level."""

    costs: NDArray[np.float64]
    kinds: Kinds
    placement: Placement
    layer: str
    names: dict[int, str | None]  # Of the values that are painted


def _read_level(file: Path, project: Node, level: Node, layer: str | int | None, costs: CostTable) -> _Level:
    source = file
    if level["layerInstances"] is None:
        source = linked_file(file, level["externalRelPath"], "level file")
        level = read_json(source)
    with expecting(source, "LDtk level"):
        int_grids = [each for each in level["layerInstances"] if each["__type"] == "IntGrid"]
        int_grid = _choose(source, "layer", layer, int_grids)
        values, names = _values(source, int_grid), _names_of_values(project, int_grid)
        cell_costs = np.where(values == 0, 1.0, np.inf)
        for key, cost in costs.items():
            cell_costs[values == _value_named(file, int_grid, names, key)] = cost
        size = finite("the grid size", int_grid["__gridSize"])
        if size <= 0:
            raise ValueError(f"the grid size must be positive, not {size:g}")
        x, y = (finite("the offset", int_grid.get("__pxTotalOffset" + axis, 0)) for axis in "XY")
        placement = Placement((size, size), (x, y), mirror=finite("pxHei", level["pxHei"]))
        painted = {value: names.get(value) for value in np.unique(values[values != 0]).tolist()}
        kinds = np.where((values >= 0) & (values <= MAX_KIND), values, MAX_KIND).astype(np.uint8)
        return _Level(cell_costs, kinds, placement, int_grid["__identifier"], painted)


def _doubts(painted: dict[int, str | None]) -> list[str]:
    """The warnings about values that were read as walls.

    A value is plainly a wall if it is called one, or if it has no name and is the only one.
    """
    if all(suggests_walls(name) if name else len(painted) == 1 for name in painted.values()):
        return []
    values = ", ".join(f"{value} ({name!r})" if name else str(value) for value, name in painted.items())
    return [f"every painted value is read as a wall: {values}; give any that can be walked on a cost with `costs`"]


def _worlds(file: Path, project: Node, world: str | int | None) -> list[Node]:
    if "layerInstances" in project:  # A level's own file.
        return [{"identifier": "World", "levels": [project]}]
    worlds = project.get("worlds") or [project | {"identifier": "World"}]
    return worlds if world is None else [_choose(file, "world", world, worlds)]


def _choose(file: Path, option: str, wanted: str | int | None, nodes: list[Node]) -> Node:
    """The node with that name, iid or position, or the only one."""
    kind = "IntGrid layer" if option == "layer" else option
    names = [node.get("identifier") or node["__identifier"] for node in nodes]
    if not nodes:
        raise MapFormatError(file, f"there is no {kind}")
    if wanted is None and len(nodes) > 1:
        raise MapFormatError(file, f"there are {len(nodes)} {kind}s; choose one with `{option}`: {listing(names)}")
    matches = [
        node
        for index, (name, node) in enumerate(zip(names, nodes, strict=True))
        if wanted is None or str(wanted).casefold() in (name.casefold(), node.get("iid"), str(index))
    ]
    if not matches:
        raise MapFormatError(file, f"there is no {kind} {wanted!r}; found {listing(names)}")
    if len(matches) > 1:
        worlds = "; choose its world with `world`" if option == "level" else ""
        raise MapFormatError(file, f"{len(matches)} {kind}s are called {wanted!r}{worlds}")
    return matches[0]


def _values(file: Path, layer: Node) -> NDArray[np.int64]:
    width, height = int(layer["__cWid"]), int(layer["__cHei"])
    check_claimed_size(file, width, height)
    if "intGridCsv" in layer:
        values = np.fromiter(layer["intGridCsv"], np.int64)
    else:  # Before LDtk 0.8, only painted cells were listed, and values counted from 0.
        values = np.zeros(width * height, np.int64)
        for cell in layer["intGrid"]:
            values[cell["coordId"]] = cell["v"] + 1
    if len(values) != width * height:
        raise MapFormatError(
            file, f"layer {layer['__identifier']!r} has {len(values)} values for {width}x{height} cells"
        )
    return values.reshape(height, width)


def _names_of_values(project: Node, layer: Node) -> dict[int, str | None]:
    definitions = [each for each in project.get("defs", {}).get("layers", []) if each["uid"] == layer["layerDefUid"]]
    entries = [entry for definition in definitions for entry in definition["intGridValues"]]
    return {entry.get("value", index): entry["identifier"] for index, entry in enumerate(entries, 1)}


def _value_named(file: Path, layer: Node, names: dict[int, str | None], key: str | int) -> int:
    if str(key).isdecimal():
        return int(key)
    for value, name in names.items():
        if name and name.casefold() == str(key).casefold():
            return value
    found = listing(filter(None, names.values()))
    raise MapFormatError(file, f"layer {layer['__identifier']!r} has no value called {key!r}; its names are {found}")
