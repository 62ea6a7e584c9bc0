"""One mesh of a level, and how it takes in the level's edits."""

import math
from collections.abc import Iterable, Mapping

import shapely

from ..._core.saving import Record
from ..._core.types import Point
from .doors import DoorLabels
from .ground import Ground, Recipe
from .landmarks import add_landmarks
from .level import Feature, Level, LevelBase, Role
from .links import Pair
from .points import MAX_COORDINATE
from .saving import record_of, tables_of
from .sights import MAX_SIGHTS
from .space import MeshSpace
from .tables import MeshTables
from .triangulation import TRIANGULATION_ERRORS, local_patch, whole_patch

_NODES_A_PATCH = 60  # A patch takes about as long as building so many nodes anew.
_MOST_PATCHED = 4000  # Vertices of one shape. A bigger one has the whole mesh built again, which checks its limits.

Changes = Mapping[int, Feature | None]  # The features that have come, and None for those that have gone


def pair_of(a: Point, b: Point) -> Pair:
    return (a, b) if a < b else (b, a)


class LevelMesh:
    """One mesh of a level, for one radius and set of cost factors, which it keeps up to date with the level's edits.

    Features with negative keys belong to this mesh alone, and have already been grown by its radius.

    Args:
        features: The features that it has taken in, if they are not just the level's.
        record: Its tables, as `record` has kept them.
    """

    def __init__(
        self,
        level: Level,
        recipe: Recipe,
        is_prepared: bool,
        record: Record | None = None,
        features: Changes | None = None,
    ) -> None:
        self.level, self.is_prepared = level, is_prepared
        self.ground = _ground_of(level.base, recipe, level.features if features is None else features)
        saved = tables_of(record, self.ground.measures, self.ground.may_snap) if record else None
        self.space = MeshSpace(self._finished(saved) if saved else self._built())

    @property
    def tables(self) -> MeshTables:
        return self.space.snapshot.tables

    def record(self) -> Record:
        return record_of(self.tables)

    def prepare(self) -> None:
        self.space.write(add_landmarks, self._built)
        self.is_prepared = True

    def switch(self, doors: Iterable[int]) -> None:
        """Open or shut some doors, as the level now has them."""
        self.space.write(lambda tables: tables.switch(doors, self.level.open_doors))

    def change_links(self, pairs: Iterable[Pair]) -> None:
        """Give some pairs of points the links that the level now has between them."""
        links = {pair: self._costs_of(pair) for pair in pairs}
        links = {pair: costs for pair, costs in links.items() if costs != self.tables.links.costs_of(pair)}

        def edit(tables: MeshTables) -> None:
            with tables.opened():
                tables.set_links(links, self.ground.may_snap)
            self._finished(tables)

        if links and self._is_worth_patching(len(links)):
            self.space.write(edit, self._built)
        elif links:
            self.space.replace(self._built())

    def change(self, changes: Changes) -> None:
        """Take in features, and a new base if the level has one. If that fails, the ground is left as it was."""
        before, base = self.ground, self.level.base
        changes = {key: feature for key, feature in changes.items() if before.features.get(key) is not feature}
        old = {key: before.features.get(key) for key in changes}

        def undo() -> None:  # The ground itself may have been stopped halfway through a feature.
            self.ground = _ground_of(before.base, before.recipe, {**before.features, **old})

        def rebuild() -> MeshTables:
            undo()
            return self._built()

        if base is before.base and not changes:
            return
        corners = shapely.count_coordinates([each.shape for each in changes.values() if each])
        if base is before.base and self._is_worth_patching(len(changes)) and corners <= _MOST_PATCHED:
            self.space.write(lambda tables: self._patch(tables, changes), rebuild)
            return
        tables = self.tables
        try:
            if base is not before.base:
                self.ground = _ground_of(base, before.recipe, {**before.features, **changes})
            _put(self.ground, changes)
            self.space.replace(self._built())
        except BaseException:
            undo()
            if self.tables is not tables:
                self.space.replace(self._built())
            raise

    def wanted_links(self) -> dict[Pair, tuple[float, float]]:
        """The cost from each end of each of the level's links that is open here."""
        costs = {pair: self._costs_of(pair) for pair in dict.fromkeys(pair_of(*ends) for ends in self.level.links)}
        return {pair: each for pair, each in costs.items() if each}

    def _costs_of(self, pair: Pair) -> tuple[float, float] | None:
        there, back = (
            self.ground.priced(link.cost, link.kind, MAX_COORDINATE) if link else math.inf
            for link in (self.level.links.get(pair), self.level.links.get(pair[::-1]))
        )
        return (there, back) if min(there, back) < math.inf else None

    def _built(self) -> MeshTables:
        patch, links = whole_patch(self.ground, labels := DoorLabels()), list(self.wanted_links().items())
        tables = MeshTables(self.ground.measures, patch, labels=labels, links=links, may_snap=self.ground.may_snap)
        self._finished(tables)
        if self.is_prepared:
            add_landmarks(tables)
        return tables

    def _finished(self, tables: MeshTables) -> MeshTables:
        """The tables, once they know the range of their costs and the states of their doors."""
        tables.set_costs(*self.ground.cost_range)
        if tables.labels.unsettled:
            tables.switch(list(tables.labels.unsettled), self.level.open_doors)
        return tables

    def _is_worth_patching(self, count: int) -> bool:
        tables = self.tables
        is_few = count <= max(1, tables.surface.state["nodes"][0] // _NODES_A_PATCH)
        return bool(is_few and tables.sights.used[0] < 2 * MAX_SIGHTS)

    def _patch(self, tables: MeshTables, changes: Changes) -> MeshTables | None:
        """Take in features one at a time. Returns new tables if the triangles round one could not be replaced."""
        try:
            for key, feature in changes.items():
                if feature and key in self.ground.features:
                    self._patch_one(tables, key, None)
                self._patch_one(tables, key, feature)
        except TRIANGULATION_ERRORS:
            _put(self.ground, changes)
            return self._built()
        return None

    def _patch_one(self, tables: MeshTables, key: int, feature: Feature | None) -> None:
        is_door = (old := self.ground.features.get(key)) is not None and old.role == Role.DOOR
        box = self.ground.put(key, feature, key < 0)
        found = box and local_patch(self.ground, tables, box)
        with tables.opened():  # Even with no patch to apply, searchers must take up the new range of costs.
            if box and found:
                tables.apply_patch(*found, box, self.ground.may_snap)
        self._finished(tables)
        if is_door and feature is None:
            tables.labels.forget(key)


def _put(ground: Ground, changes: Changes) -> None:
    for key, feature in changes.items():
        if ground.features.get(key) is not feature:
            ground.put(key, feature, key < 0)


def _ground_of(base: LevelBase, recipe: Recipe, features: Changes) -> Ground:
    _put(ground := Ground(base, recipe), features)
    return ground
