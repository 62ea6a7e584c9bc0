"""The ways in which people mark walls in Tiled, and the option for each."""

import json

import numpy as np
import pytest

from engine.pathing import MapFormatError, Pathfinder, load_map, load_mesh

from .samples import tile_layer, tileset, tmx
from .test_readings import CASES, LEFT, RIGHT, SOLID, read
from .test_tiled_shapes import objects

BOTH = "#.#/..."
HEXAGONS = {"orientation": "hexagonal", "staggeraxis": "y", "staggerindex": "odd", "hexsidelength": 8}


def flagged(tile, name, value):
    return f'<tile id="{tile}"><properties><property name="{name}" type="bool" value="{value}"/></properties></tile>'


def things(name, *labels):
    """A layer of objects along the top row."""
    boxes = (f'<object {label} x="{16 * x}" width="16" height="16"/>' for x, label in enumerate(labels))
    return f'<objectgroup name="{name}">{"".join(boxes)}</objectgroup>'


@pytest.mark.parametrize(
    ("name", "options", "cells", "warning"),
    [
        ("art_walls_and_collisions.tmx", {}, "#...", "not 'Walls'"),
        ("art_walls_and_collisions.tmx", {"wall_layers": ["Walls", "Collisions"]}, "##..", ""),
        ("blocking_layers.tmx", {}, "#.##", ""),
        ("object_class_wall.tmx", {}, ".#..", ""),
        ("object_class_wall.tmx", {"wall_class": ["wall", "Coin"]}, ".#.#", ""),
        ("tile_class_wall.tmx", {}, "#.#.", ""),
        ("tile_class_wall.tmx", {"wall_class": "floor"}, ".#.#", ""),
        ("walkable_false.tmx", {}, "#.#.", ""),
        ("walkable_false.tmx", {"walkable_property": "Walkable"}, "#.#.", ""),
        ("spawn_in_obstacles.tmx", {}, ".#..", "called 'player'"),
        ("spawn_in_obstacles.tmx", {"wall_class": "wall"}, ".#..", ""),
        ("spawn_in_obstacles.tmx", {"wall_layers": "Obstacles"}, ".#.#", ""),
        ("missing_art_tileset.tmx", {}, "#...", "'flowers.tsx' is missing"),
        ("missing_art_tileset.tmx", {"wall_layers": "Collisions"}, "#...", ""),
        ("fence_on_grid_line.tmx", {}, ".../...", ""),
        ("fence_on_grid_line.tmx", {"fences": False}, ".../##.", ""),
        ("two_maps.world", {}, "#..#", ""),
    ],
)
def test_cases(name, options, cells, warning):
    found, said = read(CASES / name, **options)
    assert found == cells and warning in said and bool(said) == bool(warning)


@pytest.mark.parametrize(
    ("body", "tiles", "cells"),
    [
        (tile_layer(LEFT, "Walls") + tile_layer(RIGHT, "Trees Blocking 2"), "", BOTH),
        (tile_layer(LEFT, "Walls") + tile_layer(RIGHT, "Grass non-blocking"), "", "#../..."),
        (tile_layer(LEFT, "Rocks", **{"class": "Collision"}), "", "#../..."),
        (tile_layer(LEFT, "Walls") + tile_layer(np.zeros((2, 3), int), "Collisions"), "", "#../..."),
        (tile_layer(RIGHT, "Collisions") + things("Walls", ""), "", BOTH),
        (tile_layer(RIGHT, "Platforms") + things("Things", 'class="Wall"'), "", BOTH),
        (things("Obstacles", 'name="Wall 7"', 'type="Spawn"', ""), "", BOTH),
        (things("Obstacles", 'name="tree"', 'name="rock"'), "", "##./..."),
        (tile_layer(RIGHT) + things("Things", 'name="wall"'), SOLID, BOTH),
        (tile_layer(LEFT) + tile_layer([[0, 0, 2], [0, 0, 0]], "Collisions"), '<tile id="0" type="wall"/>', "..#/..."),
        (tile_layer(RIGHT), flagged(0, "Passable", "false"), "..#/..."),
        (
            tile_layer([[1, 1, 1], [0, 0, 0]], "River") + tile_layer([[0, 2, 0], [0, 0, 0]], "Bridge"),
            flagged(0, "walkable", "false") + flagged(1, "walkable", "true"),
            BOTH,
        ),
    ],
)
def test_marks_combine_as_the_manual_says(save, body, tiles, cells):
    assert read(save("a.tmx", tmx(body, tileset(tiles))))[0] == cells


def test_a_missing_tileset_is_refused_where_it_may_hold_the_walls_or_costs(save):
    sets = tileset() + '<tileset firstgid="9" source="gone.tsx"/>'
    assert read(save("a.tmx", tmx(tile_layer([[2, 0, 0], [0, 0, 0]]), sets))) == ("#../...", "")
    for layer, options in (("Ground", {}), ("Walls", {"cost_property": "weight"})):
        with pytest.raises(MapFormatError, match=r"'gone\.tsx' is missing"):
            load_map(save("a.tmx", tmx(tile_layer([[2, 9, 0], [0, 0, 0]], layer), sets)), **options)


def fences_of(grid):
    return sorted((a, b) for a, b, _ in grid.edges if a < b)


UNDER_TWO = [((0, 0), (0, 1)), ((1, 0), (1, 1))]


@pytest.mark.parametrize(
    ("body", "options", "cells", "fences"),
    [
        ('<object y="16"><polyline points="0,0 32,0"/></object>', {}, "", UNDER_TWO),
        ('<object x="33" y="17"><polyline points="0,0 -32,-2"/></object>', {}, "", UNDER_TWO),
        ('<object y="16" width="32"/>', {}, "", UNDER_TWO),
        ('<object y="16"><polyline points="0,0 32,0 32,-16"/></object>', {}, "", [*UNDER_TWO, ((1, 0), (2, 0))]),
        ('<object y="16"><polyline points="0,0 32,0 48,16"/></object>', {}, "..../..#./....", UNDER_TWO),
        ('<object y="16"><polyline points="0,0 32,0"/></object>', {"orientation": "isometric"}, "", UNDER_TWO),
        ('<object x="16" y="4"><polyline points="0,0 0,8"/></object>', HEXAGONS, "", [((0, 0), (1, 0))]),
    ],
)
def test_a_line_between_cells_is_a_fence(save, body, options, cells, fences):
    file = save("a.tmx", objects(body, **options))
    assert read(file) == (cells or "..../..../....", "") and fences_of(load_map(file)) == sorted(fences)


@pytest.mark.parametrize("diagonal", ["never", "no_cut", "cut", "always"])
def test_no_rule_for_diagonals_leads_through_a_fence(save, diagonal):
    body = '<object y="16"><polyline points="0,0 32,0 32,16 64,16"/></object>'
    grid = load_map(save("a.tmx", objects(body)), diagonal=diagonal)
    assert len(Pathfinder(grid).reachable((0, 0), 99)) == 6


def test_a_tile_whose_shape_is_a_line_along_its_side_has_a_fence_there(save):
    rail = tileset(
        '<tile id="0"><objectgroup><object y="16"><polyline points="0,0 16,0"/></object></objectgroup></tile>'
    )
    assert fences_of(load_map(save("a.tmx", tmx(tile_layer([[1, 1, 0], [0, 0, 0]]), rail)))) == UNDER_TWO


def test_an_isometric_tiles_shape_is_its_diamond():
    mesh = load_mesh(CASES / "iso_shape.tmx")
    inside, outside = np.array([(48, 24), (33, 24), (63, 24), (48, 17), (48, 31)]), [(31, 24), (36, 18), (48, 33)]
    assert not mesh.contains(inside).any() and mesh.contains(outside).all()


@pytest.mark.parametrize(("flags", "degrees"), [(0, 0), (2, 60), (1, 120), (3, 180), (8, 180), (10, 240), (6, 60)])
def test_a_hexagons_shape_is_flipped_and_then_turned(save, flags, degrees):
    """The editor's flags, from the highest: flip x, flip y, turn 60 degrees, turn 120."""
    post = tileset('<tile id="0"><objectgroup><object x="12" y="7" width="2" height="2"/></objectgroup></tile>')
    file = save("a.tmx", tmx(tile_layer([[0, 1 | flags << 28, 0], [0, 0, 0]]), post, **HEXAGONS))
    angles = np.radians(np.arange(0, 360, 60))
    is_open = load_mesh(file).contains((24, 8) + 5 * np.column_stack([np.cos(angles), np.sin(angles)]))
    assert (60 * np.flatnonzero(~is_open)).tolist() == [degrees]


def test_a_click_past_the_first_leaves_a_polygon_solid():
    assert load_mesh(CASES / "overshoot.tmx").contains([(32, 32), (18, 18), (8, 8)]).tolist() == [False, False, True]


def world(save, places, **fields):
    maps = [{"fileName": name, "x": x, "y": y} for name, (x, y) in places.items()]
    return save("a.world", json.dumps({"maps": maps, **fields}))


@pytest.mark.parametrize(
    ("options", "offset"),
    [
        ({}, (-48, 16)),
        ({"orientation": "isometric", "tilewidth": 32}, (48, 24)),
        (HEXAGONS, (-48, 24)),
        ({"orientation": "staggered", "staggeraxis": "y", "staggerindex": "odd", "tilewidth": 32}, (0, -16)),
    ],
)
def test_each_map_of_a_world_lies_at_its_place(save, options, offset):
    save("one.tmx", tmx(tile_layer(LEFT, "Walls"), **options))
    save("parts/two.tmx", tmx(tile_layer(RIGHT, "Walls"), **options))
    places = {"one.tmx": (160, 80), "parts/two.tmx": np.add((160, 80), offset).tolist()}
    whole, mesh = load_map(file := world(save, places)), load_mesh(file)
    for name, place in places.items():
        part = load_map(file.parent / name)
        centres = part.to_world(np.argwhere(np.isfinite(part.costs))[:, ::-1]) + place
        x, y = (cells := whole.to_cells(centres)).T
        assert whole.to_world(cells) == pytest.approx(centres)
        assert np.isfinite(whole.costs[y, x]).all() and mesh.contains(centres).all()
    assert np.isfinite(whole.costs).sum() == 10


def test_a_world_by_pattern_keeps_fences_and_maps_with_no_walls(save):
    save("x0_y0.tmx", tmx(tile_layer(LEFT)))
    save("x1_y0.tmx", objects('<object y="16"><polyline points="0,0 16,0"/></object>', width=3, height=2))
    save("x1_y0.png", "")
    pattern = {"regexp": r"x(\d+)_y(\d+)\.", "multiplierX": 48, "multiplierY": 32, "offsetY": 64}
    grid = load_map(world(save, {}, patterns=[pattern]))
    assert (grid.width, grid.origin, fences_of(grid)) == (6, (0, 64), [((3, 0), (3, 1))])
    assert grid.to_world((0, 0), y_up=True).tolist() == [8, 24]


@pytest.mark.parametrize(
    ("places", "fields", "cause"),
    [
        ({"a.tmx": (0, 0), "b.tmx": (16, 0)}, {}, "'a.tmx' and 'b.tmx' overlap"),
        ({"a.tmx": (0, 0), "b.tmx": (50, 0)}, {}, "do not line up"),
        ({"a.tmx": (0, 0), "b.tmx": (16e9, 0)}, {}, "too big"),
        ({"gone.tmx": (0, 0)}, {}, "its map 'gone.tmx' is missing"),
        ({}, {}, "lists no maps"),
        ({}, {"patterns": [{"regexp": "(a"}]}, "is broken"),
        ({}, {"patterns": [{"regexp": "(a)"}]}, "two numbers"),
    ],
)
def test_a_bad_world_is_refused(save, places, fields, cause):
    for name in ("a.tmx", "b.tmx"):
        save(name, tmx(tile_layer(LEFT, "Walls")))
    with pytest.raises(MapFormatError, match=cause):
        load_map(world(save, places, **fields))


def test_a_class_gives_its_defaults_from_the_project(save):
    solid = {"name": "solid", "type": "bool", "value": True}
    save("game.tiled-project", json.dumps({"propertyTypes": [{"type": "class", "name": "Tree", "members": [solid]}]}))
    felled = flagged(1, "solid", "false").replace('id="1"', 'id="1" type="Tree"')
    has_one = '<tile id="2"><properties><property name="kind" type="class" propertytype="Tree"/></properties></tile>'
    tiles = tileset('<tile id="0" type="Tree"/>' + felled + has_one)
    body = tile_layer([[0, 0, 0], [1, 2, 3]]) + things("Things", "", 'type="Tree"')
    assert read(save("maps/a.tmx", tmx(body, tiles))) == (".#./#.#", "")
