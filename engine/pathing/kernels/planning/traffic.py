"""Reading routes out of a backward search. A group's routes keep apart, so that it uses the width of the ground."""

from typing import Any

from ..grid.steps import Steps
from ..runtime.compiler import i64, inline, ix, subroutine
from ..search.sources import successors
from ..search.workspace import NO_MOVE, VIA_BITS, Workspace, clear_overlay
from .arrays import Routes

# The workspace's overlay counts the routes through each cell, under the number of the flood.
TRAFFIC_BITS = 16
_MOST_TRAFFIC = (1 << TRAFFIC_BITS) - 1
_QUEUEING = 0.015  # What each earlier route through a cell adds, as a share of its cost
_MOST_LOSS = 0.2  # The share by which keeping apart may make a route dearer
_HEAVY = 128  # Where so many routes run, the ways are settled, and a new one seldom looks aside.
_LOOK = 2  # The work of looking aside at one cell


@inline
def is_reached(ws: Workspace, node: int) -> bool:
    return ws.nodes[ix(node)].marker == ws.run[0].generation


@inline
def _downhill(ws: Workspace, node: int) -> Any:
    return i64(ws.nodes[ix(node)].parent >> VIA_BITS)


@inline
def next_flood(routes: Routes, ws: Workspace) -> None:
    progress = routes.progress[0]
    if progress.floods == _MOST_TRAFFIC:
        clear_overlay(ws)
        progress.floods = 0
    progress.floods += 1


@inline
def _traffic(routes: Routes, ws: Workspace, node: int) -> Any:
    word = i64(ws.overlay[ix(node)])
    return word & _MOST_TRAFFIC if word >> TRAFFIC_BITS == routes.progress[0].floods else 0


@inline
def draft_cheapest(routes: Routes, ws: Workspace, node: int, count: int) -> int:
    """Add the way from a node to the hub to the first cells of `routes.draft`, and return how many there then are."""
    while _downhill(ws, node) != node and count < len(routes.draft):
        node = routes.draft[ix(count)] = _downhill(ws, node)
        count += 1
    return count


@subroutine
def draft_apart(routes: Routes, ws: Workspace, steps: Steps, node: int, parting: float) -> tuple[int, int]:
    """Draft a way toward the hub by the least used cells, until the rest of it costs no more than `parting`.

    Returns the number of cells, and the work.
    """
    whole = ws.nodes[ix(node)].g
    count, looks, slack = 0, 0, _MOST_LOSS * whole
    while _downhill(ws, node) != node and ws.nodes[ix(node)].g > parting and count < len(routes.draft):
        g, best, loss = ws.nodes[ix(node)].g, _downhill(ws, node), 0.0
        traffic = _traffic(routes, ws, best)
        least = _QUEUEING * traffic * steps.costs[ix(best)]
        is_looking = traffic > 0 and (traffic < _HEAVY or (count + traffic) % 8 == 0)
        looks += is_looking
        spare = slack - _MOST_LOSS * max(g - whole / 8, 0.0)  # So that the start of a route cannot use it all.
        for index in range(successors(steps, ws, node, NO_MOVE, 0, 0.0) if is_looking else 0):
            child = i64(ws.children[ix(index)].node)
            if is_reached(ws, child) and ws.nodes[ix(child)].g < g:
                extra = ws.children[ix(index)].g + ws.nodes[ix(child)].g - g
                score = extra + _QUEUEING * _traffic(routes, ws, child) * steps.costs[ix(child)]
                if score < least and extra <= spare:
                    best, least, loss = child, score, extra
        node, slack = best, slack - loss
        traffic = min(_traffic(routes, ws, node) + 1, _MOST_TRAFFIC)
        routes.draft[ix(count)], ws.overlay[ix(node)] = node, routes.progress[0].floods << TRAFFIC_BITS | traffic
        count += 1
    return count, count // 3 + _LOOK * looks
