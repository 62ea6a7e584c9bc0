"""Seeded maps with kinds of ground, and what a mapping of factors should make of them."""

import dataclasses
import math

import numpy as np

from engine.pathing import Grid, HexGrid

from ..worlds import Case, random_case, ruled_case

KINDS = (0, 0, 1, 2, 255)


@dataclasses.dataclass
class KindCase(Case):
    """A case whose cells and links have kinds, and whose edits change those too."""

    def __post_init__(self):
        (height, width), self.link_kinds = self.costs.shape, {}
        blocks = self.rng.choice(KINDS, (height // 3 + 1, width // 3 + 1))
        self.kinds = np.kron(blocks, np.ones((3, 3), int))[:height, :width]
        self.grid = (HexGrid if "layout" in self.options else Grid)(self.costs, kinds=self.kinds, **self.options)
        for (a, b), cost in self.links.items():
            self.join(a, b, cost)
        for (a, b), cost in self.edges.items():
            self.grid.set_edge(a, b, cost)

    def join(self, a, b, cost):
        self.links[a, b], self.link_kinds[a, b] = cost, int(self.rng.choice(KINDS))
        self.grid.add_link(a, b, cost, kind=self.link_kinds[a, b])

    def link(self):
        """Add a link, or give one that there is another kind at the same cost."""
        if self.links and self.rng.random() < 0.5:
            pair = list(self.links)[self.rng.integers(len(self.links))]
            self.join(*pair, self.links[pair])
        elif len(set(ends := self.cells(2))) == 2:
            self.join(*ends, float(self.rng.choice([0, 0.01, 1, 4, 1e7])))

    def edit(self):
        rng, roll = self.rng, self.rng.integers(8)
        if roll < 2:
            cells = self.cells(rng.choice([1, 3, 40]))
            (self.set_kinds if roll else self.set_costs)(cells)
        elif roll == 2:
            x, y = self.cell()
            part = np.s_[y : y + rng.integers(1, 7), x : x + rng.integers(1, 7)]
            self.kinds[part] = rng.choice(KINDS, self.kinds[part].shape)
            self.costs[part] = np.where(rng.random(self.costs[part].shape) < rng.choice([0, 0.5]), 1, self.costs[part])
            self.grid.set_region((x, y), self.costs[part], kinds=self.kinds[part])
        elif roll == 3:
            self.link()
        elif roll == 4 and self.links:
            self.grid.remove_link(*self.links.popitem()[0])
        else:
            super().edit()

    def set_kinds(self, cells):
        self.grid.set_kind(cells, kinds := self.rng.choice(KINDS, len(cells)))
        for (x, y), kind in zip(cells, kinds, strict=True):
            self.kinds[y, x] = kind

    def set_costs(self, cells):
        self.grid.set_cost(cells, costs := self.rng.choice([0, 1, 1, 1, 2], len(cells)))
        for (x, y), cost in zip(cells, costs, strict=True):
            self.costs[y, x] = cost

    def factors(self):
        """A mapping that closes at most one kind."""
        kinds = self.rng.permutation([0, 1, 2, 255]).tolist()
        factors = {kind: float(self.rng.choice([0.5, 1, 2, 3, 1e-3, 1e4])) for kind in kinds[:2]}
        return factors | {kinds[2]: float(self.rng.choice([0, 0, math.inf, 1]))}


def kind_case(seed, **options):
    plain = (ruled_case if seed % 2 else random_case)(seed // 2 * 3 + seed % 2, **options)
    return KindCase(plain.rng, plain.costs, plain.options, plain.kind, plain.links, plain.edges)


class Costed(Case):
    """What a mapping of factors should make of a `KindCase`, worked out a cell and a link at a time."""

    def __init__(self, case, factors):
        self.case, self.rng, self.options, self.edges, self.edit = case, case.rng, case.options, case.edges, case.edit
        self._given = factors

    @property
    def grid(self):
        return self.case.grid.for_costs(self._given)

    @property
    def costs(self):
        costs = np.zeros(self.case.costs.shape)
        for at, cost in np.ndenumerate(self.case.costs):
            if 0 < cost < math.inf and (factor := self._factor(self.case.kinds[at])):
                costs[at] = min(max(cost * factor, 1e-4), 1e7)
        return costs

    @property
    def links(self):
        factors = {pair: self._factor(self.case.link_kinds[pair]) for pair in self.case.links}
        return {pair: min(cost * factors[pair], 1e7) for pair, cost in self.case.links.items() if factors[pair]}

    def _factor(self, kind):
        factor = self._given.get(kind, 1)
        return 0 if factor == math.inf else factor
