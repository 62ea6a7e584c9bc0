"""What closed and priced steps mean to a unit of n×n cells."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..search.sources import CLOSED
from .lattice import DX, DY, E, Lattice, S, node_at
from .rules import FENCE, OUT, setting


@kernel
def wall_off(lattice: Lattice, rules: Any, n: int, left: int, top: int, costs: Any) -> None:
    """In a patch of a big unit's costs, put a wall wherever it would stand astride a fence."""
    across, down = min(n, lattice.width), min(n, lattice.height)
    for y in range(costs.shape[0]):
        for x in range(costs.shape[1]):
            for v in range(down if costs[y, x] < np.inf else 0):
                for u in range(across):
                    inside = (u < n - 1) << E | (v < n - 1) << S
                    if rules[ix(node_at(lattice, left + x + u, top + y + v))].closed[FENCE] & inside:
                        costs[y, x] = np.inf


@inline
def _ruled_under(lattice: Lattice, rules: Any, n: int, x: int, y: int) -> int:
    ruled = 0
    for v in range(min(n, lattice.height)):
        for u in range(min(n, lattice.width)):
            rule = rules[ix(node_at(lattice, x + u, y + v))]
            ruled |= i64(rule.closed[OUT] | rule.priced[OUT])
    return ruled


@inline
def _dearest_step(lattice: Lattice, small: Any, n: int, x: int, y: int, d: int) -> float:
    costs, rules, prices, diagonal = small
    dearest = 0.0
    for v in range(min(n, lattice.height)):
        for u in range(min(n, lattice.width)):
            tail, head = node_at(lattice, x + u, y + v), node_at(lattice, x + u + DX[d], y + v + DY[d])
            cost = setting(rules, prices, tail, head, d)
            dearest = max(dearest, cost if cost <= CLOSED else costs[ix(head)] * (diagonal if d < E else 1.0))
    return dearest


@kernel
def derive_edges(lattice: Lattice, ways: int, small: Any, big: Any, n: int, boxes: Any, out: Any) -> int:
    """Write the changes that a big unit's steps from inside some boxes need, as many as fit, and count them.

    `small` is the map's costs, rules, prices and diagonal, and `big` the first three of those for the unit. Its step is
    the dearest of the steps that its cells make.
    """
    count, (costs, rules, prices) = 0, big
    for box in range(len(boxes)):
        for y in range(boxes[box, 1], boxes[box, 3]):
            for x in range(boxes[box, 0], boxes[box, 2]):
                tail = y * lattice.width + x
                ruled = _ruled_under(lattice, small[1], n, x, y) if costs[ix(tail)] < np.inf else 0
                for d in range(E if ways == 3 else 0, 8):
                    head = node_at(lattice, x + DX[d], y + DY[d])
                    if head < 0 or head == tail:
                        continue
                    is_ruled = ruled >> d & 1 != 0 and costs[ix(head)] < np.inf
                    cost = _dearest_step(lattice, small, n, x, y, d) if is_ruled else np.inf
                    if cost != setting(rules, prices, tail, head, d):
                        if count < len(out):
                            out[count].cost, out[count].tail, out[count].head = cost, tail, head
                        count += 1
    return count
