"""Draws a skirmish: the fog, the move range, the path to the mouse, and what could be shot from there."""

import numpy as np
from pyglet.window import key, mouse

from ..common import palette
from ..common.layout import cells_where
from ..common.tile_window import TileWindow
from .skirmish import BLUE, HEALTH, MOVE_POINTS, RED, Skirmish, Soldier

SIDE_COLOURS = {BLUE: palette.BLUE, RED: palette.RED}
FENCE, LEDGE = (214, 160, 96, 255), (196, 204, 190, 255)
FOG = (6, 30, 12, 120)


class SkirmishWindow(TileWindow):
    """The window of the tactics demo, in which the player commands the blue side."""

    def __init__(self, game: Skirmish) -> None:
        super().__init__(game, "tactics", game.world)
        self.game = game
        self.selected: Soldier | None = game.soldiers[0]

    def controls(self) -> str:
        return (
            "Click: pick a blue soldier, move it, or shoot   ·   Tab: next soldier   ·   Enter: end the turn"
            "   ·   Blue: move range   ·   Red: must stop   ·   Gold dots: line of fire"
        )

    def status(self) -> str:
        soldier = self._commanded()
        if soldier and self.hovered and (path := self.game.move_range(soldier).path_to(self.hovered)):
            return f"{self.game.summary()}   ·   this move costs {path.cost:.1f} of {MOVE_POINTS:g}"
        return self.game.summary()

    def draw_scene(self) -> None:
        action, commanded = self.game.action, self._commanded()
        in_view = self.game.in_view(BLUE) | (self.game.winner is not None)
        self.tint((cells_where(~in_view), FOG))
        self._draw_barriers()
        if commanded and action is None:
            self._draw_plan(commanded)
        if action and action.is_shot:
            origin, target = self.layout.centres(action.cells)
            self.pen.lines(origin, target, 0.08, palette.faded(palette.GOLD, 1 - action.progress))
            self.pen.rings(target, 0.3 + action.progress / 2, 0.08, palette.GOLD)
        for soldier in self.game.soldiers:
            if not in_view[soldier.cell[::-1]]:
                continue
            centre, colour = self._position(soldier), SIDE_COLOURS[soldier.side]
            self.pen.discs(centre + 0.04, 0.32, palette.SHADOW)
            self.pen.discs(centre, 0.3, colour if soldier.may_shoot else palette.faded(colour, 0.5))
            self.pen.rings(centre, 0.33, 0.06, palette.WHITE if soldier is commanded else palette.SHADOW)
            self.pen.gauges(centre, soldier.health / HEALTH, palette.GREEN)

    def on_click(self, button: int) -> None:
        if button != mouse.LEFT or self.hovered is None or not self.game.awaits_player:
            return
        clicked, soldier = self.game.soldier_at(self.hovered), self._commanded()
        if clicked and clicked.side == self.game.side:
            self.selected = clicked
        elif soldier and clicked:
            self.game.shoot(soldier, clicked)
        elif soldier:
            self.game.move(soldier, self.hovered)

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol in (key.ENTER, key.NUM_ENTER) and self.game.awaits_player:
            self.game.end_turn()
        elif symbol == key.TAB and self.game.awaits_player:
            squad = [soldier for soldier in self.game.soldiers if soldier.side == self.game.side]
            self.selected = squad[(squad.index(self.selected) + 1) % len(squad) if self.selected in squad else 0]
        else:
            super().on_key_press(symbol, modifiers)

    def _commanded(self) -> Soldier | None:
        """The selected soldier, while it can take orders."""
        soldier = self.selected
        return soldier if self.game.awaits_player and soldier in self.game.soldiers and soldier.may_shoot else None

    def _draw_barriers(self) -> None:
        for steps, is_ledge in ((self.game.ledges, True), (self.game.fences, False)):
            here, there = (self.layout.centres(np.reshape([step[end] for step in steps], (-1, 2))) for end in (0, 1))
            middle, across = (here + there) / 2, here - there
            along = across[:, ::-1] * (-1, 1) * (0.29 if self.layout.hexes else 0.5)
            if is_ledge:  # Its shadow falls on the low side.
                self.pen.lines(middle + across / 9 - along, middle + across / 9 + along, 0.2, palette.SHADOW)
            self.pen.lines(middle - along, middle + along, 0.06 if is_ledge else 0.12, LEDGE if is_ledge else FENCE)

    def _draw_plan(self, soldier: Soldier) -> None:
        reach = self.game.move_range(soldier)
        stops = reach.cells[self.game.zone_of_control(soldier)[reach.cells[:, 1], reach.cells[:, 0]]]
        self.tint((reach.cells, palette.faded(palette.BLUE, 0.36)), (stops, palette.faded(palette.RED, 0.4)))
        origin = self.hovered if self.hovered is not None and self.hovered in reach else soldier.cell
        self.pen.discs(self.layout.centres(self.game.field_of_fire(origin)), 0.06, palette.GOLD)
        self.pen.route(self.layout.centres(reach.path_to(origin).cells), 0.13, palette.WHITE)
        self.pen.rings(self.layout.centres(origin), 0.28, 0.07, palette.WHITE)
        for enemy in self.game.targets(soldier, origin):
            here, there = self.layout.centres([origin, enemy.cell])
            self.pen.lines(here, there, 0.04, palette.GOLD)
            self.pen.rings(there, 0.45, 0.06, palette.GOLD)

    def _position(self, soldier: Soldier) -> np.ndarray:
        action = self.game.action
        if action is None or action.is_shot or action.soldier is not soldier:
            return self.layout.centres(soldier.cell)
        step, fraction = divmod(action.progress * (len(action.cells) - 1), 1)
        return self.layout.glide(action.cells[int(step)], action.cells[int(step) + 1], fraction)
