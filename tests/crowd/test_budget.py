"""No tick does much more than its budget. Work is counted as expansions and as cells of routes handed out."""

import numpy as np
import pytest

from engine.pathing import Crowd, Grid
from scripts.bench import generate

from .scenes import KINDS, marching, melee, patchy, scatter, swamp

BUDGET = 5000


def planned(crowd):
    return crowd._unit_store.arrays.units["left"].astype(int)


def expanded(crowd):
    """The search that the planner has under way, and how far it has come."""
    run = crowd._unit_store.worlds[0].planner._jobs.searcher.ws.run[0]
    return int(run["generation"]), int(run["expanded"])


@pytest.mark.parametrize("within", [0, 2])
@pytest.mark.parametrize("walls", [patchy(300), patchy(300) > 0], ids=["terrain", "one cost"])
def test_a_group_order_is_shared_out_over_ticks(walls, within):
    crowd = Crowd(grid := Grid(walls), budget=BUDGET)
    cells = scatter(grid, 10**6)
    cells = cells[cells.sum(axis=1).argsort()]
    crowd.move_to(crowd.add(cells[:2000]), cells[-1], within=within)
    most = 0
    for _ in range(400):
        before = planned(crowd)
        crowd.step()
        most = max(most, np.maximum(planned(crowd) - before, 0).sum())
    assert most < 8 * BUDGET and planned(crowd).sum() > 40 * BUDGET


@pytest.mark.parametrize("cell", [(399, 0), (200, 200)], ids=["far", "on the way"])
def test_edits_neither_replay_nor_starve_a_long_search(cell):
    def ticks_to_plan(edit):
        crowd = Crowd(grid := Grid(patchy(400, walls=0)), budget=BUDGET)
        crowd.move_to(crowd.add((0, 0)), (399, 399))
        for tick in range(200):
            edit(grid, tick)
            search, before = expanded(crowd)
            crowd.step()
            assert expanded(crowd)[1] - before * (expanded(crowd)[0] == search) <= BUDGET
            if crowd.path(0)[-1:].tolist() == [[399, 399]]:
                return tick
        raise AssertionError("it was never planned")

    assert 10 < ticks_to_plan(lambda grid, tick: grid.set_cost(cell, tick % 2)) <= 1.5 * ticks_to_plan(lambda *_: None)


def test_a_unit_walks_on_while_it_is_planned_for():
    crowd = marching(Grid(patchy(400, walls=0)), (0, 0), (399, 399), speed=8, budget=1000)
    frames = crowd.run(100)[:, 0]
    assert crowd.path(0)[-1:].tolist() != [[399, 399]]
    assert (np.diff(frames, axis=0) != 0).any(axis=1).mean() > 0.95 and frames[-1].sum() > 120


@pytest.mark.parametrize("budget", [1, 40, 10**30])
@pytest.mark.parametrize("kind", ["no_cut", "odd-r", "linked", "wrapped"])
def test_all_arrive_on_any_budget(kind, budget):
    crowd = melee(KINDS[kind](swamp(14)), 12, budget=budget)
    assert np.array_equal(crowd.finish(6000)[-1], crowd.goals)


def test_units_cross_platforms_that_only_links_join():
    costs, links = generate.platforms(8)
    grid = Grid(costs)
    for x, y, to_x, to_y in links.tolist():
        grid.add_link((x, y), (to_x, to_y), 6)
    cells = np.random.default_rng(0).permutation(np.argwhere(np.isfinite(grid.costs))[:, ::-1])
    crowd = marching(grid, cells[:20], cells[20:40])
    crowd.finish()
    assert crowd.arrived.tolist() == [grid.connected(a, b) for a, b in zip(cells[:20], cells[20:40], strict=True)]
