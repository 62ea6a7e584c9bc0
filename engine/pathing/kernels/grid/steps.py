"""Steps between neighbouring cells, and links, as a source of successors."""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, implements, inline, ix, kernel
from ..runtime.intrinsics import lowest_bit, prefetch
from ..search.fringe import expand, offer, offer_successors
from ..search.plan import Plan
from ..search.sources import (
    beside,
    block,
    first_edge,
    look_ahead,
    place,
    prefetch_moves,
    quick_move,
    quick_moves,
    successors,
)
from ..search.workspace import (
    BLOCKED,
    BY_STOP,
    NO_MOVE,
    PARKED,
    SHUT,
    STOP,
    VIA_MASK,
    Workspace,
    add_flags,
    has_mask,
    head_of,
    is_blocked,
    is_masked,
    link_after,
    put_child,
    unlink,
)
from .lattice import (
    COMPASS,
    DX,
    DY,
    LINKED,
    NE,
    NW,
    PATTERN,
    PLAIN,
    RULED,
    SE,
    SEAM,
    SQUARE,
    STRAIGHTS,
    SW,
    E,
    Lattice,
    N,
    S,
    W,
    cell_of,
    directions,
    is_between_floors,
    node_at,
    wrapped,
)
from .rules import open_moves


class Steps(NamedTuple):
    """A grid's steps and links, as a source of successors."""

    lattice: Lattice
    costs: Any  # float64 for each cell, inf on walls
    even_cost: float  # What every open cell costs, or 0 if they differ
    around: Any  # uint16 for each cell: its open neighbours, and the flags in `lattice`
    follow: Any  # uint8 [via, pattern]: the moves worth making next. Row NO_MOVE has every legal move.
    diagonal: float  # The length of a diagonal step
    links: Any  # EDGE, sorted by tail
    backward: bool  # Search against the direction of travel, so that a step pays for the cell it leaves
    rules: Any  # RULE for each cell, or empty
    prices: Any  # float64 [head, direction], for the steps that have one
    ways: int  # The open ways round that a diagonal step needs
    untolled: Any  # A crowd puts tolls in its own `costs`. These are the map's, so that priced steps pay them too.
    extra: Any  # float64 for each cell, added to its cost in this query; or empty. Forward searches only.


@inline
def first_link(links: Any, node: int) -> int:
    """Where the links from a node begin."""
    return first_edge(links, node, 0)


@inline
def put_links(steps: Steps, ws: Workspace, count: int, node: int, g: float) -> int:
    for index in range(first_link(steps.links, node), len(steps.links)):
        link = steps.links[index]
        if link.tail != node:
            break
        head = i64(link.head)
        if steps.costs[ix(head)] < np.inf and not is_blocked(ws, head):
            x, y = cell_of(steps.lattice, head)
            count = put_child(ws, count, head, x, y, NO_MOVE, g + link.cost)
    return count


@inline
def _plain_moves(steps: Steps, around: int, via: int, flags: int) -> int:
    return i64(steps.follow[ix(via), ix(around & PATTERN & ~(flags & SHUT))])


@inline
def moves_from(steps: Steps, node: int, via: int, flags: int) -> int:
    """A bit for each direction in which to step from a cell.

    Pruning assumes the map's own ground round the cell, so it is relaxed where rules, extra costs or stops apply.
    """
    around = i64(steps.around[ix(node)])
    if around & RULED:
        return open_moves(steps.rules[ix(node)], i64(steps.backward), around & COMPASS & ~flags, steps.ways)
    if len(steps.extra) and steps.lattice.layout == SQUARE:
        around &= ~PLAIN
    return _plain_moves(steps, around, NO_MOVE if flags & BY_STOP else via, flags)


@inline
def _plain_cost(steps: Steps, node: int, child: int, d: int) -> float:
    cost = steps.even_cost if steps.even_cost else steps.costs[ix(node if steps.backward else child)]
    return cost * (steps.diagonal if d < E else 1.0)


@inline
def _extra_cost(steps: Steps, entered: int, d: int) -> float:
    return (steps.costs[ix(entered)] + steps.extra[ix(entered)]) * (steps.diagonal if d < E else 1.0)


@inline
def step_cost(steps: Steps, node: int, child: int, d: int) -> float:
    entered = ix(node if steps.backward else child)
    if len(steps.prices) and steps.rules[ix(node)].priced[ix(steps.backward)] >> d & 1:
        return steps.prices[entered, ix(d ^ 2 * steps.backward)] + (steps.costs[entered] - steps.untolled[entered])
    return _extra_cost(steps, child, d) if len(steps.extra) else _plain_cost(steps, node, child, d)


@inline
def _shut_by_mask(steps: Steps, ws: Workspace, node: int, x: int, y: int) -> int:
    """A bit for each open neighbour that the query's mask blocks."""
    lattice, neighbours, shut = steps.lattice, steps.around[ix(node)] & COMPASS if has_mask(ws) else 0, 0
    while neighbours:
        d = lowest_bit(neighbours)
        neighbours &= neighbours - 1
        child = wrapped(y + DY[ix(d)], lattice.height) * lattice.width + wrapped(x + DX[ix(d)], lattice.width)
        shut |= is_masked(ws, child) << d
    return shut


@implements(successors, Steps)
def _steps_from(source: Steps, ws: Workspace, node: int, via: int, flags: int, g: float) -> int:
    if flags & STOP:
        return 0
    lattice = source.lattice
    x, y = cell_of(lattice, node)
    moves, count = moves_from(source, node, via, flags | _shut_by_mask(source, ws, node, x, y)), 0
    while moves:
        d = lowest_bit(moves)
        moves &= moves - 1
        next_x, next_y = wrapped(x + DX[ix(d)], lattice.width), wrapped(y + DY[ix(d)], lattice.height)
        child = next_y * lattice.width + next_x
        count = put_child(ws, count, child, next_x, next_y, d, g + step_cost(source, node, child, d))
    if source.around[ix(node)] & LINKED:
        count = put_links(source, ws, count, node, g)
    return count


@implements(quick_moves, Steps)
def _ordinary_moves(source: Steps, node: int, via: int) -> int:
    around = i64(source.around[ix(node)])
    return -1 if around & (SEAM | LINKED | RULED) else _plain_moves(source, around, via, 0)


@implements(quick_move, Steps)
def _ordinary_move(source: Steps, node: int, via: int) -> tuple[int, float]:
    child = node + DY[ix(via)] * source.lattice.width + DX[ix(via)]
    return child, _plain_cost(source, node, child, via)


@implements(prefetch_moves, Steps)
def _fetch_cell(source: Steps, node: int) -> None:
    prefetch(source.around, node)
    prefetch(source.costs, node)


@implements(look_ahead, Steps)
def _fetch_rows(source: Steps, ws: Workspace, node: int, potentials: Any) -> None:
    above, below = node - source.lattice.width, node + source.lattice.width
    prefetch(source.around, node)
    prefetch(ws.nodes, above)
    prefetch(ws.nodes, below)
    if not source.even_cost:
        prefetch(source.costs, above)
        prefetch(source.costs, below)
    if len(potentials):
        prefetch(potentials, above)
        prefetch(potentials, below)
        prefetch(potentials, node - 1)
        prefetch(potentials, node + 1)


@implements(place, Steps)
def _place_cell(source: Steps, node: int) -> tuple[int, int]:
    return cell_of(source.lattice, node)


@implements(beside, Steps)
def _cell_beside(source: Steps, node: int, which: int) -> int:
    """One of a cell's neighbours on an empty map. The wall between two floors has none, so a zone ends there."""
    x, y = cell_of(source.lattice, node)
    if which == 8 or (which == 0 and is_between_floors(source.lattice, x, y)):
        return -2
    touching = STRAIGHTS if source.ways == 3 else directions(source.lattice, x, y)
    return node_at(source.lattice, x + DX[ix(which)], y + DY[ix(which)]) if touching >> which & 1 else -1


@implements(block, Steps)
def _block_cell(source: Steps, ws: Workspace, node: int) -> None:
    stops, node = node < 0, max(node, ~node)
    add_flags(ws, node, STOP | BY_STOP if stops else BLOCKED)
    x, y = cell_of(source.lattice, node)
    touching = directions(source.lattice, x, y)
    for d in range(8):
        neighbour = node_at(source.lattice, x + DX[d], y + DY[d])
        if touching >> d & 1 and neighbour >= 0:
            add_flags(ws, neighbour, BY_STOP if stops else 1 << (d ^ 2))


@inline
def _offer_step(steps: Steps, plan: Plan, ws: Workspace, origin: tuple[int, int, int, int, float], d: int) -> None:
    node, x, y, moves, g = origin
    if moves >> d & 1:
        child = node + DY[d] * steps.lattice.width + DX[d]
        offer(plan, ws, node, child, x + DX[d], y + DY[d], d, g + _plain_cost(steps, node, child, d))


@implements(expand, Steps)
def _expand_cell(source: Steps, plan: Plan, ws: Workspace, node: int, via: int, flags: int, g: float) -> None:
    """Offer the steps from an ordinary cell one by one: with its offsets known, each step takes a sixth less time."""
    around = i64(source.around[ix(node)])
    if around & (SEAM | LINKED | RULED) | flags & BY_STOP:
        offer_successors(source, plan, ws, node, via, flags, g)
        return
    x, y = cell_of(source.lattice, node)
    flags |= _shut_by_mask(source, ws, node, x, y)
    if len(source.extra):
        moves = moves_from(source, node, via, flags)
        while moves:
            d = lowest_bit(moves)
            moves &= moves - 1
            child = node + DY[ix(d)] * source.lattice.width + DX[ix(d)]
            offer(plan, ws, node, child, x + DX[ix(d)], y + DY[ix(d)], d, g + _extra_cost(source, child, d))
        return
    moves = _plain_moves(source, around, via, flags)
    origin = (node, x, y, moves, g)
    if moves & ~STRAIGHTS:
        _offer_step(source, plan, ws, origin, SE)
        _offer_step(source, plan, ws, origin, SW)
        _offer_step(source, plan, ws, origin, NW)
        _offer_step(source, plan, ws, origin, NE)
    _offer_step(source, plan, ws, origin, E)
    _offer_step(source, plan, ws, origin, S)
    _offer_step(source, plan, ws, origin, W)
    _offer_step(source, plan, ws, origin, N)


@kernel
def reopen(ws: Workspace, width: int, boxes: Any) -> bool:
    """Park every reached cell inside the (x0, y0, x1, y1) boxes, to be expanded in full. True if there was one."""
    any_reached = False
    for box in range(len(boxes)):
        for y in range(boxes[box, 1], boxes[box, 3]):
            for node in range(y * width + boxes[box, 0], y * width + boxes[box, 2]):
                record = ws.nodes[ix(node)]
                if record.marker == ws.run[0].generation:
                    record.parent = record.parent & ~VIA_MASK | NO_MOVE
                    unlink(ws.nodes, node)
                    link_after(ws.nodes, head_of(ws, PARKED), node)
                    any_reached = True
    return any_reached
