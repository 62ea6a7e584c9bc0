"""From the caller's options to a Tiled map's walls and costs."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from pathlib import Path

from .._common import MapData, MapFormatError, expecting, listing
from .defaults import by_default
from .document import read_document
from .model import TiledMap
from .painter import Rules, paint
from .staggered import as_diamonds
from .tracer import trace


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
    cost_name = None if cost_property is None else _folded(cost_property)
    rules = Rules(frozenset(map(_folded, layers)), frozenset(map(_folded, properties)), bool(wall_shapes), cost_name)
    with expecting(file, "Tiled map"):
        tiled = _read_map(file)
        _check_names(tiled, layers, properties if cost_property is None else [*properties, cost_property])
        picture, doubts = by_default(tiled, rules, wall_shapes is None) if guessing else (paint(tiled, rules), [])
        if guessing and cost_property is None and picture.costs.max() < float("inf"):
            advice = "Name them with `wall_layers` or `wall_property`, or pass `wall_layers=[]` for a map with none"
            raise MapFormatError(file, f"found no walls. {_contents(tiled)} {advice}")
        frame, as_drawn = picture.frame, functools.partial(trace, tiled, picture.frame, picture.rules)
        data = MapData(picture.costs, frame.placement, frame.layout, as_drawn, doubts, rule=picture.describe())
        return as_diamonds(file, frame, data) if tiled.node.get("orientation") == "staggered" else data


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


def _layer_list(tiled: TiledMap) -> str:
    return f"Layers: {listing('/'.join(layer.path) for layer in tiled.layers)}."


def _contents(tiled: TiledMap) -> str:
    return f"{_layer_list(tiled)} Properties: {listing(tiled.property_names())}."


def _folded(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"layers and properties are named by strings, not {name!r}")
    return name.strip().casefold()
