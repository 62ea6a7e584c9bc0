"""Cutting closed areas out of the ground: those whose kind `for_costs` has made impassable.

A crack that rounding leaves between two areas must become neither a wall nor a gap in one.
"""

import numpy as np
import shapely

from ..._core.types import Mask, Nodes
from .outlines import Shape, Shapes, polygons_in

FILL_REACH = 4  # How far the filling of a crack may stick out of its areas, in crack widths


def _filled(areas: Shapes, are_closed: Mask, crack_width: float) -> tuple[Shapes, Nodes]:
    """The areas, and what fills the crack between any two that are both closed or both open; and the layer of each.

    A filling depends only on its two areas and lies beside both, so an edit changes nothing far from its own.
    """
    points, owners = shapely.get_coordinates(areas, return_index=True)
    vertices, outlines = shapely.points(points), shapely.boundary(areas)
    others, near = shapely.STRtree(vertices).query(outlines, "dwithin", crack_width)
    is_foreign = (owners[near] != others) & (are_closed[owners[near]] == are_closed[others])
    others, near = others[is_foreign], near[is_foreign]
    shapely.prepare(outlines)
    is_off = ~shapely.intersects(outlines[others], vertices[near])
    shapes, layers = list(areas), list(range(len(areas)))
    for pair in np.unique(np.sort(np.stack([owners[near], others], axis=1)[is_off]), axis=0):
        grown = shapely.buffer(areas[pair], crack_width, join_style="mitre", mitre_limit=2)
        shapes.extend(fillings := polygons_in(shapely.intersection(*grown)))
        layers.extend([pair[0]] * len(fillings))
    return np.array(shapes, object), np.array(layers, np.int32)


def closed_part(areas: Shapes, are_closed: Mask, bare: Shape | None, crack_width: float, tolerance: float) -> Shape:
    """The shape in which the topmost area is closed. The last area is on top.

    `bare` is closed too, where no area lies on it.

    All outlines are cut at once. One overlay after another would round a shared border in two ways, and so part it.
    """
    shapes, layers = _filled(areas, are_closed, crack_width)
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all(shapely.boundary([*shapes, bare]))]))
    middles = shapely.point_on_surface(faces)
    is_sliver = shapely.area(faces) < tolerance * shapely.length(faces)
    shape, face = shapely.STRtree(middles).query(shapes, "intersects")
    np.maximum.at(top := np.full(len(faces), -1, np.int32), face, layers[shape])
    shape, face = shapely.STRtree(np.where(is_sliver, middles, None)).query(shapes, "dwithin", tolerance)
    np.maximum.at(top, face, layers[shape])
    return shapely.coverage_union_all(faces[np.append(are_closed, bare is not None)[top]])
