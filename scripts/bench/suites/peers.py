"""Every peer in one table, each on uniform maps under a movement rule that it can play."""

from statistics import geometric_mean

from .. import library, peers
from ..harness import Bench, Contender, speedup
from ..report import Cell, times
from ..workload import Diagonal

TITLE = "Every peer"
OURS = {"cells": library.cells, "auto": library.auto, "prepared": library.prepared}
RULES = {"never": "4-way", "no_cut": "8-way"}
# The last figure thins the queries.
ENTRANTS: tuple[tuple[str, Contender, Diagonal, int], ...] = (
    ("nano-astar", peers.nano_astar, "no_cut", 2),
    ("w9-pathfinding", peers.w9, "no_cut", 4),
    ("pathfinding", peers.pathfinding, "no_cut", 4),
    ("pyastar2d", peers.pyastar2d, "never", 2),
    ("tcod", peers.tcod, "never", 4),
)


def run(bench: Bench) -> None:
    maps = bench.maps.reference[: bench.size(None, 2)]
    rows: list[list[Cell]] = []
    for peer, contender, diagonal, divisor in ENTRANTS:
        count = bench.fewer(divisor)
        works = [work.sample(count).but(diagonal=diagonal) for work in maps]
        results = bench.race(works, {**OURS, peer: contender})
        typical = geometric_mean(row[peer] for row in results.values())
        rows.append([peer, RULES[diagonal], count, typical, *(times(speedup(results, name, peer)) for name in OURS)])
    bench.report.table(
        f"Uniform costs, over {len(maps)} maps. Each row compares on that peer's own queries.",
        ["Peer", "Rule", "Queries a map", "Peer, µs", *(f"{name}, speed-up" for name in OURS)],
        rows,
    )
