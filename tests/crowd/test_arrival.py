import itertools

import numpy as np
import pytest

from engine.pathing import Grid, Pathfinder, load_map, load_scenarios
from scripts.bench.suites.crowd import PYPIBT

from .scenes import KINDS, marching, melee, rooms, rubble, scatter, sketch, swamp, warehouse
from .validator import move_cost


def assert_all_on_their_goals(crowd):
    assert crowd.arrived.all()
    assert np.array_equal(crowd.cells, crowd.goals)


def test_one_unit_waits_in_the_bay_of_a_corridor():
    crowd = marching(sketch("...../##.##"), [(0, 0), (4, 0)], [(4, 0), (0, 0)])
    frames = crowd.finish(8)
    assert_all_on_their_goals(crowd)
    assert (frames == (2, 1)).all(axis=2).any(axis=0).sum() == 1


@pytest.mark.parametrize("speeds", [1, (1, 0.3, 0.7, 0.45)])
@pytest.mark.parametrize("diagonal", ["never", "no_cut"])
def test_units_reverse_their_order_in_a_dead_end(diagonal, speeds):
    cells = [(x, 1) for x in range(5, 9)]
    crowd = marching(sketch("...######/........./...######", diagonal), cells, cells[::-1], speeds)
    crowd.finish(600)
    assert_all_on_their_goals(crowd)


def test_units_that_cannot_pass_just_wait():
    crowd = marching(sketch("......"), [(0, 0), (5, 0)], [(5, 0), (0, 0)])
    frames = crowd.run(100)
    assert (frames[:, 0, 0] < frames[:, 1, 0]).all()


@pytest.mark.parametrize("ground", [lambda: rubble(24, 0.15), lambda: swamp(24)], ids=["even", "weighted"])
@pytest.mark.parametrize("kind", KINDS)
def test_all_arrive_on_every_kind_of_grid(kind, ground):
    crowd = melee(KINDS[kind](ground()), 90, speed=np.linspace(0.5, 1.5, 90))
    crowd.finish()
    assert_all_on_their_goals(crowd)


@pytest.mark.parametrize("ground", [lambda: rubble(40, 0.1), lambda: swamp(40)], ids=["even", "weighted"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_unit_on_its_own_takes_a_cheapest_path(kind, ground):
    grid = KINDS[kind](ground())
    for start, goal in scatter(grid, 8).reshape(4, 2, 2):
        cells = list(map(tuple, marching(grid, start, goal).finish()[:, 0].tolist()))
        cost = sum(move_cost(grid, {}, a, b) for a, b in itertools.pairwise(cells) if a != b)
        assert cost == pytest.approx(Pathfinder(grid).find(start, goal).cost)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("ground", "count"),
    [(rubble(32, 0.2), 200), (rubble(32, 0.1), 400), (rooms(32, 4), 120), (warehouse(80, 31), 200)],
    ids=["dead ends", "dense", "rooms", "aisles"],
)
def test_all_arrive_in_tight_places(ground, count, seed):
    crowd = melee(Grid(ground, diagonal="never"), count, seed=seed)
    crowd.finish()
    assert_all_on_their_goals(crowd)


def delay_on(data_dir, name, count):
    grid = load_map(data_dir / "mapf" / f"{name}.map", diagonal="never")
    rows = load_scenarios(data_dir / "mapf" / f"{name}-random-1.scen")
    starts, goals = rows.starts[:count], rows.goals[:count]
    frames = marching(grid, starts, goals).finish()
    assert np.array_equal(frames[-1], goals)
    return (frames != goals).any(axis=2).sum() / Pathfinder(grid).find_many(starts, goals).costs.sum()


@pytest.mark.slow
def test_benchmark_agents_arrive_sooner_than_with_pypibt(data_dir):
    delays = [(delay_on(data_dir, name, count), theirs) for name, (count, theirs) in PYPIBT.items()]
    ratios = [ours / theirs for ours, theirs in delays if theirs]
    assert np.prod(ratios) < 1 and max(ratios) < 1.05


def test_a_solid_formation_reforms_in_another_order():
    block = np.argwhere(np.ones((8, 8))) + 3
    crowd = marching(Grid(np.ones((14, 30))), block, np.random.default_rng(0).permutation(block) + np.array((16, 0)))
    crowd.finish(300)
    assert_all_on_their_goals(crowd)


def test_a_chain_of_thousands_is_pushed_in_one_tick():
    cells = np.column_stack([np.arange(5000), np.zeros(5000, int)])
    crowd = marching(Grid(np.ones((1, 5001))), cells, cells + np.array((1, 0)))
    assert len(crowd.finish(3)) <= 3


def test_opposite_streams_share_a_portal():
    grid = sketch("....#..../....#..../....#....")
    grid.add_link((2, 1), (6, 1), 1, two_way=True)
    cells = [(x, y) for x in (0, 8) for y in range(3)]
    crowd = marching(grid, cells, cells[::-1])
    crowd.finish(100)
    assert_all_on_their_goals(crowd)


def test_a_queue_at_one_door_overflows_to_another():
    costs = np.ones((90, 120))
    costs[:, 60] = 0
    costs[10, 60] = costs[60:, 60] = 1
    starts = np.argwhere(np.ones((20, 20)))
    frames = marching(Grid(costs), starts, starts + np.array((100, 0))).finish(450)
    assert (frames[frames[..., 0] == 60][:, 1] >= 60).sum() > 50


def test_all_of_a_large_army_set_off_at_once_and_are_soon_given_routes():
    grid = Grid(swamp(200))
    starts = scatter(grid, 1500)
    crowd = melee(grid, 1500, budget=32_500)
    assert (crowd.run(1)[-1] != starts).any(axis=1).mean() > 0.4
    assert sum(len(crowd.path(unit)) > 8 for unit in crowd.ids) < 750, "planning is spread over ticks"
    crowd.run(40)
    assert sum(len(crowd.path(unit)) > 8 for unit in crowd.ids) > 1200
