"""The demos as a user starts them."""

import argparse
import inspect
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from demos.common.map_file import MapFile
from engine.pathing import load_map

SUMMARIES = {
    "units": "Agents mode: ",
    "search": "expanded",
    "tactics": "Turn ",
    "tower_defence": "Wave ",
    "mesh": "Radius ",
    "blocks": "Walkers: ",
}


def launch(name, *flags, env=None):
    command = [sys.executable, "-m", f"demos.{name}", *map(str, flags)]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def call(monkeypatch):
    """Runs a demo in this process, as if there were no display."""
    monkeypatch.setattr("demos.common.runner.why_no_window", lambda: "none in this test")

    def call_main(name, *flags):
        monkeypatch.setattr(sys, "argv", [name, "--frames", "5", *map(str, flags)])
        import_module(f"demos.{name}.__main__").main()

    return call_main


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only X11 lets a test take the display away")
@pytest.mark.parametrize("name", SUMMARIES)
def test_with_no_display_a_demo_says_so_and_prints_a_summary(name, tmp_path):
    env = {key: value for key, value in os.environ.items() if key != "DISPLAY"}
    output = launch(name, "--screenshot", tmp_path / "shot.png", env=env)
    assert "No display" in output
    assert "shot.png is not saved" in output
    assert SUMMARIES[name] in output.splitlines()[-1]


@pytest.mark.slow
@pytest.mark.parametrize("name", SUMMARIES)
def test_a_demo_saves_a_picture_of_its_window(name, display, tmp_path):
    output = launch(name, "--frames", 5, "--seed", 2, "--screenshot", tmp_path / "shot.png")
    assert "No display" not in output
    assert SUMMARIES[name] in output
    with Image.open(tmp_path / "shot.png") as picture:
        red, green, blue, alpha = np.asarray(picture, int).T
    assert ((green > red + 20) & (green > blue + 20)).mean() > (0.1 if name == "blocks" else 0.2)  # Grass.
    assert alpha.min() == 255


def test_every_option_of_load_map_has_a_flag():
    parser = argparse.ArgumentParser()
    MapFile(parser)
    _, *keywords = inspect.signature(load_map).parameters
    assert set(vars(parser.parse_args([]))) == {"map", *keywords}


def test_map_flags_reach_the_loader(call, capsys, tmp_path):
    file = tmp_path / "marais salé.csv"
    file.write_text("2,2,2\n2,2,2\n2,2,2\n")
    call("search", file, "--diagonal", "never", "--cost", "2=5", "--frames", 600, "--method", "cells")
    assert "cost 20.00" in capsys.readouterr().out


@pytest.mark.parametrize("flags", [["--hex"], ["--mode", "crowd"]])
def test_units_as_a_crowd(call, capsys, flags):
    call("units", *flags)
    assert "Crowd mode: 800 units" in capsys.readouterr().out


@pytest.mark.parametrize("units", [1, 6])
def test_agents_fill_a_tiny_map(call, capsys, tmp_path, units):
    (tmp_path / "open.txt").write_text("...\n...\n")
    call("units", tmp_path / "open.txt", "--units", units)
    assert f"Agents mode: {units} units" in capsys.readouterr().out


@pytest.mark.parametrize("mode", ["crowd", "paths"])
def test_units_open_a_file_as_hexes(call, capsys, tmp_path, mode):
    np.save(tmp_path / "field.npy", np.ones((12, 20)))
    call("units", tmp_path / "field.npy", "--layout", "even-q", "--units", 9, "--mode", mode)
    assert "9 units, 9 moving" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["missing.map"], "missing.map"),
        (["walls.txt"], "no walkable cell"),
        (["open.txt", "--units", "7"], "7 units do not fit on the 6"),
        (["open.txt", "--cost", "T"], "KEY=COST"),
        (["open.txt", "--wall-layer", "Houses"], "--wall-layer"),
        (["open.txt", "--hex"], "--layout"),
        (["--hex", "--mode", "agents"], "map of squares"),
        (["--wrap", "x"], "a map file is needed for --wrap"),
        (["--units", "0"], "from 1 up"),
        (["--units", "99999999999"], "at most"),
        (["--seed", "-1"], "from 0 up"),
        (["--screenshot", "nowhere/shot.png"], "does not exist"),
        (["--screenshot", "shot.jpg"], ".png"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, capsys, monkeypatch, tmp_path, flags, cause):
    monkeypatch.chdir(tmp_path)
    Path("walls.txt").write_text("###\n###\n")
    Path("open.txt").write_text("...\n...\n")
    with pytest.raises(SystemExit) as stop:
        call("units", *flags)
    assert stop.value.code == 2
    assert cause in capsys.readouterr().err.splitlines()[-1]
