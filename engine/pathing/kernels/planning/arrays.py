"""The arrays that hold movers' routes. A route is known here by its row, and a cell by its node number.

A client gives a route a `cell` and a `goal`, and asks for it. It then moves `cell` along the route as its mover walks.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix

NONE = -1
UNMEASURED = 2**31 - 1
# The `anchor` of a waiting mover that has had no *guide* (see `guides.py`), that follows one, or that can be given none
UNGUIDED, GUIDED, BEYOND_GUIDING = -1, -2, -3

# A mover is FOLLOWING its route, which may be empty, or WAITING for one while it walks an interim route. The planner
# may find its target UNREACHABLE. It ignores a route in any other state, so a client may add states of its own.
FOLLOWING, WAITING, UNREACHABLE = 0, 1, 4

# The search that the planner has under way. As bits of `deferred`, they ask for a job of its own, and for a flood.
NO_JOB, AIMED, FLOOD = range(3)
MOST_AIMS = 6

ROUTE_FIELDS: list[Any] = [
    ("base", "i8"),  # The route is the stack `pool[base : base + left]`, with the next cell on top.
    ("asked", "i8"),  # The tick since which it has been wanted
    ("left", "i4"),
    ("cell", "i4"),  # Where it starts
    ("goal", "i4"),
    ("within", "i4"),  # Any cell this many steps from the goal will do. Those cells are its *zone*.
    ("home", "i4"),  # A cell near the goal on which it is to end instead, or NONE. That or the goal is its *target*.
    ("anchor", "i4"),  # The target for which it was searched; or else UNGUIDED, GUIDED or BEYOND_GUIDING.
    ("best", "i4"),  # The least that `left` has been on this route
    ("room", "i4"),  # How high the stack may grow
    ("capacity", "i4"),  # How much of the pool is its own. Unlike `room`, this is not saved and decides nothing.
    ("state", "u1"),
    ("ordered", "u1"),  # Has it been given a goal?
    ("doubts", "u1"),  # Is a new route wanted, although there is one?
    ("deferred", "u1"),  # Not NO_JOB if the router has left the present request to a job
    ("is_loose", "u1"),  # Has the goal moved since the end of the route was drawn?
    ("strayed", "u1"),  # Steps off the route that could only be mended by going back
]
# A client may keep fields of its own in the rest of each record, so that one fetch from memory brings both.
_SPARE = 128 - np.dtype(ROUTE_FIELDS).itemsize
ROUTE = np.dtype([*ROUTE_FIELDS, ("spare", "u1", (_SPARE,))], align=True)

PROGRESS = np.dtype(
    [
        ("tick", "i8"),
        ("used", "i8"),  # How much of the pool has been given out
        ("mending", "i8"),  # The budget for redrawing routes' ends when goals move, as of the tick `mended_at`
        ("mended_at", "i8"),
        *((cursor, "i8") for cursor in ("next_query", "next_search", "next_guide", "next_review")),  # Rows
        ("uncounted", "i8"),  # A share of the work of searching since the planner last looked for a group
        ("job", "i8"),
        ("client", "i8"),  # The row for which the job was begun, or NONE if that has gone
        ("began", "i8"),  # It serves those that asked before this tick.
        ("hub", "i8"),  # The goal from which it searches backward
        ("within", "i8"),  # The radius of the zone round the hub, in steps
        ("aim_count", "i8"),  # The cells at which it has been aimed, one after another
        ("aims", "i8", (MOST_AIMS,)),
        ("is_over", "i8"),  # Has it run to its end?
        ("edits", "i8"),  # How many cells were edited the last time that any were
        ("floods", "i8"),  # The number of the latest flood, which stamps the counts in `traffic.py`
    ]
)

SLACK = 32  # The room for detours on top of a route
LONGEST_LINE = 256
MOST_WITHIN = 1 << 16  # No two cells are farther apart.
LONGEST_DRAFT = 1 << 15  # A longer route is planned in instalments.


class Routes(NamedTuple):
    """The routes of one planner's movers, the planner's progress, and scratch for changing a route."""

    records: Any  # ROUTE for each mover
    pool: Any  # int32 cells of all the routes
    progress: Any  # One PROGRESS
    line: Any  # Scratch: int32 (LONGEST_LINE,)
    draft: Any  # Scratch: int32 (LONGEST_DRAFT,), for cells that are to become part of a route
    out: Any  # Scratch: int32 (LONGEST_DRAFT, 2), for the path of a search


@inline
def target_of(route: Any) -> Any:
    return i64(route.home if route.home != NONE else route.goal)


@inline
def ahead(routes: Routes, route: Any, steps: int) -> Any:
    """The cell that a route leads to in one step or more, or NONE past its end."""
    return i64(routes.pool[ix(route.base + route.left - steps)]) if steps <= route.left else i64(NONE)


@inline
def end_of(routes: Routes, route: Any) -> Any:
    return i64(routes.pool[ix(route.base)] if route.left else route.cell)


@inline
def ask_for_route(routes: Routes, route: Any) -> None:
    """Request a route, unless one has been requested. The cells that it has are an interim route meanwhile."""
    if route.state != WAITING:
        route.state, route.asked, route.anchor = WAITING, routes.progress[0].tick, UNGUIDED
        route.doubts = route.is_loose = route.deferred = False


@inline
def restart(routes: Routes, route: Any) -> None:
    """Drop a route and any request for one, and make a new request."""
    route.left, route.best, route.state = 0, UNMEASURED, FOLLOWING
    ask_for_route(routes, route)


@inline
def doubt(routes: Routes, route: Any) -> None:
    """Request a better route, to be found once no mover lacks one."""
    if route.state == FOLLOWING and route.left and not route.doubts:
        route.doubts, route.deferred, route.asked = True, NO_JOB, routes.progress[0].tick + 1


@inline
def give_up(route: Any, state: int) -> None:
    route.state, route.left = state, 0
    route.doubts = route.is_loose = False


@inline
def in_turn(first: int, turn: int, count: int) -> int:
    """`(first + turn) % count` with no division, for two numbers below `count`."""
    return first + turn - count * (first + turn >= count)


@inline
def scrambled(seed: int, first: int, second: int, salt: int) -> float:
    """A number from 0 to 1 that looks random, but depends only on its arguments."""
    bits = ix(seed) + ix(first) * ix(0x9E3779B97F4A7C15) + (ix(second) << ix(32)) + ix(salt)
    bits = (bits ^ bits >> ix(30)) * ix(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> ix(27)) * ix(0x94D049BB133111EB)
    return i64(bits >> ix(40)) * 2.0**-24
