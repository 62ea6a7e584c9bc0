"""A level's shapes, and the ground that they leave for a disc of one radius."""

import contextlib
import dataclasses
import functools
from collections.abc import Collection, Mapping
from typing import Any, Self

import numpy as np
import shapely

from ...kernels.mesh.triangles import TOLERANCE
from . import polygons
from .delaunay import Misfit
from .margins import margin_of
from .outlines import Shape, less, polygons_in, united
from .snapshot import Bounds, MeshSnapshot
from .triangulation import patched, triangulated
from .welding import are_rounded, fitted, rounding_gap, welded

_SPARE = 4099  # Tolerances round an edit, which keep its box clear of its walls


def _without(ground: Shape, obstacles: Any) -> Shape:
    ground = less(ground, united(obstacles)) if len(obstacles) else ground
    return ground if ground.geom_type.endswith("Polygon") else shapely.MultiPolygon(polygons_in(ground).tolist())


def _plain(ground: Shape) -> Shape:
    """A vertex in the middle of a straight wall would be a corner for every search to visit."""
    return shapely.simplify(ground, 0)


@dataclasses.dataclass(frozen=True)
class Level:
    floor: Shape  # What the mesh was made with
    tolerance: float
    obstacles: Mapping[int, Shape] = dataclasses.field(default_factory=dict)  # Those added since, by id
    next_id: int = 0
    version: int = 0

    @classmethod
    def of(cls, walkable: Any, obstacles: Any, weld: float | None) -> Self:
        """`weld` is as for `NavMesh`."""
        given = polygons.shapes_of(walkable, "walkable"), polygons.shapes_of(obstacles, "obstacles")
        polygons.check_vertices(sum(shapely.count_coordinates(shapes) for shapes, _ in given), "this level")
        floors, blocks = (polygons.valid(*each) for each in given)
        floors = polygons.floors_of(floors, given[0][1])
        tolerance = TOLERANCE * float(abs(shapely.get_coordinates(floors)).max(initial=1e-100))
        is_rounded = are_rounded(floors)
        floor = united(welded(floors, max(rounding_gap(floors, is_rounded) if weld is None else weld, tolerance)))
        is_rounded, blocks = is_rounded or are_rounded(blocks), polygons.clipped(blocks, floor)
        if is_rounded:
            floor, *rest = welded(np.append(floor, blocks), rounding_gap(floor, True))
            blocks = np.array(rest, object)
        return cls(_plain(_without(floor, polygons.solid(blocks, tolerance))), tolerance)

    def added(self, obstacles: Any) -> tuple["Level", range]:
        given = polygons.valid(*polygons.shapes_of(obstacles, "polygon"))
        shapes = polygons.clipped(given, self.floor)
        if are_rounded(given):
            fixed, gap = np.array([self.floor, *self.obstacles.values()]), rounding_gap(self.floor.envelope, True)
            shapes[:] = [shape if shape.is_empty else fitted(shape, fixed, gap) for shape in welded(shapes, gap)]
        shapes = polygons.solid(shapes, self.tolerance)
        ids = range(self.next_id, self.next_id + len(shapes))
        more = {**self.obstacles, **dict(zip(ids, shapes, strict=True))}
        return dataclasses.replace(self, obstacles=more, next_id=ids.stop, version=self.version + 1), ids

    def removed(self, ids: Collection[int]) -> "Level":
        rest = {key: shape for key, shape in self.obstacles.items() if key not in ids}
        return dataclasses.replace(self, obstacles=rest, version=self.version + 1)

    def record(self) -> dict[str, Any]:
        obstacles = {key: shape.wkb for key, shape in self.obstacles.items()}
        return vars(self) | {"floor": self.floor.wkb, "obstacles": obstacles}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        obstacles = {key: shapely.from_wkb(saved) for key, saved in record["obstacles"].items()}
        floor = shapely.from_wkb(record["floor"])
        return cls(floor, record["tolerance"], obstacles, record["next_id"], record["version"])


@dataclasses.dataclass(frozen=True)
class Ground:
    """Where the centre of a disc may be: the floor shrunk by its radius, less the obstacles grown by it."""

    radius: float
    floor: Shape
    obstacles: Mapping[int, Shape]

    @classmethod
    def of(cls, level: Level, radius: float) -> "Ground":
        radius = radius and max(radius, 64 * level.tolerance)  # A thinner margin would be lost in rounding.
        floor = _plain(_without(level.floor, margin_of(level.floor, radius, outside=False))) if radius else level.floor
        return cls(radius, floor, {}).following(level)

    def following(self, level: Level) -> "Ground":
        obstacles = {key: self.obstacles.get(key) or self._grown(shape) for key, shape in level.obstacles.items()}
        return Ground(self.radius, self.floor, obstacles)

    def _grown(self, shape: Shape) -> Shape:
        return _plain(united([shape, *margin_of(shape, self.radius, outside=True)])) if self.radius else shape

    def whole(self) -> Shape:
        ground = _without(self.floor, list(self.obstacles.values()))
        polygons.check_vertices(shapely.count_coordinates(ground), "this level")
        return ground

    def inside(self, window: Shape) -> Shape:
        obstacles = np.array(list(self.obstacles.values()), object)
        floor = shapely.MultiPolygon(polygons_in(shapely.intersection(self.floor, window)).tolist())
        return _without(floor, obstacles[shapely.intersects(window, obstacles)])

    def snapshot(self, tolerance: float) -> MeshSnapshot:
        return triangulated(self.whole(), tolerance, functools.partial(MeshSnapshot.of, tolerance))

    def snapshot_after(self, earlier: "Ground", snapshot: MeshSnapshot) -> MeshSnapshot:
        """Given that of an earlier ground, which differs by some obstacles."""
        either = {**earlier.obstacles, **self.obstacles}
        changed = [key for key in sorted(earlier.obstacles.keys() ^ self.obstacles.keys()) if not either[key].is_empty]
        if not changed:
            return snapshot
        box_of = functools.partial(_box_round, spare=_SPARE * snapshot.surface.tolerance)
        whole_box = box_of([either[key] for key in changed])
        if len(changed) <= _most_patches(snapshot, whole_box):
            with contextlib.suppress(Misfit, shapely.errors.GEOSException):
                obstacles, stepped = dict(earlier.obstacles), snapshot
                for key in changed:
                    if obstacles.pop(key, None) is None:
                        obstacles[key] = either[key]
                    box, ground = box_of(either[key]), Ground(self.radius, self.floor, obstacles)
                    stepped = stepped.edited(box, patched(stepped, box, ground.inside))
                polygons.check_vertices(len(stepped.triangles) // 2, "this level")
                return stepped
        return triangulated(self.whole(), snapshot.surface.tolerance, functools.partial(snapshot.edited, whole_box))


def _most_patches(snapshot: MeshSnapshot, box: Bounds) -> float:
    """How many edits in a box take as long one by one as together, when all the ground is triangulated again."""
    triangles, sights = len(snapshot.triangles), len(snapshot.sights)
    share = min(max(box[2] - box[0], box[3] - box[1]) / snapshot.span, 1.0)  # Of the corners' views
    one, together = 1300 + 0.3 * triangles + 0.017 * sights, 2000 + 2 * triangles + 0.45 * share * sights  # µs
    return max(1.0, together / one)


def _box_round(shapes: Any, spare: float) -> Bounds:
    x0, y0, x1, y1 = shapely.total_bounds(shapes).tolist()
    return x0 - spare, y0 - spare, x1 + spare, y1 + spare
