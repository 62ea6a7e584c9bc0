"""Reading the paths that a user gives to `smooth`: one, a list or a batch."""

import itertools
from typing import Any

import numpy as np

from .._core.results import Path, PathBatch
from .._core.types import Integers, Nodes
from .space import SearchSpace


def are_many(paths: Any) -> bool:
    """Is this argument a batch or a list of paths, and not a single path?"""
    if not isinstance(paths, list | tuple) or not paths:
        return isinstance(paths, PathBatch)
    first = paths[0]
    if isinstance(first, list | tuple):
        return not first or isinstance(first[0], list | tuple | np.ndarray)
    return isinstance(first, Path) or getattr(first, "ndim", 0) == 2


def cells_in(space: SearchSpace, path: Any, axes: int) -> Nodes:
    """The `(n, axes)` cells of a path. An array of that form is given back as it is, even if they are off the map."""
    cells = path.cells if isinstance(path, Path) else path
    is_ready = type(cells) is np.ndarray and cells.dtype == np.int32 and cells.shape[1:] == (axes,)
    return cells if is_ready else space.cells(space.nodes(cells, "path"))


def joined(space: SearchSpace, paths: Any, axes: int) -> tuple[Nodes, Integers]:
    """Join the cells of some paths into one new array. Also returns the offset of each path, and of the end."""
    if not isinstance(paths, PathBatch):
        parts = [cells_in(space, path, axes) for path in paths]
        offsets = np.array([0, *itertools.accumulate(map(len, parts))])
    elif paths.cells is None or paths.offsets is None:
        raise ValueError("this batch was made with paths=False, so it has nothing to smooth")
    else:
        parts, offsets = [cells_in(space, paths.cells, axes)], np.array(paths.offsets, np.int64)
        if offsets[0] or offsets[-1] != len(parts[0]) or (np.diff(offsets) < 0).any():
            raise ValueError("the offsets of this batch do not fit its cells")
    return np.ascontiguousarray(np.concatenate(parts)), offsets


def broken_path(cells: Nodes, offsets: Integers, row: int) -> ValueError:
    """The error for a row of joined paths that cannot be walked to."""
    which = f"path {offsets.searchsorted(row, 'right') - 1}" if len(offsets) > 2 else "it"
    return ValueError(f"cannot smooth a path that cannot be walked; {which} breaks at {tuple(cells[row].tolist())}")
