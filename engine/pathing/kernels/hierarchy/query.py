"""The cheapest route between two nodes, by way of the tree.

A route's highest node lies in the separator of a common ancestor of its ends, so the two sides meet at each of those.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..runtime.vectors import WIDTH, as_item, least, lesser, load
from ..search.plan import FOUND, NO_PATH, RUNNING, TOO_FAR
from ..search.route import stage_pair
from ..search.workspace import Workspace
from .climb import Scratch, best_member, choose_rows, extend, level_of, rise, set_out, spare_at
from .tree import Tree, common_ancestor
from .unpack import NO_ROOM, unpack

# In place of a status:
UNDECIDED = RUNNING + 1  # The tree cannot tell, so the fringe must.
CRAMPED = RUNNING + 2  # The scratch is too small.


@inline
def _least_weight(tree: Tree, scratch: Scratch, level: Any) -> Any:
    branch, lowest = tree.branches[ix(level.branch)], load(scratch.g, level.g)
    for lane in range(WIDTH, branch.k + branch.b, WIDTH):
        lowest = lesser(load(scratch.g, level.g + lane), lowest)
    return least(lowest)


@inline
def _drop_rows(scratch: Scratch, level: Any, limit: Any) -> None:
    stop = i64(level.first)
    for member in scratch.kept[level.first : level.stop]:
        scratch.kept[ix(stop)] = member
        stop += scratch.g[ix(level.g + member)] < limit
    level.stop = stop


@inline
def _meet(tree: Tree, scratch: Scratch, start: int, goal: int, best: Any) -> tuple[Any, ...]:
    """Look for a route that weighs less than `best`.

    Returns its weight, the depth at which the sides meet (-1 if they do not) and their two vertices there, and the rows
    and weights read.
    """
    top = i64(tree.branches[ix(common_ancestor(tree.branches, tree.home[ix(start)], tree.home[ix(goal)]))].depth)
    rows = read = 0
    for side in range(2):
        for depth in range(tree.branches[ix(tree.home[ix(goal if side else start)])].depth, top, -1):
            level = level_of(scratch, side, depth)
            choose_rows(tree, scratch, side, level, best)
            read += rise(tree, scratch, side, level)
            rows += level.stop - level.first
    g, met_at, tail, head = scratch.g, -1, 0, 0
    for depth in range(top, -1, -1):
        ahead, behind = level_of(scratch, 0, depth), level_of(scratch, 1, depth)
        least_ahead, least_behind = _least_weight(tree, scratch, ahead), _least_weight(tree, scratch, behind)
        if least_ahead + least_behind >= best:
            break
        k, meeting = i64(tree.branches[ix(ahead.branch)].k), -1
        for member in range(k):  # Crossing the separator without going along it gives a bound that spares rows.
            weight = g[ix(ahead.g + member)] + g[ix(behind.g + member)]
            best, meeting = (weight, member) if weight < best else (best, meeting)
        choose_rows(tree, scratch, 0, ahead, best - least_behind)
        read += extend(tree, scratch, 0, ahead, 0, k)
        rows += ahead.stop - ahead.first
        for member in range(k):
            weight = g[ix(spare_at(scratch) + member)] + g[ix(behind.g + member)]
            best, meeting = (weight, member) if weight < best else (best, meeting)
        if meeting >= 0:
            met_at, tail, head = depth, best_member(tree, scratch, 0, ahead, meeting), meeting
        if depth:
            _drop_rows(scratch, ahead, best - least_behind)
            choose_rows(tree, scratch, 1, behind, best - least_ahead)
            read += rise(tree, scratch, 0, ahead) + rise(tree, scratch, 1, behind)
            rows += behind.stop - behind.first
    return best, met_at, tail, head, rows, read


@inline
def _write_cells(tree: Tree, route: Any, length: int, out: Any) -> None:
    assert out.shape[1] == 2  # Knowing this, the compiler turns the loop into vector code.
    per_row, width = 1 / tree.width, tree.width
    for index in range(length):
        node = route[ix(length - 1 - index)]
        y = np.int32((node + 0.5) * per_row)
        out[ix(index), 0], out[ix(index), 1] = node - y * width, y


@kernel
def route_in_tree(
    tree: Tree, ws: Workspace, scratch: Scratch, start: int, goal: int, bound: float, writes: bool, out: Any
) -> tuple[Any, ...]:
    """What `route` returns, but with no budget. The path is in `out` if it is asked for and fits.

    `expanded` counts nodes of the two leaves and rows, `visited` the weights read, and `iterations` is 1.
    """
    status = stage_pair(tree, ws, start, goal)
    if status != RUNNING:
        return status, np.inf, 0, 0, 0, 0
    expanded = set_out(tree, ws, scratch, 0, start) + set_out(tree, ws, scratch, 1, goal)
    limit = as_item(tree.weights, min(bound * (1 + tree.error) * tree.scale + (tree.far < np.inf), tree.far))
    weight, depth, tail, head, rows, read = _meet(tree, scratch, start, goal, limit)
    status, cost, length = FOUND, weight / tree.scale, 0
    if depth < 0:
        status = TOO_FAR if limit < tree.far else UNDECIDED if tree.far < np.inf else NO_PATH
    elif cost * (1 + tree.error) >= bound and cost > 0:
        status = UNDECIDED
    elif writes:
        length = unpack(tree, scratch, start, goal, depth, tail, head)
        if length < 0:
            status, length = CRAMPED if length == NO_ROOM else UNDECIDED, 0
        elif length <= len(out):
            _write_cells(tree, scratch.route, length, out)
    return status, cost if status == FOUND else np.inf, length, expanded + rows, read, 1
