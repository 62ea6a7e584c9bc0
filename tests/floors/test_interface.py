"""What users see of `Floors`: its tables, its placement, its files and its errors."""

import copy
import math
import pickle
from pathlib import Path

import numpy as np
import pytest

from engine.pathing import Floors, FlowField, Grid, MapFormatError, Pathfinder, load_map, load_mesh

from ..formats.samples import int_grid, ldtk, level
from ..memory import traced
from ..worlds import reloaded, same
from .towers import Tower

INF = math.inf


@pytest.mark.parametrize("wrap", [None, "y"])
def test_costs_and_kinds_are_read_only_views_that_show_edits(wrap):
    floors = Floors.from_walls([[[0, 1, 0]], [[0, 0, 0]]], kinds=[[[1, 2, 3]], [[4, 5, 6]]], wrap=wrap)
    costs, kinds = floors.costs, floors.kinds
    floors.set_cost((0, 0, 1), 4)
    floors.set_region((2, 0, 0), [[[7]], [[0]]], kinds=[[[8]], [[9]]])
    floors.set_region((1, 0, 1), [[2]], kinds=[[0]])
    assert (costs.tolist(), kinds.tolist()) == ([[[1, INF, 7]], [[4, 2, INF]]], [[[1, 2, 8]], [[4, 0, 9]]])
    assert (floors.width, floors.height, floors.depth) == (3, 1, 2) and repr(floors).startswith("<Floors 3x1x2, ")
    for view in (costs, kinds, FlowField(floors, (0, 0, 0)).costs):
        with pytest.raises(ValueError, match="WRITEABLE"):
            view.flags.writeable = True


@pytest.mark.parametrize("isometric", [False, True])
def test_each_floor_is_placed_as_a_grid_is_and_z_is_kept(isometric):
    floors, grid, cells = Floors(np.ones((3, 4, 5))), Grid(np.ones((4, 5))), np.array([(0, 0, 2), (4, 3, 1), (1, 2, 0)])
    for each in (floors, grid):
        each.set_placement((16, 8), (3, -5), y_up=True, isometric=isometric)
    for y_up in (None, False):
        points = floors.to_world(cells, y_up=y_up)
        assert np.array_equal(points, np.column_stack([grid.to_world(cells[:, :2], y_up=y_up), cells[:, 2]]))
        assert np.array_equal(floors.to_cells(points, y_up=y_up), cells)
    assert np.allclose(floors.to_cells(floors.to_world((0.25, 1, 1.5)), fractional=True), (0.25, 1, 1.5))
    assert floors.to_cells((1e4, 0, 7), clip=True).tolist() == [*grid.to_cells((1e4, 0), clip=True), 2]
    assert floors.for_size(2).to_world([]).shape == (0, 3) and reloaded(floors).tile_size == (16, 8)


@pytest.mark.parametrize("clone", [reloaded, copy.deepcopy])
@pytest.mark.parametrize("seed", range(6))
def test_a_clone_gives_the_same_paths_and_then_goes_its_own_way(clone, seed):
    tower = Tower(seed, (None, "y", "x")[seed % 3], (3, 12, 14))
    tower.floors.prepare(hierarchy=seed % 2 == 0)
    for _ in range(8):
        tower.edit()
    original, tower.floors, before = tower.floors, clone(tower.floors), tower.costs.copy()
    ends = tower.cells(20), tower.cells(20)
    assert all(map(same, *(Pathfinder(each).find_many(*ends) for each in (original, tower.floors))))
    for start, goal in zip(*ends, strict=True):
        tower.edit()
        tower.oracle().check(Pathfinder(tower.floors).find(start, goal), start, goal)
    assert np.array_equal(original.costs, before)


def test_floors_that_the_first_release_of_them_saved_open():
    sample = Path(__file__).parents[1] / "release/samples/floors-v5.pickle"
    floors, costed, sized, path, crowd, agents = pickle.loads(sample.read_bytes())
    assert floors.costs.tolist() == [[[1, 1, 2], [1, 1, 1]], [[1, 1, INF], [1, 1, 1]]] and floors.kinds[1, 1, 2] == 3
    assert (floors.links, floors.edges) == ((((0, 0, 0), (0, 0, 1), 2),), (((0, 1, 1), (1, 1, 1), 0.5),))
    assert costed is floors.for_costs({3: 2}) and sized is floors.for_size(2) and floors.tile_size == (16, 16)
    assert same(path, Pathfinder(floors).find((1, 0, 0), (0, 1, 1))) and path.costs.tolist() == [0, 1, 3, 4]
    for _ in range(6):
        crowd.step()
        agents.step(1)
    assert crowd.cells.tolist() == [[0, 1, 1]] and np.allclose(agents.positions, [(0, 1, 1)])


def world(tmp_path, *levels):
    """A project whose levels are each a name, rows of values, a position in tiles and a depth."""
    nodes = [
        level(name, int_grid(rows)) | {"worldX": 8 * x, "worldY": 8 * y, "worldDepth": depth}
        for name, rows, (x, y), depth in levels
    ]
    (file := tmp_path / "world.ldtk").write_text(ldtk(*nodes))
    return file


def test_an_ldtk_world_has_a_floor_for_each_depth_from_the_lowest(tmp_path):
    levels = ("Hall", [[0, 1]], (0, 0), 0), ("Yard", [[2]], (2, 1), 0), ("Pit", [[0], [2]], (1, 0), -2)
    floors = load_map(world(tmp_path, *levels), depth="all", costs={"water": 3}, diagonal="never")
    assert type(floors) is Floors and floors.diagonal == "never"
    assert np.where(floors.costs < INF, floors.costs, 0).tolist() == [
        [[0, 1, 0], [0, 3, 0]],
        [[0, 0, 0], [0, 0, 0]],
        [[1, 0, 0], [0, 0, 3]],
    ]
    assert np.argwhere(floors.kinds == 2).tolist() == [[0, 1, 1], [2, 1, 2]]
    assert floors.to_world((2, 1, 2)).tolist() == [20, 12, 2]


@pytest.mark.filterwarnings("ignore::engine.pathing.MapWarning")
def test_a_real_world_of_one_depth_is_one_floor(data_dir):
    file = data_dir / "ldtk/Typical_TopDown_example.ldtk"
    floors, grid = load_map(file, depth="all", level="all"), load_map(file, level="all")
    assert np.array_equal(floors.costs, [grid.costs]) and floors.origin == grid.origin


@pytest.mark.parametrize(
    ("depth", "load", "options", "error", "words"),
    [
        (0, load_map, {}, MapFormatError, "the levels 'A' and 'B' overlap"),
        (10**9, load_map, {}, MapFormatError, "a 1x1x1000000001 map is too big"),
        (1, load_map, {"level": "A"}, ValueError, "`level` cannot be 'A'"),
        (1, load_map, {"layout": "odd-r"}, ValueError, "floors have square cells"),
        (1, load_map, {"wrap": "xy"}, ValueError, "not in both"),
        (1, load_map, {"depth": "every"}, TypeError, "an integer or 'all'"),
        (1, load_mesh, {}, ValueError, "a mesh is flat"),
    ],
)
def test_a_world_that_is_no_stack_is_refused(tmp_path, depth, load, options, error, words):
    file = world(tmp_path, ("A", [[0]], (0, 0), 0), ("B", [[0]], (0, 0), depth))
    with pytest.raises(error, match=words):
        load(file, **{"depth": "all"} | options)


@pytest.mark.parametrize(
    ("costs", "wrap"),
    [
        (np.broadcast_to(1.0, (64, 512, 512)), None),
        (np.broadcast_to(True, (2, 2, 16_383)), "y"),
        ([np.broadcast_to(1, (4000, 4000))] * 5, None),
        ([[[1] * 100] * 100] * 400, "x"),
    ],
)
def test_a_stack_that_is_too_big_is_refused_before_it_is_copied(costs, wrap):
    with traced() as memory:
        with pytest.raises(ValueError, match=r"too big; .* 32,767 a side and 67,108,864 in all"):
            Floors(costs, wrap=wrap)
        assert memory.peak() < 200_000


def test_the_tallest_stack_works():
    floors, z = Floors(np.ones((16_383, 1, 2))), np.arange(16_382)
    floors.add_link(np.column_stack([z % 2, 0 * z, z]), np.column_stack([z % 2, 0 * z, z + 1]), 1)
    path = Pathfinder(floors).find((0, 0, 0), (0, 0, 16_382))
    assert (path.cost, path[-3]) == (2 * 16_382, (1, 0, 16_381))


def find(floors, **options):
    return Pathfinder(floors).find((0, 0, 0), (1, 1, 1), **options)


@pytest.mark.parametrize(
    ("misuse", "error", "words"),
    [
        (lambda _: Floors(np.ones((3, 3))), ValueError, r"indexed \[z, y, x\], but its shape is \(3, 3\)"),
        (lambda _: Floors([np.ones((2, 2)), np.ones((2, 3))]), ValueError, "floors of one size"),
        (lambda _: Floors(3), TypeError, "must be a 3-D array"),
        (lambda _: Floors(np.ones((0, 2, 3))), ValueError, "at least one cell, but this one is 3x2x0"),
        (lambda _: Floors([[[1, 1]], [[1e9, 1]]]), ValueError, r"cell \(0, 0, 1\) costs"),
        (lambda _: Floors([[[math.nan]]]), ValueError, "NaN"),
        (lambda _: Floors([[[1]]], wrap="xy"), ValueError, "not in both"),
        (lambda f: Floors(f.costs, kinds=f.kinds.T), ValueError, r"it must be indexed \[z, y, x\]"),
        (lambda f: f.set_cost((1, 1), 2), ValueError, r"must be an \(x, y, z\) cell, not \(1, 1\)"),
        (lambda f: f.set_cost((1, 3, 0), 2), ValueError, r"\(1, 3, 0\) is outside the 4x3x2 map"),
        (lambda f: f.set_cost((1, 1, 0.0), 2), TypeError, "three integers"),
        (lambda f: f.set_cost([(0, 0, 0), (1, 3, 0)], 2), ValueError, r"cell\[1\] \(1, 3, 0\) is outside"),
        (lambda f: f.set_cost(np.array([(0, 0, 2**32)]), 2), ValueError, "is outside"),
        (lambda f: f.set_cost(np.ones((2, 2), int), 2), ValueError, r"an \(n, 3\) array of integers"),
        (lambda f: f.set_cost(np.ones((3, 4), bool), 2), ValueError, "must have the map's shape"),
        (lambda f: f.set_region((0, 2, 0), np.ones((3, 1))), ValueError, r"1x3x1 region at \(0, 2, 0\) does not fit"),
        (lambda f: f.set_region((0, 0, 1), np.full((2, 1, 1), 2)), ValueError, "does not fit on the 4x3x2 map"),
        (lambda f: f.set_region((0, 0, 0), [[[2]], [[1e9]]]), ValueError, "a cost must be"),
        (lambda f: f.set_region((0, 0, 0), [[2]], kinds=300), ValueError, "255"),
        (lambda f: f.set_edge((0, 2, 0), (0, 0, 1), 1), ValueError, r"\(0, 2, 0\) and \(0, 0, 1\) are not neighbours"),
        (lambda f: f.remove_link((0, 0, 0), (0, 0, 1)), ValueError, r"no link from \(0, 0, 0\) to \(0, 0, 1\)"),
        (lambda f: f.for_size(2).set_region((0, 0, 0), [[1]]), TypeError, "read-only"),
        (lambda f: f.smooth([(0, 2, 0), (0, 0, 1)]), ValueError, r"breaks at \(0, 0, 1\)"),
        (lambda f: f.smooth(np.array([(0, 4, 0)], np.int32)), ValueError, "is outside"),
        (lambda f: f.to_world((1, 1)), ValueError, r"must be \(x, y, z\)"),
        (lambda f: find(f, extra=np.ones((3, 4))), ValueError, "must have the map's shape"),
        (lambda f: find(f, extra={(0, 3, 0): 1}), ValueError, "is outside"),
        (lambda f: find(f, blocked=np.ones((4, 3, 2), bool)), ValueError, r"it must be indexed \[z, y, x\]"),
        (lambda f: FlowField(f, (0, 0, 0), values=f.costs[0]), ValueError, "have the map's shape"),
        (lambda f: FlowField(f, (0, 0, 0)).directions((0, 2.6, 0)), ValueError, "outside the 4x3x2 map"),
        (lambda f: Pathfinder(f).handle(), TypeError, "two-dimensional grids only"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(misuse, error, words):
    floors = Floors(np.ones((2, 3, 4)))
    with pytest.raises(error, match=words):
        misuse(floors)
    assert floors.version == 0 and (floors.costs == 1).all()
