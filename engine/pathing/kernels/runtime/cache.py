"""Compiled kernels on disk: those that were packed with the library, and those that it has cached.

Numba's own cache looks only at the file that defines a function, so it would go on running old code after an edit to a
helper or constant elsewhere. It also keeps an index that processes starting together can scramble. Here each compiled
function is one file, named after everything that went into it, and there is no index. So a file that does not match is
never found, wherever it lies.
"""

import contextlib
import pickle
import sys
import uuid
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core import caching, serialize
from numba.core.compiler import CompileResult
from numba.misc.appdirs import AppDirs

from . import identity

PACKED = "packed"  # A folder of the kernels' package, with a folder in it for each level of processor
_KERNELS = __name__.rsplit(".", 2)[0]
_BESIDE_SOURCES = Path(__file__).parents[1] / "__pycache__"

# While kernels are being packed: where to put a copy of each that is used.
export_to: list[Path] = []


def cache_folders() -> list[Path]:
    """Where kernels are looked for. They are stored in the first that can be written."""
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, "fringe-engine")]
    users = Path(AppDirs("numba", appauthor=False).user_cache_dir, "fringe-engine")
    return [users] if getattr(sys, "frozen", False) else [_BESIDE_SOURCES, users]


def _write_whole(file: Path, data: bytes) -> None:
    """Write a file whole or not at all, while other processes may be writing or reading the same one."""
    draft = file.with_name(f"{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(file)
    except PermissionError:
        if not file.is_file():  # Windows will not replace an open file. Its name says that it holds the same kernel.
            raise
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def store(name: str, data: bytes) -> Path | None:
    """Put a file in the cache, and return its folder. Failing costs the next process a compile, no more."""
    for folder in cache_folders():
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            _write_whole(folder / name, data)
            return folder
    return None


def _without_bitcode(compiled: Any) -> tuple[Any, ...]:
    """A compiled kernel in its stored form, with its bitcode cut down to the exported names.

    Numba keeps the bitcode for linking the kernel into other functions.
    """
    (name, kind, (machine_code, _)), *rest = compiled._reduce()
    exported = [each.name for each in compiled.library.get_defined_functions() if each.linkage != llvm.Linkage.internal]
    names = llvm.parse_assembly("".join(f'define void @"{each}"() {{ ret void }}\n' for each in exported))
    return (name, kind, (machine_code, names.as_bitcode())), *rest


class KernelCache(caching.NullCache):
    """The stored forms of one kernel."""

    def __init__(self, function: Callable[..., Any], is_linkable: bool) -> None:
        self._name, self._module, self._is_linkable = function.__name__, function.__module__, is_linkable

    def load_overload(self, kinds: Any, context: Any) -> Any:
        packed_name, cached_name = self._file_names(kinds, context.codegen())
        levels = identity.levels_within(context.codegen().magic_tuple()[2])
        files: list[Any] = [resources.files(_KERNELS) / PACKED / level / packed_name for level in levels]
        for file in files + [folder / cached_name for folder in cache_folders()]:
            try:
                stored = pickle.loads(data := file.read_bytes())
            except (OSError, EOFError, pickle.UnpicklingError):
                continue
            self._export(packed_name, data)
            return CompileResult._rebuild(context, *stored)
        return None

    def save_overload(self, kinds: Any, compiled: Any) -> None:
        packed_name, cached_name = self._file_names(kinds, compiled.codegen)
        data = serialize.dumps(compiled._reduce() if self._is_linkable else _without_bitcode(compiled))
        self._export(packed_name, data)
        if store(cached_name, data) == _BESIDE_SOURCES:  # Any other folder may serve other versions too.
            for file in _BESIDE_SOURCES.glob(f"{self._name}-*.nbc"):
                if str(identity.SOURCES) not in file.name:
                    with contextlib.suppress(OSError):
                        file.unlink()

    def _file_names(self, kinds: Any, codegen: Any) -> tuple[str, str]:
        # A stored kernel names its module, which changes when the package is copied into a game.
        stem = f"{self._name}-{identity.SOURCES}-{identity.digest((self._module, kinds, identity.toolchain()))}"
        return f"{stem}.nbc", f"{stem}-{identity.digest(codegen.magic_tuple())}.nbc"

    def _export(self, name: str, data: bytes) -> None:
        for folder in export_to:
            _write_whole(folder / name, data)


def cache_for(function: Callable[..., Any], is_linkable: bool) -> Any:
    """The cache of a kernel.

    If the kernels' code cannot be identified, nothing is kept, since nothing kept could be trusted.
    """
    return KernelCache(function, is_linkable) if identity.SOURCES else caching.NullCache()
