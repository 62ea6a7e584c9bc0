"""Questions about a grid's cells: which reach which, which lie round others, and some at random."""

import itertools

import numpy as np
import pytest

from engine.pathing import Crowd, Grid

from ..oracle import grid_oracle
from ..worlds import random_case, ruled_case


def reach_of(case):
    """All cells, row by row, and whether each has a route to each."""
    oracle, (height, width) = case.oracle(), case.costs.shape
    cells = [(x, y) for y in range(height) for x in range(width)]
    reached = [oracle.costs_from(cell) for cell in cells]
    return cells, np.array([[other in own for other in cells] for own in reached])


@pytest.mark.parametrize("make", [random_case, ruled_case])
@pytest.mark.parametrize("seed", range(30))
def test_regions_routes_and_random_cells_agree_with_the_oracle_under_edits(make, seed):
    case = make(seed, side=9)
    for _ in range(3):
        (cells, leads), grid = reach_of(case), case.grid
        regions, is_open = grid.regions.ravel(), leads.diagonal()
        assert ((regions == -1) == ~is_open).all()
        assert (((regions[:, None] == regions) & is_open) == (leads & leads.T)).all()
        assert list(dict.fromkeys(regions[is_open])) == list(range(regions.max() + 1))
        starts, goals = zip(*itertools.product(cells, cells), strict=True)
        assert (grid.connected(starts, goals) == leads.ravel()).all()
        for start in np.flatnonzero(is_open)[:2]:
            assert (grid.connected(cells[start], cells) == leads[start]).all()
            drawn = grid.random_cells(3000, reachable_from=cells[start], seed=seed)
            assert set(map(tuple, drawn.tolist())) == set(itertools.compress(cells, leads[start]))
        for _ in range(4):
            case.edit()


@pytest.mark.parametrize("seed", range(40))
def test_around_counts_steps_on_an_empty_map(seed):
    case = random_case(seed, side=12)
    unit_steps = {"diagonal_cost": 1} if "layout" not in case.options else {}
    centres = case.cells(2)
    counts = grid_oracle(np.ones(case.costs.shape), **case.options | unit_steps).costs_to(centres)
    for steps in (0, 1, 2, 5, 10**9):
        found = {(x, y) for y, x in np.argwhere(case.grid.around(centres, steps)).tolist()}
        assert found == {cell for cell, count in counts.items() if count <= steps}


def test_a_zone_of_control_is_whole_on_terrain():
    grid = Grid(np.full((5, 5), 3))
    assert grid.around((2, 2)).sum() == 9 and not grid.around([]).any()


def test_random_cells_are_even_and_follow_their_seed():
    grid = Grid([[1, 9, 0], [0, 1, 0]])
    drawn = grid.random_cells(9000, seed=4)
    cells, counts = np.unique(drawn, axis=0, return_counts=True)
    assert cells.tolist() == [[0, 0], [1, 0], [1, 1]] and counts == pytest.approx(3000, abs=200)
    assert np.array_equal(drawn, grid.random_cells(9000, seed=4)) and grid.random_cells(0).shape == (0, 2)
    assert not np.array_equal(grid.random_cells(99), grid.random_cells(99))


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda grid: grid.random_cells(1, reachable_from=(1, 0)), ValueError, r"\(1, 0\) is a wall"),
        (lambda grid: grid.random_cells(1, reachable_from=(5, 0)), ValueError, "outside"),
        (lambda grid: grid.random_cells(-1), ValueError, "n must"),
        (lambda grid: grid.random_cells(10**15), ValueError, "at most"),
        (lambda grid: grid.random_cells(1, seed=1.5), TypeError, "seed"),
        (lambda grid: Grid([[0]]).random_cells(1), ValueError, "all wall"),
        (lambda grid: grid.around((0, 0), -1), ValueError, "steps"),
        (lambda grid: grid.connected([(0, 0)] * 2, [(0, 0)] * 3), ValueError, "2"),
    ],
)
def test_misuse_names_its_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call(Grid([[1, 0]]))


def test_a_crowd_finds_its_rows_after_a_removal():
    crowd = Crowd(Grid(np.ones((1, 4))))
    crowd.add([(0, 0), (1, 0), (2, 0), (3, 0)])
    crowd.remove(1)
    assert crowd.cells[crowd.rows([3, 0, 3]), 0].tolist() == [3, 0, 3]
    with pytest.raises(ValueError, match="no unit with id 1"):
        crowd.rows(1)
