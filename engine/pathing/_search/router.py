"""The Python side of the router: it links kernels and finds memory when `solve` asks for them."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.types import NO_COSTS, NOWHERE, Floats, Mask, Nodes
from ..kernels.hierarchy.climb import STRETCH, enlarged
from ..kernels.hierarchy.query import NEEDS_SCRATCH, route_in_tree
from ..kernels.routing import arrays
from ..kernels.routing.batch import Solver, solve_many
from ..kernels.routing.solve import solve
from ..kernels.routing.strategy import choose_stage, set_options
from ..kernels.runtime.compiler import address_of, entry_point
from ..kernels.runtime.pins import Pin
from ..kernels.search.landmarks import NO_LANDMARKS
from ..kernels.search.plan import RUNNING, Plan
from ..kernels.search.route import RESUME, Answers, estimate_each
from .accelerator import Allowance
from .calls import call, compiled_for_pins, pinned
from .searcher import SLICE, Outcome, Searcher, address_of_mask
from .snapshot import Hierarchy, Snapshot

_NO_ROWS: Nodes = np.zeros((0, 2), np.int32)
_NO_REACH: Nodes = np.array([arrays.ANY_REGION, 0], np.int32)
_PARTS = "forward", "backward", "heuristic", "multi_heuristic", "step", "pieces", "regions", "sealed"
_parts_of = operator.attrgetter(*_PARTS, "edges")  # All that a binding pins of a snapshot, but its accelerators
_LEAST_REPAIR = 1024  # Expansions
_LARGEST_BUFFER = 1 << 21  # Rows of path that a workspace keeps room for between batches


def is_in_quick_range(snapshot: Snapshot, start: int, goal: int) -> bool:
    """Does a query between these nodes begin with the stage QUICK_SEARCH?"""
    return snapshot.apart(start, goal) <= arrays.QUICK_RANGE


def _traits_of(hierarchy: Hierarchy | None) -> tuple[bool, bool, int, int]:
    """The last four fields of `arrays.Router`, which describe the hierarchy."""
    return (True, hierarchy.tree.may_loop, hierarchy.near, hierarchy.probe) if hierarchy else (False, False, 0, 0)


class Binding:
    """All that `solve` needs to run one router on one snapshot, by one method and with any extra costs.

    It holds the tables that the snapshot has when it is made.
    """

    def __init__(self, router: "Router", snapshot: Snapshot, method: str, extra: Floats = NO_COSTS) -> None:
        self.snapshot, self.method, self.extra, self.query = snapshot, method, extra, router.query
        self.landmarks, self.hierarchy = snapshot.landmarks, snapshot.hierarchy_for(method)
        self.has_jumps = method == "auto" and snapshot.jumps is not None
        self.slice = SLICE >> 8 * (method == "classic")
        self.methods = np.zeros(len(arrays.METHODS), arrays.METHOD)
        self.reach = _NO_REACH if snapshot.sealed else np.zeros(len(snapshot.regions) + 2, np.int32)
        self.pins: dict[int, tuple[Pin, Any]] = {}  # What `methods` points at
        self.source = snapshot.forward._replace(extra=extra) if len(extra) else snapshot.forward
        memory = (router.ws, router.query, self.methods)
        ground = (self.source, snapshot.backward, snapshot.pieces, snapshot.regions, snapshot.sealed, self.reach)
        traits = (snapshot.width, snapshot.has_only_steps, self.has_jumps, snapshot.is_reversible)
        self.router = pinned(arrays.Router._make((*memory, *ground, *traits, *_traits_of(self.hierarchy))))
        self.solve = self._located(entry_point)

    def follow(self, snapshot: Snapshot) -> bool:
        """Switch to a snapshot with the same arrays. False if its landmarks or its hierarchy are too different."""
        if snapshot.landmarks is not self.landmarks:
            return False
        if snapshot.deferred is not None:  # A search by cells must ask for the landmarks whose repair is deferred.
            self._unlink_cells()
        if (hierarchy := snapshot.hierarchy_for(self.method)) is not self.hierarchy:
            if _traits_of(hierarchy) != _traits_of(self.hierarchy):
                return False
            self.hierarchy, self.methods["code"][arrays.TREE] = hierarchy, 0
        if snapshot is not self.snapshot and not snapshot.sealed:
            self.reach[0] = 0
        self.snapshot = snapshot
        return True

    def wait_for_landmarks(self, allowance: Allowance) -> bool:
        """Go on repairing the landmarks that the snapshot has deferred. True once searches can use them."""
        is_ready = self.snapshot.repair_deferred(allowance)
        if is_ready and self.snapshot.landmarks is not self.landmarks:
            self._unlink_cells()
            self.landmarks = self.snapshot.landmarks
        return is_ready

    def _unlink_cells(self) -> None:
        self.methods["code"][arrays.BY_CELLS : arrays.BY_CELLS_TO_MANY + 1] = 0

    @property
    def solver(self) -> Solver:
        return Solver(self._located(address_of), int(self.router))

    def plan(self, method: int) -> Plan:
        """The plan for one of the fringe's `arrays.METHODS`."""
        snapshot, landmarks = self.snapshot, self.landmarks
        if method == arrays.BY_JUMPS:
            return snapshot.plan("auto", landmarks=landmarks)
        if method == arrays.FLOOD_BACK:
            return snapshot.flood(backward=True)
        order = "cells" if self.method == "auto" else self.method
        goals = 2 if method in (arrays.BY_CELLS_TO_MANY, arrays.NEARBY_TO_MANY) else 1
        if method in (arrays.NEARBY, arrays.NEARBY_TO_MANY) or (method == arrays.ESTIMATES and not self.has_jumps):
            landmarks = NO_LANDMARKS
        plan = snapshot.flood() if method == arrays.FLOOD else snapshot.plan(order, goals, landmarks=landmarks)
        return plan._replace(source=self.source) if len(self.extra) else plan

    def _located(self, locate: Callable[..., Any]) -> Any:
        return compiled_for_pins(locate, solve, self.router.bundle, 0, 0, 0, 0.0, 0, True, _NO_ROWS)


class Router(Searcher):
    """A workspace that answers whole queries, one at a time. Each can be paused after any expansion."""

    def __init__(self, size: int, snapshot: Snapshot) -> None:
        super().__init__(size, snapshot)
        self.make_room(arrays.MOST_ENDS)
        self.query = arrays.new_query(256, 256)
        self.state = self.query.state[0]
        self._mask: Mask | None = None  # Kept for as long as the state has its address
        self._bindings: dict[tuple[bool, ...], tuple[tuple[Any, ...], Binding]] = {}  # The last binding of each kind

    def view(self, snapshot: Snapshot, *, keeps: bool = False) -> Snapshot:
        """The snapshot in this router's own node numbers. Numbers given so far stay valid only if it `keeps` them."""
        return snapshot

    def nodes_of(self, places: Any, *, adds: bool = True) -> Nodes:
        """The nodes for what a `SearchSpace` has named. Unless it `adds`, none is newly numbered."""
        return places

    def places_of(self, nodes: Nodes) -> Any:
        """The reverse of `nodes_of`."""
        return nodes

    def make_numbers(self) -> bool:
        """If the last query ran out of node numbers, make more and return True. The query must then be run again."""
        return False

    def set_options(
        self, walls: Nodes, stops: Nodes, goals: Nodes, within: int, zone: int, mask: Mask | None = None
    ) -> None:
        """Set the options of the next queries, whose goals widen to at most `zone` nodes. Call it before `bind`."""
        query, count = self.query, len(walls) + len(stops) + len(goals)
        if count > len(query.option_nodes) or zone > len(query.goals):
            sizes = max(2 * count, len(query.option_nodes)), max(2 * zone, len(query.goals))
            query = self.query = arrays.new_query(*sizes, query.state)
            self.make_room(len(query.goals) + 1)
        call(set_options, query.state, query.option_nodes, walls, stops, goals, within)
        self._mask = mask
        if mask is not None:
            self.state["mask"] = address_of_mask(mask)

    def bind(self, snapshot: Snapshot, method: str, extra: Floats = NO_COSTS) -> Binding:
        """The `Binding` for a snapshot.

        Most edits change what is in a map's arrays and no more, so the last binding can follow the new snapshot.
        """
        key = (*_parts_of(snapshot), snapshot.jumps and snapshot.jumps.table, method, extra, self.ws, self.query)
        kind = len(extra) > 0, snapshot.jumps is None, snapshot.has_regions
        known, binding = self._bindings.get(kind, ((), None))
        if binding is None or not all(map(operator.is_, key, known)) or not binding.follow(snapshot):
            binding = Binding(self, snapshot, method, extra)
            self._bindings[kind] = key, binding
        return binding

    def link(self, binding: Binding, method: int) -> None:
        """Compile or load the kernel for one of `arrays.METHODS`, and tell the router where it is."""
        scratch: int = 0
        if method == arrays.TREE:
            assert binding.hierarchy is not None
            plan, scratch = pinned(binding.hierarchy.tree), pinned(memory := self.scratch_for(binding.hierarchy))
            others = (self.ws, memory, NO_COSTS, NO_COSTS, 0.0, 0.0, True, _NO_ROWS)
            code = compiled_for_pins(address_of, route_in_tree, plan.bundle, *others)
        elif method == arrays.STRATEGY:
            plan = binding.router
            code = compiled_for_pins(address_of, choose_stage, plan.bundle, 0, 0.0, 0, 0, _NO_ROWS)
        elif method == arrays.ESTIMATES:
            plan = pinned(binding.plan(method))
            code = compiled_for_pins(address_of, estimate_each, plan.bundle, self.ws, 0, NOWHERE, NO_COSTS)
        else:
            plan = pinned(binding.plan(method))
            code = self.loop(plan.bundle).address
        binding.methods["code"][method], binding.pins[method] = 0, (plan, scratch)
        binding.methods[method] = code, plan, scratch

    def allow_any_route(self, hierarchy: Hierarchy) -> None:
        """Give the tree scratch for a route through every node. The system lends memory only as it is touched."""
        scratch, room = self.scratch_for(hierarchy), 2 * len(self.ws.overlay) + 2048
        if len(scratch.route) < room:
            self._scratch = scratch._replace(stretches=np.empty(room, STRETCH), route=np.empty(room, np.int32))

    def answer(self, binding: Binding, start: int, goal: int) -> Outcome:
        """Run a query with no options to its end. Its path is at the head of `out`."""
        return self.complete(binding, self.work(binding, binding.slice, arrays.BARE, start, goal, np.inf))

    def complete(self, binding: Binding, returned: tuple[Any, ...]) -> Outcome:
        """Run a query to its end, after `solve` has returned this for it."""
        while returned[0] >= RUNNING:
            self._supply(binding, returned[0], returned[2])
            returned = binding.solve(binding.router, RESUME, 0, 0, 0.0, binding.slice, True, self.out)
        return Outcome(*returned)

    def work(
        self, binding: Binding, budget: int, mode: int = RESUME, start: int = 0, goal: int = 0, bound: float = 0.0
    ) -> Outcome:
        """Go on with the query, or begin one, for about so many expansions. `spent` says how many it has had."""
        until = budget + (self.spent if mode == RESUME else 0)
        returned = binding.solve(binding.router, mode, start, goal, bound, budget, True, self.out)
        while returned[0] > RUNNING:
            if not self._supply(binding, returned[0], returned[2], max(until - self.spent, _LEAST_REPAIR)):
                self.state["spent"] = max(until, self.spent)
                return Outcome(RUNNING)
            returned = binding.solve(binding.router, RESUME, 0, 0, 0.0, until - self.spent, True, self.out)
        return Outcome(*returned)

    def answer_some(
        self, binding: Binding, ends: Nodes, bound: float, answers: Answers, at: int, resumes: bool, stops: bool
    ) -> tuple[int, Nodes, int, int]:
        """Run one slice of a batch, and write its paths end to end in `out` from row `at`.

        With `stops`, a query that fails ends the slice. Returns the number of queries finished, their paths, the next
        `at`, and the status of the query that the slice stopped in.
        """
        arguments = (self.query.state, ends, bound, answers, stops, binding.slice, resumes, self.out, at)
        count, end, status, wanted = call(solve_many, binding.solver, *arguments)
        rows = self.out[at:end]
        if status == arrays.NEEDS_ROWS:
            self._move_out(end, max(min(4 * len(self.out), _LARGEST_BUFFER), wanted))
            return count, rows, 0, RUNNING
        self._supply(binding, status, wanted)
        return count, rows, end, min(status, RUNNING)

    @property
    def spent(self) -> int:
        return int(self.state["spent"])

    @property
    def outcome(self) -> Outcome:
        """The outcome of the last query, if it is done."""
        return Outcome(*(self.state[name].item() for name in Outcome._fields))

    @property
    def goals(self) -> Nodes:
        """The goals of the last query that were worth a search."""
        return self.query.goals[: self.state["goals"]]

    @property
    def is_in_last_search(self) -> bool:
        """Is the query in the search by cells that has no limit, and would answer it alone?"""
        return bool(self.state["stage"] == arrays.SEARCH)

    def carry_on(self, binding: Binding, *, retargets: bool) -> None:
        """Continue the query's present search from the fringe in the workspace, under a new plan if it `retargets`."""
        self.state["is_begun"] = True
        if retargets:
            self.retarget(binding.plan(int(self.state["method"])))

    def _supply(self, binding: Binding, status: int, wanted: int, budget: float = np.inf) -> bool:
        """Give `solve` what it has asked for. False if the budget ran out in repairing landmarks that it wants."""
        if status == arrays.NEEDS_METHOD:
            is_by_cells = wanted in (arrays.BY_CELLS, arrays.BY_CELLS_TO_MANY) and binding.method != "classic"
            may_wait = is_by_cells and self.state["mode"] != arrays.DIRECT and not self.state["is_begun"]
            if may_wait and not binding.wait_for_landmarks(Allowance(budget)):
                return False
            self.link(binding, wanted)
        elif status == arrays.NEEDS_ROWS:
            self._move_out(0, 2 * wanted)
        elif status == arrays.NEEDS_REGIONS:
            start = int(self.state["start"])
            regions, binding.reach[0] = binding.snapshot.regions_from(start), 0
            binding.reach[2 : 2 + len(regions)] = regions
            binding.reach[:2] = binding.snapshot.region_of(start), len(regions)
        elif status == NEEDS_SCRATCH:
            self._scratch = enlarged(binding.pins[arrays.TREE][1].bundle)
            self.link(binding, arrays.TREE)
        return True

    def _move_out(self, first: int, room: int) -> None:
        """Replace `out` by an array of `room` rows, which begins with the route that the query has so far."""
        kept = self.out[first : first + max(int(self.state["length"]), 0)][:room]
        self.out = np.empty((room, 2), np.int32)
        self.out[: len(kept)] = kept
