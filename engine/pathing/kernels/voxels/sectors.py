"""Which voxels of air are joined, a *sector* of 32×32×32 at a time.

A move needs air in its whole bounding box, so two voxels are joined just when steps along single axes join them. A
*run* is a stretch of air up one column of a sector, and a *piece* is the runs that touch inside it. A piece is named by
the key of its first voxel. A *door* is two pieces that touch across the face between their sectors.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..runtime.intrinsics import lowest_bit
from ..search.disjoint_sets import find_root, unite
from ..search.ordered import holds
from .blocks import ALL_AIR, BRICK, Blocks, air_column, plain_code
from .keys import X, Y, Z, cell_at, corner_of, key_at

SECTOR = 32
_COLUMNS, _MOST_RUNS = SECTOR * SECTOR, SECTOR**3 // 2
_FULL = (1 << SECTOR) - 1
INSIDE = 3  # In place of an axis: a door that only says that a piece exists

# A face is the key of its lower sector, plus its axis.
DOOR = np.dtype([("face", "i8"), ("one", "i8"), ("other", "i8")])


class Pieces(NamedTuple):
    """Scratch that holds the runs and the pieces of one sector."""

    air: Any  # int64 for each column `32 * y + x`, with a bit for each z
    firsts: Any  # int32 for each column and one more: where its runs begin
    runs: Any  # int64 for each run: its bits
    parents: Any  # int32 for each run: the first run of its piece
    names: Any  # int64 for each run: the key of its first voxel


def new_pieces() -> Pieces:
    air, runs, names = (np.empty(count, np.int64) for count in (_COLUMNS, _MOST_RUNS, _MOST_RUNS))
    return Pieces(air, np.empty(_COLUMNS + 1, np.int32), runs, np.empty(_MOST_RUNS, np.int32), names)


@inline
def _read_sector(blocks: Blocks, sector: int, air: Any) -> None:
    x0, y0, z0 = cell_at(sector)
    for column in range(_COLUMNS):
        air[column] = _FULL
    for brick in range(64):
        left, front, bottom = BRICK * (brick & 3), BRICK * (brick >> 2 & 3), BRICK * (brick >> 4)
        code = plain_code(blocks, x0 + left, y0 + front, z0 + bottom)
        for y in range(front, front + BRICK * (code != ALL_AIR)):
            for x in range(left, left + BRICK):
                air[ix(y * SECTOR + x)] &= ~((air_column(blocks, code, x0 + x, y0 + y, z0 + bottom) ^ 0xFF) << bottom)


@inline
def _join_column(pieces: Pieces, run: int, column: int) -> None:
    for other in range(pieces.firsts[ix(column)], pieces.firsts[ix(column + 1)]):
        if pieces.runs[ix(run)] & pieces.runs[ix(other)] and pieces.parents[ix(run)] != pieces.parents[ix(other)]:
            if pieces.parents[ix(run)] == run:
                pieces.parents[ix(run)] = pieces.parents[ix(other)]
            else:
                unite(pieces.parents, run, other)


@subroutine
def _label(blocks: Blocks, sector: int, pieces: Pieces) -> None:
    _read_sector(blocks, sector, pieces.air)
    count = pieces.firsts[0] = 0
    for column in range(_COLUMNS):
        air = pieces.air[column]
        while air:
            bits = air & ~(air + (air & -air))
            air ^= bits
            pieces.runs[ix(count)], pieces.parents[ix(count)] = bits, count
            pieces.names[ix(count)] = sector + (column & 31) * X + (column >> 5) * Y + lowest_bit(bits) * Z
            if column & 31:
                _join_column(pieces, count, column - 1)
            if column >= SECTOR:
                _join_column(pieces, count, column - SECTOR)
            count += 1
        pieces.firsts[column + 1] = count
    for run in range(count):
        pieces.parents[run] = pieces.parents[ix(pieces.parents[run])]


@inline
def _name_of(pieces: Pieces, run: int) -> int:
    return pieces.names[ix(pieces.parents[ix(run)])]


@inline
def _add_door(out: Any, count: int, face: int, one: int, other: int) -> int:
    """List a door if there is room, unless it is among the last few."""
    for door in out[max(count - 4, 0) : count]:
        if door.face == face and door.one == one and door.other == other:
            return count
    if count < len(out):
        out[count].face, out[count].one, out[count].other = face, one, other
    return count + 1


@subroutine
def _list_face(lower: Pieces, upper: Pieces, face: int, out: Any, count: int) -> int:
    axis = face & 3
    for index in range(_COLUMNS if axis == 2 else SECTOR):
        column = index * SECTOR if axis == 0 else index
        facing = column + (SECTOR - 1 if axis == 0 else _COLUMNS - SECTOR if axis == 1 else 0)
        for run in range(lower.firsts[ix(facing)], lower.firsts[ix(facing + 1)]):
            for other in range(upper.firsts[ix(column)], upper.firsts[ix(column + 1)]):
                if lower.runs[ix(run)] >> (SECTOR - 1) * (axis == 2) & upper.runs[ix(other)]:
                    count = _add_door(out, count, face, _name_of(lower, run), _name_of(upper, other))
    return count


@kernel
def list_doors(blocks: Blocks, sectors: Any, own: Pieces, beside: Pieces, out: Any) -> int:
    """Write the pieces of some sorted sectors and the doors of their faces, as many as fit, and return their number."""
    count = 0
    for sector in sectors:
        _label(blocks, sector, own)
        for run in range(own.firsts[_COLUMNS]):
            if own.parents[run] == run:
                count = _add_door(out, count, sector + INSIDE, own.names[run], own.names[run])
        for side in range(6 if own.firsts[_COLUMNS] else 0):
            axis = side >> 1
            step = SECTOR * (X, Y, Z)[axis]
            if side & 1:
                _label(blocks, sector + step, beside)
                count = _list_face(own, beside, sector + axis, out, count)
            elif not holds(sectors, sector - step):
                _label(blocks, sector - step, beside)
                count = _list_face(beside, own, sector - step + axis, out, count)
    return count


@kernel
def name_pieces(blocks: Blocks, keys: Any, pieces: Pieces, names: Any) -> None:
    """Write the name of each cell's piece, or 0 if it is not air. Cells of one sector should lie together."""
    labelled = 0
    for index in range(len(keys)):
        x, y, z = cell_at(keys[index])
        if labelled != corner_of(keys[index], SECTOR):
            labelled = corner_of(keys[index], SECTOR)
            _label(blocks, labelled, pieces)
        column, names[index] = (y & 31) * SECTOR + (x & 31), 0
        for run in range(pieces.firsts[ix(column)], pieces.firsts[ix(column + 1)]):
            if pieces.runs[ix(run)] >> (z & 31) & 1:
                names[index] = _name_of(pieces, run)


@kernel
def join_doors(ones: Any, others: Any, regions: Any) -> None:
    """Give each piece the lowest number of any piece that doors join it to."""
    for piece in range(len(regions)):
        regions[piece] = piece
    for door in range(len(ones)):
        unite(regions, i64(ones[door]), i64(others[door]))
    for piece in range(len(regions)):
        regions[piece] = find_root(regions, piece)


@kernel
def list_nearest_air(
    blocks: Blocks,
    sector: int,
    pieces: Pieces,
    wanted: Any,
    excluded: Any,
    target: int,
    lift: float,
    least: Any,
    out: Any,
) -> int:
    """Write the voxels of a sector that are nearest a target, as many as fit, and return their number.

    Only those count whose squared gap is at most `least[0]`, which is lowered to theirs. A cell of height counts as
    `lift`. They are not among the sorted `excluded`, and are in the sorted `wanted` pieces if there are any.
    """
    _label(blocks, sector, pieces)
    (x0, y0, z0), (to_x, to_y, to_z), count = cell_at(sector), cell_at(target), 0
    for column in range(_COLUMNS):
        x, y = x0 + (column & 31), y0 + (column >> 5)
        across = (x - to_x) ** 2 + (y - to_y) ** 2
        for run in range(pieces.firsts[column], pieces.firsts[column + 1] if across <= least[0] else 0):
            bits = pieces.runs[ix(run)] if len(wanted) == 0 or holds(wanted, _name_of(pieces, run)) else 0
            while bits:
                z = z0 + lowest_bit(bits)
                bits &= bits - 1
                gap = across + ((z - to_z) * lift) * ((z - to_z) * lift)
                if gap <= least[0] and not holds(excluded, key_at(x, y, z)):
                    count, least[0] = count * (gap == least[0]), gap
                    if count < len(out):
                        out[count] = key_at(x, y, z)
                    count += 1
    return count
