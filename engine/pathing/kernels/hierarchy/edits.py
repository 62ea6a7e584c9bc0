"""Keeping a tree's shape valid for a map that changes.

A new move between two unrelated branches lifts one of its ends into the separator where those branches meet. No
node ever leaves the tree, so a wall that is built and taken away again changes only weights.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..search.workspace import Workspace
from .tree import NO_BRANCH, Skeleton, all_moves, common_ancestor, is_leaf

# A branch is dissected again once edits have made its separator, or all that is beneath it, this many times as large.
# A separator is also allowed a quarter of its region's side, since one that small costs queries little.
_SEPARATOR_GROWTH = 1.5
_SIZE_GROWTH = 2


@inline
def _mark_stale(skeleton: Skeleton, index: int, pending: Any, count: int) -> int:
    skeleton.upkeep[ix(index)].is_stale = True
    while index != NO_BRANCH and not skeleton.upkeep[ix(index)].is_pending:
        skeleton.upkeep[ix(index)].is_pending, pending[count] = True, index
        index, count = i64(skeleton.branches[ix(index)].parent), count + 1
    return count


@inline
def _count_member(skeleton: Skeleton, index: int, change: int) -> None:
    skeleton.upkeep[ix(index)].members += change
    while index != NO_BRANCH:
        skeleton.upkeep[ix(index)].size += change
        index = i64(skeleton.branches[ix(index)].parent)


@subroutine
def _move(skeleton: Skeleton, node: int, index: int) -> None:
    """Make a node a member of another branch."""
    following, old = skeleton.next_member, i64(skeleton.home[node])
    if old != NO_BRANCH:
        before = i64(skeleton.upkeep[old].first)
        if before == node:
            skeleton.upkeep[old].first = following[node]
        else:
            while following[ix(before)] != node:
                before = i64(following[ix(before)])
            following[ix(before)] = following[node]
        _count_member(skeleton, old, -1)
    skeleton.home[node] = index
    following[node], skeleton.upkeep[index].first = skeleton.upkeep[index].first, node
    _count_member(skeleton, index, 1)


@inline
def _first_home(skeleton: Skeleton, ws: Workspace, node: int) -> int:
    """A leaf for a node that has opened: the deepest branch within two moves, or else a small one beneath that."""
    deepest = 0
    for _ in range(2):
        for move in range(all_moves(skeleton.forward, ws, node)):
            index = i64(skeleton.home[ws.children[move].node])
            if index != NO_BRANCH and skeleton.branches[index].depth >= skeleton.branches[deepest].depth:
                deepest, node = index, i64(ws.children[move].node)
        if is_leaf(skeleton.branches[deepest]):
            break
    while not is_leaf(skeleton.branches[deepest]):
        left, right = i64(skeleton.branches[deepest].children[0]), i64(skeleton.branches[deepest].children[1])
        deepest = left if skeleton.upkeep[left].size <= skeleton.upkeep[right].size else right
    return deepest


@kernel
def absorb(skeleton: Skeleton, ws: Workspace, pieces: Any, width: int, boxes: Any, pending: Any) -> int:
    """Take in the moves of the cells in some (x0, y0, x1, y1) boxes. Lists and counts the pending branches."""
    count, home = 0, skeleton.home
    for box in range(len(boxes)):
        for y in range(boxes[box, 1], boxes[box, 3]):
            for node in range(y * width + boxes[box, 0], y * width + boxes[box, 2]):
                index = i64(home[node])
                if index != NO_BRANCH:
                    count = _mark_stale(skeleton, index, pending, count)
                elif pieces[node]:
                    index = _first_home(skeleton, ws, node)
                else:
                    continue
                for side in range(4):  # Twice over: first to lift the node, then to mark those left beneath it.
                    for move in range(all_moves(skeleton.backward if side & 1 else skeleton.forward, ws, node)):
                        other = i64(home[ix(ws.children[ix(move)].node)])
                        meeting = common_ancestor(skeleton.branches, index, other) if other != NO_BRANCH else other
                        if meeting != other:  # A move is filled in at its deeper end, which for a link may be far off.
                            index, count = meeting, _mark_stale(skeleton, other, pending, count)
                    if side == 1 and index == home[node]:
                        break
                if index != home[node]:
                    _move(skeleton, node, index)
                    count = _mark_stale(skeleton, index, pending, count)
    return count


@kernel
def highest_oversized(branches: Any, upkeep: Any, pending: Any, leaf_size: int, big: int) -> int:
    """The pending branch nearest the root that should be dissected again, or NO_BRANCH.

    The order of `pending` does not affect the choice. A branch of over `big` nodes takes long to dissect, so its
    separator may grow twice as much.
    """
    top = i64(NO_BRANCH)
    for index in pending:
        branch, counts = branches[ix(index)], upkeep[ix(index)]
        growth = (_SEPARATOR_GROWTH - 1) * counts.cut_members + 8 + np.sqrt(np.float64(counts.size)) / 4
        most = counts.cut_members + growth * (1 + (counts.size > big))
        is_oversized = (
            counts.members > most and not is_leaf(branch)
        ) or counts.size > _SIZE_GROWTH * counts.cut_size + leaf_size // 2
        if is_oversized and (top == NO_BRANCH or (branch.depth, i64(index)) < (branches[top].depth, top)):
            top = i64(index)
    return top


@kernel
def list_subtree(skeleton: Skeleton, branches: Any, nodes: Any) -> int:
    """List the branches beneath `branches[0]` after it, and their members in `nodes`. Counts the branches."""
    at, end, count = 0, 1, 0
    while at < end:
        node = i64(skeleton.upkeep[branches[at]].first)
        while node >= 0:
            nodes[count], node, count = node, i64(skeleton.next_member[node]), count + 1
        branch = skeleton.branches[branches[at]]
        if not is_leaf(branch):
            branches[end], branches[end + 1], end = branch.children[0], branch.children[1], end + 2
        at += 1
    return end
