"""Prove that the library works outside the checkout with its base dependencies alone, however it is installed.

Run `python scripts/check_install.py`. The git check installs the last commit; the others use the working tree.
The builds share one cache, so each level's kernels are compiled once, and the best level's once more after a helper has
been changed.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

USE_THE_LIBRARY = """
import importlib.util, pathlib, sys
import engine.pathing
from engine.pathing import Pathfinder, load_map

home = pathlib.Path(engine.pathing.__file__).resolve().parent
assert home == pathlib.Path(sys.argv[1]).resolve(), f"imported from {home}"
assert (home / "py.typed").is_file(), "py.typed is missing"
for optional in ("PIL", "yaml", "zstandard", "distributed", "pyglet", "scipy", "networkx", "shapely"):
    assert importlib.util.find_spec(optional) is None, f"{optional} came with the base install"
path = Pathfinder(load_map("level.txt", diagonal="never")).find((0, 0), (2, 0))
assert list(path) == [(0, 0), (0, 1), (1, 1), (2, 1), (2, 0)] and path.cost == 6, path
"""

USE_A_MESH = """
from numba.core import event
from engine.pathing import Agents, NavMesh, Pathfinder

with event.install_recorder("numba:compile") as compiles:
    mesh = NavMesh([(0, 0), (8, 0), (8, 9), (0, 9)])
    mesh.add_obstacle([(3, -1), (4, 3), (5, -1)])
    assert Pathfinder(mesh).find((0, 0), (8, 0)).cost == 10
    agents = Agents(mesh)
    agents.move_to(agents.add((1, 1)), (7, 1))
    agents.step(20)
    assert agents.arrived.all()
assert not compiles.buffer, "it compiled"
"""


class Sandbox:
    """A fresh virtual environment, and a folder with a map and queries to run it in."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.environment = {
            key: value for key, value in os.environ.items() if not key.startswith(("PYTHON", "NUMBA", "FRINGE"))
        }
        self.building = {"NUMBA_CACHE_DIR": str(folder / "build-cache")}
        self.programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        site = self.run("python", "-c", "import sysconfig; print(sysconfig.get_path('purelib'))")
        self.package = Path(site.strip(), "engine", "pathing")
        shutil.copy(ROOT / "scripts" / "frozen_game.py", folder / "game.py")
        (folder / "level.txt").write_text(".#.\n.3.\n")
        (folder / "queries.csv").write_text("start_x,start_y,goal_x,goal_y,length\n0,0,2,0,6\n2,1,2,0,1\n")

    def run(self, program: str, *args: str | Path, status: int = 0, **variables: str) -> str:
        command = [self.programs / program, *args]
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment | variables, capture_output=True, text=True
        )
        expect(done.returncode == status, f"{program} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout + done.stderr

    def pip(self, *args: str | Path, **variables: str) -> None:
        self.run("python", "-m", "pip", "--disable-pip-version-check", *args, status=0, **(self.building | variables))

    def uninstall(self) -> None:
        self.pip("uninstall", "--yes", "fringe-engine")
        shutil.rmtree(self.package.parent, ignore_errors=True)  # Compiled kernels, which pip does not know about.

    def use_library_and_command(self, **variables: str) -> None:
        self.run("python", "-c", USE_THE_LIBRARY, self.package, status=0, **variables)
        batch = ("batch", "level.txt", "queries.csv", "--check", "--diagonal", "never")
        report = self.run("fringe", *batch, status=0, **variables)
        expect("2 of 2 lengths match" in report, f"fringe batch printed:\n{report}")

    def play(self, *command: str | Path, folder: Path | None = None, graph: float = 2) -> None:
        """Run the game with no home that can be written, and see that it is right and compiles nothing."""
        nowhere = str(self.folder / "level.txt" / "home")
        environment = self.environment | {"HOME": nowhere, "XDG_CACHE_HOME": nowhere}
        printed = subprocess.check_output(command, cwd=folder or self.folder, env=environment, text=True)
        right = {"grid": 47, "flow": 47, "graph": graph, "arrived": 2, "compiled": 0}
        expect(json.loads(printed) == right, f"{command} printed {printed}")

    def levels(self) -> list[str]:
        """The levels of processor that this machine can pack, the best last."""
        program = "from engine.pathing._shipping.build import _levels; print(*_levels())"
        return self.run("python", "-c", program).split()[::-1]

    @staticmethod
    def levels_in(folder: Path) -> list[str]:
        return sorted({file.parent.name for file in folder.rglob("packed/*/*.nbc")})

    def pins(self) -> list[str]:
        """The packages of which the installed library needs one exact version."""
        program = "from importlib.metadata import requires; print(*requires('fringe-engine'), sep='\\n')"
        return sorted(re.findall(r"^([\w-]+)==", self.run("python", "-c", program), re.MULTILINE))

    def freeze(self, *options: str, **variables: str) -> Path:
        arguments = ("--noconfirm", "--distpath", "frozen", *options, "game.py")
        self.run("pyinstaller", *arguments, status=0, **(self.building | variables))
        return self.folder / "frozen"


def expect(condition: bool, failure: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {failure}")


def check_wheel(sandbox: Sandbox) -> None:
    sandbox.pip("wheel", "--no-deps", "--wheel-dir", "dist", ROOT)
    (wheel,) = (sandbox.folder / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        strays = [name for name in archive.namelist() if not name.startswith(("engine/pathing/", "fringe_engine-"))]
    expect(not strays, f"the wheel holds files outside engine/pathing: {strays}")
    expect(not wheel.name.endswith("any.whl"), f"{wheel.name} is not tagged for the machine code in it")
    sandbox.pip("install", wheel)
    expect(sandbox.levels_in(sandbox.package) == sandbox.levels(), "a wheel to give away lacks a level")
    expect(sandbox.pins() == ["llvmlite", "numba"], "a wheel with kernels does not pin their compilers")
    sandbox.use_library_and_command()
    sandbox.play(sandbox.programs / "python", "game.py")
    expect(sandbox.run("fringe", "--version").split() == ["fringe", wheel.name.split("-")[1]], "--version is wrong")


def check_missing_extra(sandbox: Sandbox) -> None:
    (sandbox.folder / "level.png").touch()
    message = sandbox.run("fringe", "info", "level.png", status=2)
    expect("pip install pillow" in message and "Traceback" not in message, f"without Pillow, it printed:\n{message}")
    message = sandbox.run("fringe", "info", "level.txt", "--mesh", status=2)
    expect("pip install shapely" in message, f"without Shapely, it printed:\n{message}")


def check_read_only(sandbox: Sandbox) -> None:
    """Check that the library works when it can write no cache.

    Permissions do not bind root, so every folder that a cache could go in is also blocked by a file.
    """
    for cache in list(sandbox.package.rglob("__pycache__")):
        shutil.rmtree(cache)
        cache.touch()
    modes = {path: path.stat().st_mode for path in [sandbox.package, *sandbox.package.rglob("*")]}
    nowhere = str(sandbox.folder / "level.txt" / "home")
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        sandbox.use_library_and_command(HOME=nowhere, XDG_CACHE_HOME=nowhere)
        written = set(sandbox.package.rglob("*")) - set(modes)
        expect(not written, f"files were written into the install: {sorted(written)}")
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
        for blocker in list(sandbox.package.rglob("__pycache__")):
            blocker.unlink()


def check_git_url(sandbox: Sandbox) -> None:
    sandbox.uninstall()
    sandbox.pip("install", f"git+{ROOT.as_uri()}")
    expect(sandbox.levels_in(sandbox.package) == sandbox.levels()[-1:], "an install packed more than the best level")
    sandbox.use_library_and_command()
    sandbox.play(sandbox.programs / "python", "game.py")


def check_frozen(sandbox: Sandbox) -> None:
    sandbox.pip("install", "pyinstaller")
    for options, program in ((["--onedir"], "game/game"), (["--onefile", "--name", "whole"], "whole")):
        frozen = sandbox.freeze(*options)
        for folder in (sandbox.folder, frozen):
            began = time.perf_counter()
            sandbox.play(frozen / program, folder=folder)
            print(f"Frozen with {options[0]}, the game ran in {time.perf_counter() - began:.1f} s.")
    expect(sandbox.levels_in(frozen / "game") == sandbox.levels(), "a frozen game lacks a level")
    size = sum(file.stat().st_size for file in (frozen / "game").rglob("*") if not file.is_symlink())
    print(f"A frozen game takes {size / 1e6:.0f} MB, or {(frozen / 'whole').stat().st_size / 1e6:.0f} MB as one file.")


def check_frozen_mesh(sandbox: Sandbox) -> None:
    sandbox.pip("install", "shapely")
    (sandbox.folder / "mesh.py").write_text(USE_A_MESH)
    sandbox.run("pyinstaller", "--noconfirm", "--distpath", "frozen", "mesh.py", status=0, **sandbox.building)
    subprocess.run([sandbox.folder / "frozen" / "mesh" / "mesh"], env=sandbox.environment, check=True)
    sandbox.pip("uninstall", "--yes", "shapely")


def check_updated_game(sandbox: Sandbox) -> None:
    """Check a game frozen from an editable install, in which a helper that a kernel calls has been changed."""
    sandbox.uninstall()
    project = sandbox.folder / "project"
    shutil.copytree(ROOT, project, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "docs"))
    helper = project / "engine" / "pathing" / "kernels" / "graph" / "edges.py"
    helper.write_text(helper.read_text("utf-8").replace("g + cost", "g + cost + 10"), "utf-8")
    sandbox.pip("install", "--editable", project)
    sandbox.play(sandbox.freeze("--onedir", FRINGE_LEVELS="best") / "game" / "game", graph=12)


def check_pure_wheel(sandbox: Sandbox) -> None:
    sandbox.uninstall()
    sandbox.pip("wheel", "--no-deps", "--wheel-dir", "pure", ROOT, FRINGE_PURE_WHEEL="1")
    (wheel,) = (sandbox.folder / "pure").glob("*-py3-none-any.whl")
    sandbox.pip("install", wheel)
    expect(not list(sandbox.package.rglob("*.nbc")), "a pure wheel holds kernels")
    expect(not sandbox.pins(), "a pure wheel pins a version")
    sandbox.use_library_and_command()


def check_copied_into_a_game(sandbox: Sandbox) -> None:
    sandbox.uninstall()
    engine = sandbox.folder / "engine"
    shutil.copytree(ROOT / "engine" / "pathing", engine / "pathing", ignore=shutil.ignore_patterns("__pycache__"))
    (engine / "__init__.py").write_text("TITLE = 'a game'\n")
    sandbox.run("python", "-c", USE_THE_LIBRARY + "assert engine.TITLE == 'a game'", engine / "pathing")


CHECKS = (
    *(check_wheel, check_missing_extra, check_git_url, check_frozen, check_frozen_mesh, check_updated_game),
    *(check_pure_wheel, check_read_only, check_copied_into_a_game),
)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="fringe-install-") as folder:
        sandbox = Sandbox(Path(folder))
        for check in CHECKS:
            check(sandbox)
            print("ok:", check.__name__.removeprefix("check_").replace("_", " "), flush=True)


if __name__ == "__main__":
    main()
