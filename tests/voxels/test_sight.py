"""Lines of sight among voxels, against a test of the line with each block's closed box in exact fractions."""

from fractions import Fraction

import numpy as np
import pytest

from engine.pathing import VoxelGrid


def touches(a, b, block):
    first, last = Fraction(0), Fraction(1)
    for start, end, at in zip(a, b, block, strict=True):
        if start == end:
            if start != at:
                return False
            continue
        low, high = sorted(Fraction(2 * (at - start) + side, 2 * (end - start)) for side in (-1, 1))
        first, last = max(first, low), min(last, high)
    return first <= last


@pytest.mark.parametrize("seed", range(6))
def test_a_line_is_stopped_by_every_block_that_it_touches(seed):
    rng, origin = np.random.default_rng(seed), np.array([-5, -9, 3])
    blocks = rng.random((6, 10, 12)) < 0.04
    world, solid = VoxelGrid(blocks, origin=origin), (np.argwhere(blocks)[:, ::-1] + origin).tolist()
    a, b = rng.integers(0, (12, 10, 6), (2, 300, 3)) + origin
    expected = [not any(touches(*ends, block) for block in solid) for ends in zip(a.tolist(), b.tolist(), strict=True)]
    assert 60 < sum(expected) < 240
    assert world.line_of_sight(a, b).tolist() == world.line_of_sight(b, a).tolist() == expected


def test_sight_follows_edits_and_stops_at_space_that_was_not_given():
    world = VoxelGrid.empty((16_000, 9, 9))
    assert world.line_of_sight((0, 0, 0), (15_999, 8, 8)) is True
    assert world.line_of_sight((0, 4, 4), [(0, 4, 4), (0, 4, 9), (-1_000_000, 1_000_000, 0)]).tolist() == [1, 0, 0]
    world.set_block((8000, 4, 4), 7)
    assert world.line_of_sight((0, 0, 0), (15_999, 8, 8)) is False
    assert world.line_of_sight([], []).shape == (0,)
    with pytest.raises(ValueError, match=r"\(x, y, z\)"):
        world.line_of_sight((0, 0), (1, 1, 1))
