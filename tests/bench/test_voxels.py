"""The contenders among voxels are asked the library's question."""

import itertools
import math

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from engine.pathing import Scenarios
from scripts.bench import peers, volumes
from scripts.bench.baselines.voxel_astar import VoxelAStar
from scripts.bench.catalog import Catalog

from .installed import require


def flights_in(air, cuts_corners):
    """SciPy's graph of a world, whose voxels are numbered in the order of its array."""
    steps = sparse.lil_array((air.size, air.size))
    numbers = np.arange(air.size).reshape(air.shape)
    for a, move in itertools.product(np.argwhere(air), itertools.product((-1, 0, 1), repeat=3)):
        if any(move) and ((b := a + move) >= 0).all() and (b < air.shape).all():
            box = tuple(map(slice, np.minimum(a, b), np.maximum(a, b) + 1))
            if air[tuple(b) if cuts_corners else box].all():
                steps[numbers[tuple(a)], numbers[tuple(b)]] = math.hypot(*move)
    return steps.tocsr(), lambda cells: numbers[tuple(np.transpose(cells)[::-1])]


def world_and_queries(shape, solid):
    rng = np.random.default_rng(0)
    air = rng.random(shape) >= solid
    return air, *rng.choice(np.argwhere(air)[:, ::-1], (2, 30))


@pytest.mark.parametrize("solid", [0, 0.2, 0.65])
def test_a_star_matches_scipy(solid):
    air, starts, goals = world_and_queries((9, 5, 19), solid)
    (steps, number), solver = flights_in(air, False), VoxelAStar(air)
    expected = dijkstra(steps, indices=number(starts))[np.arange(len(starts)), number(goals)]
    assert np.isinf(expected).any() == (solid > 0.5)
    for (start, goal), cost in zip(volumes.pairs_of(starts, goals), expected, strict=True):
        outcome = solver.find(start, goal)
        assert outcome.cost == pytest.approx(cost, rel=1e-8)
        if math.isfinite(cost):
            lengths = [steps[a, b] for a, b in itertools.pairwise(number(outcome.cells))]
            assert (tuple(outcome.cells[0]), tuple(outcome.cells[-1])) == (start, goal)
            assert all(lengths) and sum(lengths) == pytest.approx(cost)


def test_a_star_goes_straight_through_open_space():
    outcome = VoxelAStar(np.ones((40, 40, 40), bool)).find((1, 2, 3), (38, 30, 17))
    assert outcome.expanded == len(outcome.cells) - 1 == 37


def test_dijkstra3d_finds_short_paths_that_cut_corners(tmp_path):
    require("dijkstra3d")
    air, starts, goals = world_and_queries((9, 5, 19), 0.2)
    np.savetxt(tmp_path / "a.3dmap", np.argwhere(~air)[:, ::-1], "%d", header="voxel 19 5 9", comments="")
    job = peers.dijkstra3d(volumes.Flights("a", tmp_path / "a.3dmap", Scenarios(starts, goals, np.zeros(len(starts)))))
    steps, number = flights_in(air, True)
    found = [sum(steps[a, b] for a, b in itertools.pairwise(number(job.call(*ends)))) for ends in job.arguments]
    expected = dijkstra(steps, indices=number(starts))[np.arange(len(starts)), number(goals)]
    np.testing.assert_allclose(found, expected, rtol=0.05)  # Its A* misses the shortest by a little now and then.


def test_a_level_in_the_folder_takes_the_place_of_its_stand_in(tmp_path):
    (tmp_path / "BC1.3dmap").write_text("voxel 3 1 2\n1 0 0\n")
    (tmp_path / "BC1.3dmap.3dscen").write_text("version 1\nBC1.3dmap\n0 0 0 2 0 0 4 2\n")
    work = volumes.flights(Catalog(tmp_path), "BC1", tmp_path / "unused")
    assert work.pairs() == [((0, 0, 0), (2, 0, 0))]
    assert work.air().tolist() == [[[True, False, True]], [[True, True, True]]]
