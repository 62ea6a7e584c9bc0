"""Hatchling, with a hook that compiles the kernels into the wheel.

`FRINGE_PURE_WHEEL=1` leaves them out, and so does an editable install. Neither then needs Numba to be built.
`FRINGE_LEVELS` is `all` to pack every level of processor, or `best` to pack only the one that this machine uses.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
from importlib import metadata
from pathlib import Path
from typing import Any

from hatchling import build
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilder

_COMPILERS = ("numba", "llvmlite")  # A packed kernel runs only with the versions that compiled it.


def __getattr__(name: str) -> Any:
    """The rest of a backend's functions, less the one that would give a wheel's requirements without its pins."""
    if name == "prepare_metadata_for_build_wheel":
        raise AttributeError(name)
    return getattr(build, name)


def _is_pure() -> bool:
    return os.environ.get("FRINGE_PURE_WHEEL", "0") not in ("", "0")


def _is_being_installed() -> bool:
    """Is the wheel for this machine alone? No frontend tells a backend that, but its command line does."""
    import psutil

    try:
        for process in psutil.Process().parents():
            words = process.cmdline()
            if any(Path(word).name.lower().startswith(("pip", "uv")) for word in words[:4]):
                return "install" in words
    except psutil.Error:
        pass
    return False


def _users_compilers() -> list[str]:
    """Pins for the Numba that the user already has, if it will do, so that installing the wheel does not replace it."""
    from packaging.requirements import Requirement

    (admitted,) = [each.specifier for each in map(Requirement, _dependencies()) if each.name == "numba"]
    folders = [sysconfig.get_path("platlib"), sysconfig.get_path("platlib", sysconfig.get_preferred_scheme("user"))]
    is_shared = sys.prefix == sys.base_prefix  # A virtual environment does not see the user's own folder.
    found = {
        name: each.version
        for name in _COMPILERS
        for each in metadata.distributions(name=name, path=folders[: 1 + is_shared])
    }
    return [f"{name}=={version}" for name, version in found.items()] if found.get("numba", "0") in admitted else []


def _dependencies() -> list[str]:
    return WheelBuilder(os.getcwd()).metadata.core.dependencies


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    own = [] if _is_pure() else [*_dependencies(), *_users_compilers(), "psutil"]
    return [*build.get_requires_for_build_wheel(config_settings), *own]


class KernelHook(BuildHookInterface):
    """The build hook that compiles the kernels and adds them to the wheel, unless that is editable or pure."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable" or _is_pure():
            return
        self._scratch = tempfile.TemporaryDirectory(prefix="fringe-wheel-")
        packed = os.path.join(self._scratch.name, "packed")
        levels = os.environ.get("FRINGE_LEVELS") or ("best" if _is_being_installed() else "all")
        command = [sys.executable, "-m", "engine.pathing._shipping", "--pack", packed, "--levels", levels]
        subprocess.run(command, cwd=self.root, check=True)
        build_data["force_include"][packed] = "engine/pathing/kernels/packed"
        build_data["pure_python"], build_data["infer_tag"] = False, True
        build_data["dependencies"] += [f"{name}=={metadata.version(name)}" for name in _COMPILERS]
