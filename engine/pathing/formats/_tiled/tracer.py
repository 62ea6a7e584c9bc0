"""A Tiled map's walls as they were drawn, for a mesh."""

from __future__ import annotations

import numpy as np

from ..._core.types import Drawn, Mask
from .._common import expecting
from .frame import Frame
from .model import Layer, MapObject, Tile, TiledMap
from .painter import Cells, Painter, Rules
from .raster import Outline
from .shapes import tile_outlines


class _Tracer(Painter):
    """Keeps the outlines that a painter would round to cells."""

    def __init__(self, tiled: TiledMap, frame: Frame, rules: Rules) -> None:
        super().__init__(tiled, frame, rules)
        self.drawn: list[Drawn] = []

    def _block_shapes(self, tile: Tile, gid: int, cells: Cells, layer: Layer) -> None:
        corners = self.frame.to_world(cells) - np.divide(self.frame.tile_size, 2) + layer.offset
        name = f"a collision shape of the tile at {tuple(cells[0].tolist())} in layer {layer.path[-1]!r}"
        self.drawn += [Drawn(name, *outline, corners) for outline in tile_outlines(self.frame, tile, gid)]

    def _block_outline(self, outline: Outline, item: MapObject, layer: Layer) -> None:
        if len(outline.points) == 1:  # It stands for the cell that it is on.
            super()._block_outline(outline, item, layer)
        else:
            name = f"object {item.node.get('id', '')}".strip() + f" in layer {layer.path[-1]!r}"
            self.drawn.append(Drawn(name, *outline, np.zeros((1, 2))))


def trace(tiled: TiledMap, frame: Frame, rules: Rules) -> tuple[Mask, list[Drawn]]:
    with expecting(tiled.file, "Tiled map"):
        costs = (tracer := _Tracer(tiled, frame, rules)).paint()
    return (costs > 0) & (costs < np.inf), tracer.drawn
