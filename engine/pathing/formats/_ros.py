"""ROS occupancy maps: a YAML file that names an image and says how to read it."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.extras import require
from .._maps.grid.placement import Placement
from ._common import MapData, MapFormatError, expecting, finite, linked_file
from ._image import read_pixels


def read_ros(file: Path) -> MapData:
    """Free cells cost 1, partly occupied ones 1 plus their percentage, and occupied or unknown ones are walls."""
    with expecting(file, "ROS map"):
        settings = _read_settings(file)
        placement = _placement(settings)
        pixels = read_pixels(linked_file(file, settings["image"], "image"))
        # Indexed by the sum of red, green and blue, whose mean is what ROS reads.
        percent = _occupancy(np.arange(3 * 255 + 1) / 3, settings)
    costs = np.where(percent < 100, 1 + percent, np.inf)[pixels[..., :3].sum(axis=2, dtype=np.uint16)]
    costs[pixels[..., 3] < 255] = np.inf
    return MapData(costs, placement)


def _read_settings(file: Path) -> dict[str, Any]:
    yaml = require("yaml", "PyYAML", "Reading a ROS map")
    try:
        settings = yaml.safe_load(file.read_bytes())
    except yaml.MarkedYAMLError as error:
        raise MapFormatError(file, f"broken YAML: {error.problem}", error.problem_mark.line + 1) from None
    except yaml.YAMLError as error:
        raise MapFormatError(file, f"broken YAML: {str(error).splitlines()[0]}") from None
    if not isinstance(settings, dict):
        raise ValueError("expected fields such as image, resolution and origin")
    return settings


def _placement(settings: dict[str, Any]) -> Placement:
    resolution, origin = finite("resolution", settings["resolution"]), settings["origin"]
    if resolution <= 0:
        raise ValueError(f"resolution must be positive, not {resolution:g}")
    if not isinstance(origin, list) or len(origin) != 3:
        raise ValueError(f"origin must be [x, y, yaw], not {origin!r:.60}")
    x, y, yaw = (finite("origin", value) for value in origin)
    return Placement((resolution, resolution), (x, y), y_up=True, rotation=yaw)


def _occupancy(grey: NDArray[np.float64], settings: dict[str, Any]) -> NDArray[np.float64]:
    """The percentage for each shade of grey; 100 or more where it is occupied or unknown."""
    mode = str(settings.get("mode", "trinary")).lower()
    if mode == "raw":
        return np.round(grey)
    if mode not in ("trinary", "scale"):
        raise ValueError(f"mode must be trinary, scale or raw, not {mode!r}")
    free, occupied = (finite(name, settings[name]) for name in ("free_thresh", "occupied_thresh"))
    if not 0 <= free <= occupied <= 1:
        raise ValueError(f"expected 0 <= free_thresh <= occupied_thresh <= 1, found {free:g} and {occupied:g}")
    chance = (grey if int(settings.get("negate", 0)) else 255 - grey) / 255
    if mode == "scale" and free < occupied:
        return np.floor(100 * ((chance - free) / (occupied - free)).clip(0, 1))
    return np.where(chance < free, 0.0, 100.0)
