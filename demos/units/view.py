"""Draws a battle and turns the mouse into orders and edits."""

import time

import numpy as np
from pyglet.window import key, mouse

from ..common import palette
from ..common.layout import Cell
from ..common.tile_window import TileWindow
from ..common.world import Terrain
from .battle import Battle
from .forces import Forces

BRUSHES = {key._1: None, key._2: Terrain.WALL, key._3: Terrain.FOREST, key._4: Terrain.MARSH, key._5: Terrain.WATER}
ARMY_COLOURS = np.array([palette.BLUE, palette.RED])
ROUTES_SHOWN = 40
STATUS_SECONDS = 0.25  # Timings that changed on every frame could not be read.


class CommandWindow(TileWindow):
    """The base of this demo's windows, in which the player selects and sends units, and paints terrain."""

    def __init__(self, forces: Forces) -> None:
        super().__init__(forces, "units", forces.world)
        self.forces = forces
        self.brush: Terrain | None = None
        self.brush_radius = 1
        self._box_corner: np.ndarray | None = None
        self._flag: Cell | None = None
        self._status = ""
        self._status_time = -np.inf

    def controls(self) -> str:
        if self.brush is None:
            tool = "Drag: select   ·   Right-click: send   ·   A: all   ·   2–5: paint wall, forest, marsh, water"
        else:
            tool = (
                f"Drag: paint {self.brush.name.lower()}   ·   Right-drag: erase   ·   [ ]: size   ·   1: select units"
            )
        return f"{tool}   ·   {self.more_controls()}   ·   R: march"

    def status(self) -> str:
        if time.monotonic() > self._status_time + STATUS_SECONDS:
            self._status_time = time.monotonic()
            self._status = f"{self.forces.summary()}   ·   frame {self.frame_ms:.0f} ms"
        return self._status

    def more_controls(self) -> str:
        return ""

    def draw_units(self, shown: list[int]) -> None:
        """Draw all the units, and the routes of those that are listed in `shown`."""

    def draw_scene(self) -> None:
        chosen, pixel = np.flatnonzero(self.forces.selected), 1 / self.camera.zoom
        self.draw_units(chosen[:: len(chosen) // ROUTES_SHOWN + 1].tolist())
        if self._flag is not None and len(chosen):
            self.pen.rings(self.layout.centres(self._flag), 10 * pixel, 2 * pixel, palette.GOLD)
        if self._box_corner is not None:
            self._outline(self._box_corner, self.camera.to_world(self.pointer))
        if self.brush is not None and self.hovered is not None:
            middle, half = self.layout.centres(self.hovered), self.brush_radius + 0.5
            self._outline(middle - half, middle + half)

    def on_click(self, button: int) -> None:
        if self.brush is not None:
            self._paint(self.pointer, button)
        elif button == mouse.LEFT:
            self._box_corner = self.camera.to_world(self.pointer)
        elif self.hovered is not None:
            self._flag = self.forces.send_selected(self.hovered)

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> None:
        before = self.pointer
        super().on_mouse_drag(x, y, dx, dy, buttons, modifiers)
        if buttons & (mouse.LEFT | mouse.RIGHT):
            self._paint(before, buttons)

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        if button == mouse.LEFT and self._box_corner is not None:
            self.forces.select(
                self._box_corner, self.camera.to_world(self.pointer), add=bool(modifiers & key.MOD_SHIFT)
            )
            self._box_corner = self._flag = None

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol in BRUSHES:
            self.brush = BRUSHES[symbol]
        elif symbol in (key.BRACKETLEFT, key.BRACKETRIGHT):
            self.brush_radius = max(0, self.brush_radius + (1 if symbol == key.BRACKETRIGHT else -1))
        elif symbol == key.A:
            self.forces.selected[:] = True
        elif symbol == key.R:
            self._flag = None
            self.forces.resume_march()
        else:
            super().on_key_press(symbol, modifiers)

    def _paint(self, from_pixel: np.ndarray, buttons: int) -> None:
        """Paint every cell on the way to the pointer, so that a quick stroke leaves no gaps."""
        if self.brush is None or self.hovered is None:
            return
        start, end = self.camera.to_world([from_pixel, self.pointer])
        stroke = np.linspace(start, end, int(np.hypot(*(end - start)) * 2) + 2)
        for cell in dict.fromkeys(map(self.layout.cell_at, stroke)):
            if cell is not None:
                self.forces.world.paint(cell, self.brush if buttons & mouse.LEFT else Terrain.GRASS, self.brush_radius)

    def _outline(self, a: np.ndarray, b: np.ndarray) -> None:
        corners = np.array([a, (a[0], b[1]), b, (b[0], a[1])])
        self.pen.lines(corners, np.roll(corners, 1, axis=0), 1.5 / self.camera.zoom, palette.WHITE)


class BattleWindow(CommandWindow):
    """The window of the "crowd" and "paths" modes, which shows a `Battle`."""

    def __init__(self, battle: Battle) -> None:
        super().__init__(battle)
        self.battle = battle

    def more_controls(self) -> str:
        return "M: crowd or paths"

    def draw_units(self, shown: list[int]) -> None:
        battle, pixel = self.battle, 1 / self.camera.zoom
        for unit in shown:
            self.pen.route(self.layout.centres(battle.mover.route(unit)), pixel, palette.faded(palette.WHITE, 0.3))
        positions, radius = battle.positions(), max(0.4, 1.4 * pixel)
        if self.camera.zoom > 6:
            self.pen.discs(positions + 0.08, radius * 1.05, palette.SHADOW)
        self.pen.discs(positions, radius, ARMY_COLOURS[battle.army])
        self.pen.rings(positions[battle.selected], radius + pixel / 2, max(0.08, pixel), palette.WHITE)

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol == key.M:
            self.battle.switch_mode()
        else:
            super().on_key_press(symbol, modifiers)
