"""Meshes at the edges of their numbers: far points, long lines, float32 and slips of the mouse."""

import math

import numpy as np
import pytest
import shapely

from engine.pathing import Agents, NavMesh, Pathfinder
from engine.pathing._maps.mesh import sights
from engine.pathing._maps.mesh.delaunay import TriangulationError, triangles_within
from engine.pathing._maps.mesh.outlines import walls_of


def box(x0, y0, x1, y1):
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], float)


def turned(points, degrees, shift=0):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array(points, float) @ [(cos, sin), (-sin, cos)] + shift


ROOM = box(0, 0, 10, 10)


@pytest.mark.parametrize("far", [1e3, 1e9, 1e15])
def test_the_point_nearest_a_far_one(far):
    mesh = NavMesh(ROOM, [box(4, 4, 5, 5), box(9, 8, 11, 9)])
    goals, ends = [(far, 5), (-far, 3), (7, far), (far, -far)], [(10, 5), (0, 3), (7, 10), (10, 0)]
    assert mesh.nearest_open(goals) == pytest.approx(np.array(ends), abs=1e-9)
    for goal, end in zip(goals, ends, strict=True):
        for most in (None, 50):
            assert Pathfinder(mesh).find((1, 1), goal, partial=True, max_cost=most)[-1] == pytest.approx(end, abs=1e-6)
    assert Pathfinder(mesh).find((1, 1), (far, 1), partial=True, max_cost=3)[-1] == pytest.approx((4, 1))
    assert mesh.raycast((1, 1), (far, 1)) == pytest.approx((10, 1))
    agents = Agents(mesh)
    agents.move_to(agents.add((8, 1), speed=9), (far, 5))
    agents.step(2)
    assert agents.positions[0] == pytest.approx((9.6, 5), abs=0.01)


@pytest.mark.parametrize("reach", [1e6, 1e14])
@pytest.mark.parametrize("is_edit", [False, True])
def test_a_wall_that_reaches_far_out_parts_the_room(reach, is_edit):
    for degrees in range(1, 180, 8):
        line, sides = turned([(-reach, 0), (reach, 0)], degrees, 5), turned([(0, 2), (0, -2)], degrees, 5)
        for wall in (shapely.LineString(line), turned(box(-reach, -0.5, reach, 0.5), degrees, 5)):
            mesh = NavMesh(ROOM, () if is_edit else wall)
            if is_edit:
                mesh.add_obstacle(wall)
            assert mesh.contains(sides).all() and not mesh.connected(*sides), degrees


@pytest.mark.parametrize("shift", [0, 3000])
def test_floors_that_were_stored_as_float32_still_meet(shift):
    for degrees in range(90):
        floors = [turned(each, degrees, shift).astype(np.float32) for each in (ROOM, box(10, 3, 20, 7))]
        ends = turned([(5, 5), (15, 5)], degrees, shift)
        assert Pathfinder(NavMesh(floors)).find(*ends).cost == pytest.approx(10), degrees
        as_text = [np.array([[float(f"{value:.9g}") for value in point] for point in each]) for each in floors]
        assert shift or NavMesh(as_text).connected(*ends)


@pytest.mark.parametrize("seed", range(12))
def test_bricks_in_float32_make_one_floor_with_no_cracks(seed):
    rng = np.random.default_rng(seed)
    cuts = [[0, *np.sort(rng.choice(range(1, 20), 4, replace=False)), 20] for _ in range(5)]
    bricks = [box(row[at], 4 * y, row[at + 1], 4 * y + 4) for y, row in enumerate(cuts) for at in range(5)]
    degrees, ends = rng.uniform(0, 90), rng.uniform(0.1, 19.9, (2, 50, 2))
    mesh = NavMesh([turned(brick, degrees).astype(np.float32) for brick in bricks])
    assert mesh.line_of_sight(*turned(ends, degrees)).all()


@pytest.mark.parametrize("is_edit", [False, True])
def test_obstacles_that_were_stored_as_float32_still_shut_the_way(is_edit):
    for degrees in range(1, 90, 4):
        floor, *walls = (turned(each, degrees).astype(np.float32) for each in (ROOM, box(4, 0, 6, 5), box(3, 5, 5, 10)))
        mesh = NavMesh(floor, () if is_edit else walls)
        for wall in walls * is_edit:
            mesh.add_obstacle(wall)
        assert not mesh.connected(*turned([(1, 5), (9, 5)], degrees)), degrees


@pytest.mark.parametrize("shift", [0, 5e6])
def test_weld_closes_just_the_gaps_that_are_narrower(shift):
    floors, ends = [ROOM + shift, box(10.1, 3, 20, 7) + shift], np.add([(5, 5), (15, 5)], shift)
    assert [NavMesh(floors, weld=weld).connected(*ends) for weld in (None, 0, 0.09, 0.11, 1)] == [0, 0, 0, 1, 1]
    assert NavMesh(shapely.MultiPolygon(shapely.polygons(floors).tolist()), weld=0.2).connected(*ends)
    for weld, error in ((-1, ValueError), (math.nan, ValueError), ("1", TypeError)):
        with pytest.raises(error, match="weld"):
            NavMesh(floors, weld=weld)


def test_a_slip_of_the_mouse_is_forgiven_in_floors_and_obstacles():
    slipped = np.array([(0, 0), (32, 0), (32, 32), (0, 32), (1, -1)])
    mesh = NavMesh(slipped, slipped / 4 + 4)
    mesh.add_obstacle(slipped / 4 + 20)
    assert mesh.contains([(16, 16), (8, 8), (24, 24)]).tolist() == [True, False, False]


@pytest.mark.parametrize("seed", range(24))
def test_triangles_tile_any_ground(seed):
    """On a coarse lattice, so that many vertices are in line, on one circle, or on another polygon's side."""
    rng = np.random.default_rng(seed)
    rocks = shapely.convex_hull(shapely.multipoints(rng.integers(0, 24, (30, 1, 2)) + rng.integers(-3, 4, (30, 4, 2))))
    ground = shapely.simplify(
        shapely.box(0, 0, 24, 24) - shapely.union_all(rocks[shapely.area(rocks) > 0], grid_size=1), 0
    )
    triangles = shapely.polygons(triangles_within(walls_of(ground)[0]))
    assert shapely.is_ccw(shapely.get_exterior_ring(triangles)).all() and shapely.area(triangles).min() > 0
    assert shapely.area(triangles).sum() == pytest.approx(ground.area)
    assert shapely.union_all(triangles).symmetric_difference(ground).area < 1e-9


def test_walls_that_cross_or_leave_a_gap_are_a_misfit():
    square = walls_of(shapely.box(0, 0, 4, 4))[0]
    for walls in (square[1:], square[:, ::-1], np.concatenate([square, square + 2])):
        with pytest.raises(TriangulationError):
            triangles_within(walls)


def test_a_level_that_is_too_open_is_refused_from_a_sample(monkeypatch):
    pebbles = list(np.random.default_rng(0).uniform(0, 99, (600, 1, 2)) + box(0, 0, 0.1, 0.1))
    monkeypatch.setattr(sights, "MAX_SIGHTS", 100_000)
    monkeypatch.setattr(sights, "_SLICE", None)  # Going through all the corners would fail on this.
    with pytest.raises(ValueError, match="too open"):
        NavMesh(box(0, 0, 100, 100), pebbles)


def test_a_ray_along_a_slanting_wall_goes_to_its_end():
    for degrees in range(1, 90):
        start, end, beyond = turned([(1, 0), (10, 0), (25, 0)], degrees)
        assert NavMesh(turned(ROOM, degrees)).raycast(start, beyond) == pytest.approx(end, abs=1e-9), degrees


def test_removing_no_obstacles_changes_nothing():
    mesh = NavMesh(ROOM)
    mesh.remove_obstacle([])
    assert mesh.contains((1, 1))
