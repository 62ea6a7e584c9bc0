"""A generated island. A river and a ridge divide it, and a road crosses them by a bridge and a tunnel."""

import numpy as np

from ..common.landscape import noise
from .land import Block, Cell, Land

WIDTH, DEPTH, HEIGHT = 64, 48, 32
ROAD_Y, ROAD_LEVEL, WATER_LEVEL = 20, 6, 4  # A level is the height of the top of a block.
CAMPS = (5, 36), (58, 8), (30, 41), (6, 7), (58, 38)
TREES = 14


def make_island(seed: int) -> tuple[Land, list[Cell]]:
    """The land, and the cells of its camps."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:DEPTH, :WIDTH]
    from_river = abs(x - 17 - 3 * np.sin(y / 7 + rng.uniform(0, 7)))
    from_ridge = x - 43 - 2 * np.sin(y / 9 + rng.uniform(0, 7))
    hills = ROAD_LEVEL - 1 + 4 * noise(rng, WIDTH, DEPTH, 22)
    hills += (ROAD_LEVEL - hills) * np.exp(-(((y - ROAD_Y) / 5) ** 2))
    ridge = (9 + 5 * noise(rng, WIDTH, DEPTH, 9)) * np.exp(-((from_ridge / 4.5) ** 2)) * np.clip((y - 3) / 12, 0.1, 1)
    levels = np.minimum(hills + ridge, WATER_LEVEL + np.maximum(from_river - 2, 0) ** 1.3 * 0.6).round().astype(int)

    depths = levels - np.arange(HEIGHT)[:, np.newaxis, np.newaxis]  # 1 for the top block of a column
    is_rock, is_water = ridge > 3, from_river < 2.6
    top = np.select([is_water, from_river < 4.5, is_rock], [Block.WATER, Block.SAND, Block.STONE], Block.GRASS)
    below = np.select([is_water, is_rock], [Block.WATER, Block.STONE], Block.EARTH)
    blocks = np.select([depths < 1, depths == 1, depths <= 3], [Block.AIR, top, below], Block.STONE).astype(np.uint8)

    lanes = slice(ROAD_Y - 1, ROAD_Y + 2)
    tunnel = np.flatnonzero(levels[ROAD_Y] > ROAD_LEVEL + 4)
    lining = blocks[ROAD_LEVEL : ROAD_LEVEL + 5, ROAD_Y - 2 : ROAD_Y + 3]
    lining[..., tunnel], lining[..., tunnel[[0, -1]] + (-1, 1)] = Block.SLATE, Block.WOOD
    blocks[ROAD_LEVEL : ROAD_LEVEL + 4, lanes] = Block.AIR
    blocks[ROAD_LEVEL - 1, lanes] = np.where(levels[lanes] < ROAD_LEVEL, Block.WOOD, Block.ROAD)

    is_free = (
        (top == Block.GRASS)
        & (abs(y - ROAD_Y + 3) > 10)
        & (from_river > 7)
        & (x % (WIDTH - 2) > 1)
        & (y % (DEPTH - 2) > 1)
    )
    for camp in CAMPS:
        is_free &= np.hypot(x - camp[0], y - camp[1]) > 6
    for _ in range(TREES):
        if is_free.any():
            v, u = rng.choice(np.argwhere(is_free))
            _plant(blocks[levels[v, u] :, v - 2 : v + 3, u - 2 : u + 3], int(rng.integers(3, 5)))
            is_free &= np.hypot(x - u, y - v) > 6
    return Land(blocks), [(u, v, int(levels[v, u])) for u, v in CAMPS]


def _plant(plot: np.ndarray, trunk: int) -> None:
    """Grow a tree in the middle of the 5×5 columns of a `[z, y, x]` view that begins at the ground."""
    z, y, x = np.indices(plot.shape)
    plot[((x - 2) ** 2 + (y - 2) ** 2 + 1.5 * (z - trunk) ** 2 < 6.1) & (z >= trunk) & (plot == Block.AIR)] = (
        Block.LEAVES
    )
    plot[:trunk, 2, 2] = Block.WOOD
