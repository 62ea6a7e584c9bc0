"""Keeping to one floor of a stack. The floors lie one below another in the agents' plane, a `pitch` apart.

A line of wall follows each floor, and its middle is the border with the next. A map that is no stack has a pitch of 0.
"""

import numpy as np

from ..runtime.compiler import inline

EDGE_MARGIN = 1e-6  # Cells by which a point keeps short of a floor's far edge, which belongs to the line of wall


@inline
def floor_under(pitch: float, y: float) -> float:
    return np.floor((y + 1) / pitch) if pitch else 0.0


@inline
def are_level(pitch: float, y: float, other_y: float) -> bool:
    return pitch == 0 or floor_under(pitch, y) == floor_under(pitch, other_y)


@inline
def kept_on_floor(pitch: float, y: float, dy: float) -> float:
    """A move along y, cut short at the edge of its floor."""
    first = floor_under(pitch, y) * pitch - 0.5
    return min(max(dy, first + EDGE_MARGIN - y), first + pitch - 1 - EDGE_MARGIN - y) if pitch else dy
