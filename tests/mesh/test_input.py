"""Bad input to a mesh is named, and changes nothing."""

import itertools
import math
import sys

import numpy as np
import pytest
import shapely

from engine.pathing import Crowd, FlowField, Graph, Grid, HexGrid, NavMesh, Pathfinder, PathQueue, Status

from .levels import box

FLOOR, BLOCK, BOW_TIE = box(0, 0, 10, 10), box(4, 4, 6, 6), [(0, 0), (4, 2), (4, 0), (0, 2)]


@pytest.mark.parametrize(
    ("polygon", "error", "cause"),
    [
        (BOW_TIE, ValueError, r"\[1\] crosses itself at \(2, 1\)"),
        ([(0, 0), (9, 3), (9, 0), (0, 1)], ValueError, r"\[1\] crosses itself at \(2.25, 0.75\)"),
        (shapely.Polygon(BOW_TIE), ValueError, r"\[1\] crosses itself at \(2, 1\)"),
        ([(0, 0), (1, 0), (1, math.nan)], ValueError, r"point 2 of \w+\[1\] is \(1.0, nan\)"),
        ([(0, 0), (math.inf, 0), (1, 1)], ValueError, r"point 1 of \w+\[1\] is \(inf, 0.0\)"),
        ([(0, 0), (1, 1)], ValueError, r"\[1\] needs at least 3 points, not 2"),
        ([(0, 0, 0), (1, 0, 0), (1, 1, 0)], ValueError, r"\[1\] must be .* shape is \(3, 3\)"),
        ([("a", "b")] * 3, TypeError, r"\[1\] must be"),
        (None, TypeError, r"\[1\] must be"),
        (np.zeros((250_001, 2)), ValueError, "over 250,000 vertices"),
    ],
)
def test_a_bad_polygon_is_named_wherever_it_is_given(polygon, error, cause):
    mesh = NavMesh(FLOOR)
    for call in (NavMesh, lambda polygons: NavMesh(FLOOR, polygons), mesh.add_obstacle):
        with pytest.raises(error, match=cause):
            call([BLOCK, polygon])
    assert mesh.version == 0 and mesh.contains((5, 5)) and mesh.add_obstacle(BLOCK) == 0


def test_the_vertices_of_a_radius_count_toward_the_limit(monkeypatch):
    monkeypatch.setattr("engine.pathing._maps.mesh.polygons.MAX_VERTICES", 60)
    mesh = NavMesh(FLOOR, BLOCK)
    wide, spikes = mesh.for_radius(0.1), [(1 + step / 4, 1 + step % 2) for step in range(12)] + [(4, 0.5), (1, 0.5)]
    with pytest.raises(ValueError, match=r"with a radius of 0\.1, this level has over 60 vertices"):
        mesh.add_obstacle(spikes)
    assert (mesh.version, mesh.contains((2, 0.7)), wide.contains((2, 0.7))) == (0, True, True)


def test_a_level_with_too_many_lines_of_sight_is_refused(monkeypatch):
    monkeypatch.setattr("engine.pathing._maps.mesh.sights.MAX_SIGHTS", 1000)
    pillars = [box(x, y, x + 0.1, y + 0.1) for x, y in np.random.default_rng(0).uniform(0, 9, (100, 2))]
    with pytest.raises(ValueError, match="too open"):
        NavMesh(FLOOR, pillars)


@pytest.mark.parametrize("point", [(math.nan, 0), (0, math.inf), (1e16, 0), (1, 2, 3), ("a", 1), None, 4, (1j, 0)])
def test_a_bad_point_is_refused_by_every_call(point):
    finder = Pathfinder(mesh := NavMesh(FLOOR))
    queue = PathQueue(mesh)
    pairs = [finder.find, finder.find_nearest, finder.find_many, finder.distances, queue.request, queue.request_nearest]
    pairs += [mesh.connected, mesh.line_of_sight, mesh.raycast]
    calls = [*itertools.product(pairs, [((1, 1), point), (point, (1, 1))]), (mesh.contains, [point])]
    for call, arguments in [*calls, (mesh.nearest_open, [point])]:
        with pytest.raises((TypeError, ValueError), match=r"must be|coordinates must"):
            call(*arguments)
    assert len(queue) == 0


@pytest.mark.parametrize("option", [{"blocked": []}, {"extra": {}}, {"within": 1}, {"stop_at": [(1, 1)]}])
def test_an_option_for_cells_is_never_ignored(option):
    finder, queue = Pathfinder(mesh := NavMesh(FLOOR)), PathQueue(mesh)
    for call in (finder.find, finder.find_nearest, finder.find_many, queue.request, queue.request_nearest):
        with pytest.raises(TypeError, match=f"{next(iter(option))}= works on grids and graphs"):
            call((1, 1), (2, 2), **option)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda mesh: FlowField(mesh, (1, 1)), TypeError, "does not work on a NavMesh"),
        (lambda mesh: Pathfinder(mesh).reachable((1, 1), 3), TypeError, "does not work on a NavMesh"),
        (lambda mesh: Pathfinder(mesh).trace((1, 1), (2, 2)), TypeError, "does not work on a NavMesh"),
        (Crowd, TypeError, "NavMesh"),
        (lambda mesh: Pathfinder(mesh, method="cells"), ValueError, "method must be"),
        (lambda mesh: mesh.prepare(hierarchy=True), ValueError, "no hierarchy"),
        (lambda mesh: mesh.prepare(max_bytes=1), ValueError, "max_bytes"),
        (lambda mesh: mesh.for_radius(-1), ValueError, "radius"),
        (lambda mesh: mesh.for_radius(math.nan), ValueError, "radius"),
        (lambda mesh: mesh.for_radius(1).add_obstacle(BLOCK), TypeError, "read-only"),
        (lambda mesh: mesh.remove_obstacle([0, 1]), ValueError, "there is no obstacle 1"),
        (lambda mesh: mesh.remove_obstacle("0"), TypeError, "id"),
        (lambda mesh: NavMesh([(0, 0), (1, 1), (2, 2)]), ValueError, "walkable has no area"),
        (lambda mesh: NavMesh("level.tmx"), TypeError, "walkable must be a polygon"),
        (lambda mesh: NavMesh.from_grid(HexGrid([[1]])), TypeError, "square Grid"),
        (lambda mesh: NavMesh.from_grid(Graph([], 1)), TypeError, "square Grid"),
    ],
)
def test_a_wrong_call_says_why(call, error, cause):
    mesh = NavMesh(FLOOR)
    mesh.add_obstacle(BLOCK)
    with pytest.raises(error, match=cause):
        call(mesh)
    assert mesh.version == 1 and not mesh.contains((5, 5))


def test_a_path_on_a_grid_has_no_points():
    assert not hasattr(Pathfinder(Grid([[1]])).find((0, 0), (0, 0)), "points")


def test_a_mesh_with_no_ground_answers_and_can_get_some_back():
    finder = Pathfinder(mesh := NavMesh(FLOOR))
    mesh.prepare()
    lid = mesh.add_obstacle(box(-1, -1, 11, 11))
    for empty in (mesh, NavMesh([]), NavMesh(FLOOR, radius=6), NavMesh.from_grid(Grid([[0]]))):
        assert empty.triangles.shape == (0, 3, 2) and empty.nearest_open((1, 1)) is None
        assert Pathfinder(empty).find((1, 1), (2, 2), partial=True).status == Status.START_BLOCKED
    mesh.remove_obstacle(lid)
    assert finder.find((1, 1), (4, 5)).cost == 5


def test_without_shapely_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "shapely", None)
    with pytest.raises(ImportError, match="from the mesh extra: pip install shapely"):
        NavMesh(FLOOR)
