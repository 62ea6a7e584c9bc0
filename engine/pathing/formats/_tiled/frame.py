"""Where a Tiled map's cells lie among the pixels that the editor shows."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..._maps.grid.placement import Placed, Placement, Points
from .._common import MapFormatError, check_claimed_size
from .document import Node
from .model import Layer, TiledMap
from .tile_data import blocks, corner_and_size


@dataclasses.dataclass
class Frame(Placed):
    """A placed rectangle of cells with no costs. `corner` is Tiled's own coordinate for cell (0, 0)."""

    size: tuple[int, int]
    _placement: Placement
    layout: str | None = None
    corner: tuple[int, int] = (0, 0)

    @property
    def width(self) -> int:
        return self.size[0]

    @property
    def height(self) -> int:
        return self.size[1]

    @property
    def _hex_layout(self) -> str | None:
        return self.layout

    @property
    def placement(self) -> Placement:
        return self._placement

    @property
    def orthogonal(self) -> bool:
        return not (self.layout or self._placement.isometric)

    @property
    def has_hexagons(self) -> bool:
        """Are the cells hexagons? A staggered map has a layout too, but its cells are diamonds."""
        return self.layout is not None and self._placement.hex_side > 0

    def shifted(self, cells: NDArray[np.integer], offset: tuple[float, float]) -> NDArray[np.integer]:
        """The cells under the centres of tiles that are drawn `offset` pixels out of place."""
        return self.to_cells(self.to_world(cells) + offset) if any(offset) else cells

    def inside(self, cells: NDArray[np.integer]) -> NDArray[np.bool_]:
        x, y = cells.T
        return (x >= 0) & (y >= 0) & (x < self.width) & (y < self.height)

    def project(self, points: Points) -> Points:
        """Object coordinates as pixels. On isometric maps they run along the cells' axes, in tile heights."""
        if not self._placement.isometric:
            return points
        return self.to_world(points / self.tile_size[1] - self.corner - 0.5)


def frame_of(tiled: TiledMap, objects: Sequence[Points] = ()) -> Frame:
    """The map's own rectangle or, on an infinite map, the one around its chunks and the points of these objects."""
    declared = _declared_frame(tiled)
    corners = [_chunk_corners(declared, layer) for layer in tiled.layers if layer.node.get("chunks")]
    if not corners:
        check_claimed_size(tiled.file, *declared.size)
        if not objects:
            return declared
        corners.append(np.array([(0, 0), np.subtract(declared.size, 1)]))
    # Drawn in by a hair, so that an object on a grid line takes no further cells
    corners += [declared.to_cells(points + np.sign(points.mean(axis=0) - points) * 1e-3) for points in objects]
    low, high = (extreme(np.concatenate(corners, dtype=np.int64), axis=0) for extreme in (np.min, np.max))
    if declared.layout:
        low -= low % 2  # Odd lines must stay odd.
    width, height = (high - low + 1).tolist()
    check_claimed_size(tiled.file, width, height)
    frame = Frame((width, height), declared.placement, declared.layout, tuple(low.tolist()))
    origin = declared.to_world(low) - frame.to_world((0, 0))
    # With y up the map turns over within its declared height, wherever its chunks happen to end.
    mirror = float(declared.to_world((0, 0), y_up=True)[1] + declared.to_world((0, 0))[1])
    frame._placement = dataclasses.replace(frame.placement, origin=tuple(origin.tolist()), mirror=mirror)
    return frame


def _declared_frame(tiled: TiledMap) -> Frame:
    node = tiled.node
    orientation = node.get("orientation", "orthogonal")
    if orientation not in ("orthogonal", "isometric", "staggered", "hexagonal"):
        cause = f"{orientation!r} maps cannot be represented; use orthogonal, isometric, staggered or hexagonal"
        raise MapFormatError(tiled.file, cause)
    size = int(node["width"]), int(node["height"])
    tile_size = float(int(node["tilewidth"])), float(int(node["tileheight"]))
    if min(tile_size) <= 0:
        raise MapFormatError(tiled.file, f"the tile size must be positive, not {tile_size[0]:g}x{tile_size[1]:g}")
    if orientation in ("staggered", "hexagonal"):  # A diamond is a hexagon with two sides of no length.
        return _hex_frame(node, size, tile_size)
    return Frame(size, Placement(tile_size, isometric=orientation == "isometric"))


def _hex_frame(node: Node, size: tuple[int, int], tile_size: tuple[float, float]) -> Frame:
    columns = node.get("staggeraxis") == "x"
    layout = ("even" if node.get("staggerindex") == "even" else "odd") + ("-q" if columns else "-r")
    side = int(node.get("hexsidelength", 0)) if node["orientation"] == "hexagonal" else 0
    breadth, length = tile_size[::-1] if columns else tile_size
    # The editor keeps each half of a hexagon a whole number of pixels.
    breadth, length = breadth // 2 * 2, side + (length - side) // 2 * 2
    if side < 0 or min(breadth, length) <= 0:
        raise ValueError(f"hexagons cannot have a side of {side} in tiles of {tile_size[0]:g}x{tile_size[1]:g}")
    return Frame(size, Placement((length, breadth) if columns else (breadth, length), hex_side=side / length), layout)


def _chunk_corners(frame: Frame, layer: Layer) -> NDArray[np.integer]:
    boxes = np.array([corner_and_size(chunk) for chunk in blocks(layer.node)], np.int32).astype(np.int64)
    return frame.shifted(np.concatenate([boxes[:, :2], boxes[:, :2] + boxes[:, 2:] - 1]), layer.offset)
