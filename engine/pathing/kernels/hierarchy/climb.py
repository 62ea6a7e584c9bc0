"""Carrying the weights of routes from some nodes, or to them, up the tree.

A *side* is 0 for routes from the starts and 1 for routes to the goals, which are its *origins*. At each branch on its
way up, a side has the weights of the cheapest routes to the branch's vertices that pass through none of them.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, subroutine
from ..runtime.intrinsics import lowest_bit, prefetch
from ..runtime.vectors import WIDTH, as_item, lesser, load, plus, store
from ..search.plan import CLEARLY_LESS
from ..search.sources import prefetch_moves, quick_move, quick_moves, successors
from ..search.workspace import NO_MOVE, Workspace
from .tree import (
    MOST_MEMBERS_OF_LEAF,
    Tree,
    columns_at,
    gaps_at,
    is_leaf,
    no_route,
    padded,
    partners_at,
    rows_at,
    undominated,
    upward_at,
    weight_of,
)

# A *level* is one side's state at one branch. Its weights begin at `g`, and the members whose rows it read are
# `kept[first:stop]`.
LEVEL = np.dtype([(field, "i4") for field in ("branch", "g", "first", "stop")])

# A *visit* is a branch at or above the home of some origin. The root is first, and a parent precedes its children.
VISIT = np.dtype(
    [
        ("parent", "i4"),
        ("children", "i4", (2,)),  # Visits, or -1
        ("origins", "i4", (2,)),  # For each side: the first origin whose home is this branch, or -1
        ("counts", "i4", (2,)),  # For each side: the number of origins at or beneath this branch
    ]
)
NOT_REACHED = -1  # The `stop` of a level that has no weights yet

# A vertex of the leaf in which a side begins
LOCAL = np.dtype([("cost", "f8"), ("parent", "i2"), ("via", "i2"), ("is_queued", "i4")], align=True)

# A stretch of a route: through a branch, from one of its vertices to another.
STRETCH = np.dtype([(field, "i4") for field in ("branch", "tail", "head", "next")])

_RING = MOST_MEMBERS_OF_LEAF + 1


class Scratch(NamedTuple):
    """The memory that one thread's queries of the tree write in.

    The first five arrays have room for a climb from one node. Those named in `_GROWING` are enlarged on demand.
    """

    g: Any  # Weights
    kept: Any  # int32
    levels: Any  # LEVEL, for the two sides in turn at each depth of one route
    reached: Any  # LOCAL, half for each side
    places: Any  # int32 for each node of the map, which means nothing until it is written
    visits: Any  # VISIT
    visit_levels: Any  # LEVEL, for the two sides in turn at each visit
    next_origin: Any  # int32 beside the workspace's `ends`: the next of the same side and home, or -1
    stretches: Any  # STRETCH
    route: Any  # int32 nodes, from the goal back


_GROWING = ("g", "kept", "visits", "visit_levels", "next_origin", "stretches", "route")


def new_scratch(tree: Tree, depth: int, vertices: int) -> Scratch:
    """Scratch for a tree of this depth, with at most so many vertices on the way from a leaf to the root."""
    room = 4 * (vertices + 2 * WIDTH * (depth + 1)) + _RING
    return Scratch(
        np.zeros(2 * room, tree.weights.dtype),
        np.zeros(room, np.int32),
        np.zeros(2 * (depth + 1), LEVEL),
        np.zeros(2 * vertices, LOCAL),
        np.empty(len(tree.home), np.int32),
        np.zeros(256, VISIT),
        np.zeros(2 * 256, LEVEL),
        np.zeros(256, np.int32),
        np.zeros(2048, STRETCH),
        np.zeros(2048, np.int32),
    )


def enlarged(scratch: Scratch) -> Scratch:
    arrays = {name: getattr(scratch, name) for name in _GROWING}
    return scratch._replace(**{name: np.zeros(2 * len(array), array.dtype) for name, array in arrays.items()})


@inline
def level_of(scratch: Scratch, side: int, depth: int) -> Any:
    return scratch.levels[ix(2 * depth + side)]


@inline
def reached_at(scratch: Scratch, side: int) -> int:
    return side * (len(scratch.reached) >> 1)


@inline
def spare_at(scratch: Scratch) -> int:
    """Where in `g` there is room for one temporary result, which the next overwrites."""
    return len(scratch.g) >> 1


@inline
def reserve(tree: Tree, scratch: Scratch, level: Any, index: int, at: int) -> int:
    """Give a level at a branch its room in `g` and `kept`. Returns where that ends, or -1 if it does not fit."""
    branch = tree.branches[ix(index)]
    level.branch, level.g, level.first, level.stop = index, at, at, NOT_REACHED
    at += padded(branch.k + branch.b) + WIDTH
    return at if at <= len(scratch.kept) - _RING else -1


@inline
def _enter(tree: Tree, scratch: Scratch, level: Any) -> None:
    """Give a level its first weights, which all say "no route", unless it has weights already."""
    if level.stop == NOT_REACHED:
        branch, level.stop = tree.branches[ix(level.branch)], level.first
        for offset in range(0, branch.k + branch.b + WIDTH, WIDTH):
            store(scratch.g, level.g + offset, no_route(tree))


@inline
def _offset_of(offsets: Any, origin: int) -> float:
    return offsets[ix(origin)] if len(offsets) else 0.0


@inline
def _relax(scratch: Scratch, reached: Any, parent: int, node: int, via: int, cost: float, end: int) -> int:
    """Lower the cost of a node of a leaf if `cost` is less, and queue the node. Returns the queue's new end.

    The code has no conditional jump, because the processor could not predict one.
    """
    place = scratch.places[ix(node)]
    other = reached[ix(place)]
    improves = cost < other.cost * CLEARLY_LESS
    other.cost = cost if improves else other.cost
    other.parent, other.via = parent if improves else other.parent, via if improves else other.via
    scratch.kept[ix(len(scratch.kept) - _RING + (end & _RING - 1))] = place
    end += improves > other.is_queued
    other.is_queued |= improves
    return end


@inline
def _expand_vertex(source: Any, ws: Workspace, scratch: Scratch, reached: Any, node: int, vertex: int, end: int) -> int:
    via, cost = reached[ix(vertex)].via, reached[ix(vertex)].cost
    moves = quick_moves(source, node, via)
    for move in range(successors(source, ws, node, via, 0, cost) if moves < 0 else 0):
        child = ws.children[ix(move)]
        end = _relax(scratch, reached, vertex, child.node, child.via, child.g, end)
    while moves > 0:
        head, step = quick_move(source, node, lowest_bit(moves))
        end = _relax(scratch, reached, vertex, head, lowest_bit(moves), cost + step, end)
        moves &= moves - 1
    return end


@subroutine
def search_leaf(tree: Tree, ws: Workspace, scratch: Scratch, side: int, index: int, origin: int, offsets: Any) -> int:
    """Find the costs from a list of origins to all the vertices of their leaf. Returns the nodes expanded."""
    leaf, source = tree.branches[ix(index)], tree.backward if side else tree.forward
    ws.run[0].overlaid, reached = False, scratch.reached[reached_at(scratch, side) :]
    nodes, queue = tree.lists[leaf.lists :], scratch.kept[len(scratch.kept) - _RING :]
    for vertex in range(leaf.k + leaf.b):
        prefetch_moves(source, nodes[ix(vertex)])
        scratch.places[ix(nodes[ix(vertex)])] = vertex
        reached[ix(vertex)].cost, reached[ix(vertex)].is_queued = np.inf, vertex >= leaf.k
    at = end = 0
    while origin >= 0:
        first = queue[ix(end)] = scratch.places[ix(ws.ends[ix(origin)])]
        own, end = reached[ix(first)], end + 1
        own.cost, own.parent, own.via, own.is_queued = _offset_of(offsets, origin), first, NO_MOVE, True
        origin = i64(scratch.next_origin[ix(origin)])
    while at < end:
        vertex = queue[ix(at & _RING - 1)]
        reached[ix(vertex)].is_queued, at = False, at + 1
        end = _expand_vertex(source, ws, scratch, reached, nodes[ix(vertex)], vertex, end)
    return end


@subroutine
def begin_side(tree: Tree, ws: Workspace, scratch: Scratch, side: int, level: Any, origin: int, offsets: Any) -> int:
    """Begin a side at a list of distinct origins, which are members of a level's branch. Returns the nodes expanded.

    An origin is an index of the workspace's `ends`, and of `offsets`, the costs that they start with, if there are any.
    """
    branch = tree.branches[ix(level.branch)]
    _enter(tree, scratch, level)
    if is_leaf(branch):
        expanded = search_leaf(tree, ws, scratch, side, level.branch, origin, offsets)
        reached = scratch.reached[reached_at(scratch, side) :]
        for vertex in range(branch.k + branch.b):
            scratch.g[ix(level.g + vertex)] = weight_of(tree, reached[ix(vertex)].cost)
        return expanded
    while origin >= 0:
        at = i64(level.g)
        while tree.lists[ix(branch.lists + at - level.g)] != ws.ends[ix(origin)]:
            at += 1
        scratch.g[ix(at)] = min(scratch.g[ix(at)], weight_of(tree, _offset_of(offsets, origin)))
        origin = i64(scratch.next_origin[ix(origin)])
    return 1


@inline
def choose_rows(tree: Tree, scratch: Scratch, side: int, level: Any, limit: Any) -> None:
    """List the members of a level's branch whose rows of weights are worth reading."""
    branch = tree.branches[ix(level.branch)]
    if not is_leaf(branch):
        level.stop = undominated(tree, branch, side, scratch.g, level.g, limit, scratch.kept, level.first)


@inline
def row_of(tree: Tree, branch: Any, side: int) -> tuple[int, int]:
    """Locate a side's table as (first, stride). Member m's weight with vertex v is at `first + m * stride + v`."""
    return (
        (columns_at(tree, branch) - branch.k, i64(branch.b)) if side else (rows_at(tree, branch), branch.k + branch.b)
    )


@subroutine
def extend(tree: Tree, scratch: Scratch, side: int, level: Any, low: int, high: int) -> int:
    """Extend a side's routes by the chosen rows to the vertices from `low` up to `high`.

    This is where a query spends its time. The result is at `spare_at`, and its items past the end hold nonsense.
    Returns the number of weights read.
    """
    g, weights, kept = scratch.g, tree.weights, scratch.kept[level.first : level.stop]
    first, stride = row_of(tree, tree.branches[ix(level.branch)], side)
    out, start = spare_at(scratch) - low, i64(level.g)
    for offset in range(low, high, WIDTH):
        store(g, out + offset, load(g, start + offset))
    last = len(kept) - 1
    for index in range(0, len(kept), 4):  # The last row may be read more than once.
        m0, m1, m2, m3 = (
            kept[ix(index)],
            kept[ix(min(index + 1, last))],
            kept[ix(min(index + 2, last))],
            kept[ix(min(index + 3, last))],
        )
        g0, g1, g2, g3 = g[ix(start + m0)], g[ix(start + m1)], g[ix(start + m2)], g[ix(start + m3)]
        r0, r1, r2, r3 = first + m0 * stride, first + m1 * stride, first + m2 * stride, first + m3 * stride
        n0, n1 = first + kept[ix(min(index + 4, last))] * stride, first + kept[ix(min(index + 5, last))] * stride
        n2, n3 = first + kept[ix(min(index + 6, last))] * stride, first + kept[ix(min(index + 7, last))] * stride
        for offset in range(low, high, WIDTH):
            prefetch(weights, n0 + offset)
            prefetch(weights, n1 + offset)
            prefetch(weights, n2 + offset)
            prefetch(weights, n3 + offset)
            one = lesser(plus(load(weights, r0 + offset), g0), plus(load(weights, r1 + offset), g1))
            other = lesser(plus(load(weights, r2 + offset), g2), plus(load(weights, r3 + offset), g3))
            store(g, out + offset, lesser(lesser(one, other), load(g, out + offset)))
    return len(kept) * (high - low)


@subroutine
def rise(tree: Tree, scratch: Scratch, side: int, level: Any, above: Any) -> int:
    """Take a side, whose rows have been chosen, up to its level at the parent. Returns the number of weights read."""
    branch = tree.branches[ix(level.branch)]
    parent = tree.branches[ix(branch.parent)]
    upward = upward_at(parent, parent.children[1] == level.branch)
    for at in range(0, branch.b, WIDTH):
        prefetch(tree.lists, upward + at)
    for at in range(0, 2 * parent.k, WIDTH):
        prefetch(tree.weights, gaps_at(tree, parent) + 2 * side * parent.k + at)
        prefetch(tree.codes, partners_at(tree, parent) + at)
    read = extend(tree, scratch, side, level, branch.k, branch.k + branch.b)
    _enter(tree, scratch, above)
    g, first, spare = scratch.g, i64(above.g), spare_at(scratch)
    for place in range(branch.b):
        at = ix(first + tree.lists[ix(upward + place)])
        g[at] = min(g[at], g[ix(spare + place)])
    return read


@subroutine
def best_member(tree: Tree, scratch: Scratch, side: int, level: Any, vertex: int) -> tuple[int, Any]:
    """The member by whose row `extend` reached a vertex, or else the vertex itself; and the weight that it had."""
    first, stride = row_of(tree, tree.branches[ix(level.branch)], side)
    best, least = vertex, as_item(scratch.g, scratch.g[ix(level.g + vertex)])
    for member in scratch.kept[level.first : level.stop]:
        weight = scratch.g[ix(level.g + member)] + tree.weights[ix(first + member * stride + vertex)]
        best, least = (i64(member), weight) if weight < least else (best, least)
    return best, least
