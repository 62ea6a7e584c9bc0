"""Answer every query in a scenario file or CSV."""

from __future__ import annotations

import argparse
import contextlib
import sys
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from typing import Any, BinaryIO

import numpy as np

from .._core.extras import require
from .._core.results import PathBatch, Status
from .._maps.grid.grid import Grid
from .._maps.grid.hexgrid import HexGrid
from .._maps.mesh.mesh import NavMesh
from .._maps.voxels.voxel_map import VoxelMap
from .._queries.finder import Pathfinder
from ..formats import Scenarios, load_scenarios
from ..formats._scenarios import load_point_queries
from . import mesh_flags, voxel_flags
from .output import counted, replacing

# Published lengths are rounded to as few as two decimals or six digits.
_ABSOLUTE_TOLERANCE, _RELATIVE_TOLERANCE = 0.005, 1e-5
_MISMATCHES_SHOWN = 10
_ROWS_PER_WRITE = 50_000
_CONNECT_SECONDS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    about = "a .scen or .3dscen file, or a CSV of start_x, start_y[, start_z], goal_x, goal_y[, goal_z][, length]"
    add("queries", metavar="QUERIES", help=about)
    add("--check", action="store_true", help="compare with the file's lengths, and exit 1 on a mismatch")
    add("--out", metavar="FILE.csv", help="write each query's status and cost")
    add("--o", dest="out", help=argparse.SUPPRESS)  # Not --origin
    methods = ["auto", "cells", "classic"]
    add("--method", choices=methods, default="auto", help="how to search (auto)")
    add("--m", "--me", dest="method", choices=methods, help=argparse.SUPPRESS)  # Not --mesh
    add("--prepare", action="store_true", help="precompute first, which pays off over many long queries")
    add("--hierarchy", action="store_true", help="precompute a hierarchy first, which suits terrain and big maps")
    add("--progress", action=argparse.BooleanOptionalAction, help="show a progress bar (when on a terminal)")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--threads", type=int, metavar="N", help="how many threads to use (one a core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")
    mesh_flags.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    load = _load_voxels if voxel_flags.is_wanted(args) else _load_mesh if mesh_flags.is_wanted(args) else _load_grid
    grid, queries = load(args)
    _check_lengths(args, queries)
    # The output is opened first, so that a bad name is reported before a long search rather than after it.
    with replacing(args.out, inputs=[args.map, args.queries]) if args.out else contextlib.nullcontext() as stream:
        batch, seconds = _search(args, grid, queries)
        if stream:
            _write_csv(stream, queries, batch)
    print(_summary(batch, seconds))
    return _report_mismatches(queries, batch) if args.check else 0


def _load_mesh(args: argparse.Namespace) -> tuple[NavMesh, Scenarios]:
    if args.hierarchy or args.method != "auto":
        raise ValueError(f"{'--hierarchy' if args.hierarchy else '--method ' + args.method} does not apply to a mesh")
    return mesh_flags.load(args)[0], load_point_queries(args.queries)


def _load_grid(args: argparse.Namespace) -> tuple[Grid | HexGrid, Scenarios]:
    grid, queries = args.map_flags.load(args.map, args), load_scenarios(args.queries, dimensions=2)
    size = grid.width, grid.height
    outside = ((queries.starts >= size) | (queries.goals >= size)).any(axis=1)
    if outside.any():
        query = _name(queries, int(outside.argmax()))
        raise ValueError(f"{args.queries}: {query} is outside the {grid.width}x{grid.height} map; cells are (x, y)")
    return grid, queries


def _load_voxels(args: argparse.Namespace) -> tuple[VoxelMap, Scenarios]:
    (world, voxels), queries = voxel_flags.load(args), load_scenarios(args.queries, dimensions=3)
    outside = voxel_flags.are_outside(world, queries.starts) | voxel_flags.are_outside(world, queries.goals)
    if outside.any():
        query, extent = _name(queries, int(outside.argmax())), voxel_flags.extent_of(world)
        raise ValueError(f"{args.queries}: {query} is outside the world, whose cells are {extent}")
    return voxels, queries


def _check_lengths(args: argparse.Namespace, queries: Scenarios) -> None:
    if args.check and not len(queries):
        raise ValueError(f"{args.queries}: --check has no queries to check")
    missing = np.isnan(queries.lengths)
    if args.check and missing.any():
        raise ValueError(f"{args.queries}: --check needs lengths, but {_name(queries, int(missing.argmax()))} has none")


def _search(args: argparse.Namespace, grid: Any, queries: Scenarios) -> tuple[PathBatch, float]:
    progress = sys.stderr.isatty() if args.progress is None else args.progress
    with _cluster(args.scheduler) if args.scheduler else contextlib.nullcontext() as executor:
        began = time.perf_counter()
        if args.prepare:
            grid.prepare()
        if args.hierarchy:
            grid.prepare(hierarchy=True)
        batch = Pathfinder(grid, method=args.method).find_many(
            queries.starts, queries.goals, threads=args.threads, paths=False, executor=executor, progress=progress
        )
        return batch, time.perf_counter() - began


@contextlib.contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    distributed = require("distributed", "distributed", "--scheduler", extra="cluster")
    distributed.comm.get_address_host_port(address)  # Client raises on a malformed one too, but then hangs at exit.
    with distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
        if not client.nthreads():
            print(f"fringe: waiting for a worker to join {address}", file=sys.stderr)
        try:
            yield client.get_executor()
        except (distributed.KilledWorker, CancelledError) as error:
            raise ConnectionError(f"the cluster at {address} did not finish the batch: {error!r}") from None


def _write_csv(stream: BinaryIO, queries: Scenarios, batch: PathBatch) -> None:
    names = {status.value: status.name for status in Status}
    headings = [f"{end}_{axis}" for end in ("start", "goal") for axis in "xyz"[: queries.starts.shape[1]]]
    stream.write(",".join([*headings, "status,cost\n"]).encode())
    line = "{}," * (len(headings) + 1) + "{:.10g}\n"
    for first in range(0, len(queries), _ROWS_PER_WRITE):
        columns = (*queries.starts.T, *queries.goals.T, batch.status, batch.costs)
        rows = zip(*(column[first : first + _ROWS_PER_WRITE].tolist() for column in columns), strict=True)
        lines = (line.format(*ends, names[status], cost) for *ends, status, cost in rows)
        stream.write("".join(lines).encode())


def _summary(batch: PathBatch, seconds: float) -> str:
    counts = np.bincount(batch.status)
    outcomes = ", ".join(f"{count:,} {Status(status).name}" for status, count in enumerate(counts) if count)
    return f"{counted(len(batch), 'query', 'queries')} in {seconds:.3g} s" + (f": {outcomes}" if outcomes else "")


def _report_mismatches(queries: Scenarios, batch: PathBatch) -> int:
    # Scenario files record a query with no route as length 0, or as a negative length.
    unsolvable = (queries.lengths <= 0) & (queries.starts != queries.goals).any(axis=1)
    expected = np.where(unsolvable, np.inf, queries.lengths)
    wrong = np.flatnonzero(~np.isclose(batch.costs, expected, _RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE))
    for index in wrong[:_MISMATCHES_SHOWN]:
        print(f"{_name(queries, index)} costs {batch.costs[index]:.8g}, but the file says {queries.lengths[index]:.8g}")
    print(f"{len(queries) - len(wrong):,} of {counted(len(queries), 'length')} match")
    return 1 if len(wrong) else 0


def _name(queries: Scenarios, index: int) -> str:
    start, goal = (", ".join(f"{at:.12g}" for at in ends[index]) for ends in (queries.starts, queries.goals))
    return f"query {index + 1}, ({start}) to ({goal}),"
