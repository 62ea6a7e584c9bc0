"""Draws the strategy scene, and takes the orders that only agents have."""

import numpy as np
from pyglet.window import key

from ..common import palette
from ..common.layout import cells_where
from .campaign import Campaign
from .troops import CAVALRY, INFANTRY, SIEGE
from .view import ARMY_COLOURS, CommandWindow

STEEL, TIMBER, HORSE = (236, 240, 246, 255), (112, 80, 50, 255), (70, 48, 34, 255)


class CampaignWindow(CommandWindow):
    def __init__(self, campaign: Campaign) -> None:
        super().__init__(campaign)
        self.campaign = campaign

    def more_controls(self) -> str:
        return f"F: formation {'on' if self.campaign.in_formation else 'off'}   ·   H: hold   ·   S: stop"

    def draw_units(self, shown: list[int]) -> None:
        game, pen, pixel = self.campaign, self.pen, 1 / self.camera.zoom
        bars = self.layout.centres(cells_where(game.gate))
        pen.lines(bars - (0, 0.4), bars + np.array([0, 0.4]), 0.3, palette.faded(palette.BLUE, 0.55))
        for route in map(game.route, shown):
            pen.lines(route[:-1], route[1:], pixel, palette.faded(palette.WHITE, 0.3))
        points, radii = game.positions(), game.agents.radii
        pen.discs(points + 0.08, radii, palette.SHADOW)
        for kind, draw in ((INFANTRY, self._infantry), (CAVALRY, self._cavalry), (SIEGE, self._engines)):
            own = game.kind == kind
            draw(points[own], game.headings[own] * radii[own, None], radii[own], ARMY_COLOURS[game.army[own]])
        for marked, colour in ((game.holding, palette.GOLD), (game.selected, palette.WHITE)):
            for radius in np.unique(radii[marked]):
                pen.rings(points[marked & (radii == radius)], radius + 2 * pixel, 1.2 * pixel, colour)

    def _infantry(self, points: np.ndarray, ahead: np.ndarray, radii: np.ndarray, colours: np.ndarray) -> None:
        self.pen.discs(points, radii, colours)
        self.pen.lines(points + 0.2 * ahead, points + 1.15 * ahead, 0.13, STEEL)

    def _cavalry(self, points: np.ndarray, ahead: np.ndarray, radii: np.ndarray, colours: np.ndarray) -> None:
        self.pen.discs(points, radii, colours)
        self.pen.lines(points - 0.55 * ahead, points + 0.85 * ahead, 0.45, HORSE)
        self.pen.discs(points, radii * 0.38, STEEL)

    def _engines(self, points: np.ndarray, ahead: np.ndarray, radii: np.ndarray, colours: np.ndarray) -> None:
        aside = ahead[:, ::-1] * (0.55, -0.55)
        self.pen.discs(points, radii, colours)
        for side in (points + aside, points - aside):
            self.pen.lines(side - 0.45 * ahead, side + 0.45 * ahead, 0.4, HORSE)
        self.pen.lines(points - 0.4 * ahead, points + 0.4 * ahead, 1.0, TIMBER)
        self.pen.lines(points - 0.3 * ahead, points + 0.95 * ahead, 0.28, STEEL)

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol == key.F:
            self.campaign.in_formation = not self.campaign.in_formation
        elif symbol == key.H:
            self.campaign.hold_selected()
        elif symbol == key.S:
            self.campaign.stop_selected()
        else:
            super().on_key_press(symbol, modifiers)
