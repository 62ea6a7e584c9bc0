"""Reading a move range out of a flood."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from .workspace import VIA_BITS

REACHED = np.dtype([("cost", "f8"), ("node", "i4"), ("parent", "i4")], align=True)


@inline
def _sort(nodes: Any, order: Any) -> None:
    """Shell sort, by g and then by number. A flood leaves its nodes nearly in that order."""
    gap = 1
    while gap < len(order) >> 4:
        gap = 3 * gap + 1
    while gap:
        for index in range(gap, len(order)):
            node, at = order[ix(index)].node, index
            g = nodes[ix(node)].g
            while at >= gap and (order[ix(at - gap)].cost, order[ix(at - gap)].node) > (g, node):
                order[ix(at)].cost, order[ix(at)].node = order[ix(at - gap)].cost, order[ix(at - gap)].node
                at -= gap
            order[ix(at)].cost, order[ix(at)].node = g, node
        gap //= 3


@kernel
def read_range(nodes: Any, head: int, width: int, reached: Any, rows: Any) -> int:
    """Write the nodes on a list, cheapest first, as REACHED and as (x, y) rows, and return their number.

    `nodes` is a workspace's, and both arrays have room for all that it has expanded.
    """
    count, node = 0, i64(nodes[ix(head)].prev)
    while node != head:
        reached[ix(count)].cost, reached[ix(count)].node = nodes[ix(node)].g, node
        count, node = count + 1, i64(nodes[ix(node)].prev)
    _sort(nodes, reached[:count])
    for index in range(count):
        node = i64(reached[index].node)
        reached[index].parent = nodes[ix(node)].parent >> VIA_BITS
        rows[index, 0], rows[index, 1] = ix(node) % ix(width), ix(node) // ix(width)
    return count
