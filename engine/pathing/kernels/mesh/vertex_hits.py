"""Finding the first vertex that a leg hits as its ends move."""

from typing import Any

from ..runtime.compiler import i64, inline, ix, subroutine
from .locate import locate
from .predicates import turn
from .rays import edge_beyond, way_out
from .triangles import WALL, Surface, after, side_of

_HALVINGS = 30
_CLEAR = 1e-6  # The share of a leg, at each end, in which no hit counts


@inline
def _between(old: Any, new: Any, fraction: float) -> tuple[float, float, float, float]:
    x, y = old[0] + fraction * (new[0] - old[0]), old[1] + fraction * (new[1] - old[1])
    return x, y, old[2] + fraction * (new[2] - old[2]), old[3] + fraction * (new[3] - old[3])


@subroutine
def _fraction_to(old: Any, new: Any, x: float, y: float) -> float:
    """How much of its move a leg makes before it meets a point; 1 if it does not."""
    first, last = turn(old[0], old[1], old[2], old[3], x, y), turn(new[0], new[1], new[2], new[3], x, y)
    if last == 0 or first * last > 0:
        return 1.0
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        ax, ay, bx, by = _between(old, new, (low + high) / 2)
        low, high = (low, (low + high) / 2) if turn(ax, ay, bx, by, x, y) * last > 0 else ((low + high) / 2, high)
    ax, ay, bx, by = _between(old, new, low)
    along, whole = (x - ax) * (bx - ax) + (y - ay) * (by - ay), (bx - ax) * (bx - ax) + (by - ay) * (by - ay)
    return low if _CLEAR * whole < along < (1 - _CLEAR) * whole else 1.0


@subroutine
def first_vertex_hit(surface: Surface, old: Any, new: Any, containing: Any) -> tuple[float, int]:
    """How much of its move a leg makes before it meets a vertex, and an edge from that; or 1 and WALL.

    The first to be met is on a triangle that the leg passes through before it moves.
    """
    edges, least, hit = surface.edges, 1.0, WALL
    for start in containing[: locate(surface, old[0], old[1], containing)[0]]:
        triangle = i64(start)
        while triangle >= 0:
            edge, right, left = way_out(edges, triangle, old)
            if edge == WALL:
                break
            for end in (edge, after(edge)):
                fraction = _fraction_to(old, new, edges[ix(end)].x, edges[ix(end)].y)
                if fraction < least:
                    least, hit = fraction, end
            is_last = side_of(edges, edge, old[2], old[3]) >= 0
            triangle = -1 if is_last else edge_beyond(edges, edge, right, left, old) // 3
    return least, hit
