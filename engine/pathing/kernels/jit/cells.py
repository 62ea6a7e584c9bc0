"""The cells of a plain array as a source of successors, with no tables.

Its costs are copied into a frame of walls, so that no step needs a test of bounds. Cell (x, y) is node
`(y + 1) * stride + x + 1`, and one column of walls serves both sides.
"""

from typing import Any, NamedTuple

import numpy as np

from ..grid.lattice import DX, DY, E, N, S, W
from ..runtime.compiler import i64, implements, inline, ix
from ..runtime.intrinsics import lowest_bit
from ..search.fringe import expand, offer
from ..search.plan import Plan, set_parent
from ..search.sources import block, place
from ..search.workspace import Workspace, isolate

DIAGONAL = round(2**0.5 * 2**32) / 2**32  # As a grid rounds it


class Cells(NamedTuple):
    """A plain array of costs in its frame of walls, as a source of successors."""

    costs: Any  # float64 for each node, inf on walls
    stride: int
    ways: int  # `ways` and `backward` are as in `Steps`.
    backward: bool


@inline
def node_of(stride: int, x: int, y: int) -> int:
    return (y + 1) * stride + x + 1


@implements(place, Cells)
def _place_in_frame(source: Cells, node: int) -> tuple[int, int]:
    row = i64(np.uint32(np.uint32(node) // np.uint32(source.stride)))
    return node - row * source.stride - 1, row - 1


@implements(block, Cells)
def _never_blocked(source: Cells, ws: Workspace, node: int) -> None:
    raise ValueError("a plain array has no options")


@inline
def _is_open(source: Cells, node: int, d: int) -> int:
    return i64(source.costs[ix(node + DY[d] * source.stride + DX[d])] < np.inf)


@inline
def _moves_on(source: Cells, node: int, via: int) -> int:
    """A bit for each legal move from a node, but the one that goes back."""
    east, south = _is_open(source, node, E), _is_open(source, node, S)
    west, north = _is_open(source, node, W), _is_open(source, node, N)
    moves = east << E | south << S | west << W | north << N
    if source.ways < 3:
        for d, sides in enumerate((south + east, south + west, north + west, north + east)):
            moves |= (_is_open(source, node, d) & (sides >= source.ways)) << d
    return moves & ~(1 << (via ^ 2))


@implements(expand, Cells)
def _expand_in_frame(source: Cells, plan: Plan, ws: Workspace, node: int, via: int, flags: int, g: float) -> None:
    """Offer the successors of a cell, running on along corridors.

    A new cell in a corridor has only one way on, so it is expanded at once, and never joins the fringe.
    """
    moves, generation, goal = _moves_on(source, node, via), ws.run[0].generation, ws.run[0].goal
    others = moves & moves - 1
    is_narrow, (x, y) = others & others - 1 == 0, place(source, node)
    while moves:
        tail, onward, at_x, at_y, cost = node, moves, x, y, g
        moves &= moves - 1
        while onward:
            d = lowest_bit(onward)
            head, at_x, at_y = tail + DY[ix(d)] * source.stride + DX[ix(d)], at_x + DX[ix(d)], at_y + DY[ix(d)]
            cost += source.costs[ix(tail if source.backward else head)] * (DIAGONAL if d < E else 1.0)
            is_new = is_narrow and ws.nodes[ix(head)].marker != generation and head != goal
            onward = _moves_on(source, head, d) if is_new else -1
            if onward & onward - 1:
                offer(plan, ws, tail, head, at_x, at_y, d, cost)
                break
            set_parent(ws.nodes[ix(head)], generation, tail, d, cost)
            isolate(ws.nodes, head)
            tail = head
