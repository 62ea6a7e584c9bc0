"""Paths and lines on meshes, against the oracle and against published lengths."""

import math

import numpy as np
import pytest
import shapely

from engine.pathing import Grid, NavMesh, Pathfinder, Status, load_map, load_mesh

from .levels import Level, box
from .oracle import Oracle, ground_of


@pytest.fixture(autouse=True)
def landmarks_on_small_levels(monkeypatch):
    monkeypatch.setattr("engine.pathing._maps.mesh.landmarks._SMALLEST_REGION", 2)


def check_pairs(level, finder, count):
    oracle = level.oracle()
    for start, goal in zip(level.points(count), level.points(count), strict=True):
        oracle.check(path := finder.find(start, goal), start, goal)
        assert finder.grid.connected(start, goal) == bool(path)
        assert (
            finder.grid.line_of_sight(start, goal) == (0 < len(path) <= 2) or path.cost < math.dist(start, goal) + 1e-9
        )


@pytest.mark.parametrize("seed", range(60))
def test_random_levels(seed):
    level = Level(seed, 24)
    mesh = level.mesh()
    finder = Pathfinder(mesh)
    check_pairs(level, finder, 10)
    mesh.prepare()
    check_pairs(level, finder, 10)
    assert shapely.area(shapely.polygons(mesh.triangles)).sum() == pytest.approx(level.ground().area)


@pytest.mark.parametrize("seed", range(40))
def test_obstacles_come_and_go(seed):
    level = Level(seed)
    mesh = level.mesh()
    finder = Pathfinder(mesh)
    for turn in range(5):
        if turn == seed % 5:
            mesh.prepare()
        for _ in range(4):
            level.edit(mesh)
        check_pairs(level, finder, 6)
    assert mesh.version == 20


@pytest.mark.parametrize("seed", range(12))
def test_a_much_edited_mesh_answers_as_a_new_one(seed):
    level = Level(seed)
    mesh = level.mesh()
    mesh.prepare()
    for _ in range(60):
        level.edit(mesh)
    fresh, points = NavMesh(level.walkable, [*level.obstacles, *level.added.values()]), level.points(30)
    ends = np.repeat(points, 30, axis=0), np.tile(points, (30, 1))
    assert Pathfinder(mesh).find_many(*ends).costs == pytest.approx(Pathfinder(fresh).find_many(*ends).costs, abs=1e-9)


@pytest.mark.parametrize("seed", range(24))
def test_nearest_goals_and_distances(seed):
    level = Level(seed)
    oracle, mesh = level.oracle(), level.mesh()
    if seed % 4 < 2:
        mesh.prepare()
    finder, starts, goals = Pathfinder(mesh), level.points(3), level.points(13)
    lengths = np.array([[oracle.length(start, goal) for goal in goals] for start in starts])
    assert finder.distances(starts, goals) == pytest.approx(lengths, abs=1e-6)
    assert finder.distances(goals[:4], starts) == pytest.approx(lengths.T[:4], abs=1e-6)
    for start, row in zip(starts, lengths, strict=True):
        for first in range(0, 12, 4):
            path = finder.find_nearest(start, goals[first : first + 4])
            assert path.cost == pytest.approx(row[first : first + 4].min(), abs=1e-6)
            assert not path or path[-1] in goals[first : first + 4]


@pytest.mark.parametrize("seed", range(30))
def test_partial_paths_end_as_near_as_any_can(seed):
    level = Level(seed, 24)
    oracle, finder = level.oracle(), Pathfinder(mesh := level.mesh())
    samples = mesh.nearest_open(np.mgrid[-1:14:0.15, -1:14:0.15].reshape(2, -1).T)
    for start in filter(oracle.contains, level.points(5)):
        goals, most = level.points(1 + seed % 2 * 2), level.rng.choice([math.inf, level.rng.uniform(0, 8)])
        path = finder.find_nearest(start, goals, partial=True, max_cost=most)
        oracle.check_walk(path, start)
        assert (path.status == Status.FOUND) == (min(oracle.length(start, goal) for goal in goals) < most + 1e-6)
        lengths = finder.distances(start, samples)[0]
        reached = np.vstack([start, samples[(lengths <= most) & (lengths < math.inf)]])
        best = min(np.hypot(*(reached - goal).T).min() for goal in goals)
        assert min(math.dist(path[-1], goal) for goal in goals) <= best + 1e-9 and path.cost <= most + 1e-9


@pytest.mark.parametrize("seed", range(30))
def test_rays_and_nearest_points(seed):
    level = Level(seed)
    oracle, mesh, starts, goals = level.oracle(), level.mesh(), level.points(20), level.points(20)
    assert mesh.contains(starts).tolist() == list(map(oracle.contains, starts))
    moved = mesh.nearest_open(starts)
    assert mesh.contains(moved).all()
    assert np.hypot(*(moved - starts).T) == pytest.approx(
        shapely.distance(oracle.inner, shapely.points(starts)), abs=1e-6
    )
    for start, goal, stop in zip(moved, goals, mesh.raycast(moved, goals), strict=True):
        assert oracle.length(start, stop) == pytest.approx(math.dist(start, stop), abs=1e-6)
        if math.dist(stop, goal) > 1e-3:
            beyond = stop + (goal - stop) / math.dist(stop, goal) * 1e-3
            assert not mesh.line_of_sight(start, beyond)


@pytest.mark.parametrize("seed", range(20))
def test_a_radius_keeps_the_disc_clear_and_costs_little(seed):
    level = Level(seed, 6)
    mesh, radius = level.mesh(), level.rng.choice([0.1, 0.35, 0.8])
    wide = mesh.for_radius(radius)
    for _ in range(seed % 4):
        level.edit(mesh)
    ground = level.ground()
    if len(wide.triangles):
        assert shapely.distance(shapely.polygons(wide.triangles), ground.boundary).min() >= radius * (1 - 1e-9)
    assert ground.covers(shapely.multipoints(wide.triangles.reshape(-1, 2))) or not len(wide.triangles)
    roomy = shapely.get_coordinates(ground.buffer(-radius * 1.009, quad_segs=64))
    assert wide.contains(roomy).all()


@pytest.mark.parametrize("radius", [0.01, 1, 2.9])
def test_a_path_round_a_corner_against_the_true_arc(radius):
    """Half a turn round the end of a thin wall, with as little straight walking as can be."""
    mesh = NavMesh(box(-9, -9, 9, 9), shapely.LineString([(0, 0), (-9, 0)]), radius=radius)
    path = Pathfinder(mesh).find((-0.001, radius + 1e-9), (-0.001, -radius - 1e-9))
    assert 1 <= path.cost / (math.pi * radius + 0.002) < 1.006


@pytest.mark.parametrize("seed", [*range(30), 325, 495, 541, 630, 712, 1049, 4862, 5696, 7415])
def test_a_level_that_is_turned_and_moved_gives_the_same_lengths(seed):
    """Once a level is turned and moved, rounding leaves a crack wherever shapes were touching."""
    turn, shift = seed * 0.37, seed % 2 * 1e6
    level, rotation = (
        Level(2 * seed, 24),
        np.array([(math.cos(turn), math.sin(turn)), (-math.sin(turn), math.cos(turn))]),
    )
    points = [point for point in level.rng.uniform(0, 12, (20, 2)) if level.ground().covers(shapely.Point(point))]
    walkable, obstacles = ([each @ rotation + shift for each in part] for part in (level.walkable, level.obstacles))
    moved = np.reshape(points, (-1, 2)) @ rotation + shift
    lengths = Pathfinder(NavMesh(walkable, obstacles)).distances(moved, moved)
    assert lengths == pytest.approx(Pathfinder(level.mesh()).distances(points, points), abs=1e-6)


def test_obstacles_that_touch_at_a_point_leave_no_gap():
    finder = Pathfinder(NavMesh(box(0, 0, 4, 4), [box(1, 1, 2, 2), box(2, 2, 3, 3)]))
    assert finder.find((1, 3), (3, 1)).cost == 4
    assert not finder.grid.line_of_sight((1, 3), (3, 1)) and finder.grid.raycast((1, 3), (3, 1)) == (2, 2)
    assert [finder.find((2, 2), goal).cost for goal in ((1, 3), (3, 1))] == [math.sqrt(2)] * 2


def test_a_corridor_that_is_exactly_as_wide_as_the_disc_is_shut():
    walls = [box(4, 0, 6, 4.5), box(4, 5.5, 6, 10)]
    assert [NavMesh(box(0, 0, 10, 10), walls, radius=r).connected((2, 5), (8, 5)) for r in (0.4999, 0.5)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    "obstacle",
    [
        [(2, 2), (2, 8), (8, 8), (8, 2), (2, 2)],
        [(2, 2), (5, 2), (5, 2), (8, 2), (8, 5), (8, 8), (2, 8)],
        [(2, 2), (8, 2), (8, 8), (5, 8), (5, 6), (6, 6), (6, 4), (4, 4), (4, 6), (5, 6), (5, 8), (2, 8)],
        shapely.MultiPolygon([shapely.box(2, 2, 6, 8), shapely.box(4, 2, 8, 8)]),
        shapely.force_3d(shapely.box(2, 2, 8, 8)),
        np.array(box(2, 2, 8, 8), np.float32),
    ],
    ids=["closed", "collinear", "keyhole", "overlapping parts", "3-D", "float32"],
)
def test_ways_to_draw_a_square(obstacle):
    path = Pathfinder(NavMesh(box(0, 0, 10, 10), [obstacle])).find((1, 4), (9, 4))
    assert path.points.tolist() == [[1, 4], [2, 2], [8, 2], [9, 4]]


@pytest.mark.parametrize(
    "wall", [[(5, 1), (5, 4), (5, 8)], [(5, 1), (5 + 1e-12, 4), (5, 8)], shapely.LineString([(5, 1), (5, 8)])]
)
def test_slivers_and_lines_are_walls(wall):
    assert Pathfinder(NavMesh(box(0, 0, 10, 10), [wall])).find((1, 4), (9, 4)).cost == pytest.approx(10)


def test_islands_in_lakes():
    lake = shapely.box(1, 1, 9, 9).difference(shapely.box(4, 4, 6, 6))
    oracle, finder = Oracle(ground_of([box(0, 0, 10, 10)], [lake])), Pathfinder(NavMesh(box(0, 0, 10, 10), lake))
    for ends in [((5, 5), (4, 6)), ((5, 5), (0, 0)), ((0, 0), (10, 10)), ((2, 2), (0, 0))]:
        oracle.check(finder.find(*ends), *ends)


@pytest.mark.parametrize("seed", range(20))
def test_a_grid_of_noise_keeps_its_regions(seed):
    """Walls touch at their corners everywhere."""
    rng = np.random.default_rng(seed)
    grid = Grid(rng.random(rng.integers(1, 40, 2)) > rng.choice([0.1, 0.3, 0.45]))
    mesh, ends = NavMesh.from_grid(grid), rng.integers(0, (grid.width, grid.height), (2, 60, 2))
    by_cells, by_mesh = (Pathfinder(world).find_many(*ends) for world in (grid, mesh))
    assert by_mesh.status.tolist() == by_cells.status.tolist()
    assert (by_mesh.costs <= by_cells.costs + 1e-9).all()
    assert shapely.area(shapely.polygons(mesh.triangles)).sum() == np.isfinite(grid.costs).sum()


def read_rows(file):
    return np.loadtxt(file, skiprows=1, usecols=range(4, 9))


def check_rows(mesh, rows):
    for _ in range(2):
        assert Pathfinder(mesh).find_many(rows[:, :2], rows[:, 2:4]).costs == pytest.approx(rows[:, 4], rel=1e-6)
        mesh.prepare()


@pytest.mark.parametrize("name", ["arena", "den520d", "AR0011SR", "brc202d", "TheFrozenSea"])
def test_the_lengths_of_real_maps(data_dir, name):
    (file,) = [file for file in data_dir.glob(f"movingai/*/{name}.map") if file.parent.name != "bgmaps"]
    check_rows(
        NavMesh.from_grid(load_map(file)), read_rows(data_dir / f"anyangle/{name}.scen") - (0.5, 0.5, 0.5, 0.5, 0)
    )


def test_the_lengths_published_for_iron_harvest(data_dir):
    mesh = load_mesh(data_dir / "anyangle/scene_mp_2p_01.mesh")
    check_rows(mesh, read_rows(data_dir / "anyangle/scene_mp_2p_01.mesh.scen"))
