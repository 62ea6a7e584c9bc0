"""Writing the costs, steps and links of a surface, and comparing two copies of one.

An edit is a list of EDGE, in which a cost of inf closes a node or removes a move. A step that exists has the cost 0.
The order of a node's moves depends on what they are, and not on the edits that led to them.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .moves import STEP, SurfaceSteps, costs_between, direction_to
from .nodes import key_of


@inline
def put_change(out: Any, count: int, tail: int, head: int, cost: float) -> int:
    """List a change if there is room, and return how many there then are."""
    if count < len(out):
        out[ix(count)].tail, out[ix(count)].head, out[ix(count)].cost = tail, head, cost
    return count + 1


@kernel
def write_costs(steps: SurfaceSteps, pieces: Any, changes: Any) -> None:
    """Open, close or reprice nodes. One that opens is a piece of its own, until its tile is labelled."""
    for change in changes:
        node = ix(change.tail)
        footing, steps.costs[node] = steps.footings.nodes[node], change.cost
        pieces[node] = (pieces[node] if pieces[node] else change.tail) * (change.cost < np.inf)
        for moves in (steps.own[node], steps.opposite[node]):
            moves.x, moves.y, moves.z = footing.x, footing.y, footing.z


@inline
def _unlist(more: Any, moves: Any, end: int, is_link: bool) -> None:
    before, at = 0, i64(moves.more)
    while at and not (more[ix(at)].end == end and (more[ix(at)].cost != STEP) == is_link):
        before, at = at, i64(more[ix(at)].next)
    if at:
        if before:
            more[ix(before)].next = more[ix(at)].next
        else:
            moves.more = more[ix(at)].next
        more[ix(at)].next, more[ix(at)].tail, more[0].next = more[0].next, 0, at


@inline
def _list(steps: SurfaceSteps, moves: Any, end: int, cost: float, tail: int) -> None:
    """Put a move on a list, which is in the order of the cells at their ends, with a step before a link."""
    more, rank = steps.more, (key_of(steps.footings, end), cost)
    before, at, new = 0, i64(moves.more), i64(more[0].next)
    while at and (key_of(steps.footings, more[ix(at)].end), more[ix(at)].cost) < rank:
        before, at = at, i64(more[ix(at)].next)
    more[0].next = more[ix(new)].next
    more[ix(new)].cost, more[ix(new)].end, more[ix(new)].next, more[ix(new)].tail = cost, end, at, tail
    if before:
        more[ix(before)].next = new
    else:
        moves.more = new


@subroutine
def _write_step(steps: SurfaceSteps, moves: Any, node: int, end: int, sign: int, exists: bool) -> None:
    """Add or remove a step in one of a node's records. `sign` is 1 if the step leads from the node, or else -1."""
    nodes, more = steps.footings.nodes, steps.more
    d = ix(direction_to(nodes[ix(node)], nodes[ix(end)]))
    lowest = i64(moves.ends[d])
    _unlist(more, moves, end, False)
    if not exists and lowest == end:
        at = i64(moves.more)
        while at and not (
            more[ix(at)].cost == STEP and direction_to(nodes[ix(node)], nodes[ix(more[ix(at)].end)]) == d
        ):
            at = i64(more[ix(at)].next)
        lowest = i64(more[ix(at)].end) if at else 0
        _unlist(more, moves, lowest, False)
    elif exists and lowest != end:
        if lowest == 0 or nodes[ix(end)].z < nodes[ix(lowest)].z:
            lowest, end = end, lowest
        if end:
            _list(steps, moves, end, STEP, 0)
    moves.ends[d], moves.climbs[d] = lowest, max(sign * (nodes[ix(lowest)].z - nodes[ix(node)].z), 0) * (lowest != 0)


@inline
def _list_length(more: Any, moves: Any) -> int:
    count, at = 0, i64(moves.more)
    while at:
        count, at = count + 1, i64(more[ix(at)].next)
    return count


@kernel
def write_moves(steps: SurfaceSteps, changes: Any, are_links: bool) -> tuple[int, int]:
    """Add, remove or reprice steps or links. Returns the longest list among them, and how many it has done.

    That is fewer than all if the pool needs more room.
    """
    more, longest = steps.more, 0
    for index in range(len(changes)):
        if more[0].next == 0 or more[ix(more[0].next)].next == 0:
            return longest, index
        tail, head, cost = i64(changes[index].tail), i64(changes[index].head), changes[index].cost
        for side in range(2):
            node, end = (head, tail) if side else (tail, head)
            moves = steps.opposite[ix(node)] if side else steps.own[ix(node)]
            if not are_links:
                _write_step(steps, moves, node, end, 1 - 2 * side, cost < np.inf)
            else:
                _unlist(more, moves, end, True)
                if cost < np.inf:
                    _list(steps, moves, end, cost, tail * (side == 0))
            longest = max(longest, _list_length(more, moves))
    return longest, len(changes)


@inline
def has_step(steps: SurfaceSteps, tail: int, head: int, d: int) -> bool:
    moves = steps.own[ix(tail)]
    at = moves.more * (moves.ends[ix(d)] != head)
    while at and not (steps.more[ix(at)].end == head and steps.more[ix(at)].cost == STEP):
        at = steps.more[ix(at)].next
    return moves.ends[ix(d)] == head or at != 0


@inline
def _setting(steps: SurfaceSteps, tail: int, head: int, are_links: bool) -> float:
    """The present step or link between two nodes, as the cost that an edit would give to make it."""
    if are_links:
        return costs_between(steps, tail, head)[1]
    nodes = steps.footings.nodes
    return 0.0 if has_step(steps, tail, head, direction_to(nodes[ix(tail)], nodes[ix(head)])) else np.inf


@kernel
def read_settings(steps: SurfaceSteps, pairs: Any, are_links: bool, costs: Any) -> None:
    """Write the present step or link between each of some pairs of nodes, as the cost that an edit would give."""
    for index in range(len(pairs)):
        costs[index] = _setting(steps, pairs[index].tail, pairs[index].head, are_links)


@subroutine
def _list_unmatched(
    one: SurfaceSteps, other: SurfaceSteps, node: int, are_links: bool, is_new: bool, out: Any, count: int
) -> int:
    """List the moves from a node that one copy has and another lacks: as they are if that `is_new`, else as gone."""
    moves, d, at = one.own[ix(node)], 8 * are_links, i64(one.own[ix(node)].more)
    while d < 8 or at:
        if d < 8:
            end, d = i64(moves.ends[ix(d)]), d + 1
        else:
            end, at = (
                i64(one.more[ix(at)].end) * ((one.more[ix(at)].cost != STEP) == are_links),
                i64(one.more[ix(at)].next),
            )
        if end:
            own, others = _setting(one, node, end, are_links), _setting(other, node, end, are_links)
            if own != others and (is_new or others == np.inf):
                count = put_change(out, count, node, end, own if is_new else np.inf)
    return count


@kernel
def list_move_changes(old: SurfaceSteps, new: SurfaceSteps, nodes: Any, are_links: bool, out: Any) -> int:
    """Write what would make the steps or the links from some nodes as in another copy, and return their number."""
    count = 0
    for node in nodes:
        count = _list_unmatched(new, old, node, are_links, True, out, count)
        count = _list_unmatched(old, new, node, are_links, False, out, count)
    return count


@inline
def _mark(steps: SurfaceSteps, node: int, out: Any, count: int) -> int:
    footing = steps.footings.nodes[ix(node)]
    if footing.mark or node == 0:
        return count
    footing.mark, out[ix(count)] = 1, node
    return count + 1


@kernel
def list_touched(steps: SurfaceSteps, changes: Any, are_costs: bool, out: Any) -> int:
    """Write, once each, the ends of the moves that an edit changes, and return their number. There is room for all."""
    count = 0
    for change in changes:
        count = _mark(steps, change.head, out, _mark(steps, change.tail, out, count))
        moves = steps.opposite[ix(change.head)]
        for d in range(8 * are_costs):
            count = _mark(steps, moves.ends[d], out, count)
        at = moves.more * are_costs
        while at:
            count, at = _mark(steps, steps.more[ix(at)].end, out, count), steps.more[ix(at)].next
    for node in out[:count]:
        steps.footings.nodes[ix(node)].mark = 0
    return count
