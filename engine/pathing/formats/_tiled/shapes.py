"""The outlines of Tiled's objects and collision shapes, in the map's pixels."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

import numpy as np

from ..._core.portable import direction, rotated
from ..._maps.grid.placement import Points
from .._common import finite
from .document import Node
from .frame import Frame
from .model import MapObject, Tile, has_outline, pair
from .raster import Outline

_FLIP_X, _FLIP_Y, _FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
_TURN_60, _TURN_120 = 1 << 29, 1 << 28  # What these bits mean on a map of hexagons
_SQUARE = np.array([(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)])
_CIRCLE = direction((np.arange(64) + 0.5) * math.tau / 64)


def object_outlines(frame: Frame, item: MapObject, *, collision_shapes: bool = False) -> list[Outline]:
    """The area of an object. That of a tile object is its picture's box, or else its collision shapes."""
    if item.tile is None:
        return [_outline(item.node, frame.project)] if has_outline(item.node) else []
    width, height = pair(item.node, "width", "height")
    size = np.array([width or item.tile.size[0], height or item.tile.size[1]])
    if not frame.orthogonal:
        # The picture stands upright over the cells behind it, so only the cell at its foot is taken.
        parts = [Outline(np.array([(0.5, 1 - frame.tile_size[1] / 2 / size[1])]), closed=False)]
    elif collision_shapes:
        parts = _unit_shapes(item.tile, int(item.node["gid"]))
    else:
        parts = [Outline(_SQUARE, closed=True)]
    corner, drawn = (
        _picture_in(item.tile, size) if frame.orthogonal else (size / item.tile.size * item.tile.offset, size)
    )
    corner = corner - _anchor(item.tile.alignment, frame.placement.isometric) * size
    position = frame.project(np.array(pair(item.node, "x", "y")))
    return [Outline(position + _rotated(corner + points * drawn, item.node), closed) for points, closed in parts]


def _picture_in(tile: Tile, box: Points) -> tuple[Points, Points]:
    """The corner and size of a tile's picture when it is drawn in a box of this size."""
    scale = (box / tile.size).min().repeat(2) if tile.keeps_aspect else box / tile.size
    return (box - scale * tile.size) / 2 + scale * tile.offset, scale * tile.size


def picture_of(frame: Frame, tile: Tile, gid: int) -> tuple[Points, Points]:
    """The corner and size of a tile's picture in a tile layer, from its cell's top left.

    A large one reaches up and right.
    """
    corner, size = _picture_in(tile, box := np.array(frame.tile_size if tile.fits_grid else tile.size, float))
    if gid & _FLIP_DIAGONAL and not frame.has_hexagons:
        corner, size, box = corner + (box[::-1] - size[::-1] - box + size) / 2, size[::-1], box[::-1]
    return np.add(corner, (0, frame.tile_size[1] - box[1])), size


def tile_outlines(frame: Frame, tile: Tile, gid: int) -> list[Outline]:
    """The collision shapes of a tile in a tile layer, measured from its cell's top left."""
    corner, size = picture_of(frame, tile, gid)
    if not frame.has_hexagons:
        return [Outline(corner + points * size, closed) for points, closed in _unit_shapes(tile, gid)]
    turn, middle = direction(math.radians(60 * bool(gid & _TURN_60) + 120 * bool(gid & _TURN_120))), corner + size / 2
    shapes = _unit_shapes(tile, gid & ~_TURN_60)
    return [Outline(middle + rotated((points - 0.5) * size, turn), closed) for points, closed in shapes]


def _unit_shapes(tile: Tile, gid: int) -> list[Outline]:
    """The collision shapes as fractions of the tile's picture, flipped as the picture is."""
    outlines = []
    for shape in tile.shapes:
        points, closed = _outline(shape, functools.partial(_in_picture, tile))
        points = points / tile.size
        if gid & _FLIP_DIAGONAL:
            points = points[:, ::-1]
        outlines.append(Outline(np.where([gid & _FLIP_X, gid & _FLIP_Y], 1 - points, points), closed))
    return outlines


def _in_picture(tile: Tile, points: Points) -> Points:
    """Convert the points of a collision shape to pixels of the tile's picture.

    In an isometric tileset, they run along the sides of a diamond at the foot of the picture, in units of its height.
    """
    if tile.diamond is None:
        return points
    (width, height), (along, across) = tile.diamond, (points / tile.diamond[1]).T
    return np.stack([(along - across + 1) * width / 2, (along + across) * height / 2 + tile.size[1] - height], axis=-1)


def _outline(node: Node, project: Callable[[Points], Points]) -> Outline:
    position, size = np.array(pair(node, "x", "y")), np.array(pair(node, "width", "height"))
    if corners := node.get("polygon") or node.get("polyline"):
        points = np.array([pair(corner, "x", "y") for corner in corners])
    elif node.get("ellipse"):
        points = (_CIRCLE + 1) * size / 2
    elif node.get("capsule"):
        radius = size.min() / 2
        points = _CIRCLE * radius + np.where(_CIRCLE > 0, size - radius, radius)
    else:
        points = _SQUARE * size
    pivot = project(position)
    return Outline(pivot + _rotated(project(position + points) - pivot, node), closed=not node.get("polyline"))


def _rotated(points: Points, node: Node) -> Points:
    angle = math.radians(finite("rotation", node.get("rotation", 0)))
    return rotated(points, direction(angle)) if angle else points


def _anchor(alignment: str, isometric: bool) -> Points:
    """The point of a tile object's picture that lies at its position."""
    if alignment == "unspecified":
        alignment = "bottom" if isometric else "bottomleft"
    x = 0 if "left" in alignment else 1 if "right" in alignment else 0.5
    y = 0 if "top" in alignment else 1 if "bottom" in alignment else 0.5
    return np.array([x, y])
