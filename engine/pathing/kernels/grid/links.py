"""Keeping the tables of a grid's links in step with its edits."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from .heuristics import MAX_PORTALS
from .lattice import LINKED, SQUARE, Lattice, axial, cell_of
from .steps import first_link

LEAST_SHARE = 0.5


@inline
def _has_link(links: Any, node: int) -> bool:
    first = first_link(links, node)
    return first < len(links) and links[first].tail == node


@kernel
def flag_ends(around: Any, forward: Any, backward: Any, changes: Any) -> None:
    for link in changes:
        for node in (link.tail, link.head):
            around[node] = around[node] & ~LINKED | LINKED * (_has_link(forward, node) or _has_link(backward, node))


@kernel
def list_heads(links: Any, around: Any, width: int, boxes: Any, out: Any) -> int:
    """Write where the links from inside some boxes lead, as many as fit, and return their number."""
    count = 0
    for box in range(len(boxes)):
        for y in range(boxes[box, 1], boxes[box, 3]):
            for node in range(y * width + boxes[box, 0], y * width + boxes[box, 2]):
                at = first_link(links, node) if around[ix(node)] & LINKED else len(links)
                while at < len(links) and links[at].tail == node:
                    if count < len(out):
                        out[count] = links[at].head
                    at, count = at + 1, count + 1
    return count


@kernel
def measure_links(lattice: Lattice, links: Any, unit: float, diagonal: float, ends: Any, shares: Any) -> float:
    """Write each link's ends in axial coordinates, and its cost as a share of the way across an empty map.

    Returns the share that a heuristic should charge for each step. A link that is no cheaper than walking needs no
    portal. If many are only a little cheaper, their few boxes would cover the map, and it is better to charge less.
    """
    shortcuts, mildest = 0, 1.0
    for index in range(len(links)):
        (x, y), (to_x, to_y) = cell_of(lattice, links[index].tail), cell_of(lattice, links[index].head)
        (u, v), (to_u, to_v) = axial(lattice, x, y), axial(lattice, to_x, to_y)
        ends[index, 0], ends[index, 1], ends[index, 2], ends[index, 3] = u, v, to_u, to_v
        du, dv = to_u - u, to_v - v
        longer, shorter = max(abs(du), abs(dv)), min(abs(du), abs(dv))
        length = longer + (diagonal - 1) * shorter if lattice.layout == SQUARE else float(max(longer, abs(du + dv)))
        share = shares[index] = links[index].cost / (unit * length)
        shortcuts += share < 1
        mildest = min(mildest, share) if share >= LEAST_SHARE else mildest
    return mildest * (1 - 1e-12) if shortcuts > MAX_PORTALS and mildest < 1 else 1.0


@inline
def _enclose(portal: Any, links: Any, ends: Any, members: Any) -> None:
    portal.cost = np.inf
    for axis in range(4):
        box, low, high = portal.tails if axis < 2 else portal.heads, 1 << 20, -(1 << 20)
        for member in members:
            low, high = min(low, ends[ix(member), axis]), max(high, ends[ix(member), axis])
        box[axis & 1], box[2 + (axis & 1)] = low, high
    for member in members:
        portal.cost = min(portal.cost, links[ix(member)].cost)


@kernel
def group_links(links: Any, ends: Any, members: Any, spans: Any, portals: Any) -> None:
    """Fill `portals` from at least as many `members`, by halving the most spread-out group again and again.

    `spans` is scratch: where each group starts and stops in `members`.
    """
    spans[0, 0], spans[0, 1] = 0, len(members)
    _enclose(portals[0], links, ends, members)
    for count in range(1, len(portals)):
        widest, chosen, axis, middle = -1, 0, 0, 0
        for group in range(count):
            for each in range(4):
                box = portals[group].tails if each < 2 else portals[group].heads
                low, high = i64(box[each & 1]), i64(box[2 + (each & 1)])
                if high - low > widest:
                    widest, chosen, axis, middle = high - low, group, each, (low + high) >> 1
        first, stop = spans[chosen, 0], spans[chosen, 1]
        split = first
        for at in range(first, stop):
            member = members[ix(at)]
            members[ix(at)], members[ix(split)] = members[ix(split)], member
            split += ends[ix(member), axis] <= middle
        spans[chosen, 1], spans[count, 0], spans[count, 1] = split, split, stop
        _enclose(portals[chosen], links, ends, members[first:split])
        _enclose(portals[count], links, ends, members[split:stop])
