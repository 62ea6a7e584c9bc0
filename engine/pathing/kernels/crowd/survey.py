"""Passes over all the units, which check for moved leaders, goals that are cut off, free homes and arrivals."""

from typing import Any

from ..grid.lattice import LINKED, OPEN
from ..grid.steps import Steps
from ..planning.arrays import NONE, WAITING, ask_for_route, give_up, target_of
from ..planning.ground import around_of, fewest_steps, legal_moves
from ..planning.routes import adopt
from ..planning.zones import FEW_EXITS, LiveMap, region_at, way_in, zone_of
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .arrays import BARRED, CROWDED, STUCK, CrowdArrays, now, start_afresh
from .gathering import refill_goals, refill_zones
from .homes import evict, lacks_place, release, seek_home
from .orders import order
from .worlds import live_map_of, steps_of

_SMALL_ZONE = 4


@inline
def _is_cut_off(live_map: LiveMap, unit: Any, target: int, scratch: Any) -> bool:
    """Is a target out of reach, as far as can be told at once? A search makes sure before it starts."""
    if len(live_map.exits) > FEW_EXITS:
        return not zone_of(unit) and region_at(live_map, target) == 0
    return zone_of(unit) <= _SMALL_ZONE and way_in(live_map, unit, target, scratch)[0] == NONE


@inline
def _reach_key(live_map: LiveMap, unit: Any) -> tuple[int, int, int, int]:
    """A unit's world, region, target and zone. Units with the same key are all cut off, or none is."""
    return i64(unit.world), region_at(live_map, i64(unit.cell)), target_of(unit), zone_of(unit)


@subroutine
def rule_out(arrays: CrowdArrays, unit: Any) -> None:
    """Deal with a unit that is cut off. One that had a home tries for its goal again, and one with no orders stays."""
    had_home = unit.home != NONE and unit.home != unit.goal
    release(arrays, unit)
    start_afresh(arrays, unit)
    if not unit.ordered:
        unit.goal = unit.cell
    elif not had_home:
        give_up(unit, STUCK)


@inline
def _look_again(arrays: CrowdArrays, live_map: LiveMap, unit: Any) -> None:
    """Notice that a unit has been built over, or let one that was stuck try again."""
    if region_at(live_map, i64(unit.cell)) == 0:
        give_up(unit, STUCK)
        if unit.home != unit.cell:
            release(arrays, unit)
    elif unit.state == STUCK:
        ask_for_route(arrays.routes, unit)


@kernel
def survey_units(arrays: CrowdArrays, like: LiveMap, scratch: Any, is_edited: bool) -> bool:
    """Bring each unit's order up to date. False if none can need a home. `scratch` has room for any zone's cells."""
    counters, is_crowded, possible = arrays.counters[0], False, (i64(NONE), i64(NONE), i64(NONE), i64(NONE))
    for row in range(len(arrays.units)):
        unit = arrays.units[row]
        live_map = live_map_of(arrays, like, unit)
        if unit.leader != NONE:
            order(arrays, live_map.steps, row, i64(arrays.units[ix(unit.leader)].cell), i64(unit.within))
        is_new = unit.asked == now(arrays) and ((unit.state != STUCK and not unit.doubts) or unit.is_loose)
        if is_edited or is_new:
            _look_again(arrays, live_map, unit)
        if unit.state == WAITING and unit.cell == unit.home:
            adopt(unit, i64(unit.home))
            unit.left = 0
        if (is_edited or is_new or unit.state == CROWDED) and unit.cell != unit.home:
            for _ in range(2):  # Its home, and then its goal
                if unit.state == STUCK or _reach_key(live_map, unit) == possible:
                    break
                if _is_cut_off(live_map, unit, target_of(unit), scratch):
                    rule_out(arrays, unit)
                else:
                    possible = _reach_key(live_map, unit)
        if unit.state == WAITING and unit.home == NONE:
            seek_home(arrays, live_map.steps, row)
        is_crowded |= unit.state == CROWDED
    if counters.vacated or is_edited:
        refill_goals(arrays, like)
        refill_zones(arrays, like, scratch)
        counters.vacated, is_crowded = False, True
    return is_crowded


@kernel
def find_stranded(arrays: CrowdArrays, like: Steps) -> bool:
    """Note which units have no move in their own worlds, as when a door has shut on one. True if that has changed."""
    has_changed = False
    for row in range(len(arrays.units)):
        unit = arrays.units[row]
        steps, cell = steps_of(arrays, like, unit), i64(unit.cell)
        around = around_of(steps, cell)
        is_stranded = around & OPEN == 0 or (around & LINKED == 0 and legal_moves(steps, cell) == 0)
        has_changed |= is_stranded != (unit.is_stranded != 0)
        unit.is_stranded = is_stranded
        if is_stranded and unit.home != cell:
            owner = arrays.reservations[ix(cell)].owner
            if owner != NONE and arrays.units[ix(owner)].world != unit.world:
                evict(arrays, cell)
                has_changed = True
    return has_changed


@kernel
def report(arrays: CrowdArrays, like: Steps, arrived: Any, stuck: Any) -> None:
    """Write for each unit whether it has arrived, and whether it is stuck."""
    units = arrays.units
    for row in range(len(units)):
        unit = units[row]
        steps = steps_of(arrays, like, unit)
        is_at_rest = unit.cell == unit.home and unit.busy == 0
        stuck[row] = unit.state == STUCK or unit.queued == BARRED or (is_at_rest and lacks_place(steps, unit))
        arrived[row] = is_at_rest and not stuck[row]
        if arrived[row] and unit.leader != NONE:  # The leader may have moved since the goal was set.
            arrived[row] = fewest_steps(steps, i64(unit.cell), i64(units[ix(unit.leader)].cell)) <= unit.within
