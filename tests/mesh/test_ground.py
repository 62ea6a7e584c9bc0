"""Ground that comes and goes."""

import numpy as np
import pytest
import shapely

from engine.pathing import NavMesh, Pathfinder

from .levels import box
from .scenes import play, play_with_radius

pytestmark = pytest.mark.usefixtures("landmarks_on_small_levels")


@pytest.mark.parametrize("seed", range(60))
def test_ground_comes_and_goes(seed):
    play(seed, ["ground", "ground", "obstacle"])


@pytest.mark.parametrize("seed", range(30))
def test_ground_with_a_radius(seed):
    play_with_radius(seed, ["ground", "ground", "obstacle", "switch"])


def test_a_bridge_is_as_wide_for_a_disc_as_if_it_had_always_been_there():
    mesh = NavMesh([box(0, 0, 4, 4), box(6, 0, 10, 4)])
    wide, wider, bridge = mesh.for_radius(0.9), mesh.for_radius(1.1), mesh.add_ground(box(4, 1, 6, 3))
    assert Pathfinder(wide).find((2, 2), (8, 2)).cost == 6 and not wider.connected((2, 2), (8, 2))
    mesh.remove_ground(bridge)
    assert not mesh.connected((2, 2), (8, 2)) and not wide.contains((3.5, 2))


def test_obstacles_that_reach_far_out_lie_over_far_ground():
    mesh = NavMesh(box(0, 0, 4, 4), [box(2, -1, 2.5, 2000)])
    wall = mesh.add_obstacle(box(3, -1, 3.5, 2000))
    mesh.add_ground(box(0, 1000, 4, 1004))
    assert mesh.contains([(1, 1002), (2.2, 1002), (3.2, 1002)]).tolist() == [True, False, False]
    mesh.remove_obstacle(wall)
    assert mesh.contains((3.2, 1002))


def test_ground_can_be_added_to_a_mesh_with_none():
    mesh = NavMesh([])
    mesh.add_ground([box(0, 0, 4, 4), box(4, 0, 8, 4)])
    assert Pathfinder(mesh).find((1, 1), (7, 1)).cost == 6


def test_ground_needs_an_area():
    mesh = NavMesh(box(0, 0, 4, 4))
    with pytest.raises(ValueError, match=r"polygon\[1\] has no area"):
        mesh.add_ground([box(4, 0, 8, 4), shapely.LineString([(0, 0), (9, 9)])])
    assert mesh.version == 0 and not mesh.contains((6, 2))


def test_random_points_are_even_over_what_can_be_reached():
    mesh = NavMesh(box(0, 0, 1, 4))
    mesh.add_ground([box(2, 0, 5, 4), box(7, 0, 11, 4)])
    mesh.add_link((0.5, 1), (3, 1), 1)
    for start, shares in [(None, [1 / 8, 3 / 8, 1 / 2]), ((0, 0), [1 / 4, 3 / 4, 0]), ((3, 3), [0, 1, 0])]:
        points = mesh.random_points(4000, reachable_from=start, seed=3)
        assert np.histogram(points[:, 0], [0, 1.5, 6, 11])[0] / 4000 == pytest.approx(shares, abs=0.03)
        assert mesh.contains(points).all()
