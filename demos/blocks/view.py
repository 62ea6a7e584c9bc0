"""Draws the colony, and turns mouse clicks into digging and building."""

import numpy as np
from pyglet.window import key, mouse

from ..common import palette
from ..common.window import DemoWindow
from . import shapes
from .colony import Colony
from .land import UP, Cell
from .orbit import Orbit
from .painter import Painter

CAMP_COLOURS = np.array([palette.GOLD, palette.BLUE, palette.VIOLET, (255, 150, 60, 255), (255, 130, 190, 255)])
SKIN, POLE, FLIGHT = (244, 208, 172, 255), (70, 56, 46, 255), (226, 250, 255, 190)
SLIDE_KEYS = {key.W: (0, 1), key.A: (-1, 0), key.S: (0, -1), key.D: (1, 0)}


class ColonyWindow(DemoWindow):
    """The window of the blocks demo, which shows a `Colony` in 3-D."""

    camera_controls = (
        "Wheel: zoom   ·   Middle-drag or arrows: turn   ·   W A S D: move   ·   Home: whole map   ·   Esc: quit"
    )

    def __init__(self, colony: Colony) -> None:
        self.colony, self.orbit, self.shows_paths = colony, Orbit(), True
        super().__init__(colony, "blocks", colony.land.size)
        self.camera, self._painter, self._clock = self.orbit, Painter(), 0.0
        self._headings = np.zeros(len(colony.walkers.ids)), np.zeros(len(colony.fliers.flock))

    def controls(self) -> str:
        return "Click: dig   ·   Right-click: build   ·   P: paths"

    def show_whole_map(self) -> None:
        self.orbit.window_size = self.size
        self.orbit.show(self.colony.land.size)

    def advance(self, seconds: float) -> None:
        for symbol, (right, ahead) in SLIDE_KEYS.items():
            if self.held_keys[symbol]:
                self.orbit.slide(right * seconds / 2, ahead * seconds / 2)
        self._clock += seconds
        super().advance(seconds)

    def draw_ground(self) -> None:
        parts = [*self._camps(), *self._walkers(), *self._fliers(), *(self._paths() if self.shows_paths else ())]
        if hit := self._pointed_at():
            parts.append(shapes.boxes(np.add(hit[0], 0.5), 1.04, palette.faded(palette.WHITE, 0.45)))
        self._painter.remesh(self.colony.land)
        self._painter.draw(self.orbit, np.concatenate(parts))

    def on_click(self, button: int) -> None:
        if (hit := self._pointed_at()) and button == mouse.LEFT:
            self.colony.dig(hit[0])
        elif hit:
            self.colony.build(hit[1])

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol == key.P:
            self.shows_paths = not self.shows_paths
        else:
            super().on_key_press(symbol, modifiers)

    def _pointed_at(self) -> tuple[Cell, Cell] | None:
        """The block under the mouse, and the cell against the face that it is on."""
        return self.colony.land.first_hit(self.orbit.eye, self.orbit.ray(self.pointer)) if self.is_on_map else None

    def _camps(self) -> list[np.ndarray]:
        feet = self.colony.walkers.map.to_world(self.colony.walkers.camps)
        flags = shapes.boxes(feet + np.array([0.9, 0, 4.4]), (1.8, 0.1, 1.1), CAMP_COLOURS[: len(feet)])
        return [shapes.boxes(feet + 2.5 * UP, (0.16, 0.16, 5), POLE), flags]

    def _walkers(self) -> list[np.ndarray]:
        walkers = self.colony.walkers
        feet = walkers.feet()
        headings = _turn(self._headings[0], walkers.map.to_world(walkers.crowd.cells) - feet)
        colours = np.where(walkers.crowd.stuck[:, np.newaxis], palette.MUTED, CAMP_COLOURS[walkers.bound_for])
        body = shapes.boxes(feet + 0.6 * UP, (0.45, 0.7, 1.2), colours, headings)
        return [body, shapes.boxes(feet + 1.46 * UP, 0.5, SKIN, headings)]

    def _fliers(self) -> list[np.ndarray]:
        fliers = self.colony.fliers
        centres = fliers.centres()
        ways = np.reshape([flier.route[0] - flier.position for flier in fliers.flock], (-1, 3))
        headings, beat = _turn(self._headings[1], ways), np.sin(14 * self._clock + np.arange(len(centres)))
        wings = shapes.boxes(centres + np.outer(0.15 * beat, UP), (0.45, 1.7, 0.07), palette.WHITE, headings)
        return [shapes.boxes(centres, (1, 0.32, 0.32), palette.WHITE, headings), wings]

    def _paths(self) -> list[np.ndarray]:
        walkers, fliers, eye = self.colony.walkers, self.colony.fliers, self.orbit.eye
        flights = [fliers.world.to_world(np.vstack([each.position, each.route])) for each in fliers.flock]
        parts = [shapes.lines(*_steps(flights), 0.08, FLIGHT, eye)] if flights else []
        if walkers.routes:
            camps = np.repeat(walkers.bound_for, [len(route) - 1 for route in walkers.routes])
            # Each camp's lines keep to their own side of a cell, and lie a little above the ground.
            aside = np.outer(camps - 2, (0.13, 0.13, 0)) + 0.12 * UP
            a, b = (walkers.map.to_world(cells) + aside for cells in _steps(walkers.routes))
            edge = np.column_stack([(a + b)[:, :2] / 2, np.maximum(a, b)[:, 2]])  # Lines bend at a block's edge.
            parts += [shapes.lines(end, edge, 0.11, CAMP_COLOURS[camps], eye) for end in (a, b)]
        return parts


def _steps(routes: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The first and the second end of every step of some routes."""
    return np.concatenate([route[:-1] for route in routes]), np.concatenate([route[1:] for route in routes])


def _turn(headings: np.ndarray, ways: np.ndarray) -> np.ndarray:
    """Turn each mover's heading to the way that it goes over the ground. One that is still keeps its heading."""
    is_moving = abs(ways[:, :2]).max(axis=1, initial=0) > 1e-3
    headings[is_moving] = np.arctan2(ways[is_moving, 1], ways[is_moving, 0])
    return headings
