"""Turning a Tiled map's layers into walls and costs, by a given set of rules."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.kinds import MAX_KIND
from ..._core.types import Kinds
from ..._maps.grid.placement import Points
from .._common import NO_FENCES, OTHER_WALL_NAMES, WALL_NAMES, MapFormatError
from .frame import Frame, frame_of
from .model import Layer, MapObject, Properties, Tile, TiledMap, has_outline
from .raster import Outline, covered_cells, split_off_fences
from .shapes import object_outlines, picture_of, tile_outlines
from .tile_data import blocks, corner_and_size, decode

Cells = NDArray[np.integer]

_FALSE = {"", "0", "0.0", "false", "no", "none", "off"}


def _is_set(value: object) -> bool:
    """Does a property count as true?

    A class is set if its members that are named for walls are; or, with none, if any member is true.
    """
    if isinstance(value, dict):
        named = [each for name, each in value.items() if name in WALL_NAMES | OTHER_WALL_NAMES]
        return any(map(_is_set, named)) if named else any(str(each).lower() == "true" for each in value.values())
    return bool(value) and str(value).strip().lower() not in _FALSE


@dataclasses.dataclass(frozen=True)
class Rules:
    """What counts as a wall, and where costs and kinds come from. Names are in lower case."""

    layers: frozenset[Layer] = frozenset()  # Everything in these is a wall.
    mixed_layers: frozenset[Layer] = frozenset()  # In these, each object with no name or class is a wall.
    properties: frozenset[str] = frozenset()  # A wall if one is true
    walkable_properties: frozenset[str] = frozenset()  # A wall if one is false
    object_labels: frozenset[str] = frozenset()
    tile_labels: frozenset[str] = frozenset()
    shapes: bool = False
    fences: bool = True
    cost_property: str | None = None
    kind_property: str | None = None

    @property
    def need_tilesets(self) -> bool:
        marks = self.properties | self.walkable_properties | self.object_labels | self.tile_labels
        return bool(marks or self.shapes or self.cost_property or self.kind_property)


class Painting(NamedTuple):
    """The result of painting a map by some rules: its costs, kinds and fences, and where its walls came from."""

    costs: NDArray[np.float64]
    kinds: Kinds
    fences: Points
    frame: Frame
    rules: Rules
    sources: dict[Layer, None]  # The layers that gave walls
    reasons: dict[str, None]

    @property
    def has_walls(self) -> bool:
        return len(self.fences) > 0 or bool(np.isinf(self.costs).any())

    def describe(self) -> str:
        return " and ".join(self.reasons) or "none"


def paint(tiled: TiledMap, rules: Rules, frame: Frame | None = None) -> Painting:
    """Work out a map's costs and fences by some rules.

    With no frame given, that of an infinite map grows to hold the objects that count.
    """
    costs = (painter := Painter(tiled, frame or frame_of(tiled), rules)).paint()
    is_infinite = str(tiled.node.get("infinite")).lower() in ("1", "true")
    if frame is None and is_infinite and (whole := frame_of(tiled, painter.objects)).size != painter.frame.size:
        return paint(tiled, rules, whole)
    return Painting(
        costs, painter.kinds, np.concatenate(painter.fences), painter.frame, rules, painter.sources, painter.reasons
    )


class _Effect(NamedTuple):
    """What one tile or object does to its cells, under the rules."""

    is_wall: bool
    has_solid_shapes: bool
    is_walkable: bool | None  # What its properties say, if anything


class Painter:
    """Paints layers from the bottom up. A cost or a kind replaces the one beneath, as does being walkable or not.

    Nothing removes any other wall.
    """

    def __init__(self, tiled: TiledMap, frame: Frame, rules: Rules) -> None:
        self._tiled = tiled
        self.frame = frame
        self._rules = rules
        self._costs = np.ones((frame.height, frame.width))
        self._walls, self._unwalkable = np.zeros((2, *self._costs.shape), bool)
        self.kinds = np.zeros(self._costs.shape, np.uint8)
        self._footprints: dict[int, tuple[Cells, Points]] = {}
        self.fences = [NO_FENCES]
        self.objects: list[Points] = []  # The points of each object that was painted
        self.sources: dict[Layer, None] = {}
        self.reasons: dict[str, None] = {}

    def paint(self) -> NDArray[np.float64]:
        for layer in self._tiled.layers:
            if layer in self._rules.layers or self._rules.need_tilesets:
                (self._paint_tiles if layer.has_tiles else self._paint_objects)(layer)
            elif layer.has_tiles:
                self._cells_by_tile(layer)  # Damage is reported wherever it is.
        self._costs[self._walls | self._unwalkable] = np.inf
        return self._costs

    def _paint_tiles(self, layer: Layer) -> None:
        rules = self._rules
        for gid, own_cells in self._cells_by_tile(layer):
            tile = self._tiled.tilesets.tile(gid) if rules.need_tilesets or self._tiled.tilesets.are_at_hand else None
            properties = layer.properties | (tile.properties if tile else {})
            labels = tile.labels & rules.tile_labels if tile else frozenset()
            effect = self._effect_of(layer, layer in rules.layers, labels, properties, tile)
            cells = self._cells_shown(tile, gid, own_cells, layer)
            self._fill(self._walls, cells, effect.is_wall or None)
            self._fill_ground(cells, effect.is_walkable, self._cost(properties, layer))
            self._fill(self.kinds, cells, self._kind(properties, layer))
            if tile and effect.has_solid_shapes:
                self._block_shapes(tile, gid, own_cells, layer)

    def _paint_objects(self, layer: Layer) -> None:
        rules = self._rules
        for item in self._tiled.objects(layer):
            if not (item.tile or has_outline(item.node)):
                continue
            is_by_layer = layer in rules.layers or (layer in rules.mixed_layers and not item.labels)
            effect = self._effect_of(layer, is_by_layer, item.labels & rules.object_labels, item.properties, item.tile)
            is_solid, cost = effect.is_wall or effect.has_solid_shapes, self._cost(item.properties, layer)
            kind = self._kind(item.properties, layer)
            if not is_solid and cost is None and kind is None and effect.is_walkable is None:
                continue
            for points, closed in object_outlines(self.frame, item, collision_shapes=effect.has_solid_shapes):
                outline = Outline(points + layer.offset, closed)
                self.objects.append(outline.points)
                if kind is not None:
                    self._fill(self.kinds, covered_cells(self.frame, outline), kind)
                if is_solid or effect.is_walkable is False:
                    self._block_outline(outline, item, layer)
                else:
                    self._fill_outline(outline, item, layer, effect.is_walkable, cost)

    def _effect_of(
        self, layer: Layer, is_by_layer: bool, labels: frozenset[str], properties: Properties, tile: Tile | None
    ) -> _Effect:
        """Decide what a tile or an object does to its cells.

        `labels` are those of its own that mark a wall. A tile's collision shapes are more exact than its class.
        """
        rules = self._rules
        has_shapes = bool(tile and tile.shapes and rules.shapes)
        reasons = [f"the layer {layer.title!r}"] * is_by_layer
        reasons += [
            f"what has the property {name!r}" for name in sorted(rules.properties) if _is_set(properties.get(name))
        ]
        reasons += [f"what is called {label!r}" for label in sorted(labels) if not has_shapes]
        said = [name for name in sorted(rules.walkable_properties) if properties.get(name, "") != ""]
        denied = [f"what is not {name!r}" for name in said if not _is_set(properties[name])]
        if named := (reasons or denied)[:1] + ["collision shapes"] * has_shapes:
            self.reasons |= dict.fromkeys(named)
            self.sources[layer] = None
        return _Effect(bool(reasons), has_shapes, not denied if said else None)

    def _block_shapes(self, tile: Tile, gid: int, cells: Cells, layer: Layer) -> None:
        cells, (steps, fences) = self._cells_shown(tile, gid, cells, layer), self._footprint(tile, gid)
        for step in steps:
            self._fill(self._walls, cells + step, True)
        if len(fences):
            self.fences.append((self.frame.to_world(cells)[:, None, None] + fences).reshape(-1, 2, 2))

    def _fills_cell(self, tile: Tile, gid: int) -> bool:
        return np.allclose(picture_of(self.frame, tile, gid)[1], self.frame.tile_size)

    def _cells_shown(self, tile: Tile | None, gid: int, cells: Cells, layer: Layer) -> Cells:
        """The cells on which the editor shows a tile, after the offsets of its layer and its tileset.

        If the tile differs from the map's tiles in size, the tileset's offset only aligns it with its cell, and is
        ignored.
        """
        x, y = layer.offset
        if tile and any(tile.offset) and self.frame.orthogonal and self._fills_cell(tile, gid):
            x, y = picture_of(self.frame, tile, gid)[0] + layer.offset
        return self.frame.shifted(cells, (x, y))

    def _block_outline(self, outline: Outline, item: MapObject, layer: Layer) -> None:
        fences, rest = self._split(self.frame, [outline])
        self.fences.append(fences)
        for part in rest:
            self._fill(self._walls, covered_cells(self.frame, part), True)

    def _split(self, frame: Frame, outlines: list[Outline]) -> tuple[Points, list[Outline]]:
        """Split outlines into the fences among them, and the outlines that remain."""
        parts = [split_off_fences(frame, each) if self._rules.fences else (NO_FENCES, [each]) for each in outlines]
        return np.concatenate([fences for fences, _ in parts]), [each for _, rest in parts for each in rest]

    def _cells_by_tile(self, layer: Layer) -> Iterator[tuple[int, Cells]]:
        """Each distinct tile in a layer, with its cells before the layer's offset."""
        found_ids, found_cells = [np.empty(0, np.uint32)], [np.empty((0, 2), np.int64)]
        for block in blocks(layer.node):
            ids = decode(self._tiled.file, layer.node, block)
            found_ids.append(ids[ids != 0])
            found_cells.append(np.argwhere(ids)[:, ::-1] + np.subtract(corner_and_size(block)[:2], self.frame.corner))
        ids = np.concatenate(found_ids)
        order = np.argsort(ids, kind="stable")
        distinct, firsts = np.unique(ids[order], return_index=True)
        cells = np.concatenate(found_cells)[order]
        return zip(distinct.tolist(), np.split(cells, firsts[1:]), strict=False)

    def _footprint(self, tile: Tile, gid: int) -> tuple[Cells, Points]:
        """The cells that a tile's collision shapes block, relative to its own; and its fences, from its centre."""
        frame = self.frame
        if gid not in self._footprints:
            middle = np.array(frame.size) // 2 * 2 + 2
            canvas = Frame(tuple((2 * middle).tolist()), frame.placement, frame.layout)
            centre = canvas.to_world(middle)
            corner = centre - np.divide(frame.tile_size, 2)
            outlines = [Outline(corner + points, closed) for points, closed in tile_outlines(frame, tile, gid)]
            fences, rest = self._split(canvas, outlines)
            cells = np.array([middle])[: len(rest)]
            if rest and frame.orthogonal and not self._fills_cell(tile, gid):
                cells = np.unique(np.concatenate([covered_cells(canvas, outline) for outline in rest]), axis=0)
            self._footprints[gid] = cells - middle, fences - centre
        return self._footprints[gid]

    def _fill_outline(
        self, outline: Outline, item: MapObject, layer: Layer, is_walkable: bool | None, cost: float | None
    ) -> None:
        self._fill_ground(covered_cells(self.frame, outline), is_walkable, cost)

    def _fill_ground(self, cells: Cells, is_walkable: bool | None, cost: float | None) -> None:
        self._fill(self._unwalkable, cells, None if is_walkable is None else not is_walkable)
        self._fill(self._costs, cells, cost)

    def _fill(self, table: np.ndarray, cells: Cells, value: float | None) -> None:
        """Write a value into some cells of a table. None leaves the table as it is."""
        if value is not None:
            x, y = cells[self.frame.inside(cells)].T
            table[y, x] = value

    def _cost(self, properties: Properties, layer: Layer) -> float | None:
        return self._number(properties, self._rules.cost_property, layer, "a number", lambda cost: not math.isnan(cost))

    def _kind(self, properties: Properties, layer: Layer) -> float | None:
        wanted = f"a whole number from 0 to {MAX_KIND}"
        return self._number(properties, self._rules.kind_property, layer, wanted, range(MAX_KIND + 1).__contains__)

    def _number(
        self, properties: Properties, name: str | None, layer: Layer, wanted: str, is_valid: Callable[[float], bool]
    ) -> float | None:
        """The value of a property, or None if it is not set. `wanted` says in words which values are valid."""
        if name is None or properties.get(name, "") == "":
            return None
        try:
            number = float(str(properties[name]))
        except ValueError:
            number = math.nan
        if not is_valid(number):
            cause = f"the property {name!r} must be {wanted}, but is {properties[name]!r} in layer {layer.path[-1]!r}"
            raise MapFormatError(self._tiled.file, cause)
        return number
