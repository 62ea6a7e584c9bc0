"""From the caller's options to the walls and costs of a Tiled map, or of all the maps in a world."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterable
from pathlib import Path

from ..._core import checks
from .._common import MapData, MapFormatError, expecting, listing
from .._joining import Part, joined
from .defaults import by_default
from .document import read_document
from .frame import Frame
from .model import TiledMap, folded
from .painter import Rules, paint
from .staggered import as_diamonds
from .tracer import trace
from .world import maps_of_world

Names = str | Iterable[str] | None


def read_tiled(
    file: Path,
    *,
    wall_property: str | None = None,
    wall_layers: Names = None,
    wall_class: Names = None,
    walkable_property: str | None = None,
    wall_shapes: bool | None = None,
    fences: bool = True,
    cost_property: str | None = None,
    kind_property: str | None = None,
) -> MapData:
    guessing = all(option is None for option in (wall_property, wall_layers, wall_class, walkable_property))
    layers, labels = _names(wall_layers), _names(wall_class)
    marks, permits, costs, kinds = (
        _names(None if name is None else [name])
        for name in (wall_property, walkable_property, cost_property, kind_property)
    )
    rules = Rules(
        properties=frozenset(marks),
        walkable_properties=frozenset(permits),
        object_labels=frozenset(labels),
        tile_labels=frozenset(labels),
        shapes=bool(wall_shapes),
        fences=checks.flag(fences, "fences"),
        cost_property=next(iter(costs), None),
        kind_property=next(iter(kinds), None),
    )
    is_world = file.suffix.lower() == ".world"
    places = maps_of_world(file) if is_world else [(file, (0.0, 0.0))]
    maps = [_read_map(source) for source, _ in places]
    with expecting(file, "Tiled map"):
        _check_names(
            file,
            maps,
            "there is no layer",
            layers,
            lambda tiled: [name for each in tiled.layers for name in each.names],
        )
        _check_names(file, maps, "no tile or object is called", labels, TiledMap.labels)
        _check_names(file, maps, "nothing has the property", marks | permits | costs | kinds, TiledMap.property_names)
    parts = [_painted(tiled, rules, None if guessing else layers, wall_shapes is None) for tiled in maps]
    if (
        guessing
        and cost_property is None
        and kind_property is None
        and not any(len(part.fences) or part.costs.max() == float("inf") for part in parts)
    ):
        advice = "Name them with `wall_layers`, `wall_property` or `wall_class`, or pass `wall_layers=[]` for none"
        raise MapFormatError(file, f"found no walls. {_contents(maps)} {advice}")
    data = parts[0]
    if is_world:
        placed = [Part(source.name, part, offset) for (source, offset), part in zip(places, parts, strict=True)]
        data = joined(file, placed, "maps", "load them one by one")
        doubts = [f"in {part.name}, {doubt}" for part in placed for doubt in part.data.doubts]
        data = dataclasses.replace(data, doubts=doubts)
    if guessing and cost_property is None:
        names = dict.fromkeys(name for tiled in maps for name in tiled.property_names())
        data = dataclasses.replace(data, unread_costs=[name for name in names if "cost" in name])
    if maps[0].node.get("orientation") == "staggered":
        return as_diamonds(file, Frame(data.costs.shape[::-1], data.placement, data.hex_layout), data)
    return data


def _read_map(file: Path) -> TiledMap:
    with expecting(file, "Tiled map"):
        node = read_document(file)
        if "orientation" not in node and "layers" not in node:
            raise MapFormatError(file, "this is not a map: it has no orientation and no layers")
        return TiledMap(file, node)


def _painted(tiled: TiledMap, rules: Rules, layers: dict[str, str] | None, may_use_shapes: bool) -> MapData:
    """Paint a map, with these layers as walls besides those of `rules`. With None, the defaults find the walls."""
    with expecting(tiled.file, "Tiled map"):
        if layers is None:
            painting, doubts = by_default(tiled, rules, may_use_shapes)
        else:
            chosen = frozenset(layer for layer in tiled.layers if not layer.names.isdisjoint(layers))
            painting, doubts = paint(tiled, dataclasses.replace(rules, layers=chosen)), []
    frame, as_drawn = painting.frame, functools.partial(trace, tiled, painting.frame, painting.rules)
    return MapData(
        painting.costs,
        frame.placement,
        frame.layout,
        as_drawn,
        doubts,
        painting.fences,
        rule=painting.describe(),
        kinds=painting.kinds if rules.kind_property else None,
    )


def _names(given: Names) -> dict[str, str]:
    """Map the folded form of each name to the form in which it was given."""
    names = [given] if isinstance(given, str) else list(given or ())
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"layers, classes and properties are named by strings, not {name!r}")
    return {folded(name): name for name in names}


def _check_names(
    file: Path, maps: list[TiledMap], fault: str, wanted: dict[str, str], names_in: Callable[[TiledMap], list[str]]
) -> None:
    for name, given in wanted.items():
        if not any(name in names_in(tiled) for tiled in maps):
            raise MapFormatError(file, f"{fault} {given!r}. {_contents(maps)}")


def _contents(maps: list[TiledMap]) -> str:
    for tiled in maps:
        tiled.do_without_missing_tilesets()
    layers = listing(layer.title for tiled in maps for layer in tiled.layers)
    properties = listing(name for tiled in maps for name in tiled.property_names())
    labels = listing(label for tiled in maps for label in tiled.labels())
    missing = [source for tiled in maps for source in tiled.tilesets.missing_sources()]
    lost = f" The tilesets {listing(missing)} are missing." if missing else ""
    return f"Layers: {layers}. Properties: {properties}. Classes and objects: {labels}.{lost}"
