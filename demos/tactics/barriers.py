"""Fences and ledges, which lie between cells and take up none."""

import numpy as np

from engine.pathing import FlowField, Grid, HexGrid, Pathfinder

from ..common.layout import Cell, as_cell

Step = tuple[Cell, Cell]


def closed_steps(grid: Grid | HexGrid) -> tuple[list[Step], list[Step]]:
    """The fences, which are closed both ways, and the ledges, each from its foot to its top."""
    closed = [(a, b) for a, b, cost in grid.edges if cost == np.inf]
    return [(a, b) for a, b in closed if (b, a) in closed], [(a, b) for a, b in closed if (b, a) not in closed]


def raise_barriers(grid: Grid | HexGrid, rng: np.random.Generator, runs: int) -> None:
    """Add up to `runs` lines of fence or ledge at random places.

    Fences run north to south, and ledges drop to the south. A run that would strand anyone is taken down again.
    """
    bare, centre = Pathfinder(type(grid)(np.ones_like(grid.costs))), (grid.width // 2, grid.height // 2)

    def room() -> tuple[int, int]:
        return int(np.isfinite(FlowField(grid, centre).costs).sum()), len(Pathfinder(grid).reachable(centre, np.inf))

    before = room()
    for run in range(runs):
        is_fence = run % 2 == 0
        x, y = int(rng.integers(2, grid.width - 6)), int(rng.integers(1, grid.height - 4))
        cells = [(x, y + along) if is_fence else (x + along, y) for along in range(4)]
        sides = [(cell, as_cell(other)) for cell in cells for other in bare.reachable(cell, 1).cells]
        steps = [(a, b) for a, b in sides if (b[0] > a[0] if is_fence else b[1] < a[1]) and grid.is_clear([a, b])]
        tails, heads = [a for a, _ in steps], [b for _, b in steps]
        grid.set_edge(tails, heads, np.inf, two_way=is_fence)
        if room() != before:
            grid.set_edge(tails, heads, None, two_way=is_fence)
