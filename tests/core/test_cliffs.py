"""Small changes to a map or a query must not multiply a search's work."""

import numpy as np
import pytest

from engine.pathing import Graph, Grid, Pathfinder

from ..oracle import grid_oracle
from ..worlds import Case, random_case, rooms, terrain

SIDE = 200
TRIPS = np.random.default_rng(0).integers(SIDE, size=(2, 40, 2))


def work(grid, trips=TRIPS, method="auto", **options):
    return sum(path.stats.expanded for path in Pathfinder(grid, method=method).find_many(*trips, **options))


def scattered(count):
    return np.random.default_rng(1).integers(5, SIDE - 5, size=(count, 2)).tolist()


def country():
    return terrain(np.random.default_rng(0), "patches", SIDE, SIDE) * rooms(SIDE, 25)


def test_a_few_dear_cells_leave_a_map_jumping():
    grid = Grid(rooms(SIDE, 50))
    for cell in scattered(40):
        grid.set_cost(cell, 2)
    assert work(grid) < work(grid, method="cells") / 5


@pytest.mark.parametrize(("length", "cost", "most"), [(1, 3, 1.05), (4, 3.8, 2)])
def test_links_that_gain_little_or_nothing_leave_the_heuristic_its_strength(length, cost, most):
    grid = Grid(rooms(SIDE, 50))
    before = work(grid, method="cells")
    for x, y in scattered(300):
        grid.add_link((x, y), (x + length, y), cost)
    assert work(grid, method="cells") < most * before


@pytest.mark.parametrize("seed", range(24))
def test_many_links_of_every_worth_stay_exact_while_the_cheapest_ground_changes(seed):
    case = random_case(seed, shape=["plain", "hex", "wrapped"][seed % 3], kind="patches")
    for a, b in zip(case.cells(40), case.cells(40), strict=True):
        if a != b:
            case.links[a, b] = case.gap(a, b) * case.rng.choice([0.6, 0.9, 1, 1.3, 3] + [0.1] * (seed % 2))
            case.grid.add_link(a, b, case.links[a, b])
    for ground in (1, 0.5, 4):
        case.paste((0, 0), np.maximum(case.costs, ground) * (case.costs > 0) if ground > 1 else np.array([[ground]]))
        oracle = case.oracle()
        for start, goal in zip(case.cells(12), case.cells(12), strict=True):
            oracle.check(Pathfinder(case.grid).find(start, goal), start, goal)


@pytest.mark.parametrize("rule", ["never", "no_cut", "always"])
def test_a_jump_path_steps_round_blocked_cells(rule):
    costs, sidesteps = rooms(80, 40), 0
    finder = Pathfinder(Grid(costs, diagonal=rule))
    for start, goal in [((2, 3), (70, 30)), ((75, 5), (3, 66)), ((10, 70), (30, 2))]:
        plain = finder.find(start, goal)
        blocked = [plain[len(plain) // 7], plain[-len(plain) // 7]]
        path = finder.find(start, goal, blocked=blocked)
        grid_oracle(costs, diagonal=rule, blocked=blocked).check(path, start, goal)
        sidesteps += path.stats.expanded < Pathfinder(finder.grid, method="cells").find(start, goal).stats.expanded / 2
    assert sidesteps >= 1


def test_a_dear_patch_does_not_draw_the_landmarks():
    costs = country()
    usual = Grid(costs)
    costs[103:123, 103:123] = 1000
    swamped = Grid(costs)
    usual.prepare(), swamped.prepare()
    assert work(swamped) < 1.5 * work(usual) < work(Grid(costs))


@pytest.mark.parametrize("cells", [1, 10, 60])
def test_landmarks_outlast_cheaper_cells(cells):
    case = Case(np.random.default_rng(0), country(), {})
    case.grid.prepare()
    for x, y in scattered(cells):
        case.paste((0, 0), np.where(np.outer(np.arange(SIDE) == y, np.arange(SIDE) == x), 1, case.costs))
        case.grid.connected((1, 1), (2, 2))
    fresh = case.rebuilt()
    assert work(case.grid) < 0.6 * work(fresh)
    assert Pathfinder(case.grid).find_many(*TRIPS).costs == pytest.approx(Pathfinder(fresh).find_many(*TRIPS).costs)


def test_far_goals_cost_little_each_however_many_there_are():
    finder = Pathfinder(Grid(rooms(400, 50)))
    goals = [(399 - turn, 360 + turn) for turn in range(30)]
    paths = {count: finder.find_nearest((1, 1), goals[:count]) for count in (12, 13, 30)}
    assert paths[13].stats.expanded < 1.3 * paths[12].stats.expanded
    assert paths[30].cost == pytest.approx(finder.find_many((1, 1), goals).costs.min())


def test_a_cheap_district_of_a_graph_is_not_expanded_again_and_again():
    rng, nodes = np.random.default_rng(0), np.arange(150**2).reshape(150, 150)
    edges = np.column_stack([np.append(nodes[:, :-1], nodes[:-1]), np.append(nodes[:, 1:], nodes[1:])])
    costs = rng.uniform(1, 3, len(edges)) / np.where(np.isin(edges[:, 0], nodes[50:92, 50:92]), 1000, 1)
    assert Pathfinder(Graph(edges, costs)).find(0, nodes.size - 1).stats.expanded < 1.2 * nodes.size


@pytest.mark.parametrize("hierarchy", [False, True])
@pytest.mark.parametrize("count", [2, 9, 60])
def test_the_nearest_of_far_goals_is_exact(count, hierarchy):
    rng, grid = np.random.default_rng(count), Grid(country() if hierarchy else rooms(SIDE, 25))
    if hierarchy:
        grid.prepare(hierarchy=True)
    for options in ({}, {"blocked": scattered(200)}, {"max_cost": 290}):
        start, goals = rng.integers(1, 20, 2), rng.integers(160, SIDE, (count, 2))
        path, expected = (Pathfinder(grid, method=m).find_nearest(start, goals, **options) for m in ("auto", "cells"))
        assert (path.status, path.cost) == (expected.status, pytest.approx(expected.cost))
        assert not path or (grid.is_clear(path) and list(path[-1]) in goals.tolist())
