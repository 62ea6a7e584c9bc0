"""Estimates, from one leg alone, of what a route will cost once its points have slid along their borders.

The search chooses between routes by these costs. With plain ones it would shun a thin strip of dear ground wherever the
Steiner points on its two sides are not opposite each other.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, subroutine
from .legs import share_along
from .nodes import CLEARANCE, steiner_shares
from .predicates import distance, turn
from .triangles import STEINER, Surface, after, face_of

FOOT_MARGIN = 1e-4  # The share of a border, at each end, that a foot keeps off


@subroutine
def _cost_along_border(surface: Surface, node: int, x: float, y: float, rate: float) -> float:
    place, cheap = surface.corners[ix(node)], surface.roles[ix(node)].cost
    a, b = surface.edges[ix(place.edge)], surface.edges[ix(after(i64(place.edge)))]
    length, dx, dy = distance(a.x, a.y, b.x, b.y), x - place.x, y - place.y
    along = abs(dx * (b.x - a.x) + dy * (b.y - a.y)) / length
    height = abs(dx * (b.y - a.y) - dy * (b.x - a.x)) / length
    ride = along - height * cheap / np.sqrt((rate - cheap) * (rate + cheap))
    ride = min(max(ride, 0.0), CLEARANCE * length * steiner_shares(surface.state[0], a, b)[1])
    return rate * distance(ride, 0.0, along, height) + cheap * ride


@inline
def cost_to_node(surface: Surface, node: int, x: float, y: float, rate: float) -> float:
    """The cost from a point to a node that it sees, over ground that costs `rate` for each unit of length.

    From the dearer side, a route may meet a border about half a space short of a Steiner point, and then run along it.
    """
    place, role = surface.corners[ix(node)], surface.roles[ix(node)]
    if role.kind == STEINER and rate > role.cost:
        return _cost_along_border(surface, node, x, y, rate)
    return rate * distance(x, y, place.x, place.y)


@subroutine
def bent_share(surface: Surface, end: Any, foot: Any, x: float, y: float) -> float:
    """About where the way from an end to a point crosses the border of its foot, if it starts on the dearer side."""
    a, b = surface.edges[ix(foot.edge)], surface.edges[ix(after(foot.edge))]
    cheap = face_of(surface, foot.edge).cost * distance(end.x, end.y, foot.x, foot.y)
    if cheap == 0 or foot.cost <= cheap * (1 + 1e-6):
        return foot.share
    own, other = share_along(surface.edges, foot.edge, end.x, end.y), share_along(surface.edges, foot.edge, x, y)
    square, along = (b.x - a.x) ** 2 + (b.y - a.y) ** 2, other - own  # Lengths are now in shares of the edge.
    height, depth = turn(a.x, a.y, b.x, b.y, end.x, end.y) / square, turn(a.x, a.y, b.x, b.y, x, y) / square
    sine = cheap / foot.cost * along / max(distance(0.0, 0.0, along, depth), 1e-300)
    shift = min(max(abs(height) * sine / np.sqrt(1 - sine * sine), -abs(along)), abs(along))
    return min(max(own + shift, FOOT_MARGIN), 1 - FOOT_MARGIN)


@inline
def cost_past_foot(surface: Surface, end: Any, foot: Any, x: float, y: float, rate: float) -> float:
    """The cost from an end to a point that its foot sees on the cheaper side, if it crosses at the `bent_share`."""
    a, b = surface.edges[ix(foot.edge)], surface.edges[ix(after(foot.edge))]
    share, height = bent_share(surface, end, foot, x, y), distance(end.x, end.y, foot.x, foot.y)
    if share == foot.share:
        return np.inf
    at_x, at_y = a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)
    return foot.cost / height * distance(end.x, end.y, at_x, at_y) + rate * distance(at_x, at_y, x, y)
