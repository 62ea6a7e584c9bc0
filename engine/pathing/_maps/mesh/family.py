"""A level, and the edits that keep all its meshes in step."""

import dataclasses
import threading
import weakref
from collections.abc import Iterable, Mapping, Sequence
from itertools import starmap
from typing import Any

from ..._core.saving import Record
from ..._core.types import Point
from . import polygons
from .follower import Changes, Follower, pair_of
from .ground import Recipe
from .level import Level, Link, Role, Site

Ends = tuple[Point, Point]


class Family:
    """A level and its followers. An edit that fails on one mesh is taken back from all."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.lock = threading.RLock()  # Held to edit
        self._followers: list[weakref.ref[Follower]] = []

    @property
    def followers(self) -> list[Follower]:
        return [follower for each in self._followers if (follower := each())]

    def new_follower(self, recipe: Recipe, is_prepared: bool = False, record: Record | None = None) -> Follower:
        with self.lock:
            follower = Follower(self.level, recipe, is_prepared, record)
            self._followers = [weakref.ref(each) for each in (*self.followers, follower)]
            return follower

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
            level, site = self.level, self.level.site
            site = site.widened_for(shapes) if role == Role.GROUND else site
            site = site if grain is None else dataclasses.replace(site, grain=grain)
            features = level.features_of(role, shapes, site)
            if traits:
                features = [
                    each._replace(cost=cost, kind=kind)
                    for each, (cost, kind) in zip(features, traits(len(features)), strict=True)
                ]
            ids = range(level.next_id, level.next_id + len(features))
            self._change(
                {**({} if site is level.site else level.unclipped_for(site)), **dict(zip(ids, features, strict=True))},
                site,
            )
            level.next_id = ids.stop
            return list(ids)

    def remove(self, role: Role, ids: Iterable[int]) -> None:
        with self.lock:
            self.check_ids(role, ids := sorted(set(ids)))
            self._change(dict.fromkeys(ids), self.level.site)
            self.level.open_doors.difference_update(ids)

    def check_ids(self, role: Role, ids: Iterable[int]) -> None:
        for key in ids:
            if (feature := self.level.features.get(key)) is None or feature.role is not role:
                hint = (
                    f"that id is of {'an' if feature.role[0] in 'ao' else 'a'} {feature.role}"
                    if feature
                    else f"ids come from add_{role}()"
                )
                raise ValueError(f"there is no {role} {key}; {hint}")

    def set_open(self, ids: Sequence[int], are_open: Sequence[bool]) -> None:
        with self.lock:
            self.check_ids(Role.DOOR, ids)
            doors, states = self.level.open_doors, dict(zip(ids, are_open, strict=True))
            if changed := [key for key, is_open in states.items() if (key in doors) != is_open]:
                doors.symmetric_difference_update(changed)
                try:
                    for follower in self.followers:
                        follower.switch(changed)
                except BaseException:
                    doors.symmetric_difference_update(changed)
                    for follower in self.followers:
                        follower.switch(changed)
                    raise
                self.level.version += 1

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
        level, begun = self.level, list[Follower]()
        old, pairs = level.links.copy(), [*dict.fromkeys(starmap(pair_of, changes))]
        try:
            level.put_links(changes)
            for follower in self.followers:
                begun.append(follower)
                follower.change_links(pairs)
        except BaseException:
            level.links = old
            for follower in begun:
                follower.change_links(pairs)
            raise
        level.version += bool(changes)

    def _change(self, changes: Changes, site: Site) -> None:
        level, done = self.level, list[Follower]()
        old_site, old = level.site, {key: level.features.get(key) for key in changes}
        try:
            level.site = site
            for follower in self.followers:
                follower.change(changes)
                done.append(follower)
        except BaseException:
            level.site = old_site
            for follower in done:
                follower.change(old)
            raise
        level.put(changes)
        level.version += 1
