"""Pictures with one pixel a cell."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.extras import require
from ._common import CostTable, MapData, MapFormatError, check_claimed_size, listing, with_costs

_FORMATS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF", "WEBP", "TGA")
_LUMA = np.array([299, 587, 114], np.int32)  # Thousandths of red, green and blue in a colour's brightness.


def read_image(file: Path, *, threshold: float | None = None, costs: CostTable | None = None) -> MapData:
    """Read an image in which dark pixels are walls and transparent ones are open, except for the colours in `costs`."""
    is_guessing, threshold = threshold is None and costs is None, 128 if threshold is None else threshold
    if not 0 <= threshold <= 255:
        raise ValueError(f"threshold must be from 0 to 255, not {threshold!r}")
    pixels = read_pixels(file)
    colours, clear = pixels[..., :3], pixels[..., 3] < 128
    dark = (colours @ _LUMA < 1000 * threshold) & ~clear
    if costs is None and clear.any() and not clear.all() and not dark.any():
        advice = "give 'transparent' or the painted colour a cost of 0 with `costs`"
        raise MapFormatError(file, f"light paint on a transparent background could be walls or floor; {advice}")
    if is_guessing and dark.all() and (colours != colours[0, 0]).any():
        shades, advice = (
            listing(np.unique(greys_of(pixels)).tolist(), 8),
            "say which are open with `threshold` or `costs`",
        )
        raise MapFormatError(file, f"every pixel is dark, with a brightness of {shades} out of 255; {advice}")
    cell_costs = np.where(dark, np.inf, 1.0)
    for key, cost in (costs or {}).items():
        cell_costs[pixels_of_colour(pixels, key)] = cost
    doubts = ["every pixel is dark, so the map is all wall; give a `threshold` if that is right"] * bool(
        is_guessing and dark.all()
    )
    return MapData(cell_costs, rule=with_costs(f"pixels darker than {threshold:g}", costs), doubts=doubts)


def pixels_of_colour(pixels: NDArray[np.uint8], key: object) -> NDArray[np.bool_]:
    clear = pixels[..., 3] < 128
    return clear if key == "transparent" else (pixels[..., :3] == _colour(key)).all(axis=2) & ~clear


def greys_of(pixels: NDArray[np.uint8]) -> NDArray[np.int32]:
    return (pixels[..., :3] @ _LUMA + 500) // 1000


def read_pixels(file: Path) -> NDArray[np.uint8]:
    """Read an image as RGBA bytes, indexed `[y, x]`, and turned the way up that a viewer shows it."""
    pillow = require("PIL.Image", "pillow", "Reading an image")
    operations = require("PIL.ImageOps", "pillow", "Reading an image")
    with file.open("rb") as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore", pillow.DecompressionBombWarning)  # The grid's own limit is lower.
        try:
            image = pillow.open(stream, formats=_FORMATS)
            check_claimed_size(file, *image.size)
            return _rgba(operations.exif_transpose(image))
        except MapFormatError:
            raise
        except pillow.UnidentifiedImageError:
            raise MapFormatError(file, "this is not an image, or its header is damaged") from None
        except (OSError, ValueError, SyntaxError, pillow.DecompressionBombError) as error:
            raise MapFormatError(file, f"unreadable image: {error}") from None


def _rgba(image: Any) -> NDArray[np.uint8]:
    if image.mode == "F":
        raise ValueError("floating-point pixels have no fixed white; save the costs as .npy instead")
    if not image.mode.startswith("I"):
        return np.asarray(image.convert("RGBA"))
    # Pillow's own conversion clips 16-bit greys instead of scaling them.
    deep = np.asarray(image)
    is_shallow = deep.max() <= 255  # As when an array of bytes' values is saved from a wider type
    grey = (deep.clip(0, 65535) >> (0 if is_shallow else 8)).astype(np.uint8)
    alpha = np.where(deep == image.info.get("transparency", -1), np.uint8(0), np.uint8(255))
    return np.stack([grey, grey, grey, alpha], axis=2)


def _colour(key: object) -> tuple[int, ...]:
    if isinstance(key, str) and not key.isdecimal():
        return require("PIL.ImageColor", "pillow", "Reading an image").getrgb(key)[:3]
    channels = tuple(key) if isinstance(key, tuple) else (int(key) if isinstance(key, str) else key,) * 3
    if len(channels) != 3 or not all(channel in range(256) for channel in channels):
        raise ValueError(
            f"a colour is '#rrggbb', a name, (r, g, b), a grey from 0 to 255 or 'transparent', not {key!r}"
        )
    return channels
