"""Where a grid lies in the game's world, and conversion between cells and world positions.

A conversion has two halves. The tiling (rectangles, diamonds or hexagons) maps cells to positions in the map's
bounding box, measured in tiles from its top-left corner. The placement then scales, flips and moves that box.
"""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core.checks import flag
from ..._core.portable import direction

Points = NDArray[np.float64]

_FAR = 2**30  # Cells further off the map than this are clamped, so that they fit an int32.


@dataclasses.dataclass(frozen=True)
class Placement:
    """The size and position of a map's tiles. The fields are stored in saved games, so they keep their names."""

    tile_size: tuple[float, float] = (1.0, 1.0)
    origin: tuple[float, float] = (0.0, 0.0)
    y_up: bool = False
    isometric: bool = False
    hex_side: float = 0.5  # The length of a hexagon's two axis-aligned sides, in tiles. A regular one has 0.5.
    rotation: float = 0.0  # Radians about the origin, from +x towards +y.
    mirror: float | None = None  # With y pointing the other way, y becomes mirror - y. None flips the map in place.

    def place(self, u: Points, v: Points, box_height: float) -> tuple[Points, Points]:
        """Convert a position in tiles, measured from the top-left corner of the map's box, to the world."""
        x, y = _turn(u * self.tile_size[0], (box_height - v if self.y_up else v) * self.tile_size[1], self.rotation)
        return x + self.origin[0], y + self.origin[1]


@dataclasses.dataclass(frozen=True)
class _Rectangles:
    """The tiling of an ordinary grid."""

    width: int
    height: int

    def box_height(self) -> float:
        return self.height

    def centres(self, x: Points, y: Points) -> tuple[Points, Points]:
        return x + 0.5, y + 0.5

    def cells(self, u: Points, v: Points) -> tuple[Points, Points]:
        return np.floor(u), np.floor(v)

    def fractions(self, u: Points, v: Points) -> tuple[Points, Points]:
        return u - 0.5, v - 0.5


@dataclasses.dataclass(frozen=True)
class _Diamonds:
    """The tiling of an isometric grid. Cell (0, 0) is at the top; x runs down to the right, and y down to the left."""

    width: int
    height: int

    def box_height(self) -> float:
        return (self.width + self.height) / 2

    def centres(self, x: Points, y: Points) -> tuple[Points, Points]:
        return (x - y + self.height) / 2, (x + y + 1) / 2

    def cells(self, u: Points, v: Points) -> tuple[Points, Points]:
        u = u - self.height / 2
        return np.floor(v + u), np.floor(v - u)

    def fractions(self, u: Points, v: Points) -> tuple[Points, Points]:
        u = u - self.height / 2
        return v + u - 0.5, v - u - 0.5


@dataclasses.dataclass(frozen=True)
class Hexagons:
    """The tiling of hexagons, in lines of which every other one is pushed along by half a tile.

    Lines are rows or, in "-q" layouts, columns.
    """

    height: int
    layout: str
    side: float

    @property
    def pitch(self) -> float:
        return (1 + self.side) / 2

    def box_height(self) -> float:
        return self.height + 0.5 if self.layout.endswith("q") else (self.height - 1) * self.pitch + 1

    def centres(self, x: Points, y: Points) -> tuple[Points, Points]:
        place, line = self._orient(x, y)
        return self._orient(place + 0.5 + self._push(line), line * self.pitch + 0.5)

    def cells(self, u: Points, v: Points) -> tuple[Points, Points]:
        along, across = self._orient(u, v)
        line = np.floor(across / self.pitch)
        # The gaps between one line's pointed tips belong to the line before it.
        from_tip = np.abs(2 * ((along - self._push(line)) % 1) - 1)
        line = line - (across - line * self.pitch < from_tip * (1 - self.pitch))
        return self._orient(np.floor(along - self._push(line)), line)

    def fractions(self, u: Points, v: Points) -> tuple[Points, Points]:
        along, across = self._orient(u, v)
        line = (across - 0.5) / self.pitch
        return self._orient(along - 0.5 - self._push(line), line)

    def _orient(self, a: Points, b: Points) -> tuple[Points, Points]:
        return (b, a) if self.layout.endswith("q") else (a, b)

    def _push(self, line: Points) -> Points:
        """How far a line is pushed along. It is a triangle wave, so that a unit between two lines moves straight."""
        evenness = np.abs(line % 2 - 1)
        return (evenness if self.layout.startswith("even") else 1 - evenness) / 2


def tiling_of(width: int, height: int, placement: Placement, layout: str | None) -> _Rectangles | _Diamonds | Hexagons:
    if layout:
        return Hexagons(height, layout, placement.hex_side)
    return (_Diamonds if placement.isometric else _Rectangles)(width, height)


class Placed:
    """A mixin that gives a grid its tile size and origin, and converts between cells and world positions."""

    _placement = Placement()

    if TYPE_CHECKING:

        @property
        def width(self) -> int: ...
        @property
        def height(self) -> int: ...
        @property
        def _hex_layout(self) -> str | None: ...

    @property
    def _map_shape(self) -> tuple[int, ...]:
        return self.height, self.width

    @property
    def tile_size(self) -> tuple[float, float]:
        """The width and height of one tile, in world units."""
        return self._placement.tile_size

    @property
    def origin(self) -> tuple[float, float]:
        """The world position of the map's top-left corner, or of its bottom-left corner if it is placed with y up."""
        return self._placement.origin

    def set_placement(
        self, tile_size: ArrayLike, origin: ArrayLike = (0, 0), *, y_up: bool = False, isometric: bool = False
    ) -> None:
        """Say where the grid lies in the world, for `to_world` and `to_cells`. Paths and their costs do not change.

        Args:
            tile_size: The width and height of the box around a tile, or one number for both.
            origin: The position of the map's top-left corner, or with `y_up` of its bottom-left corner.
            y_up: Whether the world's y axis points up. Row 0 is the top of the map either way.
            isometric: Whether tiles are drawn as diamonds.
        """
        size = _pair("tile_size", np.repeat(tile_size, 2) if np.ndim(tile_size) == 0 else tile_size)
        if min(size) <= 0:
            raise ValueError(f"tile_size must be positive, not {tile_size!r}")
        if isometric and self._hex_layout:
            raise ValueError("a hex grid cannot be isometric; give it a flatter tile_size instead")
        self._placement = Placement(size, _pair("origin", origin), bool(y_up), bool(isometric))

    def to_world(self, cells: ArrayLike, *, y_up: bool | None = None) -> Points:
        """Return the world position of a cell's centre, or an array of them for many cells or a path.

        Cells may be fractional. On floors, z stays the number of the floor.

        Args:
            y_up: Whether y points up. The default is the way that the grid was placed, which is up for ROS maps and
                down for other files.
        """
        cells = points_of("cells", cells, len(self._map_shape))
        if len(far := cells[np.abs(cells) > _FAR]):
            raise ValueError(f"cells must be within {_FAR:,.0f} of (0, 0), not {far[0]:g}")
        tiling = self._tiling()
        x, y = self._placement.place(*tiling.centres(cells[..., 0], cells[..., 1]), tiling.box_height())
        return np.stack([x, self._facing(y, y_up), *cells.T[2:]], axis=-1)

    @overload
    def to_cells(
        self, points: ArrayLike, *, y_up: bool | None = None, clip: bool = False, fractional: Literal[False] = False
    ) -> NDArray[np.int32]: ...
    @overload
    def to_cells(
        self, points: ArrayLike, *, y_up: bool | None = None, clip: bool = False, fractional: Literal[True]
    ) -> Points: ...
    def to_cells(
        self, points: ArrayLike, *, y_up: bool | None = None, clip: bool = False, fractional: bool = False
    ) -> NDArray[np.int32] | Points:
        """Return the cell under a world position, or an array of them for many. On floors, z is a floor's number.

        Args:
            y_up: Whether y points up. The default is the way that the grid was placed.
            clip: Move a point that is off the map to the map's edge. Otherwise it gives a cell off the map.
            fractional: Give fractional cells, which makes this the exact inverse of `to_world`.
        """
        points = points_of("points", points, len(self._map_shape))
        placement, tiling = self._placement, self._tiling()
        x, y = points[..., 0] - placement.origin[0], self._facing(points[..., 1], y_up) - placement.origin[1]
        x, y = _turn(x, y, -placement.rotation)
        with np.errstate(over="ignore"):
            u, v = (np.clip(a / size, -_FAR, _FAR) for a, size in zip((x, y), placement.tile_size, strict=True))
        convert = tiling.fractions if flag(fractional, "fractional") else tiling.cells
        floors = points.T[2:] if fractional else np.floor(points.T[2:] + 0.5)
        cells = np.stack([*convert(u, tiling.box_height() - v if placement.y_up else v), *floors], axis=-1)
        limits = (0, np.subtract(self._map_shape[::-1], 1)) if clip else (-_FAR, _FAR)
        return np.clip(cells, *limits) if fractional else np.clip(cells, *limits).astype(np.int32)

    def _tiling(self) -> _Rectangles | _Diamonds | Hexagons:
        return tiling_of(self.width, self.height, self._placement, self._hex_layout)

    def _facing(self, y: Points, y_up: bool | None) -> Points:
        """Convert y between the placement's direction and the caller's. It is its own inverse."""
        placement = self._placement
        if y_up is None or bool(y_up) == placement.y_up:
            return y
        if placement.mirror is not None:
            return placement.mirror - y
        return 2 * placement.origin[1] + self._tiling().box_height() * placement.tile_size[1] - y


def _turn(x: Points, y: Points, angle: float) -> tuple[Points, Points]:
    cos, sin = direction(angle) if angle else (1.0, 0.0)
    return x * cos - y * sin, x * sin + y * cos


def points_of(name: str, value: ArrayLike, axes: int = 2) -> Points:
    """Check one point or an array of them, with `axes` numbers each, and return floats. A path counts as its cells."""
    array, form = np.asarray(getattr(value, "cells", value)), "(x, y)" if axes == 2 else "(x, y, z)"
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be {form} numbers, not {value!r:.60}")
    if array.shape == (0,):
        array = array.reshape(0, axes)
    if array.ndim not in (1, 2) or array.shape[-1] != axes:
        raise ValueError(f"{name} must be {form} or an (n, {axes}) array, not shape {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, not {array[~np.isfinite(array)][0]}")
    return array.astype(np.float64)


def _pair(name: str, value: ArrayLike) -> tuple[float, float]:
    if np.shape(value) != (2,):
        raise ValueError(f"{name} must be two numbers, not {value!r:.60}")
    x, y = points_of(name, value).tolist()
    return x, y
