"""Whether something wider than a point can follow a line."""

import numpy as np

from ..runtime.compiler import i64, inline, ix, subroutine
from .lattice import E, S, floor_around, node_at
from .rules import IN, OUT
from .sight import Line, ground
from .steps import Steps

_TOUCH = 1e-9  # Merely to touch something is allowed.


@inline
def _is_near(x: float, y: float, half_x: float, half_y: float, dx: int, dy: int, radius: float) -> bool:
    """Does the line from (0, 0) to (dx, dy) come within a radius of the box that is centred on (x, y)?"""
    gap_x, gap_y = abs(x - dx / 2) - abs(dx) / 2 - half_x, abs(y - dy / 2) - abs(dy) / 2 - half_y
    if max(gap_x, gap_y, abs(x * dy - y * dx) - half_x * abs(dy) - half_y * abs(dx)) < -_TOUCH:
        return True
    least = np.inf
    for end in range(2):
        least = min(least, max(abs(x - end * dx) - half_x, 0) ** 2 + max(abs(y - end * dy) - half_y, 0) ** 2)
    for corner in range(4):
        at_x, at_y = x + (half_x if corner & 1 else -half_x), y + (half_y if corner & 2 else -half_y)
        along = min(max((at_x * dx + at_y * dy) / max(dx * dx + dy * dy, 1), 0), 1)
        least = min(least, (at_x - along * dx) ** 2 + (at_y - along * dy) ** 2)
    return np.sqrt(least) < radius - _TOUCH


@subroutine
def has_room(steps: Steps, line: Line, x: int, y: int, dx: int, dy: int, body: float, radius: float) -> bool:
    """Can a square that reaches `body` from its centre keep a radius from walls and from closed sides of cells?"""
    lattice, reach = steps.lattice, body + radius + 0.5
    x0, y0, x1, y1 = floor_around(lattice, x, y)
    top, bottom = (-y1, 2 * y1) if lattice.wrap_y else (y0, y1)
    left, right = (-x1, 2 * x1) if lattice.wrap_x else (x0, x1)
    for v in range(max(min(dy, 0) - int(reach), top - y), min(max(dy, 0) + int(reach) + 1, bottom - y)):
        one, other = (min(max((v - reach) / dy, 0), 1), min(max((v + reach) / dy, 0), 1)) if dy else (0.0, 1.0)
        first, last = int(np.ceil(min(one * dx, other * dx) - reach)), int(np.floor(max(one * dx, other * dx) + reach))
        for u in range(max(first, left - x), min(last + 1, right - x)):
            node = node_at(lattice, x + u, y + v)
            if ground(steps, line, node) == np.inf and _is_near(
                u + 0.0, v + 0.0, body + 0.5, body + 0.5, dx, dy, radius
            ):
                return False
            if len(steps.rules) == 0:
                continue
            closed = i64(steps.rules[ix(node)].closed[OUT] | steps.rules[ix(node)].closed[IN])
            if closed >> E & 1 and _is_near(u + 0.5, v + 0.0, body, body + 0.5, dx, dy, radius):
                return False
            if closed >> S & 1 and _is_near(u + 0.0, v + 0.5, body + 0.5, body, dx, dy, radius):
                return False
    return True
