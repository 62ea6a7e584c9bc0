"""Building a map's separator tree, and repairing it."""

import dataclasses
import itertools
import math
from collections.abc import Collection

import numpy as np

from ..._core.types import Boxes
from ...kernels.hierarchy.tree import MOST_VERTICES, NO_BRANCH
from ...kernels.search.landmarks import NO_LANDMARKS, Landmarks
from ..accelerator import INDIVISIBLE, Allowance, Backlog, Changes, Chores, Repair, finish
from ..envelope import MOST_COSTS
from ..searcher import Searcher, SearchSpec
from ..snapshot import Hierarchy, Snapshot
from .calibration import calibrate
from .shape import TreeShape
from .weighting import FLOATS, choose_weighting, suits
from .weights import TreeWeights

DEFAULT_MAX_BYTES = 2**31
_MOST_SETBACKS, _LULL = 16, 8
_NEAR_BY_CELLS = 16  # The most for a map that jumped when it was calibrated, and no longer does


class TooBig(ValueError):
    """A map's tables would pass a limit of size."""


def check_bytes(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise TooBig(f"the tables would take {size:,} bytes, but max_bytes is {max_bytes:,}")


def _radius(snapshot: Snapshot) -> float:
    """The greatest cost of a flood from one node of each component."""
    searcher, components = Searcher(len(snapshot.pieces), snapshot), snapshot.components()
    labels, firsts = np.unique(components, return_index=True)
    searcher.run(SearchSpec(snapshot.flood(), firsts[labels != 0].astype(np.int32)))
    return float(searcher.ws.nodes["g"].max())  # A node that was missed still has 0.


class _Pursuit:
    """Edits may come faster than a budget repairs them. The repair then waits for a lull, and leaves it to searches."""

    def __init__(self) -> None:
        self._least = math.inf  # Of the branches that were pending when an edit came
        self._setbacks = self._calm = 0

    def note_edit(self, pending: int) -> None:
        self._setbacks = 0 if pending < self._least else self._setbacks + 1
        self._least, self._calm = min(self._least, pending), 0

    def is_worth_a_turn(self) -> bool:
        self._calm += 1
        return self._setbacks < _MOST_SETBACKS or self._calm > _LULL


class HierarchyTable:
    """A tree whose shape follows a map's envelope, and whose weights follow the map itself."""

    def __init__(self, snapshot: Snapshot, max_bytes: int) -> None:
        """Build it. Raises `TooBig`, before the tables are allocated, if they would pass `max_bytes`."""
        self._max_bytes, self._searcher = max_bytes, Searcher(0, snapshot)
        self._shape = TreeShape(len(snapshot.pieces))
        self._shape.plant(snapshot, self._searcher.ws)
        costs, self._diagonal = snapshot.move_costs()
        self._costs, self._radius, self._costs_seen = np.unique(costs), _radius(snapshot), 0
        self._weighting = choose_weighting(self._costs, self._diagonal, self._radius)
        self._costs = self._costs[: len(self._costs) * (self._weighting != FLOATS)].copy()
        self._weights = TreeWeights(self._shape, self._weighting)
        self._widest = np.zeros(1, np.int32)  # At each depth, the most vertices that a branch has had
        self._near, self._probe, self._had_jumps = -1, 0, snapshot.jumps is not None
        self._envelope: Snapshot | None = None  # Set while the tree has yet to be laid out for it
        self._backlog, self._pursuit = Backlog(2, 2), _Pursuit()
        self._repair: Repair | None = None
        self.nbytes = 0
        finish(self._fill(snapshot))

    def calibrate(self, snapshot: Snapshot, landmarks: Landmarks | None) -> None:
        """Decide which queries go to the fringe, which has these landmarks."""
        if hierarchy := self.usable(snapshot):
            rival = dataclasses.replace(snapshot, landmarks=landmarks or NO_LANDMARKS)
            self._near, self._probe = calibrate(rival, hierarchy)

    def reshape(self, envelope: Snapshot, boxes: Boxes) -> Chores:
        """Take in one edit that has given the envelope new moves."""
        self._searcher.fit(envelope)
        self._envelope, self._repair = envelope, None
        self._shape.absorb(envelope, self._searcher.ws, boxes)
        yield from self._shape.mend(envelope, self._searcher.ws)

    def note(self, snapshot: Snapshot, changes: Changes) -> None:
        if changes is None or self._backlog.is_longer_than(len(snapshot.pieces)):
            self._backlog.clear()
            changes = np.array([[0, 0, snapshot.width, len(snapshot.pieces) // snapshot.width]])
        self._backlog.add(changes)
        if pending := len(self._shape.pending):
            self._pursuit.note_edit(pending)
        self._repair = None

    def repair(self, snapshot: Snapshot, costs: Collection[float], allowance: Allowance) -> bool:
        """Go on filling the branches that edits have touched, once all are reshaped. `costs` is the envelope's."""
        if allowance.left < INDIVISIBLE and not self._pursuit.is_worth_a_turn():
            return False
        self._searcher.fit(snapshot)
        self._reweigh(costs)
        while self._backlog:
            if allowance.left <= 0:
                return False
            self._shape.absorb(snapshot, self._searcher.ws, self._backlog.take(allowance))
        if len(self._shape.pending) or self._weighting != self._weights.weighting:
            self._repair = self._repair or Repair(self._fill(snapshot))
            if not self._repair.run(allowance):
                return False
        self._repair, self._pursuit = None, _Pursuit()
        return True

    def usable(self, snapshot: Snapshot) -> Hierarchy | None:
        """What searches read. A tree of one leaf has no tables, and is of no use."""
        if self._shape.branches["children"][0, 0] == NO_BRANCH:
            return None
        near = min(self._near, _NEAR_BY_CELLS) if self._had_jumps and snapshot.jumps is None else self._near
        return Hierarchy(self._weights.tree(snapshot), len(self._widest), int(self._widest.sum()), near, self._probe)

    def _reweigh(self, costs: Collection[float]) -> None:
        """Choose another weighting at each new cost that the present one does not suit."""
        for count, cost in enumerate(itertools.islice(costs, self._costs_seen, None), self._costs_seen + 1):
            self._costs_seen = count
            if count > MOST_COSTS:
                self._weighting = FLOATS
            elif not suits(self._weighting, np.array([cost]), self._diagonal):
                known = np.append(self._costs, list(itertools.islice(costs, count)))
                self._weighting = choose_weighting(known, self._diagonal, self._radius)

    def _fill(self, snapshot: Snapshot) -> Chores:
        shape, ws = self._shape, self._searcher.ws
        if self._envelope is not None:
            yield from shape.lay_out(self._envelope, ws, shape.pending)
            self._envelope = None
        if self._weighting != self._weights.weighting:
            yield INDIVISIBLE
            shape.mark_all_stale()
            self._weights = TreeWeights(shape, self._weighting)
        branches = shape.branches[shape.sort_pending()]
        vertices = branches["k"] + branches["b"]
        self.nbytes = shape.nbytes + self._weights.bytes_wanted() * 33 // 32
        check_bytes(self.nbytes, self._max_bytes)
        if vertices.max(initial=0) > MOST_VERTICES:
            raise TooBig(
                f"this map has no small separators: a hierarchy would need a table over {vertices.max():,} nodes, and "
                f"the limit is {MOST_VERTICES:,}; use prepare() without one"
            )
        if (deeper := branches["depth"].max(initial=0) + 1 - len(self._widest)) > 0:
            self._widest = np.pad(self._widest, (0, deeper))
        np.maximum.at(self._widest, branches["depth"], vertices)
        yield from self._weights.fill(snapshot, ws)
