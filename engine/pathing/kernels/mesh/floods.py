"""Reading costs and nearest points from a search that has flooded a mesh."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..search.workspace import Workspace
from .corner_search import Corners
from .ends import is_in_view
from .legs import cost_from
from .locate import triangles_at_node
from .predicates import distance, foot, lead_over, turn
from .rays import walkable_share
from .survey import survey
from .sweep import ALL_ROUND, sweep
from .triangles import WALL, after
from .trips import locate_reachable


@kernel
def read_lengths(source: Corners, ws: Workspace, targets: Any, out: Any) -> None:
    """Write the cost of the way to each target, on a mesh with no borders. A target with no way to it gets no cost."""
    surface, trip = source.surface, source.trip[0]
    for index in range(len(targets)):
        count, x, y = locate_reachable(source, targets[index, 0], targets[index, 1])
        if count <= 0:
            continue
        out[index] = cost_from(surface, source.containing[: trip.containing], (trip.x, trip.y, x, y), source.feet[:0])[
            0
        ]
        if out[index] < np.inf and not surface.state[0].links:
            continue
        sweeper = source.sweeper
        for seen in sweeper.found[: survey(surface, sweeper, sweeper.containing[:count], x, y, ALL_ROUND, -1)[0]]:
            record, place = ws.nodes[ix(seen.node)], surface.corners[ix(seen.node)]
            cost = record.g + seen.cost * distance(x, y, place.x, place.y)
            if record.marker == ws.run[0].generation and cost < out[index] and is_in_view(source, i64(seen.node), x, y):
                out[index] = cost


@inline
def _crossing(a: Any, b: Any, x: float, y: float, toward_x: float, toward_y: float) -> float:
    """How far along the way from a to b a ray meets it, from 0 to 1."""
    first, last = turn(x, y, toward_x, toward_y, a.x, a.y), turn(x, y, toward_x, toward_y, b.x, b.y)
    return min(max(first / (first - last), 0.0), 1.0)


@inline
def _wall_in_reach(edges: Any, cone: Any, x: float, y: float, reach: float) -> tuple[bool, float, float, float, float]:
    """Is any of the wall that a cone sees within `reach` of (x, y)? Also returns the ends of that part."""
    a, b = edges[cone.edge], edges[after(cone.edge)]
    dx, dy, length = b.x - a.x, b.y - a.y, distance(a.x, a.y, b.x, b.y)
    middle, height = ((x - a.x) * dx + (y - a.y) * dy) / length**2, turn(a.x, a.y, b.x, b.y, x, y) / length
    half = np.sqrt(max(reach**2 - height**2, 0.0)) / length
    low = max(middle - half, _crossing(a, b, x, y, cone.right_x, cone.right_y))
    high = min(middle + half, _crossing(a, b, x, y, cone.left_x, cone.left_y))
    return height <= reach and low <= high, a.x + low * dx, a.y + low * dy, a.x + high * dx, a.y + high * dy


@kernel
def approach(source: Corners, node: int, reach: float, to_x: float, to_y: float) -> tuple[float, float]:
    """The point nearest a goal that a straight walk leads to for at most `reach`, from a node or from the start.

    It is on the way to the goal, or on a wall. The edge of a shadow is left to the corner that casts it.
    """
    surface, sweeper, trip = source.surface, source.sweeper, source.trip[0]
    x, y, containing = trip.x, trip.y, source.containing[: trip.containing]
    if node < len(surface.corners):
        x, y = surface.corners[node].x, surface.corners[node].y
        containing = sweeper.containing[: triangles_at_node(surface, node, sweeper.containing)]
    if len(containing) == 0:
        return trip.x, trip.y
    reach /= surface.faces[ix(containing[0])].cost
    share = min(walkable_share(surface, containing, x, y, to_x, to_y), reach / max(distance(x, y, to_x, to_y), 1e-300))
    best_x, best_y = x + share * (to_x - x), y + share * (to_y - y)
    for cone in sweeper.seen[: sweep(surface, sweeper, containing, x, y, ALL_ROUND)]:
        for along in range(1 + (cone.edge != WALL)):  # The cone's side, which may run along a wall, and its end
            side = min(reach / distance(x, y, cone.right_x, cone.right_y), 1.0)
            is_any, ax, ay, bx, by = True, x, y, x + side * (cone.right_x - x), y + side * (cone.right_y - y)
            if along:
                is_any, ax, ay, bx, by = _wall_in_reach(surface.edges, cone, x, y, reach)
            near_x, near_y = foot(ax, ay, bx, by, to_x, to_y)
            if is_any and lead_over(near_x, near_y, best_x, best_y, to_x, to_y) > 0:
                best_x, best_y = near_x, near_y
    return best_x, best_y
