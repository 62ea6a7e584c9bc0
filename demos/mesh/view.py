"""Draws the garden, and lets the mouse set the path's target and drag rocks."""

import numpy as np
from pyglet.window import key, mouse

from engine.pathing import NavMesh

from ..common import palette
from ..common.window import DemoWindow
from ..common.world import Terrain
from .brush import Brush
from .garden import EXTENT, RADII, Garden, Rock
from .grounds import BRIDGE, DOOR, LADDER, RIVER

GRASS, VERGE, STONE = (*palette.GROUND[Terrain.GRASS], 255), (62, 92, 60, 255), (128, 132, 142, 255)
PAVING, WOOD, WATER = ((*palette.GROUND[each], 255) for each in (Terrain.ROAD, Terrain.BRIDGE, Terrain.WATER))
MUD, RUNG = (66, 62, 44, 255), (206, 168, 112, 255)
RUN_KEYS = {key.W: (0, -1), key.A: (-1, 0), key.S: (0, 1), key.D: (1, 0)}
RESIZE_KEYS = {key.EQUAL: 1, key.PLUS: 1, key.NUM_ADD: 1, key.MINUS: -1, key.NUM_SUBTRACT: -1}


class GardenWindow(DemoWindow):
    """The window of the mesh demo, which shows a `Garden`."""

    def __init__(self, garden: Garden) -> None:
        super().__init__(garden, "navigation mesh", EXTENT)
        self.garden, self.shows_mesh = garden, False
        self._brush = Brush()
        self._river, self._bridge = NavMesh(RIVER).triangles, NavMesh(BRIDGE).triangles
        self._held_rock: Rock | None = None
        self._grip = np.zeros(2)  # From the pointer to the held rock's first point

    def controls(self) -> str:
        keys = "W A S D: run", "Drag: move a rock", "Right-click: walk there", "O: door", "B: bridge", "+ and −: radius"
        return "   ·   ".join([*keys, "M: mesh"])

    def advance(self, seconds: float) -> None:
        """Apply the mouse and the held keys, and then play one frame.

        However many times the mouse moved, the mesh is edited once a frame.
        """
        point, rock = self.camera.to_world(self.pointer), self._held_rock
        if rock is None and self.is_on_map:
            self.garden.target = point
        elif rock is not None and abs(by := point + self._grip - rock.outline[0]).max() > 1e-9:
            self.garden.move(rock, by)
        self.garden.chase.run(np.sum([(0, 0), *(way for symbol, way in RUN_KEYS.items() if self.held_keys[symbol])], 0))
        super().advance(seconds)

    def draw_ground(self) -> None:
        garden, triangles = self.garden, self.garden.finder.grid.triangles
        rims = [rock.outline for rock in garden.rocks]
        fans = np.array([(rim[0], rim[at], rim[at + 1]) for rim in rims for at in range(1, len(rim) - 1)])
        grounds = garden.grounds
        layers = [(self._river, WATER), (grounds.lawn, VERGE), (triangles, GRASS), (grounds.swamp, MUD)]
        layers += [(grounds.roads, PAVING), *[(self._bridge, WOOD)] * grounds.is_bridge_down, (fans, STONE)]
        for part, colour in layers:
            self._brush.fill(part, colour, self.camera, self.size)
        self._draw_woodwork()
        for outline in rims:
            self.pen.lines(outline, np.roll(outline, 1, axis=0), 0.08, palette.BACKGROUND)
        if self.shows_mesh:
            ends = triangles.reshape(-1, 2), np.roll(triangles, 1, axis=1).reshape(-1, 2)
            self.pen.lines(*ends, 0.02, palette.faded(palette.GREEN, 0.25))

    def _draw_woodwork(self) -> None:
        grounds, door, bridge, ladder = self.garden.grounds, np.array(DOOR), np.array(BRIDGE), np.array(LADDER)
        hinges = np.array([door[:2].mean(axis=0), door[2:].mean(axis=0)])
        self.pen.lines(hinges, np.add(hinges, (1.8, 0)) if grounds.is_door_open else hinges[::-1], 0.4, RUNG)
        planks = np.linspace(bridge[[0, 3]], bridge[[1, 2]], 10)
        if grounds.is_bridge_down:
            self.pen.lines(planks[:, 0], planks[:, 1], 0.05, palette.SHADOW)
        else:
            self.pen.lines(planks[-1, 0], planks[-1, 1], 0.5, WOOD)
        rungs, aside = np.linspace(ladder[0], ladder[1], 8), np.array([(0, -0.4), (0, 0.4)])
        self.pen.lines(ladder[0] + aside, ladder[1] + aside, 0.1, RUNG)
        self.pen.lines(rungs[1:-1] + aside[0], rungs[1:-1] + aside[1], 0.08, RUNG)

    def draw_scene(self) -> None:
        garden, route, radius = self.garden, self.garden.route, self.garden.finder.grid.radius
        self.pen.lines(route[:-1], route[1:], 0.12, palette.GOLD)
        self.pen.rings(route[-1:], max(radius, 0.2), 0.06, palette.GOLD)
        if garden.goal is not None:
            self.pen.rings(garden.goal, 0.3, 0.08, palette.BLUE)
        self.pen.discs(garden.walker, max(radius, 0.15), palette.BLUE)
        points, radii = garden.chase.agents.positions, garden.chase.agents.radii
        self.pen.discs(points[1:], radii[1:], palette.RED)
        self.pen.discs(points[0], radii[0], palette.WHITE)

    def on_click(self, button: int) -> None:
        point = self.camera.to_world(self.pointer)
        if self.is_on_map and button == mouse.RIGHT:
            self.garden.goal = point
        elif self.is_on_map and (rock := self.garden.rock_at(point)):
            self._held_rock, self._grip = rock, rock.outline[0] - point

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        if button == mouse.LEFT and (rock := self._held_rock):
            self.garden.move(rock, self.camera.to_world(self.pointer) + self._grip - rock.outline[0])
            self._held_rock = None

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol == key.M:
            self.shows_mesh = not self.shows_mesh
        elif symbol == key.O:
            self.garden.grounds.switch_door()
        elif symbol == key.B:
            self.garden.grounds.switch_bridge()
        elif symbol in RESIZE_KEYS:
            index = RADII.index(self.garden.finder.grid.radius) + RESIZE_KEYS[symbol]
            self.garden.set_radius(RADII[min(max(index, 0), len(RADII) - 1)])
        else:
            super().on_key_press(symbol, modifiers)
