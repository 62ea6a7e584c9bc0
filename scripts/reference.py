"""Write docs/reference.md from the docstrings of the public names: `python -m scripts.reference`.

A docstring is Markdown, followed by sections such as `Args:` whose items are `name: text`. The items of every `Limits:`
section are gathered into one table, and a page that is named as `docs/guide.md` becomes a link.
"""

from __future__ import annotations

import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import engine.pathing

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
NOTICE = "<!-- Made from the docstrings by `python scripts/run.py docs --write`. Edit those, and not this page. -->"

# The order of the page. The package's docstring describes the type aliases, which cannot have docstrings of their own.
CONTENTS = {
    "Maps": ("Grid", "HexGrid", "Floors", "NavMesh", "VoxelGrid", "WalkerMap", "Graph"),
    "Queries": ("Pathfinder", "PathQueue", "Ticket", "FlowField"),
    "Results": ("Path", "Status", "Stats", "PathBatch", "Reach", "SearchTrace"),
    "Moving units": ("Agents", "Crowd"),
    "Reading files": (
        *("load_map", "load_mesh", "load_voxels", "load_scenarios"),
        *("Scenarios", "MapFlags", "MapFormatError", "MapWarning"),
    ),
    "Compiled code": ("warm_up", "jit"),
}
COLUMNS = {"Args": "Argument", "Attributes": "Attribute", "Raises": "Error", "Types": "Type"}
SECTION = re.compile(rf"^({'|'.join([*COLUMNS, 'Returns', 'Limits'])}):\n((?:    .*\n?)+)", re.MULTILINE)


def docstring(value: Any) -> str:
    return inspect.cleandoc(value.__doc__ or "")


def items(value: Any, section: str) -> dict[str, str]:
    """The text of each item in one section of a docstring, by name."""
    body = dict(SECTION.findall(docstring(value))).get(section, "")
    lines = re.sub(r"\n {8}", " ", body).splitlines()
    return {name: text for name, _, text in (line.strip().partition(": ") for line in lines)}


def members(owner: Any) -> dict[str, Any]:
    """The public functions of a module, or the methods and properties of a class, in the order of the source."""
    if inspect.ismodule(owner):
        return {name: value for name, value in vars(owner).items() if name in owner.__all__}
    found: dict[str, Any] = {}
    for base in getattr(owner, "__mro__", ()):
        if base.__module__.startswith("engine."):
            for name, value in vars(base).items():
                value = getattr(value, "__func__", value)
                if not name.startswith("_") and (inspect.isfunction(value) or isinstance(value, property)):
                    found.setdefault(name, value)
    return found


def call(name: str, function: Any) -> str:
    """A signature as a caller writes it, with no annotations."""
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name not in ("self", "cls")]
    text = name + str(inspect.Signature(bare)).replace("'", '"')
    return textwrap.fill(text, 88, subsequent_indent="    ", break_on_hyphens=False)


def link(name: str, label: str = "") -> str:
    return f"[`{label or name}`](#{name.replace('.', '').lower()})"


def table(heads: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, ("---",) * len(heads), *rows])


def describe(value: Any) -> Iterator[str]:
    """A docstring as blocks of Markdown, without its limits."""
    prose = SECTION.sub("", docstring(value)).strip()
    yield re.sub(r"^>>> .*(\n.+)*", "```pycon\n\\g<0>\n```", prose, flags=re.MULTILINE)
    for section, body in SECTION.findall(docstring(value)):
        if section == "Returns":
            yield "Returns " + " ".join(body.split())
        elif section in COLUMNS:
            rows: list[tuple[str, ...]] = [(f"`{name}`", text) for name, text in items(value, section).items()]
            yield table((COLUMNS[section], "When" if section == "Raises" else "Meaning"), rows)


def is_refusal(member: Any) -> bool:
    return docstring(member).startswith("Raise `TypeError`")


def entry(name: str, described: dict[Any, str]) -> Iterator[str]:
    """The section for one public name. `described` names the members that have an entry already, and gains the rest."""
    value = getattr(engine.pathing, name)
    yield f"## `{name}`"
    if inspect.isfunction(value) or items(value, "Args"):
        yield f"```py\n{call(name, value)}\n```"
    yield from describe(value)

    own, shared = {}, []
    refused: dict[str, list[str]] = {}
    for key, member in members(value).items():
        if is_refusal(member):
            refused.setdefault(docstring(member), []).append(f"`{key}`")
        elif member in described:
            shared.append(link(described[member], key))
        else:
            own[key], described[member] = member, f"{name}.{key}"
    if shared:
        yield f"It shares these members with the classes above: {', '.join(shared)}."
    for reason, keys in refused.items():
        yield f"{', '.join(keys)}: {reason}"
    for key, member in sorted(own.items(), key=lambda item: isinstance(item[1], property)):
        yield f"### `{name}.{key}`"
        if not isinstance(member, property):
            yield f"```py\n{call(key, member)}\n```"
        yield from describe(member)


def page() -> str:
    names = [name for group in CONTENTS.values() for name in group]
    blocks = [NOTICE, "# Reference", "Every name on this page is imported from `engine.pathing`."]
    blocks.append(table(("Subject", "Names"), [(key, ", ".join(map(link, group))) for key, group in CONTENTS.items()]))
    blocks += ["## Conventions", *describe(engine.pathing)]

    described: dict[Any, str] = {}
    entries = [block for name in names for block in entry(name, described)]
    owners = {getattr(engine.pathing, name): name for name in names} | described
    limits: list[tuple[str, ...]] = [
        (subject, text, link(name))
        for value, name in owners.items()
        for subject, text in items(value, "Limits").items()
    ]
    blocks += ["## Limits", table(("Subject", "Limit", "See"), limits), *entries]
    return re.sub(r"\bdocs/(\w+\.md)", r"[\1](\1)", "\n\n".join(blocks)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
