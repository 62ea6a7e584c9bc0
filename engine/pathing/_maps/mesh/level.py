"""A level as the user has described it: its floor, and the shapes and links that have been added since.

All the level's meshes are built from this description.
"""

import dataclasses
import enum
import functools
import math
import threading
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import shapely

from ..._core.saving import Record
from ..._core.types import Bounds, Point
from ...kernels.mesh.triangles import TOLERANCE
from . import polygons
from .indexes import Floor, ShapeIndex
from .outlines import Shape, Shapes, plain, united, without
from .welding import are_rounded, fitted, rounding_gap, welded

# Between Steiner points: a share of the typical gap between the floor's vertices, and at most a share of its width
_SPACING, _WIDEST_SPACING = 0.5, 1 / 96


class Role(enum.StrEnum):
    """The kinds of shape that can be added to a level."""

    OBSTACLE = "obstacle"
    DOOR = "door"
    AREA = "area"
    GROUND = "ground"

    @property
    def with_article(self) -> str:
        return f"{'an' if self[0] in 'ao' else 'a'} {self}"


class Feature(NamedTuple):
    """A shape that has been added to a level."""

    role: Role
    shape: Shape
    given: Shape | None = None  # As it was given, if it has been clipped or thickened to suit the base
    cost: float = 1.0
    kind: int = 0

    def record(self) -> tuple[Any, ...]:
        return str(self.role), self.shape.wkb, None if self.given is None else self.given.wkb, self.cost, self.kind

    @classmethod
    def from_record(cls, record: tuple[Any, ...]) -> Self:
        role, shape, given, cost, kind = record
        return cls(Role(role), shapely.from_wkb(shape), shapely.from_wkb(given), float(cost), int(kind))


class Link(NamedTuple):
    """A link's cost and kind. Its two ends are its key in `Level.links`."""

    cost: float
    kind: int
    is_two_way: bool  # Was it added together with the way back?


@dataclasses.dataclass(frozen=True, eq=False)
class LevelBase:
    """The fixed part of a level: the floor and obstacles that it was made with, and lengths that follow from its size.

    If a level is given a new base, its meshes are built anew.
    """

    floor: Shape
    blocks: Shapes  # The obstacles that were taken out of the floor, as they were given
    bounds: Bounds  # Round the floor; or round all ground, if some has been added far from that
    tolerance: float
    grain: float = 0.0  # The size of the tiles that its areas were traced from, or 0

    @functools.cached_property
    def indexed_floor(self) -> Floor:
        return Floor(self.floor)

    @functools.cached_property
    def crack_width(self) -> float:
        """The widest crack that float32 rounding leaves."""
        return max(rounding_gap(shapely.box(*self.bounds), True), self.tolerance)

    @functools.cached_property
    def spacing(self) -> float:
        """The greatest gap between Steiner points."""
        x0, y0, x1, y1 = self.bounds
        area = max(self.floor.area, (x1 - x0) * (y1 - y0) / 16)
        typical = math.sqrt(area / max(shapely.count_coordinates(self.floor), 1))
        return max(min(_SPACING * typical, _WIDEST_SPACING * max(x1 - x0, y1 - y0)), self.tolerance)

    @functools.cached_property
    def _solid_blocks(self) -> shapely.STRtree:
        return shapely.STRtree(polygons.solid(polygons.clipped(self.blocks, self.bounds), self.tolerance))

    def under_blocks(self, shape: Shape) -> Shape:
        """What is left of some ground once the obstacles that the level was made with are cut out."""
        return without(shape, self._solid_blocks.geometries[np.sort(self._solid_blocks.query(shape))])

    def widened_for(self, grounds: Shapes) -> "LevelBase":
        """This base, or a bigger one if some new ground lies so far out that it would be clipped."""
        corners = shapely.total_bounds(grounds).reshape(2, 2)
        if np.isnan(corners).any() or polygons.is_near(corners, self.bounds):
            return self
        if self.bounds[:2] != self.bounds[2:]:
            corners = np.concatenate([corners, np.reshape(self.bounds, (2, 2))])
        (x0, y0), (x1, y1) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        return dataclasses.replace(self, bounds=(x0, y0, x1, y1), tolerance=TOLERANCE * float(abs(corners).max()))


def _bounds_of(floor: Shape) -> Bounds:
    return (0.0, 0.0, 0.0, 0.0) if floor.is_empty else floor.bounds


def base_of(walkable: Any, obstacles: Any, weld: float | None) -> LevelBase:
    """The base for the arguments of `NavMesh`."""
    given = polygons.shapes_of(walkable, "walkable"), polygons.shapes_of(obstacles, "obstacles")
    polygons.check_vertices(sum(shapely.count_coordinates(shapes) for shapes, _ in given), "this level")
    floors, whole_blocks = (polygons.valid(*each) for each in given)
    floors = polygons.floors_of(floors, given[0][1])
    tolerance = TOLERANCE * float(abs(shapely.get_coordinates(floors)).max(initial=1e-100))
    is_rounded = are_rounded(floors)
    floor = united(welded(floors, max(rounding_gap(floors, is_rounded) if weld is None else weld, tolerance)))
    blocks = polygons.clipped(whole_blocks, bounds := _bounds_of(floor))
    if is_rounded or are_rounded(whole_blocks):
        floor, *rest = welded(np.append(floor, blocks), rounding_gap(floor, True))
        blocks = np.array(rest, object)
    return LevelBase(plain(without(floor, polygons.solid(blocks, tolerance))), whole_blocks, bounds, tolerance)


class Level:
    """A level's fixed base, and the features and links that have been added. The features share one series of ids."""

    def __init__(self, base: LevelBase) -> None:
        self.base, self.next_id, self.version = base, 0, 0
        self.features: dict[int, Feature] = {}
        self.links: dict[tuple[Point, Point], Link] = {}
        self.open_doors: set[int] = set()
        self.lock = threading.RLock()  # Held to edit it, or any of its meshes
        self._solids = ShapeIndex()  # The features that make walls

    def put(self, changes: Mapping[int, Feature | None]) -> None:
        """Add, replace or remove features."""
        for key, feature in changes.items():
            self._solids.discard(key)
            if feature is None:
                self.features.pop(key, None)
            else:
                self.features[key] = feature
                if feature.role != Role.AREA:
                    self._solids.add(key, feature.shape)

    def put_links(self, changes: Mapping[tuple[Point, Point], Link | None]) -> None:
        """Add, replace or remove links."""
        for ends, link in changes.items():
            if link:
                self.links[ends] = link
            else:
                self.links.pop(ends, None)

    def features_of(self, role: Role, given: Shapes, base: LevelBase) -> list[Feature]:
        """New features for some valid shapes, on this level's base or on a new one."""
        shapes = clipped = polygons.clipped(given, base.bounds)
        if not (role == Role.AREA and base.grain) and are_rounded(given):  # Areas from tiles meet their walls already.
            shapes = shapes if role == Role.AREA else welded(shapes, base.crack_width)
            shapes = np.array([self._fitted(shape, base) for shape in shapes], object)
        drawn, shapes = shapes, polygons.solid(shapes, base.tolerance)
        if role == Role.GROUND:
            return [Feature(role, base.under_blocks(shape)) for shape in shapes]
        return [
            Feature(role, shape, None if cut is whole and shape is thin else whole)
            for shape, thin, cut, whole in zip(shapes, drawn, clipped, given, strict=True)
        ]

    def unclipped_for(self, base: LevelBase) -> dict[int, Feature]:
        """The features that were clipped or thickened, made again for a bigger base."""
        return {
            key: self.features_of(feature.role, np.array([feature.given]), base)[0]._replace(
                cost=feature.cost, kind=feature.kind
            )
            for key, feature in self.features.items()
            if feature.given is not None
        }

    def _fitted(self, shape: Shape, base: LevelBase) -> Shape:
        if shape.is_empty:
            return shape
        box = tuple(np.add(shape.bounds, np.array([-4, -4, 4, 4]) * base.crack_width))
        fixed = [base.indexed_floor.near(box), *(self.features[key].shape for key in self._solids.near(box))]
        return fitted(shape, np.array(fixed), base.crack_width)

    def record(self) -> Record:
        base = self.base
        return {
            "floor": base.floor.wkb,
            "blocks": shapely.to_wkb(base.blocks).tolist(),
            "bounds": base.bounds,
            "tolerance": base.tolerance,
            "grain": base.grain,
            "features": records_of(self.features.items()),
            "links": {pair: tuple(link) for pair, link in self.links.items()},
            "open_doors": sorted(self.open_doors),
            "next_id": self.next_id,
            "version": self.version,
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        floor, blocks = shapely.from_wkb(record["floor"]), shapely.from_wkb(np.array(record["blocks"], object))
        level = cls(
            LevelBase(floor, blocks, record["bounds"] or _bounds_of(floor), record["tolerance"], record["grain"])
        )
        level.put({key: Feature.from_record(saved) for key, saved in record["features"].items()})
        level.links = {pair: Link(*link) for pair, link in record["links"].items()}
        level.open_doors = set(record["open_doors"])
        level.next_id, level.version = record["next_id"], record["version"]
        return level


def records_of(features: Iterable[tuple[int, Feature]]) -> dict[int, tuple[Any, ...]]:
    return {key: feature.record() for key, feature in sorted(features)}
