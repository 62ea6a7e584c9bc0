"""The tables derived from a map, which are brought up to date when they are next read."""

import abc
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import checks
from .._core.saving import Record
from .accelerator import Accelerator, Changes
from .hierarchy.table import DEFAULT_MAX_BYTES, HierarchyTable, TooBig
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
        self._owed: list[Accelerator[Any]] = []  # Those that a restored map had, and has yet to build again.
        self._snapshot: Snapshot | None = None

    def fresh(self) -> Snapshot:
        """The present snapshot. For a holder of the lock."""
        while self._owed:
            self._build(self._owed[-1], self._current())
        return self._current()

    def admit(self, reader: Reader) -> Snapshot:
        with self.lock:
            snapshot = self.fresh()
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
                self.retire()
                self.hierarchy.build_within(snapshot, max_bytes, landmark_bytes)
                self._owed = [owed for owed in self._owed if owed is not self.hierarchy]
            elif landmark_bytes > max_bytes != DEFAULT_MAX_BYTES:  # Plain `prepare()` has no limit unless given one.
                raise TooBig(landmark_bytes, max_bytes)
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
            self.landmarks.table = landmarks._replace(table=np.array(landmarks.table))
            self._owed.remove(self.landmarks)

    def changes_since(self, version: int) -> NDArray[np.int64] | None:
        """The (x0, y0, x1, y1) boxes of the cells whose moves have changed, or None if that is too long ago."""
        return np.zeros((0, 4), np.int64)

    def _build(self, accelerator: Accelerator[Any], snapshot: Snapshot) -> None:
        self.retire()
        accelerator.build(snapshot)
        self._owed = [other for other in self._owed if other is not accelerator]

    def _current(self) -> Snapshot:
        if self._snapshot is None or not self._snapshot.current:
            snapshot, changes = self._repair()
            for field, accelerator in self.accelerators.items():
                if changes is not None:
                    accelerator.repair(snapshot, changes)
                if (tables := accelerator.usable(snapshot)) is not None:
                    setattr(snapshot, field, tables)
            self._forget_edits()
            self._snapshot = snapshot
        return self._snapshot

    @abc.abstractmethod
    def _repair(self) -> tuple[Snapshot, Changes | None]:
        """Bring the plain tables up to date. Returns a snapshot with no accelerators, and what has been edited."""

    def _forget_edits(self) -> None:  # noqa: B027 - a map that cannot be edited has none
        """Every table has now taken them in."""
