import json
from pathlib import Path

import numpy as np
import pytest

from tests.formats.vox_files import group, model, shape, transform, vox


@pytest.fixture(autouse=True)
def steps(fringe):
    """A strip of ground whose columns are 1, 2, 4 and 1 blocks high. The second is of kind 7."""
    blocks = (np.arange(7)[:, None, None] < [1, 2, 4, 1]) * [1, 7, 1, 1]
    np.save("steps.npy", blocks)
    Path("trips.csv").write_text(
        "start_x,start_y,start_z,goal_x,goal_y,goal_z,length\n0,0,1,1,0,2,2\n0,0,1,3,0,1,8.414\n"
    )


def test_paths_are_a_fliers_by_default(fringe):
    done = fringe("path steps.npy 0,0,1 1,0,2")
    assert (done.status, done.out) == (0, "FOUND: cost 2, 3 cells\n0,0,1 0,0,2 1,0,2\n")


def test_cells_may_be_negative(fringe):
    result = json.loads(fringe("path steps.npy -5,-6,-1 -4,-6,0 --origin -5,-6,-2 --walk --json").out)
    assert (result["cost"], result["cells"]) == (1.5, [[-5, -6, -1], [-4, -6, 0]])


@pytest.mark.parametrize(
    ("flags", "cost"),
    [
        ("", None),
        ("--climb 2", 4.5),
        ("--climb 2 --climb-cost 0", 3),
        ("--climb 2 --cost 7=3", 6.5),
        ("--climb 2 --drop 2", None),
        ("--climb 2 --height 4", None),
        ("--climb 2 --height 4 --margin 0,0,1", 4.5),
        ("--climb 2 --radius 1", None),
    ],
)
def test_flags_describe_the_walker(fringe, flags, cost):
    done = fringe(f"path steps.npy 0,0,1 3,0,1 --json --walk {flags}")
    assert (done.status, json.loads(done.out)["cost"]) == (cost is None, cost)


def test_a_batch_is_checked_and_its_output_can_be_read_back(fringe):
    done = fringe("batch steps.npy trips.csv --check --out out.csv")
    assert (done.status, done.out.splitlines()[-1]) == (0, "2 of 2 lengths match")
    header, first, _ = Path("out.csv").read_text().splitlines()
    assert (header, first) == ("start_x,start_y,start_z,goal_x,goal_y,goal_z,status,cost", "0,0,1,1,0,2,FOUND,2")
    done = fringe("batch steps.npy out.csv --check --walk --climb 2 --hierarchy")
    assert done.status == 1
    assert "query 2, (0, 0, 1) to (3, 0, 1), costs 4.5, but the file says 8.414" in done.out


def test_info_counts_blocks_and_where_walkers_stand(fringe):
    assert fringe("info steps.npy --walk --margin 1").out.splitlines() == [
        "size     6x3x9, 162 voxels",
        "cells    from (-1, -1, -1) to (4, 1, 7)",
        "blocks   8 (4.9%)",
        "kinds    1 (6 cells), 7 (2 cells)",
        "open     4 cells to stand on",
        "regions  3 (cells: 2, 1, 1)",
    ]
    facts = json.loads(fringe("info steps.npy --json").out)
    assert facts == {"size": [4, 1, 7], "origin": [0, 0, 0], "blocks": 8, "kind_counts": [[1, 6], [7, 2]]}


def test_info_on_a_world_with_no_blocks(fringe):
    Path("void.3DMAP").write_text("voxel 2 2 2")
    assert "kinds    none\nopen     0 cells to stand on\nregions  0\n" in fringe("info void.3DMAP --walk").out


def test_messages_about_a_vox_file_name_flags(fringe):
    models = model((1, 1, 1), [(0, 0, 0, 4)]), model((1, 1, 1), [(0, 0, 0, 9)])
    Path("frames.vox").write_bytes(vox(*models))
    Path("hidden.vox").write_bytes(vox(*models, group(0, [1]), transform(1, 2, hidden=True), shape(2, 1)))
    assert "choose with --model" in fringe("info frames.vox").err
    assert "--with-hidden reads those" in fringe("info hidden.vox").err
    for words in ("frames.vox --model 1", "hidden.vox --with-hidden"):
        assert "9 (1 cell)" in fringe(f"info {words}").out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("path steps.npy 0,0 1,0", "three whole numbers, such as 3,7,2, not '0,0'"),
        ("path steps.npy 0,0,1 0,-1,1", "goal (0, -1, 1) is outside the world, whose cells are from (0, 0, 0) to (3,"),
        ("path steps.npy 0,0,1 0,0,99999999999999999999999", "is outside the world"),
        ("path steps.npy 0,0,1 1,0,2 --picture a.png", "--picture does not apply to voxels"),
        ("path level.txt 0,0 2,0 --walk", "--walk applies only to voxels"),
        ("info level.txt --margin 0", "--margin applies only to voxels"),
        ("info steps.npy --picture a.png", "--picture does not apply to voxels"),
        ("info steps.npy --mesh", "--mesh does not apply to voxels"),
        ("info steps.npy --walk --wrap x", "--wrap does not apply to voxels"),
        ("info steps.npy --radius 0", "--radius does not apply to fliers; add --walk"),
        ("info steps.npy --cost 1=2", "--cost does not apply to fliers"),
        ("info steps.npy --walk --cost W=2", "--cost needs a kind of block"),
        ("info steps.npy --walk --height 0", "height must be more than 0"),
        ("info steps.npy --model 0", "--model does not apply to steps.npy"),
        ("info steps.npy --margin -1", "from 0 up"),
        ("info steps.npy --margin 9000", "a --margin of 9000 makes the world more than"),
        ("info steps.npy --origin 1,2", "--origin is three whole numbers"),
        ("info gone.vox", "gone.vox"),
        ("batch steps.npy trips.csv --hierarchy", "--hierarchy does not apply to fliers"),
        ("batch steps.npy trips.csv --origin 1,0,0", "query 1, (0, 0, 1) to (1, 0, 2), is outside the world"),
        ("batch steps.npy queries.csv", "expected a header with start_x, start_y, start_z,"),
        ("batch level.txt a.3dscen", "its cells have 3 coordinates, but 2 are needed"),
    ],
)
def test_what_makes_no_sense_gets_one_line(fringe, words, cause):
    Path("a.3dscen").write_text("version 1\na.3dmap\n0 0 0 1 0 0 1 1\n")
    done = fringe(words)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


def test_a_model_is_baked_as_the_flags_say(fringe):
    Path("ramp.obj").write_text("v 0 0 0\nv 4 0 2\nv 4 1 2\nv 0 1 0\nf 1 2 3 4\n")
    baking = "--cell-size 1 --cell-height 0.5 --up z"
    assert fringe(f"path ramp.obj 0,0,1 3,0,4 --walk {baking}").out.startswith("FOUND: cost 3.75, 4 cells")
    assert "needs --cell-size" in fringe("info ramp.obj").err
    assert "--max-slope 20" in fringe(f"info ramp.obj {baking} --max-slope 20").err
    assert "--up does not apply" in fringe("info steps.npy --up y").err


def test_an_end_that_is_not_open_gets_the_nearest_that_is(fringe):
    done = fringe("path --walk steps.npy 0,0,1 2,0,6")
    assert (done.status, done.out) == (1, "GOAL_BLOCKED\n") and "nearest open one is (2, 0, 4)" in done.err
