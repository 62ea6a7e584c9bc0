"""Running the steps of `warm_up` in other processes, because one process can compile only one kernel at a time."""

import gc
import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

from numba.core.registry import cpu_target
from tqdm import tqdm

from .._queries.threads import cores
from .._warm import STEPS
from ..kernels.runtime import cache, identity

_INSTALLED = Path(cache.__file__).parents[1] / cache.PACKED
_STARTING_PARTS = ("grid", "crowd", "graph", "mesh")
_MARKER = "complete"  # A file in the folder of a level. It says what the kernels there match.


def _stamp() -> str:
    return identity.digest((identity.SOURCES, identity.toolchain(), cache.__name__))


def _levels() -> list[str]:
    """The levels of processor to compile for.

    Only those that this processor can run, because a kernel is compiled by calling it.
    """
    return identity.levels_within(cpu_target.target_context.codegen().magic_tuple()[2])


def _is_packed(level: str) -> bool:
    marker = _INSTALLED / level / _MARKER
    return marker.is_file() and marker.read_text() == _stamp()


def _run_step(part: str, index: int, export: Path | None) -> None:
    gc.disable()  # Collecting what the compiler leaves would take a tenth of this short-lived process's time.
    cache.export_to[:] = [export] if export else []
    STEPS[part][index]()


def _run_steps(steps: list[tuple[str, int]], workers: int, export: Path | None) -> None:
    """Run steps of `warm_up` in several worker processes.

    Neighbouring steps share kernels and helpers, so each worker starts at its own place and goes on in order. Two that
    work side by side in one part compile the same kernels, so they start in parts that have little in common.
    """
    waiting = dict(enumerate(steps))
    apart = [steps.index((part, 0)) for part in _STARTING_PARTS if (part, 0) in steps]
    firsts = list(dict.fromkeys([*apart, *(worker * len(steps) // workers for worker in range(workers))]))[:workers]

    def work(first: int) -> None:
        try:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                for index in [*range(first, len(steps)), *reversed(range(first))]:
                    if step := waiting.pop(index, None):
                        process.submit(_run_step, *step, export).result()
                        bar.update()
        finally:
            waiting.clear()

    title = f"Compiling the pathfinder{f' for {export.name}' if export else ', once'}"
    with tqdm(desc=title, total=len(steps), unit="step") as bar, ThreadPoolExecutor(workers) as threads:
        list(threads.map(work, firsts))


def compile_parts(parts: list[str], workers: int, export: Path | None) -> None:
    processor = cpu_target.target_context.codegen().magic_tuple()
    markers = {part: f"{part}-{identity.digest((_stamp(), processor))}.{_MARKER}" for part in parts}
    if export is None:
        is_packed = any(map(_is_packed, _levels()))
        parts = [part for part in parts if not any((each / markers[part]).exists() for each in cache.cache_folders())]
        if is_packed or not parts:
            return
    steps = [(part, index) for part in parts for index in range(len(STEPS[part]))]
    _run_steps(steps, min(workers, len(steps)), export)
    for part in parts:
        cache.store(markers[part], b"")


def pack(folder: Path, *, all_levels: bool = True) -> None:
    """Fill a folder with every kernel, for each level or for the best alone.

    What the library came with, or has cached, is not compiled again.
    """
    levels, builds = _levels()[: None if all_levels else 1], []
    if not levels:
        sys.exit("fringe-engine: this processor is older than any that kernels are packed for")
    shutil.rmtree(folder, ignore_errors=True)
    missing = [level for level in levels if not _is_packed(level)]
    for level in levels:
        if level not in missing:
            shutil.copytree(_INSTALLED / level, folder / level)
            continue
        (folder / level).mkdir(parents=True)
        environment = {**os.environ, "NUMBA_CPU_NAME": level, "NUMBA_CPU_FEATURES": "", "NUMBA_BOUNDSCHECK": "0"}
        options = ["--export", str(folder / level), "--workers", str(-(-cores() // len(missing)))]
        builds.append(subprocess.Popen([sys.executable, "-m", str(__package__), *options], env=environment))
    if any([build.wait() for build in builds]):  # noqa: C419 - every one is waited for
        sys.exit("fringe-engine: the kernels could not be compiled; the error above says why")
    for level in missing:
        (folder / level / _MARKER).write_text(_stamp())
