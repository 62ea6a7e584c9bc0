"""A query, validated, and the choice of how it is answered."""

import enum
import math
from typing import Any, NamedTuple

import numpy as np

from .._core import checks
from .._core.types import NOWHERE, Nodes
from .._maps.space import SearchSpace


class FastPath(enum.Enum):
    """How much of a request one call to a kernel can answer, with no `QuerySolver`."""

    NONE = enum.auto()
    WHOLE = enum.auto()
    THEN_NEAREST = enum.auto()  # If that call fails, a second one to the cell nearest the goal is sure to succeed.


class Options(NamedTuple):
    """Each field's default is the option left out."""

    blocked: Nodes = NOWHERE  # Sorted
    partial: bool = False
    bound: float = math.inf

    def fast_path(self, space: SearchSpace) -> FastPath:
        """The only place where that is decided. An option that is not named here rules the fast path out."""
        for index in _FOR_THE_SOLVER:
            value = self[index]
            if len(value) if isinstance(value, np.ndarray) else value != NO_OPTIONS[index]:
                return FastPath.NONE
        if not self.partial:
            return FastPath.WHOLE
        return FastPath.NONE if self.bound < math.inf or space.one_way else FastPath.THEN_NEAREST


NO_OPTIONS = Options()
_FOR_THE_SOLVER = [index for index, name in enumerate(Options._fields) if name not in ("partial", "bound")]


class Request(NamedTuple):
    start: int
    goals: Nodes
    options: Options


def options_of(space: SearchSpace, blocked: Any, partial: object, max_cost: object) -> Options:
    nodes = NOWHERE if blocked is None else np.sort(space.nodes(blocked, "blocked"))
    if checks.flag(partial, "partial"):
        space.check_partial()
    return Options(nodes, bool(partial), checks.bound_of(max_cost))
