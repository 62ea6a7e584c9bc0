"""A disc among the walls and fences of a grid. Cell (x, y) spans x ± 0.5 and y ± 0.5."""

from typing import Any, NamedTuple

import numpy as np

from ..grid.discs import AMPLE, ANYWHERE
from ..grid.lattice import COMPASS, DX, DY, OPEN, PLAIN, RULED, E, N, S, W, cell_of
from ..grid.rules import FENCE, OUT
from ..grid.steps import Steps
from ..planning.arrays import Routes
from ..planning.zones import LiveMap
from ..runtime.compiler import i64, implements, inline, ix, subroutine
from .arrays import STEERING, length
from .cells import comes_within, line_price, sees
from .terrain import (
    IN_A_WALL,
    PLACE_SKIN,
    SKIN,
    TRAP,
    TRAP_MARGIN,
    cost_under,
    fits,
    is_clear,
    is_trap,
    is_walled,
    list_walls,
    pitch_of,
    put_wall,
)

_ROOMY = OPEN | COMPASS
_MARGIN = 0.02  # In cells


class GridTerrain(NamedTuple):
    """A grid as one size class sees it. Routes lead through the spot in each cell at which its disc fits."""

    cells: Steps  # The walls, fences and costs of the map itself
    live_map: LiveMap  # The grid for the disc, with tolls on agents that hold
    routes: Routes  # One for each agent. Its start is kept abreast of the agent.
    room: Any  # The room in each cell, as in `grid/discs.py`; or empty for a disc that fits in one cell
    sums: Any  # Scratch: float64, the cost of a route up to each cell
    verdicts: Any  # Scratch: uint8 for each chunk
    memo: Any  # float64: the last look for a cell near a goal, as (goal, region, cell, is cut off); the widest zone


@inline
def nearest_whole(value: float) -> int:
    return i64(np.floor(value + 0.5))


@inline
def node_under(steps: Steps, x: float, y: float) -> int:
    """The cell under a point, or the nearest if the point is off the map."""
    width, height = steps.lattice.width, steps.lattice.height
    return nearest_whole(min(max(y, 0.0), height - 1.0)) * width + nearest_whole(min(max(x, 0.0), width - 1.0))


@inline
def _is_open(steps: Steps, x: int, y: int) -> bool:
    lattice = steps.lattice
    return 0 <= x < lattice.width and 0 <= y < lattice.height and steps.around[ix(y * lattice.width + x)] & OPEN != 0


@inline
def _is_roomy(terrain: GridTerrain, node: int, room: int) -> bool:
    """Is a cell far from all walls and closed steps? For a big disc, it must have so much `room`."""
    is_plain = terrain.cells.around[ix(node)] & (_ROOMY | RULED) == _ROOMY
    return is_plain and (len(terrain.room) == 0 or terrain.room[ix(node)] >= room)


@inline
def _shut_sides(cells: Steps, node: int) -> int:
    """The walls and fences round an open cell, by direction."""
    around = i64(cells.around[ix(node)])
    return (~around | (i64(cells.rules[ix(node)].closed[FENCE]) if around & RULED else 0)) & 0xF0 * (around >> 11 & 1)


@inline
def _side(x: int, y: int, d: int) -> tuple[float, float, float, float]:
    dx, dy = DX[ix(d)] / 2, DY[ix(d)] / 2
    return x + dx + dy, y + dy - dx, x + dx - dy, y + dy + dx


@inline
def _span(at: float, reach: float, size: int) -> tuple[int, int]:
    return nearest_whole(max(at - reach, 0.0)), nearest_whole(min(at + reach, size - 1.0)) + 1


@inline
def _cost_beside(cells: Steps, node: int, d: int) -> float:
    beside = node + DY[ix(d)] * cells.lattice.width + DX[ix(d)]
    return cells.costs[ix(beside)] if cells.around[ix(node)] >> d & 1 else np.inf


@inline
def _core(cells: Steps, node: int) -> tuple[float, float, float, float]:
    """The box of a cell, less a margin beside far cheaper ground. A line through its very corner misses that."""
    (u, v), cheap = cell_of(cells.lattice, node), cells.costs[ix(node)] / TRAP
    left, top = _MARGIN * (_cost_beside(cells, node, W) < cheap), _MARGIN * (_cost_beside(cells, node, N) < cheap)
    right, bottom = _MARGIN * (_cost_beside(cells, node, E) < cheap), _MARGIN * (_cost_beside(cells, node, S) < cheap)
    return u - 0.5 + left, v - 0.5 + top, u + 0.5 - right, v + 0.5 - bottom


@inline
def _is_in(box: Any, x: float, y: float) -> bool:
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]


@subroutine
def _cost_by_border(cells: Steps, agent: Any, node: int) -> float:
    """The cost of a cell; or that of its neighbour, for an agent that only brushes its margin."""
    cost = least = cells.costs[ix(node)]
    for d in range(E, 8):
        least = min(least, _cost_beside(cells, node, d))
    is_meant = cost <= max(least * TRAP, agent.dearest) or agent.mode == STEERING
    return cost if is_meant or _is_in(_core(cells, node), agent.x, agent.y) else least


@implements(pitch_of, GridTerrain)
def _pitch_of_lattice(terrain: GridTerrain) -> float:
    return float(terrain.cells.lattice.pitch)


@implements(cost_under, GridTerrain)
def _cost_of_cell(terrain: GridTerrain, agent: Any) -> float:
    node = node_under(terrain.cells, agent.x, agent.y)
    bits = terrain.cells.around[ix(node)]
    if not bits & OPEN:
        return 1.0
    return terrain.cells.costs[ix(node)] if bits & PLAIN else _cost_by_border(terrain.cells, agent, node)


@implements(is_trap, GridTerrain)
def _is_dear(terrain: GridTerrain, agent: Any, x: float, y: float) -> bool:
    return terrain.cells.costs[ix(node_under(terrain.cells, x, y))] * agent.pace > TRAP * agent.speed


@subroutine
def _list_traps(cells: Steps, agent: Any, reach: float, out: Any) -> int:
    """Write walls round the far dearer ground that an agent is not heading into, and count them."""
    (left, right), (top, bottom) = (
        _span(agent.x, reach, cells.lattice.width),
        _span(agent.y, reach, cells.lattice.height),
    )
    count, keep = 0, min(agent.radius * TRAP_MARGIN, _MARGIN / 4)
    for v in range(top, bottom):
        for node in range(v * cells.lattice.width + left, v * cells.lattice.width + right):
            if max(TRAP * agent.speed / max(agent.pace, 1e-300), agent.dearest) < cells.costs[ix(node)] < np.inf:
                x0, y0, x1, y1 = _core(cells, node)
                if agent.x < x0 or agent.x > x1:
                    x, y, to_y = (x0, y0, y1) if agent.x < x0 else (x1, y1, y0)
                    count = put_wall(out, count, x, y, x, to_y, keep)
                if agent.y < y0 or agent.y > y1:
                    y, x, to_x = (y0, x1, x0) if agent.y < y0 else (y1, x0, x1)
                    count = put_wall(out, count, x, y, to_x, y, keep)
    return count


@implements(list_walls, GridTerrain)
def _sides_near(terrain: GridTerrain, agent: Any, reach: float, out: Any) -> int:
    cells, x, y, count = terrain.cells, agent.x, agent.y, 0
    own = node_under(cells, x, y)
    if not cells.around[ix(own)] & PLAIN and agent.mode != STEERING and not (cells.even_cost or agent.is_shoved):
        count = _list_traps(cells, agent, reach - 0.98 * agent.radius, out)
    if _is_roomy(terrain, own, AMPLE):
        return count
    if not _is_open(cells, nearest_whole(x), nearest_whole(y)):
        return IN_A_WALL
    (left, right), (top, bottom) = _span(x, reach, cells.lattice.width), _span(y, reach, cells.lattice.height)
    for v in range(top, bottom):
        for u in range(left, right):
            node = v * cells.lattice.width + u
            shut = _shut_sides(cells, node)
            barred = i64(cells.rules[ix(node)].closed[OUT]) if cells.around[ix(node)] & RULED else 0
            for d in range(E, 8 if shut | barred else E):
                height = 0.5 - (x - u) * DX[d] - (y - v) * DY[d]
                if (shut | barred) >> d & 1 and 0 <= height < reach:
                    ax, ay, bx, by = _side(u, v, d)
                    count = put_wall(
                        out, count, ax, ay, bx, by, agent.radius * (SKIN if shut >> d & 1 else TRAP_MARGIN)
                    )
    return count


@subroutine
def _grazes(cells: Steps, at_x: float, at_y: float, line: Any, radius: float) -> bool:
    """Does a line come within a radius of some wall, on its way through the square of side 1 round a point?"""
    left, right = _span(at_x, radius + 0.5, cells.lattice.width)
    top, bottom = _span(at_y, radius + 0.5, cells.lattice.height)
    for v in range(top, bottom):
        for u in range(left, right):
            shut = _shut_sides(cells, v * cells.lattice.width + u)
            for d in range(E, 8 if shut else E):
                if shut >> d & 1 and comes_within(line, _side(u, v, d), radius):
                    return True
    return False


@inline
def _walk(terrain: GridTerrain, line: Any, radius: float, is_priced: bool, most: float) -> float:
    """The cost of a line, or 0 if it is not to be priced; inf if it is stopped or passes `most`."""
    steps, around, rules, width = (
        terrain.live_map.steps,
        terrain.cells.around,
        terrain.cells.rules,
        terrain.cells.lattice.width,
    )
    x, y, dx, dy = line[0], line[1], line[2] - line[0], line[3] - line[1]
    u, v, far = nearest_whole(x), nearest_whole(y), length(dx, dy)
    columns, rows = abs(nearest_whole(line[2]) - u), abs(nearest_whole(line[3]) - v)
    way_x, way_y, per_column, per_row = 1 if dx > 0 else -1, 1 if dy > 0 else -1, 1 / abs(dx), 1 / abs(dy)
    next_column = (0.5 - (x - u) * way_x) * per_column if columns else np.inf
    next_row = (0.5 - (y - v) * way_y) * per_row if rows else np.inf
    time, total, cost = 0.0, 0.0, steps.even_cost if steps.even_cost else 1.0
    while True:
        node = min(max(v, 0), steps.lattice.height - 1) * width + min(max(u, 0), width - 1)
        leaves, bits = min(next_column, next_row, 1.0), i64(around[ix(node)])
        to_column = next_column <= next_row
        if not _is_roomy(terrain, node, ANYWHERE):
            if not bits & OPEN:
                return np.inf
            if radius and _grazes(terrain.cells, float(u), float(v), line, radius):
                return np.inf
            d = (E if dx > 0 else W) if to_column else (S if dy > 0 else N)
            if (
                bits & RULED
                and columns | rows
                and (rules[ix(node)].closed[OUT] | rules[ix(node)].priced[OUT] * is_priced) >> d & 1
            ):
                return np.inf
        if is_priced and not steps.even_cost:
            cost = steps.costs[ix(node)] if steps.costs[ix(node)] < np.inf else terrain.cells.costs[ix(node)]
        total += (leaves - time) * cost * far
        if is_priced and total > most:
            return np.inf
        if not columns | rows:
            return total if is_priced else 0.0
        time = leaves
        if to_column:
            u, columns, next_column = u + way_x, columns - 1, next_column + per_column if columns > 1 else np.inf
        else:
            v, rows, next_row = v + way_y, rows - 1, next_row + per_row if rows > 1 else np.inf


@inline
def _width_of(agent: Any) -> float:
    """The radius for checking lines. It is just less than walls stop, so one that leans on a wall sees along it."""
    return agent.radius * SKIN * (1 - 1e-5)


@inline
def _is_on_map(cells: Steps, x: float, y: float) -> bool:
    return -0.5 <= x < cells.lattice.width - 0.5 and -0.5 <= y < cells.lattice.height - 0.5


@subroutine
def _price_of_line(terrain: GridTerrain, agent: Any, line: Any, most: float) -> float:
    if not _is_on_map(terrain.cells, line[2], line[3]):
        return np.inf
    return _walk(terrain, line, _width_of(agent), True, most)


@implements(line_price, GridTerrain)
def _line_price(terrain: GridTerrain, agent: Any, line: Any, heights: Any, most: float) -> float:
    return _price_of_line(terrain, agent, line, most)


@implements(sees, GridTerrain)
def _sees(terrain: GridTerrain, line: Any, heights: Any) -> bool:
    return is_in_sight(terrain, line)


@subroutine
def is_in_sight(terrain: GridTerrain, line: Any) -> bool:
    return _is_on_map(terrain.cells, line[2], line[3]) and _walk(terrain, line, 0.0, False, np.inf) < np.inf


@implements(is_clear, GridTerrain)
def _is_clear(terrain: GridTerrain, agent: Any, x: float, y: float, to_x: float, to_y: float) -> bool:
    line = (x, y, to_x, to_y)
    return _is_on_map(terrain.cells, to_x, to_y) and _walk(terrain, line, _width_of(agent), False, np.inf) < np.inf


@implements(fits, GridTerrain)
def _fits(terrain: GridTerrain, agent: Any, x: float, y: float, z: float) -> bool:
    cells = terrain.cells
    if not _is_on_map(cells, x, y) or not cells.around[ix(node_under(cells, x, y))] & OPEN:
        return False
    return _is_roomy(terrain, node_under(cells, x, y), ANYWHERE) or not _grazes(
        cells, x, y, (x, y, x, y), agent.radius * PLACE_SKIN
    )


@implements(is_walled, GridTerrain)
def _is_in_wall(terrain: GridTerrain, x: float, y: float, z: float) -> bool:
    return _is_on_map(terrain.cells, x, y) and not terrain.cells.around[ix(node_under(terrain.cells, x, y))] & OPEN
