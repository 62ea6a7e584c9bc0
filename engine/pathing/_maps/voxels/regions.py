"""Which voxels a flier can reach from which."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Boxes, Keys, Nodes
from ..._search.accelerator import Accelerator, Allowance, Changes
from ..._search.calls import call, listing
from ..._search.snapshot import Snapshot
from ...kernels.surface.regions import Labels
from ...kernels.voxels.keys import X, Y, Z
from ...kernels.voxels.sectors import DOOR, INSIDE, SECTOR, join_doors, list_doors, name_pieces, new_pieces
from ..edges import unsorted_edges
from ..regions import RegionGraph
from .cells import NO_KEYS, boxes_at, cells_of, corners_of, count_cubes, cubes_in, packed
from .links import Links
from .sky import SkyRuns
from .store import BlockStore

_SECTOR_WORK = 2000  # What listing a sector's doors is worth in expansions
_MOST_AT_ONCE = 256  # Sectors between looks for Ctrl-C
_MOST_NOTED = 48  # Edits, before the sectors that they touch are listed


def _distinct(doors: NDArray[Any]) -> NDArray[Any]:
    doors = doors[np.lexsort((doors["other"], doors["one"], doors["face"]))]
    return doors[np.append(True, doors[1:] != doors[:-1])] if len(doors) else doors


class AirRegions(RegionGraph, Accelerator):
    """The regions of a world's air. Sectors with bricks are split into pieces, and the rest of the sky into runs."""

    def __init__(self, store: BlockStore, links: Links) -> None:
        super().__init__()
        self._store, self._links = store, links
        self._spare_scratch = [new_pieces(), new_pieces()]  # Searches on several threads each take their own.
        self.recover()

    def recover(self) -> None:
        self._noted: list[Boxes] = []
        self._stale: Keys | None = None  # The sectors that are to be listed again; None for all
        self._sectors, self._doors = NO_KEYS, np.zeros(0, DOOR)  # The sectors that have been listed, and their doors
        self._joined: object = None  # The table of links that the regions were joined with, while they hold

    def note(self, snapshot: Snapshot | None, changes: Changes) -> None:
        if changes is None:
            self.recover()
        elif self._stale is not None:
            self._noted.append(changes)
            if len(self._noted) > _MOST_NOTED:
                self._find_stale()

    def repair(self, snapshot: Any, allowance: Allowance) -> bool:
        stale = self._find_stale()
        while len(stale):
            if allowance.left <= 0:
                return False
            count = min(allowance.whole(1 / _SECTOR_WORK) + 1, _MOST_AT_ONCE)
            self._list_again(stale[:count])
            allowance.left -= _SECTOR_WORK * len(stale[:count])
            stale = self._stale = stale[count:]
        if self._joined is not self._links.tables[0]:
            self._join()
            allowance.left -= 4 * _SECTOR_WORK + len(self._doors)
        snapshot.connections = self
        return True

    @property
    def is_one_region(self) -> bool:
        return self._count == 1

    def of(self, nodes: Any) -> Nodes:
        """The region of each of some keys."""
        return self._regions[self._pieces_at(nodes)]

    def places_in(self, regions: Nodes | None) -> tuple[Keys, Boxes]:
        """The sorted names of the pieces in some regions, or in any; and boxes of sectors that cover those regions."""
        is_wanted = np.ones(len(self._regions), bool) if regions is None else np.isin(self._regions, regions)
        names = self._names[is_wanted[1 : 1 + len(self._names)]]
        sectors = boxes_at(np.unique(corners_of(names, SECTOR))) + np.repeat([0, SECTOR - 1], 3)
        return names, np.concatenate([sectors, self._sky.boxes(np.flatnonzero(is_wanted[1 + len(self._names) :]))])

    def is_listed(self, sector: int) -> bool:
        """Is a sector split into pieces, and not part of a run?"""
        return bool(self._sectors.searchsorted(sector, "right") > self._sectors.searchsorted(sector))

    def with_scratch(self, kernel: Any, place: Any, *arguments: Any) -> Any:
        """Call a kernel with the blocks, a place, scratch for one sector, and some more arguments."""
        try:
            scratch = self._spare_scratch.pop()
        except IndexError:
            scratch = new_pieces()
        result = call(kernel, self._store.blocks, place, scratch, *arguments)
        self._spare_scratch.append(scratch)
        return result

    def _find_stale(self) -> Keys:
        if self._stale is None:
            self._stale = np.unique(corners_of(self._store.bricks, SECTOR))
        if self._noted:
            boxes = np.concatenate(self._noted)
            is_small = (boxes[:, :3] // SECTOR == (boxes[:, 3:] - 1) // SECTOR).all(axis=1)
            found = [self._stale, corners_of(packed(boxes[is_small, :3]), SECTOR)]
            for box in boxes[~is_small]:
                is_vast = count_cubes(box, SECTOR) > len(self._sectors) + len(self._store.blocks.table)
                found += [self._sectors, corners_of(self._store.bricks, SECTOR)] if is_vast else [cubes_in(box, SECTOR)]
            self._stale, self._noted = np.unique(np.concatenate(found)), []
        return self._stale

    def _list_again(self, sectors: Keys) -> None:
        scratch = self._spare_scratch[:2] + [new_pieces() for _ in range(2 - len(self._spare_scratch))]
        arguments = self._store.blocks, sectors, *scratch
        new = _distinct(listing(call, list_doors, *arguments, likely=64 * len(sectors), dtype=DOOR))
        faces = sectors[:, None] + [0, 1, 2, INSIDE, -SECTOR * X, 1 - SECTOR * Y, 2 - SECTOR * Z]
        is_old = np.isin(self._doors["face"], faces)
        is_kept = np.isin(sectors + INSIDE, new["face"]) | SkyRuns(self._store.blocks.sky, NO_KEYS).holds(sectors)
        listed = np.union1d(np.setdiff1d(self._sectors, sectors, assume_unique=True), sectors[is_kept])
        if len(self._links.costs) or not (
            np.array_equal(listed, self._sectors) and np.array_equal(_distinct(self._doors[is_old]), new)
        ):
            self._joined, self._sectors, self._doors = None, listed, np.concatenate([self._doors[~is_old], new])

    def _join(self) -> None:
        """Number the pieces from 1, and then the runs, and give each its region."""
        doors, links = self._doors, self._links.tables[0]
        self._names = np.sort(doors["one"][doors["face"] & 3 == INSIDE])
        self._sky = SkyRuns(self._store.blocks.sky, self._sectors)
        first, (ones, others) = 1 + len(self._names), self._sky.doors()
        roots = np.empty(first + len(self._sky), np.int32)
        ends = [np.append(self._numbered(doors[end]), first + runs) for end, runs in (("one", ones), ("other", others))]
        join_doors(*ends, roots)
        self._regions = np.unique(roots, return_inverse=True)[1].astype(np.int32)
        moves = unsorted_edges(self._pieces_at(links["tail"]), self._pieces_at(links["head"]), 0)
        labels = Labels(np.arange(len(roots), dtype=np.int32), self._regions)
        if (names := self._condense(labels, int(self._regions.max()), moves)) is not None:
            self._regions = names[self._regions]
        self._joined = links

    def _numbered(self, names: Keys) -> NDArray[Any]:
        """The number of the piece or the run that has each of some names; 0 for the name 0."""
        numbers = self._names.searchsorted(names, "right")
        if len(others := np.flatnonzero((numbers == self._names.searchsorted(names)) & (names != 0))):
            numbers[others] = 1 + len(self._names) + self._sky.runs_at(cells_of(names[others]))
        return numbers

    def _pieces_at(self, keys: Keys) -> NDArray[Any]:
        order, names = corners_of(keys, SECTOR).argsort(kind="stable"), np.empty_like(keys)
        self.with_scratch(name_pieces, keys[order], found := np.empty_like(keys))
        names[order] = found
        return self._numbered(names)
