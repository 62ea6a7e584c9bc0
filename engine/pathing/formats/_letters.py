"""Maps with one character a cell: Moving AI files, and sketches of `#` and `.`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ._common import CostTable, MapData, MapFormatError, check_claimed_size, listing, numbered_lines, with_costs

_MOVING_AI = {".": 1.0, "G": 1.0, "S": 1.0, "B": 1.0, "@": 0.0, "O": 0.0, "T": 0.0, "W": 0.0}
_SKETCH = {".": 1.0, "#": 0.0} | {str(digit): float(digit) for digit in range(10)}

Lines = list[tuple[int, str]]


def read_moving_ai(file: Path, *, costs: CostTable | None = None) -> MapData:
    """Read `type`, `height`, `width` and `map` lines, then a row of letters a line."""
    lines = ((number, line.strip()) for number, line in numbered_lines(file) if line.strip())
    width, height, map_line = _read_header(file, lines)
    rows = list(lines)
    if len(rows) == 2 * height and rows[0][1].isdecimal():
        raise MapFormatError(file, "this map has heights and cliffs, which a grid cannot hold", rows[0][0])
    if len(rows) > height:
        raise MapFormatError(file, f"the header says {height} rows, but there are {len(rows)}", rows[height][0])
    _check_widths(file, rows, width, "the header says")
    if len(rows) < height:
        last = rows[-1][0] if rows else map_line
        raise MapFormatError(file, f"the file ends after {len(rows)} of its {height} rows", last)
    table = _MOVING_AI | _by_character(costs)
    table |= {letter.lower(): table.get(letter.lower(), table[letter]) for letter in _MOVING_AI}
    return MapData(_look_up(file, rows, table), rule=with_costs("the letters @, O, T and W", costs))


def read_sketch(file: Path, *, costs: CostTable | None = None) -> MapData:
    """Read rows in which `#` is a wall, `.` costs 1 and a digit costs its value."""
    table = _SKETCH | _by_character(costs)
    if " " in table:
        rows = [(number, line) for number, line in numbered_lines(file) if line]
    else:
        rows = [(number, line.rstrip()) for number, line in numbered_lines(file) if line.strip()]
        indent = min((len(row) - len(row.lstrip()) for _, row in rows), default=0)
        rows = [(number, row[indent:]) for number, row in rows]
    if not rows:
        raise MapFormatError(file, "the file is empty")
    first_line, first_row = rows[0]
    check_claimed_size(file, len(first_row), len(rows))
    _look_up(file, rows[:1], table)  # If the first line is no row at all, say that rather than blame the second.
    _check_widths(file, rows, len(first_row), f"line {first_line} has")
    return MapData(_look_up(file, rows, table), rule=with_costs("the characters # and 0", costs))


def _read_header(file: Path, lines: Iterator[tuple[int, str]]) -> tuple[int, int, int]:
    """The width, the height and the number of the `map` line."""
    size: dict[str, int] = {}
    number = 1
    for number, line in lines:
        match line.lower().split():
            case ["map"] if len(size) == 2:
                check_claimed_size(file, size["width"], size["height"], number)
                return size["width"], size["height"], number
            case ["width" | "height" as side, value] if value.isdecimal() and len(value) < 100:
                size[side] = int(value)
            case ["type", "octile" | "octile-corner"]:
                pass
            case _:
                wanted = "'type octile', 'height N', 'width N' and then 'map'"
                raise MapFormatError(file, f"expected {wanted}, found {line[:40]!r}", number)
    raise MapFormatError(file, "the file ends before the 'map' line of its header", number)


def _check_widths(file: Path, rows: Lines, width: int, authority: str) -> None:
    for number, row in rows:
        if len(row) != width:
            raise MapFormatError(file, f"this row has {len(row)} cells, but {authority} {width}", number)


def _by_character(costs: CostTable | None) -> dict[str, float]:
    table = {str(key): cost for key, cost in (costs or {}).items()}
    for key in table:
        if len(key) != 1:
            raise ValueError(f"the keys of costs must be single characters for this map, not {key!r}")
    return table


def _look_up(file: Path, rows: Lines, table: dict[str, float]) -> NDArray[np.float64]:
    text = "".join(row for _, row in rows)
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4").reshape(len(rows), -1)
    by_code = np.full(max(int(codes.max()), *map(ord, table)) + 1, np.nan)
    by_code[[ord(character) for character in table]] = list(table.values())
    costs = by_code[codes]
    unknown = np.isnan(costs)
    if unknown.any():
        y, x = divmod(int(unknown.argmax()), codes.shape[1])
        number, row = rows[y]
        cause = f"unknown character {row[x]!r} in column {x + 1}; use {listing(table)}, or give it a cost with `costs`"
        raise MapFormatError(file, cause, number)
    return costs
