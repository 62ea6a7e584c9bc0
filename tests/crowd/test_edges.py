"""Crowds among fences, ledges and priced steps."""

import math

import numpy as np
import pytest

from engine.pathing import Grid

from ..worlds import LAYOUTS, RULES, Case, reloaded
from .scenes import marching, melee, patchy

OPTIONS = [{"diagonal": rule} for rule in RULES] + [{"layout": LAYOUTS[0]}, {"layout": LAYOUTS[3]}, {"wrap": "xy"}]


def ruled(seed, count, side=20):
    case = Case(np.random.default_rng(seed), patchy(side, seed), OPTIONS[seed % len(OPTIONS)], "patches")
    for _ in range(count):
        case.rule()
    return case


def climbing(side):
    """A map on which every step has a price."""
    case = Case(np.random.default_rng(0), np.ones(side), {"diagonal": "never"})
    case.grid.set_edge(*zip(*case.steps, strict=True), 1)
    return case.grid


@pytest.mark.parametrize("seed", range(28))
def test_units_keep_the_rules_and_arrive_while_edges_change(seed):
    case = ruled(seed, 120, side=[20, 40][seed % 2])
    crowd = melee(case.grid, 30, speed=3, seed=seed)
    for _ in range(15):
        crowd.step()
        case.rule()
    crowd.finish(600)
    oracle = case.oracle()
    for cell, goal in zip(crowd.cells[crowd.stuck].tolist(), crowd.goals[crowd.stuck].tolist(), strict=True):
        assert oracle.cost(tuple(cell), tuple(goal)) == math.inf


def test_a_unit_goes_round_a_new_fence_and_through_a_gate_that_opens():
    grid = Grid(np.ones((9, 20)), diagonal="never")
    crowd = marching(grid, (0, 0), (19, 0))
    crowd.step()
    grid.set_edge([(9, y) for y in range(8)], [(10, y) for y in range(8)], math.inf, two_way=True)
    crowd.step()
    assert [10, 8] in crowd.path(0).tolist()
    grid.set_edge((9, 0), (10, 0), None)
    assert len(crowd.finish()) < 22


def test_no_idle_unit_is_pushed_off_a_ledge():
    grid = Grid(np.ones((2, 12)), diagonal="never")
    grid.set_edge([(x, 1) for x in range(12)], [(x, 0) for x in range(12)], math.inf)
    crowd = marching(grid, [(0, 0), (5, 0)], [(9, 0), (5, 0)])
    assert (crowd.run(40)[..., 1] == 0).all()


@pytest.mark.parametrize("grid", [Grid(np.ones((5, 7)), diagonal="never"), climbing((5, 7))], ids=["plain", "priced"])
def test_a_unit_goes_round_guards(grid):
    crowd = marching(grid, (0, 1), (6, 1))
    crowd.hold(crowd.add([(3, y) for y in range(4)]))
    frames = crowd.finish()
    assert len(frames) - 1 == 12
    assert (frames[:, 1:] == frames[0, 1:]).all()


@pytest.mark.parametrize("seed", range(8))
def test_a_saved_crowd_carries_on_with_edges_that_it_has_yet_to_see(seed):
    case = ruled(seed, 60)
    crowd = melee(case.grid, 20, seed=seed, budget=150)
    crowd.hold([0, 1])
    for _ in range(6):
        crowd.step()
        case.rule()
        case.rule()
    assert np.array_equal(reloaded(crowd).run(40), crowd.run(40))
