"""The arrays of a separator tree.

Each open node of the map is a *member* of one *branch* of a binary tree, and no move joins members of two branches
unless one is an ancestor of the other. A branch's members are its separator; a leaf's are a small block of the map. Its
*boundary* is the members of its ancestors that touch anything beneath it. Its *vertices* are its k members and then
its b boundary nodes, n in all, numbered from 0.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix
from ..runtime.vectors import WIDTH, as_item
from ..search.sources import successors
from ..search.workspace import NO_MOVE, Workspace

NO_BRANCH = -1
MOST_MEMBERS_OF_LEAF = 255  # Each is named by a byte, and the last value says that a route has reached its source.
MOST_VERTICES = (1 << 14) - 1  # With two bits more, each is named by a uint16.

# How the last hop of a route through a branch is made: by one move, or through a child.
BY_MOVE, BY_LEFT, BY_RIGHT = range(3)

BRANCH = np.dtype(
    [
        ("tables", "i8"),  # Where its tables begin, in bytes.
        ("lists", "i4"),  # Where its lists begin.
        ("k", "i4"),
        ("b", "i4"),
        ("left_b", "i4"),  # The left child's b.
        ("parent", "i4"),
        ("depth", "i4"),
        ("children", "i4", (2,)),  # NO_BRANCH in a leaf
    ],
    align=True,
)

# What only building and repair need to know of a branch.
UPKEEP = np.dtype(
    [
        ("table_room", "i8"),
        ("list_room", "i4"),
        ("first", "i4"),  # Its first member, or -1. `Skeleton.next_member` has the rest.
        ("members", "i4"),
        ("size", "i4"),  # Its members and those of all beneath it
        ("cut_members", "i4"),  # `members` when it was last dissected
        ("cut_size", "i4"),  # `size` when it was last dissected
        ("is_stale", "u1"),  # Must it be laid out and filled again?
        ("is_pending", "u1"),  # Is it, or anything beneath it, stale?
    ],
    align=True,
)


class Skeleton(NamedTuple):
    """A tree's shape, without its costs. The root is branch 0."""

    branches: Any  # BRANCH
    upkeep: Any  # UPKEEP
    home: Any  # int32 for each node: its branch, or NO_BRANCH if it has always been a wall
    next_member: Any  # int32 for each node
    lists: Any  # int32, as in `Tree`
    forward: Any  # The map's moves: Steps or Edges
    backward: Any


class Tree(NamedTuple):
    """A separator tree as a query reads it. `weights`, `codes` and `steps` are views of the same memory.

    A branch's lists are the n nodes of its vertices. Unless it is a leaf, there follow n words with each vertex's place
    on the left child's boundary and, 16 bits up, on the right's; then the vertex of each node of those two boundaries.

    Its tables hold the cheapest routes that touch the boundary only at their ends:

        weights   k×n  from each member to each vertex
                  k×b  to each member from each boundary node
                  2×k×2  to each member from its two partners, which are members near it; and from it to them
                  b×b  across the branch, for its parent to be filled from; only at even depths, see `keeps_crossings`
        codes     k×2  the partners
                  n×n  for a route from one vertex to another: the vertex before its end, times 4, plus BY_...

    A leaf has only b×n `steps`: for a route from a boundary node to a vertex, the member before its end.
    """

    branches: Any
    home: Any
    lists: Any
    weights: Any  # int32 or float64
    codes: Any  # uint16
    steps: Any  # uint8
    forward: Any
    backward: Any
    pieces: Any  # As in `Plan`
    regions: Any
    sealed: bool
    scale: float  # The weight of a cost of 1
    far: float  # The weight of no route. An int32 route that would weigh more is lost, and all others are unharmed.
    error: float  # The most, relatively, by which a weight may misstate a cost
    width: int  # Of the map. The nodes of a graph lie along one row.
    may_loop: bool  # Can a move add nothing to the weight of a route?


@inline
def is_leaf(branch: Any) -> bool:
    return branch.children[0] == NO_BRANCH


@inline
def keeps_crossings(branch: Any) -> bool:
    """Does a branch store its crossings?

    One that does not is filled again whenever its parent is, which saves a fifth of the memory.
    """
    return branch.depth & 1 == 0 and not is_leaf(branch)


@inline
def padded(count: int) -> int:
    return (count + WIDTH - 1) & -WIDTH


@inline
def no_route(tree: Tree) -> Any:
    return as_item(tree.weights, tree.far)


@inline
def weight_of(tree: Tree, cost: float) -> Any:
    return as_item(tree.weights, min(np.rint(cost * tree.scale), tree.far) if tree.far < np.inf else cost)


@inline
def rows_at(tree: Tree, branch: Any) -> int:
    return branch.tables // tree.weights.itemsize


@inline
def columns_at(tree: Tree, branch: Any) -> int:
    return rows_at(tree, branch) + branch.k * (branch.k + branch.b)


@inline
def gaps_at(tree: Tree, branch: Any) -> int:
    return columns_at(tree, branch) + branch.k * branch.b


@inline
def crossings_at(tree: Tree, branch: Any) -> int:
    return gaps_at(tree, branch) + 4 * branch.k


@inline
def partners_at(tree: Tree, branch: Any) -> int:
    return (crossings_at(tree, branch) + branch.b * branch.b * keeps_crossings(branch)) * (tree.weights.itemsize >> 1)


@inline
def hops_at(tree: Tree, branch: Any) -> int:
    return partners_at(tree, branch) + 2 * branch.k


@inline
def boundary_of(branch: Any) -> slice:
    """The slice of the tree's lists that holds a branch's boundary."""
    return slice(branch.lists + branch.k, branch.lists + branch.k + branch.b)


@inline
def upward_at(branch: Any, side: int) -> int:
    """Where the lists give the vertex of each node of a child's boundary."""
    return branch.lists + 2 * (branch.k + branch.b) + side * branch.left_b


@inline
def place_in_child(lists: Any, branch: Any, side: int, vertex: int) -> int:
    return lists[ix(branch.lists + branch.k + branch.b + vertex)] >> 16 * side & 0xFFFF


@inline
def common_ancestor(branches: Any, one: int, other: int) -> int:
    while one != other:
        if branches[ix(one)].depth < branches[ix(other)].depth:
            one, other = other, one
        one = i64(branches[ix(one)].parent)
    return one


@inline
def all_moves(source: Any, ws: Workspace, node: int) -> int:
    """List every move from a node in `ws.children`, each with its cost, and return their number."""
    return successors(source, ws, node, NO_MOVE, 0, 0.0)


@inline
def undominated(tree: Tree, branch: Any, side: int, g: Any, at: int, limit: Any, kept: Any, first: int) -> int:
    """List from `kept[first]` the members whose rows are worth reading, given weights from `g[at]`. Returns their end.

    A member is passed over if its weight is `limit` or more, or if a partner that is reached sooner leads to it as
    cheaply. `side` is 0 for routes that go on from the members, and 1 for routes that lead to them.
    """
    partners, gaps = partners_at(tree, branch), gaps_at(tree, branch) + 2 * side * branch.k
    for member in range(branch.k):
        own = g[ix(at + member)]
        one, other = g[ix(at + tree.codes[ix(partners)])], g[ix(at + tree.codes[ix(partners + 1)])]
        is_beaten = (one < own) & (one + tree.weights[ix(gaps)] <= own)
        is_beaten |= (other < own) & (other + tree.weights[ix(gaps + 1)] <= own)
        kept[ix(first)] = member
        first += (own < limit) & (not is_beaten)
        partners, gaps = partners + 2, gaps + 2
    return first
