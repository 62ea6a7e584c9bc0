import numpy as np
import pytest

from engine.pathing import Grid

from .scenes import marching, rubble, scatter, sketch, swamp
from .validator import Checked


def test_a_new_wall_reroutes_only_the_unit_that_it_blocks():
    grid = Grid(np.ones((12, 30)))
    crowd = marching(grid, [(0, 1), (0, 10)], [(29, 1), (29, 8)])
    crowd.step()
    untouched = crowd.path(1)
    grid.set_region((15, 0), np.zeros((3, 1)))
    crowd.step()
    assert grid.is_clear(crowd.path(0))
    assert np.array_equal(crowd.path(1), untouched[1:])
    crowd.finish(40)
    assert crowd.arrived.all()


def test_a_unit_goes_round_ground_that_has_become_dear():
    grid = Grid(np.ones((3, 20)), diagonal="never")
    crowd = marching(grid, (0, 1), (19, 1))
    crowd.step()
    grid.set_cost((10, 1), 9)
    assert len(crowd.finish()) - 1 == 20


@pytest.mark.parametrize(
    "opening", [lambda grid: grid.set_cost((3, 1), 1), lambda grid: grid.add_link((3, 0), (3, 2), 2)]
)
def test_a_unit_takes_a_shortcut_that_opens(opening):
    grid = sketch("/".join(["." * 20, "#" * 19 + ".", "." * 20]))
    crowd = marching(grid, (0, 0), (0, 2))
    crowd.step()
    opening(grid)
    assert len(crowd.finish()) - 1 == 7


def test_a_unit_whose_link_is_removed_walks():
    grid = Grid(np.ones((1, 20)))
    grid.add_link((3, 0), (18, 0), 1)
    crowd = marching(grid, (0, 0), (19, 0))
    crowd.step()
    grid.remove_link((3, 0), (18, 0))
    assert len(crowd.finish()) - 1 == 18


@pytest.mark.parametrize("wall", [(1, 0), (3, 0), (5, 0)], ids=["built over", "walled in", "goal built over"])
def test_a_stuck_unit_says_so_harms_nobody_and_goes_on_when_freed(wall):
    grid = sketch("....../######/......")
    crowd = marching(grid, [(0, 0), (0, 2)], [(5, 0), (5, 2)])
    crowd.step()
    grid.set_cost(wall, 0)
    assert crowd.run(4)[-1].tolist() == [[1, 0], [5, 2]]
    assert (crowd.stuck.tolist(), crowd.arrived.tolist()) == ([True, False], [False, True])
    grid.set_cost(wall, 1)
    crowd.finish(4)
    assert crowd.arrived.all()
    assert not crowd.stuck.any()


def test_an_idle_unit_that_is_built_over_is_stuck_until_the_wall_goes():
    grid = sketch("...")
    crowd = Checked(grid)
    crowd.add((1, 0))
    for cost, is_stuck in ((0, True), (1, False)):
        grid.set_cost((1, 0), cost)
        crowd.step()
        assert (crowd.stuck[0], crowd.arrived[0]) == (is_stuck, not is_stuck)


def test_a_stuck_unit_still_makes_way():
    crowd = marching(sketch(".....#./##.####"), [(0, 0), (2, 0)], [(4, 0), (6, 0)])
    crowd.finish(10)
    assert (crowd.arrived.tolist(), crowd.stuck.tolist()) == ([True, False], [False, True])


def test_a_one_way_link_leads_only_one_way():
    grid = sketch("..#..")
    grid.add_link((1, 0), (3, 0), 1)
    crowd = marching(grid, [(0, 0), (4, 0)], [(3, 0), (0, 0)])
    crowd.finish(10)
    assert (crowd.arrived.tolist(), crowd.stuck.tolist()) == ([True, False], [False, True])


def test_a_sized_crowd_follows_the_edits_of_the_whole_grid():
    grid = sketch("..#../...../...../..#..")
    crowd = marching(grid.for_size(2), (0, 0), (3, 0))
    grid.set_cost((2, 1), 0)
    crowd.step()
    assert crowd.stuck.all()


def test_an_edit_in_every_tick_does_not_starve_a_long_search():
    costs = np.ones((600, 600))
    costs[::2, ::3] = 2
    costs[:-1, 300] = 0
    grid = Grid(costs)
    crowd = marching(grid, (299, 0), (301, 0), budget=150_000)
    for tick in range(6):
        grid.set_cost((0, 0), 1 + tick)
        crowd.step()
    assert len(crowd.path(0)) > 1000


@pytest.mark.parametrize("costs", [rubble(20, 0.1), swamp(20)], ids=["even", "weighted"])
@pytest.mark.parametrize("diagonal", ["never", "no_cut", "always"])
def test_all_arrive_once_a_storm_of_edits_is_undone(costs, diagonal):
    rng, grid = np.random.default_rng(0), Grid(costs, diagonal=diagonal)
    crowd = marching(grid, scatter(grid, 60), scatter(grid, 30, seed=1).repeat(2, axis=0))
    for _ in range(60):
        grid.set_region(rng.integers(0, 19, 2), rng.choice([0, 1, 4], (2, 2)))
        crowd.step()
    grid.set_region((0, 0), np.maximum(costs, 1))
    crowd.finish(400)
    assert crowd.arrived.all()
