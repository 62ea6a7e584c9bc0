"""The levels of an LDtk world, laid out on one grid."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from .._core.types import Floats
from .._maps.grid.placement import Placement
from ._common import MapFormatError, check_claimed_size, finite


def _places(world: dict[str, Any], tile: float) -> Floats:
    """In pixels. A linear world stores none, so its levels go end to end."""
    levels, layout = world["levels"], world.get("worldLayout")
    if layout not in ("LinearHorizontal", "LinearVertical"):
        return np.array([[finite(name, level.get(name, 0)) for name in ("worldX", "worldY")] for level in levels])
    side, way = ("pxWid", (1, 0)) if layout == "LinearHorizontal" else ("pxHei", (0, 1))
    lengths = np.ceil(np.array([finite(side, level[side]) for level in levels]) / tile) * tile
    return np.outer(lengths.cumsum() - lengths, way)


def joined(file: Path, world: dict[str, Any], parts: list[tuple[Floats, Placement]]) -> tuple[Floats, Placement]:
    """From the costs and placement of each of its levels. What lies between them is wall."""
    names, tile_size = [level["identifier"] for level in world["levels"]], parts[0][1].tile_size
    places = _places(world, tile_size[0]) + [placement.origin for _, placement in parts]
    corners = (places - places[0]) / tile_size
    for name, corner, (_, placement) in zip(names, corners, parts, strict=True):
        if (corner != corner.round()).any() or placement.tile_size != tile_size:
            cause = f"the cells of {name!r} do not line up with those of {names[0]!r}; move it, or choose one `level`"
            raise MapFormatError(file, cause)
    corners -= corners.min(axis=0)
    width, height = map(int, (corners + [costs.shape[::-1] for costs, _ in parts]).max(axis=0))
    check_claimed_size(file, width, height)
    whole, owners = np.full((height, width), np.inf), np.full((height, width), -1, np.int32)
    for index, ((x, y), (costs, _)) in enumerate(zip(corners.astype(int), parts, strict=True)):
        box = np.s_[y : y + costs.shape[0], x : x + costs.shape[1]]
        if (other := owners[box].max()) >= 0:
            raise MapFormatError(file, f"the levels {names[other]!r} and {names[index]!r} overlap; choose one `level`")
        whole[box], owners[box] = costs, index
    return whole, Placement(tile_size, tuple(places.min(axis=0).tolist()))
