"""A workspace, and the calls that run a search in it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._core.types import NOWHERE, Floats, Nodes
from ..kernels.runtime.compiler import address_of, entry_point
from ..kernels.search.classic import Classic
from ..kernels.search.paths import route_costs
from ..kernels.search.plan import RUNNING, Plan
from ..kernels.search.route import BEGIN, RESUME, RETARGET, Router, route, stage
from ..kernels.search.workspace import CHILD, DONE, VIA_BITS, list_members, new_workspace
from .snapshot import Snapshot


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


def slice_of(plan: Plan) -> int:
    """The expansions to run between looks for Ctrl-C: some tens of milliseconds' worth."""
    return 1 << 11 if type(plan.order) is Classic else 1 << 19


_ENTRY_POINTS: dict[tuple[Any, ...], Any] = {}


def _once(locate: Callable[..., Any], kernel: Any, first: Plan | Router, *others: object) -> Any:
    plan = first if isinstance(first, Plan) else first.plan
    key = (locate, kernel, type(plan.order), type(plan.source), type(plan.heuristic))
    if key not in _ENTRY_POINTS:
        _ENTRY_POINTS[key] = locate(kernel, first, *others)
    return _ENTRY_POINTS[key]


def call(kernel: Any, first: Plan | Router, *others: object) -> Any:
    """Call a kernel with no dispatch. But for the kind of plan, its arguments must have the same types every time."""
    return _once(entry_point, kernel, first, *others)(first, *others)


def listing(kernel: Any, *arguments: object) -> Nodes:
    """The nodes from a kernel that writes as many as fit in its last argument, and returns how many there are."""
    out = np.empty(1024, np.int32)
    while (count := kernel(*arguments, out)) > len(out):
        out = np.empty(count, np.int32)
    return out[:count]


class Searcher:
    """The memory for one search at a time, and `out`, the buffer into which its path is written."""

    def __init__(self, size: int, snapshot: Snapshot) -> None:
        self.ws = new_workspace(size, snapshot.fan_out)
        self.out: Nodes = np.empty((1024, 2), np.int32)

    def fit(self, snapshot: Snapshot) -> None:
        """Make room for the links that a map has gained. A paused search is not disturbed."""
        if len(self.ws.children) < snapshot.fan_out:
            self.ws = self.ws._replace(children=np.zeros(snapshot.fan_out, CHILD))

    def entry_point(self, plan: Plan) -> Callable[..., tuple[int, float, int, int, int, int]]:
        """`route`, as compiled for this kind of plan."""
        return _once(entry_point, route, plan, self.ws, 0, 0, 0.0, 0, self.out)

    def router(self, plan: Plan) -> Router:
        return Router(plan, _once(address_of, route, plan, self.ws, 0, 0, 0.0, 0, self.out))

    def begin(self, spec: SearchSpec, budget: int = -1) -> Outcome:
        """Set up a search and, given a budget, `advance` it."""
        count = len(spec.starts) + len(spec.goals) + len(spec.blocked)
        if len(self.ws.ends) < count:
            self.ws = self.ws._replace(ends=np.empty(count, np.int32))
        stage(self.ws.run, self.ws.ends, spec.starts, spec.goals, spec.blocked, spec.keeps)
        return self._route(spec.plan, BEGIN, spec.bound, budget)

    def advance(self, plan: Plan, budget: int) -> Outcome:
        """Search on for at most `budget` expansions. Once a path is found, it is at the head of `out`."""
        return self._route(plan, RESUME, 0.0, budget)

    def retarget(self, plan: Plan) -> None:
        """Let a paused search go on under a new plan, after the map has changed."""
        self._route(plan, RETARGET, 0.0, -1)

    def _route(self, plan: Plan, mode: int, bound: float, budget: int) -> Outcome:
        outcome = Outcome(*self.entry_point(plan)(plan, self.ws, mode, 0, bound, budget, self.out))
        if outcome.length > len(self.out):
            self.out = np.empty((2 * outcome.length, 2), np.int32)
            return self.advance(plan, 0)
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

    def records(self, nodes: Nodes) -> tuple[Floats, Nodes]:
        """The g and the parent of each of these nodes."""
        return self.ws.nodes["g"][nodes], self.ws.nodes["parent"][nodes] >> VIA_BITS

    def route_costs(self, snapshot: Snapshot, nodes: Nodes, blocked: Nodes = NOWHERE) -> Floats:
        """The cost of a route up to each of its nodes, on the map as it is; inf from where it is broken."""
        totals = np.full(len(nodes), np.inf)
        if snapshot.regions[nodes[0]]:
            route_costs(snapshot.forward, self.ws, nodes, blocked, totals)
        return totals
