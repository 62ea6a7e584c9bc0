"""Kinds of ground, and the factors that `for_costs` gives them: their validation, for every type of map."""

import math
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import checks
from .checks import show
from .types import Kinds

MAX_KIND = 255

# `(kind, factor)` pairs in order of kind, with inf for a closed kind and no factor of 1. So equal mappings are equal.
Factors: TypeAlias = tuple[tuple[int, float], ...]

_GREATEST_FACTOR = 1e100  # Far past the range of costs, and far short of a product that rounds to 0 or inf


def kind_of(value: Any, name: str = "kind") -> int:
    """Check one kind of ground, and return it as an int."""
    if not checks.is_integer(value):
        raise TypeError(f"{name} must be an integer from 0 to {MAX_KIND}, not {show(value)}")
    if not 0 <= value <= MAX_KIND:
        raise ValueError(f"{name} must be from 0 to {MAX_KIND}, not {show(int(value))}")
    return int(value)


def _kinds_in(array: NDArray[Any], name: str) -> Kinds:
    if array.size and array.dtype.kind not in "biu":
        raise TypeError(f"{name} must hold integers from 0 to {MAX_KIND}, not {array.dtype} values")
    if (is_outside := (array < 0) | (array > MAX_KIND)).any():
        index = np.argwhere(is_outside)[0].tolist()
        raise ValueError(f"{name} has {array[tuple(index)]} at index {index}; a kind must be from 0 to {MAX_KIND}")
    return np.array(array, np.uint8, order="C")


def kinds_for(values: Any, shape: tuple[int, ...], name: str) -> Kinds:
    """Check one kind for all the items of a shape, or one for each, and return a fresh array of that shape."""
    if not np.iterable(values) or isinstance(values, str | bytes):
        return np.full(shape, kind_of(values[()] if isinstance(values, np.ndarray) else values, name), np.uint8)
    each = f"one for each of the {shape[0]}" if len(shape) == 1 else f"a table of the costs' shape, {shape}"
    array = checks.array_of(checks.listed(values), name, wanted := f"one kind, or {each}")
    if array.shape != shape:
        hint = checks.order_hint(array.shape, shape)
        raise ValueError(f"{name} must be {wanted}, but its shape is {array.shape}{hint}")
    return _kinds_in(array, name)


def _in_order(factors: Mapping[int, float]) -> Factors:
    return tuple(
        (kind, factor if factor == math.inf else min(max(factor, 1 / _GREATEST_FACTOR), _GREATEST_FACTOR))
        for kind, factor in sorted(factors.items())
        if factor != 1
    )


def factors_of(mapping: object) -> Factors:
    """The factors in a user's `{kind: factor}` mapping, in which 0 and inf both close a kind."""
    if not isinstance(mapping, Mapping):
        raise TypeError(f"factors must be a {{kind: factor}} mapping, not {show(mapping)}")
    given = {kind_of(kind, "each kind in factors"): factor for kind, factor in mapping.items()}
    return _in_order(
        {kind: checks.number(factor, f"the factor of kind {kind}", 0) or math.inf for kind, factor in given.items()}
    )


def product_of(one: Factors, other: Factors) -> Factors:
    """The factors that have the effect of applying both `one` and `other`."""
    first, second = dict(one), dict(other)
    return _in_order({kind: first.get(kind, 1.0) * second.get(kind, 1.0) for kind in first | second})
