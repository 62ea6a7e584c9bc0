"""Run the tests as another platform, or with other versions of Python and Numba, from Linux on x86-64.

    python scripts/platforms.py windows [ARGS]                  the whole suite, under Wine
    python scripts/platforms.py arm [ARGS]                      the lockstep games, under qemu
    python scripts/platforms.py linux --python 3.14 --numba 0.67.0 [ARGS]

ARGS go to pytest, in place of those choices. Each Python comes from conda-forge, through `micromamba`. On Debian, the
emulators are in the packages wine, wine64 and qemu-user-static. Everything is kept in .platforms, where the tests run
on a copy of the working tree, so you can go on editing.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
_EVERY_TEST = ("--numprocesses=auto", "-m", "")


@dataclass(frozen=True)
class Platform:
    """Where a platform's Python and wheels come from, what runs them, and what it tests by default."""

    conda_name: str
    wheel_tags: tuple[str, ...]
    emulator: str | None = None
    conda_packages: tuple[str, ...] = ()
    wheels: tuple[str, ...] = ()  # Beside those of the extra. pip reads requirements' markers as for this machine.
    extra: str = "test"
    tests: tuple[str, ...] = _EVERY_TEST


PLATFORMS = {
    "linux": Platform("linux-64", ()),
    # Under Wine 8, tests with a Dask cluster hang, and mypy cannot load its parser.
    "windows": Platform(
        "win-64", ("win_amd64",), "wine", wheels=("colorama",), tests=(*_EVERY_TEST, "-k", "not cluster and not mypy")
    ),
    # Emulated compiling is ten times slower, and the emulator does not follow a program into its subprocesses.
    "arm": Platform(
        "linux-aarch64",
        ("manylinux2014_aarch64", *(f"manylinux_2_{minor}_aarch64" for minor in range(17, 29))),
        "qemu-aarch64-static",
        conda_packages=("sysroot_linux-aarch64=2.28", "libstdcxx"),
        wheels=("pytest", "pytest-xdist"),
        extra="mesh",
        tests=("tests/release/test_lockstep.py",),
    ),
}


def run(*command: str | Path, **variables: str) -> None:
    if subprocess.call(command, env=os.environ | variables):
        sys.exit(f"{Path(command[0]).name} failed; its message above says why.")


def install(platform: Platform, home: Path, python: str, numba: str | None) -> None:
    """Put a Python in `home/python` and all that the tests import in its site-packages, unless they are there."""
    stamp, requirements = home / "installed", (ROOT / "pyproject.toml").read_bytes()
    if stamp.is_file() and stamp.read_bytes() == requirements:
        return
    prefix, pip = home / "python", (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
    shutil.rmtree(home, ignore_errors=True)
    create = ("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--platform", platform.conda_name)
    run(*create, "--channel", "conda-forge", f"python={python}", *platform.conda_packages)
    run(*pip, "wheel", "--no-deps", "--wheel-dir", home, ROOT, FRINGE_PURE_WHEEL="1")
    (wheel,) = home.glob("*.whl")
    site = prefix / ("Lib" if platform.emulator == "wine" else f"lib/python{python}") / "site-packages"
    tags = [f"--platform={tag}" for tag in platform.wheel_tags]
    wanted = [f"{wheel}[{platform.extra}]", *platform.wheels, *([f"numba=={numba}"] if numba else [])]
    foreign = ["--target", str(site), f"--python-version={python}", "--only-binary=:all:", *tags]
    run(*pip, *(["install", *foreign] if platform.emulator else ["--python", str(prefix), "install"]), *wanted)
    shutil.rmtree(site / "engine")  # The wheel is wanted only for its requirements.
    stamp.write_bytes(requirements)


def copy_project(copy: Path) -> None:
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "dist"))


def interpreter(platform: Platform, home: Path) -> tuple[list[str | Path], dict[str, str]]:
    """The command that starts the platform's Python, and the variables that it needs."""
    prefix = home / "python"
    if platform.emulator is None:
        return [prefix / "bin/python"], {}
    if platform.emulator == "wine":
        # Wine's own C runtime lacks functions that numpy calls, so the one that came with Python is used.
        variables = {"WINEPREFIX": str(home / "wine"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "ucrtbase=n,b"}
        run("wine", "winecfg", "-v", "win10", **variables)
        return ["wine", prefix / "python.exe"], variables | {"WINEPATH": f"Z:{prefix}/Library/bin"}
    sysroot = prefix / "aarch64-conda-linux-gnu/sysroot"
    return [platform.emulator, "-cpu", "neoverse-n1", "-L", sysroot, prefix / "bin/python"], {
        "OPENBLAS_CORETYPE": "ARMV8"
    }


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("platform", choices=PLATFORMS)
    parser.add_argument("--python", default="3.11", metavar="X.Y", help="(3.11; later ones fail under Wine 8)")
    parser.add_argument("--numba", metavar="X.Y.Z", help="(the newest that is admitted)")
    args, tests = parser.parse_known_args()
    platform = PLATFORMS[args.platform]
    if missing := [tool for tool in ("micromamba", platform.emulator) if tool and not shutil.which(tool)]:
        sys.exit(f"This needs {' and '.join(missing)} on the PATH.")
    home = ROOT / ".platforms" / "-".join(filter(None, [args.platform, args.python, args.numba]))
    install(platform, home, args.python, args.numba)
    copy_project(home / "project")
    python, variables = interpreter(platform, home)
    environment = os.environ | variables | {"NUMBA_CACHE_DIR": str(home / "kernels")}
    command = [*python, "-m", "pytest", *(tests or platform.tests)]
    # The output goes through a pipe, because Python under Wine cannot start with it sent to a file.
    streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=home / "project", env=environment, **streams) as process:
        assert process.stdout is not None
        while chunk := os.read(process.stdout.fileno(), 4096):
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
    return process.returncode


if __name__ == "__main__":
    sys.exit(main())
