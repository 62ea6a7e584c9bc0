"""The calls that edit a mesh. They check their arguments, and leave the work to the mesh's `Family`."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, overload

from ..._core import checks
from ..._core.kinds import kinds_for
from ..._core.types import (
    Integer,
    KindsLike,
    Mask,
    Number,
    Numbers,
    Point,
    PointsLike,
    PolygonLike,
    PolygonsLike,
)
from .points import MAX_COORDINATE, pairs_of

if TYPE_CHECKING:
    from .family import Family

Ids = Integer | Iterable[Integer]
Traits = Callable[[int], list[tuple[float, int]]]  # From a number of areas to the cost and the kind of each

_READ_ONLY = "a mesh from for_radius() or for_costs() is read-only; edit the mesh that it came from"


class MeshEdits:
    """The part of `NavMesh` that changes its level."""

    _family: "Family"
    _parent: Any  # The mesh that this one is derived from, or None

    @overload
    def add_obstacle(self, polygon: PolygonLike) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def add_obstacle(self, polygon: Iterable[PolygonLike]) -> list[int]: ...
    def add_obstacle(self, polygon: PolygonsLike) -> int | list[int]:
        """Add a polygon that cannot be walked on, and return its id. Many polygons give a list of ids."""
        return self._add("obstacle", polygon)

    def remove_obstacle(self, id: Ids) -> None:
        """Remove one obstacle or many, by the ids that `add_obstacle` returned."""
        self._remove("obstacle", id)

    @overload
    def add_area(self, polygon: PolygonLike, cost: Number = 1.0, *, kind: Integer = 0) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def add_area(self, polygon: Iterable[PolygonLike], cost: Numbers = 1.0, *, kind: KindsLike = 0) -> list[int]: ...
    def add_area(self, polygon: PolygonsLike, cost: Numbers = 1.0, *, kind: KindsLike = 0) -> int | list[int]:
        """Give the ground inside a polygon its own cost, and return the area's id. Many polygons give a list of ids.

        A later area lies over an earlier one. Paths over areas are close to the cheapest, and not exact.

        Args:
            cost: The cost of each unit of length, from 0.0001 to 10,000,000. Give one for all, or one for each polygon.
            kind: The kind whose factor the area pays on a mesh from `for_costs`. Give one for all, or one for each.
        """
        return self._add("area", polygon, lambda count: area_traits(cost, kind, count))

    def remove_area(self, id: Ids) -> None:
        """Remove one area or many, by the ids that `add_area` returned."""
        self._remove("area", id)

    @overload
    def add_ground(self, polygon: PolygonLike) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def add_ground(self, polygon: Iterable[PolygonLike]) -> list[int]: ...
    def add_ground(self, polygon: PolygonsLike) -> int | list[int]:
        """Add walkable ground, such as a bridge, and return its id. Many polygons give a list of ids.

        All obstacles lie over it, including those that were given to the constructor.
        """
        return self._add("ground", polygon)

    def remove_ground(self, id: Ids) -> None:
        """Remove one piece of ground or many, by the ids that `add_ground` returned."""
        self._remove("ground", id)

    @overload
    def add_door(self, polygon: PolygonLike) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def add_door(self, polygon: Iterable[PolygonLike]) -> list[int]: ...
    def add_door(self, polygon: PolygonsLike) -> int | list[int]:
        """Add a door, which starts shut, and return its id. Many polygons give a list of ids.

        A door is an obstacle that `set_open` switches on and off with no rebuilding of the mesh.
        """
        return self._add("door", polygon)

    def set_open(self, id: Ids, is_open: bool | Iterable[bool] | Mask) -> None:
        """Open or shut one door, or many. `is_open` is one value for all the doors, or one for each."""
        if type(id) is int and type(is_open) is bool:
            states = {id: is_open}
        else:
            ids = _ids_of(id, "a door")
            states = dict(zip(ids, _flags_for(is_open, len(ids)), strict=True))
        self._editable().set_open(states)

    def remove_door(self, id: Ids) -> None:
        """Remove one door or many, by the ids that `add_door` returned."""
        self._remove("door", id)

    def add_link(
        self, a: PointsLike, b: PointsLike, cost: Numbers, *, two_way: bool = False, kind: KindsLike = 0
    ) -> None:
        """Add a move from point `a` to point `b`, such as a jump. It replaces any link from `a` to `b`.

        The link can be used while both its ends are on the mesh. On a mesh with a radius, an end that is within 1.5
        radii of where the disc fits is moved there. Give many points to add many links.

        Args:
            cost: Exactly what the move costs.
            two_way: Add the move from `b` to `a` too.
            kind: The kind whose factor the link pays on a mesh from `for_costs`.
        """
        pairs = _ends_of(a, b)
        given = checks.numbers_for(cost, len(pairs), "cost").tolist()
        costs = [checks.number(each, "a link's cost", 0, MAX_COORDINATE) for each in given]
        kinds = kinds_for(kind, (len(pairs),), "kind").tolist()
        for tail, head in pairs:
            if tail == head:
                raise ValueError(f"a link must join two points, but both ends are {tail}")
        links = [(*pair, price, each) for pair, price, each in zip(pairs, costs, kinds, strict=True)]
        self._editable().add_links(links, checks.flag(two_way, "two_way"))

    def remove_link(self, a: PointsLike, b: PointsLike) -> None:
        """Remove the link from `a` to `b`, or many, and the way back too if it was added as two-way."""
        self._editable().remove_links(_ends_of(a, b))

    def _editable(self) -> "Family":
        if self._parent is not None:
            raise TypeError(_READ_ONLY)
        return self._family

    def _add(self, role: str, polygon: PolygonsLike, traits: Traits | None = None) -> int | list[int]:
        from .level import Role
        from .polygons import listed

        polygons, is_one = listed(polygon, "polygon")
        ids = self._editable().add(Role(role), polygons[0] if is_one else polygons, traits)
        return ids[0] if is_one else ids

    def _remove(self, role: str, ids: Ids) -> None:
        from .level import Role

        self._editable().remove(Role(role), _ids_of(ids, Role(role).with_article))


def _ids_of(ids: Any, what: str) -> list[int]:
    return [checks.integer(each, f"{what}'s id", 0) for each in (ids if isinstance(ids, Iterable) else [ids])]


def _flags_for(values: Any, count: int) -> list[bool]:
    if isinstance(values, str) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
        return [checks.flag(values, "is_open")] * count
    flags = [checks.flag(each, "is_open") for each in values]
    if len(flags) != count:
        raise ValueError(f"is_open must be True or False, or one for each of the {count} doors, not {len(flags)}")
    return flags


def _ends_of(a: Any, b: Any) -> list[tuple[Point, Point]]:
    return [((x, y), (to_x, to_y)) for x, y, to_x, to_y in (pairs_of(a, b, ("a", "b")) + 0.0).tolist()]


def area_traits(cost: Any, kind: Any, count: int) -> list[tuple[float, int]]:
    costs, kinds = checks.numbers_for(cost, count, "cost").tolist(), kinds_for(kind, (count,), "kind").tolist()
    for each in costs:
        if not checks.LEAST_COST <= each <= checks.MAX_COST:
            raise ValueError(
                f"an area's cost must be from {checks.MIN_COST:g} to {checks.MAX_COST:,.0f}, not {each!r}; for ground "
                "that cannot be crossed, use add_obstacle()"
            )
    return list(zip(costs, kinds, strict=True))
