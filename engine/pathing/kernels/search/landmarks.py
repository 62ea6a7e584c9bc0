"""Landmark tables: bounds from the triangle inequality.

Each node has LANES integers, in units of `quantum`. A lane is a *potential*: no move raises it by more than the move
costs, so its rise from a node to the goal is a lower bound. Distances from a landmark are one, and so are negated
distances to it. Costs that rise keep every potential valid. Where costs fall, it is enough to lower values until no
move breaks the rule.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..runtime.intrinsics import LANES, farthest_outside
from .sources import successors
from .workspace import NO_MOVE, Workspace

FAR = 1 << 29  # No value lies beyond ±FAR, so no difference overflows.


class Landmarks(NamedTuple):
    table: Any  # int32 [node, lane]
    quantum: float
    slack: int  # Quanta to take off each bound, where rounding was not allowed for in the table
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


@kernel
def choose_farthest(ws: Workspace, nodes: Any, bounds: Any, nearest: Any, chosen: Any) -> float:
    """After a flood from `chosen`, move each to the node of its group that is farthest from every choice so far.

    Group i is `nodes[bounds[i]:bounds[i + 1]]`, and `nearest` runs beside `nodes`. Returns the flood's greatest cost.
    """
    greatest = 0.0
    for group in range(len(chosen)):
        farthest = -1.0
        for index in range(bounds[group], bounds[group + 1]):
            record = ws.nodes[ix(nodes[ix(index)])]
            if record.marker == ws.run[0].generation:
                nearest[ix(index)] = min(nearest[ix(index)], record.g)
                greatest = max(greatest, record.g)
            if farthest < nearest[ix(index)] < np.inf:
                farthest, chosen[group] = nearest[ix(index)], nodes[ix(index)]
    return greatest


@inline
def _lower_successors(
    source: Any, ws: Workspace, landmarks: Landmarks, lane: int, queue: Any, at: int, end: int
) -> int:
    """Enforce the rule on the moves from `queue[at]` and queue the nodes lowered. Past the queue's end, just count."""
    node = i64(queue[at])
    own = landmarks.table[ix(node), lane]
    for index in range(successors(source, ws, node, NO_MOVE, 0, 0.0)):
        child = ws.children[index]
        most = own + np.floor(child.g / landmarks.quantum)
        if landmarks.table[ix(child.node), lane] > most:
            landmarks.table[ix(child.node), lane] = most
            if end < len(queue):
                queue[end] = child.node
            end += 1
    return end


@kernel
def repair_lanes(forward: Any, backward: Any, ws: Workspace, landmarks: Landmarks, seeds: Any, queue: Any) -> Any:
    """Restore the rule after moves from `seeds` became cheaper. Returns the live lanes, and whether anything changed.

    A lane that takes more work than `queue` has room for is given up, which bounds the time of an edit.
    """
    live, any_lowered = landmarks.live, False
    for lane in range(LANES):
        if not live >> lane & 1:
            continue
        for index in range(len(seeds)):
            queue[index] = seeds[index]
        at, end = 0, len(seeds)
        while at < end <= len(queue):
            for side in range(1 + landmarks.two_sided):
                end = _lower_successors(backward if side else forward, ws, landmarks, lane, queue, at, end)
            at += 1
        any_lowered |= end > len(seeds)
        if at < end:
            live &= ~(1 << lane)
    return live, any_lowered
