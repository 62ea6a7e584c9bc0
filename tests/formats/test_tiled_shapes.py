import numpy as np
import pytest

from engine.pathing import MapFormatError, load_map

from .samples import sketch, tile_layer, tileset, tmx

# A 32x32 tree whose trunk is in its bottom-left quarter.
TRUNK = '<tile id="0"><objectgroup><object x="2" y="18" width="12" height="14"/></objectgroup></tile>'
TREES = tileset(TRUNK, tilewidth=32, tileheight=32)


def objects(body, name="Walls", **options):
    return tmx(f'<objectgroup name="{name}">{body}</objectgroup>', **{"width": 4, "height": 3} | options)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<object x="16" y="16" width="32" height="16"/>', "..../.##./...."),
        ('<object x="15.9" y="15.9" width="16.2" height="16.2"/>', "..../.#../...."),
        ('<object x="14" y="0" width="4" height="20"/>', "##../##../...."),
        ('<object x="32" y="0" width="48" height="16" rotation="90"/>', ".#../.#../.#.."),
        ('<object x="-1e9" y="32" width="2e9" height="1e9"/>', "..../..../####"),
        ('<object x="12" y="12" width="24" height="24"><ellipse/></object>', "###./###./###."),
        ('<object x="14" y="14" width="20" height="20"><ellipse/></object>', ".#../###./.#.."),
        ('<object x="14" y="14" width="36" height="20"><capsule/></object>', ".##./####/.##."),
        ('<object x="0" y="0"><polygon points="0,0 48,0 0,48"/></object>', "###./##../#..."),
        ('<object x="0" y="0"><polygon points="0,48 48,0 0,0"/></object>', "###./##../#..."),
        ('<object x="8" y="8"><polyline points="0,0 32,0 32,32"/></object>', "###./..#./..#."),
        (
            '<object x="8" y="8"><point/></object><object width="64" height="9"><text>Hi</text></object>',
            "..../..../....",
        ),
        ('<object gid="1" x="16" y="48" width="16" height="32"/>', "..../.#../.#.."),
    ],
)
def test_a_shape_blocks_the_cells_it_overlaps(save, body, expected):
    assert sketch(load_map(save("a.tmx", objects(body)), wall_layers=["Walls"])) == expected


def test_objects_take_their_layers_offset(save):
    text = objects('<object width="16" height="16"/>').replace('name="Walls"', 'name="Walls" offsetx="32"')
    assert sketch(load_map(save("a.tmx", text))) == "..#./..../...."


def test_tile_objects_follow_their_tilesets_alignment(save):
    text = objects('<object gid="2" x="24" y="24"/>', "Props", tilesets=tileset(objectalignment="center"))
    assert sketch(load_map(save("a.tmx", text))) == "..../.#../...."


def test_a_template_brings_its_own_tileset(save):
    save("parts/set.tsx", tileset())
    save(
        "parts/rock.tx",
        '<template><tileset firstgid="5" source="set.tsx"/><object gid="6" width="16" height="16"/></template>',
    )
    text = objects('<object template="parts/rock.tx" x="16" y="16" width="32"/>', "Props")
    assert sketch(load_map(save("a.tmx", text))) == ".##./..../...."


def test_an_object_paints_a_cost(save):
    body = '<object width="32" height="16"><properties><property name="mud" value="4"/></properties></object>'
    assert sketch(load_map(save("a.tmx", objects(body, "Zones")), cost_property="mud")) == "44../..../...."


def test_isometric_objects_run_along_the_cell_axes(save):
    text = objects('<object x="16" width="48" height="32"/>', orientation="isometric", tilewidth=32)
    assert sketch(load_map(save("a.tmx", text))) == ".###/.###/...."


def test_an_isometric_tile_object_blocks_the_cell_it_stands_on(save):
    text = objects('<object gid="1" x="48" y="32" width="32" height="64"/>', orientation="isometric", tilewidth=32)
    assert sketch(load_map(save("a.tmx", text))) == "..../..#./...."


@pytest.mark.parametrize("axis", ["x", "y"])
@pytest.mark.parametrize("index", ["odd", "even"])
def test_a_shape_on_hexagons_blocks_the_cells_under_its_points(save, axis, index):
    hexagons = {"orientation": "hexagonal", "staggeraxis": axis, "staggerindex": index, "hexsidelength": 8}
    text = objects('<object x="21" y="27" width="100" height="80"/>', width=12, height=12, **hexagons)
    grid = load_map(save("a.tmx", text))
    expected = np.zeros((12, 12), bool)
    x, y = grid.to_cells(np.mgrid[21.5:121, 27.5:107].reshape(2, -1).T).T
    expected[y, x] = True
    assert np.array_equal(np.isinf(grid.costs), expected)


@pytest.mark.parametrize(
    ("flips", "expected"), [(0, ".../#.."), (4, ".../.#."), (2, "#../..."), (1, ".#./..."), (5, "#../...")]
)
def test_a_large_tiles_collision_shape_flips_with_it(save, flips, expected):
    assert sketch(load_map(save("a.tmx", tmx(tile_layer([[0, 0, 0], [1 | flips << 29, 0, 0]]), TREES)))) == expected


def test_a_tile_objects_collision_shape_scales_with_it(save):
    text = objects('<object gid="1" x="0" y="48" width="64" height="32"/>', "Props", tilesets=TREES)
    assert sketch(load_map(save("a.tmx", text))) == "..../..../##.."


def test_collision_shapes_join_named_walls_only_on_request(save):
    layers = tile_layer([[1, 0, 0], [0, 0, 0]]) + tile_layer([[0, 0, 0], [0, 0, 2]], "Walls")
    file = save("a.tmx", tmx(layers, tileset(TRUNK.replace('y="18"', 'y="1"'))))
    assert sketch(load_map(file)) == ".../..#"
    assert sketch(load_map(file, wall_shapes=True)) == "#../..#"


def kind_of(value):
    return f'<properties><property name="Ground" value="{value}"/></properties>'


def test_tiles_layers_and_objects_paint_kinds_and_the_topmost_wins(save):
    tiles = tileset(f'<tile id="0">{kind_of(1)}</tile><tile id="1">{kind_of(255)}</tile>')
    road = tile_layer([[0, 0, 3], [0, 0, 0]], "Road").replace("<data", kind_of(7) + "<data")
    ford = f'<objectgroup name="Zones"><object y="16" width="16" height="16">{kind_of(0)}</object></objectgroup>'
    file = save("a.tmx", tmx(tile_layer([[1, 2, 2], [2, 3, 1]]) + road + ford, tiles))
    grid = load_map(file, kind_property="ground")
    assert grid.kinds.tolist() == [[1, 255, 7], [0, 0, 1]] and sketch(grid.for_costs({1: 0})) == "#../..#"


def test_kinds_keep_their_tiles_on_a_staggered_map(save):
    tiles = tileset('<tile id="1">' + kind_of(9).replace("/>", '/><property name="cost" value="3"/>') + "</tile>")
    text = tmx(tile_layer([[1, 2, 2], [2, 1, 1]]), tiles, orientation="staggered", staggeraxis="y", staggerindex="odd")
    grid = load_map(save("a.tmx", text), kind_property="ground", cost_property="cost")
    assert np.array_equal(grid.kinds == 9, grid.costs == 3) and (grid.kinds == 9).sum() == 3


@pytest.mark.parametrize("value", ["forest", "256", "-1", "1.5", "nan"])
def test_a_kind_is_a_whole_number_that_fits_a_byte(save, value):
    file = save("a.tmx", objects(f'<object width="16" height="16">{kind_of(value)}</object>', "Zones"))
    with pytest.raises(MapFormatError, match=f"whole number from 0 to 255, but is '{value}' in layer 'Zones'"):
        load_map(file, kind_property="ground")
