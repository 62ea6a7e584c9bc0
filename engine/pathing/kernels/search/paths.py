"""Reading routes out of a search, and pricing them again."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from .sources import block, legs_of, place, successors
from .workspace import NO_MOVE, VIA_BITS, VIA_MASK, Workspace, flags_of, next_overlay


@inline
def _write_leg(out: Any, at: int, x: int, y: int, steps: int, dx: int, dy: int) -> None:
    assert out.shape[1] == 2  # Knowing this, the compiler turns the loop into vector code.
    for step in range(steps):
        out[ix(at + step), 0] = x + (step + 1) * dx
        out[ix(at + step), 1] = y + (step + 1) * dy


@inline
def _walk_back(source: Any, ws: Workspace, node: int, out: Any, end: int, writes: bool) -> int:
    """Count the cells from a node back to its start, and if asked write them so that they finish at row `end`."""
    at = end
    x, y = place(source, node)
    while True:
        link = i64(ws.nodes[ix(node)].parent)
        if link >> VIA_BITS == node:
            break
        node = link >> VIA_BITS
        from_x, from_y = place(source, node)
        first, dx, dy, second, then_dx, then_dy = legs_of(source, x - from_x, y - from_y, link & VIA_MASK)
        at -= first + second
        x, y = from_x, from_y
        if writes:
            _write_leg(out, at, x, y, first, dx, dy)
            _write_leg(out, at + first, x + first * dx, y + first * dy, second, then_dx, then_dy)
    if writes:
        out[ix(at - 1), 0], out[ix(at - 1), 1] = x, y
    return end - at + 1


@inline
def write_path(source: Any, ws: Workspace, node: int, out: Any, at: int) -> int:
    """Write the route to a node into `out` from row `at`, if it fits. Returns its length either way."""
    length = _walk_back(source, ws, node, out, 0, False)
    if at + length <= len(out):
        _walk_back(source, ws, node, out, at + length, True)
    return length


@inline
def overlay_blocked(source: Any, ws: Workspace, blocked: Any) -> None:
    next_overlay(ws)
    for node in blocked:
        block(source, ws, i64(node))


@kernel
def route_costs(source: Any, ws: Workspace, route: Any, blocked: Any, mask: int, totals: Any) -> None:
    """Put in `totals` the cost of walking a route up to each of its nodes; inf from the first impossible move."""
    ws.run[0].overlaid = False
    if len(blocked) or mask:
        overlay_blocked(source, ws, blocked)
        ws.run[0].mask, ws.run[0].unmasked = mask, route[0]
    totals[0] = 0.0
    for index in range(1, len(route)):
        node = i64(route[index - 1])
        totals[index] = np.inf
        for choice in range(successors(source, ws, node, NO_MOVE, flags_of(ws, node), totals[index - 1])):
            if ws.children[choice].node == route[index]:
                totals[index] = min(totals[index], ws.children[choice].g)


@kernel
def follow_parents(parents: Any, index: int, out: Any) -> int:
    """Write the indices from this one to one that is its own parent, as many as fit, and return their number."""
    count = 0
    while True:
        if count < len(out):
            out[count] = index
        count += 1
        if parents[ix(index)] == index:
            return count
        index = i64(parents[ix(index)])
