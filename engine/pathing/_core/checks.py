"""Validation of what users pass in. Kernels check nothing, so everything goes through here first."""

import math
import numbers
import reprlib
from collections.abc import Callable, Collection, Iterator, Set, ValuesView
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .types import Floats, Nodes

MAX_SIDE = 32_767  # A jump must fit an int16.
MAX_NODES = 2**26  # A node's number and a direction share an int32.
MIN_COST = 1e-4
MAX_COST = 1e7

show = reprlib.repr


def check_size(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise ValueError(f"a map needs at least one cell, but this one is {width}x{height}")
    if max(width, height) > MAX_SIDE or width * height > MAX_NODES:
        raise ValueError(
            f"a {width}x{height} map is too big; the limits are {MAX_SIDE:,} cells a side and {MAX_NODES:,} in all"
        )


def choice(value: Any, name: str, options: Collection[Any]) -> Any:
    if not (value is None or isinstance(value, str)) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {show(value)}")
    return None if value is None else str(value)


def flag(value: object, name: str) -> bool:
    if isinstance(value, bool | np.bool_) or (is_integer(value) and value in (0, 1)):
        return bool(value)
    raise TypeError(f"{name} must be True or False, not {show(value)}")


def is_integer(value: object) -> bool:
    """Whether a value is an integer. Flags and numpy's durations are not, though their types derive from integers."""
    return type(value) is int or (isinstance(value, int | np.integer) and not isinstance(value, bool | np.timedelta64))


def is_real(value: object) -> bool:
    """Whether a value is a real number. A numpy duration is not, since its unit would be lost."""
    return isinstance(value, numbers.Real | np.bool_) and not isinstance(value, np.timedelta64)


def integer(value: Any, name: str, least: int) -> int:
    if not is_integer(value):
        raise TypeError(f"{name} must be an integer, not {show(value)}")
    if value < least:
        raise ValueError(f"{name} must be at least {least}, not {show(value)}")
    return int(value)


def number(value: Any, name: str, least: float = -math.inf, most: float = math.inf) -> float:
    if type(value) is not float:
        if type(value) is not int and not is_real(value):
            raise TypeError(f"{name} must be a number, not {show(value)}")
        try:
            value = float(value)
        except OverflowError:
            raise ValueError(f"{name} {show(value)} is too large") from None
    if value != value:
        raise ValueError(f"{name} must be a number, not NaN")
    if not least <= value <= most:
        wanted = f"at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise ValueError(f"{name} must be {wanted}, not {value!r}")
    return value


def bound_of(max_cost: object) -> float:
    """The exclusive bound that admits routes of `max_cost`, with room for rounding in their sums."""
    if max_cost is None:
        return math.inf
    return math.nextafter(number(max_cost, "max_cost", 0) * (1 + 1e-9), math.inf)


def array_of(values: Any, name: str, wanted: str) -> NDArray[Any]:
    if isinstance(values, np.ma.MaskedArray):
        raise TypeError(f"{name} is a masked array; say what its masked items mean with .filled(value)")
    try:
        return np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must be {wanted}, but its rows differ in length or depth: {show(values)}") from None


def listed(values: Any) -> Any:
    """Turn a set, an iterator or a dict's values into a list, which numpy can read. Anything else is unchanged."""
    return list(values) if isinstance(values, Set | Iterator | ValuesView) else values


def numbers_of(array: NDArray[Any], name: str) -> Floats:
    """Check that an array holds real numbers and no NaN, and return a C-ordered float64 copy."""
    if array.dtype.kind == "O":
        items = [number(item, f"each item of {name}") for item in array.flat]
        return np.array(items, np.float64).reshape(array.shape)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype} values such as {show(array.ravel()[:1])}")
    result = np.array(array, np.float64, order="C")
    if array.dtype.kind == "f" and np.isnan(result).any():
        index = np.argwhere(np.isnan(result))[0].tolist()
        raise ValueError(f"{name} has NaN at index {index}; every item must be a number")
    return result


def numbers_for(values: Any, count: int, name: str) -> Floats:
    """Check one number for all of `count` things, or one for each, and return an array with one for each."""
    if not np.iterable(values) or isinstance(values, str):
        return np.full(count, number(values[()] if isinstance(values, np.ndarray) else values, name))
    wanted = f"one number, or one for each of the {count}"
    array = array_of(listed(values), name, wanted)
    if array.shape != (count,):
        raise ValueError(f"{name} must be {wanted}, but its shape is {array.shape}")
    return numbers_of(array, name)


def table_of(values: Any, name: str) -> Floats:
    """Check a user's 2-D table of numbers, and return a copy. One that is too big is refused before it is copied."""
    wanted = "a 2-D array or list of rows, indexed [y, x]"
    if isinstance(values, list | tuple) and values and isinstance(values[0], list | tuple | range | np.ndarray):
        check_size(len(values[0]) if getattr(values[0], "ndim", 1) else 1, len(values))
    array = array_of(values, name, wanted)
    if array.ndim == 0:
        raise TypeError(f"{name} must be {wanted}, not {show(values)}")
    if array.ndim != 2:
        raise ValueError(f"{name} must be {wanted}, but its shape is {array.shape}")
    check_size(array.shape[1], array.shape[0])
    return numbers_of(array, name)


LEAST_COST = MIN_COST * (1 - 1e-6)  # So that MIN_COST passes as a float32.
_WALL_OR_ONE = np.array([math.inf, 1])
COST_RANGE = f"from {MIN_COST:g} to {MAX_COST:,.0f}, or a wall (zero, negative or inf)"


def cost_of(value: object) -> float:
    """Check one cell's cost, and return it as a float, or inf for a wall."""
    cost = number(value, "cost")
    if not 0 < cost < math.inf:
        return math.inf
    if not LEAST_COST <= cost <= MAX_COST:
        raise ValueError(f"a cost must be {COST_RANGE}, not {cost!r}")
    return cost


def cell_costs(costs: Floats, cell_at: Callable[[int], tuple[int, ...]]) -> Floats:
    """Check the costs in a fresh array, and put inf on its walls. `cell_at` names a flat index in an error."""
    costs[costs <= 0] = np.inf
    outside = (costs < LEAST_COST) | ((costs > MAX_COST) & (costs < np.inf))
    if outside.any():
        at = int(outside.argmax())
        raise ValueError(f"a cost must be {COST_RANGE}, but cell {cell_at(at)} costs {float(costs.flat[at])!r}")
    return costs


def costs_of(values: Any) -> Floats:
    """Check a user's table of costs, and return a copy with inf on the walls."""
    if type(values) is np.ndarray and values.dtype == bool and values.ndim == 2:
        check_size(*values.shape[::-1])
        return _WALL_OR_ONE.take(values.view(np.uint8), mode="clip")
    costs = table_of(values, "costs")
    return cell_costs(costs, lambda at: (at % costs.shape[1], at // costs.shape[1]))


def node_of(width: int, height: int, cell: Any, role: str) -> int:
    """Check one (x, y) cell, and return its node number."""
    if type(cell) is not tuple:
        if isinstance(cell, np.ndarray):
            if cell.shape != (2,):
                raise ValueError(f"{role} must be an (x, y) cell, not an array of shape {cell.shape}")
            cell = cell.tolist()
        if not isinstance(cell, tuple | list):
            raise TypeError(f"{role} must be an (x, y) cell, not {show(cell)}")
    if len(cell) != 2:
        raise ValueError(f"{role} must be an (x, y) cell, not {show(cell)}")
    x, y = cell
    if type(x) is not int or type(y) is not int:
        if not (is_integer(x) and is_integer(y)):
            hint = "; round an agent's position, or give pixels to to_cells()" * isinstance(x, float | np.floating)
            raise TypeError(f"{role} must be an (x, y) cell of two integers, not {show(cell)}{hint}")
        x, y = int(x), int(y)
    if 0 <= x < width and 0 <= y < height:
        return y * width + x
    raise ValueError(f"{role} {show((x, y))} is outside the {width}x{height} map; cells are (x, y)")


def integers_of(values: Any, name: str, wanted: str) -> NDArray[Any]:
    array = array_of(values, name, wanted)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be {wanted}, not {show(values)}")
    return array


def is_one_cell(cells: Any) -> bool:
    if isinstance(cells, np.ndarray):
        return cells.shape == (2,)
    return isinstance(cells, tuple | list) and len(cells) == 2 and isinstance(cells[0], numbers.Number)


def count_pairs(sides: tuple[Any, Any], are_single: tuple[bool, bool], roles: tuple[str, str]) -> int:
    """Count the pairs that two sides make. The sides must be equally long, unless one is a single place."""
    if len(sides[0]) != len(sides[1]) and not any(are_single):
        counts = " and ".join(f"{len(side)} {role}" for side, role in zip(sides, roles, strict=True))
        raise ValueError(f"there are {counts}; give as many of each, or one on its own")
    return len(sides[are_single[0]])


def order_hint(given: tuple[int, ...], shape: tuple[int, ...]) -> str:
    """A hint to add to an error about a shape, if the axes were given in reverse order. Otherwise it is empty."""
    return f"; it must be indexed [{', '.join('zyx'[-len(shape) :])}]" if given[::-1] == shape else ""


def check_shape(array: NDArray[Any], shape: tuple[int, ...], name: str) -> None:
    if array.shape != shape:
        hint = order_hint(array.shape, shape)
        raise ValueError(f"{name} must have the map's shape, {shape}, not {array.shape}{hint}")


def masked_nodes(mask: NDArray[np.bool_], shape: tuple[int, ...], role: str) -> Nodes:
    check_shape(mask, shape, f"{role}, as a mask,")
    return mask.reshape(-1).nonzero()[0].astype(np.int32)


def nodes_of(width: int, height: int, cells: Any, role: str) -> Nodes:
    """Check one cell, many cells or a mask, and return their node numbers in a fresh array."""
    if is_one_cell(cells):
        return np.array([node_of(width, height, cells, role)], np.int32)
    wanted = "an (x, y) cell or an (n, 2) array of integers"
    array = array_of(cells := listed(cells), role, wanted)
    if array.dtype.kind == "b" and array.ndim == 2:
        return masked_nodes(array, (height, width), role)
    array = array if array.dtype.kind in "iu" else integers_of(cells, role, wanted)
    if array.shape in ((0,), (0, 2)):
        return np.zeros(0, np.int32)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(f"{role} must be {wanted}, but its shape is {array.shape}")
    try:
        return np.ravel_multi_index((array[:, 1], array[:, 0]), (height, width)).astype(np.int32)
    except ValueError:
        row = np.argmax((array < 0).any(axis=1) | (array[:, 0] >= width) | (array[:, 1] >= height))
        cell = tuple(array[row].tolist())
        raise ValueError(f"{role}[{row}] {cell} is outside the {width}x{height} map; cells are (x, y)") from None


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view of an array that cannot be made writable again."""
    return np.asarray(array.data.toreadonly())


def three_integers(value: Any, role: str, wanted: str = "an (x, y, z) cell") -> tuple[int, int, int]:
    """Check a user's three integers, such as a cell or a size, and return them as a tuple."""
    if isinstance(value, np.ndarray):
        if value.shape != (3,):
            raise ValueError(f"{role} must be {wanted}, not an array of shape {value.shape}")
        value = value.tolist()
    if not isinstance(value, tuple | list):
        raise TypeError(f"{role} must be {wanted}, not {show(value)}")
    if len(value) != 3:
        raise ValueError(f"{role} must be {wanted}, not {show(value)}")
    if not all(map(is_integer, value)):
        raise TypeError(f"{role} must be {wanted} of three integers, not {show(value)}")
    return int(value[0]), int(value[1]), int(value[2])


def vectors_of(values: Any, role: str, wanted: str, widths: tuple[int, ...]) -> Floats:
    """Check one vector or an array with one in each row, of one of some widths, and return a copy as floats."""
    array = array_of(listed(values), role, wanted)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{role} must be {wanted}, not {show(values)}")
    array = array.reshape(0, widths[-1]) if array.shape == (0,) else array
    if array.ndim not in (1, 2) or array.shape[-1] not in widths:
        raise ValueError(f"{role} must be {wanted}, but its shape is {array.shape}")
    return np.array(array, np.float64, order="C")
