"""Small inputs of the kinds that other pathfinders have got wrong."""

import math

import numpy as np
import pytest

from engine.pathing import FlowField, Grid, HexGrid, Pathfinder, PathQueue, Status
from engine.pathing.formats import load_map

from ..worlds import RULES, same, sketch

every_method = pytest.mark.parametrize("method", ["auto", "cells", "classic"])


def four_way(costs, method="auto", **options):
    return Pathfinder(
        Grid(sketch(costs) if isinstance(costs, str) else costs, diagonal="never", **options), method=method
    )


@every_method
def test_weights(method):
    path = four_way("..2../.....", method).find((0, 0), (4, 0))
    assert (path.cost, path[2]) == (5, (2, 0))
    assert four_way([[1] * 5, [0.2] * 5], method).find((0, 0), (4, 0)).cost == pytest.approx(2)


@every_method
def test_a_step_pays_for_the_cell_that_it_enters(method):
    finder = four_way(".23.", method)
    assert (finder.find((0, 0), (2, 0)).cost, finder.find((2, 0), (0, 0)).cost) == (5, 3)


@pytest.mark.parametrize(
    "form",
    [
        lambda costs: costs,
        lambda costs: costs.astype(np.float32),
        lambda costs: costs.astype(np.int8),
        lambda costs: costs.astype(">u2"),
        lambda costs: costs.astype(object),
        lambda costs: costs.tolist(),
        np.asfortranarray,
        lambda costs: np.repeat(costs, 2, axis=1)[:, ::2],
    ],
)
def test_any_kind_of_array(form):
    assert four_way(form(sketch(".9./..."))).find((0, 0), (2, 0)).cost == 4


def test_every_spelling_of_a_wall():
    assert Grid([[0, -2, math.inf, False, True]]).costs.tolist() == [[math.inf] * 4 + [1]]
    assert Grid.from_walls([[0, 7, -1]]).costs.tolist() == [[1, math.inf, math.inf]]


@pytest.mark.parametrize(
    ("costs", "error", "message"),
    [
        (None, TypeError, "2-D array .* not None"),
        (7, TypeError, "2-D array .* not 7"),
        ([[1, 1], [1]], ValueError, "rows differ"),
        (np.ones((4, 5, 3)), ValueError, r"shape is \(4, 5, 3\)"),
        ([[1, math.nan]], ValueError, r"NaN at index \[0, 1\]"),
        ([[1, None]], TypeError, "not None"),
        ([["1", "2"]], TypeError, "real numbers"),
        ([[1, 1e-9]], ValueError, r"cell \(1, 0\) costs 1e-09"),
        (np.ones((0, 3)), ValueError, "at least one cell"),
        (np.ma.masked_equal([[1, 2]], 2), TypeError, "masked"),
        (np.broadcast_to(1, (30_000, 30_000)), ValueError, "too big"),
        ([[1] * 30_000] * 30_000, ValueError, "too big"),
        (np.ones((1, 32_768)), ValueError, "too big"),
    ],
    ids=range(13),
)
@pytest.mark.parametrize("kind", [Grid, HexGrid])
def test_what_is_not_a_map(kind, costs, error, message):
    with pytest.raises(error, match=message):
        kind(costs)


@pytest.mark.parametrize(
    ("goal", "error", "message"),
    [
        ((1, 6), ValueError, r"goal \(1, 6\) is outside the 7x2 map; cells are \(x, y\)"),
        ((-1, 0), ValueError, "outside"),
        ((1.0, 0), TypeError, "two integers"),
        ((True, 0), TypeError, "two integers"),
        ((1, 0, 0), ValueError, r"an \(x, y\) cell"),
        ({0, 1}, TypeError, r"an \(x, y\) cell"),
    ],
)
def test_axis_order_and_bad_cells(goal, error, message):
    finder = four_way(np.ones((2, 7)))
    assert finder.find(np.array([0, 0], np.uint8), [6, np.int16(1)]).cost == 7
    with pytest.raises(error, match=message):
        finder.find((0, 0), goal)


def test_costs_cannot_be_written_behind_the_grid():
    costs = Grid([[1]]).costs
    with pytest.raises(ValueError, match="WRITEABLE"):
        costs.flags.writeable = True


@every_method
@pytest.mark.parametrize("diagonal_cost", [2**0.5, 1])
def test_no_wandering(method, diagonal_cost):
    path = Pathfinder(Grid(np.ones((5, 9)), diagonal_cost=diagonal_cost), method=method).find((0, 2), (8, 2))
    assert list(path) == [(x, 2) for x in range(9)]


@every_method
def test_already_there(method):
    path = four_way("...", method).find((1, 0), (1, 0))
    assert (path.status, list(path), path.cost, bool(path)) == (Status.FOUND, [(1, 0)], 0, True)


@pytest.mark.parametrize("rule", RULES)
def test_corners(rule):
    path = Pathfinder(Grid(sketch(".#/#."), diagonal=rule)).find((0, 0), (1, 1))
    assert path.status is (Status.FOUND if rule == "always" else Status.NO_PATH)


def test_a_start_on_a_wall():
    finder, trip = four_way("#.."), ((0, 0), (2, 0))
    queue = PathQueue(finder.grid)
    ticket = queue.request(*trip)
    queue.update(expansions=1)
    assert finder.find(*trip).status is finder.find_many(*trip)[0].status is ticket.path.status is Status.START_BLOCKED


@every_method
def test_no_silent_cap_on_length(method):
    costs = np.ones((101, 101))
    costs[1::4, :-1] = costs[3::4, 1:] = 0
    finder = Pathfinder(Grid(costs), method=method)
    assert len(finder.find((0, 0), (100, 100))) == len(finder.find_many((0, 0), (100, 100))[0]) == costs.sum()


def test_a_sealed_goal_needs_no_flood():
    costs = np.ones((512, 512))
    costs[299:302, 299:302] = sketch("###/#.#/###")
    path = Pathfinder(Grid(costs)).find((0, 0), (300, 300))
    assert (path.status, path.cost, path.stats.expanded) == (Status.NO_PATH, math.inf, 0)


def test_partial():
    path = four_way("....#").find((0, 0), (4, 0), partial=True)
    assert (path.status, path[-1]) == (Status.PARTIAL, (3, 0))


def test_edits():
    finder, costs = four_way(".../.../..."), []
    for cost in (1, 0, 1):
        finder.grid.set_cost((1, 1), cost)
        costs.append(finder.find((0, 1), (2, 1)).cost)
    assert costs == [2, 4, 2]


@pytest.mark.parametrize("expansions", [1, 3, 1000])
def test_slices(expansions):
    finder = four_way("...../.999./.....")
    queue = PathQueue(finder.grid)
    ticket = queue.request((0, 1), (4, 1))
    for _ in range(100):
        queue.update(expansions=expansions)
    assert ticket.path.cost == 6 and same(ticket.path, finder.find((0, 1), (4, 1)))


def test_smoothing_avoids_dear_ground():
    grid = Grid(sketch("...../.999./....."))
    path = Pathfinder(grid).find((0, 1), (4, 1))
    assert path.cost == pytest.approx(4.828, abs=1e-3)
    assert grid.smooth(path).tolist() in ([[0, 1], [1, y], [3, y], [4, 1]] for y in (0, 2))


def test_range():
    reach = four_way(".3../....").reachable((0, 0), 3)
    found = dict(zip(map(tuple, reach.cells.tolist()), reach.costs, strict=True))
    assert found == {(0, 0): 0, (0, 1): 1, (1, 1): 2, (1, 0): 3, (2, 1): 3}


def test_nearest_goal():
    path = four_way(".#.../.#.../.....").find_nearest((0, 0), [(2, 0), (2, 2)])
    assert (path[-1], path.cost) == ((2, 2), 4)


def test_occupied_cells():
    finder = four_way(".../...")
    assert [finder.find((0, 0), (2, 0), blocked=cells).cost for cells in ([(0, 0), (1, 0)], None)] == [4, 2]


def test_flow_field():
    field = FlowField(four_way(".../##./...").grid, (0, 2))
    assert (field.costs[0, 0], field.costs[1, 2]) == (6, 3)
    assert field.next_cells([(0, 0), (2, 1)]).tolist() == [[1, 0], [2, 2]]


def test_towers_and_unit_sizes():
    grid = four_way("..#../...../..#..").grid
    assert [grid.would_disconnect([tower], [(0, 1)], [(4, 1)]) for tower in [(2, 1), (0, 0)]] == [True, False]
    small, big = (Pathfinder(grid.for_size(n)).find((0, 0), (3, 0)) for n in (1, 2))
    assert (small.cost, big.status) == (5, Status.NO_PATH)


def test_wrap():
    assert four_way("." * 12, wrap="x").find((1, 0), (10, 0)).cost == 3


def test_one_way_links():
    finder = four_way(".#.#.")
    finder.grid.add_link((0, 0), (2, 0), 1)
    finder.grid.add_link((2, 0), (4, 0), 1)
    assert (finder.find((0, 0), (4, 0)).cost, finder.find((4, 0), (0, 0)).status) == (2, Status.NO_PATH)
    assert (finder.grid.connected((0, 0), (4, 0)), finder.grid.connected((4, 0), (0, 0))) == (True, False)


@pytest.mark.parametrize("unit", ["ns", "s"])
def test_a_duration_is_not_taken_for_a_number(unit, tmp_path):
    finder, duration = four_way("..."), np.timedelta64(1, unit)
    (file := tmp_path / "level.csv").write_text("1,1\n1,2\n")
    for call in [
        lambda: finder.find((0, 0), (duration, 0)),
        lambda: finder.find((0, 0), (2, 0), partial=duration),
        lambda: finder.grid.set_kind((0, 0), duration),
        lambda: finder.grid.set_cost((0, 0), duration),
        lambda: PathQueue(finder.grid).update(ms=duration),
        lambda: load_map(file, costs={2: duration}),
        lambda: load_map(file, empty=duration),
    ]:
        with pytest.raises((TypeError, ValueError), match=r"must be .*, not .*timedelta64"):
            call()
