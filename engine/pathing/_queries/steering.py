"""Headings at any angle down a flow field."""

from typing import Any

import numpy as np

from .._core.portable import length
from .._core.types import NOWHERE, Floats, Nodes
from .._maps.grid.placement import Hexagons
from .._maps.grid.space import GridSpace
from ..kernels.grid.steering import LOOK_AHEAD, mark_steps, steer
from ..kernels.grid.steps import Steps
from ..kernels.search.fields import Field, step_each
from ..kernels.search.workspace import Workspace

_NUDGE = 1e-6


def _nodes_under(space: GridSpace, points: Floats, cells: Floats) -> Nodes:
    size, wraps = space.shape[::-1], (space.lattice.wrap_x, space.lattice.wrap_y, False)
    cells = np.where(wraps[: len(size)], cells % size, cells)
    if (is_outside := (cells < 0) | (cells >= size)).any():
        point = tuple(points[is_outside.any(axis=1).argmax()].tolist())
        raise ValueError(f"the point {point} is outside the {space.extent} map; points are {space.axes} in cells")
    return space.numbers(cells.astype(np.int32))


def _on_squares(space: GridSpace, steps: Steps, ws: Workspace, field: Field, points: Floats) -> Floats:
    cells = np.floor(points + 0.5)
    nodes, ways = _nodes_under(space, points, cells), np.ascontiguousarray((points - cells)[:, :2]).clip(-0.5, 0.5)
    steer(steps, ws, field, nodes, ways, np.empty((LOOK_AHEAD, 3)))
    return ways


def _on_hexagons(space: GridSpace, steps: Steps, ws: Workspace, field: Field, points: Floats) -> Floats:
    """Head straight for the centre of the next hexagon, which is in sight from all of this one.

    In cell coordinates that line bends, so the heading is taken from a tiny step along it.
    """
    tiling = Hexagons(space.height, space.options["layout"], 0.5)
    here: Any = np.array(tiling.centres(*points.T))
    nodes = _nodes_under(space, points, np.column_stack(tiling.cells(*here)))
    step_each(steps, ws, field, NOWHERE, following := nodes.copy())
    mark_steps(steps, nodes, following, are_steps := np.empty(len(nodes), bool))
    nudged = here + _NUDGE * (np.array(tiling.centres(*space.cells(following).T.astype(float))) - here)
    return (np.column_stack(tiling.fractions(*nudged)) - points) * are_steps[:, None]


def directions_at(space: GridSpace, steps: Steps, ws: Workspace, field: Field, points: Floats) -> Floats:
    head = _on_hexagons if "layout" in space.options else _on_squares
    ways = head(space, steps, ws, field, points.reshape(-1, points.shape[-1]))
    return space.level_vectors(ways / np.maximum(length(*ways.T), 1e-300)[:, None] + 0.0).reshape(points.shape)
