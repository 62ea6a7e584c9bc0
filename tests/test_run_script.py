import subprocess
import sys
from pathlib import Path

import pytest

from scripts import run


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """Points the script at an empty project, and records what it would run. A word in `failing` fails its command."""

    class Commands(list):
        failing = None

        def call(self, command, **_):
            words = [str(word) for word in command[2:]]
            self.append(words)
            if words[0] == "venv":
                run.PYTHON.parent.mkdir(parents=True, exist_ok=True)
                run.PYTHON.touch()
                run.PYTHON.with_name("pip").touch()
            return 3 if self.failing in words else 0

        def modules(self):
            return [words[0] for words in self]

    (tmp_path / "pyproject.toml").write_text("one")
    for name, path in {"ROOT": "", "VENV": ".venv", "PYTHON": ".venv/bin/python"}.items():
        monkeypatch.setattr(run, name, tmp_path / path)
    recorded = Commands()
    monkeypatch.setattr(run.subprocess, "call", recorded.call)
    return recorded


def test_the_first_run_sets_up_and_the_second_does_not(commands):
    assert run.main(["test", "-k", "two words"]) == run.main(["test"]) == 0
    assert commands.modules() == ["venv", "pip", "pytest", "pytest"]
    assert commands[1][-1] == ".[test]"
    assert commands[2:] == [["pytest", "-k", "two words"], ["pytest", "--numprocesses=auto"]]


def test_new_extras_or_changed_requirements_install_again(commands):
    run.main(["test"])
    run.main(["bench"])
    (run.ROOT / "pyproject.toml").write_text("two")
    run.main(["test"])
    assert commands.modules() == ["venv", "pip", "pytest", "pip", "scripts.bench", "pip", "pytest"]


def test_a_failed_install_runs_nothing_and_is_tried_again(commands):
    commands.failing = "pip"
    with pytest.raises(SystemExit, match="installation failed"):
        run.main(["test"])
    commands.failing = None
    run.main(["test"])
    assert commands.modules() == ["venv", "pip", "pip", "pytest"]


def test_lint_runs_every_tool_and_fails_if_one_does(commands):
    commands.failing = "format"
    assert run.main(["lint"]) == 3
    assert commands.modules()[2:] == ["ruff", "ruff", "mypy"]


def test_docs_builds_strictly_and_writes_the_reference_only_if_asked(commands):
    assert run.main(["docs"]) == run.main(["docs", "--write"]) == 0
    build = ["mkdocs", "build", "--strict"]
    assert commands[2:] == [build, ["scripts.reference"], build]


@pytest.mark.parametrize(
    ("args", "step"),
    [
        ([], ["demos.units"]),
        (["--frames", "3"], ["demos.units", "--frames", "3"]),
        (["tower-defence", "--seed", "1"], ["demos.tower_defence", "--seed", "1"]),
        ([__file__], ["demos.units", __file__]),
    ],
)
def test_demo_arguments_choose_the_demo(commands, args, step):
    run.main(["demo", *args])
    assert commands[-1] == step


def test_a_demos_own_parts_are_compiled_first(commands):
    run.main(["demo", "tactics"])
    assert commands[-2:] == [["engine.pathing._shipping", "grid"], ["demos.tactics"]]


def test_an_unknown_demo_is_refused_before_any_install(commands):
    with pytest.raises(SystemExit, match="units, search, tactics"):
        run.main(["demo", "tactcs"])
    assert not commands


@pytest.mark.subprocess
def test_usage_needs_only_the_standard_library():
    done = subprocess.run([sys.executable, "-S", Path(run.__file__)], capture_output=True, text=True)
    assert done.returncode == 2
    assert "run.py demo" in done.stderr
