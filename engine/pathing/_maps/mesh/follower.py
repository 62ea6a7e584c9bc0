"""One mesh of a level, and how it takes in the level's edits."""

import math
from collections.abc import Callable, Iterable, Mapping

import shapely

from ..._core.saving import Record
from ..._core.types import Point
from .doors import DoorLabels
from .ground import Ground, Recipe
from .landmarks import add_landmarks
from .level import Feature, Level, Role
from .links import Pair
from .points import MAX_COORDINATE
from .saving import record_of, tables_of
from .sights import MAX_SIGHTS
from .space import MeshSpace
from .tables import MeshTables
from .triangulation import MISFITS, local_patch, whole_patch

_NODES_A_PATCH = 60  # A patch takes about as long as building so many nodes anew.
_MOST_PATCHED = 4000  # Vertices of one shape. A bigger one has the whole mesh built again, which checks its limits.

Changes = Mapping[int, Feature | None]  # The features that have come, and None for those that have gone


def pair_of(a: Point, b: Point) -> Pair:
    return (a, b) if a < b else (b, a)


class Follower:
    """A level's mesh for one recipe. The features with negative keys are its own, and grown by its radius already.

    Args:
        features: Those that it has taken in, if they are not just the level's.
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
        self.ground = _ground_of(level, recipe, level.features if features is None else features)
        tables = (
            self._finished(tables_of(record, self.ground.measures, self.ground.may_snap)) if record else self._built()
        )
        self.space = MeshSpace(tables)

    @property
    def tables(self) -> MeshTables:
        return self.space.snapshot.tables

    def record(self) -> Record:
        return record_of(self.tables)

    def prepare(self) -> None:
        self._write(add_landmarks)
        self.is_prepared = True

    def switch(self, doors: Iterable[int]) -> None:
        """Open or shut some doors, as the level now has them."""
        tables = self.space.begin_writing()
        try:
            tables.switch(doors, self.level.open_doors)
        finally:
            self.space.publish(tables)

    def change_links(self, pairs: Iterable[Pair]) -> None:
        """Give some pairs of points the links that the level now has between them."""
        links = {pair: self._costs_of(pair) for pair in pairs}
        links = {pair: costs for pair, costs in links.items() if costs != self.tables.links.costs_of(pair)}

        def edit(tables: MeshTables) -> None:
            with tables.opened():
                tables.set_links(links, self.ground.may_snap)
            self._finished(tables, ())

        if links and self._is_worth_patching(len(links)):
            self._write(edit)
        elif links:
            self.space.replace(self._built())

    def change(self, changes: Changes) -> None:
        """Take in features, and a new site if the level has one. If that fails, the ground is left as it was."""
        before, old = self.ground, {key: self.ground.features.get(key) for key in changes}
        try:
            if self.level.site is not before.site:
                self.ground = _ground_of(self.level, before.recipe, {**before.features, **changes})
                self.space.replace(self._built())
            elif not (self._is_worth_patching(len(changes)) and self._patch(changes, old)):
                _put(before, changes)
                self.space.replace(self._built())
        except BaseException:
            self.ground = before
            _put(before, old)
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
        tables = self._finished(
            MeshTables(self.ground.measures, patch, labels=labels, links=links, may_snap=self.ground.may_snap)
        )
        if self.is_prepared:
            add_landmarks(tables)
        return tables

    def _finished(self, tables: MeshTables, doors: Iterable[int] | None = None) -> MeshTables:
        """The tables, once they know the range of their costs and the states of some doors, or of all."""
        tables.set_costs(*self.ground.cost_range)
        if doors := tables.labels.doors if doors is None else doors:
            tables.switch(doors, self.level.open_doors)
        return tables

    def _is_worth_patching(self, count: int) -> bool:
        tables = self.tables
        is_few = count <= max(1, tables.surface.state["nodes"][0] // _NODES_A_PATCH)
        return bool(is_few and tables.sights.used[0] < 2 * MAX_SIGHTS)

    def _patch(self, changes: Changes, old: Changes) -> bool:
        """Take in features one at a time. False if they are too big for that."""

        def edit(tables: MeshTables) -> MeshTables | None:
            try:
                for key, feature in changes.items():
                    self._patch_one(tables, key, feature)
            except MISFITS:  # No reader may see the triangles meanwhile, since they have only some of the changes.
                _put(self.ground, changes)
                return self._built()
            return None

        if is_small := shapely.count_coordinates([each.shape for each in changes.values() if each]) <= _MOST_PATCHED:
            self._write(edit, lambda: _put(self.ground, old))
        return bool(is_small)

    def _patch_one(self, tables: MeshTables, key: int, feature: Feature | None) -> None:
        is_door = (feature or self.ground.features[key]).role == Role.DOOR
        if box := self.ground.put(key, feature, key < 0):
            known = len(tables.labels.sets)
            old, patch = local_patch(self.ground, tables, box)
            with tables.opened():
                tables.graft(old, patch, box, self.ground.may_snap)
            self._finished(tables, None if len(tables.labels.sets) > known else ())
        else:
            with tables.opened():
                self._finished(tables, ())
        if is_door and feature is None:
            tables.labels.forget(key)

    def _write(self, edit: Callable[[MeshTables], MeshTables | None], undo: Callable[[], None] | None = None) -> None:
        """Change the tables, or replace them by those returned. If that fails, `undo` runs and they are built anew."""
        tables = self.space.begin_writing()
        try:
            tables = edit(tables) or tables
        except BaseException:
            if undo:
                undo()
            tables = self._built()
            raise
        finally:
            self.space.publish(tables)


def _put(ground: Ground, changes: Changes) -> None:
    for key, feature in changes.items():
        if ground.features.get(key) is not feature:
            ground.put(key, feature, key < 0)


def _ground_of(level: Level, recipe: Recipe, features: Changes) -> Ground:
    _put(ground := Ground(level.site, recipe), features)
    return ground
