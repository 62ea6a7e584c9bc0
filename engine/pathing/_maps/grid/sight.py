"""Lines of sight and fields of view on a grid."""

import numpy as np

from ..._core.types import Mask, Nodes
from ..._search.calls import call
from ...kernels.grid.shadows import cast_shadows
from ...kernels.grid.sight import PAST_WALLS, SEEING, Line, can_see, see_each
from .space import GridSpace

_SEEING, _PAST_WALLS = (Line(purpose, np.zeros(0, np.uint8), -1) for purpose in (SEEING, PAST_WALLS))


def sees(space: GridSpace, one: int, other: int) -> bool:
    with space.tables.lock:
        return call(can_see, space.tables.plain().forward, _SEEING, one, other)


def each_sees(space: GridSpace, ends: Nodes) -> Mask:
    verdicts = np.empty(len(ends), bool)
    with space.tables.lock:
        see_each(space.tables.plain().forward, _SEEING, ends, verdicts)
    return verdicts


def field_of_view(space: GridSpace, origin: int, radius: float) -> Mask:
    # Two ranges that are lit have a shadow at least one cell wide between them, so a row has fewer ranges than cells.
    scratch, seen = np.empty((2, 2 * (space.width + space.height) + 4, 4), np.int32), np.zeros(space.size, bool)
    with space.tables.lock:
        call(cast_shadows, space.tables.plain().forward, _PAST_WALLS, origin, radius, scratch, seen)
    return np.ascontiguousarray(space.map_shaped(seen))
