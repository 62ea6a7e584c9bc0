"""A Tiled map with its groups flattened and its references to tilesets and templates resolved."""

from __future__ import annotations

import bisect
import dataclasses
import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .._common import MapFormatError, expecting, finite, linked_file
from .document import Node, read_document

_ID_BITS = 0x0FFFFFFF  # The four bits above these flip and rotate the tile.
_SHAPES = ("polygon", "polyline", "ellipse", "capsule", "point", "text")

Properties = dict[str, Any]  # Keyed by name in lower case.


def folded(name: str) -> str:
    """Trim a name and fold its case, for comparison."""
    return name.strip().casefold()


def labels_of(*names: str) -> frozenset[str]:
    """Fold some names for comparison, and add each without any number at its end."""
    labels = [folded(name) for name in names]
    return frozenset([*labels, *(re.sub(r"[\W_]*\d+\W*$", "", label) for label in labels)]) - {""}


def _class_of(node: Node, key: str = "type") -> str:
    """The class of a tile, an object or a layer. Tiled 1.9 wrote "class" where other versions write "type"."""
    return str(node.get("class") or node.get(key) or "")


@dataclasses.dataclass(frozen=True, eq=False)
class Layer:
    """A tile or object layer, with the offset and properties that it inherits from its groups."""

    node: Node
    path: tuple[str, ...]  # The names of its groups, then its own.
    offset: tuple[float, float]
    properties: Properties
    classes: tuple[str, ...] = ()  # Those of its groups, and its own

    @property
    def title(self) -> str:
        return "/".join(self.path)

    @property
    def has_tiles(self) -> bool:
        return self.node["type"] == "tilelayer"

    @property
    def names(self) -> set[str]:
        """Every name that selects this layer: its own or a group's, a path such as "group/layer", or a class."""
        paths = ("/".join(self.path[: depth + 1]) for depth in range(len(self.path)))
        return set(map(folded, (*self.path, *paths, *self.classes)))


@dataclasses.dataclass(frozen=True)
class Tile:
    """What a tileset says about one tile. `shapes` are its collision objects, in the pixels of its image."""

    properties: Properties
    shapes: list[Node]
    size: tuple[float, float]
    offset: tuple[float, float]
    alignment: str
    fits_grid: bool  # Is it drawn at the size of the map's tiles?
    keeps_aspect: bool
    labels: frozenset[str]  # From its class
    # In an isometric tileset, the size of the cell along whose sides shapes are drawn
    diamond: tuple[float, float] | None


class Tileset:
    """One tileset. An external one is read only if something asks about its tiles."""

    def __init__(self, file: Path, reference: Node) -> None:
        self._file = file
        self._reference = reference
        self.source: str | None = reference.get("source")
        self.first_id = int(reference["firstgid"])

    @functools.cached_property
    def is_at_hand(self) -> bool:
        return self.source is None or (self._file.parent / self.source.replace("\\", "/")).is_file()

    def tile(self, local_id: int) -> Tile:
        tiles, plain = self._tiles
        return tiles.get(local_id, plain)

    def described_tiles(self) -> list[Tile]:
        return list(self._tiles[0].values())

    @functools.cached_property
    def _tiles(self) -> tuple[dict[int, Tile], Tile]:
        """The tiles that have an entry, and the one that stands for all the rest."""
        external = "source" in self._reference
        file = linked_file(self._file, self._reference["source"], "tileset") if external else self._file
        with expecting(file, "Tiled tileset"):
            node, templates = read_document(file) if external else self._reference, Templates(file)
            return {int(key): _tile(node, entry, templates) for key, entry in _tile_entries(node).items()}, _tile(
                node, {}, templates
            )


class Tilesets:
    """The tilesets of a map or template, which share one range of tile ids."""

    def __init__(self, file: Path, references: list[Node]) -> None:
        self._file = file
        self._sets = sorted((Tileset(file, reference) for reference in references), key=lambda each: each.first_id)
        self.stand_in: Tile | None = None  # If set, this serves for the tiles of any tileset that is missing.
        self.missed: dict[Tileset, None] = {}  # The missing tilesets for which `stand_in` has served

    def tile(self, gid: int) -> Tile:
        gid &= _ID_BITS
        index = bisect.bisect(self._sets, gid, key=lambda each: each.first_id)
        if not index:
            raise MapFormatError(self._file, f"tile {gid} is in none of its tilesets")
        if self.stand_in and not (tileset := self._sets[index - 1]).is_at_hand:
            self.missed[tileset] = None
            return self.stand_in
        return self._sets[index - 1].tile(gid - self._sets[index - 1].first_id)

    @property
    def are_at_hand(self) -> bool:
        return bool(self._sets) and all(tileset.is_at_hand for tileset in self._sets)

    def missing_sources(self) -> list[str | None]:
        return [tileset.source for tileset in self._sets if not tileset.is_at_hand]

    def described_tiles(self) -> list[Tile]:
        return [tile for tileset in self._sets if tileset.is_at_hand for tile in tileset.described_tiles()]


class Templates:
    """The templates that the objects in one file refer to."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._known: dict[str | None, tuple[Node, Tilesets]] = {None: ({}, Tilesets(file, []))}

    def of(self, item: Node) -> tuple[Node, Tilesets]:
        if (reference := item.get("template")) not in self._known:
            file = linked_file(self._file, item["template"], "object template")
            with expecting(file, "Tiled template"):
                node = read_document(file)
                self._known[reference] = node["object"], Tilesets(file, [node["tileset"]] if "tileset" in node else [])
        return self._known[reference]


def _merged(base: Node, own: Node) -> Node:
    """Merge an object with its template. The object's own kind of shape replaces the template's."""
    return base | dict.fromkeys(_SHAPES if any(map(own.get, _SHAPES)) else ()) | own


@dataclasses.dataclass(frozen=True)
class MapObject:
    """An object merged with its template. `properties` include those of its layer and tile."""

    node: Node
    properties: Properties
    tile: Tile | None

    @property
    def labels(self) -> frozenset[str]:
        """The labels of the object: its name, and its class or else its tile's."""
        inherited = self.tile.labels if self.tile and not _class_of(self.node) else frozenset()
        return labels_of(str(self.node.get("name", "")), _class_of(self.node)) | inherited


class TiledMap:
    """One map: its tilesets, its layers from the bottom up, and the objects in them."""

    def __init__(self, file: Path, node: Node) -> None:
        self.file = file
        self.node = node
        self.tilesets = Tilesets(file, node.get("tilesets", []))
        self.layers = list(_flatten(Layer(node, (), (0.0, 0.0), {})))
        self._templates = Templates(file)

    def objects(self, layer: Layer) -> Iterator[MapObject]:
        for own in layer.node.get("objects", []):
            base, base_tilesets = self._templates.of(own)
            node, tilesets = _merged(base, own), self.tilesets if "gid" in own else base_tilesets
            tile = tilesets.tile(int(node["gid"])) if int(node.get("gid", 0)) else None
            inherited = layer.properties | (tile.properties if tile else {})
            yield MapObject(node, inherited | _properties(base) | _properties(own), tile)

    def do_without_missing_tilesets(self) -> None:
        """From now on, read the tiles of a missing tileset as plain ones, instead of raising."""
        self.tilesets.stand_in = _tile(
            {side: self.node[side] for side in ("tilewidth", "tileheight")}, {}, self._templates
        )

    def property_names(self) -> list[str]:
        """The name of each property on a tile, layer or object."""
        owners: list[Tile | Layer | MapObject] = [*self._tiles_and_objects(), *self.layers]
        return [name for owner in owners for name in owner.properties]

    def labels(self) -> list[str]:
        """The names and classes of all the map's tiles and objects."""
        return [label for thing in self._tiles_and_objects() for label in sorted(thing.labels)]

    def _tiles_and_objects(self) -> list[Tile | MapObject]:
        return [*self.tilesets.described_tiles(), *(each for layer in self.layers for each in self.objects(layer))]


def pair(node: Node, x: str, y: str) -> tuple[float, float]:
    """Two numeric fields that default to 0."""
    return finite(x, node.get(x, 0)), finite(y, node.get(y, 0))


def _flatten(group: Layer) -> Iterator[Layer]:
    """The tile and object layers inside a group, from the bottom up."""
    for node in group.node.get("layers", []):
        x, y = pair(node, "offsetx", "offsety")
        path, offset = (*group.path, node.get("name", "")), (group.offset[0] + x, group.offset[1] + y)
        classes = (*group.classes, *filter(None, [_class_of(node, "class")]))
        layer = Layer(node, path, offset, group.properties | _properties(node), classes)
        if node["type"] == "group":
            yield from _flatten(layer)
        elif node["type"] in ("tilelayer", "objectgroup"):
            yield layer


def _properties(node: Node) -> Properties:
    found = node.get("properties") or {}
    pairs = found.items() if isinstance(found, dict) else ((item["name"], item.get("value", "")) for item in found)
    own = {folded(name): value for name, value in pairs}
    members: Properties = {}
    for name, value in own.items():
        if isinstance(value, dict):  # A class, whose members go by "class.member" and by their own names
            own[name] = inner = _properties({"properties": value})
            members |= inner | {f"{name}.{member}": each for member, each in inner.items()}
    return members | own


def _tile_entries(tileset: Node) -> dict[Any, Node]:
    entries = tileset.get("tiles", {})
    if isinstance(entries, list):
        return {entry["id"]: entry for entry in entries}
    # JSON from before Tiled 1.2 keys its tiles by id, and keeps their properties apart.
    properties = tileset.get("tileproperties", {})
    return {key: entries.get(key, {}) | {"properties": properties.get(key)} for key in entries | properties}


def _tile(tileset: Node, entry: Node, templates: Templates) -> Tile:
    width, height = (
        max(1, finite(side, entry.get(side) or entry.get("image" + side) or tileset["tile" + side]))
        for side in ("width", "height")
    )
    objects = (_merged(templates.of(own)[0], own) for own in entry.get("objectgroup", {}).get("objects", []))
    shapes, alignment = list(filter(has_outline, objects)), tileset.get("objectalignment", "unspecified")
    scaling = tileset.get("tilerendersize") == "grid", tileset.get("fillmode") == "preserve-aspect-fit"
    offset = pair(tileset.get("tileoffset", {}), "x", "y")
    grid = tileset.get("grid", {})
    diamond = pair(grid, "width", "height") if grid.get("orientation") == "isometric" else None
    if diamond and min(diamond) <= 0:
        raise ValueError("an isometric tileset's grid must have a width and a height")
    labels = labels_of(_class_of(entry))
    return Tile(_properties(entry), shapes, (width, height), offset, alignment, *scaling, labels, diamond)


def has_outline(node: Node) -> bool:
    """Does an object cover any ground? Points and text only label a place, so they do not."""
    if node.get("polygon") or node.get("polyline"):
        return True
    return not (node.get("point") or node.get("text")) and any(pair(node, "width", "height"))
