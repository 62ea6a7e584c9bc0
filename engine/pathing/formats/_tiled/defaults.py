"""Finding a Tiled map's walls by the names that people use, and noticing what else might have been meant."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

import numpy as np

from .._common import COLLISION_NAMES, OTHER_WALL_NAMES, WALL_NAMES, listing, suggests_walls, words_of
from .model import Layer, TiledMap, has_outline, labels_of
from .painter import Painting, Rules, paint

_ART_NAMES = frozenset({"wall", "walls"})  # Beside a collision layer, tiles that are only called so are pictures.
_WALL_LABELS = WALL_NAMES | (OTHER_WALL_NAMES - {"platform", "platforms"})
_WALKABLE_PROPERTIES = frozenset({"walkable", "passable"})


def _layers_called(tiled: TiledMap, names: frozenset[str]) -> frozenset[Layer]:
    return frozenset(layer for layer in tiled.layers if labels_of(*layer.names) & names)


def _is_blocking(layer: Layer) -> bool:
    return any(words_of(name)[-1:] == ["blocking"] for name in (*layer.path, *layer.classes))


def _with_layers(tiled: TiledMap, rules: Rules, layers: frozenset[Layer]) -> Rules:
    """Add layers of walls. Where some of a layer's objects are called walls, those called something else are not."""
    mixed = frozenset(layer for layer in layers if any(item.labels & _WALL_LABELS for item in tiled.objects(layer)))
    return dataclasses.replace(rules, layers=rules.layers | layers - mixed, mixed_layers=rules.mixed_layers | mixed)


def _has_shapes(tiled: TiledMap) -> bool:
    objects = (item for layer in tiled.layers for item in tiled.objects(layer))
    return any(tile.shapes for tile in [*tiled.tilesets.described_tiles(), *(o.tile for o in objects if o.tile)])


def _main_rules(tiled: TiledMap, rules: Rules, may_use_shapes: bool) -> Rules:
    """Add to `rules` the first of the usual ways of marking walls that this map uses."""
    collisions = _layers_called(tiled, COLLISION_NAMES)
    layers, tile_labels = _layers_called(tiled, WALL_NAMES), _WALL_LABELS
    if collisions and paint(tiled, Rules(collisions)).has_walls:
        art = {layer for layer in layers if layer.has_tiles} - _layers_called(tiled, WALL_NAMES - _ART_NAMES)
        layers, tile_labels = layers - art, frozenset()
    choices = [(layers, WALL_NAMES), (_layers_called(tiled, OTHER_WALL_NAMES), OTHER_WALL_NAMES)]
    for layers, names in choices:
        properties = names.intersection(tiled.property_names())
        if (layers or properties) and paint(tiled, Rules(layers, properties=properties)).has_walls:
            return _with_layers(
                tiled, dataclasses.replace(rules, properties=properties, tile_labels=tile_labels), layers
            )
    shapes = rules.shapes or (may_use_shapes and _has_shapes(tiled))
    return dataclasses.replace(rules, shapes=shapes, tile_labels=tile_labels)


def by_default(tiled: TiledMap, rules: Rules, may_use_shapes: bool) -> tuple[Painting, list[str]]:
    """Paint a map when no option says where its walls are. Also returns warnings about other plausible readings."""
    if not (rules.cost_property or rules.kind_property or rules.shapes):
        tiled.do_without_missing_tilesets()
    rules = _with_layers(
        tiled, _main_rules(tiled, rules, may_use_shapes), frozenset(filter(_is_blocking, tiled.layers))
    )
    rules = dataclasses.replace(rules, object_labels=_WALL_LABELS, walkable_properties=_WALKABLE_PROPERTIES)
    painting = paint(tiled, rules)
    doubts = [
        f"the walls are {painting.describe()}, and not {doubt}" for doubt in _doubts(tiled, painting, may_use_shapes)
    ]
    for tileset in tiled.tilesets.missed:
        if (rules.layers | rules.mixed_layers).isdisjoint(painting.sources):
            tileset.described_tiles()  # No layer says where the walls are, so this raises that the tileset is missing.
        advice = "say which layers are the walls with `wall_layers`"
        doubts.append(f"its tileset {tileset.source!r} is missing, so its tiles cannot mark walls; {advice}")
    return painting, doubts


def _doubts(tiled: TiledMap, painting: Painting, may_use_shapes: bool) -> Iterator[str]:
    """Describe each other thing in the map that would have made walls, with the option that settles it."""
    rules, fences = painting.rules, set(map(bytes, painting.fences))

    def adds_walls(more: Rules) -> dict[Layer, None]:
        other = paint(tiled, dataclasses.replace(more, fences=rules.fences), painting.frame)
        is_more = (np.isinf(other.costs) & ~np.isinf(painting.costs)).any() or set(map(bytes, other.fences)) - fences
        return other.sources if is_more else {}

    layers = [layer for layer in tiled.layers if any(map(suggests_walls, (*layer.path, *layer.classes)))]
    layers = [layer for layer in layers if layer not in rules.layers and adds_walls(Rules(frozenset([layer])))]
    if unused := [layer.title for layer in layers if layer not in painting.sources]:
        yield f"{listing(unused)}; name the layers of walls with `wall_layers`"
    for layer in [layer for layer in layers if layer in painting.sources and not layer.has_tiles]:
        items = [item for item in tiled.objects(layer) if item.tile or has_outline(item.node)]
        others = listing(min(item.labels) for item in items if item.labels and not item.labels & _WALL_LABELS)
        yield f"the other objects in {layer.title!r} (called {others}); choose with `wall_layers` or `wall_class`"
    labels = [label for label in dict.fromkeys(tiled.labels()) if suggests_walls(label)]
    only = {label: Rules(object_labels=frozenset([label]), tile_labels=frozenset([label])) for label in labels}
    if unused := [label for label, more in only.items() if label not in rules.tile_labels and adds_walls(more)]:
        yield f"what is called {listing(unused)}; choose with `wall_class`"
    names = [name for name in dict.fromkeys(tiled.property_names()) if suggests_walls(name) and "." not in name]
    if unused := [
        name for name in names if name not in rules.properties and adds_walls(Rules(properties=frozenset([name])))
    ]:
        yield f"what has the property {listing(unused)}; choose with `wall_property`"
    if may_use_shapes and not rules.shapes and _has_shapes(tiled) and (shaped := adds_walls(Rules(shapes=True))):
        titles = [layer.title for layer in shaped if layer not in painting.sources] or [layer.title for layer in shaped]
        advice = "say whether they count with `wall_shapes=True` or `wall_shapes=False`"
        yield f"the collision shapes in {listing(titles)}; {advice}"
