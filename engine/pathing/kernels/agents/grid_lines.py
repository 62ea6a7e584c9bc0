"""A disc among the walls and fences of a grid. Cell (x, y) spans x ± 0.5 and y ± 0.5."""

from typing import Any, NamedTuple

import numpy as np

from ..grid.lattice import COMPASS, DX, DY, OPEN, RULED, E, N, S, W
from ..grid.rules import FENCE, OUT
from ..grid.steps import Steps
from ..mesh.predicates import foot
from ..planning.arrays import Routes
from ..planning.zones import Land
from ..runtime.compiler import i64, implements, inline, ix, subroutine
from .arrays import length
from .terrain import IN_A_WALL, SKIN, cost_under, is_clear, list_walls, put_wall

_ROOMY = OPEN | COMPASS
_BRINK = 0.01  # Radii that a centre keeps from a side which it may cross only the other way


class GridTerrain(NamedTuple):
    """A size class plans as squares of n×n cells, each known by its *anchor*: the cell of least x and y."""

    cells: Steps  # The walls, fences and costs of single cells, without the tolls on agents that hold
    land: Land  # For anchors
    routes: Routes  # One for each agent. Its start is kept abreast of the agent.
    shift: float  # From an anchor to the middle of its square, along each axis
    sums: Any  # Scratch: float64, the cost of a route up to each cell
    verdicts: Any  # Scratch: uint8 for each chunk
    memo: Any  # float64: the last look for a cell near a goal, as (goal, region, cell, is cut off)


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
def _is_roomy(steps: Steps, node: int) -> bool:
    """Does every square that is anchored within a cell of this one touch nothing?"""
    return steps.around[ix(node)] & (_ROOMY | RULED) == _ROOMY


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


@implements(list_walls, GridTerrain)
def _sides_near(terrain: GridTerrain, agent: Any, reach: float, out: Any) -> int:
    cells, sized, x, y, count = terrain.cells, terrain.land.steps, agent.x, agent.y, 0
    if reach <= terrain.shift + 1 and _is_roomy(sized, node_under(sized, x - terrain.shift, y - terrain.shift)):
        return 0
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
                    count = put_wall(out, count, ax, ay, bx, by, agent.radius * (SKIN if shut >> d & 1 else _BRINK))
    return count


@implements(cost_under, GridTerrain)
def _cost_of_cell(terrain: GridTerrain, agent: Any) -> float:
    cost = terrain.cells.costs[ix(node_under(terrain.cells, agent.x, agent.y))]
    return cost if cost < np.inf else 1.0


@subroutine
def _grazes(cells: Steps, at_x: float, at_y: float, line: Any, radius: float) -> bool:
    """Does a line come within a radius of some wall, on its way through the square of side 1 round a point?"""
    x, y, to_x, to_y = line
    left, right = _span(at_x, radius + 0.5, cells.lattice.width)
    top, bottom = _span(at_y, radius + 0.5, cells.lattice.height)
    for v in range(top, bottom):
        for u in range(left, right):
            shut = _shut_sides(cells, v * cells.lattice.width + u)
            for d in range(E, 8 if shut else E):
                if shut >> d & 1:
                    ax, ay, bx, by = _side(u, v, d)
                    for end_x, end_y in ((ax, ay), (bx, by)):
                        foot_x, foot_y = foot(x, y, to_x, to_y, end_x, end_y)
                        if (foot_x - end_x) ** 2 + (foot_y - end_y) ** 2 < radius * radius:
                            return True
                    foot_x, foot_y = foot(ax, ay, bx, by, to_x, to_y)
                    if (foot_x - to_x) ** 2 + (foot_y - to_y) ** 2 < radius * radius:
                        return True
    return False


@inline
def _walk(terrain: GridTerrain, line: Any, radius: float, is_sized: bool, most: float) -> float:
    """The cost of a line over anchors or over cells; inf if it is stopped or passes `most`."""
    steps, shift = terrain.land.steps, terrain.shift * is_sized
    around, rules, width = (steps.around, steps.rules, steps.lattice.width)
    if not is_sized:
        around, rules = terrain.cells.around, terrain.cells.rules
    x, y, dx, dy = line[0] - shift, line[1] - shift, line[2] - line[0], line[3] - line[1]
    u, v, far = nearest_whole(x), nearest_whole(y), length(dx, dy)
    columns, rows = abs(nearest_whole(line[2] - shift) - u), abs(nearest_whole(line[3] - shift) - v)
    way_x, way_y, per_column, per_row = 1 if dx > 0 else -1, 1 if dy > 0 else -1, 1 / abs(dx), 1 / abs(dy)
    next_column = (0.5 - (x - u) * way_x) * per_column if columns else np.inf
    next_row = (0.5 - (y - v) * way_y) * per_row if rows else np.inf
    time, total, cost = 0.0, 0.0, steps.even_cost if steps.even_cost else 1.0
    while True:
        node = min(max(v, 0), steps.lattice.height - 1) * width + min(max(u, 0), width - 1)
        leaves, bits = min(next_column, next_row, 1.0), i64(around[ix(node)])
        to_column = next_column <= next_row
        if bits & (_ROOMY | RULED) != _ROOMY or radius > shift + 1:
            if not bits & OPEN and not (is_sized and shift):
                return np.inf
            if radius and _grazes(terrain.cells, u + shift, v + shift, line, radius):
                return np.inf
            d = (E if dx > 0 else W) if to_column else (S if dy > 0 else N)
            if (
                bits & RULED
                and columns | rows
                and (rules[ix(node)].closed[OUT] | rules[ix(node)].priced[OUT] * is_sized) >> d & 1
            ):
                return np.inf
        if not steps.even_cost and bits & OPEN:
            cost = steps.costs[ix(node)]
        total += (leaves - time) * cost * far
        if is_sized and total > most:
            return np.inf
        if not columns | rows:
            return total if is_sized else 0.0
        time = leaves
        if to_column:
            u, columns, next_column = u + way_x, columns - 1, next_column + per_column if columns > 1 else np.inf
        else:
            v, rows, next_row = v + way_y, rows - 1, next_row + per_row if rows > 1 else np.inf


@inline
def _width_of(agent: Any) -> float:
    """A hair less than walls stop, so that one which leans on a wall can still see along it."""
    return agent.radius * SKIN * (1 - 1e-5)


@inline
def _is_on_map(cells: Steps, x: float, y: float) -> bool:
    return -0.5 <= x < cells.lattice.width - 0.5 and -0.5 <= y < cells.lattice.height - 0.5


@subroutine
def line_price(terrain: GridTerrain, agent: Any, line: Any, most: float) -> float:
    """The cost of a line (x, y, to_x, to_y) from where the disc fits; inf if it cannot walk it for `most`."""
    if not _is_on_map(terrain.cells, line[2], line[3]):
        return np.inf
    return _walk(terrain, line, _width_of(agent), True, most)


@subroutine
def sees(terrain: GridTerrain, line: Any) -> bool:
    """Could a point walk this line?"""
    return _is_on_map(terrain.cells, line[2], line[3]) and _walk(terrain, line, 0.0, False, np.inf) < np.inf


@implements(is_clear, GridTerrain)
def _is_clear(terrain: GridTerrain, agent: Any, x: float, y: float, to_x: float, to_y: float) -> bool:
    line = (x, y, to_x, to_y)
    return _is_on_map(terrain.cells, to_x, to_y) and _walk(terrain, line, _width_of(agent), False, np.inf) < np.inf
