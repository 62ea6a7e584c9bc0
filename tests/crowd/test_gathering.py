import numpy as np
import pytest

from engine.pathing import FlowField, Grid

from .scenes import KINDS, marching, rubble, scatter, sketch, swamp
from .validator import Checked


@pytest.mark.parametrize("kind", KINDS)
def test_a_group_packs_around_its_goal_and_keeps_still(kind):
    grid = KINDS[kind](rubble(30, 0.1))
    goal, *starts = scatter(grid, 121)
    crowd = marching(grid, starts, goal, speed=np.linspace(0.6, 1, 120))
    x, y = crowd.finish(600)[-1].T
    costs = FlowField(grid, goal).costs
    assert crowd.arrived.all()
    assert costs[y, x].min() == 0
    assert costs[y, x].max() <= np.sort(costs, axis=None)[119] + 1
    assert (crowd.run(30) == crowd.cells).all()
    assert (crowd.goals == goal).all()


def test_a_group_fills_a_dead_end_from_the_back():
    crowd = marching(sketch(".........."), [(0, 0), (1, 0), (2, 0), (3, 0)], (9, 0))
    assert crowd.finish(30)[-1, :, 0].tolist() == [6, 7, 8, 9]


def test_a_group_can_fill_the_whole_map():
    crowd = marching(Grid(np.ones((4, 4))), np.argwhere(np.ones((4, 4))), (1, 1))
    crowd.finish(100)
    assert crowd.arrived.all()


def test_two_groups_settle_side_by_side():
    grid = Grid(np.ones((30, 30)), diagonal="never")
    crowd = marching(grid, scatter(grid, 160), [(14, 15), (16, 15)] * 80)
    assert np.abs(crowd.finish(600)[-1] - 15).sum(axis=1).max() <= 13


def test_a_large_group_on_weighted_ground_all_get_whole_routes_quickly():
    grid = Grid(swamp(150))
    goal, *starts = scatter(grid, 801)
    crowd = marching(grid, starts, goal, budget=29_000)
    crowd.run(15)
    assert np.mean([tuple(goal) in map(tuple, crowd.path(unit)[-1:]) for unit in crowd.ids]) > 0.95


def test_a_stream_that_is_removed_on_arrival_keeps_reaching_the_exit():
    crowd, exits = Checked(Grid(np.ones((7, 20)))), []
    for tick in range(80):
        if tick < 40 and tick % 2 == 0:
            crowd.move_to(crowd.add((0, tick % 7)), (19, 3))
        crowd.step()
        exits += crowd.cells[crowd.arrived].tolist()
        crowd.remove(crowd.ids[crowd.arrived])
    assert len(exits) == 20
    assert np.abs(np.array(exits) - (19, 3)).max() <= 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_whole_group_drains_through_an_exit(kind):
    grid = KINDS[kind](rubble(16, 0.1))
    goal, *starts = scatter(grid, 61)
    crowd = marching(grid, starts, goal)
    crowd.finish(300)
    for _ in range(240):
        crowd.remove(crowd.ids[(crowd.cells == goal).all(axis=1)])
        crowd.step()
    assert len(crowd) == 0


def test_a_group_closes_up_when_the_unit_on_its_goal_is_sent_away():
    crowd = marching(Grid(np.ones((9, 9)), diagonal="never"), [(x, 0) for x in range(6)], (4, 5))
    crowd.finish()
    leaver = (crowd.cells == (4, 5)).all(axis=1)
    crowd.move_to(crowd.ids[leaver], (8, 8))
    assert sorted(np.abs(crowd.finish()[-1][~leaver] - (4, 5)).sum(axis=1)) == [0, 1, 1, 1, 1]
    assert (crowd.run(20) == crowd.cells).all()


def test_a_group_waits_beside_an_empty_goal_that_it_cannot_reach():
    grid = sketch("......")
    crowd = marching(grid, [(0, 0), (1, 0), (2, 0)], (5, 0))
    crowd.finish()
    crowd.remove(2)
    grid.set_cost((5, 0), 0)
    assert crowd.finish()[-1, :, 0].tolist() == [3, 4] and crowd.arrived.all()
    grid.set_cost((5, 0), 1)
    assert crowd.finish()[-1, :, 0].tolist() == [4, 5]


def test_a_group_overflows_a_small_island_onto_the_shore():
    grid = sketch("....#.")
    grid.add_link((3, 0), (5, 0), 1)
    crowd = marching(grid, [(0, 0), (1, 0), (2, 0)], (5, 0))
    assert crowd.finish(30)[-1, :, 0].tolist() == [2, 3, 5]
    assert crowd.arrived.all()


@pytest.mark.parametrize("rows", ["......./###.###", "......./##.####", "......./.######"])
def test_an_idle_unit_steps_aside_and_returns(rows):
    crowd = Checked(sketch(rows))
    walker, _ = crowd.add([(0, 0), (3, 0)])
    crowd.move_to(walker, (6, 0))
    if rows.endswith("/.######"):  # There is nowhere to pass.
        assert crowd.run(40)[:, 0, 0].max() < 6
    else:
        assert crowd.finish(40)[-1].tolist() == [[6, 0], [3, 0]]


def test_an_idle_unit_gives_up_its_cell_to_one_that_is_sent_there():
    crowd = Checked(Grid(np.ones((5, 5))))
    walker, _ = crowd.add([(0, 0), (3, 3)])
    crowd.move_to(walker, (3, 3))
    cells = crowd.finish(20)[-1]
    assert cells[0].tolist() == [3, 3]
    assert np.abs(cells[1] - 3).max() == 1


def test_two_units_ordered_one_after_the_other_change_places():
    crowd = marching(Grid(np.ones((3, 6))), [(0, 1), (5, 1)], [(0, 1), (5, 1)])
    assert crowd.arrived.all()
    crowd.move_to(0, (5, 1))
    crowd.move_to(1, (0, 1))
    assert crowd.finish(20)[-1].tolist() == [[5, 1], [0, 1]]


def test_a_unit_is_not_pushed_onto_ground_that_would_trap_it():
    grid = Grid([[1] * 9, [0, 0, 0, 1e6, 0, 0, 1, 0, 0]], diagonal="never")
    crowd = marching(grid, [(0, 0), (3, 0)], [(8, 0), (3, 0)])
    assert crowd.finish(60)[-1].tolist() == [[8, 0], [3, 0]]
