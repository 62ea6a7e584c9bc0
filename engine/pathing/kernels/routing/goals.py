"""A query's goals: which are worth a search, and in which order."""

from ..runtime.compiler import i64, inline, ix, subroutine
from ..search.plan import GOAL_BLOCKED, NO_PATH, RUNNING, START_BLOCKED
from ..search.sources import beside
from ..search.workspace import GOAL, add_flags, flags_of, is_blocked, next_overlay
from .arrays import LISTED_GOALS, NEEDS_REGIONS, Router
from .stages import STOPS, WALLS, lay_overlay, screen_goal


@inline
def _add_goal(router: Router, node: int, count: int) -> int:
    if flags_of(router.ws, node):
        return count
    add_flags(router.ws, node, GOAL)
    router.query.goals[ix(count)] = node
    return count + 1


@inline
def _list_zone(router: Router, within: int) -> tuple[int, int]:
    """List each node that is at most so many steps from a goal on an empty map, nearest first.

    Returns where those begin that are just so many steps off, and where they end.
    """
    query, goals, rim, count = router.query.state[0], router.query.goals, 0, 0
    next_overlay(router.ws)
    for index in range(query.targets if query.goal == LISTED_GOALS else 1):
        goal = (
            router.query.option_nodes[ix(query.walls + query.stops + index)]
            if query.goal == LISTED_GOALS
            else query.goal
        )
        count = _add_goal(router, goal, count)
    while within > 0 and rim < count:
        inner, rim, within = goals[rim:count], count, within - 1
        for node in inner:
            which, other = 0, -1
            while other != -2:
                which, other = which + 1, beside(router.backward, node, which)
                if other >= 0:
                    count = _add_goal(router, other, count)
    query.spent += count >> 1
    if flags_of(router.ws, query.start):
        goals[0] = query.start
        return 0, 1
    return rim, count


@subroutine
def screen_goals(router: Router) -> int:
    """Keep the goals that are worth a search. Returns RUNNING, why there is none, or NEEDS_REGIONS."""
    query, goals = router.query.state[0], router.query.goals
    query.goals = query.laid = 0
    if router.pieces[ix(query.start)] == 0:
        return START_BLOCKED
    goals[0], rim, count = query.goal, 0, 1
    if query.within or query.goal == LISTED_GOALS:
        rim, count = _list_zone(router, query.within)
    lay_overlay(router, WALLS | STOPS)
    status, kept = GOAL_BLOCKED if count else NO_PATH, 0
    for index in range(count):
        verdict = GOAL_BLOCKED if is_blocked(router.ws, goals[index]) else screen_goal(router, goals[index])
        if verdict == NEEDS_REGIONS:
            return verdict
        status, goals[ix(kept)] = status if verdict == GOAL_BLOCKED else NO_PATH, goals[index]
        kept += verdict == RUNNING and (index >= rim or not router.has_only_steps)  # Steps enter a zone at its rim.
    query.goals = kept
    return RUNNING if kept else status


@subroutine
def _sift(router: Router, at: int, count: int) -> None:
    goals, lower_bounds = router.query.goals, router.query.lower_bounds
    goal, lower = goals[ix(at)], lower_bounds[ix(at)]
    while 2 * at + 1 < count:
        child = 2 * at + 1
        child += child + 1 < count and lower_bounds[ix(child + 1)] < lower_bounds[ix(child)]
        if lower_bounds[ix(child)] >= lower:
            break
        goals[ix(at)], lower_bounds[ix(at)], at = goals[ix(child)], lower_bounds[ix(child)], child
    goals[ix(at)], lower_bounds[ix(at)] = goal, lower


@inline
def rank_goals(router: Router) -> None:
    """Make a binary heap of the goals, by their lower bounds."""
    query = router.query.state[0]
    query.waiting = query.goals
    for at in range(query.goals // 2 - 1, -1, -1):
        _sift(router, at, query.goals)


@inline
def take_goals(router: Router, most: int, limit: float) -> None:
    """Move the likeliest goals that may cost less than `limit` to just behind the heap, the best last."""
    query, goals, lower_bounds = router.query.state[0], router.query.goals, router.query.lower_bounds
    query.last = query.waiting
    while query.waiting > max(query.last - most, 0) and lower_bounds[0] < limit:
        query.waiting -= 1
        end = ix(query.waiting)
        goals[0], goals[end], lower_bounds[0], lower_bounds[end] = (
            goals[end],
            goals[0],
            lower_bounds[end],
            lower_bounds[0],
        )
        _sift(router, i64(0), query.waiting)
    query.first = query.waiting
