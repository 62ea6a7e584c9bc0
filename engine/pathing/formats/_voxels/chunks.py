"""The chunks of a MagicaVoxel `.vox` file: its models, the nodes of its scene graph, and its layers."""

from __future__ import annotations

import dataclasses
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..._core.types import Integers, Kinds
from .._common import MapFormatError

UNTURNED: Integers = np.eye(3, dtype=np.int64)
UNMOVED: Integers = np.zeros(3, np.int64)

_MAX_SIDE = 2048  # Of a model. The editor's limit is 256, which is all that a voxel can name, but exporters exceed it.


class Model(NamedTuple):
    """One model of the file: its size, and its solid voxels."""

    size: Integers
    voxels: Kinds  # A row for each: x, y, z and its index in the palette


class Node(NamedTuple):
    """A node of the scene graph: a transform, a group or a shape. Of an animated one, this is the first frame."""

    is_hidden: bool
    children: tuple[int, ...] = ()
    model: int | None = None
    layer: int | None = None
    rotation: Integers = UNTURNED
    translation: Integers = UNMOVED


@dataclasses.dataclass
class Document:
    """All that is read from a `.vox` file."""

    models: list[Model] = dataclasses.field(default_factory=list)
    nodes: dict[int, Node] = dataclasses.field(default_factory=dict)  # Node 0 is the root.
    hidden_layers: set[int] = dataclasses.field(default_factory=set)


class _Fields:
    """The content of a chunk, taken one field after another. A count is believed only if its bytes are there."""

    def __init__(self, file: Path, name: str, content: memoryview, offset: int) -> None:
        self._file, self._name, self._content, self._offset, self._used = file, name, content, offset, 0

    def fault(self, cause: str) -> MapFormatError:
        return MapFormatError(self._file, f"the {self._name} at byte {self._offset:,} {cause}")

    def take(self, count: int) -> memoryview:
        if count < 0:
            raise self.fault(f"has a negative count, {count:,}")
        if (missing := self._used + count - len(self._content)) > 0:
            raise self.fault(f"is cut short: it lacks {missing:,} bytes")
        self._used += count
        return self._content[self._used - count : self._used]

    def integers(self, count: int) -> tuple[int, ...]:
        taken = self.take(4 * count)
        return struct.unpack(f"<{count}i", taken)

    def integer(self) -> int:
        return self.integers(1)[0]

    def text(self) -> str:
        return str(self.take(self.integer()), "utf-8", "replace")

    def attributes(self) -> dict[str, str]:
        return {self.text(): self.text() for _ in range(self.integer())}

    def chunks(self) -> Iterator[tuple[str, _Fields]]:
        """The name and the content of each chunk from here on. A chunk's children follow it, and so come next."""
        while self._used < len(self._content):
            rest = _Fields(self._file, "chunk", self._content[self._used :], offset := self._offset + self._used)
            name, (size, children) = str(rest.take(4), "ascii", "replace"), rest.integers(2)
            yield name, _Fields(self._file, f"{name!r} chunk", rest.take(size), offset)
            rest.take(children)
            self._used += 12 + size
            if name == "MAIN" and children:  # Whatever follows its children is no part of the file.
                self._content = self._content[: self._used + children]


def read_document(file: Path) -> Document:
    content, document, size = memoryview(file.read_bytes()), Document(), None
    if content[:4] != b"VOX " or content[8:12] != b"MAIN":
        raise MapFormatError(file, "this is not a MagicaVoxel file, which begins with 'VOX ' and a 'MAIN' chunk")
    for name, fields in _Fields(file, "file", content[8:], 8).chunks():
        if name == "SIZE":
            size = _size(fields)
        elif name == "XYZI":
            if size is None:
                raise fields.fault("has no 'SIZE' chunk before it")
            document.models.append(_model(fields, size))
            size = None
        elif name in _NODE_READERS:
            if (number := fields.integer()) in document.nodes:
                raise fields.fault(f"is a second node {number}")
            document.nodes[number] = _NODE_READERS[name](fields, Node(_is_hidden(fields)))
        elif name == "LAYR":
            number = fields.integer()
            if _is_hidden(fields):
                document.hidden_layers.add(number)
    return document


def _is_hidden(fields: _Fields) -> bool:
    return fields.attributes().get("_hidden") == "1"


def _size(fields: _Fields) -> Integers:
    size = fields.integers(3)
    if min(size) < 0 or max(size) > _MAX_SIDE:
        raise fields.fault("gives a model of {}x{}x{}; the limit is {:,} voxels a side".format(*size, _MAX_SIDE))
    return np.array(size, np.int64)


def _model(fields: _Fields, size: Integers) -> Model:
    voxels = np.frombuffer(fields.take(4 * fields.integer()), np.uint8).reshape(-1, 4)
    if (is_outside := (voxels[:, :3] >= size).any(axis=1)).any():
        cell = tuple(voxels[is_outside.argmax(), :3].tolist())
        raise fields.fault(f"has the voxel {cell}, outside its {'x'.join(map(str, size))} model")
    return Model(size, voxels if voxels[:, 3].all() else voxels[voxels[:, 3] > 0])  # Index 0 is no colour.


def _numbers(fields: _Fields, frame: dict[str, str], key: str, default: list[int]) -> list[int]:
    """The integers in one of a frame's attributes, which has as many as its default."""
    if key not in frame:
        return default
    words = frame[key].split()
    if len(words) != len(default) or not all(re.fullmatch(r"[-+]?[0-9]{1,10}", word) for word in words):
        wanted = "a whole number" if len(default) == 1 else f"{len(default)} whole numbers"
        raise fields.fault(f"needs {wanted} for {key}, not {frame[key][:40]!r}")
    return list(map(int, words))


def _first_frame(fields: _Fields, frames: list[dict[str, str]]) -> int:
    if not frames:
        raise fields.fault("has no frames")
    times = [_numbers(fields, frame, "_f", [0]) for frame in frames]
    return times.index(min(times))


def _transform(fields: _Fields, node: Node) -> Node:
    child, _, layer, count = fields.integers(4)
    frames = [fields.attributes() for _ in range(count)]
    frame = frames[_first_frame(fields, frames)]
    # Two bits each say which axis becomes x and which y. Then a bit each says whether x, y and z are reversed.
    (code,) = _numbers(fields, frame, "_r", [0b0100])
    axes = [code & 3, code >> 2 & 3, 3 - (code & 3) - (code >> 2 & 3)]
    if sorted(axes) != [0, 1, 2]:
        raise fields.fault(f"has {code} for _r, which is no rotation")
    rotation = UNTURNED[axes] * np.array([[-1 if code >> bit & 1 else 1] for bit in (4, 5, 6)])
    translation = np.array(_numbers(fields, frame, "_t", [0, 0, 0]), np.int64)
    return node._replace(children=(child,), layer=layer, rotation=rotation, translation=translation)


def _group(fields: _Fields, node: Node) -> Node:
    return node._replace(children=fields.integers(fields.integer()))


def _shape(fields: _Fields, node: Node) -> Node:
    frames = [(fields.integer(), fields.attributes()) for _ in range(fields.integer())]
    return node._replace(model=frames[_first_frame(fields, [frame for _, frame in frames])][0])


_NODE_READERS = {"nTRN": _transform, "nGRP": _group, "nSHP": _shape}
