"""A query and its options, validated."""

import math
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .._core import checks
from .._core.checks import MAX_COST
from .._core.types import NO_COSTS, NOWHERE, Floats, Integers, Nodes
from .._maps.space import SearchSpace

_Key = TypeVar("_Key")
Extra: TypeAlias = Mapping[_Key, float] | ArrayLike

_SMALL_MAP = 1 << 14  # Nodes. To search one by cells takes less than to find a path first and then bend it.
_EXTRA_RANGE = f"an extra cost must be from 0 to {MAX_COST:,.0f}, or inf to block its cell"


class Options(NamedTuple):
    """Each field's default is the option left out."""

    blocked: Nodes = NOWHERE
    partial: bool = False
    bound: float = math.inf
    extra: Floats = NO_COSTS  # One for each of `extra_nodes` or, if there are none, for each node
    extra_nodes: Integers = NOWHERE
    within: int = 0
    stops: Nodes = NOWHERE  # Sorted

    def needs_cells(self, space: SearchSpace) -> bool:
        """Is it a waste to look first for the path that there would be with no extra costs?"""
        return len(self.extra) > 0 and (space.size <= _SMALL_MAP or not len(self.extra_nodes))


NO_OPTIONS = Options()


class Request(NamedTuple):
    start: int
    goals: Nodes
    options: Options


def _bounds_of(costs: Collection[Any]) -> tuple[float, float]:
    """No cost is less than the first, or greater than the second."""
    try:
        least, total = min(costs, default=0), math.fsum(costs)
    except (TypeError, ValueError, OverflowError):
        total = math.nan
    if total <= MAX_COST and least >= 0:
        return least, total
    checked = [checks.number(cost, "each cost in extra") for cost in costs]
    return min(checked), max(checked)


def _extra_of(space: SearchSpace, extra: Any) -> tuple[Floats, Integers, Nodes]:
    """The costs, their nodes, and the nodes that they block."""
    nodes: Integers
    if type(extra) is dict or isinstance(extra, Mapping):
        nodes, (least, most) = np.array(space.each_node(extra, "in extra,"), np.intp), _bounds_of(extra.values())
        costs = np.fromiter(extra.values(), np.float64, len(extra))
    else:
        wanted = "a {cell: cost} mapping or a map-shaped array"
        if (array := checks.array_of(extra, "extra", wanted)).ndim == 0:
            raise TypeError(f"extra must be {wanted}, not {checks.show(extra)}")
        checks.check_shape(array, space.shape, "extra")
        nodes, costs = NOWHERE, checks.numbers_of(array, "extra").reshape(-1)
        least, most = costs.min(), costs.max()
    walls = NOWHERE
    if most == math.inf:
        places = np.flatnonzero(costs == math.inf).astype(np.int32)
        walls, costs[places] = nodes[places].astype(np.int32) if len(nodes) else places, 0
        most = costs.max()
    if least < 0 or most > MAX_COST:
        raise ValueError(f"{_EXTRA_RANGE}, not {float(least if least < 0 else most)!r}")
    if most == 0:
        return NO_COSTS, NOWHERE, walls
    nodes, costs = space.spread_costs(nodes, costs)
    return costs, nodes, walls


def options_of(
    space: SearchSpace, blocked: Any, partial: object, max_cost: object, extra: Any, within: object, stop_at: Any
) -> Options:
    nodes = NOWHERE if blocked is None else space.nodes(blocked, "blocked")
    if partial is not False and checks.flag(partial, "partial"):
        space.check_partial()
    costs, extra_nodes, walls = (NO_COSTS, NOWHERE, NOWHERE) if extra is None else _extra_of(space, extra)
    return Options(
        np.append(nodes, walls) if len(walls) else nodes,
        bool(partial),
        checks.bound_of(max_cost),
        costs,
        extra_nodes,
        0 if within is NO_OPTIONS.within else min(checks.integer(within, "within", 0), space.size),
        NOWHERE if stop_at is None else space.barred(np.unique(space.nodes(stop_at, "stop_at"))),
    )
