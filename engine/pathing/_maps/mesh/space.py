"""Snapshots of a mesh, which let queries read it while it is edited.

A query counts itself among the readers of the tables. An edit that finds none rewrites them in place. Otherwise it
edits a copy, so a query on another thread, or a paused one that allows stale paths, goes on with the mesh as it was.
"""

import contextlib
import threading
from collections.abc import Callable, Iterator

from .tables import MeshTables

Edit = Callable[[MeshTables], MeshTables | None]


class MeshSnapshot:
    """One version of a mesh. Its tables stay as they are for as long as they have a reader."""

    __slots__ = ("is_retired", "tables")

    def __init__(self, tables: MeshTables) -> None:
        self.tables, self.is_retired = tables, False

    def leave(self) -> None:
        self.tables.readers.pop()


class MeshSpace:
    """The holder of a mesh's present snapshot, through which queries read and edits write.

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

    def write(self, edit: Edit, rebuild: Callable[[], MeshTables] | None = None) -> None:
        """Publish the tables as an edit leaves them, or those that it returns.

        If it fails, they may be half done, so those from `rebuild` take their place.
        """
        with self._writing:
            tables = (snapshot := self.snapshot).tables
            try:
                snapshot.is_retired = True
                if tables.readers:
                    snapshot.is_retired = False
                    tables = tables.copy()
                tables = edit(tables) or tables
                self.snapshot, snapshot.is_retired = MeshSnapshot(tables), True
            except BaseException:
                try:
                    tables = rebuild() if rebuild else tables
                finally:
                    self.replace(tables)
                raise

    def replace(self, tables: MeshTables) -> None:
        """Publish tables that have been built anew."""
        with self._writing:
            old = self.snapshot
            self.snapshot, old.is_retired = MeshSnapshot(tables), True
