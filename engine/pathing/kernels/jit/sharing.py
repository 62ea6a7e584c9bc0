"""What users' threads and arrays need: a lock that compiled code can take, and copying into an array of any layout."""

from typing import Any

from ..runtime.compiler import inline, ix
from ..runtime.intrinsics import exchange


@inline
def lock(word: Any) -> None:
    """Threads that share what each should have its own of take turns, and come to no harm."""
    while exchange(word, 1):
        pass


@inline
def unlock(word: Any) -> None:
    exchange(word, 0)


@inline
def copy_rows(rows: Any, count: int, cells: Any) -> None:
    """As many as fit."""
    for index in range(min(count, len(cells))):
        cells[ix(index), 0], cells[ix(index), 1] = rows[ix(index), 0], rows[ix(index), 1]
