import numpy as np
import pytest

from engine.pathing import HexGrid

from .scenes import sketch
from .validator import check_tick


@pytest.mark.parametrize(
    ("before", "after", "complaint"),
    [
        ([(0, 0), (2, 0)], [(1, 0), (1, 0)], "share"),
        ([(0, 0), (1, 0)], [(1, 0), (0, 0)], "swap"),
        ([(0, 0), (1, 0)], [(1, 1), (0, 1)], "cross"),
        ([(0, 0)], [(2, 0)], "illegal"),
        ([(1, 1)], [(2, 1)], "illegal"),
        ([(1, 1)], [(2, 0)], "illegal"),
        ([(0, 0)], [(-1, 0)], "off the map"),
    ],
)
def test_it_catches_each_kind_of_foul(before, after, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_tick(sketch(".../..#", "no_cut"), np.array(before), np.array(after))


def test_it_knows_which_hexagons_touch():
    grid = HexGrid(np.ones((2, 2)), layout="odd-r")
    assert check_tick(grid, np.array([(1, 0)]), np.array([(0, 1)])) == {0: 1}
    with pytest.raises(AssertionError, match="illegal"):
        check_tick(grid, np.array([(0, 0)]), np.array([(1, 1)]))


def test_it_judges_each_unit_by_its_own_world():
    field, walled = sketch("../.."), sketch(".#/..")
    before, after = np.array([(0, 0), (0, 1)]), np.array([(1, 0), (1, 1)])
    assert check_tick(field, before, after, [field, walled]) == {0: 1, 1: 1}
    with pytest.raises(AssertionError, match="illegal"):
        check_tick(field, before, after, [walled, field])
