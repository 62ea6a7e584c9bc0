"""The cheapest and dearest open cell, in a binary tree over blocks of cells, so that an edit need not scan the map."""

from typing import Any

import numpy as np

from ..runtime.compiler import inline, ix

_BLOCK = 64


def new_tree(size: int) -> Any:
    """An empty tree of (least, greatest) rows. Row 1 covers the map, and the second half has a row for each block."""
    tree = np.zeros((2 * -(-size // _BLOCK), 2))
    tree[:, 0] = np.inf
    return tree


@inline
def _refresh(costs: Any, tree: Any, start: int, stop: int) -> None:
    first, last = start // _BLOCK, (stop - 1) // _BLOCK
    leaves = len(tree) // 2
    for block in range(first, last + 1):
        least, greatest = np.inf, 0.0
        for node in range(block * _BLOCK, min((block + 1) * _BLOCK, len(costs))):
            cost = costs[ix(node)]
            least, greatest = min(least, cost), max(greatest, cost if cost < np.inf else 0.0)
        tree[leaves + block, 0], tree[leaves + block, 1] = least, greatest
    first, last = first + leaves, last + leaves
    while last > 1:
        first, last = max(first >> 1, 1), last >> 1
        for row in range(last, first - 1, -1):
            tree[row, 0] = min(tree[2 * row, 0], tree[2 * row + 1, 0])
            tree[row, 1] = max(tree[2 * row, 1], tree[2 * row + 1, 1])


@inline
def repair_extremes(costs: Any, width: int, tree: Any, boxes: Any) -> tuple[float, float]:
    """Take in changes inside each (x0, y0, x1, y1) box, and return the least and the greatest finite cost."""
    for box in range(len(boxes)):
        for y in range(boxes[box, 1], boxes[box, 3]):
            _refresh(costs, tree, y * width + boxes[box, 0], y * width + boxes[box, 2])
    return tree[1, 0], tree[1, 1]
