"""The outline of a grid's open cells."""

from collections.abc import Iterable

import numpy as np
import shapely

from ..._core.types import Cell, Floats, Mask
from ...kernels.mesh.triangles import TOLERANCE
from ..grid.placement import Hexagons, Placement, tiling_of
from .outlines import Shape, enclosed_by, thickened
from .polygons import check_vertices

# In half tiles along a line, and in levels across
_HEXAGON = np.array([(1, 0), (2, 1), (2, 2), (1, 3), (0, 2), (0, 1)])


def _runs(steps: np.ndarray, sign: int) -> Floats:
    """Along each row, the first place of each run of this sign and the place after its last, as pairs of (x, y)."""
    row, place = np.nonzero(np.diff(steps == sign, prepend=False, append=False))
    return np.column_stack([place, row]).reshape(-1, 2, 2)[:, ::sign].astype(np.float64)


def _ground_within(walls: Floats) -> Shape:
    check_vertices(len(walls), "the outline of this map")
    return enclosed_by(walls) if len(walls) else shapely.MultiPolygon()


def open_squares(is_open: Mask) -> Shape:
    """In fractional cells."""
    padded = np.pad(is_open, 1).view(np.int8)
    down, across = np.diff(padded[:, 1:-1], axis=0), np.diff(padded[1:-1], axis=1).T
    walls = [_runs(down, sign) for sign in (1, -1)] + [_runs(across, sign)[:, ::-1, ::-1] for sign in (1, -1)]
    return _ground_within(np.concatenate(walls) - 0.5)


def _open_hexagons(is_open: Mask, tiling: Hexagons) -> Shape:
    """In tiles from the map's top-left corner."""
    order = slice(None, None, -1 if tiling.layout.endswith("q") else 1)
    line, place = np.nonzero(is_open.transpose((0, 1)[order]))
    pushed = (line + tiling.layout.startswith("even")) % 2
    points = np.column_stack([2 * place + pushed, 2 * line])[:, None] + _HEXAGON
    tails = points[..., 0] << 16 | points[..., 1]
    heads = np.roll(tails, -1, axis=1)
    is_wall = ~np.isin(tails << 32 | heads, heads << 32 | tails)
    along, level = np.stack([points[is_wall], np.roll(points, -1, axis=1)[is_wall]]).T
    across = level // 2 * tiling.pitch + level % 2 * (1 - tiling.pitch)
    walls = np.stack([along / 2, across], axis=-1)[:, order, order]
    return _ground_within(walls[(walls[:, 0] != walls[:, 1]).any(axis=1)])


def open_ground(is_open: Mask, placement: Placement, layout: str | None) -> Shape:
    """In the world."""
    height, width = is_open.shape
    tiling = tiling_of(width, height, placement, layout)
    if isinstance(tiling, Hexagons):
        ground = _open_hexagons(is_open, tiling)
    else:
        ground = shapely.transform(open_squares(is_open), tiling.centres, interleaved=False)
    return shapely.transform(ground, lambda u, v: placement.place(u, v, tiling.box_height()), interleaved=False)


def fences(closed: Iterable[tuple[Cell, Cell]], side: int) -> list[Shape]:
    """A thin wall between each two cells that share a side, if the step is closed both ways."""
    steps = set(closed)
    pairs = [(a, b) for a, b in sorted(steps) if (b, a) in steps and (b[0] - a[0], b[1] - a[1]) in ((0, 1), (1, 0))]
    a, b = np.array(pairs, np.float64).reshape(-1, 2, 2).transpose(1, 0, 2)
    middles, halves = (a + b) / 2, (b - a)[:, ::-1] / 2
    return thickened(
        shapely.linestrings(np.stack([middles - halves, middles + halves], axis=1)), TOLERANCE * side
    ).tolist()
