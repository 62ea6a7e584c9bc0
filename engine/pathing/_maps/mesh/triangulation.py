"""Triangulating ground, whole or only round an edit."""

from collections.abc import Callable

import numpy as np
import shapely

from ..._core.types import Floats
from .delaunay import Misfit, as_complex, triangles_within
from .outlines import Shape, walls_of
from .snapshot import Bounds, MeshSnapshot


def triangulated(ground: Shape, tolerance: float, join: Callable[[Floats, float], MeshSnapshot]) -> MeshSnapshot:
    """Join the ground's triangles, given the length of its walls.

    Rounding can leave walls that cross by a hair. Snapping every vertex, by far less than the tolerance, parts them.
    """
    for precision in (0, 1 / 64, 1 / 9):
        try:
            rounded = shapely.set_precision(ground, precision * tolerance) if precision else ground
            return join(triangles_within(walls_of(rounded)[0]), rounded.length)
        except (Misfit, shapely.errors.GEOSException) as error:
            cause = error
    raise ValueError(f"this level could not be triangulated ({cause}); round its coordinates to fewer digits")


def _outline_of(triangles: Floats) -> Floats:
    """The edges that no two of them share."""
    edges = triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2, 2)
    pairs = list(map(tuple, as_complex(edges).tolist()))
    known = set(pairs)
    return edges[[(head, tail) not in known for tail, head in pairs]]


def _keys(walls: Floats) -> list[list[float]]:
    return sorted(walls.reshape(-1, 4).tolist())


def _snapped(walls: Floats, known: Floats, tolerance: float) -> Floats:
    """Where two walls cross can come out differently by rounding, depending on what else is in the overlay."""
    if len(walls) and len(known):
        points = walls.reshape(-1, 2)
        tree = shapely.STRtree(shapely.points(known))
        moved, to = tree.query_nearest(shapely.points(points), tolerance / 4, all_matches=False)
        points[moved] = known[to]
    return walls


def _meet(walls: Floats, shape: Shape) -> np.ndarray:
    return shapely.intersects(shape, shapely.linestrings(walls))


def patched(snapshot: MeshSnapshot, box: Bounds, ground_in: Callable[[Shape], Shape]) -> Floats:
    """The triangles after an edit that lies well inside a box. Only those that meet the box are made again.

    The walls that meet it are replaced by those of the ground as it now is, which is worked out from the shapes as they
    were given. So errors of rounding do not build up. Raises `Misfit` if the new walls do not join the old.
    """
    (x0, y0, x1, y1), triangles, edited = box, snapshot.triangles, shapely.box(*box)
    shapely.prepare(edited)
    boxes = snapshot.surface.boxes[len(snapshot.surface.boxes) // 2 :][: len(triangles)]
    near = np.flatnonzero((boxes["x0"] <= x1) & (boxes["x1"] >= x0) & (boxes["y0"] <= y1) & (boxes["y1"] >= y0))
    near = near[shapely.intersects(edited, shapely.polygons(triangles[near]))]
    outline = _outline_of(triangles[near])
    is_stale = _meet(outline, edited)

    reach = np.concatenate([outline[is_stale].reshape(-1, 2), [box[:2], box[2:]]])
    spare = max(x1 - x0, y1 - y0) / 16
    walls, _ = walls_of(ground_in(shapely.box(*(reach.min(axis=0) - spare), *(reach.max(axis=0) + spare))))
    walls = _snapped(walls[_meet(walls, edited)], outline[~is_stale].reshape(-1, 2), snapshot.surface.tolerance)
    outline = np.concatenate([outline[~is_stale], walls])
    filling = triangles_within(outline)
    if _keys(_outline_of(filling)) != _keys(outline):
        raise Misfit("the new walls do not join the old")
    return np.concatenate([np.delete(triangles, near, axis=0), filling])
