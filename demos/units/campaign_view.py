"""Draws the strategy scene, and takes the orders that only agents have."""

import numpy as np
from pyglet.window import key

from ..common import palette
from .campaign import Campaign
from .troops import CAVALRY, FLIER, INFANTRY, RAM, TROOPS
from .view import ARMY_COLOURS, CommandWindow

STEEL, TIMBER, HORSE = (236, 240, 246, 255), (112, 80, 50, 255), (70, 48, 34, 255)
DETAIL_ZOOM = 6  # Pixels a cell below which a unit is a plain dot
FULL_HEALTH = np.array([troop.health for troop in TROOPS])


class CampaignWindow(CommandWindow):
    """The window of the "agents" mode, which shows a `Campaign`."""

    def __init__(self, campaign: Campaign) -> None:
        super().__init__(campaign)
        self.campaign = campaign

    def more_controls(self) -> str:
        formation = "on" if self.campaign.in_formation else "off"
        return f"Shift: queue   ·   F: formation {formation}   ·   H: hold   ·   S: stop"

    def draw_units(self, shown: list[int]) -> None:
        game, pen, pixel = self.campaign, self.pen, 1 / self.camera.zoom
        for route in map(game.route, shown):
            pen.lines(route[:-1], route[1:], pixel, palette.faded(palette.WHITE, 0.3))
        points, radii, units = game.positions(), game.agents.radii, game.war.units
        colours = ARMY_COLOURS[game.agents.teams].astype(float)
        colours[:, :3] *= (0.6 + 0.4 * units["health"] / FULL_HEALTH[units["troop"]])[:, None]  # The wounded darken.
        if self.camera.zoom < DETAIL_ZOOM:
            pen.discs(points, np.maximum(radii, pixel), colours)
        else:
            self._draw_troops(points, radii, colours)
        for marked, colour in ((game.holding, palette.GOLD), (game.selected, palette.WHITE)):
            for radius in np.unique(radii[marked]):
                pen.rings(points[marked & (radii == radius)], radius + 2 * pixel, 1.2 * pixel, colour)

    def _draw_troops(self, points: np.ndarray, radii: np.ndarray, colours: np.ndarray) -> None:
        troops, headings = self.campaign.war.units["troop"], self.campaign.agents.headings
        ahead = np.column_stack([np.cos(headings), np.sin(headings)]) * radii[:, None]
        self.pen.discs(points[troops != FLIER] + 0.08, radii[troops != FLIER], palette.SHADOW)
        painters = {INFANTRY: self._infantry, CAVALRY: self._cavalry, RAM: self._rams, FLIER: self._fliers}
        for troop, draw in painters.items():
            own = troops == troop
            draw(points[own], ahead[own], radii[own], colours[own])

    def _infantry(self, points: np.ndarray, ahead: np.ndarray, radii: np.ndarray, colours: np.ndarray) -> None:
        self.pen.discs(points, radii, colours)
        self.pen.lines(points + 0.2 * ahead, points + 1.15 * ahead, 0.13, STEEL)

    def _cavalry(self, points: np.ndarray, ahead: np.ndarray, radii: np.ndarray, colours: np.ndarray) -> None:
        self.pen.discs(points, radii, colours)
        self.pen.lines(points - 0.55 * ahead, points + 0.85 * ahead, 0.45, HORSE)
        self.pen.discs(points, radii * 0.38, STEEL)

    def _rams(self, points: np.ndarray, ahead: np.ndarray, radii: np.ndarray, colours: np.ndarray) -> None:
        aside = ahead[:, ::-1] * (0.55, -0.55)
        self.pen.discs(points, radii, colours)
        for side in (points + aside, points - aside):
            self.pen.lines(side - 0.45 * ahead, side + 0.45 * ahead, 0.4, HORSE)
        self.pen.lines(points - 0.4 * ahead, points + 0.4 * ahead, 1.0, TIMBER)
        self.pen.lines(points - 0.3 * ahead, points + 0.95 * ahead, 0.28, STEEL)

    def _fliers(self, points: np.ndarray, ahead: np.ndarray, radii: np.ndarray, colours: np.ndarray) -> None:
        aside, shadows = ahead[:, ::-1] * (1.6, -1.6), points + np.array([0.5, 0.9])
        layers = (shadows, 0.4, palette.faded(palette.SHADOW, 0.4)), (points, 0.6, STEEL), (points, 0.4, colours)
        for middles, width, colour in layers:
            for tip in (aside - 0.6 * ahead, -aside - 0.6 * ahead, -0.8 * ahead):
                self.pen.lines(middles + 0.6 * ahead, middles + tip, width, colour)

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.campaign.is_queuing = bool(modifiers & key.MOD_SHIFT)
        super().on_mouse_press(x, y, button, modifiers)

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol == key.F:
            self.campaign.in_formation = not self.campaign.in_formation
        elif symbol == key.H:
            self.campaign.hold_selected()
        elif symbol == key.S:
            self.campaign.stop_selected()
        else:
            super().on_key_press(symbol, modifiers)
