"""Finding a Tiled map's walls by the names that people use, and noticing what else might have been meant."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator

import numpy as np

from .._common import OTHER_WALL_NAMES, WALL_NAMES, listing, suggests_walls
from .model import Layer, TiledMap
from .painter import Picture, Rules, paint


def _by_names(tiled: TiledMap, rules: Rules, names: frozenset[str]) -> Rules:
    """A layer's name may end in a number."""
    found = (name for layer in tiled.layers for name in layer.names if re.sub(r"[\W_]*\d+\W*$", "", name) in names)
    return dataclasses.replace(rules, wall_layers=frozenset(found), wall_properties=names)


def _has_shapes(tiled: TiledMap) -> bool:
    objects = (item for layer in tiled.layers for item in tiled.objects(layer))
    return any(tile.shapes for tile in [*tiled.tilesets.described_tiles(), *(o.tile for o in objects if o.tile)])


def _candidates(tiled: TiledMap, rules: Rules, may_use_shapes: bool) -> Iterator[Rules]:
    yield (usual := _by_names(tiled, rules, WALL_NAMES))
    if (others := _by_names(tiled, rules, OTHER_WALL_NAMES)).wall_layers or OTHER_WALL_NAMES & {
        *tiled.property_names()
    }:
        yield others
    if may_use_shapes and _has_shapes(tiled):
        yield dataclasses.replace(usual, wall_shapes=True)


def by_default(tiled: TiledMap, rules: Rules, may_use_shapes: bool) -> tuple[Picture, list[str]]:
    """The first reading that has walls, or else the last; and any doubts about it."""
    for candidate in _candidates(tiled, rules, may_use_shapes):
        if np.isinf((picture := paint(tiled, candidate)).costs).any():
            break
    return picture, list(_doubts(tiled, picture, may_use_shapes))


def _labels(tiled: TiledMap, layer: Layer) -> Iterator[str]:
    yield from layer.path
    for node in (layer.node, *(item.node for item in tiled.objects(layer))):
        yield str(node.get("class") or node.get("type", ""))


def _doubts(tiled: TiledMap, picture: Picture, may_use_shapes: bool) -> Iterator[str]:
    rules, nothing = picture.rules, Rules(frozenset(), frozenset(), False, None)

    def adds_walls(more: Rules) -> dict[str, None]:
        other = paint(tiled, more, picture.frame)
        return other.sources if (np.isinf(other.costs) & ~np.isinf(picture.costs)).any() else {}

    chosen = f"the walls are {picture.describe()}"
    paths = ["/".join(layer.path) for layer in tiled.layers if any(map(suggests_walls, _labels(tiled, layer)))]
    only = {path: dataclasses.replace(nothing, wall_layers=frozenset([path.strip().casefold()])) for path in paths}
    if unused := [path for path, more in only.items() if path not in picture.sources and adds_walls(more)]:
        yield f"{chosen}, and not {listing(unused)}; name the layers of walls with `wall_layers`"
    names = [name for name in dict.fromkeys(tiled.property_names()) if suggests_walls(name) and "." not in name]
    only = {name: dataclasses.replace(nothing, wall_properties=frozenset([name])) for name in names}
    if unused := [name for name, more in only.items() if name not in rules.wall_properties and adds_walls(more)]:
        yield f"{chosen}, and not what has the property {listing(unused)}; choose with `wall_property`"
    is_unasked = may_use_shapes and not rules.wall_shapes and _has_shapes(tiled)
    if is_unasked and (layers := adds_walls(dataclasses.replace(nothing, wall_shapes=True))):
        layers = {path: None for path in layers if path not in picture.sources} or layers
        advice = "say whether they count with `wall_shapes=True` or `wall_shapes=False`"
        yield f"{chosen}, and not the collision shapes in {listing(layers)}; {advice}"
