"""What queries see of a mesh, and how an edit keeps out of their way."""

import contextlib
import threading
from collections.abc import Iterator

from .tables import MeshTables


class MeshSnapshot:
    """One version of a mesh. Its tables stay as they are for as long as they have a reader."""

    __slots__ = ("is_retired", "tables")

    def __init__(self, tables: MeshTables) -> None:
        self.tables, self.is_retired = tables, False

    def leave(self) -> None:
        self.tables.readers.pop()


class MeshSpace:
    """The present snapshot of a mesh.

    An edit rewrites the tables in place if nobody is reading them, and a reader that comes meanwhile waits. Otherwise
    it takes a copy, and those who are reading go on undisturbed.
    """

    def __init__(self, tables: MeshTables) -> None:
        self.snapshot, self._writing = MeshSnapshot(tables), threading.RLock()

    def enter(self) -> MeshSnapshot:
        """Begin to read the present snapshot. The caller must `leave` it."""
        while True:
            snapshot = self.snapshot
            snapshot.tables.readers.append(None)
            if not snapshot.is_retired:
                return snapshot
            snapshot.leave()
            with self._writing:
                pass

    @contextlib.contextmanager
    def reading(self) -> Iterator[MeshTables]:
        snapshot = self.enter()
        try:
            yield snapshot.tables
        finally:
            snapshot.leave()

    def begin_writing(self) -> MeshTables:
        """The tables for the one thread that edits, which must `publish` them."""
        self._writing.acquire()
        snapshot = self.snapshot
        snapshot.is_retired = True
        if not snapshot.tables.readers:
            return snapshot.tables
        snapshot.is_retired = False
        try:
            return snapshot.tables.copy()
        except BaseException:
            self._writing.release()
            raise

    def publish(self, tables: MeshTables) -> None:
        self.snapshot.is_retired, self.snapshot = True, MeshSnapshot(tables)
        self._writing.release()

    def replace(self, tables: MeshTables) -> None:
        """Publish tables that have been built anew."""
        self._writing.acquire()
        self.publish(tables)
