"""Meshes from map files, in the library and in the command."""

import json
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image

from engine.pathing import Grid, MapFormatError, NavMesh, Pathfinder, load_map, load_mesh
from engine.pathing._cli import picture
from engine.pathing._cli.mesh_flags import triangle_costs
from engine.pathing._maps.mesh.level_mesh import LevelMesh

from ..cli.conftest import fringe  # noqa: F401
from ..formats.conftest import save  # noqa: F401
from ..formats.samples import ROS, TILES, int_grid, ldtk, level, tile_layer, tileset, tmx
from ..formats.test_tiled_shapes import TREES, objects

# ruff: noqa: F811

SWAMP = Path(__file__).parents[1] / "formats" / "cases" / "swamp.tmx"


def area_of(mesh):
    return shapely.area(shapely.polygons(mesh.triangles)).sum()


def costs_at(mesh, points):
    """The cost of the ground at each point, or inf off the mesh."""
    tree, found = shapely.STRtree(shapely.polygons(mesh.triangles)), np.full(len(points), np.inf)
    point, triangle = tree.query(shapely.points(points), "intersects")
    found[point] = triangle_costs(mesh)[triangle]
    return found.tolist()


def priced(cost, shape="", **values):
    place = " ".join(f'{name}="{value}"' for name, value in values.items())
    return f'<object {place}><properties><property name="weight" value="{cost}"/></properties>{shape}</object>'


def check_against_the_grid(file, **options):
    """For a map of whole tiles: a point is on the mesh just if its cell is open, and costs the same."""
    grid, mesh = load_map(file, **options), load_mesh(file, **options)
    points = grid.to_world(np.random.default_rng(0).uniform(-1.5, (grid.width + 1, grid.height + 1), (3000, 2)))
    x, y = (grid.to_cells(points) + 3).T
    assert mesh.contains(points).tolist() == np.pad(np.isfinite(grid.costs), 3)[y, x].tolist()
    assert costs_at(mesh, points) == np.pad(grid.costs, 3, constant_values=np.inf)[y, x].tolist()


@pytest.mark.parametrize(
    "shape",
    [
        {"tileheight": 24},
        {"orientation": "isometric", "tilewidth": 32},
        {"orientation": "staggered", "tilewidth": 32, "staggeraxis": "y", "staggerindex": "odd"},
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
    ids = np.random.default_rng(3).choice([1, 2, 3, 3, 4], (7, 9))
    tiles = tileset(TILES.replace('name="collides" type="bool" value="false"', 'name="weight" value="0.5"'))
    file = save("b.tmx", tmx(tile_layer(ids.tolist()), tiles, width=9, height=7, **shape))
    check_against_the_grid(file, cost_property="weight")


@pytest.mark.parametrize("options", [{}, {"layout": "even-q"}])
def test_a_turned_robot_map_and_a_sketch(save, tmp_path, options):
    Image.fromarray(np.uint8(np.random.default_rng(0).random((9, 12)) > 0.3) * 255).save(tmp_path / "map.pgm")
    check_against_the_grid(save("map.yaml", ROS.replace("2.0, 0]", "2.0, 0.6]")), **options)
    check_against_the_grid(save("a.txt", ".#.\nT3.\n"), costs={"T": 1, "3": 0}, **options)
    Image.fromarray(np.random.default_rng(1).choice(np.uint8([0, 220, 240, 255]), (19, 22))).save(tmp_path / "map.pgm")
    check_against_the_grid(tmp_path / "map.yaml", costs={220: 4, 240: 0.5}, **options)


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


def test_a_swamp_costs_only_when_that_is_asked_for(save):
    assert Pathfinder(load_mesh(SWAMP, cost_property="cost")).find((8, 8), (56, 8)).cost == pytest.approx(176)
    assert Pathfinder(load_mesh(SWAMP, wall_layers=[])).find((8, 8), (56, 8)).cost == 48
    for file in (save("a.txt", ".5.\n"), save("a.csv", "1,5,1\n")):
        costs = [Pathfinder(load_mesh(file, costs=each)).find((0, 0.5), (3, 0.5)).cost for each in (None, {})]
        assert costs == pytest.approx([3, 7])


def test_ldtk_values_are_kinds(save):
    file = save("a.ldtk", ldtk(level("A", int_grid([[0, 2, 2, 0], [0, 1, 3, 0]]))))
    check_against_the_grid(file, costs={"Water": 1, 3: 2})
    mesh, points = load_mesh(file, costs={"Water": 1, 3: 2}), [(4, 4), (12, 4), (20, 12)]
    assert costs_at(mesh.for_costs({2: 0}), points) == [1, math.inf, 2]
    assert costs_at(mesh.for_costs({0: 0, 3: 4}), points) == [math.inf, 1, 8]


def test_objects_with_costs_are_taken_as_drawn_in_the_order_of_layers(save):
    swamp = priced(5, '<polygon points="0,0 48,0 0,30"/>', x=0, y=0) + priced(2, x=2, y=2, width=3, height=3)
    layers = [
        tile_layer([[3, 0, 0], [0, 0, 3]]),
        f"<objectgroup>{swamp}</objectgroup>",
        tile_layer([[0, 4, 0], [0, 0, 0]]),
        f"<objectgroup>{priced(7, x=20, y=-9, width=2, height=12)}</objectgroup>",
    ]
    tiles = tileset(TILES.replace('name="collides" type="bool" value="false"', 'name="weight" value="1"'))
    mesh = load_mesh(save("a.tmx", tmx("".join(layers), tiles)), cost_property="weight")
    expected = {(1, 1): 5, (3, 3): 2, (18, 2): 1, (21, 2): 7, (34, 8): 5, (34, 10): 1, (40, 24): 3, (8, 26): 1}
    assert costs_at(mesh, list(expected)) == list(expected.values())


def test_lines_and_costs_of_0_take_whole_cells(save):
    moat, bridge = priced(0, x=18, y=0, width=4, height=48), priced(2, x=10, y=20, width=30, height=4)
    track = priced(0.5, '<polyline points="0,0 0,20"/>', x=56, y=4)
    mesh = load_mesh(save("a.tmx", objects(moat + bridge + track, "Land")), cost_property="weight")
    expected = {(30, 8): math.inf, (30, 30): 2, (12, 22): 2, (12, 30): 1, (50, 30): 0.5, (50, 40): 1}
    assert costs_at(mesh, list(expected)) == list(expected.values())


def test_ground_beside_a_drawn_wall_keeps_its_cost(save):
    wall = '<objectgroup name="Walls"><object x="4" y="4" width="4" height="4"/></objectgroup>'
    mesh = load_mesh(save("a.tmx", tmx(tile_layer([[3, 0, 0], [0, 0, 0]]) + wall)), cost_property="weight")
    assert costs_at(mesh, [(2, 2), (6, 6), (20, 2)]) == [3, math.inf, 1]


def test_the_maps_of_a_world_keep_their_costs(save):
    for name, cost in (("a", 5), ("b", 6)):
        swamp = f"<objectgroup>{priced(cost, x=4, y=4, width=30, height=4)}</objectgroup>"
        save(f"{name}.tmx", tmx(swamp + tile_layer([[0, 3, 0], [0, 0, 0]])))
    maps = [{"fileName": "a.tmx", "x": 0, "y": 0}, {"fileName": "b.tmx", "x": 48, "y": 0}]
    mesh = load_mesh(save("a.world", json.dumps({"maps": maps})), cost_property="weight")
    assert costs_at(mesh, [(x, 6) for x in (2, 6, 20, 50, 54, 68, 81)]) == [1, 5, 3, 1, 6, 3, 6]


def test_a_bad_area_is_named(save):
    bow = priced(2, '<polygon points="0,0 4,2 4,0 0,2"/>', id=7, x=10, y=10)
    with pytest.raises(MapFormatError, match="object 7 in layer 'Land' crosses itself"):
        load_mesh(save("a.tmx", objects(bow, "Land")), cost_property="weight")


@pytest.mark.parametrize("seed", range(4))
def test_a_grid_gives_its_costs_and_kinds(seed):
    rng = np.random.default_rng(seed)
    grid = Grid(rng.choice([0, 1, 1, 1, 0.5, 3], (9, 13)), kinds=rng.choice([0, 0, 0, 255], (9, 13)))
    mesh, points = NavMesh.from_grid(grid, costs=True), rng.uniform(-0.5, (12.5, 8.5), (2000, 2))
    x, y = points.round().astype(int).T
    for factors in ({}, {255: 2}, {255: 0}, {0: 0}):
        assert costs_at(mesh.for_costs(factors), points) == grid.for_costs(factors).costs[y, x].tolist()
    assert set(costs_at(NavMesh.from_grid(grid), points)) == {1, math.inf}


def test_a_grid_gives_its_links_and_the_mesh_is_built_once(monkeypatch):
    grid, built, build = Grid([[1, 0, 4, 1]] * 2), [], LevelMesh._built
    grid.add_link((0, 0), (2, 0), 3, two_way=True, kind=5)
    grid.add_link([(0, 1), (3, 1)], [(3, 1), (0, 1)], 20)
    monkeypatch.setattr(LevelMesh, "_built", lambda self: built.append(self.level.base.floor.area) or build(self))
    mesh = NavMesh.from_grid(grid, radius=0.25, costs=True)
    assert [area for area in built if area] == [6] and NavMesh.from_grid(grid).links == ()
    for each in (mesh, pickle.loads(pickle.dumps(mesh)), NavMesh.from_grid(grid.for_costs({1: 2}), costs=True)):
        assert sorted(each.links) == sorted(grid.links)
        assert Pathfinder(each).find((0, 0), (3, 0)).cost == pytest.approx(5.5)
        assert Pathfinder(each.for_costs({5: 0})).find((0, 0), (3, 0)).cost == pytest.approx(22)
        each.remove_link([(0, 0), (0, 1)], [(2, 0), (3, 1)])
        assert each.links == (((3, 1), (0, 1), 20),)


def test_noisy_costs_are_refused(save):
    grid = Grid(np.random.default_rng(0).uniform(1, 2, (600, 600)))
    with pytest.raises(ValueError, match=r"costs of this map change too often .* 250,000 vertices"):
        NavMesh.from_grid(grid, costs=True)
    with pytest.raises(TypeError, match="costs"):
        NavMesh.from_grid(grid, costs={1: 2})
    assert len(NavMesh.from_grid(grid).triangles) == 2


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


def test_the_command_shows_the_costs_that_it_was_asked_for(fringe):
    assert fringe("path --mesh --cost-property cost", SWAMP, "8,8", "56,8").out.startswith("FOUND: cost 176, 4 points")
    assert "costs    1 (area 7)\n" in fringe("info level.txt --mesh").out
    assert "costs    1 (area 6), 3 (area 1)\n" in fringe("info level.txt --mesh --cost 1=1 --picture out.png").out
    assert json.loads(fringe("info level.txt --mesh --cost 3=9 --json").out)["cost_areas"] == [[1, 6], [9, 1]]
    with Image.open("out.png") as image:
        assert [image.getpixel((x, 340)) for x in (270, 870)] == [picture.DEAR, picture.CHEAP]


def test_a_batch_runs_between_points(fringe):
    Path("points.csv").write_text("sx,sy,gx,gy,cost\n8,8,56,8,176\n0.5,2,17.25,2,21.75\n-1,0,8,8,0\n")
    done = fringe("batch --mesh --cost-property cost --check --prepare --out out.csv", SWAMP, "points.csv")
    assert done.status == 0 and "3 of 3 lengths match" in done.out
    assert Path("out.csv").read_text().splitlines()[2] == "0.5,2.0,17.25,2.0,FOUND,21.75"
    done = fringe("batch --mesh --no-walls --check", SWAMP, "points.csv")
    assert done.status == 1 and "query 2, (0.5, 2) to (17.25, 2), costs 16.75" in done.out
    assert fringe("batch level.txt queries.csv --me cells").status == 0
    Path("far.csv").write_text("0,0,1,1\n0,1e99,1,1\n")
    for words, cause in [
        ("far.csv --mesh", "line 2: start_y must be a number within"),
        ("points.csv --radius 1 --hierarchy", "--hierarchy does not apply to a mesh"),
        ("points.csv --mesh --method cells", "--method cells does not apply to a mesh"),
    ]:
        assert (done := fringe(f"batch level.txt {words}")).status == 2 and cause in done.err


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
