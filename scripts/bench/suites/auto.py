"""What a user gets with no options, and after `prepare()`: on the reference maps, then on any others."""

from statistics import geometric_mean

from .. import generate, library, peers
from ..catalog import is_noisy
from ..footprint import startup
from ..harness import Bench, Results, speedup
from ..report import figure, times
from ..workload import Workload

TITLE = "Jump points and landmarks"
NANO = "nano-astar"
EIGHT_WAY = {
    "cells": library.cells,
    "auto": library.auto,
    "prepared": library.prepared,
    "prepared batch": library.prepared_batch,
    NANO: peers.nano_astar,
}
EIGHT_WAY_TARGETS = (
    ("`find`, 8-way", "auto", 120),
    ("`find`, 8-way, prepared", "prepared", 300),
    ("`find_many`, 8-way, prepared, one thread", "prepared batch", 500),
)


def run(bench: Bench) -> None:
    structured = [work for work in bench.maps.reference if not is_noisy(work)]
    # A hundred fast queries are over in a millisecond. Repeated, the processor learns their branches; taken in turn
    # with other contenders, they mostly refill its cache. A long list of different queries has neither fault.
    results = _structured(bench, structured, 10 * bench.queries, "structured maps")
    terrain = _weighted(bench, structured)
    _startup(bench, structured, results)
    for work in filter(is_noisy, bench.maps.reference):
        results |= _noisy(bench, work.sample(bench.queries))
    others = [work for work in bench.maps.others() if not is_noisy(work)]
    results |= _structured(bench, others, bench.queries, "other maps")
    _together(bench, [*bench.maps.reference, *others], results)
    bench.report.chart = {f"One cost, 8-way: {len(results)} maps": _means(results, NANO)}
    if terrain:
        bench.report.chart[f"Terrain, 4-way: {len(terrain)} maps"] = _means(terrain, "pyastar2d")


def _means(results: Results, peer: str) -> dict[str, float]:
    return {
        name: geometric_mean(row[name] for row in results.values()) for name in (peer, *next(iter(results.values())))
    }


def _together(bench: Bench, maps: list[Workload], results: Results) -> None:
    """Add a table of the mean times over all the maps.

    The peer builds no tables, so the time that ours take stands beside what they give.
    """
    means, seconds = _means(results, NANO), [startup(work, 1) for work in maps]
    building, preparing = (1e3 * geometric_mean(stage) for stage in zip(*seconds, strict=True))
    tables = {NANO: 0, "cells": building, "auto": building}
    bench.report.table(
        f"Uniform, 8-way: all {len(results)} maps together.",
        ["Contender", "µs", "Speed-up", "Tables built beforehand, ms"],
        [
            [name, mean, times(means[NANO] / mean), tables.get(name, building + preparing)]
            for name, mean in means.items()
        ],
    )


def _structured(bench: Bench, maps: list[Workload], count: int, group: str) -> Results:
    if not maps:
        return {}
    works = [work.sample(count) for work in maps]
    results = bench.race(works, EIGHT_WAY)
    bench.tabulate(f"Uniform, 8-way, {group}; up to {count:,} queries a map.", results, NANO)
    for label, name, target in EIGHT_WAY_TARGETS:
        bench.report.at_least(f"{label} ({group})", speedup(results, name, NANO), target, f"× {NANO}")
    straight = bench.race([work.but(diagonal="never") for work in works], {n: EIGHT_WAY[n] for n in ("auto", NANO)})
    bench.tabulate(f"Uniform, 4-way, {group}; up to {count:,} queries a map.", straight, NANO)
    bench.report.at_least(f"`find`, 4-way ({group})", speedup(straight, "auto", NANO), 20, f"× {NANO}")
    return results


def _noisy(bench: Bench, work: Workload) -> Results:
    results = bench.race([work], EIGHT_WAY)
    straight = bench.race([work.but(diagonal="never")], {n: EIGHT_WAY[n] for n in ("cells", "auto", NANO)})
    for label, name, target in (("8-way", "auto", 3), ("8-way, prepared", "prepared", 6)):
        bench.report.at_least(f"{work.name}, {label}", speedup(results, name, NANO), target, f"× {NANO}")
    for rule, each in (("8-way", results), ("4-way", straight)):
        bench.tabulate(f"Scattered walls, {rule}; {len(work)} queries.", each, NANO)
        bench.report.at_most(
            f"{work.name}, {rule}: `auto`", speedup(each, "cells", "auto"), 1.1, "× the time of `cells`"
        )
    return results


def _weighted(bench: Bench, maps: list[Workload]) -> Results:
    if not maps:
        return {}
    label = "Patches of cost 1, 2, 3 and 5, 4-way"
    works = [work.sample(bench.queries).but(costs=generate.patches(work.costs), diagonal="never") for work in maps]
    ours = {"auto": library.auto, "prepared": library.prepared, "hierarchy": library.hierarchy}
    results = bench.race(works, ours | {"pyastar2d": peers.pyastar2d})
    bench.tabulate(f"{label}; {bench.queries} queries a map.", results, "pyastar2d")
    bench.report.at_least(f"{label}, prepared", speedup(results, "prepared", "pyastar2d"), 10, "× pyastar2d")
    return results


def _startup(bench: Bench, maps: list[Workload], results: Results) -> None:
    if not maps:
        return
    seconds = {work.name: startup(work, bench.size(3, 1)) for work in maps}
    queries = {name: [1e6 * stage / results[name][NANO] for stage in stages] for name, stages in seconds.items()}
    bench.report.table(
        "Starting up, with the kernels loaded, in milliseconds and in average nano-astar queries on the same map.",
        ["Map", "Array to first path, ms", "`prepare()`, ms", "Array to first path, queries", "`prepare()`, queries"],
        [[name, *(1e3 * stage for stage in seconds[name]), *queries[name]] for name in seconds],
    )
    for stage, (label, target) in enumerate((("From an array to the first path", 10), ("`prepare()`", 60))):
        costs = [row[stage] for row in queries.values()]
        label += f" (worst map: {figure(max(costs))})"
        bench.report.at_most(label, geometric_mean(costs), target, f" {NANO} queries")
