"""ROS occupancy maps: a YAML file that names an image and says how to read it."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.extras import require
from .._maps.grid.placement import Placement
from ._common import CostTable, MapData, MapFormatError, expecting, finite, linked_file, with_costs
from ._image import greys_of, pixels_of_colour, read_pixels

_UNKNOWN = 205  # The grey in which ROS saves an unknown cell


def read_ros(file: Path, *, costs: CostTable | None = None) -> MapData:
    """Read a ROS map. Free cells cost 1, and partly occupied ones 1 plus their percentage. The rest are walls."""
    with expecting(file, "ROS map"):
        settings = _read_settings(file)
        placement, mode = _placement(settings), str(settings.get("mode", "trinary")).lower()
        pixels = read_pixels(linked_file(file, settings["image"], "image"))
        percent = _occupancy(np.arange(256, dtype=np.float32), mode, settings).astype(np.float64)
    cell_costs = np.where(percent < 100, 1 + percent, np.inf)[greys_of(pixels)]
    cell_costs[(pixels[..., 3] < 255) & (mode != "raw")] = np.inf
    is_doubtful = pixels_of_colour(pixels, _UNKNOWN) & (cell_costs == 1) & (mode == "trinary")
    for key, cost in (costs or {}).items():
        is_given = pixels_of_colour(pixels, key)
        cell_costs[is_given], is_doubtful[is_given] = cost, False
    doubt = (
        f"grey {_UNKNOWN} is how ROS saves unknown cells, but with this free_thresh they are free, and are read so; "
        f"give {_UNKNOWN} a cost of 0 or 1 with `costs`"
    )
    rule = with_costs("cells that are occupied or unknown", costs)
    return MapData(cell_costs, placement, rule=rule, doubts=[doubt] * bool(is_doubtful.any()))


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


def _occupancy(grey: NDArray[np.float32], mode: str, settings: dict[str, Any]) -> NDArray[np.floating]:
    """The occupancy of each shade in percent, or 100 or more if occupied or unknown. Like nav2, it uses float32."""
    if mode == "raw":
        return np.round(grey)
    if mode not in ("trinary", "scale"):
        raise ValueError(f"mode must be trinary, scale or raw, not {mode!r}")
    free, occupied = (finite(name, settings[name]) for name in ("free_thresh", "occupied_thresh"))
    if not 0 <= free <= occupied <= 1:
        raise ValueError(f"expected 0 <= free_thresh <= occupied_thresh <= 1, found {free:g} and {occupied:g}")
    chance = grey / 255 if int(settings.get("negate", 0)) else 1 - grey / 255
    if mode == "scale" and free < occupied:
        return np.floor(100 * ((chance - free) / (occupied - free)).clip(0, 1) + 0.5)
    return np.where(chance <= free, 0.0, 100.0)
