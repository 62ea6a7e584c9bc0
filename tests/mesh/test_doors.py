"""Doors, which are obstacles while they are shut and nothing while they are open."""

import math

import pytest
import shapely

from engine.pathing import NavMesh, Pathfinder, Status

from .levels import box
from .scenes import play, play_with_radius

pytestmark = pytest.mark.usefixtures("landmarks_on_small_levels")
ROLES = ["door", "door", "switch", "switch", "obstacle"]


def two_rooms():
    return NavMesh(box(0, 0, 10, 10), [box(4, 0, 6, 4), box(4, 6, 6, 10)])


@pytest.mark.parametrize("seed", range(60))
def test_doors_come_go_and_switch(seed):
    play(seed, ROLES)


@pytest.mark.parametrize("seed", range(30))
def test_doors_with_a_radius(seed):
    play_with_radius(seed, ROLES)


@pytest.mark.parametrize(
    "doors",
    [
        [box(4, 4, 6, 6)],
        [box(4.5, 3, 5.5, 7)],
        [[(5, 4), (6, 5), (5, 6), (4, 5)]],
        [shapely.LineString([(5, 4), (5, 6)])],
        [box(4, 4, 5, 6), box(5, 4, 6, 6)],
        [box(4, 4, 5.5, 6), box(4.5, 4, 6, 6)],
        [box(4, 4, 6, 6)] * 2,
    ],
    ids=["flush", "into the walls", "at two points", "a line", "one behind another", "overlapping", "twice"],
)
@pytest.mark.parametrize("radius", [0, 0.5])
def test_a_doorway_is_open_only_if_all_its_doors_are(doors, radius):
    ids = (mesh := two_rooms()).add_door(doors)
    finder = Pathfinder(mesh.for_radius(radius))
    for door in ids:
        assert finder.find((1, 5), (9, 5)).status == Status.NO_PATH
        mesh.set_open(door, True)
    assert list(finder.find((1, 5), (9, 5))) == [(1, 5), (9, 5)]
    mesh.set_open(ids[0], False)
    assert not finder.grid.connected((1, 5), (9, 5))
    mesh.remove_door(ids[0])
    assert finder.find((1, 5), (9, 5)).cost == 8


def test_one_leaf_of_two_is_gone_round():
    lower, upper = (mesh := two_rooms()).add_door([box(4, 4, 6, 5), box(4, 5, 6, 6)])
    mesh.set_open([lower, upper], [False, True])
    assert Pathfinder(mesh).find((1, 1), (9, 1)).cost == 12


def test_the_last_state_given_for_a_door_holds():
    door = (mesh := two_rooms()).add_door(box(4, 4, 6, 6))
    for states in ([True, True], [True, False], [False, True], [False, False]):
        mesh.set_open([door, door], states)
        assert mesh.contains((5, 5)) == states[1]


def test_a_bad_switch_names_its_cause_and_changes_nothing():
    door, rock = (mesh := two_rooms()).add_door(box(4, 4, 6, 6)), mesh.add_obstacle(box(1, 1, 2, 2))
    for ids, is_open, error, cause in [
        ([door, 7], True, ValueError, "no door 7"),
        ([door, rock], True, ValueError, "is of an obstacle"),
        ([door], [True, True], ValueError, "one for each"),
        (door, "yes", TypeError, "is_open"),
        (math.nan, True, TypeError, "a door's id"),
    ]:
        with pytest.raises(error, match=cause):
            mesh.set_open(ids, is_open)
    with pytest.raises(TypeError, match="read-only"):
        mesh.for_radius(1).set_open(door, True)
    assert mesh.version == 2 and not mesh.contains((5, 5))
