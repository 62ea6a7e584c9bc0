"""Many queries on a map with a hierarchy, each by the tree or by the fringe."""

from typing import Any, NamedTuple

from ..runtime.compiler import i64, kernel
from ..runtime.intrinsics import call_at
from ..search.plan import RUNNING
from ..search.route import Answers, Router, record_answer, route_by
from ..search.workspace import Workspace
from .climb import Scratch
from .tree import Tree


class TreeRouter(NamedTuple):
    """`fringe` answers a query whose ends are `near`, if it can in `probe` expansions."""

    fringe: Router
    tree: Tree
    scratch: Scratch
    address: int  # Of `route_in_tree`
    near: int
    probe: int


@kernel
def route_many_in_tree(
    router: TreeRouter, ws: Workspace, ends: Any, bound: float, answers: Answers, out: Any, at: int
) -> tuple[int, int, bool, int]:
    """As `route_many`, but its third result says that the next row needs more than this kernel can do."""
    width, writes = router.tree.width, len(answers.lengths) > 0
    for index in range(len(ends)):
        if answers.status[index] != RUNNING:
            continue
        start, goal = i64(ends[index, 0]), i64(ends[index, 1])
        outcome = (i64(RUNNING), 0.0, i64(0), i64(0), i64(0), i64(0))
        if max(abs(start % width - goal % width), abs(start // width - goal // width)) <= router.near:
            outcome = route_by(router.fringe, ws, start, goal, bound, router.probe, out[at:])
        if outcome[0] == RUNNING:
            arguments = (router.tree, ws, router.scratch, start, goal, bound, writes, out[at:])
            outcome = call_at(router.address, outcome, arguments)
        status, _, length, _, _, _ = outcome
        if status > RUNNING:
            return index, at, True, 0
        if writes and at + length > len(out):
            return index, at, False, length
        at += record_answer(answers, index, outcome)
    return len(ends), at, False, 0
