"""Nested dissection: cut a graph in two by a few of its nodes, and each side again, down to small blocks.

A *sweep* adds a region's nodes one at a time, in order along an axis or outward from a node. At every moment, the nodes
added so far can be cut off by those of them that touch the rest, and so can each connected piece of them. The best of
all those cuts is taken. So a cut need not cross the whole map, and links, seams and graphs need no special case.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..search.workspace import Workspace
from .tree import NO_BRANCH, Skeleton, all_moves

# A branch of the new tree. Its region is `order[low:high]`, with its members from `split` on.
PART = np.dtype([(field, "i4") for field in ("low", "split", "high", "parent", "depth", "left", "right")])

# `seen` is the last sweep to have added the node, and `waiting` counts the neighbours that that sweep has yet to add.
# At the root of a piece, `size` counts its nodes and `rim` those of them that are waiting.
STATE = np.dtype([(field, "i4") for field in ("seen", "root", "waiting", "degree", "size", "rim", "side", "spare")])

_LEFT, _RIGHT, _CUT = range(3)
_NEVER = 2**31 - 1  # The `seen` of a node that has joined a separator
_LEAST_SHARE = 0.03  # Of a region, on either side of a cut. It bounds the depth of the tree.
_SMALL_REGION = 1024  # A region with fewer nodes is given fewer sweeps.


class Dissection(NamedTuple):
    """The graph that `dissect` cuts up, with its scratch and its result."""

    first: Any  # int64 for each node and one more: where its neighbours begin
    neighbours: Any  # int32: the nodes that a move joins each node to, either way, once each
    orders: Any  # int32 [axis, node]: the nodes in order along each axis
    axes: int  # How many of the `orders` are worth a sweep. The first is needed anyway.
    state: Any  # Scratch: a zeroed STATE for each node
    outward: Any  # Scratch: int32 [2, node]
    parts: Any  # PART: the result
    leaf_size: int


@kernel
def list_neighbours(skeleton: Skeleton, ws: Workspace, nodes: Any, marks: Any, first: Any, out: Any) -> int:
    """Write the graph among some nodes, numbered by their place in that list, as far as it fits. Returns its size.

    `marks` has -1 for every node of the map, before and after.
    """
    for index in range(len(nodes)):
        marks[nodes[index]] = index
    count = 0
    for index in range(len(nodes)):
        first[index] = count
        for side in range(2):
            for move in range(all_moves(skeleton.backward if side else skeleton.forward, ws, nodes[index])):
                other = i64(marks[ix(ws.children[move].node)])
                if other >= 0 and other != index:
                    marks[ix(ws.children[move].node)] = -2 - other
                    if count < len(out):
                        out[count] = other
                    else:
                        marks[ix(ws.children[move].node)] = other
                    count += 1
        for at in range(first[index], min(count, len(out))):
            marks[nodes[out[at]]] = out[at]
    first[len(nodes)] = count
    for node in nodes:
        marks[node] = -1
    return count


@inline
def _root_of(state: Any, node: int) -> int:
    while state[ix(node)].root != node:
        state[ix(node)].root = state[ix(state[ix(node)].root)].root
        node = i64(state[ix(node)].root)
    return node


@subroutine
def _sweep(work: Dissection, order: Any, backward: bool, stamp: int, overhead: float) -> tuple[float, int, bool]:
    """Add a region's nodes in order, looking for the best cut.

    Returns the best cut's score, how many nodes had been added, and whether it cuts off just the last one's piece.

    The score is the nodes cut, plus what any level of the tree costs, over the product of the two sides.
    """
    state, size = work.state, len(order)
    best, best_count, is_piece, whole_rim = np.inf, 0, False, 0
    least = max(i64(size * _LEAST_SHARE), 1)
    for count in range(1, size + 1 - least):
        node = i64(order[ix(size - count if backward else count - 1)])
        own = state[ix(node)]
        root, waiting, grown, closed = node, i64(own.degree), 1, 0
        own.size = own.rim = 0
        for at in range(work.first[ix(node)], work.first[ix(node + 1)]):
            other = state[ix(work.neighbours[ix(at)])]
            if other.seen == stamp:
                waiting -= 1
                other.waiting -= 1
                closed += other.waiting == 0
                if other.root != root:
                    joined = _root_of(state, other.root)
                    other.root = joined
                    if joined != root:
                        if state[ix(joined)].size >= state[ix(root)].size:
                            root, joined = joined, root
                        state[ix(joined)].root = root
                        state[ix(root)].size += state[ix(joined)].size
                        state[ix(root)].rim += state[ix(joined)].rim
        own.seen, own.root, own.waiting = stamp, root, waiting
        piece = state[ix(root)]
        piece.size += grown
        piece.rim += (waiting > 0) - closed
        whole_rim += (waiting > 0) - closed
        for by_piece in range(2):
            added, rim = (i64(piece.size), i64(piece.rim)) if by_piece else (count, whole_rim)
            product = float(added - rim) * (size - added)
            if added - rim >= least and rim + overhead < best * product:
                best, best_count, is_piece = (rim + overhead) / product, count, by_piece == 1
    return best, best_count, is_piece


@subroutine
def _spread(work: Dissection, origin: int, stamp: int, out: Any, end: int) -> int:
    """List breadth first, from `out[end]`, the nodes with a lower `seen` that can be reached. Returns the new end."""
    at, out[end], work.state[ix(origin)].seen = end, origin, stamp
    end += 1
    while at < end:
        node = i64(out[ix(at)])
        at += 1
        for index in range(work.first[ix(node)], work.first[ix(node + 1)]):
            other = work.neighbours[ix(index)]
            if work.state[ix(other)].seen < stamp:
                work.state[ix(other)].seen, out[ix(end)] = stamp, other
                end += 1
    return end


@inline
def _order_outward(work: Dissection, region: Any, origin: int, stamp: int, out: Any) -> int:
    """List a whole region, piece by piece. Returns the last node of its largest piece."""
    largest = end = _spread(work, origin, stamp, out, 0)
    farthest = i64(out[end - 1])
    for node in region:
        if work.state[ix(node)].seen < stamp:
            before, end = end, _spread(work, node, stamp, out, end)
            if end - before > largest:
                largest, farthest = end - before, i64(out[end - 1])
    return farthest


@inline
def _take_sides(
    work: Dissection, order: Any, backward: bool, count: int, is_piece: bool, stamp: int, spare: Any
) -> None:
    """Give each node of a region its `side` of a cut that `_sweep` found. It uses this stamp and the next."""
    state, size = work.state, len(order)
    for index in range(size):
        record = state[ix(order[ix(size - 1 - index if backward else index)])]
        record.side = _LEFT if index < count and not is_piece else _RIGHT
        record.seen = stamp if index < count else stamp + 1
    if is_piece:
        for node in spare[: _spread(work, order[size - count if backward else count - 1], stamp + 1, spare, 0)]:
            state[ix(node)].side = _LEFT
    for node in order:
        if state[ix(node)].side == _LEFT:
            for at in range(work.first[ix(node)], work.first[ix(node + 1)]):
                if state[ix(work.neighbours[ix(at)])].side == _RIGHT:
                    state[ix(node)].side = _CUT


@inline
def _cut(work: Dissection, low: int, high: int, stamp: int) -> int:
    """Choose a region's separator, and mark the sides. Returns the last stamp used."""
    region, size = work.orders[0, low:high], high - low
    outer = 0
    for node in region:
        outer += work.state[ix(node)].degree < work.first[ix(node + 1)] - work.first[ix(node)]
    floods = (2 if size > _SMALL_REGION else 0) if work.axes > 1 else 4
    best, best_order, best_backward, best_count, best_is_piece = np.inf, region, False, 0, False
    origin, free = i64(region[0]), 0  # `free` is the row of `outward` that the best order is not in.
    for trial in range(work.axes + floods):
        order = work.orders[min(trial, len(work.orders) - 1), low:high]
        if trial >= work.axes:
            order, stamp = work.outward[free, :size], stamp + 1
            origin = _order_outward(work, region, origin, stamp, order)
        improves = False
        for backward in range(i64(trial >= work.axes > 1), 2):
            stamp += 1
            score, count, is_piece = _sweep(work, order, backward == 1, stamp, 2 + outer / 2)
            if score < best:
                best, best_order, best_backward, best_count, best_is_piece = (
                    score,
                    order,
                    backward == 1,
                    count,
                    is_piece,
                )
                improves = True
        free ^= improves and trial >= work.axes
    if best < np.inf:
        _take_sides(work, best_order, best_backward, best_count, best_is_piece, stamp + 1, work.outward[free])
    else:
        for node in region:  # Nearly every node touches every other.
            work.state[ix(node)].side = _CUT
    return stamp + 2


@inline
def _partition(work: Dissection, low: int, high: int) -> tuple[int, int]:
    """Put each order's left side first and its separator last, keeping the order. Returns where the right side lies."""
    spare, middle, split = work.outward[0], low, low
    for axis in range(len(work.orders)):
        order, end = work.orders[axis], low
        for index in range(low, high):
            spare[ix(index)] = order[ix(index)]
        for side in range(3):
            middle, split = split, end
            for node in spare[low:high]:
                if work.state[ix(node)].side == side:
                    order[ix(end)] = node
                    end += 1
    return middle, split


@kernel
def dissect(work: Dissection, index: int, count: int, stamp: int, budget: int) -> tuple[int, int, int]:
    """Go on filling `parts`, parents before their children, until regions of `budget` nodes in all have been cut.

    It is given and returns the parts that are done, those that are known, and the last stamp: 0, 1 and 0 at first.
    """
    parts, size = work.parts, len(work.state)
    if index == 0:
        for node in range(size):
            work.state[node].degree = work.first[node + 1] - work.first[node]
        parts[0].low, parts[0].high, parts[0].parent, parts[0].depth = 0, size, NO_BRANCH, 0
    while index < count and budget > 0:
        part = parts[index]
        budget -= part.high - part.low
        part.split, part.left, part.right = part.low, NO_BRANCH, NO_BRANCH
        if part.high - part.low > work.leaf_size:
            stamp = _cut(work, part.low, part.high, stamp)
            middle, part.split = _partition(work, part.low, part.high)
            for node in work.orders[0, part.split : part.high]:
                work.state[ix(node)].seen = _NEVER
                for at in range(work.first[ix(node)], work.first[ix(node + 1)]):
                    work.state[ix(work.neighbours[ix(at)])].degree -= 1
            part.left, part.right = count, count + 1
            for low, high in ((i64(part.low), middle), (middle, i64(part.split))):
                parts[count].low, parts[count].high = low, high
                parts[count].parent, parts[count].depth = index, part.depth + 1
                count += 1
        index += 1
    return index, count, stamp
