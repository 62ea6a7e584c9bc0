"""Readers for the files that level editors, robots, spreadsheets and benchmarks save."""

from ._common import MapFormatError, MapWarning
from ._flags import MapFlags
from ._load import load_map
from ._mesh import load_mesh
from ._scenarios import Scenarios, load_scenarios
from ._voxels import load_voxels

__all__ = [
    "MapFlags",
    "MapFormatError",
    "MapWarning",
    "Scenarios",
    "load_map",
    "load_mesh",
    "load_scenarios",
    "load_voxels",
]
