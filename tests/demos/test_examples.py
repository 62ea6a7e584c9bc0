"""The example programs. Each is run in a process of its own, since Arcade reconfigures pyglet."""

import sys

import pytest

from ..release.programs import run_program

pytestmark = [pytest.mark.subprocess, pytest.mark.slow]


def test_the_pygame_game_can_be_lost_and_won():
    run_program("""
        import os
        os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
        import pygame
        from examples.pygame_chase import Game, main

        pygame.init()
        screen = pygame.display.set_mode((832, 512))
        game = Game()
        for _ in range(1800):
            game.update(1 / 60)
        assert game.outcome == "Caught!"
        game.click((0, 0))
        for x, y in [(6, 2), (11, 1), (16, 14), (2, 13), (14, 8), (22, 5)]:
            game.click((32 * x + 16, 32 * y + 16))
            game.update(1 / 60)
            while not (game.agents.arrived[0] or game.outcome):
                game.update(1 / 60)
        game.draw(screen)
        assert game.outcome == "You win!" and screen.get_at(game.movers[0].rect.center) == pygame.Color("white")
        assert screen.get_at((20, 200))[:3] == (84, 90, 104)
        pygame.time.set_timer(pygame.QUIT, 300)
        main()
    """)


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="the test extra has Arcade only before Python 3.14")
def test_the_arcade_game_can_be_lost_and_won(display):
    run_program("""
        import arcade
        from examples.arcade_maze import Game

        def click(x, y):
            game.on_mouse_press(32 * x + 16, 512 - 32 * y - 16, 1, 0)

        def play(until=0):
            while not game.outcome and game.left > until:
                game.on_update(1 / 30)
            return game.outcome

        game = Game()
        assert play() == "Robbed!"
        click(0, 0)
        for cell in [(4, 6), (5, 6), (8, 3), (8, 4)]:
            click(*cell)
        assert list(game.crates) == [(4, 6), (5, 6), (8, 3)]
        play(until=14)
        game.on_draw()
        assert arcade.get_pixel(*map(int, game.raiders[0].position))[:3] == arcade.color.CORAL[:3]
        for cell in [(12, 6), (13, 6), (18, 6), (19, 6)]:
            click(*cell)
        assert play() == "You win!"
    """)


def test_a_click_in_the_panda3d_game_sends_the_band_over_the_bridge_and_down_the_ramp():
    run_program("""
        import numpy as np
        from panda3d import core
        from examples.panda3d_courtyard import Game

        def on_screen(point):
            assert game.camLens.project(game.cam.get_relative_point(game.render, tuple(point)), at := core.Point2())
            return at

        def send(*goal):
            game.click(*on_screen(goal))
            assert np.allclose(game.marker.get_pos(), goal, atol=0.01)
            trail = []
            while not trail or not game.agents.arrived[:24].all():
                game.update(1 / 30)
                trail.append(game.agents.positions.copy())
                assert len(trail) < 900
            assert (abs(trail[-1][:24] - goal) < (4, 4, 0.15)).all() and np.array(trail)[:, 24:, 2].max() < 0.15
            return np.array(trail)[:, :24].T

        def colour_at(point):
            game.task_mgr.step(), game.task_mgr.step()
            game.win.get_screenshot(image := core.PNMImage())
            x, y = on_screen(point)
            return image.get_xel(int((1 + x) / 2 * image.get_x_size()), int((1 - y) / 2 * image.get_y_size()))

        core.load_prc_file_data("", "load-display p3tinydisplay\\nwindow-type offscreen\\naudio-library-name null")
        game = Game()
        game.click(-0.99, 0.99)
        assert game.marker.is_hidden()
        send(-11, 4, 3.2)
        red, green, blue = colour_at(game.agents.positions[0] + (0, 0, 0.8))
        assert red > 1.3 * blue
        x, y, z = send(9.5, 3, 3.2)
        assert z.min() > 3
        x, y, z = send(12, -12, 0)
        assert (abs(z - 3.2 * (y + 10) / 9)[(y > -10) & (y < -1)] < 0.3).all()
        red, green, blue = colour_at((-5, -7, 0))
        assert green > red > blue
    """)


def test_a_second_exit_saves_more_people_in_the_fire_drill():
    run_program("""
        import numpy as np
        from examples import fire_drill

        plan, exits = fire_drill.office(), np.array([(1, 1), (39, 39)])
        one, both = (fire_drill.share_saved(plan, exits[:count], 10) for count in (1, 2))
        assert 0.2 < one < both < 1 and both == fire_drill.share_saved(plan, exits, 10)
        fire_drill.main(2)
    """)
