"""`distances` with no hierarchy."""

import math

import networkx as nx
import numpy as np
import pytest

from engine.pathing import Graph, Grid, Pathfinder
from engine.pathing._queries import distances

from ..worlds import random_case, rooms


@pytest.mark.parametrize("seed", range(48))
def test_each_cost_is_the_cheapest(seed):
    case = random_case(seed, side=30)
    sources, targets = case.cells(case.rng.choice([1, 3, 12])), case.cells(case.rng.choice([1, 5, 12]))
    sources.append(sources[0])
    rows = map(case.oracle().costs_from, sources)
    expected = np.array([[costs.get(target, math.inf) for target in targets] for costs in rows])
    assert Pathfinder(case.grid).distances(sources, targets) == pytest.approx(expected, rel=1e-8)


def test_shapes_and_labels():
    finder = Pathfinder(Grid([[1, 2, 3]]))
    assert finder.distances((0, 0), (2, 0)).tolist() == [[5]]
    assert (finder.distances([], [(0, 0)]).shape, finder.distances((0, 0), []).shape) == ((0, 1), (1, 0))
    with pytest.raises(ValueError, match=r"targets\[0\] \(3, 0\) is outside"):
        finder.distances((0, 0), [(3, 0)])
    town = Pathfinder(Graph.from_networkx(nx.path_graph(["inn", "mill", "well"], nx.DiGraph)))
    assert town.distances(["well", "inn"], "mill").tolist() == [[math.inf], [1]]


def test_floods_start_from_the_smaller_side_and_stop_early(monkeypatch):
    finder, floods, flood = Pathfinder(Grid(rooms(400) * (1 + np.arange(400) % 2))), [], distances._flood
    monkeypatch.setattr(distances, "_flood", lambda *arguments: floods.append(arguments[2]) or flood(*arguments))
    finder.distances(np.argwhere(np.ones((20, 20))), [(1, 1), (30, 30)])
    assert len(floods) == 2 and finder._backend._router.ws.run["expanded"][0] < 20_000
