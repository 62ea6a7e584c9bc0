"""Many queries at once, on threads."""

import functools
from typing import Any

import numpy as np

from .._core.results import Moves, PathBatch
from ..kernels.search.route import Answers
from .backend import Backend
from .options import Options
from .threads import SharedBatch, progress_bar, run_on_threads, thread_count


def joined(
    backend: Backend,
    snapshot: Any,
    options: Options,
    answers: Answers,
    pieces: dict[int, Any] | None,
    moves: dict[int, Moves],
) -> PathBatch:
    """Join the answers with the cells of their paths, which come in pieces keyed by their first query.

    The `moves` of those pieces are there only if the paths have been priced already.
    """
    cells = offsets = pricing = None
    if pieces is not None:
        offsets = np.zeros(len(answers.lengths) + 1, np.int64)
        np.add.accumulate(answers.lengths, out=offsets[1:])
        cells = np.concatenate([backend.no_cells, *(pieces[first] for first in sorted(pieces))])
        if moves:
            costs, links = zip(*(moves[first] for first in sorted(moves)), strict=True)
        pricing = (np.concatenate(costs), np.concatenate(links)) if moves else backend.pricing(snapshot, options, cells)
    return PathBatch(answers.status, answers.costs, cells, offsets, answers.stats, backend.names, pricing)


def run_batch(
    backend: Backend, ends: Any, options: Options, threads: int | None, paths: bool, progress: bool
) -> PathBatch:
    threads = thread_count(threads, len(ends))
    with backend.hold() as snapshot, progress_bar(len(ends), progress) as report:
        batch = SharedBatch(len(ends), paths, functools.partial(backend.answer, snapshot, ends, options))
        run_on_threads(batch, backend.searchers(threads), threads, report)
        return joined(backend, snapshot, options, batch.answers, batch.pieces if paths else None, batch.moves)
