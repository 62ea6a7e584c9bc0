"""Levels made of polygons."""

import math
import weakref
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self, overload

import numpy as np
from numpy.typing import NDArray

from ..._core import checks
from ..._core.checks import show
from ..._core.extras import require
from ..._core.saving import MESH_FORMAT, Record
from ..._core.types import Floats, Integer, Mask, Number, Point, PointLike, PointsLike, PolygonLike, PolygonsLike
from ..._search.hierarchy.table import DEFAULT_MAX_BYTES, check_bytes
from ..base import Map
from ..grid.grid import Grid
from .landmarks import LANDMARK_BYTES
from .points import MAX_COORDINATE, is_one_point, pairs_of, points_of
from .space import Family, MeshSpace

_READ_ONLY = "a mesh from for_radius() is read-only; edit the mesh that it came from"


def require_shapely() -> None:
    if not hasattr(require("shapely", "shapely", "a navigation mesh", "mesh"), "constrained_delaunay_triangles"):
        raise ImportError("a navigation mesh needs shapely 2.1 or later: pip install --upgrade shapely")


def radius_of(value: object) -> float:
    return checks.number(value, "radius", 0, MAX_COORDINATE)


class NavMesh(Map[Point, PointLike]):
    """Ground on which paths run at any angle. Its borders are walkable, but a gap of no width is not.

    A polygon is a sequence of `(x, y)` points in either winding, or a Shapely geometry.

    Args:
        walkable: One polygon or many, which may touch and overlap.
        obstacles: Polygons to take out of it for good. They may stick out. A line is a thin wall.
        radius: The mesh is where the centre of a disc of this radius may be.
        weld: Gaps between walkable polygons that are narrower than this are closed. The default closes those that
            float32 rounding leaves.
    """

    _OWN: ClassVar[tuple[str, ...]] = ("_family", "_mesh_space", "_radius", "_parent", "_others")

    def __init__(
        self, walkable: PolygonsLike, obstacles: PolygonsLike = (), *, radius: Number = 0.0, weld: Number | None = None
    ) -> None:
        require_shapely()
        from .level import Level

        radius, weld = radius_of(radius), None if weld is None else checks.number(weld, "weld", 0, MAX_COORDINATE)
        self._join(family := Family(Level.of(walkable, obstacles, weld)), family.new_space(radius), radius, None)

    def _join(self, family: Family, space: MeshSpace, radius: float, parent: "NavMesh | None") -> None:
        self._family, self._mesh_space, self._radius, self._parent = family, space, radius, parent
        self._others: weakref.WeakValueDictionary[float, NavMesh] = weakref.WeakValueDictionary()

    @classmethod
    def from_grid(cls, grid: Grid, *, radius: Number = 0.0) -> Self:
        """The open cells of a square grid as they are now. Cell (x, y) spans x ± 0.5 and y ± 0.5.

        Fences that are closed both ways become thin walls. Costs, links, one-way steps and wrapping are not kept.
        """
        if not isinstance(grid, Grid):
            raise TypeError(f"from_grid() takes a square Grid, not {show(grid)}")
        require_shapely()
        from .tracing import fences, open_squares

        closed = [(a, b) for a, b, cost in Grid.edges.fget(grid) if cost == math.inf]  # type: ignore[attr-defined]
        return cls(open_squares(grid.costs < math.inf), fences(closed, max(grid.costs.shape)), radius=radius)

    @property
    def radius(self) -> float:
        return self._radius

    @property
    def version(self) -> int:
        """A number that rises with each edit."""
        return self._family.level.version

    @property
    def triangles(self) -> Floats:
        """A fresh `(n, 3, 2)` array, for drawing."""
        snapshot = self._mesh_space.snapshot
        return snapshot.triangles.compress(snapshot.surface.regions > 0, axis=0)

    def for_radius(self, r: Number) -> "NavMesh":
        """A read-only mesh of the same level for discs of radius `r`, which follows edits while it is kept."""
        if self._parent is not None:
            return self._parent.for_radius(r)
        return self._derived(radius_of(r), self._mesh_space.is_prepared, None)

    def _derived(self, radius: float, is_prepared: bool, tables: Record | None) -> "NavMesh":
        with self._family.lock:
            if (mesh := self._others.get(radius)) is None:
                mesh = object.__new__(NavMesh)
                mesh._join(self._family, self._family.new_space(radius, is_prepared, tables), radius, self)
                self._others[radius] = mesh
            return mesh

    def prepare(self, *, hierarchy: bool = False, max_bytes: Integer = DEFAULT_MAX_BYTES) -> None:
        """Compute landmarks, which speed up queries, here and on the meshes from `for_radius`. Edits stay allowed."""
        if checks.flag(hierarchy, "hierarchy"):
            raise ValueError("a NavMesh has no hierarchy; call prepare() with no arguments")
        size = LANDMARK_BYTES * len(self._mesh_space.snapshot.surface.corners)
        check_bytes(size, checks.integer(max_bytes, "max_bytes", 0))
        self._family.prepare(self._mesh_space if self._parent else None)

    @overload
    def add_obstacle(self, polygon: PolygonLike) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def add_obstacle(self, polygon: Iterable[PolygonLike]) -> list[int]: ...
    def add_obstacle(self, polygon: PolygonsLike) -> int | list[int]:
        """Add one obstacle and return its id, or many and return theirs."""
        from .polygons import listed

        polygons, is_one = listed(polygon, "polygon")
        with self._editable().lock:
            level, ids = self._family.level.added(polygons[0] if is_one else polygons)
            self._family.move_to(level)
        return ids[0] if is_one else list(ids)

    def remove_obstacle(self, id: Integer | Iterable[Integer]) -> None:
        """Remove what `add_obstacle` added: one, or many."""
        ids = {checks.integer(each, "an obstacle's id", 0) for each in (id if isinstance(id, Iterable) else [id])}
        with self._editable().lock:
            if missing := ids - self._family.level.obstacles.keys():
                raise ValueError(f"there is no obstacle {min(missing)}; ids come from add_obstacle()")
            self._family.move_to(self._family.level.removed(ids))

    @overload
    def contains(self, points: Sequence[Number]) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def contains(self, points: PointsLike) -> Mask: ...
    def contains(self, points: PointsLike) -> bool | Mask:
        """Is a point on the mesh? Or each of many."""
        shares = self._mesh_space.snapshot.walkable_shares(np.tile(points_of(points, "points"), 2))
        return _one_or_all(shares > 0, points)

    @overload
    def nearest_open(self, points: Sequence[Number]) -> Point | None: ...
    @overload
    def nearest_open(self, points: Iterable[PointLike]) -> Floats | None: ...
    def nearest_open(self, points: PointsLike) -> Point | Floats | None:
        """The point of the mesh that is nearest one point, or each of many. None if the mesh is empty."""
        moved = points_of(points, "points")
        return _one_or_all(moved, points) if self._mesh_space.snapshot.move_onto(moved) else None

    @overload
    def connected(self, a: Sequence[Number], b: Sequence[Number]) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def connected(self, a: PointsLike, b: PointsLike) -> Mask: ...
    def connected(self, a: PointsLike, b: PointsLike) -> bool | Mask:
        """Is there a route from `a` to `b`? Or for many pairs."""
        return _one_or_all(self._mesh_space.snapshot.are_connected(pairs_of(a, b, ("a", "b"))), a, b)

    @overload
    def line_of_sight(self, a: Sequence[Number], b: Sequence[Number]) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def line_of_sight(self, a: PointsLike, b: PointsLike) -> Mask: ...
    def line_of_sight(self, a: PointsLike, b: PointsLike) -> bool | Mask:
        """Can the straight line from `a` to `b` be walked? Or many lines."""
        return _one_or_all(self._mesh_space.snapshot.walkable_shares(pairs_of(a, b, ("a", "b"))) == 1, a, b)

    @overload
    def raycast(self, a: Sequence[Number], b: Sequence[Number]) -> Point: ...  # type: ignore[overload-overlap]
    @overload
    def raycast(self, a: PointsLike, b: PointsLike) -> Floats: ...
    def raycast(self, a: PointsLike, b: PointsLike) -> Point | Floats:
        """The farthest point toward `b` that a straight walk reaches, or many. From off the mesh it is `a`."""
        ends = pairs_of(a, b, ("a", "b"))
        shares, starts, goals = self._mesh_space.snapshot.walkable_shares(ends)[:, None], ends[:, :2], ends[:, 2:]
        return _one_or_all(np.where(shares == 1, goals, starts + np.maximum(shares, 0) * (goals - starts)), a, b)

    def _editable(self) -> Family:
        if self._parent is not None:
            raise TypeError(_READ_ONLY)
        return self._family

    def __reduce__(self) -> tuple[object, ...]:
        with self._family.lock:
            level, is_prepared, tables = self._family.level, self._mesh_space.is_prepared, self._mesh_space.record()
        if self._parent is not None:
            return NavMesh._restore_radius, (self._parent, self._radius, is_prepared, tables), self.__getstate__()
        record = {"level": level.record(), "radius": self._radius, "prepared": is_prepared, "tables": tables}
        return self._from_record, (MESH_FORMAT.stamp(record),), self.__getstate__()

    def _restore(self, record: Record) -> None:
        record = MESH_FORMAT.upgrade(record, type(self).__name__)
        require_shapely()
        from .level import Level

        family, radius = Family(Level.from_record(record["level"])), radius_of(record["radius"])
        self._join(family, family.new_space(radius, bool(record["prepared"]), record["tables"]), radius, None)

    @classmethod
    def _restore_radius(
        cls, parent: "NavMesh", radius: float, prepared: bool, tables: Record | None = None
    ) -> "NavMesh":
        """Saved games name this method, so it keeps its name."""
        return parent._derived(radius_of(radius), bool(prepared), tables)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.triangles):,} triangles, radius={self._radius:g}>"


def _one_or_all(answers: NDArray[Any], *asked: object) -> Any:
    if not all(map(is_one_point, asked)):
        return answers
    return tuple(answers[0].tolist()) if answers.ndim == 2 else answers[0].item()


def mesh_space_of(value: object) -> MeshSpace | None:
    return value._mesh_space if isinstance(value, NavMesh) else None
