"""Blocked cells, partial paths, budgets, nearest goals, ranges and flow fields, alone and together."""

import inspect
import math

import numpy as np
import pytest

from engine.pathing import FlowField, Grid, Pathfinder, PathQueue, Status

from ..release.maps import Sized
from ..worlds import random_case, rooms, same


def random_options(case, goal):
    rng = case.rng
    ring = [(goal[0] + dx, goal[1] + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
    ring = [(x, y) for x, y in ring if 0 <= x < case.grid.width and 0 <= y < case.grid.height]
    typical = float(np.median(case.costs)) + 1
    return {
        "blocked": [[], [], case.cells(3), case.cells(40), ring][rng.integers(5)],
        "partial": bool(rng.integers(2)),
        "max_cost": None if rng.random() < 0.6 else float(rng.integers(12)) * typical,
    }


def check_answer(case, path, start, goals, blocked, partial, max_cost, oracle=None, zone=None):
    """Given a `zone`, any cell of it will do."""
    oracle, zone = oracle or case.oracle(blocked, start), zone or goals
    if start not in oracle.index:
        assert path.status is Status.START_BLOCKED
        return
    costs = oracle.costs_from(start)
    in_range = {cell: cost for cell, cost in costs.items() if max_cost is None or cost <= max_cost * (1 + 1e-9)}
    best = min(in_range.get(goal, math.inf) for goal in zone)
    if best < math.inf:
        assert (path.status, path.cost) == (Status.FOUND, pytest.approx(best)) and path[-1] in zone
    elif partial:
        nearest = min(case.gap(cell, goal) for cell in in_range for goal in goals)
        assert (path.status, path.cost) == (Status.PARTIAL, pytest.approx(in_range[path[-1]]))
        assert min(case.gap(path[-1], goal) for goal in goals) == pytest.approx(nearest)
        ties = [cell for cell in in_range if min(case.gap(cell, goal) for goal in goals) == nearest]
        assert path.cost <= min(map(in_range.get, ties)) * (1 + 1e-8)
    elif not any(goal in oracle.index for goal in zone):
        assert path.status is Status.GOAL_BLOCKED
    elif any(goal in costs for goal in zone):
        assert path.status is Status.TOO_FAR
    else:
        assert path.status is Status.NO_PATH or (max_cost is not None and path.status is Status.TOO_FAR)
    if path:
        assert path[0] == start
        oracle.check_steps(path)


@pytest.mark.parametrize("method", ["auto", "cells", "classic"])
@pytest.mark.parametrize("block", range(4))
def test_options_in_any_combination(method, block):
    for seed in range(block * 16, block * 16 + 16):
        case = random_case(seed, side=14)
        if seed % 3 == 0:
            case.grid.prepare()
        finder, queue = Pathfinder(case.grid, method=method), PathQueue(case.grid)
        for _ in range(8):
            start, goal = case.cells(2)
            options = random_options(case, goal)
            path = finder.find(start, goal, **options)
            check_answer(case, path, start, [goal], **options)
            assert same(finder.find_many([start], goal, **options)[0], path)
            ticket = queue.request(start, goal, **options)
            while not ticket.done:
                queue.update(expansions=7)
            assert method != "auto" or same(ticket.path, path)
            goals = [goal, *case.cells(case.rng.choice([1, 4, 30]))]
            check_answer(case, finder.find_nearest(start, goals, **options), start, goals, **options)


@pytest.mark.parametrize("seed", range(24))
def test_a_big_unit_covers_no_blocked_cell(seed):
    case = Sized(random_case(seed, side=16, shape=["plain", "wrapped", "linked wrapped"][seed % 3]), 1 + seed % 4)
    finder, room = Pathfinder(case.grid), case.oracle().nodes or [(0, 0)]
    for _ in range(6):
        start, goal = (room[index] for index in case.rng.integers(len(room), size=2))
        options = random_options(case.case, goal) | {"blocked": [*case.cells(3), *case.under(start)]}
        check_answer(case, finder.find(start, goal, **options), start, [goal], **options)
        in_range = case.oracle(options["blocked"], start).costs_from(start)
        assert set(finder.reachable(start, 1e300, blocked=options["blocked"])) == set(in_range)
        walls = case.cells(3)
        assert case.grid.would_disconnect(walls, start, goal) == (case.oracle(walls).cost(start, goal) == math.inf)


def test_a_big_unit_is_stopped_by_a_cell_that_its_anchor_would_miss():
    tanks = Grid(np.ones((2, 8))).for_size(2)
    assert Pathfinder(tanks).find((0, 0), (6, 0), blocked=[(3, 1)]).status is Status.NO_PATH
    assert Pathfinder(tanks).find((0, 0), (6, 0), blocked=[(1, 1)]).cost == 6
    assert tanks.would_disconnect((3, 1), (0, 0), (6, 0))


def test_a_path_and_a_range_say_whether_they_hold_a_cell_in_any_form():
    finder = Pathfinder(Grid(np.ones((3, 3))))
    for result in finder.find((0, 0), (1, 0)), finder.reachable((0, 0), 1):
        assert all(cell in result for cell in [(1, 0), [1, 0], np.array([1, 0])])
        assert not any(cell in result for cell in [(1, 1), [2, 0], np.array([0, 2])])
    assert list(finder.reachable((0, 0), 1)) == [(0, 0), (1, 0), (0, 1)]


def test_a_status_prints_as_its_name():
    assert (str(Status.FOUND), f"{Status.NO_PATH}", f"{Status.NO_PATH:d}") == ("FOUND", "NO_PATH", "2")


def test_partial_with_many_goals_that_are_all_out_of_reach():
    costs = np.ones((60, 60))
    costs[:, 30] = 0
    goals = [(x, y) for x in range(40, 60) for y in range(60)] + [(35, 17)]
    path = Pathfinder(Grid(costs)).find_nearest((0, 0), goals, partial=True)
    assert (path.status, path[-1]) == (Status.PARTIAL, (29, 17))


def test_no_goals_means_no_path():
    assert Pathfinder(Grid([[1]])).find_nearest((0, 0), [], partial=True).status is Status.NO_PATH


@pytest.mark.parametrize("partial", [False, True])
def test_a_goal_ringed_by_units_does_not_flood_the_map(partial):
    ring = [(200 + dx, 200 + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
    path = Pathfinder(Grid(np.ones((300, 300)))).find((5, 200), (200, 200), blocked=ring, partial=partial)
    assert (path.status, path[-1:]) == ((Status.PARTIAL, [(198, 200)]) if partial else (Status.NO_PATH, []))
    assert path.stats.expanded < 1000


@pytest.mark.parametrize("seed", range(32))
def test_a_range_holds_just_the_cells_within_its_budget(seed):
    case = random_case(seed, side=14)
    start, blocked, budget = case.cell(), case.cells(seed % 3 * 5), 5 * float(np.median(case.costs))
    oracle = case.oracle(blocked, start)
    expected = {cell: cost for cell, cost in oracle.costs_from(start).items() if cost <= budget * (1 + 1e-9)}
    reach = Pathfinder(case.grid).reachable(start, budget, blocked=blocked)
    case.edit()
    assert dict(zip(map(tuple, reach.cells.tolist()), reach.costs, strict=True)) == pytest.approx(expected)
    assert (np.diff(reach.costs) >= 0).all()
    for cell in [*case.cells(8), *list(expected)[:8]]:
        assert (cell in reach) == bool(reach.path_to(cell)) == (cell in expected)
        if cell in expected:
            oracle.check(reach.path_to(cell), start, cell)


@pytest.mark.parametrize("seed", range(32))
def test_a_flow_field_leads_to_the_nearest_goal_and_follows_edits(seed):
    case = random_case(seed, side=14)
    goals = case.cells(1 + seed % 4)
    field = FlowField(case.grid, goals)
    for _ in range(3):
        oracle = case.oracle()
        expected = oracle.costs_to(goals)
        cells = [(x, y) for y, x in np.ndindex(case.costs.shape)]
        assert field.costs.ravel().tolist() == pytest.approx([expected.get(cell, math.inf) for cell in cells])
        for cell, following in zip(cells, map(tuple, field.next_cells(cells).tolist()), strict=True):
            if following == cell:
                assert cell in goals or cell not in expected
            else:
                assert expected[cell] == pytest.approx(oracle.moves[cell, following] + expected[following])
        for cell in case.cells(4):
            path = field.path_from(cell)
            assert path.cost == pytest.approx(expected.get(cell, math.inf))
            if path:
                assert path[0] == cell and path[-1] in goals
                oracle.check_steps(path)
        case.edit()


def test_a_flow_field_says_why_there_is_no_route():
    grid = Grid(rooms(9))
    field = FlowField(grid, (4, 4))
    assert field.next_cells((4, 3)).tolist() == [4, 4]
    assert field.path_from((0, 0)).status is Status.START_BLOCKED
    grid.set_cost((4, 4), 0)
    assert field.path_from((1, 1)).status is Status.GOAL_BLOCKED


@pytest.mark.parametrize("name", list(inspect.signature(Pathfinder.find).parameters)[3:])
def test_no_option_of_find_slips_past_validation(name):
    with pytest.raises(TypeError, match=name):
        Pathfinder(Grid([[1, 1]])).find((0, 0), (1, 0), **{name: object()})
