"""Choosing whose route to find next, and whether many would be better served by one flood."""

from typing import Any

from ..grid.steps import Steps
from ..runtime.compiler import i64, inline, ix, subroutine
from .arrays import FOLLOWING, NONE, UNMEASURED, WAITING, CrowdArrays, in_turn, target_of
from .ground import span
from .orders import is_near
from .zones import zone_of

_ARMY, _MARCH = 32, 48  # So many units that go so many steps together share a flood, for the lanes that it gives,
_LEAST_SHARE = 0.2  # unless they are just a few of those round about, which happen to be going the same way.
_LANE = 2  # The work of reading each step of a route out of a flood


@inline
def wants_route(unit: Any) -> bool:
    return unit.state == WAITING or (unit.state == FOLLOWING and unit.doubts != 0 and unit.left > 0)


@subroutine
def next_client(arrays: CrowdArrays, tier: int) -> tuple[int, int]:
    """The next in turn that has no route (tier 0), or else one in doubt (1). Returns its row or NONE, and its tier."""
    units, first = arrays.units, arrays.clock[0].next_search % max(len(arrays.units), 1)
    while tier < 2:
        for turn in range(len(units)):
            row = in_turn(first, turn, len(units))
            if wants_route(units[ix(row)]) and (tier or units[ix(row)].state == WAITING):
                arrays.clock[0].next_search = row
                return row, tier
        tier += 1
    arrays.clock[0].uncounted = UNMEASURED
    return NONE, tier


@inline
def shares_hub(steps: Steps, unit: Any, hub: int, within: int) -> bool:
    """Is a route to this hub of use to a unit?"""
    if not wants_route(unit) or zone_of(unit) != within:
        return False
    return target_of(unit) == hub or is_near(steps, target_of(unit), hub, span(steps, i64(unit.cell), hub))


@subroutine
def is_worth_a_flood(arrays: CrowdArrays, steps: Steps, client: Any, effort: int, whole: int) -> tuple[bool, int]:
    """Given the effort of a search for one unit, and a tick's whole budget. Also returns the work of deciding."""
    clock, hub, start = arrays.clock[0], target_of(client), i64(client.cell)
    if clock.uncounted < 1000 + len(arrays.units):
        return False, 0
    clock.uncounted, way = 0, span(steps, start, hub)
    same = near = army = neighbours = waiting = 0
    farthest = way
    for row in range(len(arrays.units)):
        unit = arrays.units[row]
        is_beside = wants_route(unit) and is_near(steps, i64(unit.cell), start, way)
        waiting, neighbours = waiting + wants_route(unit), neighbours + is_beside
        if shares_hub(steps, unit, hub, zone_of(client)):
            same, near = same + (target_of(unit) == hub), near + 1
            army += is_beside
            farthest = max(farthest, span(steps, i64(unit.cell), hub))
    flood = min(len(steps.costs), 4 * farthest**2 + 64 * near)
    pays = (same > 2 and same * effort > flood) or (near > 2 and near * (effort - _LANE * way) > max(flood, 2 * whole))
    is_army = army >= max(_ARMY, _LEAST_SHARE * neighbours) and way >= _MARCH
    return pays or is_army, len(arrays.units) // 16 + waiting // 4 + near // 4
