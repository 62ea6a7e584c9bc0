"""Every route through the hierarchy, against SciPy and under edits."""

import math

import numpy as np
import pytest

from engine.pathing import Graph, Grid, Pathfinder, PathQueue, Status

from ..oracle import graph_oracle, grid_oracle
from ..release.maps import Sized
from ..worlds import RULES, Case, random_case, same, terrain, walled

pytestmark = pytest.mark.usefixtures("either_way")


def check_queries(finder, oracle, starts, goals):
    batch, matrix = finder.find_many(starts, goals), finder.distances(starts, goals)
    for row, (start, goal) in enumerate(zip(starts, goals, strict=True)):
        path, costs = finder.find(start, goal), oracle.costs_from(start)
        oracle.check(path, start, goal)
        assert len(set(path)) == len(path) and same(path, batch[row])
        assert matrix[row] == pytest.approx([costs.get(target, math.inf) for target in goals], rel=1e-8)
    assert np.array_equal(finder.find_many(starts, goals, paths=False).costs, batch.costs)


@pytest.mark.parametrize("seed", range(64))
def test_paths_batches_and_distances_stay_exact_under_edits(seed):
    case = random_case(seed, side=26)
    case.grid.prepare(hierarchy=True)
    finder = Pathfinder(case.grid)
    for _ in range(8):
        check_queries(finder, case.oracle(), case.cells(6), case.cells(6))
        for _ in range(case.rng.choice([1, 1, 3, 60])):
            case.link() if seed % 3 == 0 and case.rng.random() < 0.2 else case.edit()


@pytest.mark.parametrize("rule", RULES)
def test_a_map_that_is_dug_out_of_solid_rock_and_filled_in_again(rule):
    case = Case(np.random.default_rng(1), np.zeros((22, 22)), {"diagonal": rule}, "patches")
    case.grid.prepare(hierarchy=True)
    finder, cells = Pathfinder(case.grid), case.rng.permutation(np.argwhere(case.costs == 0)).tolist()
    for turn, cell in enumerate(cells + cells):
        case.paste(cell, np.array([[1 + turn % 3 if turn < len(cells) else 0]]))
        finder.find(cell, cells[0])
        if turn % 60 == 0:
            check_queries(finder, case.oracle(), case.cells(4), case.cells(4))


@pytest.mark.parametrize("seed", range(24))
def test_options_and_queues(seed):
    case = random_case(seed, side=24)
    case.grid.prepare(hierarchy=True)
    finder, plain, queue = Pathfinder(case.grid), Pathfinder(case.grid, method="cells"), PathQueue(case.grid)
    for _ in range(12):
        case.edit()
        (start, goal), blocked, goals = case.cells(2), case.cells(5), case.cells(case.rng.choice([2, 30]))
        oracle, cost = case.oracle(blocked, start), plain.find(start, goal).cost
        assert finder.find(start, goal, blocked=blocked).cost == pytest.approx(oracle.cost(start, goal), rel=1e-8)
        nearest = finder.find_nearest(start, goals, blocked=blocked)
        assert nearest.cost == pytest.approx(min(oracle.cost(start, each) for each in goals), rel=1e-8)
        oracle.check_steps(nearest) if nearest else None
        for limit in (cost, cost * (1 - 1e-7), cost / 2, None):
            for options in ({"max_cost": limit}, {"max_cost": limit, "partial": True, "blocked": blocked}):
                path, expected = finder.find(start, goal, **options), plain.find(start, goal, **options)
                gaps = [[case.gap(end, goal) for end in each[-1:]] for each in (path, expected)]
                assert (path.status, gaps[0]) == (expected.status, pytest.approx(gaps[1]))
                assert path.cost == pytest.approx(expected.cost, rel=1e-8)
                assert same(path, finder.find_many(start, goal, **options)[0])
                ticket = queue.request(start, goal, **options)
                while not ticket.done:
                    queue.update(expansions=7)
                assert same(ticket.path, path)


@pytest.mark.parametrize("seed", range(8))
def test_big_units(seed):
    case = random_case(seed, side=24, shape=["plain", "linked wrapped"][seed % 2])
    sized = Sized(case, 2)
    sized.grid.prepare(hierarchy=True)
    for _ in range(6):
        case.edit()
        check_queries(Pathfinder(sized.grid), sized.oracle(), case.cells(6), case.cells(6))


@pytest.mark.parametrize("seed", range(36))
def test_graphs(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.choice([1, 9, 150, 400]))
    tails = rng.integers(size, size=3 * size)
    edges = np.column_stack([tails, (tails + rng.choice([0, 1, 2, 19, 20, -21, size // 3], len(tails))) % size])
    costs = [
        rng.integers(0, 4, len(edges)),
        10 ** rng.uniform(-9, 15, len(edges)),
        rng.choice([0, 0.3, np.inf], len(edges)),
    ]
    positions = [None, rng.random((size, 2)), rng.random((size, 3))][seed // 3 % 3]
    graph = Graph(edges, costs[seed % 3], directed=seed % 2, positions=positions, size=size)
    graph.prepare(hierarchy=True)
    oracle = graph_oracle(size, edges, costs[seed % 3], directed=seed % 2)
    check_queries(Pathfinder(graph), oracle, *rng.integers(size, size=(2, 15)).tolist())


@pytest.mark.parametrize(
    "edges", [[(0, n) for n in range(300)], np.argwhere(np.ones((120, 120)))], ids=["star", "clique"]
)
def test_graphs_with_no_good_cut(edges):
    costs = np.random.default_rng(0).integers(1, 50, len(edges))
    graph = Graph(edges, costs)
    graph.prepare(hierarchy=True)
    check_queries(Pathfinder(graph), graph_oracle(len(graph.nodes), edges, costs), [0, 5, 119], [77, 0, 3])


@pytest.mark.parametrize("costs", [(1e-4, 1e7), (1e7, 1e-4), (1, 1e7), (1, math.pi), (0.1, 0.7), (1, 1e-4)])
def test_a_cost_that_the_tree_was_not_built_for(costs):
    """A wall of the second cost is laid across a map of the first, so that routes must pay both."""
    table = np.full((30, 30), costs[0], float)
    grid = Grid(table)
    grid.prepare(hierarchy=True)
    table[:, 15] = costs[1]
    grid.set_region((15, 0), table[:, 15:16])
    for _ in range(2):
        check_queries(Pathfinder(grid), grid_oracle(table), [(0, 0), (29, 3), (15, 0)], [(29, 29), (16, 20), (15, 29)])
        grid.prepare(hierarchy=True)


def test_a_route_that_is_longer_than_any_buffer():
    costs = np.full((121, 121), 2.0)
    costs[1::4, :-1] = costs[3::4, 1:] = 0
    costs[::4, ::3] = 3
    grid = Grid(costs, diagonal="never")
    expected = Pathfinder(grid).find((0, 0), (120, 120))
    grid.prepare(hierarchy=True)
    batch = Pathfinder(grid).find_many([(0, 0), (5, 0), (0, 0)], [(120, 120), (90, 0), (120, 120)])
    assert len(expected) > 7000 and batch[1].status is Status.FOUND and batch[1][::85] == [(5, 0), (90, 0)]
    assert all(same(path, expected) for path in (Pathfinder(grid).find((0, 0), (120, 120)), batch[0], batch[2]))


@pytest.mark.parametrize("kind", ["patches", "noise", "wide"])
def test_a_map_with_wide_separators(kind):
    rng = np.random.default_rng(3)
    case = Case(rng, walled(rng, terrain(rng, kind, 70, 90)), {}, kind)
    case.grid.prepare(hierarchy=True)
    for _ in range(3):
        check_queries(Pathfinder(case.grid), case.oracle(), case.cells(20), case.cells(20))
        for _ in range(20):
            case.edit()


def test_a_map_of_one_leaf_prices_a_new_cost_exactly():
    grid = Grid(np.ones((1, 3)), diagonal="never")
    grid.prepare(hierarchy=True)
    grid.set_cost((1, 0), math.pi)
    assert Pathfinder(grid).distances((0, 0), (2, 0)).item() == pytest.approx(1 + math.pi, rel=1e-9)


def test_no_route_passes_by_links_through_a_cell_that_has_been_walled_up(always_the_tree):
    case, start, goal = Case(np.random.default_rng(0), np.ones((14, 14)), {}), (0, 0), (13, 13)
    dear = {(end, (x, y)): 99 for end in (start, goal) for x in (2, 6, 10) for y in (2, 6, 11)}  # So that both are high
    for hub in [(x, y) for x in range(1, 13, 2) for y in range(1, 13, 3)]:
        case.links = {(start, hub): 1, (hub, goal): 1} | dear
        finder = Pathfinder(grid := case.rebuilt())
        grid.prepare(hierarchy=True)
        for cost in (0, 1):
            grid.set_cost(hub, cost)
            case.costs[hub[::-1]] = cost
            check_queries(finder, case.oracle(), [start, (2, 0)], [goal, (13, 11)])
