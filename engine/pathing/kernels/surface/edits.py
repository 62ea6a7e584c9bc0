"""Writing the costs, steps and links of a surface, and comparing two copies of one.

An edit is a list of EDGE, in which a cost of inf closes a node or removes a move. A step that exists has the cost 0.
The order of a node's moves depends on what they are, and not on the edits that led to them.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .moves import STEP, Strides, costs_between, direction_to
from .nodes import key_of


@inline
def put_change(out: Any, count: int, tail: int, head: int, cost: float) -> int:
    """List a change if there is room, and return how many there then are."""
    if count < len(out):
        out[ix(count)].tail, out[ix(count)].head, out[ix(count)].cost = tail, head, cost
    return count + 1


@kernel
def write_costs(strides: Strides, pieces: Any, changes: Any) -> None:
    """Open, close or reprice nodes. One that opens is a piece of its own, until its tile is labelled."""
    for change in changes:
        node = ix(change.tail)
        footing, strides.costs[node] = strides.footings.nodes[node], change.cost
        pieces[node] = (pieces[node] if pieces[node] else change.tail) * (change.cost < np.inf)
        for moves in (strides.own[node], strides.opposite[node]):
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
def _list(strides: Strides, moves: Any, end: int, cost: float, tail: int) -> None:
    """Put a move on a list, which is in the order of the cells at their ends, with a step before a link."""
    more, rank = strides.more, (key_of(strides.footings, end), cost)
    before, at, new = 0, i64(moves.more), i64(more[0].next)
    while at and (key_of(strides.footings, more[ix(at)].end), more[ix(at)].cost) < rank:
        before, at = at, i64(more[ix(at)].next)
    more[0].next = more[ix(new)].next
    more[ix(new)].cost, more[ix(new)].end, more[ix(new)].next, more[ix(new)].tail = cost, end, at, tail
    if before:
        more[ix(before)].next = new
    else:
        moves.more = new


@subroutine
def _write_step(strides: Strides, moves: Any, node: int, end: int, sign: int, exists: bool) -> None:
    """Add or remove a step in one of a node's records. `sign` is 1 if the step leads from the node, or else -1."""
    nodes, more = strides.footings.nodes, strides.more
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
            _list(strides, moves, end, STEP, 0)
    moves.ends[d], moves.climbs[d] = lowest, max(sign * (nodes[ix(lowest)].z - nodes[ix(node)].z), 0) * (lowest != 0)


@inline
def _list_length(more: Any, moves: Any) -> int:
    count, at = 0, i64(moves.more)
    while at:
        count, at = count + 1, i64(more[ix(at)].next)
    return count


@kernel
def write_moves(strides: Strides, changes: Any, are_links: bool) -> tuple[int, int]:
    """Add, remove or reprice steps or links. Returns the longest list among them, and how many it has done.

    That is fewer than all if the pool needs more room.
    """
    more, longest = strides.more, 0
    for index in range(len(changes)):
        if more[0].next == 0 or more[ix(more[0].next)].next == 0:
            return longest, index
        tail, head, cost = i64(changes[index].tail), i64(changes[index].head), changes[index].cost
        for side in range(2):
            node, end = (head, tail) if side else (tail, head)
            moves = strides.opposite[ix(node)] if side else strides.own[ix(node)]
            if not are_links:
                _write_step(strides, moves, node, end, 1 - 2 * side, cost < np.inf)
            else:
                _unlist(more, moves, end, True)
                if cost < np.inf:
                    _list(strides, moves, end, cost, tail * (side == 0))
            longest = max(longest, _list_length(more, moves))
    return longest, len(changes)


@inline
def has_step(strides: Strides, tail: int, head: int, d: int) -> bool:
    moves = strides.own[ix(tail)]
    at = moves.more * (moves.ends[ix(d)] != head)
    while at and not (strides.more[ix(at)].end == head and strides.more[ix(at)].cost == STEP):
        at = strides.more[ix(at)].next
    return moves.ends[ix(d)] == head or at != 0


@inline
def _setting(strides: Strides, tail: int, head: int, are_links: bool) -> float:
    """The cost that an edit would have, if it made a step or a link as it is."""
    if are_links:
        return costs_between(strides, tail, head)[1]
    nodes = strides.footings.nodes
    return 0.0 if has_step(strides, tail, head, direction_to(nodes[ix(tail)], nodes[ix(head)])) else np.inf


@kernel
def read_settings(strides: Strides, pairs: Any, are_links: bool, costs: Any) -> None:
    """Write that cost for each of some pairs of nodes."""
    for index in range(len(pairs)):
        costs[index] = _setting(strides, pairs[index].tail, pairs[index].head, are_links)


@subroutine
def _list_unmatched(
    one: Strides, other: Strides, node: int, are_links: bool, is_new: bool, out: Any, count: int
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
def list_move_changes(old: Strides, new: Strides, nodes: Any, are_links: bool, out: Any) -> int:
    """Write what would make the steps or the links from some nodes as in another copy, and return their number."""
    count = 0
    for node in nodes:
        count = _list_unmatched(new, old, node, are_links, True, out, count)
        count = _list_unmatched(old, new, node, are_links, False, out, count)
    return count


@inline
def _mark(strides: Strides, node: int, out: Any, count: int) -> int:
    footing = strides.footings.nodes[ix(node)]
    if footing.mark or node == 0:
        return count
    footing.mark, out[ix(count)] = 1, node
    return count + 1


@kernel
def list_touched(strides: Strides, changes: Any, are_costs: bool, out: Any) -> int:
    """Write, once each, the ends of the moves that an edit changes, and return their number. There is room for all."""
    count = 0
    for change in changes:
        count = _mark(strides, change.head, out, _mark(strides, change.tail, out, count))
        moves = strides.opposite[ix(change.head)]
        for d in range(8 * are_costs):
            count = _mark(strides, moves.ends[d], out, count)
        at = moves.more * are_costs
        while at:
            count, at = _mark(strides, strides.more[ix(at)].end, out, count), strides.more[ix(at)].next
    for node in out[:count]:
        strides.footings.nodes[ix(node)].mark = 0
    return count
