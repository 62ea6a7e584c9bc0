"""The arrays of a crowd. A unit is known here by its row in `units`, and a cell by its node number.

A unit's *home* is the cell that it has claimed to stop on. *Mates* are units with the same order. A *guard* is a unit
that nothing can push, because it holds or is stranded. A *chain* is a unit and those that it pushes, one behind
another. A unit is *late* in a tick if it is still in mid-step, or must wait for one that is.
"""

from typing import Any, NamedTuple

import numpy as np

from ..planning.arrays import NONE, ROUTE_FIELDS, Routes, ahead, restart, scrambled
from ..runtime.compiler import i64, inline, ix

# Besides the planner's states, a unit may be CROWDED out of its goal, and in need of a home nearby; or STUCK with no
# way to go.
CROWDED, STUCK = 2, 3

# A unit's record begins with that of its route. It claims a `home` only when it comes near its goal.
UNIT = np.dtype(
    [
        *ROUTE_FIELDS,
        ("held", "u1"),  # How long it has been held up. This falls again as it makes progress.
        ("is_late", "u1"),  # Within a tick: must any move that it chooses be put off?
        ("next", "i4"),  # Within a tick: where it will stand, or NONE while that is undecided.
        ("busy", "f8"),  # Ticks from the end of this one until its last step is complete.
        ("speed", "f8"),
        ("spared", "u4"),  # The last chain of pushes that had one of its followers in it
        ("height_lag", "f4"),  # How far above its cell it is drawn at the start of this tick
        ("lag", "f4", (2,)),  # Where it is drawn at the end of this tick, relative to its cell
        ("lag_before", "f4", (2,)),  # Where it is drawn at the start of this tick, relative to its cell
        ("waited", "i4"),  # Ticks since its last *turn*: a step, or as long as a step spent standing.
        ("leader", "i4"),  # The unit that it follows, or NONE.
        ("stalled", "u1"),  # Like `held`, but only since it last looked for a detour.
        ("holds", "u1"),  # Has it been told to stand fast?
        ("queued", "u2"),  # One more than the turns for which it has queued; 0 if it is not waiting.
        ("world", "u2"),  # Its place in `live_maps`
        ("is_stranded", "u1"),  # Has it no move at all, in a crowd whose other worlds may lead through its cell?
        ("id", "i8"),
    ],
    align=True,
)

# A cell's `occupant` stands on it, its `taker` will after this tick, and its `owner` has it for a home. Within a tick,
# `wish` saves reading the occupant's record. It is the next cell of the occupant's route, or NONE; or else it says that
# the occupant has DECIDED, has had its move PUT_OFF, or is LATE.
RESERVATION = np.dtype([("occupant", "i4"), ("taker", "i4"), ("owner", "i4"), ("wish", "i4")])
DECIDED, PUT_OFF, LATE = -2, -3, -4

MOST_EXITS = 12  # Eight steps and a few links.

# One unit in a chain of pushes. `count` is NONE until its options have been ranked.
FRAME = np.dtype(
    [
        *((field, "i4") for field in ("unit", "partner", "tried", "count")),
        ("late", "i4"),  # Apart from the chain, this column lists the units whose moves are to be put off.
        ("options", "i4", MOST_EXITS),
    ],
    align=True,
)

COUNTERS = np.dtype(
    [
        ("seed", "i8"),
        ("chain", "i8"),  # Counts the chains of pushes, from 1 to LAST_CHAIN and round again.
        ("sparing", "i8"),  # The last chain that had a follower in it
        ("most_wait", "f8"),  # The most ticks for which the present chain will wait for a unit to complete its step
        ("late", "i8"),  # The length of the list in `frames`
        ("slowest", "f8"),  # Within a tick: the least speed, taking that of a unit that holds for 0
        ("credit", "i8"),  # Work that detours may spend. The last one may overdraw it.
        ("vacated", "i8"),  # Has a home been given up since the last survey?
    ]
)

LAST_CHAIN = 2**32 - 1
LONGEST_TURN = 1 << 30
# The `queued` of a unit that has no way through, and that of one that will wait no longer
BARRED, QUEUED_TOO_LONG = 0xFFFE, 0xFFFF
DETOUR_AFTER = 8  # The `stalled` at which a unit looks for a detour.


class CrowdArrays(NamedTuple):
    """All the state of a crowd that its kernels read and write."""

    units: Any  # UNIT for each unit, by world and then by ascending id
    routes: Routes  # Those of one world, whose records are a run of `units`. All worlds have the same pool and tick.
    live_maps: Any  # int64 for each world; see `worlds.py`
    order: Any  # int32 rows of `units`, highest priority first
    reservations: Any  # RESERVATION for each cell
    counters: Any  # One COUNTERS
    frames: Any  # Scratch: a FRAME for each unit
    untolled: Any  # Scratch: float64 for each unit
    exits: Any  # Scratch: int32 (MOST_EXITS,)
    scores: Any  # Scratch: float64 (2 * MOST_EXITS,)


@inline
def now(arrays: CrowdArrays) -> int:
    return arrays.routes.progress[0].tick


@inline
def is_movable(arrays: CrowdArrays, unit: Any) -> bool:
    """Can the present chain still decide where this unit goes?"""
    return unit.next == NONE and (not unit.is_late or unit.busy < arrays.counters[0].most_wait)


@inline
def is_queuing(unit: Any) -> bool:
    return 0 < unit.queued < QUEUED_TOO_LONG


@inline
def stands_fast(unit: Any) -> bool:
    return unit.holds | unit.is_stranded != 0


@inline
def is_guarded(arrays: CrowdArrays, cell: int) -> bool:
    """Does a guard stand on this cell? Its toll is so high that a search comes to it only as a last resort."""
    occupant = arrays.reservations[ix(cell)].occupant
    return occupant != NONE and stands_fast(arrays.units[ix(occupant)])


@inline
def is_lost_to(arrays: CrowdArrays, unit: Any, cell: int) -> bool:
    """Is a unit of another world stranded on this cell? It need not own the cell, but no other can have it."""
    if len(arrays.live_maps) == 1 or arrays.reservations[ix(cell)].occupant == NONE:
        return False
    occupant = arrays.units[ix(arrays.reservations[ix(cell)].occupant)]
    return occupant.is_stranded != 0 and occupant.world != unit.world


@inline
def note_wish(arrays: CrowdArrays, unit: Any) -> None:
    """Copy a unit's next cell to its cell's `wish`. Call this whenever its route changes at the start of a tick."""
    arrays.reservations[ix(unit.cell)].wish = LATE if unit.is_late else ahead(arrays.routes, unit, 1)


@inline
def wish_of(arrays: CrowdArrays, unit: Any) -> Any:
    """The next cell of a unit's route, or NONE. It is valid only within a tick."""
    wish = i64(arrays.reservations[ix(unit.cell)].wish)
    return wish if wish >= NONE else ahead(arrays.routes, unit, 1)


@inline
def chance(arrays: CrowdArrays, unit: Any, salt: int) -> float:
    """A repeatable random number from 0 to 1, which stays the same until the unit's next turn."""
    return scrambled(arrays.counters[0].seed, now(arrays) - unit.waited, unit.cell, salt)


@inline
def start_afresh(arrays: CrowdArrays, unit: Any) -> None:
    unit.held = unit.stalled = unit.queued = 0
    restart(arrays.routes, unit)
