"""The arrays of a crowd. A unit is known here by its row in `units`, and a cell by its node number."""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix

NONE = -1
UNMEASURED = 2**31 - 1
UNGUIDED, GUIDED, BEYOND_GUIDING = -1, -2, -3

# A unit is FOLLOWING its route, which may be empty; WAITING for one, while it walks a makeshift;
# CROWDED out of its goal, and in need of a home nearby; or STUCK with no way to go.
FOLLOWING, WAITING, CROWDED, STUCK = range(4)

# What a unit reads of its neighbours comes first, in one cache line.
UNIT = np.dtype(
    [
        ("cell", "i4"),
        ("next", "i4"),  # Within a tick: where it will stand, or NONE while that is undecided.
        ("base", "i8"),  # Its route is the stack `pool[base : base + left]`, with the next cell on top.
        ("left", "i4"),
        ("state", "u1"),
        ("held", "u1"),  # Rises while it gets nowhere, and falls while it does.
        ("stalled", "u1"),  # The same, but only since it last looked for a detour.
        ("is_late", "u1"),  # Within a tick: must any move that it chooses be put off?
        ("busy", "f8"),  # Ticks from the end of this one until its last step is complete.
        ("speed", "f8"),
        ("spared", "i8"),  # The last chain of pushes that had one of its followers in it
        ("goal", "i4"),  # Where it was sent.
        ("home", "i4"),  # The cell that it has claimed to stop on, or NONE. It claims one only when it comes near.
        ("room", "i4"),  # How high its route may grow.
        ("lag", "f4", (2,)),  # Where it is drawn at the end of this tick, relative to its cell,
        ("lag_before", "f4", (2,)),  # and at the start.
        ("ordered", "u1"),  # Has it ever been sent anywhere?
        ("doubts", "u1"),  # Would it like a new route, although it has one?
        ("strayed", "u1"),  # Steps off its route that could only be mended by going back.
        ("best", "i4"),  # The least that `left` has been on this route.
        ("holds", "u1"),  # Has it been told to stand fast?
        ("is_loose", "u1"),  # Has its goal moved since the end of its route was drawn?
        ("waited", "i4"),  # Ticks since its last *turn*: a step, or as long as a step spent standing.
        ("within", "i4"),  # Any cell this many steps from its goal will do. Those cells are its *zone*.
        ("leader", "i4"),  # The unit that it follows, or NONE.
        ("anchor", "i4"),  # The target for which its route was searched; or else UNGUIDED, GUIDED or BEYOND_GUIDING.
        ("capacity", "i4"),  # How much of the pool is its own. Unlike `room`, this is not saved and decides nothing.
        ("asked", "i8"),  # The tick since which it has wanted a route.
        ("id", "i8"),
    ],
    align=True,
)

# Who stands on a cell, who will after this tick, and whose home it is.
RESERVATION = np.dtype([("occupant", "i4"), ("taker", "i4"), ("owner", "i4")])

MOST_EXITS = 12  # Eight steps and a few links.

# One unit in a chain of pushes. `count` is NONE until its options have been ranked.
FRAME = np.dtype(
    [
        *((field, "i4") for field in ("unit", "partner", "tried", "count")),
        ("late", "i4"),  # Not by depth: a list of the units whose moves are to be put off
        ("options", "i4", MOST_EXITS),
        ("cost", "f8"),  # By row, not by depth: what a cell that has a toll costs without it
    ],
    align=True,
)

# The search that the planner has under way
NO_JOB, AIMED, FLOOD = range(3)
MOST_AIMS = 6

CLOCK = np.dtype(
    [
        ("tick", "i8"),
        ("seed", "i8"),
        ("chain", "i8"),  # Counts the chains of pushes.
        ("patience", "f8"),  # The most ticks for which the present chain will wait for a unit to complete its step
        ("late", "i8"),  # The length of the list in `frames`
        ("used", "i8"),  # How much of the pool has been given out.
        ("credit", "i8"),  # Work that detours may spend. The last one may overdraw it.
        ("mending", "i8"),  # The same for mending the ends of routes, as it stood at the tick `mended_at`.
        ("mended_at", "i8"),
        ("vacated", "i8"),  # Has a home been given up since the last survey?
        ("next_search", "i8"),  # The rows at which three rounds of the units go on
        ("next_guide", "i8"),
        ("next_review", "i8"),
        ("uncounted", "i8"),  # The work of searching since the planner last looked for a group
        ("job", "i8"),
        ("client", "i8"),  # The row for which the job was begun, or NONE if that unit has gone
        ("began", "i8"),  # It serves those that asked before this tick.
        ("hub", "i8"),  # The goal from which it searches backward,
        ("within", "i8"),  # and the zone round that.
        ("aim_count", "i8"),  # The cells at which it has been aimed, one after another
        ("aims", "i8", (MOST_AIMS,)),
        ("is_over", "i8"),  # Has it run to its end?
        ("edits", "i8"),  # How many cells were edited the last time that any were
        ("floods", "i8"),  # Stamps the counts of traffic.
    ]
)

SLACK = 32  # The room for detours on top of a route.
LONGEST_LINE = 256
MOST_WITHIN = 1 << 16  # No two cells are farther apart.
LONGEST_DRAFT = 1 << 15  # A longer route is planned in instalments.
LONGEST_TURN = 1 << 30
DETOUR_AFTER = 8  # The `stalled` at which a unit looks for a detour.


class CrowdArrays(NamedTuple):
    units: Any  # UNIT for each unit, by ascending id
    order: Any  # int32 rows of `units`, highest priority first
    reservations: Any  # RESERVATION for each cell; empty for scouts, which share cells and claim no homes
    pool: Any  # int32 cells of all the routes
    clock: Any  # One CLOCK
    frames: Any  # Scratch: a FRAME for each unit
    exits: Any  # Scratch: int32 (MOST_EXITS,)
    scores: Any  # Scratch: float64 (MOST_EXITS,)
    line: Any  # Scratch: int32 (LONGEST_LINE,)
    draft: Any  # Scratch: int32 (LONGEST_DRAFT,), for cells that are to become part of a route
    out: Any  # Scratch: int32 (LONGEST_DRAFT, 2), for the path of a search


@inline
def target_of(unit: Any) -> Any:
    return i64(unit.home if unit.home != NONE else unit.goal)


@inline
def ahead(arrays: CrowdArrays, unit: Any, steps: int) -> Any:
    """The cell that a unit's route leads to in one step or more, or NONE past its end."""
    return i64(arrays.pool[ix(unit.base + unit.left - steps)]) if steps <= unit.left else i64(NONE)


@inline
def is_movable(arrays: CrowdArrays, unit: Any) -> bool:
    """Can the present chain still decide where this unit goes?"""
    return unit.next == NONE and (not unit.is_late or unit.busy < arrays.clock[0].patience)


@inline
def ask_for_route(arrays: CrowdArrays, unit: Any) -> None:
    if unit.state == FOLLOWING or unit.state == STUCK:
        unit.state, unit.asked, unit.anchor = WAITING, arrays.clock[0].tick, UNGUIDED
        unit.doubts = unit.is_loose = False


@inline
def doubt(arrays: CrowdArrays, unit: Any) -> None:
    if unit.state == FOLLOWING and unit.left and not unit.doubts:
        unit.doubts, unit.asked = True, arrays.clock[0].tick + 1


@inline
def give_up(unit: Any) -> None:
    unit.state, unit.left = STUCK, 0
    unit.doubts = unit.is_loose = False


@inline
def end_of(arrays: CrowdArrays, unit: Any) -> Any:
    return i64(arrays.pool[ix(unit.base)] if unit.left else unit.cell)


@inline
def in_turn(first: int, turn: int, count: int) -> int:
    """`(first + turn) % count` with no division, for two numbers below `count`."""
    return first + turn - count * (first + turn >= count)


@inline
def scrambled(seed: int, first: int, second: int, salt: int) -> float:
    """A number from 0 to 1 that looks random, but depends only on these."""
    bits = ix(seed) + ix(first) * ix(0x9E3779B97F4A7C15) + (ix(second) << ix(32)) + ix(salt)
    bits = (bits ^ bits >> ix(30)) * ix(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> ix(27)) * ix(0x94D049BB133111EB)
    return i64(bits >> ix(40)) * 2.0**-24


@inline
def chance(arrays: CrowdArrays, unit: Any, salt: int) -> float:
    return scrambled(arrays.clock[0].seed, arrays.clock[0].tick - unit.waited, unit.cell, salt)


@inline
def start_afresh(arrays: CrowdArrays, unit: Any) -> None:
    unit.left = unit.held = unit.stalled = 0
    unit.best, unit.state = UNMEASURED, FOLLOWING
    ask_for_route(arrays, unit)
