"""Repairing a flow field after edits, by the method of Ramalingam and Reps (1996).

First the nodes that have lost every cheapest route are found, cheapest first. Then Dijkstra's algorithm runs from those
and from the edited nodes, for as far as it lowers anything.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .fields import Field, is_less, value_at
from .sources import successors
from .workspace import NO_MOVE, Workspace


class FieldRepair(NamedTuple):
    """Scratch for the repair of a flow field. The length of its arrays limits the work."""

    keys: Any  # float64: the keys of a binary heap
    items: Any  # int32: the node of each key
    lost: Any  # int32: the nodes that have lost every cheapest route
    counts: Any  # int64: the size of the heap, the pushes that are left, and the nodes lost


def new_field_repair(most: int) -> FieldRepair:
    return FieldRepair(np.empty(most), np.empty(most, np.int32), np.empty(most, np.int32), np.array([0, most, 0]))


@subroutine
def _push(work: FieldRepair, key: float, node: int) -> None:
    work.counts[1] -= 1
    if work.counts[1] < 0:
        return
    at = work.counts[0]
    work.counts[0] += 1
    while at > 0 and work.keys[ix((at - 1) >> 1)] > key:
        above = (at - 1) >> 1
        work.keys[ix(at)], work.items[ix(at)], at = work.keys[ix(above)], work.items[ix(above)], above
    work.keys[ix(at)], work.items[ix(at)] = key, node


@subroutine
def _pop(work: FieldRepair) -> tuple[float, int]:
    top, size, at = (work.keys[0], i64(work.items[0])), work.counts[0] - 1, 0
    work.counts[0] = size
    while 2 * at + 1 < size:
        below = 2 * at + 1
        below += below + 1 < size and work.keys[ix(below + 1)] < work.keys[ix(below)]
        if work.keys[ix(below)] >= work.keys[ix(size)]:
            break
        work.keys[ix(at)], work.items[ix(at)], at = work.keys[ix(below)], work.items[ix(below)], below
    work.keys[ix(at)], work.items[ix(at)] = work.keys[ix(size)], work.items[ix(size)]
    return top


@subroutine
def _moves(source: Any, ws: Workspace, node: int) -> int:
    return successors(source, ws, node, NO_MOVE, 0, 0.0)


@inline
def _keeps_its_cost(forward: Any, ws: Workspace, field: Field, node: int) -> bool:
    """Does a node still have a route at its old cost? If so, its parent is set to that route's next node.

    Nodes of lower cost have been dealt with. If the parent is no lower and is lost later, the node is asked again.
    """
    own = field.costs[ix(node)]
    if not is_less(field, own, value_at(field, node)):
        field.parents[ix(node)] = node
        return True
    for move in range(_moves(forward, ws, node)):
        child = i64(ws.children[ix(move)].node)
        is_before = field.costs[ix(child)] < own or child == field.parents[ix(node)]
        if is_before and not is_less(field, own, ws.children[ix(move)].g + field.costs[ix(child)]):
            field.parents[ix(node)] = child
            return True
    return False


@subroutine
def _offer(field: Field, work: FieldRepair, node: int, parent: int, cost: float) -> None:
    if cost < field.bound and is_less(field, cost, field.costs[ix(node)]):
        field.costs[ix(node)], field.parents[ix(node)] = cost, parent
        _push(work, cost, node)


@kernel
def repair_field(
    forward: Any, backward: Any, ws: Workspace, field: Field, pieces: Any, edited: Any, work: FieldRepair
) -> bool:
    """Repair a flow field after edits.

    `edited` has the nodes whose moves have changed. False if the work ran out, which leaves the field invalid.
    """
    ws.run[0].overlaid = False
    for node in edited:
        if field.costs[ix(node)] < np.inf:
            _push(work, field.costs[ix(node)], node)
    while work.counts[0] and work.counts[1] >= 0:
        _, node = _pop(work)
        if field.costs[ix(node)] == np.inf or (pieces[ix(node)] and _keeps_its_cost(forward, ws, field, node)):
            continue
        field.costs[ix(node)], field.parents[ix(node)], work.lost[work.counts[2]] = np.inf, node, node
        work.counts[2] += 1
        for move in range(_moves(backward, ws, node)):
            child = i64(ws.children[ix(move)].node)
            if field.parents[ix(child)] == node:
                _push(work, field.costs[ix(child)], child)
    for nodes in (edited, work.lost[: work.counts[2]]):
        for node in nodes:
            if pieces[ix(node)] and work.counts[1] >= 0:
                best, least = i64(node), value_at(field, node)
                for move in range(_moves(forward, ws, node)):
                    child = ws.children[ix(move)]
                    if child.g + field.costs[ix(child.node)] < least:
                        best, least = i64(child.node), child.g + field.costs[ix(child.node)]
                _offer(field, work, node, best, least)
    while work.counts[0] and work.counts[1] >= 0:
        cost, node = _pop(work)
        for move in range(_moves(backward, ws, node) if cost == field.costs[ix(node)] else 0):
            _offer(field, work, ws.children[ix(move)].node, node, cost + ws.children[ix(move)].g)
    return work.counts[1] >= 0
