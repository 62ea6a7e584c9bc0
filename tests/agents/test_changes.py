"""Queued orders, patrols, pushes and changes of traits."""

import numpy as np
import pytest

from engine.pathing import Grid, NavMesh

from .referee import DT
from .scenes import KINDS, PLANES, play, ranks, stage, wall_with

CORNERS = np.array([(25, 4), (25, 25), (4, 25), (4, 4)])


def trail_of(agents, seconds):
    return np.array([play(agents, DT) for _ in range(round(seconds / DT))])


def visits(points, near):
    """The corners that a series of points comes to, in order."""
    _, corner = np.nonzero(np.linalg.norm(points[:, None] - CORNERS, axis=2) < near)
    return corner[np.diff(corner, prepend=-1) != 0].tolist()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("traits", [{}, {"acceleration": 6, "turn_rate": 2}])
def test_queued_orders_are_carried_out_in_turn(kind, traits):
    _, agents, referee = stage(np.ones((30, 30)), kind)
    scout = agents.add((10, 10), speed=6, **traits)
    for corner in CORNERS:
        agents.move_to(scout, corner, queue=True)
    assert not agents.arrived.any()
    (referee := referee()).run(25 if traits else 13.5)
    assert visits(np.array(referee.trail)[:, 0], 0.15) == [0, 1, 2, 3]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("formation", [False, True])
def test_a_group_takes_its_queued_orders_together(kind, formation):
    _, agents, referee = stage(np.ones((30, 30)), kind)
    ids = agents.add(ranks(10, 10, 5, 5), speed=np.linspace(4, 6, 25))
    for corner in CORNERS:
        agents.move_to(ids, corner, formation=formation, queue=True)
    (referee := referee()).run(28)
    trail = np.array(referee.trail)
    assert all(visits(trail[:, row], 3.2) == [0, 1, 2, 3] for row in range(25))
    shapes = trail - trail.mean(axis=1, keepdims=True)
    assert not formation or abs(shapes - shapes[0]).max() < 1


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("order", ["move_to", "stop", "hold", "steer", "follow", "queue"])
def test_a_patrol_goes_round_until_the_next_order(kind, order):
    _, agents, _ = stage(np.ones((30, 30)), kind)
    guard, other = agents.add([(10, 4), (15, 15)], speed=10)
    trail = []
    for _ in range(600):
        agents.patrol(guard, CORNERS)  # Repeating it changes nothing.
        trail.append(play(agents, DT)[0])
        assert not (agents.arrived[0] or agents.stuck[0])
    assert visits(np.array(trail), 0.15) == [0, 1, 2, 3] * 2 + [0]
    if order == "queue":
        agents.move_to(guard, (9, 9), queue=True)
    else:
        getattr(agents, order)(guard, *{"move_to": [(9, 9)], "steer": [(0, 0)], "follow": [other]}.get(order, []))
    trail = trail_of(agents, 10)
    assert visits(trail[:, 0], 0.15) == [1] * (order == "queue")
    assert np.array_equal(trail[-1], trail[-60])


def test_a_queue_goes_on_past_a_goal_that_is_out_of_reach_and_after_a_target_has_gone():
    costs = np.ones((30, 30))
    costs[:, 27] = 0
    _, agents, _ = stage(costs)
    scout, prey = agents.add([(10, 4), (12, 12)], speed=6)
    agents.follow(scout, prey)
    agents.move_to(scout, (29, 4), queue=True)
    agents.patrol(scout, CORNERS[1:3], queue=True)
    assert np.hypot(*(play(agents, 5)[0] - (12, 12))) < 1 and not agents.arrived[0]
    agents.remove(prey)
    assert visits(trail_of(agents, 15)[:, 0], 1.2) == [0, 1, 2, 1]


def test_one_long_step_carries_out_a_whole_queue():
    _, agents, _ = stage(np.ones((30, 30)))
    scouts = agents.add([(10, 10), (12, 12)], speed=6)
    for corner in CORNERS:
        agents.move_to(scouts, [corner, corner + 2], queue=True)
    agents.step(60)
    assert agents.arrived.all() and agents.positions == pytest.approx(np.array([(4, 4), (6, 6)]), abs=0.01)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("state", ["idle", "holding", "still", "vehicle"])
@pytest.mark.parametrize("seconds", [0.2, 1, 0])
def test_a_push_moves_an_agent_by_its_offset_over_its_time(kind, state, seconds):
    _, agents, _ = stage(np.ones((20, 20)), kind)
    traits = {"still": {"speed": 0}, "vehicle": {"acceleration": 1, "turn_rate": 1}}.get(state, {})
    one = agents.add((5, 5), **traits)
    if state == "holding":
        agents.hold(one)
    agents.push(one, (3, 6), seconds=seconds)
    shares = np.minimum(np.arange(1, 151) * DT / (seconds or DT), 1)
    assert trail_of(agents, 5)[:, 0] == pytest.approx(5 + shares[:, None] * (3, 6))
    assert agents.arrived.all() and agents.headings.tolist() == [0]


@pytest.mark.parametrize("kind", KINDS)
def test_walls_and_others_stop_a_push_and_orders_carry_on(kind):
    _, agents, referee = stage(wall_with((25, 2)), kind)
    walker, sitter, struck, _ = agents.add([(15, 5), (15, 10), (10, 15), (12, 15)], speed=4, team=[0, 0, 0, 1])
    agents.move_to([walker, sitter], [(30, 5), (15, 10)])
    play(agents, DT)
    agents.push([walker, sitter, struck], [(500, 0), (500, 0), (5, 0)], seconds=0.1)
    ends = play(agents, 0.1)
    assert ends[:2, 0] == pytest.approx(19.1, abs=0.01) and ends[2:, 0] == pytest.approx([11.2, 12], abs=0.03)
    referee().run(15)
    assert agents.positions[[0, 1, 3]] == pytest.approx(np.array([(30, 5), (15, 10), (12, 15)]), abs=0.01)


def test_pushes_add_up_and_carry_an_agent_onto_dear_ground():
    _, agents, _ = stage(np.array([[1] * 5 + [50] * 5] * 9))
    one = agents.add((3, 2))
    agents.push([*one, *one], [(1, 0), (3, 0)])
    agents.step(0.1)
    agents.push(one, (0, 3))
    assert play(agents, 1)[0] == pytest.approx((7, 5))


@pytest.mark.parametrize("kind", KINDS)
def test_at_speed_0_an_agent_stays_and_keeps_its_orders(kind):
    _, agents, referee = stage(np.ones((12, 40)), kind)
    stunned, *herd = agents.add([(12, 6), *ranks(2, 4, 5, 5)], speed=4)
    agents.move_to(stunned, (20, 6))
    agents.move_to(stunned, (20, 10), queue=True)
    agents.move_to(herd, (35, 6))
    spot = play(agents, 0.5)[0]
    agents.set_speed(stunned, 0)
    assert (trail_of(agents, 15)[:, 0] == spot).all() and agents.stuck[0] and agents.arrived.tolist() == [0] + [1] * 25
    agents.change(stunned, speed=4)
    referee().run(4)
    assert agents.positions[0] == pytest.approx((20, 10), abs=0.01)


@pytest.mark.parametrize("order", ["move_to", "follow", "steer", "patrol"])
def test_an_order_that_is_given_at_speed_0_waits(order):
    _, agents, _ = stage(np.ones((9, 30)))
    tower, other = agents.add([(2, 4), (25, 4)], speed=[0, 1])
    assert agents.arrived.all()
    getattr(agents, order)(tower, {"follow": other, "steer": (4, 0), "patrol": [(20, 4), (9, 4)]}.get(order, (20, 4)))
    assert play(agents, 2)[0].tolist() == [2, 4] and not agents.arrived[0]
    agents.change(tower, speed=4)
    assert play(agents, 2)[0] == pytest.approx((10, 4), abs=0.3)


def test_a_formation_follows_a_change_of_its_slowest_members_speed():
    _, agents, _ = stage(np.ones((9, 90)))
    ids = agents.add(ranks(2, 3, 2, 2, gap=2), speed=[1, 4, 4, 4])
    agents.move_to(ids, (85, 4), formation=True)
    before = play(agents, 2)
    agents.change(ids[0], speed=3)
    assert play(agents, 10)[:, 0] - before[:, 0] == pytest.approx(30, abs=1.5)


@pytest.mark.parametrize("kind", KINDS)
def test_one_that_grows_or_shrinks_takes_the_door_that_suits_it(kind):
    _, agents, referee = stage(wall_with((3, 1), (22, 4)), kind)
    grower, shrinker, _ = ids = agents.add([(5, 3), (5, 8), (5, 12)], radius=[0.4, 1.2, 0.4], speed=5)
    agents.move_to(ids, [(35, 3), (35, 8), (35, 12)])
    play(agents, 0.3)
    agents.change([grower, shrinker], radius=[1.2, 0.4], mass=2)
    (referee := referee()).run(15)
    assert referee.walked()[0] > 45 > 35 > referee.walked()[1] and agents.ids.tolist() == [0, 1, 2]
    assert agents.positions[:, 1] == pytest.approx([3, 8, 12], abs=0.01) and len(agents.path(grower)) == 0


@pytest.mark.parametrize("other", [Grid(np.ones((30, 41))), NavMesh([(-1, -1), (42, -1), (42, 31), (-1, 31)])])
@pytest.mark.parametrize("kind", PLANES)
def test_one_that_is_cut_off_goes_on_in_another_world_and_can_come_back(kind, other):
    _, agents, _ = stage(wall_with(), kind)
    knight, _ = ids = agents.add([(5, 5), (5, 9)], speed=8)
    agents.move_to(ids, [(35, 5), (35, 9)])
    play(agents, 3)
    agents.change(knight, world=other, team=3, layers=2, heading=1)
    assert agents.teams.tolist() == [3, 0] and agents.headings[0] == pytest.approx(1)
    assert play(agents, 3)[:, 0] == pytest.approx([35, 19], abs=0.2) and agents.stuck.tolist() == [False, True]
    agents.change(ids, world=None)
    agents.move_to(knight, (5, 5))
    assert play(agents, 3)[0, 0] == pytest.approx(21, abs=0.2)
    assert not any(saved["map"] is other for saved in agents.__getstate__()["worlds"])


def test_a_formation_keeps_its_shape_with_some_of_it_on_a_road():
    costs = np.ones((40, 120))
    costs[18:22] = 0.6
    _, agents, _ = stage(costs)
    agents.move_to(agents.add(starts := ranks(3, 15, 10, 10), radius=0.36, speed=3), (110, 19.5), formation=True)
    gains = play(agents, 15)[:, 0] - starts[:, 0]
    assert np.ptp(gains) < 0.8 and gains.min() > 40
