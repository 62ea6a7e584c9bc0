"""What the right answers are, by SciPy's Dijkstra over a list of every move. It shares no code with the library."""

import functools
import itertools
import math

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

SIDES_NEEDED = {"never": 3, "no_cut": 2, "cut": 1, "always": 0}


def hex_centre(layout, x, y):
    parity = 1 if layout.startswith("odd") else 0
    if layout.endswith("r"):
        return x + 0.5 * (y % 2 == parity), y * math.sqrt(0.75)
    return x * math.sqrt(0.75), y + 0.5 * (x % 2 == parity)


class Oracle:
    """Cheapest routes between the nodes listed, over a table of moves, `{(a, b): cost}`.

    `numbered` is more moves, as arrays of tails, heads and costs, with each node given by its place in the list. Of
    several moves between two nodes, the cheapest counts.
    """

    def __init__(self, nodes, moves, numbered=((), (), ())):
        self.nodes = list(nodes)
        self.index = dict(zip(self.nodes, itertools.count()))
        named = *([self.index[pair[end]] for pair in moves] for end in (0, 1)), list(moves.values())
        tails, heads, costs = map(np.append, named, numbered)
        keys = (tails * len(self.nodes) + heads).astype(np.int64)
        self._keys, self._firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        np.minimum.at(cheapest := np.full(len(self._keys), np.inf), places, costs)
        self._costs, self._ends = cheapest, tuple(ends[self._firsts].astype(np.int32) for ends in (tails, heads))
        self.matrix = csr_array((cheapest, self._ends), shape=(len(self.nodes),) * 2)

    @functools.cached_property
    def moves(self):
        """The whole table, in the order given."""
        order = self._firsts.argsort()
        pairs = zip(*(map(self.nodes.__getitem__, ends[order].tolist()) for ends in self._ends), strict=True)
        return dict(zip(pairs, self._costs[order].tolist(), strict=True))

    def costs_from(self, start):
        """The cost of every node that can be reached."""
        return self._reached(self.matrix, [start])

    def costs_to(self, goals):
        return self._reached(self.matrix.T, goals)

    def _reached(self, matrix, origins):
        numbers = [self.index[origin] for origin in origins if origin in self.index]
        if not numbers:
            return {}
        costs = dijkstra(matrix, indices=numbers, min_only=True)
        return dict(itertools.compress(zip(self.nodes, costs.tolist(), strict=True), (costs < math.inf).tolist()))

    def cost(self, start, goal):
        if start not in self.index or goal not in self.index:
            return math.inf
        return float(dijkstra(self.matrix, indices=self.index[start])[self.index[goal]])

    def check_steps(self, path):
        """Every step is a move, and together they cost what the path says."""
        numbers = np.array([self.index[node] for node in path], np.int64)
        places = self._keys.searchsorted(keys := numbers[:-1] * len(self.nodes) + numbers[1:])
        assert (places < len(self._keys)).all() and (self._keys[places] == keys).all(), "a step is not a move"
        totals = np.cumsum([0, *self._costs[places]])
        assert path.cost == pytest.approx(totals[-1], rel=1e-8)
        assert np.allclose(path.costs, totals, rtol=1e-8, atol=0)

    def check(self, path, start, goal):
        """The path is a cheapest one, or gives the right reason why there is none."""
        cost = self.cost(start, goal)
        assert path.cost == pytest.approx(cost, rel=1e-8), (start, goal, path)
        if cost < math.inf:
            assert (path.status.name, path[0], path[-1]) == ("FOUND", start, goal)
            self.check_steps(path)
        else:
            reason = "START_BLOCKED" if start not in self.index else "NO_PATH" if goal in self.index else "GOAL_BLOCKED"
            assert (path.status.name, len(path), bool(path)) == (reason, 0, False)


def grid_oracle(
    costs, *, diagonal="no_cut", diagonal_cost=2**0.5, wrap=None, layout=None, links=(), blocked=(), edges=(), stops=()
):
    """`edges` maps pairs of neighbours to their own costs, and no move leaves one of the `stops`."""
    height, width = np.shape(costs)
    costs = np.where(np.greater(costs, 0), costs, math.inf)
    for x, y in blocked:
        costs[y, x] = math.inf
    ys, xs = np.nonzero(costs < math.inf)
    cells = list(zip(xs.tolist(), ys.tolist(), strict=True))

    # Each array below has a row for each open cell and a column for each way out of it. A wall is numbered -1.
    numbers = np.full((height + 1, width + 1), -1)
    numbers[ys, xs] = np.arange(len(cells))
    x, y = xs[:, None], ys[:, None]
    dx, dy = np.transpose([(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)])

    def at(x, y):
        return numbers[y % height if "y" in (wrap or "") else y, x % width if "x" in (wrap or "") else x]

    def number(cell):
        return numbers[cell[1], cell[0]]

    own = {(number(a), number(b)): cost for (a, b), cost in dict(edges).items()}
    keys, prices = np.transpose([*sorted((a * 2**26 + b, cost) for (a, b), cost in own.items()), (2**52, 0)])

    def price(tails, heads, usual):
        places = keys.searchsorted(wanted := tails * 2**26 + heads)
        return np.where(keys[places] == wanted, prices[places], usual)

    tails, heads = at(x, y).repeat(8, axis=1), at(x + dx, y + dy)
    if layout:
        apart = np.hypot(*map(np.subtract, hex_centre(layout, x, y), hex_centre(layout, x + dx, y + dy)))
        is_step, lengths = abs(apart - 1) < 1e-6, 1
    else:
        sides = sum(
            (side >= 0) & (price(tails, side, 0) + price(side, heads, 0) < math.inf)
            for side in (at(x + dx, y), at(x, y + dy))
        )
        is_step, lengths = (dx * dy == 0) | (sides >= SIDES_NEEDED[diagonal]), np.where(dx * dy, diagonal_cost, 1)
    steps = price(tails, heads, lengths * np.append(costs[ys, xs], 0)[heads])
    is_step &= (heads >= 0) & (steps < math.inf) & ~np.isin(tails, [number(cell) for cell in stops])
    links = [link for link in links if min(map(number, link[:2])) >= 0 and link[2] < math.inf and link[0] not in stops]
    return Oracle(cells, cheapest_of(links), (tails[is_step], heads[is_step], steps[is_step]))


def graph_oracle(size, edges, costs, *, directed=False, blocked=()):
    candidates = [(int(a), int(b), float(cost)) for (a, b), cost in zip(edges, costs, strict=True)]
    if not directed:
        candidates += [(b, a, cost) for a, b, cost in candidates]
    usable = [(a, b, cost) for a, b, cost in candidates if a not in blocked and b not in blocked and cost < math.inf]
    return Oracle([node for node in range(size) if node not in blocked], cheapest_of(usable))


def cheapest_of(candidates):
    moves = {}
    for a, b, cost in candidates:
        moves[a, b] = min(cost, moves.get((a, b), math.inf))
    return moves
