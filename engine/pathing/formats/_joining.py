"""The maps of a world, laid out on one grid or on a stack of them."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._core.types import Drawn, Floats
from .._maps.grid.floor_space import check_stack_size
from .._maps.grid.placement import tiling_of
from ._common import Drawing, MapData, MapFormatError, check_claimed_size


class Part(NamedTuple):
    """One map of a world, whose own pixels begin at `offset`."""

    name: str
    data: MapData
    offset: tuple[float, float]
    floor: int | None = None  # If the world is a stack

    def first_centre(self) -> Floats:
        """The position in the world of the centre of its cell (0, 0)."""
        return _centre(self.data, self.data.costs.shape) + self.offset

    def placed(self, outline: Drawn) -> Drawn:
        """Move one of this part's outlines to its place in the world."""
        return outline._replace(name=f"{outline.name} of {self.name}", places=outline.places + self.offset)

    def bottom(self) -> float:
        """The world's y at the bottom of this part, from which the part's own y is measured when that points up."""
        placement, (height, width) = self.data.placement, self.data.costs.shape
        box = tiling_of(width, height, placement, self.data.hex_layout).box_height() * placement.tile_size[1]
        return self.offset[1] + (box if placement.mirror is None else placement.mirror)


def _centre(data: MapData, shape: tuple[int, ...], cell: Floats | None = None) -> Floats:
    """The centre of a cell, (0, 0) by default, on a grid of this shape that is placed as the data is."""
    tiling = tiling_of(shape[1], shape[0], data.placement, data.hex_layout)
    return np.array(data.placement.place(*tiling.centres(*(np.zeros(2) if cell is None else cell)), 0))


def _corners(file: Path, parts: list[Part], advice: str) -> Floats:
    """Where each part's first cell lies among the cells of the first part."""
    first = parts[0].data
    height, width = first.costs.shape
    tiling = tiling_of(width, height, first.placement, first.hex_layout)
    origin = np.add(first.placement.origin, parts[0].offset)
    corners = np.array(
        [tiling.fractions(*(part.first_centre() - origin) / first.placement.tile_size) for part in parts]
    )
    looks = [
        (dataclasses.replace(data.placement, origin=(0, 0), mirror=None), data.hex_layout) for _, data, *_ in parts
    ]
    staggered = [first.hex_layout is not None and first.hex_layout.endswith(axis) for axis in "qr"]
    for part, corner, look in zip(parts, corners, looks, strict=True):
        if abs(corner - corner.round()).max() > 1e-6 or look != looks[0] or (corner.round() % 2)[staggered].any():
            cause = f"the cells of {part.name!r} do not line up with those of {parts[0].name!r}; move it, or {advice}"
            raise MapFormatError(file, cause)
    return corners.round()


def _shape_for(file: Path, parts: list[Part], width: int, height: int) -> tuple[int, ...]:
    """The shape of the whole, which is refused if no map can have it."""
    check_claimed_size(file, width, height)
    if not (floors := [part.floor for part in parts if part.floor is not None]):
        return height, width
    try:
        check_stack_size(shape := (max(floors) + 1, height, width), False)
    except ValueError as error:
        raise MapFormatError(file, str(error)) from None
    return shape


def joined(file: Path, parts: list[Part], kind: str, advice: str) -> MapData:
    """Join parts into one map in the world's pixels, with walls between them. `kind` and `advice` are for errors."""
    corners, first = _corners(file, parts, advice), parts[0].data
    low = corners.min(axis=0)
    width, height = map(int, (corners - low + [part.data.costs.shape[::-1] for part in parts]).max(axis=0))
    shape = _shape_for(file, parts, width, height)
    boxes = [
        np.s_[part.floor, y : y + part.data.costs.shape[0], x : x + part.data.costs.shape[1]][-len(shape) :]
        for (x, y), part in zip((corners - low).astype(int), parts, strict=True)
    ]
    costs, owners = np.full(shape, np.inf), np.full(shape, -1, np.int32)
    kinds = None if first.kinds is None else np.zeros(shape, np.uint8)
    for index, (box, part) in enumerate(zip(boxes, parts, strict=True)):
        if (other := owners[box].max()) >= 0:
            raise MapFormatError(file, f"the {kind} {parts[other].name!r} and {part.name!r} overlap; {advice}")
        costs[box], owners[box] = part.data.costs, index
        if kinds is not None and part.data.kinds is not None:
            kinds[box] = part.data.kinds

    def as_drawn() -> Drawing:
        whole = Drawing.of_cells(costs)
        for box, part in zip(boxes, parts, strict=True):
            if part.data.as_drawn is not None:
                own = part.data.as_drawn()
                whole.costs[box], whole.depths[box] = own.costs, own.depths + len(whole.areas) * (own.depths > 0)
                whole.walls.extend(map(part.placed, own.walls))
                whole.areas.extend((part.placed(outline), cost) for outline, cost in own.areas)
        return whole

    origin = first.placement.origin + parts[0].first_centre() - _centre(first, (height, width), -low)
    placement = dataclasses.replace(first.placement, origin=tuple(origin.tolist()), mirror=max(map(Part.bottom, parts)))
    fences = np.concatenate([part.data.fences + part.offset for part in parts])
    rule = " and ".join(dict.fromkeys(part.data.rule for part in parts if part.data.rule != "none")) or "none"
    return MapData(costs, placement, first.hex_layout, as_drawn, fences=fences, rule=rule, kinds=kinds)
