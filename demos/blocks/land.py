"""The blocks that are drawn, kept in step with the `VoxelGrid` that paths are found in."""

import enum
import itertools

import numpy as np
from numpy.typing import ArrayLike

from engine.pathing import VoxelGrid

Cell = tuple[int, int, int]

CHUNK = 16  # The side of the cubes that are meshed one at a time.
UP = np.array([0, 0, 1])


class Block(enum.IntEnum):
    """The kinds of block. Every kind but `AIR` is solid."""

    AIR = 0
    GRASS = 1
    EARTH = 2
    STONE = 3
    SAND = 4
    WATER = 5
    ROAD = 6
    WOOD = 7
    LEAVES = 8
    BRICK = 9
    SLATE = 10


def as_cell(row: ArrayLike) -> Cell:
    """One row of a cell array as a tuple, which can be compared and hashed."""
    x, y, z = np.asarray(row).tolist()
    return x, y, z


class Land:
    """The world's blocks, and the `VoxelGrid` that is made from them.

    `blocks` is indexed `[z, y, x]`. `stale` has the first cell of each chunk whose look has changed.
    """

    def __init__(self, blocks: np.ndarray) -> None:
        self.blocks, self.world = blocks, VoxelGrid(blocks)
        self.size = np.array(self.world.size)
        self.stale: set[Cell] = set(map(as_cell, CHUNK * np.argwhere(np.ones(-(-self.size // CHUNK)))))

    def holds(self, cell: ArrayLike) -> bool:
        return bool(np.all(np.greater_equal(cell, 0) & np.less(cell, self.size)))

    def block_at(self, cell: Cell) -> Block:
        return Block(self.blocks[cell[::-1]])

    def set_block(self, cell: Cell, block: Block) -> None:
        """Change one block, and mark the chunks that need new triangles.

        A block hides and shades its neighbours' faces, so one on a chunk's border changes the next chunk too.
        """
        self.blocks[cell[::-1]] = block
        self.world.set_block(cell, int(block))
        spans = [{max(at - 1, 0), min(at + 1, side - 1)} for at, side in zip(cell, self.size.tolist(), strict=True)]
        self.stale.update(as_cell(np.array(corner) // CHUNK * CHUNK) for corner in itertools.product(*spans))

    def first_hit(self, eye: np.ndarray, direction: np.ndarray) -> tuple[Cell, Cell] | None:
        """The first block along a ray, and the cell from which the ray enters it."""
        axes = np.flatnonzero(direction)
        crossings = np.concatenate([(np.arange(self.size[axis] + 1) - eye[axis]) / direction[axis] for axis in axes])
        times = np.unique([0, *crossings[crossings > 0]])
        cells = np.floor(eye + np.outer(times[:-1] + times[1:], direction) / 2).astype(int)
        inside = np.flatnonzero(((cells >= 0) & (cells < self.size)).all(axis=1))
        if not len(hits := inside[self.blocks[tuple(cells[inside].T[::-1])] != Block.AIR]):
            return None
        return as_cell(cells[hits[0]]), as_cell(cells[max(hits[0] - 1, 0)])
