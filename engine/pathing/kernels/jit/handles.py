"""Calling a router from a user's compiled function, for as long as its snapshot is current."""

from typing import Any, NamedTuple, NoReturn

import numpy as np

from ..routing.arrays import BARE, DIRECT, ENDLESS
from ..routing.batch import Solver, solve_by
from ..runtime.compiler import exported, kernel
from ..runtime.intrinsics import address_of_data
from ..search.plan import RUNNING
from .sharing import lock, unlock

# The words of a handle: its lock, whether it is out of date, their own address, and those of a `Solver`
LOCK, IS_STALE, HOME, CODE, ROUTER = WORDS = range(5)
STALE, COPIED = -1, -2  # In place of a count


class Handle(NamedTuple):
    """A grid with all its tables, for `jit.route`."""

    height: int
    width: int
    words: Any  # int64. Its base keeps alive all that the addresses point at.
    rows: Any  # int32 (x, y) for each node: room for any path

    def __reduce__(self) -> NoReturn:
        raise TypeError("a handle cannot be saved or copied; call finder.handle() again")


@exported
def route_by_handle(handle: Handle, start: int, goal: int, cells: Any) -> tuple[float, int]:
    words, cost, count = handle.words, np.inf, STALE
    if address_of_data(words) != words[HOME]:  # Numba copies a global into the code that uses it.
        return cost, COPIED
    lock(words)
    if not words[IS_STALE]:
        solver = Solver(words[CODE], words[ROUTER])
        status, cost, count, _, _, _ = solve_by(solver, BARE, start, goal, np.inf, ENDLESS, cost > 0, handle.rows)
        if status > RUNNING:  # The tree wants more scratch, which only Python could give it.
            _, cost, count, _, _, _ = solve_by(solver, DIRECT, start, goal, np.inf, ENDLESS, status > 0, handle.rows)
        for row in range(min(count, len(cells))):
            cells[row, 0], cells[row, 1] = handle.rows[row, 0], handle.rows[row, 1]
    unlock(words)
    return cost, count


@kernel
def withdraw(words: Any) -> None:
    """Make a handle stale: wait for the query under way, and refuse all later ones."""
    lock(words)
    words[IS_STALE] = True
    unlock(words)
