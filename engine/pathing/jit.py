"""Searches that your own Numba `@njit` functions can call, including cached and `parallel=True` ones.

Import them with `from engine.pathing import jit`. They work from Python too. Either way, they check their arguments and
raise an error for a bad one.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core.errors import TypingError
from numba.extending import overload, register_jitable
from numba.np.numpy_support import as_dtype
from numpy.typing import NDArray

from ._core import checks
from ._core.checks import COST_RANGE, LEAST_COST, MAX_COST, MAX_NODES, MAX_SIDE
from ._core.types import CellLike, Diagonal
from .kernels.grid.rules import WAYS_NEEDED
from .kernels.jit.handles import COPIED, STALE, Handle, route_by_handle
from .kernels.jit.searches import BAD_COST, ArrayWorkspace, find_in_array, flood_array
from .kernels.runtime.intrinsics import POTENTIALS
from .kernels.runtime.pipeline import UNCOUNTED
from .kernels.search.workspace import new_workspace

__all__ = ["find", "flood", "route", "workspace"]

_LIMITS = (LEAST_COST, float(MAX_COST))
_BAD_COST = f"a cost must be {COST_RANGE}, and not NaN"
_BAD_RULE = "diagonal must be one of 'never', 'no_cut', 'cut', 'always'"
_BAD_SIZE = f"a workspace is for 1 to {MAX_SIDE:,} cells a side, and at most {MAX_NODES:,} in all"
_INTEGERS = tuple(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))

# For each array: the types that it may hold, whether it is written, and the same in words. All are 2-D.
_ARRAYS = {
    "costs": (("bool", *_INTEGERS, "float32", "float64"), False, "a 2-D array of numbers, indexed [y, x]"),
    "goals": (_INTEGERS, False, "an (n, 2) array of integers"),
    "cells": (("int32",), True, "a writable (k, 2) array of int32"),
    "out": (("float64",), True, "a writable 2-D array of float64"),
}
_MAKERS = {"workspace": (ArrayWorkspace, "jit.workspace()"), "handle": (Handle, "finder.handle()")}


def workspace(height: int, width: int) -> ArrayWorkspace:
    """Return the search arrays that `find` and `flood` need, for maps of up to this size.

    Make one for each thread, and keep it.
    """
    return _workspace(checks.integer(height, "height", 1), checks.integer(width, "width", 1))


def find(
    workspace: ArrayWorkspace,
    costs: NDArray[Any],
    start: CellLike,
    goal: CellLike,
    cells: NDArray[np.int32],
    diagonal: Diagonal = "no_cut",
) -> tuple[float, int]:
    """Find the cheapest path over a plain array of costs, as it is now.

    Args:
        workspace: The result of `jit.workspace`.
        costs: A 2-D array, which means what it would to `Grid`.
        cells: A `(k, 2)` int32 array. As many of the path's cells as fit are written to it.
        diagonal: When a diagonal step is allowed, as on a `Grid`.

    Returns:
        `(cost, count)`, where `count` is the number of cells in the whole path. With no route it is `(inf, 0)`.
    """
    _check_values(workspace=workspace, costs=costs, cells=cells)
    ends = _pair_in(costs.shape, start, "start"), _pair_in(costs.shape, goal, "goal")
    return _find(workspace, costs, *ends, cells, _ways_of(diagonal))


def flood(
    workspace: ArrayWorkspace,
    costs: NDArray[Any],
    goals: NDArray[Any],
    out: NDArray[np.float64],
    diagonal: Diagonal = "no_cut",
) -> None:
    """Fill `out` with the cost from each cell to its best goal, as in `FlowField.costs`.

    Args:
        workspace: The result of `jit.workspace`.
        costs: A 2-D array, which means what it would to `Grid`.
        goals: An `(n, 2)` array of cells.
        out: A float64 array of the same shape as `costs`.
        diagonal: When a diagonal step is allowed, as on a `Grid`.
    """
    _check_values(workspace=workspace, costs=costs, goals=goals, out=out)
    _flood(workspace, costs, goals, out, _ways_of(diagonal))


def route(handle: Handle, start: CellLike, goal: CellLike, cells: NDArray[np.int32]) -> tuple[float, int]:
    """Find the cheapest path on a `Grid`, with the help of all its tables. The result is as for `jit.find`.

    Args:
        handle: The result of `Pathfinder.handle`. One from before the grid's last edit raises `ValueError`.
        cells: A `(k, 2)` int32 array. As many of the path's cells as fit are written to it.
    """
    _check_values(handle=handle, cells=cells)
    return _route(handle, _pair_in(handle[:2], start, "start"), _pair_in(handle[:2], goal, "goal"), cells)


def _complaint(name: str, kind: type, ndim: int, dtype: Any, is_writable: bool) -> str | None:
    """The message that says what is wrong with an argument, or None if nothing is."""
    if name in _MAKERS:
        return None if kind is _MAKERS[name][0] else f"{name} must come from {_MAKERS[name][1]}"
    dtypes, is_written, wanted = _ARRAYS[name]
    is_right = kind is np.ndarray and ndim == 2 and dtype in dtypes and is_writable >= is_written
    return None if is_right else f"{name} must be {wanted}"


def _check_values(**given: Any) -> None:
    for name, value in given.items():
        traits = (value.ndim, value.dtype, value.flags.writeable) if type(value) is np.ndarray else (0, None, False)
        if complaint := _complaint(name, type(value), *traits):
            raise TypeError(f"{complaint}, not {checks.show(value)}")


def _check_types(**given: Any) -> None:
    for name, kind in given.items():
        if name in ("start", "goal"):
            items = [kind.dtype] * 2 if isinstance(kind, types.Array) and kind.ndim == 1 else getattr(kind, "types", ())
            is_cell = len(items) == 2 and all(isinstance(item, types.Integer) for item in items)
            complaint = None if is_cell else f"{name} must be an (x, y) cell of two integers"
        elif isinstance(kind, types.Array):
            complaint = _complaint(name, np.ndarray, kind.ndim, as_dtype(kind.dtype), kind.mutable)
        else:
            complaint = _complaint(name, getattr(kind, "instance_class", object), 0, None, False)
        if complaint:
            raise TypingError(f"{complaint}, not {kind}")


def _pair_in(shape: Any, cell: Any, role: str) -> tuple[int, int]:
    return divmod(checks.node_of(shape[1], shape[0], cell, role), shape[1])[::-1]


def _ways_of(diagonal: Any) -> int:
    return WAYS_NEEDED[checks.choice(diagonal, "diagonal", WAYS_NEEDED)]


@register_jitable
def _workspace(height: int, width: int) -> ArrayWorkspace:
    if min(height, width) < 1 or max(height, width) > MAX_SIDE or height * width > MAX_NODES:
        raise ValueError(_BAD_SIZE)
    size = (height + 2) * (width + 1) + 1
    no_potentials = np.empty((0, POTENTIALS), np.int32)
    return ArrayWorkspace(
        height, width, new_workspace(size, 0, size), np.empty(size), no_potentials, np.zeros(1, np.int64)
    )


@register_jitable
def _checked_cell(cell: Any, height: int, width: int) -> tuple[int, int]:
    if len(cell) != 2:
        raise ValueError("a cell must be (x, y)")
    x, y = np.int64(cell[0]), np.int64(cell[1])
    if not (0 <= x < width and 0 <= y < height):
        raise ValueError("a start or a goal is outside the map; cells are (x, y)")
    return x, y  # type: ignore[return-value]


@register_jitable(**UNCOUNTED)
def _check_fit(workspace: ArrayWorkspace, costs: Any) -> None:
    if costs.shape[0] > workspace.height or costs.shape[1] > workspace.width or costs.size == 0:
        raise ValueError("costs must have at least one cell, and be no taller or wider than the workspace")


@register_jitable
def _check_pairs(cells: Any) -> None:
    if cells.shape[1] != 2:
        raise ValueError("an array of cells must have the shape (n, 2)")


@register_jitable(**UNCOUNTED)
def _find(workspace: Any, costs: Any, start: Any, goal: Any, cells: Any, ways: int) -> tuple[float, int]:
    _check_fit(workspace, costs)
    _check_pairs(cells)
    height, width = costs.shape
    first, last = _checked_cell(start, height, width), _checked_cell(goal, height, width)
    cost, count = find_in_array(workspace, costs, _LIMITS, first, last, np.int64(ways), cells)
    if count == BAD_COST:
        raise ValueError(_BAD_COST)
    return cost, count


@register_jitable
def _flood(workspace: Any, costs: Any, goals: Any, out: Any, ways: int) -> None:
    _check_fit(workspace, costs)
    _check_pairs(goals)
    if out.shape != costs.shape:
        raise ValueError("out must have the shape of costs")
    for index in range(len(goals)):
        _checked_cell(goals[index], costs.shape[0], costs.shape[1])
    if flood_array(workspace, costs, _LIMITS, goals, np.int64(ways), out) == BAD_COST:
        raise ValueError(_BAD_COST)


@register_jitable
def _route(handle: Any, start: Any, goal: Any, cells: Any) -> tuple[float, int]:
    _check_pairs(cells)
    x, y = _checked_cell(start, handle.height, handle.width)
    to_x, to_y = _checked_cell(goal, handle.height, handle.width)
    cost, count = route_by_handle(handle, y * handle.width + x, to_y * handle.width + to_x, cells)
    if count == STALE:
        raise ValueError("the grid has changed since this handle was made; call finder.handle() again")
    if count == COPIED:
        raise ValueError("a handle must be passed to a compiled function as an argument, and not be a global")
    return cost, count


@overload(_ways_of, strict=False, prefer_literal=True)
def _compiled_ways_of(diagonal: Any) -> Any:
    """The compiled lookup of a diagonal rule. A rule that is known while compiling costs nothing."""
    rule = getattr(diagonal, "literal_value", getattr(diagonal, "value", diagonal))
    if isinstance(rule, str) and rule in WAYS_NEEDED:
        ways = WAYS_NEEDED[rule]
        return lambda diagonal: ways
    if not isinstance(diagonal, types.UnicodeType):
        raise TypingError(f"{_BAD_RULE}, not {diagonal}")
    rules = tuple(sorted(WAYS_NEEDED, key=WAYS_NEEDED.__getitem__))

    def look_up(diagonal: str) -> int:
        for ways, rule in enumerate(rules):
            if diagonal == rule:
                return ways
        raise ValueError(_BAD_RULE)

    return look_up


@overload(workspace, strict=False)
def _compiled_workspace(height: Any, width: Any) -> Any:
    if not (isinstance(height, types.Integer) and isinstance(width, types.Integer)):
        raise TypingError(f"height and width must be integers, not {height} and {width}")
    return lambda height, width: _workspace(np.int64(height), np.int64(width))


@overload(find, UNCOUNTED, strict=False, prefer_literal=True)
def _compiled_find(workspace: Any, costs: Any, start: Any, goal: Any, cells: Any, diagonal: Any = "no_cut") -> Any:
    _check_types(workspace=workspace, costs=costs, start=start, goal=goal, cells=cells)
    return lambda workspace, costs, start, goal, cells, diagonal="no_cut": _find(
        workspace, costs, start, goal, cells, _ways_of(diagonal)
    )


@overload(flood, strict=False, prefer_literal=True)
def _compiled_flood(workspace: Any, costs: Any, goals: Any, out: Any, diagonal: Any = "no_cut") -> Any:
    _check_types(workspace=workspace, costs=costs, goals=goals, out=out)
    return lambda workspace, costs, goals, out, diagonal="no_cut": _flood(
        workspace, costs, goals, out, _ways_of(diagonal)
    )


@overload(route, strict=False)
def _compiled_route(handle: Any, start: Any, goal: Any, cells: Any) -> Any:
    _check_types(handle=handle, start=start, goal=goal, cells=cells)
    return lambda handle, start, goal, cells: _route(handle, start, goal, cells)
