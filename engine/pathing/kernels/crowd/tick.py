"""One tick, by priority inheritance with backtracking (PIBT: Okumura, Machida, Défago and Tamura, 2019).

Units choose their next cells in order of priority. One that chooses the cell of an undecided unit pushes it: that unit
chooses next, and must leave. If it cannot, it stays, and the pusher tries its next choice. Each unit is decided once,
so a tick takes time in proportion to their number. The chain of pushes is an explicit stack of frames.

Slow units are seldom all free in one tick, so a unit that is held up may push those in mid-step too. Their moves, and
the moves that depend on those, are put off. Chance keeps to the same choices until then, so the chain forms again.
"""

from typing import Any

import numpy as np

from ..grid.steps import Steps
from ..planning.arrays import FOLLOWING, NONE, UNREACHABLE, WAITING, ahead, ask_for_route, doubt, end_of
from ..planning.ground import fetch_around, is_move, move_cost, row_width, step_taken
from ..planning.routes import LOOKAHEAD
from ..planning.zones import is_in_zone
from ..runtime.compiler import i64, inline, ix, kernel
from ..runtime.intrinsics import prefetch
from .arrays import (
    CROWDED,
    DECIDED,
    LAST_CHAIN,
    LATE,
    LONGEST_TURN,
    PUT_OFF,
    QUEUED_TOO_LONG,
    STUCK,
    CrowdArrays,
    is_movable,
    is_queuing,
    note_wish,
    stands_fast,
    wish_of,
)
from .choices import follow, interference, is_available, rank_options
from .corridors import swap_partner
from .homes import seek_home, settle_here, trade_homes
from .lanes import must_queue
from .stalls import MOST_HELD, breaks_rule, has_stood_a_turn, most_wait_of, note_progress, wants_detour
from .survey import rule_out
from .worlds import steps_of

ALL_BUT = 1e-9  # Of a tick: what rounding may leave of a step that is over.
_MOST_SLOWDOWN = 4  # A follower's step may take so many times as long as it needs to.
_REACTION = 2  # Ticks from the end of a leader's step until its follower can answer the next
_YIELDING = 0.1  # The odds that a unit that has long been held up gives up its priority.
_CREDIT, _MOST_CREDIT = 5000, 20_000  # Expansions for detours in each tick, and one more for every two units up to this
_AHEAD = 8  # Units between the start of a fetch and its use.


@inline
def _fetch_route(arrays: CrowdArrays, unit: Any, depth: int, is_wanted: bool) -> None:
    """Start to load a cell of a route. A large crowd is scattered over more memory than a cache holds."""
    prefetch(arrays.routes.pool, (unit.base + unit.left - depth) * is_wanted)


@inline
def _fetch_choices(arrays: CrowdArrays, like: Steps, soon: Any, later: Any) -> None:
    """Start to load the cells round one unit, and what another will need if its next cell is taken."""
    steps, later_steps = steps_of(arrays, like, soon), steps_of(arrays, like, later)
    own = soon.cell * ((soon.is_late == 0) | (soon.held > 0))
    wish = i64(arrays.reservations[ix(own)].wish)
    rival = i64(arrays.reservations[ix(wish if wish >= 0 else own)].occupant)
    is_hindered = (own > 0) & (rival != NONE) & ((wish >= 0) | (wish == LATE))
    for side in range(-1, 2):
        cell = (later.cell + side * row_width(steps)) * ((later.is_late == 0) | (later.held > 0))
        prefetch(arrays.reservations, cell - 1)
        prefetch(arrays.reservations, cell + 1)
        fetch_around(later_steps, cell)
        prefetch(steps.costs, (soon.cell + side * row_width(steps)) * (is_hindered & (steps.even_cost == 0)))
    prefetch(arrays.units, rival * is_hindered)
    _fetch_route(arrays, soon, 1, is_hindered)
    _fetch_route(arrays, soon, LOOKAHEAD, is_hindered)


@inline
def _get_ready(arrays: CrowdArrays, like: Steps, row: int) -> None:
    unit = arrays.units[ix(row)]
    # A unit may begin a step in the tick in which it completes the last, so no fraction of a tick is lost.
    unit.is_late = unit.busy > 1 - ALL_BUT
    unit.next = NONE
    if unit.state == UNREACHABLE:
        rule_out(arrays, unit)
    if unit.home != NONE:
        if unit.held == MOST_HELD:
            settle_here(arrays, row)
        trade_homes(arrays, like, row)
    elif unit.state <= WAITING:
        seek_home(arrays, steps_of(arrays, like, unit), row)
    note_wish(arrays, unit)
    arrays.counters[0].slowest = min(arrays.counters[0].slowest, unit.speed * (not stands_fast(unit)))
    if stands_fast(unit):
        unit.next, arrays.reservations[ix(unit.cell)].taker = unit.cell, row


@inline
def _take(arrays: CrowdArrays, row: int, cell: int) -> None:
    unit = arrays.units[ix(row)]
    if unit.is_late and unit.next == NONE:
        _list_as_late(arrays, row)
    unit.next, arrays.reservations[ix(cell)].taker = cell, row
    arrays.reservations[ix(unit.cell)].wish = PUT_OFF if unit.is_late else DECIDED


@inline
def _list_as_late(arrays: CrowdArrays, row: int) -> None:
    counters = arrays.counters[0]
    arrays.frames[ix(counters.late)].late, arrays.units[ix(row)].is_late = row, True
    arrays.reservations[ix(arrays.units[ix(row)].cell)].wish = PUT_OFF
    counters.late += 1


@inline
def _put_off_the_late(arrays: CrowdArrays) -> None:
    """Cancel the moves of units in mid-step, and of each unit that was to take the cell of one that stays."""
    counters = arrays.counters[0]
    for index in range(counters.late):
        row = i64(arrays.frames[index].late)
        while row != NONE and arrays.units[ix(row)].next != arrays.units[ix(row)].cell:
            unit = arrays.units[ix(row)]
            arrays.reservations[ix(unit.next)].taker, unit.next, unit.is_late = NONE, unit.cell, True
            row = i64(arrays.reservations[ix(unit.cell)].taker)
    counters.late = 0


@inline
def _next_option(arrays: CrowdArrays, like: Steps, depth: int) -> Any:
    """The best cell that the unit of a frame has not yet tried, or else its own."""
    frame = arrays.frames[ix(depth)]
    unit = arrays.units[ix(frame.unit)]
    cell, wanted, steps = i64(unit.cell), wish_of(arrays, unit), steps_of(arrays, like, unit)
    if frame.count == NONE:
        # Most units simply take the next cell of their route, and never rank the others.
        if frame.tried == 0 and frame.partner == NONE and wanted != NONE and not is_queuing(unit):
            frame.tried = 1
            if is_available(arrays, steps, cell, wanted) and interference(arrays, cell, wanted) < 0.5:
                return wanted
        rank_options(arrays, steps, frame, i64(arrays.frames[ix(depth - 1)].unit) if depth else NONE)
    while frame.tried < frame.count:
        option = i64(frame.options[ix(frame.tried)])
        frame.tried += 1
        if is_available(arrays, steps, cell, option):
            return option
    return cell


@inline
def _draw_partners(arrays: CrowdArrays, like: Steps, depth: int) -> None:
    """Move the swap partner of each unit in a chain that has backed away into the cell that the unit left."""
    for index in range(depth + 1):
        frame = arrays.frames[index]
        if frame.partner != NONE:
            partner, cell = arrays.units[ix(frame.partner)], i64(arrays.units[ix(frame.unit)].cell)
            steps = steps_of(arrays, like, partner)
            can_come = is_movable(arrays, partner) and is_move(steps, i64(partner.cell), cell)
            if can_come and is_available(arrays, steps, i64(partner.cell), cell):
                _take(arrays, frame.partner, cell)
                if partner.is_late and not arrays.units[ix(frame.unit)].is_late:
                    _list_as_late(arrays, frame.unit)


@inline
def _decide(arrays: CrowdArrays, like: Steps, row: int) -> None:
    """Choose the next cell of a unit, and of all those that it pushes."""
    depth, newcomer = -1, row
    arrays.counters[0].chain = arrays.counters[0].chain % LAST_CHAIN + 1
    arrays.counters[0].most_wait = most_wait_of(steps_of(arrays, like, arrays.units[ix(row)]), arrays.units[ix(row)])
    while newcomer != NONE or depth >= 0:
        if newcomer != NONE:
            depth += 1
            frame = arrays.frames[ix(depth)]
            frame.unit, frame.tried, frame.count = newcomer, 0, NONE
            unit, frame.partner = arrays.units[ix(newcomer)], NONE
            steps = steps_of(arrays, like, unit)
            _fetch_route(arrays, unit, 1, depth > 0)
            if unit.left and not is_move(steps, i64(unit.cell), wish_of(arrays, unit)):  # A new edit
                frame.count = 0
                doubt(arrays.routes, unit)
            elif not (unit.left and must_queue(arrays, steps, unit)):
                frame.partner = swap_partner(arrays, steps, unit)
            elif not depth:
                return  # It stays undecided, so that those that leave the lane can push it aside.
            if unit.leader != NONE:
                arrays.units[ix(unit.leader)].spared = arrays.counters[0].sparing = arrays.counters[0].chain
        row, cell = i64(arrays.frames[ix(depth)].unit), _next_option(arrays, like, depth)
        _take(arrays, row, cell)
        newcomer = i64(arrays.reservations[ix(cell)].occupant)
        if newcomer == row:
            depth, newcomer = depth - 1, NONE
        elif newcomer == NONE or PUT_OFF <= arrays.reservations[ix(cell)].wish <= DECIDED:
            _draw_partners(arrays, like, depth)
            return


@inline
def _move(arrays: CrowdArrays, steps: Steps, row: int) -> None:
    unit = arrays.units[ix(row)]
    cell, to = i64(unit.cell), i64(unit.next)
    follow(arrays, steps, unit, to)
    ticks = max(move_cost(steps, cell, to) / unit.speed, 1.0)
    if unit.leader != NONE and to == unit.home and arrays.units[ix(unit.leader)].busy:  # It keeps its leader's pace.
        ticks = max(ticks, min(arrays.units[ix(unit.leader)].busy + _REACTION, _MOST_SLOWDOWN * ticks))
    unit.busy += ticks
    dx, dy, rise = step_taken(steps, cell, to)
    if dx or dy:
        unit.lag[0], unit.lag[1], unit.height_lag = unit.lag[0] - dx, unit.lag[1] - dy, unit.height_lag - rise
    else:
        unit.lag[0] = unit.lag[1] = unit.height_lag = 0  # A link is taken in one bound.
    if arrays.reservations[ix(cell)].occupant == row:
        arrays.reservations[ix(cell)].occupant = NONE
    arrays.reservations[ix(to)].occupant, unit.cell = row, to


@inline
def _ends_well(arrays: CrowdArrays, steps: Steps, unit: Any) -> bool:
    end = end_of(arrays.routes, unit)
    return is_in_zone(steps, unit, end) if unit.home == NONE else end == unit.home


@inline
def _carry_out(arrays: CrowdArrays, like: Steps, row: int) -> None:
    unit = arrays.units[ix(row)]
    steps = steps_of(arrays, like, unit)
    unit.waited = min(unit.waited + 1, LONGEST_TURN)
    if unit.height_lag:
        unit.height_lag *= unit.busy / (unit.busy + 1)
    is_turn = unit.next != NONE and unit.next != unit.cell
    is_turn = is_turn or (unit.busy <= 1 - ALL_BUT and has_stood_a_turn(steps, unit))
    if unit.next != NONE:
        arrays.reservations[ix(unit.next)].taker = NONE
        if unit.next != unit.cell:
            _move(arrays, steps, row)
    if is_turn:
        note_progress(arrays, steps, unit)
        unit.waited = 0
    share = 1 - 1 / unit.busy if unit.busy > 1 + ALL_BUT else 0.0
    unit.busy = unit.busy - 1 if share else 0.0
    for axis in range(2):
        unit.lag_before[axis] = unit.lag[axis]
        unit.lag[axis] *= share
    if unit.state == FOLLOWING and unit.left < LOOKAHEAD:
        if unit.cell == unit.home:
            unit.left = unit.strayed = 0
        elif not _ends_well(arrays, steps, unit):
            ask_for_route(arrays.routes, unit)
    unit.queued *= unit.left > 0
    unit.doubts &= unit.left > 0 and unit.state == FOLLOWING
    unit.is_loose &= unit.left > 0 and unit.state == FOLLOWING
    if unit.home == NONE and unit.state <= WAITING and (unit.cell == unit.goal or (unit.within and not unit.left)):
        seek_home(arrays, steps, row)


@inline
def _set_priorities(arrays: CrowdArrays) -> None:
    """Move the units that stand to the end of the order, so the one longest on its way comes first.

    Only those that have queued too long go before it.
    """
    active = settled = urgent = 0
    for row in arrays.order:
        unit = arrays.units[ix(row)]
        if (
            unit.cell == unit.home
            or unit.state == STUCK
            or is_queuing(unit)
            or (not unit.waited and breaks_rule(arrays, unit, _YIELDING, 2))
        ):
            arrays.frames[ix(settled)].unit = row
            settled += 1
        elif unit.queued == QUEUED_TOO_LONG:
            arrays.frames[ix(urgent)].partner = row
            urgent += 1
        else:
            arrays.order[ix(active)] = row
            active += 1
    for index in range(active + urgent - 1 if urgent else -1, -1, -1):
        arrays.order[ix(index)] = arrays.order[ix(index - urgent)] if index >= urgent else arrays.frames[index].partner
    for index in range(settled):
        arrays.order[ix(urgent + active + index)] = arrays.frames[index].unit


@inline
def _may_start(arrays: CrowdArrays, like: Steps, unit: Any) -> bool:
    """Is a unit free to step, or held up for so long that it pushes while its own last step is still going on?"""
    return not unit.is_late or unit.busy < most_wait_of(steps_of(arrays, like, unit), unit)


@inline
def _fetch_move(arrays: CrowdArrays, like: Steps, unit: Any) -> None:
    """Start to load what carrying out a unit's move will need."""
    steps = steps_of(arrays, like, unit)
    _fetch_route(arrays, unit, 1, unit.next != NONE)
    for cell in (unit.cell * (unit.next != NONE), i64(unit.next)):
        prefetch(arrays.reservations, cell)
        fetch_around(steps, cell)
        prefetch(steps.costs, 0 if steps.even_cost else cell)


@kernel
def tick(arrays: CrowdArrays, like: Steps) -> tuple[bool, bool]:
    """Move every unit that can and should move. Returns whether any then needs the planner, and any a detour."""
    units, order, counters, last = arrays.units, arrays.order, arrays.counters[0], len(arrays.units) - 1
    counters.slowest = np.inf
    for row in range(len(units)):
        soon = units[min(row + _AHEAD, last)]
        _fetch_route(arrays, units[min(row + 2 * _AHEAD, last)], 1, True)
        prefetch(arrays.reservations, ahead(arrays.routes, soon, 1))
        prefetch(arrays.reservations, i64(soon.cell))
        _get_ready(arrays, like, row)
    _set_priorities(arrays)
    for place in range(len(order)):
        prefetch(units, i64(order[ix(min(place + 3 * _AHEAD, last))]))
        soon, later = order[ix(min(place + _AHEAD, last))], order[ix(min(place + 2 * _AHEAD, last))]
        _fetch_choices(arrays, like, units[ix(soon)], units[ix(later)])
        unit = units[ix(order[place])]
        if unit.next == NONE and unit.left and _may_start(arrays, like, unit):
            _decide(arrays, like, i64(order[place]))
    _put_off_the_late(arrays)
    needs = is_jammed = False
    for row in range(len(units)):
        _fetch_move(arrays, like, units[min(row + _AHEAD, last)])
        _carry_out(arrays, like, row)
        unit = units[row]
        needs |= (unit.state == WAITING) | (unit.state == CROWDED) | (unit.doubts | unit.is_loose != 0)
        needs, is_jammed = needs | (unit.leader != NONE), is_jammed | wants_detour(unit)
    allowance = _CREDIT + min(len(units) // 2, _MOST_CREDIT)
    counters.credit = min(counters.credit + allowance, allowance)
    arrays.routes.progress[0].tick += 1
    return needs or counters.vacated != 0, is_jammed and counters.credit > 0
