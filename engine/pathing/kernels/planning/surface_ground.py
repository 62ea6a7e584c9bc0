"""The helpers of `ground.py`, `zones.py` and `interim.py`, implemented for the surface of a voxel world."""

from typing import Any

import numpy as np

from ..grid.lattice import LINKED, OPEN, heading
from ..runtime.compiler import i64, implements, inline, ix
from ..runtime.intrinsics import prefetch
from ..search.workspace import Workspace
from ..surface import nearby
from ..surface.moves import SurfaceSteps, cost_of_step, costs_between
from ..surface.nodes import column_at, next_up
from .arrays import BEYOND_GUIDING, MOST_WITHIN, NONE, Routes
from .ground import (
    around_of,
    cell_by,
    cells_passed,
    fetch_around,
    fewest_steps,
    is_move,
    legal_moves,
    list_exits,
    move_cost,
    on_one_floor,
    planned_cost,
    row_width,
    span,
    step_taken,
    straight_walk,
)
from .interim import guide_mover
from .zones import LiveMap, list_zone, widest_zone


@inline
def offset_of(steps: SurfaceSteps, tail: int, head: int) -> tuple[int, int, int]:
    one, other = steps.footings.nodes[ix(tail)], steps.footings.nodes[ix(head)]
    return i64(other.x - one.x), i64(other.y - one.y), i64(other.z - one.z)


@implements(legal_moves, SurfaceSteps)
def _legal_surface_moves(steps: SurfaceSteps, node: int) -> Any:
    moves, bits = steps.own[ix(node)], 0
    for d in range(8):
        bits |= (moves.ends[d] != 0) << d
    return bits


@implements(around_of, SurfaceSteps)
def _around_footing(steps: SurfaceSteps, node: int) -> Any:
    return legal_moves(steps, node) | LINKED * (steps.own[ix(node)].more != 0) | OPEN * (steps.costs[ix(node)] < np.inf)


@implements(fetch_around, SurfaceSteps)
def _fetch_moves(steps: SurfaceSteps, node: int) -> None:
    prefetch(steps.own, node)


@implements(row_width, SurfaceSteps)
def _no_rows(steps: SurfaceSteps) -> int:
    return i64(0)


@implements(on_one_floor, SurfaceSteps)
def _no_floors(steps: SurfaceSteps, one: int, other: int) -> bool:
    return True


@implements(cell_by, SurfaceSteps)
def _footing_by(steps: SurfaceSteps, node: int, dx: int, dy: int) -> Any:
    """The open node in the column at an offset that is nearest in height, or NONE."""
    footings, centre, best, least = steps.footings, steps.footings.nodes[ix(node)], i64(NONE), np.inf
    other = column_at(footings, centre.x + dx, centre.y + dy)
    while other:
        if steps.costs[ix(other)] < np.inf and abs(footings.nodes[ix(other)].z - centre.z) < least:
            best, least = other, abs(footings.nodes[ix(other)].z - centre.z)
        other = next_up(footings, other)
    return best


@implements(step_taken, SurfaceSteps)
def _surface_step_taken(steps: SurfaceSteps, tail: int, head: int) -> tuple[int, int, int]:
    (dx, dy, rise), is_step = offset_of(steps, tail, head), i64(costs_between(steps, tail, head)[0] < np.inf)
    return dx * is_step, dy * is_step, rise * is_step


@implements(cells_passed, SurfaceSteps)
def _footings_passed(steps: SurfaceSteps, tail: int, head: int) -> tuple[int, int]:
    dx, dy, _ = offset_of(steps, tail, head)
    if abs(dx * dy) != 1:
        return i64(NONE), i64(NONE)
    one, other = cell_by(steps, tail, dx, 0), cell_by(steps, tail, 0, dy)
    return i64(NONE) if other == NONE else one, other


@implements(move_cost, SurfaceSteps)
@implements(planned_cost, SurfaceSteps)
def _cost_of_move(steps: SurfaceSteps, tail: int, head: int) -> float:
    step, link = costs_between(steps, tail, head)
    return min(step, link)


@implements(is_move, SurfaceSteps)
def _is_surface_move(steps: SurfaceSteps, tail: int, head: int) -> bool:
    return move_cost(steps, tail, head) < np.inf


@inline
def way_on(steps: SurfaceSteps, node: int, d: int) -> int:
    """Where the step in a direction leads, if a mover could come back by a step; or else 0."""
    end = i64(steps.own[ix(node)].ends[ix(d)])
    is_plain = end == steps.opposite[ix(node)].ends[ix(d)] or end == 0
    return end if is_plain or costs_between(steps, end, node)[0] < np.inf else 0


@implements(list_exits, SurfaceSteps)
def _list_ways_on(steps: SurfaceSteps, node: int, out: Any) -> int:
    count, at = 0, steps.own[ix(node)].more
    for d in range(8):
        out[ix(count)] = way_on(steps, node, d)
        count += out[ix(count)] != 0
    while at and count < len(out):
        out[ix(count)], at = steps.more[ix(at)].end, steps.more[ix(at)].next
        count += is_move(steps, out[ix(count)], node)
    return count


@implements(span, SurfaceSteps)
def _span_of_ground(steps: SurfaceSteps, tail: int, head: int) -> float:
    (dx, dy, dz), rules = offset_of(steps, tail, head), steps.footings.rules
    slanting = min(abs(dx), abs(dy)) * (rules.ways < 3)
    return max(
        slanting * steps.diagonal + (abs(dx) + abs(dy) - 2 * slanting), abs(dz) / max(rules.climb, rules.drop, 1)
    )


@implements(fewest_steps, SurfaceSteps)
def _fewest_surface_steps(steps: SurfaceSteps, tail: int, head: int) -> int:
    dx, dy, dz = offset_of(steps, tail, head)
    return nearby.steps_apart(steps.footings, dx, dy, dz) + (MOST_WITHIN + 1) * (abs(dz) > steps.zone_height)


@implements(straight_walk, SurfaceSteps)
def _walk_over_ground(steps: SurfaceSteps, tail: int, head: int, out: Any) -> tuple[int, float]:
    """Write the steps of a straight walk, and return their number and cost.

    It takes no drop, from which there might be no way back.
    """
    dx, dy, _ = offset_of(steps, tail, head)
    slanting = min(abs(dx), abs(dy)) * (steps.footings.rules.ways < 3)
    firsts, first_x, first_y = slanting if slanting else abs(dx), np.sign(dx), np.sign(dy) * (slanting > 0)
    rest_x, rest_y = dx - firsts * first_x, dy - firsts * first_y
    seconds, first, second = abs(rest_x + rest_y), heading(first_x, first_y), heading(np.sign(rest_x), np.sign(rest_y))
    node, taken, cost = tail, 0, 0.0
    for count in range(firsts + seconds):
        by_first = way_on(steps, node, first) if taken < firsts else 0
        by_second = way_on(steps, node, second) if count - taken < seconds else 0
        if not by_first | by_second or count == len(out):
            return count, np.inf
        is_due = (2 * taken + 1) * seconds < (2 * (count - taken) + 1) * firsts
        takes_first = by_first != 0 and (is_due or by_second == 0)
        d, end, taken = first if takes_first else second, by_first if takes_first else by_second, taken + takes_first
        cost += cost_of_step(steps, node, end, d, steps.own[ix(node)].climbs[ix(d)])
        node = out[ix(count)] = end
    return firsts + seconds, cost if node == head else np.inf


@implements(list_zone, SurfaceSteps)
def _list_footings_in_zone(steps: SurfaceSteps, goal: int, within: int, out: Any) -> int:
    centre = steps.footings.nodes[ix(goal)]
    size, count = nearby.list_zone(steps.footings, steps.costs, centre.x, centre.y, centre.z, within, out, 0), 0
    for node in out[:size]:
        out[ix(count)] = node
        count += abs(steps.footings.nodes[ix(node)].z - centre.z) <= steps.zone_height
    return count


@implements(widest_zone, SurfaceSteps)
def _no_zone(steps: SurfaceSteps) -> int:
    return i64(0)


@implements(guide_mover, SurfaceSteps)
def _leave_unguided(
    steps: SurfaceSteps,
    local: Any,
    ws: Workspace,
    routes: Routes,
    live_map: LiveMap,
    route: Any,
    spread: Any,
    budget: int,
    had_plenty: bool,
) -> tuple[Any, int]:
    """Give a mover no guide.

    Doors lead one way here, so hops outward from a goal would mislead. A mover walks straight while it waits.
    """
    route.anchor = BEYOND_GUIDING
    return spread, budget
