import io
import re
import sys
from pathlib import Path

import pytest

from engine.pathing._cli import main


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "required"),
        ("info ragged.txt", "ragged.txt, line 2"),
        ("info level.txt --level One", "--level does not apply"),
        ("info level.txt --cost W", "KEY=COST"),
        ("info level.txt --diagonal-cost 9", "9"),
        ("path level.txt 0,0 9,9", "(9, 9) is outside the 5x2 map"),
        ("path level.txt -1,0 2,0", "(-1, 0) is outside"),
        ("path level.txt 0,0 99999999999999999999999,0", "99999999999999999999999"),
        ("path level.txt 0.5,0 2,0", "two whole numbers"),
        ("path level.txt 0,0 2,0 --picture out.jpg", "must end in .png"),
        ("batch level.txt level.txt", "expected a header"),
        ("batch level.txt far.csv", "query 2, (0, 0) to (5, 0), is outside the 5x2 map"),
        ("batch level.txt bare.csv --check", "--check needs lengths"),
        ("batch level.txt queries.csv --threads 0", "threads"),
        ("batch level.txt queries.csv --scheduler 127.0.0.1", "missing port"),
        ("batch level.txt queries.csv --out gone/out.csv", "cannot write gone/out.csv"),
        ("batch level.txt queries.csv --out ./queries.csv", "also an input"),
    ],
)
def test_bad_input_gets_one_line(fringe, words, cause):
    Path("ragged.txt").write_text("...\n..\n")
    Path("far.csv").write_text("0,0,2,0\n0,0,5,0\n")
    Path("bare.csv").write_text("0,0,2,0\n")
    done = fringe(words)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert done.err.startswith("fringe: ")
    assert cause in done.err


def test_a_missing_file_is_named_with_the_systems_own_reason(fringe):
    with pytest.raises(FileNotFoundError) as missing:
        Path("gone.map").stat()
    done = fringe("info gone.map")
    assert (done.status, done.out, done.err) == (2, "", f"fringe: gone.map: {missing.value.strerror}\n")


def test_letters_that_the_console_lacks_are_shown_by_their_codes(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("水.\n", "utf-8")
    monkeypatch.setattr(sys, "stdout", console := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["info", str(tmp_path / "a.txt"), "--cost", "水=0"]) == 0
    assert b"\\u6c34" in console.buffer.getvalue()


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert re.fullmatch(r"fringe \d+\.\d+\.\d+\n", capsys.readouterr().out)
