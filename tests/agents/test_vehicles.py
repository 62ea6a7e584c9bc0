"""Agents with a limit on their acceleration or their turns, and the headings of all."""

import math

import numpy as np
import pytest

from .referee import DT
from .scenes import KINDS, play, ranks, rubble, spots, stage, wall_with
from .trials import Trial

INF = math.inf
VEHICLES = [(INF, 2), (4, INF), (4, 2), (1, 0.7), (20, 6)]  # Acceleration and turn rate


def turns_of(headings):
    return abs(np.angle(np.exp(1j * np.diff(headings, axis=0))))


class HeadingLog:
    """Takes a referee's place in `step`, and notes the headings too."""

    def __init__(self, referee):
        self.referee, self.headings, self._step = referee, [referee.agents.headings], referee.step
        referee.step = self.step

    def step(self, dt=DT):
        self._step(dt)
        self.headings.append(self.referee.agents.headings)

    def velocities(self):
        return np.diff(self.referee.trail, axis=0) @ (1, 1j) / DT

    def slips(self):
        """The velocities with the heading as their real axis."""
        return self.velocities() * np.exp(-1j * np.array(self.headings[1:]))

    def check(self, acceleration, turn_rate):
        assert abs(np.diff(self.velocities(), axis=0, prepend=0)).max() <= acceleration * DT * (1 + 1e-3)
        assert turns_of(self.headings).max() <= turn_rate * DT * (1 + 1e-9)
        if turn_rate < INF:
            assert abs(self.slips().imag).max() < 1e-6 and self.slips().real.min() > -1e-6


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("acceleration", "turn_rate"), VEHICLES)
@pytest.mark.parametrize("goal", [(35, 20), (5, 20), (20.3, 21), (19.9, 20)])
def test_a_vehicle_keeps_its_limits_and_stops_on_its_goal(kind, acceleration, turn_rate, goal):
    _, agents, referee = stage(np.ones((40, 40)), kind)
    agents.move_to(agents.add((20, 20), speed=5, acceleration=acceleration, turn_rate=turn_rate), goal)
    log, far = HeadingLog(referee()), math.dist((20, 20), goal)
    log.referee.run(1.15 * (far / 5 + 5 / acceleration + math.pi / turn_rate) + 2 * DT)
    log.check(acceleration, turn_rate)
    assert agents.positions[0] == pytest.approx(goal, abs=1e-3) and log.referee.walked()[0] < far + 0.6


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("acceleration", "turn_rate"), VEHICLES)
@pytest.mark.parametrize("seed", range(8))
def test_a_lone_vehicle_finds_its_way_through_rubble_as_orders_change(seed, kind, acceleration, turn_rate):
    costs, radius = rubble(seed, count=40), [0.4, 0.9][seed % 2]
    _, agents, referee = stage(costs, kind)
    start, first, goal = spots(costs, 3, radius, seed)
    tank = agents.add(start, radius=radius, speed=6, acceleration=acceleration, turn_rate=turn_rate, heading=seed)
    agents.move_to(tank, first)
    log = HeadingLog(referee())
    for _ in range(60):
        log.step()
    agents.move_to(tank, goal)
    log.referee.run(90)
    log.check(acceleration, turn_rate)
    assert agents.positions[0] == pytest.approx(goal, abs=1e-3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("acceleration", "turn_rate"), VEHICLES[:3])
def test_vehicles_get_through_a_door_in_a_column(kind, acceleration, turn_rate):
    _, agents, referee = stage(wall_with((14, 2)), kind)
    limits = {"acceleration": acceleration, "turn_rate": turn_rate}
    agents.move_to(agents.add(ranks(4, 10, 4, 5, gap=2), radius=0.7, speed=4, **limits), (33, 15))
    log = HeadingLog(referee())
    log.referee.run(45)
    assert agents.positions[:, 0].min() > 25 and turns_of(log.headings).max() <= turn_rate * DT * (1 + 1e-9)
    assert turn_rate == INF or abs(log.slips().imag).sum() < 0.3 * abs(log.slips()).sum()  # As the others jostle it


@pytest.mark.parametrize("seed", [0, 1, 2, *range(40, 60)])
def test_vehicles_all_arrive_in_generated_scenes(seed):
    assert Trial(seed, acceleration=8, turn_rate=3).play() < 8


@pytest.mark.parametrize("order", ["stop", "hold", "steer", "slow"])
def test_a_vehicle_brakes_for_any_order(order):
    _, agents, referee = stage(np.ones((9, 60)))
    agents.move_to(car := agents.add((2, 4), speed=6, acceleration=3, turn_rate=2), (58, 4))
    log = HeadingLog(referee())
    for _ in range(90):
        log.step()
    braked = agents.positions[0, 0]
    {"steer": lambda: agents.steer(car, (0, 0)), "slow": lambda: agents.change(car, speed=1e-3)}.get(
        order, lambda: getattr(agents, order)(car)
    )()
    ends = np.array([play(agents, DT)[0] for _ in range(150)])
    assert abs(np.diff(ends[:, 0], 2)).max() <= 3 * DT * DT * (1 + 1e-6) and (np.diff(ends[:, 0]) >= 0).all()
    assert ends[-1] == pytest.approx((braked + 6, 4), abs=0.15)


def test_a_vehicle_stops_for_a_link_and_is_slowed_by_terrain():
    costs = np.ones((5, 40))
    costs[:, 20], costs[:, 25:] = 0, 2
    _, agents, referee = stage(costs, links=[((15, 2), (22, 2), 1)])
    agents.move_to(agents.add((1, 2), speed=6, acceleration=4, turn_rate=2), (38, 2))
    (referee := referee()).run(12)
    trail = np.array(referee.trail)[:, 0, 0]
    assert trail[trail < 20].max() < 15.1 and np.diff(trail[trail > 30]).max() <= 3 * DT * (1 + 1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_vehicles_march_in_formation_and_keep_up_with_a_leader(kind):
    _, agents, referee = stage(np.ones((30, 90)), kind)
    tanks = agents.add(
        ranks(5, 10, 3, 3, gap=2), radius=0.7, speed=[3, 4, 5] * 3, acceleration=3, turn_rate=1.5, heading=2
    )
    escort = agents.add((5, 22), speed=6, acceleration=5, turn_rate=3)
    agents.move_to(tanks, (80, 14), formation=True)
    agents.follow(escort, tanks[2], within=2)
    (referee := referee()).run(40)
    trail = np.array(referee.trail)
    shapes = trail[:, :9] - trail[:, :9].mean(axis=1, keepdims=True)
    assert abs(shapes - shapes[0])[300:].max() < 0.5
    assert np.linalg.norm(trail[300:, 9] - trail[300:, 2], axis=1).max() < 4.5


def test_a_vehicle_turns_on_the_spot_through_one_long_step():
    _, agents, _ = stage(np.ones((9, 9)))
    agents.steer(agents.add((4, 4), turn_rate=0.5), (-1, 0))
    agents.step(3)
    assert abs(agents.headings[0]) == pytest.approx(1.5, abs=1e-3) and agents.positions.tolist() == [[4, 4]]


def test_headings_start_as_given_and_turn_smoothly_to_the_way_that_each_goes():
    _, agents, referee = stage(wall_with((14, 2)))
    ids = agents.add(ranks(4, 10, 6, 6), speed=4, heading=np.linspace(-3, 3, 36))
    assert agents.headings == pytest.approx(np.linspace(-3, 3, 36))
    agents.move_to(ids, (33, 15))
    log = HeadingLog(referee())
    log.referee.run(40)
    is_brisk = abs(log.velocities()[15:]) > 3
    assert turns_of(log.headings).max() < 0.31 and abs(np.angle(log.slips()[15:][is_brisk])).mean() < 0.2
    assert turns_of(log.headings)[15:].mean() < 0.02 and not turns_of(log.headings)[-10:].any()


@pytest.mark.parametrize("turn_rate", [INF, 1])
def test_a_follower_at_rest_faces_its_target(turn_rate):
    _, agents, _ = stage(np.ones((9, 9)))
    target, archer = agents.add([(4, 7), (4, 4)], turn_rate=turn_rate)
    agents.follow(archer, target, within=5)
    agents.step(10)
    assert agents.headings == pytest.approx([0, math.pi / 2], abs=0.01) and agents.positions[1].tolist() == [4, 4]
