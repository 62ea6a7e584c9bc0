"""Agents on floors. The referee judges them in a plane that has the floors far apart, side by side."""

import math

import numpy as np
import pytest
import shapely

from engine.pathing import Agents, Floors, Grid

from ..agents.referee import DT, Referee, ground_of
from ..worlds import reloaded

_APART = 100


def laid(points):
    points = np.array(points, float)
    return points[..., :2] + points[..., 2:] * (_APART, 0)


class Laid:
    """A view of agents whose positions are laid out in the referee's plane."""

    def __init__(self, agents):
        self._agents = agents

    def __getattr__(self, name):
        return laid(self._agents.positions) if name == "positions" else getattr(self._agents, name)


def ground(floors):
    each = [shapely.affinity.translate(ground_of(costs), z * _APART) for z, costs in enumerate(floors.costs)]
    return shapely.union_all(each)


def referee_of(agents, floors):
    return Referee(Laid(agents), ground(floors), links=[laid(link[:2]) for link in floors.links])


def house(depth=2, side=14):
    """Open floors, with stairs up and stairs down in the middle."""
    floors = Floors(np.ones((depth, side, side)))
    for z in range(depth - 1):
        floors.add_link([(5, 6 + z, z), (9, 6 + z, z + 1)], [(5, 6 + z, z + 1), (9, 6 + z, z)], 1)
    return floors


@pytest.mark.parametrize("seed", range(12))
def test_a_game_with_terrain_edits_and_changing_orders(seed):
    rng, floors = np.random.default_rng(seed), house(3)
    floors.set_region((0, 0, 0), rng.choice([1, 2], (3, 7, 7)).repeat(2, 1).repeat(2, 2))
    agents, pillars = Agents(floors, seed=seed), [(x, y, z) for x in (2, 11) for y in (3, 10) for z in range(3)]
    starts = [(x, y, z) for x in (4, 6, 8) for y in (0.2, 12.8) for z in range(3)]
    ids = agents.add(starts, radius=np.resize([0.3, 0.45, 0.3, 0.6], len(starts)), speed=4)
    referee = referee_of(agents, floors)
    for turn in range(12):
        goal, some = (*rng.uniform(-2, 15, 2), rng.integers(3)), rng.choice(ids[2:], 6, replace=False)
        agents.move_to(some, goal, within=turn % 3 * 1.5, formation=turn % 6 == 0)
        agents.follow(ids[:2], some[0], within=turn % 2 * 3)
        pillar = pillars[rng.integers(len(pillars))]
        if not len(agents.near(pillar, 1.5)):
            floors.set_cost(pillar, rng.choice([0, 0, 1]))
            referee.use(ground(floors))
        for _ in range(40):
            referee.step()
    agents.move_to(ids, (7, 11, seed % 3))
    referee.run(60)
    assert (agents.positions[:, 2] == seed % 3).all()


@pytest.mark.parametrize("within", [0, 4, 1e9])
@pytest.mark.parametrize("order", ["move_to", "follow"])
def test_a_range_keeps_to_its_floor(order, within):
    agents = Agents(floors := house())
    leader, *others = agents.add([(2, 0, 1), (1, 13, 0), (2, 13, 0), (3, 13, 0)], speed=4)
    getattr(agents, order)(others, leader if order == "follow" else (3.5, 0, 1), within=within)
    referee_of(agents, floors).run(30)
    assert (agents.positions[:, 2] == 1).all()


def test_followers_go_after_a_leader_that_takes_the_stairs():
    agents = Agents(floors := house(3))
    leader, *others = agents.add([(2, 12, 0), (1, 13, 0), (2, 13, 0), (3, 13, 0)], speed=[3, 4, 4, 4])
    agents.follow(others, leader, within=1)
    referee = referee_of(agents, floors)
    for goal in ((1, 0, 2), (1, 13, 1)):
        agents.move_to(leader, goal)
        referee.run(40)
        assert (agents.positions[:, 2] == goal[2]).all() and len(agents.near(goal, 1.82)) == 4


@pytest.mark.parametrize("goal", [(5, 7, 1), (7, 0, 1)])
def test_a_group_gathers_on_its_goals_floor(goal):
    agents = Agents(floors := house())
    agents.move_to(agents.add([(x, y, 0) for x in range(2, 12) for y in (11, 12, 13)], speed=4), goal)
    referee_of(agents, floors).run(90)
    assert (agents.positions[:, 2] == 1).all()


@pytest.mark.parametrize("within", [0, 2.5])
def test_places_round_a_building_by_the_edge_are_on_its_floor(within):
    agents = Agents(floors := house())
    floors.set_region((5, 0, 1), np.zeros((2, 3)))
    agents.move_to(agents.add([(x, 13, 0) for x in range(4, 9)], speed=4), (6, 0, 1), within=within)
    referee_of(agents, floors).run(40)
    assert (agents.positions[:, 2] == 1).all() and len(agents.near((6, 0, 1), 4)) == 5


def test_two_that_walk_abreast_on_different_floors_take_no_notice_of_each_other():
    agents, starts = Agents(Floors(np.ones((2, 12, 60)))), np.array([(3, 9.3, 0), (3, 1.7, 1)])
    agents.move_to(agents.add(starts, radius=2, speed=8), np.add(starts, (50, 0, 0)))
    for _ in range(200):
        agents.step(DT)
        assert np.allclose(agents.positions[:, 1:], starts[:, 1:])
    assert agents.arrived.all()


@pytest.mark.parametrize("seed", range(6))
def test_near_and_nearest_enemy_look_on_one_floor(seed):
    rng, agents = np.random.default_rng(seed), Agents(Floors(np.ones((5, 4, 20))))
    points = np.column_stack([rng.uniform(-0.5, (19.5, 3.5), (60, 2)), rng.choice([0, 1, 1, 2, 4], 60)])
    teams = rng.integers(3, size=60) * (points[:, 2] != 2)
    ids, gaps = agents.add(points, team=teams), np.linalg.norm(points[:, None] - points, axis=2)
    gaps[points[:, None, 2] != points[:, 2]] = math.nan
    assert np.allclose(agents.positions, points)
    for distance in (1.5, math.inf):
        assert agents.near(points[0], distance).tolist() == ids[gaps[0] <= distance].tolist()
        rims = np.where((teams[:, None] != teams) & (gaps - 0.8 <= distance), gaps, math.inf)
        wanted = np.where(rims.min(axis=1) < math.inf, rims.argmin(axis=1), -1)
        for some in (ids, ids[:2]):
            assert agents.nearest_enemy(some, distance).tolist() == wanted[some].tolist()


def test_a_goal_off_its_floor_is_brought_to_the_edge():
    agents = Agents(floors := house(3))
    agents.move_to(agents.add([(2, 5, 1), (11, 5, 1)], speed=4), [(2, -6, 1), (11, 20, 1)])
    referee_of(agents, floors).run(10)
    assert np.allclose(agents.positions, [(2, -0.1, 1), (11, 13.1, 1)], atol=0.02)


@pytest.mark.parametrize("within", [0, 30])
@pytest.mark.parametrize("cost", [0, 1])
def test_with_no_way_to_a_floor_an_agent_waits_below_its_goal(within, cost):
    floors = Floors(np.ones((2, 8, 8)))
    floors.set_region((0, 0, 1), np.full((8, 8), cost))
    agents = Agents(floors)
    agents.move_to(agents.add((1, 6, 0), speed=4), (5.25, 1.25, 1), within=within)
    agents.step(5)
    assert np.allclose(agents.positions, [(5.25, 1.25, 0)]) and agents.stuck.all()
    floors.set_region((0, 0, 1), np.ones((8, 8)))
    floors.add_link((0, 0, 0), (0, 0, 1), 1)
    agents.step(8)
    assert agents.positions[0, 2] == 1 and agents.arrived.all()


def test_those_that_are_built_over_or_piled_up_stay_on_their_floor():
    agents = Agents(floors := Floors(np.ones((3, 8, 8))))
    agents.add([(2, -0.5, 1), (5, 7.5, 1)] * 12)
    floors.set_region((0, 0, 1), np.zeros((8, 8)))
    agents.step(5)
    assert (agents.positions[:, 2] == 1).all() and agents.stuck.all()
    floors.set_region((0, 0, 1), np.ones((8, 8)))
    agents.step(20)
    assert (agents.positions[:, 2] == 1).all() and not agents.stuck.any()


def test_a_formation_from_two_floors_has_its_shape_as_seen_from_above():
    agents, starts = Agents(floors := house(3)), np.array([(2, 1, 0), (4, 1, 0), (2, 3, 1), (4, 3, 1)])
    agents.move_to(agents.add(starts, speed=4), (10, 11, 2), formation=True)
    referee_of(agents, floors).run(40)
    assert np.allclose(agents.positions, [(9, 10, 2), (11, 10, 2), (9, 12, 2), (11, 12, 2)], atol=0.2)


def test_patrols_paths_other_worlds_and_a_saved_game():
    floors = house()
    floors.add_link((0, 0, 0), (0, 0, 1), 1, two_way=True, kind=1)
    agents = Agents(floors)
    ids = [*agents.add((1, 1, 0), speed=4), *agents.add((2, 1, 0), speed=4, world=floors.for_costs({1: 0}))]
    agents.patrol(ids[0], [(1, 3, 1), (1, 3, 0)])
    agents.patrol(ids[1], [(3, 1, 1)])
    agents.step(DT)
    assert agents.path(ids[1]).tolist() == [[5, 6, 0], [5, 6, 1], [3, 1, 1]]
    twin, visits = reloaded(agents), []
    for _ in range(200):
        agents.step(DT)
        twin.step(DT)
        visits.append(agents.positions[0, 2])
    assert np.array_equal(agents.positions, twin.positions) and np.count_nonzero(np.diff(visits)) > 2
    assert np.allclose(agents.positions[1], (3, 1, 1))


@pytest.mark.parametrize("vector", [(0, 2), (0, 2, 0), [(0, 2, 7)]])
def test_velocities_and_offsets_have_two_numbers_or_three(vector):
    agents = Agents(house())
    steered, pushed = agents.add([(1, 1, 0), (3, 3, 0)], speed=2)
    agents.place(pushed, (3, 1, 1))
    agents.steer(steered, vector)
    agents.push(pushed, vector)
    agents.step(1)
    assert np.allclose(agents.positions, [(1, 3, 0), (3, 3, 1)])
    assert np.allclose(agents.velocities, [(0, 2, 0), (0, 0, 0)])
    agents.step(20)
    assert np.allclose(agents.positions[0], (1, 13.1, 0), atol=0.01)


@pytest.mark.parametrize(
    ("misuse", "error", "words"),
    [
        (lambda agents: agents.add((1, 1)), ValueError, r"points must be an \(x, y, z\) point"),
        (lambda agents: agents.add("abc"), TypeError, r"points must be an \(x, y, z\) point"),
        (lambda agents: agents.add((1, 14, 0)), ValueError, "off the 14x14x2 map"),
        (lambda agents: agents.place(0, (1, -0.6, 1)), ValueError, "off the 14x14x2 map"),
        (lambda agents: agents.add((1, 1, 0), radius=8), ValueError, "does not fit"),
        (lambda agents: agents.move_to(0, (1, 1, 0.5)), ValueError, "z must be the number of a floor, from 0 to 1"),
        (lambda agents: agents.patrol(0, [(1, 1, 0), (1, 1, 2)]), ValueError, "z must be the number of a floor"),
        (lambda agents: agents.move_to(0, (1, math.nan, 0)), ValueError, "not NaN"),
        (lambda agents: agents.near([(1, 1, 0)] * 2, 1), TypeError, "must be one"),
        (lambda agents: agents.steer(0, (1, 1, 0, 0)), ValueError, "two or three numbers"),
        (lambda agents: agents.add((1, 1, 0), world=house(3)), ValueError, "world must be a 14x14x2 Floors"),
        (lambda agents: agents.change(0, world=Grid(np.ones((30, 14)))), ValueError, "world must be a 14x14x2 Floors"),
        (lambda agents: Agents(Grid([[1]])).add((0, 0), world=house()), ValueError, "must be a Grid or a NavMesh"),
        (lambda agents: Agents(Floors([[[1]]], wrap="y")), ValueError, "wraps"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(misuse, error, words):
    agents = Agents(house())
    agents.add((3, 3, 1))
    with pytest.raises(error, match=words):
        misuse(agents)
    agents.step(0.2)
    assert agents.positions.tolist() == [[3, 3, 1]] and agents.arrived.all()


def test_followers_on_their_way_to_places_notice_that_the_leader_has_left_the_floor():
    floors = Floors(np.ones((2, 12, 30)))
    floors.add_link((20, 1, 0), (20, 1, 1), 1)
    for ticks in range(10, 30):
        agents = Agents(floors)
        leader, *others = agents.add([(12, 1, 0), *((x, 7, 0) for x in range(4, 12))], speed=[2, *[4] * 8])
        agents.steer(leader, (1, 0))
        agents.follow(others, leader, within=4)
        agents.step(ticks / 10)
        agents.place(leader, (12, 6, 1))
        agents.stop(leader)
        agents.step(25)
        assert (agents.positions[:, 2] == 1).all(), ticks
