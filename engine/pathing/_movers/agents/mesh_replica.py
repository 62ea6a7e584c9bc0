"""A size class's own mesh, which takes in its level's edits a few at a time, and has obstacles for agents that hold."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..._core.portable import direction
from ..._core.saving import Record
from ..._maps.mesh.ground import Recipe
from ..._maps.mesh.level import Feature, Level, Role, records_of
from ..._maps.mesh.level_mesh import LevelMesh
from ..._maps.mesh.saving import record_of, tables_of
from ..._maps.mesh.tables import MeshTables
from ...kernels.agents.mesh_routes import MAY_BE_BEATEN, MAY_BE_CUT

_EITHER = MAY_BE_CUT | MAY_BE_BEATEN
_OCTAGON = direction(math.tau * (np.arange(8) + 0.5) / 8) / direction(math.pi / 8)[0]
_TURNS, _MOST_WAITING = 8, 64  # Edits that wait are spread over so many turns; more than so many are taken at once.

Disc = tuple[float, float, float]  # x, y and radius
Holders = dict[int, Disc]  # By id


class _Bare(NamedTuple):
    """A mesh as it was before it had any holders."""

    tables: MeshTables
    features: dict[int, Feature]


def _differences(level: Level, features: Mapping[int, Feature]) -> Record:
    """How some features differ from a level's."""
    gone = [(key, features[key]) for key in features.keys() - level.features.keys() if key >= 0]
    return {"unseen": sorted(level.features.keys() - features.keys()), "gone": records_of(gone)}


def _features_of(level: Level, differences: Record) -> dict[int, Feature]:
    unseen = set(differences["unseen"])
    seen = {key: feature for key, feature in level.features.items() if key not in unseen}
    return seen | {key: Feature.from_record(saved) for key, saved in differences["gone"].items()}


class Replica:
    """A mesh that follows a level only when it is told to. Its caller holds the level's lock.

    Each method that changes it returns flags for what that may have done to routes: MAY_BE_CUT and MAY_BE_BEATEN.
    """

    def __init__(self, level: Level, recipe: Recipe, is_prepared: bool, record: Record | None) -> None:
        self._level, self._radius = level, recipe.radius
        self._bare: _Bare | None = None
        self.holders: Holders = record["holders"] if record else {}
        saved = record and record["mesh"]
        features = (_features_of(level, saved) if saved else level.features) | self._obstacles(self.holders)
        self._level_mesh = LevelMesh(
            level, recipe, saved["prepared"] if saved else is_prepared, saved and saved["tables"], features
        )
        if saved and saved["bare"]:
            ground = self._level_mesh.ground
            self._bare = _Bare(
                tables_of(saved["bare"]["tables"], ground.measures, ground.may_snap), _features_of(level, saved["bare"])
            )
        self._open_doors: set[int] = set(record["open_doors"]) if record else level.open_doors.copy()
        self._links: Any = None if record else level.links.copy()
        self._version, self._is_rebuilt = -1 if record else level.version, bool(record and not saved)
        self.waiting: list[int] = []  # The features that it has yet to add or remove

    @property
    def tables(self) -> MeshTables:
        return self._level_mesh.tables

    def catch_up(self, is_prepared: bool) -> int:
        """Take in doors and links, and list the other edits as `waiting`."""
        level, level_mesh = self._level, self._level_mesh
        if is_prepared and not level_mesh.is_prepared:
            level_mesh.prepare()
        if self._version == level.version:
            return 0
        flags, self._version, self._is_rebuilt = _EITHER * self._is_rebuilt, level.version, False
        if level_mesh.ground.base is not level.base:
            own = {key: None for key in level_mesh.ground.features if key >= 0}
            level_mesh.change({**own, **level.features})
            flags, self._bare = _EITHER, None
        if switched := self._open_doors ^ level.open_doors:
            level_mesh.switch(sorted(switched))
            flags |= MAY_BE_CUT * bool(switched - level.open_doors) | MAY_BE_BEATEN * bool(switched & level.open_doors)
            self._open_doors = level.open_doors.copy()
        if self._links != level.links:
            wanted, known, self._links = level_mesh.wanted_links(), self.tables.links.costs(), level.links.copy()
            if pairs := sorted(pair for pair in wanted | known if wanted.get(pair) != known.get(pair)):
                level_mesh.change_links(pairs)
                flags = _EITHER
        self.waiting = sorted(key for key in level.features.keys() ^ level_mesh.ground.features.keys() if key >= 0)
        return flags

    def take_edits(self) -> int:
        """Take in a turn's share of the edits that are waiting."""
        count = len(self.waiting) if len(self.waiting) > _MOST_WAITING else math.ceil(len(self.waiting) / _TURNS)
        self._level_mesh.change(changes := {key: self._level.features.get(key) for key in self.waiting[:count]})
        del self.waiting[:count]
        return (
            MAY_BE_CUT
            if all(each and each.role in (Role.OBSTACLE, Role.DOOR) for each in changes.values())
            else _EITHER
        )

    def set_holders(self, holders: Holders) -> int:
        """Make exactly these agents obstacles. With none, the mesh goes back to the copy kept from before the first."""
        level_mesh, gone = (
            self._level_mesh,
            {~key: None for key, disc in self.holders.items() if holders.get(key) != disc},
        )
        if not self.holders:
            self._bare = _Bare(self.tables.copy(), level_mesh.ground.features.copy())
        if holders or not self._bare or len(gone) == 1:
            level_mesh.change(
                gone | self._obstacles({key: disc for key, disc in holders.items() if self.holders.get(key) != disc})
            )
        else:
            self._revert(self._bare)
        self.holders, self._bare = holders, self._bare if holders else None
        return _EITHER if gone else MAY_BE_CUT

    def record(self) -> Record:
        level, level_mesh, mesh = self._level, self._level_mesh, None
        if level_mesh.ground.base is level.base and not self._is_rebuilt:
            bare = self._bare and _differences(level, self._bare.features) | {"tables": record_of(self._bare.tables)}
            mesh = _differences(level, level_mesh.ground.features) | {
                "tables": level_mesh.record(),
                "bare": bare,
                "prepared": level_mesh.is_prepared,
            }
        return {"holders": self.holders, "open_doors": sorted(self._open_doors), "mesh": mesh}

    def _revert(self, bare: _Bare) -> None:
        level_mesh = self._level_mesh
        for key in sorted(level_mesh.ground.features.keys() ^ bare.features.keys()):
            level_mesh.ground.put(key, bare.features.get(key))
        bare.tables.set_costs(*level_mesh.ground.cost_range)
        level_mesh.space.replace(bare.tables)
        level_mesh.switch(bare.tables.labels.doors)
        if level_mesh.is_prepared and not len(bare.tables.potentials):
            level_mesh.prepare()
        self._version, self._links = -1, None
        self.catch_up(False)

    def _obstacles(self, holders: Holders) -> dict[int, Feature]:
        return {
            ~key: Feature(Role.OBSTACLE, shapely.Polygon((radius + self._radius) * _OCTAGON + (x, y)))
            for key, (x, y, radius) in holders.items()
        }
