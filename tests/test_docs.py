"""Every example in the manual runs, every link in it leads somewhere, and the reference matches the docstrings."""

import doctest
import inspect
import re
from pathlib import Path

import pytest

import engine.pathing
from scripts import reference

ROOT = Path(__file__).parent.parent
PAGES = {page.name: page for page in [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]}


def examples(name):
    return re.findall(r"^```python\n(.*?)^```", PAGES[name].read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("name", list(filter(examples, PAGES)))
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for example in examples(name):
        exec(compile(example, name, "exec"), namespace)


def test_the_package_docstring_is_true():
    assert doctest.testmod(engine.pathing) == (0, 2)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[name].read_text("utf-8")):
        file = PAGES[name].parent / target if target else PAGES[name]
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_reference_is_current():
    is_current = reference.PAGE.read_text("utf-8") == reference.page()
    assert is_current, "run `python scripts/run.py docs --write`"


def undocumented():
    """The lines of the pinned public surface that the reference would not describe."""
    listed = {name for group in reference.CONTENTS.values() for name in group}
    for line in (ROOT / "tests/release/surface.txt").read_text("utf-8").splitlines():
        name, _, member = line.partition("(")[0].partition(".")
        value = getattr(engine.pathing, name)
        if member:
            found = reference.members(value).get(member)
            text = found.__doc__ if found else reference.items(value, "Attributes").get(member)
        else:
            text = value.__doc__ if name in listed else reference.items(engine.pathing, "Types").get(name)
        if not text:
            yield line


def test_the_reference_describes_every_public_name(monkeypatch):
    assert list(undocumented()) == []
    monkeypatch.setattr(engine.pathing.SearchTrace, "now", property(lambda self: None))
    monkeypatch.setattr(engine.pathing.Status, "__doc__", engine.pathing.Status.__doc__.replace("TOO_FAR:", "FAR:"))
    monkeypatch.setitem(reference.CONTENTS, "Compiled code", ("jit",))
    assert [line.partition("(")[0] for line in undocumented()] == ["SearchTrace.now", "Status.TOO_FAR", "warm_up"]


def test_docstrings_describe_only_arguments_that_exist():
    public = [getattr(engine.pathing, name) for group in reference.CONTENTS.values() for name in group]
    for value in [*public, *(member for owner in public for member in reference.members(owner).values())]:
        if arguments := reference.items(value, "Args"):
            assert set(arguments) <= set(inspect.signature(value).parameters), value
