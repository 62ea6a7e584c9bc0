"""Batches give what `find` gives, in order, however they are run."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

from engine.pathing import Grid, Pathfinder, Status
from engine.pathing._queries import remote as _remote

from ..worlds import random_case, rooms, same


def equal(one, other):
    return all(
        np.array_equal(getattr(one, name), getattr(other, name)) for name in ("status", "costs", "cells", "offsets")
    )


@pytest.mark.parametrize("method", ["auto", "cells", "classic"])
@pytest.mark.parametrize("seed", range(16))
def test_the_same_paths_on_any_number_of_threads(seed, method):
    case = random_case(seed, side=30)
    finder, starts, goals = Pathfinder(case.grid, method=method), case.cells(300), case.cells(300)
    batch = finder.find_many(starts, goals, threads=1)
    for path, start, goal in zip(batch, starts, goals, strict=True):
        single = finder.find(start, goal)
        assert same(path, single) and path.stats == single.stats
    assert all(equal(batch, finder.find_many(starts, goals, threads=threads)) for threads in (2, 5, None))
    bare = finder.find_many(starts, goals, paths=False)
    assert np.array_equal(bare.costs, batch.costs) and np.array_equal(bare.status, batch.status)


@pytest.mark.parametrize("paths", [True, False])
def test_a_search_carries_on_across_slices(paths, monkeypatch):
    case = random_case(1, side=40, shape="plain", kind="noise")
    finder, starts, goals = Pathfinder(case.grid), case.cells(100), case.cells(100)
    whole = finder.find_many(starts, goals, paths=paths)
    monkeypatch.setattr("engine.pathing._search.router.SLICE", 7)
    assert equal(whole, finder.find_many(starts, goals, paths=paths, threads=2))


def test_either_side_may_be_one_cell_and_a_batch_may_be_empty():
    finder, row = Pathfinder(Grid(np.ones((1, 4)))), [(0, 0), (2, 0)]
    assert finder.find_many((3, 0), row).costs.tolist() == finder.find_many(row, (3, 0)).costs.tolist() == [3, 1]
    empty = finder.find_many([], (0, 0))
    assert (len(empty), empty.cells.shape, empty.offsets.tolist()) == (0, (0, 2), [0])


def test_a_batch_outlives_the_next_one():
    finder = Pathfinder(Grid(np.ones((3, 3))))
    batch = finder.find_many((0, 0), [(2, 0), (0, 2)])
    finder.find_many((2, 2), [(2, 0), (0, 2)])
    assert (list(batch[0]), batch[-1][-1], batch[0].status) == ([(0, 0), (1, 0), (2, 0)], (0, 2), Status.FOUND)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"goals": [(0, 0)] * 3}, ValueError, "2 starts and 3 goals"),
        ({"goals": [(0, 0), (0, -1)]}, ValueError, r"goals\[1\] \(0, -1\) is outside the 3x3 map"),
        ({"goals": np.array([(0, 0), (2**32, 0)], np.uint64)}, ValueError, "outside"),
        ({"goals": np.zeros((2, 2))}, TypeError, "integers"),
        ({"goals": np.zeros((2, 3), int)}, ValueError, r"shape is \(2, 3\)"),
        ({"threads": 0}, ValueError, "threads must be at least 1"),
        ({"executor": "pool"}, TypeError, "Executor"),
    ],
)
def test_misuse_names_its_cause(arguments, error, message):
    with pytest.raises(error, match=message):
        Pathfinder(Grid(np.ones((3, 3)))).find_many(**{"starts": [(0, 0), (1, 1)], "goals": (2, 2), **arguments})


def test_paths_that_were_not_kept_cannot_be_read():
    with pytest.raises(ValueError, match="paths=False"):
        Pathfinder(Grid([[1]])).find_many((0, 0), (0, 0), paths=False)[0]


def test_a_progress_bar_counts_every_query(capsys):
    Pathfinder(Grid(rooms(24))).find_many([(1, 1)] * 321, (22, 22), threads=2, progress=True)
    assert "321/321" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(8))
def test_an_executor_gives_the_local_paths_even_after_edits_to_a_prepared_map(seed):
    case = random_case(seed, side=30)
    finder, starts, goals = Pathfinder(case.grid), case.cells(300), case.cells(300)
    options = {"blocked": case.cells(5), "partial": True} if seed % 2 else {}
    with ThreadPoolExecutor(2) as pool:
        for change in (lambda: None, case.grid.prepare, case.edit, case.edit):
            change()
            assert equal(
                finder.find_many(starts, goals, executor=pool, **options), finder.find_many(starts, goals, **options)
            )


def test_a_worker_keeps_the_whole_of_a_big_unit_off_blocked_cells():
    finder = Pathfinder(Grid(np.ones((8, 8))).for_size(2))
    with ThreadPoolExecutor(1) as pool:
        (path,) = finder.find_many((0, 0), (6, 0), blocked=[(3, 1)], executor=pool)
    assert path.cost > 6 and same(path, finder.find((0, 0), (6, 0), blocked=[(3, 1)]))


def test_a_worker_builds_the_map_once():
    _remote._unpacked.cache_clear()
    with ThreadPoolExecutor(2) as pool:
        Pathfinder(Grid(rooms(31))).find_many([(1, 1)] * 1000, (22, 22), executor=pool)
    assert _remote._unpacked.cache_info().misses == 1


@pytest.mark.subprocess
def test_a_process_pool():
    case = random_case(0, side=30)
    case.grid.prepare()
    finder, starts, goals = Pathfinder(case.grid), case.cells(500), case.cells(500)
    local = finder.find_many(starts, goals)
    with ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("spawn")) as pool:
        assert equal(finder.find_many(starts, goals, executor=pool), local)
