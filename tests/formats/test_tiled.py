import json

import numpy as np
import pytest

from engine.pathing import HexGrid, MapFormatError, load_map

from ..memory import traced
from .samples import COMPRESSORS, packed, sketch, tile_layer, tileset, tmj, tmx

IDS = [[1, 2, 3], [4, 0, 2]]
WALLS = ".#./..#"


def chunked(*corners, name="Walls"):
    chunks = "".join(f'<chunk x="{x}" y="{y}" width="2" height="2">1,0,0,0</chunk>' for x, y in corners)
    return f'<layer name="{name}" width="3" height="2"><data encoding="csv">\n{chunks}</data></layer>'


@pytest.mark.parametrize("encoding", ["xml", "csv", *COMPRESSORS])
def test_every_xml_encoding(save, encoding):
    assert sketch(load_map(save("a.TMX", "\ufeff" + tmx(tile_layer(IDS, encoding=encoding))))) == WALLS


@pytest.mark.parametrize("name", ["a.tmj", "a.json"])
@pytest.mark.parametrize(
    "data", [{"data": [1, 2, 3, 4, 0, 2]}, {"data": packed(IDS, "gzip"), "encoding": "base64", "compression": "gzip"}]
)
def test_json_maps(save, name, data):
    assert sketch(load_map(save(name, tmj([{"type": "tilelayer", "width": 3, "height": 2} | data])))) == WALLS


def test_json_from_old_editors(save):
    old = {"firstgid": 1, "tilewidth": 16, "tileheight": 16, "tileproperties": {"1": {"solid": "true"}}}
    layer = {"type": "tilelayer", "width": 3, "height": 2, "data": [1, 2, 3, 4, 0, 2]}
    assert sketch(load_map(save("a.json", tmj([layer], tilesets=[old])))) == WALLS


def test_flipped_tiles_keep_their_properties(save):
    ids = [[2 | 1 << 31, 2 | 1 << 30, 1 | 15 << 28], [2 | 1 << 29, 2 | 1 << 28, 0]]
    assert sketch(load_map(save("a.tmx", tmx(tile_layer(ids))))) == "##./##."


def test_external_tilesets_in_either_syntax(save):
    save("sets/é.tsx", tileset())
    save("sets/b.tsj", json.dumps(json.loads(tmj([]))["tilesets"][0]))
    references = '<tileset firstgid="1" source="sets/é.tsx"/><tileset firstgid="11" source="sets\\b.tsj"/>'
    assert sketch(load_map(save("a.tmx", tmx(tile_layer([[1, 2, 10], [11, 12, 13]]), references)))) == ".#./.#."


def test_a_missing_tileset_matters_only_if_it_is_needed(save):
    file = save("a.tmx", tmx(tile_layer(IDS), '<tileset firstgid="1" source="gone.tsx"/>'))
    assert sketch(load_map(file, wall_layers=["Ground"])) == "###/#.#"
    with pytest.raises(MapFormatError, match=r"tileset 'gone\.tsx' is missing"):
        load_map(file)


def test_options_replace_the_common_names(save):
    file = save("a.tmx", tmx(tile_layer(IDS) + tile_layer([[1, 0, 0], [0, 0, 0]], "COLLISION", visible=0)))
    assert sketch(load_map(file)) == "##./..#"
    assert sketch(load_map(file, wall_layers="collision")) == "#../..."
    assert sketch(load_map(file, wall_property="weight")) == "..#/..."
    assert sketch(load_map(file, wall_layers=[])) == ".../..."


def test_the_topmost_cost_wins_and_walls_stay(save):
    road = tile_layer([[0, 1, 1], [0, 0, 0]], "Road").replace(
        "<data", '<properties><property name="weight" value="2"/></properties><data'
    )
    file = save("a.tmx", tmx(tile_layer([[3, 2, 3], [3, 1, 0]]) + road))
    assert sketch(load_map(file, cost_property="weight")) == "3#2/3.."


@pytest.mark.parametrize("name", ["Inner", "Outer", "outer/inner/rocks"])
def test_groups_pass_on_their_names_and_offsets(save, name):
    rocks = tile_layer([[1, 0, 1], [0, 0, 0]], "Rocks", offsety=14)
    body = f'<group name="Outer" offsetx="6"><group name="Inner" offsetx="6">{rocks}</group></group>'
    assert sketch(load_map(save("a.tmx", tmx(body)), wall_layers=[name])) == ".../.#."


def test_infinite_maps_are_stitched_and_keep_their_pixels(save):
    grid = load_map(save("a.tmx", tmx(chunked((-2, -2), (0, 0)) + chunked(name="Empty"), infinite=1)))
    assert sketch(grid) == "#.../..../..#./...."
    assert grid.origin == (-32, -32)
    assert grid.to_world((2, 2)).tolist() == [8, 8]
    assert grid.to_world((2, 2), y_up=True).tolist() == [8, 24]


@pytest.mark.parametrize("infinite", [0, 1])
def test_isometric_maps_keep_the_editors_pixels(save, infinite):
    body = chunked((-2, -2), (0, 0)) if infinite else tile_layer([[2, 0, 0], [0, 0, 0]])
    grid = load_map(save("a.tmx", tmx(body, orientation="isometric", tilewidth=32, infinite=infinite)))
    x, y = grid.to_cells((32, 8))
    assert grid.costs[y, x] == np.inf
    assert grid.to_world((x + 1, y)).tolist() == [48, 16]


@pytest.mark.parametrize(
    ("axis", "index", "layout", "centre"),
    [
        ("y", "odd", "odd-r", [32, 19]),
        ("y", "even", "even-r", [24, 19]),
        ("x", "odd", "odd-q", [19, 32]),
        ("x", "even", "even-q", [19, 24]),
    ],
)
def test_hexagonal_maps_become_hex_grids(save, axis, index, layout, centre):
    text = tmx(tile_layer(IDS), orientation="hexagonal", staggeraxis=axis, staggerindex=index, hexsidelength=6)
    grid = load_map(save("a.tmx", text))
    assert isinstance(grid, HexGrid)
    assert (grid.layout, sketch(grid)) == (layout, WALLS)
    assert grid.to_world((1, 1)).tolist() == centre


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (tmx(tile_layer([[1, 1, 1], [3, 3, 4]])), {}, "no walls. Layers: 'Ground'. Properties: 'collides', 'weight'"),
        (tmx(tile_layer(IDS)), {"wall_layers": ["Rocks"]}, "no layer 'Rocks'. Layers: 'Ground'"),
        (tmx(tile_layer(IDS)), {"wall_property": "hard"}, "nothing has the property 'hard'"),
        (tmx(tile_layer(IDS)), {"cost_property": "collides"}, "must be a number, but is 'true'"),
        (tmx(tile_layer(IDS), orientation="oblique"), {}, "'oblique' maps cannot be represented"),
        (tmx(tile_layer(IDS, height=3)), {}, "layer 'Ground' ends after 6 of its 3x3"),
        (tmx(tile_layer(IDS, height=1)), {}, "layer 'Ground' holds more"),
        (tmx(tile_layer(IDS, encoding="zlib").replace("eJ", "AA")), {}, "layer 'Ground' has unreadable"),
        (tmx(tile_layer(IDS))[:-20], {}, r"line \d+: broken XML"),
        (tmx(tile_layer(IDS), width=30_000, height=30_000), {}, "30,?000"),
        (tmx(chunked((0, 0), (10**6, 0)), infinite=1), {}, "1,?000,?002"),
        (tileset(), {}, "not a map"),
    ],
    ids=range(12),
)
def test_errors_name_the_cause(save, text, options, cause):
    with pytest.raises(MapFormatError, match=cause):
        load_map(save("a.tmx", text), **options)


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
def test_an_oversized_compressed_layer_is_never_inflated(save, compression):
    layer = tile_layer(IDS, encoding=compression)
    file = save("a.tmx", tmx(layer.replace(layer.split()[-2], packed(np.zeros(5_000_000), compression))))
    with traced() as memory:
        with pytest.raises(MapFormatError, match="holds more tiles"):
            load_map(file)
        assert memory.peak() < 2_000_000


def test_a_real_town_reads_alike_in_both_syntaxes(data_dir):
    file = data_dir / "tiled/tuxemon_town/tilemaps/tuxemon-town.json"
    document = json.loads(file.read_text())
    collides = {"name": "collides", "type": "bool", "value": True}
    solid = [tile["id"] + 1 for tile in document["tilesets"][0]["tiles"] if collides in tile.get("properties", [])]
    walls = np.isin([layer["data"] for layer in document["layers"] if "data" in layer], solid).any(axis=0)
    for each in (file, file.with_suffix(".tmx")):
        assert np.array_equal(np.isinf(load_map(each).costs).ravel(), walls)


def test_real_files_agree_across_encodings(data_dir):
    names = ["csv", "base64", "base64_gzip", "base64_zlib", "base64_zstandard"]
    files = [data_dir / f"tiled/rs_tiled/tiled_{name}.tmx" for name in names]
    (only,) = {sketch(load_map(file, wall_layers=["Tile Layer 1"])) for file in files}
    assert {"#", "."} <= set(only)
