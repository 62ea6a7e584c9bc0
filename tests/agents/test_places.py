"""Goals with room round them: `within`, `follow` and buildings. Each `seed` mirrors or turns the scene."""

import numpy as np
import pytest

from .scenes import KINDS, expect_miss, play, ranks, turned_stage

pytestmark = [pytest.mark.parametrize("kind", KINDS), pytest.mark.parametrize("seed", range(8))]


def gaps(agents, rows, target):
    """The gaps between agents' rims."""
    return np.hypot(*(agents.positions[rows] - agents.positions[target]).T) - agents.radii[rows] - agents.radii[target]


def test_attackers_surround_their_target(kind, seed):
    _, agents, referee, turn = turned_stage(np.ones((30, 40)), kind, seed)
    agents.hold(giant := agents.add(turn((28, 15)), radius=1.5))
    agents.follow(pack := agents.add(turn(ranks(5, 13, 3, 4, seed)), speed=4), giant, within=0.2)
    referee().run(12)
    assert gaps(agents, pack, giant).max() <= 0.21


def test_those_with_no_place_wait_close_by_and_fill_one_that_opens(kind, seed):
    _, agents, referee, turn = turned_stage(np.ones((30, 40)), kind, seed)
    (prey,) = agents.add(turn((28, 15)), radius=0.8)
    agents.follow(agents.add(turn(ranks(5, 12, 4, 6, seed)), speed=4), prey, within=0.2)
    for _ in range(3):
        referee().run(20, spare=16)
        is_in_reach = gaps(agents, slice(1, None), 0) <= 0.21
        assert is_in_reach.sum() >= 8 and gaps(agents, slice(1, None), 0).max() < 4
        assert (agents.arrived[1:] == is_in_reach).all() and (agents.stuck[1:] != is_in_reach).all()
        assert agents.positions[0] == pytest.approx(turn((28, 15)), abs=0.05)
        agents.remove(agents.ids[1:][is_in_reach][:3])


def test_the_second_rank_goes_round_a_battle_line(kind, seed, request):
    expect_miss(request, (kind, seed) == ("voxels", 2), "the first to come leave gaps, so the last has no place")
    _, agents, referee, turn = turned_stage(np.ones((40, 40)), kind, seed)
    agents.hold(line := agents.add(turn(np.array([(25, 15 + 0.85 * at) for at in range(12)]))))
    attackers = agents.add(turn(ranks(8, 15, 2, 9, seed)), speed=4)
    agents.follow(attackers, targets := np.resize(line[1:10], 18), within=0.2)
    referee().run(25)
    assert gaps(agents, attackers, targets).max() <= 0.21


@pytest.mark.parametrize("half", [(3, 3), (2, 5)])
def test_each_goes_to_its_own_side_of_a_building(kind, seed, half):
    costs, (across, down) = np.ones((61, 61)), half
    costs[30 - down : 31 + down, 30 - across : 31 + across] = 0
    _, agents, referee, turn = turned_stage(costs, kind, seed)
    agents.move_to(agents.add(turn([(5, 28), (55, 33), (31, 5), (29, 55)]), speed=8), (30, 30))
    referee().run(3.3)
    sides = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)]) * (np.array(half) + 0.9) + 30
    assert agents.positions == pytest.approx(turn(sides), abs=0.1)


def test_a_group_lines_the_walls_of_a_building(kind, seed):
    costs = np.ones((40, 50))
    costs[17:24, 32:39] = 0
    _, agents, referee, turn = turned_stage(costs, kind, seed)
    agents.move_to(agents.add(turn(ranks(5, 18, 5, 5, seed)), speed=4), turn((35, 20)))
    referee().run(18)
    assert np.abs(agents.positions - turn((35, 20))).max() < 4.1


@pytest.mark.parametrize("order", ["move_to", "follow"])
@pytest.mark.parametrize("start", [22, 2])
def test_a_bank_that_is_in_range_is_nearer_than_the_ford(kind, seed, order, start):
    costs = np.ones((80, 60))
    costs[:70, 35:38] = 0
    _, agents, referee, turn = turned_stage(costs, kind, seed)
    archer, target = agents.add(turn([(start, 5), (40, 5)]), speed=8)
    agents.move_to(archer, turn((40, 5)), within=8) if order == "move_to" else agents.follow(archer, target, within=7.2)
    (judge := referee()).run(6)
    assert judge.walked()[0] == pytest.approx(32 - start, rel=0.03)


def test_a_range_that_no_route_leads_into_from_the_goal(kind, seed):
    costs = np.ones((20, 60))
    costs[:, 35:38] = 0
    _, agents, referee, turn = turned_stage(costs, kind, seed)
    agents.move_to(agents.add(turn([(5, 5), (5, 9)]), speed=8), turn((40, 5)), within=8)
    referee().run(5)
    agents.move_to(agents.ids, turn((40, 5)), within=4)
    play(agents, 3)
    assert agents.stuck.all() and not agents.arrived.any()


def test_a_wide_range_takes_a_whole_army(kind, seed):
    _, agents, referee, turn = turned_stage(np.ones((40, 60)), kind, seed)
    agents.move_to(agents.add(turn(ranks(2, 15, 10, 10, seed)), speed=4), turn((45, 20)), within=6)
    referee().run(22)
    assert np.hypot(*(agents.positions - turn((45, 20))).T).max() <= 6


@pytest.mark.parametrize(("rate", "within"), [(60, 0), (30, 1), (144, 0), (10, 0.3)])
def test_a_follower_matches_the_pace(kind, seed, rate, within):
    _, agents, _, turn = turned_stage(np.ones((20, 60)), kind, seed)
    leader, follower = agents.add(turn([(6, 5), (2, 5)]), speed=[2, 4])
    agents.move_to(leader, turn((55, 15)))
    agents.follow(follower, leader, within=within)
    play(agents, 4, 1 / rate)
    trail = np.array([play(agents, 1 / rate, 1 / rate)[1] for _ in range(3 * rate)])
    assert np.hypot(*np.diff(trail, axis=0).T) * rate == pytest.approx(2, rel=0.1)
    assert gaps(agents, [follower], leader) < within + 0.25 and not agents.stuck.any()
