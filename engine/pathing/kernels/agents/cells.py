"""What following a route needs of a map of cells: a grid, or the surface of a voxel world.

Such a terrain has `cells`, whose `costs` are the map's own; a `live_map`; `routes`; and the scratch `sums` and `memo`.
A *line* is (x, y, to_x, to_y), and its *heights* are those of its ends. A *price* is a length times a cell's cost.
"""

from typing import Any

import numpy as np

from ..grid.linked_regions import spread_marks
from ..mesh.predicates import foot
from ..planning.zones import LiveMap
from ..runtime.compiler import abstract, inline, ix
from .terrain import height_after

PLAIN_MOVE, PRICED, LINK, BROKEN = range(4)
WIDEST = 4  # In `memo`: the widest zone that has been asked for. The items before it are a terrain's own.


@abstract
def middle_of(terrain: Any, cell: int) -> tuple[float, float]:
    """The point of a cell through which routes lead."""
    raise NotImplementedError


@abstract
def cell_under(terrain: Any, x: float, y: float, z: float) -> int:
    """The cell under a point, which may be closed."""
    raise NotImplementedError


@abstract
def cell_by(terrain: Any, agent: Any, x: float, y: float, z: float) -> int:
    """The open cell for a disc at a point: the one under it, or the nearest on its side of any wall; or NONE."""
    raise NotImplementedError


@abstract
def kind_of_move(terrain: Any, tail: int, head: int) -> tuple[int, float]:
    """Whether a move is plain, priced, a link or broken; and its length."""
    raise NotImplementedError


@abstract
def line_price(terrain: Any, agent: Any, line: Any, heights: Any, most: float) -> float:
    """The price of a line from where the disc fits; inf if it cannot walk it for `most`."""
    raise NotImplementedError


@abstract
def sees(terrain: Any, line: Any, heights: Any) -> bool:
    """Could a point walk this line?"""
    raise NotImplementedError


@inline
def cell_width(terrain: Any) -> float:
    return 1.0


@inline
def height_of(terrain: Any, cell: int) -> float:
    return 0.0


@inline
def climb_price(terrain: Any, tail: int, head: int) -> float:
    """The price of the height that is gained from one cell to another. A line's price leaves this out."""
    return 0.0


@inline
def is_numbered(terrain: Any, cell: int) -> bool:
    """Is a result of `cell_under` a real cell, and not the value that stands for all cells with no number?"""
    return True


@inline
def has_uneven_spots(terrain: Any) -> bool:
    """Do the middles of cells lie anywhere in them, so that a corner may hide one from the next?"""
    return False


@inline
def comes_within(line: Any, wall: Any, radius: float) -> bool:
    """Does a line come within a radius of a wall that it does not cross? Its start is not judged."""
    (x, y, to_x, to_y), (ax, ay, bx, by) = line, wall
    for end_x, end_y in ((ax, ay), (bx, by)):
        foot_x, foot_y = foot(x, y, to_x, to_y, end_x, end_y)
        if (foot_x - end_x) ** 2 + (foot_y - end_y) ** 2 < radius * radius:
            return True
    foot_x, foot_y = foot(ax, ay, bx, by, to_x, to_y)
    return (foot_x - to_x) ** 2 + (foot_y - to_y) ** 2 < radius * radius


@inline
def list_regions_in_reach(live_map: LiveMap, region: int) -> int:
    """Write to `live_map.queue` the regions that one leads to, in order, and count them."""
    if not len(live_map.exits):
        live_map.queue[0] = region
        return 1
    live_map.marks[0] += 1
    live_map.marks[ix(region)], count, most = live_map.marks[0], 0, region
    spread_marks(live_map.exits, live_map.marks, live_map.marks[0])
    for index in range(len(live_map.exits)):
        most = max(most, live_map.exits[index, 0], live_map.exits[index, 1])
    for other in range(1, most + 1):
        live_map.queue[ix(count)] = other
        count += live_map.marks[other] == live_map.marks[0]
    return count


@inline
def draw_near(terrain: Any, agent: Any, cell: int, goal_y: float, most: float) -> tuple[float, float, float, int]:
    """The point nearest an agent's goal that is at most so far along each axis from a cell, and the work."""
    (x, y), z = middle_of(terrain, cell), height_of(terrain, cell)
    to_x, to_y = min(max(agent.goal_x, x - most), x + most), min(max(goal_y, y - most), y + most)
    to_z = height_after(terrain, agent, x, y, z, to_x, to_y)
    if to_z < np.inf:
        return to_x, to_y, to_z, 3 + len(terrain.live_map.exits) // 16
    for turn in range(16):  # As far along each axis as the disc can go
        next_x, next_y = (x, y + (to_y - y) / (1 << turn // 2)) if turn & 1 else (x + (to_x - x) / (1 << turn // 2), y)
        to_z = height_after(terrain, agent, x, y, z, next_x, next_y)
        if to_z < np.inf:
            x, y, z = next_x, next_y, to_z
    return x, y, z, 40
