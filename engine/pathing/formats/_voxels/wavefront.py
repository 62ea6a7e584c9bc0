"""The polygons of a Wavefront `.obj` file.

They are kept whole, since trimesh would cut a concave one into a fan, which covers ground that is not there.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..._core.types import Floats
from .._common import MapFormatError, numbered_lines


def read_wavefront(file: Path) -> tuple[Floats, list[list[int]]]:
    """The vertices, and each face's indices into them. Materials, lines and points are left out."""
    vertices: list[tuple[float, float, float]] = []
    faces, highest = [], (0, 0)  # The greatest vertex number that a face has, and that face's line
    for number, (keyword, *words) in _statements(file):
        if keyword == "v":
            vertices.append(_vertex(file, number, words))
        elif keyword == "f":
            faces.append(face := _face(file, number, words, len(vertices)))
            highest = max(highest, (max(face) + 1, number))
    if highest[0] > len(vertices):
        raise MapFormatError(file, f"a face has vertex {highest[0]}, but there are {len(vertices):,}", highest[1])
    return np.array(vertices, np.float64).reshape(-1, 3), faces


def _statements(file: Path) -> Iterator[tuple[int, list[str]]]:
    """The words of each line that has any. A backslash at its end joins the next to it."""
    begun = ""
    for number, line in numbered_lines(file):
        text, begun = begun + line.partition("#")[0].rstrip(), ""
        if text.endswith("\\"):
            begun = text[:-1] + " "
        elif words := text.split():
            yield number, [words[0].lower(), *words[1:]]


def _vertex(file: Path, number: int, words: list[str]) -> tuple[float, float, float]:
    try:
        x, y, z = map(float, words[:3])
    except ValueError:
        x = y = z = math.nan
    if not math.isfinite(x + y + z):
        raise MapFormatError(file, f"expected the x, y and z of a vertex, found {' '.join(words)[:60]!r}", number)
    return x, y, z


def _face(file: Path, number: int, words: list[str], count: int) -> list[int]:
    """A face's indices. In the file they count from 1, or back from the `count` vertices so far."""
    try:
        given = [int(word.partition("/")[0]) for word in words]
    except ValueError:
        given = []
    if len(given) < 3 or 0 in given or min(given) < -count:
        found = " ".join(words)[:60]
        raise MapFormatError(file, f"expected three or more vertex numbers, counted from 1, found {found!r}", number)
    return [index - 1 if index > 0 else index + count for index in given]
