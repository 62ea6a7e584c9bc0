"""Draws a siege: the flow field, the routes from the gates, and whether a tower may go under the mouse."""

import numpy as np
from pyglet.window import key, mouse

from ..common import palette
from ..common.layout import Cell, cells_where
from ..common.tile_window import TileWindow
from .siege import TOWER_PRICE, TOWER_RANGE, TOWER_REFUND, Siege

FLASH_SECONDS = 0.1


class SiegeWindow(TileWindow):
    """The window of the tower defence demo, in which the player builds and sells towers."""

    def __init__(self, game: Siege) -> None:
        super().__init__(game, "tower defence", game.world)
        self.game = game
        self.show_field = True

    def controls(self) -> str:
        return (
            f"Click: build a tower ({TOWER_PRICE} gold)   ·   Right-click: sell it ({TOWER_REFUND} gold)"
            "   ·   F: show or hide the flow field"
        )

    def status(self) -> str:
        refusal = self.hovered and self.game.refusal(self.hovered)
        return f"{self.game.summary()}   ·   No tower here: {refusal}" if refusal else self.game.summary()

    def draw_scene(self) -> None:
        game = self.game
        if self.hovered is not None:
            self._draw_cursor(self.hovered)
        if self.show_field:
            self._draw_field()
        for gate in game.gates:
            route = self.layout.centres(game.field.path_from(gate).cells)
            self.pen.route(route, 0.06, (214, 190, 110, 255))
        self.pen.discs(self.layout.centres(game.gates), 0.42, palette.SHADOW)
        self.pen.rings(self.layout.centres(game.gates), 0.45, 0.1, palette.RED)
        self.pen.discs(
            self.layout.centres([game.keep] * 3), (0.5, 0.4, 0.2), [palette.WHITE, palette.BLUE, palette.GOLD]
        )
        creeps = game.positions()
        self.pen.discs(creeps + 0.04, 0.27, palette.SHADOW)
        self.pen.discs(creeps, 0.25, palette.RED)
        self.pen.gauges(creeps, game.creeps["health"] / game.creeps["full_health"], palette.GREEN)
        self._draw_towers()

    def on_click(self, button: int) -> None:
        if self.hovered is not None:
            (self.game.build if button == mouse.LEFT else self.game.sell)(self.hovered)

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol == key.F:
            self.show_field = not self.show_field
        else:
            super().on_key_press(symbol, modifiers)

    def _draw_cursor(self, cell: Cell) -> None:
        allowed = self.game.refusal(cell) is None
        self.tint((cell, palette.faded(palette.GREEN if allowed else palette.RED, 0.6)))
        if allowed or cell in self.game.towers:
            self.pen.rings(self.layout.centres(cell), TOWER_RANGE, 0.04, palette.faded(palette.WHITE, 0.6))

    def _draw_field(self) -> None:
        cells = cells_where(np.isfinite(self.game.field.costs))
        centres, ahead = self.layout.centres(cells), (self.game.field.next_cells(cells) - cells) * 0.13
        colour = palette.faded(palette.WHITE, 0.25)
        self.pen.lines(centres - ahead, centres + ahead, 0.03, colour)
        self.pen.discs(centres + ahead, 0.05, colour)

    def _draw_towers(self) -> None:
        for cell, tower in self.game.towers.items():
            centre = self.layout.centres(cell)
            barrel = (tower.aim - centre) * 0.42 / np.linalg.norm(tower.aim - centre)
            if tower.since_shot < FLASH_SECONDS:
                self.pen.lines(centre, tower.aim, 0.06, palette.GOLD)
            self.pen.discs([centre, centre], (0.38, 0.3), [palette.SHADOW, palette.BLUE])
            self.pen.lines(centre, centre + barrel, 0.15, palette.TEXT)
