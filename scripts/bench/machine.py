"""The hardware and versions behind a run."""

import os
import platform
from importlib import metadata
from pathlib import Path

from .report import markdown_table

LIBRARY = ("fringe-engine", "numba", "numpy", "shapely")
PEERS = (
    *("nano-astar", "pyastar2d", "tcod", "w9-pathfinding", "pathfinding", "dijkstra3d"),
    *("pynavmesh", "pyrvo", "scipy", "networkx"),
)


def _processor() -> str:
    """The processor's model name, which `platform.processor()` does not give on Linux."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or "unknown processor")


def _version(package: str) -> str:
    try:
        return f"{package} {metadata.version(package)}"
    except metadata.PackageNotFoundError:
        return f"{package} (not installed)"


def describe_machine() -> str:
    return markdown_table(
        ["Part", "Used"],
        [
            ["Processor", f"{_processor()}, {os.cpu_count()} logical cores"],
            ["System", f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"],
            ["Library", ", ".join(map(_version, LIBRARY))],
            ["Peers", ", ".join(map(_version, PEERS))],
        ],
    )
