"""Choosing landmarks, filling their table, and repairing it."""

import math

import numpy as np

from .._core.types import NOWHERE, Floats, Nodes
from ..kernels.runtime.intrinsics import LANES
from ..kernels.search.landmarks import (
    FAR,
    NO_LANDMARKS,
    Landmarks,
    Lowering,
    choose_farthest,
    fill_lane,
    measure_excess,
    new_lowering,
    queue_nodes,
    repair_lanes,
)
from .accelerator import Accelerator, Allowance, Changes
from .searcher import Searcher, SearchSpec
from .snapshot import Snapshot

# A smaller pocket gets no landmarks. Its searches are short anyway, and when a door opens it can simply take on the
# values of its surroundings.
_SMALLEST_COMPONENT = 256
LANDMARK_BYTES = 4 * LANES  # For each node
_MOST_SLACK = 48  # In cheapest steps
_MOST_SLACK_QUANTA = FAR // 256  # About 2% of the map's radius
_MOST_UNREPAIRED = 1024
_MOST_MEASURED = 4096
_VISIT = 1.5  # What lowering the values round one node is worth in expansions
_MOST_SHRINKAGE = 1 / 64
_REPAIR_ALLOWANCE = 4  # Visits that a repair may make for each node of the map: about a third of a new table's time
_MOST_SAVED_UP = 3  # The allowances of repairs that were put off, and are done as one


def _aligned_table(size: int) -> Nodes:
    """A table in which each node's lanes fill exactly one cache line."""
    memory = np.full((size + 1) * LANES, FAR, np.int32)
    skip = -memory.ctypes.data % 64 // 4
    return memory[skip : skip + size * LANES].reshape(size, LANES)


def _grouped(components: Nodes) -> tuple[Nodes, np.ndarray]:
    """The nodes of the components that deserve landmarks, one component after another, and where each begins."""
    nodes = np.flatnonzero(components).astype(np.int32)
    nodes = nodes[np.argsort(components[nodes], kind="stable")]
    sizes = np.diff(np.flatnonzero(np.diff(components[nodes], prepend=0, append=0)))
    is_big = sizes >= min(_SMALLEST_COMPONENT, sizes.max(initial=0))
    return nodes[np.repeat(is_big, sizes)], np.cumsum([0, *sizes[is_big]])


def _precision(radius: float, whole: bool, least_step: float) -> tuple[float, float, int]:
    """A quantum, the quanta to store for each unit of cost, and the slack.

    Rounding must not make a move seem to raise a lane by more than it costs. Whole costs need no rounding. Otherwise
    every distance shrinks by one quantum for each cheapest step. Where that would lose too much, each bound gives up a
    quantum instead, but such a table cannot be repaired.
    """
    fraction, exponent = math.frexp(max(4 * radius, 1e-100) / FAR)
    quantum = math.ldexp(1, exponent - (fraction == 0.5))  # The least power of two that is as great
    if whole and quantum <= 1:
        return quantum, 1 / quantum, 0
    if quantum < least_step * _MOST_SHRINKAGE:
        return quantum, 1 / quantum - 1 / least_step, 0
    return quantum, 1 / quantum, 1


def _flood_lanes(snapshot: Snapshot) -> Landmarks:
    """Flood once for each lane, from one landmark in every component, each as far as can be from those before it.

    Where costs depend on direction, each landmark takes two lanes: distances from it, and to it.
    """
    components, (symmetric, whole, least_step) = snapshot.components(), snapshot.cost_traits()
    nodes, bounds = _grouped(components)
    if not len(nodes):
        return NO_LANDMARKS
    searcher = Searcher(len(components), snapshot)
    chosen = nodes[bounds[:-1]]
    searcher.run(SearchSpec(snapshot.flood(), chosen))

    def move_on(nearest: Floats) -> float:
        """By cost, the farthest places would all lie in the dearest patch."""
        hops = NOWHERE if getattr(snapshot.forward, "even_cost", 0) else np.zeros(len(components), np.int32)
        return choose_farthest(searcher.ws, nodes, bounds, nearest, chosen, hops)

    radius = move_on(np.full(len(nodes), np.inf))
    quantum, scale, slack = _precision(radius, whole, least_step)
    table, nearest = _aligned_table(len(components)), np.full(len(nodes), np.inf)
    for lane in range(LANES):
        backward = not symmetric and lane % 2 == 1
        searcher.run(SearchSpec(snapshot.flood(backward=backward), chosen))
        fill_lane(searcher.ws, nodes, table, lane, -scale if backward else scale)
        if symmetric or backward:
            move_on(nearest)
    return Landmarks(table, quantum, slack, (1 << LANES) - 1, symmetric)


class LandmarkTable(Accelerator[Landmarks]):
    """One cheaper cell can lower values across the map, so slack allows for a few, to be repaired together."""

    def __init__(self) -> None:
        self.table = NO_LANDMARKS
        self.built_at: int | None = None  # The version for which the landmarks were chosen.
        self.lowerings = 0  # Each makes the values untrue of the map as it was.
        self._can_repair = False
        self._unrepaired = NOWHERE  # The nodes whose moves the table's slack allows for
        self._work: Lowering | None = None

    def build(self, snapshot: Snapshot) -> None:
        table = _flood_lanes(snapshot)
        self.table, self._can_repair, self._unrepaired, self._work = table, not table.slack, NOWHERE, None
        self.built_at = snapshot.version

    def note(self, snapshot: Snapshot, changes: Changes) -> None:
        seeds = changes.cheaper
        if seeds is None or (len(seeds) and not self._can_repair):
            self.table, self._work = NO_LANDMARKS, None
        elif len(seeds) and self.table.live:
            if self._work is None and len(seeds) <= _MOST_MEASURED and self._allow_for(snapshot, seeds):
                return
            work = self._work = self._work or new_lowering(self.table)
            each = _REPAIR_ALLOWANCE * len(work.queue)
            work.counts[2] = min(work.counts[2] + each, work.counts[0] + _MOST_SAVED_UP * each)
            for nodes in (self._unrepaired, seeds):
                queue_nodes(work, nodes)
            self._unrepaired, self.lowerings = NOWHERE, self.lowerings + 1

    def _allow_for(self, snapshot: Snapshot, seeds: Nodes) -> bool:
        seeds, ws = np.union1d(seeds, self._unrepaired), Searcher(0, snapshot).ws
        measure_excess(snapshot.backward, ws, self.table, seeds, excess := np.empty(len(seeds), np.int64))
        slack = int(excess.sum())
        is_small = slack <= min(_MOST_SLACK * snapshot.step / self.table.quantum, _MOST_SLACK_QUANTA)
        if slack and not (is_small and len(seeds) <= _MOST_UNREPAIRED):
            return False
        self._unrepaired = seeds if slack else NOWHERE
        if slack != self.table.slack:  # A paused search sees by the new tuple that its bounds have changed.
            self.table = self.table._replace(slack=slack)
        return True

    def repair(self, snapshot: Snapshot, allowance: Allowance) -> bool:
        if (work := self._work) is None:
            return True
        ws, budget = Searcher(0, snapshot).ws, allowance.whole(1 / _VISIT) + 1
        live, visits = repair_lanes(snapshot.forward, snapshot.backward, ws, self.table, work, budget)
        allowance.left -= _VISIT * visits
        self.table = self.table._replace(live=live, slack=0) if live else NO_LANDMARKS
        if visits < budget or not live:
            self._work = None
        return self._work is None

    def recover(self) -> None:
        if self._work is not None:
            self.table, self._work = NO_LANDMARKS, None

    def usable(self, snapshot: Snapshot) -> Landmarks | None:
        return self.table if self.table.live else None
