"""Long seeded games that mix right calls with wrong ones, over the whole interface.

For a thorough run, give more games, and check bounds with a kernel cache of its own:

    FRINGE_GAMES=2000 NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(mktemp -d) pytest tests/release/test_stateful.py
"""

import os

import numpy as np
import pytest

from engine.pathing import Pathfinder

from ..agents.games import act, new_game
from ..kinds.cases import Costed, kind_case
from ..mesh.levels import Level
from ..worlds import random_case
from .maps import Network, Sized
from .misuse import index_wrongly, pass_something_odd, pass_something_wrong
from .misuse_at_angles import misuse_agents, misuse_mesh
from .play import GridPlayer, Player, clone_of

GAMES = int(os.environ.get("FRINGE_GAMES", "20"))
TURNS = 120


def players_of(seed):
    """The first player's map is the whole one. A second uses it for big units, or with other costs."""
    if seed % 5 == 4:
        return [Player(Network(np.random.default_rng(seed)))]
    if seed % 10 == 2:
        case = kind_case(seed // 10, side=12)
        return [GridPlayer(case), GridPlayer(Costed(case, case.factors()))]
    case = random_case(seed, side=(3, 9, 9, 12, 12, 12, 24)[seed % 7])
    if "layout" in case.options or seed % 3:
        return [GridPlayer(case)]
    return [GridPlayer(case), GridPlayer(Sized(case, int(case.rng.integers(1, 4))))]


def save_and_load(players):
    case = players[0].case
    case.grid, saves = clone_of(case.rng, (case.grid, [player.saved() for player in players]))
    for player, save in zip(players, saves, strict=True):
        vars(player).update(save)
        player.start_afresh()


def play_game(seed):
    players = players_of(seed)
    pick = players[0].pick
    for turn in range(1, TURNS + 1):
        player = pick(*players)
        pick(*player.turns())()
        if turn % 10 == 0:
            pick(pass_something_wrong, pass_something_odd)(player)
        if turn % 50 == 0:
            index_wrongly(player)
            save_and_load(players)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(GAMES))
def test_right_calls_stay_right_among_wrong_ones(seed, monkeypatch):
    if seed // 8 % 2:  # On maps this small, a queue would otherwise never carry a search across an edit.
        monkeypatch.setattr("engine.pathing._queries.serving.FREE_REPLAY", 0)
    play_game(seed)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(GAMES // 2))
def test_a_mesh_stays_exact_among_wrong_calls(seed):
    mesh = (level := Level(seed, 8)).mesh()
    for _ in range(6):
        level.edit(mesh)
        misuse_mesh(mesh, level.rng)
        mesh, (start, goal) = clone_of(level.rng, mesh), level.points(2)
        level.oracle().check(Pathfinder(mesh).find(start, goal), start, goal)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(GAMES // 2))
def test_agents_run_the_same_among_wrong_calls(seed):
    plain, misused, rng = new_game(seed), new_game(seed), np.random.default_rng(seed)
    for turn in range(12):
        if turn % 3 == 0:
            misuse_agents(misused[1], rng)
        for game in (plain, misused):
            act(*game)
            game[1].step(0.2)
        assert np.array_equal(plain[1].positions, misused[1].positions)
