"""The cells that are a few steps from some others, counted as on an empty map."""

import numpy as np

from ..._core.types import Mask, Nodes
from ...kernels.grid.lattice import DX, DY, EVEN_R, STRAIGHTS, directions
from .space import GridSpace


def _beside(space: GridSpace, nodes: Nodes) -> Nodes:
    """The neighbours of some cells, walls included, with repeats."""
    lattice, (y, x) = space.lattice, np.divmod(nodes, space.width)
    by_parity = np.array([STRAIGHTS if space.rule == "never" else directions(lattice, line, line) for line in (0, 1)])
    is_step = by_parity[(y if lattice.layout <= EVEN_R else x) & 1, None] >> np.arange(8) & 1 != 0
    xs, ys = x[:, None] + DX[:8], y[:, None] + DY[:8]
    for values, size, wraps in ((xs, space.width, lattice.wrap_x), (ys, space.height, lattice.wrap_y)):
        is_step &= wraps | ((values >= 0) & (values < size))
        values %= size
    if lattice.pitch:
        is_step &= ((xs if lattice.wrap_y else ys) + 1) % lattice.pitch != 0
    return (ys * space.width + xs)[is_step]


def within_steps(space: GridSpace, nodes: Nodes, steps: int) -> Mask:
    """A map-shaped mask of the cells that are at most so many steps from any of these."""
    is_near = np.zeros(space.size, bool)
    is_near[nodes] = True
    while steps and len(nodes):
        nodes = _beside(space, nodes)
        nodes, steps = np.unique(nodes[~is_near[nodes]]), steps - 1
        is_near[nodes] = True
    return np.ascontiguousarray(space.map_shaped(is_near))
