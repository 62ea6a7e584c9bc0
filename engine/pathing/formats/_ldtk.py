"""One IntGrid layer of one level of an LDtk project."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
)

Node = dict[str, Any]


def read_ldtk(
    file: Path,
    *,
    world: str | int | None = None,
    level: str | int | None = None,
    layer: str | int | None = None,
    costs: CostTable | None = None,
) -> MapData:
    project = read_json(file)
    with expecting(file, "LDtk project"):
        level_node = _choose(file, "level", level, _levels(file, project, world))
        source = file
        if level_node["layerInstances"] is None:
            source = linked_file(file, level_node["externalRelPath"], "level file")
            level_node = read_json(source)
    with expecting(source, "LDtk level"):
        int_grids = [each for each in level_node["layerInstances"] if each["__type"] == "IntGrid"]
        int_grid = _choose(source, "layer", layer, int_grids)
        values = _values(source, int_grid)
        cell_costs = np.where(values == 0, 1.0, np.inf)
        for key, cost in (costs or {}).items():
            cell_costs[values == _value_named(file, project, int_grid, key)] = cost
        size = finite("the grid size", int_grid["__gridSize"])
        if size <= 0:
            raise ValueError(f"the grid size must be positive, not {size:g}")
        x, y = (finite("the offset", int_grid.get("__pxTotalOffset" + axis, 0)) for axis in "XY")
        return MapData(cell_costs, Placement((size, size), (x, y), mirror=finite("pxHei", level_node["pxHei"])))


def _levels(file: Path, project: Node, world: str | int | None) -> list[Node]:
    if "layerInstances" in project:  # A level's own file.
        return [project]
    worlds = project.get("worlds") or [{"identifier": "World", "levels": project["levels"]}]
    if world is not None:
        worlds = [_choose(file, "world", world, worlds)]
    return [level for each in worlds for level in each["levels"]]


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


def _value_named(file: Path, project: Node, layer: Node, key: str | int) -> int:
    if str(key).isdecimal():
        return int(key)
    definitions = [each for each in project.get("defs", {}).get("layers", []) if each["uid"] == layer["layerDefUid"]]
    entries = [entry for definition in definitions for entry in definition["intGridValues"]]
    named = {entry["identifier"]: entry.get("value", index) for index, entry in enumerate(entries, 1)}
    for name, value in named.items():
        if name and name.casefold() == str(key).casefold():
            return value
    found = listing(filter(None, named))
    raise MapFormatError(file, f"layer {layer['__identifier']!r} has no value called {key!r}; its names are {found}")
