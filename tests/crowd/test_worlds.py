"""Units that walk on different grids of the same place."""

import copy
import gc
import math
import pickle
import threading
import weakref
import zlib

import numpy as np
import pytest

from engine.pathing import Crowd, Graph, Grid, HexGrid, NavMesh
from engine.pathing._maps.base import space_of

from ..planning.sharing import take_turns
from ..worlds import reloaded
from .scenes import KINDS, patchy, rubble, scatter, sketch
from .test_saving import assert_same_future
from .validator import Checked

LAND, WATER, DOOR, LADDER = range(4)


def drawn(rows, diagonal="never"):
    """A grid with walls (#), water (~) and doors (D)."""
    letters = np.array([list(row) for row in rows.split("/")])
    return Grid(letters != "#", kinds=(letters == "~") * WATER + (letters == "D") * DOOR, diagonal=diagonal)


def visited(frames, rows):
    return set(map(tuple, frames[:, rows].reshape(-1, 2).tolist()))


def test_a_door_opens_for_one_team():
    grid = drawn("...#.../...D.../...#.../...#.../.......")
    crowd = Checked(grid)
    ours, theirs = crowd.add([(0, 0), (0, 1)]), crowd.add([(1, 0), (1, 1)], world=grid.for_costs({DOOR: 0}))
    crowd.move_to(crowd.ids, (6, 1))
    frames = crowd.finish()
    assert crowd.arrived.all() and (crowd.cells[:, 0] > 3).all()
    assert (3, 1) in visited(frames, ours) and (3, 4) in visited(frames, theirs)


def test_only_infantry_climb_a_ladder_even_one_that_is_put_up_later():
    grid = drawn("..#../..#..")
    crowd = Checked(grid)
    cart, soldier = crowd.add((1, 0), world=grid.for_costs({LADDER: 0}))[0], crowd.add((0, 0))[0]
    crowd.move_to([cart, soldier], [(4, 1), (4, 0)])
    crowd.step()
    assert crowd.stuck.all()
    grid.add_link((1, 0), (3, 0), 2, two_way=True, kind=LADDER)
    crowd.run(12)
    assert crowd.arrived.tolist() == [False, True] and crowd.stuck[cart] and crowd.cells[cart, 0] < 2


def test_a_boat_keeps_to_the_water_and_a_walker_follows_it_along_the_bank():
    grid = drawn("/".join(["." * 30] * 3 + ["~" * 30] * 2), "no_cut")
    crowd = Checked(grid.for_costs({WATER: 0}))
    (boat,), (walker,) = crowd.add((0, 4), 0.5, world=grid.for_costs({LAND: 0})), crowd.add((5, 0))
    crowd.move_to(boat, (29, 4))
    crowd.follow(walker, boat, within=2)
    frames = crowd.run(70)
    assert crowd.arrived.all() and abs(frames[20:, boat] - frames[20:, walker]).max() <= 3
    crowd.follow(walker, boat)  # No land is so near.
    crowd.run(3)
    assert crowd.stuck.tolist() == [False, True]
    crowd.move_to(boat, (3, 3))
    crowd.run(70)
    assert crowd.arrived.all()


def test_each_unit_is_slowed_and_routed_by_its_own_costs():
    grid = drawn(".~~~~./######/.~~~~./######/.~~~~./......")
    crowd, wading = Checked(grid), grid.for_costs({WATER: 5})
    crowd.add((0, 0))
    crowd.add([(0, 2), (0, 4)], world=wading)
    crowd.move_to(crowd.ids, [(5, 0), (5, 2), (5, 4)])
    frames = crowd.finish()
    assert (frames[..., 0] < 5).sum(axis=0).tolist() == [5, 21, 6] and (2, 5) in visited(frames, 2)


def test_nobody_is_pushed_onto_ground_or_over_a_step_that_is_closed_to_it():
    """Each unit has a bay beside it that is open only to its pusher. The validator would object to a push into it."""
    grid, fenced = drawn("#D#.#/....."), sketch("#.#.#/.....")
    fenced.set_edge((1, 1), (1, 0), math.inf, two_way=True)
    for world in (grid.for_costs({DOOR: 0}), fenced):
        crowd = Checked(grid)
        crowd.add((1, 1), world=world)
        crowd.move_to(crowd.add((0, 1)), (4, 1))
        assert crowd.finish(60)[-1].tolist() == [[1, 1], [4, 1]] and crowd.arrived.all()


def test_a_unit_that_blocks_a_door_which_is_shut_to_it_is_drawn_out_of_the_way():
    grid = drawn("...#####.../.......D.../...#####...")
    crowd = Checked(grid)
    crowd.add((6, 1), world=grid.for_costs({DOOR: 0}))
    crowd.move_to(crowd.add((0, 1)), (10, 1))
    assert crowd.finish(60)[-1].tolist() == [[6, 1], [10, 1]] and crowd.arrived.all()


def test_a_unit_on_which_its_door_shuts_is_gone_round_however_far_that_is():
    grid = drawn("/".join(["......."] + ["...#..."] * 60 + ["......."]))
    crowd = Checked(grid)
    crowd.add((3, 0), world=grid.for_costs({DOOR: 0}))
    crowd.move_to(crowd.add((0, 0)), (6, 0))
    grid.set_kind((3, 0), DOOR)
    assert (3, 61) in visited(crowd.finish(200), 1) and crowd.arrived[1]
    grid.set_cost((3, 61), 0)
    crowd.move_to(1, (0, 0))
    crowd.run(30)
    assert crowd.stuck.all()
    grid.set_kind((3, 0), LAND)
    crowd.run(30)
    assert crowd.arrived.all() and crowd.cells.tolist() == [[3, 0], [0, 0]]


@pytest.mark.parametrize("within", [0, 1])
@pytest.mark.parametrize("is_idle", [False, True])
def test_a_group_gathers_round_a_unit_that_is_stranded_on_its_goal(is_idle, within):
    grid = Grid(np.ones((9, 9)))
    crowd = Checked(grid)
    (stranded,), group = crowd.add((4, 4), world=grid.for_costs({DOOR: 0})), crowd.add([(0, y) for y in range(8)])
    crowd.move_to([] if is_idle else stranded, (8, 8))
    crowd.move_to(group, (4, 4), within=within)
    grid.set_kind((4, 4), DOOR)
    crowd.finish(80)
    assert crowd.arrived[group].all() and abs(crowd.cells - 4).max() <= 2


def test_two_that_meet_on_a_causeway_pass_if_one_can_swim():
    grid = drawn("~~~~~~~~/......../~~~~~~~~")
    crowd = Checked(grid.for_costs({WATER: 0}))
    crowd.move_to(crowd.add((0, 1)), (7, 1))
    crowd.move_to(crowd.add((7, 1), 1, grid.for_costs({WATER: 8})), (0, 1))
    assert crowd.finish(80)[-1].tolist() == [[7, 1], [0, 1]] and crowd.arrived.all()


def test_a_guard_of_any_world_is_gone_round_by_units_that_are_added_later():
    grid = drawn("...../.###./.....")
    crowd = Checked(grid)
    crowd.hold(crowd.add((2, 0)))
    crowd.run(2)
    crowd.move_to(walker := crowd.add((0, 0), 0.1, grid.for_costs({WATER: 0})), (4, 0))
    crowd.step()
    assert [2, 2] in crowd.path(walker).tolist()
    crowd.remove(0)
    crowd.hold(crowd.add((2, 2), world=grid.for_costs({DOOR: 0})))
    assert [2, 0] in crowd.finish()[:, 0].tolist() and crowd.arrived.all()


def test_a_world_is_planned_for_by_its_own_prepared_tables():
    def ticks_to_plan(prepares):
        crowd, world = Crowd(Grid(np.ones((150, 150))), budget=2000), Grid(patchy(150, walls=0))
        if prepares:
            world.prepare(hierarchy=True)
        crowd.move_to(crowd.add((0, 0), 1e-3, world=world), (149, 149))
        for tick in range(1, 99):
            crowd.step()
            if crowd.path(0)[-1:].tolist() == [[149, 149]]:
                return tick

    assert ticks_to_plan(True) == 1 and ticks_to_plan(False) > 4


def test_the_arrays_stay_in_the_order_of_ids():
    grid = Grid(np.ones((6, 12)))
    crowd, worlds = Checked(grid), [None, grid.for_costs({WATER: 0}), grid.for_costs({DOOR: 0})]
    for y in range(6):
        crowd.add((0, y), 1 / (y + 1), worlds[-y % 3])
    crowd.follow(2, 1, within=3)
    crowd.add((5, 0))
    crowd.remove([0, 6])
    crowd.move_to([5, 1], [(11, 5), (11, 1)])
    crowd.step()
    assert crowd.ids.tolist() == [1, 2, 3, 4, 5] and crowd.rows([5, 1]).tolist() == [4, 0]
    assert crowd.speeds.tolist() == [1 / 2, 1 / 3, 1 / 4, 1 / 5, 1 / 6]
    assert crowd.positions()[:, 0] == pytest.approx([1 / 2, 0, 0, 0, 1 / 6])
    assert crowd.arrived.tolist() == [False, True, True, True, False] and crowd.path(5)[-1].tolist() == [11, 5]
    crowd.finish()
    assert crowd.cells[1, 0] >= 8 and crowd.goals[[0, 1, 4]].tolist() == [[11, 1], [11, 1], [11, 5]]


def of_kinds(kind, side, seed, count, even=False):
    """A grid with patches of several kinds, and worlds that each close one and, unless even, find another dear."""
    rng, grid = np.random.default_rng(seed), KINDS[kind](rubble(side, 0.04, seed))
    for number in range(1, count + 1):
        for x, y in rng.integers(side - 1, size=(side**2 // 150, 2)).tolist():
            grid.set_kind([(x, y), (x + 1, y), (x, y + 1)], number)
    dear = [{} if even else {number % count + 1: 3} for number in range(count + 1)]
    return grid, [grid.for_costs(dear[number] | {number: 0}) for number in range(1, count + 1)]


def common_ground(worlds, count, seed):
    """Distinct cells that are all joined in every world."""
    cells = scatter(worlds[0], 10**6, seed)
    for world in worlds:
        regions = world.regions[cells[:, 1], cells[:, 0]]
        cells = cells[regions == np.bincount(regions[regions >= 0]).argmax()]
    return cells[:count]


@pytest.mark.parametrize("order", ["own goals", "one goal", "zone"])
@pytest.mark.parametrize("seed", range(24))
def test_units_of_mixed_worlds_all_arrive(seed, order):
    grid, worlds = of_kinds(["no_cut", "never", "odd-r", "wrapped", "linked", "always"][seed % 6], 30, seed, 3)
    crowd, starts, goals = Checked(grid, seed=seed), common_ground(worlds, 90, 0), common_ground(worlds, 90, 1)
    for index, cell in enumerate(starts):
        crowd.add(cell, (1, 0.5)[index % 2], worlds[index % 3])
    crowd.move_to(crowd.ids, goals if order == "own goals" else goals[0], within=12 * (order == "zone"))
    crowd.finish(1500)
    assert crowd.arrived.all() and (order != "own goals" or np.array_equal(crowd.cells, goals))


def test_a_mixed_group_fills_a_dead_end_and_leaves_it_one_by_one():
    grid = drawn("......########/............../......########")
    crowd, other = Checked(grid), grid.for_costs({WATER: 0})
    for index in range(8):
        crowd.add((index % 4, index // 4), world=(None, other)[index % 2])
    crowd.move_to(crowd.ids, (13, 1))
    assert sorted(crowd.finish(80)[-1, :, 0]) == list(range(6, 14))
    for _ in range(8):
        (first,) = crowd.ids[crowd.cells[:, 0] == 13]
        crowd.remove(first)
        crowd.run(12)


def meddle(crowd, worlds, rng):
    """One random call, which is the same for equal crowds and generators."""
    grid, world = crowd.grid, worlds[rng.integers(len(worlds))]
    a, b = (tuple(rng.integers((grid.width, grid.height)).tolist()) for _ in range(2))
    some, is_free = crowd.ids[rng.random(len(crowd)) < 0.3], list(a) not in crowd.cells.tolist()
    action = rng.integers(18)
    if action < 5 and is_free and world.costs[a[::-1]] < math.inf:
        crowd.add(a, rng.choice([0.3, 1, 1, 9]), world)
    elif action == 5:
        crowd.move_to(some, a, within=rng.choice([0, 0, 1, 3]))
    elif action in (6, 7):
        crowd.move_to(some, rng.integers((grid.width, grid.height), size=(len(some), 2)))
    elif action == 8:
        crowd.remove([unit for unit in crowd.ids if crowd.worlds[unit] is world] if rng.random() < 0.2 else some[:1])
    elif action == 9:
        grid.set_cost(a, rng.choice([0, 1, 1, 3]))
    elif action == 10:
        grid.set_kind(a, rng.integers(len(worlds)))
    elif action == 11 and a != b:
        grid.add_link(a, b, 2, two_way=rng.random() < 0.5, kind=rng.integers(len(worlds)))
    elif action == 12 and a[0]:
        grid.set_edge(a, (a[0] - 1, a[1]), rng.choice([math.inf, 0.5, 4]), two_way=rng.random() < 0.5)
    elif action in (13, 14):
        (crowd.hold, crowd.stop)[action - 13](some[:3])
    elif action == 15:
        crowd.follow(some[1:4], some[:1], within=rng.integers(3))
    elif action == 16 and is_free and len(some) and crowd.worlds[some[0]].costs[a[::-1]] < math.inf:
        crowd.place(some[0], a)


@pytest.mark.parametrize("shares", [False, True], ids=["own jobs", "taking turns"])
@pytest.mark.parametrize("seed", range(30))
def test_random_calls_break_no_rule_and_saving_between_them_changes_nothing(seed, shares, monkeypatch):
    if shares:
        take_turns(monkeypatch)
    kind = ["no_cut", "odd-r", "wrapped", "never", "cut"][seed % 5]
    grid, worlds = of_kinds(kind, (40, 12, 24)[seed % 3], seed, 4, even=seed % 2)
    if seed % 7 == 2:
        grid.prepare(hierarchy=seed % 2 == 0)
    crowd = Checked(grid, seed=seed, budget=(300, None, 40, 1500)[seed % 4])
    game = crowd, [grid, *worlds]
    twin = reloaded(game)
    for turn in range(50):
        for each in (game, twin):
            calls = np.random.default_rng([seed, turn])
            for _ in range(4):
                meddle(*each, calls)
        twin = reloaded(twin) if turn % 2 else twin
        assert_same_future(crowd, twin[0], 1)
        for unit, cell in zip(crowd.ids[~crowd.stuck], crowd.cells[~crowd.stuck], strict=True):
            assert crowd.worlds[unit].is_clear([cell, *crowd.path(unit)])


def test_a_world_is_freed_with_its_last_unit():
    crowd = Crowd(Grid(np.ones((9, 9))))
    crowd.add((0, 0))
    world = Grid(np.ones((9, 9)))
    crowd.add([], world=world)
    assert crowd.__getstate__()["worlds"] == []
    crowd.move_to(ids := crowd.add([(1, 1), (2, 2)], world=world), (8, 8))
    crowd.step()
    gc.disable()
    try:
        parts = weakref.ref(world), weakref.ref(space_of(world).tables.costs.base)
        del world
        crowd.remove(ids[0])
        assert all(part() is not None for part in parts)
        crowd.remove(ids[1])
        assert all(part() is None for part in parts)
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("world", "error", "message"),
    [
        (Grid(np.ones((4, 2))), ValueError, "a 4x2 Grid, but it is a 2x4 Grid"),
        (Grid(np.ones((2, 4)), wrap="x"), ValueError, "wrap='x'"),
        (HexGrid(np.ones((2, 4))), ValueError, "HexGrid"),
        (sketch("..../.#.."), ValueError, "a wall in its world"),
        (Graph([(0, 1)], 1), TypeError, "world must be a Grid or a HexGrid"),
        (NavMesh([(0, 0), (4, 0), (0, 4)]), TypeError, "world must be"),
        (np.ones((2, 4)), TypeError, "world must be"),
    ],
)
def test_a_world_that_does_not_fit_is_refused_and_changes_nothing(world, error, message):
    crowd = Crowd(Grid(np.ones((2, 4))))
    crowd.add((0, 0))
    before = pickle.dumps(crowd)
    with pytest.raises(error, match=message):
        crowd.add((1, 1), world=world)
    assert pickle.dumps(crowd) == before


def test_hexagons_must_be_laid_alike_and_squares_may_differ_in_their_diagonals():
    with pytest.raises(ValueError, match="layout='odd-q'"):
        Crowd(HexGrid(np.ones((4, 4)), layout="odd-r")).add((0, 0), world=HexGrid(np.ones((4, 4)), layout="odd-q"))
    crowd = Checked(Grid(np.ones((5, 12))))
    crowd.move_to(crowd.add((0, 0)), (4, 4))
    crowd.move_to(crowd.add((7, 0), world=Grid(np.ones((5, 12)), diagonal="never")), (11, 4))
    assert np.diff(crowd.finish(), axis=0).any(axis=2).sum(axis=0).tolist() == [4, 8]


def _with_column(saved, name, values, dtype):
    return saved | {"units": saved["units"] | {name: zlib.compress(np.array(values, dtype).tobytes())}}


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved, record: [],
        lambda saved, record: [saved, saved],
        lambda saved, record: [saved | {"grid": record["grid"]}],
        lambda saved, record: [saved | {"grid": Grid(np.ones((5, 2)))}],
        lambda saved, record: [_with_column(saved, "cell", [0], "<i4")],
        lambda saved, record: [_with_column(saved, "cell", [10], "<i4")],
        lambda saved, record: [_with_column(saved, "leader", [2], "<i4")],
        lambda saved, record: [_with_column(saved, "id", [0], "<i8")],
        lambda saved, record: [saved | {"clock": {"client": 1}}],
        lambda saved, record: [saved | {"search": {"turn": [1, -1]}}],
        lambda saved, record: [saved | {"search": {"turn": [0, 0]}, "clock": {"job": 1}}],
    ],
)
def test_a_damaged_world_is_refused(damage):
    crowd = Crowd(sketch("...../....."))
    crowd.add((0, 0))
    crowd.add((4, 1), world=sketch("..#../....."))
    record = crowd.__getstate__()
    with pytest.raises(ValueError, match=r"damaged|same cells"):
        Crowd.__new__(Crowd).__setstate__(record | {"worlds": damage(record["worlds"][0], record)})


def test_a_shallow_copy_walks_on_the_same_worlds():
    grid = drawn("..D..")
    crowd = Crowd(grid)
    crowd.move_to(crowd.add((0, 0), world=grid.for_costs({DOOR: 0})), (4, 0))
    twin = copy.copy(crowd)
    grid.set_kind((2, 0), LAND)
    for _ in range(4):
        twin.step()
    assert twin.cells.tolist() == [[4, 0]]


def test_another_thread_may_edit_the_worlds_during_steps():
    grid, worlds = of_kinds("no_cut", 24, 0, 2)
    worlds.append(apart := Grid(np.isfinite(grid.costs)))
    crowd, cells, is_over = Crowd(grid), common_ground(worlds, 61, 0), threading.Event()
    for index, world in enumerate(worlds):
        crowd.move_to(crowd.add(cells[index:30:3], world=world), cells[30 + index : 60 : 3])

    def edit():
        while not is_over.wait(1e-4):
            for each in (grid, apart):
                each.set_cost(cells[60], 1 + each.version % 2)

    (editor := threading.Thread(target=edit)).start()
    try:
        for _ in range(150):
            crowd.step()
    finally:
        is_over.set()
        editor.join()
    assert crowd.arrived.all() and grid.version > 1
