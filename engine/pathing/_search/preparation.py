"""The tables that `prepare` builds, and how they follow a map's edits."""

import math
import warnings
from typing import Any

from .._core import checks
from .._core.saving import Record
from .accelerator import INDIVISIBLE, Accelerator, Allowance, Changes, Repair, RepairSteps
from .envelope import Edit, Envelope
from .hierarchy.forecast import is_far_too_big
from .hierarchy.table import HierarchyTable, TooBig, check_bytes
from .landmarks import LANDMARK_BYTES, LandmarkTable
from .snapshot import Snapshot

# An envelope is reset once more than one node in 8, and more than 1,024 nodes, have been lowered.
_RESET_ONE_IN, _LEAST_FOR_RESET = 8, 1024
_MOST_HELD_BACK = 1024  # Lowerings that the landmarks' slack allows for
_LOWERING, _STEP = 600, 4096  # In expansions: what applying a lowering is worth, and the work between two pauses


class _Tables:
    """Landmarks and a hierarchy for the origin of an envelope, and a copy of the map that takes in its lowerings."""

    def __init__(self, landmarks: LandmarkTable | None, hierarchy: HierarchyTable | None) -> None:
        self.landmarks, self.hierarchy = landmarks, hierarchy
        self.lowered: Any = None  # The copy's `MapTables`, made for the first lowering
        self.replay: Repair | None = None
        self._applied = self._seen = 0  # Counts of lowerings. Those that are seen but not applied are held back.
        self._saving = 0.0  # The total saving of the lowerings that are held back

    def follow(self, envelope: Envelope, allowance: Allowance) -> bool:
        """Go on taking in lowerings. True once there are none left."""
        while self.replay or self._seen < len(envelope.lowerings):
            self.replay = self.replay or Repair(self._lower(envelope))
            if not self.replay.run(allowance):
                return False
            self.replay = None
        return True

    def _lower(self, envelope: Envelope) -> RepairSteps:
        """Apply new lowerings. One cheaper cell can lower landmarks everywhere, so small savings are held back."""
        landmarks, hierarchy = self.landmarks, self.hierarchy
        while self._seen < len(envelope.lowerings):
            self._saving, self._seen = self._saving + envelope.lowerings[self._seen].saving, self._seen + 1
            is_small = self._saving < (landmarks.most_saving if landmarks else math.inf)
            if is_small and self._seen - self._applied < _MOST_HELD_BACK:
                continue
            self.lowered = self.lowered or (yield from envelope.copy_origin())
            for edit, saving in envelope.lowerings[self._applied : self._seen]:
                self.lowered.retire()
                boxes = self.lowered.apply(edit)
                if landmarks:
                    landmarks.note(boxes)
                if hierarchy and saving == math.inf:
                    yield from self._repair_copy()
                    yield from hierarchy.reshape(self.lowered.plain(), boxes)
                yield _LOWERING + len(edit.changes)
            self._applied, self._saving = self._seen, 0.0
        if self.lowered:
            yield from self._repair_copy()
        if landmarks:
            held = sum(len(lowering.edit.changes) for lowering in envelope.lowerings[self._applied : self._seen])
            landmarks.allow_for(self._saving, held, self.lowered and self.lowered.plain())

    def _repair_copy(self) -> RepairSteps:
        while not self.lowered.catch_up(Allowance(_STEP), accelerators=False):
            yield _STEP


class Preparation(Accelerator):
    """The landmarks and hierarchy that a map has been asked to prepare.

    The tables are built when first read, unless `prepare` has built them.
    """

    def __init__(self) -> None:
        self.has_landmarks = False
        self.max_bytes: int | None = None  # The limit on the hierarchy's size, or None if there is no hierarchy
        self.envelope: Envelope | None = None  # None until the next edit
        self._tables: _Tables | None = None

    def __bool__(self) -> bool:
        return self.has_landmarks or self.max_bytes is not None

    @property
    def lowerings(self) -> int:
        """A count that changes whenever the values of the landmarks do."""
        return self._tables.landmarks.lowerings if self._tables and self._tables.landmarks else -1

    @property
    def hierarchy(self) -> HierarchyTable | None:
        return self._tables.hierarchy if self._tables else None

    def is_fresh(self, hierarchy: bool, max_bytes: int) -> bool:
        """Would `prepare` with these options change nothing?"""
        return self.envelope is None and (self.max_bytes == max_bytes if hierarchy else self.has_landmarks)

    def prepare(self, snapshot: Snapshot, hierarchy: bool, max_bytes: int) -> None:
        """Build these tables, and renew any others, for the map as it is. If it raises `TooBig`, nothing changes."""
        landmark_bytes, tree_bytes = LANDMARK_BYTES * len(snapshot.pieces), max_bytes if hierarchy else self.max_bytes
        if not hierarchy:
            check_bytes(landmark_bytes, max_bytes)
        elif is_far_too_big(snapshot, max_bytes):
            raise TooBig(f"the tables would take well over max_bytes, which is {max_bytes:,}")
        tree = None if tree_bytes is None else HierarchyTable(snapshot, tree_bytes)
        has_landmarks = self.has_landmarks or not (hierarchy and tree) or tree.nbytes + landmark_bytes <= max_bytes
        tables = _built(snapshot, has_landmarks, tree)
        self._tables = None
        self.has_landmarks, self.max_bytes, self.envelope, self._tables = has_landmarks, tree_bytes, None, tables

    def record(self, tables: Any) -> Record:
        envelope = self.envelope and self.envelope.record(tables)
        return {"prepared": self.has_landmarks, "hierarchy": self.max_bytes, "envelope": envelope}

    def restore(self, record: Record, tables: Any) -> None:
        max_bytes = None if record["hierarchy"] is None else checks.integer(record["hierarchy"], "max_bytes", 0)
        envelope = record["envelope"] and Envelope.from_record(record["envelope"], tables)
        self._tables = None
        self.has_landmarks, self.max_bytes, self.envelope = bool(record["prepared"]), max_bytes, envelope

    def before_edit(self, tables: Any, edit: Edit) -> None:
        """Tell the envelope of an edit, and reset it if too much of the map has now been lowered.

        After a reset, a map with a hierarchy builds its tables afresh, and a map with only landmarks loses them.
        """
        self.envelope = self.envelope or tables.new_envelope()
        self.envelope.take_in(edit)
        if self.envelope.lowered > max(tables.size // _RESET_ONE_IN, _LEAST_FOR_RESET):
            self._tables = None
            self.envelope, self.has_landmarks = None, self.has_landmarks and self.max_bytes is not None

    def note(self, snapshot: Snapshot, changes: Changes) -> None:
        if self._tables and self._tables.hierarchy:
            self._tables.hierarchy.note(snapshot, changes)

    def repair(self, snapshot: Snapshot, allowance: Allowance) -> bool:
        if not self:
            return True
        if self._tables is None and allowance.left < INDIVISIBLE:
            return False
        try:
            return self._repair(snapshot, allowance)
        except TooBig as error:
            self._tables = self.max_bytes = None
            self.envelope = self.envelope if self.has_landmarks else None
            warnings.warn(f"after edits, this map does without its hierarchy: {error}", RuntimeWarning, stacklevel=1)
            return self.repair(snapshot, allowance)

    def recover(self) -> None:
        self._tables = None

    def _repair(self, snapshot: Snapshot, allowance: Allowance) -> bool:
        tables, envelope = self._tables or self._build(snapshot), self.envelope
        self._tables = tables
        if tables.hierarchy and not tables.hierarchy.finish_pass(snapshot, allowance):
            return False
        if envelope and not tables.follow(envelope, allowance):
            return False
        if tables.hierarchy and snapshot.hierarchy is None:
            if not tables.hierarchy.repair(snapshot, envelope.costs if envelope else {}, allowance):
                return False
            snapshot.hierarchy = tables.hierarchy.usable(snapshot)
        can_wait = snapshot.hierarchy is not None and snapshot.jumps is None
        if tables.landmarks and not (can_wait or tables.landmarks.repair(allowance)):
            return False
        snapshot.deferred = tables.landmarks
        snapshot.repair_deferred(Allowance(0))
        return True

    def _build(self, snapshot: Snapshot) -> _Tables:
        """Build the tables for the map as it was when it was prepared."""
        origin = self.envelope.origin().fresh() if self.envelope else snapshot
        tree = None if self.max_bytes is None else HierarchyTable(origin, self.max_bytes)
        tables = _built(origin, self.has_landmarks, tree)
        if tree and self.envelope:
            tree.note(snapshot, None)
        return tables


def _built(snapshot: Snapshot, has_landmarks: bool, tree: HierarchyTable | None) -> _Tables:
    landmarks = LandmarkTable(snapshot) if has_landmarks else None
    if tree:
        tree.calibrate(snapshot, landmarks.table if landmarks and snapshot.jumps is not None else None)
    return _Tables(landmarks, tree)
