"""Formations, chases, holds and direct control."""

import numpy as np
import pytest

from .scenes import KINDS, play, ranks, stage, wall_with

pytestmark = pytest.mark.parametrize("kind", KINDS)


def test_a_formation_keeps_its_shape_through_a_door(kind):
    _, agents, referee = stage(wall_with((13, 4)), kind)
    shape = ranks(3, 3, 4, 6, gap=1.5)
    agents.move_to(agents.add(shape, speed=4), (32, 20), formation=True)
    referee().run(30)
    assert agents.positions == pytest.approx(shape - shape.mean(axis=0) + (32, 20), abs=0.05)


def test_a_formation_with_no_room_stays_on_one_side_of_a_wall(kind):
    _, agents, referee = stage(wall_with((26, 3)), kind)
    agents.move_to(agents.add(ranks(2, 3, 6, 4, gap=1.5), speed=4), (18, 8), formation=True)
    referee().run(30)
    assert (agents.positions[:, 0] < 20).all() and np.hypot(*(agents.positions - (18, 8)).T).max() < 6


@pytest.mark.parametrize("gap", [0.9985, 0.9975, 0.996])
def test_a_spot_in_a_formation_that_is_a_hair_too_near_a_wall(kind, gap):
    _, agents, referee = stage(wall_with((26, 3)), kind)
    agents.move_to(agents.add([(25, 8), (27, 8)], speed=9), (18.5 - 0.4 * gap, 8), formation=True)
    referee().run(9)


def test_within_stops_them_short(kind):
    costs = np.ones((30, 40))
    costs[14:17, 29:32] = 0
    _, agents, referee = stage(costs, kind)
    agents.move_to(agents.add(ranks(2, 10, 1, 6, gap=2), speed=4), (30, 15), within=5)
    referee().run(12)
    assert np.hypot(*(agents.positions - (30, 15)).T) == pytest.approx(4.6, abs=0.45)


@pytest.mark.parametrize("within", [0, 2])
def test_a_chase_round_a_wall(kind, within):
    _, agents, referee = stage(wall_with((24, 3)), kind)
    (prey,), (hunter,) = agents.add((10, 5), speed=4), agents.add((2, 2), speed=5, radius=0.6)
    agents.follow(hunter, prey, within=within)
    judge = referee()
    for goal in [(30, 5), (5, 15)]:
        agents.move_to(prey, goal)
        judge.run(16)
        assert agents.positions[0] == pytest.approx(goal)
        assert np.hypot(*(agents.positions[1] - goal)) == pytest.approx(1 + within, abs=0.2)
    agents.remove(prey)
    assert play(agents, 1) == pytest.approx(judge.trail[-1][1:]) and agents.arrived.all()


def test_a_pack_closes_round_its_prey_and_never_pushes_it(kind):
    _, agents, referee = stage(np.ones((40, 40)), kind)
    (prey,) = agents.add((30, 20), speed=5)
    agents.follow(agents.add(ranks(2, 10, 5, 10), speed=4), prey)
    (judge := referee()).run(20, spare=45)
    assert agents.positions[0].tolist() == [30, 20] and len(agents.near((30, 20), 6)) == 51
    agents.steer(prey, (-5, 0))
    for _ in range(240):
        judge.step()
    assert agents.positions[0, 0] < 15


def test_a_goal_that_moves_in_every_step(kind):
    _, agents, referee = stage(wall_with((24, 3)), kind)
    ids = agents.add(ranks(2, 2, 3, 3), speed=6)
    judge = referee()
    for step in range(330):
        agents.move_to(ids, (30 + 3 * np.sin(step / 20), 5 + step / 100))
        judge.step()
    assert np.hypot(*(agents.positions - (28, 8.3)).T).max() < 4


def test_repeating_an_order_changes_nothing(kind):
    runs = []
    for repeats in (False, True):
        _, agents, _ = stage(wall_with((24, 3)), kind)
        ids = agents.add(ranks(2, 2, 4, 4), speed=6)
        for step in range(450):
            if repeats or not step:
                agents.move_to(ids, (30, 5))
            agents.step(1 / 30)
        runs.append(agents.positions)
    assert np.array_equal(*runs) and agents.arrived.all()


def test_routes_go_round_those_that_hold(kind):
    _, agents, referee = stage(wall_with((4, 3), (24, 3)), kind)
    agents.hold(guards := agents.add([(20, 4), (20, 5), (20, 6)]))
    agents.move_to(walker := agents.add((10, 5), speed=6), (30, 5))
    (judge := referee()).run(9)
    assert not judge.walked()[guards].any() and judge.walked()[walker] > 40
    agents.stop(guards)
    agents.move_to(walker, (10, 5))
    assert judge.run(12) < 8 and judge.walked()[guards].any()


def test_a_goal_under_one_that_holds(kind):
    _, agents, referee = stage(np.ones((12, 24)), kind)
    agents.hold(agents.add((18, 6)))
    agents.move_to(agents.add((3, 3), speed=4), (18, 6))
    referee().run(8)
    assert agents.positions[0].tolist() == [18, 6] and np.hypot(*(agents.positions[1] - (18, 6))) < 1


def test_a_steered_agent_slides_along_walls_at_no_more_than_its_speed(kind):
    _, agents, referee = stage(wall_with(), kind)
    agents.steer(agents.add((17, 3), speed=5), (6, 8))
    judge = referee()
    for _ in range(90):
        judge.step()
    assert agents.positions[0] == pytest.approx((19.1, 15), abs=0.05)
    assert agents.velocities[0] == pytest.approx((0, 4), abs=1e-6) and not agents.arrived[0]
    agents.steer(0, (0, 0))
    assert np.array_equal(play(agents, 1), judge.trail[-1])


def test_placing_and_changing_speed_on_the_way(kind):
    _, agents, _ = stage(wall_with((24, 3)), kind)
    agents.move_to(agents.add((3, 5), speed=2), (38, 5))
    play(agents, 1)
    agents.place(0, (24, 5))
    assert agents.positions.tolist() == [[24, 5]]
    agents.set_speed(0, 4)
    assert play(agents, 2)[0] == pytest.approx((32, 5), abs=0.01)
    play(agents, 2)
    agents.place(0, (5, 5))
    assert play(agents, 1).tolist() == [[5, 5]] and agents.arrived[0]


@pytest.mark.parametrize(("speed", "radius"), [(1000, 0.4), (30, 0.002), (1e9, 0.4)])
def test_no_agent_is_too_quick_or_small_to_go_its_whole_way(kind, speed, radius):
    _, agents, _ = stage(np.ones((5, 60)), kind)
    steered, sent, _ = agents.add([(0, 0), (0, 2), (0, 4)], radius=radius, speed=[speed, speed, 1])
    agents.steer(steered, (speed, 0))
    agents.move_to([sent, 2], [(59, 2), (59, 4)])
    agents.step(1 / 30)
    assert agents.positions[:, 0] == pytest.approx(
        [min(speed / 30, 59.5 - radius), min(speed / 30, 59), 1 / 30], abs=radius / 100
    )


def test_an_agent_that_would_need_millions_of_moves_a_second_is_refused(kind):
    _, agents, _ = stage(np.ones((5, 60)), kind)
    with pytest.raises(ValueError, match="a speed of 1 is too great for a radius of 1e-06"):
        agents.add((1, 1), radius=1e-6)
    ids = agents.add([(1, 1), (2, 2)], radius=[0.4, 1e-4])
    with pytest.raises(ValueError, match="100,000 radii a second"):
        agents.set_speed(ids, 11)
    assert agents.speeds.tolist() == [1, 1]


_WAYS_TO_LEAVE = {
    "removed": lambda agents, one: agents.remove(one),
    "stopped": lambda agents, one: agents.stop(one),
    "stunned": lambda agents, one: agents.change(one, speed=0),
    "sent back": lambda agents, one: agents.move_to(one, (0, 10)),
}


@pytest.mark.parametrize("how", _WAYS_TO_LEAVE)
@pytest.mark.parametrize("who", ["middle", "slowest"])
def test_a_formation_that_loses_a_member_marches_on_at_the_pace_of_the_rest(kind, who, how):
    _, agents, _ = stage(np.ones((21, 80)), kind)
    shape = [(5, 6), (5, 8), (5, 12), (5, 10), (5, 14)]
    ids = agents.add(shape, speed=[3, 6, 6, 1 if who == "middle" else 6, 1 if who == "slowest" else 6])
    agents.move_to(ids, (75, 10), formation=True)
    play(agents, 1)
    _WAYS_TO_LEAVE[how](agents, ids[3 if who == "middle" else 4])
    before = play(agents, 1)[:3]
    assert play(agents, 5)[:3] - before == pytest.approx(np.full((3, 2), (15, 0)), abs=0.5)


def test_a_formation_that_is_all_stunned_marches_on_afterwards(kind):
    _, agents, _ = stage(np.ones((21, 80)), kind)
    ids = agents.add([(5, 8), (5, 10), (5, 12)], speed=[2, 6, 6])
    agents.move_to(ids, (75, 10), formation=True)
    play(agents, 1)
    agents.change(ids, speed=0)
    before = play(agents, 1)
    agents.change(ids, speed=[2, 6, 6])
    assert play(agents, 5) - before == pytest.approx(np.full((3, 2), (10, 0)), abs=0.5)


@pytest.mark.parametrize("queue", [False, True])
def test_a_formation_that_is_sent_on_while_it_files_through_a_door_keeps_its_shape(kind, queue):
    _, agents, referee = stage(wall_with((14, 2)), kind)
    shape = ranks(5, 11, 2, 4, gap=2.5)
    agents.move_to(ids := agents.add(shape, speed=4), (32, 15), formation=True)
    while agents.positions[:, 0].mean() < 20:
        agents.step(1 / 30)
    agents.move_to(ids, (33, 6), formation=True, queue=queue)
    referee().run(30)
    assert agents.positions == pytest.approx(shape - shape.mean(axis=0) + (33, 6), abs=0.05)


def test_a_patrol_that_is_only_queued_begins_when_it_is_ordered_outright(kind):
    _, agents, _ = stage(np.ones((20, 40)), kind)
    guard, other = agents.add([(3, 3), (3, 15)], speed=4)
    agents.follow(guard, other)
    agents.patrol(guard, [(30, 3), (30, 9)], queue=True)
    for _ in range(30):
        agents.patrol(guard, [(30, 3), (30, 9)])
        agents.step(1 / 30)
    assert agents.positions[0] == pytest.approx((7, 3), abs=0.01)


def test_one_with_no_room_in_a_formation_rests_once_it_is_within_range(kind):
    _, agents, _ = stage(np.ones((24, 40)), kind)
    agents.move_to(agents.add([(8, 11), (32, 11)], speed=4), (8, 12), formation=True, within=2)
    play(agents, 12)
    assert agents.arrived.all() and np.hypot(*(agents.positions[0] - (8, 12))) <= 2
