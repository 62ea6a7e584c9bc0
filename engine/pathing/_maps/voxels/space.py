"""A voxel world as the map that fliers search, and the edits of that world."""

import contextlib
import dataclasses
import weakref
from collections.abc import Iterator
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from ..._core import checks
from ..._core.saving import VOXELS_FORMAT, Record
from ..._core.types import Boxes, Keys, Kinds, Mask
from ..._search.lease import ReadLease
from ..._search.searcher import Searcher
from ..._search.snapshot import Snapshot
from ...kernels.voxels.blocks import AIR, BRICK
from .cells import NO_KEYS, boxes_at, cell_of, cells_of, corners_of, count_cubes, cubes_in, overlap
from .frame import AXES, Frame
from .links import Link, Links
from .nearest import nearest_air
from .sparse_space import SparseSpace
from .store import BlockStore
from .tables import AirTables, FlierRouter

MAX_ZONE = 2**24  # The cells on the rims of the zones of one query


class Dependent(Protocol):
    """The tables of a map that is derived from the blocks."""

    def retire(self) -> None: ...

    def expect(self, boxes: Boxes) -> None:
        """Note that blocks or links inside some boxes are about to change."""

    def settle(self) -> None:
        """Take in the changes that `expect` announced."""


class VoxelSpace(SparseSpace):
    """The blocks and links of a world. Edits are passed on to its `dependents`, which share its lock."""

    tables: AirTables
    numbers_are_shared = False

    def __init__(self, store: BlockStore, frame: Frame, steep: int | None = None) -> None:
        self.links, self.edits = Links(), 0
        self.steep = steep  # The kind of block that walkers cannot stand on unless they are told so
        self.dependents: weakref.WeakSet[Dependent] = weakref.WeakSet()
        super().__init__(store, frame, AirTables(store, self.links))

    def set_blocks(self, keys: Keys, values: Kinds) -> None:
        with self.tables.lock:
            self.store.check_room(len(keys) if len(keys) < 64 else len(np.unique(corners_of(keys, BRICK))))
            with self._editing(boxes_at(keys)):
                if len(keys):
                    self.store.write(keys, values)

    def paste(self, box: Boxes, values: Kinds) -> None:
        with self.tables.lock:
            self.store.check_room(count_cubes(box[0], BRICK))
            with self._editing(box):
                self.store.paste(box[0], values)

    def unload(self, box: Boxes) -> None:
        with self.tables.lock:
            bricks = self.store.bricks_to_close(box[0])
            is_vast = count_cubes(box[0], BRICK) > len(bricks)
            parts = boxes_at(bricks) + np.repeat([0, BRICK - 1], 3) if is_vast else box
            with self._editing(parts, whole=box, is_sky_lost=self.store.takes_sky(box[0])):
                self.store.close(bricks, box[0])

    def add_links(self, links: list[Link], two_way: bool) -> None:
        with self.tables.lock, self._editing(boxes_at(np.array([link[:2] for link in links], np.int64).ravel())):
            self.links.add(links, two_way)

    def remove_links(self, ends: Keys) -> None:
        with self.tables.lock:
            for a, b in (pairs := ends.tolist()):
                if (a, b) not in self.links.costs:
                    raise ValueError(f"there is no link from {cell_of(a)} to {cell_of(b)}")
            with self._editing(boxes_at(ends.ravel())):
                self.links.remove(pairs)

    def checked_links(self, a: Any, b: Any, cost: Any) -> list[Link]:
        ends = self.pairs(a, b, ("a", "b"))
        costs = [
            checks.number(each, "a link's cost", 0, checks.MAX_COST)
            for each in checks.numbers_for(cost, len(ends), "cost").tolist()
        ]
        for key in ends[ends[:, 0] == ends[:, 1], 0].tolist():
            raise ValueError(f"a link must join two cells, but both ends are {cell_of(key)}")
        return list(zip(*ends.T.tolist(), costs, strict=True))

    @contextlib.contextmanager
    def _editing(self, boxes: Boxes, *, whole: Boxes | None = None, is_sky_lost: bool = False) -> Iterator[None]:
        """Make an edit of blocks inside some boxes, and perhaps of the sky in a larger one."""
        dependents = list(self.dependents)
        self.tables.retire()  # That may be refused, so it comes before all else.
        for dependent in dependents:
            dependent.retire()
        self.tables.note(boxes if whole is None else whole, is_sky_lost=is_sky_lost)
        for dependent in dependents:
            dependent.expect(boxes)
        self.edits += 1
        yield
        for dependent in dependents:
            dependent.settle()

    def fewest_steps(self, origin: int, nodes: Any) -> int:
        return int(abs(cells_of(nodes) - cell_of(origin)).max(axis=1).argmin())

    def nearest(self, snapshot: Any, targets: Any, start: int, excluded: Any, mask: Mask | None) -> Any:
        if (air := snapshot.connections) is None:
            return NO_KEYS
        regions = air.reached_from(int(air.of(np.array([start]))[0]))
        return nearest_air(air, regions, targets, excluded[excluded != start], self.frame.lift)

    def reopen_edited(self, searcher: Searcher, version: int) -> bool | None:
        assert isinstance(searcher, FlierRouter)
        return searcher.reopen_edited()

    def shared_lease(self) -> ReadLease:
        """A new lease each time, because a flow field keeps its nodes and so needs a router of its own."""
        return ReadLease(self.tables, accelerated=False)

    def refuses(self, snapshot: Any, start: int, goals: Keys) -> bool:
        if (air := snapshot.connections) is None or air.is_one_region:
            return False
        regions = air.of(np.append(goals, start))
        return (
            not (regions[:-1] == regions[-1]).any()
            and not np.isin(regions[:-1], air.reached_from(int(regions[-1]))).any()
        )

    def _leads_in(self, snapshot: Snapshot, starts: Keys, goals: Keys) -> Mask:
        return snapshot.connections.leads(starts, goals)

    def _are_open_in(self, snapshot: Snapshot, keys: Keys) -> Mask:
        return self.store.read(keys) == AIR

    def nearest_open(self, key: int) -> int | None:
        found = nearest_air(self.tables.fresh().connections, None, np.array([key]), NO_KEYS, self.frame.lift)
        return int(found[0]) if len(found) else None

    def zone(self, snapshot: Any, start: int, goals: Keys, within: int) -> Keys:
        """The cells on which a route to within so many steps of some goals may end.

        Moves enter a zone at its rim, so only that is listed, with the heads of the links that lead inside.
        """
        centres, heads = cells_of(goals).astype(np.int64), np.append(snapshot.forward["head"], start)
        is_inside = np.zeros(len(heads), bool)
        for centre in centres:
            is_inside |= abs(cells_of(heads) - centre).max(axis=1) <= within
        if is_inside[-1] or self.store.read(heads[-1:])[0] != AIR:
            return heads[-1:]
        sides = [side for centre in centres for side in _sides_of(centre, within)]
        sides = [overlap(side, self.store.bounds) for side in sides] if within > 16 else sides
        if sum(count_cubes(side, 1) for side in sides) > MAX_ZONE:
            raise ValueError(f"within={within:,} is too wide for these goals: their rims may have {MAX_ZONE:,} cells")
        rim = np.unique(np.concatenate([goals, heads[is_inside], *(cubes_in(side, 1) for side in sides)]))
        if (is_air := self.store.read(rim) == AIR).any():
            return rim[is_air]
        inner = self._any_air(centres, within)  # It is cut off, which the router will find.
        return goals[:1] if inner is None else inner

    def _any_air(self, centres: NDArray[Any], within: int) -> Keys | None:
        for centre in centres:
            box = overlap(np.append(centre - within, centre + within + 1), self.store.bounds)
            for z in range(box[2], box[5]):
                layer = cubes_in(np.array([*box[:2], z, *box[3:5], z + 1]), 1)
                if len(air := layer[self.store.read(layer) == AIR]):
                    return air[:1]
        return None

    def record(self) -> Record:
        parts = {"frame": dataclasses.asdict(self.frame), "steep": self.steep, "version": self.edits}
        return VOXELS_FORMAT.stamp(self.store.record() | self.links.record() | parts)

    @classmethod
    def from_record(cls, record: Record, what: str) -> Self:
        record = VOXELS_FORMAT.upgrade(record, what)
        checks.choice(record["frame"]["up"], "up", AXES)
        space = cls(BlockStore.from_record(record), Frame(**record["frame"]), record["steep"])
        for a, b, cost, two_way in record["links"]:
            space.links.add(space.checked_links(a, b, cost), bool(two_way))
        space.edits = record["version"]
        return space

    def _new_pricer(self, snapshot: Snapshot) -> FlierRouter:
        return self.tables.new_router(snapshot)


def _sides_of(centre: NDArray[Any], within: int) -> Iterator[NDArray[Any]]:
    """The six faces of the cube of cells that are so near one, as boxes."""
    for axis in range(3):
        for at in (centre[axis] - within, centre[axis] + within):
            side = np.append(centre - within, centre + within + 1)
            side[axis], side[axis + 3] = at, at + 1
            yield side
