"""A goal with room round it is a set of places."""

import numpy as np
import pytest

from engine.pathing import Grid

from ..oracle import grid_oracle
from .scenes import patchy, rooms, rubble, scatter, sketch
from .trials import TURNS, block, turned_cells, turned_costs
from .validator import Checked


def besiege(costs, starts, goal, within, turn):
    """Send units to a goal on a turned map. Returns the crowd, the ticks taken, and each unit's steps from the goal."""
    crowd, (goal,) = Checked(Grid(turned_costs(costs, turn))), turned_cells([goal], costs, turn)
    crowd.move_to(crowd.add(turned_cells(starts, costs, turn)), goal, within=within)
    return crowd, len(crowd.finish()) - 1, np.abs(crowd.cells - goal).max(axis=1)


def river():
    costs = np.ones((80, 40))
    costs[:70, 20:23] = 0
    return costs


@pytest.mark.parametrize("turn", TURNS)
def test_each_unit_goes_to_its_own_side_of_a_building(turn):
    costs = np.ones((41, 41))
    costs[17:24, 17:24] = 0
    crowd, ticks, _ = besiege(costs, [(20, 2), (20, 38), (2, 20), (38, 20)], (20, 20), 4, turn)
    assert crowd.arrived.all() and ticks == 14


@pytest.mark.parametrize("turn", TURNS)
def test_the_near_bank_will_do(turn):
    crowd, ticks, _ = besiege(river(), [(5, 5)], (23, 5), 8, turn)
    assert crowd.arrived.all() and ticks == 10


@pytest.mark.parametrize("turn", [0, 7])
def test_those_that_the_near_bank_has_no_room_for_take_the_ford(turn):
    crowd, _, apart = besiege(river(), block(0, 2, 3, 10), (23, 8), 5, turn)
    assert crowd.arrived.all() and apart.max() == 5


@pytest.mark.parametrize("turn", [0, 7])
def test_an_army_surrounds_a_castle(turn):
    costs = np.ones((90, 90))
    costs[30:61, 30:61] = 0
    crowd, _, apart = besiege(costs, block(0, 40, 12, 10), (45, 45), 16, turn)
    assert crowd.arrived.all() and (apart == 16).all()


def test_followers_with_no_place_wait_close_by_and_fill_one_that_opens():
    crowd = Checked(Grid(np.ones((30, 30))))
    crowd.hold(crowd.add((20, 15)))
    crowd.follow(crowd.add(block(2, 13, 3, 4)), 0)
    for waiting in (4, 3):
        apart = np.abs(crowd.finish(40)[-1] - (20, 15)).max(axis=1)
        assert np.bincount(apart).tolist() == [1, 8, waiting]
        assert (crowd.arrived == (apart < 2)).all() and (crowd.stuck == (apart == 2)).all()
        crowd.remove(crowd.ids[(crowd.cells == (21, 15)).all(axis=1)])


def test_a_follower_has_not_arrived_once_its_leader_has_stepped_away():
    crowd = Checked(Grid(np.ones((1, 9))))
    follower, leader = crowd.add([(0, 0), (1, 0)])
    crowd.follow(follower, leader)
    crowd.move_to(leader, (8, 0))
    crowd.step()
    assert crowd.cells[:, 0].tolist() == [0, 2] and not crowd.arrived.any()


def test_a_unit_that_only_waits_gives_its_cell_to_one_whose_place_it_is():
    crowd = Checked(sketch("#..#/#..#/...."))
    crowd.move_to(crowd.add([(1, 0), (2, 0)]), (0, 0), within=1)
    assert crowd.finish(9)[-1].tolist() == [[1, 0], [2, 0]]
    crowd.move_to(crowd.add((3, 2)), (3, 0), within=1)
    assert sorted(crowd.finish(20)[-1].tolist()) == [[1, 0], [1, 1], [2, 0]]
    assert crowd.arrived[2] and crowd.stuck.sum() == 1


@pytest.mark.parametrize("speeds", [(2 / 60, 4 / 60), (0.1, 0.2), (0.3, 1)])
def test_a_faster_follower_keeps_its_leaders_pace(speeds):
    crowd, drawn = Checked(Grid(np.ones((5, 200)))), []
    leader, follower = crowd.add([(3, 2), (2, 2)], speeds)
    crowd.move_to(leader, (199, 2))
    crowd.follow(follower, leader)
    for _ in range(300):
        crowd.step()
        drawn.append(crowd.positions()[follower, 0])
    assert (np.diff(drawn[60:]) == 0).mean() < 0.05 and crowd.cells[leader, 0] - crowd.cells[follower, 0] <= 2


@pytest.mark.parametrize("seed", range(120))
def test_no_unit_waits_while_it_could_walk_to_a_free_place(seed):
    rng = np.random.default_rng(seed)
    costs = (rubble(32, 0.2, seed), rooms(32, 8, seed), patchy(32, seed))[seed % 3] * 1.0
    crowd, within = Checked(Grid(costs), seed=seed), int(rng.integers(1, 4))
    goal, *cells = scatter(crowd.grid, 101, seed)
    guards, count = [goal, *cells[60 : rng.integers(60, 100)]], rng.integers(5, 60)
    ids = crowd.add(cells[:count], rng.choice([0.5, 1], count))
    crowd.hold(crowd.add(guards))
    crowd.follow(ids, count, within=within) if seed & 1 else crowd.move_to(ids, goal, within=within)
    for _ in range(2):
        crowd.run(600)
        assert (crowd.run(20) == crowd.cells).all()
        cells, oracle = crowd.cells[: -len(guards)], grid_oracle(costs, blocked=guards)
        is_in_reach = np.abs(cells - goal).max(axis=1) <= within
        assert (crowd.arrived[: len(cells)] == is_in_reach).all()
        zone = set(map(tuple, (block(-within, -within, 2 * within + 1, 2 * within + 1) + goal).tolist()))
        could_walk = oracle.costs_to(zone - set(map(tuple, cells.tolist())))
        assert not any(cell in could_walk for cell in map(tuple, cells[~is_in_reach].tolist()))
        crowd.remove(crowd.ids[: len(cells)][is_in_reach][::2])


@pytest.mark.parametrize("seed", range(12))
def test_attackers_that_hold_as_they_arrive_leave_none_milling(seed):
    crowd = Checked(Grid(rubble(28, 0.15, seed)), seed=seed)
    goal, *cells = scatter(crowd.grid, 61, seed)
    crowd.move_to(crowd.add(cells), goal, within=2)
    for _ in range(60):
        crowd.run(5)
        crowd.hold(crowd.ids[crowd.arrived & (crowd.goals == goal).all(axis=1)])
    assert (crowd.run(50) == crowd.cells).all() and (crowd.arrived | crowd.stuck).all()
