"""Computing the tables of a branch, from its own moves and its children's crossings.

From the leaves up, each branch gets the cheapest routes among its separator and its boundary, by Floyd-Warshall over
its children's *crossings*: the weights from each of a child's boundary nodes to each other. A repair goes up only while
crossings change.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..runtime.vectors import WIDTH, any_less, as_item, lesser, load, plus, store, where_less
from ..search.workspace import Workspace
from .tree import (
    BY_LEFT,
    BY_MOVE,
    MOST_MEMBERS_OF_LEAF,
    NO_BRANCH,
    Tree,
    all_moves,
    columns_at,
    crossings_at,
    gaps_at,
    hops_at,
    is_leaf,
    keeps_crossings,
    no_route,
    padded,
    partners_at,
    rows_at,
    undominated,
    upward_at,
    weight_of,
)

# A move between two vertices of a leaf
MOVE = np.dtype([("cost", "f8"), ("head", "i4")], align=True)
FROM_SOURCE = MOST_MEMBERS_OF_LEAF

CURSOR = np.dtype([("side", "i8"), ("stage", "i8"), ("row", "i8")])
_CLEAR, _LEFT, _RIGHT, _MOVES, _PIVOTS, _PARTNERS, _BOUNDARY, _KEEP = range(8)
_SCALAR, _LEAF = 12, 100_000  # What handling one weight alone, and filling a leaf, are worth in weights compared


class FillScratch(NamedTuple):
    """Scratch for filling branches. Each matrix has rows of a padded length, and a code for each of its weights."""

    weights: Any  # A branch's n×n matrix
    codes: Any
    leaf_weights: Any  # A leaf's n×b matrix: to each vertex, from each boundary node
    leaf_codes: Any
    crossings: Any  # The b×b matrices of two children that do not keep theirs, in a half each
    moves: Any  # MOVE, for all the members of a leaf
    first_move: Any  # int32 for each member of a leaf, and one more
    kept: Any  # int32 for each member of a branch or a leaf
    marks: Any  # int32 for each node of the map: -1, or its vertex in what is being filled
    cursor: Any  # One CURSOR: how far the filling of a branch has come


@inline
def _mark_vertices(tree: Tree, work: FillScratch, branch: Any, is_on: bool) -> None:
    for vertex in range(branch.k + branch.b):
        work.marks[ix(tree.lists[ix(branch.lists + vertex)])] = vertex if is_on else -1


@inline
def _moves_of(tree: Tree, ws: Workspace, side: int, node: int) -> int:
    """List the moves from a member, or into it. A member that is now a wall has none, though its links remain."""
    return all_moves(tree.backward if side else tree.forward, ws, node) if tree.pieces[ix(node)] else 0


@inline
def _lower(weights: Any, codes: Any, at: int, weight: Any, code: int) -> None:
    is_lower = weight < weights[ix(at)]
    weights[ix(at)], codes[ix(at)] = weight if is_lower else weights[ix(at)], code if is_lower else codes[ix(at)]


@inline
def _gather_leaf(tree: Tree, ws: Workspace, work: FillScratch, leaf: Any, stride: int) -> None:
    """List a leaf's moves, and enter those from its boundary in its matrix."""
    for at in range(0, (leaf.k + leaf.b) * stride, WIDTH):
        store(work.leaf_weights, at, no_route(tree))
    _mark_vertices(tree, work, leaf, True)
    count = 0
    for member in range(leaf.k):
        node, work.first_move[member], work.kept[member] = tree.lists[leaf.lists + member], count, False
        for side in range(2):
            for index in range(_moves_of(tree, ws, side, node)):
                vertex = i64(work.marks[ix(ws.children[ix(index)].node)])
                if vertex < (leaf.k if side else 0):  # An edit in a pause may have brought a move to no vertex.
                    continue
                weight = weight_of(tree, ws.children[ix(index)].g)
                if side:
                    _lower(work.leaf_weights, work.leaf_codes, member * stride + vertex - leaf.k, weight, FROM_SOURCE)
                    work.kept[member] = True
                else:
                    work.moves[ix(count)].cost, work.moves[ix(count)].head = weight, vertex
                    count += 1
    work.first_move[leaf.k] = count
    _mark_vertices(tree, work, leaf, False)


@inline
def _fill_leaf(tree: Tree, ws: Workspace, work: FillScratch, leaf: Any) -> None:
    """Find the routes across a leaf from all its boundary nodes at once, by Bellman-Ford in sweeps back and forth.

    Each boundary node has one column of the matrix.
    """
    weights, codes, is_waiting = work.leaf_weights, work.leaf_codes, work.kept
    k, n, stride = i64(leaf.k), leaf.k + leaf.b, padded(leaf.b)
    _gather_leaf(tree, ws, work, leaf, stride)
    is_busy, backward = True, False
    while is_busy:
        is_busy, backward = False, not backward
        for turn in range(k):
            member = k - 1 - turn if backward else turn
            if not is_waiting[ix(member)]:
                continue
            is_busy, is_waiting[ix(member)] = True, False
            for index in range(work.first_move[ix(member)], work.first_move[ix(member + 1)]):
                head, weight = i64(work.moves[ix(index)].head), as_item(weights, work.moves[ix(index)].cost)
                improves = False
                for offset in range(0, stride, WIDTH):
                    at = head * stride + offset
                    new, old = plus(load(weights, member * stride + offset), weight), load(weights, at)
                    store(codes, at, where_less(new, old, member, load(codes, at)))
                    store(weights, at, lesser(new, old))
                    improves |= any_less(new, old)
                is_waiting[ix(min(head, k))] |= improves
    for source in range(leaf.b):
        for vertex in range(n):
            tree.steps[ix(leaf.tables + source * n + vertex)] = codes[ix(vertex * stride + source)]


@inline
def _gather_child(tree: Tree, ws: Workspace, work: FillScratch, branch: Any, stride: int, side: int, tail: int) -> None:
    """Enter in a branch's matrix the hops across a child from one of its boundary nodes."""
    child = tree.branches[branch.children[side]]
    upward = tree.lists[upward_at(branch, side) : upward_at(branch, side) + child.b]
    crossings, at, down, across = tree.weights, crossings_at(tree, child), i64(child.b), 1
    if not keeps_crossings(child):
        crossings, at = work.crossings, side * (len(work.crossings) >> 1)
    if is_leaf(child):
        crossings, at, down, across = work.leaf_weights, child.k * padded(child.b), 1, padded(child.b)
    row, code = upward[tail] * stride, upward[tail] << 2 | BY_LEFT + side
    for head in range(child.b):
        _lower(work.weights, work.codes, row + upward[ix(head)], crossings[ix(at + tail * down + head * across)], code)


@inline
def _gather_moves(tree: Tree, ws: Workspace, work: FillScratch, branch: Any, stride: int) -> None:
    """Enter the moves that touch a member."""
    _mark_vertices(tree, work, branch, True)
    for member in range(branch.k):
        node = tree.lists[branch.lists + member]
        for side in range(2):
            for index in range(_moves_of(tree, ws, side, node)):
                vertex = i64(work.marks[ix(ws.children[ix(index)].node)])
                if vertex >= 0:
                    tail, head = (vertex, member) if side else (member, vertex)
                    weight = weight_of(tree, ws.children[ix(index)].g)
                    _lower(work.weights, work.codes, tail * stride + head, weight, tail << 2 | BY_MOVE)
    _mark_vertices(tree, work, branch, False)
    for vertex in range(branch.k + branch.b):
        work.weights[ix(vertex * stride + vertex)] = 0


@inline
def _close_members(tree: Tree, work: FillScratch, k: int, stride: int, pivot: int) -> None:
    """One round of Floyd-Warshall, on the members' rows and with a member as the pivot."""
    weights, codes = work.weights, work.codes
    for member in range(k):
        weight = weights[ix(member * stride + pivot)]
        if weight < no_route(tree) and member != pivot:
            for offset in range(0, stride, WIDTH):
                at, through = member * stride + offset, pivot * stride + offset
                new, old = plus(load(weights, through), weight), load(weights, at)
                store(codes, at, where_less(new, old, load(codes, through), load(codes, at)))
                store(weights, at, lesser(new, old))


@inline
def _choose_partners(tree: Tree, weights: Any, branch: Any, stride: int, member: int) -> None:
    """Choose a member's two partners: the nearest other member, and the nearest that is not reached by way of it."""
    k, partners, gaps = i64(branch.k), partners_at(tree, branch), gaps_at(tree, branch)
    first, row = member, member * stride
    for which in range(2):
        chosen, least = member, no_route(tree)
        for other in range(k):
            weight = weights[ix(row + other)]
            if weight >= least or other == member:
                continue
            if not which or weight < weights[ix(row + first)] + weights[ix(first * stride + other)]:
                chosen, least = other, as_item(weights, weight)
        first, at = chosen, 2 * member + which
        tree.codes[partners + at] = chosen
        tree.weights[gaps + at] = weights[chosen * stride + member]
        tree.weights[gaps + 2 * k + at] = weights[row + chosen]


@inline
def _close_boundary(tree: Tree, work: FillScratch, branch: Any, stride: int, vertex: int) -> int:
    """Complete the row of a boundary vertex, and return the number of members' rows that were used.

    A route from the boundary takes one hop to a member, and goes on by that member's row.
    """
    weights, codes, kept, first_hops = work.weights, work.codes, work.kept, work.leaf_weights
    row = vertex * stride
    count = undominated(tree, branch, 0, weights, row, no_route(tree), kept, 0)
    for index in range(count):
        first_hops[ix(index)] = weights[ix(row + kept[ix(index)])]
    for offset in range(0, stride, WIDTH):
        best, code = load(weights, row + offset), load(codes, row + offset)
        for index in range(count):
            at = kept[ix(index)] * stride + offset
            new = plus(load(weights, at), first_hops[ix(index)])
            best, code = lesser(new, best), where_less(new, best, load(codes, at), code)
        store(weights, row + offset, best)
        store(codes, row + offset, code)
    return count


@inline
def _keep(tree: Tree, work: FillScratch, branch: Any, stride: int, side: int, tail: int) -> bool:
    """Copy a row of a finished matrix into the tables. True if the crossings have changed."""
    k, b, n = i64(branch.k), i64(branch.b), branch.k + branch.b
    rows, columns, crossings = rows_at(tree, branch), columns_at(tree, branch), crossings_at(tree, branch)
    kept_in = tree.weights
    if not keeps_crossings(branch):
        kept_in, crossings = work.crossings, side * (len(work.crossings) >> 1)
    hops, weights, row, changes = hops_at(tree, branch), work.weights, tail * stride, 0
    for head in range(n):
        tree.codes[ix(hops + tail * n + head)] = work.codes[ix(row + head)]
    if tail < k:
        for head in range(n):
            tree.weights[ix(rows + tail * n + head)] = weights[ix(row + head)]
        return False
    for head in range(k):
        tree.weights[ix(columns + head * b + tail - k)] = weights[ix(row + head)]
    for head in range(b):
        at = ix(crossings + (tail - k) * b + head)
        changes += kept_in[at] != weights[ix(row + k + head)]
        kept_in[at] = weights[ix(row + k + head)]
    return changes > 0


@inline
def _rows_in(tree: Tree, branch: Any, stage: int) -> int:
    if stage in (_LEFT, _RIGHT):
        return 1 + tree.branches[branch.children[stage - _LEFT]].b
    if stage in (_CLEAR, _KEEP):
        return i64(branch.k + branch.b)
    return 1 if stage == _MOVES else i64(branch.b) if stage == _BOUNDARY else i64(branch.k)


@inline
def _fill_part(tree: Tree, upkeep: Any, ws: Workspace, work: FillScratch, part: Any, side: int, budget: int) -> int:
    """Go on with one branch from the cursor, a row at a time, and return what is left of the budget."""
    cursor, stride = work.cursor[0], padded(part.k + part.b)
    while cursor.stage <= _KEEP:
        stage = cursor.stage
        for row in range(cursor.row, _rows_in(tree, part, stage)):
            if budget <= 0:
                cursor.row = row
                return budget
            budget -= _SCALAR * stride
            if stage == _CLEAR:
                for at in range(row * stride, (row + 1) * stride, WIDTH):
                    store(work.weights, at, no_route(tree))
            elif stage <= _RIGHT and row:
                _gather_child(tree, ws, work, part, stride, stage - _LEFT, row - 1)
            elif stage <= _RIGHT:
                child = tree.branches[part.children[stage - _LEFT]]
                if is_leaf(child):
                    _fill_leaf(tree, ws, work, child)
                    budget -= _LEAF
            elif stage == _MOVES:
                _gather_moves(tree, ws, work, part, stride)
            elif stage == _PIVOTS:
                _close_members(tree, work, part.k, stride, row)
                budget -= part.k * stride
            elif stage == _PARTNERS:
                _choose_partners(tree, work.weights, part, stride, row)
            elif stage == _BOUNDARY:
                budget -= _close_boundary(tree, work, part, stride, part.k + row) * stride
            elif _keep(tree, work, part, stride, side, row) and side == 2 and part.parent != NO_BRANCH:
                upkeep[part.parent].is_stale = True
        cursor.stage, cursor.row = stage + 1, 0
    return budget


@kernel
def fill(tree: Tree, upkeep: Any, ws: Workspace, work: FillScratch, pending: Any, budget: int) -> tuple[int, int]:
    """Fill the stale branches among `pending`, deepest first, until about `budget` weights have been compared.

    A parent turns stale only if its child's crossings change. Returns how many branches were dealt with, and the budget
    that is left. The next branch may be half done, as far as the scratch's cursor says.
    """
    cursor = work.cursor[0]
    for done in range(len(pending)):
        index = pending[done]
        branch = tree.branches[index]
        if upkeep[index].is_stale and keeps_crossings(branch):
            for side in range(cursor.side, 3):  # The children, and then the branch itself
                part = tree.branches[branch.children[side]] if side < 2 else branch
                if not is_leaf(part):
                    budget = _fill_part(tree, upkeep, ws, work, part, side, budget)
                    if cursor.stage <= _KEEP:
                        cursor.side = side
                        return done, budget
                cursor.side = cursor.stage = 0
        elif upkeep[index].is_stale and branch.parent != NO_BRANCH:
            upkeep[branch.parent].is_stale = True
        upkeep[index].is_stale = upkeep[index].is_pending = False
    return len(pending), budget
