"""Union-find over an array of parents, in which the lowest item of a set is its root."""

from typing import Any

from ..runtime.compiler import inline, ix


@inline
def find_root(parents: Any, item: int) -> int:
    while parents[ix(item)] != item:
        parents[ix(item)] = parents[ix(parents[ix(item)])]
        item = parents[ix(item)]
    return item


@inline
def unite(parents: Any, one: int, other: int) -> None:
    one, other = find_root(parents, one), find_root(parents, other)
    parents[ix(max(one, other))] = min(one, other)


@inline
def number_trees(parents: Any) -> int:
    """Turn a forest whose parents precede their children, with -1 for no tree, into labels from 1."""
    count = 0
    for node in range(len(parents)):
        parent = parents[node]
        count += parent == node
        parents[node] = 0 if parent < 0 else count if parent == node else parents[ix(parent)]
    return count
