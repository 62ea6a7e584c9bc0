"""Real windows and real clicks. The views are imported in the tests, because importing them needs OpenGL."""

import numpy as np
import pytest

from demos.common import palette
from demos.common.layout import as_cell, cells_where
from demos.common.world import Terrain, World
from demos.search.replay import Replay
from demos.tactics.skirmish import BLUE, HEALTH, RED, Skirmish, Soldier
from demos.tower_defence.siege import Siege
from demos.units.__main__ import make_battle
from engine.pathing import HexGrid

from .sketches import world_of

FIELD = ("." * 30 + " ") * 14


@pytest.fixture(params=["crowd", "paths"])
def commander(request, sit_at):
    from demos.units.view import BattleWindow

    return sit_at(BattleWindow(make_battle(world_of(FIELD), 12, request.param, seed=0)))


def test_dragging_selects_units_and_a_right_click_sends_them(commander):
    battle = commander.window.battle
    assert commander.colour_at(battle.world.layout.cell_at(battle.mover.positions()[1])) == palette.RED[:3]
    west = battle.mover.cells[:, 0] < 15
    commander.drag((0, 0), (14, 13))
    assert battle.selected.tolist() == west.tolist()
    assert west.sum() == 6
    commander.click((12, 11), "right")
    commander.wait(4)
    assert np.abs(battle.mover.cells[west] - (12, 11)).max() <= 3


def test_a_painted_wall_stops_the_armies_until_a_gap_is_erased(commander):
    battle = commander.window.battle
    commander.press("2")
    commander.drag((15, 0), (15, 13))
    assert np.isinf(battle.world.grid.costs[:, 14:17]).all()
    assert commander.colour_at((15, 7)) == pytest.approx(palette.GROUND[Terrain.WALL], abs=4)
    commander.wait(6)
    assert battle.crossings == 0
    commander.click((15, 7), "right")
    commander.wait(8)
    assert battle.crossings > 0


def test_keys_change_the_brush_and_the_mode(commander):
    battle, mode = commander.window.battle, commander.window.battle.mover.name
    commander.press("4")
    commander.press("bracketleft")
    commander.click((9, 9))
    assert cells_where(battle.world.grid.costs == 4).tolist() == [[9, 9]]
    commander.press("m")
    assert battle.mover.name != mode


def test_the_wheel_zooms_and_the_middle_button_pans(sit_at):
    from demos.search.view import ReplayWindow

    player = sit_at(ReplayWindow(Replay(world_of(FIELD), (0, 0), (29, 13))))
    zoom, pixel = player.window.camera.zoom, player.pixel_of((10, 5))
    player.click((10, 5), "wheel up")
    assert player.window.camera.zoom > zoom
    assert player.pixel_of((10, 5)) == pytest.approx(pixel, abs=1)
    target = player.pixel_of((14, 8))
    player.drag((10, 5), (14, 8), "middle")
    assert player.pixel_of((10, 5)) == pytest.approx(target, abs=2)
    player.press("Home")
    assert player.pixel_of((10, 5)) == pytest.approx(pixel)


def test_a_search_is_set_up_with_the_mouse_and_stepped_with_the_keys(sit_at):
    from demos.search.view import LATER, NOW, ReplayWindow

    replay = Replay(world_of(FIELD), (0, 0), (29, 13))
    player = sit_at(ReplayWindow(replay))
    player.click((5, 5))
    player.click((20, 5), "right")
    player.press("2")
    player.press("n")
    player.wait(1)
    assert (replay.method, replay.trace.explored.tolist()) == ("cells", [[5, 5]])
    assert player.colour_at((6, 5)) == NOW[:3]
    assert player.colour_at((4, 5)) == LATER[:3]
    player.press("space")
    player.wait(8)
    assert replay.trace.path.cost == 15


@pytest.mark.parametrize("layout", ["odd-r", "even-r", "odd-q", "even-q"])
def test_hexes_are_drawn_where_they_are_clicked(sit_at, layout):
    from demos.search.view import ReplayWindow

    world = World.from_grid(HexGrid(np.ones((5, 7)), layout=layout))
    player = sit_at(ReplayWindow(Replay(world, (0, 0), (0, 1), "cells")))
    player.hover((4, 3))
    player.press("w")
    assert cells_where(world.terrain == Terrain.WALL).tolist() == [[4, 3]]
    near = cells_where(np.ones((5, 7), bool))
    for cell in near[world.layout.distance(near, (4, 3)) < 1.1]:
        _, green, blue = player.colour_at(cell)
        assert (blue > green) == (as_cell(cell) == (4, 3))


@pytest.mark.parametrize("hexes", [False, True])
def test_a_soldier_is_picked_moved_and_fired_and_the_computer_answers(sit_at, hexes):
    from demos.tactics.view import SkirmishWindow

    scout, enemy = Soldier(BLUE, (2, 4)), Soldier(RED, (10, 4))
    world = World.from_terrain(np.zeros((9, 16), np.uint8), hexes=hexes)
    game = Skirmish(world, [Soldier(BLUE, (0, 0)), scout, enemy])
    player = sit_at(SkirmishWindow(game))
    player.click(scout.cell)
    player.hover((6, 4))
    assert player.colour_at((4, 4)) == palette.WHITE[:3]  # The path preview.
    assert "costs 4.0" in player.window.status()
    player.click((6, 4))
    player.click(enemy.cell)
    assert (scout.cell, enemy.health) == ((6, 4), HEALTH - 1)
    player.press("Return")
    player.wait(2)
    assert (game.turn, scout.health) == (2, HEALTH - 1)


def test_towers_are_built_refused_and_sold_with_the_mouse(sit_at):
    from demos.tower_defence.view import SiegeWindow

    game = Siege(world_of("......... ........."), [(0, 0)], (8, 0))
    player = sit_at(SiegeWindow(game))
    player.click((4, 0))
    player.click((4, 1))
    assert list(game.towers) == [(4, 0)]
    assert "seal the route" in player.window.status()
    player.wait(3)
    player.click((4, 0), "right")
    assert not game.towers


def test_on_a_dense_screen_the_picture_is_finer_and_clicks_land_where_they_did(sit_at, monkeypatch):
    from demos.units.view import BattleWindow

    monkeypatch.setattr("pyglet.display.xlib.XlibScreen.get_dpi", lambda screen: 144)
    player = sit_at(BattleWindow(make_battle(world_of(FIELD), 12, "paths", seed=0)))
    assert (player.window.size, player.window.get_framebuffer_size()) == ((1280, 760), (1920, 1140))
    player.press("2")
    player.drag((8, 2), (8, 5))
    assert np.isinf(player.window.battle.world.grid.costs[2:6, 8]).all()
    assert player.colour_at((8, 4)) == pytest.approx(palette.GROUND[Terrain.WALL], abs=4)
