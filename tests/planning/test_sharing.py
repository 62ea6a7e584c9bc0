"""The planners of one crowd, or of one set of agents, share their memory, and on many worlds take turns at jobs."""

import itertools
import math

import numpy as np
import pytest

from engine.pathing import Agents, Crowd, Grid, Pathfinder
from engine.pathing._movers.planning.pool import RoutePool
from engine.pathing.kernels.planning.arrays import FOLLOWING

from ..crowd.scenes import patchy, rubble
from ..crowd.test_worlds import common_ground, of_kinds
from ..crowd.validator import move_cost
from ..memory import traced
from ..worlds import LAYOUTS, RULES, Case, reloaded
from .sharing import take_turns

SLOW = 1e-6  # A unit that takes one step and no more


def has_route(crowd, unit):
    """Has a unit a long route that is more than an interim one?"""
    units = crowd._unit_store.arrays.units
    return units["state"][units["id"] == unit][0] == FOLLOWING and len(crowd.path(unit)) > 30


def is_taking_turns(crowd):
    record = crowd.__getstate__()
    return ["turn" in saved["search"] for saved in (record, *record["worlds"])]


def far_apart(worlds, counts, **options):
    """A crowd with so many units on each world, all sent across the map to goals of their own."""
    crowd, side, rng = Crowd(worlds[0], **options), worlds[0].width, np.random.default_rng(0)
    starts = iter(rng.permutation(list(itertools.product(range(side // 8), range(side)))))
    for world, count in zip(worlds, counts, strict=True):
        ids = crowd.add([next(starts) for _ in range(count)], SLOW, world=world)
        crowd.move_to(ids, rng.integers((side * 3 // 4, 0), side, (count, 2)))
    return crowd


def terrains(count, side=100):
    return [Grid(patchy(side, seed, walls=0)) for seed in range(count)]


def ticks_to_plan(crowd, ids, each_tick=lambda: None):
    for tick in range(1, 2000):
        each_tick()
        crowd.step()
        if all(has_route(crowd, unit) for unit in ids):
            return tick
    raise AssertionError("they were never planned")


@pytest.mark.parametrize("seed", range(28))
def test_routes_on_the_shared_copy_are_cheapest_and_miss_guards(seed, monkeypatch):
    take_turns(monkeypatch)
    options = [*({"diagonal": rule} for rule in RULES), {"layout": LAYOUTS[0]}, {"wrap": "xy"}][seed % 6]
    rng, grids = np.random.default_rng(seed), []
    for number in range(3):
        costs = patchy(40, seed + number) if seed % 2 else rubble(40, 0.03, seed + number) * 1.0
        case = Case(rng, costs, options, "patches")
        for _ in range(60 * number):
            case.rule()
        grids.append(case.grid)
    cells = common_ground(grids, 106, seed)
    guards, starts, goals = cells[:100], cells[100:103], cells[103:]
    crowd = Crowd(grids[0], budget=10**6)
    for grid, start, goal in zip(grids, starts, goals, strict=True):
        crowd.move_to(crowd.add(start, SLOW, world=grid), goal)
    crowd.hold(crowd.add(guards))
    crowd.step()
    assert all(is_taking_turns(crowd))
    for unit, grid in enumerate(grids):
        finder = Pathfinder(grid)
        route = list(map(tuple, np.vstack([starts[unit], crowd.cells[unit], crowd.path(unit)]).tolist()))
        # A guard, unlike a blocked cell, may be passed diagonally. So the best lies between these two.
        least, most = (finder.find(starts[unit], goals[unit], blocked=each).cost for each in (None, guards))
        if most < math.inf and route[0] != route[1]:
            edges = {(a, b): cost for a, b, cost in grid.edges}
            cost = sum(move_cost(grid, edges, a, b) for a, b in itertools.pairwise(route))
            assert least - 1e-6 <= cost <= most + 1e-6 and not set(route) & set(map(tuple, guards))


def test_taking_turns_plans_about_as_soon_as_having_jobs_of_ones_own(monkeypatch):
    def ticks():
        crowd = far_apart(terrains(6), [12] * 6, budget=18_000)
        return ticks_to_plan(crowd, crowd.ids)

    alone = ticks()
    take_turns(monkeypatch)
    assert alone > 10 and ticks() <= 1.3 * alone


@pytest.mark.parametrize("quiet", [0, 1, 2])
def test_busy_worlds_and_edits_do_not_starve_a_quiet_one(quiet, monkeypatch):
    take_turns(monkeypatch)
    worlds, rng = terrains(3), np.random.default_rng(0)
    crowd = far_apart(worlds, [1 if index == quiet else 100 for index in range(3)], budget=6000)

    def stir():
        busy = crowd.ids[crowd.ids != 100 * quiet]
        crowd.move_to(busy[::7], rng.integers(100, size=(len(busy[::7]), 2)))
        for world in worlds:
            world.set_cost((50, 50), 1 + world.version % 2)

    assert ticks_to_plan(crowd, [100 * quiet], stir) < 20


@pytest.mark.parametrize("gone", [0, 1, 2])
def test_a_world_that_goes_in_the_middle_of_a_job_or_a_wait_holds_up_no_other(gone, monkeypatch):
    take_turns(monkeypatch)
    crowd = far_apart(terrains(3), [1, 1, 1], budget=900)
    crowd.step()
    crowd.remove(gone)
    assert ticks_to_plan(crowd, crowd.ids) < 80


def test_planners_take_turns_from_the_third_large_world_until_one_is_left():
    worlds = [Grid(np.ones((450, 450))) for _ in range(3)]
    crowd = far_apart(worlds[:2], [1, 1])
    assert not any(is_taking_turns(crowd))
    crowd.remove(crowd.add((200, 200), world=worlds[2]))
    assert is_taking_turns(crowd) == [True, True]
    crowd.remove(1)
    assert is_taking_turns(crowd) == [False] and ticks_to_plan(crowd, [0]) == 1


@pytest.mark.parametrize("goals", [1, 40], ids=["floods", "searches"])
@pytest.mark.parametrize("seed", range(8))
def test_agents_that_take_turns_carry_on_alike_when_saved(seed, goals, monkeypatch):
    take_turns(monkeypatch)
    monkeypatch.setattr("engine.pathing._movers.planning.planner._BUDGETS", ((100, 0), (100, 0)))
    grid, worlds = of_kinds("no_cut", 70, seed, 3, even=seed % 2)
    agents, cells = Agents(grid), common_ground(worlds, 240, seed)
    for index, world in enumerate(worlds):
        ids = agents.add(cells[index:120:3], radius=np.resize([0.4, 0.4, 0.4, 0.7], 40), speed=5, world=world)
        agents.move_to(ids, np.resize(cells[120 + index :: 3][:goals], (40, 2)))
    twin, jobs = reloaded((agents, grid)), 0
    for turn in range(24):
        for each, ground in ((agents, grid), twin):
            ground.set_cost(cells[200 + turn], turn % 3)
            each.hold(each.ids[turn * 5 :][: turn % 2])
            each.remove(each.ids[:1] if turn != 15 else each.ids[-40:])
            each.step(0.1)
        assert np.array_equal(agents.positions, twin[0].positions)
        twin = reloaded(twin)
        classes = [each for world in agents.__getstate__()["worlds"] for each in world["classes"].values()]
        jobs += any("tolled" in each["search"] for each in classes)
    assert jobs > 5 and all(np.array_equal(agents.path(each), twin[0].path(each)) for each in agents.ids)


def test_agents_keep_their_routes_when_another_size_has_the_pool_repacked(monkeypatch):
    def play():
        grid, worlds = of_kinds("no_cut", 40, 0, 2)
        agents, cells = Agents(grid), common_ground(worlds, 80, 0)
        for index, world in enumerate(worlds):
            agents.move_to(agents.add(cells[index:40:2], speed=5, world=world), cells[40 + index :: 2])
        for _ in range(30):
            agents.step(0.1)
        return agents.positions

    def repacking(pool, progress, wanted):
        make_room(pool, progress, wanted)
        pool._repack(wanted)

    usual, make_room = play(), RoutePool.make_room
    monkeypatch.setattr(RoutePool, "make_room", repacking)
    assert np.array_equal(play(), usual)


@pytest.mark.parametrize("mover", [Crowd, Agents])
def test_a_further_world_takes_little_more_than_a_copy_of_its_costs(mover):
    worlds = [Grid(np.ones((400, 400))) for _ in range(8)]
    movers, sizes = mover(worlds[0]), []
    for world in worlds:
        world.connected((0, 0), (1, 1))
    with traced() as memory:
        for index, world in enumerate(worlds):
            guard, walker = movers.add([(20 * index, 0), (20 * index, 9)], world=world)
            movers.hold(guard)
            movers.move_to(walker, (399, 300))
            movers.step(*[0.1] * (mover is Agents))
            sizes.append(memory.in_use())
    assert (sizes[7] - sizes[5]) / 2 < 12 * 400**2
