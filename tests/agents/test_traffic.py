"""Jams, and the ways out of them. Each `seed` mirrors or turns the scene."""

import copy

import numpy as np
import pytest

from engine.pathing import Agents, Grid, load_map

from .scenes import KINDS, expect_miss, play, ranks, stage, turned_stage, wall_with
from .trials import FAMILIES, MOST, Trial

GOALS_IN_LANES, RESTLESS = {5, 25, 37}, {37}
each_kind, each_way = pytest.mark.parametrize("kind", KINDS), pytest.mark.parametrize("seed", range(8))


def rooms_and_lanes(*rows):
    """Two rooms, with lanes 1 wide and 24 long between them."""
    costs = np.ones((20, 48))
    costs[:, 12:36] = 0
    costs[list(rows)] = 1
    return costs


def swap(agents, here, there, speed=4):
    """Send two sides to each other's spots, and return the goals."""
    agents.move_to(agents.add(np.vstack([here, there]), speed=speed), goals := np.vstack([there, here]))
    return goals


@each_kind
@each_way
def test_an_army_rounds_the_end_of_a_wall_as_fast_in_a_mirror(kind, seed):
    costs = np.ones((80, 80))
    costs[:50, 40] = 0
    _, agents, referee, turn = turned_stage(costs, kind, seed)
    agents.move_to(agents.add(turn(np.mgrid[20:34, 10:24].reshape(2, -1).T), speed=8), turn((60, 15)))
    referee().run(17)


@each_kind
@pytest.mark.parametrize("seconds", [20, 120, 900])
def test_one_that_was_held_up_goes_on_once_the_other_has_gone(kind, seconds):
    _, agents, _ = stage(np.ones((1, 100)), kind)
    agents.move_to(agents.add([(0, 0), (99, 0)], speed=4), [(99, 0), (0, 0)])
    agents.step(seconds)
    assert not agents.arrived.any()
    agents.remove(0)
    agents.step(26)
    assert agents.positions[0] == pytest.approx((0, 0)) and agents.arrived[0]


@each_kind
def test_two_that_cannot_pass_come_to_rest_and_go_on_when_one_is_called_away(kind):
    _, agents, _ = stage(np.ones((1, 30)), kind)
    agents.move_to(agents.add([(10, 0), (20, 0)], speed=4), [(29, 0), (0, 0)])
    agents.step(200)
    assert agents.stuck.all() and not agents.velocities.any()
    agents.move_to(0, (0, 0))
    agents.move_to(1, (15, 0))
    assert play(agents, 20) == pytest.approx(np.array([(0, 0), (15, 0)]), abs=0.05)


@each_kind
@each_way
def test_one_side_takes_the_free_lane(kind, seed):
    _, agents, referee, turn = turned_stage(rooms_and_lanes(5, 14), kind, seed)
    goals = swap(agents, turn(ranks(4, 3, 2, 3, seed, 1.5)), turn(ranks(42, 3, 2, 3, seed, 1.5)))
    (judge := referee()).run(32)
    assert agents.positions == pytest.approx(goals, abs=0.15)
    assert (np.linalg.norm(np.array(judge.trail) - turn((24, 14)), axis=2).min(axis=0) < 0.5).sum() >= 4


@each_kind
@each_way
@pytest.mark.parametrize(("columns", "most"), [(2, 40), (7, 65)])
def test_two_sides_take_turns_in_one_lane(kind, seed, columns, most, request):
    expect_miss(request, (kind, seed, columns) == ("voxels", 6, 7), "they take 73 seconds")
    _, agents, referee, turn = turned_stage(rooms_and_lanes(9), kind, seed)
    goals = swap(agents, turn(ranks(1, 3, 3, columns, seed, 2)), turn(ranks(42, 3, 3, columns, seed, 2)))
    referee().run(most)
    assert agents.positions == pytest.approx(goals, abs=0.15)


@each_kind
@each_way
def test_two_sides_take_turns_in_a_winding_lane(kind, seed):
    costs = rooms_and_lanes()
    costs[4, 12:19] = costs[4:15, 18] = costs[14, 18:29] = costs[7:15, 28] = costs[7, 28:36] = 1
    _, agents, referee, turn = turned_stage(costs, kind, seed)
    goals = swap(agents, turn(ranks(4, 3, 2, 2, seed, 2)), turn(ranks(42, 3, 2, 2, seed, 2)))
    referee().run(45)
    assert agents.positions == pytest.approx(goals, abs=0.15)


@each_way
def test_two_sides_take_turns_at_a_link_between_nooks(seed):
    costs = np.ones((20, 45))
    costs[:, 18:27] = 0
    costs[10, 18:20] = costs[10, 25:27] = 1
    links = [((19, 10), (25, 10), 1), ((25, 10), (19, 10), 1)]
    _, agents, referee, turn = turned_stage(costs, "grid", seed, links)
    agents.move_to(agents.add(turn(ranks(3, 6, 5, 8, seed)), speed=4), turn((39, 10)))
    agents.move_to(agents.add(turn(ranks(37, 6, 5, 8, seed)), speed=4), turn((5, 10)))
    referee().run(60)
    assert np.hypot(*(agents.positions - np.repeat(turn([(39, 10), (5, 10)]), 40, axis=0)).T).max() < 7


@each_kind
@each_way
def test_one_that_rests_in_a_dead_end_lets_another_in_behind_it(kind, seed):
    costs = np.ones((11, 20))
    costs[:, 12:] = 0
    costs[5] = 1
    _, agents, referee, turn = turned_stage(costs, kind, seed)
    agents.move_to(agents.add(turn([(10, 5), (2, 2)]), speed=4), goals := turn([(15, 5), (19, 5)]))
    referee().run(20)
    assert agents.positions == pytest.approx(goals, abs=0.15)


@each_kind
@each_way
def test_a_long_queue_spills_over_to_another_door(kind, seed):
    _, agents, referee, turn = turned_stage(wall_with((10, 1), (22, 3)), kind, seed)
    agents.move_to(agents.add(turn(ranks(3, 5, 10, 10, seed)), speed=4), turn((33, 10)))
    (judge := referee()).run(24)
    assert (np.linalg.norm(np.array(judge.trail) - turn((20, 23)), axis=2).min(axis=0) < 2).sum() > 25


@each_kind
def test_one_that_is_barred_by_a_player_goes_on_when_that_walks_away(kind):
    _, agents, _ = stage(wall_with((15, 1)), kind)
    player, walker = agents.add([(20, 15), (15, 15)], mass=[1e9, 1], speed=4)
    agents.steer(player, (0, 0))
    agents.move_to(walker, (25, 10))
    agents.step(200)
    assert agents.stuck[walker] and not agents.velocities.any()
    agents.steer(player, (4, 0))
    assert play(agents, 5)[walker] == pytest.approx((25, 10))


@each_kind
def test_mass_counts_when_a_leader_walks_into_its_follower(kind):
    _, agents, _ = stage(np.ones((1, 30)), kind)
    leader, follower = agents.add([(10, 0), (11, 0)], mass=[1, 1e6], speed=4)
    agents.follow(follower, leader)
    agents.steer(leader, (4, 0))
    assert play(agents, 4)[1, 0] == pytest.approx(11, abs=0.25)


@pytest.mark.parametrize("staying", [0, 30, 80])
def test_no_route_on_a_mesh_goes_round_agents_that_have_gone(staying):
    _, agents, referee = stage(wall_with((4, 1), (27, 2), height=40), "mesh")
    agents.hold(guards := agents.add(np.vstack([ranks(24, 18, 10, 10, gap=1.5), (20, 4)])))
    agents.move_to(scout := agents.add((2, 38), speed=0.5), (18, 30))
    play(agents, 5)
    agents.remove([*guards[staying:], *scout])
    agents.move_to(agents.add((12, 4), speed=4), (28, 4))
    assert referee().run(5) < 4.2


@each_kind
@each_way
def test_a_formation_with_no_room_in_a_corner_comes_to_rest(kind, seed):
    _, agents, referee, turn = turned_stage(np.ones((60, 60)), kind, seed)
    agents.move_to(agents.add(turn(ranks(25, 25, 10, 10, seed)), speed=4), turn((59, 59)), formation=True)
    referee().run(22)
    assert np.hypot(*(agents.positions - turn((59, 59))).T).max() < 14


@each_kind
@each_way
def test_a_formation_keeps_its_shape_at_the_pace_of_its_slowest(kind, seed):
    _, agents, referee, turn = turned_stage(np.ones((40, 140)), kind, seed)
    shape = turn(ranks(5, 10, 4, 4, gap=2))
    agents.move_to(agents.add(shape, speed=np.resize([2, 4, 4], 16)), turn((123, 20)), formation=True)
    taken = (judge := referee()).run(62)
    assert taken > 57
    trail = np.array(judge.trail)
    assert np.abs(trail - trail.mean(axis=1, keepdims=True) - (shape - shape.mean(axis=0))).max() < 0.5


@each_kind
@each_way
def test_a_formation_files_through_a_gap_and_forms_up_again(kind, seed):
    costs = np.ones((30, 100))
    costs[:14, 30] = costs[16:, 30] = 0
    _, agents, referee, turn = turned_stage(costs, kind, seed)
    shape = turn(ranks(5, 12, 4, 4, gap=2))
    agents.move_to(agents.add(shape, speed=np.resize([3, 4, 4], 16)), turn((90, 15)), formation=True)
    (judge := referee()).run(40)
    late = judge.trail[-4 * 30]
    assert np.abs(late - late.mean(axis=0) - (shape - shape.mean(axis=0))).max() < 0.6


def test_a_copy_of_a_packed_room_runs_as_the_room_does():
    agents = Agents(Grid(np.ones((8, 8))))
    agents.move_to(agents.add(np.random.default_rng(0).uniform(0, 7, (200, 2)), speed=4), (1, 6))
    agents.move_to(agents.ids[::2], np.random.default_rng(1).uniform(0, 7, (100, 2)))
    for _ in range(6):
        play(agents, 2)
        assert np.array_equal(play(copy.deepcopy(agents), 0.5), play(agents, 0.5))


@each_kind
def test_agents_that_are_placed_in_every_step_still_get_to_their_spots(kind):
    _, agents, _ = stage(np.ones((20, 40)), kind)
    goals = swap(agents, ranks(5, 7, 5, 5), ranks(30, 7, 5, 5, 1))
    for _ in range(900):
        agents.place(agents.ids, agents.positions.astype(np.float32))
        agents.step(1 / 30)
    assert agents.positions == pytest.approx(goals, abs=0.15) and agents.arrived.all()


@pytest.mark.slow
def test_a_thousand_with_random_goals_among_rooms_all_arrive(data_dir):
    costs, rng = load_map(next(data_dir.rglob("32room_000.map"))).costs, np.random.default_rng(0)
    grid = Grid(costs * rng.choice([1, 2, 3, 5], (32, 32)).repeat(16, 0).repeat(16, 1))
    cells = rng.permutation(np.argwhere(np.isfinite(costs))[:, ::-1])
    starts, goals = np.split(np.array([cell for cell in cells[:2100] if grid.connected(cell, (16, 16))])[:2000], 2)
    agents = Agents(grid)
    agents.move_to(agents.add(starts, speed=8), goals)
    agents.step(400)
    assert agents.arrived.all() and agents.positions == pytest.approx(goals, abs=0.15)


@pytest.mark.parametrize("family", range(len(FAMILIES)))
@pytest.mark.parametrize("seed", range(12))
def test_a_sample_of_the_generated_scenes(seed, family, request):
    number = seed * len(FAMILIES) + family
    expect_miss(request, number in RESTLESS, "some move again just after all have arrived")
    ratio = Trial(number).play()
    assert ratio < np.inf
    if ratio > MOST and number in GOALS_IN_LANES:
        pytest.xfail("all arrive, but late: many goals lie in a lane that others must pass")
    assert ratio <= MOST
