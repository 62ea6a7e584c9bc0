"""Where the maps come from: a folder of Moving AI files, or generators of the same kinds when it lacks them."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from engine.pathing import load_map, load_scenarios

from . import generate
from .workload import Floats, Workload, random_queries

# Each reference map, with the kind, side and generator of its stand-in.
REFERENCE: dict[str, tuple[str, int, Callable[[int], Floats]]] = {
    "den520d": ("dungeon", 256, lambda side: generate.caves(side, 16, 0.42)),
    "brc202d": ("caverns", 512, lambda side: generate.caves(side, 20, 0.45)),
    "AR0011SR": ("outdoors", 512, lambda side: generate.caves(side, 64, 0.4)),
    "Aftershock": ("battlefield", 512, lambda side: generate.caves(side, 32, 0.33)),
    "Berlin_0_256": ("streets", 256, generate.streets),
    "32room_000": ("rooms", 512, generate.rooms),
    "maze512-8-0": ("maze", 512, generate.maze),
    "random512-20-0": ("random", 512, generate.noise),
}
STAND_INS = REFERENCE | {
    "TheFrozenSea": ("continent", 1024, lambda side: generate.caves(side, 48, 0.3)),
    "battleground": ("lanes", 512, lambda side: generate.caves(side, 40, 0.45)),
}
MOST_OTHER_MAPS = 12
GENERATED_QUERIES = 2000


def is_noisy(work: Workload) -> bool:
    """Whether a map is one of scattered single walls.

    Moving AI names its maps of scattered single walls `random…`; all its others are structured.
    """
    return work.name.startswith("random")


def read_costs(map_file: Path) -> Floats:
    return np.array(load_map(map_file).costs, np.float64)


def read_workload(map_file: Path, scenario_file: Path) -> Workload:
    """A map with its scenario's rows, less those of length 0, which are unsolvable or go nowhere."""
    rows = load_scenarios(scenario_file)
    return Workload(map_file.stem, read_costs(map_file), rows.starts, rows.goals).select(rows.lengths > 0)


def _thin(names: Sequence[str], most: int) -> Sequence[str]:
    return names[:: max(1, -(-len(names) // most))]


class Catalog:
    """The maps of one run. `shrink` divides the sides of generated maps and the number of other ones."""

    def __init__(self, folder: Path | None, shrink: int = 1) -> None:
        self.folder = folder
        self.shrink = shrink
        if folder and not self.files("*.map") and not self.files("*.3dmap"):
            raise ValueError(f"{folder} is not a folder with Moving AI .map files in or under it")

    def files(self, pattern: str) -> list[Path]:
        return sorted(self.folder.rglob(pattern)) if self.folder else []

    def map_for(self, scenario_file: Path, name: str) -> Path | None:
        """The map beside a scenario or, as Moving AI ships them in separate archives, the only one of its name."""
        beside = scenario_file.with_name(f"{name}.map")
        if beside.exists():
            return beside
        found = self.files(beside.name)
        return found[0] if len(found) == 1 else None

    @cached_property
    def _sources(self) -> dict[str, tuple[Path, Path | None]]:
        """The map and scenario file of each name. Maps with no scenario count only if none has one."""
        sources: dict[str, tuple[Path, Path | None]] = {}
        for scenario_file in self.files("*.map.scen"):
            name = scenario_file.name.removesuffix(".map.scen")
            if map_file := self.map_for(scenario_file, name):
                sources.setdefault(name, (map_file, scenario_file))
        return sources or {file.stem: (file, None) for file in self.files("*.map")}

    def has(self, name: str) -> bool:
        return name in self._sources

    def load(self, name: str) -> Workload:
        """The folder's map of that name, or the stand-in for one that it lacks."""
        if not self.has(name) and (files := self.files(f"{name}.map")):
            return random_queries(name, read_costs(files[0]), GENERATED_QUERIES)
        if not self.has(name):
            kind, side, generator = STAND_INS[name]
            return self.generated(kind, generator, side)
        map_file, scenario_file = self._sources[name]
        if scenario_file:
            return read_workload(map_file, scenario_file)
        return random_queries(name, read_costs(map_file), GENERATED_QUERIES)

    def generated(self, kind: str, generator: Callable[[int], Floats], side: int) -> Workload:
        side //= self.shrink
        return random_queries(f"{kind}-{side} (generated)", generator(side), GENERATED_QUERIES)

    @cached_property
    def reference(self) -> list[Workload]:
        """The maps that targets are judged on: the folder's reference maps, else its others, else generated ones."""
        names = [name for name in REFERENCE if self.has(name)] or _thin(list(self._sources), len(REFERENCE))
        return [self.load(name) for name in names or REFERENCE]

    def others(self) -> list[Workload]:
        """More of the folder's maps, to show that the figures are not particular to the reference maps."""
        used = {work.name for work in self.reference}
        unused = [name for name in self._sources if name not in used]
        return [self.load(name) for name in _thin(unused, MOST_OTHER_MAPS // self.shrink)]

    def baldurs_gate(self) -> dict[str, Floats]:
        """The original-size Baldur's Gate II maps, which Moving AI calls `bgmaps`, or caves of their size."""
        files = {file.stem: file for file in self.files("*.map") if file.parent.name == "bgmaps"}
        if files:
            return {name: read_costs(files[name]) for name in _thin(list(files), MOST_OTHER_MAPS)}
        sides = [side // self.shrink for side in (160, 240, 320)]
        return {f"caves-{side} (generated)": generate.caves(side, 16, 0.42) for side in sides}
