"""Many queries in one call, on any kind of map."""

from typing import Any, NamedTuple

from ..runtime.compiler import i64, inline, kernel
from ..runtime.intrinsics import call_at
from ..search.plan import FOUND, RUNNING, START_BLOCKED
from ..search.route import RESUME, Answers, record_answer
from .arrays import WITH_OPTIONS


class Solver(NamedTuple):
    """The addresses of `solve`, as compiled for a router, and of that router."""

    code: int
    router: int


@inline
def solve_by(solver: Solver, mode: int, start: int, goal: int, bound: float, budget: int, writes: Any, out: Any) -> Any:
    """Call `solve` from another kernel, by its address. `out` is a contiguous array."""
    like = (i64(0), 0.0, i64(0), i64(0), i64(0), i64(0))
    return call_at(solver.code, like, (solver.router, mode, start, goal, bound, budget, writes, out))


@kernel
def solve_many(
    solver: Solver,
    state: Any,
    ends: Any,
    bound: float,
    answers: Answers,
    stops_at_failure: bool,
    budget: int,
    resumes: bool,
    out: Any,
    at: int,
) -> tuple[int, int, int, int]:
    """Answer (start, goal) rows under the options that have been set, and write their paths from `out[at]` on.

    `state` is the router's QUERY. Returns the number of rows finished and the rows of `out` in use. If the next row's
    query is unfinished or has failed, these are followed by the status and the length that `solve` gave for it.
    """
    for index in range(len(ends)):
        is_resumed = resumes and index == 0
        before, start, goal = state[0].spent if is_resumed else 0, ends[index, 0], ends[index, 1]
        writes = len(answers.lengths) > 0
        outcome = solve_by(solver, RESUME if is_resumed else WITH_OPTIONS, start, goal, bound, budget, writes, out[at:])
        status = outcome[0]
        if status >= RUNNING or (stops_at_failure and status != FOUND and status != START_BLOCKED):
            return index, at, status, outcome[2]
        budget -= state[0].spent - before
        at += record_answer(answers, index, outcome)
    return len(ends), at, FOUND, 0
