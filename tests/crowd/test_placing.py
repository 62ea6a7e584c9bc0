"""Moving units at once."""

import pickle

import numpy as np
import pytest

from engine.pathing import Grid

from .scenes import marching, melee, scatter, sketch, swamp
from .validator import Checked


def field():
    return Grid(np.ones((9, 20)))


def test_a_unit_on_its_way_goes_on_from_its_new_cell():
    crowd = marching(field(), (0, 0), (19, 0), speed=0.2)
    crowd.run(7)
    crowd.place(0, (16, 3))
    assert crowd.positions(0).tolist() == crowd.positions(1).tolist() == [[16, 3]] and not crowd.arrived[0]
    frames = crowd.finish()[:, 0]
    assert frames[1].tolist() == [17, 2] and frames[-1].tolist() == [19, 0]


def test_a_unit_that_is_put_on_its_goal_has_arrived():
    crowd = marching(field(), (0, 0), (19, 0))
    crowd.step()
    crowd.place(0, (19, 0))
    assert crowd.arrived[0] and (crowd.run(3) == (19, 0)).all()


@pytest.mark.parametrize("within", [0, 2])
def test_idle_and_arrived_units_stay_where_they_are_put(within):
    crowd = Checked(field())
    idle, sent = crowd.add([(0, 0), (0, 1)])
    crowd.move_to(sent, (5, 5), within=within)
    crowd.finish()
    crowd.place([idle, sent], cells := [[10, 0], [15, 8]])
    assert (crowd.run(5) == cells).all() and crowd.arrived.all() and crowd.goals.tolist() == cells


def test_a_guard_holds_its_new_cell_and_routes_follow():
    crowd = Checked(sketch("...../.###./....."))
    guard, walker = crowd.add([(2, 0), (0, 0)], speed=0.1)
    crowd.hold(guard)
    crowd.move_to(walker, (4, 0))
    crowd.step()
    assert [2, 2] in crowd.path(walker).tolist()
    crowd.place([guard, walker], [(2, 2), (0, 2)])
    frames = crowd.finish()
    assert (frames[:, guard] == (2, 2)).all() and [2, 0] in frames[:, walker].tolist() and crowd.arrived.all()


@pytest.mark.parametrize("moved", [0, 1], ids=["leader", "follower"])
def test_a_follower_catches_up(moved):
    crowd = Checked(field())
    leader, follower = crowd.add([(0, 0), (1, 0)])
    crowd.follow(follower, leader)
    crowd.finish()
    crowd.place(moved, (19, 8))
    assert not crowd.arrived[follower] and abs(np.diff(crowd.finish()[-1], axis=0)).max() == 1


def test_a_unit_that_was_cut_off_or_built_over_is_freed():
    crowd = marching(grid := sketch("..#..."), [(0, 0), (3, 0)], [(5, 0), (4, 0)])
    grid.set_cost((3, 0), 0)
    crowd.step()
    assert crowd.stuck.all()
    crowd.place([0, 1], [(4, 0), (5, 0)])
    crowd.remove(1)
    assert crowd.finish()[-1].tolist() == [[5, 0]] and crowd.arrived.all()


def test_units_may_change_places_in_one_call():
    crowd = Checked(sketch("..."))
    ids = crowd.add([(0, 0), (1, 0), (2, 0)])
    crowd.place(ids, cells := [[1, 0], [2, 0], [0, 0]])
    assert (crowd.run(3) == cells).all() and crowd.arrived.all()
    with pytest.raises(ValueError, match="unit 2 stands"):
        crowd.add((0, 0))


def test_the_cell_that_a_unit_left_is_free():
    crowd = Checked(sketch("..."))
    crowd.place(crowd.add((0, 0)), (2, 0))
    crowd.place([], (1, 0))
    crowd.add((0, 0))
    assert (crowd.run(2) == [(2, 0), (0, 0)]).all() and crowd.arrived.all()


@pytest.mark.parametrize(
    ("ids", "cells", "error", "message"),
    [
        ([0, 1], [(0, 1), (4, 1)], ValueError, r"\(4, 1\), which is a wall$"),
        ([0, 2], [(0, 1), (3, 1)], ValueError, r"\(3, 1\), which is a wall in its world"),
        ([0, 1], [(0, 1), (2, 0)], ValueError, "where unit 2 stands"),
        ([0, 1], [(0, 1), (0, 1)], ValueError, "two units on"),
        ([0, 1], (0, 1), ValueError, "two units on"),
        ([0, 1, 2], [(0, 1), (1, 1)], ValueError, "3 ids and 2 cells"),
        ([0, 0], [(0, 1), (1, 1)], ValueError, "more than once"),
        (7, (0, 1), ValueError, "no unit with id 7"),
        (0, (5, 0), ValueError, "outside"),
        (0, (0.5, 0), TypeError, "cells"),
    ],
)
def test_a_bad_call_raises_and_changes_nothing(ids, cells, error, message):
    crowd = marching(sketch("...../....#"), [(0, 0), (1, 0)], (4, 0))
    crowd.add((2, 0), world=sketch("...../...#."))
    before = pickle.dumps(crowd)
    with pytest.raises(error, match=message):
        crowd.place(ids, cells)
    assert pickle.dumps(crowd) == before


@pytest.mark.parametrize("seed", range(10))
def test_units_that_are_thrown_about_while_they_are_planned_for_still_arrive(seed):
    crowd, rng = melee(grid := Grid(swamp(50, seed)), 60, speed=3, seed=seed, budget=300), np.random.default_rng(seed)
    for turn in range(30):
        crowd.step()
        taken = set(map(tuple, crowd.cells.tolist()))
        cells = [cell for cell in map(tuple, scatter(grid, 5, 100 + turn).tolist()) if cell not in taken]
        crowd.place(rng.choice(crowd.ids[~crowd.arrived], len(cells), replace=False), cells)
    assert np.array_equal(crowd.finish()[-1], scatter(grid, 60, 2 * seed + 1))
