"""Model files, written here without trimesh."""

import base64
import json
import struct
import sys

import numpy as np
import pytest

from engine.pathing import MapFormatError, load_map, load_voxels

from .shapes import baked, box, sheet, solid_cells

LEVEL = np.concatenate([sheet(0, 6, 0, 4, 0), box(1, 2, 1, 3, 0, 1)])[..., [0, 2, 1]]  # With y up
TRIANGLES = LEVEL[:, [(0, 1, 2), (0, 2, 3)]].reshape(-1, 3, 3)
SQUARE = np.array([(0, 0, 0), (0, 0, 2), (2, 0, 2), (0, 0, 0), (2, 0, 2), (2, 0, 0)], "<f4").tobytes()


def cells_in(file, **options):
    return solid_cells(load_voxels(file, cell_size=1, **options))


def document(**changes):
    """A glTF scene whose one mesh has a square of side 2, lines and points. Its texture is missing."""
    primitives = [{"attributes": {"POSITION": 0}, "mode": mode, "material": 0} for mode in (0, 1, 3, 4)]
    return {
        "asset": {"version": "2.0"},
        "buffers": [
            {"byteLength": 72, "uri": "data:application/gltf-buffer;base64," + base64.b64encode(SQUARE).decode()}
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 72}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3"}],
        "images": [{"uri": "missing.png"}],
        "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "meshes": [{"primitives": primitives}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    } | changes


def written(file, content):
    file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return file


def glb(content):
    text = json.dumps(content | {"buffers": [{"byteLength": 72}]}).encode()
    chunks = (b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", SQUARE)
    body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def square_at(x, y, z):
    return {(x + dx, y + dy, z - 1): 1 for dx in range(2) for dy in range(2)}


def test_an_obj_file_may_have_materials_lines_and_indices_from_the_end(tmp_path):
    lines = ["# caf\xe9", "mtllib missing.mtl", "vt 0 0", "vn 0 1 0"]
    for quad in LEVEL:
        lines += ["o part", "usemtl stone", *(f"v  {x}\t{y} {z} 1 0 0" for x, y, z in quad)]
        lines += ["f -4/1/1 -3//1 \\", "-2/1 -1 # a quad", "l 1 2", "p 1", ""]
    file = written(tmp_path / "LEVEL.OBJ", "\r\n".join(lines).encode("latin-1"))
    assert cells_in(file) == solid_cells(baked(LEVEL, cell_size=1, cell_height=1, up="y"))


def test_a_concave_face_of_an_obj_file_keeps_its_shape(tmp_path):
    file = written(tmp_path / "l.obj", b"v 4 2 0\nv 2 2 0\nv 2 4 0\nv 0 4 0\nv 0 0 0\nv 4 0 0\nf 1 2 3 4 5 6")
    assert cells_in(file, up="z") == square_at(0, 0, 0) | square_at(2, 0, 0) | square_at(0, 2, 0)


def test_both_kinds_of_stl_file(tmp_path):
    facets = ("".join(f"vertex {x} {y} {z}\n" for x, y, z in each) for each in TRIANGLES)
    text = "solid a\n" + "".join(f"facet normal 0 0 0\nouter loop\n{each}endloop\nendfacet\n" for each in facets)
    binary = b"".join(bytes(12) + each.astype("<f4").tobytes() + bytes(2) for each in TRIANGLES)
    expected = solid_cells(baked(LEVEL, cell_size=1, cell_height=0.5, up="y"))
    for content in (f"{text}endsolid a\n".encode(), b"solid".ljust(80) + struct.pack("<I", len(TRIANGLES)) + binary):
        assert cells_in(written(tmp_path / "level.stl", content), cell_height=0.5) == expected


@pytest.mark.parametrize("suffix", [".gltf", ".glb"])
def test_each_instance_in_a_scene_lies_where_its_nodes_put_it(tmp_path, suffix):
    content = document(
        cameras=[{"type": "perspective", "perspective": {"yfov": 1, "znear": 1, "aspectRatio": 1}}],
        nodes=[
            {"mesh": 0, "name": "world"},
            {"camera": 0, "translation": [10, 3, 0], "children": [2, 3]},
            {"mesh": 0, "name": "tile", "scale": [-1, 1, 1]},
            {"mesh": 0, "name": "tile", "translation": [0, 0, 8], "rotation": [0, 0.5**0.5, 0, 0.5**0.5]},
            {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -5, -1, -7, 1]},
            {"mesh": 0, "translation": [0, 9, 0]},  # Only in the other scene
        ],
        scenes=[{"nodes": [5]}, {"nodes": [0, 1, 4]}],
        scene=1,
    )
    file = written(tmp_path / f"level{suffix}", glb(content) if suffix == ".glb" else content)
    assert cells_in(file) == square_at(0, 0, 0) | square_at(8, 0, 3) | square_at(10, 6, 3) | square_at(-5, -7, -1)


def test_a_buffer_may_lie_beside_the_file(tmp_path):
    written(tmp_path / "my level.bin", SQUARE)
    content = document(buffers=[{"byteLength": 72, "uri": "my%20level.bin"}], scenes=[])
    assert cells_in(written(tmp_path / "level.gltf", content)) == square_at(0, 0, 0)


def test_a_buffer_at_an_address_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("socket.socket", None)
    monkeypatch.setattr("socket.getaddrinfo", None)
    file = written(tmp_path / "a.gltf", document(buffers=[{"byteLength": 72, "uri": "https://level.invalid/a.bin"}]))
    with pytest.raises(MapFormatError, match="nothing is downloaded"):
        cells_in(file)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.obj", b"", "no faces"),
        ("a.obj", b"v 0 0 0\nv 1,5 0 0", "line 2: expected the x, y and z"),
        ("a.obj", b"v 0 nan 0", "line 1: expected the x, y and z"),
        ("a.obj", b"v 0 0 0\nf 1 1 2\nf 1 1 1", "line 2: a face has vertex 2, but there are 1"),
        ("a.obj", b"v 0 0 0\nf 0 1 1", "line 2: .* counted from 1"),
        ("a.obj", b"v 0 0 0\nf 1 1 -2", "line 2: .* counted from 1"),
        ("a.obj", b"v 0 0 0\nv 9 0 0\nv 0 9 0\nf 1 2 3", "try up='z'"),
        ("a.stl", b"\xff" * 99, "no faces|not a valid stl"),
        ("a.glb", b"{}", "not a binary glTF"),
        ("a.glb", glb(document())[:-9], "cut short"),
        ("a.gltf", b"{", "broken JSON"),
        ("a.gltf", document(buffers=[{"uri": "gone.bin"}]), "'gone.bin' is missing"),
        ("a.gltf", document(nodes=[{"mesh": 7}]), "mesh 7, but"),
        ("a.gltf", document(nodes=[{"mesh": 0, "children": [0]}]), "do not form a tree"),
        ("a.gltf", document(bufferViews=[{"buffer": 0, "byteLength": 99}]), "not a valid gltf"),
        ("a.gltf", document(extensionsRequired=["KHR_draco_mesh_compression"]), "without compression"),
        ("a.gltf", document(accessors=[{"componentType": 5126, "count": 6, "type": "VEC3"}]), "export it plainly"),
        ("a.gltf", document(meshes=[{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6}]}]), "fan"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, content, message):
    with pytest.raises(MapFormatError, match=f"{name}.*({message})"):
        cells_in(written(tmp_path / name, content))


def test_misuse_is_told_apart_from_a_bad_file(tmp_path, monkeypatch):
    file = written(tmp_path / "a.gltf", document())
    for options, message in (({}, "needs `cell_size`"), ({"cell_size": -1}, "^cell_size"), ({"margin": 1}, "apply")):
        with pytest.raises(ValueError, match=message):
            load_voxels(file, **options)
    with pytest.raises(MapFormatError, match="load_voxels"):
        load_map(file)
    monkeypatch.setitem(sys.modules, "trimesh", None)
    with pytest.raises(ImportError, match="needs trimesh, from the models extra"):
        cells_in(file)
