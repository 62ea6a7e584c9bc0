"""The triangles of a glTF or STL file, through trimesh."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any

import numpy as np

from ..._core.extras import require
from ..._core.types import Floats, Integers
from .._common import MapFormatError
from .gltf import bare_gltf


def read_scene(file: Path) -> tuple[Floats, Integers]:
    """The vertices and the triangles of every instance of every mesh, where the scene puts them."""
    trimesh = require("trimesh", "trimesh", f"reading {file.name}", "models")
    kind = "stl" if file.suffix.lower() == ".stl" else "gltf"
    data, buffers = (file.read_bytes(), {}) if kind == "stl" else bare_gltf(file)
    try:
        # With a stream, and a dict in which to find buffers, trimesh has no way to a file or to the network.
        scene = trimesh.load_scene(io.BytesIO(data), kind, resolver=buffers, process=False)
        instances = [
            (matrix, scene.geometry[name]) for matrix, name in map(scene.graph.get, scene.graph.nodes_geometry)
        ]
    except MemoryError:
        raise
    except Exception as error:  # Its readers raise whatever a bad file leads them to.
        raise MapFormatError(file, f"not a valid {kind} model: {str(error) or type(error).__name__}") from error
    vertices, faces, count = [np.zeros((0, 3))], [np.zeros((0, 3), np.int64)], 0
    for matrix, mesh in instances:
        points, triangles = np.asarray(mesh.vertices), np.asarray(getattr(mesh, "faces", ()), np.int64)
        if not triangles.size:
            continue
        if points.shape[1:] != (3,) or triangles.min() < 0 or triangles.max() >= len(points):
            raise MapFormatError(file, "a mesh's faces do not fit its vertices")
        with np.errstate(all="ignore"):
            vertices.append(_moved(points, matrix))
            faces.append((triangles[:, ::-1] if _is_mirror(matrix) else triangles) + count)
        count += len(points)
    return np.concatenate(vertices), np.concatenate(faces)


def _is_mirror(matrix: Any) -> bool:
    """Does a transform turn faces inside out?"""
    x, y, z = np.cross(matrix[0, :3], matrix[1, :3]) * matrix[2, :3]
    return bool(x + y + z < 0)


def _moved(points: Floats, matrix: Any) -> Floats:
    """Apply a transform to points, term by term. A matrix product would round differently from machine to machine."""
    return (
        points[:, :1] * matrix[:3, 0] + points[:, 1:2] * matrix[:3, 1] + points[:, 2:] * matrix[:3, 2] + matrix[:3, 3]
    )
