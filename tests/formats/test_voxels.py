import contextlib
import itertools
import warnings

import numpy as np
import pytest

from engine.pathing import MapFormatError, MapWarning, Pathfinder, load_map, load_mesh, load_scenarios, load_voxels

from ..memory import traced
from .vox_files import chunk, group, integers, layer, model, shape, transform, vox

WRECK = "voxel 4 3 2\n0 0 0\n3 2 1\n1 2 0\n"
TRIPS = "version 1\nwreck 2.3dmap\n1 0 0 3 0 1 2.41421356 1.000\n-1 0 0 0 1 1 3 1.5\n"
ELL = model((3, 2, 1), [(0, 0, 0, 1), (1, 0, 0, 2), (2, 0, 0, 3), (0, 1, 0, 255)])
ELL_BLOCKS = {(0, 0, 0): 1, (1, 0, 0): 2, (2, 0, 0): 3, (0, 1, 0): 255}
DOT = model((1, 1, 1), [(0, 0, 0, 9)])


def scene(*placements, more=()):
    """The ell is model 0 and the dot is model 1. Each placement is a model and the arguments of its transform."""
    nodes = [transform(0, 1), group(1, range(2, 2 + 2 * len(placements), 2))]
    for at, (which, options) in enumerate(placements, 1):
        nodes += [transform(2 * at, 2 * at + 1, **options), shape(2 * at + 1, which)]
    return vox(ELL, DOT, *nodes, *more)


SCENE = scene((0, {"t": "-10 5 2", "r": 17}), (1, {"layer": 3}), more=[layer(3, False), chunk("RGBA", bytes(8))])


def blocks_of(world):
    cells = np.argwhere(np.ones(world.size, bool)) + world.origin
    kinds = world.blocks_at(cells)
    assert kinds.min() >= 0
    return dict(zip(map(tuple, cells[kinds > 0].tolist()), kinds[kinds > 0].tolist(), strict=True))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.3dmap", WRECK),
        ("a.3DMAP", "\ufeff\r\n" + WRECK.upper().replace("\n", " \r\n\r\n").rstrip()),
        ("a.3dmap", WRECK.replace(" ", "\t").replace("\n", "\r")),
        ("a.3dmap", WRECK + "3 2 1\n" * 40_000),
    ],
    ids=["clean", "windows", "tabs", "long"],
)
def test_a_3dmap_reads_the_same_however_saved(save, name, text):
    world = load_voxels(save(name, text))
    assert (world.origin, world.size) == ((0, 0, 0), (4, 3, 2))
    assert blocks_of(world) == {(0, 0, 0): 1, (3, 2, 1): 1, (1, 2, 0): 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "the file is empty"),
        ("0 0 0\n", "line 1: expected 'voxel'"),
        ("voxel 4 3\n", "line 1: expected 'voxel'"),
        ("\nvoxel 4 0 2\n", "line 2: a world needs at least one voxel"),
        (WRECK + "\n1 1", "line 6: expected the x, y and z of a voxel as whole numbers, found '1 1'"),
        ("voxel 4 3 2\n1 1 1 1\n", "line 2: expected the x, y and z"),
        (WRECK + "1 1.5 1\n", "line 5: expected the x, y and z"),
        (WRECK + "1 3 1\n", r"line 5: the voxel \(1, 3, 1\) is outside the 4x3x2 world"),
        (WRECK + "4294967297 0 0\n", "line 5: the voxel .* is outside"),
        pytest.param(WRECK + "0 0 0\n" * 20_000 + "-1 0 0", "line 20005: the voxel", id="late"),
    ],
)
def test_a_broken_3dmap_names_the_line_and_the_cause(save, text, cause):
    with pytest.raises(MapFormatError, match=f"a.3dmap.*{cause}"):
        load_voxels(save("a.3dmap", text))


@pytest.mark.parametrize("dtype", ["u1", ">i4", "f4"])
def test_an_array_is_indexed_z_y_x(tmp_path, dtype):
    blocks = np.zeros((2, 3, 4), dtype, order="F")
    blocks[1, 2, 3], blocks[0, 0, 1] = 200, 5
    np.save(tmp_path / "a.npy", blocks)
    world = load_voxels(tmp_path / "a.npy")
    assert (world.size, blocks_of(world)) == ((4, 3, 2), {(3, 2, 1): 200, (1, 0, 0): 5})


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        ([[[0, 256]]], r"256 at index \[0, 0, 1\]"),
        ([[[0.5]]], "0.5"),
        ([[[None]]], "Python objects"),
        (np.ones((2, 0, 2)), "at least one voxel"),
    ],
)
def test_an_array_that_holds_no_blocks_is_refused(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(MapFormatError, match=cause):
        load_voxels(tmp_path / "a.npy")


@pytest.mark.parametrize("name", ["a.3dmap", "a.npy", "a.vox"])
def test_the_origin_moves_blocks_and_the_margin_does_not(save, tmp_path, name):
    save("a.3dmap", "voxel 2 1 1\n1 0 0")
    save("a.vox", vox(model((2, 1, 1), [(1, 0, 0, 1)])))
    np.save(tmp_path / "a.npy", [[[False, True]]])
    world = load_voxels(tmp_path / name, origin=np.array([-5, 6, 70]), margin=(0, 1, 2))
    assert (world.origin, world.size, blocks_of(world)) == ((-5, 5, 68), (2, 3, 5), {(-4, 6, 70): 1})


@pytest.mark.parametrize("content", [vox(ELL), scene((0, {"t": "7 -7 20"}))], ids=["bare", "in a scene"])
def test_one_model_keeps_its_own_cells_and_can_be_walked_on_and_flown_round(save, content):
    world = load_voxels(save("a.VOX", content))
    assert blocks_of(world) == ELL_BLOCKS
    assert Pathfinder(world.for_walkers()).find((2, 0, 1), (0, 1, 1)).cost == 3
    assert Pathfinder(world).find((1, 0, 1), (1, 0, -1)).cost == 4


def test_a_scene_has_the_editors_cells(save):
    """The ell has a quarter turn to the left about the corner of its voxel (1, 1, 0)."""
    expected = {(-10, 4, 2): 1, (-10, 5, 2): 2, (-10, 6, 2): 3, (-11, 4, 2): 255, (0, 0, 0): 9}
    assert blocks_of(load_voxels(save("a.vox", SCENE))) == expected
    assert load_voxels(save("a.vox", SCENE), origin=(0, 0, 0)).blocks_at((11, 0, 0)) == 9


def test_every_rotation_agrees_with_turning_an_array(save):
    blocks = np.arange(1, 49).reshape(2, 4, 6)
    brick = model(blocks.shape, [(*cell, blocks[cell]) for cell in np.ndindex(blocks.shape)])
    for axes, signs in itertools.product(itertools.permutations(range(3)), range(8)):
        nodes = group(0, [1, 1]), transform(1, 2, r=axes[0] | axes[1] << 2 | signs << 4), shape(2, 0)
        turned = np.flip(blocks.transpose(axes), [axis for axis in range(3) if signs >> axis & 1])
        expected = {
            tuple(np.subtract(cell, np.array(turned.shape) // 2)): kind for cell, kind in np.ndenumerate(turned)
        }
        assert blocks_of(load_voxels(save("a.vox", vox(brick, *nodes)), margin=0)) == expected


def test_a_group_carries_its_members_and_later_ones_win(save):
    nodes = [transform(0, 1, t="100 0 0", r=17), group(1, [2, 4]), transform(2, 3, t="5 0 0"), shape(3, 0)]
    world = load_voxels(save("a.vox", vox(ELL, DOT, *nodes, transform(4, 5, t="5 -1 0"), shape(5, 1))))
    assert blocks_of(world) == {(100, 4, 0): 1, (100, 5, 0): 9, (100, 6, 0): 3, (99, 4, 0): 255}


@pytest.mark.parametrize("hiding", [{"hidden": True}, {"layer": 2}])
def test_what_is_hidden_is_left_out_and_moves_nothing(save, hiding):
    file = save("a.vox", scene((1, {"t": "3 3 3", "layer": 1}), (1, hiding), more=[layer(1, False), layer(2, True)]))
    assert blocks_of(load_voxels(file)) == {(3, 3, 3): 9}
    assert blocks_of(load_voxels(file, hidden=True)) == {(3, 3, 3): 9, (0, 0, 0): 9}


def test_an_animation_is_read_at_its_first_frame(save):
    moving = transform(1, 2, {"f": 9, "t": "9 9 9"}, {"f": 0, "t": "1 2 3"})
    file = save("a.vox", vox(ELL, DOT, group(0, [1, 1]), moving, shape(2, 0, 1, times=[5, 0])))
    assert blocks_of(load_voxels(file)) == {(1, 2, 3): 9}


def test_models_with_no_scene_are_a_choice(save):
    file = save("a.vox", vox(chunk("PACK", integers(2)), ELL, DOT) + b"\n")
    with pytest.warns(MapWarning, match="the first was read; choose with `model`") as caught:
        assert blocks_of(load_voxels(file)) == ELL_BLOCKS
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        assert blocks_of(load_voxels(file, model=1)) == {(0, 0, 0): 9}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"voxel 1 1 1", "not a MagicaVoxel file"),
        (vox(), "no models"),
        (vox(ELL[24:]), "'XYZI' chunk at byte 20 has no 'SIZE'"),
        (vox(model((1, 1, 1), [(0, 1, 0, 1)])), r"voxel \(0, 1, 0\), outside its 1x1x1 model"),
        (vox(ELL, transform(1, 2), shape(2, 0)), "needs a node 0"),
        (vox(ELL, transform(0, 1)), "needs a node 1"),
        (vox(ELL, shape(0, -1)), "shows a model -1"),
        (vox(ELL, shape(0, 0), shape(0, 0)), "a second node 0"),
        (vox(ELL, transform(0, 1), group(1, [0])), "contains itself"),
        (scene((0, {"r": 5})), "5 for _r, which is no rotation"),
        (scene((0, {"t": "1 2"})), "needs 3 whole numbers for _t, not '1 2'"),
        (scene((0, {"hidden": True})), "shows no models; `hidden=True`"),
        (scene(*[(0, {"t": "2000000 0 0"})] * 2), "too far out"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_vox_names_the_cause(save, content, cause):
    with pytest.raises(MapFormatError, match=cause):
        load_voxels(save("a.vox", content))


def test_a_vox_cut_short_anywhere_is_refused(save):
    for size in range(len(SCENE)):
        with pytest.raises(MapFormatError, match=r"cut short|not a MagicaVoxel"):
            load_voxels(save("a.vox", SCENE[:size]))


def test_a_vox_with_any_byte_changed_loads_or_is_refused(save):
    for at, value in itertools.product(range(len(SCENE)), (0, 0x7F, 0xFF)):
        with contextlib.suppress(MapFormatError), warnings.catch_warnings(action="ignore", category=MapWarning):
            load_voxels(save("a.vox", SCENE[:at] + bytes([value]) + SCENE[at + 1 :]))


def npy_claiming(shape):
    header = repr({"descr": "|u1", "fortran_order": False, "shape": shape}).encode()
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.3dmap", "voxel 100000 100000 100000\n0 0 0", "line 1: a 100000x100000x100000 world is too big"),
        ("a.npy", npy_claiming((2000, 2000, 2000)), "lacks 8,000,000,000 bytes"),
        ("a.vox", vox(model((2**31 - 1,) * 3, [])), "the limit is 2,048"),
        ("a.vox", vox(ELL[:24], chunk("XYZI", integers(2**31 - 1))), "cut short"),
        ("a.vox", vox(ELL, chunk("nGRP", integers(0, 0, 2**31 - 1))), "cut short"),
        ("a.vox", scene((0, {}), (0, {"t": "99999 0 0"})), "world is too big"),
        ("a.vox", vox(ELL, *(group(at, [at + 1] * 2) for at in range(60)), shape(60, 0)), "scene is too big"),
    ],
    ids=range(7),
)
def test_a_huge_claim_is_refused_with_nothing_allocated(save, name, content, cause):
    file = save(name, content)
    with traced() as memory:
        with pytest.raises(MapFormatError, match=cause):
            load_voxels(file)
        assert memory.peak() < 1e6


@pytest.mark.parametrize(
    ("name", "options", "error", "cause"),
    [
        ("a.3dmap", {"hidden": True}, ValueError, "`hidden` does not apply to a.3dmap"),
        ("a.3dmap", {"margin": -1}, ValueError, "margin must be at least 0"),
        ("a.3dmap", {"margin": 1.5}, TypeError, "margin must be an integer"),
        ("a.3dmap", {"margin": 10**4}, ValueError, "`margin` of 10000"),
        ("a.vox", {"origin": (0, 0)}, ValueError, "origin must be an"),
        ("a.vox", {"origin": (10**7, 0, 0)}, ValueError, "too far out"),
        ("a.vox", {"model": 2}, ValueError, "from 0 to 1"),
    ],
)
def test_a_bad_option_is_not_blamed_on_the_file(save, name, options, error, cause):
    with pytest.raises(error, match=cause) as caught:
        load_voxels(save(name, WRECK if name == "a.3dmap" else SCENE), **options)
    assert not isinstance(caught.value, MapFormatError)


@pytest.mark.parametrize(
    ("wrong", "name", "right"),
    [
        *itertools.product([load_map, load_mesh], ["a.vox", "a.3dmap", "solid.npy"], ["load_voxels"]),
        (load_voxels, "a.tmx", "load_map"),
        (load_voxels, "flat.npy", "load_map"),
        (load_voxels, "a.mesh", "load_mesh"),
    ],
)
def test_the_wrong_loader_names_the_right_one(save, tmp_path, wrong, name, right):
    save(name, "")
    np.save(tmp_path / "solid.npy", np.ones((2, 2, 2)))
    np.save(tmp_path / "flat.npy", np.ones((2, 2)))
    with pytest.raises(MapFormatError, match=right):
        wrong(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text", "dimensions"),
    [
        ("a.3dscen", TRIPS, None),
        ("a.3DSCEN", "\ufeff" + TRIPS.upper().replace(" ", "\t").replace("\n", "\r\n\r\n").rstrip(), None),
        ("a.3dscen", "1 0 0 3 0 1 2.41421356\n-1 0 0 0 1 1 3\n", None),
        ("a.txt", TRIPS, 3),
        ("a.csv", "1,0,0,3,0,1,2.41421356\n-1,0,0,0,1,1,3\n", 3),
        ("a.csv", "Cost;z1;y1;x1;z2;y2;x2\n2,41421356;0;0;1;1;0;3\n3;0;0;-1;1;1;0\n", 3),
    ],
)
def test_queries_among_voxels_have_three_columns(save, name, text, dimensions):
    queries = load_scenarios(save(name, text), dimensions=dimensions)
    assert queries.starts.tolist() == [[1, 0, 0], [-1, 0, 0]]
    assert queries.goals.tolist() == [[3, 0, 1], [0, 1, 1]]
    assert queries.lengths.tolist() == [2.41421356, 3]


def test_a_tables_heights_are_read_only_on_request(save):
    assert load_scenarios(save("a.csv", "sx,sy,sz,gx,gy,gz\n1,2,3,4,5,6\n")).goals.tolist() == [[4, 5]]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.3dscen", TRIPS[:-4], "line 4: expected the x, y and z"),
        ("a.3dscen", "version 1\n1 0 0 3\n", "line 2: expected the x, y and z"),
        ("a.3dscen", TRIPS + "another.3dmap\n", "line 5: expected"),
        ("a.3dscen", TRIPS.replace("version 1", "version 2"), "line 1: only version 1"),
        ("a.3dscen", TRIPS.replace("0 1 1 3", "0 1 1.5 3"), "line 4: goal_z must be a whole number"),
        ("a.scen", TRIPS, "its cells have 2 coordinates, but 3 are needed"),
    ],
)
def test_broken_queries_name_the_cause(save, name, text, cause):
    with pytest.raises(MapFormatError, match=cause):
        load_scenarios(save(name, text), dimensions=3)


@pytest.mark.parametrize("name", ["Simple", "Complex", "DA1", "BC1"])
@pytest.mark.parametrize("count", [25, pytest.param(10_000, marks=pytest.mark.slow)])
def test_warframes_levels_give_their_published_lengths(data_dir, name, count):
    file = data_dir / "voxels" / f"{name}.3dmap"
    world, queries = load_voxels(file), load_scenarios(f"{file}.3dscen")
    assert len(queries) == 10_000
    rows = slice(None, None, len(queries) // count)
    costs = Pathfinder(world).find_many(queries.starts[rows], queries.goals[rows], paths=False).costs
    np.testing.assert_allclose(costs, queries.lengths[rows], rtol=0, atol=1e-6)
