"""`method="cells"` against the fastest peer for each kind of map."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.pathing import Pathfinder

from .. import generate, library, peers
from ..baselines.astar import heap_astar
from ..harness import Bench, Contender, speedup
from ..timing import Job
from ..workload import Diagonal, Floats, Workload, five_step_queries

TITLE = "Cell by cell"


class Race(NamedTuple):
    """One comparison with a peer: its terrain, its movement rule and its target.

    `divisor` thins the queries where the peer is slow.
    """

    work: str
    terrain: Callable[[Floats], Floats]
    diagonal: Diagonal
    peer: str
    contender: Contender
    target: float
    divisor: int = 1


RACES = (
    Race("Uniform, 8-way", np.asarray, "no_cut", "nano-astar", peers.nano_astar, 4),
    Race("Uniform, 4-way", np.asarray, "never", "nano-astar", peers.nano_astar, 2.5),
    Race("Patches of cost 1, 2, 3 and 5, 4-way", generate.patches, "never", "pyastar2d", peers.pyastar2d, 2),
    Race("Patches, 8-way `always`", generate.patches, "always", "tcod", peers.tcod, 6, 2),
    Race("Costs from 0.001 to 1,000, 8-way", generate.spread, "no_cut", "heap A*", heap_astar, 1, 4),
    Race("One cell in 200 a million times dearer, 8-way", generate.spikes, "no_cut", "heap A*", heap_astar, 1, 2),
)


def run(bench: Bench) -> None:
    for race in RACES:
        _against_peer(bench, race)
    _short_query(bench)
    _threads(bench)


def _against_peer(bench: Bench, race: Race) -> None:
    count = bench.fewer(race.divisor)
    works = [w.sample(count).but(costs=race.terrain(w.costs), diagonal=race.diagonal) for w in bench.maps.reference]
    results = bench.race(works, {"cells": library.cells, race.peer: race.contender})
    bench.tabulate(f"{race.work}; {count} queries a map.", results, race.peer)
    bench.report.at_least(f"`cells`: {race.work}", speedup(results, "cells", race.peer), race.target, f"× {race.peer}")


def _short_query(bench: Bench) -> None:
    works = [five_step_queries("open", np.ones((side, side)), 100) for side in (bench.size(4096, 128), 32)]
    bench.compare("`cells`: a 5-step query", {work.size: library.cells(work) for work in works}, 1.5)


def _threads(bench: Bench) -> None:
    def batch(threads: int) -> Contender:
        def job(work: Workload) -> Job:
            return library.batch_job(Pathfinder(library.grid_of(work), method="cells"), work, threads)

        return job

    works = [work.sample(2 * bench.queries) for work in bench.maps.reference]
    results = bench.race(works, {"one thread": batch(1), "two threads": batch(2)})
    bench.tabulate(f"`find_many`, uniform, 8-way; {2 * bench.queries} queries a map.", results, "one thread")
    gain = speedup(results, "two threads", "one thread")
    bench.report.at_least("`cells`: a batch on two threads", gain, 1.6, "× one thread")
