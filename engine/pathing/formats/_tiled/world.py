"""The maps that a Tiled world lists, by name or by a pattern of names."""

from __future__ import annotations

import re
from pathlib import Path

from .._common import MapFormatError, expecting, finite, linked_file
from .document import Node, read_document
from .model import pair

Place = tuple[Path, tuple[float, float]]


def maps_of_world(file: Path) -> list[Place]:
    """Each map's file, and the pixel of the world at which its own pixels begin."""
    with expecting(file, "Tiled world"):
        world = read_document(file)
        places = [
            (linked_file(file, entry["fileName"], "map"), pair(entry, "x", "y")) for entry in world.get("maps", [])
        ]
        places += [place for pattern in world.get("patterns", []) for place in _matches(file, pattern)]
    if not places:
        raise MapFormatError(file, "this world lists no maps, and no file beside it matches a pattern of its own")
    return list(dict.fromkeys(places))


def _matches(file: Path, pattern: Node) -> list[Place]:
    """The maps whose file names match a pattern. It picks two numbers out of a name, which say where that map lies."""
    try:
        expression = re.compile(pattern["regexp"])
    except re.error as error:
        raise ValueError(f"the pattern {pattern['regexp']!r} is broken: {error}") from None
    if expression.groups != 2:
        raise ValueError(f"the pattern {pattern['regexp']!r} must capture two numbers, not {expression.groups}")
    across, down = (finite(name, pattern.get(name, 1)) for name in ("multiplierX", "multiplierY"))
    (x, y), others = pair(pattern, "offsetX", "offsetY"), sorted(filter(Path.is_file, file.parent.iterdir()))
    found = [(other, match) for other in others if (match := expression.search(other.name))]
    maps = [(other, match) for other, match in found if other.suffix.lower() in (".tmx", ".tmj", ".json", ".xml")]
    return [(other, (x + int(match[1]) * across, y + int(match[2]) * down)) for other, match in maps]
