"""Choosing the reader for a file, and making a grid of what it read."""

from __future__ import annotations

import math
import os
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np

from .._core.checks import is_real
from .._core.types import Diagonal, Layout, Wrap
from .._maps.grid.floors import Floors
from .._maps.grid.grid import Grid
from .._maps.grid.hexgrid import HexGrid
from ._common import CostTable, MapData, MapFormatError, MapWarning, check_options, listing, numbered_lines, read_json
from ._fences import put_up_fences
from ._image import read_image
from ._ldtk import read_ldtk
from ._letters import read_moving_ai, read_sketch
from ._npy import read_npy
from ._ros import read_ros
from ._spreadsheet import read_spreadsheet
from ._tiled import read_tiled
from ._voxels.models import MODEL_SUFFIXES

Reader = Callable[..., MapData]

MOVE_OPTIONS = ("diagonal", "diagonal_cost", "wrap")

_SUFFIXES: dict[Reader, str] = {
    read_tiled: ".tmx .tmj .xml .world",
    read_ldtk: ".ldtk .ldtkl",
    read_image: ".png .bmp .gif .jpg .jpeg .tga .tif .tiff .webp .pbm .pgm .pnm .ppm",
    read_ros: ".yaml .yml",
    read_spreadsheet: ".csv .tsv",
    read_npy: ".npy",
}
_READERS = {suffix: reader for reader, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_TEXT_SUFFIXES = (".map", ".txt", "")


class ReadOptions(TypedDict, total=False):
    """The options that say how to read what a file holds, except for `depth`."""

    costs: CostTable | None
    wall_property: str | None
    wall_layers: str | Iterable[str] | None
    wall_shapes: bool | None
    cost_property: str | None
    world: str | int | None
    level: str | int | None
    layer: str | int | None
    threshold: float | None
    header: bool | None
    empty: int | str | None
    wall_class: str | Iterable[str] | None
    walkable_property: str | None


class _Options(ReadOptions, total=False):
    """The keyword options of `load_map`, except for `depth`, for type checkers."""

    diagonal: Diagonal | None
    diagonal_cost: float | None
    wrap: Wrap | None
    layout: Layout | None
    fences: bool | None
    kind_property: str | None


@overload
def load_map(
    file: str | os.PathLike[str], *, depth: int | None = None, **options: Unpack[_Options]
) -> Grid | HexGrid: ...
@overload
def load_map(file: str | os.PathLike[str], *, depth: Literal["all"], **options: Unpack[_Options]) -> Floors: ...
def load_map(
    file: str | os.PathLike[str],
    *,
    diagonal: Diagonal | None = None,
    diagonal_cost: float | None = None,
    wrap: Wrap | None = None,
    layout: Layout | None = None,
    costs: CostTable | None = None,
    wall_property: str | None = None,
    wall_layers: str | Iterable[str] | None = None,
    wall_shapes: bool | None = None,
    cost_property: str | None = None,
    world: str | int | None = None,
    level: str | int | None = None,
    layer: str | int | None = None,
    threshold: float | None = None,
    header: bool | None = None,
    empty: int | str | None = None,
    wall_class: str | Iterable[str] | None = None,
    walkable_property: str | None = None,
    fences: bool | None = None,
    depth: int | Literal["all"] | None = None,
    kind_property: str | None = None,
) -> Grid | HexGrid | Floors:
    """Read a map file as a `Grid`, or as a `HexGrid` if its cells are hexagons.

    It reads Tiled, LDtk, ROS and Moving AI maps, images, `.npy` arrays, CSV tables and text sketches. None leaves an
    option at its default. Where the defaults choose between plausible readings, a `MapWarning` says so. See
    docs/formats.md for how each format is read.

    Args:
        diagonal: When a diagonal step is allowed, as for `Grid`.
        diagonal_cost: The length of a diagonal step, as for `Grid`.
        wrap: Which opposite edges are joined, as for `Grid`.
        layout: Read the cells as hexagons with this layout, as for `HexGrid`.
        costs: For any format but Tiled, a mapping from what a cell holds to its cost, with 0 for a wall.
        wall_layers: For Tiled, the layers whose tiles and shapes are walls.
        wall_property: For Tiled, a property that marks a tile, an object or a layer as a wall.
        wall_class: For Tiled, the classes of tiles and objects that are walls.
        walkable_property: For Tiled, a property that marks a wall where it is false.
        wall_shapes: For Tiled, whether tiles' collision shapes are walls.
        cost_property: For Tiled, the property that holds costs.
        kind_property: For Tiled, the property that holds kinds of ground, which are numbers from 0 to 255.
        fences: For Tiled, pass False to have a line between cells block cells, instead of becoming a fence.
        world: For LDtk, the world to read.
        level: For LDtk, the level to read. `"all"` reads all the levels at one `depth`.
        layer: For LDtk, the IntGrid layer to read. Its values become the map's `kinds`.
        depth: For LDtk, the depth to read. `"all"` reads the whole world, and returns a `Floors`.
        threshold: For an image, the brightness out of 255 below which a pixel is a wall. The default is 128.
        header: For a CSV, whether the first row labels the columns.
        empty: For a CSV of tile numbers, the value that is open. Any other is a wall, unless `costs` has it.

    Raises:
        MapFormatError: The file is broken, or cannot be read as a map.
        ValueError: An option is not for this format.
    """
    options = _given(
        costs=costs, threshold=threshold, header=header, empty=empty, world=world, level=level, layer=layer
    )
    options |= _given(wall_property=wall_property, wall_layers=wall_layers, wall_shapes=wall_shapes)
    options |= _given(wall_class=wall_class, walkable_property=walkable_property, fences=fences, depth=depth)
    options |= _given(cost_property=cost_property, kind_property=kind_property, layout=layout)
    return read_map(Path(file), options | _given(diagonal=diagonal, diagonal_cost=diagonal_cost, wrap=wrap))[1]


def read_map(file: Path, options: dict[str, Any], stacklevel: int = 3) -> tuple[MapData, Any]:
    """What a file holds, and the map that `load_map` makes of it with these options."""
    file.stat()  # A missing file is reported as that, whatever its name.
    options = _given(**options)
    layout, moves = options.pop("layout", None), {name: options.pop(name) for name in MOVE_OPTIONS if name in options}
    _check_cost_table(options.get("costs"))
    reader = _reader_for(file, options.get("costs", {}))
    check_options(file, reader, options)
    data = reader(file, **options)
    grid = _make_grid(file, data, layout, moves)
    for doubt in data.doubts:
        warnings.warn(f"{file}: {doubt}", MapWarning, stacklevel=stacklevel)
    return data, grid


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _check_cost_table(costs: CostTable | None) -> None:
    if costs is not None and not isinstance(costs, Mapping):
        raise TypeError(f"costs must be a dict from what a cell holds to its cost, not {costs!r:.60}")
    for key, cost in (costs or {}).items():
        if not is_real(cost) or math.isnan(cost):
            raise ValueError(f"the cost of {key!r} must be a number, with 0 for a wall, not {cost!r}")


def _reader_for(file: Path, costs: CostTable) -> Reader:
    suffix = file.suffix.lower()
    if suffix in _READERS:
        return _READERS[suffix]
    if suffix == ".mesh":
        raise MapFormatError(file, "this is a navigation mesh, which has no cells; read it with load_mesh")
    if suffix in (".3dmap", ".vox"):
        raise MapFormatError(file, "this is a world of voxels, and not a flat map; read it with load_voxels")
    if suffix in MODEL_SUFFIXES:
        raise MapFormatError(file, "this is a 3-D model, and not a flat map; read it with load_voxels")
    if suffix == ".json":
        return read_ldtk if read_json(file).keys() & {"levels", "layerInstances"} else read_tiled
    if suffix in _TEXT_SUFFIXES:
        return _text_reader(file, costs)
    known = listing(sorted({*_READERS, ".json", ".map", ".txt"}))
    raise MapFormatError(file, f"{suffix!r} is not a map format that can be read; save it as one of {known}")


def _text_reader(file: Path, costs: CostTable) -> Reader:
    for _, line in numbered_lines(file):
        if re.match(r"\s*(type\s+\w|(height|width)\s+\d)", line, re.IGNORECASE):
            return read_moving_ai
        if " " not in costs and re.match(r"\s*[-+]?\d[-+.\deE]*[\s,;]+[-+]?\d", line):
            return read_spreadsheet
    return read_sketch


def _make_grid(file: Path, data: MapData, layout: Any, moves: dict[str, Any]) -> Grid | HexGrid | Floors:
    is_stack = data.costs.ndim == 3
    if layout is not None and is_stack:
        raise ValueError("`layout` does not apply with `depth` 'all', since floors have square cells")
    if layout is not None and (data.placement.isometric or data.hex_layout not in (None, layout)):
        raise ValueError(f"`layout` cannot be {layout!r}: {file.name} is {data.hex_layout or 'isometric'}")
    layout = data.hex_layout or layout
    if layout is not None and moves:
        raise ValueError(f"`{next(iter(moves))}` does not apply to a map of hexagons")

    def build(costs: Any, kinds: Any = None) -> Grid | HexGrid | Floors:
        if layout is not None:
            return HexGrid(costs, kinds=kinds, layout=layout)
        return (Floors if is_stack else Grid)(costs, kinds=kinds, **moves)

    build(np.ones((4,) * data.costs.ndim))  # With good costs first, so that a bad option is not blamed on the file.
    try:
        grid = build(data.costs, data.kinds)
    except ValueError as error:
        raise MapFormatError(file, str(error)) from None
    grid._placement = data.placement
    if len(data.fences):
        assert not isinstance(grid, Floors)
        if data.hex_layout != layout:
            raise ValueError(f"`layout` cannot be {layout!r}: {file.name} has fences between squares")
        put_up_fences(grid, data.fences)
    return grid
