"""Hex grids, road graphs, wrapping maps, links and kinds of ground."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from engine.pathing import Graph, Grid, HexGrid, Pathfinder

from .. import generate, library, peers
from ..harness import Bench, speedup
from ..report import Cell
from ..timing import Job
from ..workload import Cells, Floats, Workload, random_queries

TITLE = "Hexes, graphs, wrapping, links and kinds"
Pairs = list[tuple[Any, ...]]


def run(bench: Bench) -> None:
    work = bench.maps.load("Aftershock")
    _hexes(bench, work.sample(bench.queries))
    _roads(bench)
    _links_and_wrapping(bench, work.sample(bench.queries))
    _kinds(bench, work.sample(bench.queries))


def _hexes(bench: Bench, work: Workload) -> None:
    work = work.but(costs=generate.patches(work.costs))
    plain, prepared = HexGrid(work.costs), HexGrid(work.costs)
    prepared.prepare()
    jobs = {
        "auto": library.find_job(Pathfinder(plain), work.pairs()),
        "prepared": library.find_job(Pathfinder(prepared), work.pairs()),
        "w9-pathfinding": peers.w9_hex(work),
    }
    results = {work.name: bench.microseconds(f"{work.name} as hexes", jobs, len(work))}
    bench.tabulate(f"Hexes with patches of cost 1, 2, 3 and 5; {len(work)} queries.", results, "w9-pathfinding")
    gain = speedup(results, "auto", "w9-pathfinding")
    bench.report.at_least(f"Weighted hex, {work.size}", gain, 4, "× w9-pathfinding")


def _networkx_job(edges: Cells, costs: Floats, positions: Floats, pairs: Pairs) -> Job:
    """A* under the straight-line distance, which is admissible because no road costs less than its length."""
    import networkx

    graph = networkx.Graph()
    graph.add_weighted_edges_from(zip(*edges.T.tolist(), costs.tolist(), strict=True))
    points = list(map(tuple, positions.tolist()))

    def distance(a: int, b: int) -> float:
        return math.dist(points[a], points[b])

    return Job(
        networkx.astar_path,
        [(graph, start, goal, distance) for start, goal in pairs],
        lambda paths: [networkx.path_weight(graph, path, "weight") for path in paths],
    )


def _scipy_job(edges: Cells, costs: Floats, nodes: int, pairs: Pairs) -> Job:
    """A job that finds paths on a graph with SciPy.

    SciPy cannot stop at a goal, so each query is a whole Dijkstra and a walk back along its predecessors.
    """
    one_way = sparse.csr_array((costs, edges.T.astype(np.int32)), shape=(nodes, nodes))
    matrix = one_way + one_way.T

    def find(start: int, goal: int) -> tuple[float, list[int]]:
        distances, parents = dijkstra(matrix, indices=start, return_predecessors=True)
        path = [goal]
        while path[-1] != start:
            path.append(parents[path[-1]])
        return distances[goal], path[::-1]

    return Job(find, pairs, lambda results: [cost for cost, _ in results])


def _roads(bench: Bench) -> None:
    edges, costs, positions = generate.roads(bench.size(448, 32))
    nodes = len(positions)
    pairs = list(map(tuple, np.random.default_rng(0).integers(0, nodes, (max(2, bench.queries), 2)).tolist()))
    few = pairs[: bench.fewer(4)]
    plain, prepared = (Graph(edges, costs, positions=positions) for _ in range(2))
    prepared.prepare()
    name = f"A road-like graph of {nodes:,} nodes"
    for peer, job, queries, judged, target in (
        ("networkx", _networkx_job(edges, costs, positions, few), few, "auto", 30),
        ("SciPy's whole-graph Dijkstra", _scipy_job(edges, costs, nodes, pairs), pairs, "prepared", 20),
    ):
        jobs = {
            "auto": library.find_job(Pathfinder(plain), queries),
            "prepared": library.find_job(Pathfinder(prepared), queries),
            peer: job,
        }
        results = {"roads (generated)": bench.microseconds("the road graph", jobs, len(queries))}
        bench.tabulate(f"{name} and {len(edges):,} edges; {len(queries)} queries.", results, peer)
        bench.report.at_least(f"{name}, {judged}", speedup(results, judged, peer), target, f"× {peer}")


def _links_and_wrapping(bench: Bench, work: Workload) -> None:
    """What each feature costs, and that a grid pays nothing for one that it no longer has."""
    linked, unlinked = library.grid_of(work), library.grid_of(work)
    portals = [(a, b) for a, b in random_queries(work.name, work.costs, 4, seed=1).pairs() if a != b]
    for a, b in portals:
        linked.add_link(a, b, 1.0, two_way=True)
        unlinked.add_link(a, b, 1.0)
    Pathfinder(unlinked).find(*work.pairs()[0])
    for a, b in portals:
        unlinked.remove_link(a, b)
    grids = {
        "plain": library.grid_of(work),
        f"{len(portals)} two-way teleporters of cost 1": linked,
        "wrapping both ways": Grid(work.costs, wrap="xy"),
    }
    rows: list[list[Cell]] = []
    for name, grid in grids.items():
        rows.append([name])
        for finder in (Pathfinder(grid), Pathfinder(grid, method="cells")):
            seconds, results = bench.time(name, {name: library.find_job(finder, work.pairs())})[name]
            rows[-1] += [1e6 * seconds / len(work), float(np.mean([path.stats.expanded for path, _ in results]))]
    header = ["Grid", "auto, µs", "auto, expanded", "cells, µs", "cells, expanded"]
    bench.report.table(f"Links and wrapping on {work.name}; means over {len(work)} queries.", header, rows)
    jobs = {
        "links added and removed": library.find_job(Pathfinder(unlinked), work.pairs()),
        "a new grid": library.auto(work),
    }
    bench.compare(f"A plain grid, {work.name}", jobs, 1.1)


def _kinds(bench: Bench, work: Workload) -> None:
    """Check that a map from `for_costs` is as fast as a grid that was made with its costs, prepared or not."""
    source = Grid(work.costs, kinds=generate.kinds(work.costs))
    derived = source.for_costs({1: 2, 2: 3, 3: 5})
    own = Grid(derived.costs)
    for state in ("unprepared", "with the hierarchy"):
        if state != "unprepared":
            source.prepare(hierarchy=True)
            own.prepare(hierarchy=True)
        jobs = {
            "a map from `for_costs`": library.find_job(Pathfinder(derived), work.pairs()),
            "a grid of its own": library.find_job(Pathfinder(own), work.pairs()),
        }
        bench.compare(f"Kinds of ground on {work.name}, {state}", jobs, 1.1)
