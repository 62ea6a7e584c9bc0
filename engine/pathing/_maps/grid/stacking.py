"""Where the floors of a stack lie in its one lattice."""

from typing import Any

from numpy.typing import NDArray

from ...kernels.grid.lattice import Lattice


def stacking_axis(lattice: Lattice) -> int:
    """The axis along which one floor follows another in the lattice: 0 for x, or 1 for y."""
    return 0 if lattice.wrap_y else 1


def in_lattice(lattice: Lattice, places: NDArray[Any]) -> NDArray[Any]:
    """Convert rows of cells or points to (x, y) of the lattice. On a map with no floors, they are that already."""
    if not lattice.pitch:
        return places
    rows = places[:, :2].copy()
    rows[:, stacking_axis(lattice)] += places[:, 2] * lattice.pitch
    return rows


def by_floor(table: NDArray[Any], shape: tuple[int, ...], are_abreast: bool) -> NDArray[Any]:
    """A view, with this `[z, y, x]` shape, of a contiguous array that has an item for each node."""
    depth, height, width = shape
    if are_abreast:
        return table.reshape(height, depth, width + 1).swapaxes(0, 1)[:, :, :width]
    return table.reshape(depth, height + 1, width)[:, :height]
