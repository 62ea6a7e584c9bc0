"""Straight-line distances between cells, and the open cell nearest another."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..search.ordered import holds
from .lattice import SQUARE, Lattice, axial, cell_of, shortest, wrapped
from .regions import SIDE, Chunks, chunk_at, piece_of


@inline
def _squared_gap(lattice: Lattice, one: int, other: int) -> int:
    (x, y), (other_x, other_y) = cell_of(lattice, one), cell_of(lattice, other)
    (u, v), (other_u, other_v) = axial(lattice, x, y), axial(lattice, other_x, other_y)
    du = shortest(other_u - u, lattice.width, lattice.wrap_x)
    dv = shortest(other_v - v, lattice.height, lattice.wrap_y)
    return du * du + dv * dv + (0 if lattice.layout == SQUARE else du * dv)


@kernel
def measure_gaps(lattice: Lattice, origin: int, nodes: Any, gaps: Any) -> None:
    for index in range(len(nodes)):
        gaps[index] = np.sqrt(_squared_gap(lattice, origin, i64(nodes[index])))


@inline
def _reach(at: int, size: int, wraps: bool) -> tuple[int, int]:
    """How far one can go back and forward along an axis."""
    return (size // 2, size // 2) if wraps else (at, size - 1 - at)


@inline
def _has_wanted(chunks: Chunks, chunk: int, wanted: Any, verdicts: Any) -> bool:
    if verdicts[ix(chunk)] == 0:
        verdicts[ix(chunk)] = 1
        for index in range(chunks.piece_counts[ix(chunk)]):
            if len(wanted) == 0 or holds(wanted, chunks.regions[ix(piece_of(chunks, chunk, index))]):
                verdicts[ix(chunk)] = 2
                break
    return verdicts[ix(chunk)] == 2


@kernel
def nearest_cell(
    lattice: Lattice, chunks: Chunks, target: int, start: int, wanted: Any, excluded: Any, verdicts: Any
) -> int:
    """Look outward from `target`, ring by ring, for an open cell that is not `excluded`; -1 if there is none.

    If `wanted` has any regions, the cell must be in one of them. Both arrays are sorted. Ties go to the cell nearer
    `start`, and then to the lower node. `verdicts` is scratch, with a zero for each chunk.
    """
    x, y = cell_of(lattice, target)
    left, right = _reach(x, lattice.width, lattice.wrap_x)
    up, down = _reach(y, lattice.height, lattice.wrap_y)
    squash = 1.0 if lattice.layout == SQUARE else 0.75  # Rows of hexagons lie closer than their centres do.
    best = (1 << 62, 0, -1)
    refused = 0  # The last region found not to be wanted.
    for ring in range(max(left, right, up, down) + 1):
        if ring * ring * squash > best[0]:
            break
        for side in range(4):
            edge = ring if side & 1 else -ring
            if side < 2 and -up <= edge <= down:
                first, last = -min(ring, left), min(ring, right)
            elif side >= 2 and -left <= edge <= right:
                first, last = -min(ring - 1, up), min(ring - 1, down)
            else:
                continue
            along = first
            while along <= last:
                at_x, at_y = (x + along, y + edge) if side < 2 else (x + edge, y + along)
                at_x, at_y = wrapped(at_x, lattice.width), wrapped(at_y, lattice.height)
                place, size = (at_x, lattice.width) if side < 2 else (at_y, lattice.height)
                run = min(SIDE - place % SIDE, size - place, last + 1 - along)  # What is left of this chunk
                along += run
                far_u, far_v = max(abs(edge) - 1, 0), max(along - run - 1, -along, 0)
                if (far_u * far_u + far_v * far_v) * squash > best[0]:
                    continue
                for step in range(run if _has_wanted(chunks, chunk_at(chunks, at_x, at_y), wanted, verdicts) else 0):
                    node = at_y * lattice.width + at_x + step * (1 if side < 2 else lattice.width)
                    region = i64(chunks.regions[ix(chunks.pieces[ix(node)])])
                    if region in (0, refused):
                        continue
                    if len(wanted) and not holds(wanted, region):
                        refused = region
                    elif not holds(excluded, node):
                        rank = (_squared_gap(lattice, target, node), _squared_gap(lattice, start, node), node)
                        if rank < best:
                            best = rank
    return best[2]
