"""Fields of view, fences, and smoothing that keeps its distance."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from engine.pathing import Grid, HexGrid, Pathfinder

from ..core.test_sight import line_cost
from ..worlds import LAYOUTS, Case, random_case, ruled_case, sketch

INF, HALF = math.inf, Fraction(1, 2)


def is_lit(walls, a, b):
    """A line is stopped where it crosses the middle of a row inside a wall, or where walls touch it on both sides."""
    if abs(b[0] - a[0]) > abs(b[1] - a[1]):
        return is_lit(walls.T, a[::-1], b[::-1])
    touched, rows = set(), abs(b[1] - a[1])
    for row in range(1, rows):
        x, y = a[0] + Fraction(row * (b[0] - a[0]), rows), a[1] + row * (1 if b[1] > a[1] else -1)
        touched |= {side for side, at in enumerate([math.ceil(x - HALF), math.floor(x + HALF)]) if walls[y, at]}
    return len(touched) < 2


@pytest.mark.parametrize("seed", range(24))
def test_an_open_cell_is_seen_if_the_line_to_it_is_lit(seed):
    case = random_case(seed, side=16, shape="plain")
    walls, radius = case.costs == 0, [None, 5, 3.5][seed % 3]
    for origin in case.cells(4):
        seen = case.grid.visible(origin, radius)
        for y, x in np.argwhere(~walls).tolist():
            assert seen[y, x] == (is_lit(walls, origin, (x, y)) and math.dist(origin, (x, y)) <= (radius or INF))


@pytest.mark.parametrize("seed", range(64))
def test_sight_is_symmetric_on_every_kind_of_map(seed):
    case = (ruled_case if seed % 3 else random_case)(seed, side=12)
    cells = np.argwhere(case.costs > 0)[:, ::-1]
    seen = np.array([case.grid.visible(cell, [None, 4][seed // 8 % 2])[case.costs > 0] for cell in cells])
    assert np.array_equal(seen, seen.T)
    lines = np.array([case.grid.line_of_sight(cell, cells) for cell in cells])
    assert np.array_equal(lines, lines.T) or case.options.get("wrap")


@pytest.mark.parametrize("make", [Grid, *(lambda costs, name=name: HexGrid(costs, layout=name) for name in LAYOUTS)])
def test_all_of_a_room_is_seen_and_nothing_beyond(make):
    room = np.pad(np.pad(np.ones((5, 7)), 1), 2, constant_values=1)
    seen = make(room).visible((6, 5))
    assert seen[3:8, 3:10].all() and seen[2, 5:8].all() and seen[5, [2, 10]].all()
    assert seen.sum() == seen[2:9, 2:11].sum()
    assert make(np.ones((9, 9))).visible((4, 4), 2).sum() == (13 if make is Grid else 19)


@pytest.mark.parametrize("options", [{}, {"diagonal": "never"}, {"diagonal": "cut"}, {"layout": "odd-q"}])
def test_a_fence_stops_sight_and_a_ledge_does_not(options):
    case = Case(np.random.default_rng(0), np.ones((7, 9)), options)
    west, east = zip(
        *((a, b) for a, b in case.steps if (a[0], b[0]) == (3, 4) and ("layout" in options or a[1] == b[1])),
        strict=True,
    )
    grid, everywhere = case.grid, np.ones((7, 9), bool)
    grid.set_edge(west, east, INF)
    assert grid.visible((1, 3)).all() and grid.line_of_sight((1, 3), everywhere).all()
    grid.set_edge(east, west, INF)
    for seen in (grid.visible((1, 3)), grid.line_of_sight((1, 3), everywhere).reshape(7, 9)):
        assert seen[:, :4].all() and not seen[:, 4:].any()


def test_sight_crosses_a_seam():
    assert Grid(sketch("..#......"), wrap="x").visible((0, 0)).tolist() == [[1, 1, 1, 0, 0, 1, 1, 1, 1]]


def test_smoothing_goes_round_blocked_cells():
    grid, blocked = Grid(np.ones((10, 10))), [(5, y) for y in range(2, 9)]
    path = Pathfinder(grid).find((0, 5), (9, 5), blocked=blocked)
    points, costs = grid.smooth(path, blocked=[*blocked, (0, 5)]).tolist(), np.ones((10, 10))
    costs[2:9, 5] = 0
    assert 2 < len(points) < 6 and all(line_cost(costs, "no_cut", *line) < INF for line in itertools.pairwise(points))


def shortcuts_of(path, points):
    """Points along the lines that replace a bend."""
    places = [list(path).index(tuple(point)) for point in points.tolist()]
    for first, last in itertools.pairwise(places):
        if np.diff(path.cells[first : last + 1], 2, axis=0).any():
            yield np.linspace(path.cells[first], path.cells[last], 400)


@pytest.mark.parametrize(("size", "radius"), [(None, 0.3), (None, 0.8), (None, 2), (1, 0), (2, 0), (3, 0.4)])
def test_shortcuts_keep_the_whole_unit_clear(size, radius):
    rng, count = np.random.default_rng(1), 0
    costs = rng.random((40, 40)) > 0.015
    grid, walls = Grid(costs), np.argwhere(~costs)[:, ::-1]
    grid = grid.for_size(size) if size else grid
    middle, half = ((size - 1) / 2, (size + 1) / 2) if size else (0, 0.5)
    batch = Pathfinder(grid).find_many(*rng.integers(37, size=(2, 40, 2)))
    for path, points in zip(batch, grid.smooth(batch, radius=radius), strict=True):
        for line in shortcuts_of(path, points):
            gaps = abs(line[:, None] + middle - walls) - half
            assert gaps.max(axis=2).min() > -1e-6 and np.hypot(*gaps.clip(0).T).min() > radius - 1e-6
            count += 1
    assert count > 5


@pytest.mark.parametrize("seed", range(30))
def test_no_shortcut_crosses_a_closed_or_priced_step(seed):
    case = ruled_case(seed, side=16, shape="plain", kind="uniform", rule=["no_cut", "never"][seed % 2])
    batch = Pathfinder(case.grid).find_many(case.cells(12), case.cells(12))
    for path, points in zip(batch, case.grid.smooth(list(batch)), strict=True):
        assert np.array_equal(points, case.grid.smooth(path))
        for line in shortcuts_of(path, points):
            cells = list(map(tuple, np.floor(line + 0.5).astype(int).tolist()))
            crossed = [(a, b) for a, b in itertools.pairwise(cells) if a[0] == b[0] or a[1] == b[1]]
            assert not case.edges.keys() & set(crossed)


def test_a_broken_path_among_many_is_named():
    with pytest.raises(ValueError, match=r"path 2 breaks at \(2, 0\)"):
        Grid(np.ones((1, 3))).smooth([[(0, 0), (1, 0)], [], [(0, 0), (2, 0)]])


@pytest.mark.parametrize("make", [Grid, *(lambda costs, name=name: HexGrid(costs, layout=name) for name in LAYOUTS)])
@pytest.mark.parametrize("y_up", [False, True])
def test_fractional_cells_are_the_inverse_of_to_world(make, y_up):
    grid, cells = make(np.ones((5, 6))), np.random.default_rng(0).uniform(-3, 9, (50, 2))
    grid.set_placement((32, 20), (7, -3), y_up=y_up, isometric=make is Grid and y_up)
    assert grid.to_cells(grid.to_world(cells, y_up=True), y_up=True, fractional=True) == pytest.approx(cells)
