"""The tutorial's files, saved into an empty folder as a reader would save them, do what the page says."""

import re
import shlex

import pytest

from ..release.programs import ROOT, run_program

pytestmark = pytest.mark.subprocess

PAGE = (ROOT / "docs" / "tutorial.md").read_text("utf-8")


@pytest.fixture
def folder(tmp_path):
    for name, language in (("level.tmx", "xml"), ("game.py", "python")):
        blocks = re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
        (tmp_path / name).write_text("\n\n".join(blocks), "utf-8")
    return tmp_path


def test_the_commands_print_what_the_page_says(folder):
    source = """
        import os, sys
        from engine.pathing._cli import main

        os.chdir(sys.argv.pop(1))
        sys.exit(main())
    """
    commands = re.findall(r"^fringe (.*)", PAGE, re.MULTILINE)
    info, path = (run_program(source, folder, *shlex.split(command)) for command in commands)
    assert "24x14" in info and f"`{path.splitlines()[0]}`" in PAGE


def test_the_squad_gathers_waits_at_a_new_wall_and_the_window_closes(folder):
    source = """
        import os, runpy, sys
        os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
        import numpy as np
        import pygame
        import engine.pathing

        os.chdir(sys.argv[1])
        game = runpy.run_path("game.py")
        grid, agents = game["make_world"]()

        def click(button, *cells):
            for pixel in grid.to_world(cells).astype(int).tolist():
                game["click"](pygame.Event(pygame.MOUSEBUTTONDOWN, pos=tuple(pixel), button=button), grid, agents)

        def play():
            for _ in range(30 * 60):
                agents.step(1 / 60)

        def have_gathered_at(cell):
            return agents.arrived.all() and np.linalg.norm(agents.positions - cell, axis=1).max() < 3

        play()
        assert have_gathered_at((21, 11))
        gap = [(15, y) for y in range(4)]
        click(pygame.BUTTON_LEFT, (2, 2))
        click(pygame.BUTTON_RIGHT, *gap)
        play()
        assert agents.stuck.all() and agents.positions[:, 0].min() > 15
        click(pygame.BUTTON_RIGHT, *gap)
        play()
        assert have_gathered_at((2, 2))

        pygame.init()
        pygame.display.flip = lambda: pygame.event.post(pygame.Event(pygame.QUIT))  # Close it after its first frame.
        runpy.run_path("game.py", run_name="__main__")
        assert pygame.display.get_surface().get_at((48, 48)) == pygame.Color("royalblue3")
    """
    run_program(source, folder)
