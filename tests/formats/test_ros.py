import math

import numpy as np
import pytest

from engine.pathing import MapFormatError, load_map

from .samples import ROS, sketch


@pytest.fixture(autouse=True)
def image(save):
    save("map.pgm", b"P5 3 2 255 " + bytes([254, 205, 0, 150, 254, 20]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ROS, ".##/#.#"),
        ("\ufeff" + ROS.replace("0.5", "5e-1").replace("\n", "\r\n"), ".##/#.#"),
        (ROS.replace("0.196", "0.25"), "..#/#.#"),
        (ROS.replace("negate: 0", "negate: true"), "##./##."),
    ],
)
def test_thresholds_decide_and_unknown_is_a_wall(save, text, expected):
    assert sketch(load_map(save("map.yaml", text))) == expected


def test_scale_and_raw_modes_give_costs(save):
    assert load_map(save("map.yaml", ROS + "mode: scale")).costs.tolist() == [[1, 1, math.inf], [49, 1, math.inf]]
    assert load_map(save("map.yaml", ROS + "mode: raw")).costs[:, 2].tolist() == [1, 21]


def test_the_origin_is_the_bottom_left_corner_in_metres(save):
    grid = load_map(save("map.yml", ROS))
    assert (grid.tile_size, grid.origin) == ((0.5, 0.5), (-1, 2))
    assert grid.to_world([(0, 1), (2, 0)]).tolist() == [[-0.75, 2.25], [0.25, 2.75]]


def test_yaw_turns_the_map_anticlockwise_about_its_origin(save):
    grid = load_map(save("map.yaml", ROS.replace("2.0, 0]", f"2.0, {math.pi / 2}]")))
    assert np.allclose(grid.to_world((2, 1)), (-1.25, 3.25))
    assert grid.to_cells((-1.25, 3.25)).tolist() == [2, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ROS.replace("map.pgm", "gone.pgm"), "'gone.pgm' is missing"),
        (ROS.replace("free_thresh", "free"), "'free_thresh' is missing"),
        (ROS.replace("0.196", "19.6"), "free_thresh <= occupied_thresh"),
        (ROS.replace("0.5", "0"), "resolution must be positive"),
        (ROS.replace("0.5", "0,5"), "resolution must be a number, not '0,5'"),
        (ROS.replace(", 0]", "]"), r"origin must be \[x, y, yaw\]"),
        (ROS.replace("0]", "0"), "line 4: broken YAML"),
        (ROS + "mode: fuzzy", "fuzzy"),
        ("", "expected fields"),
    ],
)
def test_broken_settings_name_the_cause(save, text, cause):
    with pytest.raises(MapFormatError, match=cause):
        load_map(save("map.yaml", text))


@pytest.mark.parametrize(("name", "grey_is_free"), [("depot", True), ("tb3_sandbox", False)])
def test_real_maps_read_grey_by_their_own_thresholds(data_dir, name, grey_is_free):
    costs = load_map(data_dir / "images" / f"{name}.yaml").costs
    greys = np.frombuffer((data_dir / "images" / f"{name}.pgm").read_bytes()[-costs.size :], np.uint8)
    assert np.array_equal(costs.ravel() == 1, greys >= (205 if grey_is_free else 206))
