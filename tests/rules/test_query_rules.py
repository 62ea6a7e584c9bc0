"""`extra`, `within` and `stop_at`, alone and with the other options, and what a path says of its steps."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from engine.pathing import FlowField, Graph, Grid, Pathfinder, PathQueue, Status

from ..core.test_options import check_answer, random_options
from ..oracle import Oracle, graph_oracle, grid_oracle
from ..release.maps import Sized
from ..worlds import RULES, Case, random_case, reloaded, rooms, ruled_case, same, sketch

INF = math.inf


def mask_of(case, cells):
    mask = np.zeros(case.costs.shape, bool)
    for x, y in cells:
        mask[y, x] = True
    return mask


def random_rules(case, near=None):
    """The options, and the same extra costs as a table."""
    rng, table = case.rng, np.zeros(case.costs.shape)
    some = case.cells if near is None else lambda count: [near[i] for i in rng.integers(len(near), size=count % 7)]
    extra = {cell: float(rng.choice([0, 0.5, 3, 40, INF])) for cell in some(rng.choice([0, 2, 30]))}
    for (x, y), cost in extra.items():
        table[y, x] = cost
    if near is None and rng.random() < 0.3:
        extra = table = table + rng.random(table.shape)
    return {"extra": extra, "within": int(rng.choice([0, 0, 1, 3])), "stop_at": some(rng.choice([0, 2, 25]))}, table


def check(case, path, start, goals, options, rules, table):
    walls = [*options["blocked"], *map(tuple, np.argwhere(table == INF)[:, ::-1].tolist())]
    oracle = case.oracle(walls, start, np.where(table < INF, table, 0), rules["stop_at"])
    zone = {cell for cell, steps in case.emptied.costs_to(goals).items() if steps <= rules["within"]}
    check_answer(case, path, start, goals, **options, oracle=oracle, zone=zone)


@pytest.mark.parametrize("seed", range(90))
def test_rules_and_options_in_any_combination(seed):
    case = (ruled_case if seed % 2 else random_case)(seed // 2, side=13)
    if seed % 5 < 2:
        case.grid.prepare(hierarchy=seed % 5 == 1)
    method = ["auto", "auto", "auto", "cells", "auto", "auto", "classic"][seed % 7]
    finder, queue = Pathfinder(case.grid, method=method), PathQueue(case.grid)
    for turn in range(8):
        (start, goal), (rules, table) = case.cells(2), random_rules(case)
        options = random_options(case, goal)
        if turn == 0:
            options, rules = {"blocked": [], "partial": False, "max_cost": None}, rules | {"within": 0, "stop_at": []}
        path = finder.find(start, goal, **options, **rules)
        check(case, path, start, [goal], options, rules, table)
        (other,) = finder.find_many([start], goal, **options, **rules)
        assert same(other, path) and np.array_equal(other.costs, path.costs)
        goals = [goal, *case.cells(case.rng.choice([1, 12]))]
        ticket = queue.request_nearest(start, goals, **options, **rules, allow_stale=turn % 2)
        masks = {"blocked": mask_of(case, options["blocked"]), "stop_at": mask_of(case, rules["stop_at"])}
        path = finder.find_nearest(start, mask_of(case, goals), **options | rules | masks)
        while not ticket.done:
            queue.update(expansions=9)
        for found in (path, ticket.path):
            check(case, found, start, goals, options, rules, table)


@pytest.mark.parametrize("seed", range(4))
def test_rules_on_the_path_that_jumps_or_the_tree_would_take(seed):
    case = Case(np.random.default_rng(seed), rooms(130, 26), {"diagonal": ["no_cut", "never"][seed % 2]})
    if seed >= 2:
        case.grid.prepare(hierarchy=True)
    finder, options = Pathfinder(case.grid), {"blocked": [], "partial": False, "max_cost": None}
    for _ in range(5):
        start, goal = (case.grid.nearest_open(cell) for cell in case.cells(2))
        rules, table = random_rules(case, list(finder.find(start, goal)))
        check(case, finder.find(start, goal, **rules), start, [goal], options, rules, table)


def test_an_extra_cost_that_can_be_missed_for_nothing_does_not_flood_the_map():
    finder = Pathfinder(Grid(np.ones((300, 300))))
    plain = finder.find((0, 0), (299, 100))
    path = finder.find((0, 0), (299, 100), extra={plain[150]: 5}, stop_at=[plain[200]])
    assert path.cost == plain.cost == pytest.approx(path.costs[-2] + 1, abs=0.5) and path.stats.expanded < 3000
    assert plain[150] not in path and plain[200] not in path


@pytest.mark.parametrize("seed", range(24))
def test_a_range_honours_extra_costs_and_stops(seed):
    case = ruled_case(seed, side=12)
    start, (rules, table) = case.cell(), random_rules(case)
    walls = list(map(tuple, np.argwhere(table == INF)[:, ::-1].tolist()))
    oracle = case.oracle(walls, start, np.where(table < INF, table, 0), rules["stop_at"])
    costs = oracle.costs_from(start)
    budget = float(np.median([*costs.values(), 1]))
    reach = Pathfinder(case.grid).reachable(start, budget, extra=rules["extra"], stop_at=rules["stop_at"])
    assert set(reach) == {cell for cell, cost in costs.items() if cost <= budget * (1 + 1e-9)}
    for each in (reach, reloaded(reach)):
        for cell in list(reach)[-3:]:
            oracle.check(each.path_to(cell), start, cell)


@pytest.mark.parametrize("seed", range(12))
def test_a_big_unit_pays_the_greatest_extra_cost_under_it(seed):
    rng = np.random.default_rng(seed)
    case = Sized(Case(rng, np.ones((9, 11)), {"wrap": [None, "xy"][seed % 2]}), 2 + seed % 3 // 2)
    extra, stops, table = {cell: int(rng.integers(9)) for cell in case.cells(12)}, case.cells(2), np.zeros((9, 11))
    for (x, y), cost in extra.items():
        table[y, x] = cost
    anchors = [(x, y) for y, x in np.ndindex(9, 11)]
    costs = case.costs + np.reshape([max(extra.get(cell, 0) for cell in case.under(at)) for at in anchors], (9, 11))
    stopped = {at for at in anchors if case.under(at) & set(stops)} - {(0, 0)}
    oracle = grid_oracle(costs, stops=stopped, **case.case.options)
    for goal in case.cells(6):
        for form in (extra, table):
            oracle.check(Pathfinder(case.grid).find((0, 0), goal, extra=form, stop_at=stops), (0, 0), goal)


@pytest.mark.parametrize("seed", range(24))
def test_rules_on_a_graph(seed):
    rng = np.random.default_rng(seed)
    pairs, prices = rng.integers(20, size=(45, 2)), rng.integers(9, size=45)
    graph = Graph(pairs, prices, directed=seed % 2, size=20)
    plain, hops = (graph_oracle(20, pairs, each, directed=seed % 2) for each in (prices, np.ones(45)))
    extra, stops, within = rng.integers(5, size=20), rng.random(20) < 0.2, seed % 3
    moves = {(a, b): cost + extra[b] for (a, b), cost in plain.moves.items() if a == 0 or not stops[a]}
    oracle = Oracle(range(20), moves)
    for goal in range(20):
        zone = [node for node, steps in hops.costs_to([goal]).items() if steps <= within]
        form = extra if goal % 2 else dict(enumerate(extra))
        path = Pathfinder(graph).find(0, goal, extra=form, stop_at=stops, within=within)
        check_answer(None, path, 0, [goal], [], False, None, oracle, zone)


def test_partial_ends_at_the_cheapest_of_the_nearest_cells():
    finder = Pathfinder(Grid(sketch("..../.##./.#.#/.#../...."), diagonal="never"))
    path = finder.find((0, 2), (2, 1), partial=True)
    assert (path[-1], path.cost) == ((2, 0), 4)
    assert list(finder.find((3, 1), (2, 1), partial=True)) == [(3, 1)]


@pytest.mark.parametrize("seed", range(24))
def test_partial_picks_the_cheapest_side_of_a_sealed_room(seed):
    rng, (x, y) = np.random.default_rng(seed), (10 + seed % 9, 11 + seed % 5)
    costs = np.where(rng.random((28, 30)) < 0.12, 0, [1, 2.5][seed % 2])
    reach = 1 + seed % 4
    costs[y - reach : y + reach + 1, x - reach : x + reach + 1] = 0
    costs[y, x] = costs.max() * (seed % 3 > 0)
    case = Case(rng, costs, {"diagonal": RULES[seed // 6], "diagonal_cost": [2**0.5, 1, 1.5][seed % 3]})
    if seed % 5 == 0:
        case.grid.prepare()
    finder, queue, oracle = Pathfinder(case.grid), PathQueue(case.grid), case.oracle()
    for start in case.cells(12):
        for max_cost in (None, 14):
            path = finder.find(start, (x, y), partial=True, max_cost=max_cost)
            check_answer(case, path, start, [(x, y)], [], True, max_cost, oracle)
            assert not path or path.costs[-1] == pytest.approx(path.cost)
            ticket = queue.request(start, (x, y), partial=True, max_cost=max_cost)
            while not ticket.done:
                queue.update(expansions=7)
            assert same(ticket.path, path)


def test_the_sides_of_a_sealed_room_share_one_search():
    costs = rooms(128)
    costs[97:106, 97:106], costs[98:105, 98:105] = 1, 0
    grid = Grid(costs)
    finder, queue = Pathfinder(grid), PathQueue(grid)
    path, ticket = (ask((1, 2), (101, 101), partial=True) for ask in (finder.find, queue.request))
    queue.update(expansions=10**6)
    assert path.stats.expanded == ticket.path.stats.expanded
    assert ticket.path.stats.expanded < 2 * finder.find(path[-1], (1, 2)).stats.expanded


def test_a_unit_beside_its_goal_stays_put():
    path = Pathfinder(Grid(np.ones((5, 5)), diagonal="never")).find((1, 2), (2, 2), blocked=[(2, 2)], within=1)
    assert (path.status, path.cost, list(path)) == (Status.FOUND, 0, [(1, 2)])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"extra": {(1, 0): -1}}, "from 0 to"),
        ({"extra": {(1, 0): 1e8}}, "from 0 to"),
        ({"extra": {(1, 0): math.nan}}, "NaN"),
        ({"extra": {(3, 0): 1}}, "outside"),
        ({"extra": np.full((2, 3), -INF)}, "from 0 to"),
        ({"extra": np.full((2, 3), math.nan)}, "NaN"),
        ({"extra": np.ones((3, 2))}, r"indexed \[y, x\]"),
        ({"stop_at": np.ones((3, 2), bool)}, r"stop_at, as a mask, must have the map's shape"),
        ({"within": -1}, "within must be at least 0"),
    ],
)
def test_a_bad_rule_is_named(options, words):
    with pytest.raises(ValueError, match=words):
        Pathfinder(Grid(np.ones((2, 3)))).find((0, 0), (2, 1), **options)


def test_a_request_keeps_the_extra_costs_that_it_was_given():
    queue, threat = PathQueue(Grid(np.ones((1, 3)))), np.array([[0.0, 2, 0]])
    ticket = queue.request((0, 0), (2, 0), extra=threat)
    threat[:] = 9
    queue.update(expansions=100)
    assert ticket.path.costs.tolist() == [0, 3, 4]


@pytest.mark.parametrize("seed", range(16))
def test_a_path_keeps_its_costs_through_edits_and_saves(seed):
    case = ruled_case(seed, side=14)
    finder, kept = Pathfinder(case.grid), []
    for _ in range(4):
        oracle, starts, goal = case.oracle(), case.cells(4), case.grid.nearest_open(case.cell()) or (0, 0)
        with ThreadPoolExecutor(1) as pool:
            batches = [finder.find_many(starts, goal, executor=executor) for executor in (None, pool)]
        kept.append((oracle, batches, [finder.find(starts[0], goal), FlowField(case.grid, goal).path_from(starts[1])]))
        for _ in range(40 if seed % 2 else 2):  # Enough to fill more than one undo log
            case.edit()
            case.paste((0, 0), case.costs * case.rng.choice([1, 1.001], case.costs.shape) % 1e7)
    for oracle, batches, paths in kept:
        for path in filter(None, [*batches[0], *reloaded(batches[1]), paths[0], reloaded(paths[1])]):
            oracle.check_steps(path)


def test_a_path_is_cut_to_a_budget():
    path = Pathfinder(Grid([[1, 0.1, 0.2, 5, 1]])).find((0, 0), (4, 0))
    start = path.up_to(0.3)
    assert (start.status, list(start), start.cost) == (Status.PARTIAL, path[:3], pytest.approx(0.3))
    assert start.costs == pytest.approx([0, 0.1, 0.3]) and len(start.links) == 2
    assert list(path.up_to(0)) == [(0, 0)] and same(path.up_to(INF), path)
    nothing = Pathfinder(Grid([[1, 0]])).find((0, 0), (1, 0)).up_to(3)
    assert (nothing.status, nothing.cost, len(nothing.costs), len(nothing.links)) == (Status.GOAL_BLOCKED, INF, 0, 0)


def test_a_path_says_which_of_its_moves_are_links():
    grid = Grid(sketch("#.../..##"))
    grid.set_edge((1, 1), (1, 0), INF)
    grid.add_link([(0, 1), (1, 0)], [(1, 0), (2, 0)], [3, 9])  # A jump where the diagonal is barred, and a dear one
    path = Pathfinder(grid).find((1, 1), (3, 0))
    assert (path.links.tolist(), path.costs.tolist()) == ([False, True, False, False], [0, 1, 4, 5, 6])


def test_many_cells_and_links_are_edited_at_once():
    grid = Grid(np.ones((3, 4)))
    tanks = grid.for_size(2)
    grid.set_cost([(0, 0), (3, 2), (0, 0)], [0, 0, 5])
    grid.set_cost(np.eye(3, 4, 2, dtype=bool), 2)
    assert grid.costs.tolist() == [[5, 1, 2, 1], [1, 1, 1, 2], [1, 1, 1, INF]]
    assert tanks.costs[:2, :3].tolist() == [[5, 2, 2], [1, 1, INF]]
    assert grid.nearest_open([(3, 2), (1, 1)]).tolist() == [[3, 1], [1, 1]]
    with pytest.raises(ValueError, match=r"cell \(1, 0\) costs 100000000"):
        grid.set_cost([(0, 0), (1, 0)], [1, 1e8])
    grid.add_link((0, 0), [(3, 0), (0, 2)], [1, 2], two_way=True)
    with pytest.raises(ValueError, match=r"no link from \(0, 0\) to \(1, 1\)"):
        grid.remove_link((0, 0), [(3, 0), (1, 1)])
    grid.remove_link([(3, 0)], [(0, 0)])
    assert (grid.costs[0, 0], set(grid.links)) == (5, {((0, 0), (0, 2), 2), ((0, 2), (0, 0), 2)})
