"""Closed and priced steps, against the oracle."""

import math

import numpy as np
import pytest

from engine.pathing import FlowField, Graph, Grid, HexGrid, Pathfinder, PathQueue

from ..oracle import graph_oracle, grid_oracle
from ..worlds import RULES, Case, reloaded, rooms, ruled_case, same

INF = math.inf


def check_pairs(case, finder, count):
    oracle = case.oracle()
    for start, goal in zip(case.cells(count), case.cells(count), strict=True):
        oracle.check(finder.find(start, goal), start, goal)
        assert case.grid.connected(start, goal) == (oracle.cost(start, goal) < INF)


@pytest.mark.parametrize(("two_way", "there"), [(True, 3), (False, 1)], ids=["fence", "ledge"])
def test_a_fence_and_a_ledge(two_way, there):
    grid = Grid(np.ones((2, 2)), diagonal="never")
    grid.set_edge((1, 0), (0, 0), INF, two_way=two_way)
    finder = Pathfinder(grid)
    assert (finder.find((0, 0), (1, 0)).cost, finder.find((1, 0), (0, 0)).cost) == (there, 3)
    grid.set_edge((0, 0), (1, 0), None, two_way=True)
    assert (finder.find((1, 0), (0, 0)).cost, grid.edges) == (1, ())


@pytest.mark.parametrize("seed", range(120))
def test_every_method_follows_edges_and_their_edits(seed):
    case = ruled_case(seed, side=14)
    finders = [Pathfinder(case.grid, method=method) for method in ("auto", "cells", "classic")]
    if seed % 4 == 1:
        case.grid.prepare()
    for turn in range(6):
        check_pairs(case, finders[turn % 3], 6)
        for _ in range(3):
            case.edit()
    goal = case.cell()
    costs = FlowField(case.grid, goal).costs
    reached = {(x, y): cost for (y, x), cost in np.ndenumerate(costs) if cost < INF}
    assert reached == pytest.approx(case.oracle().costs_to([goal]))
    assert {(a, b): cost for a, b, cost in case.grid.edges} == case.edges


@pytest.mark.parametrize("seed", range(40))
def test_edges_that_fill_many_pages(seed, monkeypatch):
    monkeypatch.setattr("engine.pathing._maps.grid.edge_set._PAGE", 4)
    case = ruled_case(seed, side=12)
    finder, queue = Pathfinder(case.grid), PathQueue(case.grid)
    for burst in (60, 1, 3, 40, 1):
        for _ in range(burst):
            case.rule(costs=[INF, INF, 0.25, 1, 6] if case.rng.random() < 0.7 else [None])
        check_pairs(case, finder, 4)
        start, goal = case.cells(2)
        ticket = queue.request(start, goal, allow_stale=True)
        while not ticket.done:
            queue.update(expansions=50)
        case.oracle().check(ticket.path, start, goal)
        assert {(a, b): cost for a, b, cost in reloaded(case.grid).edges} == case.edges
        if ticket.path:
            assert ticket.path.costs[-1] == pytest.approx(ticket.path.cost)


@pytest.mark.parametrize("seed", range(24))
def test_jumps_stop_for_edges(seed):
    case = Case(np.random.default_rng(seed), rooms(49, 16), {"diagonal": RULES[seed % 4]})
    finder = Pathfinder(case.grid)
    for _ in range(4):
        case.rule()
        case.rule()
        check_pairs(case, finder, 6)
        oracle = case.oracle()
        for a, b in case.edges:  # Straight through the edge, from well before it
            start, goal = (tuple(np.clip(np.add(a, np.subtract(b, a) * far), 0, 48).tolist()) for far in (-4, 5))
            oracle.check(finder.find(start, goal), start, goal)
    assert case.grid._search_space.tables.fresh().jumps is not None


@pytest.mark.parametrize("seed", range(32))
def test_a_hierarchy_and_regions_follow_edges_across_chunks(seed):
    case = ruled_case(seed, side=44)
    case.grid.prepare(hierarchy=True)
    finder = Pathfinder(case.grid)
    for _ in range(3):
        oracle, starts, goals = case.oracle(), case.cells(4), case.cells(6)
        costs = [[oracle.costs_from(start).get(goal, INF) for goal in goals] for start in starts]
        assert finder.distances(starts, goals) == pytest.approx(np.array(costs), rel=1e-6)
        assert [[case.grid.connected(a, b) for b in goals] for a in starts] == np.isfinite(costs).tolist()
        for path in finder.find_many(starts[0], goals):
            if path:
                oracle.check_steps(path)
        for _ in range(12):
            case.edit()


def test_a_map_may_be_fenced_into_single_cells():
    case = Case(np.random.default_rng(0), np.ones((70, 70)), {"diagonal": "always"})
    assert case.grid.connected((0, 0), (69, 69))
    crosses = [(a, b) for a, b in case.steps if (a[0] // 32, a[1] // 32) != (b[0] // 32, b[1] // 32)]
    case.grid.set_edge(*zip(*case.steps, strict=True), INF)
    assert not case.grid.connected((0, 0), (1, 1))
    case.grid.set_edge(*zip(*crosses, strict=True), None)
    assert case.grid.connected((31, 0), (32, 69))
    assert not case.grid.connected((31, 0), (30, 0))


@pytest.mark.parametrize("seed", range(40))
def test_blocked_cells_and_would_disconnect_honour_edges(seed):
    case = ruled_case(seed, side=9)
    finder = Pathfinder(case.grid)
    for _ in range(6):
        (start, goal), blocked = case.cells(2), case.cells(5)
        case.oracle(blocked, start).check(finder.find(start, goal, blocked=blocked), start, goal)
        assert case.grid.would_disconnect(blocked, start, goal) == (case.oracle(blocked).cost(start, goal) == INF)


@pytest.mark.parametrize("seed", range(24))
def test_a_queue_follows_edges(seed):
    case = ruled_case(seed)
    queue, ends = PathQueue(case.grid), list(zip(case.cells(6), case.cells(6), strict=True))
    tickets = {queue.request(*pair, allow_stale=index % 2): (*pair, index % 2) for index, pair in enumerate(ends)}
    while len(queue):
        case.rule()
        for ticket in queue.update(expansions=60):
            start, goal, may_be_stale = tickets[ticket]
            if may_be_stale:
                assert not ticket.path or case.grid.is_clear(ticket.path)
            else:
                case.oracle().check(ticket.path, start, goal)


def big_unit_oracle(case, n):
    """Each cell of the unit makes the same step, and the unit pays for the dearest."""
    height, width = case.costs.shape
    wrap = case.options["wrap"] or ""

    def under(x, y):
        spots = [(x + u, y + v) for u in range(n) for v in range(n)]
        return [(u % width if "x" in wrap else u, v % height if "y" in wrap else v) for u, v in spots]

    def cost_at(x, y):
        return case.costs[y, x] or INF if x < width and y < height else INF

    costs, edges = np.zeros(case.costs.shape), {}
    for y, x in np.ndindex(costs.shape):
        cells = under(x, y)
        inside = [(i, i + 1) for i in range(n * n) if i % n < n - 1] + [(i, i + n) for i in range(n * n - n)]
        fenced = any(
            case.edges.get((cells[i], cells[j])) == case.edges.get((cells[j], cells[i])) == INF for i, j in inside
        )
        costs[y, x] = INF if fenced else max(cost_at(*cell) for cell in cells)
    for a, b in case.steps:
        pairs = list(zip(under(*a), under(*b), strict=True))
        if any(pair in case.edges for pair in pairs):
            length = case.options["diagonal_cost"] if a[0] != b[0] and a[1] != b[1] else 1
            edges[a, b] = max(case.edges.get(pair, length * cost_at(*pair[1])) for pair in pairs)
    return grid_oracle(costs, edges=edges, **case.options)


@pytest.mark.parametrize("seed", range(40))
def test_big_units_honour_edges(seed):
    rng, n = np.random.default_rng(seed), 2 + seed % 2
    options = {"diagonal": RULES[seed // 2 % 4], "diagonal_cost": 1.5, "wrap": "xy" if seed % 5 == 0 else None}
    case = Case(rng, rng.choice([1.0, 1, 2], (10, 12)), options, "noise")
    for _ in range(seed % 3 * 10):
        case.rule()
    finder = Pathfinder(case.grid.for_size(n))
    for _ in range(4):
        oracle = big_unit_oracle(case, n)
        for start, goal in zip(case.cells(8), case.cells(8), strict=True):
            oracle.check(finder.find(start, goal), start, goal)
        for _ in range(4):
            case.rule()
            case.edit()
    assert finder.grid.edges == case.rebuilt().for_size(n).edges


@pytest.mark.parametrize("seed", range(16))
def test_edges_are_saved_and_many_are_set_as_one_by_one(seed):
    case = ruled_case(seed)
    together = (HexGrid if "layout" in case.options else Grid)(case.costs, **case.options)
    for (a, b), cost in case.links.items():
        together.add_link(a, b, cost)
    together.set_edge([a for a, _ in case.edges], [b for _, b in case.edges], list(case.edges.values()))
    for other in (together, reloaded(case.grid)):
        assert other.edges == case.grid.edges
        for start, goal in zip(case.cells(5), case.cells(5), strict=True):
            assert same(Pathfinder(other).find(start, goal), Pathfinder(case.grid).find(start, goal))


@pytest.mark.parametrize(
    ("a", "b", "cost", "words"),
    [
        ((0, 0), (2, 0), 1, "not neighbours"),
        ((0, 0), (0, 0), 1, "not neighbours"),
        ([(0, 0), (0, 0)], [(1, 0), (1, 1)], 1, r"\(0, 0\) and \(1, 1\) are not neighbours"),
        ((0, 0), (-1, 0), 1, "outside"),
        ((0, 0), [(1, 0), (0, 1)], [1, -1], "from 0 to"),
        ((0, 0), (1, 0), 1e8, "from 0 to"),
        ((0, 0), (1, 0), math.nan, "NaN"),
        ((0, 0), [(1, 0), (0, 1)], [1, 2, 3], "one for each"),
        ([(0, 0), (1, 1)], [(1, 0)], 1, "as many of each"),
    ],
)
def test_a_bad_edge_changes_nothing(a, b, cost, words):
    grid = Grid(np.ones((3, 3)), diagonal="never")
    with pytest.raises(ValueError, match=words):
        grid.set_edge(a, b, cost)
    assert (grid.edges, grid.version) == ((), 0)


def test_the_last_setting_of_an_edge_counts_and_a_repeat_disturbs_nothing():
    grid = Grid(np.ones((3, 3)))
    grid.set_edge((0, 0), [(1, 0), (1, 0)], [INF, 2])
    assert grid.edges == (((0, 0), (1, 0), 2),)
    snapshot = grid._search_space.tables.fresh()
    grid.set_edge((0, 0), (1, 0), 2)
    assert snapshot.current


def test_a_save_keeps_a_games_own_attribute_called_edges():
    grid = Grid([[1]])
    vars(grid)["edges"] = ["north"]
    assert vars(reloaded(grid))["edges"] == ["north"]


@pytest.mark.parametrize("seed", range(48))
def test_a_graph_follows_set_edge(seed):
    rng, size, directed = np.random.default_rng(seed), [12, 300][seed // 2 % 2], seed % 2 == 1
    points = rng.random((size, 2))
    tails = rng.integers(size, size=2 * size)
    pairs = np.column_stack([tails, (tails + rng.integers(0, 6, len(tails))) % size])
    made = np.where(rng.random(len(pairs)) < 0.1, INF, rng.integers(1, 9, len(pairs)))
    graph, costs = Graph(pairs, made, directed=directed, positions=points), made.copy()
    if seed % 3:
        graph.prepare(hierarchy=seed % 3 == 2)
    finder, queue, field = Pathfinder(graph), PathQueue(graph), FlowField(graph, 0)
    for turn in range(10):
        a, b = pairs[rng.integers(len(pairs))].tolist()
        cost = [INF, INF, None, 0, 0.01, 2, 50][rng.integers(7)]
        graph.set_edge(a, b, cost)
        hit = (pairs == (a, b)).all(axis=1) | ((pairs == (b, a)).all(axis=1) & (not directed))
        costs[hit] = made[hit] if cost is None else cost
        oracle = graph_oracle(size, pairs, costs, directed=directed)
        for start, goal in [(a, b), *rng.integers(size, size=(4, 2)).tolist()]:
            oracle.check(finder.find(start, goal), start, goal)
            assert graph.connected(start, goal) == (oracle.cost(start, goal) < INF)
        ticket = queue.request(a, 0, allow_stale=turn % 2)
        queue.update(expansions=10**6)
        oracle.check(ticket.path, a, 0)
        assert {n: c for n, c in enumerate(field.costs) if c < INF} == pytest.approx(oracle.costs_to([0]))
    oracle.check(Pathfinder(reloaded(graph)).find(a, b), a, b)


def test_a_graph_gains_no_edge():
    graph = Graph([(0, 1), (1, 2)], 1, directed=True)
    with pytest.raises(ValueError, match="no edge from 1 to 0"):
        graph.set_edge(0, 1, 5, two_way=True)
    assert Pathfinder(graph).find(0, 2).cost == 2
