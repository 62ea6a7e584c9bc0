"""Kernels are compiled once, with the right options, and never outlive their sources."""

import os
import shutil
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core.caching import NullCache

import engine.pathing
from engine.pathing import Grid, Pathfinder
from engine.pathing.kernels.runtime import compiler

from ..memory import traced

# Prints a path's cost and the number of kernels that had to be compiled for it.
PROGRAM = """
from numba.core import event
from engine.pathing import Graph, Pathfinder
with event.install_recorder("numba:compile") as compiles:
    cost = Pathfinder(Graph([(0, 1)], 2)).find(0, 1).cost
print(cost, len(compiles.buffer))
"""


def start(folder):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    return subprocess.Popen([sys.executable, "-c", PROGRAM], cwd=folder, env=environment, stdout=subprocess.PIPE)


def result(process):
    cost, compiles = process.communicate(timeout=600)[0].split()
    assert process.returncode == 0
    return float(cost), int(compiles) > 0


@pytest.mark.slow
@pytest.mark.subprocess
def test_a_cold_start_in_two_processes_a_warm_one_and_an_edited_helper(tmp_path):
    package = tmp_path / "engine" / "pathing"
    shutil.copytree(Path(engine.pathing.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "engine" / "__init__.py").touch()
    together = [result(process) for process in [start(tmp_path), start(tmp_path)]]
    assert (2, True) in together and {cost for cost, _ in together} == {2}
    assert result(start(tmp_path)) == (2, False)
    stored = len(list(package.rglob("*.nbc")))
    helper = package / "kernels" / "graph" / "edges.py"  # `route` runs it, from another package.
    helper.write_text(helper.read_text("utf-8").replace("g + cost", "g + cost + 10"), "utf-8")
    assert result(start(tmp_path)) == (12, True)
    assert len(list(package.rglob("*.nbc"))) == stored


def test_kernels_release_the_gil_and_count_no_references():
    def first(array):
        return helper(array)

    helper = compiler.inline(lambda array: array[1:][0])
    kernel = uncached(first)
    assert kernel(np.arange(3)) == 1
    code = kernel.inspect_llvm(kernel.signatures[0])
    assert "PyEval_SaveThread" in code and "NRT_" not in code


def uncached(function):
    kernel = compiler.kernel(function)
    kernel._cache = NullCache()
    return kernel


def test_a_bounds_checked_run_checks_the_types_of_direct_calls(monkeypatch):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    last = compiler.entry_point(uncached(lambda array: array[-1]), np.zeros(1, np.int32))
    assert last(np.arange(4, dtype=np.int32)) == 3
    for wrong in (np.arange(4), np.arange(4, dtype=np.int32)[::2]):
        with pytest.raises(TypeError, match="was compiled for"):
            last(wrong)


def test_two_tuples_that_would_share_machine_code_are_refused():
    rising, falling = namedtuple("Pair", ["low", "high"]), namedtuple("Pair", ["high", "low"])
    low = uncached(lambda pair: pair.low)
    assert low(rising(1, 2.0)) == 1
    with pytest.raises(TypeError, match="cannot tell"):
        low(falling(2, 1.0))


@pytest.mark.skipif(bool(numba.config.BOUNDSCHECK), reason="checking the types of a direct call allocates")
def test_a_query_allocates_only_its_result():
    finder = Pathfinder(Grid(np.ones((512, 512))), method="cells")
    finder.find((0, 0), (5, 0))
    with traced() as memory:
        finder.find((9, 9), (14, 9))
        peak = memory.peak()
    assert peak < 2000
