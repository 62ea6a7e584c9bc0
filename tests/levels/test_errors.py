import numpy as np
import pytest

from engine.pathing import VoxelGrid

from ..memory import traced
from .shapes import baked, fence, indexed, sheet

VERTICES, FACES = indexed(sheet(0, 10, 0, 10, 0))


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"faces": [(0, 1, 4)]}, ValueError, "index 4, but there are 4 vertices"),
        ({"faces": [(0, 1, 2), (0, 1, 2, -1)]}, ValueError, "index -1"),
        ({"faces": np.array([(0, 1, 2**63)], np.uint64)}, ValueError, "index 9223372036854775808"),
        ({"faces": [(0, 1, 2.0)]}, TypeError, "faces must be"),
        ({"faces": [(0, 1)]}, ValueError, "at least three vertices"),
        ({"faces": [()]}, ValueError, "at least three vertices"),
        ({"faces": [0, 1, 2]}, TypeError, "faces must be"),
        ({"faces": np.arange(3)}, ValueError, r"shape is \(3,\)"),
        ({"faces": None}, TypeError, "faces must be"),
        ({"faces": []}, ValueError, "no face has an area"),
        ({"faces": [(0, 1, 1)]}, ValueError, "no face has an area"),
        ({"vertices": []}, ValueError, "there are 0 vertices"),
        ({"vertices": VERTICES[:, :2]}, ValueError, r"shape is \(4, 2\)"),
        ({"vertices": VERTICES + np.nan}, ValueError, "vertices must be finite"),
        ({"vertices": VERTICES * 1e307, "cell_size": 0.01}, ValueError, "cells from the origin"),
        ({"vertices": "level.obj"}, TypeError, "vertices must be"),
        ({"cell_size": 0}, ValueError, "cell_size must be from"),
        ({"cell_size": None}, TypeError, "cell_size must be a number"),
        ({"cell_height": np.nan}, ValueError, "cell_height must be a number"),
        ({"max_slope": 91}, ValueError, "max_slope must be from 0 to 90"),
        ({"up": "-y"}, ValueError, "up must be one of"),
        ({"up": "y"}, ValueError, "nothing to stand on with up='y'.*try up='z'"),
        ({"vertices": VERTICES[:, [0, 2, 1]]}, ValueError, "try up='y'"),
        ({"cell_size": 30}, ValueError, "nothing to stand on with cell_size=30, since the level is 10 by 10 by 0"),
        ({"cell_size": 1e-4}, ValueError, "100,000 cells along one side"),
        ({"cell_size": 1e-3}, ValueError, "100,000,000 cells of ground.*use larger cells"),
        ({"vertices": sheet(0, 10, 0, 10, 0, 5)[0], "cell_height": 1e-4}, ValueError, "50,000 cells of height"),
    ],
)
def test_a_bad_level_is_refused_before_much_is_allocated(changes, error, message):
    VoxelGrid.from_triangles(VERTICES, FACES, cell_size=1)  # Loads the kernels
    with traced() as memory:
        with pytest.raises(error, match=message):
            VoxelGrid.from_triangles(**{"vertices": VERTICES, "faces": FACES, "cell_size": 0.5} | changes)
        assert memory.peak() < 5e6


def test_walls_count_toward_the_limit():
    walls = [fence((0, y), (1000, y), 0, 1000) for y in range(200)]
    with pytest.raises(ValueError, match="solid voxels, and the limit is 134,217,728"):
        baked(sheet(0, 10, 0, 10, 0), *walls, cell_size=1, cell_height=1)
