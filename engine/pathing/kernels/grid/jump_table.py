"""The table of how far a search may hop from each cell in each direction.

On even ground most cells pass a search straight on, because the move table prunes their other moves. A *stop* is a cell
that does more: it stands by a corner, a change of cost or a link. A *ray* is a direction that runs alone. A *sweep*
also sends a ray to either side from each cell: the diagonals, or east and west on a 4-way map.

A positive entry is the distance to the next cell worth a look. Otherwise it is minus the distance to the wall.

A diagonal entry looks at most 16 cells ahead, which keeps the repair after an edit local.
"""

from typing import Any, NamedTuple

from ..runtime.compiler import i64, inline, ix, kernel
from ..search.workspace import NO_MOVE
from .lattice import DX, DY, LINKED, PATTERN, PLAIN, E, N, S
from .steps import Steps

# A sweep's entry looks no farther than this, so an edit disturbs a strip along its rays and not a quadrant of the map.
HORIZON = 16
AT_STOP = 2 * HORIZON  # Added to a sweep's entry if it leads to a stop, which saves the search a look at that cell.

PASSES = 16


class Jumps(NamedTuple):
    """A grid's steps and its jump table, as a source of successors."""

    steps: Steps
    table: Any  # int16 [cell, direction]
    sweeps: int  # A bit for each direction that is a sweep


@inline
def branches_of(sweep: int) -> tuple[int, int]:
    """The directions of the two rays that a sweep sends out."""
    return (E + sweep, E + ((sweep + 1) & 3)) if sweep < E else (S, N)


@inline
def is_stop(steps: Steps, node: int, d: int) -> bool:
    around = i64(steps.around[ix(node)])
    forced = steps.follow[ix(d), ix(around & PATTERN)] & ~steps.follow[ix(d), PATTERN]
    return (forced != 0) | (around & (PLAIN | LINKED) != PLAIN)


@inline
def _entry(jumps: Jumps, node: int, d: int) -> int:
    """The value that an entry of the jump table should have, given the entries of the next cell along."""
    steps, table = jumps.steps, jumps.table
    if not steps.follow[NO_MOVE, ix(steps.around[ix(node)] & PATTERN)] >> d & 1:
        return 0
    ahead = node + DY[ix(d)] * steps.lattice.width + DX[ix(d)]
    is_sweep = jumps.sweeps >> d & 1
    if is_stop(steps, ahead, d):
        return 1 + AT_STOP * is_sweep
    hop = table[ix(ahead), ix(d)]
    hop = hop + 1 if hop > 0 else hop - 1
    if not is_sweep:
        return hop
    left, right = branches_of(d)
    if table[ix(ahead), ix(left)] > 0 or table[ix(ahead), ix(right)] > 0:
        return 1
    return hop if abs(hop) % AT_STOP <= HORIZON else HORIZON


@inline
def _ordered(start: int, stop: int, heading: int) -> tuple[int, int, int]:
    """A range that meets each cell after the one that it points to."""
    return (stop - 1, start - 1, -1) if heading > 0 else (start, stop, 1)


@inline
def _is_used(jumps: Jumps, d: int, sweeping: int) -> bool:
    return (jumps.sweeps >> d & 1) == sweeping and (jumps.steps.follow[NO_MOVE, PATTERN] >> d & 1) == 1


@kernel
def build_jumps(jumps: Jumps, first: int, stop: int) -> None:
    """Fill part of the jump table: from row `first` up to `stop`, counting the map's rows through all the PASSES.

    There is a pass for each direction as a ray, and then one for each as a sweep.
    """
    width, height = jumps.steps.lattice.width, jumps.steps.lattice.height
    for turn in range(first, stop):
        sweeping, d, y = turn // height // 8, turn // height % 8, turn % height
        if _is_used(jumps, d, sweeping):
            y = height - 1 - y if DY[d] > 0 else y
            for node in range(*_ordered(y * width, (y + 1) * width, DX[d])):
                jumps.table[ix(node), ix(d)] = _entry(jumps, node, d) if jumps.steps.around[ix(node)] else 0


@kernel
def count_patterns(pattern_counts: Any, corners: Any) -> tuple[int, int, int]:
    """Count the open cells that lie beside another cost, those that do not, and those that stand at corners."""
    uneven = plain = cornered = 0
    for pattern in range(PLAIN):
        uneven, plain = uneven + pattern_counts[pattern], plain + pattern_counts[PLAIN + pattern]
        cornered += pattern_counts[PLAIN + pattern] * corners[PLAIN + pattern]
    return uneven, plain, cornered


@inline
def _is_on_map(jumps: Jumps, x: int, y: int) -> bool:
    return 0 <= x < jumps.steps.lattice.width and 0 <= y < jumps.steps.lattice.height


@inline
def _repair_sweep(jumps: Jumps, x: int, y: int, d: int) -> int:
    """Redo the entry at (x, y), and those behind it for as long as they change. Returns how many did."""
    count = 0
    while _is_on_map(jumps, x, y):
        node = y * jumps.steps.lattice.width + x
        hop = _entry(jumps, node, d)
        if hop == jumps.table[ix(node), ix(d)]:
            break
        jumps.table[ix(node), ix(d)] = hop
        x, y, count = x - DX[ix(d)], y - DY[ix(d)], count + 1
    return count


@inline
def _repair_ray(jumps: Jumps, x: int, y: int, d: int) -> int:
    """Redo a ray's entries from (x, y) back. Where it gains or loses its stop, the sweeps into it change too."""
    count = 0
    while _is_on_map(jumps, x, y):
        node = y * jumps.steps.lattice.width + x
        hop, old = _entry(jumps, node, d), jumps.table[ix(node), ix(d)]
        if hop == old:
            break
        jumps.table[ix(node), ix(d)] = hop
        if (hop > 0) != (old > 0):
            for sweep in range(8):
                if jumps.sweeps >> sweep & 1 and jumps.steps.follow[sweep, PATTERN] >> d & 1:
                    count += _repair_sweep(jumps, x - DX[sweep], y - DY[sweep], sweep)
        x, y, count = x - DX[ix(d)], y - DY[ix(d)], count + 1
    return count


@kernel
def repair_jumps(jumps: Jumps, boxes: Any, budget: int) -> tuple[int, int]:
    """Repair the table after `around` changed inside (x0, y0, x1, y1) boxes, until `budget` entries have changed.

    Returns the number of boxes that were done, and of entries.
    """
    count = 0
    for box in range(len(boxes)):
        for turn in range(PASSES):
            sweeping, d = turn // 8, turn % 8
            if _is_used(jumps, d, sweeping):
                for y in range(*_ordered(boxes[box, 1] - 1, boxes[box, 3] + 1, DY[d])):
                    for x in range(*_ordered(boxes[box, 0] - 1, boxes[box, 2] + 1, DX[d])):
                        count += _repair_sweep(jumps, x, y, d) if sweeping else _repair_ray(jumps, x, y, d)
        if count >= budget:
            return box + 1, count
    return len(boxes), count
