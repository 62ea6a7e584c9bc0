"""Handles, through which a user's compiled code searches a grid's tables."""

import numpy as np

from .._maps.space import SearchSpace
from .._search.accelerator import Allowance
from .._search.router import Binding, Router
from ..kernels.jit.handles import CODE, HOME, IS_STALE, ROUTER, WORDS, Handle, withdraw
from ..kernels.routing.arrays import ANY_REGION, BY_CELLS, BY_JUMPS, NEARBY, TREE


class _HandleWords(np.ndarray):
    """The array of words behind a handle. It keeps alive what they point at, and the handle's `_Reader`."""

    binding: Binding
    reader: "_Reader"


class _Reader:
    """A handle's registration as a reader of a snapshot. An edit withdraws the handle, and waits until it is idle."""

    def __init__(self) -> None:
        self.words = np.zeros(len(WORDS), np.int64)

    def wait_until_idle(self) -> None:
        withdraw(self.words)


class HandleCache:
    """Keeps a finder's current handle, and makes another when that is stale.

    The handles share one router, since each is withdrawn before the next is made.
    """

    def __init__(self, space: SearchSpace, method: str) -> None:
        self._space, self._method = space, method
        self._router: Router | None = None
        self._handle: Handle | None = None

    def handle(self) -> Handle:
        with self._space.tables.lock:
            if self._handle is None or self._handle.words[IS_STALE]:
                self._handle = self._new_handle()
            return self._handle

    def _new_handle(self) -> Handle:
        space, reader = self._space, _Reader()
        snapshot = space.tables.admit(reader)
        router = self._router = self._router or Router(space.size, snapshot)
        router.fit(snapshot)
        snapshot.repair_deferred(Allowance())
        binding = Binding(router, snapshot, self._method)
        binding.reach[0] = ANY_REGION
        if binding.hierarchy is not None:
            router.allow_any_route(binding.hierarchy)
        for method in (NEARBY, BY_CELLS, *[BY_JUMPS] * binding.has_jumps, *[TREE] * (binding.hierarchy is not None)):
            router.link(binding, method)
        reader.words[[HOME, CODE, ROUTER]] = reader.words.ctypes.data, *binding.solver
        words = reader.words.view(_HandleWords)
        words.binding, words.reader = binding, reader
        rows = np.empty((space.size, 2), np.int32) if self._handle is None else self._handle.rows
        return Handle(space.shape[0], space.shape[1], np.asarray(words.data), rows)
