"""The arrays that one search works in, and the linked lists threaded through them.

Nothing is cleared between queries. A node's record counts only while its `marker` equals the query's `generation`.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from ..runtime.compiler import exported, i64, inline, ix, kernel
from ..runtime.intrinsics import POTENTIALS, byte_at, lowest_bit

# `parent` holds the parent's number above VIA_BITS bits that say by which move the node was reached.
NODE = np.dtype([("g", "f8"), ("next", "i4"), ("prev", "i4"), ("parent", "i4"), ("marker", "u4")], align=True)
VIA_BITS = 5
VIA_MASK = (1 << VIA_BITS) - 1
NO_MOVE = 8  # The `via` of a start, or of a node reached by a link or an edge. Any other is a direction.
LAST_GENERATION = 2**32 - 1

CHILD = np.dtype([("g", "f8"), ("node", "i4"), ("via", "i4"), ("x", "i4"), ("y", "i4")], align=True)

# A box of cells, and a lower bound on the cost from it to the goal.
TARGET_BOX = np.dtype([("rest", "f8"), *((name, "i4") for name in ("u0", "v0", "u1", "v1", "w0", "w1"))], align=True)
MAX_BOXES = 32

RUN = np.dtype(
    [
        ("generation", "i8"),
        ("stamp", "i8"),  # The overlay's own generation.
        ("overlaid", "i8"),  # Does this query use the overlay?
        ("mask", "i8"),  # Part of the overlay: more blocked nodes, for `mask_holds`; or 0
        ("unmasked", "i8"),  # The node that the mask does not block
        ("keeps", "i8"),  # Do expanded nodes go on the DONE list?
        ("primed", "i8"),  # Do the starts of the next search keep the g that their records have been given?
        ("starts", "i8"),  # How many of `ends` are starts. These come first.
        ("goals", "i8"),  # How many goals follow the starts
        ("blocked", "i8"),  # How many blocked nodes follow the goals
        ("goal", "i8"),  # The only goal, or -1.
        ("goal_x", "i8"),
        ("goal_y", "i8"),
        ("boxes", "i8"),  # How many of the workspace's `boxes` are in use.
        ("band", "i8"),  # The number of the band that is `now`.
        ("origin", "f8"),  # The f at which band 0 begins.
        ("limit", "f8"),  # No route that is still to be found costs less.
        ("bound", "f8"),  # Only a route that costs less is wanted.
        ("reached", "i8"),  # The goal at the end of the best route so far, or -1.
        ("closest", "i8"),  # What a caller has chosen from the nodes that it has drained so far, or -1.
        ("cursor", "i8"),  # Classic order: the first entry of `now`.
        ("next_limit", "f8"),  # Classic order: the least f on `later`.
        ("expanded", "i8"),
        ("visited", "i8"),
        ("iterations", "i8"),
    ],
    align=True,
)

# Lists are circular. Their heads are extra records after the map's nodes, so unlinking needs no special case.
BAND_LISTS = 8 * 256
PARKED = BAND_LISTS  # Nodes whose f is past the bound.
DONE = BAND_LISTS + 1
LISTS = BAND_LISTS + 2

# An overlay word says what is special about a node in this query alone, under a stamp that works like a marker.
SHUT = 0xFF  # The neighbours that are blocked, by direction.
GOAL = 1 << 8
BLOCKED = 1 << 9
STOP = 1 << 10  # It can be entered but not left.
BY_STOP = 1 << 11  # It or a neighbour is a STOP, so no move from it may be pruned.
STAMP_SHIFT = 12
LAST_STAMP = 2 ** (32 - STAMP_SHIFT) - 1


class Workspace(NamedTuple):
    """The memory of one search: a record for each node, the query's overlay, and the state of the loop."""

    nodes: Any  # NODE for each node, then the LISTS heads
    overlay: Any  # uint32 for each node
    run: Any  # One RUN: all the state that lets a search pause and go on
    occupied: Any  # One bit for each band list that may have entries
    children: Any  # CHILD buffer that a source fills
    boxes: Any  # TARGET_BOX buffer that a heuristic fills
    goal_potentials: Any  # int32 (2, POTENTIALS): the least and the greatest landmark value over the goals
    ends: Any  # int32: the starts, goals and blocked nodes of a query, one after another; at least two items


@register_jitable
def new_workspace(size: int, fan_out: int, ends: int = 2) -> Workspace:
    """A workspace for `size` nodes, none of which has more than `fan_out` successors."""
    nodes, overlay = np.empty(size + LISTS, NODE), np.empty(size, np.uint32)
    _blank(nodes, overlay)
    return Workspace(
        nodes,
        overlay,
        np.zeros(1, RUN),
        np.zeros(BAND_LISTS // 64, np.int64),
        np.zeros(fan_out, CHILD),
        np.zeros(MAX_BOXES, TARGET_BOX),
        np.zeros((2, POTENTIALS), np.int32),
        np.zeros(ends, np.int32),
    )


@inline
def head_of(ws: Workspace, which: int) -> int:
    return len(ws.overlay) + which


@inline
def isolate(nodes: Any, node: int) -> None:
    """Link a record to itself: an empty list, or a node on none."""
    nodes[ix(node)].next = node
    nodes[ix(node)].prev = node


@exported
def _blank(nodes: Any, overlay: Any) -> None:
    """Clear a new workspace's records and overlay.

    Unlike np.zeros, this takes the pages from the system now, and not in the middle of some later query.
    """
    for node in range(len(nodes)):
        nodes[node].g, nodes[node].parent, nodes[node].marker = 0.0, 0, 0
        isolate(nodes, node)
    for node in range(len(overlay)):
        overlay[node] = 0


@inline
def unlink(nodes: Any, node: int) -> None:
    before, after = nodes[ix(node)].prev, nodes[ix(node)].next
    nodes[ix(before)].next = after
    nodes[ix(after)].prev = before


@inline
def link_after(nodes: Any, before: int, node: int) -> None:
    after = nodes[ix(before)].next
    nodes[ix(node)].prev = before
    nodes[ix(node)].next = after
    nodes[ix(before)].next = node
    nodes[ix(after)].prev = node


@inline
def close(ws: Workspace, node: int) -> None:
    """Put away a node that has left the fringe."""
    if ws.run[0].keeps:
        link_after(ws.nodes, head_of(ws, DONE), node)
    else:
        isolate(ws.nodes, node)


@inline
def next_generation(ws: Workspace) -> None:
    """Begin a new generation, so that no record or list of the last query counts."""
    run = ws.run[0]
    if run.generation == LAST_GENERATION:
        for node in range(len(ws.overlay)):
            ws.nodes[node].marker = 0
        run.generation = 0
    run.generation += 1
    run.overlaid = False
    for word in range(len(ws.occupied)):
        bits = ws.occupied[word]
        while bits:
            isolate(ws.nodes, head_of(ws, word * 64 + lowest_bit(bits)))
            bits &= bits - 1
        ws.occupied[word] = 0
    isolate(ws.nodes, head_of(ws, PARKED))
    isolate(ws.nodes, head_of(ws, DONE))


@inline
def clear_overlay(ws: Workspace) -> None:
    """Zero the whole overlay, which a user of its stamps does when those run out."""
    for node in range(len(ws.overlay)):
        ws.overlay[node] = 0


@inline
def next_overlay(ws: Workspace) -> None:
    """Give this query a blank overlay."""
    run = ws.run[0]
    if run.stamp == LAST_STAMP:
        clear_overlay(ws)
        run.stamp = 0
    run.stamp += 1
    run.overlaid, run.mask = True, 0


@inline
def flags_of(ws: Workspace, node: int) -> int:
    if ws.run[0].overlaid:
        word = i64(ws.overlay[ix(node)])
        if word >> STAMP_SHIFT == ws.run[0].stamp:
            return word & ((1 << STAMP_SHIFT) - 1)
    return 0


@inline
def mask_holds(mask: int, node: int) -> bool:
    """Is a node set in the mask at an address?

    The mask has a byte for each node. If the address is negated, it has a bit for each, as from `np.packbits`.
    """
    return (byte_at(mask + node) if mask > 0 else byte_at((node >> 3) - mask) & 0x80 >> (node & 7)) != 0


@inline
def has_mask(ws: Workspace) -> bool:
    return ws.run[0].overlaid != 0 and ws.run[0].mask != 0


@inline
def is_masked(ws: Workspace, node: int) -> bool:
    """Does the mask, which the query must have, block a node?"""
    return mask_holds(ws.run[0].mask, node) & (node != ws.run[0].unmasked)


@inline
def is_blocked(ws: Workspace, node: int) -> bool:
    return flags_of(ws, node) & BLOCKED != 0 or (has_mask(ws) and is_masked(ws, node))


@inline
def add_flags(ws: Workspace, node: int, flags: int) -> None:
    ws.overlay[ix(node)] = ws.run[0].stamp << STAMP_SHIFT | flags_of(ws, node) | flags


@inline
def put_child(ws: Workspace, count: int, node: int, x: int, y: int, via: int, g: float) -> int:
    child = ws.children[ix(count)]
    child.g, child.node, child.via, child.x, child.y = g, node, via, x, y
    return count + 1


@kernel
def list_members(ws: Workspace, first: int, stop: int, out: Any) -> int:
    """Write the nodes on the lists from `first` up to `stop`, as many as fit, and return their number."""
    count = 0
    for head in range(head_of(ws, first), head_of(ws, stop)):
        node = ws.nodes[head].next
        while node != head:
            if count < len(out):
                out[count] = node
            node, count = ws.nodes[ix(node)].next, count + 1
    return count


@kernel
def drain(ws: Workspace, out: Any) -> int:
    """Move nodes from the DONE list to `out`, as many as fit, and return their number."""
    head = head_of(ws, DONE)
    for count in range(len(out)):
        node = out[count] = ws.nodes[head].next
        if node == head:
            return count
        unlink(ws.nodes, node)
        isolate(ws.nodes, node)
    return len(out)
