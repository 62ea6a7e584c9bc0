"""From the caller's options, or the names that people commonly use, to the rules for a Tiled map's walls."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterable
from pathlib import Path

from .._common import MapData, MapFormatError, expecting, listing
from .document import read_document
from .frame import frame_of
from .model import TiledMap
from .painter import Painter, Rules
from .tracer import trace

_COMMON_NAMES = frozenset({"collide", "collides", "collision", "collisions", "solid", "solids", "wall", "walls"})


def read_tiled(
    file: Path,
    *,
    wall_property: str | None = None,
    wall_layers: str | Iterable[str] | None = None,
    wall_shapes: bool | None = None,
    cost_property: str | None = None,
) -> MapData:
    guessing = wall_property is None and wall_layers is None
    layers = [wall_layers] if isinstance(wall_layers, str) else list(wall_layers or ())
    properties = [] if wall_property is None else [wall_property]
    rules = Rules(
        _COMMON_NAMES if guessing else frozenset(map(_folded, layers)),
        _COMMON_NAMES if guessing else frozenset(map(_folded, properties)),
        bool(wall_shapes),
        None if cost_property is None else _folded(cost_property),
    )
    with expecting(file, "Tiled map"):
        tiled = _read_map(file)
        frame = frame_of(tiled)
        _check_names(tiled, layers, properties if cost_property is None else [*properties, cost_property])
        costs = Painter(tiled, frame, rules).paint()
        if guessing and wall_shapes is None and costs.max() < float("inf") and _has_shapes(tiled):
            rules = dataclasses.replace(rules, wall_shapes=True)
            costs = Painter(tiled, frame, rules).paint()
        if guessing and cost_property is None and costs.max() < float("inf"):
            advice = "Name them with `wall_layers` or `wall_property`, or pass `wall_layers=[]` for a map with none"
            raise MapFormatError(file, f"found no walls. {_contents(tiled)} {advice}")
    return MapData(costs, frame.placement, frame.layout, functools.partial(trace, tiled, frame, rules))


def _read_map(file: Path) -> TiledMap:
    node = read_document(file)
    if "orientation" not in node and "layers" not in node:
        raise MapFormatError(file, "this is not a map: it has no orientation and no layers")
    return TiledMap(file, node)


def _check_names(tiled: TiledMap, layers: list[str], properties: list[str]) -> None:
    for name in layers:
        if not any(_folded(name) in layer.names for layer in tiled.layers):
            raise MapFormatError(tiled.file, f"there is no layer {name!r}. {_layer_list(tiled)}")
    for name in properties:
        if _folded(name) not in tiled.property_names():
            raise MapFormatError(tiled.file, f"nothing has the property {name!r}. {_contents(tiled)}")


def _has_shapes(tiled: TiledMap) -> bool:
    objects = (item for layer in tiled.layers for item in tiled.objects(layer))
    return any(tile.shapes for tile in [*tiled.tilesets.described_tiles(), *(o.tile for o in objects if o.tile)])


def _layer_list(tiled: TiledMap) -> str:
    return f"Layers: {listing('/'.join(layer.path) for layer in tiled.layers)}."


def _contents(tiled: TiledMap) -> str:
    return f"{_layer_list(tiled)} Properties: {listing(tiled.property_names())}."


def _folded(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"layers and properties are named by strings, not {name!r}")
    return name.strip().casefold()
