"""Finding the agents that are near each other, with a spatial hash that keeps neighbours together in memory."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, subroutine
from ..runtime.intrinsics import prefetch
from .arrays import LONGEST_MOVE, AgentArrays, could_touch
from .bodies import fill_body
from .floors import are_level
from .meeting import NEIGHBOUR_GAP, meet

_PILE = 8  # So many centres inside its own disc end an agent's search, or a heap would take quadratic time.
_FARTHEST = 2.0**40
AHEAD = 12  # Rows, for which bodies are fetched early


@inline
def _line_of(at: float, per_side: float) -> int:
    return i64(np.floor(min(max(at * per_side, -_FARTHEST), _FARTHEST)))


@inline
def _lay_out(arrays: AgentArrays) -> None:
    """Fit the hash to the agents. Beyond its columns and rows it repeats."""
    x0, y0, x1, y1, radii, least, greatest = np.inf, np.inf, -np.inf, -np.inf, 0.0, np.inf, 0.0
    for row in range(len(arrays.agents)):
        agent, disc = arrays.agents[row], arrays.discs[row]
        disc.x, disc.y = agent.x, agent.y  # By row for now, which spares `_sort` a pass over the big records.
        x0, y0, x1, y1 = min(x0, agent.x), min(y0, agent.y), max(x1, agent.x), max(y1, agent.y)
        radii, least, greatest = radii + 1 / agent.radius, min(least, agent.radius), max(greatest, agent.radius)
    per_side, most = radii / len(arrays.agents) / (1 + NEIGHBOUR_GAP / 2), 2 * len(arrays.agents) + 64
    columns, rows = _line_of(x1 - x0, per_side) + 1, _line_of(y1 - y0, per_side) + 1
    if float(columns) * rows > most:
        columns = min(columns, max(i64(np.sqrt(most)), most // rows))
        rows = min(rows, most // columns)
    scene = arrays.scene[0]
    scene.x, scene.y, scene.per_side, scene.columns, scene.rows = x0, y0, per_side, columns, rows
    scene.least_radius, scene.most_radius = least, greatest


@inline
def _span(at: float, reach: float, per_side: float, count: int) -> tuple[int, int]:
    """The first of the lines of buckets that are within reach of a coordinate, and their number."""
    first = max(_line_of(at - reach, per_side), 0)
    return first, min(_line_of(at + reach, per_side) - first + 1, count)


@inline
def _wrapped(line: int, count: int) -> int:
    return line if line < count else line % count


@inline
def fetch_body(arrays: AgentArrays, index: int) -> None:
    prefetch(arrays.bodies, index)
    prefetch(arrays.bodies, index + 1)  # One may lie across two cache lines.


@subroutine
def _sort(arrays: AgentArrays, x0: float, y0: float, per_side: float, columns: int, rows: int) -> None:
    agents, buckets, slots = arrays.agents, arrays.buckets, arrays.slots
    for bucket in range(columns * rows + 1):
        buckets[bucket] = 0
    for row in range(len(agents)):
        x, y = _line_of(arrays.discs[row].x - x0, per_side), _line_of(arrays.discs[row].y - y0, per_side)
        slots[row] = _wrapped(y, rows) * columns + _wrapped(x, columns)
        buckets[ix(slots[row])] += 1
    for bucket in range(1, columns * rows + 1):
        buckets[bucket] += buckets[bucket - 1]
    for row in range(len(agents) - 1, -1, -1):
        buckets[ix(slots[row])] -= 1
        slots[row] = buckets[ix(slots[row])]
    for row in range(len(agents)):
        ahead = i64(slots[min(row + AHEAD, len(agents) - 1)])
        prefetch(arrays.discs, ahead)
        fetch_body(arrays, ahead)
        agent, disc = agents[row], arrays.discs[ix(slots[row])]
        disc.x, disc.y, disc.radius, disc.team, disc.layers = agent.x, agent.y, agent.radius, agent.team, agent.layers
        fill_body(agent, row, arrays.bodies[ix(slots[row])], arrays.seed)


@inline
def _agent_of(arrays: AgentArrays, body: int) -> Any:
    return arrays.agents[ix(arrays.bodies[ix(body)].row)]


@inline
def _could_touch(arrays: AgentArrays, one: int, other: int) -> bool:
    return could_touch(_agent_of(arrays, one), _agent_of(arrays, one).z, _agent_of(arrays, other))


@subroutine
def meet_all(arrays: AgentArrays) -> int:
    """Sort the bodies, and have each pair that is near `meet`. Returns the number of contacts, which may not all fit.

    The bigger of two finds the other, so that one giant does not widen everybody's search.
    """
    _lay_out(arrays)
    scene = arrays.scene[0]
    x0, y0, per_side, columns, rows = scene.x, scene.y, scene.per_side, scene.columns, scene.rows
    _sort(arrays, x0, y0, per_side, columns, rows)
    discs, buckets, pitch, count = arrays.discs, arrays.buckets, scene.pitch, 0
    is_flat = not scene.has_heights
    for one in range(len(arrays.agents)):
        x, y, radius, piled = discs[one].x, discs[one].y, discs[one].radius, 0
        look, layers = (2 + NEIGHBOUR_GAP) * radius, discs[one].layers
        if not layers:
            continue
        (left, across), (top, down) = _span(x - x0, look, per_side, columns), _span(y - y0, look, per_side, rows)
        left, lowest = _wrapped(left, columns), one + 1 if radius == scene.least_radius else 0
        for line in range(top, top + down):
            base = _wrapped(line, rows) * columns
            for part in range(1 + (left + across > columns)):
                first, stop = (0, left + across - columns) if part else (left, min(left + across, columns))
                for other in range(max(buckets[ix(base + first)], lowest), buckets[ix(base + stop)]):
                    disc = discs[ix(other)]
                    dx, dy = disc.x - x, disc.y - y
                    squared = dx * dx + dy * dy
                    is_mine = (disc.radius < radius) | ((disc.radius == radius) & (other > one))
                    is_near = is_mine & (squared < (look - radius + disc.radius) ** 2)
                    is_near = is_near and layers & disc.layers != 0 and are_level(pitch, y, disc.y)
                    if is_near and (is_flat or _could_touch(arrays, one, other)):
                        count = meet(arrays, one, other, dx, dy, count)
                        piled += squared < radius * radius / 4 and disc.radius * 4 > radius
                        if piled > _PILE:
                            break
    return count


@subroutine
def list_near(arrays: AgentArrays, agent: Any, x: float, y: float, z: float, reach: float, out: Any) -> int:
    """After a move, write the rows of those that an agent avoids and whose rims may be so near a point on its floor.

    It writes as many as fit, and counts those.
    """
    scene, count = arrays.scene[0], 0
    look = reach + (1 + LONGEST_MOVE) * scene.most_radius
    left, across = _span(x - scene.x, look, scene.per_side, scene.columns)
    top, down = _span(y - scene.y, look, scene.per_side, scene.rows)
    for line in range(top, top + down):
        for column in range(left, left + across):
            bucket = _wrapped(line, scene.rows) * scene.columns + _wrapped(column, scene.columns)
            for body in range(arrays.buckets[ix(bucket)], arrays.buckets[ix(bucket + 1)]):
                disc = arrays.discs[ix(body)]
                is_near = (disc.x - x) ** 2 + (disc.y - y) ** 2 < (reach + (1 + LONGEST_MOVE) * disc.radius) ** 2
                is_near = is_near and disc.layers & agent.layers != 0 and are_level(scene.pitch, y, disc.y)
                if is_near and (not scene.has_heights or could_touch(agent, z, _agent_of(arrays, body))):
                    if count == len(out):
                        return count
                    out[count], count = arrays.bodies[ix(body)].row, count + 1
    return count
