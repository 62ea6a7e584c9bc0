"""Choosing the reader for a file of voxels."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from ..._core.types import CellLike, Integer, Number
from ..._maps.voxels.frame import Up
from ..._maps.voxels.voxel_grid import VoxelGrid
from .._common import MapFormatError, check_options, listing
from .._npy import dimensions_of
from .array import read_block_array
from .magica import read_magica
from .models import MODEL_SUFFIXES, read_model
from .warframe import read_warframe

# A reader's keyword arguments are the options of its format.
_READERS: dict[str, Callable[..., VoxelGrid]] = {".3dmap": read_warframe, ".npy": read_block_array, ".vox": read_magica}
_READERS |= dict.fromkeys(MODEL_SUFFIXES, read_model)


def load_voxels(
    file: str | os.PathLike[str],
    *,
    origin: CellLike | None = None,
    margin: Integer | CellLike | None = None,
    hidden: bool | None = None,
    model: Integer | None = None,
    cell_size: Number | None = None,
    cell_height: Number | None = None,
    max_slope: Number | None = None,
    up: Up | None = None,
) -> VoxelGrid:
    """Read a MagicaVoxel `.vox`, a 3-D `.npy` or a Warframe `.3dmap` file, or bake a model of a level.

    Models are `.obj`, `.gltf`, `.glb` and `.stl` files. None leaves an option at its default. A bad file raises
    `MapFormatError`; an option that is not for this format raises `ValueError`.

    Args:
        origin: The cell for the lowest corner of what the file holds. That is (0, 0, 0) by default, but a `.vox` scene
            of several models stays where the editor has it.
        margin: How many cells of air to add on every side, or an `(x, y, z)` of such counts. It moves no block.
            The default is 8 for `.vox`, and otherwise 0.
        hidden: For `.vox`, whether hidden layers and objects count. By default they do not.
        model: For `.vox`, the one model to read, counted from 0, in place of the scene.
        cell_size: The width of a voxel in a model's units. A model needs it.
        cell_height: The height of a model's voxels, if that is not `cell_size`.
        max_slope: The steepest face of a model that can be stood on, in degrees. The default is 45.
        up: The model's axis that points up. The default is "y".
    """
    path = Path(file)
    path.stat()  # A missing file is reported as that, whatever its name.
    if (suffix := path.suffix.lower()) not in _READERS:
        other = "load_mesh reads navigation meshes" if suffix == ".mesh" else "load_map reads flat maps"
        raise MapFormatError(path, f"{suffix!r} is not one of the voxel formats, {listing(_READERS)}; {other}")
    given: dict[str, object] = {"origin": origin, "margin": margin, "hidden": hidden, "model": model}
    given |= {"cell_size": cell_size, "cell_height": cell_height, "max_slope": max_slope, "up": up}
    options = {name: value for name, value in given.items() if value is not None}
    check_options(path, _READERS[suffix], options)
    return _READERS[suffix](path, **options)


def is_voxel_file(file: str | os.PathLike[str]) -> bool:
    """Is this a file for `load_voxels`? Of an array, that depends on its shape."""
    suffix = Path(file).suffix.lower()
    return dimensions_of(Path(file)) == 3 if suffix == ".npy" else suffix in _READERS
