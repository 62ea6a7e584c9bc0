"""Damaged files load or raise MapFormatError, with no other exception or warning. FRINGE_FUZZ sets the rounds."""

import contextlib
import io
import os
import random
import re

import numpy as np
import pytest
from PIL import Image

from engine.pathing import MapFormatError, load_map, load_mesh, load_scenarios, load_voxels

from .samples import MOVING_AI, ROS, SCENARIO, int_grid, ldtk, level, tile_layer, tmj, tmx
from .test_faces import STRIP
from .test_voxels import SCENE, TRIPS, WRECK

ROUNDS = int(os.environ.get("FRINGE_FUZZ", "150"))
TOKENS = b'|0|-1|1.5|1e999|nan|99999999999999999999999|40000|null|true|[]|{}|""|"|,|;|\n|\xff|\0|\xc2\xb2| |x'.split(
    b"|"
)

SHAPES = """<objectgroup name="walls" offsetx="2"><object x="1" y="2" width="9" height="20" rotation="30"/>
<object x="4" y="4"><polygon points="0,0 30,5 9,20"/></object><object gid="2" x="8" y="30"/></objectgroup>"""
CHUNKS = [{"x": -2, "y": 0, "width": 2, "height": 1, "data": [2, 1]}]
OBJECTS = [
    {"x": 1, "y": 1, "width": 9, "height": 9, "ellipse": True},
    {"polyline": [{"x": 0, "y": 0}, {"x": 9, "y": 3}]},
]


def written(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


SAMPLES = {
    "a.map": MOVING_AI,
    "a.txt": "#..3\n.#..\n",
    "a.csv": "Title\n;a;b\n1;1,5;0\n2;1.000;#\n",
    "a.scen": SCENARIO,
    "queries.csv": "name,sx,sy,gx,gy,cost\nx,0,0,1,1,1.5\ny,2,3,4,5,6\n",
    "a.tmx": tmx(tile_layer([[1, 2, 3], [4, 0, 2]], encoding="zlib") + SHAPES),
    "hex.tmx": tmx(tile_layer([[1, 2, 3], [4, 0, 2]]) + SHAPES, orientation="hexagonal", hexsidelength=8),
    "a.tmj": tmj(
        [
            {"type": "tilelayer", "chunks": CHUNKS, "offsetx": 3},
            {"type": "objectgroup", "name": "walls", "objects": OBJECTS},
        ]
    ),
    "a.ldtk": ldtk(level("Cave", int_grid([[0, 1], [2, 0]], __pxTotalOffsetX=0))),
    "a.world": '{"maps": [{"fileName": "part.tmx", "x": 0, "y": 0}, {"fileName": "part.tmx", "x": 48, "y": 16}]}',
    "a.mesh": STRIP,
    "a.yaml": ROS,
    "a.npy": written(lambda stream: np.save(stream, np.ones((2, 3)))),
    "a.3dmap": WRECK,
    "a.3dscen": TRIPS,
    "a.vox": SCENE,
    "blocks.npy": written(lambda stream: np.save(stream, np.ones((2, 3, 2)))),
    "a.png": written(lambda stream: Image.new("L", (3, 2), 200).save(stream, "PNG")),
}
LOADERS = {
    **dict.fromkeys(["a.scen", "a.3dscen", "queries.csv"], load_scenarios),
    **dict.fromkeys(["a.3dmap", "a.vox", "blocks.npy"], load_voxels),
    "a.mesh": load_mesh,
}


def damaged(content, rng):
    for _ in range(rng.randint(1, 3)):
        start, end = rng.choice([match.span() for match in re.finditer(rb"[\w.]+|\W", content)] or [(0, 0)])
        token = rng.choice(TOKENS)
        numbers = [match.span() for match in re.finditer(rb"\d+", content)]
        if numbers and rng.random() < 0.5:
            start, end = rng.choice(numbers)
        content = content[:start] if rng.random() < 0.1 else content[:start] + token + content[end:]
    return content


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", SAMPLES)
def test_damage_is_reported_as_a_format_error(save, name):
    load = LOADERS.get(name, load_map)
    save("part.tmx", SAMPLES["a.tmx"])
    save("map.pgm", b"P5 2 1 255 \xfe\0")
    file = save(name, SAMPLES[name])
    load(file)
    original, rng = file.read_bytes(), random.Random(name)
    for _ in range(ROUNDS):
        save(name, damaged(original, rng))
        with contextlib.suppress(MapFormatError):
            load(file)
