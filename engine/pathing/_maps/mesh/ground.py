"""The walkable ground of a level for discs of one radius, and its costs under one set of factors for kinds."""

import bisect
import math
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..._core import checks
from ..._core.kinds import Factors
from ..._core.types import Bounds, Point
from .closures import FILL_REACH, closed_part
from .doors import DoorLabels
from .indexes import Floor, ShapeIndex, within
from .joining import NO_LINES, Linework
from .layers import GroundLayers, lines_between
from .level import Feature, LevelBase, Role
from .margins import margin_of
from .outlines import Shape, plain, united, walls_of, without
from .polygons import check_vertices
from .tables import Measures
from .welding import flush

_SOLID = (Role.OBSTACLE, Role.DOOR)
_SPARE = 4099  # The margin round an edit, in tolerances, which keeps its box clear of its walls
_MARGIN = 1.01  # Radii: the farthest that a margin reaches from its wall
_LINK_REACH = 1.5  # Radii. From the very corner of a room, a disc's centre is √2 of them away.


class Recipe(NamedTuple):
    """The radius and the cost factors that set one of a level's meshes apart from the others."""

    radius: float = 0.0
    factors: Factors = ()


def grown_box(box: Bounds, margin: float) -> Bounds:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


class Ground:
    """The shapes that one mesh is triangulated from: a level's base, and the features that the mesh has taken in."""

    def __init__(self, base: LevelBase, recipe: Recipe) -> None:
        self.base, self.recipe, self._factors = base, recipe, dict(recipe.factors)
        self.radius = recipe.radius and max(recipe.radius, 64 * base.tolerance)  # A thinner margin would be lost.
        self.features: dict[int, Feature] = {}
        self._solids: dict[int, Shape] = {}  # The obstacles and doors, grown by the radius
        self._index = ShapeIndex()
        self._costs = [self._bare_cost] * (self._bare_cost < math.inf)  # Sorted; each open area adds one
        self._floor: Floor | None = None if self.radius else base.indexed_floor  # Shrunk by the radius

    @property
    def measures(self) -> Measures:
        return Measures(self.base.tolerance, self.base.spacing, self.base.grain, _LINK_REACH * self.radius)

    @property
    def cost_range(self) -> tuple[float, float]:
        """The least and the most that any of the ground may cost."""
        return (self._costs[0], self._costs[-1]) if self._costs else (1.0, 1.0)

    def priced(self, cost: float, kind: int, most: float = checks.MAX_COST) -> float:
        """A cost times the factor of its kind, within the limits of costs; inf if the kind is closed."""
        if (factor := self._factors.get(kind, 1.0)) == math.inf:
            return math.inf
        return cost and min(max(cost * factor, min(cost, checks.MIN_COST)), most)

    def put(self, key: int, feature: Feature | None, is_grown: bool = False) -> Bounds | None:
        """Add a feature or remove one, and return a box that holds all that this changes, if there is anything."""
        shape = feature and feature.shape
        if feature and feature.role in _SOLID and not is_grown:
            shape = self._grown(shape)  # This comes first, since it may be refused.
        if old := self.features.pop(key, None):
            old_shape = self._solids.pop(key, old.shape)
            shape = shape if feature else old_shape
            self._index.discard(key)
            self._count_cost(old, -1)
        if feature:
            if feature.role in _SOLID:
                self._solids[key] = shape
            self._index.add(key, shape)
            self._count_cost(feature, 1)
            self.features[key] = feature
        changed = feature or old
        if changed is None or shape is None or shape.is_empty:
            return None
        moves_walls = changed.role == Role.GROUND or (changed.role == Role.AREA and math.inf in self._factors.values())
        reach = _MARGIN * self.radius + self._fill_reach if moves_walls else 0.0
        return grown_box(shape.bounds, _SPARE * self.base.tolerance + reach)

    def lines_in(self, box: Bounds | None, labels: DoorLabels, precision: float = 0.0) -> Linework:
        """The walls, borders and door edges within a box, or all of them.

        With a `precision`, every vertex is first put on a lattice that fine.
        """
        keys = self._keys_near(box, 0.0)
        ground = without(
            self._floor_in(box), [self._solids[key] for key in keys if self.features[key].role == Role.OBSTACLE]
        )
        if box is None:
            check_vertices(shapely.count_coordinates(ground), "this level")
        if (layers := self.layers_in(box, labels)).doors:
            ground, *doors = flush([ground, *layers.doors.values()], self.base.tolerance)
            layers = layers._replace(doors=dict(zip(layers.doors, doors, strict=True)))
        ground = shapely.set_precision(ground, precision) if precision else ground
        lines = lines_between(ground, layers, precision) if layers.shapes else Linework(walls_of(ground)[0], NO_LINES)
        check_vertices(len(lines.walls) + len(lines.borders) // 2, "this level")
        return lines

    def may_snap(self, given: Point, moved: Point) -> bool:
        """Could a point walk from where the end of a link was given to where a disc fits?"""
        line = shapely.LineString([given, moved])
        box = grown_box(line.bounds, self.radius / 4 + _SPARE * self.base.tolerance)
        obstacles = [
            self.features[key].shape
            for key in self._keys_near(box, 0.0)
            if key >= 0 and self.features[key].role == Role.OBSTACLE
        ]
        bare = without(self._open_floor_in(box), obstacles)
        return line.length - shapely.intersection(line, bare).length < 4 * self.base.tolerance

    @property
    def _bare_cost(self) -> float:
        return self.priced(1.0, 0)

    @property
    def _fill_reach(self) -> float:
        return FILL_REACH * self.base.crack_width if math.inf in self._factors.values() else 0.0

    def _count_cost(self, feature: Feature, step: int) -> None:
        if feature.role == Role.AREA and (cost := self.priced(feature.cost, feature.kind)) < math.inf:
            if step > 0:
                bisect.insort(self._costs, cost)
            else:
                del self._costs[bisect.bisect_left(self._costs, cost)]

    def _keys_near(self, box: Bounds | None, margin: float) -> list[int]:
        if box is None:
            return [key for key in sorted(self.features) if not self.features[key].shape.is_empty]
        return self._index.near(grown_box(box, margin))

    def _grown(self, shape: Shape) -> Shape:
        if not self.radius or shape.is_empty:
            return shape
        margin = margin_of(shape, self.radius, outside=True)
        if type(shape) is shapely.Polygon and shapely.equals(shape, shape.convex_hull):
            return shapely.convex_hull(shapely.multipolygons(margin))
        return plain(united([shape, *margin]))

    def _shrunk(self, floor: Shape) -> Shape:
        return plain(without(floor, margin_of(floor, self.radius, outside=False))) if self.radius else floor

    def _is_closed(self, feature: Feature) -> bool:
        return feature.role == Role.AREA and self.priced(feature.cost, feature.kind) == math.inf

    def _floor_in(self, box: Bounds | None) -> Shape:
        """Where a disc's centre may be within a box, but for the obstacles that have been added."""
        near = [self.features[key] for key in self._keys_near(box, 2 * self.radius + self._fill_reach)]
        if self._bare_cost == math.inf or any(each.role == Role.GROUND or self._is_closed(each) for each in near):
            return within(self._shrunk(self._open_floor_in(box and grown_box(box, 2 * self.radius))), box)
        if self._floor is None:
            self._floor = Floor(self._shrunk(self.base.floor))
        return self._floor.inside(box)

    def _open_floor_in(self, box: Bounds | None) -> Shape:
        """The floor and the added ground within a box, less what is of a closed kind."""
        near = [self.features[key] for key in self._keys_near(box, self._fill_reach)]
        floor = self.base.indexed_floor.inside(box)
        if grounds := [each.shape for each in near if each.role == Role.GROUND]:
            floor = plain(within(united(flush([floor, *grounds], self.base.tolerance)), box))
        areas, base = [each for each in near if each.role == Role.AREA], self.base
        are_closed, is_bare_closed = np.array(list(map(self._is_closed, areas)), bool), self._bare_cost == math.inf
        if floor.is_empty or not (is_bare_closed or are_closed.any()):
            return floor
        bare = shapely.box(*grown_box(floor.bounds, self._fill_reach)) if is_bare_closed else None
        shapes = np.array([each.shape for each in areas], object)
        closed = closed_part(shapes, are_closed, bare, base.crack_width, base.tolerance)
        return floor if closed.is_empty else plain(without(floor, [closed]))

    def layers_in(self, box: Any, labels: DoorLabels) -> GroundLayers:
        """The areas and doors that lie on the ground within a box, or on all of it."""
        near = {key: self.features[key] for key in self._keys_near(box, self.base.crack_width)}
        areas = [(each.shape, self.priced(each.cost, each.kind)) for each in near.values() if each.role == Role.AREA]
        areas = [(shape, cost) for shape, cost in areas if cost < math.inf]
        bare = self._bare_cost if self._bare_cost < math.inf else self.cost_range[1]
        doors = {key: self._solids[key] for key, each in near.items() if each.role == Role.DOOR}
        return GroundLayers(
            bare, areas if any(cost != bare for _, cost in areas) else [], doors, labels, self.base.crack_width
        )
