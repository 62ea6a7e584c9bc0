"""Calling kernels without Numba's dispatch, which would take as long as a short search."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..kernels.hierarchy.climb import Scratch
from ..kernels.hierarchy.tree import Tree
from ..kernels.planning.jobs import Searches
from ..kernels.planning.zones import LiveMap
from ..kernels.routing.arrays import Router
from ..kernels.runtime.compiler import entry_point, store_bundle
from ..kernels.runtime.pins import PIN_WORDS, Pin
from ..kernels.search.plan import Plan
from ..kernels.search.route import Loop

_ENTRY_POINTS: dict[tuple[Any, ...], Any] = {}

# What, besides its class, decides the compiled type of each tuple that has several.
_KINDS: dict[type, Callable[[Any], Any]] = {
    Plan: lambda plan: (type(plan.order), type(plan.source), type(plan.heuristic)),
    Loop: lambda loop: _KINDS[Plan](loop.plan),
    Tree: lambda tree: (type(tree.forward), tree.far),
    Scratch: lambda scratch: scratch.g.dtype,
    Router: lambda router: (Router, type(router.forward)),
    LiveMap: lambda live_map: (LiveMap, type(live_map.steps)),
    Searches: lambda searches: (Searches, type(searches.forward)),
}


def call(kernel: Any, *arguments: object) -> Any:
    """Call a kernel directly. Apart from the kinds of its tuples, its arguments must always have the same types."""
    key: tuple[Any, ...] = (kernel,)
    for each in arguments:
        if isinstance(each, tuple):
            key += (_KINDS.get(type(each), type)(each),)
    if (compiled := _ENTRY_POINTS.get(key)) is None:
        compiled = _ENTRY_POINTS[key] = entry_point(kernel, *arguments)
    return compiled(*arguments)


def pinned(bundle: tuple[Any, ...]) -> Pin:
    """Copy a named tuple to memory, so that kernels can be given its address."""
    pin = Pin(call(store_bundle, bundle, memory := np.empty(PIN_WORDS, np.int64)))
    pin.bundle, pin.memory = bundle, memory
    return pin


def compiled_for_pins(locate: Callable[..., Any], kernel: Any, first: object, *others: object) -> Any:
    """The `entry_point` or the `address_of` of a kernel that takes a `Pin` for each tuple among these arguments."""
    key = (locate, kernel, _KINDS.get(type(first), type)(first))
    if key not in _ENTRY_POINTS:
        arguments = [pinned(each) if isinstance(each, tuple) else each for each in (first, *others)]
        _ENTRY_POINTS[key] = locate(kernel, *arguments)
    return _ENTRY_POINTS[key]


def listing(kernel: Any, *arguments: object, likely: int = 1024, dtype: DTypeLike = np.int32) -> NDArray[Any]:
    """Collect a kernel's output in an array, and call it again with a larger one if that was too small.

    The kernel must write as many items as fit in its last argument, and return how many there are.
    """
    out = np.empty(likely, dtype)
    while (count := kernel(*arguments, out)) > len(out):
        out = np.empty(count, dtype)
    return out[:count]
