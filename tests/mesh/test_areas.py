"""Paths over areas: what they cost, and how near that is to the least."""

import math

import numpy as np
import pytest
import shapely
from shapely import affinity

from engine.pathing import NavMesh, Pathfinder, PathQueue, Status
from engine.pathing._maps.mesh.tiled import Area, tiled_mesh

from .area_oracle import AreaOracle, refracted
from .levels import box
from .terrains import HARSH, MILD, SHAPES, SIDE, Terrain, blob

MEAN, WORST = 1.003, 1.03
SPACING = 0.2  # Of the oracle's points
SPANS = (0, 1000)


def walked(mesh, oracle, path, start, goal=None):
    """The cost of a path, once it has been checked."""
    if len(path.points):
        assert path.points[0].tolist() == list(start) and (goal is None or path.points[-1].tolist() == list(goal))
        assert mesh.line_of_sight(path.points[:-1], path.points[1:]).all()
        oracle.check(path)
    return path.cost


def assert_near_cheapest(mesh, oracle, starts, goals, cheapest=None):
    finder, cheapest = Pathfinder(mesh), oracle.cheapest(starts, goals, SPACING) if cheapest is None else cheapest
    costs = np.array([walked(mesh, oracle, finder.find(*ends), *ends) for ends in zip(starts, goals, strict=True)])
    assert np.isfinite(costs).tolist() == np.isfinite(cheapest).tolist()
    ratios = np.maximum(costs[costs < np.inf] / cheapest[costs < np.inf], 1)
    assert ratios.max() <= WORST and ratios.mean() <= MEAN


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("costs", [MILD, HARSH], ids=["mild", "harsh"])
@pytest.mark.parametrize("shapes", SHAPES)
def test_paths_are_near_the_cheapest(shapes, costs, seed):
    terrain = Terrain(seed, shapes, costs)
    oracle, trips = terrain.oracle(), terrain.trips(12)
    cheapest = oracle.cheapest(*trips, SPACING)
    for index, span in enumerate(SPANS):
        mesh = terrain.mesh(span)
        if (seed + index) % 2:
            mesh.prepare()
        assert_near_cheapest(mesh, oracle, *trips, cheapest)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("costs", [MILD, HARSH], ids=["mild", "harsh"])
def test_a_path_through_strips_obeys_snell(costs, seed):
    rng = np.random.default_rng(seed)
    widths, prices, turn = rng.uniform(0.05, 1, 6) ** 2 * 10, rng.choice(costs, 6), np.exp(1j * rng.uniform(0, 7))
    xs = np.append(0, widths.cumsum())

    def turned(points):
        return (np.array(points, float) @ (1, 1j) * turn).view(float).reshape(-1, 2)

    mesh = NavMesh(box(-200, -200, 200, 200))
    mesh.add_area([turned(box(xs[index], -400, xs[index + 1], 400)) for index in range(6)], prices)
    inner = widths - [widths[0] / 2, 0, 0, 0, 0, widths[-1] / 2]
    for y, rise in rng.uniform(-1, 1, (12, 2)) * (50, 2 * prices.min() / prices.max() ** 0.5):
        path = Pathfinder(mesh).find(*turned([(widths[0] / 2, y), (xs[-1] - widths[-1] / 2, y + rise)]))
        assert path.cost == pytest.approx(refracted(inner, prices, rise), rel=1e-4)


@pytest.mark.parametrize("cost", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("length", [0.02, 0.3, 2, 7, 40, 700])
def test_a_road_is_joined_at_the_critical_angle_if_that_pays(length, cost):
    mesh, rng = NavMesh(box(0, 0, 1000, 1000)), np.random.default_rng(0)
    mesh.add_area(box(-5, 495, 1005, 500), cost)
    for x, near, far in rng.uniform(0, 1, (30, 3)) ** (1, 2, 2) * (300, length / 2, length / 2):
        ride = cost * length + (near + far) * math.sqrt(1 - cost**2)
        is_possible = (near + far) * cost / math.sqrt(1 - cost**2) < length
        least = min(ride if is_possible else math.inf, math.hypot(length, near - far))
        assert Pathfinder(mesh).find((x, 500 + near), (x + length, 500 + far)).cost == pytest.approx(least, rel=1e-3)


@pytest.mark.parametrize("cost", [10, 30])
def test_a_thin_river_is_forded_though_its_banks_are_staggered(cost):
    """The way round its end is at hand, and a wall hides each goal from its start."""
    river, wall = [(100, 500), (400, 500), (402.5, 500.2), (102.5, 500.2)], box(90, 480, 398, 481)
    mesh = NavMesh(box(0, 0, 1000, 1000), [wall])
    mesh.add_area(river, cost)
    for x in np.linspace(340, 375, 15):
        least = math.dist((x, 470), (398, 480)) + 1 + refracted([19, 0.2, 14.8], [1, cost, 1], 398 - x)
        around = math.dist((x, 470), (398, 480)) + math.dist((398, 480), (402.5, 500.2))
        least = min(least, around + math.dist((402.5, 500.2), (x, 515)))
        assert Pathfinder(mesh).find((x, 470), (x, 515)).cost <= least * MEAN


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("costs", [MILD, HARSH], ids=["mild", "harsh"])
def test_paths_over_tiles_are_near_the_cheapest(costs, seed):
    terrain = Terrain(seed, "blobs", costs)
    terrain.areas = [area for area in terrain.areas if area[0].intersects(terrain.floor)]
    tiles = shapely.box(*(corners := np.indices((SIDE, SIDE)).reshape(2, -1)), *(corners + 1))
    stairs = [shapely.union_all(tiles[shapely.intersects(shape, tiles)]).simplify(0) for shape, _ in terrain.areas]
    terrain.areas = [(shape, cost) for shape, (_, cost) in zip(stairs, terrain.areas, strict=True)]
    mesh = tiled_mesh(NavMesh, terrain.floor, [], [Area(*area) for area in terrain.areas], grain=1.0, radius=0)
    assert_near_cheapest(mesh, AreaOracle(terrain.floor, terrain.areas), *terrain.trips(60, terrain.floor))


@pytest.mark.parametrize("seed", range(6))
def test_ends_may_be_on_borders_and_their_vertices(seed):
    terrain = Terrain(seed, "boxes", HARSH if seed % 2 else MILD)
    points = np.round(terrain.rng.uniform(0, SIDE, (200, 2)) * 2) / 2
    points = np.unique(points[shapely.intersects_xy(terrain.ground, *points.T)], axis=0)
    trips = terrain.rng.permutation(points)[:60].reshape(2, 30, 2)
    assert_near_cheapest(terrain.mesh(SPANS[seed // 2 % 2]), terrain.oracle(), *trips)


def test_one_area_over_everything_scales_the_shortest_paths():
    terrain = Terrain(1)
    (starts, goals), mesh = terrain.trips(20), NavMesh(terrain.floor, terrain.obstacles)
    plain = Pathfinder(mesh).find_many(starts, goals).costs
    for cost in (0.25, 7):
        mesh.add_area(box(-1, -1, 20, 20), cost)
        assert Pathfinder(mesh).find_many(starts, goals).costs == pytest.approx(cost * plain, rel=1e-12)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("shapes", ["blobs", "boxes", "cells"])
def test_areas_come_and_go_in_any_order(shapes, seed):
    terrain = Terrain(seed, shapes, MILD + HARSH)
    (waiting, terrain.areas), laid, rng = (terrain.areas, terrain.areas[:1]), {}, terrain.rng
    mesh = NavMesh(terrain.floor, terrain.obstacles)
    if seed % 2:
        mesh.prepare()
    for step in range(1, 19):
        if not waiting or (laid and rng.random() < 0.35):
            mesh.remove_area(key := rng.choice(list(laid)))
            waiting.append(laid.pop(key))
        else:
            area = waiting.pop(rng.integers(len(waiting)))
            laid[mesh.add_area(*area)] = area
        if step % 6 == 0:
            assert_near_cheapest(mesh, AreaOracle(terrain.ground, list(laid.values())), *terrain.trips(8))
    mesh.remove_area(list(laid))
    trips = terrain.trips(8)
    assert Pathfinder(mesh).find_many(*trips).costs == pytest.approx(AreaOracle(terrain.ground, []).cheapest(*trips, 1))


def ground_of(mesh):
    return shapely.union_all(shapely.polygons(mesh.triangles))


@pytest.mark.parametrize("seed", range(6))
def test_a_disc_pays_for_the_ground_under_its_centre(seed):
    terrain = Terrain(seed, "roads" if seed % 2 else "blobs")
    wide = (mesh := terrain.mesh()).for_radius(0.3)
    terrain.areas.append((blob(terrain.rng), 4.0))
    mesh.add_area(*terrain.areas[-1])
    ground = ground_of(NavMesh(terrain.floor, terrain.obstacles, radius=0.3))
    assert_near_cheapest(wide, AreaOracle(ground, terrain.areas), *terrain.trips(12, ground))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("factors", [{1: 4, 2: 0.25}, {0: 3, 1: 0}, {0: 0, 2: 2}], ids=["priced", "closed", "boat"])
def test_kinds_have_factors_and_can_be_closed(factors, seed):
    terrain = Terrain(seed)
    mesh, kinds = NavMesh(terrain.floor, terrain.obstacles), [1, 2] * 3
    early = mesh.for_costs(factors) if seed % 2 else None
    for (shape, cost), kind in zip(terrain.areas, kinds, strict=True):
        mesh.add_area(shape, cost, kind=kind)
    bare, *scales = (factors.get(kind, 1) or math.inf for kind in (0, *kinds))
    areas = [(shape, cost * scale) for (shape, cost), scale in zip(terrain.areas, scales, strict=True)]
    oracle = AreaOracle(terrain.ground, areas, bare)
    assert_near_cheapest(early or mesh.for_costs(factors), oracle, *terrain.trips(16, shapely.union_all(oracle.faces)))


@pytest.mark.parametrize("seed", range(6))
def test_every_way_of_asking_gives_the_same_costs(seed):
    terrain = Terrain(seed, list(SHAPES)[seed % 5], HARSH if seed % 2 else MILD)
    mesh, oracle, (starts, goals) = terrain.mesh(SPANS[seed % 3 == 0]), terrain.oracle(), terrain.trips(14)
    finder, queue = Pathfinder(mesh), PathQueue(mesh)
    table = [[finder.find(start, goal).cost for goal in goals] for start in starts]
    assert finder.distances(starts, goals).tolist() == table
    tickets = [queue.request(*ends) for ends in zip(starts, goals, strict=True)]
    while len(queue):
        queue.update(expansions=7)
    for index, path in enumerate(finder.find_many(starts, goals)):
        assert walked(mesh, oracle, path, starts[index], goals[index]) == table[index][index]
        assert tickets[index].path.points.tolist() == path.points.tolist()
        nearest = finder.find_nearest(starts[index], goals)
        cost = walked(mesh, oracle, nearest, starts[index], goals[nearest.goal_index or 0])
        assert cost <= min(table[index]) * WORST


@pytest.mark.parametrize("seed", range(6))
def test_a_budget_cuts_a_path_short(seed):
    terrain = Terrain(seed, list(SHAPES)[seed % 5], HARSH if seed % 2 else MILD)
    mesh, oracle = terrain.mesh(SPANS[seed % 3 == 0]), terrain.oracle()
    finder = Pathfinder(mesh)
    for start, goal in zip(*terrain.trips(16), strict=True):
        if not (whole := finder.find(start, goal)):
            continue
        assert finder.find(start, goal, max_cost=whole.cost).cost == whole.cost
        budget = whole.cost * terrain.rng.uniform(0.1, 0.9)
        assert finder.find(start, goal, max_cost=budget).status == Status.TOO_FAR
        assert walked(mesh, oracle, cut := whole.up_to(budget), start) == budget
        partial = finder.find(start, goal, max_cost=budget, partial=True)
        assert partial.status == Status.PARTIAL and walked(mesh, oracle, partial, start) <= budget * (1 + 1e-9)
        assert math.dist(partial.points[-1], goal) <= min(math.dist(point, goal) for point in cut.points) + 1e-9


def test_a_partial_path_ends_nearest_a_goal_that_is_cut_off():
    mesh = NavMesh([box(0, 0, 10, 10), box(12, 0, 20, 10)])
    mesh.add_area(swamp := affinity.rotate(shapely.box(4, 2, 15, 8), 10), 3)
    oracle, finder = AreaOracle(shapely.box(0, 0, 10, 10), [(swamp, 3)]), Pathfinder(mesh)
    path, least = finder.find((1, 1), (15, 5), partial=True), oracle.cheapest([(1, 1)], [(10, 5)], 0.05)[0]
    assert path.status == Status.PARTIAL and walked(mesh, oracle, path, (1, 1), (10, 5)) <= least * MEAN
    short = finder.find((1, 1), (15, 5), partial=True, max_cost=4)
    assert short.status == Status.PARTIAL and walked(mesh, oracle, short, (1, 1)) == pytest.approx(4)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("bare", [0, 1])
def test_open_areas_that_share_borders_stay_joined_where_others_cross_them(bare, seed):
    terrain = Terrain(seed, "cells")
    mesh, cells = NavMesh(terrain.floor), [shape for shape, _ in terrain.areas]
    derived, island = mesh.for_costs({0: bare, 2: 0}), blob(terrain.rng, 1, 2)
    mesh.add_area(island, kind=2)
    for shape in terrain.rng.permutation([*cells, blob(terrain.rng), blob(terrain.rng)]):
        mesh.add_area(shape, 2, kind=1)
    starts, goals = terrain.trips(40)
    costs = Pathfinder(derived).find_many(starts, goals).costs
    assert costs == pytest.approx(2 * np.linalg.norm(goals - starts, axis=1))
