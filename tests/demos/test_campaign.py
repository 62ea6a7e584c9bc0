"""The strategy scene."""

import numpy as np
import pytest

from demos.common.world import Terrain
from demos.units.__main__ import make_campaign
from demos.units.campaign import BLUE, RED

from ..agents.referee import Referee, ground_of
from .sketches import world_of


@pytest.mark.parametrize("seed", range(2))
def test_the_armies_march_there_and_back_and_red_keeps_out_of_the_gate(seed):
    game = make_campaign(None, None, seed)
    judge, passed = Referee(game.agents, ground_of(game.world.grid.costs)), set()
    for _ in range(3000):
        game.update(1 / 20)
        judge.check()
        x, y = np.rint(game.agents.positions).astype(int).T
        passed.update(game.army[game.gate[y, x]].tolist())
        if game.crossings == 2:
            break
    assert game.crossings == 2 and passed == {BLUE} and len(set(game.agents.radii)) == 3


def test_a_wall_that_is_built_stops_red_too():
    game = make_campaign(None, 40, 0)
    for y in range(game.world.grid.height):
        game.world.paint((62, y), Terrain.WALL)
    for _ in range(200):
        game.update(0.1)
    assert (game.agents.positions[game.army == RED, 0] > 62).all() and game.agents.stuck.all()


def test_a_player_sends_holds_and_chases(sit_at):
    from demos.units.campaign_view import CampaignWindow

    player = sit_at(CampaignWindow(game := make_campaign(world_of(("." * 40 + " ") * 20), 16, 0)))
    west = game.agents.positions[:, 0] < 20
    player.press("a")
    player.press("s")
    player.drag((0, 0), (19, 19))
    assert game.selected.tolist() == west.tolist()
    shape = game.agents.positions[west] - game.agents.positions[west].mean(axis=0)
    player.press("f")
    player.click((20, 10), "right")
    player.wait(9)
    assert game.agents.positions[west] - (20, 10) == pytest.approx(shape, abs=0.2)
    player.click(np.rint(game.agents.positions[~west][0]), "right")
    player.wait(1)
    player.press("h")
    held = game.agents.positions[west]
    player.wait(1)
    assert np.array_equal(held, game.agents.positions[west]) and game.holding.tolist() == west.tolist()
    player.click(prey := np.rint(game.agents.positions[~west][0]), "right")
    player.wait(12)
    assert np.hypot(*(game.agents.positions[west] - prey).T).max() < 6
