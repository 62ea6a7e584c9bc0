"""Steps that are closed or have a price of their own.

A diagonal step has two *ways* round, one by each side cell. A way is open if that cell is, and neither of its steps is
closed. A *fence* is a step that is closed in both directions.

A cell whose 3×3 block holds both ends of such a step is RULED. Nothing is pruned there and jumps stop there, so the
rest of the map is searched as if it had none. To a heuristic, a cheap step is a link. To regions, a step that is closed
one way joins nothing, and its reverse is a one-way link.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..search.sources import CLOSED
from .lattice import DX, DY, SQUARE, STRAIGHTS, E, Lattice, cell_of, directions, node_at

# A byte has a bit for each direction. In `barred`, bits 0-3 are the first way round each diagonal, and 4-7 the second.
RULE = np.dtype([("closed", "u1", (3,)), ("barred", "u1", (3,)), ("priced", "u1", (2,))])
OUT, IN, FENCE = range(3)  # Which steps a byte is about: those from the cell, those into it, or both at once
NO_RULES, NO_PRICES = np.zeros(0, RULE), np.zeros((0, 8))
WAYS_NEEDED = {"always": 0, "cut": 1, "no_cut": 2, "never": 3}

# For each cell of a 3x3 block, row by row, the directions that stay in the block.
_INWARD = np.array(
    [sum(1 << d for d in range(8) if 0 <= k % 3 + DX[d] < 3 and 0 <= k // 3 + DY[d] < 3) for k in range(9)]
)


@inline
def open_moves(rule: Any, side: int, opens: int, ways: int) -> int:
    """The legal moves from a cell that has these open neighbours, if a diagonal needs so many ways."""
    barred = i64(rule.barred[side])
    first, second = opens >> 4 & ~barred & 15, (opens >> 5 & 7 | opens >> 1 & 8) & ~(barred >> 4)
    diagonals = 15 if ways == 0 else first | second if ways == 1 else first & second if ways == 2 else 0
    return opens & (STRAIGHTS | diagonals) & ~i64(rule.closed[side])


@inline
def review_rules(lattice: Lattice, rules: Any, x: int, y: int) -> bool:
    """Work out which ways round a cell's diagonals are barred, and say whether the cell is RULED."""
    rule, is_ruled = rules[ix(y * lattice.width + x)], False
    for k in range(9):
        other = node_at(lattice, x + k % 3 - 1, y + k // 3 - 1)
        is_ruled |= other >= 0 and (rules[ix(other)].closed[OUT] | rules[ix(other)].priced[OUT]) & _INWARD[k] != 0
    for side in range(3):
        barred = 0
        for way in range(8 if is_ruled and lattice.layout == SQUARE else 0):
            first, then = E + (way + (way >> 2) & 3), E + (way + 1 - (way >> 2) & 3)
            corner = node_at(lattice, x + DX[first], y + DY[first])
            if corner >= 0:
                barred |= ((rule.closed[side] >> first | rules[ix(corner)].closed[side] >> then) & 1) << way
        if rule.barred[side] != barred:  # A page that is never written takes no memory.
            rule.barred[side] = barred
    return is_ruled


@inline
def headings(lattice: Lattice, ways: int, tail: int, head: int) -> int:
    """The directions of the steps between two cells. On a narrow map that wraps, there may be several."""
    x, y = cell_of(lattice, tail)
    found = 0
    for d in range(8):
        found |= (node_at(lattice, x + DX[d], y + DY[d]) == head) << d
    return found & (STRAIGHTS if ways == 3 else directions(lattice, x, y)) * (tail != head)


@inline
def setting(rules: Any, prices: Any, tail: int, head: int, d: int) -> float:
    """The cost that has been set for a step, as a table of edits has it: CLOSED, its price, or inf for none."""
    if len(rules) == 0:
        return np.inf
    rule = rules[ix(tail)]
    return CLOSED if rule.closed[OUT] >> d & 1 else prices[ix(head), ix(d)] if rule.priced[OUT] >> d & 1 else np.inf


@kernel
def first_non_step(lattice: Lattice, ways: int, edges: Any) -> int:
    for index in range(len(edges)):
        if not headings(lattice, ways, edges[index].tail, edges[index].head):
            return index
    return -1


@kernel
def keep_real_changes(lattice: Lattice, ways: int, rules: Any, prices: Any, changes: Any) -> int:
    """Move to the front the changes that change something, and count them."""
    count = 0
    for index in range(len(changes)):
        tail, head, is_change = i64(changes[index].tail), i64(changes[index].head), False
        found = headings(lattice, ways, tail, head)
        for d in range(8):
            is_change |= found >> d & 1 != 0 and setting(rules, prices, tail, head, d) != changes[index].cost
        changes[count] = changes[index]
        count += is_change
    return count


@inline
def _set_bits(rule: Any, side: int, d: int, cost: float) -> None:
    rule.closed[side] = rule.closed[side] & ~(1 << d) | (cost == CLOSED) << d
    rule.priced[side] = rule.priced[side] & ~(1 << d) | (cost < CLOSED) << d
    rule.closed[FENCE] = rule.closed[OUT] & rule.closed[IN]


@kernel
def write_rules(lattice: Lattice, ways: int, rules: Any, prices: Any, changes: Any) -> None:
    for change in changes:
        found = headings(lattice, ways, change.tail, change.head)
        for d in range(8):
            if found >> d & 1:
                _set_bits(rules[change.tail], OUT, d, change.cost)
                _set_bits(rules[change.head], IN, d ^ 2, change.cost)
                if change.cost < CLOSED:
                    prices[change.head, d] = change.cost


@kernel
def list_one_ways(lattice: Lattice, ways: int, rules: Any, edges: Any, out: Any) -> int:
    """Write the steps that join regions in one direction only, and count them."""
    count = 0
    for edge in edges:
        one_way = rules[ix(edge.tail)].closed[OUT] & ~rules[ix(edge.tail)].closed[IN] & lattice.joins
        if edge.cost == CLOSED and one_way and one_way & headings(lattice, ways, edge.tail, edge.head):
            out[count].tail, out[count].head = edge.head, edge.tail
            count += 1
    return count
