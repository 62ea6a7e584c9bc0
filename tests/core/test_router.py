"""Options on maps with jumps or a hierarchy: they stay exact, take few expansions, and are the same however asked."""

import math

import numpy as np
import pytest

from engine.pathing import FlowField, Graph, Grid, Pathfinder, PathQueue, Status
from engine.pathing._maps.base import space_of

from ..oracle import graph_oracle
from ..worlds import Case, random_case, rooms, same, terrain


def country(side=120):
    return terrain(np.random.default_rng(0), "patches", side, side) * rooms(side, 30)


def cells_near(case, cell, count, reach=5):
    last = np.array(case.costs.shape[::-1]) - 1
    return list(map(tuple, np.clip(case.rng.integers(-reach, reach + 1, (count, 2)) + cell, 0, last).tolist()))


def sliced(queue, start, goals, budget, **options):
    ticket = queue.request_nearest(start, goals, **options)
    while not ticket.done:
        queue.update(expansions=budget)
    return ticket.path


def big_case(seed):
    rng = np.random.default_rng(seed)
    if seed % 4 == 0:
        case = Case(rng, rooms(64, 16), {"diagonal": ["no_cut", "never", "cut"][seed // 4 % 3]})
        case.link() if seed % 8 else None
    else:
        case = random_case(seed, side=64, kind=["patches", None][seed % 2])
    if seed % 8:
        case.grid.prepare(hierarchy=True)
    return case


@pytest.fixture(params=["as calibrated", "always the tree"])
def calibration(request, monkeypatch):
    if request.param == "always the tree":
        monkeypatch.setattr("engine.pathing._search.hierarchy.table.calibrate", lambda *_: (-1, 0))


@pytest.mark.usefixtures("calibration")
@pytest.mark.parametrize("seed", range(40))
def test_any_goals_among_any_hindrances_are_reached_for_the_least_cost(seed):
    case = big_case(seed)
    finder, queue, rng = Pathfinder(case.grid), PathQueue(case.grid), case.rng
    for turn in range(10):
        start, goals = case.cell(), case.cells(rng.choice([1, 1, 3, 20, 300]))
        blocked = cells_near(case, start, rng.choice([0, 20, 50])) + cells_near(case, goals[0], rng.choice([0, 0, 30]))
        stops = cells_near(case, start, 10 * (turn % 3 == 0))
        options = {"blocked": blocked, "stop_at": stops, "max_cost": rng.choice([1e9, 1e9, 40])}
        path, oracle = finder.find_nearest(start, goals, **options), case.oracle(blocked, start, stops=stops)
        costs = oracle.costs_from(start)
        least = min(costs.get(goal, math.inf) for goal in goals)
        assert path.cost == pytest.approx(least if least <= options["max_cost"] * (1 + 1e-9) else math.inf, rel=1e-6)
        if path:
            assert path[0] == start and path[-1] in goals
            oracle.check_steps(path)
        assert same(path, sliced(queue, start, goals, 50, **options))


@pytest.mark.usefixtures("calibration")
@pytest.mark.parametrize("seed", range(24))
def test_a_batch_with_options_is_what_find_and_a_plain_search_give(seed):
    case = big_case(seed)
    finder, plain = Pathfinder(case.grid), Pathfinder(case.grid, method="cells")
    starts, goals, within = case.cells(20), case.cells(20), [1, 3, 20][seed % 3]
    options = {"within": within, "blocked": case.cells(150 * (seed % 5 > 1)), "partial": seed % 2 == 0}
    options |= {"extra": dict.fromkeys(case.cells(30), 2.5)} if seed % 7 == 0 else {}
    batch = finder.find_many(starts, goals, threads=2, **options)
    assert all(same(path, finder.find(*ends, **options)) for path, *ends in zip(batch, starts, goals, strict=True))
    assert batch.costs == pytest.approx(plain.find_many(starts, goals, **options).costs, rel=1e-6)
    assert np.array_equal(finder.find_many(starts, goals, paths=False, **options).costs, batch.costs)


@pytest.mark.usefixtures("calibration")
@pytest.mark.parametrize("seed", range(8))
def test_the_nearest_of_many_nodes_of_a_graph(seed):
    rng, nodes = np.random.default_rng(seed), np.arange(900).reshape(30, 30)
    edges = np.column_stack([np.append(nodes[:, :-1], nodes[:-1]), np.append(nodes[:, 1:], nodes[1:])])
    edges = np.vstack([edges, edges[rng.random(len(edges)) < 0.7, ::-1]])
    costs = rng.choice([1, 2, 7, [math.pi, 0, 3][seed % 3]], len(edges))
    finder = Pathfinder(Graph(edges, costs, directed=True))
    finder.grid.prepare(hierarchy=True)
    for start in rng.integers(100, 800, 8).tolist():
        goals, blocked = rng.integers(900, size=rng.choice([2, 9])), {start + 1, start + 30, start + 29, start - 2}
        path, oracle = (
            finder.find_nearest(start, goals, blocked=blocked),
            graph_oracle(900, edges, costs, directed=True, blocked=blocked),
        )
        assert path.cost == pytest.approx(min(oracle.cost(start, goal) for goal in goals.tolist()))
        oracle.check_steps(path) if path else None


@pytest.mark.parametrize(
    "options",
    [
        {"within": 3},
        {"blocked": [(x, 6) for x in range(1, 9)] + [(8, y) for y in range(3, 6)]},
        {"blocked": [(x, 112) for x in range(109, 118)] + [(109, y) for y in range(113, 117)]},
    ],
    ids=["within", "blocked near the start", "blocked near the goal"],
)
def test_options_keep_the_hierarchy(options):
    finder = Pathfinder(grid := Grid(country()))
    grid.prepare(hierarchy=True)
    path, by_cells = (each.find((4, 4), (114, 114), **options) for each in (finder, Pathfinder(Grid(country()))))
    assert finder.find((4, 4), (114, 114)).cost != path.cost == pytest.approx(by_cells.cost)
    assert path.stats.expanded < by_cells.stats.expanded / 3


def test_a_route_longer_than_every_buffer_is_stepped_round_a_blocked_cell():
    costs = np.ones((6, 3000))
    finder = Pathfinder(Grid(costs))
    blocked = finder.find((0, 0), (2999, 5)).cells[[2, 1500]]
    for path in (
        Pathfinder(finder.grid).find((0, 0), (2999, 5), blocked=blocked),
        Pathfinder(finder.grid).find_many([(0, 0)] * 3, (2999, 5), blocked=blocked)[2],
    ):
        assert path.status is Status.FOUND and path.cost == pytest.approx(2994 + 5 * math.sqrt(2)) and len(path) == 3000
        assert not set(path) & set(map(tuple, blocked.tolist())) and finder.grid.is_clear(path)


def test_ranges_and_flow_fields_leave_the_hierarchy_unrepaired():
    finder = Pathfinder(grid := Grid(country()))
    grid.prepare(hierarchy=True)
    before = finder.find((4, 4), (114, 114))
    grid.set_cost(before.cells[5:9], 0)
    assert before[5] not in finder.reachable((4, 4), 50) and FlowField(grid, (4, 4)).costs[before[5][::-1]] == math.inf
    assert not space_of(grid).tables.is_accelerated
    path = finder.find((4, 4), (114, 114))
    assert space_of(grid).tables.is_accelerated and grid.is_clear(path) and path.stats.expanded < 2000


def test_a_short_trip_leaves_the_accelerators_unrepaired_and_is_the_same_for_that():
    finder = Pathfinder(grid := Grid(country()))
    grid.prepare(hierarchy=True)
    grid.set_cost((6, 5), 0)
    path = finder.find((4, 4), (8, 6))
    assert path and not space_of(grid).tables.is_accelerated
    again = Pathfinder(grid).find((4, 4), (8, 6))
    assert space_of(grid).tables.is_accelerated and same(path, again) and path.stats == again.stats


def test_landmarks_beside_a_hierarchy_are_repaired_only_for_a_query_that_it_cannot_answer():
    finder, plain = Pathfinder(grid := Grid(country())), Pathfinder(Grid(country()))
    grid.prepare(hierarchy=True)
    for each in (grid, plain.grid):
        each.set_cost((30, 28), 1)
    threat, queue = np.full((120, 120), 0.01), PathQueue(grid)
    assert finder.find((4, 4), (114, 114)) and space_of(grid).tables.fresh().deferred is not None
    queued = sliced(queue, (4, 4), (114, 114), 500, extra=threat)
    assert space_of(grid).tables.fresh().deferred is None
    path, unaided = (each.find((4, 4), (114, 114), extra=threat) for each in (finder, plain))
    assert same(path, queued) and path.cost == pytest.approx(unaided.cost)
    assert path.stats.expanded < unaided.stats.expanded / 2
