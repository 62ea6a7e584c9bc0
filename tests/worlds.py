"""Seeded maps of every kind, each beside what the oracle needs to know about it."""

import dataclasses
import functools
import math
import pickle

import numpy as np

from engine.pathing import Grid, HexGrid

from .oracle import grid_oracle, hex_centre

RULES = ("never", "no_cut", "cut", "always")
LAYOUTS = ("odd-r", "even-r", "odd-q", "even-q")
TERRAINS = ("uniform", "patches", "noise", "wide", "spikes")
SHAPES = ("plain", "plain", "plain", "wrapped", "linked", "hex", "linked hex", "linked wrapped")


def sketch(text):
    """Rows split by "/": "." costs 1, "#" is a wall and a digit is its cost."""
    return np.array([[{".": 1, "#": 0}.get(mark, mark) for mark in row] for row in text.split("/")], float)


def terrain(rng, kind, height, width):
    shape = (height, width)
    if kind == "uniform":
        return np.full(shape, rng.choice([1, 1, 0.3, 7]))
    if kind == "patches":
        return np.kron(rng.choice([1.0, 2, 3, 5], (height // 4 + 1, width // 4 + 1)), np.ones((4, 4)))[:height, :width]
    if kind == "noise":
        return rng.uniform(0.5, 3, shape)
    if kind == "wide":
        return 10 ** rng.uniform(-4, 7, shape)
    return np.where(rng.random(shape) < 0.03, 1e6, 1.0)


def walled(rng, costs):
    """The costs with a few rectangles of wall and some scattered cells."""
    height, width = costs.shape
    costs = np.where(rng.random(costs.shape) < rng.choice([0, 0.02, 0.05, 0.15, 0.35]), 0.0, costs)
    for _ in range(rng.integers(6)):
        x, y = rng.integers(width), rng.integers(height)
        across, down = (1, rng.integers(height)) if rng.random() < 0.5 else (rng.integers(width), rng.integers(1, 3))
        costs[y : y + down, x : x + across] = 0
    return costs


@dataclasses.dataclass
class Case:
    """A grid, and a record of what it was given that is kept apart from it."""

    rng: np.random.Generator
    costs: np.ndarray
    options: dict
    kind: str = "uniform"
    links: dict = dataclasses.field(default_factory=dict)
    edges: dict = dataclasses.field(default_factory=dict)

    def __post_init__(self):
        self.grid = self.rebuilt()

    def rebuilt(self):
        grid = (HexGrid if "layout" in self.options else Grid)(self.costs, **self.options)
        for (a, b), cost in self.links.items():
            grid.add_link(a, b, cost)
        for (a, b), cost in self.edges.items():
            grid.set_edge(a, b, cost)
        return grid

    def oracle(self, blocked=(), start=None, extra=0, stops=()):
        links = [(a, b, cost) for (a, b), cost in self.links.items()]
        rules = {"edges": self.edges, "blocked": set(blocked) - {start}, "stops": set(stops) - {start}}
        return grid_oracle(np.where(self.costs > 0, self.costs + extra, 0), links=links, **rules, **self.options)

    @functools.cached_property
    def emptied(self):
        """The oracle of the same map with nothing on it, on which each step costs 1."""
        return grid_oracle(np.ones(self.costs.shape), **{**self.options, "diagonal_cost": 1})

    @functools.cached_property
    def steps(self):
        return [(a, b) for a, b in self.emptied.moves if a != b]

    def rule(self, costs=(math.inf, math.inf, math.inf, 0, 0.25, 1, 6, None)):
        """Close, price or reset a random step, one way or both."""
        if not self.steps:
            return
        cost, two_way = costs[self.rng.integers(len(costs))], self.rng.random() < 0.5
        known = list(self.edges) if cost is None and self.edges else self.steps
        a, b = known[self.rng.integers(len(known))]
        self.grid.set_edge(a, b, cost, two_way=two_way)
        for pair in [(a, b), (b, a)][: 1 + two_way]:
            self.edges[pair] = cost
            if cost is None:
                del self.edges[pair]

    def cell(self):
        return int(self.rng.integers(self.costs.shape[1])), int(self.rng.integers(self.costs.shape[0]))

    def cells(self, count):
        return [self.cell() for _ in range(count)]

    def gap(self, a, b):
        """The distance in a straight line."""
        if "layout" in self.options:
            return math.dist(*(hex_centre(self.options["layout"], *cell) for cell in (a, b)))
        apart = [abs(a[0] - b[0]), abs(a[1] - b[1])]
        for axis in map("xy".index, self.options.get("wrap") or ""):
            apart[axis] = min(apart[axis], self.costs.shape[1 - axis] - apart[axis])
        return math.hypot(*apart)

    def paste(self, corner, patch):
        x, y = corner
        self.grid.set_region(corner, patch)
        self.costs[y : y + patch.shape[0], x : x + patch.shape[1]] = patch

    def link(self):
        a, b = self.cells(2)
        if a != b:
            self.links[a, b] = float(self.rng.choice([0, 0.01, 1, 4, 30]))
            self.grid.add_link(a, b, self.links[a, b])

    def edit(self):
        """One random edit: a wall, an opening, new ground, a pasted region, a link or, if it has any, an edge."""
        if self.edges and self.rng.random() < 0.5:
            self.rule()
            return
        rng, (x, y) = self.rng, self.cell()
        ground = self.costs[self.costs > 0].min(initial=1) if self.kind == "uniform" else rng.choice([0.25, 1, 2, 9])
        roll = rng.random()
        if roll < 0.7:
            self.costs[y, x] = 0 if self.costs[y, x] > 0 and roll < 0.6 else ground
            self.grid.set_cost((x, y), self.costs[y, x])
        elif roll < 0.9 or not self.links:
            shape = self.costs[y : y + rng.integers(1, 7), x : x + rng.integers(1, 7)].shape
            self.paste((x, y), np.where(rng.random(shape) < rng.choice([0, 0.5, 1]), 0, ground))
        elif roll < 0.95:
            self.link()
        else:
            self.grid.remove_link(*self.links.popitem()[0])


def random_case(seed, *, side=20, shape=None, kind=None, rule=None):
    rng = np.random.default_rng(seed)
    shape = shape or SHAPES[seed % len(SHAPES)]
    kind = kind or str(rng.choice([*TERRAINS, "uniform", "uniform"]))
    height, width = rng.integers(1 if rng.random() < 0.15 else side // 2, side + 1, 2)
    if "hex" in shape:
        options = {"layout": str(rng.choice(LAYOUTS))}
    else:
        options = {
            "diagonal": rule or str(rng.choice(RULES)),
            "diagonal_cost": float(rng.choice([2**0.5, 2**0.5, 1, 1.5, 1.9, 2])),
            "wrap": str(rng.choice(["x", "y", "xy"])) if "wrapped" in shape else None,
        }
    case = Case(rng, walled(rng, terrain(rng, kind, height, width)), options, kind)
    for _ in range(rng.choice([1, 3, 40]) if "linked" in shape else 0):
        case.link()
    return case


def ruled_case(seed, **options):
    """A map with a few closed and priced steps, or with very many."""
    case = random_case(seed, **options)
    costs = [(math.inf,), (math.inf, math.inf, 3, 6), (math.inf, math.inf, math.inf, 0, 0.25, 1, 6)][seed % 3]
    for _ in range(int(case.rng.choice([1, 4, case.costs.size // 6, case.costs.size * 1.5]))):
        case.rule(costs)
    return case


def rooms(side, room=8):
    """A uniform map of square rooms, with a door in every wall."""
    costs = np.ones((side, side))
    costs[::room], costs[:, ::room] = 0, 0
    costs[::room, room // 2 :: room], costs[room // 2 :: room, ::room] = 1, 1
    return costs


def reloaded(value, protocol=None):
    return pickle.loads(pickle.dumps(value, protocol))


def same(one, other):
    return (one.status, one.cost, one.cells.tolist()) == (other.status, other.cost, other.cells.tolist())
