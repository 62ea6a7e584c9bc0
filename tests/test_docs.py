"""Every example in the manual runs, and every link in it leads somewhere."""

import doctest
import re
from pathlib import Path

import pytest

import engine.pathing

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


def undocumented(manual):
    """The public names that no code span has as a whole word, in a section that names their class."""
    sections = [" ".join(re.findall(r"`([^`\n]+)`", section)) for section in re.split(r"^(?=## )", manual, flags=re.M)]
    sections = [set(re.findall(r"\w+", section)) for section in sections]
    for name in engine.pathing.__all__:
        value, words = getattr(engine.pathing, name), set().union(*(words for words in sections if name in words))
        members = set(dir(value) if isinstance(value, type) else ()) - {*dir(tuple), *dir(int), *dir(ValueError)}
        yield from (f"{name}.{word}" for word in sorted({name, *members} - words) if not word.startswith("_"))


def test_every_public_name_is_documented():
    manual = "".join(
        PAGES[name].read_text("utf-8") for name in ("reference.md", "crowds.md", "agents.md", "formats.md")
    )
    assert list(undocumented(manual)) == []
    assert "SearchTrace.now" in undocumented(manual.replace("`now`", "`known` now"))
