"""A workspace, and the calls that run a search in it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._core.types import NO_COSTS, NOWHERE, Floats, Integers, Nodes
from ..kernels.hierarchy.batch import TreeRouter
from ..kernels.hierarchy.climb import Scratch, enlarged, new_scratch
from ..kernels.hierarchy.query import CRAMPED, route_in_tree
from ..kernels.hierarchy.tree import Tree
from ..kernels.runtime.compiler import address_of, entry_point
from ..kernels.search.classic import Classic
from ..kernels.search.paths import route_costs
from ..kernels.search.plan import RUNNING, Plan
from ..kernels.search.route import BEGIN, RESUME, RETARGET, Router, estimate_each, route, stage
from ..kernels.search.workspace import CHILD, DONE, VIA_BITS, list_members, new_workspace
from .snapshot import Hierarchy, Snapshot


class Outcome(NamedTuple):
    """What `route` returns."""

    status: int
    cost: float = math.inf
    length: int = 0
    expanded: int = 0
    visited: int = 0
    iterations: int = 0

    @property
    def work(self) -> tuple[int, int, int]:
        return self.expanded, self.visited, self.iterations


class SearchSpec(NamedTuple):
    """One search."""

    plan: Plan
    starts: Nodes
    goals: Nodes = NOWHERE
    blocked: Nodes = NOWHERE
    bound: float = math.inf
    keeps: bool = False  # List the nodes that it expands?
    primed: bool = False  # Have the starts' records been given a g to start from?


def slice_of(plan: Plan) -> int:
    """The expansions to run between looks for Ctrl-C: some tens of milliseconds' worth."""
    return 1 << 11 if type(plan.order) is Classic else 1 << 19


_ENTRY_POINTS: dict[tuple[Any, ...], Any] = {}


def _kind_of(first: Any) -> tuple[Any, ...]:
    if type(first) is Plan:
        return type(first.order), type(first.source), type(first.heuristic)
    if type(first) is Tree:
        return type(first.forward), first.far
    if type(first) is TreeRouter:
        return _kind_of(first.fringe) + _kind_of(first.tree)
    return _kind_of(first.plan) if type(first) is Router else (type(first),)


def compiled_once(locate: Callable[..., Any], kernel: Any, first: object, *others: object) -> Any:
    key = (locate, kernel, _kind_of(first))
    if key not in _ENTRY_POINTS:
        _ENTRY_POINTS[key] = locate(kernel, first, *others)
    return _ENTRY_POINTS[key]


def call(kernel: Any, first: object, *others: object) -> Any:
    """Call a kernel with no dispatch. But for the kind of the first, its arguments must always have the same types."""
    known = _ENTRY_POINTS.get((entry_point, kernel, _kind_of(first)))
    return (known or compiled_once(entry_point, kernel, first, *others))(first, *others)


def listing(kernel: Any, *arguments: object, likely: int = 1024) -> Nodes:
    """The nodes from a kernel that writes as many as fit in its last argument, and returns how many there are."""
    out = np.empty(likely, np.int32)
    while (count := kernel(*arguments, out)) > len(out):
        out = np.empty(count, np.int32)
    return out[:count]


class Searcher:
    """The memory for one search at a time, and `out`, the buffer into which its path is written."""

    def __init__(self, size: int, snapshot: Snapshot) -> None:
        self.ws = new_workspace(size, snapshot.fan_out)
        self.out: Nodes = np.empty((1024, 2), np.int32)
        self._scratch: Scratch | None = None
        self._scratch_suits: tuple[Any, ...] = ()
        self._extra = NO_COSTS
        self._extra_nodes: Integers = NOWHERE

    def extra_table(self, nodes: Integers, costs: Floats) -> Floats:
        """A cost for every node, which holds until the next call. With no nodes, `costs` is that already."""
        if not len(nodes):
            return costs
        if not len(self._extra):
            self._extra = np.zeros(len(self.ws.overlay))
        self._extra[self._extra_nodes] = 0
        self._extra_nodes, self._extra[nodes] = nodes, costs
        return self._extra

    def fit(self, snapshot: Snapshot) -> None:
        """Make room for the links that a map has gained. A paused search is not disturbed."""
        if len(self.ws.children) < snapshot.fan_out:
            self.ws = self.ws._replace(children=np.zeros(snapshot.fan_out, CHILD))

    def fringe_entry_point(self, plan: Plan) -> Callable[..., tuple[int, float, int, int, int, int]]:
        """`route`, as compiled for this kind of plan."""
        return compiled_once(entry_point, route, plan, self.ws, 0, 0, 0.0, 0, self.out)

    def router(self, plan: Plan) -> Router:
        return Router(plan, compiled_once(address_of, route, plan, self.ws, 0, 0, 0.0, 0, self.out))

    def begin(self, spec: SearchSpec, budget: int = -1) -> Outcome:
        """Set up a search and, given a budget, `advance` it."""
        count = len(spec.starts) + len(spec.goals) + len(spec.blocked)
        if len(self.ws.ends) < count:
            self.ws = self.ws._replace(ends=np.empty(count, np.int32))
        stage(self.ws.run, self.ws.ends, spec.starts, spec.goals, spec.blocked, spec.keeps, spec.primed)
        return self._route(spec.plan, BEGIN, spec.bound, budget)

    def advance(self, plan: Plan, budget: int) -> Outcome:
        """Search on for at most `budget` expansions. Once a path is found, it is at the head of `out`."""
        return self._route(plan, RESUME, 0.0, budget)

    def retarget(self, plan: Plan) -> None:
        """Let a paused search go on under a new plan, after the map has changed."""
        self._route(plan, RETARGET, 0.0, -1)

    def _route(self, plan: Plan, mode: int, bound: float, budget: int) -> Outcome:
        outcome = Outcome(*self.fringe_entry_point(plan)(plan, self.ws, mode, 0, bound, budget, self.out))
        if outcome.length > len(self.out):
            self.out = np.empty((2 * outcome.length, 2), np.int32)
            return self.advance(plan, 0)
        return outcome

    def scratch_for(self, hierarchy: Hierarchy) -> Scratch:
        tree, depth, vertices = hierarchy[:3]
        if self._scratch is None or self._scratch_suits != (tree.far, depth, vertices):
            self._scratch, self._scratch_suits = new_scratch(tree, depth, vertices), (tree.far, depth, vertices)
        return self._scratch

    def tree_entry_point(self, hierarchy: Hierarchy, locate: Callable[..., Any] = entry_point) -> Any:
        """`route_in_tree`, as compiled for this kind of tree."""
        others = (self.ws, self.scratch_for(hierarchy), 0, 0, 0.0, True, self.out)
        return compiled_once(locate, route_in_tree, hierarchy.tree, *others)

    def tree_router(self, hierarchy: Hierarchy, plan: Plan) -> TreeRouter:
        scratch, address = self.scratch_for(hierarchy), self.tree_entry_point(hierarchy, address_of)
        return TreeRouter(self.router(plan), hierarchy.tree, scratch, address, hierarchy.near, hierarchy.probe)

    def climb(self, hierarchy: Hierarchy, start: int, goal: int, bound: float = math.inf) -> Outcome:
        """Ask the tree, which may leave the query UNDECIDED. A path is at the head of `out`."""
        ask = self.tree_entry_point(hierarchy)
        while True:
            scratch = self.scratch_for(hierarchy)
            outcome = Outcome(*ask(hierarchy.tree, self.ws, scratch, start, goal, bound, True, self.out))
            if outcome.status == CRAMPED:
                self._scratch = enlarged(scratch)
            elif outcome.length > len(self.out):
                self.out = np.empty((2 * outcome.length, 2), np.int32)
            else:
                return outcome

    def finish(self, plan: Plan) -> Outcome:
        while (outcome := self.advance(plan, slice_of(plan))).status == RUNNING:
            pass
        return outcome

    def run(self, spec: SearchSpec) -> Outcome:
        outcome = self.begin(spec, slice_of(spec.plan))
        return self.finish(spec.plan) if outcome.status == RUNNING else outcome

    def settle_for(self, plan: Plan, node: int) -> Outcome:
        """After a search, take the path to a node that it expanded."""
        self.ws.run["reached"], self.ws.run["limit"] = node, math.inf
        return self.advance(plan, 0)

    def expanded_nodes(self) -> Nodes:
        """What a search that `keeps` has taken off the fringe."""
        return self.members(DONE, DONE + 1)

    def members(self, first: int, stop: int) -> Nodes:
        """The nodes on a range of the workspace's lists, in order."""
        return listing(list_members, self.ws, first, stop)

    def lower_bounds(self, plan: Plan, start: int, goals: Nodes) -> Floats:
        """The plan's estimate of the cost from a node to each of some others. It ends any search in the workspace."""
        bounds = np.empty(len(goals))
        call(estimate_each, plan, self.ws, start, goals, bounds)
        return bounds

    def costs_of(self, nodes: Nodes) -> Floats:
        """The g of each of these nodes; inf for one that the search has not reached."""
        records = self.ws.nodes[nodes]
        return np.where(records["marker"] == self.ws.run["generation"][0], records["g"], np.inf)

    def records(self, nodes: Nodes) -> tuple[Floats, Nodes]:
        """The g and the parent of each of these nodes."""
        return self.ws.nodes["g"][nodes], self.ws.nodes["parent"][nodes] >> VIA_BITS

    def route_costs(self, snapshot: Snapshot, nodes: Nodes, blocked: Nodes = NOWHERE) -> Floats:
        """The cost of a route up to each of its nodes, on the map as it is; inf from where it is broken."""
        totals = np.full(len(nodes), np.inf)
        if snapshot.pieces[nodes[0]]:
            route_costs(snapshot.forward, self.ws, nodes, blocked, totals)
        return totals
