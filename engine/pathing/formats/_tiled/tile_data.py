"""Decoding a tile layer's data to an array of tile ids, taking no more memory than its stated size needs."""

from __future__ import annotations

import base64
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..._core.extras import require
from .._common import MapFormatError, check_claimed_size
from .document import Node


def blocks(layer: Node) -> list[Node]:
    """The rectangles of tiles in a layer: the layer itself, or the chunks of an infinite map."""
    return layer.get("chunks", [layer])


def corner_and_size(block: Node) -> tuple[int, int, int, int]:
    return int(block.get("x", 0)), int(block.get("y", 0)), int(block["width"]), int(block["height"])


def decode(file: Path, layer: Node, block: Node) -> NDArray[np.uint32]:
    """A block's tile ids, indexed `[y, x]`, with their flip flags still set."""
    x, y, width, height = corner_and_size(block)
    check_claimed_size(file, width, height)
    place = f"layer {layer.get('name', '')!r}" + ("" if block is layer else f", chunk ({x}, {y})")
    try:
        ids = _ids(block["data"], layer.get("encoding"), layer.get("compression"), width * height)
    except (ValueError, OverflowError, zlib.error) as error:
        raise MapFormatError(file, f"{place} has unreadable tile data: {error}") from None
    if len(ids) > width * height:
        raise MapFormatError(file, f"{place} holds more tiles than its size, {width}x{height}")
    if len(ids) < width * height:
        raise MapFormatError(file, f"{place} ends after {len(ids)} of its {width}x{height} tiles")
    return ids.reshape(height, width)


def _ids(data: str | list[int], encoding: str | None, compression: str | None, count: int) -> NDArray[np.uint32]:
    if isinstance(data, list):
        return np.fromiter(map(int, data), np.uint32)
    if encoding == "csv":
        return np.fromiter(map(int, data.replace(",", " ").split()), np.uint32)
    if encoding != "base64":
        raise ValueError(f"unknown encoding {encoding!r}")
    # Asking for one tile too many shows up surplus data without inflating all of it.
    packed = _inflate(base64.b64decode("".join(data.split()), validate=True), compression, 4 * (count + 1))
    return np.frombuffer(packed, "<u4", len(packed) // 4)


def _inflate(packed: bytes, compression: str | None, limit: int) -> bytes:
    if not compression:
        return packed
    if compression in ("zlib", "gzip"):
        return zlib.decompressobj(wbits=zlib.MAX_WBITS | 32).decompress(packed, limit)
    if compression != "zstd":
        raise ValueError(f"unknown compression {compression!r}")
    zstandard = require("zstandard", "zstandard", "A Zstandard-compressed layer")
    try:
        return zstandard.ZstdDecompressor().stream_reader(packed).read(limit)
    except zstandard.ZstdError as error:
        raise ValueError(str(error)) from None
