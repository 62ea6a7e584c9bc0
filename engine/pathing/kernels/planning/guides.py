"""*Guides*: rough routes toward a goal, for movers whose whole routes are still to come.

A guide goes from door to door of the map's pieces, by a breadth-first count of the pieces between it and the goal.
"""

from typing import Any

import numpy as np

from ..grid.lattice import DX, DY, node_at
from ..grid.regions import border_step, bounds_of, chunk_of, ways_out
from ..runtime.compiler import i64, inline, ix, subroutine
from ..runtime.intrinsics import lowest_bit
from .ground import span
from .zones import LiveMap

# How many pieces have been taken from `live_map.queue`, and how many put on it
Spread = tuple[int, int]
NO_SPREAD = (0, 0)
_DOORS = 12  # The doors that are looked at in the time of an expansion


@inline
def forget_hops(live_map: LiveMap, spread: Spread) -> None:
    for piece in live_map.queue[: spread[1]]:
        live_map.hops[ix(piece)] = 0


@subroutine
def count_hops(live_map: LiveMap, spread: Spread, goal: int, cell: int, budget: int) -> tuple[Spread, int]:
    """Number the pieces from 1 outward from a goal, until a cell's has its number. Also returns the work.

    It goes on from the last call if that had a goal in the same piece.
    """
    chunks, (at, end), looked = live_map.chunks, spread, 0
    if end == 0 or live_map.queue[0] != chunks.pieces[ix(goal)]:
        forget_hops(live_map, spread)
        live_map.queue[0], live_map.hops[ix(chunks.pieces[ix(goal)])], at, end = chunks.pieces[ix(goal)], 1, 0, 1
    while at < end and not live_map.hops[ix(chunks.pieces[ix(cell)])] and looked < budget * _DOORS:
        piece, at = i64(live_map.queue[ix(at)]), at + 1
        chunk = chunk_of(chunks, piece)
        looked += 2 + chunks.door_counts[ix(chunk)]
        for door in range(chunks.door_counts[ix(chunk)]):
            other = chunks.doors[ix(door), ix(chunk), 1]
            if chunks.doors[ix(door), ix(chunk), 0] == piece and not live_map.hops[ix(other)]:
                live_map.hops[ix(other)], live_map.queue[ix(end)], end = live_map.hops[ix(piece)] + 1, other, end + 1
    return (at, end), looked // _DOORS


@subroutine
def next_waypoint(live_map: LiveMap, cell: int, goal: int) -> Any:
    """The first cell of the next piece on the way, or the goal if that is in this one. The hops have been counted."""
    chunks, lattice, steps = live_map.chunks, live_map.steps.lattice, live_map.steps
    own = chunks.pieces[ix(cell)]
    x0, y0, x1, y1 = bounds = bounds_of(lattice, chunks, chunk_of(chunks, own))
    best, least = goal, np.inf
    for y in range(y0, y1 if live_map.hops[ix(own)] > 1 else y0):
        for x in range(x0, x1, border_step(bounds, y)):
            ways = ways_out(lattice, chunks, bounds, x, y) if chunks.pieces[ix(y * lattice.width + x)] == own else 0
            while ways:
                d = lowest_bit(ways)
                ways &= ways - 1
                beyond = node_at(lattice, x + DX[ix(d)], y + DY[ix(d)])
                if beyond >= 0 and live_map.hops[ix(chunks.pieces[ix(beyond)])] == live_map.hops[ix(own)] - 1:
                    way = span(steps, cell, beyond) * 1.01 + span(steps, beyond, goal)
                    way += steps.costs[ix(beyond)] / steps.costs[ix(cell)]
                    if way < least:
                        best, least = beyond, way
    return best
