"""Draws a search: its lists on the map, and beside it the rising limit and each method's totals."""

import numpy as np
from pyglet.window import key, mouse

from ..common import palette
from ..common.camera import Camera
from ..common.tile_window import TileWindow
from .replay import METHODS, Replay

METHOD_KEYS = dict(zip((key._1, key._2, key._3), METHODS, strict=True))
SPEED_KEYS = {key.PLUS: 2.0, key.EQUAL: 2.0, key.NUM_ADD: 2.0, key.MINUS: 0.5, key.NUM_SUBTRACT: 0.5}
NOW, LATER, EXPLORED = palette.GOLD, palette.VIOLET, palette.BLUE
CHART_TOP, CHART_HEIGHT = 270, 130
MARGIN = 18


class ReplayWindow(TileWindow):
    """The window of the search demo, which shows a `Replay` beside a panel of figures."""

    side_panel = 340

    def __init__(self, replay: Replay) -> None:
        super().__init__(replay, "search", replay.world)
        self.replay = replay

    def controls(self) -> str:
        return (
            "1, 2, 3: method   ·   Click: start   ·   Right-click: goal   ·   W: wall under the mouse"
            f"   ·   Space: pause   ·   N: one expansion   ·   + −: speed (×{self.replay.speed:g})"
        )

    def draw_scene(self) -> None:
        trace, size = self.replay.trace, max(0.6, 6 / self.camera.zoom)
        self.tint((trace.explored, palette.faded(EXPLORED, 0.5)), (trace.later, LATER), (trace.now, NOW))
        if trace.path:
            self.pen.route(self.layout.centres(trace.path.cells), size / 2, palette.WHITE)
        ends = self.layout.centres([self.replay.start, self.replay.goal])
        self.pen.discs(ends, size * 1.3, palette.WHITE)
        self.pen.discs(ends, size, [palette.GREEN, palette.RED])

    def draw_panels(self) -> None:
        replay, left = self.replay, self.width - self.side_panel + MARGIN
        self.panel(left - MARGIN, 0, self.side_panel, self.height)
        self.write(f'method="{replay.method}"', left, 66, size=16)
        self.write(METHODS[replay.method], left, 96, palette.MUTED, size=9)
        self.write(f"now: {len(replay.trace.now):,} to visit in this pass", left, 138, NOW)
        self.write(f"later: {len(replay.trace.later):,} put off", left, 162, LATER)
        self.write(f"explored: {len(replay.trace.explored):,}", left, 186, EXPLORED)
        if replay.limits:
            self.write(f"limit: {replay.limits[0][1]:.2f} → {replay.limits[-1][1]:.2f}", left, CHART_TOP - 26)
            self.write("expansions →", left, CHART_TOP + CHART_HEIGHT + 16, palette.MUTED, size=9)
            self._chart_limits(left)
        self._list_results(left, CHART_TOP + CHART_HEIGHT + 70)

    def on_click(self, button: int) -> None:
        replay = self.replay
        if self.hovered is not None and (cell := replay.world.grid.nearest_open(self.hovered)) is not None:
            replay.move_ends(*((cell, replay.goal) if button == mouse.LEFT else (replay.start, cell)))

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol in METHOD_KEYS:
            self.replay.choose(METHOD_KEYS[symbol])
        elif symbol in SPEED_KEYS:
            self.replay.speed = float(np.clip(self.replay.speed * SPEED_KEYS[symbol], 1 / 256, 64))
        elif symbol == key.SPACE:
            self.replay.paused = not self.replay.paused
        elif symbol == key.N:
            self.replay.paused = True
            self.replay.step()
        elif symbol == key.W and self.hovered is not None:
            self.replay.toggle_wall(self.hovered)
        else:
            super().on_key_press(symbol, modifiers)

    def _chart_limits(self, left: int) -> None:
        """The limit as a staircase over the expansions made so far."""
        replay, width, floor = self.replay, self.side_panel - 2 * MARGIN, CHART_TOP + CHART_HEIGHT
        counts, limits = np.transpose(replay.limits)
        x = left + width * np.append(counts, replay.expanded) / max(replay.total, 1)
        y = floor - CHART_HEIGHT * (limits - limits[0]) / (np.ptp(limits) or 1)
        stairs = np.column_stack([x.repeat(2)[1:-1], y.repeat(2)])
        self.pen.lines([(left, CHART_TOP), (left + width, floor)], (left, floor), 1, palette.MUTED)
        self.pen.lines(stairs[:-1], stairs[1:], 2, NOW)
        self.pen.flush(Camera(), self.size)

    def _list_results(self, left: int, top: int) -> None:
        rows = [("", "expanded", "visited", "passes")]
        for method, path in self.replay.results.items():
            rows.append((method, f"{path.stats.expanded:,}", f"{path.stats.visited:,}", f"{path.stats.iterations:,}"))
        for line, row in enumerate(rows):
            for column, text in enumerate(row):
                self.write(text, left + 80 * column, top + 24 * line, palette.TEXT if line else palette.MUTED)
