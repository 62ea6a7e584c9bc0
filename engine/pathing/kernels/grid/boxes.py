"""Lists of (x0, y0, x1, y1) boxes of cells."""

from typing import Any

from ..runtime.compiler import inline, ix, kernel
from .lattice import Lattice


@inline
def _span(start: int, stop: int, size: int, wraps: bool, which: int) -> tuple[int, int]:
    """One part of a range that has grown by a cell at each end. The part may be empty.

    `which` is 0 for the range itself, and 1 or 2 for a cell that it gains across a seam.
    """
    if which == 0:
        return max(start - 1, 0), min(stop + 1, size)
    if which == 1:
        return size - (wraps and start == 0), size
    return 0, int(wraps and stop == size)


@inline
def grow(lattice: Lattice, boxes: Any, out: Any) -> int:
    """Write boxes that cover these and every cell that touches them, at most nine for each, and count them."""
    count = 0
    for box in range(len(boxes)):
        for across in range(3 if lattice.wrap_x else 1):
            for down in range(3 if lattice.wrap_y else 1):
                x0, x1 = _span(boxes[box, 0], boxes[box, 2], lattice.width, lattice.wrap_x, across)
                y0, y1 = _span(boxes[box, 1], boxes[box, 3], lattice.height, lattice.wrap_y, down)
                if x0 < x1 and y0 < y1:
                    out[count, 0], out[count, 1], out[count, 2], out[count, 3] = x0, y0, x1, y1
                    count += 1
    return count


@kernel
def grow_boxes(lattice: Lattice, boxes: Any, out: Any) -> int:
    """`grow`, for Python."""
    return grow(lattice, boxes, out)


@kernel
def join_runs(width: int, nodes: Any, out: Any) -> int:
    """Write a box for each run of nodes that follow each other in a row, and count them."""
    count = 0
    for node in nodes:
        x, y = node % width, node // width
        if not (count and out[count - 1, 1] == y and out[count - 1, 2] == x):
            out[count, 0], out[count, 1], out[count, 3], count = x, y, y + 1, count + 1
        out[count - 1, 2] = x + 1
    return count


@kernel
def count_boxes(boxes: Any, overhead: int, most: int) -> tuple[int, int]:
    """Count the leading boxes whose cells come to at most `most`, and return that count and their total.

    Each box counts as `overhead` more cells than it has.
    """
    total = 0
    for box in range(len(boxes)):
        cells = overhead + (boxes[box, 2] - boxes[box, 0]) * (boxes[box, 3] - boxes[box, 1])
        if total + cells > most:
            return box, total
        total += cells
    return len(boxes), total


@kernel
def list_differences(one: Any, other: Any, width: int, boxes: Any, out: Any) -> int:
    """Write the nodes inside some boxes at which two tables differ, as many as fit, and return their number."""
    count = 0
    for box in range(len(boxes)):
        for y in range(boxes[box, 1], boxes[box, 3]):
            for node in range(y * width + boxes[box, 0], y * width + boxes[box, 2]):
                if one[ix(node)] != other[ix(node)]:
                    if count < len(out):
                        out[count] = node
                    count += 1
    return count


@kernel
def list_nodes(width: int, boxes: Any, out: Any) -> int:
    """Write the nodes inside some boxes, as many as fit, and return their number."""
    count = 0
    for box in range(len(boxes)):
        for y in range(boxes[box, 1], boxes[box, 3]):
            for node in range(y * width + boxes[box, 0], y * width + boxes[box, 2]):
                if count < len(out):
                    out[count] = node
                count += 1
    return count
