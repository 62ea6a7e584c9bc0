"""Where successors come from: what a kind of map implements in order to be searched."""

from typing import Any

import numpy as np

from ..runtime.compiler import abstract, inline
from .workspace import Workspace

EDGE = np.dtype([("cost", "f8"), ("tail", "i4"), ("head", "i4")], align=True)


@abstract
def successors(source: Any, ws: Workspace, node: int, via: int, flags: int, g: float) -> int:
    """Fill `ws.children` for a node that was reached by `via` at cost `g`, and return how many there are."""
    raise NotImplementedError


@abstract
def look_ahead(source: Any, ws: Workspace, node: int, lanes: Any) -> None:
    """Start to fetch what expanding a node will read, landmark `lanes` included. The search waits mostly on memory."""
    raise NotImplementedError


@abstract
def place(source: Any, node: int) -> tuple[int, int]:
    """A node's (x, y). The nodes of a graph lie along the x axis."""
    raise NotImplementedError


@abstract
def block(source: Any, ws: Workspace, node: int) -> None:
    """Make a node a wall in this query's overlay."""
    raise NotImplementedError


@inline
def legs_of(source: Any, dx: int, dy: int, via: int) -> tuple[int, int, int, int, int, int]:
    """The way (dx, dy) from a parent to its child as two straight legs, each (steps, x a step, y a step)."""
    return 1, dx, dy, 0, 0, 0
