"""Filling the table of what lies around each cell."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix
from .lattice import DX, DY, LINKED, OPEN, PATTERN, PLAIN, RULED, SEAM, SQUARE, Lattice, directions, is_shifted, node_at
from .rules import review_rules


@inline
def _look_around(lattice: Lattice, costs: Any, x: int, y: int) -> int:
    node = y * lattice.width + x
    own = costs[ix(node)]
    if own == np.inf:
        return 0
    is_interior = 0 < x < lattice.width - 1 and 0 < y < lattice.height - 1
    opens, differs = 0, False
    for d in range(8):
        other = node + DY[d] * lattice.width + DX[d] if is_interior else node_at(lattice, x + DX[d], y + DY[d])
        cost = costs[ix(other)] if is_interior or other >= 0 else np.inf
        opens |= (cost < np.inf) << d
        differs |= (cost < np.inf) & (cost != own)
    plain = not differs if lattice.layout == SQUARE else is_shifted(lattice, x, y)
    seam = not is_interior and (lattice.wrap_x or lattice.wrap_y)
    return OPEN | (opens & directions(lattice, x, y)) | PLAIN * plain | SEAM * seam


@inline
def update_neighbours(lattice: Lattice, costs: Any, rules: Any, around: Any, pattern_counts: Any, boxes: Any) -> None:
    """Bring `around` up to date inside each (x0, y0, x1, y1) box, and the number of open cells of each pattern."""
    for box in range(len(boxes)):
        for y in range(boxes[box, 1], boxes[box, 3]):
            for x in range(boxes[box, 0], boxes[box, 2]):
                node = ix(y * lattice.width + x)
                old, new = i64(around[node]), _look_around(lattice, costs, x, y)
                if len(rules) and review_rules(lattice, rules, x, y):
                    new = RULED | (new & ~PLAIN if lattice.layout == SQUARE else new)  # So that jumps stop here
                around[node] = new | (old & LINKED)
                if old & OPEN:
                    pattern_counts[ix(old & PATTERN)] -= 1
                if new & OPEN:
                    pattern_counts[ix(new & PATTERN)] += 1
