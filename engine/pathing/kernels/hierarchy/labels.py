"""Costs between many nodes at once.

A node's *label* has its weights to, or from, the members of each of its ancestors, the root's first. Two labels line
up for as long as the ancestors are the same, so a pair costs one pass over that prefix.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..runtime.vectors import WIDTH, least, lesser, load, plus
from ..search.workspace import Workspace
from .climb import Scratch, begin_side, choose_rows, extend, level_of, reserve, rise, spare_at
from .tree import NO_BRANCH, Tree, common_ancestor, no_route

_NO_OFFSETS = np.zeros(0)


@inline
def _label_end(tree: Tree, index: int) -> int:
    end = 0
    while index != NO_BRANCH:
        end, index = end + tree.branches[ix(index)].k, i64(tree.branches[ix(index)].parent)
    return end


@subroutine
def _write_label(tree: Tree, ws: Workspace, scratch: Scratch, side: int, node: int, label: Any) -> None:
    index, at = i64(tree.home[node]), 0
    while index != NO_BRANCH:
        at = reserve(tree, scratch, level_of(scratch, side, tree.branches[index].depth), index, at)
        index = i64(tree.branches[index].parent)
    ws.ends[0], scratch.next_origin[0], end = node, -1, _label_end(tree, tree.home[node])
    begin_side(tree, ws, scratch, side, level_of(scratch, side, tree.branches[tree.home[node]].depth), 0, _NO_OFFSETS)
    for depth in range(tree.branches[tree.home[node]].depth, -1, -1):
        level = level_of(scratch, side, depth)
        k, at = i64(tree.branches[level.branch].k), i64(level.g)
        choose_rows(tree, scratch, side, level, no_route(tree))
        if side == 0:  # Only one side need go on from member to member.
            extend(tree, scratch, side, level, 0, k)
            at = spare_at(scratch)
        end -= k
        for member in range(k):
            label[ix(end + member)] = scratch.g[ix(at + member)]
        if depth:
            rise(tree, scratch, side, level, level_of(scratch, side, depth - 1))


@inline
def _least_sum(tree: Tree, one: Any, other: Any, count: int) -> Any:
    best, whole = no_route(tree), count & -WIDTH
    if whole:
        lowest = plus(load(one, 0), load(other, 0))
        for offset in range(WIDTH, whole, WIDTH):
            lowest = lesser(plus(load(one, offset), load(other, offset)), lowest)
        best = min(best, least(lowest))
    for index in range(whole, count):
        best = min(best, one[ix(index)] + other[ix(index)])
    return best


@kernel
def cost_table(
    tree: Tree, ws: Workspace, scratch: Scratch, sources: Any, targets: Any, labels: Any, is_new: bool, out: Any
) -> None:
    """Put in `out` the cost from each open source to each open target; inf for a weight of `tree.far`.

    `labels` has a row for each target and one more. Unless `is_new`, the targets' are there from the last call.
    """
    for column in range(len(targets) if is_new else 0):
        _write_label(tree, ws, scratch, 1, targets[column], labels[column])
    own = labels[len(targets)]
    for row in range(len(sources)):
        _write_label(tree, ws, scratch, 0, sources[row], own)
        for column in range(len(targets)):
            top = common_ancestor(tree.branches, tree.home[sources[row]], tree.home[targets[column]])
            weight = _least_sum(tree, own, labels[column], _label_end(tree, top))
            out[row, column] = weight / tree.scale if weight < no_route(tree) else np.inf
