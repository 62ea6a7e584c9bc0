"""Turning a Tiled map's layers into walls and costs, by a given set of rules."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..._maps.grid.placement import Placement
from .._common import MapFormatError
from .frame import Frame
from .model import Layer, MapObject, Properties, Tile, TiledMap
from .raster import Outline, covered_cells
from .shapes import object_outlines, tile_outlines
from .tile_data import blocks, corner_and_size, decode

Cells = NDArray[np.integer]

_FALSE = {"", "0", "0.0", "false", "no", "none", "off"}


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


class Painter:
    """Paints layers from the bottom up. A cost replaces the one beneath it, but nothing removes a wall."""

    def __init__(self, tiled: TiledMap, frame: Frame, rules: Rules) -> None:
        self._tiled = tiled
        self._frame = frame
        self._rules = rules
        self._costs = np.ones((frame.height, frame.width))
        self._walls = np.zeros(self._costs.shape, bool)
        self._footprints: dict[int, Cells] = {}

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
        for gid, own_cells in self._cells_by_tile(layer):
            cells = self._frame.shifted(own_cells, layer.offset)
            tile = self._tiled.tilesets.tile(gid) if self._rules.need_tilesets else None
            properties = layer.properties | (tile.properties if tile else {})
            self._fill(cells, all_walls or self._is_wall(properties), self._cost(properties, layer))
            if tile and tile.shapes and self._rules.wall_shapes:
                self._block_shapes(tile, gid, own_cells, layer)

    def _paint_objects(self, layer: Layer, all_walls: bool) -> None:
        for item in self._tiled.objects(layer):
            wall, cost = all_walls or self._is_wall(item.properties), self._cost(item.properties, layer)
            shaped = bool(item.tile and item.tile.shapes and self._rules.wall_shapes)
            if wall or shaped or cost is not None:
                for points, closed in object_outlines(self._frame, item, collision_shapes=shaped):
                    outline = Outline(points + layer.offset, closed)
                    if wall or shaped:
                        self._block_outline(outline, item, layer)
                    else:
                        self._fill(covered_cells(self._frame, outline), False, cost)

    def _block_shapes(self, tile: Tile, gid: int, cells: Cells, layer: Layer) -> None:
        cells = self._frame.shifted(cells, layer.offset)
        for step in self._footprint(tile, gid):
            self._fill(cells + step, wall=True)

    def _block_outline(self, outline: Outline, item: MapObject, layer: Layer) -> None:
        self._fill(covered_cells(self._frame, outline), wall=True)

    def _cells_by_tile(self, layer: Layer) -> Iterator[tuple[int, Cells]]:
        """Each distinct tile in a layer, with its cells before the layer's offset."""
        found_ids, found_cells = [np.empty(0, np.uint32)], [np.empty((0, 2), np.int64)]
        for block in blocks(layer.node):
            ids = decode(self._tiled.file, layer.node, block)
            found_ids.append(ids[ids != 0])
            found_cells.append(np.argwhere(ids)[:, ::-1] + np.subtract(corner_and_size(block)[:2], self._frame.corner))
        ids = np.concatenate(found_ids)
        order = np.argsort(ids, kind="stable")
        distinct, firsts = np.unique(ids[order], return_index=True)
        cells = np.concatenate(found_cells)[order]
        return zip(distinct.tolist(), np.split(cells, firsts[1:]), strict=False)

    def _footprint(self, tile: Tile, gid: int) -> Cells:
        """The cells that a tile's collision shapes block, relative to its own."""
        frame = self._frame
        if not frame.orthogonal or tile.size == frame.tile_size:
            return np.zeros((1, 2), np.int64)
        if gid not in self._footprints:
            around = Placement(frame.tile_size, tuple(np.multiply(frame.size, frame.tile_size) * -1))
            canvas = Frame((2 * frame.width, 2 * frame.height), around)
            cells = [covered_cells(canvas, outline) for outline in tile_outlines(frame, tile, gid)]
            self._footprints[gid] = np.unique(np.concatenate(cells), axis=0) - frame.size
        return self._footprints[gid]

    def _fill(self, cells: Cells, wall: bool, cost: float | None = None) -> None:
        if wall or cost is not None:
            x, y = cells[self._frame.inside(cells)].T
            if wall:
                self._walls[y, x] = True
            else:
                self._costs[y, x] = cost

    def _is_wall(self, properties: Properties) -> bool:
        return any(str(properties.get(name, "")).strip().lower() not in _FALSE for name in self._rules.wall_properties)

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
