"""A walkers' map as queries and movers see it."""

import dataclasses
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from ..._core.saving import WALKERS_FORMAT, Record, pack, unpack
from ..._core.types import NOWHERE, Floats, Integers, Keys, Mask, Nodes
from ..._search.calls import call, listing
from ..._search.snapshot import Snapshot
from ...kernels.routing.arrays import QUICK_EXPANSIONS, QUICK_RANGE
from ...kernels.surface.nearby import NodeFilter, list_nearest_footings, list_zones
from ...kernels.surface.regions import Labels
from ..voxels.cells import NO_KEYS, cell_of, cells_apart, cells_of, packed
from ..voxels.space import VoxelSpace
from ..voxels.sparse_space import SparseSpace
from .footings import FootingStore
from .survey import SurveyedTables
from .tables import SurfaceRouter
from .walker import Walker


class SurfaceSpace(SparseSpace):
    """The surface that one kind of walker has in a `world`, which it follows and keeps alive."""

    tables: SurveyedTables
    map_for: Callable[[Walker], Any]  # Gives the `WalkerMap` of the same world for another kind of walker
    numbers_are_shared = True
    smoothing_scratch: tuple[Floats, Integers] | None = None  # For a holder of the lock

    def __init__(self, world: VoxelSpace, walker: Walker, record: Record | None = None) -> None:
        """Survey a world, for a holder of its lock.

        A `record` says how the nodes were numbered and the map prepared.
        """
        self.world, self.walker, rules = world, walker, walker.rules(world.frame, world.steep)
        self.footings, self.extra_scale = FootingStore(rules), world.frame.cell_size
        if record:
            self.footings.restore(np.cumsum(unpack(record["nodes"], "<i8")))
        tables = SurveyedTables(self.footings, walker.rates(world.frame, rules), world.store, world.links)
        tables.lock = world.tables.lock
        super().__init__(world.store, world.frame, tables)
        if record:
            tables.restore_preparation(record)
        world.dependents.add(tables)

    @staticmethod
    def walker_in(record: Record, world: VoxelSpace, what: str) -> Walker:
        """The kind of walker in a record from `own_record`."""
        given = WALKERS_FORMAT.upgrade(record, what)["walker"]
        return Walker.checked(world.frame, **given | {"costs": dict(given["costs"])})

    def own_record(self) -> Record:
        """The saved form of this map, without its world. The caller holds the lock."""
        self.tables.plain()
        nodes = pack(np.diff(self.footings.keys, prepend=0), "<i8")
        preparation = self.tables.preparation.record(self.tables)
        return WALKERS_FORMAT.stamp({"walker": dataclasses.asdict(self.walker), "nodes": nodes, **preparation})

    def record(self) -> Record:
        return self.own_record() | {"world": self.world.record()}

    @classmethod
    def from_record(cls, record: Record, what: str) -> Self:
        world = VoxelSpace.from_record(record["world"], what)
        return cls(world, cls.walker_in(record, world, what), record)

    def fewest_steps(self, origin: int, nodes: Any) -> int:
        (x, y, z), rules = abs(cells_of(nodes) - cell_of(origin)).T, self.footings.footings.rules
        across = x + y if self.walker.diagonal == "never" else np.maximum(x, y)
        return int(np.maximum(across, -(-z // max(rules.climb, 1))).argmin())

    def nearest(self, snapshot: Snapshot, targets: Any, start: int, excluded: Any, mask: Mask | None) -> Any:
        if not snapshot.has_regions:
            return NO_KEYS
        regions = snapshot.regions_from(int(self.footings.find(np.array([start]))[0]))
        return self._nearest(snapshot, regions, targets, excluded[excluded != start])

    def _leads_in(self, snapshot: Snapshot, starts: Keys, goals: Keys) -> Mask:
        return snapshot.connections.leads(self.footings.find(starts), self.footings.find(goals))

    def _are_open_in(self, snapshot: Snapshot, keys: Keys) -> Mask:
        return snapshot.pieces[self.footings.find(keys)] != 0

    def has_footings(self, cells: Nodes) -> Mask:
        """Is there ground under each of some cells and room above, however near a wall?"""
        with self.tables.lock:
            self.tables.plain()
            return self.footings.footings.nodes["room"][self.footings.find(packed(cells))] != 0

    def nearest_open(self, key: int) -> int | None:
        found = self._nearest(self.tables.plain(), NOWHERE, np.array([key]), NO_KEYS)
        return int(found[0]) if len(found) else None

    def zone(self, snapshot: Snapshot, start: int, goals: Keys, within: int) -> Keys:
        nodes = listing(self.footings.call, list_zones, snapshot.forward.costs, goals, within)
        zone = np.unique(self.footings.keys_at(nodes))
        return goals[:1] if not len(zone) else np.array([start]) if start in zone else zone

    def quick_budget(self, start: int, goal: int, is_bare: bool) -> int:
        """The expansions for a quick search, which is tried before the accelerators are repaired.

        On a prepared map it is the router's own first stage, so that the path is the same either way.
        """
        if not self.tables.preparation:
            return super().quick_budget(start, goal, is_bare)
        return QUICK_EXPANSIONS * (is_bare and cells_apart(start, goal) <= QUICK_RANGE)

    def _nearest(self, snapshot: Snapshot, regions: Any, targets: Keys, excluded: Keys) -> Keys:
        wanted = NodeFilter(Labels(snapshot.pieces, snapshot.regions), regions, excluded, self.frame.lift)
        return np.unique(listing(call, list_nearest_footings, self.footings.footings, wanted, targets, dtype=np.int64))

    def _new_pricer(self, snapshot: Any) -> SurfaceRouter:
        return SurfaceRouter(0, snapshot)
