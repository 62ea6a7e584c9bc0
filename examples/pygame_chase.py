"""Gather the coins before the pack catches you. Click where to run. Mud is slow, for them too.

pip install pygame-ce pytmx
"""

from pathlib import Path

import numpy as np
import pygame
from pytmx.util_pygame import load_pygame

from engine.pathing import Agents, Grid, load_map, warm_up

LEVEL = Path(__file__).with_name("yard.tmx")
COINS = [(6, 2), (2, 13), (14, 8), (22, 5), (11, 1), (16, 14)]


class Disc(pygame.sprite.Sprite):
    """A round sprite of one colour, for the hero, a chaser or a coin."""

    def __init__(self, radius: int, colour: str) -> None:
        super().__init__()
        self.image = pygame.Surface((2 * radius, 2 * radius), pygame.SRCALPHA)
        pygame.draw.circle(self.image, colour, (radius, radius), radius)
        self.rect = self.image.get_frect()

    def move(self, centre: np.ndarray) -> "Disc":
        self.rect.center = centre.tolist()  # type: ignore[union-attr]
        return self


class Game:
    """The game's state, rules and drawing. The hero and the pack are `Agents` on a grid from a Tiled map."""

    def __init__(self) -> None:
        grid = load_map(LEVEL, wall_layers="Walls", cost_property="cost")
        assert isinstance(grid, Grid)
        self.grid, self.tiles = grid, load_pygame(str(LEVEL))
        self.restart()

    def restart(self) -> None:
        self.agents = Agents(self.grid)
        (self.hero,) = self.agents.add((2, 2), radius=0.35, speed=7, mass=3)
        pack = self.agents.add([(x, y) for x in (22, 23, 24) for y in (11, 12, 13)], radius=0.35, speed=1.8)
        self.agents.follow(pack, self.hero)
        self.movers = [Disc(11, "white"), *(Disc(11, "tomato") for _ in pack)]
        self.coins = [Disc(7, "gold").move(centre) for centre in self.grid.to_world(COINS)]
        self.outcome = ""

    def click(self, pixel: tuple[float, float]) -> None:
        if self.outcome:
            self.restart()
        else:
            self.agents.move_to(self.hero, self.grid.to_cells(pixel, fractional=True))

    def update(self, seconds: float) -> None:
        if self.outcome:
            return
        self.agents.step(seconds)
        for sprite, centre in zip(self.movers, self.grid.to_world(self.agents.positions), strict=True):
            sprite.move(centre)
        self.coins = [coin for coin in self.coins if not pygame.sprite.collide_rect(coin, self.movers[0])]
        is_caught = len(self.agents.near(self.agents.positions[0], 0.75)) > 1
        self.outcome = "Caught!" if is_caught else "" if self.coins else "You win!"

    def draw(self, screen: pygame.Surface) -> None:
        for layer in self.tiles.visible_layers:
            screen.blits([(image, (x * 32, y * 32)) for x, y, image in layer.tiles()])
        pygame.sprite.Group(*self.coins, *self.movers).draw(screen)
        text = f"{self.outcome} Click to play again." if self.outcome else f"{len(self.coins)} coins to go"
        screen.blit(pygame.Font(None, 30).render(text, True, "white"), (8, 6))


def main() -> None:
    warm_up("agents")
    pygame.init()
    screen, clock = pygame.display.set_mode((26 * 32, 16 * 32)), pygame.Clock()
    game = Game()
    while not pygame.event.peek(pygame.QUIT):
        for event in pygame.event.get(exclude=pygame.QUIT):
            if event.type == pygame.MOUSEBUTTONDOWN:
                game.click(event.pos)
        game.update(min(clock.tick(60) / 1000, 0.1))
        game.draw(screen)
        pygame.display.flip()
    pygame.quit()


if __name__ == "__main__":
    main()
