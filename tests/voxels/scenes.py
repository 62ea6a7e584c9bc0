"""Random voxel worlds, kept both by the library and by the oracle."""

import numpy as np

from engine.pathing import VoxelGrid
from tests.voxels.oracle import Blocks, flier_oracle, walker_oracle


def rubble(rng, shape):
    """Scattered blocks, and some walls that may part the air."""
    blocks = (rng.random(shape) < rng.choice([0.02, 0.15, 0.4])) * rng.integers(1, 4, shape)
    for axis in rng.integers(3, size=rng.integers(3)):
        np.moveaxis(blocks, axis, 0)[rng.integers(shape[axis])] = 1
    return blocks


def caves(rng, shape):
    """Uneven ground, with slabs above it and holes in it."""
    depth, rows, columns = shape
    heights = (
        np.cumsum(rng.integers(-1, 2, (rows, columns)) * (rng.random((rows, columns)) < 0.25), axis=1) + depth // 4
    )
    blocks = (np.arange(depth)[:, None, None] < heights.clip(1)) * rng.integers(1, 4, shape)
    for _ in range(rows * columns // 30):
        z, y, x = (rng.integers(side) for side in shape)
        blocks[z : z + rng.integers(1, 3), y : y + rng.integers(1, 7), x : x + rng.integers(1, 7)] = rng.integers(3)
    return blocks


def meadow(side):
    """Level ground, on which walkers stand at z = 4."""
    return VoxelGrid(np.repeat([1, 0], 4)[:, None, None] * np.ones((side, side), int))


def walker_options(rng):
    return {
        "height": int(rng.choice([1, 2, 2, 3])),
        "climb": int(rng.choice([0, 1, 1, 2, 4])),
        "drop": int(rng.choice([0, 1, 3, 3, 20])),
        "radius": float(rng.choice([0, 0, 0, 0.6, 1.6])),
        "costs": [None, {2: 3}, {1: 0.5, 3: 0}][rng.choice(3, p=[0.3, 0.5, 0.2])],
        "climb_cost": float(rng.choice([0, 0.5, 2])),
        "diagonal": str(rng.choice(["never", "no_cut", "no_cut", "cut", "always"])),
    }


class Scene:
    """A world at a random place, which may straddle the origin and the borders of the library's chunks."""

    def __init__(self, seed, walks, shape=None, options=None):
        self.rng = rng = np.random.default_rng(seed)
        self.shape, self._make = shape or ((12, 18, 20) if walks else (7, 8, 9)), caves if walks else rubble
        self.corner = tuple(int(each) for each in rng.choice([-36, -5, 0, 27, 999_000], 3))
        self.blocks, first = Blocks(), self._make(rng, self.shape)
        self.blocks.paste(self.corner, first)
        if seed % 2:
            self.grid = VoxelGrid(first, origin=self.corner)
        else:
            self.grid = VoxelGrid.empty(self.shape[::-1], origin=self.corner)
            self.grid.set_block(np.argwhere(first)[:, ::-1] + self.corner, first[first > 0])
        self.options = (options or walker_options(rng)) if walks else None
        self.map = self.grid.for_walkers(**self.options) if walks else self.grid
        self.links = {}

    def oracle(self, **hindrances):
        links = [(*pair, cost) for pair, cost in self.links.items()]
        if self.options is None:
            return flier_oracle(self.blocks, links=links, **hindrances)
        return walker_oracle(self.blocks, **self.options, links=links, **hindrances)

    def any_cell(self):
        return tuple(
            int(self.rng.integers(-2, side + 2)) + low for side, low in zip(self.shape[::-1], self.corner, strict=True)
        )

    def cells(self, oracle, count, closed=0.1):
        """Cells that are mostly open."""
        are_any = self.rng.random(count) < (closed if oracle.nodes else 1)
        return [self.any_cell() if is_any else oracle.nodes[self.rng.integers(len(oracle.nodes))] for is_any in are_any]

    def edit(self, oracle):
        rng, kind = self.rng, self.rng.choice(["dig", "build", "many", "paste", "unload", "link", "unlink"])
        (x, y, z), other = self.cells(oracle, 2)
        if kind in ("dig", "build"):
            cell, block = (
                ((x, y, z - 1), 0) if kind == "dig" else ((x, y, z + int(rng.integers(3))), int(rng.integers(1, 4)))
            )
            self.grid.set_block(cell, block)
            self.blocks[cell] = block
        elif kind == "many":
            cells, blocks = [self.any_cell() for _ in range(30)], rng.integers(3, size=30).tolist()
            self.grid.set_block(cells, blocks)
            self.blocks.update(zip(cells, blocks, strict=True))
        elif kind == "paste":
            corner, array = (x - 3, y - 3, self.corner[2]), self._make(rng, (self.shape[0], *rng.integers(1, 8, 2)))
            self.grid.set_region(corner, array)
            self.blocks.paste(corner, array)
        elif kind == "unload":
            box = self.any_cell(), tuple(rng.integers(1, 7, 3).tolist())
            self.grid.unload(*box)
            self.blocks.unload(*box)
        elif kind == "link":
            other = (x + 1, y + 1, z) if rng.random() < 0.3 or other == (x, y, z) else other
            self.links[(x, y, z), other] = float(rng.choice([0, 1, 2.5, 40]))
            self.grid.add_link((x, y, z), other, self.links[(x, y, z), other])
        elif self.links:
            self.grid.remove_link(*self.links.popitem()[0])

    def steps_apart(self, a, b):
        """The steps between cells, as `within` counts them."""
        dx, dy, dz = np.abs(np.subtract(a, b)).tolist()
        if self.options is None:
            return max(dx, dy, dz)
        return max(
            dx + dy if self.options["diagonal"] == "never" else max(dx, dy), -(-dz // max(self.options["climb"], 1))
        )
