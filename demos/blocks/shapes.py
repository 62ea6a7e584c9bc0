"""Triangles for chunks, boxes and lines. Each is an array with a row for each vertex: x, y, z and a colour."""

import numpy as np
from numpy.typing import ArrayLike

from .land import CHUNK, Block, Cell

COLOURS = {
    Block.AIR: (0, 0, 0),
    Block.GRASS: (104, 158, 82),
    Block.EARTH: (134, 100, 70),
    Block.STONE: (142, 144, 154),
    Block.SAND: (212, 194, 140),
    Block.WATER: (58, 124, 190),
    Block.ROAD: (176, 160, 124),
    Block.WOOD: (150, 108, 66),
    Block.LEAVES: (58, 122, 68),
    Block.BRICK: (200, 94, 72),
    Block.SLATE: (58, 58, 70),
}
TOPS = np.array([COLOURS[block] for block in Block], float)
SIDES = np.where(np.arange(len(Block))[:, np.newaxis] == Block.GRASS, (112, 132, 72), TOPS)

NORMALS = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (-1, 0, 0), (0, -1, 0), (0, 0, -1)])
LIGHT = np.array([0.6, 0.66, 1.0, 0.7, 0.84, 0.45])
# For each face, the way from its middle to each corner, anticlockwise as seen from outside.
SPOKES = np.array(
    [
        [a * np.roll(normal, 1) + b * np.roll(abs(normal), 2) for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        for normal in NORMALS
    ]
)
TWO_TRIANGLES = [0, 1, 2, 0, 2, 3]


def _triangles(corners: np.ndarray, colours: ArrayLike) -> np.ndarray:
    """The vertices for `(..., 4, 3)` corners of quadrilaterals, with RGBA colours that broadcast to them."""
    quads = np.empty((*corners.shape[:-1], 7), np.float32)
    quads[..., :3], quads[..., 3:] = corners, colours
    return quads[..., TWO_TRIANGLES, :].reshape(-1, 7)


def chunk_faces(blocks: np.ndarray, corner: Cell) -> np.ndarray:
    """The faces in a chunk that border on air. A corner is darker for each block that crowds it."""
    box = tuple(slice(at, at + CHUNK + 2) for at in corner)
    kinds = np.pad(blocks.T, 1)[box]  # [x, y, z], with a rim
    cells = np.argwhere(kinds[1:-1, 1:-1, 1:-1]) + 1

    def is_solid(places: np.ndarray) -> np.ndarray:
        return kinds[places[..., 0], places[..., 1], places[..., 2]] != Block.AIR

    rows, faces = np.nonzero(~is_solid(cells[:, np.newaxis] + NORMALS))
    cells, normals, spokes = cells[rows], NORMALS[faces, np.newaxis], SPOKES[faces]
    ahead, arm = cells[:, np.newaxis] + normals, spokes * np.roll(abs(normals), 1, axis=-1)
    crowding = sum(is_solid(ahead + way) for way in (spokes, arm, spokes - arm))
    places, kind = cells + corner - 1, kinds[tuple(cells.T)]
    grain = 0.96 + 0.08 * (np.sin(places @ (12.9, 78.2, 37.7)) * 4375 % 1)
    light = (LIGHT[faces] * grain)[:, np.newaxis] * (1 - 0.15 * crowding)
    paint = np.where(normals[:, :, 2] > 0, TOPS[kind], SIDES[kind])[:, np.newaxis] * light[..., np.newaxis]
    return _triangles(places[:, np.newaxis] + (1 + normals + spokes) / 2, np.insert(paint, 3, 255, axis=2))


def boxes(centres: ArrayLike, size: ArrayLike, colours: ArrayLike, headings: ArrayLike = 0.0) -> np.ndarray:
    """Lit boxes of one size, each turned about z by its heading. Give one colour and heading, or one for each."""
    x, y, z = np.moveaxis((NORMALS[:, np.newaxis] + SPOKES) * size / 2, -1, 0)
    turned = (x + 1j * y) * np.exp(1j * np.reshape(headings, (-1, 1, 1)))
    corners = np.stack(np.broadcast_arrays(turned.real, turned.imag, z), -1) + np.reshape(centres, (-1, 1, 1, 3))
    light = np.column_stack([*[(1 + LIGHT * 2) / 3] * 3, np.ones(6)])[:, np.newaxis]
    return _triangles(corners, np.reshape(colours, (-1, 1, 1, 4)) * light)


def lines(starts: np.ndarray, ends: np.ndarray, width: float, colours: ArrayLike, eye: np.ndarray) -> np.ndarray:
    """Ribbons that face the eye. Give one colour, or one for each."""
    aside = np.cross(ends - starts, starts - eye)
    aside *= width / 2 / np.maximum(np.linalg.norm(aside, axis=1, keepdims=True), 1e-9)
    corners = np.stack([starts + aside, starts - aside, ends - aside, ends + aside], axis=1)
    return _triangles(corners, np.reshape(colours, (-1, 1, 4)))
