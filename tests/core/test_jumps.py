"""Jumps across open ground, which is wider than the other random maps have."""

import numpy as np
import pytest

from engine.pathing import Grid, Pathfinder

from ..oracle import grid_oracle
from ..worlds import RULES


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("feature", ["cheap", "dear", "wall", "link"])
def test_a_jump_stops_at_a_feature_from_any_distance(rule, feature):
    """A corridor runs straight or aslant to the feature, so that nothing else stops a sweep first."""
    y, x = np.mgrid[:72, :72]
    is_open = abs(y - 66) < 2 if rule == "never" else abs(x - y) < 3
    costs = np.hstack([is_open, np.zeros((72, 1)), np.ones((72, 60))])  # The field keeps the map jumping.
    links = [((66, 66), (100, 5), 1)] * (feature == "link")
    costs[66 + (feature == "wall"), 66] = {"cheap": 0.1, "dear": 9, "wall": 0, "link": 1}[feature]
    grid = Grid(costs, diagonal=rule)
    for link in links:
        grid.add_link(*link)
    finder, oracle = Pathfinder(grid), grid_oracle(costs, diagonal=rule, links=links)
    for along in range(64):
        start = (along, 66 if rule == "never" else along)
        for goal in [(66, 66), (67, 67), (66, 68), (70, 66), (100, 9)]:
            oracle.check(finder.find(start, goal), start, goal)


@pytest.mark.parametrize("seed", range(24))
def test_wide_maps_with_a_few_walls_costs_and_links(seed):
    rng = np.random.default_rng(seed)
    costs = rng.choice([1, 0, 0.1, 4], (130, 130), p=[0.9985, 0.0005, 0.0005, 0.0005])
    grid = Grid(costs, diagonal=RULES[seed % 4])
    for a, b in rng.integers(130, size=(seed % 3, 2, 2)):
        grid.add_link(a, b, 2)
    trips = rng.integers(130, size=(2, 300, 2))
    jumped, stepped = (Pathfinder(grid, method=method).find_many(*trips) for method in ("auto", "cells"))
    assert jumped.costs == pytest.approx(stepped.costs, rel=1e-9)
    assert sum(path.stats.expanded for path in jumped) < sum(path.stats.expanded for path in stepped) / 3
