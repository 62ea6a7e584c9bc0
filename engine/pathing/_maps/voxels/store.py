"""The memory of a voxel world's blocks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.saving import Record, pack, unpack
from ..._core.types import Keys, Kinds, Mask
from ..._search.calls import call
from ...kernels.voxels.blocks import (
    ALL_AIR,
    BRICK,
    USAGE,
    Blocks,
    paste_box,
    read_blocks,
    widen_to_given,
    write_blocks,
)
from ...kernels.voxels.keys import BIAS, ENTRY, rehash
from ...kernels.voxels.sight import see_through_air
from .cells import MAX_COORDINATE, cells_of, corners_of, count_cubes, cubes_in, overlap, packed

MAX_BRICKS = 2**23  # That is 4.3 billion voxels that differ from the sky.
MAX_SKY = 16_384  # Cells along each side

_NO_VALUES = np.zeros((0, 0, 0), np.uint8)
_NOWHERE = np.zeros(6, np.int64)


def table_for(entries: NDArray[Any], count: int) -> NDArray[Any]:
    """A hash table that has some entries, and room for more than so many in all."""
    table = np.zeros(2 << count.bit_length(), ENTRY)
    rehash(entries, table)
    return table


class BlockStore:
    """Owns the `blocks` that kernels read, which it replaces as they grow. Callers check the arguments."""

    def __init__(self, sky: NDArray[np.int64] = _NOWHERE) -> None:
        pools = np.zeros((1, BRICK**3), np.uint8), np.zeros((1, BRICK**2), np.uint8), np.zeros(1, np.int32)
        self.blocks = Blocks(np.zeros(16, ENTRY), *pools, np.zeros(1, USAGE), sky.copy(), np.zeros(BRICK**3, np.int16))
        self.lowest = BIAS  # No block has ever been below this height.
        self._bounds: tuple[int, NDArray[np.int64]] = -1, _NOWHERE  # As of a count of changes

    @property
    def bricks(self) -> Keys:
        """The bricks that differ from the sky, in order."""
        keys = self.blocks.table["key"]
        return np.sort(keys[keys != 0])

    @property
    def solid_bricks(self) -> Keys:
        """The bricks that may hold a solid block, in order."""
        table = self.blocks.table
        return np.sort(table["key"][(table["value"] > 0) | (table["value"] < ALL_AIR)])

    @property
    def bounds(self) -> NDArray[np.int64]:
        """The least box that holds the sky and every voxel that is not closed."""
        if self._bounds[0] != (changes := int(self.blocks.usage["changes"][0])):
            sky = self.blocks.sky
            call(widen_to_given, self.blocks, box := sky.copy() if sky[0] < sky[3] else np.repeat([BIAS, -BIAS], 3))
            self._bounds = changes, box if box[0] < box[3] else _NOWHERE
        return self._bounds[1]

    def read(self, keys: Keys) -> NDArray[np.int16]:
        call(read_blocks, self.blocks, keys, values := np.empty(len(keys), np.int16))
        return values

    def are_in_sight(self, ends: Keys) -> Mask:
        """Whether each of `(n, 2)` pairs of keys has nothing but air between them."""
        call(see_through_air, self.blocks, np.ascontiguousarray(ends), verdicts := np.empty(len(ends), bool))
        return verdicts

    def check_room(self, bricks: int) -> None:
        """Refuse an edit that might add so many bricks, if the world would then be too big."""
        if self.blocks.usage["entries"][0] + bricks > MAX_BRICKS:
            raise ValueError(
                f"this would make the world too big: it can hold {MAX_BRICKS:,} bricks of 8x8x8 voxels, not counting "
                "the air of VoxelGrid.empty"
            )

    def bricks_to_close(self, box: NDArray[np.int64]) -> Keys:
        """The bricks that closing a box would change, however big that is."""
        if count_cubes(box, BRICK) <= len(self.blocks.table):
            return cubes_in(box, BRICK)
        sky, cells = overlap(box, self.blocks.sky), cells_of(bricks := self.bricks)
        if self.takes_sky(box):
            sky = _NOWHERE
        self.check_room(count_cubes(sky, BRICK))
        return np.union1d(bricks[((cells + BRICK > box[:3]) & (cells < box[3:])).all(axis=1)], cubes_in(sky, BRICK))

    def takes_sky(self, box: NDArray[np.int64]) -> bool:
        """Is there a sky, and does it all lie in a box?"""
        sky = self.blocks.sky
        return bool(sky[0] < sky[3]) and np.array_equal(overlap(box, sky), sky)

    def close(self, bricks: Keys, box: NDArray[np.int64]) -> None:
        """Close the part of a box that these bricks hold."""
        if self.takes_sky(box):
            self.blocks.sky[:] = 0
            self.blocks.usage["changes"] += 1
        self._paste(bricks, box, _NO_VALUES)

    def paste(self, box: NDArray[np.int64], values: Kinds) -> None:
        self.lowest = min(self.lowest, int(box[2]))
        self._paste(cubes_in(box, BRICK), box, values)

    def write(self, keys: Keys, values: Kinds) -> None:
        """Write single cells. Of two values for one cell, the later counts."""
        if len(keys) > 1:
            order = corners_of(keys, BRICK).argsort(kind="stable")
            keys, values = keys[order], values[order]
        self.lowest = min(self.lowest, int(cells_of(keys[:1])[0, 2]) & -BRICK)
        while (done := call(write_blocks, self.blocks, keys, values)) < len(keys):
            keys, values = keys[done:], values[done:]
            self.grow()

    def record(self) -> Record:
        table = self.blocks.table
        entries = table[table["key"] != 0]
        entries = entries[entries["key"].argsort(kind="stable")]
        slots = entries["value"][entries["value"] > 0]
        return {
            "sky": self.blocks.sky.tolist(),
            "bricks": pack(cells_of(entries["key"]), "<i4"),
            "fills": pack(np.where(entries["value"] > 0, 256, ALL_AIR - entries["value"]), "<i2"),  # 256 if mixed
            "kinds": pack(self.blocks.kinds[slots], "u1"),
            "air": pack(self.blocks.air[slots], "u1"),
        }

    @classmethod
    def from_record(cls, record: Record) -> "BlockStore":
        sky, cells, fills = (
            np.array(record["sky"], np.int64),
            unpack(record["bricks"], "<i4"),
            unpack(record["fills"], "<i2"),
        )
        kinds, air, mixed = unpack(record["kinds"], "u1"), unpack(record["air"], "u1"), np.count_nonzero(fills == 256)
        is_sound = (
            sky.shape == (6,)
            and (len(cells), len(kinds), len(air)) == (3 * len(fills), mixed * BRICK**3, mixed * BRICK**2)
            and (abs(np.append(sky, cells)) <= MAX_COORDINATE + BRICK).all()
            and ((sky[3:] >= sky[:3]) & (sky[3:] - sky[:3] <= MAX_SKY)).all()
            and (cells % BRICK == 0).all()
            and ((fills >= -1) & (fills <= 256)).all()
            and (np.diff(packed(cells.reshape(-1, 3))) > 0).all()
        )
        if not is_sound:
            raise ValueError("this saved game is damaged: its blocks do not fit together")
        store, entries = cls(sky), np.zeros(len(fills), ENTRY)
        entries["key"] = packed(cells.reshape(-1, 3))
        entries["value"] = np.where(fills == 256, np.cumsum(fills == 256), ALL_AIR - fills)
        kinds, air = (np.pad(pool.reshape(mixed, size), [(1, 0), (0, 0)]) for pool, size in ((kinds, 512), (air, 64)))
        table, free = table_for(entries, len(entries)), np.zeros(mixed + 1, np.int32)
        store.blocks = store.blocks._replace(table=table, kinds=kinds, air=air, free=free)
        store.blocks.usage["entries"], store.lowest = len(entries), int(cells[2::3].min(initial=BIAS))
        return store

    def _paste(self, bricks: Keys, box: NDArray[np.int64], values: Kinds) -> None:
        while (done := call(paste_box, self.blocks, bricks, box, values)) < len(bricks):
            bricks = bricks[done:]
            self.grow()

    def grow(self, likely: int = 0) -> None:
        """Make room for another brick. Pools that are full grow by at least the `likely` number."""
        blocks, (entries, free, _) = self.blocks, self.blocks.usage[0].item()
        usage = blocks.usage.copy()
        if 2 * (entries + 1) > len(blocks.table):
            blocks = blocks._replace(table=table_for(blocks.table, entries + 1))
        if not free:
            had, more = len(blocks.kinds), max(len(blocks.kinds) // 2 + 8, likely)
            kinds, air = (np.pad(pool, [(0, more), (0, 0)]) for pool in (blocks.kinds, blocks.air))
            blocks, usage["free"] = (
                blocks._replace(kinds=kinds, air=air, free=np.arange(had + more, dtype=np.int32)[::-1].copy()),
                more,
            )
        self.blocks = blocks._replace(usage=usage)
