"""Turning a Tiled map's layers into walls and costs, by a given set of rules."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._maps.grid.placement import Placement, Points
from .._common import OTHER_WALL_NAMES, WALL_NAMES, MapFormatError
from .frame import Frame, frame_of
from .model import Layer, MapObject, Properties, Tile, TiledMap, has_outline
from .raster import Outline, covered_cells
from .shapes import object_outlines, picture_of, tile_outlines
from .tile_data import blocks, corner_and_size, decode

Cells = NDArray[np.integer]

_FALSE = {"", "0", "0.0", "false", "no", "none", "off"}


def _is_set(value: object) -> bool:
    """A class is set if its members that are named for walls are; or, with none, if any member is true."""
    if isinstance(value, dict):
        named = [each for name, each in value.items() if name in WALL_NAMES | OTHER_WALL_NAMES]
        return any(map(_is_set, named)) if named else any(str(each).lower() == "true" for each in value.values())
    return bool(value) and str(value).strip().lower() not in _FALSE


@dataclasses.dataclass(frozen=True)
class Rules:
    """What counts as a wall, and where costs come from. Names are in lower case."""

    wall_layers: frozenset[str]
    wall_properties: frozenset[str]
    wall_shapes: bool
    cost_property: str | None

    @property
    def need_tilesets(self) -> bool:
        return bool(self.wall_properties or self.wall_shapes or self.cost_property)


class Picture(NamedTuple):
    """A map as some rules read it."""

    costs: NDArray[np.float64]
    frame: Frame
    rules: Rules
    sources: dict[str, None]  # The layers that gave walls
    reasons: dict[str, None]

    def describe(self) -> str:
        return " and ".join(self.reasons) or "none"


def paint(tiled: TiledMap, rules: Rules, frame: Frame | None = None) -> Picture:
    """With no frame given, that of an infinite map grows to hold the objects that count."""
    costs = (painter := Painter(tiled, frame or frame_of(tiled), rules)).paint()
    is_infinite = str(tiled.node.get("infinite")).lower() in ("1", "true")
    if frame is None and is_infinite and (whole := frame_of(tiled, painter.objects)).size != painter.frame.size:
        return paint(tiled, rules, whole)
    return Picture(costs, painter.frame, rules, painter.sources, painter.reasons)


class Painter:
    """Paints layers from the bottom up. A cost replaces the one beneath it, but nothing removes a wall."""

    def __init__(self, tiled: TiledMap, frame: Frame, rules: Rules) -> None:
        self._tiled = tiled
        self.frame = frame
        self._rules = rules
        self._costs = np.ones((frame.height, frame.width))
        self._walls = np.zeros(self._costs.shape, bool)
        self._footprints: dict[int, Cells] = {}
        self.objects: list[Points] = []  # The points of those that were painted
        self.sources: dict[str, None] = {}
        self.reasons: dict[str, None] = {}

    def paint(self) -> NDArray[np.float64]:
        for layer in self._tiled.layers:
            all_walls = bool(layer.names & self._rules.wall_layers)
            if layer.has_tiles:
                self._paint_tiles(layer, all_walls)
            elif all_walls or self._rules.need_tilesets:
                self._paint_objects(layer, all_walls)
        self._costs[self._walls] = np.inf
        return self._costs

    def _paint_tiles(self, layer: Layer, all_walls: bool) -> None:
        is_read = self._rules.need_tilesets or (all_walls and self._tiled.tilesets.are_at_hand)
        for gid, own_cells in self._cells_by_tile(layer):
            tile = self._tiled.tilesets.tile(gid) if is_read else None
            properties = layer.properties | (tile.properties if tile else {})
            wall, shaped = self._judge(layer, all_walls, properties, tile)
            self._fill(self._cells_shown(tile, gid, own_cells, layer), wall, self._cost(properties, layer))
            if tile and shaped:
                self._block_shapes(tile, gid, own_cells, layer)

    def _paint_objects(self, layer: Layer, all_walls: bool) -> None:
        for item in self._tiled.objects(layer):
            if not (item.tile or has_outline(item.node)):
                continue
            wall, shaped = self._judge(layer, all_walls, item.properties, item.tile)
            if (cost := self._cost(item.properties, layer)) is not None or wall or shaped:
                for points, closed in object_outlines(self.frame, item, collision_shapes=shaped):
                    outline = Outline(points + layer.offset, closed)
                    self.objects.append(outline.points)
                    if wall or shaped:
                        self._block_outline(outline, item, layer)
                    else:
                        self._fill(covered_cells(self.frame, outline), False, cost)

    def _judge(self, layer: Layer, all_walls: bool, properties: Properties, tile: Tile | None) -> tuple[bool, bool]:
        """Is a thing a wall, and are its collision shapes?"""
        path, shaped = "/".join(layer.path), bool(tile and tile.shapes and self._rules.wall_shapes)
        marks = [name for name in sorted(self._rules.wall_properties) if _is_set(properties.get(name))]
        reasons = [f"the layer {path!r}"] if all_walls else [f"what has the property {name!r}" for name in marks[:1]]
        self.reasons |= dict.fromkeys(reasons + ["collision shapes"] * shaped)
        if reasons or shaped:
            self.sources[path] = None
        return bool(reasons), shaped

    def _block_shapes(self, tile: Tile, gid: int, cells: Cells, layer: Layer) -> None:
        cells = self._cells_shown(tile, gid, cells, layer)
        for step in self._footprint(tile, gid):
            self._fill(cells + step, wall=True)

    def _fills_cell(self, tile: Tile, gid: int) -> bool:
        return np.allclose(picture_of(self.frame, tile, gid)[1], self.frame.tile_size)

    def _cells_shown(self, tile: Tile | None, gid: int, cells: Cells, layer: Layer) -> Cells:
        """The offset of a tileset whose tiles differ from the map's in size only seats them on their cells."""
        x, y = layer.offset
        if tile and any(tile.offset) and self.frame.orthogonal and self._fills_cell(tile, gid):
            x, y = picture_of(self.frame, tile, gid)[0] + layer.offset
        return self.frame.shifted(cells, (x, y))

    def _block_outline(self, outline: Outline, item: MapObject, layer: Layer) -> None:
        self._fill(covered_cells(self.frame, outline), wall=True)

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

    def _footprint(self, tile: Tile, gid: int) -> Cells:
        """The cells that a tile's collision shapes block, relative to its own."""
        frame = self.frame
        if not frame.orthogonal or self._fills_cell(tile, gid):
            return np.zeros((1, 2), np.int64)
        if gid not in self._footprints:
            around = Placement(frame.tile_size, tuple(np.multiply(frame.size, frame.tile_size) * -1))
            canvas = Frame((2 * frame.width, 2 * frame.height), around)
            cells = [covered_cells(canvas, outline) for outline in tile_outlines(frame, tile, gid)]
            self._footprints[gid] = np.unique(np.concatenate(cells), axis=0) - frame.size
        return self._footprints[gid]

    def _fill(self, cells: Cells, wall: bool, cost: float | None = None) -> None:
        if wall or cost is not None:
            x, y = cells[self.frame.inside(cells)].T
            if wall:
                self._walls[y, x] = True
            else:
                self._costs[y, x] = cost

    def _cost(self, properties: Properties, layer: Layer) -> float | None:
        name = self._rules.cost_property
        if name is None or properties.get(name, "") == "":
            return None
        try:
            cost = float(str(properties[name]))
        except ValueError:
            cost = math.nan
        if math.isnan(cost):
            cause = f"the property {name!r} must be a number, but is {properties[name]!r} in layer {layer.path[-1]!r}"
            raise MapFormatError(self._tiled.file, cause)
        return cost
