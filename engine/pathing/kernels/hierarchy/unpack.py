"""Writing out the cells of a route that two climbs have found.

The route is a linked list of stretches, from the goal back. Each is replaced by its hops, breadth first, so that the
memory of many is being fetched at once. Those that are left lie within leaves.
"""

from typing import Any

from ..runtime.compiler import i64, inline, ix, subroutine
from ..runtime.intrinsics import prefetch
from .climb import Scratch, best_member, level_of, reached_at
from .fill import FROM_SOURCE
from .tree import BY_LEFT, MOST_MEMBERS_OF_LEAF, Tree, hops_at, is_leaf, place_in_child

# What `unpack` returns in place of a length:
NO_ROOM = -1  # The scratch is too small.
HAS_CYCLE = -2  # Free moves have made a circle in the tables.

# In place of a stretch's branch:
_REPLACED = -1
_ONE_NODE = -2  # The stretch is one node, its `head`.


@inline
def _put(scratch: Scratch, count: int, branch: int, tail: int, head: int, following: int) -> None:
    stretch = scratch.stretches[ix(count)]
    stretch.branch, stretch.tail, stretch.head, stretch.next = branch, tail, head, following


@inline
def _descend(
    tree: Tree, scratch: Scratch, side: int, origin: int, depth: int, vertex: int, count: int
) -> tuple[int, int]:
    """Add a stretch for each branch that a side crossed, from a vertex at some depth down to its origin's branch.

    Returns the vertex at which the side leaves that branch, and the number of stretches.
    """
    for below in range(depth + 1, tree.branches[ix(tree.home[ix(origin)])].depth + 1):
        level, parent = level_of(scratch, side, below), tree.branches[ix(level_of(scratch, side, below - 1).branch)]
        which = i64(parent.children[1] == level.branch)
        outer = tree.branches[ix(level.branch)].k + place_in_child(tree.lists, parent, which, vertex)
        vertex, _ = best_member(tree, scratch, side, level, outer)
        if vertex != outer:
            _put(scratch, count, level.branch, outer if side else vertex, vertex if side else outer, count + 1)
            count += 1
    return vertex, count


@inline
def _replace(tree: Tree, scratch: Scratch, stretch: Any, count: int) -> int:
    """Replace a stretch across a branch with its hops. Returns the number of stretches, or why it failed."""
    branch = tree.branches[ix(stretch.branch)]
    row, first, head = hops_at(tree, branch) + stretch.tail * (branch.k + branch.b), count, i64(stretch.head)
    if count + branch.k + 2 > len(scratch.stretches):
        return NO_ROOM
    while head != stretch.tail:
        if count - first > branch.k:
            return HAS_CYCLE
        code = i64(tree.codes[ix(row + head)])
        tail, side = code >> 2, (code & 3) - BY_LEFT
        if side < 0:
            _put(scratch, count, _ONE_NODE, 0, tree.lists[ix(branch.lists + head)], count + 1)
        else:
            child = tree.branches[ix(branch.children[ix(side)])]
            n = child.k + child.b
            entry, exit = place_in_child(tree.lists, branch, side, tail), place_in_child(tree.lists, branch, side, head)
            _put(scratch, count, branch.children[ix(side)], child.k + entry, child.k + exit, count + 1)
            row_below = hops_at(tree, child) + (child.k + entry) * n
            # A leaf gets as many prefetches as any other child, because the processor could not predict a test.
            at = child.tables + entry * n if is_leaf(child) else 2 * row_below
            prefetch(tree.steps, at)
            prefetch(tree.steps, at + (64 if is_leaf(child) else 2 * child.k))
            prefetch(tree.steps, at + (child.k + exit) * (1 if is_leaf(child) else 2))
            at = child.lists + (0 if is_leaf(child) else n)
            for part in range(4):
                prefetch(tree.lists, at + (part * child.k >> 2))
            prefetch(tree.lists, at + child.k + entry)
            prefetch(tree.lists, at + child.k + exit)
        head, count = tail, count + 1
    scratch.stretches[ix(count - 1)].next = stretch.next
    stretch.branch, stretch.next = _REPLACED, first
    return count


@inline
def _write_end(tree: Tree, scratch: Scratch, side: int, origin: int, vertex: int, length: int) -> int:
    """Write the nodes from a vertex of a side's first branch to its origin. Returns the route's new length."""
    branch, reached = tree.branches[ix(tree.home[ix(origin)])], scratch.reached[reached_at(scratch, side) :]
    while True:
        scratch.route[ix(length)], length = tree.lists[ix(branch.lists + vertex)], length + 1
        if scratch.route[ix(length - 1)] == origin:
            return length
        vertex = i64(reached[ix(vertex)].parent)


@inline
def _erase_loops(scratch: Scratch, length: int) -> int:
    route, places, kept = scratch.route, scratch.places, 0
    for index in range(length):
        node = route[ix(index)]
        if 0 <= places[ix(node)] < kept and route[ix(places[ix(node)])] == node:
            kept = i64(places[ix(node)])
        route[ix(kept)], places[ix(node)] = node, kept
        kept += 1
    return kept


@subroutine
def unpack(tree: Tree, scratch: Scratch, start: int, goal: int, depth: int, tail: int, head: int) -> int:
    """Write to `scratch.route` the route by these two vertices at some depth, and return its length."""
    stretches, route = scratch.stretches, scratch.route
    if len(scratch.levels) + 2 > len(stretches):
        return NO_ROOM
    last, count = _descend(tree, scratch, 1, goal, depth, head, 0)
    for index in range(count):  # The goal's side was found in the order of travel.
        stretches[index].next = index - 1 if index else count
    at = max(count - 1, 0)
    _put(scratch, count, level_of(scratch, 0, depth).branch if tail != head else _REPLACED, tail, head, count + 1)
    first, count = _descend(tree, scratch, 0, start, depth, tail, count + 1)
    _put(scratch, count, _REPLACED, 0, 0, -1)
    index, count = 0, count + 1
    while index < count:
        stretch = stretches[ix(index)]
        if stretch.branch >= 0 and not is_leaf(tree.branches[ix(stretch.branch)]):
            count = _replace(tree, scratch, stretch, count)
        index += 1
    if count < 0:
        return count
    length = _write_end(tree, scratch, 1, goal, last, 0)
    for index in range(length >> 1):
        route[index], route[length - 1 - index] = route[length - 1 - index], route[index]
    length -= 1  # Each part is written from its head, and leaves its tail to the next.
    while at >= 0:
        stretch = stretches[ix(at)]
        if length + 2 * (MOST_MEMBERS_OF_LEAF + 2) > len(route):
            return NO_ROOM
        if stretch.branch >= 0:
            leaf, vertex = tree.branches[ix(stretch.branch)], i64(stretch.head)
            steps, nodes = leaf.tables + (stretch.tail - leaf.k) * (leaf.k + leaf.b), i64(leaf.lists)
            while True:
                route[ix(length)], length = tree.lists[ix(nodes + vertex)], length + 1
                vertex = i64(tree.steps[ix(steps + vertex)])
                if vertex == FROM_SOURCE:
                    break
        elif stretch.branch == _ONE_NODE:
            route[ix(length)], length = stretch.head, length + 1
        at = i64(stretch.next)
    length = _write_end(tree, scratch, 0, start, first, length)
    return _erase_loops(scratch, length) if tree.may_loop else length
