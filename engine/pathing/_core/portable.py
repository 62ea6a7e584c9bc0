"""Lengths and trigonometry that give the same bits on every machine, which lockstep games rely on.

IEEE 754 fixes the result of adding, multiplying, dividing and taking a square root, and these use nothing else. numpy's
own `hypot`, `sin` and the like vary with the processor and the C library. So do its complex and matrix products, which
fuse a multiplication and an addition where they can.
"""

import math
from typing import Any

import numpy as np

from .types import Floats

# Taylor series in the square of the argument, the highest power first
_COSINE = [(-1) ** k / math.factorial(2 * k) for k in reversed(range(9))]
_SINE = [(-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(9))]
_ARCTANGENT = [(-1) ** k / (2 * k + 1) for k in reversed(range(12))]
_QUARTER_TURNS = np.array([(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)])


def length(x: Any, y: Any) -> Floats:
    """The length of each vector `(x, y)`."""
    return np.sqrt(x * x + y * y)


def rotated(vectors: Floats, by: Floats) -> Floats:
    """`(..., 2)` vectors, each turned and scaled as `(1, 0)` would be to give `by`."""
    x, y, cos, sin = vectors[..., 0], vectors[..., 1], by[..., 0], by[..., 1]
    return np.stack([x * cos - y * sin, x * sin + y * cos], axis=-1)


def direction(angles: Any) -> Floats:
    """The unit vector `(cos, sin)` of each angle in radians. Whole quarter turns are exact."""
    angles = np.fmod(angles, math.tau)
    quarters = np.rint(angles / (math.pi / 2))
    rest = angles - quarters * (math.pi / 2)
    small = np.stack([np.polyval(_COSINE, rest * rest), rest * np.polyval(_SINE, rest * rest)], axis=-1)
    return rotated(small, _QUARTER_TURNS[quarters.astype(np.intp) % 4])


def angle_of(x: Any, y: Any) -> Floats:
    """The angle from +x to each nonzero vector `(x, y)`, from -pi to pi."""
    slope = np.minimum(abs(x), abs(y)) / np.maximum(abs(x), abs(y))
    for _ in range(2):  # Each halves the angle.
        slope = slope / (1 + length(1, slope))
    angle = 4 * slope * np.polyval(_ARCTANGENT, slope * slope)
    angle = np.where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    return np.copysign(np.where(x < 0, math.pi - angle, angle), y)
