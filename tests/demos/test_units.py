import numpy as np
import pytest

from demos.common.layout import as_cell, cells_where
from demos.common.world import Terrain
from demos.units.__main__ import make_battle
from demos.units.battle import MODES
from demos.units.muster import SCOUTS
from demos.units.valley import make_valley
from demos.units.walkers import MOST_QUEUED, Walkers

from .sketches import play, world_of

each_mode = pytest.mark.parametrize("mode", MODES)


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """Lift the walkers' limit on time, so that the frame in which they set off does not depend on the machine."""
    monkeypatch.setattr("demos.units.walkers.PLANNING_MS", 60_000.0)


def walkers_on(world, starts, goals):
    walkers = Walkers(world, np.array(starts), np.full(len(starts), 10.0))
    walkers.send(np.arange(len(starts)), np.array(goals))
    return walkers


def field_battle(mode, units=20):
    return make_battle(world_of(("." * 30 + " ") * 14), units, mode, seed=0)


@pytest.mark.parametrize("hexes", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_banks_are_joined_only_by_the_bridge_and_the_portals(seed, hexes):
    world, camps = make_valley(np.random.default_rng(seed), 100, hexes=hexes)
    camps = [world.grid.nearest_open(camp) for camp in camps]
    bridge = cells_where(world.terrain == Terrain.BRIDGE)
    assert not world.grid.would_disconnect(bridge, camps[:1], camps[1:])
    for a, b, _ in world.grid.links:
        if (a, b) in [link[:2] for link in world.grid.links]:
            world.grid.remove_link(a, b)
    assert world.grid.connected(*camps)
    assert world.grid.would_disconnect(bridge, camps[:1], camps[1:])


@each_mode
def test_scouts_go_through_the_portals(mode):
    battle = make_battle(None, 100, mode, seed=0)
    before = battle.mover.cells[:SCOUTS, 1].copy()
    play(battle, 1.5)  # Too short a time to walk from one portal to the other.
    assert np.abs(battle.mover.cells[:SCOUTS, 1] - before).max() > battle.world.grid.height / 2


def test_walkers_are_slower_on_dear_ground():
    walkers = walkers_on(world_of("............. ############# mmmmmmmmmmmmm"), [(0, 0), (0, 2)], [(12, 0), (12, 2)])
    play(walkers, 0.8)
    assert walkers.positions()[:, 0] - 0.5 == pytest.approx([8, 2])


def test_only_walkers_whose_paths_break_replan():
    world = world_of("......... ......... ######### .........")
    walkers = walkers_on(world, [(0, 0), (0, 3)], [(8, 0), (8, 3)])
    walkers.update(0)
    walkers.update(0)
    world.paint((4, 0), Terrain.WALL)
    assert not play(walkers, 3, until=lambda: as_cell(walkers.cells[0]) == (4, 0))
    assert walkers.cells.tolist() == [[8, 0], [8, 3]]
    assert walkers.replans == 1


def test_a_big_order_is_planned_over_many_frames():
    battle = make_battle(None, 2000, "paths", seed=0)
    before = battle.mover.cells.copy()
    battle.update(0.1)
    assert 0 < (battle.mover.cells != before).any(axis=1).sum() <= MOST_QUEUED
    assert play(battle, 40, until=lambda: (battle.mover.cells != before).any(axis=1).all())


def test_a_walker_waits_at_a_wall_and_goes_on_when_it_is_erased():
    world = world_of("....#....")
    walkers = walkers_on(world, [(0, 0)], [(8, 0)])
    play(walkers, 2)
    assert walkers.cells.tolist() == [[3, 0]]
    world.paint((4, 0), Terrain.GRASS)
    play(walkers, 2)
    assert walkers.cells.tolist() == [[8, 0]]


def test_a_walker_that_is_built_over_steps_out_and_goes_on():
    world = world_of("..... .....")
    walkers = walkers_on(world, [(0, 0)], [(4, 0)])
    world.paint((0, 0), Terrain.WALL)
    play(walkers, 2)
    assert walkers.cells.tolist() == [[4, 0]]


@each_mode
@pytest.mark.parametrize("hexes", [False, True])
def test_the_armies_change_banks(mode, hexes):
    battle = make_battle(None, 101, mode, seed=1, hexes=hexes)
    middle = battle.world.grid.width / 2
    assert ((battle.mover.cells[:, 0] > middle) == battle.army).all()
    assert play(battle, 40, until=lambda: battle.crossings == 1)
    assert ((battle.mover.cells[:, 0] < middle) == battle.army).mean() > 0.95


@each_mode
def test_sent_units_gather_on_cells_of_their_own_and_stay(mode):
    battle = field_battle(mode)
    battle.selected[:] = battle.army == 0
    battle.send_selected((15, 2))
    assert play(battle, 30, until=lambda: battle.crossings == 2)
    cells = battle.mover.cells[battle.selected]
    assert len(np.unique(cells, axis=0)) == 10
    assert np.abs(cells - (15, 2)).max() <= 4


def test_orders_survive_a_change_of_mode():
    battle = field_battle("paths", units=60)
    battle.selected[:] = True
    battle.send_selected((15, 2))
    play(battle, 0.6)
    battle.switch_mode()
    assert battle.mover.name == "crowd"
    play(battle, 10)
    assert np.abs(battle.mover.cells - (15, 2)).max() <= 9


@each_mode
@pytest.mark.parametrize("units", [1, 2, 5, 6])
def test_a_tiny_map_can_be_filled(mode, units):
    battle = make_battle(world_of("... ..."), units, mode, seed=0)
    assert len(np.unique(battle.mover.cells, axis=0)) == units
    play(battle, 1)
