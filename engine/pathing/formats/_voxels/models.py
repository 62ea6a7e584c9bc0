"""Level geometry in a model file."""

from __future__ import annotations

from pathlib import Path

from ..._core.types import Number
from ..._maps.voxels.baking import checked_options
from ..._maps.voxels.frame import Up
from ..._maps.voxels.voxel_grid import VoxelGrid
from .._common import MapFormatError, blamed_on
from .scenes import read_scene
from .wavefront import read_wavefront

MODEL_SUFFIXES = (".obj", ".gltf", ".glb", ".stl")


def read_model(
    file: Path,
    *,
    cell_size: Number | None = None,
    cell_height: Number | None = None,
    max_slope: Number = 45,
    up: Up = "y",
) -> VoxelGrid:
    if cell_size is None:
        raise ValueError(f"{file.name} is a model, so it needs `cell_size`, the width of a voxel in its own units")
    checked_options(cell_size, cell_height, max_slope, up)  # A bad one is no fault of the file.
    vertices, faces = read_wavefront(file) if file.suffix.lower() == ".obj" else read_scene(file)
    if not len(faces):
        raise MapFormatError(file, "it has no faces")
    with blamed_on(file):
        return VoxelGrid.from_triangles(
            vertices, faces, cell_size=cell_size, cell_height=cell_height, max_slope=max_slope, up=up
        )
