"""Hatchling, with a hook that compiles the kernels into the wheel.

`FRINGE_PURE_WHEEL=1` leaves them out, and so does an editable install. Neither then needs Numba to be built.
"""

import os
import subprocess
import sys
import tempfile
from typing import Any

from hatchling import build
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilder


def __getattr__(name: str) -> Any:
    """The rest of a backend's functions."""
    return getattr(build, name)


def _is_pure() -> bool:
    return os.environ.get("FRINGE_PURE_WHEEL", "0") not in ("", "0")


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    own = [] if _is_pure() else WheelBuilder(os.getcwd()).metadata.core.dependencies
    return [*build.get_requires_for_build_wheel(config_settings), *own]


class KernelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable" or _is_pure():
            return
        self._scratch = tempfile.TemporaryDirectory(prefix="fringe-wheel-")
        packed = os.path.join(self._scratch.name, "packed")
        command = [sys.executable, "-m", "engine.pathing._shipping", "--pack", packed]
        subprocess.run(command, cwd=self.root, check=True)
        build_data["force_include"][packed] = "engine/pathing/kernels/packed"
        build_data["pure_python"], build_data["infer_tag"] = False, True
