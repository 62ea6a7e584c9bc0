"""The swap rule, by which two units pass each other at the end of a corridor, after Okumura's LaCAM* (2023).

Pushing a unit down a corridor achieves nothing if it must come back past the pusher. The pusher then backs out to the
last junction instead, drawing the other after it, and there the two change places.
"""

from typing import Any

import numpy as np

from ..grid.lattice import LINKED
from ..grid.steps import Steps
from ..planning.arrays import NONE, ahead
from ..planning.ground import around_of, is_move, legal_moves, list_exits
from ..runtime.compiler import i64, inline, ix
from .arrays import CrowdArrays, is_movable, wish_of
from .stalls import breaks_rule
from .worlds import steps_of

LONGEST_CORRIDOR = 256  # A corridor that goes on for longer is taken to open out.
_JUNCTION = -2
_IGNORING = 0.5  # The odds that a unit that has long been held up ignores the swap rule.
_BITS = np.array([moves.bit_count() for moves in range(256)], np.uint8)


@inline
def is_lane(steps: Steps, node: int) -> bool:
    return _BITS[ix(legal_moves(steps, node))] + (around_of(steps, node) & LINKED != 0) <= 2


@inline
def is_narrow(steps: Steps, node: int) -> bool:
    return _BITS[ix(legal_moves(steps, node))] <= 3


@inline
def _is_filled_bay(arrays: CrowdArrays, steps: Steps, node: int) -> bool:
    reservation = arrays.reservations[ix(node)]
    return (
        _BITS[ix(legal_moves(steps, node))] == 1
        and reservation.occupant != NONE
        and reservation.occupant == reservation.owner
    )


@inline
def _way_on(arrays: CrowdArrays, steps: Steps, behind: int, node: int) -> int:
    """The only way on from a cell; NONE at a dead end, and _JUNCTION where there is a choice."""
    found = NONE
    for index in range(list_exits(steps, node, arrays.exits)):
        onward = i64(arrays.exits[index])
        if onward != behind and onward != found and not _is_filled_bay(arrays, steps, onward):
            if found != NONE:
                return _JUNCTION
            found = onward
    return found


@inline
def _must_pass(arrays: CrowdArrays, steps: Steps, rear: Any, front: Any, lead: int, behind: int, node: int) -> bool:
    """With `rear` on `behind` and `front` on `node`, would pushing leave `front` on the wrong side?

    `lead` is how many steps of their routes it takes them to get there. `steps` are those of `front`.
    """
    goes_along = True  # Has the route of `front` led the same way so far?
    for depth in range(lead + 1, lead + LONGEST_CORRIDOR):
        if ahead(arrays.routes, rear, depth) != node:
            return depth > rear.left and not goes_along
        onward = _way_on(arrays, steps, behind, node)
        if onward == _JUNCTION:
            break
        if onward == NONE:
            return not goes_along or ahead(arrays.routes, front, depth) == behind or depth > front.left
        goes_along &= ahead(arrays.routes, front, depth) == onward
        behind, node = node, onward
    return False


@inline
def _can_back_out(arrays: CrowdArrays, steps: Steps, behind: int, node: int) -> bool:
    start = behind
    for _ in range(LONGEST_CORRIDOR):
        behind, node = node, _way_on(arrays, steps, behind, node)
        if node < 0 or node == start:
            return node == _JUNCTION
    return True


@inline
def is_shut_in(arrays: CrowdArrays, steps: Steps, one: int, other: int) -> bool:
    """Are two neighbours in a lane that has a dead end each way?"""
    for behind, node in ((one, other), (other, one)):
        for _ in range(LONGEST_CORRIDOR):
            if node >= 0 and is_lane(steps, node):
                behind, node = node, _way_on(arrays, steps, behind, node)
            else:
                break
        if node != NONE:
            return False
    return True


@inline
def _ways_from(arrays: CrowdArrays, steps: Steps, unit: Any, wanted: int) -> Any:
    """The steps by which to judge whether the cell that a unit wants is in a corridor.

    They are the occupant's steps, provided that the occupant could be drawn after this unit. A door that opens for this
    unit may shut the occupant in.
    """
    if len(arrays.live_maps) > 1 and arrays.reservations[ix(wanted)].occupant != NONE:
        ways = steps_of(arrays, steps, arrays.units[ix(arrays.reservations[ix(wanted)].occupant)])
        if is_move(ways, wanted, i64(unit.cell)):
            return ways
    return steps


@inline
def swap_partner(arrays: CrowdArrays, steps: Steps, unit: Any) -> Any:
    """The unit that this one should back away from and draw after it, or NONE."""
    cell, wanted = i64(unit.cell), wish_of(arrays, unit)
    if wanted == NONE:
        return NONE
    ways = _ways_from(arrays, steps, unit, wanted)
    if not is_narrow(ways, wanted) or breaks_rule(arrays, unit, _IGNORING, 1):
        return NONE
    if _way_on(arrays, ways, cell, wanted) == _JUNCTION:
        return NONE
    partner = i64(arrays.reservations[ix(wanted)].occupant)
    if partner != NONE:
        other = arrays.units[ix(partner)]
        if not is_movable(arrays, other) or not _must_pass(arrays, ways, unit, other, 0, cell, wanted):
            partner = i64(NONE)
    index = 0
    # A follower that has farther to go in the corridor must enter it first.
    while partner == NONE and index < list_exits(steps, cell, arrays.exits):
        follower = i64(arrays.reservations[ix(arrays.exits[index])].occupant)
        index += 1
        if follower != NONE:
            other = arrays.units[ix(follower)]
            follows = wish_of(arrays, other) == cell and ahead(arrays.routes, other, 2) == wanted
            if follows and _must_pass(arrays, steps, other, unit, 1, cell, wanted):
                partner = follower
    return partner if partner != NONE and _can_back_out(arrays, steps, wanted, cell) else NONE
