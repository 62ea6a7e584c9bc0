"""Lists of queries: Moving AI scenario files, and tables with a start and a goal on each row."""

from __future__ import annotations

import array
import dataclasses
import itertools
import math
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .._maps.mesh.points import MAX_COORDINATE
from ._common import MapFormatError, listing, numbered_lines
from ._table import Table

_COORDINATES = ("start_x", "start_y", "goal_x", "goal_y")
_HEADINGS = {  # Matched against a heading's letters and digits, in lower case.
    "start_x": r"(s|start|from|source|src|origin)x|x(start|from|0|1)",
    "start_y": r"(s|start|from|source|src|origin)y|y(start|from|0|1)",
    "goal_x": r"(g|goal|to|end|target|dst|dest|destination)x|x(goal|to|end|1|2)",
    "goal_y": r"(g|goal|to|end|target|dst|dest|destination)y|y(goal|to|end|1|2)",
    "length": r"(optimal|expected|path)?(length|cost|distance)|expected|optimal",
}
_LARGEST_COORDINATE = 2**31 - 1

Query = list[float]  # The four coordinates, then the length.
Check = Callable[[Path, Query, int], Query]


@dataclasses.dataclass(frozen=True, eq=False)
class Scenarios:
    """Queries in file order: `(n, 2)` cells `starts` and `goals`, and `lengths`, which is NaN where none is given."""

    starts: NDArray[np.int32]
    goals: NDArray[np.int32]
    lengths: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.starts)


@dataclasses.dataclass(frozen=True, eq=False)
class PointQueries:
    """`Scenarios` between the points of a mesh."""

    starts: NDArray[np.float64]
    goals: NDArray[np.float64]
    lengths: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.starts)


def load_scenarios(file: str | os.PathLike[str]) -> Scenarios:
    """Read a Moving AI `.scen` file, or a CSV with the columns start_x, start_y, goal_x, goal_y and perhaps length."""
    values = _read_queries(Path(file), _checked_cells)
    return Scenarios(values[:, 0:2].astype(np.int32), values[:, 2:4].astype(np.int32), values[:, 4].copy())


def load_point_queries(file: str | os.PathLike[str]) -> PointQueries:
    """Read the same files, for a mesh: coordinates may be negative, and need not be whole."""
    values = _read_queries(Path(file), _checked_points)
    return PointQueries(values[:, 0:2], values[:, 2:4], values[:, 4])


def _read_queries(file: Path, check: Check) -> NDArray[np.float64]:
    first = next((line for _, line in numbered_lines(file) if line.strip()), None)
    if first is None:
        raise MapFormatError(file, "the file is empty")
    moving_ai = file.suffix.lower() == ".scen" or re.fullmatch(r"\s*version\s+[\d.]+\s*", first, re.IGNORECASE)
    queries = _moving_ai_queries(file, check) if moving_ai else _table_queries(Table(file), check)
    return np.frombuffer(array.array("d", itertools.chain.from_iterable(queries))).reshape(-1, 5)


def _moving_ai_queries(file: Path, check: Check) -> Iterator[Query]:
    """Version 0 has no map size, and usually no `version` line."""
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
        yield check(file, [x, y, to_x, to_y, length], number)


def _table_queries(table: Table, check: Check) -> Iterator[Query]:
    columns, rows = _find_columns(table)
    for line, cells in rows:
        if len(cells) <= max(columns):
            raise MapFormatError(table.file, f"this row has {len(cells)} of its {max(columns) + 1} columns", line)
        chosen = [cells[column] for column in columns]
        query = table.plain_numbers(chosen) or [_number(table, line, *pair) for pair in enumerate(chosen)]
        yield check(table.file, [*query, math.nan][:5], line)


def _find_columns(table: Table) -> tuple[list[int], Iterator[tuple[int, list[str]]]]:
    """The columns of the coordinates and length, and the rows of data. Titles above the header are passed over."""
    rows = table.rows()
    above: list[str] = []
    line = 1
    for line, cells in rows:
        if columns := _named_columns(table.file, line, cells):
            return columns, _no_wider_than(table.file, len(cells), rows)
        filled = [column for column, cell in enumerate(cells) if cell]
        numbers = sum(table.number(cell, line) is not None for cell in cells)
        if numbers == len(filled) and numbers in (4, 5) and len(above) < 4:
            return filled, _no_wider_than(table.file, filled[-1] + 1, itertools.chain([(line, cells)], rows))
        if numbers > 2 or numbers == len(filled) > 1:  # Data, which no title would look like.
            above = above or cells
            break
        above = [cells[column] for column in filled]
    wanted = "a header with start_x, start_y, goal_x and goal_y, or rows of just those numbers and perhaps a length"
    raise MapFormatError(table.file, f"expected {wanted}; found {listing(above, 10)}", line)


def _named_columns(file: Path, line: int, cells: list[str]) -> list[int] | None:
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    # x1 is the goal after x0, and the start before x2.
    taken = {"start": ("x1", "y1")} if "x0" in names else {"goal": ("x1", "y1")}
    found = {
        role: [
            i for i, name in enumerate(names) if re.fullmatch(pattern, name) and name not in taken.get(role[:-2], ())
        ]
        for role, pattern in _HEADINGS.items()
    }
    if not all(found[role] for role in _COORDINATES):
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


def _number(table: Table, line: int, index: int, cell: str) -> float:
    role = list(_HEADINGS)[index]
    value = math.nan if role == "length" and not cell else table.number(cell, line)
    if value is None:
        raise MapFormatError(table.file, f"{role} must be a number, not {cell[:40]!r}", line)
    return value


def _checked_cells(file: Path, query: Query, line: int) -> Query:
    for role, value in zip(_COORDINATES, query, strict=False):
        if not (value.is_integer() and 0 <= value <= _LARGEST_COORDINATE):
            raise MapFormatError(file, f"{role} must be a whole number from 0 up, not {value:g}", line)
    return query


def _checked_points(file: Path, query: Query, line: int) -> Query:
    for role, value in zip(_COORDINATES, query, strict=False):
        if not abs(value) <= MAX_COORDINATE:
            raise MapFormatError(file, f"{role} must be a number within ±{MAX_COORDINATE:g}, not {value:g}", line)
    return query
