"""Finding the map that a unit walks on, in a crowd whose units do not all walk on the same one.

`arrays.lands` has the address of a pinned `Land` for each world. A `Land` begins with its `Steps`, so that is their
address too. Each helper is also given the tuple of any one world, which only tells the compiler its type.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic

from ..grid.steps import Steps
from ..planning.zones import Land
from ..runtime.compiler import inline, ix
from .arrays import CrowdArrays


@intrinsic
def _pinned_at(_: Any, address: Any, like: Any) -> Any:
    """The named tuple that is pinned at an address, and has the same type as `like`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(like))

    return like(types.int64, like), emit


@inline
def land_of(arrays: CrowdArrays, like: Land, unit: Any) -> Any:
    return _pinned_at(arrays.lands[ix(unit.world)], like)


@inline
def steps_of(arrays: CrowdArrays, like: Steps, unit: Any) -> Any:
    return _pinned_at(arrays.lands[ix(unit.world)], like)
