"""The traits that `add` and `change` take, checked and turned into columns of the agents' records."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core import checks
from ..._core.portable import direction
from ..roster import LEAST_AMOUNT, MOST_AMOUNT, amounts_of

ALL_LAYERS = 2**32 - 1
AMOUNTS = {  # The least and the most of each
    "radius": (LEAST_AMOUNT, MOST_AMOUNT),
    "speed": (0.0, MOST_AMOUNT),
    "mass": (LEAST_AMOUNT, MOST_AMOUNT),
    "acceleration": (LEAST_AMOUNT, math.inf),
    "turn_rate": (LEAST_AMOUNT, math.inf),
}
WHOLE_NUMBERS = {"team": 2**31 - 1, "layers": ALL_LAYERS}  # The most of each; the least is 0.

Columns = dict[str, NDArray[Any]]


def whole_numbers_of(values: Any, name: str, count: int) -> NDArray[Any]:
    """One team or mask of layers for all, or one for each."""
    wanted = f"a whole number from 0 to {WHOLE_NUMBERS[name]:,}, or one for each of the {count} agents"
    numbers = checks.integers_of(checks.listed(values), name, wanted)
    if numbers.shape not in ((), (count,)):
        raise ValueError(f"{name} must be {wanted}, but its shape is {numbers.shape}")
    for wrong in numbers.reshape(-1)[((numbers < 0) | (numbers > WHOLE_NUMBERS[name])).reshape(-1)]:
        raise ValueError(f"{name} must be {wanted}, not {wrong}")
    return numbers.reshape(-1)


def columns_of(traits: dict[str, Any], count: int) -> Columns:
    """The columns that some traits give to so many agents. Each has one item for all, or one each."""
    columns: Columns = {}
    for name, values in traits.items():
        if name == "heading":
            angles = amounts_of(values, name, count, "agents", -MOST_AMOUNT)
            columns["facing_x"], columns["facing_y"] = direction(angles).T
        elif name in WHOLE_NUMBERS:
            columns[name] = whole_numbers_of(values, name, count)
        elif name in AMOUNTS:
            columns[name] = amounts_of(values, name, count, "agents", *AMOUNTS[name])
        else:
            names = ", ".join([*AMOUNTS, "heading", *WHOLE_NUMBERS, "world"])
            raise TypeError(f"agents have no trait called {name!r}; they have {names}")
    if "speed" in columns and ((columns["speed"] > 0) & (columns["speed"] < LEAST_AMOUNT)).any():
        raise ValueError(f"speed must be 0, or at least {LEAST_AMOUNT:g}")
    for name in columns.keys() & {"acceleration", "turn_rate"}:  # Their squares must not overflow.
        columns[name] = np.where(columns[name] > MOST_AMOUNT**2, math.inf, columns[name])
    return columns
