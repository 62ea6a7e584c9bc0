"""Keep the raiders from the gold until time runs out. Click to put down or pick up a crate; you may not seal the way.

pip install arcade
"""

from pathlib import Path

import arcade
import numpy as np

from engine.pathing import Agents, Grid, load_map, warm_up

LEVEL = Path(__file__).with_name("yard.tmx")
GOLD = (23, 13)
CRATES, SECONDS = 16, 15


class Game(arcade.Window):
    """The game and its window. The raiders are `Agents`, and each crate is a wall in their grid."""

    def __init__(self) -> None:
        super().__init__(26 * 32, 16 * 32, "Crates")
        self.scenery = arcade.Scene.from_tilemap(arcade.load_tilemap(LEVEL))
        self.crate = arcade.load_texture(LEVEL.with_name("tiles.png")).crop(96, 0, 32, 32)
        self.label = arcade.Text("", 8, self.height - 24, font_size=15)
        self.restart()

    def restart(self) -> None:
        grid = load_map(LEVEL, wall_layers="Walls", cost_property="cost")
        assert isinstance(grid, Grid)
        self.grid, self.ground, self.agents = grid, grid.costs.copy(), Agents(grid)
        ids = self.agents.add([(x, y) for x in range(1, 7) for y in (1, 2)], radius=0.3, speed=1.7)
        self.agents.move_to(ids, GOLD)
        self.raiders = [arcade.SpriteCircle(10, arcade.color.CORAL) for _ in ids]
        self.crates: dict[tuple[int, int], arcade.Sprite] = {}
        self.sprites: arcade.SpriteList[arcade.Sprite] = arcade.SpriteList()
        self.sprites.extend([gold := arcade.SpriteCircle(13, arcade.color.GOLD), *self.raiders])
        gold.position = tuple(grid.to_world(GOLD, y_up=True).tolist())  # Arcade's y points up.
        self.left, self.outcome = float(SECONDS), ""

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        column, row = self.grid.to_cells((x, y), y_up=True, clip=True).tolist()
        cell, cost = (column, row), self.ground[row, column]
        if self.outcome:
            self.restart()
        elif cell in self.crates:
            self.crates.pop(cell).kill()
            self.grid.set_cost(cell, cost)
        elif cost < np.inf and len(self.crates) < CRATES:
            raiders = np.rint(self.agents.positions).astype(int)
            if not self.grid.would_disconnect([cell], raiders, [GOLD]):
                self.grid.set_cost(cell, 0)
                self.crates[cell] = arcade.Sprite(self.crate, 1, *self.grid.to_world(cell, y_up=True).tolist())
                self.sprites.append(self.crates[cell])

    def on_update(self, delta_time: float) -> None:
        if not self.outcome:
            self.agents.step(seconds := min(delta_time, 0.1))
            self.left -= seconds
            for sprite, (x, y) in zip(self.raiders, self.grid.to_world(self.agents.positions, y_up=True), strict=True):
                sprite.position = float(x), float(y)
            self.outcome = "Robbed!" if len(self.agents.near(GOLD, 0.7)) else "You win!" if self.left <= 0 else ""

    def on_draw(self) -> None:
        self.clear()
        self.scenery.draw()
        self.sprites.draw()
        going = f"{self.left:.0f} seconds, {CRATES - len(self.crates)} crates"
        self.label.text = f"{self.outcome} Click to play again." if self.outcome else going
        self.label.draw()


if __name__ == "__main__":
    warm_up("grid", "agents")
    Game().run()
