"""Landmark tables: bounds from the triangle inequality.

The table has a row of integers for each node, in units of `quantum`. Each column is a *potential*, which keeps one
rule: no move raises it by more than the move costs. So its rise from a node to the goal is a lower bound. The distances
from a landmark are a potential, and so are the negated distances to it.

Costs that rise keep every potential valid. Where costs fall, it is enough to lower values until no move breaks the
rule, or to take the amount by which the moves break it off every bound.

Where costs vary, landmarks are spread by the number of moves between them, or they would all lie in the dearest patch.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..runtime.intrinsics import POTENTIALS, farthest_outside
from ..runtime.vectors import any_less, lesser, load, plus, store
from .sources import successors
from .workspace import NO_MOVE, VIA_BITS, Workspace

FAR = 1 << 29  # No value lies beyond ±FAR, so no difference overflows.


class Landmarks(NamedTuple):
    """A table of landmark potentials, and what is needed to turn its values into bounds."""

    table: Any  # int32 [node, column]
    quantum: float
    slack: int  # Quanta to take off each bound, for rounding or for moves that break the rule
    live: int  # A bit for each column that is valid
    two_sided: bool  # No move lowers a column by more than it costs, either


NO_LANDMARKS = Landmarks(np.zeros((0, POTENTIALS), np.int32), 1.0, 0, 0, False)


@inline
def aim_landmarks(landmarks: Landmarks, ws: Workspace, goals: Any) -> None:
    """Note the least and the greatest value of each potential over the goals, for `landmark_bound`."""
    if not landmarks.live:
        return
    for column in range(POTENTIALS):
        low, high = 2 * FAR, -2 * FAR
        for goal in goals:
            low, high = min(low, landmarks.table[ix(goal), column]), max(high, landmarks.table[ix(goal), column])
        is_live = landmarks.live >> column & 1
        ws.goal_potentials[0, column] = low - landmarks.slack if is_live else -2 * FAR
        ws.goal_potentials[1, column] = high + landmarks.slack if is_live and landmarks.two_sided else 2 * FAR


@inline
def landmark_bound(landmarks: Landmarks, ws: Workspace, node: int) -> float:
    return farthest_outside(landmarks.table[ix(node)], ws.goal_potentials[0], ws.goal_potentials[1]) * landmarks.quantum


@kernel
def fill_potential(ws: Workspace, nodes: Any, table: Any, column: int, scale: float) -> None:
    """Store the costs of a finished flood in one column, times `scale`, which is negative for a backward flood."""
    for node in nodes:
        record = ws.nodes[ix(node)]
        g = record.g if record.marker == ws.run[0].generation else np.inf
        table[ix(node), ix(column)] = np.floor(max(-FAR, min(g * scale, FAR)))


@inline
def _hops_to(ws: Workspace, node: int, hops: Any) -> int:
    """The number of moves on a flood's route to a node. `hops` remembers it, plus 1, for each node on the way."""
    known, count = node, 0
    while hops[ix(known)] == 0 and ws.nodes[ix(known)].parent >> VIA_BITS != known:
        known, count = i64(ws.nodes[ix(known)].parent >> VIA_BITS), count + 1
    total = max(i64(hops[ix(known)]), 1) + count
    for back in range(count):
        hops[ix(node)], node = total - back, i64(ws.nodes[ix(node)].parent >> VIA_BITS)
    return total - 1


@kernel
def choose_farthest(ws: Workspace, nodes: Any, bounds: Any, nearest: Any, chosen: Any, hops: Any) -> float:
    """After a flood from `chosen`, move each to the node of its group that is farthest from every choice so far.

    Group i is `nodes[bounds[i]:bounds[i + 1]]`, and `nearest` runs beside `nodes`. Distance is in moves if `hops` has a
    zero for each node, and in cost if it is empty. Returns the flood's greatest cost.
    """
    greatest = 0.0
    for group in range(len(chosen)):
        farthest = -1.0
        for index in range(bounds[group], bounds[group + 1]):
            record = ws.nodes[ix(nodes[ix(index)])]
            if record.marker == ws.run[0].generation:
                distance = float(_hops_to(ws, nodes[ix(index)], hops)) if len(hops) else record.g
                nearest[ix(index)], greatest = min(nearest[ix(index)], distance), max(greatest, record.g)
            if farthest < nearest[ix(index)] < np.inf:
                farthest, chosen[group] = nearest[ix(index)], nodes[ix(index)]
    return greatest


class LandmarkRepair(NamedTuple):
    """A repair of landmarks that is under way.

    A node's key is the least of its values that have fallen. As in Dijkstra's algorithm, that one is final when the key
    is the least of all, so a node is taken at most once for each column, and seldom more than twice.
    """

    heap: Any  # int64, twice the nodes: the nodes whose moves may break the rule, each below its key
    keys: Any  # uint32 for each node: that of its live entry in the heap, or 0
    count: Any  # int64 (1,): the entries


def new_repair(landmarks: Landmarks) -> LandmarkRepair:
    size = len(landmarks.table)
    return LandmarkRepair(np.empty(2 * size, np.int64), np.zeros(size, np.uint32), np.zeros(1, np.int64))


@inline
def _queue_node(work: LandmarkRepair, node: int, key: int) -> None:
    known, at = i64(work.keys[ix(node)]), work.count[0]
    if known and (known <= key or at >= len(work.keys)):
        return
    entry, work.keys[ix(node)], work.count[0] = key << 32 | node, key, at + 1
    while at and work.heap[ix((at - 1) >> 1)] > entry:
        work.heap[ix(at)], at = work.heap[ix((at - 1) >> 1)], (at - 1) >> 1
    work.heap[ix(at)] = entry


@inline
def _take_least(work: LandmarkRepair) -> tuple[int, int]:
    heap, count, at = work.heap, work.count[0] - 1, 0
    least, last, work.count[0] = heap[0], heap[ix(count)], count
    while 2 * at + 1 < count:
        child = 2 * at + 1 + (heap[ix(2 * at + 2)] < heap[ix(2 * at + 1)])
        if heap[ix(child)] >= last:
            break
        heap[ix(at)], at = heap[ix(child)], child
    heap[ix(at)] = last
    return least & 0xFFFFFFFF, least >> 32


@kernel
def queue_boxes(forward: Any, backward: Any, ws: Workspace, width: int, boxes: Any, work: LandmarkRepair) -> None:
    """Queue both ends of each move to or from the nodes in some (x0, y0, x1, y1) boxes."""
    for box in range(len(boxes)):
        for y in range(boxes[box, 1], boxes[box, 3]):
            for node in range(y * width + boxes[box, 0], y * width + boxes[box, 2]):
                _queue_node(work, node, 1)
                for side in range(2):
                    for index in range(successors(backward if side else forward, ws, node, NO_MOVE, 0, 0.0)):
                        _queue_node(work, i64(ws.children[ix(index)].node), 1)


@kernel
def relax(forward: Any, backward: Any, ws: Workspace, landmarks: Landmarks, work: LandmarkRepair, budget: int) -> int:
    """Restore the rule in all potentials at once, for at most `budget` nodes, and return their number.

    It ends at the greatest values that keep the rule and are no more than they were, in whatever order it goes.
    """
    table = landmarks.table
    for visits in range(budget):
        if not work.count[0]:
            return visits
        node, key = _take_least(work)
        if work.keys[ix(node)] != key:
            continue
        own, work.keys[ix(node)] = load(table, node * POTENTIALS), 0
        for side in range(1 + landmarks.two_sided):
            for index in range(successors(backward if side else forward, ws, node, NO_MOVE, 0, 0.0)):
                child, cost = i64(ws.children[ix(index)].node), ws.children[ix(index)].g
                rise = i64(min(cost / landmarks.quantum, FAR))
                most, old = plus(own, rise), load(table, child * POTENTIALS)
                if any_less(most, old):
                    least = FAR
                    for column in range(POTENTIALS):
                        value = table[ix(node), column] + rise
                        least = min(least, value if value < table[ix(child), column] else FAR)
                    store(table, child * POTENTIALS, lesser(most, old))
                    _queue_node(work, child, least + FAR + 1)
    return budget
