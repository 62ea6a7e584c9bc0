"""The tables derived from a map, which are brought up to date when they are next read."""

import abc
import threading
import weakref
from typing import Self

from .._core.saving import Record
from .._core.types import Boxes
from .accelerator import Accelerator, Allowance, Changes
from .envelope import Edit, Envelope
from .preparation import Preparation
from .router import Router
from .snapshot import Reader, Snapshot


class MapTables(abc.ABC):
    """The owner of a map's tables. It hands out snapshots, and sees that no search reads one while the map changes.

    A kind of map supplies the plain tables. The accelerators on top of those are looked after here.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self.lock = threading.RLock()  # Held to edit, to repair, and to read without a lease.
        self.version = 0
        self.preparation = Preparation()
        self.accelerators: list[Accelerator] = [self.preparation]  # Each may read the tables of those before it.
        self._snapshot: Snapshot | None = None
        self._readers: set[weakref.ref[Reader]] = set()  # The readers that have been given the snapshot
        self._behind: list[Accelerator] = []  # The accelerators that the snapshot is still waiting for
        self._updating: Accelerator | None = None  # Set during an accelerator's update, and left by an interrupt

    def fresh(self) -> Snapshot:
        """The present snapshot, with every accelerator repaired. The caller must hold the lock."""
        if (snapshot := self._snapshot) is None or not snapshot.current or self._behind:
            self._accelerate(snapshot := self.plain(), Allowance())
        return snapshot

    def plain(self) -> Snapshot:
        """The present snapshot, with only those accelerators that are in repair already."""
        snapshot = self._repaired(Allowance())
        assert snapshot is not None
        return snapshot

    def joined(self) -> Snapshot:
        """The present snapshot, with its regions. Unless the map says otherwise, those are among its plain tables."""
        return self.plain()

    def unprepared(self) -> Snapshot:
        """The present snapshot, with every accelerator but those of `prepare`. The caller must hold the lock."""
        self._accelerate(snapshot := self.plain(), Allowance(), sparing=self.preparation)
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

    def new_router(self, snapshot: Snapshot) -> Router:
        """The memory for one query at a time."""
        return Router(self.size, snapshot)

    def admit(self, reader: Reader, *, accelerated: bool = True) -> Snapshot:
        """Give a reader the present snapshot, and remember that the next edit must wait for that reader."""
        with self.lock:
            snapshot = self.fresh() if accelerated else self.plain()
            self._readers.add(weakref.ref(reader, self._readers.discard))
            return snapshot

    def retire(self) -> None:
        """Mark the snapshot stale, and wait until no search reads it. None can start while the caller has the lock."""
        snapshot = self._snapshot
        if snapshot is None:
            return
        try:
            snapshot.current = False
            for reference in tuple(self._readers):
                if (reader := reference()) is not None:
                    reader.wait_until_idle()
            self._snapshot = None
            self._readers.clear()
        finally:
            snapshot.current = self._snapshot is snapshot  # After a refusal or an interrupt, it still stands.

    def prepare(self, hierarchy: bool, max_bytes: int) -> None:
        with self.lock:
            if not self.preparation.is_fresh(hierarchy, max_bytes):
                snapshot = self.unprepared()
                self.retire()
                self.preparation.prepare(snapshot, hierarchy, max_bytes)
            self.fresh()

    def expect_edits(self) -> None:
        """Give a hierarchy room to grow, for a reader that cannot pause while its tables are moved together."""
        with self.lock:
            self.fresh()
            if (hierarchy := self.preparation.hierarchy) and not hierarchy.is_roomy:
                self.retire()
                hierarchy.make_roomy()

    def prepare_like(self, source: "MapTables") -> None:
        """Have the map prepared as another is, by the time that it is next searched."""
        wanted = source.preparation
        self.restore_preparation({"prepared": wanted.has_landmarks, "hierarchy": wanted.max_bytes, "envelope": None})

    def restore_preparation(self, record: Record) -> None:
        """Have the map prepared as `Preparation.record` says, by the time that it is next searched."""
        with self.lock:
            self.retire()
            self.preparation.restore(record, self)

    @abc.abstractmethod
    def changes_since(self, version: int) -> Boxes | None:
        """The (x0, y0, x1, y1) boxes of the cells whose moves have changed, or None if that is too long ago."""

    # Only a map that can be prepared needs the next five.

    def copy(self) -> Self:
        """Unprepared tables for the same map, which do not follow this one's later edits."""
        raise NotImplementedError

    def apply(self, edit: Edit) -> Boxes:
        """Make an edit, once the snapshot is retired. Returns boxes that hold an end of each move that it changes."""
        raise NotImplementedError

    def accepts(self, edit: Edit) -> bool:
        """Can `apply` be given this edit from a saved game? Its nodes are on the map, and no cost is negative."""
        raise NotImplementedError

    def edits_to(self, other: Self) -> list[Edit]:
        """The edits that would turn this map into `other`, which is one of its copies."""
        raise NotImplementedError

    def new_envelope(self) -> Envelope:
        """An envelope that has the map as it is now for its origin."""
        raise NotImplementedError

    def _repaired(self, allowance: Allowance) -> Snapshot | None:
        if self._snapshot is None or not self._snapshot.current:
            if (repaired := self._repair(allowance)) is None:
                return None
            snapshot, changes = repaired
            self._recover()
            if changes is None or len(changes):
                for accelerator in self.accelerators:
                    self._updating = accelerator
                    accelerator.note(snapshot, changes)
                self._updating = None
            self._forget_edits()
            self._behind, self._snapshot = list(self.accelerators), snapshot
        return self._snapshot

    def _accelerate(self, snapshot: Snapshot, allowance: Allowance, sparing: Accelerator | None = None) -> None:
        self._recover()
        while self._behind and self._behind[0] is not sparing and allowance.left > 0:
            self._updating = self._behind[0]
            is_ready = self._updating.repair(snapshot, allowance)
            self._updating = None
            if not is_ready:
                return
            del self._behind[0]

    def _recover(self) -> None:
        if self._updating is not None:
            self._updating.recover()
            self._updating = None

    @abc.abstractmethod
    def _repair(self, allowance: Allowance) -> tuple[Snapshot, Changes] | None:
        """Go on repairing the plain tables, and return None if more remains.

        Once they are ready, return a snapshot with no accelerators, and what was edited.
        """

    @abc.abstractmethod
    def _forget_edits(self) -> None:
        """Drop the list of what was edited, of which every accelerator has now been told."""
