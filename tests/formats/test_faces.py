"""Meshes in the format of the Iron Harvest benchmark."""

import math

import pytest

from engine.pathing import MapFormatError, Pathfinder, load_map, load_mesh

# Three squares in a row, of which the last is not walkable
STRIP = """mesh
3
8 3
0 0\n1 0\n2 0\n3 0\n0 1\n1 1\n2 1\n3 1
1 4 1 2 6 5 0 0 2 0
1 4 2 3 7 6 1 0 -3 0
0 4 3 4 8 7 -2 0 0 0
"""


def test_only_walkable_faces_are_ground(save):
    mesh = load_mesh(save("a.MESH", "\ufeff" + STRIP.replace("\n", "\r\n")))
    assert Pathfinder(mesh).find((0, 0), (2, 1)).cost == pytest.approx(math.sqrt(5)) and not mesh.contains((2.5, 0.5))


def test_faces_that_cannot_be_entered_from_each_other_have_a_wall_between(save):
    mesh = load_mesh(save("a.mesh", STRIP.replace("0 0 2 0", "0 0 -2 0").replace("6 1 0", "6 -1 0")))
    assert not mesh.connected((0.5, 0.5), (1.5, 0.5))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("mesh", "MeshVersionFormatted", "line 1: this is not a navigation mesh"),
        ("3\n8", "2\n8", "line 2: only version 3"),
        ("8 3", "8 4", "the file ends where whether a face is walkable should be"),
        ("8 3", "99999999999 3", "line 3: expected the number of vertices"),
        ("1 1\n", "1 nan\n", "line 9: expected a coordinate"),
        ("1 2 6 5", "1 2 6 9", "line 12: expected a vertex's number, from 1 to 8, but found '9'"),
        ("1 2 6 5", "1 6 2 5", "the face on line 12 crosses itself"),
        ("-2 0 0 0\n", "-2 0 0 0\n7", "line 15: there is more after the 3 faces"),
    ],
)
def test_a_bad_file_is_refused_at_its_line(save, old, new, cause):
    with pytest.raises(MapFormatError, match=cause):
        load_mesh(save("a.mesh", STRIP.replace(old, new)))


def test_it_is_no_grid_and_takes_no_options(save):
    with pytest.raises(MapFormatError, match="load_mesh"):
        load_map(file := save("a.mesh", STRIP))
    with pytest.raises(ValueError, match=r"`threshold` does not apply to a\.mesh"):
        load_mesh(file, threshold=1)
