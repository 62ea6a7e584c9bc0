"""Set up a virtual environment in .venv, and run something in it.

    python scripts/run.py demo [NAME] [ARGS]   open units (the default), search, tactics, tower-defence, mesh or blocks
    python scripts/run.py test [ARGS]          run the tests on every core, or else run pytest with ARGS
    python scripts/run.py bench [ARGS]         time this library against its peers
    python scripts/run.py lint                 run ruff and mypy
    python scripts/run.py docs [--write]       build the site in build/site; --write first renews docs/reference.md

Each command installs what it needs the first time, and again when pyproject.toml changes.
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

OLDEST_PYTHON = (3, 11)
# Each demo, with the parts of the library that are compiled, on every core, before it starts.
DEMOS = {
    "units": ("grid", "agents"),
    "search": ("grid",),
    "tactics": ("grid",),
    "tower_defence": ("grid",),
    "mesh": ("mesh", "agents"),
    "blocks": ("voxels",),
}
EXTRAS = {
    "demo": ("demo", "maps", "mesh"),
    "test": ("test",),
    "bench": ("bench", "maps", "mesh"),
    "lint": ("lint", "test"),
    "docs": ("docs",),
}


def main(argv: list[str]) -> int:
    if not argv or argv[0] not in EXTRAS:
        asked = argv[:1] in (["-h"], ["--help"])
        print(__doc__, file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("This needs Python {}.{} or later, not {}.".format(*OLDEST_PYTHON, sys.version.split()[0]))
    command, *args = argv
    steps = steps_for(command, args)
    install(EXTRAS[command])
    # Demos and benchmarks stay in the caller's folder, where the files that they name are.
    folder = ROOT if command in ("test", "lint", "docs") else None
    search_path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    # A console that lacks a sign such as µ then shows its code, where Python would raise.
    environment = {"PYTHONIOENCODING": ":backslashreplace", **os.environ, "PYTHONPATH": search_path}
    statuses = [subprocess.call([PYTHON, "-m", *step], cwd=folder, env=environment) for step in steps]
    return next(filter(None, statuses), 0)


def steps_for(command: str, args: list[str]) -> list[list[str]]:
    """The modules that a command runs, each with its arguments."""
    if command == "demo":
        step = demo_step(args)
        is_help = bool({"-h", "--help"} & set(args))
        return [step] if is_help else [["engine.pathing._shipping", *DEMOS[step[0].removeprefix("demos.")]], step]
    if command == "lint":
        if args:
            sys.exit("lint takes no arguments.")
        return [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]]
    if command == "docs":
        if args not in ([], ["--write"]):
            sys.exit("docs takes no argument but --write.")
        build = ["mkdocs", "build", "--strict"]
        return [["scripts.reference"], build] if args else [build]
    if command == "test":
        return [["pytest", *(args or ["--numprocesses=auto"])]]
    return [["scripts.bench", *args]]


def demo_step(args: list[str]) -> list[str]:
    name = args[0].lower().replace("-", "_") if args else ""
    if name in DEMOS:
        return [f"demos.{name}", *args[1:]]
    if args and not args[0].startswith("-") and not Path(args[0]).exists():
        sys.exit(f"{args[0]!r} is neither a map file nor a demo. The demos are {', '.join(DEMOS)}.")
    return ["demos.units", *args]


def install(extras: tuple[str, ...]) -> None:
    if not has_environment():
        create_environment()
    # The folder is part of the stamp because an editable install points at it.
    stamp = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    records = [VENV / f"installed-{extra}" for extra in extras]
    if all(record.is_file() and record.read_text() == stamp for record in records):
        return
    target = f".[{','.join(extras)}]"
    print(f"Installing {target} into {VENV}. This can take a few minutes.", flush=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", target]
    if subprocess.call(pip, cwd=ROOT):
        sys.exit("The installation failed; pip's message above says why.")
    for record in records:
        record.write_text(stamp)


def has_environment() -> bool:
    """Whether the virtual environment is whole. One whose creation was cut short has a Python but no pip."""
    return PYTHON.exists() and any(PYTHON.parent.glob("pip*"))


def create_environment() -> None:
    print(f"Creating {VENV}", flush=True)
    if subprocess.call([sys.executable, "-m", "venv", VENV]):
        sys.exit(f"Could not create {VENV}. Delete it if it exists; on Debian or Ubuntu, also install python3-venv.")
    for record in VENV.glob("installed-*"):
        record.unlink()


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
