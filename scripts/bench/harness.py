"""What a suite is given: the maps, the sizes to use, a way to race contenders, and a report to fill."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from statistics import geometric_mean
from typing import TypeVar

from . import library, peers
from .catalog import Catalog
from .report import Cell, Report, times
from .timing import Job, Timing, time_jobs
from .workload import Workload

T = TypeVar("T")
Contender = Callable[[Workload], Job]
Results = dict[str, dict[str, float]]
"""Microseconds a query, by map and then by contender."""


def repeat_seconds(queries: int) -> float:
    """How long each contender repeats its queries, so that `--queries` sets the length of the whole run."""
    return min(0.5, 0.002 * queries)


def speedup(results: Results, ours: str, peer: str) -> float:
    """How many times faster `ours` is than `peer`, as a geometric mean over the maps."""
    return geometric_mean(row[peer] / row[ours] for row in results.values())


@dataclass(frozen=True)
class Bench:
    """What a suite works with: the maps, the number of queries, the report, and methods that time contenders."""

    maps: Catalog
    queries: int
    quick: bool
    report: Report

    def size(self, full: T, quick: T) -> T:
        return quick if self.quick else full

    def fewer(self, divisor: int) -> int:
        """A number of queries for a race with a slow contender."""
        return max(2, self.queries // divisor)

    def time(self, where: str, jobs: Mapping[str, Job]) -> dict[str, Timing]:
        """Time the jobs, and check the costs of each that has them against the first such job's."""
        timings = time_jobs(jobs, repeat_seconds(self.queries))
        costs = [(name, job.costs(timings[name].results)) for name, job in jobs.items() if job.costs]
        for name, found in costs[1:]:
            self.report.check(name, where, found, costs[0][1])
        return timings

    def microseconds(self, where: str, jobs: Mapping[str, Job], queries: int) -> dict[str, float]:
        return {name: 1e6 * timing.seconds / queries for name, timing in self.time(where, jobs).items()}

    def race(self, works: list[Workload], contenders: Mapping[str, Contender]) -> Results:
        """Give every contender the same queries under the same rule, map by map."""
        return {
            work.name: self.microseconds(
                f"{work.name} (diagonal `{work.diagonal}`)",
                {name: contender(work) for name, contender in contenders.items()},
                len(work),
            )
            for work in works
        }

    def yardstick(self) -> float:
        """The seconds of an average nano-astar query on Aftershock, in which targets for frames are stated."""
        work = self.maps.load("Aftershock").sample(self.queries)
        return self.race([work], {"auto": library.auto, "nano-astar": peers.nano_astar})[work.name]["nano-astar"] / 1e6

    def tabulate(self, caption: str, results: Results, peer: str) -> None:
        """Add a table with a row a map: each contender's time, then how many times faster than `peer` each other is."""
        if not results:
            return
        ours = [name for name in next(iter(results.values())) if name != peer]
        rows = dict(results)
        if len(rows) > 1:
            rows["Geometric mean"] = {n: geometric_mean(row[n] for row in results.values()) for n in (peer, *ours)}
        body: list[list[Cell]] = [
            [label, row[peer], *(row[name] for name in ours), *(times(row[peer] / row[name]) for name in ours)]
            for label, row in rows.items()
        ]
        header = ["Map", *(f"{name}, µs" for name in (peer, *ours)), *(f"{name}, speed-up" for name in ours)]
        self.report.table(caption, header, body)

    def compare(self, work: str, jobs: Mapping[str, Job], bound: float) -> None:
        """A target that a call of the first of two jobs takes at most `bound` times one of the second."""
        timings = self.time(work, {name: replace(job, costs=None) for name, job in jobs.items()})
        each = {name: 1e6 * timings[name].seconds / len(job.arguments) for name, job in jobs.items()}
        subject, yardstick = each
        self.report.table(f"{work}.", ["Case", "µs"], list(each.items()))
        self.report.at_most(f"{work}: {subject} against {yardstick}", each[subject] / each[yardstick], bound, "×")
