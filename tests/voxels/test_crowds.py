"""Crowds on walkers' maps, with every tick judged by the oracle's moves."""

import pickle

import numpy as np
import pytest

from engine.pathing import Crowd, Grid, VoxelGrid
from tests.voxels.scenes import Scene, meadow


def cells_in(crowd):
    return list(map(tuple, crowd.cells.tolist()))


def tick(crowd, oracle):
    before, drawn = cells_in(crowd), crowd.positions()
    crowd.step()
    moves = {a: b for a, b in zip(before, cells_in(crowd), strict=True) if a != b}
    assert len(set(cells_in(crowd))) == len(before)
    assert all(pair in oracle.moves and moves.get(pair[1]) != pair[0] for pair in moves.items())
    return drawn


def finish(crowd, oracle, most=1500):
    for _ in range(most):
        tick(crowd, oracle)
        if (crowd.arrived | crowd.stuck).all():
            return
    raise AssertionError(f"{(~crowd.arrived & ~crowd.stuck).sum()} units are still on their way")


def largest_region(oracle, rng):
    samples = [oracle.nodes[index] for index in rng.integers(len(oracle.nodes), size=8)]
    return sorted(max((oracle.costs_from(cell).keys() & oracle.costs_to([cell]).keys() for cell in samples), key=len))


def crowded_scene(seed, count=12):
    scene = Scene(
        seed, True, (12, 26, 26), options={"climb": 1 + seed % 2, "diagonal": ["no_cut", "never", "cut"][seed % 3]}
    )
    if seed % 4 > 1:
        scene.map.prepare(hierarchy=seed % 4 == 2)
    region = largest_region(oracle := scene.oracle(), scene.rng)
    picks = [region[index] for index in scene.rng.permutation(len(region))]
    crowd = Crowd(scene.map, seed=seed)
    return scene, oracle, crowd, crowd.add(picks[:count], speed=scene.rng.uniform(0.5, 2, count)), picks[count:]


@pytest.mark.parametrize("seed", range(16))
def test_units_reach_their_own_goals_then_gather_then_surround_a_block(seed):
    scene, oracle, crowd, ids, free = crowded_scene(seed)
    crowd.move_to(ids, free[: len(ids)])
    finish(crowd, oracle)
    assert cells_in(crowd) == free[: len(ids)]
    crowd.move_to(ids, goal := free[-1])
    finish(crowd, oracle)
    assert crowd.arrived.all() and goal in cells_in(crowd)
    x, y, z = free[-2]
    crowd.move_to(ids[:3], (x, y, z - 1), within=3)
    finish(crowd, oracle)
    assert all(scene.steps_apart(cell, (x, y, z - 1)) <= 3 for cell in cells_in(crowd)[:3])


@pytest.mark.parametrize("seed", range(16))
def test_a_game_with_edits_and_changing_orders_keeps_the_rules_and_outlasts_saving(seed):
    scene, oracle, crowd, ids, _ = crowded_scene(seed)
    twin = None
    for turn in range(120):
        if turn % 20 == 0:
            some, goals = scene.rng.permutation(ids), scene.cells(oracle, 8)
            for each in filter(None, (crowd, twin)):
                each.move_to(some[:8], goals), each.hold(some[8]), each.follow(some[9], some[0])
        if turn % 5 == 0 and twin is None:
            scene.edit(oracle)
            oracle = scene.oracle()
        if turn == 60 + seed:
            twin = pickle.loads(pickle.dumps(crowd))
        tick(crowd, oracle)
        if twin:
            twin.step()
            assert np.array_equal(twin.positions(0.5), crowd.positions(0.5))
    crowd.stop(ids)
    crowd.move_to(ids[0], goal := scene.cells(oracle, 1, closed=0)[0])
    start = cells_in(crowd)[0]
    crowd.remove(ids[1:])
    finish(crowd, oracle)
    assert (cells_in(crowd) == [goal]) == (oracle.cost(start, goal) < np.inf)


def test_a_unit_is_drawn_climbing_smoothly():
    blocks = (np.arange(12)[:, None, None] <= np.arange(8)).astype(int)
    crowd = Crowd(VoxelGrid(blocks).for_walkers())
    crowd.move_to(crowd.add((0, 0, 1), speed=0.4), (7, 0, 8))
    frames = []
    while not crowd.arrived.all():
        crowd.step()
        frames += [crowd.positions(fraction)[0] for fraction in (0, 0.5, 1)]
    x, _, z = np.transpose(frames)
    assert np.allclose(z, x + 1, atol=1e-5) and (np.diff(x) >= -1e-5).all() and np.diff(x).max() < 0.2 and x[-1] == 7


def test_a_unit_that_waits_for_its_route_does_not_jump_into_a_pit():
    world = meadow(120)
    world.set_region((4, 0, 2), np.zeros((2, 100, 3), int))
    crowd = Crowd(world.for_walkers(), budget=20)
    crowd.move_to(crowd.add((2, 5, 4)), (119, 5, 4))
    for _ in range(3000):
        crowd.step()
        assert crowd.cells[0, 2] == 4
    assert crowd.arrived.all()


def test_units_and_goals_keep_their_cells_while_the_world_streams_past():
    world = meadow(16)
    crowd = Crowd(walkers := world.for_walkers())
    stays, waits = crowd.add([(1, 1, 4), (2, 2, 4)])
    crowd.move_to(waits, (20, 3, 4))
    crowd.step()
    assert crowd.stuck.tolist() == [False, True]
    column = np.repeat([1, 0], 4)[:, None, None] * np.ones((16, 16), int)
    world.unload((0, 0, 0), (16, 16, 8))
    for index in range(80):
        world.set_region((16 * index, 64, 0), column)
        world.unload((16 * index - 32, 64, 0), (16, 16, 8))
        crowd.step()
    assert crowd.stuck.all() and cells_in(crowd) == [(1, 1, 4), (2, 2, 4)]
    assert crowd.goals[crowd.rows(waits)].tolist() == [[20, 3, 4]]
    world.set_region((0, 0, 0), np.tile(column, 2))
    for _ in range(40):
        crowd.step()
    assert cells_in(crowd) == [(1, 1, 4), (20, 3, 4)] and walkers.is_clear(crowd.cells[crowd.rows(stays)])


def test_a_crowd_on_its_way_goes_on_when_the_world_grows():
    world = meadow(40)
    crowd = Crowd(world.for_walkers())
    ids = crowd.add([(0, y, 4) for y in range(20)])
    crowd.hold(ids[0])
    crowd.move_to(ids[1:], [(39, y, 4) for y in range(1, 20)])
    for turn in range(80):
        crowd.step()
        if turn in (5, 20):
            world.set_region((0, 100 * turn, 0), np.repeat([1, 0], 4)[:, None, None] * np.ones((90, 20 * turn), int))
    assert cells_in(crowd) == [(0, 0, 4), *((39, y, 4) for y in range(1, 20))]


def test_misuse_is_refused_by_name_and_changes_nothing():
    world = meadow(8)
    crowd = Crowd(world.for_walkers())
    unit, before = crowd.add((1, 1, 4)), pickle.dumps(crowd)
    for error, message, call in [
        (TypeError, "for_walkers", lambda: Crowd(world)),
        (ValueError, r"\(1, 1, 6\), where a walker cannot stand", lambda: crowd.add((1, 1, 6))),
        (ValueError, "where a walker cannot stand", lambda: crowd.place(unit, (1, 1, 2))),
        (ValueError, "where unit 0 stands", lambda: crowd.add((1, 1, 4))),
        (ValueError, r"\(x, y, z\)", lambda: crowd.move_to(unit, (1, 1))),
        (ValueError, "its own Crowd", lambda: crowd.add((2, 2, 4), world=world.for_walkers(height=1))),
        (ValueError, "its own Crowd", lambda: crowd.add((2, 2), world=Grid(np.ones((8, 8))))),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert pickle.dumps(crowd) == before


def test_crowds_on_a_grid_and_on_voxels_take_turns_in_one_program():
    flat, raised = Crowd(Grid(np.ones((9, 9)))), Crowd(meadow(9).for_walkers())
    flat.move_to(flat.add([(x, 0) for x in range(9)]), (4, 8))
    raised.move_to(raised.add([(x, 0, 4) for x in range(9)]), (4, 8, 4))
    for _ in range(40):
        flat.step()
        raised.step()
    assert flat.arrived.all() and raised.arrived.all()
    assert [4, 8] in flat.cells.tolist() and [4, 8, 4] in raised.cells.tolist()
