"""How searches and edits share a map across threads.

Each reader has a lock of its own, so readers never wait for each other. An edit marks the map's snapshot stale and
then passes through the lock of every lease on that snapshot, which waits out the searches under way. A reader that
finds its snapshot stale lets go of its lock *before* it asks the map for a new one, so the two cannot deadlock.
"""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from .router import Router
from .snapshot import Snapshot
from .tables import MapTables

Result = TypeVar("Result")


class ReadLease:
    """One reader's right to a map's tables, and its workspaces."""

    def __init__(self, tables: MapTables, *, accelerated: bool = True) -> None:
        """Take a lease. A reader with a budget is not `accelerated`: it does without unrepaired accelerators."""
        self._accelerated = accelerated
        self.tables = tables
        self.lock = threading.RLock()
        self.busy = False  # Seen true by a holder of the lock only when that thread is itself in mid-search.
        self.searchers: list[Router] = []
        self.snapshot = tables.admit(self, accelerated=accelerated)

    def wait_until_idle(self) -> None:
        with self.lock:
            if self.busy:
                raise RuntimeError("this thread is in the middle of a search on this map; let it finish first")

    def renew(self, *, accelerated: bool = True) -> Snapshot:
        """Return the present snapshot. The lease keeps it, unless it may lack accelerators that the lease wants."""
        self.wait_until_idle()
        snapshot = self.tables.admit(self, accelerated=accelerated and self._accelerated)
        with self.lock:
            for searcher in self.searchers:
                searcher.fit(snapshot)
            if accelerated or not self._accelerated:
                self.snapshot = snapshot
        return snapshot

    @contextlib.contextmanager
    def hold(self, *, accelerated: bool = True) -> Iterator[Snapshot]:
        """Give the map's present snapshot, which no edit can change until the block ends.

        A query that reads only the plain tables need not wait for the accelerators to be repaired.
        """
        snapshot = self.snapshot
        while True:
            with self.lock:
                if snapshot.current and not self.busy:
                    try:
                        self.busy = True
                        yield snapshot
                        return
                    finally:
                        self.busy = False
            snapshot = self.renew(accelerated=accelerated)

    def read(self, work: Callable[..., Result], *arguments: Any, accelerated: bool = True) -> Result:
        """Call `work` with the snapshot and these arguments, as under `hold`, which takes as long as a short search."""
        snapshot = self.snapshot
        while True:
            with self.lock:
                if snapshot.current and not self.busy:
                    try:
                        self.busy = True
                        return work(snapshot, *arguments)
                    finally:
                        self.busy = False
            snapshot = self.renew(accelerated=accelerated)

    def searcher(self, index: int = 0) -> Router:
        """One of the lease's routers, made when first wanted. The caller must hold the lease."""
        while len(self.searchers) <= index:
            self.searchers.append(self.tables.new_router(self.snapshot))
        return self.searchers[index]
