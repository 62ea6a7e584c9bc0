"""Staggered isometric maps, whose rows zigzag, as grids whose axes run along the diamonds' sides."""

from __future__ import annotations

import dataclasses
from pathlib import Path

import numpy as np

from ..._maps.grid.placement import Placement
from .._common import Drawing, MapData, check_claimed_size
from .frame import Frame


def as_diamonds(file: Path, frame: Frame, data: MapData) -> MapData:
    """Convert a staggered map to an isometric grid: a big diamond round its rectangle, with walls in the corners."""
    rows, columns = np.indices(data.costs.shape).reshape(2, -1)
    centres = frame.to_world(np.column_stack([columns, rows]))
    cells = np.rint(2 * (centres - centres[0]) / frame.tile_size).astype(np.int64) @ [(1, -1), (1, 1)] // 2
    cells -= cells.min(axis=0)
    width, height = (cells.max(axis=0) + 1).tolist()
    check_claimed_size(file, width, height)

    def turned(values: np.ndarray, outside: float) -> np.ndarray:
        table = np.full((height, width), outside, values.dtype)
        table[cells[:, 1], cells[:, 0]] = values.reshape(-1)
        return table

    def as_drawn() -> Drawing:
        assert data.as_drawn is not None
        drawing = data.as_drawn()
        return drawing._replace(costs=turned(drawing.costs, np.inf), depths=turned(drawing.depths, 0))

    placement = Placement(frame.tile_size, isometric=True)
    origin = tuple((centres[0] - Frame((width, height), placement).to_world(cells[0])).tolist())
    mirror = float(frame.to_world((0, 0), y_up=True)[1] + centres[0, 1])
    placement = dataclasses.replace(placement, origin=origin, mirror=mirror)
    costs, kinds = turned(data.costs, np.inf), None if data.kinds is None else turned(data.kinds, 0)
    return dataclasses.replace(data, costs=costs, kinds=kinds, placement=placement, hex_layout=None, as_drawn=as_drawn)
