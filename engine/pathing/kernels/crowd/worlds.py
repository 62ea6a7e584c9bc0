"""Finding the map that a unit walks on, in a crowd whose units do not all walk on the same one.

`arrays.live_maps` has the address of a pinned `LiveMap` for each world. A `LiveMap` begins with its `Steps`, so that is
their address too. Each helper is also given `like`, the tuple of any one world, which only tells the compiler its type.
Units are stored by world, so that each world's planner has one run of rows.
"""

from typing import Any

from ..grid.steps import Steps
from ..planning.zones import LiveMap
from ..runtime.compiler import inline, ix
from ..runtime.intrinsics import pinned_at
from .arrays import CrowdArrays


@inline
def live_map_of(arrays: CrowdArrays, like: LiveMap, unit: Any) -> Any:
    return pinned_at(arrays.live_maps[ix(unit.world)], like)


@inline
def steps_of(arrays: CrowdArrays, like: Steps, unit: Any) -> Any:
    return pinned_at(arrays.live_maps[ix(unit.world)], like)
