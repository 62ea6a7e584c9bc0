"""The battle on agents."""

import numpy as np
import pytest

from demos.common.world import Terrain
from demos.units.__main__ import make_campaign
from demos.units.troops import BLUE, FLIER, INFANTRY, RAM, RED, TROOPS
from demos.units.war import WAVE_SECONDS

from .sketches import play, world_of

FIELD = ("." * 40 + " ") * 20


def ground_under(game):
    x, y = np.rint(game.agents.positions).astype(int).T
    return game.world.terrain[y, x]


def only(game, team):
    """Leave one team on the map, until the next wave."""
    game.war.units["health"][game.agents.teams != team] = 0
    game.update(0.0)


@pytest.mark.parametrize("seed", range(2))
def test_both_armies_lose_units_and_are_reinforced_and_only_fliers_cross_water_and_walls(seed):
    game, crossed = make_campaign(None, None, seed), set()
    for _ in range(round(2.5 * WAVE_SECONDS * 20)):
        game.update(1 / 20)
        closed = np.isin(ground := ground_under(game), [Terrain.WATER, Terrain.WALL])
        crossed.update(zip(game.war.units["troop"][closed].tolist(), ground[closed].tolist(), strict=True))
        assert np.array_equal(game.agents.radii, [TROOPS[troop].body.radius for troop in game.war.units["troop"]])
    assert crossed == {(FLIER, Terrain.WATER), (FLIER, Terrain.WALL)}
    assert game.war.losses.min() > 30 and (game.war.units["health"] > 0).all()
    assert 240 - game.war.losses.sum() < len(game.agents) == game.agents.ids.max() + 1 - game.war.losses.sum() <= 240


@pytest.mark.parametrize("team", [BLUE, RED])
def test_the_gate_opens_only_for_blue(team):
    game = make_campaign(None, 30, 0)
    only(game, team)
    x, y = np.argwhere(game.world.terrain == Terrain.GATE)[:, ::-1].mean(axis=0).astype(int)
    game.agents.place(game.agents.ids, game.agents.positions - game.agents.positions.mean(axis=0) + (x + 7, y))
    game.selected[:] = True
    game.send_selected((x - 5, y))
    assert play(game, 4, until=lambda: Terrain.GATE in ground_under(game)) == (team == BLUE)


def test_infantry_marches_in_ranks():
    game = make_campaign(None, 120, 0)
    only(game, RED)
    own = game.war.units["troop"] == INFANTRY
    before = game.agents.positions[own]
    play(game, 3)
    moved = game.agents.positions[own] - before
    assert moved[:, 0].mean() < -5 and np.median(np.hypot(*(moved - np.median(moved, axis=0)).T)) < 0.3


def test_a_blow_wounds_and_knocks_back():
    game = make_campaign(None, 80, 0)
    teams, troops = game.agents.teams, game.war.units["troop"]
    ram, victim = np.argmax((teams == BLUE) & (troops == RAM)), np.argmax((teams == RED) & (troops == INFANTRY))
    game.selected[:] = True
    game.stop_selected()
    game.agents.place(game.agents.ids[[ram, victim]], [(30, 24), (31.7, 24)])
    assert play(game, 1.5, until=lambda: game.agents.positions[victim, 0] > 33)
    assert game.war.units["health"][victim] == TROOPS[INFANTRY].health - TROOPS[RAM].damage


@pytest.mark.parametrize("sketch", [None, ("." * 94 + " ") * 20])
def test_a_painted_wall_stops_all_but_fliers(sketch):
    game = make_campaign(sketch and world_of(sketch), 40, 0)
    only(game, game.agents.teams[game.agents.positions[:, 0].argmax()])
    for y in range(game.world.grid.height):
        game.world.paint((70, y), Terrain.WALL)
    passed = set()
    play(game, 10, until=lambda: passed.update(game.war.units["troop"][game.agents.positions[:, 0] < 70].tolist()))
    assert passed == {FLIER}


def test_the_selection_keeps_to_its_units_when_others_die():
    game = make_campaign(world_of(FIELD), 16, 0)
    game.selected[[2, 9]] = True
    game.hold_selected()
    game.war.units["health"][[0, 2]] = 0
    game.update(0.05)
    assert game.agents.ids[game.selected].tolist() == game.agents.ids[game.holding].tolist() == [9]


def test_a_player_sends_queues_holds_and_attacks(sit_at):
    from demos.units.campaign_view import CampaignWindow

    player = sit_at(CampaignWindow(game := make_campaign(world_of(FIELD), 16, 0)))
    west = game.agents.positions[:, 0] < 20
    player.press("a")
    player.press("s")
    player.drag((0, 0), (19, 19))
    assert game.selected.tolist() == west.tolist()
    shape = game.agents.positions[west] - game.agents.positions[west].mean(axis=0)
    player.press("f")
    player.click((6, 10), "right")
    player.click((20, 10), "right", holding="shift")
    assert play(game, 6, until=lambda: np.hypot(*(game.agents.positions[west].mean(axis=0) - (6, 10))) < 1.5)
    player.wait(9)
    assert game.agents.positions[west] - (20, 10) == pytest.approx(shape, abs=0.2)
    player.click(np.rint(game.agents.positions[~west][0]), "right")
    player.wait(1)
    player.press("h")
    held = game.agents.positions[west]
    player.wait(1)
    assert np.array_equal(held, game.agents.positions[west]) and game.holding.tolist() == west.tolist()
    player.click(np.rint(game.agents.positions[~west][0]), "right")
    assert play(game, 15, until=game.war.losses.any)
    player.press("r")
    player.wait(1)
    assert not game.holding.any() and not game.agents.arrived.all()
