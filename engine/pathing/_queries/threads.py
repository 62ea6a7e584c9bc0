"""Sharing the queries of a batch among threads, whatever the map."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any

from .._core.results import Moves, Path
from ..kernels.search.route import Answers, blank_answers

LONGEST_WAIT = 0.05  # Seconds. On Windows, Ctrl-C does not end a wait; it is seen only between waits.
_LARGEST_CHUNK = 2048
_QUERIES_A_THREAD = 8  # With fewer, starting a thread is likely to cost more than it saves.

Report = Callable[[int], Any]


@contextlib.contextmanager
def progress_bar(total: int, shown: bool) -> Iterator[Report]:
    """Show a progress bar, if wanted. Gives a function to call with each further number of queries finished."""
    if not shown:
        yield lambda count: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit="path") as bar:
        yield bar.update


class SharedBatch:
    """The queries of one batch, which its threads claim in chunks that shrink toward the end."""

    def __init__(self, size: int, paths: bool, answer: Callable[..., Iterator[int]]) -> None:
        """Set up a batch of `size` queries. `answer` is `Backend.answer`, with the arguments before `batch` bound."""
        self.answers = blank_answers(size, paths)
        self.pieces: dict[int, Any] = {}  # The cells of paths, by their first query
        self.moves: dict[int, Moves] = {}  # With the same keys, the move from each cell, if paths are priced at once
        self.failure: BaseException | None = None  # Once set, every thread stops at its next slice.
        self._paths, self._answer = paths, answer
        self._lock = threading.Lock()
        self._claimed = 0
        self._unreported = 0

    def answers_for(self, rows: range) -> Answers:
        return Answers(*(column[rows.start : rows.stop] for column in self.answers))

    def work(self, searcher: Any, threads: int, report: Report | None = None) -> None:
        try:
            for finished in self._answer(self, searcher, self._chunks(threads)):
                self.count(finished, report)
                if self.failure is not None:
                    break
        except BaseException as failure:
            self.failure = self.failure or failure

    def record(self, row: int, path: Path[Any]) -> None:
        answers = self.answers
        answers.status[row], answers.costs[row] = path.status, path.cost
        if self._paths:
            answers.lengths[row], answers.stats[row], self.pieces[row] = len(path), path.stats, path.cells

    def count(self, finished: int, report: Report | None) -> None:
        """Add to the count of finished queries.

        Only the calling thread reports, so that only it runs the progress bar.
        """
        with self._lock:
            finished += self._unreported
            self._unreported = 0 if report else finished
        if report:
            report(finished)

    def _chunks(self, threads: int) -> Iterator[range]:
        while self.failure is None:
            with self._lock:
                first, left = self._claimed, len(self.answers.status) - self._claimed
                share = left if threads == 1 else -(-left // (4 * threads))
                stop = self._claimed = first + min(share, _LARGEST_CHUNK)
            if first == stop:
                return
            yield range(first, stop)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(asked: int | None, queries: int) -> int:
    if asked == 1:
        return 1
    wanted = min(cores(), queries // _QUERIES_A_THREAD) if asked is None else min(asked, queries, 4 * cores())
    return max(wanted, 1)


def _wait_for(threads: list[threading.Thread]) -> None:
    for thread in threads:
        while thread.is_alive():
            thread.join(LONGEST_WAIT)


def run_on_threads(batch: SharedBatch, searchers: list[Any], threads: int, report: Report) -> None:
    """Answer a batch. The helpers' searchers leave the list meanwhile, so that no Ctrl-C leaves one shared."""
    lent = searchers[1:threads]
    del searchers[1:threads]
    helpers = [threading.Thread(target=batch.work, args=(searcher, threads), daemon=True) for searcher in lent]
    try:
        for helper in helpers:
            helper.start()
        batch.work(searchers[0], threads, report)
        _wait_for(helpers)
    except BaseException as failure:
        batch.failure = failure
        _wait_for(helpers)
        raise
    searchers += lent
    if batch.failure is not None:
        raise batch.failure
    batch.count(0, report)
