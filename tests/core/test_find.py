"""`find` gives a cheapest path, by every method, on every kind of grid."""

import numpy as np
import pytest

from engine.pathing import Grid, Pathfinder, Status

from ..worlds import RULES, TERRAINS, Case, random_case, rooms, same, terrain, walled

METHODS = ("auto", "cells", "classic")


def check_queries(case, methods=METHODS, count=12):
    oracle = case.oracle()
    finders = [Pathfinder(case.grid, method=method) for method in methods]
    for prepared in (False, True):
        if prepared:
            case.grid.prepare()
        for _ in range(count):
            start, goal = case.cells(2)
            for finder in finders:
                oracle.check(finder.find(start, goal), start, goal)


@pytest.mark.parametrize("kind", TERRAINS)
@pytest.mark.parametrize("rule", RULES)
def test_every_rule_and_kind_of_cost(rule, kind):
    for seed in range(8):
        check_queries(random_case(seed, shape="plain", kind=kind, rule=rule))


@pytest.mark.parametrize("shape", ["wrapped", "linked", "hex", "linked hex", "linked wrapped"])
def test_other_worlds(shape):
    for seed in range(40):
        check_queries(random_case(seed, shape=shape), count=8)


@pytest.mark.parametrize("diagonal_cost", [1, 2**0.5, 1.9])
@pytest.mark.parametrize("rule", RULES)
def test_long_jumps_past_walls_dear_cells_and_links(rule, diagonal_cost):
    rng = np.random.default_rng(RULES.index(rule))
    costs = np.ones((90, 110))
    costs[rng.random(costs.shape) < 0.004] = 0
    costs[20, 5:80] = costs[30:85, 60] = 0
    costs[50, 30], costs[10, 90] = 9, 0.5
    case = Case(rng, costs, {"diagonal": rule, "diagonal_cost": diagonal_cost})
    for _ in range(RULES.index(rule)):
        case.link()
    jumped, stepped = (Pathfinder(case.grid, method=method).find((0, 0), (100, 80)) for method in ("auto", "cells"))
    assert jumped.stats.expanded < stepped.stats.expanded / 2
    check_queries(case, methods=["auto"], count=15)


def test_regions_of_different_even_costs_still_jump():
    costs = np.ones((40, 41))
    costs[:, 20], costs[:, 21:] = 0, 3
    path = Pathfinder(Grid(costs)).find((21, 0), (21, 39))
    assert (path.cost, path.stats.expanded) == (117, 1)


@pytest.mark.parametrize("rule", ["never", "no_cut"])
def test_landmarks_save_work_in_every_region_of_a_weighted_map(rule):
    rng = np.random.default_rng(1)
    costs = terrain(rng, "patches", 60, 121)
    costs[:, 60] = 0
    grid = Grid(costs, diagonal=rule)
    finder = Pathfinder(grid)
    trips = [((2, 3), (55, 50)), ((118, 57), (65, 5))]
    before = [finder.find(*trip) for trip in trips]
    grid.prepare()
    for trip, plain in zip(trips, before, strict=True):
        path = finder.find(*trip)
        assert path.cost == pytest.approx(plain.cost)
        assert path.stats.expanded < plain.stats.expanded / 2


def test_a_few_links_do_not_blind_the_search():
    grid = Grid(np.ones((200, 200)))
    grid.add_link((0, 199), (199, 0), 0.01, two_way=True)
    finder = Pathfinder(grid, method="cells")
    assert finder.find((80, 100), (120, 100)).stats.expanded < 100
    assert finder.find((3, 199), (196, 0)).cost == pytest.approx(6.01)


def test_a_wrapped_search_heads_for_the_seam():
    path = Pathfinder(Grid(np.ones((200, 200)), wrap="xy")).find((20, 20), (180, 180))
    assert path.cost == pytest.approx(40 * 2**0.5)
    assert path.stats.expanded < 100


@pytest.mark.parametrize("method", METHODS)
def test_earlier_queries_leave_nothing_behind(method):
    rng = np.random.default_rng(3)
    grid = Grid(walled(rng, np.ones((16, 16))))
    cells = rng.integers(16, size=(2, 500, 2))
    fresh = [Pathfinder(grid, method=method).find(start, goal) for start, goal in zip(*cells, strict=True)]
    order = rng.integers(500, size=70_000)
    batch = Pathfinder(grid, method=method).find_many(*cells[:, order], threads=1)
    assert np.array_equal(batch.cells, np.concatenate([fresh[index].cells for index in order]))


@pytest.mark.parametrize("method", METHODS)
def test_the_markers_wrap(method):
    grid = Grid(rooms(24))
    finder = Pathfinder(grid, method=method)
    trips = [((1, 1), (22, 22), [(4, 8)]), ((22, 1), (1, 22), [(16, 4)]), ((9, 9), (2, 20), [(8, 12)])] * 2
    expected = [finder.find(start, goal, blocked=blocked) for start, goal, blocked in trips]
    run = finder._backend._router.ws.run
    run["generation"], run["stamp"] = 2**32 - 1, 2**20 - 1
    for (start, goal, blocked), path in reversed(list(zip(trips, expected, strict=True))):
        assert same(finder.find(start, goal, blocked=blocked), path)
    assert 0 < run["generation"][0] < 100
    assert 0 < run["stamp"][0] < 100


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1, 32_767), (32_767, 1)])
def test_the_dearest_costs_along_the_longest_side(method, shape):
    costs = np.full(shape, 1e7)
    costs.flat[0] = 1e-4
    grid = Grid(costs)
    grid.prepare()
    path = Pathfinder(grid, method=method).find((0, 0), (shape[1] - 1, shape[0] - 1))
    assert (len(path), path.cost) == (32_767, pytest.approx(32_766e7, rel=1e-9))


def test_a_map_of_one_cell():
    grid = Grid([[1]], wrap="xy")
    grid.prepare()
    assert list(Pathfinder(grid).find((0, 0), (0, 0))) == [(0, 0)]
    grid.set_cost((0, 0), 0)
    grid.prepare()
    assert Pathfinder(grid).find((0, 0), (0, 0)).status is Status.START_BLOCKED
    assert grid.nearest_open((0, 0)) is None


def test_a_result_outlives_later_queries_and_edits():
    costs = np.ones((5, 5))
    grid = Grid(costs)
    costs[:] = 0
    finder = Pathfinder(grid)
    path = finder.find((0, 0), (4, 0))
    grid.set_cost((2, 0), 0)
    finder.find((4, 4), (0, 1))
    assert list(path) == [(x, 0) for x in range(5)]
    assert (path.cells.dtype, path[-1], path[:2]) == (np.int32, (4, 0), [(0, 0), (1, 0)])


@pytest.mark.parametrize("method", METHODS)
def test_a_trace_shows_the_search_that_find_runs(method):
    costs = rooms(24)
    costs[:17, 16] = 0
    grid = Grid(costs)
    finder = Pathfinder(grid, method=method)
    trace, limits = finder.trace((1, 1), (22, 14)), []
    assert (trace.now.tolist(), len(trace.later), len(trace.explored), trace.path) == ([[1, 1]], 0, 0, None)
    while not trace.step():
        cells = [tuple(cell) for part in (trace.now, trace.later, trace.explored) for cell in part.tolist()]
        assert len(trace.now) and len(set(cells)) == len(cells)
        limits.append(trace.limit)
    assert limits == sorted(limits) and limits[0] < limits[-1] <= trace.path.cost + 1e-9
    assert same(trace.path, finder.find((1, 1), (22, 14)))
    grid.set_cost((22, 14), 0)
    assert trace.step() and trace.path.status is Status.GOAL_BLOCKED
