"""Names for the types in signatures."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Integer: TypeAlias = int | np.integer[Any]
Integers: TypeAlias = NDArray[np.integer[Any]]
Number: TypeAlias = float | np.floating[Any] | np.integer[Any]
Numbers: TypeAlias = Number | Sequence[Number] | NDArray[np.floating[Any] | np.integer[Any] | np.bool_]
KindsLike: TypeAlias = Integer | Sequence[Integer] | Integers  #: One kind of ground, or one for each of many things.

Cell: TypeAlias = tuple[int, int]
Cell3: TypeAlias = tuple[int, int, int]
CellLike: TypeAlias = Sequence[Integer] | Integers  #: One cell, `(x, y)` or `(x, y, z)`.
Mask: TypeAlias = NDArray[np.bool_]  # Map-shaped
CellsLike: TypeAlias = CellLike | Iterable[CellLike] | Mask  #: One cell or many: a list, an array, a mask or a `Path`.

Point: TypeAlias = tuple[float, float]
PointLike: TypeAlias = Sequence[Number] | NDArray[np.floating[Any] | np.integer[Any]]  #: One point, `(x, y)`.
PointsLike: TypeAlias = PointLike | Iterable[PointLike]  #: One point or many.


class Geometry(Protocol):
    """A shape from Shapely."""

    @property
    def wkb(self) -> bytes: ...


PolygonLike: TypeAlias = Iterable[PointLike] | Geometry
PolygonsLike: TypeAlias = PolygonLike | Iterable[PolygonLike]

Diagonal: TypeAlias = Literal["never", "no_cut", "cut", "always"]
Wrap: TypeAlias = Literal["x", "y", "xy"]
Layout: TypeAlias = Literal["odd-r", "even-r", "odd-q", "even-q"]
Method: TypeAlias = Literal["auto", "cells", "classic"]

Bounds: TypeAlias = tuple[float, float, float, float]  # x0, y0, x1, y1
Nodes: TypeAlias = NDArray[np.int32]
Keys: TypeAlias = NDArray[np.int64]  # Cells in three dimensions, as in `kernels/voxels/keys.py`
Floats: TypeAlias = NDArray[np.float64]
Kinds: TypeAlias = NDArray[np.uint8]
Labels: TypeAlias = NDArray[np.int32 | np.object_]
Box: TypeAlias = tuple[int, int, int, int]  # x0, y0, x1, y1; the last two are exclusive
EdgeTable: TypeAlias = NDArray[Any]  # EDGE records, sorted by tail and then head
Boxes: TypeAlias = NDArray[np.int64]  # A `Box` in each row

Node = TypeVar("Node")  # A place, as a map's results name it
NodeLike = TypeVar("NodeLike")  # A place, as a map's queries accept it
AnyCell = TypeVar("AnyCell", bound=tuple[int, ...])  # `Cell` or `Cell3`
Node_co = TypeVar("Node_co", covariant=True)

NOWHERE: Nodes = np.zeros(0, np.int32)
NO_COSTS: Floats = np.zeros(0)
NO_BOXES: Boxes = np.zeros((0, 4), np.int64)


class Drawn(NamedTuple):
    """An outline in a map file."""

    name: str  # For errors
    points: Floats
    is_closed: bool
    places: Floats  # Offsets. One copy of the outline lies at each.


def one_node(node: int) -> Nodes:
    return np.array([node], np.int32)
