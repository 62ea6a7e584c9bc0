"""Flow fields with values and budgets, their repair, and the steps and headings that they give."""

import math

import numpy as np
import pytest

from engine.pathing import FlowField, Graph, Grid, Status

from ..oracle import Oracle
from ..worlds import LAYOUTS, RULES, Case, random_case, reloaded, ruled_case, sketch, terrain, walled

INF = math.inf


def expected_costs(oracle, values, max_cost=None):
    """Each goal leads to one more node, at the cost of its value."""
    floor = min(0, *values.values())
    ends = {(goal, "end"): value - floor for goal, value in values.items() if goal in oracle.index}
    costs = Oracle([*oracle.nodes, "end"], oracle.moves | ends).costs_to(["end"])
    most = INF if max_cost is None else max_cost
    return {cell: cost + floor for cell, cost in costs.items() if cell != "end" and cost + floor <= most}


def costs_of(field):
    return {(x, y): cost for (y, x), cost in np.ndenumerate(field.costs) if cost < INF}


def test_a_unit_steps_on_from_a_goal_if_another_is_better():
    field = FlowField(Grid(np.ones((1, 7))), [(0, 0), (6, 0)], values=[0, -4])
    assert field.costs.tolist() == [[0, 1, 0, -1, -2, -3, -4]]
    assert field.next_cells([(2, 0), (0, 0), (6, 0)]).tolist() == [[3, 0], [0, 0], [6, 0]]
    mapped = FlowField(Grid(np.ones((1, 7))), np.ones((1, 7), bool), values=[[0, 9, 9, 9, INF, 9, -7]])
    assert mapped.costs.tolist() == [[-1, -2, -3, -4, -5, -6, -7]] and mapped.path_from((0, 0)).cost == 6


@pytest.mark.parametrize("seed", range(96))
def test_a_field_is_right_after_each_edit(seed):
    case = (ruled_case if seed % 2 else random_case)(seed // 2, side=18)
    values = {goal: float(case.rng.integers(-9, 9) * (seed % 3 > 0)) for goal in case.cells(1 + seed % 5)}
    max_cost = 12.01 if seed % 7 == 0 else None
    field = FlowField(case.grid, list(values), values=list(values.values()), max_cost=max_cost)
    for _ in range(8):
        oracle = case.oracle()
        costs = expected_costs(oracle, values, max_cost)
        assert costs_of(field) == pytest.approx(costs, rel=1e-9, abs=1e-8)
        for cell in case.cells(4):
            path = field.path_from(cell)
            assert bool(path) == (cell in costs)
            if path:
                oracle.check_steps(path)
                assert path.cost + values[path[-1]] == pytest.approx(costs[cell], rel=1e-9, abs=1e-8)
                assert tuple(field.next_cells(cell)) == path[min(1, len(path) - 1)]
        for _ in range(case.rng.choice([1, 1, 3])):
            case.edit()


def test_a_field_is_mended_without_a_flood_and_gives_what_a_new_one_would():
    rng = np.random.default_rng(0)
    case = Case(rng, walled(rng, terrain(rng, "patches", 90, 90)), {}, "patches")
    field = FlowField(case.grid, case.grid.nearest_open((45, 45)), values=[-3])
    generations, everywhere = field._lease.searcher().ws.run["generation"], np.ones((90, 90), bool)
    for _ in range(60):
        case.edit()
        field.next_cells(everywhere)
    assert generations[0] < 12
    new = reloaded(field)
    assert np.array_equal(new.costs, field.costs)
    assert np.array_equal(new.next_cells(everywhere), field.next_cells(everywhere))


def test_costs_that_were_read_stay_as_they_were():
    grid = Grid(np.ones((1, 4)))
    field = FlowField(grid, (0, 0))
    row = field.costs[0, 1:]
    grid.set_cost((2, 0), 5)
    assert (field.costs.tolist(), row.tolist()) == ([[0, 1, 2, 7]], [1, 2, 3])


def test_a_cell_beyond_the_budget_is_too_far():
    field = FlowField(Grid(sketch("....#.")), (0, 0), max_cost=2)
    assert [field.path_from((x, 0)).status for x in (2, 3, 5)] == [Status.FOUND, Status.TOO_FAR, Status.NO_PATH]
    assert reloaded(field).costs.tolist() == [[0, 1, 2, INF, INF, INF]]


@pytest.mark.parametrize("seed", range(24))
def test_the_best_free_step_is_downhill(seed):
    case = ruled_case(seed, side=10, kind="patches")
    field, oracle, blocked = FlowField(case.grid, case.cells(2)), case.oracle(), case.cells(25)
    costs = costs_of(field)
    for cell, step in zip(costs, map(tuple, field.next_cells(list(costs), blocked=blocked).tolist()), strict=True):
        usual = tuple(field.next_cells(cell))
        free = {
            b: cost + costs[b] for (a, b), cost in oracle.moves.items() if a == cell and costs.get(b, INF) < costs[a]
        }
        free = {b: cost for b, cost in free.items() if b not in blocked}
        if usual == cell or usual not in blocked:
            assert step == usual
        else:
            assert free[step] == pytest.approx(min(free.values())) if free else step == cell


def test_a_big_unit_is_not_in_its_own_way():
    field = FlowField(Grid(np.ones((3, 8))).for_size(2), (6, 0))
    own = [(0, 1), (1, 1), (0, 2), (1, 2)]
    assert field.next_cells((0, 1), blocked=[*own, (2, 0)]).tolist() == [1, 1]


def test_a_field_on_a_graph_takes_values_and_blocked_nodes():
    graph = Graph([(0, 1), (0, 2), (1, 3), (2, 3)], [1, 2, 1, 1])
    field = FlowField(graph, [3], values=[0, 0, 0, -5])
    assert (field.costs.tolist(), field.next_cells(0), field.next_cells(0, blocked=1)) == ([-3, -4, -4, -5], 1, 2)
    with pytest.raises(TypeError, match="grids only"):
        field.directions((0, 0))


@pytest.mark.parametrize("seed", range(48))
def test_units_that_follow_the_headings_arrive_and_cross_nothing(seed):
    rng = np.random.default_rng(seed)
    options = [{"diagonal": RULES[seed // 3 % 4]}, {"layout": LAYOUTS[seed // 3 % 4]}, {"wrap": "x"}][seed % 3]
    case = Case(rng, walled(rng, terrain(rng, ["uniform", "patches"][seed % 2], 14, 16)), options)
    for _ in range(seed % 5 * 8):
        case.rule([INF, INF, 4, 0.5])
    grid, goal, moves = case.grid, case.grid.nearest_open(case.cell()), case.oracle().moves
    field = FlowField(grid, goal)
    cells = np.argwhere(field.costs < INF)[::3, ::-1]
    points = grid.to_cells(grid.to_world(cells) + rng.uniform(-0.3, 0.3, cells.shape), fractional=True)
    for _ in range(2500):
        headings = field.directions(points)
        if not headings.any():
            break
        assert np.allclose(np.hypot(*headings[headings.any(axis=1)].T), 1)
        points += 0.0713 * headings
        before, cells = cells, grid.to_cells(grid.to_world(points)) % (16, 99)
        for a, b in zip(
            *(map(tuple, each[(before != cells).any(axis=1)].tolist()) for each in (before, cells)), strict=True
        ):
            assert (a, b) in moves or any((a, c) in moves and (c, b) in moves for c in case.emptied.nodes)
    assert (cells == goal).all()


def test_headings_are_at_any_angle_and_keep_to_a_road():
    field = FlowField(Grid(np.ones((9, 14))), (12, 5))
    assert field.directions((0.0, 0.0)) == pytest.approx(np.array([12, 5]) / 13)
    assert field.directions([(12.2, 5.1)]).tolist() == [[0, 0]]
    assert FlowField(Grid(sketch("...../9999./9999.")), (4, 2)).directions((0, 0))[1] < 0.15
    with pytest.raises(ValueError, match="outside the 14x9 map"):
        field.directions((13.6, 0))


@pytest.mark.parametrize(
    ("values", "words"), [([1], "one for each"), ([0, -INF], "within"), (np.ones((3, 1)), "shape")]
)
def test_bad_values_are_named(values, words):
    with pytest.raises(ValueError, match=words):
        FlowField(Grid([[1, 1, 1]]), [(0, 0), (2, 0)], values=values)
