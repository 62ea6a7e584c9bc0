"""A grid from `for_costs` is what a grid built with those costs would be, whatever is done to its source."""

import copy
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from engine.pathing import FlowField, Grid, Pathfinder, PathQueue, jit
from engine.pathing._maps.base import space_of

from ..worlds import reloaded, same
from .cases import Costed, kind_case

every_preparation = pytest.mark.parametrize("hierarchy", [None, False, True])
every_shape = pytest.mark.parametrize("variant", range(6))


def prepared(case, hierarchy):
    if hierarchy is not None:
        case.grid.prepare(hierarchy=hierarchy)
    return case


def contents(grid):
    return grid.costs.tolist(), sorted(grid.links), grid.edges


@every_preparation
@every_shape
@pytest.mark.parametrize("seed", range(8))
def test_every_query_is_exact_under_edits(seed, variant, hierarchy):
    case = prepared(kind_case(6 * seed + variant, side=16), hierarchy)
    expected = Costed(case, case.factors())
    grid, goal = expected.grid, case.cell()
    finders = [Pathfinder(grid, method=method) for method in ("auto", "auto", "cells", "classic")]
    queue, field = PathQueue(grid), FlowField(grid, goal)
    for turn in range(12):
        for _ in range(1 + turn % 3):
            case.edit()
        oracle, finder, (start, end), blocked = expected.oracle(), finders[turn % 4], case.cells(2), case.cells(3)
        assert contents(grid) == contents(expected.rebuilt()) and grid.version == case.grid.version
        assert np.array_equal(case.grid.kinds, case.kinds) and np.array_equal(grid.kinds, case.kinds)
        assert grid.link_kinds == tuple(case.link_kinds[a, b] for a, b, _ in grid.links)
        oracle.check(finder.find(start, end), start, end)
        case.oracle().check(Pathfinder(case.grid).find(start, end), start, end)
        expected.oracle(blocked, start).check(finder.find(start, end, blocked=blocked), start, end)
        ticket = queue.request(end, start)
        queue.update(expansions=10**7)
        oracle.check(ticket.path, end, start)
        assert field.path_from(start).cost == pytest.approx(oracle.cost(start, goal))
        assert grid.connected(start, end) == (oracle.cost(start, end) < math.inf)


@every_shape
@pytest.mark.parametrize("seed", range(8))
def test_big_units_and_discs_follow_through_it(seed, variant):
    case = kind_case(6 * seed + variant, side=14, shape=["plain", "linked", "linked wrapped"][variant // 2])
    expected, n = Costed(case, factors := case.factors()), 1 + seed % 3
    sized, radii = case.grid.for_size(n).for_costs(factors), () if case.options["wrap"] else (0.45, 0.9)
    discs = {radius: space_of(expected.grid).for_disc(radius) for radius in radii}
    for _ in range(25):
        case.edit()
        own = expected.rebuilt()
        assert contents(sized) == contents(own.for_size(n))
        for radius, disc in discs.items():
            fresh = space_of(own).for_disc(radius)
            assert np.array_equal(disc.tables.costs, fresh.tables.costs)
            assert disc.tables.rules.edges.table().tolist() == fresh.tables.rules.edges.table().tolist()
            assert disc.tables.link_costs == fresh.tables.link_costs


def test_a_burst_of_scattered_edits_reaches_every_follower():
    rng, grid = np.random.default_rng(0), Grid(np.ones((80, 80)))
    sized, chosen = grid.for_costs({1: 0, 2: 3}).for_size(2), rng.random((80, 80)) < 0.1
    finder = Pathfinder(sized)
    grid.set_kind(chosen, rng.integers(3, size=chosen.sum()))
    own = Grid(np.choose(grid.kinds, [1, 0, 3])).for_size(2)
    assert np.array_equal(sized.costs, own.costs)
    ends = own.random_cells(20, seed=0), own.random_cells(20, seed=1)
    assert finder.find_many(*ends).costs == pytest.approx(Pathfinder(own).find_many(*ends).costs)


@every_preparation
@pytest.mark.parametrize("clone", [reloaded, copy.deepcopy])
@pytest.mark.parametrize("variant", range(4))
@pytest.mark.parametrize("seed", range(6))
def test_paths_depend_on_neither_saves_nor_when_it_was_first_read(seed, variant, clone, hierarchy):
    """Of two equal games, one is asked for paths all along. The other is only edited, saved and loaded."""

    def new_game():
        case = kind_case(4 * seed + variant, side=24, kind="patches")
        costed = case.grid.for_costs(case.factors())
        grids = [costed, *([] if "layout" in case.options else [costed.for_size(2)])]
        case.edit()
        return prepared(case, hierarchy), grids

    (busy, asked), (quiet, unasked), ends = new_game(), new_game(), kind_case(4 * seed + variant, side=24)
    for turn in range(9):
        busy.edit(), quiet.edit()
        for grid in asked:
            Pathfinder(grid).find((0, 0), (grid.width - 1, grid.height - 1))
        if turn % 4 == 0:
            unasked, quiet.grid = clone((unasked, quiet.grid))
    starts, goals = (np.minimum(ends.cells(20), np.subtract(busy.costs.shape[::-1], 1)) for _ in range(2))
    for one, other in zip(asked, unasked, strict=True):
        assert (one.links, one.link_kinds, one.version) == (other.links, other.link_kinds, other.version)
        assert all(map(same, Pathfinder(one).find_many(starts, goals), Pathfinder(other).find_many(starts, goals)))


@every_preparation
@pytest.mark.parametrize("variant", range(4))
def test_workers_and_compiled_callers_get_the_same_answers(variant, hierarchy):
    case = prepared(kind_case(variant, kind="wide"), hierarchy)
    expected = Costed(case, {0: 1e4, 1: 1e-4, 2: 0})  # Costs pass both limits.
    finder, cells = Pathfinder(expected.grid), np.empty((8, 2), np.int32)
    for _ in range(6):
        case.edit()
    starts, goals = case.cells(10), case.cells(10)
    with ThreadPoolExecutor(1) as pool:
        batch = finder.find_many(starts, goals, executor=pool)
    oracle = expected.oracle()
    for path, start, goal in zip(batch, starts, goals, strict=True):
        oracle.check(path, start, goal)
        assert same(path, finder.find(start, goal))
        assert jit.route(finder.handle(), start, goal, cells)[0] == pytest.approx(path.cost)
