"""Files that are easily misread: each is read as its editor shows it, or a warning names the choice."""

import json
import warnings
from pathlib import Path

import numpy as np
import pytest

from engine.pathing import Grid, MapFormatError, MapWarning, Pathfinder, load_map, load_mesh, load_scenarios

from .samples import int_grid, ldtk, level, sketch, tile_layer, tileset, tmx

CASES = Path(__file__).with_name("cases")
SOLID = '<tile id="0"><objectgroup><object x="0" y="0" width="16" height="16"/></objectgroup></tile>'
LEFT, RIGHT = [[1, 0, 0], [0, 0, 0]], [[0, 0, 1], [0, 0, 0]]


def read(file, **options):
    """The sketch, and the warnings as one string."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        grid = load_map(file, **options)
    assert all(each.category is MapWarning and each.filename == __file__ for each in caught)
    return sketch(grid), " ".join(str(each.message) for each in caught)


@pytest.mark.parametrize(
    ("name", "options", "cells", "warning"),
    [
        ("coin_is_wall.tmx", {}, "...../...../#####", "collision shapes in 'Coins'"),
        ("coin_is_wall.tmx", {"wall_shapes": False}, "...../...../#####", ""),
        (
            "shapes_off.tmx",
            {},
            "#..../...../...../...../.....",
            "shapes in 'Ground'; say whether they count with `wall_",
        ),
        ("shapes_off.tmx", {"wall_shapes": True}, "#.#../..#../..#../..#../..#..", ""),
        ("walls2.tmx", {}, "#..../...../..#../...../.....", "not 'Collision_Top'; name the layers of walls with"),
        ("walls2.tmx", {"wall_layers": "Walls"}, "#..../...../...../...../.....", ""),
        ("rendersize.tmx", {}, "...../...../...../...../#....", ""),
        ("fillmode.tmx", {}, "...../...../..#../...../.....", ""),
        ("tileoffset.tmx", {}, "...../..#../...../...../.....", ""),
        ("tileoffset.tmx", {"wall_layers": "Ground"}, "...../..#../...../...../.....", ""),
        ("classprop_true.tmx", {}, "#.#", ""),
        ("classprop_true.tmx", {"wall_property": "collision.solid"}, "..#", ""),
        ("classprop_false.tmj", {}, "#..", ""),
        ("shape_template.tmx", {}, "#..../...../..#../...../.....", ""),
        ("template_override.tmx", {}, "#..../#..../#..../#..../#####", ""),
        ("infinite_objects.tmx", {}, "#.......#/...#....#/........#/........#", ""),
        ("floor.ldtk", {}, "####/####", "1 ('walls'), 2 ('floor'); give any that can be walked on a cost with `costs`"),
        ("floor.ldtk", {"costs": {"floor": 1}}, "#..#/#..#", ""),
        ("tiled_export.csv", {"empty": -1}, "####/#..#/####", ""),
        ("tiled_export.csv", {"empty": "-1", "costs": {5: 3}}, "3333/3..3/3333", ""),
        ("ldtk_simple_export.csv", {"empty": 0}, "####/#..#/####", ""),
        ("ldtk_simple_export.csv", {"empty": -1}, "####/####/####", "check `empty`"),
        ("free0.yaml", {}, "..#", ""),
        ("scale.yaml", {}, ".568" + "100", ""),
        ("colour.yaml", {}, ".##", ""),
        ("unknown.yaml", {}, ".../...", "grey 205"),
        ("unknown.yaml", {"costs": {205: 0}}, ".#./...", ""),
        ("blight.map", {}, "...", ""),
        ("lower.map", {}, ".#.", ""),
        ("lower.map", {"costs": {"T": 4}}, ".4.", ""),
        ("corner.map", {}, ".#.", ""),
        ("deep_0_to_255.png", {}, ".#..", ""),
        ("depth_joined.ldtk", {"level": "all", "depth": 0}, "#.", ""),
        ("depth_stacked.ldtk", {"level": "all", "depth": 0}, "#.", ""),
        ("depth_stacked.ldtk", {"depth": -1}, ".#", ""),
    ],
)
def test_cases(name, options, cells, warning):
    found, said = read(CASES / name, **options)
    assert found == cells and warning in said and bool(said) == bool(warning)


@pytest.mark.parametrize("name", ["depth_joined.ldtk", "depth_stacked.ldtk"])
def test_a_world_of_several_depths_needs_one_to_be_chosen(name):
    with pytest.raises(MapFormatError, match="choose one with `depth`: -1, 0"):
        load_map(CASES / name, level="all")
    with pytest.raises(MapFormatError, match="no level at depth 3; the depths are -1, 0"):
        load_map(CASES / name, level="all", depth=3)


def test_with_y_up_a_world_is_measured_from_its_bottom():
    assert load_map(CASES / "lower_world.ldtk", level="all").to_world((0, 0), y_up=True).tolist() == [8, 24]


def test_a_map_with_heights_is_not_read_as_flat(save):
    with pytest.raises(MapFormatError, match="heights and cliffs"):
        load_map(save("a.map", "type octile-corner\nheight 2\nwidth 2\nmap\n22\n29\n..\n..\n"))


def test_scenarios_of_version_0(save):
    for file in (CASES / "v0.scen", save("a.scen", "version 0\n0 my old map.map 0 0 2 0 2\n")):
        rows = load_scenarios(file)
        assert (rows.starts.tolist(), rows.goals.tolist(), rows.lengths.tolist()) == ([[0, 0]], [[2, 0]], [2])


@pytest.mark.parametrize(
    ("first", "second", "cells", "warning"),
    [
        ("walls_03", "Wall (2)", "#.#/...", ""),
        ("Obstacles", "Blocked2", "#.#/...", ""),
        ("Walls", "Obstacles", "#../...", "'Obstacles'"),
        ("Walls", "CastleWalls", "#../...", "'CastleWalls'"),
        ("Walls", "Wallpaper", "#../...", ""),
    ],
)
def test_names_of_layers(save, first, second, cells, warning):
    found, said = read(save("a.tmx", tmx(tile_layer(LEFT, first) + tile_layer(RIGHT, second))))
    assert found == cells and warning in said and bool(said) == bool(warning)


@pytest.mark.parametrize(
    ("thing", "warning"),
    [
        ('<object type="Low Wall" x="32" width="9" height="9"/>', "'low wall'"),
        (
            '<object x="32" width="9" height="9"><properties><property name="a_wall" value="1"/></properties></object>',
            "'a_wall'",
        ),
    ],
)
def test_classes_and_properties_that_sound_like_walls(save, thing, warning):
    found, said = read(
        save("a.tmx", tmx(tile_layer(LEFT, "Walls") + f'<objectgroup name="Things">{thing}</objectgroup>'))
    )
    assert found == "#../..." and warning in said


def test_a_picture_that_keeps_its_aspect_in_a_cell(save):
    tiles = tileset(SOLID, tileheight=32, tilerendersize="grid", fillmode="preserve-aspect-fit")
    mesh = load_mesh(save("a.tmx", tmx(tile_layer([[0, 0, 0], [0, 1, 0]]), tiles)))
    assert mesh.contains([(19, 20), (21, 20), (27, 23), (29, 20), (24, 25)]).tolist() == [1, 0, 0, 1, 1]


def test_an_infinite_map_grows_only_for_objects_that_count(save):
    things = '<objectgroup name="Camera"><object x="-99" width="500" height="500"/></objectgroup>'
    walls = '<objectgroup name="Walls"><object x="32" y="-16" width="16" height="32"/></objectgroup>'
    grid = load_map(save("a.tmx", tmx(things + walls, infinite=1)))
    assert (sketch(grid), grid.origin) == ("..#/..#/...", (0, -16))


@pytest.mark.parametrize("axis", "xy")
@pytest.mark.parametrize("index", ["odd", "even"])
def test_staggered_tiles_lie_where_the_editor_draws_them(save, axis, index):
    ids = (np.random.default_rng(0).random((6, 5)) < 0.3).astype(int)
    options = {"width": 5, "height": 6, "tilewidth": 64, "tileheight": 32, "staggeraxis": axis, "staggerindex": index}
    grid = load_map(file := save("a.tmx", tmx(tile_layer(ids, "Walls"), orientation="staggered", **options)))
    y, x = np.indices(ids.shape).reshape(2, -1)
    pushed = ((y if axis == "y" else x) % 2 == (index == "odd")) / 2
    centres = np.column_stack([x + pushed, y / 2] if axis == "y" else [x / 2, y + pushed]) * (64, 32) + np.array(
        [32, 16]
    )
    cells = grid.to_cells(centres)
    assert type(grid) is Grid and grid.to_world(cells) == pytest.approx(centres)
    assert np.isinf(grid.costs[cells[:, 1], cells[:, 0]]).tolist() == ids.ravel().tolist()
    assert np.isfinite(grid.costs).sum() == (ids == 0).sum()
    assert (load_mesh(file).contains(centres) == (ids.ravel() == 0)).all()
    assert grid.to_world(cells, y_up=True)[:, 1] == pytest.approx(centres[:, 1].max() + 16 - centres[:, 1])


def world(save, places, layout="Free", names=("A", "B")):
    project = json.loads(ldtk(*(level(name, int_grid([[0, 0], [0, 1]])) for name in names)))
    for node, (x, y) in zip(project["levels"], places, strict=True):
        tile = node["layerInstances"][0]["__gridSize"]
        node |= {"worldX": x * tile, "worldY": y * tile, "pxWid": 2 * tile, "pxHei": 2 * tile}
    return save("a.ldtk", json.dumps(project | {"worldLayout": layout}))


@pytest.mark.parametrize(
    ("layout", "cells"),
    [("GridVania", "###../..#.#/.####"), ("LinearHorizontal", "..../.#.#"), ("LinearVertical", "../.#/../.#")],
)
def test_a_whole_world(save, layout, cells):
    assert read(world(save, [(-1, 5), (2, 4)], layout), level="all", costs={"rock": 0}) == (cells, "")


def test_a_world_keeps_its_coordinates_and_a_level_called_all_wins(save):
    first = load_map(file := world(save, [(-1, 5), (2, 4)]), level="A")
    assert load_map(file, level="all").origin == pytest.approx(first.origin + np.multiply(first.tile_size, (-1, 4)))
    assert read(world(save, [(0, 0), (2, 0)], names=("A", "All")), level="all")[0] == "../.#"


@pytest.mark.parametrize(("place", "cause"), [((1, 1), "overlap"), ((2.5, 0), "line up"), ((1e9, 0), "too big")])
def test_levels_that_cannot_share_a_grid(save, place, cause):
    with pytest.raises(MapFormatError, match=cause):
        load_map(world(save, [(0, 0), place]), level="all")


@pytest.mark.parametrize(
    ("text", "empty", "cells"),
    [
        ("0,1,2,3\n-1,-1,-1,9\n", -1, "####/...#"),
        ("rock,tree\n-1,-2147483647\n", -1, "##/.#"),
        (",7\n7,\n", "", ".#/#."),
    ],
)
def test_an_export_has_no_header_and_may_name_its_tiles(save, text, empty, cells):
    assert read(save("a.csv", text), empty=empty) == (cells, "")


@pytest.mark.parametrize("name", ["level_1", "map2_level_1", "map_with_ladders"])
def test_arcades_platforms_are_the_walls(data_dir, name):
    file = data_dir / f"tiled/arcade_platformer/{name}.json"
    assert read(file)[0] == read(file, wall_layers="Platforms")[0]


def test_real_worlds(data_dir):
    grid = load_map(data_dir / "ldtk/Typical_TopDown_example.ldtk", level="all")
    assert (grid.width, grid.height) == (64, 16) and Pathfinder(grid).reachable(grid.nearest_open((8, 8)), 999)
    grid = load_map(next(data_dir.glob("tiled/staggered_infinite/*.tmx")), wall_layers=[])
    assert grid.tile_size == (64, 32) and np.isfinite(grid.costs).sum() % 256 == 0
