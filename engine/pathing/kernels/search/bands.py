"""The `later` lists of the banded fringe: one for each band of f, kept as in a hierarchical timing wheel.

The 256 lists of level 0 hold single bands near the present one. A list of level k holds 256**k bands, and is dealt out
to the levels below when its turn comes. So a step of any length costs the same to file, and an empty stretch of bands
is skipped with one look at a bitmap.
"""

from typing import NamedTuple

from ..runtime.compiler import i64, inline, ix
from ..runtime.intrinsics import highest_bit, lowest_bit
from .plan import Plan, f_of
from .workspace import Workspace, head_of, link_after, unlink

_LAST_BAND = 2.0**62


class Banded(NamedTuple):
    """The order of search in which the limit rises by one band of f, of this width, at a time."""

    width: float
    per_cost: float  # 1 / width


@inline
def now_of(ws: Workspace) -> int:
    """The head of the present band's list."""
    return head_of(ws, ws.run[0].band & 255)


@inline
def file_by_f(order: Banded, ws: Workspace, node: int, f: float, first: bool) -> None:
    """Put a node first or last on the list of its band, or on `now` if that band has passed."""
    run = ws.run[0]
    band = max(i64(min((f - run.origin) * order.per_cost, _LAST_BAND)), run.band)
    which = band & 255
    if band ^ run.band > 255:
        level = highest_bit(band ^ run.band) >> 3
        which = level << 8 | (band >> (level << 3) & 255)
    ws.occupied[ix(which >> 6)] |= 1 << (which & 63)
    head = head_of(ws, which)
    link_after(ws.nodes, head if first else ws.nodes[ix(head)].prev, node)


@inline
def redistribute(plan: Plan, ws: Workspace, head: int) -> None:
    """File every node of a list afresh."""
    while ws.nodes[ix(head)].next != head:
        node = i64(ws.nodes[ix(head)].next)
        unlink(ws.nodes, node)
        file_by_f(plan.order, ws, node, f_of(plan, ws, node), False)


@inline
def next_band(plan: Plan, ws: Workspace) -> bool:
    """With `now` empty, raise the limit to the next band that has entries. False if there is none."""
    run = ws.run[0]
    word = 0
    while word < len(ws.occupied):
        bits = ws.occupied[ix(word)]
        if bits == 0:
            word += 1
            continue
        which = word * 64 + lowest_bit(bits)
        head = head_of(ws, which)
        if ws.nodes[ix(head)].next != head:
            shift = which >> 8 << 3
            run.band = ((run.band >> shift & ~255) | (which & 255)) << shift
            if shift == 0:
                run.limit = run.origin + run.band * plan.order.width
                run.iterations += 1
                return True
        ws.occupied[ix(word)] = bits & (bits - 1)
        if ws.nodes[ix(head)].next != head:
            redistribute(plan, ws, head)
            word = 0
    return False
