"""The stopwatch. Every contender is timed by the same rule."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import starmap
from statistics import median
from time import perf_counter, thread_time
from typing import Any, NamedTuple

from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Job:
    """Calls to time, with arguments already in the callee's own form. `costs` reads their results, untimed."""

    call: Callable[..., Any]
    arguments: Sequence[tuple[Any, ...]] = ((),)
    costs: Callable[[list[Any]], ArrayLike] | None = None


class Timing(NamedTuple):
    """The median seconds for one pass over a job's calls, and what the last pass returned."""

    seconds: float
    results: list[Any]


@contextmanager
def collector_paused() -> Iterator[None]:
    """Turn off the garbage collector inside a `with` block.

    As in `timeit`: one contender's garbage must not be collected on another's time.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def timed(call: Callable[..., Any], *arguments: Any) -> float:
    began = perf_counter()
    call(*arguments)
    return perf_counter() - began


def processor_time(call: Callable[..., Any], *arguments: Any) -> float:
    """The seconds of processor time that this thread spends on a call.

    Worst frames are timed so, because by the wall clock they would show when the system ran something else.
    """
    began = thread_time()
    call(*arguments)
    return thread_time() - began


def _warm_up(job: Job, seconds: float) -> None:
    """Make some of a job's calls before it is timed.

    The first call builds whatever is lazy. More, longest query first, bring the job's memory into use.
    """
    job.call(*job.arguments[-1])
    deadline = perf_counter() + seconds
    for arguments in job.arguments[-2::-1]:
        if perf_counter() >= deadline:
            break
        job.call(*arguments)


def time_jobs(jobs: Mapping[str, Job], seconds: float) -> dict[str, Timing]:
    """Warm each job up, then repeat whole passes until each job has run for `seconds`.

    The job that has had least time goes next, so that a change in the machine's speed falls on all alike.
    """
    for job in jobs.values():
        _warm_up(job, seconds / 4)
    spent = dict.fromkeys(jobs, 0.0)
    passes: dict[str, list[float]] = {name: [] for name in jobs}
    results = {}
    with collector_paused():
        while spent[name := min(spent, key=spent.__getitem__)] <= seconds:
            began = perf_counter()
            returned = list(starmap(jobs[name].call, jobs[name].arguments))
            passes[name].append(perf_counter() - began)
            spent[name] += passes[name][-1]
            results[name] = returned
    return {name: Timing(median(passes[name]), results[name]) for name in jobs}
