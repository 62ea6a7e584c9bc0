"""Choosing whose route to find next, and whether many would be better served by one flood."""

from typing import Any

from ..grid.steps import Steps
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .arrays import AIMED, FOLLOWING, NO_JOB, NONE, UNMEASURED, WAITING, Routes, doubt, in_turn, target_of
from .ground import on_one_floor, span
from .zones import zone_of

QUERIES, JOBS, INTERIM = 1, 2, 4  # The kinds of work that `survey` finds
# So many movers that go so many steps together share a flood, which keeps them apart. They must also be this share of
# the movers round about, or they are just a few that happen to be going the same way.
_LARGE_GROUP, _LONG_WAY = 32, 48
_LEAST_SHARE = 0.2
_READING = 2  # The work of reading each step of a route out of a flood
_NEAR = 0.25  # How far a goal may move and still be the same journey, as a share of the way that is left


@inline
def is_near(steps: Steps, goal: int, other: int, way: float) -> bool:
    return goal == other or (span(steps, goal, other) <= _NEAR * way and on_one_floor(steps, goal, other))


@inline
def keeps_route(routes: Routes, steps: Steps, route: Any, old_goal: int) -> bool:
    """Let a route, or the request for one, stand if its goal has moved only a little. False if it has moved far."""
    goal = i64(route.goal)
    if route.state == FOLLOWING and route.left and is_near(steps, old_goal, goal, route.left + 4.0):
        route.is_loose = True
        if route.anchor < 0 or not is_near(steps, i64(route.anchor), goal, route.left + 4.0):
            doubt(routes, route)
        route.asked = route.asked if route.doubts else routes.progress[0].tick
        return True
    return route.state == WAITING and is_near(steps, old_goal, goal, span(steps, i64(route.cell), goal))


@inline
def wants_route(route: Any) -> bool:
    return route.state == WAITING or (route.state == FOLLOWING and route.doubts != 0 and route.left > 0)


@subroutine
def next_client(routes: Routes, cursor: int, tier: int, deferred: int) -> tuple[int, int]:
    """Find the next mover to plan for, going round from a cursor. Returns its row or NONE, and its tier.

    Movers with no route (tier 0) come before those that want a better one (tier 1). Unless `deferred` is NONE, only
    those count that want a job of their own (AIMED), or that want the router (NO_JOB).
    """
    records, first = routes.records, cursor % max(len(routes.records), 1)
    while tier < 2:
        for turn in range(len(records)):
            route = records[ix(in_turn(first, turn, len(records)))]
            is_open = deferred == NONE or (route.deferred & AIMED != 0 if deferred else route.deferred == NO_JOB)
            if is_open and wants_route(route) and (tier or route.state == WAITING):
                return in_turn(first, turn, len(records)), tier
        tier += 1
    if deferred != AIMED:
        routes.progress[0].uncounted = UNMEASURED
    return NONE, tier


@kernel
def survey(routes: Routes) -> int:
    """Flags for the kinds of work that the routes need."""
    needs = 0
    for row in range(len(routes.records)):
        route = routes.records[row]
        if wants_route(route):
            needs |= INTERIM | (JOBS if route.deferred else QUERIES)
        needs |= INTERIM if route.is_loose else 0
    return needs


@inline
def shares_hub(steps: Steps, route: Any, hub: int, within: int) -> bool:
    """Is a search from this *hub*, the goal of a job, of use to a mover?"""
    if not wants_route(route) or zone_of(route) != within:
        return False
    return target_of(route) == hub or is_near(steps, target_of(route), hub, span(steps, i64(route.cell), hub))


@subroutine
def is_worth_a_flood(routes: Routes, steps: Steps, client: Any, effort: int, whole: int) -> tuple[bool, int]:
    """Would one flood serve a client's group better than searches of this effort each? Also returns the work."""
    progress, hub, start = routes.progress[0], target_of(client), i64(client.cell)
    if progress.uncounted < 1000 + len(routes.records) // 2:
        return False, 0
    progress.uncounted, way = 0, span(steps, start, hub)
    same = near = together = neighbours = waiting = 0
    farthest = way
    for row in range(len(routes.records)):
        route = routes.records[row]
        is_beside = wants_route(route) and is_near(steps, i64(route.cell), start, way)
        waiting, neighbours = waiting + wants_route(route), neighbours + is_beside
        if shares_hub(steps, route, hub, zone_of(client)):
            same, near = same + (target_of(route) == hub), near + 1
            together += is_beside
            farthest = max(farthest, span(steps, i64(route.cell), hub))
    flood = min(len(steps.costs), 4 * farthest**2 + 64 * near)
    pays = (same > 2 and same * effort > flood) or (
        near > 2 and near * (effort - _READING * way) > max(flood, 2 * whole)
    )
    is_large_group = together >= max(_LARGE_GROUP, _LEAST_SHARE * neighbours) and way >= _LONG_WAY
    return pays or is_large_group, len(routes.records) // 16 + waiting // 4 + near // 4
