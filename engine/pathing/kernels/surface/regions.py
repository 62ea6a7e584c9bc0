"""Which nodes of a surface are joined, a tile at a time.

A *piece* is the nodes of a tile that steps inside it join both ways, and is named by the lowest of them. A *door* is a
step from one piece to another.
"""

from typing import Any, NamedTuple

from ..runtime.compiler import i64, inline, ix, kernel
from ..search.disjoint_sets import find_root, unite
from .edits import put_change
from .moves import STEP, SurfaceSteps
from .nodes import TILE, next_up, tile_at

UNLABELLED, UNLISTED = 1, 2  # Flags for a tile whose pieces, and whose doors, are to be found again
_RECENT = 16  # Doors among which a new one is looked for


class Labels(NamedTuple):
    """The piece of each node, and the region of each piece."""

    pieces: Any  # int32 for each node; 0 if it is closed
    regions: Any  # int32 for each piece


@kernel
def mark_tiles(steps: SurfaceSteps, nodes: Any, marks: Any) -> None:
    """Mark the tiles of some sorted nodes as UNLABELLED, and those with the tiles round them as UNLISTED."""
    last = 0
    for node in nodes:
        footing = steps.footings.nodes[ix(node)]
        own = tile_at(steps.footings, footing.x, footing.y)
        for near in range(9 * (own != last)):
            x, y = footing.x + TILE * (near % 3 - 1), footing.y + TILE * (near // 3 - 1)
            marks[ix(tile_at(steps.footings, x, y))] |= UNLISTED
        marks[ix(own)], marks[0], last = UNLABELLED | UNLISTED, UNLISTED, own


@kernel
def label_tiles(steps: SurfaceSteps, slots: Any, pieces: Any) -> None:
    """Find the pieces of some tiles."""
    footings = steps.footings
    for slot in slots:
        for turn in range(3):  # Part the nodes, join them, and point each at its root.
            for column in range(TILE * TILE):
                node = i64(footings.columns[slot, column])
                while node:
                    out, into = steps.own[ix(node)], steps.opposite[ix(node)]
                    if pieces[ix(node)] and turn != 1:
                        pieces[ix(node)] = find_root(pieces, node) if turn else node
                    for d in range(8 * (turn == 1)):
                        end = i64(out.ends[d])
                        if 0 < end < node and end == into.ends[d]:
                            other = steps.own[ix(end)]
                            if (other.x ^ out.x | other.y ^ out.y) & -TILE == 0:
                                unite(pieces, node, end)
                    node = next_up(footings, node)


@inline
def _add_door(out: Any, count: int, tail: int, head: int) -> int:
    for door in out[max(count - _RECENT, 0) : count]:
        if door.tail == tail and door.head == head:
            return count
    return put_change(out, count, tail, head, 0.0)


@inline
def _insert_door(out: Any, count: int, tail: int, head: int) -> int:
    """Add a door to a sorted list that lacks it. Once that is full, doors are only counted, and some twice."""
    if count > len(out):
        return count + 1
    at = count
    while at and (out[ix(at - 1)].tail, out[ix(at - 1)].head) > (tail, head):
        at -= 1
    if at and out[ix(at - 1)].tail == tail and out[ix(at - 1)].head == head:
        return count
    if count < len(out):
        for later in range(count, at, -1):
            put_change(out, later, out[ix(later - 1)].tail, out[ix(later - 1)].head, 0.0)
        put_change(out, at, tail, head, 0.0)
    return count + 1


@kernel
def list_doors(steps: SurfaceSteps, pieces: Any, slot: int, out: Any) -> int:
    """Write in order the doors out of a tile's pieces, and one from each to itself. Returns how many, if they fit."""
    footings, count = steps.footings, 0
    for column in range(TILE * TILE):
        node = i64(footings.columns[slot, column])
        while node:
            moves, piece = steps.own[ix(node)], pieces[ix(node)]
            if piece == node:
                count = _insert_door(out, count, piece, piece)
            for end in moves.ends:
                if end and pieces[ix(end)] != piece:
                    count = _insert_door(out, count, piece, pieces[ix(end)])
            at = moves.more
            while at:
                entry = steps.more[ix(at)]
                if entry.cost == STEP and pieces[ix(entry.end)] != piece:
                    count = _insert_door(out, count, piece, pieces[ix(entry.end)])
                at = entry.next
            node = next_up(footings, node)
    return count


@kernel
def list_links(steps: SurfaceSteps, pieces: Any, slot: int, out: Any) -> int:
    """Write the doors that links make, which are those of slot 0, and count them. They are unsorted, and may repeat."""
    count = 0
    for entry in steps.more[1:]:
        if entry.tail and pieces[ix(entry.tail)] != pieces[ix(entry.end)]:
            count = _add_door(out, count, pieces[ix(entry.tail)], pieces[ix(entry.end)])
    return count
