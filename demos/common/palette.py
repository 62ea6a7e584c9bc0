"""Colours, and the look of the ground."""

import numpy as np

from .world import Terrain

Colour = tuple[int, int, int, int]

BACKGROUND = (16, 20, 27, 255)
PANEL = (24, 30, 40, 255)
TEXT = (232, 236, 242, 255)
MUTED = (150, 162, 180, 255)
WHITE = (255, 255, 255, 255)
SHADOW = (10, 14, 20, 170)
BLUE = (86, 184, 255, 255)
RED = (255, 112, 88, 255)
GOLD = (255, 214, 92, 255)
GREEN = (130, 235, 150, 255)
VIOLET = (208, 130, 255, 255)

GROUND = {
    Terrain.GRASS: (78, 112, 72),
    Terrain.ROAD: (128, 120, 88),
    Terrain.BRIDGE: (140, 108, 72),
    Terrain.FOREST: (46, 84, 58),
    Terrain.MARSH: (88, 86, 58),
    Terrain.WATER: (36, 74, 112),
    Terrain.WALL: (52, 56, 68),
    Terrain.GATE: (70, 110, 150),
}


def faded(colour: Colour, opacity: float) -> Colour:
    return (*colour[:3], round(colour[3] * opacity))


def ground_colours(terrain: np.ndarray) -> np.ndarray:
    """An RGBA pixel for each cell: a little grain, pale shores, and walls lit from above."""
    light = 0.97 + 0.06 * np.random.default_rng(0).random(terrain.shape, np.float32)
    wall, water = terrain == Terrain.WALL, terrain == Terrain.WATER
    light[1:][wall[1:] & ~wall[:-1]] *= 1.5
    light[1:][~wall[1:] & wall[:-1]] *= 0.9
    light[water & ~(np.roll(water, 1, axis=1) & np.roll(water, -1, axis=1))] *= 1.3
    light[:, ::2][terrain[:, ::2] == Terrain.BRIDGE] *= 0.9
    light[::2][terrain[::2] == Terrain.GATE] *= 0.8
    pixels = np.full((*terrain.shape, 4), 255, np.uint8)
    pixels[..., :3] = np.array([GROUND[kind] for kind in Terrain], np.float32)[terrain] * light[..., np.newaxis]
    return pixels
