"""Crowds and agents take their routes from a prepared map's tables, and their runs still depend on the calls alone."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from engine.pathing import Agents, Crowd, Grid, Pathfinder, PathQueue
from engine.pathing._search.hierarchy.weights import TreeWeights
from scripts.bench import generate

from ..crowd.scenes import KINDS, marching, patchy, rubble, scatter
from ..oracle import grid_oracle
from ..worlds import reloaded

SAMPLE = Path(__file__).parents[1] / "release" / "samples" / "movers-v4.pickle"


def prepared(grid, hierarchy=True):
    grid.prepare(hierarchy=hierarchy)
    return grid


def cost_of(costs, cells):
    """The cost of some steps from the first of these cells."""
    return (np.hypot(*np.diff(cells, axis=0).T) * costs[cells[1:, 1], cells[1:, 0]]).sum()


def ticks_to_plan(crowd, most=400):
    for tick in range(1, most):
        crowd.step()
        if all(crowd.path(unit)[-1:].tolist() == [goal] for unit, goal in enumerate(crowd.goals.tolist())):
            return tick
    return most


def ring(count):
    """Cells round the middle of a 200×200 map."""
    angles = np.arange(count) * 2 * np.pi / count
    return np.rint(100 + 95 * np.column_stack([np.cos(angles), np.sin(angles)])).astype(int)


def crossing(grid):
    """Slow units on a ring, each sent to the opposite side. No two goals are near enough to share a flood."""
    cells = grid.nearest_open(ring(12))
    return marching(grid, cells, np.roll(cells, 6, axis=0), speed=1e-3, budget=8000)


@pytest.mark.parametrize("within", [0, 1, 3, 40])
@pytest.mark.parametrize("hierarchy", [False, True])
@pytest.mark.parametrize("costs", [patchy(90), rubble(90, 0.03) * 1.0], ids=["terrain", "one cost"])
def test_routes_are_cheapest(costs, hierarchy, within):
    grid = prepared(Grid(costs), hierarchy)
    oracle, cells = grid_oracle(np.array(grid.costs)), np.argwhere(np.isfinite(grid.costs))[:, ::-1]
    for start, goal in scatter(grid, 12).reshape(-1, 2, 2):
        crowd = Crowd(grid, budget=10**6)
        crowd.move_to(crowd.add(start), goal, within=within)
        crowd.step()
        route = np.vstack([start, crowd.cells, crowd.path(0)])
        zone = cells[abs(cells - goal).max(axis=1) <= within]
        assert abs(route[-1] - goal).max() <= within
        reached = oracle.costs_from(tuple(start))
        assert cost_of(grid.costs, route) == pytest.approx(
            min(reached.get(tuple(end), np.inf) for end in zone.tolist())
        )


@pytest.mark.parametrize(("hierarchy", "gain"), [(False, 1.5), (True, 8)])
def test_a_big_order_is_planned_sooner(hierarchy, gain):
    plain, quick = Grid(patchy(200)), prepared(Grid(patchy(200)), hierarchy)
    assert gain * ticks_to_plan(crossing(quick)) < ticks_to_plan(crossing(plain))


def test_a_map_may_be_prepared_later_and_serves_again_after_edits():
    crowd = crossing(grid := Grid(patchy(200)))
    crowd.step()
    prepared(grid)
    assert ticks_to_plan(crowd) <= 3
    grid.set_region((80, 80), np.zeros((20, 40)))
    crowd.run(100)
    crowd.move_to(crowd.ids, np.roll(crowd.goals, 3, axis=0))
    assert ticks_to_plan(crowd) <= 3


@pytest.mark.parametrize("kind", KINDS)
def test_all_arrive_on_every_kind_of_prepared_grid(kind):
    grid = prepared(KINDS[kind](patchy(30)))
    crowd = marching(grid, scatter(grid, 40), scatter(grid, 40, seed=1))
    crowd.move_to(crowd.ids[:5], crowd.goals[0], within=2)
    crowd.finish()
    assert crowd.arrived.all() and np.array_equal(crowd.cells[5:], crowd.goals[5:])


def test_units_on_floors_take_the_stairs_directly():
    costs, stairs = generate.floors(4, 100)
    grid = Grid(costs := costs.reshape(-1, 100))
    grid.add_link(*(stairs[..., :2] + stairs[..., 2:] * (0, 100)), 2, two_way=True)
    cells = np.random.default_rng(0).permutation(np.argwhere(np.isfinite(costs))[:, ::-1])
    frames = marching(prepared(grid), cells[:40], cells[40:80]).finish()
    ticks = (frames != cells[40:80]).any(axis=2).sum()
    assert ticks < 1.05 * Pathfinder(grid, method="cells").find_many(cells[:40], cells[40:80]).costs.sum()


@pytest.mark.parametrize("kind", [Crowd, Agents])
@pytest.mark.parametrize("is_even", [False, True])
def test_a_route_from_the_tables_gives_way_to_one_round_a_holder(kind, is_even):
    costs = np.ones((60, 61)) if is_even else patchy(61, walls=0)[:60]
    costs[:, 30] = 0
    costs[[5, 50], 30] = 1
    movers = kind(prepared(Grid(costs)))
    guard, walker = movers.add([(30, 5), (2, 5)])
    movers.hold(guard)
    movers.move_to(walker, (58, 5))
    for _ in range(3):
        movers.step(*[0.03] * (kind is Agents))
    assert movers.path(walker)[:, 1].max() > 45


@pytest.mark.parametrize("radius", [0.4, 0.9])
@pytest.mark.parametrize("is_own_world", [False, True])
def test_agents_of_any_size_on_any_world_are_planned_sooner(radius, is_own_world):
    def planned(grid):
        agents = Agents(Grid(np.ones((200, 200))) if is_own_world else grid)
        starts, goals = np.random.default_rng(0).uniform(2, 197, (2, 24, 2)) * (1, 0.1)
        ids = agents.add(starts, radius=radius, world=grid)
        agents.move_to(ids, goals := goals + np.array([0, 175]))
        agents.step(0.1)
        return sum(np.allclose(agents.path(each)[-1], goal) for each, goal in zip(ids, goals, strict=True))

    assert planned(Grid(patchy(200, walls=0))) <= 12 and planned(prepared(Grid(patchy(200, walls=0)))) == 24


def new_game(seed, kind):
    costs = patchy(64, seed, walls=0.02) if seed % 3 else rubble(64, 0.02, seed)
    grid = prepared(Grid(costs, diagonal="never" if seed == 5 else "no_cut"), hierarchy=seed % 4 != 1)
    if kind is Crowd:
        (movers := Crowd(grid, budget=(None, 3000)[seed % 2])).add(scatter(grid, 60))
    else:
        (movers := Agents(grid)).add(scatter(grid, 60), radius=np.resize([0.4, 0.9], 60), speed=8)
    return grid, movers


def take_turn(grid, movers, rng):
    """Random edits and orders, which are the same for equal generators, and a tick. Returns where the movers are."""
    (cell, other), some, action = rng.integers(60, size=(2, 2)), movers.ids[rng.random(60) < 0.6], rng.integers(12)
    if action < 3:
        grid.set_cost(cell, rng.choice([0, 0.5, 1, 4]))
    elif action == 3:
        grid.set_region(cell, np.full((3, 3), rng.choice([0, 1])))
    elif action == 4 and (cell != other).any():
        grid.add_link(cell, other, 3)
    elif action == 5:
        movers.hold(some[:4])
    elif action == 6:
        movers.move_to(some, cell, within=rng.integers(3))
    elif action < 9:
        movers.move_to(some, rng.integers(64, size=(len(some), 2)))
    if isinstance(movers, Crowd):
        movers.step()
        return movers.cells
    movers.step(1 / 15)
    return movers.positions


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", [Crowd, Agents])
def test_a_run_depends_neither_on_other_queries_nor_on_saving(kind, seed):
    plain, asked, saved = (new_game(seed, kind) for _ in range(3))
    finder, queue = Pathfinder(asked[0]), PathQueue(asked[0])
    for turn in range(50):
        expected, *others = (take_turn(*game, np.random.default_rng([seed, turn])) for game in (plain, asked, saved))
        assert all(np.array_equal(expected, other) for other in others), turn
        if turn % 3:
            finder.find((1, 1), (60, 60)), Pathfinder(asked[0].for_size(2)).find((1, 1), (60, 60))
        else:
            queue.request((1, 1), (60, 60)), queue.update(expansions=500)
        asked[1].path(turn)
        if turn % 7 == seed % 7:
            saved = reloaded(saved)


def test_agents_list_their_paths_after_an_edit_that_they_have_yet_to_see():
    agents = Agents(grid := Grid(np.ones((20, 20))))
    agents.move_to(agents.add((1, 1)), (18, 15))
    agents.step(0.1)
    grid.set_edge((9, 8), [(10, 8), (10, 9), (9, 9)], np.inf)
    Pathfinder(grid).find((0, 0), (1, 1))
    assert agents.path(0)[-1].tolist() == [18, 15]


def test_a_version_4_crowd_and_version_2_agents_open_with_their_orders():
    grid, crowd, agents = pickle.loads(SAMPLE.read_bytes())
    for _ in range(200):
        crowd.step(), agents.step(0.1)
    assert grid.costs[7, 9] == np.inf and crowd.cells.tolist() == [[12, 3], [22, 3], [22, 20]]
    assert agents.positions == pytest.approx(np.array([(12, 3), (22, 3), (20, 20)]), abs=0.1)


@pytest.mark.parametrize("period", [1, 10])
def test_no_tick_is_left_with_a_long_repair(period, monkeypatch):
    grid, spent, fill = prepared(Grid(costs := patchy(200))), [], TreeWeights.fill

    def counted(self, present):
        for work in fill(self, present):
            spent[-1] += work
            yield work

    monkeypatch.setattr(TreeWeights, "fill", counted)
    crowd = Crowd(grid, budget=4000)
    ids, walls = crowd.add(scatter(grid, 100)), np.random.default_rng(0).permutation(np.argwhere(costs == 0))
    for tick in range(200):
        if tick % period == 0 and tick < 100:
            grid.set_cost(walls[tick, ::-1], 1)
            crowd.move_to(ids, scatter(grid, 100, tick + 1))
        spent.append(0)
        crowd.step()
    assert max(spent) < 50_000 < sum(spent) / 4, "six ticks at this budget are worth 45,000"
