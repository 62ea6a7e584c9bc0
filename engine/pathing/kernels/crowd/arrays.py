"""The arrays of a crowd. A unit is known here by its row in `units`, and a cell by its node number."""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix

NONE = -1
UNMEASURED = 2**31 - 1

# A unit is FOLLOWING its route, which may be empty; WAITING for a new one, while it walks what is left of the old;
# CROWDED out of its goal, and in need of a home nearby; or STUCK with no way to go.
FOLLOWING, WAITING, CROWDED, STUCK = range(4)

UNIT = np.dtype(
    [
        ("cell", "i4"),
        ("next", "i4"),  # Within a tick: where it will stand, or NONE while that is undecided.
        ("goal", "i4"),  # Where it was sent.
        ("home", "i4"),  # The cell that it has claimed to stop on, or NONE. It claims one only when it comes near.
        ("base", "i8"),  # Its route is the stack `pool[base : base + left]`, with the next cell on top.
        ("left", "i4"),
        ("room", "i4"),  # How high the stack may grow.
        ("busy", "f8"),  # Ticks from the end of this one until its last step is complete.
        ("speed", "f8"),
        ("lag", "f4", (2,)),  # Where it is drawn at the end of this tick, relative to its cell,
        ("lag_before", "f4", (2,)),  # and at the start.
        ("state", "u1"),
        ("ordered", "u1"),  # Has it ever been sent anywhere?
        ("shared", "u1"),  # Has it had its turn at a flood toward a goal near its own?
        ("strayed", "u1"),  # Steps off its route that could only be mended by going back.
        ("best", "i4"),  # The least that `left` has been on this route.
        ("held", "u1"),  # Rises while it gets nowhere, and falls while it does.
        ("stalled", "u1"),  # The same, but only since it last looked for a detour.
        ("asked", "i8"),  # The tick since which it has been WAITING.
        ("id", "i8"),
    ],
    align=True,
)

# Who stands on a cell, who will after this tick, and whose home it is.
RESERVATION = np.dtype([("occupant", "i4"), ("taker", "i4"), ("owner", "i4")])

MOST_EXITS = 12  # Eight steps and a few links.

# One unit in a chain of pushes. `count` is NONE until its options have been ranked.
FRAME = np.dtype([("unit", "i4"), ("partner", "i4"), ("tried", "i4"), ("count", "i4"), ("options", "i4", MOST_EXITS)])

CLOCK = np.dtype(
    [
        ("tick", "i8"),
        ("seed", "i8"),
        ("pinned", "i8"),  # The start of a paused search. The unit there stands still.
        ("used", "i8"),  # How much of the pool has been given out.
        ("credit", "i8"),  # Expansions that detours may spend. The last one may overdraw it.
    ]
)

SLACK = 32  # The room for detours on top of a route.
LONGEST_LINE = 256
DETOUR_AFTER = 8  # The `stalled` at which a unit looks for a detour.


class CrowdArrays(NamedTuple):
    units: Any  # UNIT for each unit, by ascending id
    order: Any  # int32 rows of `units`, highest priority first
    reservations: Any  # RESERVATION for each cell
    pool: Any  # int32 cells of all the routes
    clock: Any  # One CLOCK
    frames: Any  # Scratch: a FRAME for each unit
    exits: Any  # Scratch: int32 (MOST_EXITS,)
    scores: Any  # Scratch: float64 (MOST_EXITS,)
    line: Any  # Scratch: int32 (LONGEST_LINE,)


@inline
def target_of(unit: Any) -> Any:
    return i64(unit.home if unit.home != NONE else unit.goal)


@inline
def ahead(arrays: CrowdArrays, unit: Any, steps: int) -> Any:
    """The cell that a unit's route leads to in one step or more, or NONE past its end."""
    return i64(arrays.pool[ix(unit.base + unit.left - steps)]) if steps <= unit.left else i64(NONE)


@inline
def ask_for_route(arrays: CrowdArrays, unit: Any) -> None:
    if unit.state == FOLLOWING or unit.state == STUCK:
        unit.state, unit.asked = WAITING, arrays.clock[0].tick


@inline
def chance(arrays: CrowdArrays, cell: int, salt: int) -> float:
    """A number from 0 to 1 that looks random, but depends only on the seed, the tick and these two."""
    clock = arrays.clock[0]
    bits = ix(clock.seed) + ix(clock.tick) * ix(0x9E3779B97F4A7C15) + (ix(cell) << ix(32)) + ix(salt)
    bits = (bits ^ bits >> ix(30)) * ix(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> ix(27)) * ix(0x94D049BB133111EB)
    return i64(bits >> ix(40)) * 2.0**-24
