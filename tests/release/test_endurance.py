"""The far ends of the limits, and memory over a long game. The benchmark runs the last two at full length."""

import gc

import numpy as np
import pytest

from engine.pathing import Crowd, FlowField, Grid, HexGrid, Pathfinder, PathQueue, warm_up

from ..memory import traced

METHODS = ["auto", "cells", "classic"]


@pytest.mark.parametrize("cost", [1e-4, 1, 1e7])
@pytest.mark.parametrize("kind", [Grid, HexGrid])
@pytest.mark.parametrize("shape", [(1, 1), (1, 32_767), (32_767, 1)])
def test_the_thinnest_maps(shape, kind, cost):
    grid, end, steps = kind(np.full(shape, cost)), (shape[1] - 1, shape[0] - 1), max(shape) - 1
    for _ in range(2):
        for method in METHODS:
            path = Pathfinder(grid, method=method).find((0, 0), end)
            assert (len(path), path[-1], path.cost) == (steps + 1, end, pytest.approx(steps * cost))
        grid.prepare()
    assert FlowField(grid, end).costs[0, 0] == pytest.approx(steps * cost)
    assert grid.line_of_sight((0, 0), end) and grid.is_clear(path)
    crowd = Crowd(grid)
    crowd.move_to(crowd.add((0, 0)), end)
    for _ in range(3):
        crowd.step()
    assert not steps or tuple(crowd.path(0)[-1]) == end


@pytest.mark.parametrize("method", METHODS)
def test_the_largest_cost_along_a_way_through_the_whole_map(method):
    costs = np.full((601, 601), 1e7)
    costs[1::4, :-1] = costs[3::4, 1:] = 0
    costs[600, 590:] = 1e-4
    grid = Grid(costs, diagonal="never")
    for _ in range(2):
        path = Pathfinder(grid, method=method).find((0, 0), (600, 600))
        assert len(path) == np.count_nonzero(costs)
        assert path.cost == pytest.approx((len(path) - 12) * 1e7 + 11e-4, rel=1e-9)
        grid.prepare()


@pytest.mark.slow
def test_memory_stays_flat_over_a_long_game(monkeypatch):
    monkeypatch.setattr("engine.pathing._maps.edit_log._LOG_ROWS", 256)  # So that the log of edits fills quickly.
    rng, grid = np.random.default_rng(0), Grid(np.ones((24, 24)))
    finder, queue, crowd = Pathfinder(grid), PathQueue(grid), Crowd(grid)
    grid.prepare()

    def play(turns):
        for _ in range(turns):
            a, b, c = rng.integers(1, 24, size=(3, 2))
            grid.set_cost(a, rng.choice([0, 1, 1, 1, 1, 2]))
            finder.find(b, c, blocked=[a], partial=True)
            queue.request(b, c)
            queue.request(c, b).cancel()
            queue.update(expansions=600)
            crowd.remove(crowd.ids[(crowd.cells == 0).all(axis=1) | (np.arange(len(crowd)) < len(crowd) - 9)])
            crowd.move_to(crowd.add((0, 0)), b)
            crowd.step()
        gc.collect()

    warm_up("grid", "crowd")  # A rare query would load its kernel late.
    play(200)
    with traced() as memory:
        play(600)
        settled = memory.in_use()
        play(1000)
        assert memory.in_use() - settled < 10_000


def test_a_batch_of_costs_takes_memory_only_for_its_queries_and_answers():
    finder, goals = Pathfinder(Grid(np.ones((1, 200)))), np.broadcast_to((199, 0), (200_000, 2))
    finder.find_many((0, 0), goals[:99], paths=False)
    with traced() as memory:
        batch = finder.find_many((0, 0), goals, paths=False)
        assert memory.peak() < 40 * len(goals)
    assert (batch.costs == 199).all()
