"""Scenarios in which the map changes between queries, as in the Grid-based Path Planning Competition."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engine.pathing import Grid, Pathfinder

from .workload import Floats, random_queries


class Paste(NamedTuple):
    """A scenario's command to write a patch of costs into the map."""

    top_left: tuple[int, int]
    costs: Floats


class Query(NamedTuple):
    """A scenario's command to find a path. `length` is the published one, if there is one."""

    start: tuple[int, int]
    goal: tuple[int, int]
    length: float | None = None


@dataclass(frozen=True)
class DynamicScenario:
    """Commands for a map of `shape` (height, width) that starts all open."""

    name: str
    shape: tuple[int, int]
    commands: list[Paste | Query]

    @property
    def queries(self) -> list[Query]:
        return [command for command in self.commands if isinstance(command, Query)]


def _read_patches(file: Path) -> list[Floats]:
    blocks = re.split(r"^patch \d+$", file.read_text(encoding="ascii"), flags=re.MULTILINE)[1:]
    rows = (block.partition("map")[2].split() for block in blocks)
    return [np.where(np.isin([list(row) for row in patch], list(".GS")), 1.0, np.inf) for patch in rows]


def read_scenario(file: Path) -> DynamicScenario:
    """Read a `.scen` of `P bucket patch x y` and `Q bucket sx sy gx gy length` lines, and the `.patch` it names."""
    head, _, body = file.read_text(encoding="ascii").partition("commands")
    header = dict(line.split(maxsplit=1) for line in head.splitlines() if line.strip())
    patches = _read_patches(file.with_name(header["patch"].strip()))
    commands: list[Paste | Query] = []
    for line in filter(str.strip, body.splitlines()):
        match line.split():
            case ["P", _, patch, x, y]:
                commands.append(Paste((int(x), int(y)), patches[int(patch)]))
            case ["Q", _, x, y, goal_x, goal_y, length]:
                commands.append(Query((int(x), int(y)), (int(goal_x), int(goal_y)), float(length)))
            case _:
                raise ValueError(f"{file}: {line!r} is neither a patch nor a query")
    return DynamicScenario(file.stem, (int(header["height"]), int(header["width"])), commands)


def reveal(name: str, costs: Floats, rounds: int) -> DynamicScenario:
    """A scenario like the competition's: each round pastes four 16×16 pieces of a map, then asks twenty queries."""
    rng, current = np.random.default_rng(0), np.ones_like(costs)
    commands: list[Paste | Query] = []
    for seed in range(rounds):
        for y, x in rng.integers(0, np.array(costs.shape) - 16, (4, 2)).tolist():
            piece = np.s_[y : y + 16, x : x + 16]
            current[piece] = costs[piece]
            commands.append(Paste((x, y), costs[piece].copy()))
        commands += [Query(*pair) for pair in random_queries(name, current, 20, seed).pairs()]
    return DynamicScenario(name, (costs.shape[0], costs.shape[1]), commands)


def replay(scenario: DynamicScenario, method: Any = "auto", prepared: bool = False) -> list[float]:
    """Play the scenario from a new grid and return the cost of each query."""
    grid = Grid(np.ones(scenario.shape))
    if prepared:
        grid.prepare()
    finder = Pathfinder(grid, method=method)
    costs = []
    for command in scenario.commands:
        if isinstance(command, Paste):
            grid.set_region(command.top_left, command.costs)
        else:
            costs.append(finder.find(command.start, command.goal).cost)
    return costs


def nano_replayer(scenario: DynamicScenario) -> Callable[[], list[Any]]:
    """A function that plays the scenario with nano-astar, whose edit is a write into its array of walls."""
    from nano_astar import astar

    steps: list[tuple[bool, Any, Any]] = []
    for command in scenario.commands:
        if isinstance(command, Paste):
            (x, y), (height, width) = command.top_left, command.costs.shape
            steps.append((True, np.s_[y : y + height, x : x + width], np.isinf(command.costs).view(np.uint8)))
        else:
            steps.append((False, command.start[::-1], command.goal[::-1]))

    def play() -> list[Any]:
        walls, results = np.zeros(scenario.shape, np.uint8), []
        for is_paste, first, second in steps:
            if is_paste:
                walls[first] = second
            else:
                results.append(astar(walls, first, second))
        return results

    return play
