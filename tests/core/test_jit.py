"""Searches from users' own compiled functions."""

import itertools
import pickle
import threading

import numba
import numpy as np
import pytest
from numba.core.errors import TypingError

from engine.pathing import Graph, Grid, Pathfinder, jit

from ..oracle import grid_oracle
from ..release.programs import run_program
from ..worlds import random_case, rooms, terrain

RULES = ["never", "no_cut", "cut", "always"]


def cells_for(count):
    return np.full((count, 2), -1, np.int32)


def walked(oracle, start, goal, cost, cells):
    """Do these cells lead from the start to the goal by legal moves, for the least cost?"""
    assert cost == pytest.approx(oracle.cost(start, goal), rel=1e-6)
    route = list(map(tuple, cells.tolist()))
    assert route[:1] + route[-1:] == ([start, goal] if cost < np.inf else [])
    assert not route or sum(oracle.moves[move] for move in itertools.pairwise(route)) == pytest.approx(cost)


@pytest.mark.parametrize("seed", range(16))
def test_an_array_means_what_it_would_to_a_grid(seed):
    rng, rule, space, cells = np.random.default_rng(seed), RULES[seed % 4], jit.workspace(20, 24), cells_for(480)
    for _ in range(4):
        height, width = rng.integers(1, 21), rng.integers(1, 25)
        costs = rng.choice([0, -1, np.inf, 1, 1, 1, 1, 1, 2.5, 1e-4 if seed % 3 else 1, 1e7], (height, width))
        oracle, ends = grid_oracle(costs, diagonal=rule), rng.integers([width, height], size=(6, 2, 2))
        for start, goal in [map(tuple, pair) for pair in ends.tolist()]:
            cost, count = jit.find(space, costs, start, goal, cells, rule)
            walked(oracle, start, goal, cost, cells[:count])
        jit.flood(space, costs, goals := ends[[0, 0, 1], 0], out := np.empty(costs.shape), rule)
        for x, y in ends.reshape(-1, 2).tolist():
            assert out[y, x] == pytest.approx(min(oracle.cost((x, y), tuple(goal)) for goal in goals.tolist()))


@pytest.mark.parametrize("seed", range(12))
def test_a_handle_gives_what_its_finder_does(seed):
    case, cells = random_case(seed, side=30), cells_for(900)
    finder = Pathfinder(case.grid)
    for turn in range(4):
        case.edit() if turn % 2 else case.grid.prepare(hierarchy=turn == 2)
        for start, goal in zip(case.cells(10), case.cells(10), strict=True):
            path, (cost, count) = finder.find(start, goal), jit.route(finder.handle(), start, goal, cells)
            assert (cost, cells[:count].tolist()) == (path.cost, path.cells.tolist())


def test_only_the_cells_that_fit_are_written():
    costs, room = np.ones((1, 9)), cells_for(8)
    assert jit.find(jit.workspace(1, 9), costs, (0, 0), (8, 0), room[:2]) == (8, 9)
    assert jit.route(Pathfinder(Grid(costs)).handle(), (8, 0), (0, 0), room[4:6]) == (8, 9)
    assert room[:, 0].tolist() == [0, 1, -1, -1, 8, 7, -1, -1]


def test_a_handle_from_before_an_edit_raises():
    finder = Pathfinder(grid := Grid(np.ones((3, 3))))
    handle = finder.handle()
    grid.set_cost((1, 1), 0)
    with pytest.raises(ValueError, match=r"has changed .* call finder\.handle\(\) again"):
        jit.route(handle, (0, 0), (2, 2), cells_for(0))
    assert jit.route(finder.handle(), (0, 0), (2, 2), cells_for(0)) == (4, 5)
    with pytest.raises(TypeError, match="cannot be saved"):
        pickle.dumps(handle)
    with pytest.raises(TypeError, match="grids only"):
        Pathfinder(Graph([(0, 1)], [1])).handle()


def test_threads_that_share_a_handle_under_edits_get_right_answers_or_an_error():
    costs = terrain(np.random.default_rng(0), "patches", 60, 60)
    finder, seen = Pathfinder(grid := Grid(costs)), set()
    grid.prepare(hierarchy=True)

    def ask():
        for _ in range(300):
            try:
                seen.add(round(jit.route(finder.handle(), (0, 0), (59, 59), cells_for(0))[0] - before, 4))
            except ValueError as error:
                assert "has changed" in str(error)

    grid.set_cost([(0, 0), (59, 59)], 1)
    before, threads = finder.find((0, 0), (59, 59)).cost, [threading.Thread(target=ask) for _ in range(2)]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads):
        for cost in (7, 1):
            grid.set_cost((0, 0), cost)  # A path does not pay for its start.
    assert seen == {0}


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"costs": np.full((2, 3), np.nan)}, ValueError, "not NaN"),
        ({"costs": np.full((2, 3), 1e9)}, ValueError, "a cost must be from"),
        ({"costs": np.ones((5, 3))}, ValueError, "no taller or wider"),
        ({"costs": [[1, 1]]}, TypeError, "costs must be a 2-D array"),
        ({"goal": (3, 0)}, ValueError, "outside the 3x2 map"),
        ({"start": (0.5, 0)}, TypeError, "two integers"),
        ({"cells": np.zeros((4, 2), int)}, TypeError, "cells must be a writable"),
        ({"cells": np.zeros((4, 1), np.int32)}, ValueError, r"shape \(n, 2\)"),
        ({"diagonal": "yes"}, ValueError, "diagonal must be one of"),
        ({"workspace": None}, TypeError, r"must come from jit\.workspace"),
    ],
)
def test_bad_input_is_named_and_does_no_harm(changes, error, message):
    good = {"workspace": jit.workspace(4, 4), "costs": np.ones((2, 3)), "start": (0, 0), "goal": (2, 0)}
    with pytest.raises(error, match=message):
        jit.find(**good | {"cells": cells_for(4)} | changes)
    assert jit.find(**good, cells=cells_for(4)) == (2, 3)


@pytest.mark.slow
def test_compiled_callers_are_checked_too():
    @numba.njit
    def ask(costs, goal, rule):
        return jit.find(jit.workspace(4, 4), costs, (0, 0), goal, np.empty((0, 2), np.int32), rule)

    assert ask(np.ones((3, 3)), (2, 2), "never") == (4, 5)
    for goal, rule, message in [((2, -1), "cut", "outside the map"), ((2, 2), "no", "diagonal must be")]:
        with pytest.raises(ValueError, match=message):
            ask(np.ones((3, 3)), goal, rule)
    with pytest.raises(TypingError, match="goal must be an"):
        ask(np.ones((3, 3)), (2.0, 2.0), "never")
    handle = Pathfinder(Grid(rooms(8, 4))).handle()
    with pytest.raises(ValueError, match="not be a global"):
        numba.njit(lambda cells: jit.route(handle, (1, 1), (2, 2), cells))(cells_for(1))


PROGRAM = """
import numba, numpy as np
from engine.pathing import Grid, Pathfinder, jit

@numba.njit(cache=True, parallel=True)
def totals(mazes, handle):
    sums = np.zeros(len(mazes))
    for index in numba.prange(len(mazes)):
        space, cells, out = jit.workspace(5, 5), np.empty((25, 2), np.int32), np.empty((5, 5))
        jit.flood(space, mazes[index], np.array([[4, 4]]), out, diagonal="never")
        sums[index] = jit.find(space, mazes[index], (0, 0), (4, 0), cells)[0] + out[0, 0]
        sums[index] += 100 * jit.route(handle, cells[0], cells[1], cells)[1]
    return sums

sums = totals(np.ones((3, 5, 5), bool), Pathfinder(Grid(np.ones((5, 5)))).handle())
print(*sums, sum(totals.stats.cache_hits.values()))
"""


@pytest.mark.slow
@pytest.mark.subprocess
def test_a_cached_parallel_function_runs_again_in_a_new_process(tmp_path):
    for folder, hits in [("one", 0), ("one", 1), ("other", 0)]:  # The last links kernels that come from the cache.
        file = tmp_path / folder / "game.py"
        if not hits:
            file.parent.mkdir()
            file.write_text(PROGRAM)
        printed = run_program(f"import sys; sys.path.insert(0, {str(file.parent)!r}); import game")
        assert printed.split() == ["212.0"] * 3 + [str(hits)]
