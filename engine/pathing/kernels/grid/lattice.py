"""The geometry of square and hexagonal maps, and the table of what lies around each cell.

Cell (x, y) is node `y * width + x`. A hexagon uses six of the eight compass directions, depending on its row or column.

A stack of floors is one lattice, in which each floor is followed by a line of wall. They lie one below another, or side
by side if the map wraps in y.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix
from ..search.workspace import NO_MOVE

# Diagonals come first, so that straight moves are listed last and tried first. The opposite of `d` is `d ^ 2`.
SE, SW, NW, NE, E, S, W, N = range(8)
DX = np.array([1, -1, -1, 1, 1, 0, -1, 0])
DY = np.array([1, 1, -1, -1, 0, 1, 0, -1])
_HEADINGS = np.array([NW, N, NE, W, NO_MOVE, E, SW, S, SE])
STRAIGHTS = 0xF0
COMPASS = 0xFF

SQUARE, ODD_R, EVEN_R, ODD_Q, EVEN_Q = range(5)

# A word of `around` starts with a bit for each open neighbour.
PLAIN = 1 << 8  # Squares: every open neighbour costs what this cell does. Hexagons: this row or column is shifted.
PATTERN = COMPASS | PLAIN  # What decides the moves from a cell.
LINKED = 1 << 9  # A link starts or ends here.
SEAM = 1 << 10  # A step from here may wrap.
OPEN = 1 << 11
RULED = 1 << 12  # A step between two cells of the 3x3 block round this one is closed or priced.


class Lattice(NamedTuple):
    """The shape of a grid: its size, its wrapping, its kind of cell and its floors."""

    width: int
    height: int
    wrap_x: bool
    wrap_y: bool
    layout: int
    joins: int  # The directions in which two open cells are always connected
    pitch: int = 0  # The lines from the start of one floor to that of the next, or 0 if the map is no stack


@inline
def cell_of(lattice: Lattice, node: int) -> tuple[Any, Any]:
    y = i64(np.uint32(np.uint32(node) // np.uint32(lattice.width)))
    return node - y * lattice.width, y


@inline
def floor_at(lattice: Lattice, x: int, y: int) -> Any:
    """The floor that a cell is on, or that comes before its line of wall."""
    return i64(np.uint32(x if lattice.wrap_y else y) // np.uint32(lattice.pitch)) if lattice.pitch else i64(0)


@inline
def floor_of(lattice: Lattice, node: int) -> Any:
    x, y = cell_of(lattice, node)
    return floor_at(lattice, x, y)


@inline
def share_floor(lattice: Lattice, one: int, other: int) -> bool:
    return lattice.pitch == 0 or floor_of(lattice, one) == floor_of(lattice, other)


@inline
def floor_around(lattice: Lattice, x: int, y: int) -> tuple[Any, Any, Any, Any]:
    """The box (x0, y0, x1, y1) of a cell's floor, without its line of wall. That is all of a map that is no stack."""
    first, zero = floor_at(lattice, x, y) * lattice.pitch, i64(0)
    if lattice.pitch == 0:
        return zero, zero, lattice.width, lattice.height
    if lattice.wrap_y:
        return first, zero, first + lattice.pitch - 1, lattice.height
    return zero, first, lattice.width, first + lattice.pitch - 1


@inline
def is_between_floors(lattice: Lattice, x: int, y: int) -> bool:
    return lattice.pitch != 0 and ((x if lattice.wrap_y else y) + 1) % lattice.pitch == 0


@inline
def wrapped(value: int, size: int) -> int:
    """A coordinate that is less than one map off the edge, brought back on."""
    return value + size if value < 0 else value - size if value >= size else value


@inline
def node_at(lattice: Lattice, x: int, y: int) -> int:
    """The node at (x, y), across a seam if there is one, or -1 off the map."""
    if lattice.wrap_x:
        x = wrapped(x, lattice.width)
    if lattice.wrap_y:
        y = wrapped(y, lattice.height)
    return y * lattice.width + x if 0 <= x < lattice.width and 0 <= y < lattice.height else -1


@inline
def shortest(difference: int, size: int, wraps: bool) -> int:
    """A difference of coordinates, taken the shorter way round if the map wraps."""
    if wraps and 2 * abs(difference) > size:
        return difference - size if difference > 0 else difference + size
    return difference


@inline
def heading(dx: int, dy: int) -> Any:
    """The direction of an offset, or NO_MOVE if it is not that of a neighbour."""
    return _HEADINGS[ix(3 * dy + dx + 4)] if abs(dx) <= 1 and abs(dy) <= 1 else NO_MOVE


@inline
def is_shifted(lattice: Lattice, x: int, y: int) -> bool:
    line = y if lattice.layout <= EVEN_R else x
    return (line & 1) == (lattice.layout & 1)


@inline
def directions(lattice: Lattice, x: int, y: int) -> int:
    """The directions in which a cell touches others."""
    if lattice.layout == SQUARE:
        return COMPASS
    if is_shifted(lattice, x, y):
        return STRAIGHTS | 1 << SE | (1 << NE if lattice.layout <= EVEN_R else 1 << SW)
    return STRAIGHTS | 1 << NW | (1 << SW if lattice.layout <= EVEN_R else 1 << NE)


@inline
def axial(lattice: Lattice, x: int, y: int) -> tuple[int, int]:
    """A cell's axial coordinates (u, v). Two hexagons lie max(|du|, |dv|, |du + dv|) steps apart."""
    if lattice.layout == SQUARE:
        return x, y
    even = 1 - (lattice.layout & 1)
    if lattice.layout <= EVEN_R:
        return x - ((y + even) >> 1), y
    return x, y - ((x + even) >> 1)


@inline
def from_axial(lattice: Lattice, u: int, v: int) -> tuple[int, int]:
    shifted_u, shifted_v = axial(lattice, u, v)
    return 2 * u - shifted_u, 2 * v - shifted_v
