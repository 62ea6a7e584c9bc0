"""A Tiled map's walls and costs as they were drawn, for a mesh."""

from __future__ import annotations

import numpy as np

from ..._core.types import Drawn
from .._common import Drawing, expecting
from .frame import Frame
from .model import Layer, MapObject, Tile, TiledMap
from .painter import Cells, Painter, Rules
from .raster import Outline, covered_cells, has_area
from .shapes import tile_outlines


class _Tracer(Painter):
    """A painter that keeps outlines as they were drawn, instead of rounding them to cells."""

    def __init__(self, tiled: TiledMap, frame: Frame, rules: Rules) -> None:
        super().__init__(tiled, frame, rules)
        self.drawing = Drawing.of_cells(np.ones((frame.height, frame.width)))

    def _block_shapes(self, tile: Tile, gid: int, cells: Cells, layer: Layer) -> None:
        corners = self.frame.to_world(cells) - np.divide(self.frame.tile_size, 2) + layer.offset
        name = f"a collision shape of the tile at {tuple(cells[0].tolist())} in layer {layer.path[-1]!r}"
        self.drawing.walls.extend(Drawn(name, *outline, corners) for outline in tile_outlines(self.frame, tile, gid))

    def _block_outline(self, outline: Outline, item: MapObject, layer: Layer) -> None:
        if len(outline.points) == 1:  # It stands for the cell that it is on.
            super()._block_outline(outline, item, layer)
        else:
            self.drawing.walls.append(_drawn(outline, item, layer))

    def _fill_ground(self, cells: Cells, is_walkable: bool | None, cost: float | None) -> None:
        super()._fill_ground(cells, is_walkable, cost)
        if cost is not None:
            self._price(cells, cost if cost > 0 else np.inf)

    def _fill_outline(
        self, outline: Outline, item: MapObject, layer: Layer, is_walkable: bool | None, cost: float | None
    ) -> None:
        cells = covered_cells(self.frame, outline)
        if cost is None or not 0 < cost < np.inf or not (outline.closed and has_area(outline.points)):
            self._fill_ground(cells, is_walkable, cost)
            return
        super()._fill_ground(cells, is_walkable, cost)
        # A bridge opens the whole of each cell that a cost of 0 had closed, so all of that needs a cost.
        self._price(cells[np.isinf(self.drawing.costs[cells[:, 1], cells[:, 0]])], cost)
        self.drawing.areas.append((_drawn(outline, item, layer), cost))

    def _price(self, cells: Cells, cost: float) -> None:
        self._fill(self.drawing.costs, cells, cost)
        self._fill(self.drawing.depths, cells, len(self.drawing.areas))


def _drawn(outline: Outline, item: MapObject, layer: Layer) -> Drawn:
    name = f"object {item.node.get('id', '')}".strip() + f" in layer {layer.path[-1]!r}"
    return Drawn(name, *outline, np.zeros((1, 2)))


def trace(tiled: TiledMap, frame: Frame, rules: Rules) -> Drawing:
    with expecting(tiled.file, "Tiled map"):
        is_wall = np.isinf((tracer := _Tracer(tiled, frame, rules)).paint())
    tracer.drawing.costs[is_wall] = np.inf
    return tracer.drawing
