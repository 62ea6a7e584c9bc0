"""A workspace, and the calls that run a search in it."""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._core.types import NO_COSTS, NOWHERE, Floats, Integers, Mask, Nodes
from ..kernels.hierarchy.climb import Scratch, new_scratch
from ..kernels.runtime.compiler import address_of, entry_point
from ..kernels.runtime.pins import Pin
from ..kernels.search.classic import Classic
from ..kernels.search.paths import route_costs
from ..kernels.search.plan import RUNNING, Plan
from ..kernels.search.route import BEGIN, RESUME, RETARGET, Loop, route, stage
from ..kernels.search.workspace import CHILD, DONE, list_members, new_workspace
from .calls import compiled_for_pins, listing, pinned
from .snapshot import Hierarchy, Snapshot

SLICE = 1 << 19  # The expansions to run between looks for Ctrl-C: some tens of milliseconds' worth


class Outcome(NamedTuple):
    """The status, cost and length of a search's path, and the search's counts of work, as `route` returns them."""

    status: int
    cost: float = math.inf
    length: int = 0
    expanded: int = 0
    visited: int = 0
    iterations: int = 0

    @property
    def work(self) -> tuple[int, int, int]:
        return self.expanded, self.visited, self.iterations

    def after(self, earlier: "Outcome") -> "Outcome":
        """This outcome, with the work of an earlier search added."""
        return Outcome(*self[:3], *map(operator.add, self.work, earlier.work))


class SearchSpec(NamedTuple):
    """The ends and the limits of one run of the fringe loop."""

    plan: Plan
    starts: Nodes
    goals: Nodes = NOWHERE
    bound: float = math.inf
    keeps: bool = False  # List the nodes that it expands?
    primed: bool = False  # Have the starts' records been given a g to start from?


def address_of_mask(mask: Mask | None) -> int:
    """The address by which kernels read a contiguous mask, negated if the mask is packed bits; or 0 for none.

    Kernels read the mask in place, so the caller must keep it alive.
    """
    return 0 if mask is None else mask.ctypes.data * (1 if mask.dtype == bool else -1)


def slice_of(plan: Plan) -> int:
    return SLICE >> 8 * (type(plan.order) is Classic)


class Searcher:
    """The memory for one search at a time, and `out`, the buffer into which its path is written."""

    def __init__(self, size: int, snapshot: Snapshot) -> None:
        self.ws = new_workspace(size, snapshot.fan_out)
        self.out: Nodes = np.empty((1024, 2), np.int32)
        self._scratch: Scratch | None = None
        self._scratch_suits: tuple[Any, ...] = ()
        self._extra = NO_COSTS
        self._extra_nodes: Integers = NOWHERE
        self._pins: dict[type, Pin] = {}  # The last pin of each class of tuple

    def extra_table(self, nodes: Integers, costs: Floats) -> Floats:
        """Spread extra costs at some nodes into a table for every node, which is valid until the next call.

        With no nodes, `costs` is such a table already.
        """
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

    def make_room(self, ends: int) -> None:
        """Make room for a search with so many starts and goals."""
        if (lacking := ends - len(self.ws.ends)) > 0:
            self.ws = self.ws._replace(ends=np.concatenate([self.ws.ends, np.zeros(lacking, np.int32)]))

    def loop(self, plan: Plan) -> Loop:
        return Loop(plan, self._route_kernel(plan, address_of))

    def begin(self, spec: SearchSpec, budget: int = -1) -> Outcome:
        """Set up a search and, given a budget, `advance` it."""
        self.make_room(len(spec.starts) + len(spec.goals))
        stage(self.ws.run, self.ws.ends, spec.starts, spec.goals, spec.keeps, spec.primed)
        return self._route(spec.plan, BEGIN, spec.bound, budget)

    def advance(self, plan: Plan, budget: int) -> Outcome:
        """Search on for at most `budget` expansions. Once a path is found, it is at the head of `out`."""
        return self._route(plan, RESUME, 0.0, budget)

    def retarget(self, plan: Plan) -> None:
        """Let a paused search go on under a new plan, after the map has changed."""
        self._route(plan, RETARGET, 0.0, -1)

    def _pin(self, bundle: tuple[Any, ...]) -> Pin:
        if (pin := self._pins.get(type(bundle))) is None or pin.bundle is not bundle:
            pin = self._pins[type(bundle)] = pinned(bundle)
        return pin

    def _route_kernel(self, plan: Plan, locate: Callable[..., Any]) -> Any:
        return compiled_for_pins(locate, route, plan, self.ws, 0, 0, 0.0, 0, self.out)

    def _route(self, plan: Plan, mode: int, bound: float, budget: int) -> Outcome:
        search = self._route_kernel(plan, entry_point)
        outcome = Outcome(*search(self._pin(plan), self._pin(self.ws), mode, 0, bound, budget, self.out))
        if outcome.length > len(self.out):
            self.out = np.empty((2 * outcome.length, 2), np.int32)
            return self.advance(plan, 0)
        return outcome

    def scratch_for(self, hierarchy: Hierarchy) -> Scratch:
        tree, depth, vertices = hierarchy[:3]
        if self._scratch is None or self._scratch_suits != (tree.far, depth, vertices):
            self._scratch, self._scratch_suits = new_scratch(tree, depth, vertices), (tree.far, depth, vertices)
        return self._scratch

    def run(self, spec: SearchSpec) -> Outcome:
        outcome = self.begin(spec, slice_of(spec.plan))
        while outcome.status == RUNNING:
            outcome = self.advance(spec.plan, slice_of(spec.plan))
        return outcome

    def settle_for(self, plan: Plan, node: int) -> Outcome:
        """After a search, take the path to a node that it expanded."""
        self.ws.run["reached"], self.ws.run["limit"] = node, math.inf
        return self.advance(plan, 0)

    def expanded_nodes(self) -> Nodes:
        """The nodes that a search has taken off the fringe. Its spec must have had `keeps` set."""
        return self.members(DONE, DONE + 1)

    def members(self, first: int, stop: int) -> Nodes:
        """The nodes on a range of the workspace's lists, in order."""
        return listing(list_members, self.ws, first, stop)

    def costs_of(self, nodes: Nodes) -> Floats:
        """The g of each of these nodes; inf for one that the search has not reached."""
        records = self.ws.nodes[nodes]
        return np.where(records["marker"] == self.ws.run["generation"][0], records["g"], np.inf)

    def route_costs(
        self, snapshot: Snapshot, nodes: Nodes, blocked: Nodes = NOWHERE, mask: int = 0, extra: Floats = NO_COSTS
    ) -> Floats:
        """The cost of a route up to each of its nodes, on the map as it is; inf from where it is broken."""
        totals, source = np.full(len(nodes), np.inf), snapshot.forward
        if snapshot.pieces[nodes[0]]:
            route_costs(source._replace(extra=extra) if len(extra) else source, self.ws, nodes, blocked, mask, totals)
        return totals
