"""Working out each branch's boundary, and how its vertices are numbered in its children."""

from typing import Any

from ..runtime.compiler import i64, inline, ix, kernel
from ..search.ordered import sort
from ..search.workspace import Workspace
from .tree import NO_BRANCH, Skeleton, all_moves, boundary_of, is_leaf, keeps_crossings, upward_at


@inline
def _add(found: Any, marks: Any, count: int, node: int) -> int:
    if marks[ix(node)] >= 0:
        return count
    found[ix(count)], marks[ix(node)] = node, count
    return count + 1


@inline
def _list_vertices(skeleton: Skeleton, ws: Workspace, index: int, found: Any, marks: Any) -> int:
    """Write a branch's vertices to `found`, and each one's number to `marks`. Returns n."""
    branch, k, node = skeleton.branches[index], 0, i64(skeleton.upkeep[index].first)
    while node >= 0:
        k, node = _add(found, marks, k, node), i64(skeleton.next_member[ix(node)])
    n = k
    for side in range(2):
        if not is_leaf(branch):
            for node in skeleton.lists[boundary_of(skeleton.branches[branch.children[side]])]:
                n = _add(found, marks, n, node)
        for member in found[:k]:
            for move in range(all_moves(skeleton.backward if side else skeleton.forward, ws, member)):
                node = i64(ws.children[ix(move)].node)
                if marks[ix(node)] < 0 and skeleton.branches[ix(skeleton.home[ix(node)])].depth < branch.depth:
                    n = _add(found, marks, n, node)
    sort(found[k:n])  # So that the same boundary always has the same order.
    for vertex in range(k, n):
        marks[ix(found[vertex])] = vertex
    return n


@inline
def _write_lists(skeleton: Skeleton, branch: Any, found: Any, marks: Any) -> None:
    lists, n = skeleton.lists, branch.k + branch.b
    for vertex in range(n):
        lists[ix(branch.lists + vertex)] = found[vertex]
    if is_leaf(branch):
        return
    branch.left_b = skeleton.branches[branch.children[0]].b
    for vertex in range(n):
        lists[ix(branch.lists + n + vertex)] = 0
    for side in range(2):
        boundary = skeleton.lists[boundary_of(skeleton.branches[branch.children[side]])]
        for place in range(len(boundary)):
            vertex = marks[ix(boundary[place])]
            lists[ix(upward_at(branch, side) + place)] = vertex
            lists[ix(branch.lists + n + vertex)] |= place << 16 * side


@kernel
def lay_out(skeleton: Skeleton, ws: Workspace, pending: Any, found: Any, marks: Any, used: int) -> tuple[int, int, int]:
    """Write the lists of the stale branches among `pending`, which has the deepest first.

    `marks` has -1 for every node of the map, before and after. Returns how many branches were dealt with, how much of
    `lists` is in use, and the room that the next branch needs if it did not fit.
    """
    for done in range(len(pending)):
        branch, upkeep = skeleton.branches[pending[done]], skeleton.upkeep[pending[done]]
        if not upkeep.is_stale:
            continue
        k, n = i64(upkeep.members), _list_vertices(skeleton, ws, pending[done], found, marks)
        wanted = n
        if not is_leaf(branch):
            wanted += n + skeleton.branches[branch.children[0]].b + skeleton.branches[branch.children[1]].b
        fits = wanted <= upkeep.list_room or used + wanted <= len(skeleton.lists)
        if fits:
            is_same = branch.k == k and branch.b == n - k  # Otherwise its old crossings cannot be compared.
            for place in range(branch.b if is_same else 0):
                is_same &= skeleton.lists[branch.lists + branch.k + place] == found[k + place]
            if branch.parent != NO_BRANCH and not (is_same and keeps_crossings(branch)):
                skeleton.upkeep[branch.parent].is_stale = True
            if wanted > upkeep.list_room:
                branch.lists, upkeep.list_room, used = used, wanted, used + wanted
            branch.k, branch.b = k, n - k
            _write_lists(skeleton, branch, found, marks)
        for node in found[:n]:
            marks[ix(node)] = -1
        if not fits:
            return done, used, wanted
    return len(pending), used, 0
