"""Flow fields: the cost from every node to the best of some goals, and the steps that lead there."""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .ordered import holds, index_of
from .plan import CLEARLY_LESS
from .sources import successors
from .workspace import NO_MOVE, VIA_BITS, Workspace


class Field(NamedTuple):
    """The arrays of a flow field."""

    costs: Any  # float64 for each node; inf with no route
    parents: Any  # int32 for each node: the next on a cheapest route, or the node itself. They depend on past edits.
    chosen: Any  # int32 for each node: what `next_node` gives, plus 1; or 0 until it has been asked
    goals: Any  # Sorted
    values: Any  # float64 for each goal
    floor: float  # The least of `values` and 0. A flood counts up from it.
    bound: float  # A node is reached only if its cost is less than this.


@inline
def is_less(field: Field, cost: float, other: float) -> bool:
    """Is `cost` less than `other` by more than rounding?"""
    return cost - field.floor < (other - field.floor) * CLEARLY_LESS


@inline
def value_at(field: Field, node: int) -> float:
    index = index_of(field.goals, node)
    return field.values[ix(index)] if index >= 0 else np.inf


@kernel
def prime(field: Field, records: Any, pieces: Any, starts: Any) -> int:
    """List and count the goals that a flood starts from, and give their records their values."""
    count = 0
    for index in range(len(field.goals)):
        goal = field.goals[index]
        if pieces[ix(goal)] and field.values[index] < field.bound:
            starts[count], records[ix(goal)].g, count = goal, field.values[index] - field.floor, count + 1
    return count


@kernel
def read_flood(field: Field, records: Any, generation: int) -> None:
    for node in range(len(field.costs)):
        record = records[node]
        is_reached = (record.marker == generation) & (record.g + field.floor < field.bound)
        field.costs[node] = record.g + field.floor if is_reached else np.inf
        field.parents[node] = record.parent >> VIA_BITS if is_reached else node
    for index in range(len(field.goals) if field.floor else 0):  # Those that keep their values keep them exactly.
        goal = ix(field.goals[index])
        if field.parents[goal] == goal and field.costs[goal] < np.inf:
            field.costs[goal] = field.values[index]


@inline
def _best_below(forward: Any, ws: Workspace, field: Field, node: int, blocked: Any) -> tuple[int, float]:
    """The best move to an unblocked node of lower cost, and the cost by way of it. Of equals, the last listed wins."""
    best, least = node, np.inf
    for move in range(successors(forward, ws, node, NO_MOVE, 0, 0.0)):
        child = i64(ws.children[ix(move)].node)
        cost = ws.children[ix(move)].g + field.costs[ix(child)]
        is_downhill = field.costs[ix(child)] < field.costs[ix(node)]
        if is_downhill and not is_less(field, least, cost) and not holds(blocked, child):
            best, least = child, min(cost, least)
    return best, least


@subroutine
def _choose(forward: Any, ws: Workspace, field: Field, node: int) -> int:
    own, parent = field.costs[ix(node)], i64(field.parents[ix(node)])
    if parent == node or not is_less(field, own, value_at(field, node)):
        return node
    best, least = _best_below(forward, ws, field, node, field.goals[:0])
    return best if least - own <= (own - field.floor) * 1e-12 else parent  # Only the parents lead across free moves.


@inline
def next_node(forward: Any, ws: Workspace, field: Field, node: int) -> int:
    """The next step from a node of a flow field.

    It is chosen by the costs alone, so that a field that was repaired gives what a new one would.
    """
    if not field.chosen[ix(node)]:
        field.chosen[ix(node)] = _choose(forward, ws, field, node) + 1
    return i64(field.chosen[ix(node)]) - 1


@kernel
def step_each(forward: Any, ws: Workspace, field: Field, blocked: Any, nodes: Any) -> None:
    """Replace each node by the next, or by the best lower one if that is among the sorted `blocked`."""
    ws.run[0].overlaid = False
    for index in range(len(nodes)):
        node = i64(nodes[index])
        best = next_node(forward, ws, field, node)
        nodes[index] = (
            _best_below(forward, ws, field, node, blocked)[0] if best != node and holds(blocked, best) else best
        )


@kernel
def follow_field(forward: Any, ws: Workspace, field: Field, node: int, out: Any) -> int:
    """Write the route from a node, as much as fits, and return its length."""
    ws.run[0].overlaid = False
    count, last = 0, -1
    while node != last:
        if count < len(out):
            out[count] = node
        count, last, node = count + 1, node, next_node(forward, ws, field, node)
    return count
