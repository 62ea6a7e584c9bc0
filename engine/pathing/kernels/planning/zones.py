"""Where a mover may stop, and whether it can get there."""

from typing import Any, NamedTuple

from ..grid.lattice import OPEN, cell_of, floor_around, node_at
from ..grid.linked_regions import spread_marks
from ..grid.regions import Chunks
from ..grid.steps import Steps
from ..runtime.compiler import i64, inline, ix, subroutine
from .arrays import NONE
from .ground import fewest_steps, span

FEW_EXITS = 64  # With more one-way exits, asking whether one region leads to another is charged to a budget.
WIDEST_ZONE = 32


class LiveMap(NamedTuple):
    """The map as it is now, with tolls on the cells of movers that stand fast."""

    steps: Steps
    chunks: Chunks  # On a surface, only its `pieces` and `regions`
    exits: Any  # int32 (n, 2): the pairs of regions that links join one way
    marks: Any  # Scratch: int64 for each region, and in the first the last mark used
    hops: Any  # Scratch: int32 for each piece, all 0 between calls
    queue: Any  # Scratch: int32 for each piece


@inline
def region_at(live_map: LiveMap, cell: int) -> Any:
    return i64(live_map.chunks.regions[ix(live_map.chunks.pieces[ix(cell)])])


@inline
def leads_to(live_map: LiveMap, cell: int, other: int) -> bool:
    here, there = region_at(live_map, cell), region_at(live_map, other)
    if here == there or here == 0 or there == 0 or len(live_map.exits) == 0:
        return here == there and here != 0
    live_map.marks[0] += 1
    live_map.marks[ix(here)] = live_map.marks[0]
    spread_marks(live_map.exits, live_map.marks, live_map.marks[0])
    return live_map.marks[ix(there)] == live_map.marks[0]


@inline
def zone_of(route: Any) -> Any:
    """How many steps from its target a mover may stop."""
    return i64(route.within if route.home == NONE else 0)


@inline
def widest_zone(steps: Steps) -> int:
    """The greatest `within` that the router is asked about. A job lists any wider zone itself."""
    return WIDEST_ZONE


@inline
def is_in_zone(steps: Steps, route: Any, cell: int) -> bool:
    return cell == route.goal or (route.within > 0 and fewest_steps(steps, cell, i64(route.goal)) <= route.within)


@inline
def _around(at: int, within: int, low: int, high: int, wraps: bool) -> tuple[int, int]:
    """The first of the coordinates in `low:high` that are at most `within` from `at`, and their number."""
    if wraps:
        return (at - within, 2 * within + 1) if 2 * within < high - low else (low, high - low)
    return max(at - within, low), min(at + within + 1, high) - max(at - within, low)


@subroutine
def list_zone(steps: Steps, goal: int, within: int, out: Any) -> int:
    """Write the open cells at most so many steps from a goal, and return their number."""
    lattice, count = steps.lattice, 0
    x, y = cell_of(lattice, goal)
    x0, y0, x1, y1 = floor_around(lattice, x, y)
    left, across = _around(x, within, x0, x1, lattice.wrap_x)
    top, down = _around(y, within, y0, y1, lattice.wrap_y)
    for row in range(top, top + down):
        for column in range(left, left + across):
            cell = node_at(lattice, column, row)
            if steps.around[ix(cell)] & OPEN and fewest_steps(steps, cell, goal) <= within:
                out[ix(count)] = cell
                count += 1
    return count


@subroutine
def way_in(live_map: LiveMap, route: Any, target: int, scratch: Any) -> tuple[int, int]:
    """A cell at which a mover may stop and to which it has a route, or NONE; and the work of finding out."""
    cell, best, work = i64(route.cell), NONE, len(live_map.exits) // 16
    if leads_to(live_map, cell, target):
        return target, work
    if zone_of(route):
        here, count = region_at(live_map, cell), list_zone(live_map.steps, target, zone_of(route), scratch)
        least, refused = 1e300, 0
        for other in scratch[:count]:
            there = region_at(live_map, other)
            if there == refused or span(live_map.steps, cell, other) >= least:
                continue
            if there != here:
                work += len(live_map.exits) // 16
            if leads_to(live_map, cell, other):
                best, least = i64(other), span(live_map.steps, cell, other)
            else:
                refused = there
        work += count // 2
    return best, work
