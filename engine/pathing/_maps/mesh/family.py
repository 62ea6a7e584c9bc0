"""Applying each edit of a level to all the meshes that are built from it."""

import dataclasses
import weakref
from collections.abc import Iterable, Mapping
from itertools import starmap
from typing import Any

from ..._core.saving import Record
from ..._core.types import Point
from . import polygons
from .ground import Recipe
from .level import Level, LevelBase, Link, Role
from .level_mesh import Changes, LevelMesh, pair_of

Ends = tuple[Point, Point]


class Family:
    """A level and all the meshes that are built from it, one for each radius and set of cost factors.

    An edit that fails on one mesh is taken back from all.
    """

    def __init__(self, level: Level) -> None:
        self.level = level
        self.lock = level.lock
        self.derived: weakref.WeakValueDictionary[Any, Any] = weakref.WeakValueDictionary()  # Meshes, by recipe
        self._level_meshes: list[weakref.ref[LevelMesh]] = []

    @property
    def level_meshes(self) -> list[LevelMesh]:
        return [level_mesh for each in self._level_meshes if (level_mesh := each())]

    def new_level_mesh(self, recipe: Recipe, is_prepared: bool = False, record: Record | None = None) -> LevelMesh:
        with self.lock:
            level_mesh = LevelMesh(self.level, recipe, is_prepared, record)
            self._level_meshes = [weakref.ref(each) for each in (*self.level_meshes, level_mesh)]
            return level_mesh

    def add(self, role: Role, given: Any, traits: Any = None, grain: float | None = None) -> list[int]:
        """Add a user's polygons, and return their ids.

        Args:
            traits: For areas, a function from their number to the cost and the kind of each.
            grain: The size of the tiles that they were traced from, if they were.
        """
        shapes, names = polygons.shapes_of(given, "polygon")
        shapes = polygons.valid(shapes, names)
        if role in (Role.AREA, Role.GROUND):
            shapes = polygons.areas_alone(shapes, names)
        with self.lock:
            level, base = self.level, self.level.base
            base = base.widened_for(shapes) if role == Role.GROUND else base
            base = base if grain is None else dataclasses.replace(base, grain=grain)
            features = level.features_of(role, shapes, base)
            if traits:
                priced = zip(features, traits(len(features)), strict=True)
                features = [each._replace(cost=cost, kind=kind) for each, (cost, kind) in priced]
            ids = range(level.next_id, level.next_id + len(features))
            renewed = {} if base is level.base else level.unclipped_for(base)
            self._change(renewed | dict(zip(ids, features, strict=True)), base)
            return list(ids)

    def remove(self, role: Role, ids: Iterable[int]) -> None:
        with self.lock:
            self.check_ids(role, ids := sorted(set(ids)))
            self._change(dict.fromkeys(ids), self.level.base)

    def check_ids(self, role: Role, ids: Iterable[int]) -> None:
        for key in ids:
            if (feature := self.level.features.get(key)) is None or feature.role is not role:
                hint = f"that id is of {feature.role.with_article}" if feature else f"ids come from add_{role}()"
                raise ValueError(f"there is no {role} {key}; {hint}")

    def set_open(self, states: Mapping[int, bool]) -> None:
        with self.lock:
            self.check_ids(Role.DOOR, states)
            doors = self.level.open_doors
            if changed := [key for key in states if (key in doors) != states[key]]:
                try:
                    self._toggle(changed)
                except BaseException:
                    self._toggle([key for key in changed if (key in doors) == states[key]])
                    raise
                self.level.version += 1

    def _toggle(self, doors: list[int]) -> None:
        self.level.open_doors.symmetric_difference_update(doors)
        for reference in self._level_meshes:
            if level_mesh := reference():
                level_mesh.switch(doors)

    def add_links(self, links: Iterable[tuple[Point, Point, float, int]], two_way: bool) -> None:
        with self.lock:
            changes: dict[Ends, Link | None] = {}
            for a, b, cost, kind in links:
                changes[a, b], back = Link(cost, kind, two_way), changes.get((b, a)) or self.level.links.get((b, a))
                if two_way or back:
                    changes[b, a] = changes[a, b] if two_way or not back else back._replace(is_two_way=False)
            self._change_links(changes)

    def remove_links(self, pairs: Iterable[Ends]) -> None:
        with self.lock:
            changes: dict[Ends, Link | None] = {}
            for a, b in pairs:
                if (link := self.level.links.get((a, b))) is None:
                    raise ValueError(f"there is no link from {a} to {b}")
                changes |= dict.fromkeys([(a, b), (b, a)][: 1 + link.is_two_way])
            self._change_links(changes)

    def _change_links(self, changes: Mapping[Ends, Link | None]) -> None:
        level = self.level
        old, pairs = level.links.copy(), [*dict.fromkeys(starmap(pair_of, changes))]
        try:
            level.put_links(changes)
            for level_mesh in self.level_meshes:
                level_mesh.change_links(pairs)
            level.version += bool(changes)
        except BaseException:
            level.links = old
            for level_mesh in self.level_meshes:
                level_mesh.change_links(pairs)
            raise

    def _change(self, changes: Changes, base: LevelBase) -> None:
        level = self.level
        old, before = {key: level.features.get(key) for key in changes}, (level.base, level.next_id, level.version)
        were_open = level.open_doors.intersection(changes)
        try:
            level.base = base
            for level_mesh in self.level_meshes:
                level_mesh.change(changes)
            level.put(changes)
            level.open_doors.difference_update(key for key in were_open if changes[key] is None)
            level.next_id, level.version = max(level.next_id, max(changes, default=-1) + 1), level.version + 1
        except BaseException:
            level.base, level.next_id, level.version = before
            level.open_doors |= were_open
            level.put(old)
            for level_mesh in self.level_meshes:
                level_mesh.change(old)
            raise
