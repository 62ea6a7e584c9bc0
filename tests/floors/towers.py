"""Random stacks of floors, and the right answers on them. Each floor is judged alone, and then the links are added."""

import math

import numpy as np

from engine.pathing import Floors

from ..oracle import Oracle, cheapest_of, grid_oracle

RULES = ("no_cut", "never", "always", "cut")


class Tower:
    """A `Floors`, and all that it has been told. Its floors are low, so that most cells are near an edge."""

    def __init__(self, seed, wrap=None, shape=(4, 6, 9), walls=0.25):
        self.rng = rng = np.random.default_rng(seed)
        self.costs = np.where(rng.random(shape) < walls, math.inf, rng.choice([1, 1, 1 + seed % 3], shape))
        self.options, self.links, self.edges = {"diagonal": RULES[seed % 4], "wrap": wrap}, {}, {}
        self.floors = Floors(self.costs, **self.options)
        for _ in range(2 * shape[0]):
            self.link()

    def cell(self):
        return tuple(self.rng.integers(self.costs.shape[::-1]).tolist())

    def cells(self, count):
        return [self.cell() for _ in range(count)]

    def every_cell(self):
        return [cell[::-1] for cell in np.ndindex(self.costs.shape)]

    def mask(self, cells):
        mask = np.zeros(self.costs.shape, bool)
        for cell in cells:
            mask[cell[::-1]] = True
        return mask

    def link(self):
        a, b, cost, two_way = self.cell(), self.cell(), float(self.rng.integers(1, 6)), self.rng.random() < 0.7
        if a != b:
            self.floors.add_link(a, b, cost, two_way=two_way)
            self.links |= dict.fromkeys([(a, b), (b, a)][: 1 + two_way], cost)

    def edit(self):
        choice, (x, y, z) = self.rng.integers(5), (cell := self.cell())
        if choice == 0:
            self.link()
        elif choice == 1 and y:
            self.edges[cell, (x, y - 1, z)] = cost = self.rng.choice([0.5, 4, math.inf])
            self.floors.set_edge(cell, (x, y - 1, z), cost)
        elif choice == 2:
            patch = self.costs[z : z + 2, y : y + 3, x : x + 3]
            patch[...] = self.rng.choice([1, 2, math.inf], patch.shape)
            self.floors.set_region(cell, patch if len(patch) > 1 else patch[0])
        else:
            mask = self.mask(self.cells(3))
            self.costs[mask] = costs = self.rng.choice([1, 3, math.inf], mask.sum())
            self.floors.set_cost(mask, costs)

    def oracle(self, costs=None, blocked=(), stops=()):
        nodes, moves = [], []
        for z, floor in enumerate(self.costs if costs is None else costs):
            walls, ends = ([cell[:2] for cell in cells if cell[2] == z] for cells in (blocked, stops))
            edges = {(a[:2], b[:2]): cost for (a, b), cost in self.edges.items() if a[2] == z}
            alone = grid_oracle(floor, blocked=walls, stops=ends, edges=edges, **self.options)
            nodes += [(*cell, z) for cell in alone.nodes]
            moves += [((*a, z), (*b, z), cost) for (a, b), cost in alone.moves.items()]
        moves += [(a, b, cost) for (a, b), cost in self.links.items() if {a, b} <= set(nodes) and a not in stops]
        return Oracle(nodes, cheapest_of(moves))

    def apart(self, a, b):
        """How far apart two cells are along each axis."""
        gaps = [abs(p - q) for p, q in zip(a, b, strict=True)]
        if wrap := self.options["wrap"]:
            axis = "xy".index(wrap)
            gaps[axis] = min(gaps[axis], self.costs.shape[2 - axis] - gaps[axis])
        return gaps

    def steps(self, a, b):
        across, down, up = self.apart(a, b)
        return math.inf if up else across + down if self.options["diagonal"] == "never" else max(across, down)

    def remoteness(self, a, b):
        across, down, up = self.apart(a, b)
        return up, across**2 + down**2
