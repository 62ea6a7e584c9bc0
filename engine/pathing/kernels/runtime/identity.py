"""What went into a compiled kernel: its sources, the tools that compiled it, and the processor that it is for."""

import hashlib
import importlib.util
import marshal
import pkgutil
import sys
from collections.abc import Iterator
from typing import Any

import llvmlite
import numba
from llvmlite import binding as llvm

# This Python's architecture. `platform.machine()` names the processor, which may be an ARM one that emulates x86-64.
_ARCHITECTURE = llvm.get_process_triple().split("-")[0]

_V2 = {"cx16", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3"}
_V3 = _V2 | {"avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"}

# The processors that packed kernels are compiled for, the best first, each with the features that it assumes.
_LEVELS: dict[str, set[str]] = {"x86-64-v3": _V3, "x86-64-v2": _V2} if _ARCHITECTURE == "x86_64" else {"generic": set()}


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _code_under(package: Any) -> Iterator[tuple[str, str | bytes]]:
    """Each module of a package, as source or else as bytecode, from wherever Python imports it."""
    for finder, name, is_package in pkgutil.iter_modules(package.submodule_search_locations, package.name + "."):
        spec: Any = finder.find_spec(name, None)
        yield name, spec.loader.get_source(name) or marshal.dumps(spec.loader.get_code(name), 2)
        if is_package:
            yield from _code_under(spec)


def _sources() -> str | None:
    """A digest of all the kernels' sources.

    A helper may get its body from any package, so every kernel depends on all. None if they cannot be listed.
    """
    code = dict(_code_under(importlib.util.find_spec(__name__.rsplit(".", 2)[0])))
    return digest(sorted(code.items())) if __name__ in code else None


# Taken on import, so that files which are edited later are not taken for the code that is running.
SOURCES = _sources()


def toolchain() -> tuple[object, ...]:
    interpreter = (sys.implementation.cache_tag, getattr(sys, "abiflags", ""), sys.maxsize)
    system = (sys.platform, _ARCHITECTURE)
    return numba.__version__, llvmlite.__version__, interpreter, system, bool(numba.config.BOUNDSCHECK)


def levels_within(features: str) -> list[str]:
    """The levels that a processor can run, the best first. `features` is LLVM's list, such as `+avx,-fma`."""
    present = {feature[1:] for feature in features.split(",") if feature.startswith("+")}
    return [level for level, assumed in _LEVELS.items() if assumed <= present]
