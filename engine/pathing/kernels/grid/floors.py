"""Converting cells of the one lattice that holds a stack of floors to (x, y, z)."""

from typing import Any

from ..runtime.compiler import i64, kernel


@kernel
def lift_rows(rows: Any, cells: Any, pitch: int, are_abreast: bool) -> None:
    """Fill `cells` with the (x, y, z) of as many (x, y) rows of the lattice. It divides only at a change of floor."""
    floor = first = i64(0)
    for index in range(len(cells)):
        x, y = i64(rows[index, 0]), i64(rows[index, 1])
        along = x if are_abreast else y
        if along < first or along >= first + pitch:
            floor = along // pitch
            first = floor * pitch
        cells[index, 0], cells[index, 1] = (x - first, y) if are_abreast else (x, y - first)
        cells[index, 2] = floor
