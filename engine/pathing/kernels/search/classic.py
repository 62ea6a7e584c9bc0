"""Fringe search as Björnsson, Enzenberger, Holte and Schaeffer published it in 2005.

The fringe is one doubly linked list. Entries from the cursor on are `now`; those behind it are `later`. Nothing is
sorted.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import implements, inline, ix
from .plan import CLEARLY_LESS, Plan, advance, f_of, seed_fringe, set_parent
from .sources import successors
from .workspace import GOAL, NO_MOVE, Workspace, close, flags_of, head_of, link_after, unlink


class Classic(NamedTuple):
    """The published order, which keeps the whole fringe on the workspace's first list."""


@implements(seed_fringe, Classic)
def _list_starts(order: Classic, plan: Plan, ws: Workspace, starts: Any) -> None:
    head = head_of(ws, 0)
    ws.occupied[0] |= 1
    for start in starts:
        link_after(ws.nodes, head, start)
    ws.run[0].cursor, ws.run[0].next_limit = ws.nodes[ix(head)].next, np.inf


@inline
def _insert_children(plan: Plan, ws: Workspace, node: int, flags: int) -> None:
    """Insert each child whose g improves right after its parent, taking it off the list first if it is on it."""
    nodes, generation = ws.nodes, ws.run[0].generation
    for index in range(successors(plan.source, ws, node, NO_MOVE, flags, nodes[ix(node)].g)):
        child = ws.children[ix(index)]
        record = nodes[ix(child.node)]
        if record.marker == generation:
            if child.g >= record.g * CLEARLY_LESS:
                continue
            unlink(nodes, child.node)
        set_parent(record, generation, node, child.via, child.g)
        link_after(nodes, node, child.node)


@implements(advance, Classic)
def _search(order: Classic, plan: Plan, ws: Workspace, budget: int) -> bool:
    run, nodes = ws.run[0], ws.nodes
    head = head_of(ws, 0)
    while run.limit < run.bound:
        node = run.cursor
        if node == head:  # The pass is over: `later` becomes `now`, under the least f that it holds.
            run.limit, run.next_limit, run.cursor = run.next_limit, np.inf, nodes[ix(head)].next
            run.iterations += 1
            continue
        if budget == 0:
            return False
        run.visited += 1
        f = f_of(plan, ws, node)
        if f * CLEARLY_LESS > run.limit:
            run.next_limit, run.cursor = min(run.next_limit, f), nodes[ix(node)].next
            continue
        flags = flags_of(ws, node)
        if node == run.goal or flags & GOAL:
            run.reached = node
            break
        budget -= 1
        run.expanded += 1
        _insert_children(plan, ws, node, flags)
        run.cursor = nodes[ix(node)].next
        unlink(nodes, node)
        close(ws, node)
    return True
