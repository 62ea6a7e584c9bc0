"""The cheapest route from any of some nodes to any of some others, by way of the tree.

A route's highest node lies in the separator of a common ancestor of its ends, so the two sides meet at each of those.
Where the ways up from two origins of one side join, that side goes on with the lesser of their weights.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..runtime.intrinsics import prefetch
from ..runtime.vectors import WIDTH, as_item, least, lesser, load
from ..search.plan import CLEARLY_LESS, FOUND, NO_PATH, RUNNING, TOO_FAR
from ..search.workspace import Workspace
from .climb import (
    NOT_REACHED,
    Scratch,
    begin_side,
    best_member,
    choose_rows,
    extend,
    level_of,
    reached_at,
    reserve,
    rise,
    search_leaf,
    spare_at,
)
from .tree import Tree, is_leaf, place_in_child, upward_at, weight_of
from .unpack import NO_ROOM, unpack

# In place of a status:
UNDECIDED = RUNNING + 1  # The tree cannot tell, so the fringe must.
NEEDS_SCRATCH = RUNNING + 2  # The scratch is too small.

# Nanoseconds on a desktop processor; only their ratios matter.
TREE_CALL, TREE_EXPANSION, TREE_WEIGHT, TREE_CELL, STEP_EXPANSION = 4000, 30, 0.3, 28, 40


@inline
def tree_expansions(expanded: int, visited: int, length: int) -> int:
    """The number of expansions that a query of the tree is charged in a budget."""
    return i64((TREE_CALL + TREE_EXPANSION * expanded + TREE_WEIGHT * visited + TREE_CELL * length) / STEP_EXPANSION)


@inline
def _level_at(scratch: Scratch, visit: int, side: int) -> Any:
    return scratch.visit_levels[ix(2 * visit + side)]


@inline
def _new_visit(scratch: Scratch, index: int, parent: int, branch: int) -> None:
    visit = scratch.visits[ix(index)]
    visit.parent = parent
    for side in range(2):
        visit.children[side], visit.origins[side], visit.counts[side] = -1, -1, 0
        _level_at(scratch, index, side).branch, _level_at(scratch, index, side).stop = branch, NOT_REACHED


@inline
def _plan_visits(tree: Tree, ws: Workspace, scratch: Scratch) -> int:
    """List the branches at and above the origins, the starts' last. Returns their number, or 0 if they do not fit."""
    starts, goals, count, room = ws.run[0].starts, ws.run[0].goals, 1, 0
    if starts + goals > len(scratch.next_origin):
        return 0
    _new_visit(scratch, 0, -1, 0)
    for turn in range(starts + goals):
        side, origin = (1, starts + turn) if turn < goals else (0, turn - goals)
        branch, at = i64(tree.home[ix(ws.ends[ix(origin)])]), 0
        deepest, leaf = i64(tree.branches[ix(branch)].depth), tree.branches[ix(branch)]
        for at_line in range(0, leaf.k + leaf.b, WIDTH):
            prefetch(tree.lists, leaf.lists + at_line)
        for depth in range(deepest, -1, -1):
            level_of(scratch, 0, depth).branch, branch = branch, i64(tree.branches[ix(branch)].parent)
        for depth in range(deepest + 1):
            visit, branch = scratch.visits[ix(at)], i64(level_of(scratch, 0, depth).branch)
            if visit.counts[ix(side)] == 0:
                room = reserve(tree, scratch, _level_at(scratch, at, side), branch, room)
            if room < 0 or count == len(scratch.visits):
                return 0
            visit.counts[ix(side)] += 1
            if depth == deepest:
                scratch.next_origin[ix(origin)], visit.origins[ix(side)] = visit.origins[ix(side)], origin
                break
            below = level_of(scratch, 0, depth + 1).branch
            which = ix(tree.branches[ix(branch)].children[1] == below)
            if visit.children[which] < 0:
                _new_visit(scratch, count, at, below)
                visit.children[which], count = count, count + 1
            at = i64(visit.children[which])
    return count


@inline
def _least_weight(tree: Tree, scratch: Scratch, level: Any) -> Any:
    branch, lowest = tree.branches[ix(level.branch)], load(scratch.g, level.g)
    for offset in range(WIDTH, branch.k + branch.b, WIDTH):
        lowest = lesser(load(scratch.g, level.g + offset), lowest)
    return least(lowest)


@inline
def _drop_rows(scratch: Scratch, level: Any, limit: Any) -> None:
    stop = i64(level.first)
    for member in scratch.kept[level.first : level.stop]:
        scratch.kept[ix(stop)] = member
        stop += scratch.g[ix(level.g + member)] < limit
    level.stop = stop


@inline
def _is_worth_a_start(tree: Tree, ws: Workspace, scratch: Scratch, origin: int, lower_bounds: Any, best: Any) -> bool:
    """May a route to any of a list of origins weigh less than `best`?"""
    while origin >= ws.run[0].starts and len(lower_bounds):
        if lower_bounds[ix(origin - ws.run[0].starts)] * tree.scale * (1 - tree.error) < best:
            return True
        origin = i64(scratch.next_origin[ix(origin)])
    return origin >= 0


@inline
def _meet(tree: Tree, ws: Workspace, scratch: Scratch, count: int, offsets: Any, lower_bounds: Any, best: Any) -> Any:
    """Go through the visits, children first, looking for a route that weighs less than `best`.

    Returns its weight; the visit at which the sides meet (-1 if they do not), and their two vertices there; and the
    nodes and rows expanded, and the weights read.
    """
    run, g, met_at, tail, head, expanded, read = ws.run[0], scratch.g, -1, 0, 0, 0, 0
    for index in range(count - 1, -1, -1):
        visit, ahead, behind = scratch.visits[ix(index)], _level_at(scratch, index, 0), _level_at(scratch, index, 1)
        for side in range(2):
            origin = i64(visit.origins[side])
            if _is_worth_a_start(tree, ws, scratch, origin, lower_bounds, best):
                expanded += begin_side(tree, ws, scratch, side, _level_at(scratch, index, side), origin, offsets)
        # What a side has yet to add to the other's weights. It is known only once all of its origins are beneath.
        rest_ahead = rest_behind = as_item(g, 0)
        have_met, meeting = ahead.stop != NOT_REACHED and behind.stop != NOT_REACHED, -1
        k = i64(tree.branches[ix(ahead.branch)].k) if have_met else 0
        if have_met:
            least_ahead, least_behind = _least_weight(tree, scratch, ahead), _least_weight(tree, scratch, behind)
            rest_ahead = as_item(g, least_behind if visit.counts[1] == run.goals else 0)
            rest_behind = as_item(g, least_ahead if visit.counts[0] == run.starts else 0)
            if visit.counts[0] + visit.counts[1] == run.starts + run.goals and least_ahead + least_behind >= best:
                break
        for member in range(k):  # Crossing the separator without going along it gives a bound that spares rows.
            weight = g[ix(ahead.g + member)] + g[ix(behind.g + member)]
            best, meeting = (weight, member) if weight < best else (best, meeting)
        if ahead.stop != NOT_REACHED:
            choose_rows(tree, scratch, 0, ahead, best - rest_ahead)
            expanded += ahead.stop - ahead.first
        if have_met:
            read += extend(tree, scratch, 0, ahead, 0, k)
            for member in range(k):
                weight = g[ix(spare_at(scratch) + member)] + g[ix(behind.g + member)]
                best, meeting = (weight, member) if weight < best else (best, meeting)
            if meeting >= 0:
                met_at, tail, head = index, best_member(tree, scratch, 0, ahead, meeting)[0], meeting
            _drop_rows(scratch, ahead, best - rest_ahead)
        if index and behind.stop != NOT_REACHED:
            choose_rows(tree, scratch, 1, behind, best - rest_behind)
            expanded += behind.stop - behind.first
        for side in range(2 if index else 0):
            if _level_at(scratch, index, side).stop != NOT_REACHED:
                read += rise(
                    tree, scratch, side, _level_at(scratch, index, side), _level_at(scratch, visit.parent, side)
                )
    return best, met_at, tail, head, expanded, read


@inline
def _child_behind(tree: Tree, scratch: Scratch, side: int, index: int, vertex: int) -> tuple[int, int]:
    """The visit from which a side rose to a vertex of this one, and the vertex there; or -1 if it is an origin."""
    level = _level_at(scratch, index, side)
    branch = tree.branches[ix(level.branch)]
    for which in range(2):
        child = i64(scratch.visits[ix(index)].children[which])
        if child < 0 or _level_at(scratch, child, side).stop == NOT_REACHED:
            continue
        below, place = tree.branches[ix(branch.children[which])], place_in_child(tree.lists, branch, which, vertex)
        if place < below.b and tree.lists[ix(upward_at(branch, which) + place)] == vertex:
            member, weight = best_member(tree, scratch, side, _level_at(scratch, child, side), below.k + place)
            if weight <= scratch.g[ix(level.g + vertex)]:
                return child, member
    return -1, vertex


@subroutine
def _origin_of(tree: Tree, ws: Workspace, scratch: Scratch, side: int, index: int, vertex: int, offsets: Any) -> int:
    """The node from which a side came to a vertex of a visit. `scratch.levels` and `reached` are left to that route."""
    child, is_alone = index, scratch.visits[0].counts[ix(side)] == 1
    while child >= 0:
        index, at_visit = child, _level_at(scratch, child, side)
        level = level_of(scratch, side, tree.branches[ix(at_visit.branch)].depth)
        level.branch, level.g, level.first, level.stop = at_visit.branch, at_visit.g, at_visit.first, at_visit.stop
        if is_alone:
            left, right = scratch.visits[ix(index)].children[0], scratch.visits[ix(index)].children[1]
            child = left if left >= 0 and scratch.visits[ix(left)].counts[ix(side)] else right
            child = child if scratch.visits[ix(index)].origins[ix(side)] < 0 else -1
        else:
            child, vertex = _child_behind(tree, scratch, side, index, vertex)
    if is_alone:
        return i64(ws.ends[ix(side * ws.run[0].starts)])
    visit, home = scratch.visits[ix(index)], i64(_level_at(scratch, index, side).branch)
    if is_leaf(tree.branches[ix(home)]):
        if visit.counts[ix(side)] < scratch.visits[0].counts[ix(side)]:  # Another leaf may have been searched since.
            search_leaf(tree, ws, scratch, side, home, visit.origins[ix(side)], offsets)
        reached = scratch.reached[reached_at(scratch, side) :]
        while reached[ix(vertex)].parent != vertex:
            vertex = i64(reached[ix(vertex)].parent)
    return i64(tree.lists[ix(tree.branches[ix(home)].lists + vertex)])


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
    tree: Tree,
    ws: Workspace,
    scratch: Scratch,
    offsets: Any,
    lower_bounds: Any,
    bound: float,
    best_cost: float,
    writes: bool,
    out: Any,
) -> tuple[Any, ...]:
    """Find the cheapest route between the open ends in the workspace by the tree, with no budget.

    The result is as for `route`, and the path is in `out` if it `writes`. `expanded` counts nodes of leaves and rows,
    `visited` counts the weights read, and `iterations` is 1.

    `offsets` has a cost to start with for each end, and `lower_bounds` a bound on the cost to each goal. Either may be
    empty. A route that does not beat `best_cost`, the cost of an earlier route, is TOO_FAR.
    """
    count = _plan_visits(tree, ws, scratch)
    if count == 0:
        return NEEDS_SCRATCH, np.inf, 0, 0, 0, 0
    limit = as_item(tree.weights, min(bound * (1 + tree.error) * tree.scale + (tree.far < np.inf), tree.far))
    limit = min(limit, weight_of(tree, best_cost * CLEARLY_LESS))
    weight, visit, tail, head, expanded, read = _meet(tree, ws, scratch, count, offsets, lower_bounds, limit)
    status, cost, length = FOUND, weight / tree.scale, 0
    if visit < 0:
        status = TOO_FAR if limit < tree.far else UNDECIDED if tree.far < np.inf else NO_PATH
    elif cost * (1 + tree.error) >= bound and cost > 0:
        status = UNDECIDED
    elif writes:
        start, goal = (
            _origin_of(tree, ws, scratch, 0, visit, tail, offsets),
            _origin_of(tree, ws, scratch, 1, visit, head, offsets),
        )
        length = unpack(
            tree, scratch, start, goal, tree.branches[ix(_level_at(scratch, visit, 0).branch)].depth, tail, head
        )
        if length < 0:
            status, length = NEEDS_SCRATCH if length == NO_ROOM else UNDECIDED, 0
        elif length <= len(out):
            _write_cells(tree, scratch.route, length, out)
    return status, cost if status == FOUND else np.inf, length, expanded, read, 1
