"""Each peer is asked the same question as the others: same map, same axes, same rule."""

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

from scripts.bench import generate, peers
from scripts.bench.workload import random_queries

from .installed import require


@pytest.mark.parametrize(
    ("module", "contender", "diagonal", "terrain"),
    [
        ("nano_astar", peers.nano_astar, "no_cut", np.asarray),
        ("nano_astar", peers.nano_astar, "never", np.asarray),
        ("pyastar2d", peers.pyastar2d, "never", generate.patches),
        ("tcod", peers.tcod, "never", np.asarray),
        ("tcod", peers.tcod, "always", generate.patches),
        ("w9_pathfinding", peers.w9, "no_cut", generate.patches),
        ("pathfinding", peers.pathfinding, "no_cut", np.asarray),
    ],
)
def test_peer_costs_match_scipy(module, contender, diagonal, terrain):
    require(module)
    work = random_queries("noise", terrain(generate.noise(24)[:15]), 20).but(diagonal=diagonal)
    expected = dijkstra(peers.step_matrix(work))[work.starts @ (1, 24), work.goals @ (1, 24)]
    job = contender(work)

    costs = job.costs([job.call(*arguments) for arguments in job.arguments])

    # tcod's A* misses the cheapest path now and then, which the benchmark reports.
    assert np.isclose(costs, expected, rtol=1e-6).mean() >= (0.8 if module == "tcod" else 1)
    assert (costs >= expected - 1e-6).all()


def test_a_peer_is_not_raced_under_a_rule_that_it_lacks():
    require("pyastar2d")
    with pytest.raises(ValueError, match="pyastar2d cannot play diagonal='no_cut'"):
        peers.pyastar2d(random_queries("open", np.ones((4, 4)), 2))
