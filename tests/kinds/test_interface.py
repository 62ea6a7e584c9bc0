"""What kinds and `for_costs` mean, and what they refuse."""

import copy
import enum
import gc
import math
import weakref

import numpy as np
import pytest

from engine.pathing import Agents, Crowd, Graph, Grid, HexGrid, Pathfinder, PathQueue, jit
from engine.pathing._maps.base import space_of

from ..worlds import reloaded, rooms

INF = math.inf
both_grids = pytest.mark.parametrize("shape", [Grid, HexGrid])


class Ground(enum.IntEnum):
    """Kinds of ground, as a game might name them."""

    LAND, WATER, DOOR = range(3)


@both_grids
def test_kinds_are_copied_change_no_cost_and_show_edits(shape):
    given = np.array([[0, 1, 255]])
    grid, plain = shape([[1, 2, 0]], kinds=given), shape([[1, 2, 0]])
    given[:], views = 9, (grid.kinds, plain.kinds)
    assert [view.tolist() for view in views] == [[[0, 1, 255]], [[0, 0, 0]]]
    grid.set_kind([(0, 0), (1, 0), (0, 0)], [3, 4, 5]), plain.set_kind(plain.costs == 2, Ground.DOOR)
    assert [view.tolist() for view in views] == [[[5, 4, 255]], [[0, 2, 0]]]
    assert (grid.costs.tolist(), grid.version, grid.kinds.dtype) == ([[1, 2, INF]], 1, np.uint8)
    assert shape.from_walls([[0, 1]], kinds=np.array([[True, False]])).kinds.tolist() == [[1, 0]]
    with pytest.raises(ValueError, match="read-only"):
        grid.kinds[0, 0] = 1


def test_a_pasted_region_keeps_its_kinds_unless_given_others():
    grid = Grid(np.ones((1, 3)), kinds=[[1, 1, 1]])
    grid.set_region((0, 0), [[2, 2]])
    grid.set_region((1, 0), [[2, 3]], kinds=7)
    assert (grid.kinds.tolist(), grid.costs.tolist(), grid.version) == ([[1, 7, 7]], [[2, 2, 3]], 2)


def test_products_stop_at_the_limits_of_costs_and_walls_stay():
    grid = Grid([[1e6, 1e-3, 0, 2]], kinds=[[1, 2, 2, 3]])
    grid.add_link([(0, 0), (1, 0)], (3, 0), [1e6, 0], kind=[1, 3])
    costed = grid.for_costs({1: 1e308, 2: 5e-324, 3: INF})
    assert costed.costs.tolist() == costed.for_costs({1: 1e308, 2: 5e-324}).costs.tolist() == [[1e7, 1e-4, INF, INF]]
    assert (costed.links, costed.link_kinds, grid.link_kinds) == ((((0, 0), (3, 0), 1e7),), (1,), (1, 3))


def test_a_priced_step_keeps_its_price_and_a_closed_kind_stops_it_and_sight():
    grid = Grid(np.ones((1, 3)), kinds=[[0, 1, 0]])
    grid.set_edge((0, 0), (1, 0), 0.5)
    dear, closed = grid.for_costs({1: 10}), grid.for_costs({1: 0})
    assert [Pathfinder(dear).find(start, (1, 0)).cost for start in ((0, 0), (2, 0))] == [0.5, 10]
    assert not Pathfinder(closed).find((0, 0), (2, 0))
    assert [each.line_of_sight((0, 0), (2, 0)) for each in (grid, dear, closed)] == [True, True, False]


def test_equal_requests_give_the_same_grid():
    grid = Grid(np.ones((4, 4)))
    costed = grid.for_costs({1: 6, 2: 0})
    assert costed is grid.for_costs({Ground.DOOR: INF, np.uint8(1): 6.0, 9: 1}) is costed.for_costs({})
    assert costed is grid.for_costs({1: 2, 2: 0}).for_costs({1: 3, 2: 5}) is not grid.for_costs({1: 6})
    assert costed.for_size(3) is grid.for_size(2).for_costs({1: 6, 2: 0}).for_size(2) is not grid.for_size(3)
    assert grid.for_costs({}) is not grid


@both_grids
@pytest.mark.parametrize("clone", [reloaded, copy.deepcopy])
def test_it_is_saved_with_its_source(shape, clone):
    grid = shape(np.ones((1, 4)), kinds=[[0, 1, 0, 0]])
    grid.add_link((0, 0), (3, 0), 1, two_way=True, kind=2)
    grid.set_placement(16)
    costed = grid.for_costs({1: 4, 2: 0})
    costed.name = "infantry"
    twin, source = clone((costed, grid))
    assert twin is source.for_costs({1: 4, 2: 0}) and copy.copy(costed) is costed and isinstance(twin, shape)
    assert (twin.name, twin.tile_size, twin.links, source.link_kinds) == ("infantry", (16, 16), (), (2, 2))
    source.set_kind((2, 0), 1)
    assert [Pathfinder(each).find((0, 0), (3, 0)).cost for each in (twin, costed)] == [9, 6]


@pytest.mark.parametrize("order", ["before", "after", "between"])
def test_it_is_prepared_as_its_source_is(order):
    grid = Grid(rooms(17))
    if order == "before":
        grid.prepare(hierarchy=True)
    sized = (costed := grid.for_costs({1: 2})).for_size(2)
    if order != "before":
        (grid if order == "after" else costed).prepare(hierarchy=True)
    for each in (costed, sized, *reloaded((costed, sized)), costed.for_costs({2: 2})):
        assert space_of(each).tables.fresh().hierarchy is not None
    assert bool(space_of(grid).tables.preparation) == (order != "between")


def test_a_queue_alone_keeps_the_whole_chain_following():
    grid = Grid(np.ones((2, 6)))
    queue, middle = PathQueue(grid.for_costs({1: 0}).for_size(2)), weakref.ref(space_of(grid.for_costs({1: 0})))
    gc.collect()
    grid.set_kind((3, 1), 1)
    ticket = queue.request((0, 0), (4, 0))
    queue.update(expansions=999)
    assert ticket.path.status.name == "NO_PATH"
    del queue, ticket
    gc.collect()
    assert middle() is None


def test_a_new_kind_withdraws_the_handles_of_derived_grids_only():
    grid, cells = Grid(np.ones((1, 3))), np.empty((3, 2), np.int32)
    finders = Pathfinder(grid), Pathfinder(grid.for_costs({1: 5}))
    own, derived = (finder.handle() for finder in finders)
    grid.set_kind((1, 0), 1)
    assert jit.route(own, (0, 0), (2, 0), cells)[0] == 2
    with pytest.raises(ValueError, match="handle"):
        jit.route(derived, (0, 0), (2, 0), cells)


def gated_yard():
    """A wall with a gate of kind 1 at the top, which is the short way, and a gap at the bottom."""
    grid = Grid(np.ones((14, 11)))
    grid.set_region((5, 0), np.zeros((11, 1)))
    grid.set_region((5, 0), np.ones((3, 1)), kinds=1)
    return grid, grid.for_costs({1: 0})


@pytest.mark.parametrize("radius", [None, 0.4, 0.9])
@pytest.mark.parametrize("opens", [False, True])
def test_movers_go_round_a_closed_kind_until_it_changes(radius, opens):
    grid, enemies = gated_yard()
    movers = Crowd(enemies) if radius is None else Agents(enemies)
    movers.move_to(movers.add((1, 1)) if radius is None else movers.add((1, 1), radius=radius, speed=4), (9, 1))
    if opens:
        grid.set_kind(grid.kinds == 1, 0)
    lowest = 0
    for turn in range(80):
        movers.step() if radius is None else movers.step(0.2)
        lowest = max(lowest, (movers.cells if radius is None else movers.positions)[0, 1])
        movers = reloaded(movers) if turn == 5 else movers
    assert movers.arrived.all() and (lowest < 3 if opens else lowest > 10)


WRONG = [
    (lambda grid: Grid([[1, 1]], kinds=[[0, 256]]), ValueError, r"kinds has 256 at index \[0, 1\]"),
    (lambda grid: Grid([[1, 1]], kinds=[[0], [0]]), ValueError, r"shape is \(2, 1\); it must be indexed \[y, x\]"),
    (lambda grid: HexGrid([[1]], kinds=[[0.5]]), TypeError, "kinds must hold integers"),
    (lambda grid: grid.set_kind((0, 0), -1), ValueError, "kind must be from 0 to 255, not -1"),
    (lambda grid: grid.set_kind((0, 0), 1.0), TypeError, "kind must be an integer"),
    (lambda grid: grid.set_kind([(0, 0), (9, 0)], 2), ValueError, "outside the 3x1 map"),
    (lambda grid: grid.set_kind([(0, 0), (1, 0)], [2, 300]), ValueError, "kind has 300"),
    (lambda grid: grid.set_kind([(0, 0), (1, 0)], [2]), ValueError, "one for each of the 2"),
    (lambda grid: grid.set_region((0, 0), [[5, 5]], kinds=[[1, -1]]), ValueError, "kinds has -1"),
    (lambda grid: grid.set_region((0, 0), [[5, 1e9]], kinds=2), ValueError, "a cost must be"),
    (lambda grid: grid.add_link((0, 0), (2, 0), 1, kind=256), ValueError, "kind must be from 0 to 255"),
    (lambda grid: grid.add_link((0, 0), [(1, 0), (2, 0)], 1, kind=[1, None]), TypeError, "must hold integers"),
    (lambda grid: grid.for_costs([1, 2]), TypeError, r"a \{kind: factor\} mapping"),
    (lambda grid: grid.for_costs({"water": 2}), TypeError, "each kind in factors must be an integer"),
    (lambda grid: grid.for_costs({256: 2}), ValueError, "each kind in factors must be from 0 to 255"),
    (lambda grid: grid.for_costs({1: -1}), ValueError, "the factor of kind 1 must be at least 0"),
    (lambda grid: grid.for_costs({1: math.nan}), ValueError, "the factor of kind 1 must be a number, not NaN"),
    (lambda grid: grid.for_costs({1: None}), TypeError, "the factor of kind 1 must be a number"),
    (lambda grid: grid.for_costs({}).set_kind((0, 0), 2), TypeError, r"for_costs\(\) is read-only"),
    (lambda grid: grid.for_costs({}).set_cost((0, 0), 2), TypeError, r"for_costs\(\) is read-only"),
    (lambda grid: grid.for_costs({}).remove_link((0, 0), (2, 0)), TypeError, r"for_costs\(\) is read-only"),
    (lambda grid: grid.for_costs({}).set_placement(8), TypeError, r"for_costs\(\) is read-only"),
    (lambda grid: grid.for_size(1).set_kind((0, 0), 2), TypeError, r"for_size\(\) is read-only"),
    (lambda grid: Graph([(0, 1)], 1).for_costs({}), TypeError, "works on grids only"),
]


@pytest.mark.parametrize(("call", "error", "cause"), WRONG, ids=range(len(WRONG)))
def test_a_bad_value_is_named_and_changes_nothing(call, error, cause):
    def state():
        return [(each.costs.tolist(), each.kinds.tolist(), each.links, each.version) for each in (grid, costed)]

    costed = (grid := Grid([[1, 1, 1]], kinds=[[0, 1, 0]])).for_costs({1: 2, 2: 3})
    before = state()
    with pytest.raises(error, match=cause):
        call(grid)
    assert state() == before
