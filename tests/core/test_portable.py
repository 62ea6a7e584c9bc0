"""The library's own trigonometry, against the C library's."""

import math

import numpy as np

from engine.pathing._core.portable import angle_of, direction


def test_directions_are_right_to_rounding():
    angles = np.random.default_rng(0).uniform(-7, 7, 5000)
    assert abs(direction(angles) - np.column_stack([np.cos(angles), np.sin(angles)])).max() < 1e-15


def test_quarter_turns_are_exact():
    assert [direction(math.radians(turn)).tolist() for turn in (0, 90, 180, -90)] == [[1, 0], [0, 1], [-1, 0], [0, -1]]


def test_angles_are_right_to_rounding():
    rng = np.random.default_rng(0)
    x, y = np.vstack([rng.normal(size=(5000, 2)) * 10.0 ** rng.integers(-9, 9, (5000, 2)), np.eye(2), -np.eye(2)]).T
    assert np.allclose(angle_of(x, y), np.arctan2(y, x), rtol=2e-15, atol=0)
