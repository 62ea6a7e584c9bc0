"""Lists of queries: Moving AI scenario files, and tables with a start and a goal on each row."""

from __future__ import annotations

import array
import dataclasses
import itertools
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core import checks
from .._maps.mesh.points import MAX_COORDINATE as MAX_POINT
from .._maps.voxels.cells import MAX_COORDINATE as MAX_VOXEL
from ._common import MapFormatError, listing, numbered_lines
from ._table import Table

_ENDS = {  # Matched against a heading's letters and digits, in lower case, with an axis for each {0}.
    "start": r"(s|start|from|source|src|origin){0}|{0}(start|from|0|1)",
    "goal": r"(g|goal|to|end|target|dst|dest|destination){0}|{0}(goal|to|end|1|2)",
}
_LENGTH = r"(optimal|expected|path)?(length|cost|distance)|expected|optimal"
_DIMENSIONS = {".scen": 2, ".3dscen": 3}

Row = tuple[int, list[float]]  # A line's number, and its query: the coordinates of both ends, and then the length


class _Places(NamedTuple):
    """The form of a query's ends: their axes, and the type and the range of a coordinate."""

    axes: str
    dtype: type
    least: float
    most: float
    wanted: str

    @property
    def roles(self) -> list[str]:
        """The names of a query's coordinates."""
        return [f"{end}_{axis}" for end in _ENDS for axis in self.axes]


_CELLS = _Places("xy", np.int32, 0, 2**31 - 1, "a whole number from 0 up")
_VOXELS = _Places("xyz", np.int32, -MAX_VOXEL, MAX_VOXEL, f"a whole number within ±{MAX_VOXEL:,}")
_POINTS = _Places("xy", np.float64, -MAX_POINT, MAX_POINT, f"a number within ±{MAX_POINT:g}")


@dataclasses.dataclass(frozen=True, eq=False)
class Scenarios:
    """The queries that `load_scenarios` read, in the order of the file.

    Attributes:
        starts: An array with each query's start cell in a row.
        goals: An array with each query's goal cell in a row.
        lengths: The length that the file gives for each query, or NaN if it gives none.
    """

    starts: NDArray[Any]
    goals: NDArray[Any]
    lengths: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.starts)


def load_scenarios(file: str | os.PathLike[str], *, dimensions: Literal[2, 3] | None = None) -> Scenarios:
    """Read a file of starts and goals, and return them as `Scenarios`.

    It may be a Moving AI `.scen` or `.3dscen` file, or a CSV with the columns `start_x`, `start_y`, `goal_x`, `goal_y`
    and perhaps `length`. Cells have three coordinates in a `.3dscen` file.

    Args:
        dimensions: Pass 3 for a CSV that has `start_z` and `goal_z` too.
    """
    if dimensions is not None and not (checks.is_integer(dimensions) and dimensions in (2, 3)):
        raise ValueError(f"dimensions must be 2 or 3, not {checks.show(dimensions)}")
    is_3d = (dimensions or _DIMENSIONS.get(Path(file).suffix.lower())) == 3
    return _read_queries(Path(file), _VOXELS if is_3d else _CELLS)


def load_point_queries(file: str | os.PathLike[str]) -> Scenarios:
    """Read queries as `load_scenarios` does, but for a mesh: coordinates may be negative, and need not be whole."""
    return _read_queries(Path(file), _POINTS)


def _read_queries(file: Path, places: _Places) -> Scenarios:
    first = next((line for _, line in numbered_lines(file) if line.strip()), None)
    if first is None:
        raise MapFormatError(file, "the file is empty")
    count, suffix = len(places.axes), file.suffix.lower()
    if _DIMENSIONS.get(suffix, count) != count:
        raise MapFormatError(file, f"its cells have {_DIMENSIONS[suffix]} coordinates, but {count} are needed")
    if suffix in _DIMENSIONS or re.fullmatch(r"\s*version\s+[\d.]+\s*", first, re.IGNORECASE):
        rows = _voxel_queries(file) if count == 3 else _moving_ai_queries(file)
    else:
        rows = _table_queries(Table(file), places)
    values = array.array("d", itertools.chain.from_iterable(_checked(file, rows, places)))
    starts, goals, lengths = np.split(np.frombuffer(values).reshape(-1, 2 * count + 1), [count, 2 * count], axis=1)
    return Scenarios(starts.astype(places.dtype), goals.astype(places.dtype), lengths[:, 0].copy())


def _checked(file: Path, rows: Iterator[Row], places: _Places) -> Iterator[list[float]]:
    roles, least, most, is_real = places.roles, places.least, places.most, places.dtype is np.float64
    for line, query in rows:
        for role, value in zip(roles, query, strict=False):
            if not (least <= value <= most and (is_real or value.is_integer())):
                raise MapFormatError(file, f"{role} must be {places.wanted}, not {value:g}", line)
        yield query


def _voxel_queries(file: Path) -> Iterator[Row]:
    """The queries of a `.3dscen` file.

    After the version and the map's name, a row is a query and perhaps the ratio of its length to an estimate.
    """
    width, is_named = 0, False
    for number, line in numbered_lines(file):
        if not (fields := line.lower().split()):
            continue
        if fields[0] == "version":
            if fields[1:] not in (["1"], ["1.0"]):
                raise MapFormatError(file, f"only version 1 can be read, not {line[:40]!r}", number)
            continue
        if not (width or is_named or re.match(r"\s*-?\d+\s+-?\d", line)):
            is_named = True
            continue
        try:
            values = list(map(float, fields))
        except ValueError:
            values = []
        if len(values) not in ((width,) if width else (7, 8)):
            wanted = "the x, y and z of a start and of a goal, " + (
                "and a length" if width == 7 else "length and ratio"
            )
            raise MapFormatError(file, f"expected {wanted}, found {line[:80]!r}", number)
        width = len(values)
        yield number, values[:7]


def _moving_ai_queries(file: Path) -> Iterator[Row]:
    """The queries of a `.scen` file. Version 0 has no map size, and usually no `version` line."""
    is_sized = None
    for number, line in numbered_lines(file):
        if not (fields := line.lower().split()):
            continue
        if fields[0] == "version":
            if fields[1:] not in (["0"], ["0.0"], ["1"], ["1.0"]):
                raise MapFormatError(file, f"only version 1 or 0 scenarios can be read, not {line[:40]!r}", number)
            is_sized = float(fields[1]) == 1
            continue
        # Counted from the end, because the map's name may contain spaces.
        if is_sized is None:
            is_sized = len(fields) > 7 and re.fullmatch(r"[\d.]+", fields[-6]) is not None
        try:
            *size, x, y, to_x, to_y, length = map(float, fields[2:][-7 if is_sized else -5 :])
        except ValueError:
            size = [math.nan]
        if len(size) != 2 * is_sized:
            wanted = f"bucket, map, {'width, height, ' * is_sized}start x, start y, goal x, goal y and length"
            raise MapFormatError(file, f"expected {wanted}, found {line[:80]!r}", number)
        if not all(side.is_integer() for side in size):
            raise MapFormatError(file, "the map's size must be whole numbers, not {:g}x{:g}".format(*size), number)
        yield number, [x, y, to_x, to_y, length]


def _table_queries(table: Table, places: _Places) -> Iterator[Row]:
    (columns, rows), roles = _find_columns(table, places), [*places.roles, "length"]
    for line, cells in rows:
        if len(cells) <= max(columns):
            raise MapFormatError(table.file, f"this row has {len(cells)} of its {max(columns) + 1} columns", line)
        chosen = [cells[column] for column in columns]
        query = table.plain_numbers(chosen) or [
            _number(table, line, *pair) for pair in zip(roles, chosen, strict=False)
        ]
        yield line, [*query, math.nan][: len(roles)]


def _find_columns(table: Table, places: _Places) -> tuple[list[int], Iterator[tuple[int, list[str]]]]:
    """The columns of the coordinates and length, and the rows of data. Titles above the header are passed over."""
    rows, roles = table.rows(), places.roles
    above: list[str] = []
    line = 1
    for line, cells in rows:
        if columns := _named_columns(table.file, line, cells, places.axes):
            return columns, _no_wider_than(table.file, len(cells), rows)
        filled = [column for column, cell in enumerate(cells) if cell]
        numbers = sum(table.number(cell, line) is not None for cell in cells)
        if numbers == len(filled) and numbers - len(roles) in (0, 1) and len(above) < 4:
            return filled, _no_wider_than(table.file, filled[-1] + 1, itertools.chain([(line, cells)], rows))
        if numbers > 2 or numbers == len(filled) > 1:  # Data, which no title would look like.
            above = above or cells
            break
        above = [cells[column] for column in filled]
    names = f"{', '.join(roles[:-1])} and {roles[-1]}"
    wanted = f"a header with {names}, or rows of just those numbers and perhaps a length"
    raise MapFormatError(table.file, f"expected {wanted}; found {listing(above, 10)}", line)


def _named_columns(file: Path, line: int, cells: list[str], axes: str) -> list[int] | None:
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    # x1 is the goal after x0, and the start before x2.
    taken = {"start" if "x0" in names else "goal": ("x1", "y1", "z1")}
    headings = {f"{end}_{axis}": pattern.format(axis) for end, pattern in _ENDS.items() for axis in axes}
    found = {
        role: [
            i for i, name in enumerate(names) if re.fullmatch(pattern, name) and name not in taken.get(role[:-2], ())
        ]
        for role, pattern in (headings | {"length": _LENGTH}).items()
    }
    if not all(found[role] for role in headings):
        return None
    for role, columns in found.items():
        if len(columns) > 1:
            rivals = " and ".join(repr(cells[column]) for column in columns)
            raise MapFormatError(file, f"{rivals} could each be the {role} column; rename one", line)
    return [columns[0] for columns in found.values() if columns]


def _no_wider_than(file: Path, width: int, rows: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    for line, cells in rows:
        if any(cells[width:]):
            raise MapFormatError(file, f"this row has {len(cells)} columns, but the first has {width}", line)
        yield line, cells


def _number(table: Table, line: int, role: str, cell: str) -> float:
    value = math.nan if role == "length" and not cell else table.number(cell, line)
    if value is None:
        raise MapFormatError(table.file, f"{role} must be a number, not {cell[:40]!r}", line)
    return value
