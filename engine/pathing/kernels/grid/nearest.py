"""Straight-line distances between cells, and the open cell nearest another."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..search.ordered import holds
from .lattice import SQUARE, Lattice, axial, cell_of, node_at, shortest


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


@kernel
def nearest_cell(lattice: Lattice, labels: Any, target: int, start: int, wanted: Any, excluded: Any) -> int:
    """Look outward from `target`, ring by ring, for an open cell that is not `excluded`; -1 if there is none.

    If `wanted` has any labels, the cell must have one of them. Both arrays are sorted. Ties go to the cell nearer
    `start`, and then to the lower node.
    """
    x, y = cell_of(lattice, target)
    left, right = _reach(x, lattice.width, lattice.wrap_x)
    up, down = _reach(y, lattice.height, lattice.wrap_y)
    squash = 1.0 if lattice.layout == SQUARE else 0.75  # Rows of hexagons lie closer than their centres do.
    best = (1 << 62, 0, -1)
    refused = 0  # The last label found not to be wanted.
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
            for along in range(first, last + 1):
                node = node_at(lattice, x + along, y + edge) if side < 2 else node_at(lattice, x + edge, y + along)
                label = labels[ix(node)]
                if label == 0 or label == refused:
                    continue
                if len(wanted) and not holds(wanted, label):
                    refused = label
                elif not holds(excluded, node):
                    rank = (_squared_gap(lattice, target, node), _squared_gap(lattice, start, node), node)
                    if rank < best:
                        best = rank
    return best[2]
