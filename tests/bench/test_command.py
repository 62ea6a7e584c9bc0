"""The command, at its smallest sizes."""

import subprocess

import numpy as np
import pytest

from scripts.bench import against, older
from scripts.bench.__main__ import main
from scripts.bench.suites import SUITES
from scripts.bench.suites.crowd import is_legal_tick
from scripts.bench.workload import random_queries

from .installed import require

PEERS = (
    "nano_astar",
    "pyastar2d",
    "tcod",
    "w9_pathfinding",
    "pathfinding",
    "pathfinder",
    "networkx",
    "matplotlib",
    "pyrvo",
    "dijkstra3d",
)
TARGETS = {
    **{"cells": 8, "auto": 11, "hierarchy": 14, "edits": 5, "frames": 9, "routing": 14, "areas": 4},
    **{"queries": 6, "games": 6, "worlds": 6, "meshes": 10, "crowd": 5, "orders": 14, "agents": 11, "memory": 7},
    "floors": 4,
    "voxels": 17,
    "levels": 8,
}
SLOW_LIBRARY = """
__path__[:] = [{real!r}]
exec(open(__path__[0] + "/__init__.py").read())
import time

class Pathfinder(Pathfinder):
    def find(self, *ends, **options):
        time.sleep(0.001)
        return super().find(*ends, **options)
"""


@pytest.fixture
def with_peers():
    for module in PEERS:
        require(module)


@pytest.mark.parametrize("suite", SUITES)
@pytest.mark.slow
def test_suite_measures_its_targets_and_agrees_with_the_peers(suite, with_peers, capsys):
    assert main(["--quick", "--only", suite]) == 0
    output = capsys.readouterr().out
    assert f" of {TARGETS.get(suite, 0)} targets met" in output
    # tcod's A* sometimes returns a dearer path.
    assert [line for line in output.splitlines() if "costs differ" in line and not line.startswith("- tcod on")] == []


def test_the_markdown_and_chart_are_written(tmp_path, with_peers, capsys):
    page, chart = tmp_path / "figures.md", tmp_path / "chart.png"
    assert main(["--quick", "--only", "auto", "--out", str(page), "--chart", str(chart)]) == 0
    assert page.read_text(encoding="utf-8").strip() == capsys.readouterr().out.strip()
    assert chart.read_bytes().startswith(b"\x89PNG")


@pytest.mark.subprocess
@pytest.mark.slow
def test_an_older_commit_is_raced_with_its_own_code(tmp_path, monkeypatch, with_peers, capsys):
    """The stand-in for that commit is today's library, but for a `find` that sleeps."""
    package = tmp_path / "engine" / "pathing"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text(SLOW_LIBRARY.format(real=str(older.ROOT / "engine" / "pathing")))
    for command in ("init", "add .", "-c user.name=a -c user.email=a@example.com commit -m slow"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.setenv("GIT_DIR", str(tmp_path / ".git"))
    monkeypatch.setattr(against, "compile_times", lambda root: [1.0, 2.0, 3.0])
    assert main(["--quick", "--against", "HEAD"]) == 0
    row = next(line for line in capsys.readouterr().out.splitlines() if line.startswith("| `find`, one cost, 8-way |"))
    before, now = (float(cell.replace(",", "")) for cell in row.split("|")[2:4])
    assert before > 1000 and before != now


def test_a_failed_suite_is_reported_and_the_rest_still_run(monkeypatch, capsys):
    monkeypatch.setattr(SUITES["cells"], "run", lambda bench: __import__("a_missing_peer"))
    monkeypatch.setattr(SUITES["memory"], "run", lambda bench: bench.report.at_most("Size", 1, 2, " MB"))
    assert main(["--quick", "--only", "cells,memory"]) == 1
    output = capsys.readouterr().out
    assert "**Not finished:** No module named 'a_missing_peer'" in output
    assert "1 of 1 targets met" in output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--only", "cells,speed"], "there is no suite 'speed'"),
        (["--queries", "0"], "'0' is not a whole number above 0"),
        (["--only", "cells", "--chart", "chart.png"], "--chart draws the auto suite"),
        (["--out", "missing/figures.md"], "not a file in an existing folder"),
        (["--against", "no-such-commit"], "git cannot give engine/pathing at no-such-commit"),
        (["missing"], "missing is not a folder with Moving AI .map files"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("after", "legal"),
    [
        ([(1, 0), (2, 0)], True),
        ([(0, 0), (1, 0)], True),
        ([(1, 0), (0, 0)], False),
        ([(1, 0), (1, 0)], False),
        ([(0, 0), (1, 1)], False),
        ([(0, 0), (2, 1)], False),
        ([(-1, 0), (1, 0)], False),
    ],
    ids=["follow", "stay", "swap", "share", "wall", "diagonal", "off the map"],
)
def test_the_crowd_check_catches_illegal_ticks(after, legal):
    work = random_queries("yard", np.array([[1, 1, 1], [1, np.inf, 1]]), 2)
    assert is_legal_tick(work, np.array([(0, 0), (1, 0)]), np.array(after)) == legal
