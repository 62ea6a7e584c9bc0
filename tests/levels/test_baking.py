"""Which voxels a bake makes solid, and what walkers make of them."""

import pickle

import numpy as np
import pytest

from engine.pathing import Pathfinder, VoxelGrid
from scripts.bench import models
from scripts.bench.catalog import Catalog

from . import oracle
from .shapes import baked, box, fence, indexed, sheet, solid_cells, walks

SIZES = np.array([0.3, 0.3, 0.2])
FLOOR = sheet(0, 12, 0, 6, 0)
WINDINGS = pytest.mark.parametrize("winding", [1, -1])


def random_triangles(rng):
    """Random triangles: some anywhere, and some with corners on the cells' borders, of which a few lie flat in one."""
    loose, on_borders = rng.uniform(-2, 2, (6, 3, 3)), rng.integers(-6, 7, (9, 3, 3)) * SIZES
    for axis in range(3):
        on_borders[axis, :, axis] = on_borders[axis, 0, axis]
    triangles = np.concatenate([loose, on_borders, [[(-2, -2, -3), (2, -2, -3), (0, 2, -3)]]])
    areas = np.linalg.norm(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]), axis=1)
    return triangles[areas > 1e-9]


@pytest.mark.parametrize("seed", range(30))
def test_the_solid_voxels_are_those_that_faces_pass_through(seed):
    triangles = random_triangles(np.random.default_rng(seed))
    world = baked(triangles)
    cells = np.indices((18, 18, 32)).reshape(3, -1).T - (9, 9, 18)
    kinds, centres = world.blocks_at(cells), (cells + 0.5) * SIZES
    entered, touched = (np.array([oracle.meets(t, centres, SIZES * half) for t in triangles]) for half in (0.49, 0.51))
    slopes = np.array([oracle.slope_of(each) for each in triangles])
    assert (kinds[entered.any(axis=0)] > 0).all()
    assert (kinds[~touched.any(axis=0)] <= 0).all()
    assert (kinds[entered[slopes < 44.9].any(axis=0)] == 1).all()
    gentle = touched[slopes < 45.1].any(axis=0).reshape(18, 18, 32)
    is_low = np.any([np.roll(gentle, rise, axis=2) for rise in range(5)], axis=0).ravel()
    assert is_low[kinds == 1].all()


@pytest.mark.parametrize("seed", range(30))
def test_no_step_through_air_crosses_a_face(seed):
    triangles = random_triangles(np.random.default_rng(seed))
    world, cells = baked(triangles), np.indices((18, 18, 32)).reshape(3, -1).T - (9, 9, 18)
    for step in np.eye(3, dtype=int):
        free = cells[(world.blocks_at(cells) == 0) & (world.blocks_at(cells + step) == 0)]
        assert len(free) > 1000
        assert not any(oracle.crosses(each, (free + 0.5) * SIZES, step * SIZES).any() for each in triangles)


@pytest.mark.parametrize("seed", range(12))
def test_points_on_faces_lie_in_solid_voxels_whichever_axis_is_up_and_however_far_off(seed):
    rng = np.random.default_rng(seed)
    triangles = rng.uniform(-3, 3, (30, 3, 3)) + rng.uniform(-1, 1, 3) * [1e7, 10, 1e9]
    world = baked(triangles, up="xyz"[seed % 3])
    points = oracle.points_on(triangles, 200, rng).reshape(-1, 3)
    cells = pickle.loads(pickle.dumps(world)).to_cells(points)
    assert (world.blocks_at(cells) > 0).mean() > 0.995  # The rest are within rounding of a border.
    assert abs(world.to_world(cells) - points).max() < 0.151


@pytest.mark.parametrize("seed", range(12))
def test_a_concave_polygon_covers_its_own_ground_alone(seed):
    rng = np.random.default_rng(seed)
    angles = (np.arange(count := 4 + 2 * seed) + rng.uniform(0, 0.8, count)) * 2 * np.pi / count
    outline = (np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(1, 9, (count, 1)))[:: (-1) ** seed]
    world = VoxelGrid.from_triangles(np.pad(outline, [(0, 0), (0, 1)]), [range(count)], cell_size=0.02)
    points = rng.uniform(-9, 9, (4000, 2))
    is_solid = world.blocks_at(world.to_cells(np.pad(points, [(0, 0), (0, 1)], constant_values=-0.01))) > 0
    is_inside = oracle.is_inside(outline, points)
    assert is_solid[is_inside].all()
    assert np.count_nonzero(is_solid & ~is_inside) < 40


def test_faces_of_mixed_lengths_and_ones_with_no_area_change_nothing():
    vertices, quads = indexed(FLOOR, box(2, 4, 2, 4, 0, 1))
    expected = solid_cells(VoxelGrid.from_triangles(vertices, quads, cell_size=0.5))
    vertices = [*vertices, (0, 0, 9), (5, 5, 9), (10, 10, 9), (1e6, 0, 0)]
    faces = [(0, 1, 2), *quads[1:].tolist(), (0, 2, 3, 3, 3), (28, 29, 30), (28, 28, 31), (31, 31, 31)]
    for given in (faces, iter(faces), np.array(faces, object)):
        assert solid_cells(VoxelGrid.from_triangles(vertices, given, cell_size=0.5)) == expected


@WINDINGS
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_a_door_on_the_borders_keeps_its_width_and_its_height(winding, precision):
    wall = box(6, 6.6, 0, 2.4, 0, 3), box(6, 6.6, 3.6, 6, 0, 3), box(6, 6.6, 2.4, 3.6, 2, 3)
    world = baked(np.concatenate([FLOOR, *wall])[:, ::winding].astype(precision))
    walkers = world.for_walkers(height=2)
    doorway = [cell for cell in walkers.open_cells.tolist() if cell[0] in (20, 21) and cell[2] < 15]
    assert sorted(y for x, y, _ in doorway if x == 20 and walkers.connected((x, y, 0), (0, 0, 0))) == [8, 9, 10, 11]
    assert walkers.to_world((0, 0, 0))[2] == 0
    assert walks(world, (1, 1, 0), (11, 1, 0), height=2, radius=0.45)
    assert not walks(world, (1, 1, 0), (11, 1, 0), height=2.1)


def test_a_floor_that_is_wound_against_the_rest_stays_where_it_is():
    walkers = baked(FLOOR[:, ::-1], sheet(0, 12, 0, 6, 4), sheet(0, 2, 0, 2, 8)[:, ::-1]).for_walkers()
    assert np.unique(walkers.to_world(walkers.open_cells)[:, 2]).tolist() == [0, 4, 8]


@pytest.mark.parametrize("seed", range(20))
def test_a_wall_with_no_thickness_stops_walkers(seed):
    ends = np.random.default_rng(seed).uniform(3, 9, 2) if seed else (6, 6)
    world = baked(FLOOR, fence((ends[0], 0), (ends[1], 6), 0, 2))
    assert not walks(world, (1, 3, 0), (11, 3, 0), radius=0, diagonal="cut")
    assert walks(world, (1, 3, 0), (1, 5, 0))


@pytest.mark.parametrize("seed", range(24))
def test_stairs_can_be_climbed_however_they_are_built_and_turned(seed):
    rng = np.random.default_rng(seed)
    tread, riser = (0.3, 0.2) if seed < 3 else rng.uniform((0.28, 0.12), (0.5, 0.2))
    parts = [sheet(0, 3, 0, 3, 0), sheet(3 + 10 * tread, 12, 0, 3, 10 * riser)]
    for step in range(10):
        x, z = 3 + step * tread, (step + 1) * riser
        if seed % 3 == 0:
            parts.append(box(x, x + tread, 0, 3, 0, z))
        else:  # Sheets, whose risers may stand a little proud
            parts += [sheet(x, x + tread, 0, 3, z), fence((x, 0), (x, 3), z - riser, z + 0.03 * (seed % 3 - 1))]
    quads, angle = np.concatenate(parts), rng.uniform(0, 7) * (seed >= 6)
    quads = np.where(rng.random((len(quads), 1, 1)) < 0.5, quads, quads[:, ::-1])
    turn = np.array([(np.cos(angle), np.sin(angle), 0), (-np.sin(angle), np.cos(angle), 0), (0, 0, 1)])
    world, ends = baked(quads @ turn, cell_size=0.15, cell_height=0.05), [(1, 1.5, 0), (11, 1.5, 10 * riser)] @ turn
    assert walks(world, *ends, climb=0.35, drop=0.35)
    assert not walks(world, *ends, climb=0.05)


def test_a_walkers_climb_decides_whether_it_gets_over_a_thin_kerb():
    world = baked(FLOOR, fence((6.1, 0), (6.1, 6), 0, 0.4))
    assert walks(world, (1, 3, 0), (11, 3, 0), climb=0.4)
    assert not walks(world, (1, 3, 0), (11, 3, 0), climb=0.2)


@pytest.mark.parametrize(("degrees", "most"), [(45, 45), (47, 45), (30, 29), (60, 61)])
def test_only_a_ramp_within_the_greatest_slope_can_be_climbed(degrees, most):
    rise = 6 * np.tan(np.radians(degrees))
    world = baked(sheet(0, 3, 0, 3, 0), sheet(3, 9, 0, 3, 0, rise), sheet(9, 12, 0, 3, rise), max_slope=most)
    assert walks(world, (1, 1, 0), (11, 1, rise), climb=0.8, drop=0.8) == (degrees <= most)
    assert walks(world, (1, 1, 0), (11, 1, rise), climb=0.8, drop=0.8, costs={2: 3})


@WINDINGS
def test_the_inside_of_a_closed_solid_is_cut_off(winding):
    world = baked(np.concatenate([FLOOR, box(4.1, 8.1, 1, 5, 0, 4)])[:, ::winding])
    assert not walks(world, (1, 3, 0), (6, 3, 0), radius=0, climb=1, drop=9)
    assert not Pathfinder(world).find(*world.to_cells([(1, 3, 1), (6, 3, 1)]))


def test_there_is_sky_for_giants_and_for_fliers():
    world = baked(FLOOR, fence((6, -1), (6, 7), 0, 5))
    assert walks(world, (1, 3, 0), (4, 3, 0), height=30)
    assert Pathfinder(world).find(*world.to_cells([(1, 3, 1), (11, 3, 1)]))


def test_a_baked_world_can_be_edited_and_pickled():
    world = baked(FLOOR, fence((6.1, 0), (6.1, 6), 0, 3))
    walkers = world.for_walkers(height=1.8)
    assert not walkers.connected((2, 2, 0), (30, 2, 0))
    world.set_region((20, 5, 0), np.zeros((9, 2, 1)))
    twin, twins_walkers = pickle.loads(pickle.dumps((world, walkers)))
    assert solid_cells(twin) == solid_cells(world)
    assert walkers.connected((2, 2, 0), (30, 2, 0))
    assert np.array_equal(twins_walkers.open_cells, walkers.open_cells)
    twin.set_block([(20, 5, 4), (20, 6, 4)], 2)
    assert not twins_walkers.connected((2, 2, 0), (30, 2, 0))


def agreement(level):
    walkers = models.walkers_on(level.bake())
    return np.mean(walkers.connected(*level.ends_on(walkers)) != np.isinf(level.lengths))


@pytest.mark.parametrize("degrees", [0, 27, 45, 200])
def test_stairs_a_bridge_and_a_ramp_join_the_storeys_of_a_level(degrees):
    assert agreement(models.courtyard(degrees=degrees)) == 1


def test_there_is_a_route_where_detour_finds_one(data_dir):
    assert [agreement(level) >= 0.98 for level in models.samples(Catalog(data_dir))] == [True, True]


def test_hundreds_of_ledges_in_one_tile_lead_only_downward():
    y, x = np.indices((16, 16))
    world = baked(
        *(sheet(a, a + 1, b, b + 1, a + b) for a, b in zip(x.flat, y.flat, strict=True)), cell_size=1, cell_height=1
    )
    cells = np.column_stack([x.flat, y.flat, (x + y).flat])
    is_below = ((x <= 9) & (y <= 12)).ravel()
    assert np.array_equal(world.for_walkers(climb=0, drop=1).connected((9, 12, 21), cells), is_below)
