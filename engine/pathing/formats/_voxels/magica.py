"""Putting the models of a MagicaVoxel file where its scene graph says."""

from __future__ import annotations

import graphlib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..._core import checks
from ..._core.types import CellLike, Integer, Integers
from ..._maps.voxels.cells import MAX_COORDINATE
from ..._maps.voxels.voxel_grid import VoxelGrid
from .._common import MapFormatError, MapWarning, blamed_on
from .air import air_around, check_claimed_box
from .chunks import UNMOVED, UNTURNED, Document, Model, read_document

# A node may be used many times over, so a small file can describe a vast scene.
_MOST_NODES, _MOST_VOXELS = 2**18, 2**28
_VOXELS_AT_ONCE = 2**18


class _Instance(NamedTuple):
    """A model in the scene. It turns about the corner of its middle voxel, which `translation` places."""

    model: Model
    is_hidden: bool = False
    rotation: Integers = UNTURNED
    translation: Integers = UNMOVED

    def cells(self, own: Integers) -> Integers:
        """Where some of the model's own `(n, 3)` cells lie. A cell on a reversed axis begins at its other side."""
        return (own - self.model.size // 2) @ self.rotation.T + self.rotation.min(axis=1) + self.translation


def read_magica(
    file: Path,
    *,
    origin: CellLike | None = None,
    margin: Integer | CellLike = 8,
    hidden: bool = False,
    model: Integer | None = None,
) -> VoxelGrid:
    keeps_hidden, document = checks.flag(hidden, "hidden"), read_document(file)
    if not (count := len(document.models)):
        raise MapFormatError(file, "the file has no models")
    if model is not None and checks.integer(model, "model", 0) >= count:
        raise ValueError(f"`model` must be from 0 to {count - 1} for {file.name}, not {checks.show(model)}")
    if model is None and count > 1 and not document.nodes:
        doubt = f"its {count} models have no scene, as in an animation, so the first was read; choose with `model`"
        warnings.warn(f"{file}: {doubt}", MapWarning, stacklevel=3)
    is_scene = model is None and bool(document.nodes)
    placed = list(_instances(file, document)) if is_scene else [_Instance(document.models[model or 0])]
    shown = [each for each in placed if each.model.size.all() and (keeps_hidden or not each.is_hidden)]
    if not shown:
        hint = "; `hidden=True` reads those that are hidden" * any(each.is_hidden for each in placed)
        raise MapFormatError(file, f"the scene shows no models{hint}")
    corners = np.concatenate([each.cells(np.array([UNMOVED, each.model.size - 1])) for each in shown])
    low = corners.min(axis=0)
    check_claimed_box(file, size := (corners.max(axis=0) + 1 - low).tolist())
    if origin is None and len(placed) > 1 and abs(corners).max() > MAX_COORDINATE // 2:
        raise MapFormatError(file, f"the scene lies too far out, at {tuple(low.tolist())}; move it with `origin`")
    origin = origin if origin is not None else low if len(placed) > 1 else UNMOVED
    world = air_around(size, origin, margin)
    with blamed_on(file):
        for each in shown:
            for first in range(0, len(each.model.voxels), _VOXELS_AT_ONCE):
                voxels = each.model.voxels[first : first + _VOXELS_AT_ONCE]
                world.set_block(each.cells(voxels[:, :3]) - low + np.array(origin, np.int64), voxels[:, 3])
    return world


def _instances(file: Path, document: Document) -> Iterator[_Instance]:
    """The scene's models, in the order of the file."""
    _check_scene(file, document)
    stack = [(0, False, UNTURNED, UNMOVED)]
    while stack:
        number, is_hidden, rotation, translation = stack.pop()
        node = document.nodes[number]
        state = (
            is_hidden or node.is_hidden or node.layer in document.hidden_layers,
            rotation @ node.rotation,
            rotation @ node.translation + translation,
        )
        if node.model is not None:
            yield _Instance(document.models[node.model], *state)
        stack += [(child, *state) for child in reversed(node.children)]


def _check_scene(file: Path, document: Document) -> None:
    """Refuse a graph that is broken or too big, without unfolding it."""
    graph = {number: node.children for number, node in document.nodes.items()}
    try:
        order = list(graphlib.TopologicalSorter({0: ()} | graph).static_order())
    except graphlib.CycleError as error:
        raise MapFormatError(file, f"node {error.args[1][0]} of the scene contains itself") from None
    nodes: dict[int, int] = {}  # The number of nodes at and beneath each node
    voxels: dict[int, int] = {}  # The number of voxels that are placed at and beneath each node
    for number in order:
        if (node := document.nodes.get(number)) is None:
            raise MapFormatError(file, f"the scene needs a node {number}, which the file lacks")
        if node.model is not None and not 0 <= node.model < len(document.models):
            raise MapFormatError(file, f"node {number} of the scene shows a model {node.model}, which the file lacks")
        own = 0 if node.model is None else len(document.models[node.model].voxels)
        nodes[number] = 1 + sum(nodes[child] for child in node.children)
        voxels[number] = own + sum(voxels[child] for child in node.children)
        if nodes[number] > _MOST_NODES or voxels[number] > _MOST_VOXELS:
            limits = f"{_MOST_NODES:,} nodes and {_MOST_VOXELS:,} solid voxels, counting every copy"
            raise MapFormatError(file, f"the scene is too big; the limits are {limits}")
