"""Checking the points that users give."""

import numbers
from typing import Any

import numpy as np

from ..._core import checks
from ..._core.checks import show
from ..._core.types import Floats, Point

MAX_COORDINATE = 1e15
_RANGE = f"finite and within {MAX_COORDINATE:g}"


def is_one_point(value: Any) -> bool:
    try:
        return len(value) == 2 and isinstance(value[0], numbers.Number) and not isinstance(value, bytes | dict)
    except (TypeError, LookupError):
        return False


def point_of(value: Any, role: str) -> Point:
    if type(value) is tuple and len(value) == 2:
        x, y = value
    elif is_one_point(value):
        x, y = value.tolist() if type(value) is np.ndarray else (value[0], value[1])
    else:
        raise TypeError(f"{role} must be an (x, y) point, not {show(value)}")
    if type(x) is not float or type(y) is not float:
        x, y = checks.number(x, f"the x of {role}"), checks.number(y, f"the y of {role}")
    if -MAX_COORDINATE <= x <= MAX_COORDINATE and -MAX_COORDINATE <= y <= MAX_COORDINATE:
        return x, y
    raise ValueError(f"{role} must be {_RANGE}, not {(x, y)}")


def rows_of_numbers(values: Any, role: str, wanted: str, widths: tuple[int, ...]) -> Floats:
    """One row of coordinates or many, each of one of some widths, as a fresh 2-D array."""
    check_range(rows := np.atleast_2d(checks.vectors_of(values, role, wanted, widths)), role)
    return rows


def check_range(points: Floats, role: str) -> None:
    is_good = abs(points) <= MAX_COORDINATE
    if not is_good.all():
        row = int(is_good.all(axis=1).argmin())
        point = tuple(points[row].tolist())
        raise ValueError(f"point {row} of {role} is {point}; coordinates must be {_RANGE}, and not NaN")


def points_of(values: Any, role: str) -> Floats:
    """One point or many, as a fresh `(n, 2)` array."""
    if is_one_point(values):
        return np.array([point_of(values, role)])
    return rows_of_numbers(values, role, "an (x, y) point or an (n, 2) array of numbers", (2,))


def pairs_of(ones: Any, others: Any, roles: tuple[str, str]) -> Floats:
    """Pair up points as `(n, 4)` rows. There must be as many on each side, or a single point on one side."""
    sides = points_of(ones, roles[0]), points_of(others, roles[1])
    ends = np.empty((checks.count_pairs(sides, (is_one_point(ones), is_one_point(others)), roles), 4))
    ends[:, :2], ends[:, 2:] = sides
    return ends
