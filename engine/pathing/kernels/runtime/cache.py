"""The disk cache of compiled kernels.

Numba's own cache looks only at the file that defines a function, so it would go on running old code after an edit to a
helper or constant elsewhere. It also keeps an index that processes starting together can scramble. Here each compiled
function is one file, named after everything that went into it, and there is no index.
"""

import contextlib
import functools
import hashlib
import pickle
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


@functools.cache
def _sources() -> str:
    """A digest of every kernel's source. A helper may get its body from any package, so imports are no guide."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return _digest([file.read_bytes() for file in files])


class _KernelFiles:
    """The stored forms of one function, behind the methods that Numba calls on its index file."""

    def __init__(self, folder: str, name: str, sources: str) -> None:
        self._folder = Path(folder)
        self._name = name
        self._sources = sources

    def _file(self, key: object) -> Path:
        # A stored kernel names its module, which changes when the package is copied into a game.
        variant = _digest((key, __name__, numba.__version__, numba.config.BOUNDSCHECK))
        return self._folder / f"{self._name}-{self._sources}-{variant}.nbc"

    def load(self, key: object) -> Any:
        try:
            return pickle.loads(self._file(key).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None

    def save(self, key: object, compiled: object) -> None:
        draft = self._folder / f"{uuid.uuid4().hex}.tmp"
        with contextlib.suppress(OSError):  # A full disk costs the next process a compile and nothing more.
            try:
                draft.write_bytes(serialize.dumps(compiled))
                draft.replace(self._file(key))
            finally:
                draft.unlink(missing_ok=True)
            self.flush()

    def flush(self) -> None:
        """Delete what was compiled from other sources."""
        for file in self._folder.glob(f"{self._name}-*.nbc"):
            if self._sources not in file.name:
                file.unlink(missing_ok=True)


class _KernelCache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _KernelFiles(
            self.cache_path, f"{function.__name__}-{sys.implementation.cache_tag}", _sources()
        )


def cache_for(function: Callable[..., Any]) -> Any:
    """The cache of one kernel, or one that keeps nothing where no folder can be written."""
    try:
        return _KernelCache(function)
    except RuntimeError:
        return caching.NullCache()
