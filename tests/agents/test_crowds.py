"""Many agents in each other's way."""

import numpy as np
import pytest

from .scenes import KINDS, play, ranks, rubble, spots, stage, wall_with


@pytest.mark.parametrize(("kind", "ring"), [("grid", 33), ("mesh", 50)])
def test_a_ring_crosses_to_its_opposite_points(kind, ring):
    _, agents, referee = stage(np.ones((2 * ring + 21,) * 2), kind)
    turns = np.arange(250) * np.pi / 125
    rim = ring * np.column_stack([np.cos(turns), np.sin(turns)])
    agents.move_to(agents.add(ring + 10 + rim, speed=5), ring + 10 - rim)
    referee().run(2 * (2 * ring / 5))
    assert agents.positions == pytest.approx(ring + 10 - rim, abs=0.4 / 3)


@pytest.mark.parametrize("seed", range(3))
def test_armies_pass_in_a_corridor(seed):
    _, agents, referee = stage(np.ones((12, 80)), KINDS[seed % 2])
    agents.move_to(agents.add(ranks(1, 0, 17, 12, seed)[:200], speed=5), (70, 5.5))
    agents.move_to(agents.add(ranks(62, 0, 17, 12, seed + 9)[:200], speed=5), (9, 5.5))
    referee().run(60)
    assert (agents.positions[:200, 0] > 52).all() and (agents.positions[200:, 0] < 27).all()


@pytest.mark.parametrize(("kind", "door", "each"), [("grid", 4, 0), ("mesh", 4, 0), ("grid", 4, 1), ("grid", 2, 0)])
def test_armies_pass_in_a_door(kind, door, each):
    _, agents, referee = stage(wall_with((13, door), width=51), kind)
    west, east = ranks(3, 10, 10, 10), ranks(38, 10, 10, 10, 1)
    agents.move_to(agents.add(west, speed=5), east if each else (42, 15))
    agents.move_to(agents.add(east, speed=5), west if each else (8, 15))
    referee().run(90)
    assert (agents.positions[:100, 0] > 32).all() and (agents.positions[100:, 0] < 18).all()


@pytest.mark.parametrize("kind", KINDS)
def test_two_that_meet_head_on_each_keep_right_without_touching(kind):
    _, agents, referee = stage(np.ones((11, 21)), kind)
    agents.move_to(agents.add([(2, 5), (18, 5)]), [(18, 5), (2, 5)])
    assert (judge := referee()).run(17) < 16.5 and judge.closest > 1
    assert np.array(judge.trail)[:, 0, 1].min() == 5 == np.array(judge.trail)[:, 1, 1].max()


def test_a_few_each_way_get_through_a_door_for_one():
    _, agents, referee = stage(wall_with((15, 1)))
    west, east = ranks(12, 13, 2, 3, gap=2), ranks(26, 13, 2, 3, gap=2)
    agents.move_to(agents.add(np.vstack([west, east]), speed=4), np.vstack([east, west]))
    referee().run(90)


@pytest.mark.parametrize("seed", range(12))
def test_mixed_agents_on_rubble(seed):
    costs, rng = rubble(seed, terrain=seed % 4 == 0), np.random.default_rng(seed)
    _, agents, referee = stage(costs, KINDS[seed % 2])
    starts = spots(costs, 40, 1.1, seed)
    count = len(starts)
    radii, speeds, masses = rng.choice([0.2, 0.5, 1.1], count), rng.uniform(2, 8, count), rng.uniform(1, 5, count)
    ids, goals = agents.add(starts, radius=radii, speed=speeds, mass=masses), rng.permutation(starts)
    agents.move_to(ids, goals)
    (judge := referee()).run(120)
    assert np.hypot(*(agents.positions - goals).T).max() < 0.2
    agents.move_to(ids, starts[0])
    judge.run(120)


@pytest.mark.parametrize("kind", KINDS)
def test_a_group_gathers_tightly_round_its_goal(kind):
    _, agents, referee = stage(np.ones((40, 60)), kind)
    agents.move_to(agents.add(ranks(2, 12, 10, 15), speed=4), (45, 20))
    referee().run(20)
    assert np.hypot(*(agents.positions.mean(axis=0) - (45, 20))) < 2.5
    assert np.hypot(*(agents.positions - (45, 20)).T).max() < 1.6 * 0.4 * 150**0.5


def test_agents_sent_one_by_one_to_the_same_point_gather_too():
    _, agents, referee = stage(np.ones((30, 40)))
    for each in agents.add(ranks(2, 10, 5, 8), speed=4):
        agents.move_to(each, (30, 15))
    referee().run(25)
    assert np.hypot(*(agents.positions - (30, 15)).T).max() < 6


@pytest.mark.parametrize("kind", KINDS)
def test_one_that_cannot_get_past_comes_to_rest_as_stuck(kind):
    _, agents, referee = stage(np.ones((1, 12)), kind)
    agents.hold(agents.add((6, 0)))
    agents.move_to(agents.add((1, 0), speed=4), (11, 0))
    play(agents, 15)
    referee().check_stillness()
    assert agents.stuck.tolist() == [False, True] and 5 < agents.positions[1, 0] < 6
    agents.remove(0)
    assert play(agents, 3)[0] == pytest.approx((11, 0), abs=1e-15, rel=0) and agents.arrived[0]


def test_the_heavier_gives_way_less():
    _, agents, referee = stage(np.ones((11, 21)))
    agents.move_to(agents.add([(2, 5), (18, 5)], mass=[9, 1], speed=3), [(18, 5), (2, 5)])
    (judge := referee()).run(8)
    heavy, light = np.ptp(np.array(judge.trail)[:, :, 1], axis=0)
    assert light > 5 * heavy > 0


@pytest.mark.parametrize("kind", KINDS)
def test_the_idle_make_way_and_go_back(kind):
    _, agents, referee = stage(np.ones((6, 40)), kind)
    idle = agents.add(posts := ranks(18, 0, 3, 6))
    agents.move_to(agents.add((3, 2.5), radius=0.9, speed=2), (36, 2.5))
    (judge := referee()).run(40)
    assert judge.walked()[idle].max() > 0.5 and agents.positions[:-1] == pytest.approx(posts, abs=0.4 / 3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count", [2, 60])
def test_agents_spawned_on_one_point_are_eased_apart(kind, count):
    _, agents, referee = stage(np.ones((30, 30)), kind)
    agents.add([(0.5, 15)] * count, speed=2)
    agents.step(1 / 30)
    assert 0 < np.hypot(*(agents.positions - (0.5, 15)).T).max() <= 2 / 30 + 1e-9
    play(agents, 20)
    referee().run(1)
