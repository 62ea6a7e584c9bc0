"""The questions about points and straight lines that a mesh's tables can answer with no search."""

import numpy as np

from ..._core.results import Moves
from ..._core.types import Floats, Mask, Nodes, Point
from ..._search.calls import call
from ...kernels.mesh.legs import WAYPOINT, price_legs
from ...kernels.mesh.locate import mark_connected, mark_reached, move_onto
from ...kernels.mesh.rays import cast_rays
from ...kernels.mesh.triangles import Surface
from .surface import triangles_of

_NO_CROSSINGS = np.zeros(0, WAYPOINT)


def _containing(surface: Surface) -> Nodes:
    return np.empty(len(surface.pieces), np.int32)


def _marks(surface: Surface) -> np.ndarray:
    return np.zeros(surface.state["pieces"][0] + 1, np.int64)


def has_ground(surface: Surface) -> bool:
    return bool(surface.regions[: surface.state["pieces"][0] + 1].any())


def are_walkable(surface: Surface) -> Mask:
    """Can each row of triangles be walked on?"""
    return surface.regions[surface.pieces] > 0


def are_reached(surface: Surface, point: Point) -> Mask:
    """Whether there is a route from a point to each row of triangles."""
    call(
        mark_reached,
        surface,
        *point,
        _containing(surface),
        _marks(surface),
        found := np.empty(len(surface.pieces), bool),
    )
    return found


def areas_of(triangles: Floats) -> Floats:
    (x0, y0), (x1, y1) = (triangles[:, 1:] - triangles[:, :1]).transpose(1, 2, 0)
    return (x0 * y1 - y0 * x1) / 2


def region_areas(surface: Surface) -> Floats:
    rows = are_walkable(surface)
    areas = np.bincount(surface.regions[surface.pieces[rows]], areas_of(triangles_of(surface, rows))).astype(np.float64)
    return areas[areas > 0]


def walkable_shares(surface: Surface, ends: Floats) -> Floats:
    """The share of each line, a row of two points, that can be walked; or -1 if it starts off the mesh."""
    call(cast_rays, surface, ends, _containing(surface), shares := np.empty(len(ends)))
    return shares


def priced_legs(surface: Surface, ends: Floats) -> Moves:
    """The cost of a straight walk or a link for each row of two points, or inf; and whether it is a link."""
    costs, are_links = np.empty(len(ends)), np.empty(len(ends), bool)
    call(price_legs, surface, ends, _containing(surface), _NO_CROSSINGS, costs, are_links)
    return costs, are_links


def are_connected(surface: Surface, ends: Floats) -> Mask:
    call(mark_connected, surface, ends, _containing(surface), _marks(surface), found := np.empty(len(ends), bool))
    return found


def moved_onto(surface: Surface, points: Floats) -> bool:
    """Replace each point by the nearest on the mesh. False if there is no ground."""
    if is_any := has_ground(surface):
        call(move_onto, surface, points, _containing(surface))
    return is_any


def scattered(triangles: Floats, count: int, rng: np.random.Generator) -> Floats:
    """So many points, spread evenly over some triangles."""
    if not count:
        return np.zeros((0, 2))
    totals = areas_of(triangles).cumsum()
    chosen = triangles[totals.searchsorted(rng.random(count) * totals[-1]).clip(max=len(totals) - 1)]
    shares = rng.random((count, 2))
    one, other = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares).T[:, :, None]
    return chosen[:, 0] + one * (chosen[:, 1] - chosen[:, 0]) + other * (chosen[:, 2] - chosen[:, 0])
