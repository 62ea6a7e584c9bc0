"""Sorting agents into worlds and size classes, and freeing those that none is left in."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.checks import show
from ..._core.saving import Record
from ..._core.types import Floats, Mask
from ..._maps.grid.floors import Floors
from ..._maps.grid.grid import Grid
from ..._maps.mesh.mesh import NavMesh
from ..._maps.surface.walker_map import WalkerMap
from ..._maps.voxels.voxel_grid import VoxelGrid
from ..roster import Rows
from .floor_world import FloorWorld
from .grid_world import GridWorld
from .surface_world import SurfaceWorld
from .world import ANY_TEAM, Faction, SizeClass, World

MOST_RADII = 100_000  # The radii that an agent may cover in a second; it takes two moves for each.
EXACT_FACTIONS = 8  # On one map. Each has planners of its own, so further teams share one, and then further layers.


class Placing(NamedTuple):
    """The size class that some agents belong to. It and its world may be new."""

    world: World
    size: float
    size_class: SizeClass
    indices: Rows  # Among the agents that were sorted


class Worlds:
    """The worlds that a set of agents is on. The first is of their main map."""

    def __init__(self) -> None:
        self.all: list[World] = []

    def __iter__(self) -> Iterator[World]:
        return iter(self.all)

    @property
    def main(self) -> World:
        """The first world, whose kind of points all the others share."""
        return self.all[0]

    @property
    def main_map(self) -> Any:
        return self.main.source

    @property
    def classes(self) -> list[SizeClass]:
        """The size classes that have agents."""
        return [each for world in self.all for each in world.classes.values() if len(each.rows)]

    def new_world(self, source: object, faction: Faction, record: Record | None = None) -> World:
        """Make the world for a map and a faction, without adding it to `all`."""
        world: World
        if isinstance(source, Grid):
            world = GridWorld(source, record)
        elif isinstance(source, Floors):
            world = FloorWorld(source, record)
        elif isinstance(source, WalkerMap):
            world = SurfaceWorld(source, record)
        elif isinstance(source, VoxelGrid):
            raise TypeError("Agents walk, so give them the map from for_walkers(); for fliers, use a PathQueue")
        elif isinstance(source, NavMesh):
            from .mesh_world import MeshWorld

            world = MeshWorld(source, record)
        else:
            raise TypeError(
                f"world must be a WalkerMap, a Floors, a square Grid or a NavMesh, not {show(source)}; "
                "on hexes, use a Crowd, and on a Graph, a PathQueue"
            )
        if self.all and world.frame != self.main.frame:
            raise ValueError(f"world must be {self.main.frame}, as the agents' own map is, not {show(source)}")
        world.faction = faction
        return world

    def holding(self, rows: Rows) -> Iterator[tuple[World, SizeClass, Mask]]:
        """Each size class that has any of some rows, with its world and a mask of those."""
        for world in self.all:
            for size_class in world.classes.values():
                if (is_member := np.isin(rows, size_class.rows)).any():
                    yield world, size_class, is_member

    def sort(self, source: object, agents: NDArray[Any]) -> list[Placing]:
        """Check some agents' records against a map, and find their classes on it. Nothing is changed."""
        known = {world.faction: world for world in self.all if world.source is source}
        sample = next(iter(known.values()), None) or self.new_world(source, Faction())
        sample.check_points(np.column_stack([agents["x"], agents["y"]]), "points")
        sample.sizes_for(
            agents["radius"]
        )  # A wrong radius is a likelier cause than a wrong speed, so it is named first.
        check_paces(sample, agents["radius"], agents["speed"])
        keys, groups = np.unique(agents["team"].astype(np.int64) << 32 | agents["layers"], return_inverse=True)
        chosen: dict[Faction, list[int]] = {faction: [] for faction in known}
        for index, key in enumerate(keys.tolist()):
            chosen.setdefault(_faction_among(chosen, key >> 32, key & 0xFFFFFFFF), []).append(index)
        placings: list[Placing] = []
        for faction, indices in chosen.items():
            if indices:
                world = known.get(faction) or (sample if sample.faction == faction else self.new_world(source, faction))
                world.share([*self.all, *(placing.world for placing in placings)])
                members = np.flatnonzero(np.isin(groups, indices))
                sizes = world.sizes_for(agents["radius"][members])
                for size in np.unique(sizes).tolist():
                    size_class = world.classes.get(size) or world.new_class(size)
                    placings.append(Placing(world, size, size_class, members[sizes == size]))
        return placings

    def enrol(self, placing: Placing, rows: Rows, agents: NDArray[Any]) -> None:
        """Put the agents in some rows into a class."""
        self.all += [placing.world] * (placing.world not in self.all)
        placing.world.classes[placing.size] = placing.size_class
        agents["height"][rows] = placing.world.height
        placing.size_class.add(rows, np.column_stack([agents["x"][rows], agents["y"][rows]]))

    def free_unused(self, were_in_use: list[SizeClass]) -> None:
        """Drop the sizes and worlds that have no agents. Those of the main map keep one size, for its next wave."""
        for world in self.all:
            idle = [each for each in world.classes.values() if not len(each.rows) and world.source is self.main_map]
            spare = [each for each in were_in_use + idle if each in idle][:1]
            world.classes = {size: each for size, each in world.classes.items() if len(each.rows) or each in spare}
        self.all[1:] = [world for world in self.all[1:] if world.classes]


def _faction_among(known: dict[Faction, Any], team: int, layers: int) -> Faction:
    for most, faction in ((EXACT_FACTIONS, Faction(team, layers)), (2 * EXACT_FACTIONS, Faction(ANY_TEAM, layers))):
        if faction in known or len(known) < most:
            return faction
    return Faction(ANY_TEAM, 0)


def check_paces(world: World, radii: Floats, speeds: Floats) -> None:
    """Refuse speeds that would make steps too slow. One takes time for each half radius that an agent moves."""
    for index in np.flatnonzero(np.minimum(speeds, world.span) > MOST_RADII * radii):
        raise ValueError(
            f"a speed of {speeds[index]:g} is too great for a radius of {radii[index]:g}: an agent that small may "
            f"cover at most {MOST_RADII:,} radii a second"
        )
