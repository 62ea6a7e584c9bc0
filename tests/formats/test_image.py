import numpy as np
import pytest
from PIL import Image

from engine.pathing import MapFormatError, load_map

from .samples import sketch

GREYS = np.array([[0, 255, 100], [200, 255, 0]], np.uint8)


@pytest.fixture
def saved(tmp_path):
    def write(image, name="a.png", **options):
        image.save(tmp_path / name, **options)
        return tmp_path / name

    return write


@pytest.mark.parametrize("mode", ["1", "L", "P", "LA", "RGB", "RGBA"])
def test_dark_is_a_wall_in_every_mode(saved, mode):
    image = Image.fromarray(GREYS).convert(mode, dither=Image.Dither.NONE)
    assert sketch(load_map(saved(image))) == "#.#/..#"


@pytest.mark.parametrize("name", ["a.PNG", "a.pgm", "a.tif"])
def test_sixteen_bit_greys_are_scaled(saved, name):
    assert sketch(load_map(saved(Image.fromarray(GREYS.astype(np.uint16) * 257), name))) == "#.#/..#"


@pytest.mark.parametrize("name", ["a.bmp", "a.gif", "a.tga", "a.pgm"])
def test_other_image_formats_load(saved, name):
    assert sketch(load_map(saved(Image.fromarray(GREYS), name))) == "#.#/..#"


def test_the_threshold_moves(saved):
    assert sketch(load_map(saved(Image.fromarray(GREYS)), threshold=50)) == "#../..#"


def test_transparent_black_is_open(saved):
    assert sketch(load_map(saved(Image.fromarray(np.uint8([[(0, 0, 0, 0), (0, 0, 0, 255)]]))))) == ".#"
    assert sketch(load_map(saved(Image.fromarray(GREYS), transparency=0))) == "..#/..."


def test_light_paint_on_nothing_needs_a_table(saved):
    file = saved(Image.fromarray(np.uint8([[(0, 0, 0, 0), (255, 255, 255, 255)]])))
    with pytest.raises(MapFormatError, match="walls or floor"):
        load_map(file)
    assert sketch(load_map(file, costs={"transparent": 0})) == "#."


def test_a_table_gives_colours_costs(saved):
    file = saved(Image.fromarray(np.uint8([[(0, 0, 255), (0, 128, 0), (255, 255, 0), (9, 9, 9), (1, 1, 1)]])))
    assert sketch(load_map(file, costs={"#00F": 5, "green": 2, (255, 255, 0): 0, 9: 7})) == "52#7#"


def test_a_photograph_is_turned_upright(saved):
    exif = Image.Exif()
    exif[0x0112] = 6  # A quarter turn clockwise.
    assert sketch(load_map(saved(Image.fromarray(GREYS), exif=exif))) == ".#/../##"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"P5 4 4 255 abc", "unreadable image"),
        (b"P5 10000 10000 255 ", "10,?000"),
        (b"P5 90000 90000 255 ", "exceeds limit"),
        (b"<html>", "not an image"),
    ],
)
def test_a_broken_or_huge_image_is_refused(save, content, cause):
    with pytest.raises(MapFormatError, match=cause):
        load_map(save("a.pgm", content))


@pytest.mark.parametrize("pixels", [np.array([[0, 1]], np.uint8), np.array([[0, 4095]], np.uint16)])
def test_shades_that_are_all_dark_need_a_threshold(saved, pixels):
    with pytest.raises(MapFormatError, match=r"every pixel is dark.*`threshold`"):
        load_map(file := saved(Image.fromarray(pixels), "a.png"))
    assert sketch(load_map(file, threshold=1)) == "#."
