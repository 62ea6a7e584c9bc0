"""Stored kernels are found wherever they match, and run nowhere else."""

import compileall
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import engine.pathing
from engine.pathing.kernels.runtime import cache, identity

from .programs import run_program

pytestmark = pytest.mark.subprocess

# Prints where a box ends once one small kernel has grown it, and whether that was compiled. It packs what it uses.
PROGRAM = """
import pathlib, sys, numba, llvmlite, numpy as np
from numba.core import event
exec(sys.argv[1])
from engine.pathing.kernels.grid.boxes import grow_boxes
from engine.pathing.kernels.grid.lattice import SQUARE, STRAIGHTS, Lattice
from engine.pathing.kernels.runtime import cache
cache.export_to += map(pathlib.Path, sys.argv[2:])
with event.install_recorder("numba:compile") as compiles:
    grow_boxes(Lattice(99, 1, False, False, SQUARE, STRAIGHTS), box := np.array([[0, 0, 1, 1]]), box)
print(box[0, 2], len(compiles.buffer) > 0)
"""


@pytest.fixture
def library(tmp_path):
    """A folder with a copy of the library in it."""
    package = tmp_path / "library" / "engine" / "pathing"
    shutil.copytree(Path(engine.pathing.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package.parent / "__init__.py").touch()
    return tmp_path / "library"


def run(source, cache, *export, first="", folder=None, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment |= {"PYTHONPATH": str(source), "NUMBA_CACHE_DIR": str(cache), **variables}
    command = [sys.executable, "-c", PROGRAM, first, *export]
    end, compiled = subprocess.check_output(command, cwd=folder or source.parent, env=environment).split()
    return float(end), compiled == b"True"


def change_a_helper(library):
    helper = library / "engine/pathing/kernels/grid/boxes.py"
    helper.write_text(helper.read_text("utf-8").replace("min(stop + 1, size)", "min(stop + 19, size)"), "utf-8")


def zipped(library, with_sources):
    ignore = shutil.ignore_patterns("__pycache__", *[] if with_sources else ["*.py"])
    if not with_sources:
        compileall.compile_dir(library, legacy=True, force=True, quiet=1)
    shutil.rmtree(staged := library.with_name("staged"), ignore_errors=True)
    return Path(shutil.make_archive(library.with_name("game"), "zip", shutil.copytree(library, staged, ignore=ignore)))


@pytest.mark.slow
@pytest.mark.parametrize("with_sources", [True, False])
def test_an_updated_zip_never_runs_the_old_kernels(library, tmp_path, with_sources):
    cache = tmp_path / "cache"
    assert run(zipped(library, with_sources), cache) == (2, True)
    assert run(tmp_path / "game.zip", cache, folder=cache) == (2, False)
    change_a_helper(library)
    assert run(zipped(library, with_sources), cache) == (20, True)


@pytest.mark.slow
def test_packed_kernels_run_only_where_they_match(library, tmp_path):
    level, caches = list(identity._LEVELS)[-1], (tmp_path / f"cache-{turn}" for turn in range(99))
    (packed := library / "engine/pathing/kernels/packed" / level).mkdir(parents=True)
    assert run(library, next(caches), packed, NUMBA_CPU_NAME=level, NUMBA_CPU_FEATURES="") == (2, True)
    assert run(library, next(caches)) == run(zipped(library, True), next(caches)) == (2, False)
    for first in ("numba.__version__ += '.1'", "llvmlite.__version__ += '.1'", "sys.abiflags = 't'"):
        assert run(library, next(caches), first=first) == (2, True), first
    assert run(library, next(caches), NUMBA_BOUNDSCHECK="1") == (2, True)
    if level != "generic":
        assert run(library, next(caches), NUMBA_CPU_NAME="x86-64", NUMBA_CPU_FEATURES="+sse2,-sse4.2") == (2, True)
    (file,) = packed.iterdir()
    file.write_bytes((whole := file.read_bytes())[:1000])
    assert run(library, next(caches)) == (2, True)
    file.write_bytes(whole)
    change_a_helper(library)
    assert run(library, next(caches)) == (20, True)


def test_a_kernel_is_compiled_even_where_numbas_jit_is_disabled(library, tmp_path):
    check = "import atexit; atexit.register(lambda: numba.config.DISABLE_JIT or print('left enabled'))"
    assert run(library, tmp_path / "cache", first=check, NUMBA_DISABLE_JIT="1") == (2, True)


def test_a_kernel_that_another_process_has_open_is_left_in_place(tmp_path, monkeypatch):
    def refuse(draft, target):
        raise PermissionError("Windows does this")

    monkeypatch.setattr(cache, "cache_folders", lambda: [tmp_path, tmp_path / "spare"])
    monkeypatch.setattr(cache, "export_to", [tmp_path])
    (tmp_path / "kernel.nbc").write_bytes(b"code")
    monkeypatch.setattr(Path, "replace", refuse)
    cache.KernelCache(refuse, False)._export("kernel.nbc", b"code")
    assert cache.store("kernel.nbc", b"code") == tmp_path
    assert [file.name for file in tmp_path.iterdir()] == ["kernel.nbc"]


def test_kernels_are_for_the_python_and_not_for_the_processor_under_it():
    show = "from engine.pathing.kernels.runtime import identity; print(identity.toolchain(), list(identity._LEVELS))"
    emulated = "import numba, platform; platform.machine = lambda: 'another'; "
    assert run_program(emulated + show) == run_program(show)
