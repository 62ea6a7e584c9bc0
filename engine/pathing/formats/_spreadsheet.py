"""A CSV or TSV file with one cost in each cell."""

from __future__ import annotations

import array
import contextlib
import itertools
import math
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from .._core.checks import is_real
from ._common import CostTable, MapData, MapFormatError, check_claimed_size, with_costs
from ._table import Table

Rows = Iterator[tuple[int, list[str]]]


def read_spreadsheet(
    file: Path, *, costs: CostTable | None = None, header: bool | None = None, empty: int | str | None = None
) -> MapData:
    if empty is None:
        sheet, rule = _Sheet(Table(file), costs or {}), "values that are zero, negative, inf, # or FALSE"
    elif isinstance(empty, str) or is_real(empty):
        sheet, rule = _Export(Table(file), {empty: 1.0, **(costs or {})}), f"every value but {str(empty).strip()!r}"
    else:
        raise TypeError(f"`empty` must be the one value that open cells hold, not {empty!r:.60}")
    values = array.array("d")
    width = 0
    for height, (line, cells) in enumerate(sheet.data_rows(header), 1):
        width = width or len(cells)
        if len(cells) < width or any(cells[width:]):
            raise MapFormatError(file, f"this row has {len(cells)} cells, but the first has {width}", line)
        check_claimed_size(file, width, height, line)
        values.extend(sheet.costs(line, cells[:width]))
    table = np.frombuffer(values).reshape(-1, width)
    doubts = (
        [f"the walls are {rule}, and that is every cell; check `empty`"]
        if empty is not None and not table.any()
        else []
    )
    return MapData(table, rule=with_costs(rule, costs), doubts=doubts)


class _Sheet:
    """Finds the block of costs among a table's titles and labels, and gives each of its cells a cost."""

    _USUAL: Mapping[str, float] = {"#": 0.0, ".": 1.0, "false": 0.0, "true": 1.0}

    def __init__(self, table: Table, costs: CostTable) -> None:
        self._table = table
        self._words = dict(self._USUAL)
        self._numbers: dict[float, float] = {}
        self._margin = 0
        for key, cost in costs.items():
            self._words[str(key).strip().casefold()] = cost
            with contextlib.suppress(ValueError):
                self._numbers[float(key)] = cost

    def data_rows(self, header: bool | None) -> Rows:
        """The rows of costs, without any row labels or empty columns beside them."""
        rows = self._table.rows()
        line, first = self._next(rows)
        while self._is_title(line, first):
            line, first = self._next(rows)
        labels = 0
        if self._is_header(line, first) if header is None else header:
            header_indent = _indent(first)
            line, first = self._next(rows)
            labels = int(header_indent > _indent(first))  # A header with an empty corner.
        indent = 0 if "" in self._words else _indent(first)
        self._margin = indent + labels
        while not first[-1] and "" not in self._words:
            first.pop()
        for number, cells in itertools.chain([(line, first)], rows):
            if any(cells[:indent]):
                raise MapFormatError(self._table.file, f"column 1 is empty, but line {number} fills it", line)
            yield number, cells[self._margin :]

    def costs(self, line: int, cells: list[str]) -> list[float]:
        plain = self._table.plain_numbers(cells)
        if plain is not None and not math.isnan(sum(map(abs, plain))):
            return [self._numbers.get(value, value) for value in plain] if self._numbers else plain
        found = []
        for column, cell in enumerate(cells, self._margin + 1):
            cost = self._cost(line, cell)
            if cost is None:
                problem = f"holds {cell[:40]!r}, which is not a cost" if cell else "is empty"
                advice = "write a number, or give such cells a cost with `costs`"
                raise MapFormatError(self._table.file, f"column {column} {problem}; {advice}", line)
            found.append(cost)
        return found

    def _cost(self, line: int, cell: str) -> float | None:
        if cell.casefold() in self._words:
            return self._words[cell.casefold()]
        value = self._table.number(cell, line)
        return None if value is None or math.isnan(value) else self._numbers.get(value, value)

    def _next(self, rows: Rows) -> tuple[int, list[str]]:
        row = next(rows, None)
        if row is None:
            raise MapFormatError(self._table.file, "there are no rows of costs")
        return row

    def _is_title(self, line: int, cells: list[str]) -> bool:
        """Is this row a title? That is text which is alone on its row, or a comment."""
        filled = [cell for cell in cells if cell]
        comment = len(filled[0]) > 1 and filled[0].startswith("#")
        return (len(filled) == 1 or comment) and self._cost(line, filled[0]) is None

    def _is_header(self, line: int, cells: list[str]) -> bool:
        """Is this row a header? That is a row of distinct names, or of column numbers beside an empty corner."""
        filled = [cell for cell in cells if cell]
        if all(self._cost(line, cell) is None for cell in filled):
            return len(set(filled)) == len(filled)
        numbered = any(filled == [str(first + i) for i in range(len(filled))] for first in (0, 1))
        if numbered and not cells[0] and "" not in self._words:
            below = next((row for number, row in self._table.rows() if number > line), cells)
            return _indent(below) < _indent(cells)
        if numbered and filled[0] == "0" and len(filled) > 3:
            cause = "this row could be column numbers or costs; say which with `header=True` or `header=False`"
            raise MapFormatError(self._table.file, cause, line)
        return False


class _Export(_Sheet):
    """A sheet of tile numbers or names, as an editor exports them. Any that has not been given a cost is a wall."""

    _USUAL: Mapping[str, float] = {}

    def costs(self, line: int, cells: list[str]) -> list[float]:
        plain = self._table.plain_numbers(cells)
        return super().costs(line, cells) if plain is None else [self._numbers.get(value, 0.0) for value in plain]

    def _cost(self, line: int, cell: str) -> float | None:
        if cell.casefold() in self._words or not cell:
            return self._words.get(cell.casefold())
        return self._numbers.get(value, 0.0) if (value := self._table.number(cell, line)) is not None else 0.0

    def _is_header(self, line: int, cells: list[str]) -> bool:
        return False


def _indent(cells: list[str]) -> int:
    return next(column for column, cell in enumerate(cells) if cell)
