"""Refusing a search for its ends alone."""

from typing import Any

from ..runtime.compiler import inline, ix, kernel
from .ordered import holds
from .plan import GOAL_BLOCKED, NO_PATH, RUNNING, START_BLOCKED


@inline
def screen(pieces: Any, regions: Any, start: int, goals: Any, reachable: Any, kept: Any) -> tuple[int, int]:
    """Copy to `kept` the goals that are worth a search. Returns RUNNING or why there is none, and their number.

    `reachable` has the regions that the start leads to, or is empty if it may lead to any. It is sorted.
    """
    if pieces[ix(start)] == 0:
        return START_BLOCKED, 0
    count, status = 0, GOAL_BLOCKED if len(goals) else NO_PATH
    for goal in goals:
        if pieces[ix(goal)]:
            kept[count], status = goal, NO_PATH
            count += len(reachable) == 0 or holds(reachable, regions[ix(pieces[ix(goal)])])
    return RUNNING if count else status, count


@kernel
def screen_ends(pieces: Any, regions: Any, start: int, goals: Any, reachable: Any, kept: Any) -> tuple[int, int]:
    return screen(pieces, regions, start, goals, reachable, kept)
