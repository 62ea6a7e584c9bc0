"""Teams and layers, and finding enemies."""

import numpy as np
import pytest

from engine.pathing import Agents, Grid

from .referee import DT
from .scenes import KINDS, play, ranks, stage, wall_with


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_an_army_goes_through_idle_enemies_without_moving_one(kind, seed):
    _, agents, referee = stage(np.ones((30, 50)), kind)
    idle = ranks(22, 9, 3, 6, seed, gap=1 + seed / 3)
    agents.add(idle, team=1, mass=1e-3)
    army = agents.add(ranks(3, 10, 6, 6, seed), speed=4, mass=100)
    agents.move_to(army, (42, 13))
    (referee := referee()).run(40)
    assert (np.array(referee.trail)[:, :18] == idle).all() and agents.positions[18:, 0].min() > 36


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("is_steered", [False, True])
def test_none_is_driven_back_along_a_lane_by_another_team(kind, is_steered):
    _, agents, referee = stage(np.ones((1, 30)), kind)
    (guard,) = agents.add((22, 0), team=1, speed=2, mass=1e-3)
    agents.steer(guard, (-2, 0)) if is_steered else agents.move_to(guard, (1, 0))
    column = agents.add([(x, 0) for x in range(2, 10)], speed=4, mass=100)
    agents.steer(column, (4, 0)) if is_steered else agents.move_to(column, (28, 0))
    referee = referee()
    for _ in range(900):
        referee.step()
    own = np.array(referee.trail)[:, 0, 0]
    assert (own - np.minimum.accumulate(own)).max() < (0.01 if is_steered else 1)  # On its way, it tries to get round.
    assert is_steered or agents.stuck[0]
    agents.remove(column)
    agents.move_to(guard, (1, 0))
    assert play(agents, 15)[0] == pytest.approx((1, 0), abs=0.01)


@pytest.mark.parametrize("kind", KINDS)
def test_an_idle_guard_turns_enemies_to_another_door_and_lets_its_own_team_by(kind):
    _, agents, referee = stage(wall_with((3, 1), (26, 1)), kind)
    agents.add((20, 3), team=1)
    foe, friend = agents.add([(10, 3), (10, 6)], team=[0, 1], speed=4)
    agents.move_to(foe, (30, 3))
    (referee := referee()).run(20)
    assert (np.array(referee.trail)[:, 0] == (20, 3)).all() and referee.walked()[1] > 50
    agents.move_to(friend, (30, 6))
    referee.run(10)
    assert referee.walked()[2] < 25


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("holds", [False, True])
def test_one_that_an_enemy_or_a_guard_shuts_out_is_stuck_until_that_goes(kind, holds):
    _, agents, _ = stage(wall_with((14, 1)), kind)
    guard, foe = agents.add([(20, 14), (10, 14)], team=[1 - holds, 0], speed=4)
    agents.hold([guard] * holds)
    agents.move_to(foe, (30, 14))
    assert play(agents, 40)[0].tolist() == [20, 14] and agents.stuck.tolist() == [False, True]
    agents.move_to(guard, (30, 25))
    assert play(agents, 10)[1] == pytest.approx((30, 14), abs=0.01) and agents.arrived.all()


@pytest.mark.parametrize("kind", KINDS)
def test_a_goal_under_an_enemy_is_met_beside_it(kind):
    _, agents, referee = stage(np.ones((12, 20)), kind)
    _, foe = agents.add([(15, 6), (3, 6)], team=[1, 0], speed=4)
    agents.move_to(foe, (15, 6))
    referee().run(8)
    assert agents.positions[0].tolist() == [15, 6] and np.hypot(*(agents.positions[1] - (15, 6))) < 1


@pytest.mark.parametrize("kind", KINDS)
def test_armies_of_two_teams_pass_each_other(kind):
    _, agents, referee = stage(np.ones((30, 60)), kind)
    for team, (start, goal) in enumerate([(3, 50), (50, 5)]):
        agents.move_to(agents.add(ranks(start, 11, 7, 7, team), speed=4, team=team), (goal, 14))
    referee().run(30)
    assert agents.teams.tolist() == [0] * 49 + [1] * 49


@pytest.mark.parametrize("kind", KINDS)
def test_agents_on_other_layers_change_nothing(kind):
    def run(birds):
        _, agents, _ = stage(wall_with((14, 1), (25, 2)), kind)
        carts = agents.add((8, 12), speed=4, layers=0b101)
        flock = agents.add(np.vstack([(20, 14), ranks(9, 12, 4, 4), (30, 14)])[: 18 * birds], speed=4, layers=2)
        agents.hold(flock[:1])
        agents.move_to(np.append(carts, flock[1:]), (30, 14))
        return np.array([play(agents, DT)[0] for _ in range(450)])

    assert run(birds=True) == pytest.approx(run(birds=False), abs=1e-6)


def test_agents_that_share_a_bit_avoid_each_other_and_those_with_none_avoid_nobody():
    _, agents, _ = stage(np.ones((9, 9)))
    agents.add([(2, 2)] * 2 + [(6, 6)] * 3, layers=[1 << 31 | 1, 1 << 31 | 2, 0, 0, 1])
    ends = play(agents, 3)
    assert np.hypot(*(ends[0] - ends[1])) > 0.76 and (ends[2:] == 6).all()


def test_any_number_of_teams_and_layers_share_a_few_planners():
    _, agents, referee = stage(np.ones((30, 60)))
    ids = agents.add(starts := ranks(2, 2, 10, 10, gap=2), speed=5, team=np.arange(100), layers=2 * np.arange(100) + 1)
    agents.move_to(ids, np.add(starts, (30, 0)))
    referee().run(20)
    assert len(agents.__getstate__()["worlds"]) <= 17


@pytest.mark.parametrize("seed", range(12))
def test_the_nearest_enemy_is_the_one_that_a_look_at_all_finds(seed):
    rng, agents, count = np.random.default_rng(seed), Agents(Grid(np.ones((60, 60)))), [700, 9, 150][seed % 3]
    points = rng.uniform(0, 59, (count, 2)).round(seed % 2 * 9) * rng.choice([1, 0.01], (count, 1), p=[0.8, 0.2])
    teams = rng.integers(0, 2 + seed // 2, count) if seed % 4 else (points[:, 0] > 40).astype(int)
    radii, layers = rng.choice([0.25, 0.5, 2], count), rng.integers(0, 4, count)
    ids = agents.add(points, radius=radii, team=teams, layers=layers % 2)
    agents.remove(ids[:2])
    ids, points, teams, radii, layers = (each[2:] for each in (ids, points, teams, radii, layers % 2))
    gaps = np.sqrt(((points[:, None] - points) ** 2).sum(axis=2)) - (radii[:, None] + radii)
    gaps[teams[:, None] == teams] = np.nan
    for distance in (0, 3, np.inf, rng.uniform(0, 9, len(ids))):
        for mask, is_target in ((None, True), (1, layers > 0)):
            counted = np.where((gaps <= np.reshape(distance, (-1, 1))) & is_target, gaps, np.inf)
            wanted = np.where(counted.min(axis=1) < np.inf, ids[counted.argmin(axis=1)], -1)
            assert agents.nearest_enemy(ids, distance, layers=mask).tolist() == wanted.tolist()
    assert agents.nearest_enemy(ids[[3, 3]], 7).tolist() == [agents.nearest_enemy(ids, 7)[3]] * 2
    assert agents.nearest_enemy([], 1).shape == (0,)
