"""The nearest agent of another team, by a k-d tree whose nodes know which teams they hold.

The agents of a leaf search together, so the tree is walked once for each leaf.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .arrays import length

# An agent in the tree. `gap` is the least between its rim and an enemy's so far, or -inf if it has not asked.
SPOT = np.dtype(
    [
        *((name, "f8") for name in ("x", "y", "radius", "gap")),
        *((name, "i4") for name in ("team", "is_target", "row", "enemy")),
    ]
)
# The box round the centres of a run of spots, their greatest radius, the team of their targets, and the first of two
# children, or 0
NODE = np.dtype(
    [
        *((name, "f8") for name in ("x0", "y0", "x1", "y1", "radius")),
        *((name, "i4") for name in ("team", "first", "stop", "child")),
    ]
)
_NO_TEAM, _MIXED = -1, -2
_LEAF = 32
_NOBODY, _UNSEEN = 2**31 - 1, 1e300


@inline
def _measure(spots: Any, order: Any, node: Any) -> None:
    x0, y0, x1, y1, radius, least, most = np.inf, np.inf, -np.inf, -np.inf, 0.0, 1 << 40, _NO_TEAM
    for index in order[node.first : node.stop]:
        spot = spots[ix(index)]
        x0, y0, x1, y1, radius = (
            min(x0, spot.x),
            min(y0, spot.y),
            max(x1, spot.x),
            max(y1, spot.y),
            max(radius, spot.radius),
        )
        if spot.is_target:
            least, most = min(least, i64(spot.team)), max(most, i64(spot.team))
    node.x0, node.y0, node.x1, node.y1, node.radius = x0, y0, x1, y1, radius
    node.team = most if least >= most else _MIXED


@inline
def _part(spots: Any, order: Any, node: Any) -> int:
    """Put a node's spots on either side of the middle of its longer side, and return where the second part begins."""
    is_wide, middle = node.x1 - node.x0 > node.y1 - node.y0, i64(node.first)
    cut = (node.x0 + node.x1) / 2 if is_wide else (node.y0 + node.y1) / 2
    for at in range(node.first, node.stop):
        index = order[ix(at)]
        order[ix(at)], order[ix(middle)] = order[ix(middle)], index
        middle += (spots[ix(index)].x if is_wide else spots[ix(index)].y) < cut
    return middle if node.first < middle < node.stop else (i64(node.first) + node.stop) // 2


@subroutine
def _build(spots: Any, order: Any, nodes: Any, leaf: int) -> int:
    count, at, nodes[0].first, nodes[0].stop = 1, 0, 0, len(order)
    while at < count:
        node, at = nodes[ix(at)], at + 1
        _measure(spots, order, node)
        node.child = count * (node.stop - node.first > leaf)
        if node.child:
            middle, low, high, count = _part(spots, order, node), nodes[ix(count)], nodes[ix(count + 1)], count + 2
            low.first, low.stop, high.first, high.stop = node.first, middle, middle, node.stop
    return count


@inline
def _gather(by_row: Any, order: Any, nodes: Any, leaves: Any, by_leaf: Any) -> None:
    """Copy the spots into the runs of their leaves, each in order of row. `leaves` is scratch."""
    for index in range(len(nodes)):
        if not nodes[index].child:
            for row in order[nodes[index].first : nodes[index].stop]:
                leaves[ix(row)] = index
            nodes[index].stop = nodes[index].first
    for row in range(len(by_row)):
        leaf = nodes[ix(leaves[row])]
        by_leaf[ix(leaf.stop)] = by_row[row]
        leaf.stop += 1


@inline
def _squared_gap(node: Any, x0: float, y0: float, x1: float, y1: float) -> float:
    return max(max(node.x0 - x1, x0 - node.x1), 0.0) ** 2 + max(max(node.y0 - y1, y0 - node.y1), 0.0) ** 2


@inline
def _may_be_within(squared: float, far: float) -> bool:
    return (far >= 0) & (squared <= far * far * (1 + 1e-12))


@inline
def _look_in(spots: Any, spot: Any, leaf: Any) -> None:
    """Let one spot take the nearest of its enemies in a leaf, or the first of several as near."""
    least, nearest = _UNSEEN / 2, -1
    for index in range(leaf.first, leaf.stop):  # By row, and with no branch
        other = spots[ix(index)]
        gap = length(other.x - spot.x, other.y - spot.y) - (spot.radius + other.radius)
        gap += _UNSEEN * ((other.team == spot.team) | (other.is_target == 0))
        nearest += (index - nearest) * (gap < least)
        least = min(least, gap)
    if nearest >= 0 and (least < spot.gap or (least == spot.gap and spots[ix(nearest)].row < spot.enemy)):
        spot.gap, spot.enemy = least, spots[ix(nearest)].row


@subroutine
def _search_from(spots: Any, nodes: Any, home: Any, stack: Any) -> None:
    """Find the enemies of all in a leaf that have asked."""
    own, far, team = spots[home.first : home.stop], -np.inf, _NO_TEAM
    for spot in own:
        if spot.gap > -np.inf:
            far, team = (
                max(far, spot.gap + spot.radius),
                i64(spot.team) if team in (_NO_TEAM, i64(spot.team)) else _MIXED,
            )
    depth, stack[0] = i64(team != _NO_TEAM), 0
    while depth:
        node, depth = nodes[ix(stack[ix(depth - 1)])], depth - 1
        if node.team == _NO_TEAM or node.team == team != _MIXED:
            continue
        if not _may_be_within(_squared_gap(node, home.x0, home.y0, home.x1, home.y1), far + node.radius):
            continue
        if node.child:
            x, y, first = (home.x0 + home.x1) / 2, (home.y0 + home.y1) / 2, i64(node.child)
            nearer = i64(_squared_gap(nodes[ix(first + 1)], x, y, x, y) < _squared_gap(nodes[ix(first)], x, y, x, y))
            stack[ix(depth)], stack[ix(depth + 1)], depth = first + 1 - nearer, first + nearer, depth + 2
            continue
        far = -np.inf
        for spot in own:
            squared = _squared_gap(node, spot.x, spot.y, spot.x, spot.y)
            if _may_be_within(squared, spot.gap + spot.radius + node.radius) & (node.team != spot.team):
                _look_in(spots, spot, node)
            far = max(far, spot.gap + spot.radius)


@kernel
def find_enemies(
    agents: Any, rows: Any, distances: Any, layers: int, spots: Any, nodes: Any, scratch: Any, out: Any
) -> None:
    """Write the id of each row's nearest enemy on some layers, or -1.

    With `layers` of -1 any will do. There are twice as many spots and nodes as agents, and two rows of scratch.
    """
    order, stack, by_row, by_leaf = scratch[0], scratch[1], spots[: len(agents)], spots[len(agents) :]
    for row in range(len(agents)):
        agent, spot, order[row] = agents[row], by_row[row], row
        spot.x, spot.y, spot.radius, spot.gap, spot.team = agent.x, agent.y, agent.radius, -np.inf, agent.team
        spot.is_target, spot.row, spot.enemy = layers < 0 or agent.layers & layers != 0, row, _NOBODY
    for index in range(len(rows)):
        by_row[ix(rows[index])].gap = max(by_row[ix(rows[index])].gap, distances[index])
    count = _build(by_row, order, nodes, _LEAF if len(rows) > _LEAF else len(agents))
    _gather(by_row, order, nodes[:count], stack, by_leaf)
    for node in nodes[:count]:
        if not node.child:
            _search_from(by_leaf, nodes, node, stack)
    for spot in by_leaf:
        by_row[ix(spot.row)].gap, by_row[ix(spot.row)].enemy = spot.gap, spot.enemy
    for index in range(len(rows)):
        spot = by_row[ix(rows[index])]
        out[index] = agents[ix(spot.enemy)].id if spot.enemy != _NOBODY and spot.gap <= distances[index] else -1
