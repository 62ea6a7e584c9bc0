"""What every reader shares: its result, its error, and the ways it opens a file."""

from __future__ import annotations

import contextlib
import dataclasses
import inspect
import itertools
import json
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.checks import check_size
from .._core.types import Drawn, Floats, Integers, Kinds
from .._maps.grid.placement import Placement

CostTable = Mapping[Any, float]

# What people call walls. The last names are tried only where the others find nothing.
COLLISION_NAMES = frozenset({"collide", "collides", "collider", "colliders", "collision", "collisions"})
WALL_NAMES = COLLISION_NAMES | {"solid", "solids", "wall", "walls"}
OTHER_WALL_NAMES = frozenset({"platform", "platforms", "obstacle", "obstacles", "blocked"})

NO_FENCES: Floats = np.zeros((0, 2, 2))


class MapFormatError(ValueError):
    """A `ValueError` that is raised when a map or scenario file cannot be read.

    Attributes:
        file: The file that is at fault.
        line: The line that is at fault, counted from 1, or None if no one line is.
        cause: What is wrong, in words.
    """

    def __init__(self, file: str | os.PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(file, cause, line)
        self.file = Path(file)
        self.cause = cause
        self.line = line

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}" if self.line is None else f"{self.file}, line {self.line}: {self.cause}"


class MapWarning(UserWarning):
    """A warning that a file could be read in several ways. It names the choice made, and the option that settles it."""


class Drawing(NamedTuple):
    """A map whose shapes have not been rounded to cells. Its tables are indexed `[y, x]`."""

    costs: Floats  # Of whole cells, whatever is drawn on them; inf on walls
    depths: Integers  # For each cell, how many of `areas` lie beneath its own cost
    walls: list[Drawn]
    areas: list[tuple[Drawn, float]]  # Each with its cost, the topmost last

    @classmethod
    def of_cells(cls, costs: Floats) -> Drawing:
        return cls(np.where(costs > 0, costs, np.inf), np.zeros(costs.shape, np.int32), [], [])


@dataclasses.dataclass(frozen=True)
class MapData:
    """What a reader found: costs indexed `[y, x]` or `[z, y, x]`, where they lie, and the layout of any hexagons."""

    costs: NDArray[Any]
    placement: Placement = dataclasses.field(default_factory=Placement)
    hex_layout: str | None = None
    as_drawn: Callable[[], Drawing] | None = None  # For a format with shapes
    rule: str = dataclasses.field(kw_only=True)  # What was taken to be a wall, in words
    kinds: Kinds | None = dataclasses.field(default=None, kw_only=True)  # Of the cells, if the format has any
    unread_costs: Sequence[str] = dataclasses.field(default=(), kw_only=True)  # Properties that seem to hold costs
    doubts: Sequence[str] = ()  # Other plausible readings of the file. Each becomes a `MapWarning`.
    # Each fence is a pair of points, in the cells on either side of it.
    fences: Floats = dataclasses.field(default_factory=lambda: NO_FENCES)


def check_claimed_size(file: Path, width: int, height: int, line: int | None = None) -> None:
    """Refuse a size that no grid can have, before any memory is taken for it."""
    try:
        check_size(width, height)
    except ValueError as error:
        raise MapFormatError(file, str(error), line) from None


def check_options(file: Path, reader: Callable[..., Any], options: Iterable[str]) -> None:
    """Refuse any option that the file's reader does not take."""
    _, *accepted = inspect.signature(reader).parameters
    for name in options:
        if name not in accepted:
            known = ", ".join(f"`{each}`" for each in accepted) or "none"
            raise ValueError(f"`{name}` does not apply to {file.name}; the options of its format are: {known}")


@contextlib.contextmanager
def blamed_on(file: Path) -> Iterator[None]:
    """While making a map of what a file holds, report a bad value as a fault of the file."""
    try:
        yield
    except ValueError as error:
        raise MapFormatError(file, str(error)) from None


def numbered_lines(file: Path) -> Iterator[tuple[int, str]]:
    """The lines of a text file, without their endings. Bytes that are not UTF-8 only matter if they are in the data."""
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        for number, line in enumerate(stream, 1):
            if "\0" in line:
                raise MapFormatError(file, "this is UTF-16 or binary data; save the file as UTF-8 text", number)
            yield number, line.rstrip("\n")


def read_json(file: Path) -> dict[str, Any]:
    try:
        document = json.loads(file.read_bytes())
    except json.JSONDecodeError as error:
        raise MapFormatError(file, f"broken JSON at column {error.colno}: {error.msg}", error.lineno) from None
    except (ValueError, RecursionError) as error:
        raise MapFormatError(file, f"unreadable JSON: {error}") from None
    if not isinstance(document, dict):
        raise MapFormatError(file, f"expected a JSON object, found a {type(document).__name__}")
    return document


def linked_file(file: Path, reference: str, role: str) -> Path:
    """The file that `file` refers to, such as its tileset."""
    target = file.parent / reference.replace("\\", "/")
    if not target.is_file():
        raise MapFormatError(file, f"its {role} {reference!r} is missing; looked for {target}")
    return target


@contextlib.contextmanager
def expecting(file: Path, kind: str) -> Iterator[None]:
    """While walking a parsed document, report a missing or mistyped field as a fault of the file."""
    try:
        yield
    except MapFormatError:
        raise
    except KeyError as error:
        raise MapFormatError(file, f"not a valid {kind}: the field {error} is missing") from error
    except (ValueError, TypeError, AttributeError, IndexError, ArithmeticError, RecursionError) as error:
        raise MapFormatError(file, f"not a valid {kind}: {error}") from error


def finite(field: str, value: Any) -> float:
    """A document's field as a number, for use inside `expecting`."""
    with contextlib.suppress(ValueError, TypeError):
        if math.isfinite(number := float(value)):
            return number
    raise ValueError(f"{field} must be a number, not {value!r:.60}")


def words_of(name: str) -> list[str]:
    """The words of a name in lower case, however they are joined, less any that follows a "no"."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    return [word for before, word in itertools.pairwise(["", *words]) if before not in ("no", "non", "not", "un")]


def suggests_walls(name: str) -> bool:
    """Is any word of this name a word for walls?"""
    return not (WALL_NAMES | OTHER_WALL_NAMES | {"blocking"}).isdisjoint(words_of(name))


def with_costs(rule: str, costs: CostTable | None) -> str:
    """Add to the description of a rule for walls that the user's `costs` override it, if there are any."""
    return f"{rule}, apart from the costs given for {listing(costs)}" if costs else rule


def listing(names: Iterable[object], limit: int = 30) -> str:
    """Distinct names for an error message, in the order found."""
    distinct = [repr(name) for name in dict.fromkeys(names)]
    more = f" and {len(distinct) - limit} more" if len(distinct) > limit else ""
    return ", ".join(distinct[:limit]) + more or "none"
