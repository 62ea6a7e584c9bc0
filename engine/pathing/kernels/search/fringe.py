"""The banded fringe search: the one loop behind every query, range, flow field and landmark.

It differs from the published algorithm (see `classic`) in two ways. The limit rises by a band of f at a time, and each
band has its own `later` list, so no entry is visited before its turn.

Entries within a band are taken in no order of f, yet the result is exact. A node whose g improves is listed again, so
until a cheapest route is found, some node on it is listed with its true g, and its f is no more than that route costs.
Reaching a goal therefore only sets `bound`, and the search ends when no listed f lies below it.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, implements, inline, ix
from ..runtime.intrinsics import prefetch
from .bands import Banded, file_by_f, next_band, now_of, redistribute
from .plan import CLEARLY_LESS, Plan, advance, f_of, h_of, refile, seed_fringe, set_parent
from .sources import look_ahead, successors
from .workspace import (
    BAND_LISTS,
    GOAL,
    PARKED,
    VIA_MASK,
    Workspace,
    close,
    flags_of,
    head_of,
    link_after,
    unlink,
)


@implements(seed_fringe, Banded)
def _file_starts(order: Banded, plan: Plan, ws: Workspace, starts: Any) -> None:
    ws.run[0].band, ws.run[0].origin = 0, ws.run[0].limit
    for start in starts:
        file_by_f(order, ws, start, f_of(plan, ws, start) if ws.run[0].primed else ws.run[0].limit, False)


@inline
def offer(plan: Plan, ws: Workspace, parent: int, child: int, x: int, y: int, via: int, g: float) -> None:
    """List a child, unless it has been reached as cheaply before."""
    record, generation = ws.nodes[ix(child)], ws.run[0].generation
    is_new = record.marker != generation
    if not is_new:
        if g >= record.g * CLEARLY_LESS:
            return
        unlink(ws.nodes, child)
    set_parent(record, generation, parent, via, g)
    look_ahead(plan.source, ws, child, plan.landmarks.table)
    # A new node goes first, which dives toward the goal. An improved one goes last, which keeps the number of
    # reopenings polynomial.
    file_by_f(plan.order, ws, child, g + h_of(plan, ws, child, x, y), is_new)


@inline
def offer_successors(source: Any, plan: Plan, ws: Workspace, node: int, via: int, flags: int, g: float) -> None:
    count = successors(source, ws, node, via, flags, g)
    if plan.landmarks.live:
        for index in range(count):  # Children lie far apart, so their loads are started together.
            prefetch(ws.nodes, i64(ws.children[ix(index)].node))
            prefetch(plan.landmarks.table, i64(ws.children[ix(index)].node))
    for index in range(count):
        child = ws.children[ix(index)]
        offer(plan, ws, node, i64(child.node), i64(child.x), i64(child.y), i64(child.via), child.g)


@inline
def expand(source: Any, plan: Plan, ws: Workspace, node: int, via: int, flags: int, g: float) -> None:
    """Offer each successor of a node. A source may have a quicker way than listing them first."""
    offer_successors(source, plan, ws, node, via, flags, g)


@implements(advance, Banded)
def _search(order: Banded, plan: Plan, ws: Workspace, budget: int) -> bool:
    run, nodes = ws.run[0], ws.nodes
    while run.limit < run.bound:
        now = now_of(ws)
        node = i64(nodes[ix(now)].next)
        if node == now:
            if next_band(plan, ws):
                continue
            break
        if budget == 0:
            return False
        run.visited += 1
        unlink(nodes, node)
        if run.bound < np.inf and f_of(plan, ws, node) >= run.bound:
            link_after(nodes, head_of(ws, PARKED), node)
            continue
        close(ws, node)
        flags = flags_of(ws, node)
        if node == run.goal or flags & GOAL:
            run.reached, run.bound = node, nodes[ix(node)].g * CLEARLY_LESS
            continue
        budget -= 1
        run.expanded += 1
        expand(plan.source, plan, ws, node, nodes[ix(node)].parent & VIA_MASK, flags, nodes[ix(node)].g)
    return True


@implements(refile, Banded)
def _restart_bands(order: Banded, plan: Plan, ws: Workspace) -> None:
    """Start the bands again from zero, for a fringe whose f values have changed, parked nodes included."""
    parked = head_of(ws, PARKED)
    for head in range(head_of(ws, 0), head_of(ws, BAND_LISTS)):
        while ws.nodes[ix(head)].next != head:
            node = i64(ws.nodes[ix(head)].next)
            unlink(ws.nodes, node)
            link_after(ws.nodes, parked, node)
    run = ws.run[0]
    run.band, run.origin, run.limit = 0, 0.0, 0.0
    redistribute(plan, ws, parked)
