"""The links of one mesh, whose ends are nodes on its triangles."""

import copy
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.types import Bounds, Floats, Point
from ..._search.calls import call
from ...kernels.mesh.locate import locate_near
from ...kernels.mesh.nodes import drop_link, place_link_end
from ...kernels.mesh.triangles import NO_NODE, Surface
from .surface import resized

Pair = tuple[Point, Point]  # The lesser point first
Row = tuple[Pair, tuple[float, float]]  # With the cost from each end, or inf
MaySnap = Callable[[Point, Point], bool]  # May an end be moved from the first point to the second?


def never(given: Point, moved: Point) -> bool:
    return False


class LinkRows:
    """The bookkeeping for the rows of a surface's `links`.

    An end of a link that is off the ground is moved onto it, if it is within `reach`.
    """

    def __init__(self, reach: float) -> None:
        self.reach = reach
        self.rows: list[Row | None] = []
        self._by_pair: dict[Pair, int] = {}
        self._ends: Floats = np.zeros((0, 2, 2))  # As they were given; NaN in a blank row

    def __len__(self) -> int:
        return len(self._by_pair)

    def copy(self) -> "LinkRows":
        twin = LinkRows(self.reach)
        vars(twin).update({name: copy.copy(value) for name, value in vars(self).items()})
        return twin

    def costs(self) -> dict[Pair, tuple[float, float]]:
        return dict(row for row in self.rows if row)

    def costs_of(self, pair: Pair) -> tuple[float, float] | None:
        row = self.rows[self._by_pair[pair]] if pair in self._by_pair else None
        return row[1] if row else None

    def places(self, surface: Surface, pair: Pair) -> list[Point]:
        """Where the nodes of a link are."""
        return surface.corners[["x", "y"]][surface.links["node"][self._by_pair[pair]]].tolist()

    def drop(self, surface: Surface, pair: Pair) -> list[Point]:
        """Remove a link, if there is one, and return its `places`."""
        if pair not in self._by_pair:
            return []
        places, row = self.places(surface, pair), self._by_pair.pop(pair)
        call(drop_link, surface, row)
        self.rows[row], self._ends[row] = None, math.nan
        while self.rows and self.rows[-1] is None:  # Kernels take a mesh with any rows to have links.
            self.rows.pop()
        surface.state["links"] = len(self.rows)
        return places

    def put(self, surface: Surface, link: Row, may_snap: MaySnap, containing: Any, row: int | None = None) -> Surface:
        """Add a link in this row or the first blank one. The surface has room for its nodes, and may be replaced."""
        if row is None:
            row = self.rows.index(None) if len(self.rows) > len(self) else len(self.rows)
        if row >= len(surface.links):
            links, exits = resized(surface.links, 2 * row + 4), resized(surface.exits, 2 * row + 4)
            links["node"][len(surface.links) :], surface = NO_NODE, surface._replace(links=links, exits=exits)
            self._ends = np.concatenate([self._ends, np.full((len(links) - len(self._ends), 2, 2), math.nan)])
        self.rows += [None] * (row + 1 - len(self.rows))
        self.rows[row], self._by_pair[link[0]], (self._ends[row], surface.links["cost"][row]) = link, row, link
        surface.state["links"] = len(self.rows)
        for end in range(2):
            self._place_end(surface, row, end, may_snap, containing)
        return surface

    def place_again(self, surface: Surface, bounds: Bounds, may_snap: MaySnap, containing: Any) -> None:
        """Put back on the ground the ends of links that are in or near a box, whose triangles have been replaced."""
        if self._by_pair:
            spare = self.reach + surface.tolerance
            xs, ys, (x0, y0, x1, y1) = self._ends[:, :, 0], self._ends[:, :, 1], bounds
            is_near = (xs >= x0 - spare) & (xs <= x1 + spare) & (ys >= y0 - spare) & (ys <= y1 + spare)
            for row, end in np.argwhere(is_near).tolist():
                self._place_end(surface, row, end, may_snap, containing)

    def _place_end(self, surface: Surface, row: int, end: int, may_snap: MaySnap, containing: Any) -> None:
        given_x, given_y = self._ends[row, end].tolist()
        triangle, x, y = call(locate_near, surface, given_x, given_y, self.reach, containing)
        is_moved = max(abs(x - given_x), abs(y - given_y)) > surface.tolerance
        if triangle >= 0 and is_moved and not may_snap((given_x, given_y), (x, y)):
            triangle = -1
        if triangle < 0 or not is_moved:
            x, y = given_x, given_y
        link = surface.links[row]
        node = link["node"][end]
        if node == NO_NODE or (surface.corners["edge"][node] // 3, link["x"][end], link["y"][end]) != (triangle, x, y):
            call(place_link_end, surface, row, end, triangle, x, y)
