"""`NavMesh`, the public class for levels made of polygons."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from ..._core import checks
from ..._core.checks import show
from ..._core.extras import require
from ..._core.kinds import Factors, factors_of, product_of
from ..._core.saving import MESH_FORMAT, Record
from ..._core.types import (
    Floats,
    Integer,
    Number,
    Point,
    PointLike,
    PolygonsLike,
)
from ..._search.hierarchy.table import DEFAULT_MAX_BYTES, check_bytes
from ..base import Map
from ..grid.grid import Grid
from . import probes
from .asking import MeshQuestions
from .editing import MeshEdits
from .landmarks import LANDMARK_BYTES
from .points import MAX_COORDINATE
from .space import MeshSpace
from .surface import triangles_of

if TYPE_CHECKING:
    from .family import Family
    from .level_mesh import LevelMesh


def require_shapely() -> None:
    if not hasattr(require("shapely", "shapely", "a navigation mesh", "mesh"), "constrained_delaunay_triangles"):
        raise ImportError("a navigation mesh needs shapely 2.1 or later: pip install --upgrade shapely")


def radius_of(value: object) -> float:
    return checks.number(value, "radius", 0, MAX_COORDINATE)


class NavMesh(MeshEdits, MeshQuestions, Map[Point, PointLike]):
    """A navigation mesh: a map made of polygons, on which paths run at any angle.

    A point is `(x, y)` in floats. A polygon is a sequence of points in either winding, or a Shapely geometry. The
    mesh's borders can be walked, but a gap of no width cannot. Methods that take points take one or many, and give one
    answer or an array. See docs/meshes.md.

    Adding an obstacle, an area, ground or a door returns an id, or a list of ids for many polygons. All four share one
    series of ids.

    `find`, `find_nearest`, `find_many`, `distances` and `PathQueue` work on a mesh, with the options `partial` and
    `max_cost`. The other options raise `TypeError`, and so do `reachable`, `trace`, `FlowField` and `Crowd`.

    Args:
        walkable: One polygon or many, which may touch and overlap.
        obstacles: One polygon or many to cut out of the ground. They may stick out of it, and cannot be removed later.
            A line is a thin wall.
        radius: The radius of the units. The mesh is then the ground on which the centre of such a disc may be.
        weld: Gaps between walkable polygons that are narrower than this are closed. The default is 2^-21 of the
            greatest coordinate, which is a few times what float32 rounding leaves, but never more than a thousandth of
            the level's size.

    Limits:
        Mesh: A mesh has at most 250,000 vertices, counting those of the arcs that a radius adds. It has at most about
            2^25 lines between corners that see each other, as estimated from a sample of the corners.
        Mesh coordinates: Coordinates are within ±1e15. A point counts as on a wall if it is within 2^-43 of the level's
            greatest coordinate from it.
    """

    _OWN: ClassVar[tuple[str, ...]] = ("_family", "_level_mesh", "_parent")
    _parent: "NavMesh | None"

    def __init__(
        self, walkable: PolygonsLike, obstacles: PolygonsLike = (), *, radius: Number = 0.0, weld: Number | None = None
    ) -> None:
        require_shapely()
        from .family import Family
        from .level import Level, base_of

        radius, weld = radius_of(radius), None if weld is None else checks.number(weld, "weld", 0, MAX_COORDINATE)
        given: object = walkable  # `tiled.py` passes a whole level, so that its mesh is built only once.
        family = given if isinstance(given, Family) else Family(Level(base_of(walkable, obstacles, weld)))
        self._join(family, None, radius, (), False, None)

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
        self._level_mesh = family.new_level_mesh(Recipe(radius, factors), is_prepared, tables)

    @classmethod
    def from_grid(cls, grid: Grid, *, radius: Number = 0.0, costs: bool = False) -> Self:
        """Make a mesh from the open cells of a square grid, as they are now.

        Cell (x, y) spans x ± 0.5 and y ± 0.5. Edges that are closed both ways become thin walls. One-way steps, priced
        steps and wrapping are never kept.

        Args:
            radius: The radius of the units, as for the constructor.
            costs: Turn the cells' costs and kinds into areas, and keep the grid's links.

        Raises:
            ValueError: With `costs`, the costs change too often for the mesh's limit of vertices.
        """
        if not isinstance(grid, Grid):
            raise TypeError(f"from_grid() takes a square Grid, not {show(grid)}")
        require_shapely()
        from .tiled import mesh_of_grid

        return mesh_of_grid(cls, grid, radius_of(radius), checks.flag(costs, "costs"))

    @property
    def radius(self) -> float:
        """The radius of the units that this mesh is for."""
        return self._level_mesh.ground.recipe.radius

    @property
    def version(self) -> int:
        """A number that rises with each edit."""
        return self._family.level.version

    @property
    def triangles(self) -> Floats:
        """A new `(n, 3, 2)` array of triangles that cover the walkable ground, for drawing."""
        with self._level_mesh.space.reading() as tables:
            return triangles_of(tables.surface, probes.are_walkable(tables.surface))

    @property
    def links(self) -> tuple[tuple[Point, Point, float], ...]:
        """The mesh's links, each as `(a, b, cost)`. A two-way link appears once for each direction."""
        with self._family.lock:
            ground, links = self._level_mesh.ground, self._family.level.links
            priced = [(a, b, ground.priced(link.cost, link.kind, MAX_COORDINATE)) for (a, b), link in links.items()]
        return tuple(link for link in priced if link[2] < math.inf)

    def for_radius(self, r: Number) -> "NavMesh":
        """Return a read-only mesh of the same level for units of radius `r`, which is not added to this mesh's radius.

        The result follows this mesh's edits for as long as you keep it, and is prepared as this one is.
        """
        return self._derived(radius_of(r), self._level_mesh.ground.recipe.factors)

    def for_costs(self, factors: Mapping[Any, Number]) -> "NavMesh":
        """Return a read-only mesh on which some kinds of ground cost more or less, for one type of unit.

        The result follows this mesh's edits for as long as you keep it.

        Args:
            factors: A `{kind: factor}` mapping. Areas and links of each kind cost that many times as much, and a factor
                of 0 closes the kind. Ground with no area is of kind 0.
        """
        return self._derived(self.radius, product_of(self._level_mesh.ground.recipe.factors, factors_of(factors)))

    def _derived(
        self, radius: float, factors: Factors, is_prepared: bool | None = None, tables: Record | None = None
    ) -> "NavMesh":
        source = self._parent or self
        with self._family.lock:
            if (mesh := self._family.derived.get((radius, factors))) is None:
                mesh = object.__new__(NavMesh)
                is_prepared = self._level_mesh.is_prepared if is_prepared is None else is_prepared
                NavMesh._join(mesh, self._family, source, radius, factors, is_prepared, tables)
                self._family.derived[radius, factors] = mesh
            return mesh

    def prepare(self, *, hierarchy: bool = False, max_bytes: Integer = DEFAULT_MAX_BYTES) -> None:
        """Compute landmarks, which speed up queries on this mesh and on those derived from it.

        They take 128 bytes for each corner, and edits keep them.

        Args:
            hierarchy: Leave this false, since a mesh has no hierarchy.
            max_bytes: The most memory that the landmarks may take.
        """
        if checks.flag(hierarchy, "hierarchy"):
            raise ValueError("a NavMesh has no hierarchy; call prepare() with no arguments")
        with self._family.lock:
            nodes = int(self._level_mesh.tables.surface.state["nodes"][0])
            check_bytes(LANDMARK_BYTES * nodes, checks.integer(max_bytes, "max_bytes", 0))
            own = self._level_mesh.ground.recipe
            for level_mesh in self._family.level_meshes:
                is_sized_from_this = not own.radius and level_mesh.ground.recipe.factors == own.factors != ()
                if self._parent is None or level_mesh is self._level_mesh or is_sized_from_this:
                    level_mesh.prepare()

    def __reduce__(self) -> tuple[object, ...]:
        with self._family.lock:
            level, is_prepared = self._family.level, self._level_mesh.is_prepared
            radius, factors = self._level_mesh.ground.recipe
            tables = self._level_mesh.record() if level.version else None
            if self._parent is not None:
                arguments = self._parent, radius, is_prepared, tables, dict(factors)
                return self._restore_radius, arguments, self.__getstate__()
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
        """Restore a derived mesh from a saved game. Saved games name this method, so it must keep its name."""
        return parent._derived(radius_of(radius), factors_of(factors or {}), bool(prepared), tables)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.triangles):,} triangles, radius={self.radius:g}>"


def mesh_space_of(value: object) -> MeshSpace | None:
    return level_mesh_of(value).space if isinstance(value, NavMesh) else None


def level_mesh_of(mesh: NavMesh) -> "LevelMesh":
    return mesh._level_mesh
