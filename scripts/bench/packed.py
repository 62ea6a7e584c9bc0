"""`--packed`: the library as a wheel installs it, with its kernels compiled for a baseline processor."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

from . import against, older
from .catalog import is_noisy
from .harness import Bench
from .report import Cell, times
from .timing import timed

_RACES = ("`find`, one cost, 8-way", "`find`, one cost, prepared", "`find`, terrain", against.HIERARCHY_RACE)
_FIRST_PATH = "from engine.pathing import Grid, Pathfinder; Pathfinder(Grid([[1, 1], [1, 1]])).find((0, 0), (1, 1))"
_ONE_FUNCTION = "import numba\n\n@numba.njit(cache=True)\ndef double(x):\n    return 2 * x\n\ndouble(1)\n"


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory(prefix="fringe-packed-") as name:
        root = Path(name)
        shutil.copytree(older.ROOT / "engine", root / "engine", ignore=shutil.ignore_patterns("__pycache__"))
        packed = root / "engine/pathing/kernels/packed"
        subprocess.run([sys.executable, "-m", "engine.pathing._shipping", "--pack", packed], cwd=older.ROOT, check=True)
        compileall.compile_dir(root, quiet=1)
        _start_up(bench, root)
        rows: list[list[Cell]] = []
        for level in sorted(packed.iterdir(), reverse=True):  # Without the best, the next is loaded.
            rows += _speeds(bench, root, level.name, judged=not rows)
            shutil.rmtree(level)
    bench.report.table("Geometric means over the maps.", ["Work", "Level", "Native, µs", "Packed, µs", "Ratio"], rows)


def _start_up(bench: Bench, root: Path) -> None:
    (root / "yardstick.py").write_text(_ONE_FUNCTION)
    environment = {**os.environ, "PYTHONPATH": str(root)}

    def start(*arguments: str) -> float:
        return timed(lambda: subprocess.run([sys.executable, *arguments], cwd=root, env=environment, check=True))

    turns = [(start("-c", _FIRST_PATH), start("yardstick.py")) for _ in range(bench.size(11, 3))]
    ours, yardstick = map(median, zip(*turns[1:], strict=True))
    rows: list[list[Cell]] = [["The first path", ours], ["Importing Numba and calling one cached function", yardstick]]
    bench.report.table("From the start of Python to its end.", ["Program", "Seconds"], rows)
    bench.report.at_most("Starting Python to the first path", ours / yardstick, 1.5, "× one cached function")


def _speeds(bench: Bench, root: Path, level: str, judged: bool) -> list[list[Cell]]:
    works = [work.sample(4 * bench.queries) for work in bench.maps.reference if not is_noisy(work)]
    rows: list[list[Cell]] = []
    with older.process_for(older.ROOT) as native, older.process_for(root) as packed:
        for name in _RACES:
            each = [against.race(bench, [native, packed], name, work) for work in works]
            own, shipped = map(geometric_mean, zip(*each, strict=True))
            rows.append([name, level, own, shipped, times(shipped / own)])
            if judged:
                bench.report.at_most(f"{name}, packed", shipped / own, 1.1, "× native")
    return rows
