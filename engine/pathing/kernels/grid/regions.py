"""A grid's connected regions, kept in two levels so that no edit has to relabel more than one chunk.

The map is cut into square *chunks*. A *piece* is the cells of a chunk that steps inside it join, and a *door* is a
pair of pieces that a step out of the chunk joins. A *region* is the pieces that doors join. Every number depends on
the map alone, and not on the edits that led to it.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..runtime.intrinsics import lowest_bit
from ..search.disjoint_sets import find_root, number_trees, unite
from .lattice import DX, DY, LINKED, NE, NW, RULED, Lattice, N, W, cell_of, directions, node_at
from .rules import IN, NO_RULES, OUT

SIDE = 32
_MOST_DOORS = 160  # Along a side, at most 16 runs of open cells face at most 19 others, and the pairs cannot cross.
_EARLIER = 1 << NW | 1 << NE | 1 << W | 1 << N
_OPENED = -1  # The piece of a cell that was a wall, until its chunk is labelled

_STALE_PIECES, _STALE_DOORS, _NEW_BORDER = 1, 2, 4
_PIECES_WORK, _DOORS_WORK = 64, 32  # For one chunk, in expansions


class Chunks(NamedTuple):
    """The tables of a grid's pieces, doors and regions."""

    across: int  # Chunks in a row
    pieces: Any  # int32 for each cell: 0 on a wall, or else as `piece_of` gives
    regions: Any  # int32 for each piece, and 0 for walls
    piece_counts: Any  # int32 for each chunk
    doors: Any  # int32 [door, chunk, 2]: a piece of that chunk, and one beyond it
    door_counts: Any  # int32 for each chunk
    stale: Any  # uint8 flags for each chunk, and one more that says whether the regions must be joined again
    forest: Any  # Scratch: int32 for each cell of one chunk
    rules: Any  # As in `Steps`. A step that is closed in either direction joins nothing here.


def new_chunks(lattice: Lattice) -> Chunks:
    """The region tables for a map that is all wall. They fill from their starts, so unused pages cost nothing."""
    across = -(-lattice.width // SIDE)
    count, cells = across * -(-lattice.height // SIDE), min(lattice.width, SIDE) * min(lattice.height, SIDE)
    return Chunks(
        across,
        np.zeros(lattice.width * lattice.height, np.int32),
        np.zeros(1 + count * ((cells + 1) // 2), np.int32),
        np.zeros(count, np.int32),
        np.empty((_MOST_DOORS, count, 2), np.int32),
        np.zeros(count, np.int32),
        np.zeros(count + 1, np.uint8),
        np.empty(cells, np.int32),
        NO_RULES,
    )


def with_rules(chunks: Chunks, rules: Any) -> Chunks:
    """Enlarge the region tables for a map that has closed steps.

    Those can make each cell a piece, and each step out of a chunk a door.
    """
    count, used = len(chunks.piece_counts), chunks.door_counts.max()
    regions, doors = np.zeros(1 + count * len(chunks.forest), np.int32), np.empty((12 * SIDE, count, 2), np.int32)
    labelled = 1 + count * chunks.piece_counts.max()
    regions[:labelled], doors[:used] = chunks.regions[:labelled], chunks.doors[:used]
    return chunks._replace(regions=regions, doors=doors, rules=rules)


@inline
def piece_of(chunks: Chunks, chunk: int, index: int) -> int:
    return 1 + index * len(chunks.piece_counts) + chunk


@inline
def chunk_of(chunks: Chunks, piece: int) -> int:
    return (piece - 1) % len(chunks.piece_counts)


@inline
def chunk_at(chunks: Chunks, x: int, y: int) -> int:
    return y // SIDE * chunks.across + x // SIDE


@inline
def bounds_of(lattice: Lattice, chunks: Chunks, chunk: int) -> tuple[int, int, int, int]:
    x, y = chunk % chunks.across * SIDE, chunk // chunks.across * SIDE
    return x, y, min(x + SIDE, lattice.width), min(y + SIDE, lattice.height)


@inline
def _joins(lattice: Lattice, chunks: Chunks, x: int, y: int) -> int:
    joins = lattice.joins & directions(lattice, x, y)
    if len(chunks.rules):
        rule = chunks.rules[ix(y * lattice.width + x)]
        joins &= ~i64(rule.closed[OUT] | rule.closed[IN])
    return joins


@inline
def ways_out(lattice: Lattice, chunks: Chunks, bounds: tuple[int, int, int, int], x: int, y: int) -> int:
    """The directions in which a cell would join an open one outside its chunk, or across a seam."""
    x0, y0, x1, y1 = bounds
    outward = 0
    for d in range(8):
        outward |= (not (x0 <= x + DX[d] < x1 and y0 <= y + DY[d] < y1)) << d
    return outward & _joins(lattice, chunks, x, y)


@inline
def border_step(bounds: tuple[int, int, int, int], y: int) -> int:
    """The distance from one cell of a chunk's border to the next in the same row."""
    x0, y0, x1, y1 = bounds
    return max(x1 - x0 - 1, 1) if y0 < y < y1 - 1 else 1


@inline
def _set_open(lattice: Lattice, chunks: Chunks, around: Any, x: int, y: int, is_open: bool) -> None:
    node = ix(y * lattice.width + x)
    if is_open != (chunks.pieces[node] != 0):
        chunks.pieces[node] = _OPENED if is_open else 0
        is_inside = 0 < x % SIDE < SIDE - 1 and 0 < y % SIDE < SIDE - 1
        is_inside &= x < lattice.width - 1 and y < lattice.height - 1
        chunks.stale[ix(chunk_at(chunks, x, y))] |= _STALE_PIECES if is_inside else _STALE_PIECES | _NEW_BORDER
        chunks.stale[-1] |= around[node] & (LINKED | RULED) != 0


@inline
def note_walls(lattice: Lattice, chunks: Chunks, around: Any, costs: Any, boxes: Any) -> None:
    """Take in which cells are open inside each (x0, y0, x1, y1) box. `settle` must follow."""
    for box in range(len(boxes)):
        for y in range(boxes[box, 1], boxes[box, 3]):
            for x in range(boxes[box, 0], boxes[box, 2]):
                _set_open(lattice, chunks, around, x, y, costs[ix(y * lattice.width + x)] < np.inf)


@kernel
def note_cuts(lattice: Lattice, chunks: Chunks, edges: Any) -> None:
    """Take in steps that have been closed or opened. `settle` must follow."""
    for edge in edges:
        for node in (edge.tail, edge.head):
            x, y = cell_of(lattice, node)
            chunks.stale[ix(chunk_at(chunks, x, y))] |= _STALE_PIECES | _STALE_DOORS
        chunks.stale[-1] = True


@kernel
def override_open(lattice: Lattice, chunks: Chunks, around: Any, nodes: Any, is_open: bool) -> None:
    """Count some cells as open or as walls, whatever they cost. `settle` must follow."""
    for node in nodes:
        x, y = cell_of(lattice, node)
        _set_open(lattice, chunks, around, x, y, is_open)


@inline
def _grow_forest(lattice: Lattice, chunks: Chunks, bounds: tuple[int, int, int, int]) -> int:
    """Number a chunk's pieces from 1 in `forest`, and count them."""
    x0, y0, x1, y1 = bounds
    width, forest = x1 - x0, chunks.forest
    for y in range(y0, y1):
        for x in range(x0, x1):
            at = (y - y0) * width + x - x0
            forest[ix(at)] = at if chunks.pieces[ix(y * lattice.width + x)] else -1
            joins = _joins(lattice, chunks, x, y) & _EARLIER if forest[ix(at)] >= 0 else 0
            while joins:
                d = lowest_bit(joins)
                joins &= joins - 1
                if x0 <= x + DX[ix(d)] < x1 and y + DY[ix(d)] >= y0:
                    parent = forest[ix(at + DY[ix(d)] * width + DX[ix(d)])]
                    if parent >= 0 and forest[ix(at)] == at:
                        forest[ix(at)] = parent
                    elif parent >= 0 and parent != forest[ix(at)]:
                        unite(forest, at, parent)
    return number_trees(forest[: width * (y1 - y0)])


@inline
def _find_pieces(lattice: Lattice, chunks: Chunks, around: Any, chunk: int) -> None:
    x0, y0, x1, y1 = bounds = bounds_of(lattice, chunks, chunk)
    count, has_new_border = _grow_forest(lattice, chunks, bounds), chunks.stale[chunk] & _NEW_BORDER != 0
    for y in range(y0, y1):
        for x in range(x0, x1):
            node, number = ix(y * lattice.width + x), chunks.forest[ix((y - y0) * (x1 - x0) + x - x0)]
            piece = piece_of(chunks, chunk, number - 1) if number else 0
            if piece != chunks.pieces[node]:
                chunks.pieces[node] = piece
                has_new_border |= not (x0 < x < x1 - 1 and y0 < y < y1 - 1)
                chunks.stale[-1] |= around[node] & (LINKED | RULED) != 0
    chunks.stale[-1] |= count != chunks.piece_counts[chunk]
    chunks.piece_counts[chunk] = count
    chunks.stale[chunk] &= _STALE_DOORS
    for d in range(9 * has_new_border):
        beside = node_at(lattice, (x0 - 1, x0, x1)[d % 3], (y0 - 1, y0, y1)[d // 3])
        if beside >= 0:
            chunks.stale[chunk_at(chunks, beside % lattice.width, beside // lattice.width)] |= _STALE_DOORS


@inline
def _add_door(chunks: Chunks, chunk: int, count: int, own: int, other: int) -> int:
    doors = chunks.doors
    for door in range(count - 1, -1, -1):
        if doors[door, chunk, 0] == own and doors[door, chunk, 1] == other:
            return count
    is_new = count >= chunks.door_counts[chunk] or doors[count, chunk, 0] != own or doors[count, chunk, 1] != other
    chunks.stale[-1] |= is_new
    doors[count, chunk, 0], doors[count, chunk, 1] = own, other
    return count + 1


@inline
def _find_doors(lattice: Lattice, chunks: Chunks, chunk: int) -> None:
    x0, y0, x1, y1 = bounds = bounds_of(lattice, chunks, chunk)
    count = 0
    for y in range(y0, y1):
        for x in range(x0, x1, border_step(bounds, y)):
            own = chunks.pieces[ix(y * lattice.width + x)]
            ways = ways_out(lattice, chunks, bounds, x, y) if own else 0
            while ways:
                d = lowest_bit(ways)
                ways &= ways - 1
                beyond = node_at(lattice, x + DX[ix(d)], y + DY[ix(d)])
                if beyond >= 0 and chunks.pieces[ix(beyond)]:
                    count = _add_door(chunks, chunk, count, own, chunks.pieces[ix(beyond)])
    chunks.stale[-1] |= count != chunks.door_counts[chunk]
    chunks.door_counts[chunk], chunks.stale[chunk] = count, 0


@kernel
def settle(lattice: Lattice, chunks: Chunks, around: Any, budget: int) -> tuple[bool, int]:
    """Find the pieces, and then the doors, of stale chunks. Returns whether all are done, and the work."""
    work = 0
    for flag in (_STALE_PIECES, _STALE_DOORS):
        for chunk in range(len(chunks.piece_counts)):
            if chunks.stale[chunk] & flag:
                if work >= budget:
                    return False, work
                if flag == _STALE_PIECES:
                    _find_pieces(lattice, chunks, around, chunk)
                else:
                    _find_doors(lattice, chunks, chunk)
                work += _PIECES_WORK if flag == _STALE_PIECES else _DOORS_WORK
    return True, work


@kernel
def join_pieces(chunks: Chunks) -> int:
    """Number the regions from 1, and count them."""
    regions, counts = chunks.regions, chunks.piece_counts
    for chunk in range(len(counts)):
        for index in range(counts[chunk]):
            regions[ix(piece_of(chunks, chunk, index))] = piece_of(chunks, chunk, index)
    for chunk in range(len(counts)):
        for door in range(chunks.door_counts[chunk]):
            if chunks.doors[door, chunk, 1] < chunks.doors[door, chunk, 0]:
                unite(regions, chunks.doors[door, chunk, 0], chunks.doors[door, chunk, 1])
    count = 0
    for turn in range(4):  # Point at the roots, give those negative numbers, hand the numbers on, and negate them.
        for chunk in range(len(counts)):
            for index in range(counts[chunk]):
                piece = piece_of(chunks, chunk, index)
                label = i64(regions[ix(piece)])
                if turn == 0:
                    label = find_root(regions, piece)
                elif turn == 1 and label == piece:
                    count += 1
                    label = -count
                elif turn == 2 and label > 0:
                    label = i64(regions[ix(label)])
                elif turn == 3:
                    label = -label
                regions[ix(piece)] = label
    return count


@kernel
def rename_regions(chunks: Chunks, names: Any) -> None:
    for chunk in range(len(chunks.piece_counts)):
        for index in range(chunks.piece_counts[chunk]):
            piece = ix(piece_of(chunks, chunk, index))
            chunks.regions[piece] = names[ix(chunks.regions[piece])]
