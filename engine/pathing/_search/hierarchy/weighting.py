"""How costs are stored in a tree.

Where every cost is a multiple of one unit, as in most games, weights are int32: half the memory and twice the speed of
float64, and equal routes tie exactly. A diagonal's length is then a fraction p/q close to it. float32 would not do,
because it loses a small cost beside a large one.
"""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ..._core.types import Floats

_FAR = 2**30 - 1  # So that the sum of two weights fits an int32
_HEADROOM = 4  # Routes may be this many times the map's radius before they are lost to the tree.
_MOST_ERROR = 3e-7  # In one weight. A route that is chosen by them is dearer than the cheapest by at most twice this.
_SMALL_ERROR = 2e-8
_DIVISIONS = np.array([1, 2, 3, 4, 5, 8, 10, 16, 20, 100, 1000])


class Weighting(NamedTuple):
    """How a tree turns costs into stored weights. `scale`, `far` and `error` are as in `Tree`."""

    dtype: Any
    scale: float
    far: float
    error: float


FLOATS = Weighting(np.float64, 1.0, math.inf, 1e-12)


def _rounding(values: Floats) -> float:
    return float((abs(np.rint(values) - values) / values).max(initial=0))


def _denominator(diagonal: float, most: float) -> tuple[int, float]:
    fraction = Fraction(diagonal).limit_denominator(max(int(most), 1))
    return fraction.denominator, abs(float(fraction) / diagonal - 1)


def suits(weighting: Weighting, costs: Floats, diagonal: float) -> bool:
    """Can a weighting represent each of these costs, and each times `diagonal`, within its error?"""
    exact = np.append(costs, costs * diagonal) * weighting.scale
    exact = exact[(exact > 0) & (exact < weighting.far)]
    return weighting == FLOATS or _rounding(exact) <= weighting.error


def choose_weighting(costs: Floats, diagonal: float, radius: float) -> Weighting:
    """Choose how a tree stores its weights.

    The map's moves have these costs, some of them times `diagonal`, and its routes cost up to about `radius`.
    """
    costs = np.unique(costs[(costs > 0) & (costs < math.inf)])
    costs = costs if len(costs) else np.ones(1)
    most = _FAR / (_HEADROOM * max(radius, costs[-1]))
    units = [*_DIVISIONS, *(_DIVISIONS / max(costs[0], 1e-100))]
    per_cost = next((unit for unit in units if unit <= most and _rounding(costs * unit) < _MOST_ERROR / 4), None)
    if per_cost is None:
        return FLOATS
    for finer in (200, 20, 4, 2, 1):  # A finer unit leaves room for new costs, if the diagonal stays accurate.
        denominator, error = _denominator(diagonal, most / (per_cost * finer))
        if per_cost * finer <= most and error < _SMALL_ERROR:
            break
    error += _rounding(costs * per_cost)
    weighting = Weighting(np.int32, float(per_cost * finer * denominator), float(_FAR), error * 1.01 + FLOATS.error)
    return weighting if error <= _MOST_ERROR and suits(weighting, costs, diagonal) else FLOATS
