"""What a type checker makes of a user's program."""

import inspect
import re
from pathlib import Path

import pytest

import engine.pathing

from .programs import run_program

PROGRAM = Path(__file__).with_name("typed_program.py")


@pytest.mark.slow
@pytest.mark.subprocess
def test_mypy_refuses_each_wrong_call_and_no_right_one():
    printed = run_program(
        "import sys, mypy.api; print(*mypy.api.run(['--no-warn-unused-ignores', sys.argv[1]])[:2])", PROGRAM
    )
    refused = {(Path(file).name, int(line)) for file, line in re.findall(r"^(.*?):(\d+): error", printed, re.M)}
    lines = enumerate(PROGRAM.read_text("utf-8").splitlines(), 1)
    assert refused == {(PROGRAM.name, number) for number, line in lines if line.endswith("# wrong")}, printed


def public_functions():
    for name in engine.pathing.__all__:
        value = getattr(engine.pathing, name)
        for member, found in inspect.getmembers(value) if isinstance(value, type) else [(name, value)]:
            function = getattr(found, "fget", found)
            is_public = not re.match(r"_[a-z]|__.etstate__", member)
            if is_public and inspect.isroutine(function) and "engine" in (getattr(function, "__module__", "") or ""):
                yield f"{name}.{member}", function


def test_no_public_signature_has_a_bare_any():
    hints = {(name, str(hint)) for name, function in public_functions() for hint in function.__annotations__.values()}
    assert len(hints) > 200
    assert [pair for pair in hints if re.fullmatch(r"(.*\| )?(typing\.)?Any( \| None)?", pair[1])] == []
