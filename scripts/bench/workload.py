"""A map, a movement rule and a list of queries: the input that every contender in a race receives."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Floats = NDArray[np.float64]
Cells = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Diagonal = Literal["never", "no_cut", "always"]


@dataclass(frozen=True)
class Workload:
    """A map, a movement rule and the queries to run on it.

    `costs` is indexed `[y, x]` with `inf` on walls; `starts` and `goals` are `(n, 2)` arrays of `(x, y)`.
    """

    name: str
    costs: Floats
    starts: Cells
    goals: Cells
    diagonal: Diagonal = "no_cut"
    diagonal_cost: float = math.sqrt(2)

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def walls(self) -> Mask:
        return np.isinf(self.costs)

    @property
    def size(self) -> str:
        return f"{self.costs.shape[1]}×{self.costs.shape[0]}"

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def select(self, rows: Cells | Mask) -> Self:
        return self.but(starts=self.starts[rows], goals=self.goals[rows])

    def sample(self, count: int) -> Self:
        """The middle query of each of `count` equal runs, since scenario files are sorted by length."""
        count = min(count, len(self))
        return self.select((2 * np.arange(count) + 1) * len(self) // (2 * count))

    def pairs(self) -> list[tuple[Any, ...]]:
        """The queries as `((x, y), (x, y))` in plain integers."""
        return list(zip(map(tuple, self.starts.tolist()), map(tuple, self.goals.tolist()), strict=True))

    def cost_of(self, cells: Any) -> float:
        """The cost of walking `(x, y)` cells, start included, for peers that return only a path."""
        if len(cells) == 0:
            return math.inf
        path = np.asarray(cells)
        lengths = np.where(np.diff(path, axis=0).all(axis=1), self.diagonal_cost, 1.0)
        return float(lengths @ self.costs[path[1:, 1], path[1:, 0]])


def cells_of(mask: Mask) -> Cells:
    return np.argwhere(mask)[:, ::-1]


def mainland(costs: Floats) -> Mask:
    """The largest 4-connected open region, in which every query has a route under every rule."""
    labels, _ = ndimage.label(np.isfinite(costs))
    return labels == 1 + np.bincount(labels.ravel())[1:].argmax()


def pick(mask: Mask, count: int, rng: np.random.Generator) -> Cells:
    """Random cells of the mask, all different if it has enough."""
    flat = np.flatnonzero(mask)
    return np.column_stack(np.unravel_index(rng.choice(flat, count, replace=count > len(flat)), mask.shape)[::-1])


def camp(land: Mask, near: Any, count: int) -> Cells:
    """The cells of the mask that are nearest a point, the nearest first."""
    cells = cells_of(land)
    return cells[np.argsort(np.hypot(*(cells - near).T), kind="stable")[:count]]


def random_queries(name: str, costs: Floats, count: int, seed: int = 0) -> Workload:
    """Solvable queries between cells anywhere on the map."""
    rng, land = np.random.default_rng(seed), mainland(costs)
    return Workload(name, costs, pick(land, count, rng), pick(land, count, rng))


def nearby_queries(name: str, costs: Floats, count: int, radius: int) -> Workload:
    """Solvable queries whose ends differ, by at most `radius` along each axis."""
    rng, land = np.random.default_rng(0), mainland(costs)
    starts = pick(land, count, rng)
    goals = starts.copy()
    while (unset := (goals == starts).all(axis=1)).any():
        tries = np.clip(starts + rng.integers(-radius, radius + 1, starts.shape), 0, np.array(land.shape[::-1]) - 1)
        good = unset & land[tries[:, 1], tries[:, 0]]
        goals[good] = tries[good]
    return Workload(name, costs, starts, goals)


def five_step_queries(name: str, costs: Floats, count: int) -> Workload:
    """Queries three steps straight and two diagonal over open ground, scattered across the map."""
    clear = ndimage.minimum_filter(np.isfinite(costs), size=(3, 7), mode="constant")
    centres = pick(clear, count, np.random.default_rng(0))
    return Workload(name, costs, centres - (2, 1), centres + np.array((3, 1)))
