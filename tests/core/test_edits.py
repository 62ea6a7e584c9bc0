"""Every table follows edits, with no call to rebuild it."""

import math

import numpy as np
import pytest

from engine.pathing import Grid, Pathfinder, Status
from engine.pathing._maps.base import space_of

from ..release.maps import Sized
from ..worlds import RULES, Case, random_case, rooms, same


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("seed", range(48))
def test_edits_interleaved_with_queries(seed, prepared):
    case = random_case(seed, side=22)
    finder = Pathfinder(case.grid)
    if prepared:
        case.grid.prepare()
    for _ in range(12):
        old_path, version = finder.find(*case.cells(2)), case.grid.version
        for _ in range(case.rng.choice([1, 1, 2, 6, 60])):
            case.edit()
        assert case.grid.version > version
        oracle, fresh = case.oracle(), Pathfinder(case.rebuilt())
        for _ in range(5):
            start, goal = case.cells(2)
            path = finder.find(start, goal)
            oracle.check(path, start, goal)
            assert case.grid.connected(start, goal) == bool(path)
            assert prepared or same(path, fresh.find(start, goal))
        cells = list(old_path)
        walkable = bool(cells) and cells[0] in oracle.index
        assert case.grid.is_clear(old_path) == (walkable and set(zip(cells, cells[1:])) <= set(oracle.moves))  # noqa: B905, RUF007


@pytest.mark.parametrize("rule", RULES)
def test_a_repaired_jump_table_equals_a_new_one(rule):
    case = Case(np.random.default_rng(5), np.ones((70, 90)), {"diagonal": rule})
    for _ in range(60):
        for _ in range(case.rng.integers(1, 4)):
            case.edit()
        assert np.array_equal(*(space_of(grid).tables.fresh().jumps.table for grid in (case.grid, case.rebuilt())))


def test_a_map_that_turns_even_again_jumps_again():
    grid = Grid(rooms(64, 16))
    finder = Pathfinder(grid)
    before = finder.find((1, 1), (62, 50))
    grid.set_region((1, 1), np.full((15, 15), 0.01))
    assert finder.find((1, 1), (62, 50)).stats.expanded > 5 * before.stats.expanded
    grid.set_region((1, 1), np.ones((15, 15)))
    assert finder.find((1, 1), (62, 50)).stats == before.stats


def test_landmarks_outlast_new_walls_and_a_door_that_opens_again():
    costs = np.ones((80, 80))
    costs[:75, 40] = 0
    grid = Grid(costs)
    finder = Pathfinder(grid, method="cells")
    plain = finder.find((35, 0), (45, 0)).stats.expanded
    grid.prepare()
    for cost in (0, 1):
        grid.set_cost((10, 30), cost)
        assert finder.find((35, 0), (45, 0)).stats.expanded < plain / 3
    grid.set_cost((40, 0), 1)
    assert finder.find((35, 0), (45, 0)).cost == 10


@pytest.mark.parametrize("seed", range(48))
def test_would_disconnect_changes_nothing(seed):
    case = random_case(seed, side=12)
    for _ in range(10):
        walls, sources, targets = case.cells(case.rng.integers(9)), case.cells(1 + seed % 2), case.cells(2)
        reaching = case.oracle(walls).costs_to(targets)
        version = case.grid.version
        assert case.grid.would_disconnect(walls, sources, targets) == any(cell not in reaching for cell in sources)
        assert case.grid.version == version
        assert case.grid.connected(sources[0], targets[0]) == (case.oracle().cost(sources[0], targets[0]) < math.inf)


@pytest.mark.parametrize("seed", range(24))
def test_nearest_open(seed):
    case = random_case(seed)
    open_cells = case.oracle().nodes
    for cell in case.cells(20) if open_cells else []:
        found = case.grid.nearest_open(cell)
        assert found in open_cells
        assert case.gap(found, cell) == pytest.approx(min(case.gap(other, cell) for other in open_cells))


@pytest.mark.parametrize("seed", range(24))
def test_big_units_follow_edits(seed):
    case = random_case(seed, side=14, shape=["plain", "wrapped", "linked"][seed % 3])
    n = 1 + seed % 4
    sized, expected = case.grid.for_size(n), Sized(case, n)
    finder = Pathfinder(sized)
    sized.prepare()
    for _ in range(8):
        assert np.array_equal(sized.costs, expected.costs)
        oracle = expected.oracle()
        for _ in range(4):
            start, goal = case.cells(2)
            oracle.check(finder.find(start, goal), start, goal)
        case.edit()


def test_a_sized_grid_is_read_only():
    sized = Grid(np.ones((4, 4))).for_size(2)
    for edit in (lambda: sized.set_cost((0, 0), 2), lambda: sized.add_link((0, 0), (2, 2), 1)):
        with pytest.raises(TypeError, match="read-only"):
            edit()
    assert (sized.costs[0, 0], sized.links) == (1, ())


def test_a_unit_bigger_than_the_map_fits_nowhere():
    assert np.isinf(Grid(np.ones((3, 9))).for_size(10**9).costs).all()


def test_a_two_way_link_is_removed_whole():
    grid = Grid([[1, 0, 1]])
    grid.add_link((0, 0), (2, 0), 5, two_way=True)
    assert Pathfinder(grid).find((2, 0), (0, 0)).cost == 5
    grid.remove_link((0, 0), (2, 0))
    assert (grid.links, Pathfinder(grid).find((2, 0), (0, 0)).status) == ((), Status.NO_PATH)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda grid: grid.set_cost((0, 0), math.nan), "NaN"),
        (lambda grid: grid.set_cost((0, 0), 1e9), "a cost must be from"),
        (lambda grid: grid.set_cost((3, 0), 2), "outside the 3x2 map"),
        (lambda grid: grid.set_region((2, 0), [[2, 2]]), "does not fit"),
        (lambda grid: grid.set_region((0, 0), [[2, math.nan]]), "NaN"),
        (lambda grid: grid.add_link((0, 0), (1, 1), -1), "link's cost"),
        (lambda grid: grid.add_link((0, 0), (0, 0), 1), "two cells"),
        (lambda grid: grid.remove_link((0, 0), (1, 1)), "no link"),
    ],
)
def test_a_refused_edit_changes_nothing(edit, message):
    grid = Grid(np.ones((2, 3)))
    with pytest.raises(ValueError, match=message):
        edit(grid)
    assert (grid.version, grid.links, grid.costs.tolist()) == (0, (), [[1] * 3] * 2)


def test_links_that_come_and_go_one_by_one_leave_earlier_paths_their_costs():
    case = random_case(4, side=16, kind="patches")
    finder, kept = Pathfinder(case.grid), []
    for turn in range(300):
        if turn % 5 < 3 or not case.links:
            case.link()
        else:
            case.grid.remove_link(*(pair := list(case.links)[turn % len(case.links)]))
            del case.links[pair]
        path = finder.find(*(ends := case.cells(2)))
        case.oracle().check(path, *ends) if turn % 10 == 0 else None
        kept += [path] * bool(path)
    assert any(path.links.any() for path in kept)
    assert [path.costs[-1] for path in kept] == pytest.approx([path.cost for path in kept])
