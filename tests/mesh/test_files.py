"""Meshes from map files, in the library and in the command."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image

from engine.pathing import MapFormatError, Pathfinder, load_map, load_mesh
from engine.pathing._cli import picture

from ..cli.conftest import fringe  # noqa: F401
from ..formats.conftest import save  # noqa: F401
from ..formats.samples import ROS, tile_layer, tileset, tmx
from ..formats.test_tiled_shapes import TREES, objects

# ruff: noqa: F811


def area_of(mesh):
    return shapely.area(shapely.polygons(mesh.triangles)).sum()


def check_against_the_grid(file, **options):
    """For a map of whole tiles: a point is on the mesh just if its cell is open."""
    grid, mesh = load_map(file, **options), load_mesh(file, **options)
    points = grid.to_world(np.random.default_rng(0).uniform(-1.5, (grid.width + 1, grid.height + 1), (3000, 2)))
    x, y = (grid.to_cells(points) + 3).T
    assert mesh.contains(points).tolist() == np.pad(np.isfinite(grid.costs), 3)[y, x].tolist()


@pytest.mark.parametrize(
    "shape",
    [
        {"tileheight": 24},
        {"orientation": "isometric", "tilewidth": 32},
        *(
            {"orientation": "hexagonal", "staggeraxis": axis, "staggerindex": index, "hexsidelength": side}
            for axis in "xy"
            for index in ("odd", "even")
            for side in (0, 6, 16)
        ),
    ],
)
def test_tiles_keep_their_shape_and_place(save, shape):
    ids = np.random.default_rng(2).choice([1, 1, 2], (7, 9))
    check_against_the_grid(save("a.tmx", tmx(tile_layer(ids.tolist()), width=9, height=7, **shape)))


@pytest.mark.parametrize("options", [{}, {"layout": "even-q"}])
def test_a_turned_robot_map_and_a_sketch(save, tmp_path, options):
    Image.fromarray(np.uint8(np.random.default_rng(0).random((9, 12)) > 0.3) * 255).save(tmp_path / "map.pgm")
    check_against_the_grid(save("map.yaml", ROS.replace("2.0, 0]", "2.0, 0.6]")), **options)
    check_against_the_grid(save("a.txt", ".#.\nT3.\n"), costs={"T": 1, "3": 0}, **options)


@pytest.mark.parametrize(
    ("body", "taken"),
    [
        ('<object x="14" y="3" width="4.5" height="20"/>', 90),
        ('<object x="32" y="8" width="10" height="5" rotation="30"/>', 50),
        ('<object x="-1e9" y="32" width="2e9" height="1e9"/>', 64 * 16),
        ('<object x="12" y="12" width="24" height="12"><ellipse/></object>', math.pi * 72),
        ('<object x="1" y="1"><polygon points="0,0 30,0 0,21"/></object>', 315),
        ('<object gid="1" x="10" y="40" width="7" height="30"/>', 210),
    ],
)
def test_objects_are_taken_as_drawn(save, body, taken):
    assert 64 * 48 - area_of(load_mesh(save("a.tmx", objects(body)))) == pytest.approx(taken, rel=2e-3)


@pytest.mark.parametrize(
    "body",
    [
        '<object x="20" y="-5"><polyline points="0,0 0,20 0,29"/></object>',
        '<object x="20" y="-5"><polygon points="0,0 0,29"/></object>',
        '<object x="20" y="-5" height="29"/>',
    ],
)
def test_a_line_is_a_thin_wall(save, body):
    assert Pathfinder(load_mesh(save("a.tmx", objects(body)))).find((13, 0), (27, 0)).cost == pytest.approx(50)


@pytest.mark.parametrize(("gid", "trunk"), [(1, (5, 18, 17, 32)), (1 | 1 << 31, (21, 18, 33, 32))])
def test_collision_shapes_follow_flips_and_offsets(save, gid, trunk):
    mesh = load_mesh(save("a.tmx", tmx(tile_layer([[0, 0, 0], [gid, 0, 0]], offsetx=3), TREES)))
    assert (shapely.box(0, 0, 48, 32) - shapely.union_all(shapely.polygons(mesh.triangles))).equals(shapely.box(*trunk))


def test_half_tiles_join_into_one_wall(save):
    half = tileset('<tile id="0"><objectgroup><object x="8" width="8" height="16"/></objectgroup></tile>')
    mesh = load_mesh(save("a.tmx", tmx(tile_layer([[0, 1, 0], [0, 1, 0]]), half)), radius=2)
    assert mesh.connected((2, 2), [(22, 30), (34, 2)]).tolist() == [True, False]


def test_a_fault_names_the_file_and_object_or_the_option(save):
    file = save("a.tmx", objects('<object id="7" x="10" y="10"><polygon points="0,0 4,2 4,0 0,2"/></object>'))
    with pytest.raises(MapFormatError, match=r"a\.tmx: object 7 in layer 'Walls' crosses itself at \(12, 11\)"):
        load_mesh(file)
    for options, error, cause in [
        ({"wrap": "x"}, ValueError, "^`wrap` does not apply to a mesh"),
        ({"radius": -1}, ValueError, "^radius must be"),
        ({"threshold": 1}, ValueError, "^`threshold` does not apply to a.tmx"),
        ({"raduis": 1}, TypeError, "unexpected keyword argument 'raduis'"),
    ]:
        with pytest.raises(error, match=cause):
            load_mesh(file, **options)


def test_real_maps_keep_every_open_cell(data_dir):
    files = [file for kind in ("*.tmx", "*.tmj", "*.ldtk", "*.yaml") for file in data_dir.rglob(kind)]
    assert len(files) >= 20
    for file in files:
        options = {}
        try:
            grid = load_map(file)
        except MapFormatError:  # It needs a choice to be made, and must load once it is.
            options = {"world": 0, "level": 0, "layer": 0} if file.suffix == ".ldtk" else {"wall_layers": []}
            grid = load_map(file, **options)
        centres = grid.to_world(np.argwhere(np.isfinite(grid.costs))[:, ::-1])
        assert load_mesh(file, **options).contains(centres).all(), file


def test_the_command_finds_a_path_between_points(fringe):
    done = fringe("path level.txt 0.25,0 2.75,0 --mesh")
    assert (done.status, done.out) == (0, "FOUND: cost 3.5, 4 points\n0.25,0 1,1 2,1 2.75,0\n")
    result = json.loads(fringe("path level.txt .5,5e-1 2.5,0.5 --radius 0.25 --json").out)
    assert result["points"][0] == [0.5, 0.5] and max(y for _, y in result["points"]) == 1.25
    assert [(done := fringe("path level.txt -0.5,0 1,1 --mesh")).status, done.out] == [1, "START_BLOCKED\n"]
    assert fringe("path level.txt 0,0 2,0 --me cells").status == 0


def test_the_command_describes_a_mesh(fringe):
    facts = json.loads(fringe("info level.txt --mesh --json").out)
    assert (facts["bounds"], facts["area"], facts["corners"], facts["largest_regions"]) == ([0, 0, 5, 2], 7, 2, [5, 2])
    assert "regions  2 (areas: 5, 2)" in fringe("info level.txt --mesh").out
    assert "bounds   none" in fringe("info level.txt --radius 9").out


def test_the_picture_of_a_mesh(fringe):
    assert fringe("path level.txt 0.5,0.5 2.5,0.5 --mesh --picture out.png").status == 0
    with Image.open("out.png") as image:
        places = np.multiply([(0.5, 0.5), (2.5, 0.5), (1.5, 0.5), (1.5, 1), (4.2, 0.9)], 1024 / 5) + 8
        colours = [image.getpixel(place) for place in places.round().astype(int).tolist()]
    assert colours == [picture.START, picture.GOAL, picture.WALL, picture.ROUTE, picture.CHEAP]


@pytest.mark.parametrize(
    "words",
    ["info level.txt", "info level.txt --mesh", "info level.txt --radius 9", "path level.txt 1e14,0 1,1 --radius 9"],
)
def test_everything_has_a_picture(fringe, words):
    assert fringe(f"{words} --picture out.png").status in (0, 1)
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("0,0 a,1 --mesh", "a point is two numbers"),
        ("0,0 1e999,1 --mesh", "goal must be finite"),
        ("0,0 1,1 --radius nan", "radius must be"),
        ("0,0 1,1 --mesh --diagonal never", "--diagonal does not apply to a mesh"),
        ("0,0 1,1 --mesh --method cells", "--method cells does not apply"),
    ],
)
def test_the_command_names_bad_input(fringe, words, cause):
    done = fringe(f"path level.txt {words}")
    assert done.status == 2 and cause in done.err
