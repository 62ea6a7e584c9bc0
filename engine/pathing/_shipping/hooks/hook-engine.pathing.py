"""PyInstaller runs this for any game that imports the library."""

import importlib.util
import subprocess
import sys
from pathlib import Path

from PyInstaller.config import CONF
from PyInstaller.utils.hooks import get_package_paths

_, _package = get_package_paths("engine.pathing")
_packed = Path(CONF["workpath"], "fringe-engine-kernels")
subprocess.run(
    [sys.executable, "-m", "engine.pathing._shipping", "--pack", _packed], cwd=Path(_package).parents[1], check=True
)
datas = [(str(_packed), "engine/pathing/kernels/packed")]

# The packed kernels are named after their sources, so those must be there to be recognised.
module_collection_mode = {"engine.pathing.kernels": "pyz+py"}

# `load_map` imports these by name, where PyInstaller cannot see it.
hiddenimports = [name for name in ("PIL.Image", "yaml", "zstandard") if importlib.util.find_spec(name.split(".")[0])]
