"""The tables derived from a map, which are brought up to date when they are next read."""

import abc
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import checks
from .._core.saving import Record
from .accelerator import Accelerator, Allowance, Changes
from .hierarchy.forecast import is_far_too_big
from .hierarchy.table import HierarchyTable, TooBig, check_bytes
from .landmarks import LANDMARK_BYTES, LandmarkTable
from .snapshot import Reader, Snapshot


class MapTables(abc.ABC):
    """Hands out snapshots, and sees that no search reads one while the map changes.

    A kind of map supplies the plain tables. The accelerators on top of those are looked after here.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self.lock = threading.RLock()  # Held to edit, to repair, and to read without a lease.
        self.version = 0
        self.landmarks = LandmarkTable()
        self.hierarchy = HierarchyTable()
        # By their field of a snapshot. Each may look at the tables of those before it.
        self.accelerators: dict[str, Accelerator[Any]] = {"landmarks": self.landmarks, "hierarchy": self.hierarchy}
        self._owed: list[LandmarkTable | HierarchyTable] = []  # What a restored map had, and has yet to build again
        self._snapshot: Snapshot | None = None
        self._behind: list[str] = []  # The accelerators that the snapshot is still waiting for
        self._in_hand: Accelerator[Any] | None = None  # Seen only after an interrupt

    def fresh(self) -> Snapshot:
        """The present snapshot. For a holder of the lock."""
        while self._owed:
            self._build(self._owed[-1], self._current())
        return self._current()

    def plain(self) -> Snapshot:
        """The same, with only those accelerators that are in repair already."""
        snapshot = self._repaired(Allowance())
        assert snapshot is not None
        return snapshot

    def catch_up(self, allowance: Allowance, *, accelerators: bool) -> bool:
        """Repair as much as the allowance covers. True once the plain tables are ready."""
        with self.lock:
            snapshot = self._repaired(allowance)
            if snapshot is not None and accelerators:
                self._accelerate(snapshot, allowance)
            return snapshot is not None

    @property
    def is_accelerated(self) -> bool:
        """After `catch_up`: is every accelerator in repair?"""
        return not self._behind

    def admit(self, reader: Reader, *, accelerated: bool = True) -> Snapshot:
        with self.lock:
            snapshot = self.fresh() if accelerated else self.plain()
            snapshot.readers.add(reader)
            return snapshot

    def retire(self) -> None:
        """Wait until no search reads the tables. None can start again while the caller holds the lock."""
        snapshot = self._snapshot
        if snapshot is None:
            return
        try:
            snapshot.current = False
            for reader in list(snapshot.readers):
                reader.wait_until_idle()
            self._snapshot = None
        finally:
            snapshot.current = self._snapshot is snapshot  # After a refusal or an interrupt, it still stands.

    def prepare(self, hierarchy: bool, max_bytes: int) -> None:
        """A map that jumps gets landmarks with its hierarchy, since the two together are often the quickest way."""
        with self.lock:
            snapshot = self._current()
            wants_landmarks = self.landmarks.built_at != self.version and (not hierarchy or snapshot.jumps is not None)
            landmark_bytes = LANDMARK_BYTES * self.size * wants_landmarks
            if hierarchy and (self.hierarchy.built_at, self.hierarchy.max_bytes) != (self.version, max_bytes):
                if is_far_too_big(snapshot, max_bytes):
                    raise TooBig(f"the tables would take well over max_bytes, which is {max_bytes:,}")
                self.retire()
                self.hierarchy.build_within(snapshot, max_bytes, landmark_bytes)
                self._owed = [owed for owed in self._owed if owed is not self.hierarchy]
            else:
                check_bytes(landmark_bytes, max_bytes)
            if wants_landmarks:
                self._build(self.landmarks, snapshot)
            self._current()

    def preparation(self) -> Record:
        """Which accelerators a saved game is to remember."""
        is_prepared = self.landmarks.built_at is not None or self.landmarks in self._owed
        return {"prepared": is_prepared, "hierarchy": self.hierarchy.max_bytes}

    def restore_preparation(self, record: Record) -> None:
        if record["hierarchy"] is not None:
            self.hierarchy.max_bytes = checks.integer(record["hierarchy"], "max_bytes", 0)
        self._owed = [self.hierarchy] * (record["hierarchy"] is not None) + [self.landmarks] * record["prepared"]

    def history(self) -> tuple[Any, Any]:
        """What a copy of the map needs, besides its record, to give the same paths. For a holder of the lock.

        Landmarks are chosen the same way everywhere, so they count only if edits have changed the map since.
        """
        landmarks = self.fresh().landmarks
        return None if self.landmarks.built_at in (None, self.version) else landmarks, self.hierarchy.history(
            self.version
        )

    def restore_history(self, history: tuple[Any, Any]) -> None:
        landmarks, self.hierarchy.inherited = history
        if landmarks is not None:
            self.plain()  # Or its links would be taken for new ones.
            self.landmarks.table = landmarks._replace(table=np.array(landmarks.table))
            self._owed.remove(self.landmarks)

    @abc.abstractmethod
    def changes_since(self, version: int) -> NDArray[np.int64] | None:
        """The (x0, y0, x1, y1) boxes of the cells whose moves have changed, or None if that is too long ago."""

    def _build(self, accelerator: LandmarkTable | HierarchyTable, snapshot: Snapshot) -> None:
        self.retire()
        accelerator.build(snapshot)
        self._owed = [other for other in self._owed if other is not accelerator]

    def _current(self) -> Snapshot:
        if (snapshot := self._snapshot) is None or not snapshot.current or self._behind:
            self._accelerate(snapshot := self.plain(), Allowance())
        return snapshot

    def _repaired(self, allowance: Allowance) -> Snapshot | None:
        if self._snapshot is None or not self._snapshot.current:
            if (repaired := self._repair(allowance)) is None:
                return None
            snapshot, changes = repaired
            self._recover()
            if changes is not None:
                for accelerator in self.accelerators.values():
                    self._in_hand = accelerator
                    accelerator.note(snapshot, changes)
                self._in_hand = None
            self._forget_edits()
            self._behind, self._snapshot = list(self.accelerators), snapshot
        return self._snapshot

    def _accelerate(self, snapshot: Snapshot, allowance: Allowance) -> None:
        self._recover()
        while self._behind and allowance.left > 0:
            self._in_hand = accelerator = self.accelerators[self._behind[0]]
            is_ready = accelerator.repair(snapshot, allowance)
            self._in_hand = None
            if not is_ready:
                return
            if (tables := accelerator.usable(snapshot)) is not None:
                setattr(snapshot, self._behind[0], tables)
            del self._behind[0]

    def _recover(self) -> None:
        if self._in_hand is not None:
            self._in_hand.recover()
            self._in_hand = None

    @abc.abstractmethod
    def _repair(self, allowance: Allowance) -> tuple[Snapshot, Changes | None] | None:
        """Go on with the plain tables. Once they are ready: a snapshot with no accelerators, and what was edited."""

    @abc.abstractmethod
    def _forget_edits(self) -> None:
        """Every accelerator has now been told of them."""
