"""From points to the cells that routes on a grid join, and the nearest to a goal that an agent can get."""

from typing import Any

import numpy as np

from ..grid.discs import MIDDLE, SPOT_X, SPOT_Y
from ..grid.lattice import OPEN, RULED, cell_of, share_floor
from ..grid.linked_regions import spread_marks
from ..grid.nearest import look_outward
from ..planning.arrays import NONE
from ..planning.zones import leads_to, region_at
from ..runtime.compiler import i64, implements, inline, ix, subroutine
from .arrays import length
from .floors import floor_under
from .grid_lines import GridTerrain, node_under, sees
from .terrain import (
    can_reach,
    find_place,
    fits,
    is_clear,
    pitch_of,
    refuge,
)


@inline
def middle_of(terrain: GridTerrain, cell: int) -> tuple[float, float]:
    """The point of a cell through which routes lead."""
    (x, y), spot = (
        cell_of(terrain.land.steps.lattice, cell),
        ix(terrain.room[ix(cell)] if len(terrain.room) else MIDDLE),
    )
    return x + SPOT_X[spot], y + SPOT_Y[spot]


@subroutine
def cell_by(terrain: GridTerrain, agent: Any, x: float, y: float) -> int:
    """The open cell for a disc at a point: its own, or the nearest beside that on its side of any wall; or NONE."""
    steps, best, least = terrain.land.steps, NONE, np.inf
    own = node_under(steps, x, y)
    bits = steps.around[ix(own)]
    if bits & OPEN and not (bits & RULED and len(terrain.room)):
        return own
    (u, v), lattice = cell_of(steps.lattice, own), steps.lattice
    for row in range(max(v - 1, 0), min(v + 2, lattice.height)):
        for column in range(max(u - 1, 0), min(u + 2, lattice.width)):
            node = row * lattice.width + column
            to_x, to_y = middle_of(terrain, node)
            if steps.around[ix(node)] & OPEN and sees(terrain, (x, y, to_x, to_y)):
                far = length(to_x - x, to_y - y) * (node != own) + 8 * (not is_clear(terrain, agent, x, y, to_x, to_y))
                if far < least:
                    best, least = node, far
    return own if best == NONE and bits & OPEN else best


@subroutine
def _nearest_cell(terrain: GridTerrain, target: int, regions: Any) -> int:
    land = terrain.land
    for chunk in range(len(terrain.verdicts)):
        terrain.verdicts[chunk] = 0
    return look_outward(land.steps.lattice, land.chunks, target, regions, regions[:0], terrain.verdicts, regions[:0])[1]


@implements(refuge, GridTerrain)
def _nearest_room(terrain: GridTerrain, agent: Any) -> tuple[float, float]:
    cell = cell_by(terrain, agent, agent.x, agent.y)
    if cell == NONE:
        own = node_under(terrain.land.steps, agent.x, agent.y)
        cell = _nearest_cell(terrain, own, terrain.land.queue[:0])
        cell = cell if cell != NONE and share_floor(terrain.cells.lattice, cell, own) else NONE
    return middle_of(terrain, cell) if cell != NONE else (agent.x, agent.y)


@subroutine
def _nearest_in_reach(terrain: GridTerrain, start: int, target: int) -> tuple[int, bool, int]:
    """The cell nearest a target that a start leads to, whether a nearer is open, and the work."""
    land, memo, region = terrain.land, terrain.memo, region_at(terrain.land, start)
    if memo[0] == target and memo[1] == region:
        return i64(memo[2]), memo[3] != 0, 1
    count, land.queue[0] = 1, region
    if len(land.exits):
        land.marks[0] += 1
        land.marks[ix(region)], count = land.marks[0], 0
        spread_marks(land.exits, land.marks, land.marks[0])
        for other in range(1, max(region, _most_in(land.exits)) + 1):
            land.queue[ix(count)] = other
            count += land.marks[other] == land.marks[0]
    best = _nearest_cell(terrain, target, land.queue[:count])
    (x, y), (to_x, to_y) = middle_of(terrain, target), middle_of(terrain, best)
    open_x, open_y = middle_of(terrain, _nearest_cell(terrain, target, land.queue[:0]))
    far = length(to_x - x, to_y - y)
    is_cut_off = length(open_x - x, open_y - y) < far or not share_floor(land.steps.lattice, best, target)
    memo[0], memo[1], memo[2], memo[3] = target, region, best, is_cut_off
    return best, is_cut_off, 16 + len(land.exits) // 4 + i64(min(far * far / 4, 8 * far))


@inline
def _most_in(pairs: Any) -> int:
    most = 0
    for index in range(len(pairs)):
        most = max(most, pairs[index, 0], pairs[index, 1])
    return most


@implements(find_place, GridTerrain)
def _place_by_goal(terrain: GridTerrain, agent: Any) -> tuple[float, float, bool, int]:
    land, start = terrain.land, cell_by(terrain, agent, agent.x, agent.y)
    if start == NONE:
        return agent.x, agent.y, True, 8
    target = node_under(land.steps, agent.goal_x, agent.goal_y)
    if len(terrain.room) and land.steps.around[ix(target)] & RULED and fits(terrain, agent, agent.goal_x, agent.goal_y):
        target = max(cell_by(terrain, agent, agent.goal_x, agent.goal_y), 0)
    cell, is_cut_off, work = target, False, 1
    if not leads_to(land, start, target):
        cell, is_cut_off, work = _nearest_in_reach(terrain, start, target)
    (x, y), most, pitch = middle_of(terrain, cell), 1.0, pitch_of(terrain)
    goal_y = agent.goal_y + (floor_under(pitch, y) - floor_under(pitch, agent.goal_y)) * pitch  # On the cell's floor
    to_x, to_y = min(max(agent.goal_x, x - most), x + most), min(max(goal_y, y - most), y + most)
    if is_clear(terrain, agent, x, y, to_x, to_y):
        return to_x, to_y, is_cut_off, work + 3 + len(land.exits) // 16
    for turn in range(16):  # As far along each axis as the disc can go
        next_x, next_y = (x, y + (to_y - y) / (1 << turn // 2)) if turn & 1 else (x + (to_x - x) / (1 << turn // 2), y)
        if is_clear(terrain, agent, x, y, next_x, next_y):
            x, y = next_x, next_y
    return x, y, is_cut_off, work + 40


@implements(can_reach, GridTerrain)
def _can_reach(terrain: GridTerrain, agent: Any, x: float, y: float) -> bool:
    here, there = cell_by(terrain, agent, agent.x, agent.y), cell_by(terrain, agent, x, y)
    return here != NONE and there != NONE and leads_to(terrain.land, here, there)
