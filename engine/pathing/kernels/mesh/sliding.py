"""Sliding the points at which a path crosses borders to their cheapest places, by Newton's method.

Each leg keeps the cost of its ground. The total is then convex in the points' shares of their borders, and is least
where each crossing obeys Snell's law. A point pulls only on its neighbours, so a step is one tridiagonal system.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import inline, ix, subroutine
from .legs import cost_of_path, leg_cost, put_at_vertex, put_on_border
from .predicates import distance
from .triangles import WALL, Surface, after
from .vertex_hits import first_vertex_hit

# A point on the line (x, y) + share * (dx, dy), between two bounds, and the cost of the ground before it. The rest is
# its row of the system.
SLIDER = np.dtype(
    [(name, "f8") for name in ("x", "y", "dx", "dy", "share", "low", "high", "rate", "slope", "curve", "tie", "step")]
)
_STEPS, _HALVINGS, _RETRIES = 16, 8, 4
_DAMPING = 1e-7
_HINDRANCE = 1e-6  # The share of a run's cost by which a leg may cost more than its ground should


@inline
def _leg_of(sliders: Any, index: int, fraction: float) -> tuple[float, float]:
    """The vector of the leg that ends at a slider, after so much of the step."""
    a, b = sliders[ix(index - 1)], sliders[ix(index)]
    one, other = (
        min(max(a.share + fraction * a.step, a.low), a.high),
        min(max(b.share + fraction * b.step, b.low), b.high),
    )
    return b.x + other * b.dx - a.x - one * a.dx, b.y + other * b.dy - a.y - one * a.dy


@subroutine
def _total(sliders: Any, fraction: float, blur: float) -> float:
    """The cost after so much of the step. `blur` rounds off the kink where a leg has no length."""
    total = 0.0
    for index in range(1, len(sliders)):
        x, y = _leg_of(sliders, index, fraction)
        total += sliders[index].rate * np.sqrt(x * x + y * y + blur)
    return total


@inline
def _differentiate(sliders: Any, blur: float) -> None:
    sliders[0].slope = sliders[0].curve = 0.0
    for index in range(1, len(sliders)):
        a, b, (x, y) = sliders[index - 1], sliders[index], _leg_of(sliders, index, 0.0)
        per_length = 1 / np.sqrt(x * x + y * y + blur)
        one, other, stiffness = (
            (x * a.dx + y * a.dy) * per_length,
            (x * b.dx + y * b.dy) * per_length,
            b.rate * per_length,
        )
        a.slope, b.slope = a.slope - b.rate * one, b.rate * other
        a.curve += stiffness * ((a.dx * a.dx + a.dy * a.dy) * (1 + _DAMPING) - one * one)
        b.curve = stiffness * ((b.dx * b.dx + b.dy * b.dy) * (1 + _DAMPING) - other * other)
        b.tie = stiffness * (one * other - a.dx * b.dx - a.dy * b.dy)


@inline
def _solve(sliders: Any) -> None:
    """Find the step, by elimination. A slider that presses on a bound stays there."""
    was_held = True
    for index in range(len(sliders)):
        own = sliders[index]
        is_held = own.share <= own.low if own.slope > 0 else own.share >= own.high
        if is_held:
            own.slope, own.curve = 0.0, 1.0
        own.tie = 0.0 if is_held or was_held else own.tie
        if own.tie:
            ratio = own.tie / sliders[index - 1].curve
            own.curve, own.slope = own.curve - ratio * own.tie, own.slope - ratio * sliders[index - 1].slope
        was_held = is_held
    pull = 0.0
    for index in range(len(sliders) - 1, -1, -1):
        own = sliders[index]
        own.step = -(own.slope + pull) / own.curve if own.curve > 0 else 0.0
        pull = own.tie * own.step


@subroutine
def _minimise(sliders: Any, blur: float) -> None:
    total = _total(sliders, 0.0, blur)
    for _ in range(_STEPS):
        _differentiate(sliders, blur)
        _solve(sliders)
        longest = 1.0
        for slider in sliders:
            longest = max(longest, abs(slider.step))
        fraction, less = 1 / longest, np.inf
        for _ in range(_HALVINGS):
            less = _total(sliders, fraction, blur)
            if less < total:
                break
            fraction /= 3
        if not less < total:
            return
        for slider in sliders:
            slider.share = min(max(slider.share + fraction * slider.step, slider.low), slider.high)
        if less > total * (1 - 1e-10):
            return
        total = less


@inline
def _hold_back(slider: Any, point: Any, is_last_try: bool) -> None:
    """Let a slider go only half as far from where its point was, or not at all."""
    if slider.high > slider.low:
        bound = point.share if is_last_try else (point.share + slider.share) / 2
        if slider.share > point.share or is_last_try:
            slider.high = bound
        if slider.share < point.share or is_last_try:
            slider.low = bound
        slider.share = bound


@inline
def _set_up(surface: Surface, points: Any, sliders: Any) -> float:
    """Make a slider of each point, and return the length of the run."""
    whole = 0.0
    for index in range(len(points)):
        point, own = points[index], sliders[index]
        own.x, own.y = point.x, point.y
        own.dx = own.dy = own.share = own.low = own.high = own.step = 0.0
        if 0 < index < len(points) - 1:
            a, b = surface.edges[ix(point.edge)], surface.edges[ix(after(point.edge))]
            own.x, own.y, own.dx, own.dy, own.share, own.high = a.x, a.y, b.x - a.x, b.y - a.y, point.share, 1.0
        length = distance(points[index - 1].x, points[index - 1].y, point.x, point.y) if index else 0.0
        own.rate, whole = point.cost / length if length else surface.state[0].cheapest, whole + length
    return whole


@subroutine
def _move(surface: Surface, points: Any, moved: Any, sliders: Any, fraction: float) -> None:
    """Copy the points, each moved so much of the way to its slider."""
    for index in range(len(points)):
        point, moved[index] = points[index], points[index]
        if 0 < index < len(points) - 1:
            put_on_border(
                surface, moved[index], point.edge, (1 - fraction) * point.share + fraction * sliders[index].share
            )


@subroutine
def _price(surface: Surface, points: Any, containing: Any) -> float:
    for index in range(1, len(points)):
        points[index].cost = leg_cost(surface, points[index - 1], points[index], containing, points[:0])[0]
    return cost_of_path(points)


@inline
def _is_hindered(moved: Any, sliders: Any, index: int, before: float) -> bool:
    tail, head = moved[index - 1], moved[index]
    return head.cost > sliders[index].rate * distance(tail.x, tail.y, head.x, head.y) + _HINDRANCE * before


@subroutine
def _stop_at_vertex(surface: Surface, points: Any, moved: Any, sliders: Any, containing: Any, before: float) -> bool:
    """Move the points only until a hindered leg meets a vertex, and add that to them. False if that does not pay."""
    least, hit, leg = 1.0, WALL, 0
    for index in range(1, len(points)):
        if _is_hindered(moved, sliders, index, before):
            old = points[index - 1].x, points[index - 1].y, points[index].x, points[index].y
            new = moved[index - 1].x, moved[index - 1].y, moved[index].x, moved[index].y
            fraction, edge = first_vertex_hit(surface, old, new, containing)
            if fraction < least:
                least, hit, leg = fraction, edge, index
    if hit == WALL:
        return False
    _move(surface, points, moved, sliders, least)
    for index in range(len(points), leg, -1):
        moved[index] = moved[index - 1]
    put_at_vertex(surface, moved[leg], hit)
    return _price(surface, moved[: len(points) + 1], containing) <= before * (1 + 1e-9)


@subroutine
def slide(surface: Surface, points: Any, moved: Any, sliders: Any, containing: Any) -> int:
    """Slide a run of waypoints that are on borders, between two that stay. `sliders` is as long as `points`.

    Returns how many it has written in `moved`, or 0 if nothing pays. A leg may meet a wall or dearer ground. The vertex
    at which it does is then added, if `moved` has room; or else the leg's ends are held back.
    """
    count, before, whole = len(points), cost_of_path(points), _set_up(surface, points, sliders)
    for retry in range(_RETRIES + 1 if whole else 0):
        _minimise(sliders, (1e-5 * whole) ** 2)
        if _total(sliders, 0.0, 0.0) > before * (1 - 1e-11):
            break
        _move(surface, points, moved, sliders, 1.0)
        if _price(surface, moved[:count], containing) < before:
            return count
        is_hindered = False
        for index in range(1, count):
            if _is_hindered(moved, sliders, index, before):
                is_hindered, sliders[index - 1].step, sliders[index].step = True, np.inf, np.inf
        if not is_hindered:
            break
        if len(moved) > count and _stop_at_vertex(surface, points, moved, sliders, containing, before):
            return count + 1
        for index in range(count):
            if sliders[index].step == np.inf:
                _hold_back(sliders[index], points[index], retry == _RETRIES - 1)
            sliders[index].step = 0.0
    return 0
