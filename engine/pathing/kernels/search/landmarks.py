"""Landmark tables: bounds from the triangle inequality.

Each node has LANES integers, in units of `quantum`. A lane is a *potential*: no move raises it by more than the move
costs, so its rise from a node to the goal is a lower bound. Distances from a landmark are one, and so are negated
distances to it. Costs that rise keep every potential valid. Where costs fall, it is enough to lower values until no
move breaks the rule, or to take what the moves break it by off every bound.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..runtime.intrinsics import LANES, farthest_outside
from ..runtime.vectors import any_less, lesser, load, plus, store
from .sources import successors
from .workspace import NO_MOVE, VIA_BITS, Workspace

FAR = 1 << 29  # No value lies beyond ±FAR, so no difference overflows.


class Landmarks(NamedTuple):
    table: Any  # int32 [node, lane]
    quantum: float
    slack: int  # Quanta to take off each bound, for rounding or for moves that break the rule
    live: int  # A bit for each lane that is valid
    two_sided: bool  # No move lowers a lane by more than it costs, either


NO_LANDMARKS = Landmarks(np.zeros((0, LANES), np.int32), 1.0, 0, 0, False)


@inline
def aim_landmarks(landmarks: Landmarks, ws: Workspace, goals: Any) -> None:
    if not landmarks.live:
        return
    for lane in range(LANES):
        low, high = 2 * FAR, -2 * FAR
        for goal in goals:
            low, high = min(low, landmarks.table[ix(goal), lane]), max(high, landmarks.table[ix(goal), lane])
        is_live = landmarks.live >> lane & 1
        ws.goal_lanes[0, lane] = low - landmarks.slack if is_live else -2 * FAR
        ws.goal_lanes[1, lane] = high + landmarks.slack if is_live and landmarks.two_sided else 2 * FAR


@inline
def landmark_bound(landmarks: Landmarks, ws: Workspace, node: int) -> float:
    return farthest_outside(landmarks.table[ix(node)], ws.goal_lanes[0], ws.goal_lanes[1]) * landmarks.quantum


@kernel
def fill_lane(ws: Workspace, nodes: Any, table: Any, lane: int, scale: float) -> None:
    """Store the costs of a finished flood in one lane, times `scale`, which is negative for a backward flood."""
    for node in nodes:
        record = ws.nodes[ix(node)]
        g = record.g if record.marker == ws.run[0].generation else np.inf
        table[ix(node), ix(lane)] = np.floor(max(-FAR, min(g * scale, FAR)))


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


@kernel
def measure_excess(backward: Any, ws: Workspace, landmarks: Landmarks, heads: Any, excess: Any) -> None:
    """For each node, the most quanta by which a move into it breaks the rule in a live lane.

    A route enters a node once, so bounds that give up the sum of these still hold.
    """
    table = landmarks.table
    for index in range(len(heads)):
        head, most = i64(heads[index]), 0
        for move in range(successors(backward, ws, head, NO_MOVE, 0, 0.0)):
            tail, allowed = i64(ws.children[move].node), i64(min(ws.children[move].g / landmarks.quantum, FAR))
            for lane in range(LANES):
                rise = table[head, lane] - table[tail, lane]
                most = max(
                    most, ((abs(rise) if landmarks.two_sided else rise) - allowed) * (landmarks.live >> lane & 1)
                )
        excess[index] = most


class Lowering(NamedTuple):
    """A repair that is under way."""

    queue: Any  # int32 ring with a place for each node: those whose moves may break the rule
    is_queued: Any  # uint8 for each node
    handicaps: Any  # int32 for each lane: 0, or 2 * FAR - 1 in one that has been given up, so that it lowers nothing
    counts: Any  # int64: the nodes taken from the queue, those put on it, and the most that may be taken


def new_lowering(landmarks: Landmarks) -> Lowering:
    size = len(landmarks.table)
    handicaps = np.where(landmarks.live >> np.arange(LANES) & 1, 0, 2 * FAR - 1).astype(np.int32)
    return Lowering(np.empty(size, np.int32), np.zeros(size, np.uint8), handicaps, np.zeros(3, np.int64))


@inline
def _queue_node(work: Lowering, node: int) -> None:
    if not work.is_queued[ix(node)]:
        work.queue[ix(work.counts[1] % len(work.queue))], work.is_queued[ix(node)] = node, True
        work.counts[1] += 1


@kernel
def queue_nodes(work: Lowering, nodes: Any) -> None:
    for node in nodes:
        _queue_node(work, node)


@kernel
def repair_lanes(
    forward: Any, backward: Any, ws: Workspace, landmarks: Landmarks, work: Lowering, budget: int
) -> tuple[int, int]:
    """Restore the rule in all lanes at once, for at most `budget` nodes. Returns the live lanes, and that number.

    After the most that may be taken in all, the lanes that are still broken are given up, which bounds an edit's time.
    """
    table, live, size = landmarks.table, landmarks.live, len(work.queue)
    at = first = work.counts[0]
    while at < work.counts[1] and at - first < budget:
        node = i64(work.queue[ix(at % size)])
        work.is_queued[ix(node)], at = False, at + 1
        own = plus(load(table, node * LANES), load(work.handicaps, 0))
        for side in range(1 + landmarks.two_sided):
            for index in range(successors(backward if side else forward, ws, node, NO_MOVE, 0, 0.0)):
                child, rise = (
                    i64(ws.children[ix(index)].node),
                    i64(min(ws.children[ix(index)].g / landmarks.quantum, FAR)),
                )
                most, old = plus(own, rise), load(table, child * LANES)
                if not any_less(most, old):
                    continue
                if at > work.counts[2]:
                    for lane in range(LANES):
                        live &= ~((table[node, lane] + rise < table[child, lane]) << lane)
                    continue
                store(table, child * LANES, lesser(most, old))
                _queue_node(work, child)
    work.counts[0] = at
    return live, at - first
