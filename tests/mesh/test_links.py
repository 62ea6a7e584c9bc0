"""Links between points of a mesh."""

import math

import pytest

from engine.pathing import NavMesh, Pathfinder, Status

from .levels import box
from .scenes import play, play_with_radius

pytestmark = pytest.mark.usefixtures("landmarks_on_small_levels")


def islands():
    return NavMesh([box(0, 0, 4, 4), box(6, 0, 10, 4)])


@pytest.mark.parametrize("seed", range(60))
def test_links_come_and_go(seed):
    play(seed, ["link", "link", "obstacle"])


@pytest.mark.parametrize("seed", range(60))
def test_links_among_doors_with_factors(seed):
    play(seed, ["link", "link", "door", "switch"], {1: 0, 2: 3})


@pytest.mark.parametrize("seed", range(30))
def test_links_with_a_radius(seed):
    play_with_radius(seed, ["link", "link", "obstacle", "switch"])


def test_a_link_cannot_be_cut_part_way():
    (mesh := islands()).add_link((4, 2), (6, 2), 5)
    path = Pathfinder(mesh).find((1, 2), (9, 2))
    assert (path.links.tolist(), path.costs.tolist()) == ([False, True, False], [0, 3, 8, 11])
    cuts = [path.up_to(budget) for budget in (2, 7.9, 8, 9)]
    assert [(cut.cost, cut[-1]) for cut in cuts] == [(2, (3, 2)), (3, (4, 2)), (8, (6, 2)), (9, (7, 2))]
    assert cuts[-1].links.tolist() == [False, True, False]
    assert Pathfinder(mesh).find((9, 2), (1, 2)).status == Status.NO_PATH


@pytest.mark.parametrize("door", [box(1, 0, 2, 4), box(2, 0, 3, 4), box(2, 2, 3, 3), box(1, 1, 2, 2)])
def test_an_end_on_the_rim_of_a_shut_door_still_serves(door):
    (mesh := islands()).add_link((2, 2), (8, 2), 1)
    mesh.add_door(door)
    assert Pathfinder(mesh).find((2, 2), (9, 2)).cost == 2


def test_an_end_under_a_door_serves_while_that_is_open():
    (mesh := islands()).add_link((2, 2), (8, 2), 1, two_way=True)
    door = mesh.add_door(box(1, 1, 3, 3))
    assert not mesh.connected((9, 2), (0, 2))
    mesh.set_open(door, True)
    assert Pathfinder(mesh).find((9, 2), (0, 2)).cost == 4


def test_a_disc_takes_a_link_from_where_it_fits():
    (mesh := islands()).add_link((4, 2), (6, 2), 5)
    path = Pathfinder(mesh.for_radius(0.5)).find((1, 2), (9, 2))
    assert (list(path), path.cost) == ([(1, 2), (3.5, 2), (6.5, 2), (9, 2)], 10)


def test_a_bad_link_names_its_cause_and_changes_nothing():
    mesh, good = islands(), ((1, 1), (7, 1))
    for call, cause in [
        (lambda: mesh.add_link([(1, 1), (2, 2)], [(7, 1), (2, 2)], 1), "both ends"),
        (lambda: mesh.add_link(*good, -1), "cost"),
        (lambda: mesh.add_link(*good, math.nan), "cost"),
        (lambda: mesh.add_link(*good, 1, kind=256), "kind"),
        (lambda: mesh.remove_link(*good), "no link"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
    assert (mesh.version, mesh.links) == (0, ())


def test_links_with_too_many_lines_of_sight_are_refused(monkeypatch):
    monkeypatch.setattr("engine.pathing._maps.mesh.sights.MAX_SIGHTS", 200_000)
    wide = (mesh := islands()).for_radius(0.1)
    mesh.add_link((4, 2), (6, 2), 5)
    ends = mesh.random_points(4400, seed=0)
    with pytest.raises(ValueError, match="too open"):
        mesh.add_link(ends[::2], ends[1::2], 0)
    assert (mesh.version, len(mesh.links)) == (1, 1)
    assert [Pathfinder(each).find((1, 2), (9, 2)).cost for each in (mesh, wide)] == pytest.approx([11, 10.8])
