"""A stack of floors as queries and crowds see it: one grid, whose cells users name by three numbers."""

import functools
import numbers
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core import checks
from ..._core.checks import MAX_NODES, MAX_SIDE, show
from ..._core.kinds import kinds_for
from ..._core.types import Cell3, Floats, Kinds, Nodes
from ...kernels.grid.floors import lift_rows
from ...kernels.runtime.compiler import entry_point
from .space import GridSpace
from .stacking import by_floor

_INT32 = np.dtype(np.int32)


def _lattice_shape(shape: tuple[int, ...], are_abreast: bool) -> tuple[int, int]:
    """The rows and columns of the lattice that holds a stack of floors, with a line of wall after each.

    Floors follow each other along y, or along x if they `are_abreast`, which they are when the map wraps in y.
    """
    depth, height, width = shape
    return (height, depth * (width + 1)) if are_abreast else (depth * (height + 1), width)


def check_stack_size(shape: tuple[int, ...], are_abreast: bool) -> None:
    extent, (rows, columns) = "x".join(map(str, shape[::-1])), _lattice_shape(shape, are_abreast)
    if min(shape) < 1:
        raise ValueError(f"a map needs at least one cell, but this one is {extent}")
    if max(rows, columns) > MAX_SIDE or rows * columns > MAX_NODES:
        raise ValueError(
            f"a {extent} map is too big; laid end to end, with a line of wall after each, its floors take "
            f"{columns}x{rows} cells, and the limits are {MAX_SIDE:,} a side and {MAX_NODES:,} in all"
        )


def _nested_shape(values: Any) -> tuple[int, ...]:
    """The shape of nested lists, going by the first item of each, so that nothing is copied."""
    shape: tuple[int, ...] = ()
    while isinstance(values, list | tuple | range) and len(values) and len(shape) <= 3:
        shape, values = (*shape, len(values)), values[0]
    return shape + values.shape if isinstance(values, np.ndarray) else shape


def stack_of(values: Any, name: str, are_abreast: bool) -> Floats:
    """Check a user's stack of floors, and copy it to a `[z, y, x]` array. One that is too big is refused first."""
    wanted = "a 3-D array or list of floors of one size, indexed [z, y, x]"
    if len(shape := _nested_shape(values)) == 3:
        check_stack_size(shape, are_abreast)
    array = checks.array_of(values, name, wanted)
    if array.ndim == 0:
        raise TypeError(f"{name} must be {wanted}, not {show(values)}")
    if array.ndim != 3:
        raise ValueError(f"{name} must be {wanted}, but its shape is {array.shape}")
    check_stack_size(array.shape, are_abreast)
    return checks.numbers_of(array, name)


def stacked_costs_of(values: Any, are_abreast: bool) -> Floats:
    """A fresh `[z, y, x]` array of costs, with inf on the walls."""
    costs = stack_of(values, "costs", are_abreast)
    return checks.cell_costs(costs, lambda at: tuple(map(int, np.unravel_index(at, costs.shape)[::-1])))


class FloorSpace(GridSpace):
    """The space of a `Floors`: one lattice, in which each floor is followed by a line of wall that users never see."""

    rows_are_cells = False
    axes = "(x, y, z)"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        lattice = self.lattice
        self.shape, self._pitch = self._stack_shape, lattice.pitch
        self._floor_stride = lattice.pitch * (1 if self._are_abreast else lattice.width)  # In nodes
        self._read = self.node_reader()

    def _lay_out(self, costs: ArrayLike, kinds: ArrayLike | None) -> tuple[Floats, Kinds | None, int]:
        if self.options["wrap"] == "xy":
            raise ValueError("floors can wrap in 'x' or in 'y', but not in both")
        self._are_abreast = self.options["wrap"] == "y"
        stack = stacked_costs_of(costs, self._are_abreast)
        self._stack_shape = shape = stack.shape
        cells = None if kinds is None else self._spread(kinds_for(kinds, shape, "kinds"), 0)
        return self._spread(stack, np.inf), cells, shape[2 if self._are_abreast else 1] + 1

    def _spread(self, array: NDArray[Any], between: Any) -> NDArray[Any]:
        """Copy a map-shaped array into the shape of the lattice, with `between` on the lines between floors."""
        table = np.empty(_lattice_shape(shape := array.shape, self._are_abreast), array.dtype)
        by_floor(table, shape, self._are_abreast)[...] = array
        table[np.s_[:, shape[2] :: shape[2] + 1] if self._are_abreast else np.s_[shape[1] :: shape[1] + 1]] = between
        return table

    def by_node(self, array: NDArray[Any]) -> NDArray[Any]:
        return self._spread(array, 0).reshape(-1)

    def map_shaped(self, array: NDArray[Any]) -> NDArray[Any]:
        return by_floor(array, self.shape, self._are_abreast)

    def level_vectors(self, vectors: NDArray[Any]) -> NDArray[Any]:
        return np.column_stack([vectors, np.zeros(len(vectors), vectors.dtype)])

    def cell(self, node: int) -> Cell3:
        y, x = divmod(node, self.width)
        z, rest = divmod(x if self._are_abreast else y, self._pitch)
        return (rest, y, z) if self._are_abreast else (x, rest, z)

    def node(self, value: Any, role: str) -> int:
        return self._read(value, role)

    def node_reader(self) -> Callable[[Any, str], int]:
        (depth, height, width), row, floor, extent = self.shape, self.width, self._floor_stride, self.extent

        def read(cell: Any, role: str) -> int:
            x, y, z = cell if type(cell) is tuple and len(cell) == 3 else checks.three_integers(cell, role)
            if type(x) is not int or type(y) is not int or type(z) is not int:
                x, y, z = checks.three_integers(cell, role)
            if 0 <= x < width and 0 <= y < height and 0 <= z < depth:
                return z * floor + y * row + x
            raise ValueError(f"{role} {show((x, y, z))} is outside the {extent} map; cells are (x, y, z)")

        return read

    def _plain_nodes(self, values: Collection[Any]) -> list[int]:
        (depth, height, width), row, floor, nodes = self.shape, self.width, self._floor_stride, []
        for cell in values:
            if type(cell) is not tuple or len(cell) != 3:
                return []
            x, y, z = cell
            if not (type(x) is type(y) is type(z) is int and 0 <= x < width and 0 <= y < height and 0 <= z < depth):
                return []
            nodes.append(z * floor + y * row + x)
        return nodes

    def _array_nodes(self, values: Any, role: str) -> Nodes:
        if self.is_one(values):
            return np.array([self._read(values, role)], np.int32)
        wanted = "an (x, y, z) cell or an (n, 3) array of integers"
        array = checks.array_of(values := checks.listed(values), role, wanted)
        if array.dtype.kind == "b" and array.ndim > 1:
            checks.check_shape(array, self.shape, f"{role}, as a mask,")
            return self.numbers(np.column_stack(np.unravel_index(np.flatnonzero(array), self.shape)[::-1]))
        array = array if array.dtype.kind in "iu" else checks.integers_of(values, role, wanted)
        if array.shape in ((0,), (0, 3)):
            return np.zeros(0, np.int32)
        if array.ndim != 2 or array.shape[1] != 3:
            raise ValueError(f"{role} must be {wanted}, but its shape is {array.shape}")
        if (is_outside := (array < 0) | (array >= self.shape[::-1])).any():
            row = int(is_outside.any(axis=1).argmax())
            self._read(array[row], f"{role}[{row}]")  # This raises an error that names the cell.
        return self.numbers(array)

    def is_one(self, values: Any) -> bool:
        if isinstance(values, np.ndarray):
            return values.shape == (3,)
        return isinstance(values, tuple | list) and len(values) > 0 and isinstance(values[0], numbers.Number)

    def cells(self, nodes: Nodes) -> Nodes:
        return self.from_rows(super().cells(nodes))

    def numbers(self, cells: NDArray[Any]) -> Nodes:
        x, y, z = cells.astype(np.int32, copy=False).T
        return z * self._floor_stride + y * self.width + x

    def from_rows(self, written: Nodes) -> Nodes:
        return self.copy_rows(written, len(written))

    def copy_rows(self, written: Nodes, length: int) -> Nodes:
        cells = np.empty((length, 3), _INT32)
        self._lift(written, cells, self._pitch, self._are_abreast)
        return cells

    @functools.cached_property
    def _lift(self) -> Any:
        return entry_point(lift_rows, np.empty((1, 2), _INT32), np.empty((1, 3), _INT32), 1, False)
