import os
import sys
from pathlib import Path

import pytest

from engine.pathing._cli import batch

RESULTS = "start_x,start_y,goal_x,goal_y,status,cost\n0,0,2,0,FOUND,6\n0,0,4,0,NO_PATH,inf\n2,1,2,1,FOUND,0\n"


@pytest.mark.parametrize("flags", ["", "--threads 2 --prepare", "--method classic", "--hierarchy"])
def test_check_passes_and_takes_length_zero_as_no_route(fringe, flags):
    done = fringe(f"batch level.txt queries.csv --check {flags}")
    assert (done.status, done.err) == (0, "")
    assert done.out.endswith("2 FOUND, 1 NO_PATH\n3 of 3 lengths match\n")


@pytest.mark.parametrize("row", ["0,0,2,0,6.01", "0,0,2,0,0", "0,0,4,0,6"])
def test_check_fails_on_a_mismatch_and_names_it(fringe, row):
    Path("wrong.csv").write_text(f"0,0,0,1,1\n{row}\n")
    done = fringe("batch level.txt wrong.csv --check")
    assert done.status == 1
    assert "query 2, (0, 0) to" in done.out
    assert "1 of 2 lengths match" in done.out


def test_results_can_be_checked_against_later(fringe):
    fringe("batch level.txt queries.csv --out out.csv")
    assert Path("out.csv").read_text() == RESULTS
    assert fringe("batch level.txt out.csv --check").status == 0


def test_a_file_with_no_queries_gives_just_the_header(fringe):
    Path("none.scen").write_text("version 1\n")
    assert fringe("batch level.txt none.scen --out out.csv").status == 0
    assert Path("out.csv").read_text().splitlines() == RESULTS.splitlines()[:1]


@pytest.mark.parametrize(("failure", "status"), [(KeyboardInterrupt(), 130), (OSError("disk full"), 2)])
def test_a_failed_write_leaves_the_old_results(fringe, monkeypatch, failure, status):
    def write_half(stream, *_):
        stream.write(b"start_x,")
        raise failure

    Path("out.csv").write_text("good")
    monkeypatch.setattr(batch, "_write_csv", write_half)
    assert fringe("batch level.txt queries.csv --out out.csv").status == status
    assert Path("out.csv").read_text() == "good"
    assert sorted(os.listdir()) == ["level.txt", "out.csv", "queries.csv"]


def test_the_progress_bar_goes_to_standard_error(fringe):
    assert "3/3" in fringe("batch level.txt queries.csv --progress").err


def test_a_published_scenario_passes_its_check(fringe, data_dir):
    file = data_dir / "movingai/gppc/rmtst01.map"
    done = fringe("batch --check", file, f"{file}.scen")
    assert done.status == 0
    assert "2 NO_PATH" in done.out


def test_without_dask_the_message_gives_the_install_command(fringe, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install distributed" in fringe("batch level.txt queries.csv --scheduler 127.0.0.1:0").err


@pytest.mark.slow
@pytest.mark.subprocess
def test_a_cluster_gives_the_same_results(fringe):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "processes": True, "dashboard_address": None}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **loopback) as cluster:
        done = fringe("batch level.txt queries.csv --check --out out.csv --scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 0
    assert done.status == 0
    assert Path("out.csv").read_text() == RESULTS
