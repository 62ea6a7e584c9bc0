"""What a kind of walker can do: as a user says it, and in cells."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, get_args

import numpy as np

from ..._core import checks
from ..._core.checks import show
from ..._core.kinds import MAX_KIND
from ..._core.types import Diagonal
from ...kernels.grid.rules import WAYS_NEEDED
from ...kernels.surface.nodes import Rules
from ...kernels.voxels.directions import ROOTS
from ...kernels.voxels.heuristics import Rates
from ...kernels.voxels.keys import BITS
from ..voxels.frame import Frame

MAX_HEIGHT, MAX_RADIUS = 4096, 32  # Cells. The first limits a climb too.
_ROUNDING = 1e-6  # Of a cell, so that 0.6 is three cells of 0.2


def _block_costs(costs: Any) -> tuple[tuple[int, float], ...]:
    if costs is not None and not isinstance(costs, Mapping):
        raise TypeError(f"costs must be a {{kind of block: cost}} mapping, not {show(costs)}")
    for kind in costs or ():
        if not checks.is_integer(kind) or not 1 <= kind <= MAX_KIND:
            raise ValueError(f"each key of costs must be a kind of block, from 1 to {MAX_KIND}, not {show(kind)}")
    return tuple(sorted((int(kind), checks.cost_of(cost)) for kind, cost in (costs or {}).items()))


@dataclasses.dataclass(frozen=True)
class Walker:
    """The checked arguments of `for_walkers`, in the world's units. Saved games hold the fields by name."""

    height: float
    climb: float
    drop: float
    radius: float
    costs: tuple[tuple[int, float], ...]  # By kind of block, with inf for one that cannot be stood on
    climb_cost: float
    diagonal: Diagonal
    on_corner: bool = False  # Is its disc on the far corner of its cell? An agent's is, if that suits its width.

    @classmethod
    def checked(
        cls,
        frame: Frame,
        height: Any,
        climb: Any,
        drop: Any,
        radius: Any,
        costs: Any,
        climb_cost: Any,
        diagonal: Any,
        on_corner: Any = False,
    ) -> "Walker":
        tallest = MAX_HEIGHT * frame.cell_height
        if not (height := checks.number(height, "height", 0, tallest)):
            raise ValueError("height must be more than 0")
        return cls(
            height,
            checks.number(climb, "climb", 0, tallest),
            checks.number(drop, "drop", 0),
            checks.number(radius, "radius", 0, MAX_RADIUS * frame.cell_size),
            _block_costs(costs),
            checks.number(climb_cost, "climb_cost", 0, checks.MAX_COST),
            checks.choice(diagonal, "diagonal", get_args(Diagonal)),
            bool(on_corner),
        )

    def rules(self, frame: Frame, steep: int | None) -> Rules:
        """This walker's rules in cells. It stands on the kind of block `steep` only if its costs say so."""
        prices = np.ones(MAX_KIND + 1)
        prices[[0, steep or 0]] = math.inf
        for kind, cost in self.costs:
            prices[kind] = cost
        climb, drop = (
            math.floor(min(each / frame.cell_height + _ROUNDING, 1 << BITS)) for each in (self.climb, self.drop)
        )
        height = max(math.ceil(self.height / frame.cell_height - _ROUNDING), 1)
        radius = max(self.radius / frame.cell_size - _ROUNDING, 0.0)
        return Rules(
            height, climb, drop, radius, self.on_corner / 2, WAYS_NEEDED[self.diagonal], prices * frame.cell_size
        )

    def rates(self, frame: Frame, rules: Rules) -> Rates:
        """The heuristic's rates for this walker: what the way across the cheapest ground costs."""
        least = float(rules.prices.min()) if rules.prices.min() < math.inf else 1.0
        slant = 1.0 if self.diagonal == "never" else ROOTS[2] - 1
        return Rates(least, least * slant, 0.0, self.climb_cost * frame.cell_height, 0.0)
