"""Meshes in the `mesh 3` format of the Iron Harvest benchmark: vertices, and then the faces between them.

After `mesh 3` come the numbers of vertices and of faces, and then each vertex's x and y. Each face is 1 if it is
walkable or else 0, its number of vertices, those vertices counted from 1, and as many neighbouring faces. A neighbour
that cannot be entered is negative.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._core.types import Drawn, Floats
from ._common import MapFormatError, numbered_lines

_MOST_COUNTED = 1_000_000  # Of vertices, and of faces


class _Face(NamedTuple):
    """One polygon of the file, and the line on which it begins."""

    line: int
    is_walkable: bool
    vertices: list[int]  # From 0
    neighbours: list[int]  # Faces from 1. One that cannot be entered from here is negative, and 0 is the outside.


class _Words:
    """The words of a file, one after another. `line` is that of the last one taken."""

    def __init__(self, file: Path) -> None:
        self._file, self.line = file, 1
        self._words = ((number, word) for number, line in numbered_lines(file) for word in line.split())

    def fault(self, cause: str) -> MapFormatError:
        return MapFormatError(self._file, cause, self.line)

    def next(self) -> str | None:
        self.line, word = next(self._words, (self.line, None))
        return word

    def number(self, what: str, kind: type, least: float, most: float) -> float:
        if (word := self.next()) is None:
            raise self.fault(f"the file ends where {what} should be")
        try:
            value = kind(word)
        except ValueError:
            value = math.nan
        if not least <= value <= most:
            raise self.fault(f"expected {what}, from {least:,g} to {most:,g}, but found {word[:40]!r}")
        return value

    def whole(self, what: str, least: int, most: int) -> int:
        return int(self.number(what, int, least, most))


def _read_face(words: _Words, vertices: int, faces: int) -> _Face:
    is_walkable, line = words.whole("whether a face is walkable", 0, 1) == 1, words.line
    count = words.whole("a face's number of vertices", 3, max(vertices, 3))
    corners = [words.whole("a vertex's number", 1, vertices) - 1 for _ in range(count)]
    return _Face(line, is_walkable, corners, [words.whole("a neighbour's number", -faces, faces) for _ in corners])


def _shut_borders(faces: list[_Face]) -> Iterator[list[int]]:
    """The edges between walkable faces of which each says that the other cannot be entered."""
    owners: dict[frozenset[int], int] = {}
    for number, face in enumerate(faces, 1):
        for a, b in zip(face.vertices, face.vertices[1:] + face.vertices[:1], strict=True):
            other = owners.setdefault(frozenset((a, b)), number) if face.is_walkable else number
            if other != number and -other in face.neighbours and -number in faces[other - 1].neighbours:
                yield [a, b]


def read_faces(file: Path) -> tuple[list[Drawn], list[Drawn]]:
    """The outlines of the walkable faces, and the thin walls between them."""
    words = _Words(file)
    if (words.next() or "").lower() != "mesh":
        raise words.fault("this is not a navigation mesh: its first word must be 'mesh'")
    if (version := words.next()) != "3":
        raise words.fault(f"only version 3 of the mesh format can be read, not {(version or '')[:40]!r}")
    vertices, count = (words.whole(f"the number of {what}", 0, _MOST_COUNTED) for what in ("vertices", "faces"))
    points: Floats = np.reshape(
        [words.number("a coordinate", float, -1e15, 1e15) for _ in range(2 * vertices)], (-1, 2)
    )
    faces, once = [_read_face(words, vertices, count) for _ in range(count)], np.zeros((1, 2))
    if words.next() is not None:
        raise words.fault(f"there is more after the {count:,} faces that the header counts")
    floors = [
        Drawn(f"the face on line {face.line}", points[face.vertices], True, once) for face in faces if face.is_walkable
    ]
    return floors, [Drawn("a shut edge", points[ends], False, once) for ends in _shut_borders(faces)]
