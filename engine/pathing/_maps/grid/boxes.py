"""Rectangles of cells, which is how edits are recorded."""

import numpy as np

from ..._core.types import Box, Boxes, Floats, Integers, Nodes
from ..._search.calls import call, listing
from ...kernels.grid.boxes import grow_boxes, join_runs, list_differences
from ...kernels.grid.lattice import Lattice


def room_to_grow(lattice: Lattice, boxes: Boxes) -> Boxes:
    """An empty array that is big enough for these boxes once grown by a cell. A seam may split each into several."""
    return np.empty((len(boxes) * (9 if lattice.wrap_x or lattice.wrap_y else 1), 4), np.int64)


def grown(lattice: Lattice, boxes: Boxes) -> Boxes:
    """Grow boxes by one cell on every side, so that they also cover every cell that touches them."""
    out = room_to_grow(lattice, boxes)
    return out[: call(grow_boxes, lattice, boxes, out)]


def box_of(lattice: Lattice, node: int) -> Box:
    y, x = divmod(node, lattice.width)
    return x, y, x + 1, y + 1


def boxes_of(lattice: Lattice, nodes: Integers) -> Boxes:
    """Boxes that cover exactly these nodes. Nodes that follow each other in a row share a box."""
    boxes = np.empty((len(nodes), 4), np.int64)
    return boxes[: call(join_runs, lattice.width, nodes.astype(np.int64), boxes)].copy()


def nodes_in(lattice: Lattice, box: Box) -> Integers:
    x0, y0, x1, y1 = box
    return np.add.outer(np.arange(y0, y1, dtype=np.int32) * lattice.width, np.arange(x0, x1, dtype=np.int32)).ravel()


def whole_map(lattice: Lattice) -> Boxes:
    return np.array([[0, 0, lattice.width, lattice.height]])


def differences(lattice: Lattice, one: Floats, other: Floats, boxes: Boxes) -> Nodes:
    """The nodes inside these boxes at which two flat tables differ. Boxes that overlap list a node more than once."""
    return listing(list_differences, one, other, lattice.width, boxes)
