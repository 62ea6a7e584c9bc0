"""Finding routes and homes for the units that lack them, within a budget for each tick.

The budget counts expansions, not time, so a run does not depend on the machine.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Floats, Nodes, one_node
from ..._maps.grid.space import GridSpace
from ..._search.lease import ReadLease
from ..._search.searcher import SearchSpec, call
from ..._search.snapshot import Snapshot
from ...kernels.crowd.arrays import CROWDED, NONE, SLACK, STUCK, WAITING
from ...kernels.crowd.detours import detour
from ...kernels.crowd.homes import assign_homes
from ...kernels.crowd.planning import NO_ROOM, PAUSED, SHARE, Queue, serve, share
from ...kernels.search.plan import RUNNING, Plan
from ...kernels.search.workspace import NO_MOVE
from .store import Rows, UnitStore, targets_of

_BUDGET = 150_000
_BUDGET_A_UNIT = 40
_JUMP_WEIGHT = 6  # An expansion that jumps takes about as long as this many that step.
_LONGEST_DETOUR = 2048
_DISTRICT = 32  # Goals in one square of this side may share a flood,
_LONG_WAIT = 12  # if searching for each unit would take this many ticks.
_MIXED = 0.1  # Strangers for each member, above which a group counts as mixed.


class Job(NamedTuple):
    """A search that is paused between ticks. One with no start is a flood."""

    start: int
    target: int
    expanded: int


def _followers(keys: NDArray[Any]) -> Rows:
    """For each item, how many equal ones come straight after it."""
    lasts = np.flatnonzero(np.append(keys[1:] != keys[:-1], True))
    return np.repeat(lasts, np.diff(lasts, prepend=-1)) - np.arange(len(keys))


class Planner:
    def __init__(self, space: GridSpace, lease: ReadLease, store: UnitStore) -> None:
        self._space, self._lease, self._unit_store = space, lease, store
        lease.searcher(1)  # One workspace for routes and one for homes and detours, made now so that no tick stalls.
        self.job: Job | None = None
        self._job_version: int | None = None  # Of the map on which the workspace holds the job.
        self._tolled: tuple[Any, Any] = (None, None)  # A snapshot, and the plan for detours on it.
        self._detour_path = np.empty((_LONGEST_DETOUR, 2), np.int32)

    def work(self, snapshot: Snapshot) -> None:
        """Spend one tick's budget."""
        budget = whole = _BUDGET + _BUDGET_A_UNIT * len(self._unit_store.arrays.units)
        self._rule_out(snapshot)
        self._assign_homes(snapshot, whole)
        self._refill_goals(snapshot)
        is_ready = True
        while is_ready and budget > 0:
            if self.job and self.job.start == NONE:
                budget = self._flood(snapshot, self.job, budget)
                is_ready = self.job is None
            else:
                budget = self._search(snapshot, budget, whole)
                is_ready = self.job is not None and self.job.start == NONE
        self._unit_store.arrays.clock["pinned"] = self.job.start if self.job else NONE

    def find_detours(self, snapshot: Snapshot, costs: Floats) -> None:
        """Redraw the routes of units that are held up. `costs` is a copy of the map's, on which to add tolls."""
        if self._tolled[0] is not snapshot:
            # Pruning takes the ground's costs for granted, so every legal move is tried.
            moves = np.repeat(snapshot.forward.follow[NO_MOVE:], NO_MOVE + 1, axis=0)
            source = snapshot.forward._replace(costs=costs, even_cost=0.0, follow=moves)
            plan = snapshot.plan("cells", landmarks=False)._replace(source=source, heuristic=snapshot.multi_heuristic)
            self._tolled = snapshot, self._lease.searcher(1).router(plan)
        router, ws = self._tolled[1], self._lease.searcher(1).ws
        while True:
            if not (wanted := call(detour, router, ws, self._unit_store.arrays, snapshot.forward, self._detour_path)):
                return
            self._unit_store.make_room(wanted)

    def _rows_in(self, state: int) -> Rows:
        return np.flatnonzero(self._unit_store.arrays.units["state"] == state)

    def _is_cut_off(self, snapshot: Snapshot, rows: Rows, targets: Nodes) -> NDArray[np.bool_]:
        """Has each of these units no way to its target? The regions tell without a search."""
        cells = self._unit_store.arrays.units["cell"][rows]
        here, there = snapshot.regions[cells], snapshot.regions[targets]
        is_cut_off = (here != there) | (here == 0)
        if not snapshot.sealed:
            doubtful = np.flatnonzero(is_cut_off & (here != 0))
            for label, first in zip(*np.unique(here[doubtful], return_index=True), strict=True):
                alike = doubtful[here[doubtful] == label]
                is_cut_off[alike] = ~np.isin(there[alike], snapshot.regions_from(cells[doubtful[first]]))
        return is_cut_off

    def _rule_out(self, snapshot: Snapshot) -> None:
        """A unit that is cut off from its home tries for its goal again. One with no orders stays where it is."""
        units = self._unit_store.arrays.units
        rows = np.flatnonzero((units["state"] == WAITING) | (units["state"] == CROWDED))
        rows = rows[self._is_cut_off(snapshot, rows, targets_of(units, rows))]
        if len(rows):
            self._unit_store.evict(rows)
            idle = rows[units["ordered"][rows] == 0]
            units["goal"][idle] = units["cell"][idle]
            units["state"][rows[self._is_cut_off(snapshot, rows, units["goal"][rows])]] = STUCK

    def _assign_homes(self, snapshot: Snapshot, budget: int) -> None:
        arrays, rows = self._unit_store.arrays, self._rows_in(CROWDED)
        if len(rows):
            rows = rows[np.argsort(arrays.units["goal"][rows], kind="stable")].astype(np.int32)
            call(assign_homes, snapshot.flood(backward=True), self._lease.searcher(1).ws, arrays, rows, budget)

    def _refill_goals(self, snapshot: Snapshot) -> None:
        """Give each goal that has been left empty to a unit of the group around it."""
        units, owners = self._unit_store.arrays.units, self._unit_store.arrays.reservations["owner"]
        rows = np.flatnonzero(units["home"] != NONE)
        rows = rows[owners[units["goal"][rows]] == NONE]
        if len(rows):
            rows = rows[~self._is_cut_off(snapshot, rows, units["goal"][rows])]
        if len(rows):
            rows = rows[np.argsort(units["goal"][rows], kind="stable")]
            goals, firsts = np.unique(units["goal"][rows], return_index=True)
            groups = zip(goals.tolist(), np.split(rows, firsts[1:]), strict=True)
            self._unit_store.promote(np.array([self._successor(goal, group) for goal, group in groups]))

    def _successor(self, goal: int, group: Rows) -> int:
        """The outermost of a group. Mates that meet trade homes, so those between each move up, and leave no hole.

        Where groups are mixed it would have to shove through strangers, so the nearest is taken.
        """
        arrays, (x, y) = self._unit_store.arrays, self._space.cell(goal)
        gaps = self._space.gaps(goal, arrays.units["home"][group])
        radius, owners = math.ceil(gaps.max()), arrays.reservations["owner"].reshape(self._space.shape)
        near = owners[max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1]
        strangers = np.count_nonzero(arrays.units["goal"][near[near != NONE]] != goal)
        return int(group[gaps.argmin() if strangers > _MIXED * len(group) else gaps.argmax()])

    def _districts(self, rows: Rows) -> NDArray[Any]:
        """A number that is equal for units that may share a flood."""
        units, width = self._unit_store.arrays.units, self._space.width
        targets = targets_of(units, rows)
        y, x = np.divmod(targets, width)
        return np.where(units["shared"][rows], -1 - targets, y // _DISTRICT * width + x // _DISTRICT)

    def _waiting_order(self, budget: int) -> tuple[Rows, Floats]:
        """The waiting units, longest first, and for each the effort that would make a flood the better way."""
        units, rows = self._unit_store.arrays.units, self._rows_in(WAITING)
        targets, districts = targets_of(units, rows), self._districts(rows)
        order = np.lexsort((targets, districts, units["asked"][rows]))
        with np.errstate(divide="ignore"):
            same_goal = self._space.size / _followers(targets[order])
            same_district = self._space.size / _followers(districts[order])
        long_wait = _LONG_WAIT * budget / max(len(rows), 1)
        return rows[order], np.minimum(same_goal, np.maximum(same_district, long_wait))[: len(rows)]

    def _resume(self, snapshot: Snapshot, plan: Plan, rows: Rows) -> Rows:
        """The place in `rows` of the unit whose search is paused, if it still wants it; the search is made ready."""
        job, self.job, units = self.job, None, self._unit_store.arrays.units
        if job is None:
            return rows[:0]
        places = np.flatnonzero((units["cell"][rows] == job.start) & (targets_of(units, rows) == job.target))
        if len(places):
            self._catch_up(snapshot, SearchSpec(plan, one_node(job.start), one_node(job.target)), job)
        return places

    def _catch_up(self, snapshot: Snapshot, spec: SearchSpec, job: Job) -> None:
        """After an edit or a restore, do again what had been done, so that no run of edits can starve a search."""
        if self._job_version != snapshot.version:
            self._lease.searcher().begin(spec, job.expanded)
        self._job_version = None

    def _pause(self, snapshot: Snapshot, start: int, target: int) -> None:
        self.job = Job(start, target, int(self._lease.searcher().ws.run["expanded"][0]))
        self._job_version = snapshot.version

    def _search(self, snapshot: Snapshot, budget: int, whole: int) -> int:
        """Search for one unit after another, until the budget is spent or a flood would be better."""
        # Landmarks depend on the map's history, which a saved game does not keep, and they can change a tie.
        plan, searcher = snapshot.plan("auto", landmarks=False), self._lease.searcher()
        rows, worth = self._waiting_order(whole)
        paused = self._resume(snapshot, plan, rows)
        if resumes := len(paused) > 0:
            order = np.append(paused, np.delete(np.arange(len(rows)), paused))
            rows, worth = rows[order], worth[order]
        weight = _JUMP_WEIGHT if plan.source is snapshot.jumps else 1
        while True:
            queue, arrays = Queue(rows.astype(np.int32), worth, weight), self._unit_store.arrays
            arguments = (searcher.ws, arrays, snapshot.forward, queue, budget, resumes, searcher.out)
            outcome, served, budget, wanted = call(serve, searcher.router(plan), *arguments)
            if outcome != NO_ROOM:
                break
            self._unit_store.make_room(wanted + SLACK)
            searcher.advance(plan, 0)  # This makes `out` long enough.
            rows, worth, resumes = rows[served:], worth[served:], True
        if outcome == PAUSED:
            self._pause(snapshot, int(arrays.units["cell"][rows[served]]), int(targets_of(arrays.units, rows)[served]))
        elif outcome == SHARE:
            self.job, self._job_version = Job(NONE, int(targets_of(arrays.units, rows)[served - 1]), 0), None
        return budget

    def _flood(self, snapshot: Snapshot, job: Job, budget: int) -> int:
        """Go on with a flood toward one goal. Once it is over, it serves every unit that is going there or nearby."""
        if not snapshot.regions[job.target]:
            self.job = None
            return budget
        plan, searcher = snapshot.flood(backward=True), self._lease.searcher()
        self._catch_up(snapshot, SearchSpec(plan, one_node(job.target)), job)
        before = int(searcher.ws.run["expanded"][0])
        outcome = searcher.advance(plan, budget)
        if outcome.status == RUNNING:
            self._pause(snapshot, NONE, job.target)
            return 0
        self.job = None
        return budget - (outcome.expanded - before) - self._share(snapshot, job.target)

    def _share(self, snapshot: Snapshot, hub: int) -> int:
        rows, width = self._rows_in(WAITING), self._space.width
        targets = targets_of(self._unit_store.arrays.units, rows)
        is_near = self._districts(rows) == hub // width // _DISTRICT * width + hub % width // _DISTRICT
        rows = rows[(targets == hub) | (is_near & (snapshot.regions[targets] == snapshot.regions[hub]))].astype(
            np.int32
        )
        total = 0
        while len(rows):
            served, effort, wanted = share(
                self._lease.searcher().ws, self._unit_store.arrays, snapshot.forward, rows, hub
            )
            self._unit_store.make_room(wanted + SLACK)
            rows, total = rows[served:], total + effort
        return total
