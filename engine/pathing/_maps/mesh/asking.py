"""The calls that ask a mesh about points and straight lines, with no search."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from ..._core import checks
from ..._core.types import (
    Floats,
    Integer,
    Mask,
    Number,
    Point,
    PointLike,
    PointsLike,
)
from . import probes
from .points import is_one_point, pairs_of, point_of, points_of
from .surface import triangles_of

if TYPE_CHECKING:
    from .level_mesh import LevelMesh


class MeshQuestions:
    """The part of `NavMesh` that reads its ground as it now is."""

    _level_mesh: "LevelMesh"

    def random_points(
        self, n: Integer, *, reachable_from: PointLike | None = None, seed: Integer | None = None
    ) -> Floats:
        """Return an `(n, 2)` array of random points, spread evenly over the mesh.

        Args:
            reachable_from: Choose only among the points that have a route from this one.
            seed: The same seed and mesh give the same points.
        """
        if (n := checks.integer(n, "n", 0)) > checks.MAX_NODES:
            raise ValueError(f"n must be at most {checks.MAX_NODES:,}, not {n:,}")
        start = None if reachable_from is None else point_of(reachable_from, "reachable_from")
        rng = np.random.default_rng(None if seed is None else checks.integer(seed, "seed", 0))
        with self._level_mesh.space.reading() as tables:
            surface = tables.surface
            rows = probes.are_walkable(surface) if start is None else probes.are_reached(surface, start)
            triangles = triangles_of(surface, rows)
        if n and not len(triangles):
            raise ValueError(f"reachable_from {start} is not on the mesh" if start else "the mesh has no ground")
        return probes.scattered(triangles, n, rng)

    @overload
    def contains(self, points: Sequence[Number]) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def contains(self, points: PointsLike) -> Mask: ...
    def contains(self, points: PointsLike) -> bool | Mask:
        """Return whether a point is on the mesh. Many points give an array of booleans."""
        shares = self._ask(probes.walkable_shares, np.tile(points_of(points, "points"), 2))
        return _one_or_all(shares > 0, points)

    @overload
    def nearest_open(self, points: Sequence[Number]) -> Point | None: ...
    @overload
    def nearest_open(self, points: Iterable[PointLike]) -> Floats | None: ...
    def nearest_open(self, points: PointsLike) -> Point | Floats | None:
        """Return the point of the mesh that is nearest to a point, or to each of many. An empty mesh gives None."""
        moved = points_of(points, "points")
        return _one_or_all(moved, points) if self._ask(probes.moved_onto, moved) else None

    @overload
    def connected(self, a: Sequence[Number], b: Sequence[Number]) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def connected(self, a: PointsLike, b: PointsLike) -> Mask: ...
    def connected(self, a: PointsLike, b: PointsLike) -> bool | Mask:
        """Return whether there is a route from `a` to `b`. It is false if either is off the mesh."""
        return _one_or_all(self._ask(probes.are_connected, pairs_of(a, b, ("a", "b"))), a, b)

    @overload
    def line_of_sight(self, a: Sequence[Number], b: Sequence[Number]) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def line_of_sight(self, a: PointsLike, b: PointsLike) -> Mask: ...
    def line_of_sight(self, a: PointsLike, b: PointsLike) -> bool | Mask:
        """Return whether the straight line from `a` to `b` can be walked. It is false if either is off the mesh."""
        return _one_or_all(self._ask(probes.walkable_shares, pairs_of(a, b, ("a", "b"))) == 1, a, b)

    @overload
    def raycast(self, a: Sequence[Number], b: Sequence[Number]) -> Point: ...  # type: ignore[overload-overlap]
    @overload
    def raycast(self, a: PointsLike, b: PointsLike) -> Floats: ...
    def raycast(self, a: PointsLike, b: PointsLike) -> Point | Floats:
        """Return the farthest point that a straight walk from `a` toward `b` reaches, or `a` if it is off the mesh."""
        ends = pairs_of(a, b, ("a", "b"))
        shares, starts, goals = self._ask(probes.walkable_shares, ends)[:, None], ends[:, :2], ends[:, 2:]
        return _one_or_all(np.where(shares == 1, goals, starts + np.maximum(shares, 0) * (goals - starts)), a, b)

    def _ask(self, probe: Callable[[Any, Floats], Any], points: Floats) -> Any:
        snapshot = self._level_mesh.space.enter()
        try:
            return probe(snapshot.tables.surface, points)
        finally:
            snapshot.leave()


def _one_or_all(answers: NDArray[Any], *asked: object) -> Any:
    if not all(map(is_one_point, asked)):
        return answers
    return tuple(answers[0].tolist()) if answers.ndim == 2 else answers[0].item()
