"""Building a map's separator tree, and repairing it."""

import dataclasses
import itertools
import math
from collections.abc import Collection

import numpy as np

from ..._core.types import Boxes
from ...kernels.hierarchy.tree import MOST_VERTICES, NO_BRANCH
from ...kernels.search.landmarks import NO_LANDMARKS, Landmarks
from ..accelerator import INDIVISIBLE, Allowance, Backlog, Changes, Repair, RepairSteps, finish
from ..envelope import MOST_COSTS
from ..searcher import Searcher, SearchSpec
from ..snapshot import Hierarchy, Snapshot
from .calibration import calibrate
from .pool import widened
from .shape import TreeShape
from .weighting import FLOATS, choose_weighting, suits
from .weights import TreeWeights, refill_work

DEFAULT_MAX_BYTES = 2**31
# A repair backs off after _MOST_IN_A_ROW lagging passes or early edits. It runs again after _QUIET_TURNS turns with no
# edit, or after _RETRY_TURNS turns in all. `_Backoff` defines these words.
_MOST_IN_A_ROW, _QUIET_TURNS, _RETRY_TURNS = 8, 8, 1024
_LEAST_REPAIR = 2500  # In expansions, for one edited box
_NEAR_BY_CELLS = 16  # The greatest `near` for a map that jumped when it was calibrated, and no longer does


class TooBig(ValueError):
    """The error for a map whose tables would pass a limit of size."""


def check_bytes(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise TooBig(f"the tables would take {size:,} bytes, but max_bytes is {max_bytes:,}")


def _radius(snapshot: Snapshot) -> float:
    """The greatest cost of a flood from one node of each component."""
    searcher, components = Searcher(len(snapshot.pieces), snapshot), snapshot.components()
    labels, firsts = np.unique(components, return_index=True)
    searcher.run(SearchSpec(snapshot.flood(), firsts[labels != 0].astype(np.int32)))
    return float(searcher.ws.nodes["g"].max())  # A node that was missed still has 0.


class _Backoff:
    """Decides when to suspend a hierarchy's repair, because edits come faster than the budget repairs them.

    The budget is then left to searches. A *turn* is one offer of budget. A pass *lags* if no fewer edits came during it
    than during the best pass so far. An edit is *early* if too little budget has been offered since the last one to
    repair it.
    """

    def __init__(self) -> None:
        self._least = math.inf  # The fewest edits that have come during one pass
        self._edits = self._lagging_passes = self._early_edits = self._quiet_turns = self._turns_behind = 0
        self._offered = 0.0  # The budget that has been offered since the last edit

    def note_edit(self, boxes: float) -> None:
        self._early_edits = self._early_edits + 1 if self._offered < _LEAST_REPAIR * boxes else 0
        self._edits, self._quiet_turns, self._offered = self._edits + 1, 0, 0.0

    def note_pass(self) -> None:
        """Record the end of a pass over the pending branches. The edits that came meanwhile need another."""
        self._lagging_passes = 0 if self._edits < self._least else self._lagging_passes + 1
        self._least, self._edits = min(self._least, self._edits), 0

    def should_run(self, allowance: Allowance) -> bool:
        is_behind = max(self._lagging_passes, self._early_edits) >= _MOST_IN_A_ROW
        self._quiet_turns, self._turns_behind, self._offered = (
            self._quiet_turns + 1,
            self._turns_behind + is_behind,
            self._offered + allowance.left,
        )
        if self._turns_behind > _RETRY_TURNS:
            self._least, self._lagging_passes, self._early_edits, self._turns_behind = math.inf, 0, 0, 0
        return not is_behind or self._quiet_turns > _QUIET_TURNS


class HierarchyTable:
    """A tree whose shape follows a map's envelope, and whose weights follow the map itself."""

    def __init__(self, snapshot: Snapshot, max_bytes: int) -> None:
        """Build the tree. Raises `TooBig`, before the tables are allocated, if they would pass `max_bytes`."""
        self._max_bytes, self._searcher = max_bytes, Searcher(0, snapshot)
        self._shape = TreeShape(len(snapshot.pieces))
        self._shape.build(snapshot, self._searcher.ws)
        costs, self._diagonal = snapshot.move_costs()
        self._costs, self._radius, self._costs_seen = np.unique(costs), _radius(snapshot), 0
        self._weighting = choose_weighting(self._costs, self._diagonal, self._radius)
        self._costs = self._costs[: len(self._costs) * (self._weighting != FLOATS)].copy()
        self._weights = TreeWeights(self._shape, self._weighting)
        self._widest = np.zeros(1, np.int32)  # At each depth, the most vertices that a branch has had
        self._near, self._probe, self._had_jumps = -1, 0, snapshot.jumps is not None
        self._envelope: Snapshot | None = None  # Set while the tree has yet to be laid out for it
        self._backlog, self._backoff = Backlog(2, 2), _Backoff()
        self._pass: Repair | None = None
        self._snapshot, self.nbytes, self.is_roomy = snapshot, 0, False
        finish(self._fill())
        self._refill = refill_work(self._shape.branches)

    def calibrate(self, snapshot: Snapshot, landmarks: Landmarks | None) -> None:
        """Decide which queries go to the fringe, which has these landmarks."""
        if hierarchy := self.usable(snapshot):
            with_landmarks = dataclasses.replace(snapshot, landmarks=landmarks or NO_LANDMARKS)
            self._near, self._probe = calibrate(with_landmarks, hierarchy)

    def make_roomy(self) -> None:
        """Double the pools, as far as `max_bytes` allows. Pages that no table reaches cost nothing."""
        share, self.is_roomy = min(self._max_bytes / self.nbytes - 1, 1), True
        self._weights.widen(share)
        self._shape.lists = widened(self._shape.lists, len(self._shape.lists), share)

    def reshape(self, envelope: Snapshot, boxes: Boxes) -> RepairSteps:
        """Take in one edit that has given the envelope new moves."""
        self._searcher.fit(envelope)
        self._envelope = envelope
        self._shape.absorb(envelope, self._searcher.ws, boxes)
        yield from self._shape.redissect(envelope, self._searcher.ws)

    def note(self, snapshot: Snapshot, changes: Changes) -> None:
        self._backoff.note_edit(math.inf if changes is None else len(changes))
        if changes is None or self._backlog.is_longer_than(len(snapshot.pieces)):
            self._backlog.clear()
            changes = np.array([[0, 0, snapshot.width, len(snapshot.pieces) // snapshot.width]])
        self._backlog.add(changes)

    def finish_pass(self, snapshot: Snapshot, allowance: Allowance) -> bool:
        """Go on with any pass that is under way, which must end before the shape changes. True once it has.

        What an edit spoils meanwhile is filled again by the next pass, and the rest of the work is kept.
        """
        self._snapshot = snapshot
        self._searcher.fit(snapshot)
        if allowance.left < INDIVISIBLE and not self._backoff.should_run(allowance):
            return False
        if self._pass and self._pass.run(allowance):
            self._pass = None
            self._backoff.note_pass()
        return self._pass is None

    def repair(self, snapshot: Snapshot, costs: Collection[float], allowance: Allowance) -> bool:
        """Begin a pass that fills the branches that edits have touched. `costs` is the envelope's."""
        self._reweigh(costs)
        while self._backlog:
            if allowance.left <= 0:
                return False
            self._shape.absorb(snapshot, self._searcher.ws, self._backlog.take(allowance))
        if len(self._shape.pending) or self._weighting != self._weights.weighting:
            self._pass = Repair(self._fill())
            if not self._pass.run(allowance):
                return False
        self._pass, self._backoff = None, _Backoff()
        return True

    def usable(self, snapshot: Snapshot) -> Hierarchy | None:
        """The `Hierarchy` that searches read, or None for a tree of one leaf, which has no tables and is of no use."""
        if self._shape.branches["children"][0, 0] == NO_BRANCH:
            return None
        near = min(self._near, _NEAR_BY_CELLS) if self._had_jumps and snapshot.jumps is None else self._near
        depth, vertices = len(self._widest), int(self._widest.sum())
        return Hierarchy(self._weights.tree(snapshot), depth, vertices, near, self._probe, self._refill)

    def _reweigh(self, costs: Collection[float]) -> None:
        """Choose another weighting at each new cost that the present one does not suit."""
        for count, cost in enumerate(itertools.islice(costs, self._costs_seen, None), self._costs_seen + 1):
            self._costs_seen = count
            if count > MOST_COSTS:
                self._weighting = FLOATS
            elif not suits(self._weighting, np.array([cost]), self._diagonal):
                known = np.append(self._costs, list(itertools.islice(costs, count)))
                self._weighting = choose_weighting(known, self._diagonal, self._radius)

    def _fill(self) -> RepairSteps:
        shape, weighting = self._shape, self._weighting
        if self._envelope is not None:
            yield from shape.lay_out(self._envelope, self._searcher.ws)
            self._envelope = None
        if weighting != self._weights.weighting:
            shape.mark_all_stale()
            self._weights = TreeWeights(shape, weighting)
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
        yield from self._weights.fill(lambda: (self._snapshot, self._searcher.ws))
