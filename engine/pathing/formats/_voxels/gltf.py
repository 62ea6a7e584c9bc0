"""Cutting a glTF document down to its triangles, and reading its buffers, so that trimesh opens nothing itself."""

from __future__ import annotations

import json
import re
import struct
import urllib.parse
from pathlib import Path
from typing import Any

from .._common import MapFormatError, expecting, linked_file, read_json

_TRIANGLES, _FAN = 4, 6  # Modes of a primitive. Strips lie between, and points and lines below.
_UNREAD = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
_DATA_FIELDS = ("asset", "buffers", "bufferViews", "accessors")
_NODE_FIELDS = ("children", "mesh", "matrix", "translation", "rotation", "scale")
_HEADER, _CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")


def bare_gltf(file: Path) -> tuple[bytes, dict[str, bytes]]:
    """A document that has only the geometry of a `.gltf` or `.glb` file, and the buffers that it names."""
    with expecting(file, "glTF file"):
        document, attached = _split(file) if file.suffix.lower() == ".glb" else (read_json(file), b"")
        for extension in set(_UNREAD).intersection(document.get("extensionsRequired", ())):
            raise MapFormatError(file, f"its meshes are packed with {extension}; export it without compression")
        buffers = {}
        for index, buffer in enumerate(document.get("buffers", ())):
            if not (uri := buffer.get("uri", "")).startswith("data:"):
                buffer["uri"] = str(index)
                buffers[str(index)] = _beside(file, uri).read_bytes() if uri else attached
        nodes = [_bare_node(file, node) for node in document.get("nodes", ())]
        for mesh in {node["mesh"] for node in nodes if "mesh" in node}.difference(
            range(len(document.get("meshes", ())))
        ):
            raise MapFormatError(file, f"a node has mesh {mesh!r}, but there is no such mesh")
        children = [child for node in nodes for child in node.get("children", ())]
        roots = sorted(set(range(len(nodes))).difference(children))
        scene = (document.get("scenes") or [{"nodes": roots}])[document.get("scene", 0)].get("nodes", [])
        if len({*children, *scene}) < len(children) + len(set(scene)):
            raise MapFormatError(file, "its nodes do not form a tree, since one has two parents")
        bare: dict[str, Any] = {name: document[name] for name in _DATA_FIELDS if name in document}
        bare["meshes"] = [
            {"primitives": _bare_primitives(file, document, mesh["primitives"])} for mesh in document.get("meshes", ())
        ]
        return json.dumps(bare | {"nodes": nodes, "scenes": [{"nodes": scene}]}).encode(), buffers


def _split(file: Path) -> tuple[dict[str, Any], bytes]:
    """The document and the buffer of a `.glb` file."""
    data, at, chunks = file.read_bytes(), _HEADER.size, dict[bytes, bytes]()
    if len(data) < at or _HEADER.unpack_from(data)[:2] != (b"glTF", 2):
        raise MapFormatError(file, "this is not a binary glTF 2 file")
    while at + _CHUNK.size <= len(data):
        (length, kind), start = _CHUNK.unpack_from(data, at), at + _CHUNK.size
        if (at := start + length) > len(data):
            raise MapFormatError(file, "the file is cut short")
        chunks.setdefault(kind, data[start:at])
    return json.loads(chunks.get(b"JSON", b"")), chunks.get(b"BIN\0", b"")


def _beside(file: Path, uri: str) -> Path:
    if re.match(r"[A-Za-z][\w+.-]+:|[/\\]{2}", name := urllib.parse.unquote(uri)):
        raise MapFormatError(file, f"its buffer {uri[:80]!r} is not a local file, and nothing is downloaded")
    return linked_file(file, name, "buffer")


def _bare_node(file: Path, node: dict[str, Any]) -> dict[str, Any]:
    if "EXT_mesh_gpu_instancing" in node.get("extensions", ()):
        raise MapFormatError(file, "it uses EXT_mesh_gpu_instancing; export it with a node for each instance")
    return {name: node[name] for name in _NODE_FIELDS if name in node}


def _bare_primitives(file: Path, document: dict[str, Any], primitives: list[dict[str, Any]]) -> list[dict[str, Any]]:
    kept = []
    for primitive in primitives:
        if (mode := primitive.get("mode", _TRIANGLES)) < _TRIANGLES or "POSITION" not in primitive["attributes"]:
            continue
        position = primitive["attributes"]["POSITION"]
        indices = {"indices": primitive["indices"]} if "indices" in primitive else {}
        if mode >= _FAN:
            raise MapFormatError(file, "it has a fan of triangles; export it with plain triangles")
        for accessor in (document["accessors"][index] for index in (position, *indices.values())):
            if "bufferView" not in accessor or "sparse" in accessor or accessor.get("normalized"):
                raise MapFormatError(file, "a mesh is sparse, quantised or compressed; export it plainly")
        kept.append({"mode": mode, "attributes": {"POSITION": position}, **indices})
    return kept
