"""The box of air that a file's blocks are put into."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..._core import checks
from ..._core.checks import three_integers
from ..._maps.voxels.store import MAX_SKY
from ..._maps.voxels.voxel_grid import VoxelGrid
from .._common import MapFormatError


def check_claimed_box(file: Path, size: Sequence[int], line: int | None = None) -> None:
    """Refuse an `(x, y, z)` size that no world can have, before any memory is taken for it."""
    sides = "x".join(map(checks.show, size))
    if min(size) < 1:
        raise MapFormatError(file, f"a world needs at least one voxel, but this one is {sides}", line)
    if max(size) > MAX_SKY:
        raise MapFormatError(file, f"a {sides} world is too big; the limit is {MAX_SKY:,} voxels a side", line)


def air_around(size: Sequence[int], origin: Any, margin: Any) -> VoxelGrid:
    """Make an empty world that covers a box of a checked size at the user's `origin`, with their `margin` round it."""
    corner = three_integers(origin, "origin")
    widths = three_integers(margin, "margin", "an integer, or an (x, y, z)") if np.iterable(margin) else [margin] * 3
    widths = [checks.integer(width, "margin", 0) for width in widths]
    whole = [side + 2 * width for side, width in zip(size, widths, strict=True)]
    if max(whole) > MAX_SKY:
        raise ValueError(f"a `margin` of {checks.show(margin)} makes the world more than {MAX_SKY:,} voxels a side")
    return VoxelGrid.empty(whole, origin=[at - width for at, width in zip(corner, widths, strict=True)])
