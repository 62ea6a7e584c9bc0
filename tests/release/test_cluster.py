"""Batches on a real Dask cluster of two processes, on loopback."""

import os
from concurrent.futures import Executor

import numpy as np
import pytest
from distributed import Client, LocalCluster

from engine.pathing import Grid, Pathfinder

from ..worlds import same

pytestmark = [pytest.mark.subprocess, pytest.mark.slow]


@pytest.fixture
def client():
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    settings = {"host": "127.0.0.1", "processes": True, "dashboard_address": None, "scheduler_kwargs": quiet}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def finder():
    grid = Grid(np.random.default_rng(0).choice([0, 1, 1, 2, 5], (90, 90)))
    grid.prepare()
    return Pathfinder(grid)


TRIPS = np.random.default_rng(1).integers(90, size=(2, 3000, 2))


def test_each_worker_builds_the_map_once_and_gives_the_local_paths(client, finder):
    def count_builds():
        from engine.pathing._queries import remote as _remote

        _remote._unpacked.cache_clear()

    def builds():
        from engine.pathing._queries import remote as _remote

        return _remote._unpacked.cache_info().misses

    client.run(count_builds)
    remote = finder.find_many(*TRIPS, executor=client.get_executor())
    assert all(same(*pair) for pair in zip(remote, finder.find_many(*TRIPS), strict=True))
    assert list(client.run(builds).values()) == [1, 1]


def test_a_batch_survives_the_loss_of_a_worker(client, finder, tmp_path):
    witness, executor = tmp_path / "died", client.get_executor()

    def die_once(work, *arguments):
        if not witness.exists():
            witness.touch()
            os._exit(1)
        return work(*arguments)

    class Unlucky(Executor):
        submitted = 0

        def submit(self, *task):
            self.submitted += 1
            return executor.submit(die_once, *task) if self.submitted == 20 else executor.submit(*task)

    remote = finder.find_many(*TRIPS, executor=Unlucky())
    assert witness.exists()
    assert all(same(*pair) for pair in zip(remote, finder.find_many(*TRIPS), strict=True))
