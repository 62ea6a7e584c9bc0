"""Levels made of polygons."""

import math
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, overload

import numpy as np
from numpy.typing import NDArray

from ..._core import checks
from ..._core.checks import show
from ..._core.extras import require
from ..._core.kinds import Factors, factors_of, kinds_for, product_of
from ..._core.saving import MESH_FORMAT, Record
from ..._core.types import (
    Floats,
    Integer,
    KindsLike,
    Mask,
    Number,
    Numbers,
    Point,
    PointLike,
    PointsLike,
    PolygonLike,
    PolygonsLike,
)
from ..._search.hierarchy.table import DEFAULT_MAX_BYTES, check_bytes
from ..base import Map
from ..grid.grid import Grid
from . import probes
from .landmarks import LANDMARK_BYTES
from .points import MAX_COORDINATE, is_one_point, pairs_of, point_of, points_of
from .space import MeshSpace
from .surface import triangles_of

if TYPE_CHECKING:
    from .family import Family

Ids = Integer | Iterable[Integer]

_READ_ONLY = "a mesh from for_radius() or for_costs() is read-only; edit the mesh that it came from"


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

    _OWN: ClassVar[tuple[str, ...]] = ("_family", "_follower", "_parent", "_others")

    def __init__(
        self, walkable: PolygonsLike, obstacles: PolygonsLike = (), *, radius: Number = 0.0, weld: Number | None = None
    ) -> None:
        require_shapely()
        from .family import Family
        from .level import Level, site_of

        radius, weld = radius_of(radius), None if weld is None else checks.number(weld, "weld", 0, MAX_COORDINATE)
        self._join(Family(Level(site_of(walkable, obstacles, weld))), None, radius, (), False, None)

    def _join(
        self,
        family: "Family",
        parent: "NavMesh | None",
        radius: float,
        factors: Factors,
        is_prepared: bool,
        tables: Record | None,
    ) -> None:
        from .ground import Recipe

        self._family, self._parent = family, parent
        self._follower = family.new_follower(Recipe(radius, factors), is_prepared, tables)
        self._others: weakref.WeakValueDictionary[tuple[float, Factors], NavMesh] = weakref.WeakValueDictionary()

    @classmethod
    def from_grid(cls, grid: Grid, *, radius: Number = 0.0, costs: bool = False) -> Self:
        """The open cells of a square grid as they are now. Cell (x, y) spans x ± 0.5 and y ± 0.5.

        Fences that are closed both ways become thin walls. With `costs`, the cells' costs and kinds become areas, and
        links are kept. One-way steps, priced steps and wrapping never are.
        """
        if not isinstance(grid, Grid):
            raise TypeError(f"from_grid() takes a square Grid, not {show(grid)}")
        require_shapely()
        from .tiled import mesh_of_grid

        return mesh_of_grid(cls, grid, radius_of(radius), checks.flag(costs, "costs"))

    @property
    def radius(self) -> float:
        return self._follower.ground.recipe.radius

    @property
    def version(self) -> int:
        """A number that rises with each edit."""
        return self._family.level.version

    @property
    def triangles(self) -> Floats:
        """A fresh `(n, 3, 2)` array of the ground that can be walked, for drawing."""
        with self._follower.space.reading() as tables:
            return triangles_of(tables.surface, probes.are_walkable(tables.surface))

    @property
    def links(self) -> tuple[tuple[Point, Point, float], ...]:
        """Each link as `(a, b, cost)`. A two-way link is listed in both directions."""
        with self._family.lock:
            ground, links = self._follower.ground, self._family.level.links
            priced = [(a, b, ground.priced(link.cost, link.kind, MAX_COORDINATE)) for (a, b), link in links.items()]
        return tuple(link for link in priced if link[2] < math.inf)

    def for_radius(self, r: Number) -> "NavMesh":
        """A read-only mesh of the same level for discs of radius `r`, which follows edits while it is kept."""
        return self._derived(radius_of(r), self._follower.ground.recipe.factors)

    def for_costs(self, factors: Mapping[Any, Number]) -> "NavMesh":
        """A read-only mesh on which the areas and links of some kinds cost so many times as much; 0 closes them.

        Ground with no area is of kind 0. The mesh follows edits while it is kept.
        """
        return self._derived(self.radius, product_of(self._follower.ground.recipe.factors, factors_of(factors)))

    def _derived(
        self, radius: float, factors: Factors, is_prepared: bool | None = None, tables: Record | None = None
    ) -> "NavMesh":
        source = self._parent or self
        with self._family.lock:
            if (mesh := source._others.get((radius, factors))) is None:
                mesh, is_prepared = (
                    object.__new__(NavMesh),
                    self._follower.is_prepared if is_prepared is None else is_prepared,
                )
                NavMesh._join(mesh, self._family, source, radius, factors, is_prepared, tables)
                source._others[radius, factors] = mesh
            return mesh

    def prepare(self, *, hierarchy: bool = False, max_bytes: Integer = DEFAULT_MAX_BYTES) -> None:
        """Compute landmarks, which speed up queries, here and on the meshes derived from this. Edits stay allowed."""
        if checks.flag(hierarchy, "hierarchy"):
            raise ValueError("a NavMesh has no hierarchy; call prepare() with no arguments")
        with self._family.lock:
            nodes = int(self._follower.tables.surface.state["nodes"][0])
            check_bytes(LANDMARK_BYTES * nodes, checks.integer(max_bytes, "max_bytes", 0))
            own = self._follower.ground.recipe
            for follower in self._family.followers:
                recipe = follower.ground.recipe
                if (
                    self._parent is None
                    or follower is self._follower
                    or (not own.radius and recipe.factors == own.factors != ())
                ):
                    follower.prepare()

    @overload
    def add_obstacle(self, polygon: PolygonLike) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def add_obstacle(self, polygon: Iterable[PolygonLike]) -> list[int]: ...
    def add_obstacle(self, polygon: PolygonsLike) -> int | list[int]:
        """Add one obstacle and return its id, or many and return theirs."""
        return self._add("obstacle", polygon)

    def remove_obstacle(self, id: Ids) -> None:
        """Remove what `add_obstacle` added: one, or many."""
        self._remove("obstacle", id)

    @overload
    def add_area(self, polygon: PolygonLike, cost: Number = 1.0, *, kind: Integer = 0) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def add_area(self, polygon: Iterable[PolygonLike], cost: Numbers = 1.0, *, kind: KindsLike = 0) -> list[int]: ...
    def add_area(self, polygon: PolygonsLike, cost: Numbers = 1.0, *, kind: KindsLike = 0) -> int | list[int]:
        """Have the ground in a polygon, or in many, cost so much for each unit of length. Returns an id for each.

        A later area lies over an earlier one. Its `kind` says which factor it has on a mesh from `for_costs`.
        """
        return self._add("area", polygon, lambda count: _area_traits(cost, kind, count))

    def remove_area(self, id: Ids) -> None:
        """Remove what `add_area` added: one, or many."""
        self._remove("area", id)

    @overload
    def add_ground(self, polygon: PolygonLike) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def add_ground(self, polygon: Iterable[PolygonLike]) -> list[int]: ...
    def add_ground(self, polygon: PolygonsLike) -> int | list[int]:
        """Add walkable ground, such as a bridge, and return an id for each polygon. All obstacles lie over it."""
        return self._add("ground", polygon)

    def remove_ground(self, id: Ids) -> None:
        """Remove what `add_ground` added: one, or many."""
        self._remove("ground", id)

    @overload
    def add_door(self, polygon: PolygonLike) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def add_door(self, polygon: Iterable[PolygonLike]) -> list[int]: ...
    def add_door(self, polygon: PolygonsLike) -> int | list[int]:
        """Add an obstacle that `set_open` can switch in microseconds, and return an id for each polygon. It starts shut."""
        return self._add("door", polygon)

    def set_open(self, id: Ids, is_open: bool | Iterable[bool] | Mask) -> None:
        """Open or shut one door, or many. `is_open` is one for all, or one each."""
        ids = [id] if type(id) is int else _ids_of(id, "a door")
        states = [is_open] * len(ids) if type(is_open) is bool else _flags_for(is_open, len(ids))
        self._editable().set_open(ids, states)

    def remove_door(self, id: Ids) -> None:
        """Remove what `add_door` added: one, or many."""
        self._remove("door", id)

    def add_link(
        self, a: PointsLike, b: PointsLike, cost: Numbers, *, two_way: bool = False, kind: KindsLike = 0
    ) -> None:
        """Allow a move from `a` to `b`, or many, for exactly `cost`, while both are on the mesh. It replaces any such link.

        With a radius, an end that is too near a wall counts as the nearest point at which the disc fits. Its `kind`
        says which factor it has on a mesh from `for_costs`.
        """
        pairs = _ends_of(a, b)
        costs = [
            checks.number(each, "a link's cost", 0, MAX_COORDINATE)
            for each in checks.numbers_for(cost, len(pairs), "cost").tolist()
        ]
        kinds = kinds_for(kind, (len(pairs),), "kind").tolist()
        for tail, head in pairs:
            if tail == head:
                raise ValueError(f"a link must join two points, but both ends are {tail}")
        links = [(*pair, *rest) for pair, *rest in zip(pairs, costs, kinds, strict=True)]
        self._editable().add_links(links, checks.flag(two_way, "two_way"))

    def remove_link(self, a: PointsLike, b: PointsLike) -> None:
        """Remove the link from `a` to `b`, or many, and the way back too if it was added as two-way."""
        self._editable().remove_links(_ends_of(a, b))

    def random_points(
        self, n: Integer, *, reachable_from: PointLike | None = None, seed: Integer | None = None
    ) -> Floats:
        """`(n, 2)` points of the mesh, spread evenly over its area.

        Args:
            reachable_from: Choose only among the points that have a route from this one.
            seed: The same seed and mesh give the same points.
        """
        if (n := checks.integer(n, "n", 0)) > checks.MAX_NODES:
            raise ValueError(f"n must be at most {checks.MAX_NODES:,}, not {n:,}")
        start = None if reachable_from is None else point_of(reachable_from, "reachable_from")
        rng = np.random.default_rng(None if seed is None else checks.integer(seed, "seed", 0))
        with self._follower.space.reading() as tables:
            surface = tables.surface
            triangles = triangles_of(
                surface, probes.are_walkable(surface) if start is None else probes.are_reached(surface, start)
            )
        if n and not len(triangles):
            raise ValueError(
                "the mesh has no ground" if start is None else f"reachable_from {start} is not on the mesh"
            )
        return probes.scattered(triangles, n, rng)

    @overload
    def contains(self, points: Sequence[Number]) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def contains(self, points: PointsLike) -> Mask: ...
    def contains(self, points: PointsLike) -> bool | Mask:
        """Is a point on the mesh? Or each of many."""
        shares = self._ask(probes.walkable_shares, np.tile(points_of(points, "points"), 2))
        return _one_or_all(shares > 0, points)

    @overload
    def nearest_open(self, points: Sequence[Number]) -> Point | None: ...
    @overload
    def nearest_open(self, points: Iterable[PointLike]) -> Floats | None: ...
    def nearest_open(self, points: PointsLike) -> Point | Floats | None:
        """The point of the mesh that is nearest one point, or each of many. None if the mesh is empty."""
        moved = points_of(points, "points")
        return _one_or_all(moved, points) if self._ask(probes.moved_onto, moved) else None

    @overload
    def connected(self, a: Sequence[Number], b: Sequence[Number]) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def connected(self, a: PointsLike, b: PointsLike) -> Mask: ...
    def connected(self, a: PointsLike, b: PointsLike) -> bool | Mask:
        """Is there a route from `a` to `b`? Or for many pairs."""
        return _one_or_all(self._ask(probes.are_connected, pairs_of(a, b, ("a", "b"))), a, b)

    @overload
    def line_of_sight(self, a: Sequence[Number], b: Sequence[Number]) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def line_of_sight(self, a: PointsLike, b: PointsLike) -> Mask: ...
    def line_of_sight(self, a: PointsLike, b: PointsLike) -> bool | Mask:
        """Can the straight line from `a` to `b` be walked? Or many lines."""
        return _one_or_all(self._ask(probes.walkable_shares, pairs_of(a, b, ("a", "b"))) == 1, a, b)

    @overload
    def raycast(self, a: Sequence[Number], b: Sequence[Number]) -> Point: ...  # type: ignore[overload-overlap]
    @overload
    def raycast(self, a: PointsLike, b: PointsLike) -> Floats: ...
    def raycast(self, a: PointsLike, b: PointsLike) -> Point | Floats:
        """The farthest point toward `b` that a straight walk reaches, or many. From off the mesh it is `a`."""
        ends = pairs_of(a, b, ("a", "b"))
        shares, starts, goals = self._ask(probes.walkable_shares, ends)[:, None], ends[:, :2], ends[:, 2:]
        return _one_or_all(np.where(shares == 1, goals, starts + np.maximum(shares, 0) * (goals - starts)), a, b)

    def _ask(self, probe: Any, points: Floats) -> Any:
        snapshot = self._follower.space.enter()
        try:
            return probe(snapshot.tables.surface, points)
        finally:
            snapshot.leave()

    def _editable(self) -> "Family":
        if self._parent is not None:
            raise TypeError(_READ_ONLY)
        return self._family

    def _add(self, role: str, polygon: PolygonsLike, traits: Any = None, grain: float | None = None) -> int | list[int]:
        from .level import Role
        from .polygons import listed

        polygons, is_one = listed(polygon, "polygon")
        ids = self._editable().add(Role(role), polygons[0] if is_one else polygons, traits, grain)
        return ids[0] if is_one else ids

    def _remove(self, role: str, ids: Ids) -> None:
        from .level import Role

        self._editable().remove(Role(role), _ids_of(ids, f"{'an' if role[0] in 'ao' else 'a'} {role}"))

    def __reduce__(self) -> tuple[object, ...]:
        with self._family.lock:
            level, (radius, factors), is_prepared = (
                self._family.level,
                self._follower.ground.recipe,
                self._follower.is_prepared,
            )
            tables = self._follower.record() if level.version else None
            if self._parent is not None:
                return (
                    NavMesh._restore_radius,
                    (self._parent, radius, is_prepared, tables, dict(factors)),
                    self.__getstate__(),
                )
            record = {"level": level.record(), "radius": radius, "prepared": is_prepared, "tables": tables}
        return self._from_record, (MESH_FORMAT.stamp(record),), self.__getstate__()

    def _restore(self, record: Record) -> None:
        record = MESH_FORMAT.upgrade(record, type(self).__name__)
        require_shapely()
        from .family import Family
        from .level import Level

        family = Family(Level.from_record(record["level"]))
        self._join(family, None, radius_of(record["radius"]), (), bool(record["prepared"]), record["tables"])

    @classmethod
    def _restore_radius(
        cls, parent: "NavMesh", radius: float, prepared: bool, tables: Record | None = None, factors: Any = None
    ) -> "NavMesh":
        """A derived mesh in a saved game. Those name this method, so it keeps its name."""
        return parent._derived(radius_of(radius), factors_of(factors or {}), bool(prepared), tables)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.triangles):,} triangles, radius={self.radius:g}>"


def _one_or_all(answers: NDArray[Any], *asked: object) -> Any:
    if not all(map(is_one_point, asked)):
        return answers
    return tuple(answers[0].tolist()) if answers.ndim == 2 else answers[0].item()


def _ids_of(ids: Any, what: str) -> list[int]:
    return [checks.integer(each, f"{what}'s id", 0) for each in (ids if isinstance(ids, Iterable) else [ids])]


def _flags_for(values: Any, count: int) -> list[bool]:
    is_many = isinstance(values, Iterable) and not isinstance(values, str)
    flags = [checks.flag(each, "is_open") for each in (values if is_many else [values] * count)]
    if len(flags) != count:
        raise ValueError(f"is_open must be True or False, or one for each of the {count} doors, not {len(flags)}")
    return flags


def _ends_of(a: Any, b: Any) -> list[tuple[Point, Point]]:
    return [((x, y), (to_x, to_y)) for x, y, to_x, to_y in (pairs_of(a, b, ("a", "b")) + 0.0).tolist()]


def _area_traits(cost: Any, kind: Any, count: int) -> list[tuple[float, int]]:
    costs, kinds = checks.numbers_for(cost, count, "cost").tolist(), kinds_for(kind, (count,), "kind").tolist()
    for each in costs:
        if not checks.LEAST_COST <= each <= checks.MAX_COST:
            raise ValueError(
                f"an area's cost must be from {checks.MIN_COST:g} to {checks.MAX_COST:,.0f}, not {each!r}; for ground "
                "that cannot be crossed, use add_obstacle()"
            )
    return list(zip(costs, kinds, strict=True))


def add_tiled_areas(mesh: NavMesh, polygons: Any, costs: Any, kinds: Any, grain: float) -> None:
    """`add_area`, for polygons that were traced from tiles of a size. Their short borders get no Steiner points."""
    mesh._add("area", polygons, lambda count: _area_traits(costs, kinds, count), grain)


def mesh_space_of(value: object) -> MeshSpace | None:
    return value._follower.space if isinstance(value, NavMesh) else None


def parts_of(mesh: NavMesh) -> tuple["Family", Any]:
    """A mesh's family, and its own follower."""
    return mesh._family, mesh._follower
