"""The nearest agent of another team, by a k-d tree whose nodes know which teams they hold.

The agents of a leaf search together, so the tree is walked once for each leaf. Each floor has its own tree. Heights add
to the gap between two agents, so the tree need not know of them.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..runtime.vectors import WIDTH, hypot, least, lesser, load, minus, plus, where_less
from .floors import are_level

# An agent in the tree. `gap` is the least between its rim and an enemy's so far, or -inf if it has not asked.
SPOT = np.dtype(
    [
        *((name, "f8") for name in ("x", "y", "z", "radius", "gap")),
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
_NOBODY = 2**31 - 1
COLUMNS = 6  # Of the table of targets: x, y, radius, team, row and z


@inline
def _measure(spots: Any, order: Any, node: Any) -> None:
    x0, y0, x1, y1, radius, first, last = np.inf, np.inf, -np.inf, -np.inf, 0.0, 1 << 40, _NO_TEAM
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
            first, last = min(first, i64(spot.team)), max(last, i64(spot.team))
    node.x0, node.y0, node.x1, node.y1, node.radius = x0, y0, x1, y1, radius
    node.team = last if first >= last else _MIXED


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
def _tabulate(spots: Any, order: Any, table: Any) -> None:
    """Copy the targets into columns in the order of the tree. Other spots, and the padding, have no rim in reach."""
    stride = len(table) // COLUMNS
    for index in range(stride):
        spot = spots[ix(order[min(index, len(order) - 1)])]
        table[index], table[stride + index], table[3 * stride + index] = spot.x, spot.y, spot.team
        table[2 * stride + index], table[4 * stride + index] = spot.radius if spot.is_target else -np.inf, spot.row
        table[5 * stride + index] = spot.z


@inline
def _squared_gap(node: Any, x0: float, y0: float, x1: float, y1: float) -> float:
    return max(max(node.x0 - x1, x0 - node.x1), 0.0) ** 2 + max(max(node.y0 - y1, y0 - node.y1), 0.0) ** 2


@inline
def _may_be_within(squared: float, far: float) -> bool:
    return (far >= 0) & (squared <= far * far * (1 + 1e-12))


@inline
def _look_in(table: Any, spot: Any, leaf: Any, has_heights: bool) -> None:
    """Let one spot take the nearest of its enemies in a leaf, or the first of several as near.

    A vector may read on into the next leaf, which does no harm.
    """
    stride = len(table) // COLUMNS
    for at in range(i64(leaf.first), i64(leaf.stop), WIDTH):
        far = hypot(plus(load(table, at), -spot.x), plus(load(table, stride + at), -spot.y))
        if has_heights:
            far = hypot(far, plus(load(table, 5 * stride + at), -spot.z))
        gaps, zeros = minus(far, plus(load(table, 2 * stride + at), spot.radius)), minus(far, far)
        teams = plus(load(table, 3 * stride + at), -float(spot.team))
        gaps = where_less(lesser(teams, minus(zeros, teams)), zeros, gaps, plus(zeros, np.inf))
        gap = least(gaps)
        if gap <= spot.gap and gap < np.inf:
            row = i64(least(where_less(plus(zeros, gap), gaps, np.inf, load(table, 4 * stride + at))))
            spot.gap, spot.enemy = gap, row if gap < spot.gap else min(row, i64(spot.enemy))


@subroutine
def _search_from(spots: Any, own: Any, table: Any, nodes: Any, home: Any, stack: Any, has_heights: bool) -> None:
    """Find the nearest enemy of each agent in a leaf that has asked for one."""
    far, team = -np.inf, _NO_TEAM
    for row in own:
        spot = spots[ix(row)]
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
        for row in own:
            spot = spots[ix(row)]
            squared = _squared_gap(node, spot.x, spot.y, spot.x, spot.y)
            if _may_be_within(squared, spot.gap + spot.radius + node.radius) & (node.team != spot.team):
                _look_in(table, spot, node, has_heights)
            far = max(far, spot.gap + spot.radius)


@inline
def _search_floor(spots: Any, order: Any, nodes: Any, stack: Any, table: Any, leaf: int, has_heights: bool) -> None:
    count = _build(spots, order, nodes, leaf)
    _tabulate(spots, order, table)
    for node in nodes[:count]:
        if not node.child:
            _search_from(spots, order[node.first : node.stop], table, nodes, node, stack, has_heights)


@kernel
def find_enemies(
    agents: Any,
    scene: Any,
    rows: Any,
    distances: Any,
    layers: int,
    spots: Any,
    nodes: Any,
    scratch: Any,
    table: Any,
    out: Any,
) -> None:
    """Write the id of each row's nearest enemy on some layers, or -1.

    With `layers` of -1 any will do. For each agent there is a spot, two nodes, and an item in each of two rows of
    scratch, of which the first lists the agents floor by floor. The table has COLUMNS, one after another, each with
    WIDTH items to spare.
    """
    order, stack, pitch, has_heights = scratch[0], scratch[1], scene[0].pitch, scene[0].has_heights != 0
    for row in range(len(agents)):
        agent, spot = agents[row], spots[row]
        spot.x, spot.y, spot.radius, spot.gap, spot.team = agent.x, agent.y, agent.radius, -np.inf, agent.team
        spot.z = agent.z
        spot.is_target, spot.row, spot.enemy = layers < 0 or agent.layers & layers != 0, row, _NOBODY
    for index in range(len(rows)):
        spots[ix(rows[index])].gap = max(spots[ix(rows[index])].gap, distances[index])
    first, leaf = 0, WIDTH if len(rows) > WIDTH else len(agents)
    for stop in range(1 if pitch else len(agents), len(agents) + 1):
        if stop == len(agents) or not are_level(pitch, spots[ix(order[first])].y, spots[ix(order[stop])].y):
            columns = table[: COLUMNS * (stop - first + WIDTH)]
            _search_floor(spots, order[first:stop], nodes, stack, columns, leaf, has_heights)
            first = stop
    for index in range(len(rows)):
        spot = spots[ix(rows[index])]
        out[index] = agents[ix(spot.enemy)].id if spot.enemy != _NOBODY and spot.gap <= distances[index] else -1
