"""Finding routes and homes for the units that lack them, within a budget for each tick.

The budget counts work, not time, so a run does not depend on the machine. Its unit is one expansion by cells.
"""

import numpy as np

from ..._core.saving import Record
from ..._core.types import Integers
from ..._maps.grid.space import GridSpace
from ..._maps.grid.tables import GridSnapshot
from ..._search.calls import call
from ..._search.searcher import Searcher
from ...kernels.crowd.arrays import CROWDED, LONGEST_DRAFT, NO_JOB
from ...kernels.crowd.detours import detour
from ...kernels.crowd.gathering import assign_homes
from ...kernels.crowd.makeshifts import make_shift
from ...kernels.crowd.survey import HOMES, MAKESHIFTS, ROUTES, survey
from ...kernels.crowd.zones import Land
from ...kernels.search.landmarks import NO_LANDMARKS
from ...kernels.search.workspace import NO_MOVE
from .jobs import Jobs
from .store import UnitStore
from .tracker import EditTracker

# The default budget, and what each unit adds. The second pair is for a map that jumps: its edits take longer, and
# its planning is sooner over.
_BUDGETS, _MOST_BUDGET = ((16_000, 5), (10_000, 9)), 125_000
_ROUND = 1 << 17  # A larger budget is spent in several rounds, which bounds what one can take from the pool.
_HEADROOM = 8 * (_ROUND + 2 * LONGEST_DRAFT)
_REVIEWS, _HOMES, _MAKESHIFTS = 0.25, 0.25, 0.4  # The most of a round that each may take from the searches
_JUMP_SEARCH, _LONG_WAIT = 1000, 40  # A typical one, and ticks
_DETOURS = 8, 2  # One may take this fraction of the budget; the second if planning has left half of it.


def usual_budget(units: int, has_jumps: bool = False) -> int:
    least, each = _BUDGETS[has_jumps]
    return min(least + each * units, _MOST_BUDGET)


def _scratch_for(snapshot: GridSnapshot) -> tuple[Integers, ...]:
    pieces = len(snapshot.regions)
    return np.zeros(pieces, np.int64), np.zeros(pieces, np.int32), np.empty(pieces, np.int32)


class Planner:
    """Everything that it needs is allocated when it is made, so that no tick stalls."""

    def __init__(
        self, space: GridSpace, snapshot: GridSnapshot, store: UnitStore, budget: int | None, record: Record | None
    ) -> None:
        self.budget = budget
        self.holds_changed = record is not None
        self.is_needed = True  # False only if a survey would find nothing to do
        self._space, self._unit_store = space, store
        store.headroom = _HEADROOM
        self._tracker = EditTracker(space, snapshot)
        if record:
            self._tracker.restore(record)
        self._jobs = Jobs(space, self._tracker, record and record["search"])
        self._searcher = Searcher(space.size, snapshot)
        self._scratch = _scratch_for(snapshot)
        # Pruning takes the ground's costs for granted, so where there are tolls every legal move is tried.
        self._every_move = np.repeat(snapshot.forward.follow[NO_MOVE:], NO_MOVE + 1, axis=0)
        self._has_spare = self._is_edited = False
        self._bind(snapshot)
        self.allow_zone(max(int(store.arrays.units["within"].max(initial=0)), int(store.arrays.clock["within"][0])))
        if record and store.arrays.clock["job"][0] != NO_JOB:
            self._jobs.resume(store.arrays, record["search"])

    def allow_zone(self, within: int) -> None:
        """Make room for the cells of a zone."""
        count = min((2 * within + 1) ** 2, self._space.size) + 1
        for searcher in (self._searcher, self._jobs.searcher):
            searcher.make_room(count)

    def take_in(self, snapshot: GridSnapshot) -> None:
        """Bring `land` up to date with edits and holds."""
        self._is_edited |= (snapshot is not self._snapshot or self.holds_changed) and self._catch_up(snapshot)

    def work(self, snapshot: GridSnapshot) -> None:
        """Before a tick."""
        self.take_in(snapshot)
        is_edited, self._is_edited = self._is_edited, False
        budget = left = self._whole_budget()
        if self.is_needed:
            while budget > 0 and (left := self._work_a_round(min(budget, _ROUND), is_edited)) <= 0:
                budget, is_edited = budget - _ROUND, False
            self._jobs.end_tick(self._unit_store.arrays)
        self._has_spare = 2 * left > min(self._whole_budget(), _ROUND)

    def has_work(self) -> bool:
        """Apart from what the units show."""
        return self._tracker.has_work or not self._jobs.is_current or self._unit_store.arrays.clock["job"][0] != NO_JOB

    def find_detours(self) -> None:
        """Redraw the routes of units that are held up."""
        self._unit_store.make_room(_HEADROOM + 8 * len(self._unit_store.arrays.units))
        most = min(self._whole_budget(), _ROUND) // _DETOURS[self._has_spare] + 64
        call(detour, self._local, self._searcher.ws, self._unit_store.arrays, most)

    def record(self, snapshot: GridSnapshot) -> Record:
        search = self._jobs.record(self._unit_store.arrays)
        return {"budget": self.budget, "search": search, **self._tracker.record(snapshot)}

    def _whole_budget(self) -> int:
        return self.budget or usual_budget(len(self._unit_store.arrays.units), self._jobs.has_jumps)

    def _catch_up(self, snapshot: GridSnapshot) -> bool:
        """Take in edits and holds. True if anything has changed."""
        self.is_needed = True
        cells, has_new_links = self._tracker.catch_up(snapshot, self._unit_store.arrays, self.holds_changed)
        self._jobs.note(cells)
        self._bind(snapshot)
        self.holds_changed = False
        return len(cells) > 0 or has_new_links

    def _bind(self, snapshot: GridSnapshot) -> None:
        searcher, connections, forward = self._searcher, snapshot.connections, snapshot.forward
        searcher.fit(snapshot)
        if len(self._scratch[0]) < len(snapshot.regions):  # The map has gained its first closed step.
            self._scratch = _scratch_for(snapshot)
        self.steps = forward._replace(costs=self._tracker.costs, even_cost=0.0 if self.has_holds else forward.even_cost)
        self.land = Land(self.steps, connections.chunks, connections.exits, *self._scratch)
        tolled = self.steps._replace(even_cost=0.0, follow=self._every_move)
        # Landmarks depend on the map's history, which a saved game does not keep, and they can change a tie.
        plan = snapshot.plan("cells", landmarks=NO_LANDMARKS)._replace(
            source=tolled, heuristic=snapshot.multi_heuristic
        )
        self._local = searcher.loop(plan)
        self._floods = (
            searcher.loop(snapshot.flood(backward=True)),
            searcher.loop(snapshot.flood()._replace(source=tolled)),
        )
        self._snapshot = snapshot

    @property
    def has_holds(self) -> bool:
        return len(self._tracker.held) > 0

    def _work_a_round(self, whole: int, is_edited: bool) -> int:
        """Returns what is left of this budget."""
        self._unit_store.make_room(_HEADROOM)
        arrays, land, ws, jobs, budget = self._unit_store.arrays, self.land, self._searcher.ws, self._jobs, whole
        if self._tracker.has_work:
            share = int(_REVIEWS * whole) + 1
            budget -= share - self._tracker.review(arrays, self.steps, share)
        needs = call(survey, arrays, land, ws.ends, is_edited)
        if needs & HOMES:
            rows, share = np.flatnonzero(arrays.units["state"] == CROWDED), int(_HOMES * whole) + 1
            rows = rows[np.argsort(arrays.units["goal"][rows], kind="stable")]
            budget -= share - call(assign_homes, *self._floods, ws, arrays, land, rows, share)
        has_searches = needs & ROUTES or arrays.clock["job"][0] != NO_JOB or not jobs.is_current
        kept = int(_MAKESHIFTS * whole) + 1
        left = max(budget - kept, whole // 8 + 1)
        if has_searches:
            left = jobs.work(arrays, land, left, whole)
        budget = left + kept
        if needs & MAKESHIFTS:
            guides = not jobs.has_jumps or not jobs.is_current or arrays.clock["job"][0] != NO_JOB or self._is_slow()
            share = max(budget, kept // 2 + 1)
            budget -= share - call(make_shift, self._local, ws, arrays, land, share, whole, guides)
        if has_searches and left <= 0 < budget:
            budget = jobs.work(arrays, land, budget, whole)
        return budget

    def _is_slow(self) -> bool:
        """A search by jumps costs little more than a guide, so guides pay only where very many are waiting."""
        return len(self._unit_store.arrays.units) * _JUMP_SEARCH > _LONG_WAIT * self._whole_budget()
