"""The `.3dmap` files of the Warframe benchmark: `voxel` and a size, and then a solid cell on each line."""

from __future__ import annotations

import contextlib
import itertools
import re
from pathlib import Path

import numpy as np

from ..._core.types import CellLike, Integer, Integers
from ..._maps.voxels.voxel_grid import VoxelGrid
from .._common import MapFormatError, blamed_on, numbered_lines
from .air import air_around, check_claimed_box

_THREE_NUMBERS = r"\s+".join([r"([-+]?[0-9]{1,30})"] * 3)
_LINES_AT_ONCE = 2**14


def read_warframe(file: Path, *, origin: CellLike = (0, 0, 0), margin: Integer | CellLike = 0) -> VoxelGrid:
    lines = ((number, text) for number, line in numbered_lines(file) if (text := line.strip()))
    if (first := next(lines, None)) is None:
        raise MapFormatError(file, "the file is empty")
    if not (header := re.fullmatch(rf"voxel\s+{_THREE_NUMBERS}", first[1], re.IGNORECASE)):
        raise MapFormatError(file, f"expected 'voxel' and the x, y and z of a size, found {first[1][:60]!r}", first[0])
    check_claimed_box(file, size := list(map(int, header.groups())), first[0])
    world = air_around(size, origin, margin)
    parts: list[Integers] = [np.zeros((0, 3), np.int32)]
    while rows := list(itertools.islice(lines, _LINES_AT_ONCE)):
        parts.append(_cells_on(file, rows, size))
    with blamed_on(file):
        world.set_block(np.concatenate(parts) + np.array(origin, np.int32), 1)
    return world


def _cells_on(file: Path, rows: list[tuple[int, str]], size: list[int]) -> Integers:
    """The cells on some numbered lines. They are read one by one only to find which is at fault."""
    with contextlib.suppress(ValueError):
        cells = np.loadtxt([text for _, text in rows], np.int32, comments=None, ndmin=2)
        if cells.shape[1] == 3 and ((cells >= 0) & (cells < size)).all():
            return cells
    return np.array([_cell_on(file, *row, size) for row in rows], np.int32)


def _cell_on(file: Path, number: int, text: str, size: list[int]) -> tuple[int, ...]:
    if not (match := re.fullmatch(_THREE_NUMBERS, text)):
        raise MapFormatError(file, f"expected the x, y and z of a voxel as whole numbers, found {text[:60]!r}", number)
    cell = tuple(map(int, match.groups()))
    if not all(0 <= at < side for at, side in zip(cell, size, strict=True)):
        raise MapFormatError(file, f"the voxel {cell} is outside the {'x'.join(map(str, size))} world", number)
    return cell
