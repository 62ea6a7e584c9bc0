"""Sorted arrays."""

from typing import Any

from ..runtime.compiler import inline, ix


@inline
def sort(values: Any) -> None:
    """Sort an array in place by Shell's method, which compiles far sooner than numpy's sort."""
    gap = len(values)
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for index in range(gap, len(values)):
            value = values[ix(index)]
            while index >= gap and values[ix(index - gap)] > value:
                values[ix(index)] = values[ix(index - gap)]
                index -= gap
            values[ix(index)] = value


@inline
def index_of(ordered: Any, value: int) -> int:
    """The index of a value in a sorted array, or -1 if it is not there."""
    low, high = 0, len(ordered)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if ordered[ix(middle)] <= value else (low, middle)
    return low if low < high and ordered[ix(low)] == value else -1


@inline
def holds(ordered: Any, value: int) -> bool:
    return index_of(ordered, value) >= 0
