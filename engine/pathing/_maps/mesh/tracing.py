"""The outlines of a grid's open cells, and of the patches of cells that are alike."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ..._core.types import Cell, Floats, Mask
from ...kernels.mesh.triangles import TOLERANCE
from ..grid.placement import Hexagons, Placement, tiling_of
from .delaunay import as_complex
from .outlines import Shape, Shapes, enclosed_by, thickened
from .polygons import MAX_VERTICES, check_vertices

Labels = NDArray[Any]  # Numbers, of which 0 stands for nothing

# In half tiles along a line, and in levels across
_HEXAGON = np.array([(1, 0), (2, 1), (2, 2), (1, 3), (0, 2), (0, 1)])
# The cell beyond each side: the lines down to it, and the places along from a line that is not pushed
_DOWN, _ALONG = np.array([(-1, 0, 1, 1, 0, -1), (0, 1, 0, -1, -1, -1)])


def _runs(steps: np.ndarray, sign: int) -> Floats:
    """Along each row, the first place of each run of this sign and the place after its last, as pairs of (x, y)."""
    row, place = np.nonzero(np.diff(steps == sign, prepend=False, append=False))
    return np.column_stack([place, row]).reshape(-1, 2, 2)[:, ::sign].astype(np.float64)


def _ground_within(walls: Floats) -> Shape:
    check_vertices(len(walls), "the outline of this map")
    return enclosed_by(walls) if len(walls) else shapely.MultiPolygon()


def open_squares(is_open: Mask) -> Shape:
    """The outline of a grid's open squares, in fractional cells."""
    padded = np.pad(is_open, 1).view(np.int8)
    down, across = np.diff(padded[:, 1:-1], axis=0), np.diff(padded[1:-1], axis=1).T
    walls = [_runs(down, sign) for sign in (1, -1)] + [_runs(across, sign)[:, ::-1, ::-1] for sign in (1, -1)]
    return _ground_within(np.concatenate(walls) - 0.5)


def _check_patches(vertices: int) -> None:
    if vertices > MAX_VERTICES:
        raise ValueError(
            f"the costs of this map change too often for a mesh: their outlines have over {MAX_VERTICES:,} vertices, "
            "which is the limit; round them to fewer values, leave them out, or use a grid"
        )


def _patches_within(walls: Floats, labels: Labels) -> tuple[Shapes, Labels]:
    """The polygons on the left of walls that meet only at their ends, and the label that the walls of each have."""
    ends = as_complex(walls)
    known = dict(zip(map(tuple, ends.tolist()), labels.tolist(), strict=True))
    is_single = [(a.real, a.imag) < (b.real, b.imag) or (b, a) not in known for a, b in ends.tolist()]
    faces = shapely.orient_polygons(shapely.get_parts(shapely.polygonize(shapely.linestrings(walls[is_single]))))
    rings = shapely.get_exterior_ring(faces)
    firsts = (as_complex(shapely.get_coordinates(shapely.get_point(rings, at))).tolist() for at in (0, 1))
    found = np.array([known.get(wall, 0) for wall in zip(*firsts, strict=True)])
    _check_patches(shapely.count_coordinates(faces := faces[found != 0]))
    return faces, found[found != 0]


def _borders_below(labels: Labels) -> tuple[Floats, Labels]:
    """The walls along the top of each row's cells, cut wherever the label on either side changes; and their own."""
    padded = np.pad(labels, ((1, 0), (1, 1)))
    changes = padded[:, 1:] != padded[:, :-1]
    cuts, is_wall = changes[1:] | changes[:-1], (labels != 0) & (labels != padded[:-1, 1:-1])
    _check_patches(int(np.count_nonzero(are_first := is_wall & cuts[:, :-1])))
    (row, first), last = np.nonzero(are_first), np.nonzero(is_wall & cuts[:, 1:])[1]
    ends = np.column_stack([first, row, last + 1, row]).astype(np.float64)
    return ends.reshape(-1, 2, 2) - 0.5, labels[row, first]


def labelled_squares(labels: Labels) -> tuple[Shapes, Labels]:
    """A polygon in fractional cells for each patch with one label, and that label. There must be some patch."""
    walls, found = np.zeros((0, 2, 2)), list[Labels]()
    for _ in range(4):  # Each side of the cells takes its turn on top.
        more, own = _borders_below(labels)
        walls, found = np.concatenate([walls, more]), [*found, own]
        _check_patches(len(walls))
        walls, labels = np.stack([walls[..., 1], labels.shape[1] - 1 - walls[..., 0]], axis=-1), np.rot90(labels)
    return _patches_within(walls, np.concatenate(found))


def _hexagon_walls(labels: Labels, tiling: Hexagons) -> tuple[Floats, Labels]:
    """The walls round each label's cells, in tiles from the map's top-left corner; and the label of each."""
    order = slice(None, None, -1 if tiling.layout.endswith("q") else 1)
    line, place = np.nonzero(labels := labels.transpose((0, 1)[order]))
    pushed, own = (line + tiling.layout.startswith("even")) % 2, labels[line, place]
    beyond = np.pad(labels, 1)[line[:, None] + 1 + _DOWN, place[:, None] + 1 + _ALONG + pushed[:, None] * abs(_DOWN)]
    cell, side = np.nonzero(beyond != own[:, None])
    corners = np.column_stack([2 * place + pushed, 2 * line])[cell]
    along, level = np.stack([corners + _HEXAGON[side], corners + _HEXAGON[(side + 1) % 6]]).T
    across = level // 2 * tiling.pitch + level % 2 * (1 - tiling.pitch)
    walls = np.stack([along / 2, across], axis=-1)[:, order, order]
    has_length = (walls[:, 0] != walls[:, 1]).any(axis=1)
    return walls[has_length], own[cell[has_length]]


def _placed(shapes: Any, tiling: Any, placement: Placement) -> Any:
    """Shapes in the world, which were traced from hexagons or from squares."""
    if not isinstance(tiling, Hexagons):
        shapes = shapely.transform(shapes, tiling.centres, interleaved=False)
    return shapely.transform(shapes, lambda u, v: placement.place(u, v, tiling.box_height()), interleaved=False)


def open_ground(is_open: Mask, placement: Placement, layout: str | None) -> Shape:
    """The outline of a grid's open cells, in world positions."""
    tiling = tiling_of(is_open.shape[1], is_open.shape[0], placement, layout)
    if isinstance(tiling, Hexagons):
        return _placed(_ground_within(_hexagon_walls(is_open, tiling)[0]), tiling, placement)
    return _placed(open_squares(is_open), tiling, placement)


def labelled_ground(labels: Labels, placement: Placement, layout: str | None) -> tuple[Shapes, Labels]:
    """A polygon in world positions for each patch with one label, and that label. The cells may be of any shape."""
    tiling = tiling_of(labels.shape[1], labels.shape[0], placement, layout)
    if isinstance(tiling, Hexagons):
        walls, own = _hexagon_walls(labels, tiling)
        _check_patches(len(walls))
        shapes, found = _patches_within(walls, own)
    else:
        shapes, found = labelled_squares(labels)
    return _placed(shapes, tiling, placement), found


def fences(closed: Iterable[tuple[Cell, Cell]], side: int) -> list[Shape]:
    """A thin wall between each two cells that share a side, if the step is closed both ways."""
    steps = set(closed)
    pairs = [(a, b) for a, b in sorted(steps) if (b, a) in steps and (b[0] - a[0], b[1] - a[1]) in ((0, 1), (1, 0))]
    a, b = np.array(pairs, np.float64).reshape(-1, 2, 2).transpose(1, 0, 2)
    middles, halves = (a + b) / 2, (b - a)[:, ::-1] / 2
    return thickened(
        shapely.linestrings(np.stack([middles - halves, middles + halves], axis=1)), TOLERANCE * side
    ).tolist()
