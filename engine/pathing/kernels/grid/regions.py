"""Region labels: two open cells have the same label just when steps join them. Walls are 0.

After a change, a breadth-first *front* grows from each open cell in or beside it, all at the same pace, and
fronts that meet join one *group*. The search stops once the growing groups and their old labels pair off one to one:
those groups keep their labels, and the others, which have been walked in full, get new ones. So a split or a merge
costs as much as its smaller side, and any other change as much as the way round it.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import inline, ix, kernel
from ..runtime.intrinsics import lowest_bit
from ..search.disjoint_sets import find_root, number_trees, unite
from ..search.ordered import sort
from .lattice import DX, DY, NE, NW, Lattice, N, W, cell_of, directions, node_at

_OPENED = np.iinfo(np.int32).max  # The old label of a cell that was a wall.
_EARLIER = 1 << NW | 1 << NE | 1 << W | 1 << N


FRONT = np.dtype([(field, "i4") for field in ("old", "new", "growing")])


class Fronts(NamedTuple):
    """Scratch for one repair. Front i marks the cells that it reaches with the label -1 - i."""

    queue: Any  # int32, with room for every cell: those that have been marked
    fronts: Any  # FRONT: its old and new label, and its cells still to visit
    groups: Any  # int32 for each front: disjoint sets
    by_label: Any  # int64 for each front: its old label above its number, to be sorted


def new_fronts(size: int, changed: int) -> Fronts:
    """For a map of `size` cells, of which so many change. Pages that are not reached cost nothing."""
    most = min(9 * changed, size)
    return Fronts(np.empty(size, np.int32), np.empty(most, FRONT), np.empty(most, np.int32), np.empty(most, np.int64))


@kernel
def label_cells(lattice: Lattice, around: Any, costs: Any, labels: Any) -> int:
    """Label the whole map, and return the number of regions."""
    for node in range(len(labels)):
        labels[node] = node if costs[node] < np.inf else -1
    for y in range(lattice.height):
        for x in range(lattice.width):
            node = y * lattice.width + x
            joins = around[ix(node)] & lattice.joins & _EARLIER
            while joins:
                d = lowest_bit(joins)
                joins &= joins - 1
                other = node_at(lattice, x + DX[ix(d)], y + DY[ix(d)])
                if labels[ix(other)] != labels[ix(node)]:
                    unite(labels, node, other)
    return number_trees(labels)


@inline
def _joined(lattice: Lattice, x: int, y: int, d: int) -> int:
    if (lattice.joins & directions(lattice, x, y)) >> d & 1:
        return node_at(lattice, x + DX[d], y + DY[d])
    return -1


@inline
def _start_fronts(lattice: Lattice, labels: Any, changed: Any, scratch: Fronts) -> int:
    """Turn the changed cells from walls to open or back, and start the fronts. Returns their number."""
    for node in changed:
        labels[node] = 0 if labels[node] else _OPENED
    count = 0
    for node in changed:
        x, y = cell_of(lattice, node)
        for d in range(9):
            seed = _joined(lattice, x, y, d) if d < 8 else node
            if seed >= 0 and labels[seed] > 0:
                front = scratch.fronts[count]
                front.old, front.growing, scratch.by_label[count] = labels[seed], 1, labels[seed] << 32 | count
                scratch.queue[count], scratch.groups[count], labels[seed] = seed, count, -1 - count
                count += 1
    return count


@inline
def _pair_off(fronts: Any, groups: Any, by_label: Any) -> bool:
    """Can each growing group keep a label of its own? If so, `new` has it at the group's root, and 0 elsewhere."""
    for index in range(len(fronts)):
        fronts[index].new = 0
    label, owner = 0, -1
    for key in by_label:
        front = fronts[key & 0xFFFFFFFF]
        if front.growing:
            root = find_root(groups, key & 0xFFFFFFFF)
            kept = fronts[root].new
            if (front.old == label and root != owner) or (kept != 0 and kept != front.old):
                return False
            label, owner = front.old, root
            fronts[root].new = label
    return True


@inline
def _spread(lattice: Lattice, labels: Any, scratch: Fronts, at: int, end: int) -> int:
    mark = labels[ix(scratch.queue[at])]
    front = scratch.fronts[-1 - mark]
    front.growing -= 1
    x, y = cell_of(lattice, scratch.queue[at])
    for d in range(8):
        other = _joined(lattice, x, y, d)
        if other < 0 or labels[ix(other)] == 0 or labels[ix(other)] == mark:
            continue
        if labels[ix(other)] < 0:
            unite(scratch.groups, -1 - mark, -1 - labels[ix(other)])
        else:
            labels[ix(other)], scratch.queue[end] = mark, other
            front.growing += 1
            end += 1
    return end


@inline
def _grow(lattice: Lattice, labels: Any, changed: Any, scratch: Fronts, last_label: int) -> tuple[int, int]:
    """Run the fronts, and give each its new label. Returns the number of cells marked, and the last label in use."""
    count = _start_fronts(lattice, labels, changed, scratch)
    fronts = scratch.fronts[:count]
    sort(scratch.by_label[:count])
    at, end = 0, count
    while True:
        batch = min(end - at, count if at == 0 else max(count, 16))
        for index in range(at, at + batch):
            end = _spread(lattice, labels, scratch, index, end)
        at += batch
        if _pair_off(fronts, scratch.groups, scratch.by_label[:count]):
            break
    for index in range(count):  # A root comes before the rest of its group.
        root = fronts[find_root(scratch.groups, index)]
        if root.new == 0:
            last_label += 1
            root.new = last_label
        fronts[index].new = root.new
    return end, last_label


@kernel
def repair_labels(
    lattice: Lattice, costs: Any, labels: Any, boxes: Any, changed: Any, scratch: Fronts, last: int
) -> int:
    """Repair the labels after costs changed inside each (x0, y0, x1, y1) box. Returns the last label in use.

    `changed` is scratch, with room for the cells of any one box.
    """
    for box in range(len(boxes)):
        count = 0
        for y in range(boxes[box, 1], boxes[box, 3]):
            for node in range(y * lattice.width + boxes[box, 0], y * lattice.width + boxes[box, 2]):
                if (costs[ix(node)] < np.inf) != (labels[ix(node)] != 0):
                    changed[count] = node
                    count += 1
        if count:
            marked, last = _grow(lattice, labels, changed[:count], scratch, last)
            for cell in scratch.queue[:marked]:
                labels[cell] = scratch.fronts[-1 - labels[cell]].new
    return last


@kernel
def labels_if_walled(lattice: Lattice, labels: Any, walls: Any, probes: Any, scratch: Fronts, last: int) -> None:
    """Replace each of `probes` with the label that it would have with walls on some distinct open cells.

    The rows of `walls` are those cells and their labels. `labels` ends as it began.
    """
    marked, _ = _grow(lattice, labels, walls[0], scratch, last)
    for index in range(len(probes)):
        label = labels[probes[index]]
        probes[index] = scratch.fronts[-1 - label].new if label < 0 else label
    for cell in scratch.queue[:marked]:
        labels[cell] = scratch.fronts[-1 - labels[cell]].old
    for index in range(walls.shape[1]):
        labels[walls[0, index]] = walls[1, index]
