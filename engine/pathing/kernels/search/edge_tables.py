"""Sorted tables of edges, and the changes that turn one into another. In a change, a cost of inf removes an entry."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, ix, kernel
from .sources import first_edge, key_of, listed_cost


@kernel
def merge_edges(edges: Any, changes: Any, merged: Any, replaced: Any) -> tuple[int, int, int]:
    """Apply sorted changes, and list the entries that they replace.

    Returns the lengths of those two lists, and the most entries that have one tail.
    """
    at = count = gone = 0
    for index in range(len(changes) + 1):
        key = key_of(changes[index]) if index < len(changes) else 1 << 62
        while at < len(edges) and key_of(edges[ix(at)]) < key:
            merged[ix(count)] = edges[ix(at)]
            at, count = at + 1, count + 1
        if at < len(edges) and key_of(edges[at]) == key:
            replaced[gone] = edges[at]
            at, gone = at + 1, gone + 1
        if index < len(changes) and changes[index].cost < np.inf:
            merged[count] = changes[index]
            count += 1
    most = min(count, 1)
    for index in range(1, count):
        most += index >= most and merged[ix(index)].tail == merged[ix(index - most)].tail
    return count, gone, most


@kernel
def list_changes(old: Any, new: Any, out: Any) -> int:
    """Write the changes that turn one table into another, and count them."""
    at = count = 0
    for index in range(len(new) + 1):
        key = key_of(new[index]) if index < len(new) else 1 << 62
        while at < len(old) and key_of(old[ix(at)]) < key:
            out[count] = old[ix(at)]
            out[count].cost, at, count = np.inf, at + 1, count + 1
        is_known = at < len(old) and key_of(old[ix(at)]) == key
        if index < len(new) and not (is_known and old[ix(at)].cost == new[index].cost):
            out[count] = new[index]
            count += 1
        at += is_known
    return count


@kernel
def look_up(edges: Any, wanted: Any, costs: Any) -> None:
    for index in range(len(wanted)):
        costs[index] = listed_cost(edges, wanted[index].tail, wanted[index].head)


@kernel
def mark_present(edges: Any, wanted: Any, found: Any) -> None:
    for index in range(len(wanted)):
        at = first_edge(edges, wanted[index].tail, wanted[index].head)
        found[index] = at < len(edges) and key_of(edges[at]) == key_of(wanted[index])


@kernel
def splice_edges(edges: Any, count: int, changes: Any) -> tuple[int, int]:
    """Apply a few changes to the first `count` edges, in place. There must be room for all.

    Returns the new count, and the most entries that the tail of any change now has.
    """
    most = 0
    for change in changes:
        at = first_edge(edges[:count], change.tail, change.head)
        is_known, is_kept = at < count and key_of(edges[at]) == key_of(change), change.cost < np.inf
        if is_kept and not is_known:
            for index in range(count - at):
                edges[ix(count - index)] = edges[ix(count - index - 1)]
        elif is_known and not is_kept:
            for index in range(at, count - 1):
                edges[ix(index)] = edges[ix(index + 1)]
        count += i64(is_kept) - i64(is_known)
        if is_kept:
            edges[at] = change
        most = max(most, first_edge(edges[:count], change.tail + 1, 0) - first_edge(edges[:count], change.tail, 0))
    return count, most
