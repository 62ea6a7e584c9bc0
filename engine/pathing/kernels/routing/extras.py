"""Checking a map-shaped table of extra costs."""

from typing import Any

from ..runtime.compiler import i64, kernel

_INFINITY, _SIGN = 0x7FF << 52, -(1 << 63)


@kernel
def split_costs(given: Any, costs: Any, walls: Any) -> tuple[int, int, int]:
    """Copy the table with 0 for each inf, and mark those in `walls`. Returns the least, the greatest, and the walls.

    Costs are the bits of floats, as int64, whose comparisons vectorise. Those that are not negative keep their order.
    """
    least, most, count = i64(0), i64(0), i64(0)
    for node in range(len(given)):
        is_wall = given[node] == _INFINITY
        bits = 0 if is_wall | (given[node] == _SIGN) else given[node]
        costs[node], walls[node] = bits, is_wall
        least, most, count = min(least, bits), max(most, bits), count + is_wall
    return least, most, count
