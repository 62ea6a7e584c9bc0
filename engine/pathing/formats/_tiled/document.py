"""A Tiled map, tileset or template as a dict in the shape of Tiled's JSON format, whichever syntax it was saved in.

Values that came from XML stay strings, so whoever uses a number converts it.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

from .._common import MapFormatError, read_json
from .project import add_defaults, classes_for

Node = dict[str, Any]

_LAYER_TYPES = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}


def read_document(file: Path) -> Node:
    node = _parsed(file)
    if classes := classes_for(file):
        add_defaults(node, classes)
    return node


def _parsed(file: Path) -> Node:
    if file.suffix.lower() in (".json", ".tmj", ".tsj", ".tj", ".world"):
        return read_json(file)
    try:
        root = ElementTree.parse(file).getroot()
    except ElementTree.ParseError as error:
        line, column = error.position
        raise MapFormatError(
            file, f"broken XML at column {column + 1}: {expat.ErrorString(error.code)}", line
        ) from None
    except LookupError as error:
        raise MapFormatError(file, f"broken XML: {error}") from None
    return _node(root, infinite=root.get("infinite") == "1")


def _node(element: ElementTree.Element, infinite: bool) -> Node:
    node: Node = dict(element.attrib)
    for child in element:
        match element.tag, child.tag:
            case _, "properties":
                node["properties"] = _properties(child)
            case "map" | "group", tag if tag in _LAYER_TYPES:
                node.setdefault("layers", []).append(_node(child, infinite) | {"type": _LAYER_TYPES[tag]})
            case ("map", "tileset") | ("tileset", "tile") | ("objectgroup", "object"):
                node.setdefault(child.tag + "s", []).append(_node(child, infinite))
            case ("template", _) | ("tile", "objectgroup") | ("tileset", "tileoffset" | "grid"):
                node[child.tag] = _node(child, infinite)
            case "tile", "image":
                node |= {"image" + side: child.get(side) for side in ("width", "height")}
            case "layer", "data" if infinite:
                chunks = [chunk.attrib | _tile_data(chunk, child.get("encoding")) for chunk in child]
                node |= child.attrib | {"chunks": chunks}
            case "layer", "data":
                node |= child.attrib | _tile_data(child, child.get("encoding"))
            case "object", "polygon" | "polyline":
                points = (point.split(",") for point in child.attrib["points"].split())
                node[child.tag] = [{"x": x, "y": y} for x, y in points]
            case "object", "ellipse" | "capsule" | "point" | "text":
                node[child.tag] = True
    return node


def _properties(element: ElementTree.Element) -> list[Node]:
    return [{**item.attrib, "name": item.attrib["name"], "value": _value(item)} for item in element]


def _value(item: ElementTree.Element) -> Any:
    """The value of a property. If its type is a class, that is a dict of its members."""
    if (members := item.find("properties")) is not None:
        return {member.attrib["name"]: _value(member) for member in members}
    return item.get("value", (item.text or "").strip())


def _tile_data(element: ElementTree.Element, encoding: str | None) -> Node:
    return {"data": (element.text or "") if encoding else [tile.get("gid", 0) for tile in element]}
