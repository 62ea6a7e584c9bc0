"""The library as it was at another commit, to be run beside the present one."""

import contextlib
import io
import multiprocessing
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Prints the processor time, from the start of Python, at each of three stages.
_COLD_START = """
import time
import numpy as np
from engine.pathing import FlowField, Grid, Pathfinder, warm_up

grid = Grid(np.ones((64, 64)))
finder = Pathfinder(grid)
finder.find((0, 0), (50, 40))
print(time.process_time())
grid.set_cost((5, 5), 0)
finder.find((0, 0), (50, 0), blocked=[(20, 0)])
finder.find_nearest((0, 0), [(9, 9), (30, 3)])
finder.reachable((0, 0), 5)
FlowField(grid, (9, 9))
print(time.process_time())
warm_up()
print(time.process_time())
"""


def archive_of(commit: str) -> bytes:
    command = ["git", "archive", "--format=zip", "--end-of-options", commit, "engine/pathing"]
    try:
        return subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
    except (FileNotFoundError, subprocess.CalledProcessError) as error:
        reason = getattr(error, "stderr", b"git is not installed").decode().strip()
        raise ValueError(f"git cannot give engine/pathing at {commit}: {reason}") from None


@contextlib.contextmanager
def unpacked(archive: bytes) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="fringe-older-") as folder:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        yield Path(folder)


def _import_from(root: Path) -> None:
    sys.path.insert(0, str(root))
    if hasattr(os, "sched_setaffinity"):  # The cores of a shared machine are not equally quick.
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def process_for(root: Path) -> ProcessPoolExecutor:
    """A process whose `engine.pathing` is the one under `root`.

    Two versions cannot share one: Numba takes their tuples for each other's, and dispatches one of them slowly.
    """
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _import_from, (root,))


def compile_times(root: Path) -> list[float]:
    """Seconds from an empty cache to the first path, to the end of a game's usual calls, and to `warm_up`'s end."""
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache, "PYTHONPATH": str(root)}
        printed = subprocess.check_output([sys.executable, "-c", _COLD_START], cwd=root, env=environment)
    return [float(word) for word in printed.split()]
