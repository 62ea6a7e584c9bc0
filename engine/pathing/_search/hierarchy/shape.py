"""Which nodes belong to which branch: dissecting a map, and following its edits."""

from collections.abc import Generator
from typing import Any

import numpy as np

from ..._core.types import NOWHERE, Boxes, Nodes
from ...kernels.hierarchy.dissection import PART, STATE, Dissection, dissect, list_neighbours
from ...kernels.hierarchy.edits import absorb, highest_oversized, list_subtree
from ...kernels.hierarchy.layout import lay_out
from ...kernels.hierarchy.tree import BRANCH, NO_BRANCH, UPKEEP, Skeleton
from ...kernels.search.workspace import Workspace
from ..accelerator import INDIVISIBLE, RepairSteps, finish
from ..calls import call, listing
from ..snapshot import Snapshot
from .pool import repacked

_LEAF_SIZE = 96

_MOST_DISSECTED = 1 << 14  # Nodes in a subtree whose dissection can be spread over frames
_MOST_CUT, _MOST_LAID_OUT = 1024, 32  # The nodes and the branches that are dealt with between two pauses
_CUTTING, _LAYING_OUT = 2, 100  # What cutting a node, and laying out a branch, are worth in expansions


def _lengthened(records: Any, count: int) -> Any:
    """Add zeroed records. NumPy would copy the old ones a field at a time, many times slower than their bytes."""
    return np.append(records.view(np.uint8), np.zeros(count * records.itemsize, np.uint8)).view(records.dtype)


class TreeShape:
    """The owner of a tree's shape: the arrays of a `Skeleton`. `pending` lists the branches yet to be filled."""

    def __init__(self, size: int) -> None:
        self.branches, self.upkeep = np.zeros(1, BRANCH), np.zeros(1, UPKEEP)
        self.branches["parent"] = self.branches["children"] = self.upkeep["first"] = NO_BRANCH
        self.home, self.next_member = np.full(size, NO_BRANCH, np.int32), np.full(size, -1, np.int32)
        self.lists = NOWHERE
        self.marks = np.full(size, -1, np.int32)  # Scratch, which kernels leave as they found it
        self.pending = NOWHERE
        self._lists_used = 0
        self._free = NOWHERE  # Branches that are not in the tree

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in vars(self).values() if isinstance(array, np.ndarray))

    def build(self, snapshot: Snapshot, ws: Workspace) -> None:
        """Dissect the whole map."""
        finish(self._build_subtree(snapshot, ws, 0, np.flatnonzero(snapshot.pieces).astype(np.int32)))
        finish(self.lay_out(snapshot, ws))

    def build_part(self, snapshot: Snapshot, ws: Workspace, nodes: Nodes) -> None:
        """Dissect some nodes as if they were the whole map."""
        finish(self._build_subtree(snapshot, ws, 0, nodes))
        (outside,) = self._new_branches(1)
        self.branches["depth"][outside] = len(self.branches)  # So that none of its nodes is on any boundary
        self.home[self.home == NO_BRANCH] = outside
        finish(self.lay_out(snapshot, ws))

    def absorb(self, snapshot: Snapshot, ws: Workspace, boxes: Boxes) -> None:
        """Mark the branches that edits have touched. If there are new moves, `redissect` and `lay_out` must follow."""
        pending = np.empty(len(self.branches), np.int32)
        count = absorb(self._skeleton(snapshot), ws, snapshot.pieces, snapshot.width, boxes, pending)
        self.pending = np.concatenate([self.pending, pending[:count]])

    def redissect(self, snapshot: Snapshot, ws: Workspace) -> RepairSteps:
        """Dissect again each branch whose separator or subtree has grown too much under edits."""
        while (
            top := call(highest_oversized, self.branches, self.upkeep, self.pending, _LEAF_SIZE, _MOST_DISSECTED)
        ) >= 0:
            size = int(self.upkeep["size"][top])
            yield INDIVISIBLE if size > _MOST_DISSECTED else 0
            branches, nodes = np.full(len(self.branches), top, np.int32), np.empty(size, np.int32)
            beneath = branches[1 : list_subtree(self._skeleton(snapshot), branches, nodes)]
            self.upkeep[beneath], self._free = np.zeros((), UPKEEP), np.append(self._free, beneath)
            yield from self._build_subtree(snapshot, ws, top, np.sort(nodes))

    def mark_all_stale(self) -> None:
        self.pending = np.setdiff1d(np.arange(len(self.branches)), self._free).astype(np.int32)
        self.upkeep["is_stale"][self.pending] = self.upkeep["is_pending"][self.pending] = True

    def sort_pending(self) -> Nodes:
        """Sort the pending branches, deepest first, and return them."""
        self.pending = self.pending[np.argsort(-self.branches["depth"][self.pending], kind="stable")]
        return self.pending

    def _skeleton(self, snapshot: Snapshot) -> Skeleton:
        arrays = (self.branches, self.upkeep, self.home, self.next_member, self.lists)
        return Skeleton(*arrays, snapshot.forward, snapshot.backward)

    def _dissect(self, snapshot: Snapshot, ws: Workspace, nodes: Nodes) -> Generator[float, None, Any]:
        """Dissect some sorted nodes in steps. Returns the parts, and the order of nodes that the parts refer to."""
        first = np.empty(len(nodes) + 1, np.int64)
        arguments = (self._skeleton(snapshot), ws, nodes, self.marks, first)
        neighbours = listing(list_neighbours, *arguments, likely=9 * len(nodes))
        yield _CUTTING * (len(nodes) + _MOST_CUT)
        axes = [np.argsort(axis, kind="stable") for axis in snapshot.coordinates(nodes)]
        yield _CUTTING * len(nodes)
        orders = np.array(axes or [np.arange(len(nodes))], np.int32)
        scratch = np.zeros(len(nodes), STATE), np.empty((2, len(nodes)), np.int32)
        parts = np.empty(2 * len(nodes) + 1, PART)
        work = Dissection(first, neighbours, orders, len(axes), *scratch, parts, _LEAF_SIZE)
        done, count, stamp = 0, 1, 0
        while done < count:
            first_done, (done, count, stamp) = done, call(dissect, work, done, count, stamp, _MOST_CUT)
            yield _CUTTING * max(int(parts[first_done]["high"] - parts[first_done]["low"]), _MOST_CUT)
        return parts[:count], nodes[orders[0]]

    def _new_branches(self, count: int) -> Nodes:
        if (lacking := count - len(self._free)) > 0:
            lacking += (len(self.branches) + lacking) // 16
            self._free = np.append(self._free, np.arange(lacking, dtype=np.int32) + np.int32(len(self.branches)))
            self.branches, self.upkeep = (_lengthened(each, lacking) for each in (self.branches, self.upkeep))
        taken, self._free = self._free[:count], self._free[count:]
        return taken

    def _build_subtree(self, snapshot: Snapshot, ws: Workspace, top: int, nodes: Nodes) -> RepairSteps:
        """Make a stale subtree at `top` out of these nodes."""
        parts, order = yield from self._dissect(snapshot, ws, nodes)
        ids = np.concatenate([[top], self._new_branches(len(parts) - 1)])
        branches, upkeep, named = self.branches, self.upkeep, np.append(ids, NO_BRANCH)
        branches["depth"][ids] = branches["depth"][top] + parts["depth"]
        branches["parent"][ids[1:]] = ids[parts["parent"][1:]]
        branches["children"][ids] = np.column_stack([named[parts["left"]], named[parts["right"]]])
        branches["k"][ids] = branches["b"][ids] = 0
        members = parts["high"] - parts["split"]
        upkeep["members"][ids] = upkeep["cut_members"][ids] = members
        upkeep["size"][ids] = upkeep["cut_size"][ids] = parts["high"] - parts["low"]
        upkeep["is_stale"][ids] = upkeep["is_pending"][ids] = True
        if top:
            upkeep["is_stale"][branches["parent"][top]] = True
        by_place, following = np.argsort(parts["split"], kind="stable"), np.append(order, -1)
        self.home[order] = np.repeat(ids[by_place], members[by_place])
        self.next_member[order] = following[1:]
        self.next_member[order[parts["high"][members > 0] - 1]] = -1
        upkeep["first"][ids] = np.where(members > 0, following[parts["split"]], -1)
        self.pending = np.union1d(self.pending[upkeep["is_pending"][self.pending] != 0], ids).astype(np.int32)
        yield _CUTTING * _MOST_CUT

    def lay_out(self, snapshot: Snapshot, ws: Workspace) -> RepairSteps:
        """List the vertices of the pending branches."""
        rest, found = self.sort_pending(), np.empty(len(self.home), np.int32)
        while len(rest):
            arguments = (rest[:_MOST_LAID_OUT], found, self.marks, self._lists_used)
            done, self._lists_used, wanted = lay_out(self._skeleton(snapshot), ws, *arguments)
            rest = rest[done:]
            yield done * _LAYING_OUT
            if wanted:
                wanted += 2 * _LEAF_SIZE * int((self.upkeep["list_room"][rest] == 0).sum())
                blocks = self.branches["lists"], self.upkeep["list_room"]
                self.lists, self._lists_used = yield from repacked(self.lists, *blocks, wanted)
