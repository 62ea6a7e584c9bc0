"""Crowds on floors. The validator judges each tick on a plain grid that has the floors far apart."""

import numpy as np
import pytest

from engine.pathing import Crowd, Floors, Grid

from ..crowd.validator import check_tick
from ..worlds import reloaded
from .towers import Tower


class Judged(Crowd):
    """A crowd on floors that has the validator check each of its ticks."""

    def step(self):
        floors, before = self.floors, self.cells
        super().step()
        axis = int(floors.wrap == "x")
        shift = np.eye(2, dtype=int)[axis] * (floors.costs.shape[2 - axis] + 3)
        gaps = [(0, 0), (0, 3 * axis), (0, 3 - 3 * axis)]
        flat = Grid(np.concatenate(np.pad(floors.costs, gaps), 1 - axis), diagonal=floors.diagonal, wrap=floors.wrap)

        def laid(cells):
            return np.array(cells)[..., :2] + np.array(cells)[..., 2:] * shift

        for moves, put in ((floors.links, flat.add_link), (floors.edges, flat.set_edge)):
            for a, b, cost in moves:
                put(laid(a), laid(b), cost)
        check_tick(flat, laid(before), laid(self.cells))

    def finish(self, most=400):
        for _ in range(most):
            self.step()
            if (self.arrived | self.stuck).all():
                return
        raise AssertionError(f"{(~self.arrived).sum()} units are still on their way")


def crowd_on(floors):
    crowd = Judged(floors)
    crowd.floors = floors
    return crowd


def house(wrap=None):
    """Two open floors, with stairs in the middle."""
    floors = Floors(np.ones((2, 12, 12)), wrap=wrap)
    floors.add_link([(5, 5, 0), (6, 5, 0)], [(5, 5, 1), (6, 5, 1)], 1, two_way=True)
    return floors


@pytest.mark.parametrize("seed", range(9))
def test_a_game_with_terrain_edits_and_changing_orders(seed):
    tower = Tower(seed, (None, "y", "x")[seed % 3], (3, 10, 14), walls=0.12)
    crowd, opens = crowd_on(tower.floors), tower.oracle().nodes
    ids = crowd.add([opens[at] for at in tower.rng.choice(len(opens), 18, replace=False)], np.resize([1, 0.7], 18))
    for tick in range(80):
        if tick % 8 == 0:
            tower.edit()
            crowd.move_to(tower.rng.choice(ids[1:], 6, replace=False), tower.cell(), within=tick % 3)
            crowd.follow(ids[0], ids[1 + tick // 8], within=2)
        crowd.step()
        assert (crowd.positions(0.5)[:, 2] == crowd.cells[:, 2]).all()
    oracle = tower.oracle()
    goal = max(oracle.nodes[::10], key=lambda cell: len(oracle.costs_to([cell])))
    crowd.move_to(ids, goal)
    crowd.finish()
    can_get_there = [tuple(cell) in oracle.costs_to([goal]) for cell in crowd.cells.tolist()]
    assert crowd.arrived.tolist() == can_get_there and sum(can_get_there) > 9
    assert (crowd.cells[crowd.arrived, 2] == goal[2]).all() and (crowd.goals == goal).all()


@pytest.mark.parametrize(("wrap", "start", "goal"), [(None, (1, 11, 0), (1, 0, 1)), ("y", (11, 1, 0), (0, 1, 1))])
@pytest.mark.parametrize("within", [3, 10**6])
def test_within_and_follow_need_the_same_floor(wrap, start, goal, within):
    crowd = crowd_on(house(wrap))
    leader, follower, walker = crowd.add([goal, start, np.subtract(start, (1, 1, 0))])
    crowd.follow(follower, leader, within=within)
    crowd.move_to(walker, goal, within=within)
    crowd.step()
    assert crowd.arrived.tolist() == [True, False, False]
    assert crowd.path(walker)[-1, 2] == 1
    crowd.finish()
    assert crowd.arrived.all() and (crowd.cells[:, 2] == 1).all()


@pytest.mark.parametrize("within", [0, 3])
def test_a_group_gathers_on_the_floor_of_a_goal_by_the_stairs(within):
    crowd = crowd_on(house())
    crowd.move_to(crowd.add([(x, y, 0) for x in range(10) for y in range(3)]), (5, 6, 1), within=within)
    crowd.finish()
    assert crowd.arrived.all() and (crowd.cells[:, 2] == 1).all()


def test_a_goal_that_moves_to_the_next_floor_is_a_new_journey():
    floors = Floors(np.ones((2, 60, 3)))
    floors.add_link((0, 0, 0), (0, 0, 1), 1)
    crowd = crowd_on(floors)
    unit = crowd.add((1, 3, 0))
    for goal in ((1, 59, 0), (1, 0, 1)):
        crowd.move_to(unit, goal)
        crowd.step()
    assert crowd.path(unit)[-1].tolist() == [1, 0, 1]


def test_worlds_from_for_costs_and_a_saved_game():
    floors = house()
    floors.add_link((0, 0, 0), (0, 0, 1), 1, kind=1)
    crowd = Crowd(floors)
    ids = [*crowd.add((0, 1, 0)), *crowd.add((1, 0, 0), world=floors.for_costs({1: 0}))]
    crowd.move_to(ids, [(0, 2, 1), (2, 0, 1)])
    crowd.step()
    twin, arrivals = reloaded(crowd), []
    for _ in range(15):
        crowd.step()
        twin.step()
        arrivals.append(crowd.arrived)
        assert np.array_equal(crowd.positions(), twin.positions())
    assert arrivals[3].tolist() == [True, False] and arrivals[-1].all()


def test_a_world_of_another_place_is_refused():
    crowd = Crowd(house())
    with pytest.raises(ValueError, match="a 12x12x2 Floors, but it is a 12x26 Grid"):
        crowd.add((0, 0), world=Grid(np.ones((26, 12))))
    with pytest.raises(ValueError, match=r"two units on \(0, 0, 1\)"):
        crowd.add([(0, 0, 1)] * 2)
    assert crowd.cells.shape == crowd.positions().shape == (0, 3)
