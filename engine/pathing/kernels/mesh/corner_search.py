"""The successor function and the heuristic for searching a mesh's graph, with a query's start and goals joined to it.

A node's `via` says which of its lists of sights to go on by: for a corner, the side that the path passes it on. The
start and the goal are the two nodes after the mesh's own. One node for each corner is enough, because a shortest path
reaches each of its corners by a shortest way, and bends toward the obstacle there whichever equal way it took.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, implements, inline, ix, subroutine
from ..runtime.intrinsics import POTENTIALS, prefetch
from ..runtime.vectors import least, lesser, load, minus
from ..search.heuristics import estimate
from ..search.sources import look_ahead, place, successors
from ..search.workspace import NO_MOVE, VIA_BITS, Workspace, put_child
from .legs import leg_cost, put_at_node
from .predicates import crosses, distance, is_line
from .refining import Refiner
from .sights import LEFT, NOT_TANGENT, ROUGHNESS, Sights, side_toward
from .survey import UNSURE
from .sweep import ALL_ROUND, Sweeper, sweep
from .triangles import Surface

# The cheapest way between a node and the start, or a goal, that passes no other node. It is valid while its stamp is
# the query's. It may bend at a foot (see `ends.py`), which lies `share` of the way along the border `edge`. If it does
# not bend, `edge` is -1.
JOIN = np.dtype(
    [("length", "f8"), ("stamp", "i8"), ("share", "f8"), ("edge", "i4"), ("goal", "i4"), ("x", "f8"), ("y", "f8")]
)

# The state of one query
TRIP = np.dtype(
    [
        ("x", "f8"),  # The start, as moved onto the surface
        ("y", "f8"),
        ("given_x", "f8"),  # The start, as it was given
        ("given_y", "f8"),
        ("containing", "i8"),  # How many triangles contain the start
        ("stamp", "i8"),
        ("goals", "i8"),  # How many goals there are
        ("joined", "i8"),  # How many goals have been looked at
        ("is_searching", "i8"),
        ("status", "i8"),  # The answer unless a route turns up
        ("direct", "i8"),  # The nearest goal that the start sees, or -1
        ("direct_cost", "f8"),
        ("most", "f8"),  # A path must cost less than this.
        ("bound", "f8"),  # The search's route, before it is refined, must cost less than this.
        ("entries", "i8"),  # Unless the mesh is plain: how many of the start's children there are
        ("cheapest", "f8"),  # As in the surface's state
        ("past_link", "f8"),  # The least that a route costs from the entrance of a link that beats walking
        ("entrances", "f8", (4,)),  # The box round the entrances of such links
        ("x0", "f8"),  # The box round the goals that the search must look for
        ("y0", "f8"),
        ("x1", "f8"),
        ("y1", "f8"),
        ("barrier", "f8", (4,)),  # The ends of a line that the route may not cross, unless they are the same
        ("work", "i8"),  # What the sweeps were worth in expansions
    ]
)


class Corners(NamedTuple):
    """The source of successors for a mesh: its graph, and the working memory of one query."""

    surface: Surface
    sights: Sights
    is_shut: Any  # uint8 for each label of doors
    potentials: Any
    sweeper: Sweeper
    trip: Any  # One TRIP
    containing: Any  # int32: the triangles that contain the start
    goals: Any  # float64 (n, 2), as given
    marks: Any  # For `mark_reach`: the regions that the start leads to
    exits: Any  # JOIN for each node: its way to a goal
    entries: Any  # JOIN for each node: its way from the start, on which (x, y) is the last point before the node
    entered: Any  # int32: twice each node that has an entry, plus its `via`
    feet: Any  # WAYPOINT, as in `ends.py`
    refiner: Refiner
    goal_potentials: Any  # float64 (2, POTENTIALS): the least and the greatest value over the goals


class TowardGoals(NamedTuple):
    """A mesh's heuristic: a lower bound on the cost from a node to the goals.

    It is the straight line to the goals' box, directly or by way of a link, or the landmarks' bound if that is more.

    The arrays are those of `Corners`.
    """

    corners: Any
    potentials: Any
    trip: Any
    goal_potentials: Any


@inline
def _seen_from_start(source: Corners, ws: Workspace) -> int:
    trip, sweeper, count = source.trip[0], source.sweeper, 0
    if not source.surface.state[0].is_plain:
        for entry in source.entered[: trip.entries]:
            count = put_child(ws, count, entry >> 1, 0, 0, entry & 1, source.entries[ix(entry >> 1)].length)
        return count
    cones = sweep(source.surface, sweeper, source.containing[: trip.containing], trip.x, trip.y, ALL_ROUND)
    for cone in sweeper.seen[:cones]:
        if cone.corner >= 0:
            back = side_toward(source.surface.corners[ix(cone.corner)], trip.x, trip.y)
            if back != NOT_TANGENT:
                length = distance(trip.x, trip.y, cone.right_x, cone.right_y)
                count = put_child(ws, count, cone.corner, 0, 0, 1 - back, length)
    return count


@subroutine
def _drop_barred(source: Corners, ws: Workspace, x: float, y: float, count: int) -> int:
    corners, kept = source.surface.corners, 0
    for index in range(count):
        node = i64(ws.children[index].node)
        ws.children[kept] = ws.children[index]
        kept += node >= len(corners) or not crosses(
            source.trip[0].barrier, x, y, corners[ix(node)].x, corners[ix(node)].y
        )
    return kept


@inline
def _short_of_gate(source: Corners, ws: Workspace, x: float, y: float, count: int) -> int:
    """Keep the children of a point that can be reached without crossing the trip's barrier, and count them.

    The goal needs no check, because the barrier was respected when it was joined.
    """
    return _drop_barred(source, ws, x, y, count) if is_line(source.trip[0].barrier) else count


@subroutine
def _cost_past_doors(source: Corners, ws: Workspace, node: int, other: int, most: float) -> float:
    """The cost of an UNSURE sight, or inf. It is not walked if the other node has been reached for `most` or less."""
    record, surface, refiner = ws.nodes[ix(other)], source.surface, source.refiner
    if record.marker == ws.run[0].generation and record.g <= most:
        return np.inf
    if put_at_node(surface, refiner.trials[0], node, refiner.containing) and put_at_node(
        surface, refiner.trials[1], other, refiner.containing
    ):
        return leg_cost(surface, refiner.trials[0], refiner.trials[1], refiner.containing, refiner.trials[:0])[0]
    return np.inf


@subroutine
def _drop_shut(source: Corners, ws: Workspace, node: int, first: int, kept: int, count: int, g: float) -> int:
    """Drop the children that a shut door blocks, and return the new count.

    The first `kept` children stay. The rest correspond to the sights from `first` on.
    """
    for index in range(first, first + count - kept):
        sight, door = source.sights.pool[ix(index)], source.sights.doors[ix(index)]
        length = sight.length
        if door == UNSURE:
            length = _cost_past_doors(source, ws, node, i64(sight.end >> 1), g + length)
        if not (door and (length == np.inf or (door != UNSURE and source.is_shut[ix(door)]))):
            kept = put_child(ws, kept, sight.end >> 1, 0, 0, sight.end & 1, g + length)
    return kept


@implements(successors, Corners)
def _taut_from(source: Corners, ws: Workspace, node: int, via: int, flags: int, g: float) -> int:
    corners, trip, count = source.surface.corners, source.trip[0], 0
    if node == len(corners):
        return _short_of_gate(source, ws, trip.x, trip.y, _seen_from_start(source, ws))
    own, parent = corners[ix(node)], i64(ws.nodes[ix(node)].parent >> VIA_BITS)
    if source.exits[ix(node)].stamp == trip.stamp:
        count = put_child(ws, count, len(corners) + 1, 0, 0, NO_MOVE, g + source.exits[ix(node)].length)
    if parent < len(corners):
        from_x, from_y = corners[ix(parent)].x, corners[ix(parent)].y
    elif trip.entries:
        from_x, from_y = source.entries[ix(node)].x, source.entries[ix(node)].y
    else:
        from_x, from_y = trip.x, trip.y
    dx, dy = (from_x - own.x, from_y - own.y) if via == LEFT else (own.x - from_x, own.y - from_y)
    most = ROUGHNESS * (abs(dx) + abs(dy))  # A slight bend the wrong way does no harm, and covers near ties.
    pool, first, stop = source.sights.pool, own.first, own.middle
    if via == LEFT:
        first, stop = own.middle, own.stop
    exits = count
    for index in range(first, stop):
        sight = pool[ix(index)]
        if dx * sight.dy - dy * sight.dx > most:
            break
        prefetch(ws.nodes, i64(sight.end >> 1))
        count = put_child(ws, count, sight.end >> 1, 0, 0, sight.end & 1, g + sight.length)
    if len(source.sights.doors):
        count = _drop_shut(source, ws, node, i64(first), exits, count, g)
    return _short_of_gate(source, ws, own.x, own.y, count)


@implements(look_ahead, Corners)
def _fetch_sights(source: Corners, ws: Workspace, node: int, potentials: Any) -> None:
    if node < len(source.surface.corners):
        prefetch(source.sights.pool, i64(source.surface.corners[ix(node)].middle))


@implements(place, Corners)
def _no_place(source: Corners, node: int) -> tuple[int, int]:
    return 0, 0


@implements(estimate, TowardGoals)
def _least_to_goals(heuristic: TowardGoals, ws: Workspace, node: int, x: int, y: int) -> float:
    trip = heuristic.trip[0]
    if node >= len(heuristic.corners) or trip.goals == 0:
        return 0.0
    own = heuristic.corners[ix(node)]
    straight = (
        distance(own.x, own.y, min(max(own.x, trip.x0), trip.x1), min(max(own.y, trip.y0), trip.y1)) * trip.cheapest
    )
    if trip.past_link < straight:
        x0, y0, x1, y1 = trip.entrances
        to_link = distance(own.x, own.y, min(max(own.x, x0), x1), min(max(own.y, y0), y1))
        straight = min(straight, to_link * trip.cheapest + trip.past_link)
    if len(heuristic.potentials) == 0:
        return straight
    values, lows, highs = (
        load(heuristic.potentials, node * POTENTIALS),
        load(heuristic.goal_potentials, 0),
        load(heuristic.goal_potentials, POTENTIALS),
    )
    return max(straight, -least(lesser(minus(values, lows), minus(highs, values))))
