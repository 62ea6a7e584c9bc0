"""A query and its options, validated."""

import math
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._core import checks
from .._core.checks import MAX_COST
from .._core.types import NO_COSTS, NOWHERE, Floats, Integers, Mask, Nodes
from .._maps.space import SearchSpace
from .._search.calls import call
from ..kernels.routing.extras import split_costs

_Key = TypeVar("_Key")
Extra: TypeAlias = Mapping[_Key, float] | ArrayLike

_SMALL_MAP = 1 << 14  # Up to this many nodes, a search by cells beats finding the plain route and then adapting it.
_MAX_COST_BITS = int(np.float64(MAX_COST).view(np.int64))
_EXTRA_RANGE = f"an extra cost must be from 0 to {MAX_COST:,.0f}, or inf to block its cell"


class Options(NamedTuple):
    """The checked options of a query. Each field's default is the option left out."""

    blocked: NDArray[Any] = NOWHERE  # Here and below, places are nodes, or keys on a map of voxels.
    partial: bool = False
    bound: float = math.inf
    extra: Floats = NO_COSTS  # One for each of `extra_nodes` or, if there are none, for each node
    extra_nodes: Integers = NOWHERE
    within: int = 0
    stops: NDArray[Any] = NOWHERE  # Sorted
    mask: Any = None  # More nodes that are blocked: a bool for each, perhaps the caller's own; or `packed` bits
    max_cost: float = math.inf  # `bound` without its room for rounding; only meshes set it.

    def packed(self) -> "Options":
        """The options in a form that is small, and safe from the caller's later changes."""
        return self if self.mask is None or self.mask.dtype != bool else self._replace(mask=np.packbits(self.mask))

    def needs_cells(self, space: SearchSpace) -> bool:
        """Is it a waste to look first for the path that there would be with no extra costs?"""
        return len(self.extra) > 0 and (space.size <= _SMALL_MAP or not len(self.extra_nodes))


NO_OPTIONS = Options()


class Request(NamedTuple):
    """A checked query. Its ends are nodes, or on a mesh points."""

    start: Any
    goals: Any
    options: Options


def _bounds_of(costs: Collection[Any]) -> tuple[float, float]:
    """A lower and an upper bound on some costs, which need not be tight. Raises if one is not a number."""
    try:
        least, total = min(costs, default=0), math.fsum(costs)
    except (TypeError, ValueError, OverflowError):
        total = math.nan
    if total <= MAX_COST and least >= 0:
        return least, total
    checked = [checks.number(cost, "each cost in extra") for cost in costs]
    return min(checked), max(checked)


def check_extra(least: float, most: float) -> None:
    """Refuse extra costs whose least or greatest is out of range."""
    if least < 0 or most > MAX_COST:
        raise ValueError(f"{_EXTRA_RANGE}, not {float(least if least < 0 else most)!r}")


def mapped_extra(space: SearchSpace, extra: Mapping[Any, float]) -> tuple[Integers, Floats, Nodes]:
    """The nodes of a mapping, their finite costs, and the nodes that it blocks."""
    nodes, (least, most) = np.array(space.each_node(extra, "in extra,"), np.intp), _bounds_of(extra.values())
    costs, walls = np.fromiter(extra.values(), np.float64, len(extra)), NOWHERE
    if most == math.inf:
        walls = nodes[costs == math.inf].astype(space.node_type)
        costs[costs == math.inf] = 0
        most = costs.max()
    check_extra(least, most)
    return (nodes, costs, walls) if most else (NOWHERE, NO_COSTS, walls)


def _dense_extra(space: SearchSpace, extra: Any) -> tuple[Floats, Mask | None]:
    """A copy of the finite costs in a map-shaped array, and a mask of the nodes that it blocks, both in one pass."""
    wanted = "a {cell: cost} mapping or a map-shaped array"
    if (array := checks.array_of(extra, "extra", wanted)).ndim == 0:
        raise TypeError(f"extra must be {wanted}, not {checks.show(extra)}")
    checks.check_shape(array, space.shape, "extra")
    given = array if array.dtype == np.float64 and array.flags.carray else checks.numbers_of(array, "extra")
    costs, mask = np.empty(space.size), np.empty(space.size, bool)
    least, most, walls = call(split_costs, space.by_node(given).view(np.int64), costs.view(np.int64), mask)
    if least < 0 or most > _MAX_COST_BITS:
        check_extra(checks.numbers_of(given, "extra").min(), costs.max())
    return costs if most else NO_COSTS, mask if walls else None


def options_of(
    space: SearchSpace, blocked: Any, partial: object, max_cost: object, extra: Any, within: object, stop_at: Any
) -> Options:
    """Check the options of a query on nodes."""
    nodes: Integers = NOWHERE
    walls, mask, costs = NOWHERE, None, NO_COSTS
    if type(blocked) is np.ndarray and blocked.dtype == bool and blocked.shape == space.shape:
        mask = space.by_node(blocked)
    elif blocked is not None:
        walls = space.nodes(blocked, "blocked")
    if partial is not False and checks.flag(partial, "partial"):
        space.check_partial()
    if extra is None:
        pass
    elif type(extra) is dict or isinstance(extra, Mapping):
        nodes, costs, more = mapped_extra(space, extra)
        walls = np.append(walls, more) if len(more) else walls
    else:
        costs, shut = _dense_extra(space, extra)
        mask = mask if shut is None else shut if mask is None else mask | shut
    if space.unit_size > 1:  # What bars a big unit depends on where it starts, which a mask cannot say.
        walls, mask = walls if mask is None else np.append(walls, np.flatnonzero(mask).astype(np.int32)), None
        nodes, costs = space.spread_costs(nodes, costs) if len(costs) else (nodes, costs)
    bound = math.inf if max_cost is None else checks.bound_of(max_cost)
    if type(within) is not int or not 0 <= within <= space.size:
        within = min(checks.integer(within, "within", 0), space.size)
    stops = NOWHERE if stop_at is None else space.barred(np.unique(space.nodes(stop_at, "stop_at")))
    return Options(walls, bool(partial), bound, costs, nodes, within, stops, mask)
