"""Choosing landmarks, filling their table, and repairing it."""

import math
import threading

import numpy as np

from .._core.types import NOWHERE, Boxes, Floats, Nodes
from ..kernels.runtime.intrinsics import POTENTIALS
from ..kernels.search.landmarks import (
    FAR,
    NO_LANDMARKS,
    LandmarkRepair,
    Landmarks,
    choose_farthest,
    fill_potential,
    new_repair,
    queue_boxes,
    relax,
)
from .accelerator import Allowance
from .searcher import Searcher, SearchSpec
from .snapshot import Snapshot

# A smaller pocket gets no landmarks. Its searches are short anyway, and when a door opens it can simply take on the
# values of its surroundings.
_SMALLEST_COMPONENT = 256
LANDMARK_BYTES = 4 * POTENTIALS  # For each node
_MOST_SLACK = 48  # In cheapest steps
_MOST_SLACK_QUANTA = FAR // 256  # About 2% of the map's radius
_VISIT, _SEEDING = 1.5, 30  # What lowering the values round one node, and queueing a box, are worth in expansions
_SLICE = 1 << 19  # Visits between looks for Ctrl-C
_MOST_SHRINKAGE = 1 / 64


def _aligned_table(size: int) -> Nodes:
    """A table in which each node's potentials fill exactly one cache line."""
    memory = np.full((size + 1) * POTENTIALS, FAR, np.int32)
    skip = -memory.ctypes.data % 64 // 4
    return memory[skip : skip + size * POTENTIALS].reshape(size, POTENTIALS)


def _grouped(components: Nodes) -> tuple[Nodes, np.ndarray]:
    """The nodes of the components that deserve landmarks, one component after another, and where each begins."""
    nodes = np.flatnonzero(components).astype(np.int32)
    nodes = nodes[np.argsort(components[nodes], kind="stable")]
    sizes = np.diff(np.flatnonzero(np.diff(components[nodes], prepend=0, append=0)))
    is_big = sizes >= min(_SMALLEST_COMPONENT, sizes.max(initial=0))
    return nodes[np.repeat(is_big, sizes)], np.cumsum([0, *sizes[is_big]])


def _precision(radius: float, whole: bool, least_step: float) -> tuple[float, float, int]:
    """Choose how landmark distances are rounded: a quantum, the quanta to store for each unit of cost, and the slack.

    Rounding must not let a move raise a potential by more than it costs. Whole costs need no rounding. Otherwise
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


def _flood_potentials(snapshot: Snapshot) -> Landmarks:
    """Choose landmarks and fill their table, with one flood for each column.

    A flood starts from one landmark in every component, each as far as can be from those before it. Where costs depend
    on direction, each landmark takes two columns: the distances from it, and those to it.
    """
    components, (symmetric, whole, least_step) = snapshot.components(), snapshot.cost_traits()
    nodes, bounds = _grouped(components)
    if not len(nodes):
        return NO_LANDMARKS
    searcher = Searcher(len(components), snapshot)
    chosen = nodes[bounds[:-1]]
    searcher.run(SearchSpec(snapshot.flood(), chosen))

    def choose_next(nearest: Floats) -> float:
        """Choose the next landmarks. Where costs vary, count moves, or all would lie in the dearest patch."""
        hops = NOWHERE if getattr(snapshot.forward, "even_cost", 0) else np.zeros(len(components), np.int32)
        return choose_farthest(searcher.ws, nodes, bounds, nearest, chosen, hops)

    radius = choose_next(np.full(len(nodes), np.inf))
    quantum, scale, slack = _precision(radius, whole, least_step)
    table, nearest = _aligned_table(len(components)), np.full(len(nodes), np.inf)
    for column in range(POTENTIALS):
        backward = not symmetric and column % 2 == 1
        searcher.run(SearchSpec(snapshot.flood(backward=backward), chosen))
        fill_potential(searcher.ws, nodes, table, column, -scale if backward else scale)
        if symmetric or backward:
            choose_next(nearest)
    return Landmarks(table, quantum, slack, (1 << POTENTIALS) - 1, symmetric)


class LandmarkTable:
    """A map's landmarks, and their repair as its envelope falls."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.table = _flood_potentials(snapshot)
        self.lowerings = 0  # How many there have been. Each disturbs the values that a paused search has read.
        self._can_repair = bool(self.table.live) and not self.table.slack
        # The most that edits may take off the cost of a route before the values are repaired
        self.most_saving = min(_MOST_SLACK * snapshot.step, _MOST_SLACK_QUANTA * self.table.quantum) * self._can_repair
        self._backlog: list[Boxes] = []
        self._envelope: Snapshot | None = None
        self._work: LandmarkRepair | None = None
        self._lock = threading.Lock()  # A search may have them repaired, and cannot wait for the map's own lock.

    def note(self, boxes: Boxes) -> None:
        """Remember that moves to or from these cells have become cheaper in the envelope."""
        self.lowerings += 1
        if self._can_repair:
            self._backlog.append(boxes)
        else:
            self.table = NO_LANDMARKS

    def allow_for(self, saving: float, count: int, envelope: Snapshot | None) -> None:
        """Loosen every bound by the `saving` of `count` cheaper cells or edges that `envelope` does not yet have."""
        self._envelope = envelope
        if self._can_repair:  # A paused search sees by the new tuple that its bounds have changed.
            self.table = self.table._replace(slack=math.ceil(saving / self.table.quantum) + count)

    def repair(self, allowance: Allowance) -> bool:
        """Go on lowering values until no move of the envelope breaks their rule. False if more remains."""
        with self._lock:
            while (self._backlog or self._work) and allowance.left > 0:
                assert self._envelope is not None
                work, envelope = self._work or new_repair(self.table), self._envelope
                self._work, moves = work, (envelope.forward, envelope.backward, Searcher(0, envelope).ws)
                while self._backlog and allowance.left > 0:
                    queue_boxes(*moves, envelope.width, self._backlog[-1], work)
                    allowance.left -= _SEEDING * len(self._backlog.pop())  # Last, so that an interrupt loses nothing.
                budget = min(max(allowance.whole(1 / _VISIT), 1), _SLICE)
                visits = relax(*moves, self.table, work, budget)
                allowance.left -= _VISIT * visits
                self._work = work if visits == budget else None
            return not (self._backlog or self._work)
