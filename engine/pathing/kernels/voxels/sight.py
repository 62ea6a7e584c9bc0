"""Straight lines between the centres of voxels."""

from typing import Any

from ..runtime.compiler import inline, kernel
from .blocks import AIR, Blocks, block_at
from .keys import cell_at


@inline
def _sign(value: int) -> int:
    return (value > 0) - (value < 0)


@inline
def _is_air_between(blocks: Blocks, one: int, other: int) -> bool:
    """Is there air in every voxel that the line between two keys touches, even at an edge or a corner?"""
    (x, y, z), (to_x, to_y, to_z) = cell_at(one), cell_at(other)
    span_x, span_y, span_z = abs(to_x - x), abs(to_y - y), abs(to_z - z)
    # The line next leaves its voxel along x when it is `next_x / (2 * span_x)` of the way along, and so on.
    next_x = next_y = next_z = 1
    if block_at(blocks, x, y, z) != AIR:
        return False
    while x != to_x or y != to_y or z != to_z:
        dx = _sign(to_x - x) * (next_x * span_y <= next_y * span_x and next_x * span_z <= next_z * span_x)
        dy = _sign(to_y - y) * (next_y * span_x <= next_x * span_y and next_y * span_z <= next_z * span_y)
        dz = _sign(to_z - z) * (next_z * span_x <= next_x * span_z and next_z * span_y <= next_y * span_z)
        axes = abs(dx) | abs(dy) << 1 | abs(dz) << 2
        some = axes
        while some:  # Each subset of the axes that it crosses at once leads to a voxel that it touches.
            if block_at(blocks, x + dx * (some & 1), y + dy * (some >> 1 & 1), z + dz * (some >> 2)) != AIR:
                return False
            some = (some - 1) & axes
        x, y, z = x + dx, y + dy, z + dz
        next_x, next_y, next_z = next_x + 2 * abs(dx), next_y + 2 * abs(dy), next_z + 2 * abs(dz)
    return True


@kernel
def see_through_air(blocks: Blocks, ends: Any, out: Any) -> None:
    """Write whether each of some pairs of keys has nothing but air between them."""
    for index in range(len(ends)):
        out[index] = _is_air_between(blocks, ends[index, 0], ends[index, 1])
