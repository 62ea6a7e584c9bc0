"""A long queued search of nodes that keeps its progress through edits.

After an edit, it expands again the cells beside the edit, and it checks its path on delivery. A jump search cannot tell
which cells it passed over, so it starts again once, by cells.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._core.types import NOWHERE
from .._maps.space import SearchSpace
from .._search.router import Router
from .._search.snapshot import Snapshot
from .backend import Backend
from .options import Request
from .serving import ATTEMPTS, Restarting


def _last_search(router: Router) -> tuple[object, ...] | None:
    """A key that tells apart the searches by cells of one request. It is None if the router is in any other stage."""
    return (int(router.state["method"]), np.sort(router.goals).tobytes()) if router.is_in_last_search else None


def _rates_of(heuristic: tuple[Any, ...]) -> Iterator[float]:
    """The floats in a heuristic and in the tuples that it holds, whatever they are called."""
    for field in heuristic:
        if isinstance(field, float):
            yield field
        elif isinstance(field, tuple):
            yield from _rates_of(field)


def _heuristic_inputs(snapshot: Snapshot) -> tuple[object, ...]:
    """The values that a search's progress depends on, apart from its landmarks and the cells that it has reached."""
    heuristic = snapshot.multi_heuristic
    return snapshot.step, *_rates_of(heuristic), getattr(heuristic, "portals", NOWHERE).tobytes()


class Resumable(Restarting):
    """A request that keeps its progress through edits.

    If an edit is beside cells that it has reached, those are expanded again, which takes in every move that became
    cheaper. Moves that became dearer can only leave its costs too low. So its result is the cheapest if it still costs
    what the search believes, and only otherwise does it start again.
    """

    _backend: Any  # Its `solver` can be asked for a direct one.

    def __init__(self, backend: Backend, space: SearchSpace, searcher: Router, request: Request) -> None:
        super().__init__(backend, searcher, request)
        self._space, self._may_be_stale, self._lacks_shortcuts = space, False, False
        self._inputs: object = None  # What `_heuristic_inputs` gave at the first pause
        # It may switch from a search by cells back to the shortcuts only once, or it might never finish either way.
        self._may_retry_shortcuts = True

    def advance(self, snapshot: Snapshot, budget: int) -> int:
        if (
            self._lacks_shortcuts
            and snapshot.has_shortcuts
            and (self._may_retry_shortcuts or not self._solver.is_direct)
        ):
            self._may_retry_shortcuts &= not self._solver.is_direct
            self._restart(snapshot)
        used = super().advance(snapshot, budget)
        if self._may_be_stale and self.path and self._solver.cost_now(self.path) > self.path.cost * (1 + 1e-11):
            self._start_over(snapshot)
        if self.path is None and self._inputs is None:
            self._inputs = _heuristic_inputs(snapshot)
        return used

    def _restart(self, snapshot: Snapshot, *, direct: bool = False) -> None:
        self._solver = self._backend.solver(snapshot, self.searcher, self._request, direct=direct)
        self._inputs, self._may_be_stale, self._lacks_shortcuts = None, False, not snapshot.has_shortcuts

    def _start_over(self, snapshot: Snapshot) -> None:
        self.path, self.is_disturbed, self.restarts = None, True, self.restarts + 1
        self._restart(snapshot, direct=True)
        self._solver.advance(0)

    def _catch_up(self, snapshot: Snapshot) -> None:
        router, old = self.searcher, self._solver
        has_same_landmarks = old.binding.landmarks is snapshot.landmarks
        if snapshot.version == old.snapshot.version and has_same_landmarks:
            old.snapshot = snapshot  # Nothing has changed, so the old snapshot's tables are the new one's.
            return
        if not old.is_direct and self._replay(snapshot):
            return
        old_search, is_begun = _last_search(router), router.state["is_begun"]
        solver = self._solver = self._backend.solver(snapshot, router, self._request, direct=True)
        old_inputs, self._inputs = self._inputs, _heuristic_inputs(snapshot)
        solver.advance(0)
        if solver.path is not None or (old_search and not is_begun):
            return
        # A jump search cannot tell what it has passed over, so it turns to cells.
        is_same = old_search == _last_search(router)
        if (is_touched := self._space.reopen_edited(router, old.snapshot.version) if is_same else None) is None:
            self._start_over(snapshot)
            return
        self._may_be_stale |= is_touched
        self.is_disturbed |= is_touched
        router.carry_on(solver.binding, retargets=is_touched or self._inputs != old_inputs or not has_same_landmarks)


class MustFinish(Resumable):
    """An `allow_stale` request on a map with no mirror. After too many fresh starts, it runs with no pause."""

    def _start_over(self, snapshot: Snapshot) -> None:
        super()._start_over(snapshot)
        if self.restarts >= ATTEMPTS:
            self._solver.run()
