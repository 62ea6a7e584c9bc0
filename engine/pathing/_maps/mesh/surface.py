"""Allocating and resizing the arrays of a `Surface`, as triangles and nodes come and go."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Bounds, Floats, Mask, Nodes
from ..._search.calls import call
from ...kernels.mesh.patches import spread_out
from ...kernels.mesh.triangles import (
    BOX,
    DOOR_EDGE,
    FACE,
    HALF_EDGE,
    LINK,
    NO_NODE,
    NODE_PLACE,
    ROLE,
    STATE,
    WALL,
    Surface,
)

NO_BOX = (math.inf, math.inf, -math.inf, -math.inf)
_FULL_RUN, _ROOMY_RUN = 7, 3  # Triangles to each empty row: in a new mesh, and in one that has run out of them
_LAST_ROWS = 32
_NEAR_ROWS = 2048  # How far from the rows of an edit others are taken, at least


def resized(records: NDArray[Any], count: int) -> NDArray[Any]:
    """A copy with so many rows; any new ones are zero. It is made by bytes, since numpy copies records slowly."""
    copy, kept = np.zeros((count, *records.shape[1:]), records.dtype), records[:count]
    copy.reshape(-1).view(np.uint8)[: kept.nbytes] = kept.reshape(-1).view(np.uint8)
    return copy


def spread_rows(count: int, run: int = _FULL_RUN) -> tuple[Nodes, int]:
    """A row for each of so many triangles, with an empty one after each run of them; and the rows in all."""
    rows = np.arange(count, dtype=np.int32)
    return rows + rows // np.int32(run), count + count // run + _LAST_ROWS


def _triangle_arrays(rows: int) -> dict[str, Any]:
    boxes = np.empty(2 << (rows - 1).bit_length(), BOX)
    boxes.view(np.float64).reshape(-1, 4)[:] = NO_BOX
    arrays = {"edges": np.zeros(3 * rows, HALF_EDGE), "faces": np.zeros(rows, FACE), "pieces": np.zeros(rows, np.int32)}
    return arrays | {
        "boxes": boxes,
        "regions": np.zeros(rows + 1, np.int32),
        "piece_doors": np.zeros(rows + 1, np.int32),
    }


def empty_surface(rows: int, tolerance: float, spacing: float, grain: float) -> Surface:
    state = np.zeros(1, STATE)
    state["spacing"], state["grain"], state["unused"] = spacing, grain, NO_NODE
    state["cheapest"] = state["is_plain"] = 1
    lists = {"corners": NODE_PLACE, "roles": ROLE, "door_edges": DOOR_EDGE, "links": LINK}
    arrays = _triangle_arrays(rows) | {name: np.zeros(0, kind) for name, kind in lists.items()}
    return Surface(**arrays, exits=np.zeros((0, 2), np.int32), state=state, tolerance=tolerance)


def copied(surface: Surface) -> Surface:
    return Surface._make(resized(each, len(each)) if isinstance(each, np.ndarray) else each for each in surface)


def with_more_nodes(surface: Surface, count: int) -> Surface:
    """The surface with room for so many nodes in all."""
    old, state = len(surface.roles), surface.state
    corners, roles = resized(surface.corners, count), resized(surface.roles, count)
    corners["edge"][old:], roles["next"][old:] = WALL, np.arange(old + 1, count + 1)
    roles["next"][-1], state["unused"] = state["unused"][0], old
    return surface._replace(corners=corners, roles=roles)


def trimmed(surface: Surface, spare: int) -> Surface:
    """A newly built surface, with room for just `spare` more nodes. The nodes in use must be in its first rows."""
    count, surface.state["unused"] = int(surface.state["nodes"][0]), NO_NODE
    return with_more_nodes(
        surface._replace(corners=surface.corners[:count], roles=surface.roles[:count]), count + spare
    )


def are_filled(surface: Surface, first: int = 0, stop: int | None = None) -> Mask:
    """Whether each of a range of rows holds a triangle."""
    return surface.boxes["x0"][len(surface.boxes) // 2 :][: len(surface.pieces)][first:stop] < math.inf


def rows_near(surface: Surface, old: Nodes, count: int) -> Nodes | None:
    """Choose `count` rows for the triangles that replace `old`: their rows, and empty ones close by.

    Returns None if there are too few.
    """
    if count <= len(old):
        return old[:count]
    middle, wanted = int(old[len(old) // 2]) if len(old) else len(surface.pieces), count - len(old)
    for reach in (16 * wanted, max(64 * wanted, _NEAR_ROWS)):
        first = max(middle - reach, 0)
        empty = first + np.flatnonzero(~are_filled(surface, first, middle + reach)).astype(np.int32)
        if len(empty) >= wanted:
            return np.sort(np.concatenate([old, empty[abs(empty - middle).argsort(kind="stable")[:wanted]]]))
    return None


def with_more_rows(surface: Surface, old: Nodes, count: int) -> tuple[Surface, Nodes]:
    """Spread a surface over more rows, so that `rows_near` finds `count` of them.

    Returns the new surface, and the new row for each old row or -1.
    """
    filled = np.flatnonzero(are_filled(surface)).astype(np.int32)
    rows, total = spread_rows(len(filled), _ROOMY_RUN)
    rows[filled > (old[len(old) // 2] if len(old) else len(surface.pieces))] += count
    moves = np.full(len(surface.pieces), -1, np.int32)
    moves[filled] = rows
    spread = surface._replace(**_triangle_arrays(total + count))
    pieces = int(surface.state["pieces"][0]) + 1
    spread.regions[:pieces], spread.piece_doors[:pieces] = surface.regions[:pieces], surface.piece_doors[:pieces]
    call(spread_out, spread, surface, moves)
    return spread, moves


def triangles_of(surface: Surface, rows: Nodes | Mask) -> Floats:
    """A fresh `(n, 3, 2)` array of the points of the triangles in some rows."""
    return surface.edges.view(np.float64).reshape(-1, 3, 3)[rows, :, :2]


def bounds_of(surface: Surface) -> Bounds:
    return surface.boxes[1].item()


def span_of(surface: Surface) -> float:
    """The longer side of a surface's bounding box."""
    x0, y0, x1, y1 = bounds_of(surface)
    return max(x1 - x0, y1 - y0, surface.tolerance)
