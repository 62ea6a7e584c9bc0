"""Finding the cell of a grid that stands for a point, and the place nearest a goal that an agent can get to."""

from typing import Any

import numpy as np

from ..grid.discs import MIDDLE, SPOT_X, SPOT_Y
from ..grid.lattice import LINKED, OPEN, RULED, cell_of, heading, share_floor
from ..grid.nearest import look_outward
from ..grid.rules import OUT
from ..grid.steps import moves_from, step_cost
from ..planning.arrays import NONE
from ..planning.ground import move_cost, short_offset
from ..planning.zones import leads_to, region_at
from ..runtime.compiler import i64, implements, ix, subroutine
from ..search.workspace import NO_MOVE
from .arrays import length
from .cells import (
    BROKEN,
    LINK,
    PLAIN_MOVE,
    PRICED,
    cell_by,
    cell_under,
    draw_near,
    has_uneven_spots,
    kind_of_move,
    list_regions_in_reach,
    middle_of,
)
from .floors import floor_under
from .grid_lines import GridTerrain, is_in_sight, node_under
from .terrain import (
    can_reach,
    find_place,
    fits,
    is_clear,
    pitch_of,
    refuge,
)


@implements(kind_of_move, GridTerrain)
def _kind_of_move(terrain: GridTerrain, tail: int, head: int) -> tuple[int, float]:
    steps = terrain.live_map.steps
    dx, dy = short_offset(steps, tail, head)
    d, bits = heading(dx, dy), steps.around[ix(tail)]
    is_step = moves_from(steps, tail, NO_MOVE, 0) >> d & 1 != 0 and bits & OPEN != 0
    if bits & LINKED and move_cost(steps, tail, head) < (step_cost(steps, tail, head, d) if is_step else np.inf):
        return LINK, 0.0
    is_priced = is_step and bits & RULED and steps.rules[ix(tail)].priced[OUT] >> d & 1
    return PRICED if is_priced else PLAIN_MOVE if is_step else BROKEN, steps.diagonal if dx * dy else 1.0


@implements(has_uneven_spots, GridTerrain)
def _is_for_wide_disc(terrain: GridTerrain) -> bool:
    return len(terrain.room) > 0


@implements(cell_under, GridTerrain)
def _cell_under(terrain: GridTerrain, x: float, y: float, z: float) -> int:
    return node_under(terrain.cells, x, y)


@implements(cell_by, GridTerrain)
def _open_cell_by(terrain: GridTerrain, agent: Any, x: float, y: float, z: float) -> int:
    return _cell_by(terrain, agent, x, y)


@implements(middle_of, GridTerrain)
def _spot_of(terrain: GridTerrain, cell: int) -> tuple[float, float]:
    (x, y), spot = (
        cell_of(terrain.live_map.steps.lattice, cell),
        ix(terrain.room[ix(cell)] if len(terrain.room) else MIDDLE),
    )
    return x + SPOT_X[spot], y + SPOT_Y[spot]


@subroutine
def _cell_by(terrain: GridTerrain, agent: Any, x: float, y: float) -> int:
    steps, best, least = terrain.live_map.steps, NONE, np.inf
    own = node_under(steps, x, y)
    bits = steps.around[ix(own)]
    if bits & OPEN and not (bits & RULED and len(terrain.room)):
        return own
    (u, v), lattice = cell_of(steps.lattice, own), steps.lattice
    for row in range(max(v - 1, 0), min(v + 2, lattice.height)):
        for column in range(max(u - 1, 0), min(u + 2, lattice.width)):
            node = row * lattice.width + column
            to_x, to_y = middle_of(terrain, node)
            if steps.around[ix(node)] & OPEN and is_in_sight(terrain, (x, y, to_x, to_y)):
                far = length(to_x - x, to_y - y) * (node != own) + 8 * (not is_clear(terrain, agent, x, y, to_x, to_y))
                if far < least:
                    best, least = node, far
    return own if best == NONE and bits & OPEN else best


@subroutine
def _nearest_cell(terrain: GridTerrain, target: int, regions: Any) -> int:
    live_map = terrain.live_map
    for chunk in range(len(terrain.verdicts)):
        terrain.verdicts[chunk] = 0
    return look_outward(
        live_map.steps.lattice, live_map.chunks, target, regions, regions[:0], terrain.verdicts, regions[:0]
    )[1]


@implements(refuge, GridTerrain)
def _nearest_room(terrain: GridTerrain, agent: Any) -> tuple[float, float]:
    cell = _cell_by(terrain, agent, agent.x, agent.y)
    if cell == NONE:
        own = node_under(terrain.live_map.steps, agent.x, agent.y)
        cell = _nearest_cell(terrain, own, terrain.live_map.queue[:0])
        cell = cell if cell != NONE and share_floor(terrain.cells.lattice, cell, own) else NONE
    return middle_of(terrain, cell) if cell != NONE else (agent.x, agent.y)


@subroutine
def _nearest_in_reach(terrain: GridTerrain, start: int, target: int) -> tuple[int, bool, int]:
    """The reachable cell nearest a target, whether a nearer one is open but out of reach, and the work."""
    live_map, memo, region = terrain.live_map, terrain.memo, region_at(terrain.live_map, start)
    if memo[0] == target and memo[1] == region:
        return i64(memo[2]), memo[3] != 0, 1
    count = list_regions_in_reach(live_map, region)
    best = _nearest_cell(terrain, target, live_map.queue[:count])
    (x, y), (to_x, to_y) = middle_of(terrain, target), middle_of(terrain, best)
    open_x, open_y = middle_of(terrain, _nearest_cell(terrain, target, live_map.queue[:0]))
    far = length(to_x - x, to_y - y)
    is_cut_off = length(open_x - x, open_y - y) < far or not share_floor(live_map.steps.lattice, best, target)
    memo[0], memo[1], memo[2], memo[3] = target, region, best, is_cut_off
    return best, is_cut_off, 16 + len(live_map.exits) // 4 + i64(min(far * far / 4, 8 * far))


@implements(find_place, GridTerrain)
def _place_by_goal(terrain: GridTerrain, agent: Any) -> tuple[float, float, float, bool, int]:
    live_map, start = terrain.live_map, _cell_by(terrain, agent, agent.x, agent.y)
    if start == NONE:
        return agent.x, agent.y, 0.0, True, 8
    target = node_under(live_map.steps, agent.goal_x, agent.goal_y)
    is_ruled = len(terrain.room) and live_map.steps.around[ix(target)] & RULED
    if is_ruled and fits(terrain, agent, agent.goal_x, agent.goal_y, 0.0):
        target = max(_cell_by(terrain, agent, agent.goal_x, agent.goal_y), 0)
    cell, is_cut_off, work = target, False, 1
    if not leads_to(live_map, start, target):
        cell, is_cut_off, work = _nearest_in_reach(terrain, start, target)
    y, pitch = middle_of(terrain, cell)[1], pitch_of(terrain)
    goal_y = agent.goal_y + (floor_under(pitch, y) - floor_under(pitch, agent.goal_y)) * pitch  # On the cell's floor
    x, y, z, more = draw_near(terrain, agent, cell, goal_y, 1.0)
    return x, y, z, is_cut_off, work + more


@implements(can_reach, GridTerrain)
def _can_reach(terrain: GridTerrain, agent: Any, x: float, y: float, z: float) -> bool:
    here, there = _cell_by(terrain, agent, agent.x, agent.y), _cell_by(terrain, agent, x, y)
    return here != NONE and there != NONE and leads_to(terrain.live_map, here, there)
