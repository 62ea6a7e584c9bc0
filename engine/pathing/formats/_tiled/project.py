"""The defaults of a Tiled project's classes, which the editor leaves out of its maps."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from .._common import expecting, read_json

Classes = dict[str, list[dict[str, Any]]]  # The members of each, in the form that properties have


def classes_for(file: Path) -> Classes:
    """The classes of the projects in the nearest folder, at or above a file's own, that has any."""
    found = next(filter(None, (sorted(folder.glob("*.tiled-project")) for folder in file.resolve().parents)), [])
    classes: Classes = {}
    for project in found:
        with expecting(project, "Tiled project"):
            kinds = read_json(project).get("propertyTypes", [])
            classes |= {kind["name"]: list(kind["members"]) for kind in kinds if kind.get("type") == "class"}
    return classes


def _filled(item: dict[str, Any], classes: Classes) -> dict[str, Any]:
    """A property, with all its members if its type is a class."""
    if (kind := item.get("propertytype") or item.get("propertyType")) not in classes:
        return item
    own = item.get("value") or {}
    members = (member | {"value": own.get(member["name"], member["value"])} for member in classes[kind])
    return item | {"value": own | {member["name"]: _filled(member, classes)["value"] for member in members}}


def add_defaults(node: Any, classes: Classes) -> None:
    """Give each thing in a document the properties that its class has, beneath its own."""
    if isinstance(node, list):
        for each in node:
            add_defaults(each, classes)
    elif isinstance(node, dict):
        for key in node.keys() & {"layers", "objects", "object", "objectgroup", "tilesets", "tiles"}:
            add_defaults(node[key], classes)
        if isinstance(own := node.get("properties") or [], list):
            inherited = classes.get(node.get("class") or node.get("type", ""), [])
            node["properties"] = [_filled(item, classes) for item in inherited + own]
