"""What the right answers are, by SciPy's Dijkstra over edges listed one by one. It shares no code with the library."""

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
    """Cheapest routes over a table of moves, `{(a, b): cost}`, between the nodes listed."""

    def __init__(self, nodes, moves):
        self.nodes = list(nodes)
        self.moves = moves
        self.index = {node: number for number, node in enumerate(self.nodes)}
        tails, heads = (np.array([self.index[pair[end]] for pair in moves], np.int32) for end in (0, 1))
        self.matrix = csr_array((list(moves.values()), (tails, heads)), shape=(len(self.nodes),) * 2, dtype=float)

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
        return {node: cost for node, cost in zip(self.nodes, costs.tolist(), strict=True) if cost < math.inf}

    def cost(self, start, goal):
        return self.costs_from(start).get(goal, math.inf)

    def check_steps(self, path):
        """Every step is a move, and together they cost what the path says."""
        nodes = list(path)
        totals = np.cumsum([0, *map(self.moves.__getitem__, itertools.pairwise(nodes))])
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
    edges = dict(edges)
    height, width = np.shape(costs)
    open_cells = {
        (x, y): float(cost) for (y, x), cost in np.ndenumerate(costs) if 0 < cost < math.inf and (x, y) not in blocked
    }

    def at(x, y):
        return x % width if "x" in (wrap or "") else x, y % height if "y" in (wrap or "") else y

    def length(x, y, dx, dy):
        if layout:
            apart = math.dist(hex_centre(layout, x, y), hex_centre(layout, x + dx, y + dy))
            return 1 if abs(apart - 1) < 1e-6 else None
        if dx == 0 or dy == 0:
            return 1
        sides = sum(
            side in open_cells and math.inf not in (edges.get(((x, y), side)), edges.get((side, at(x + dx, y + dy))))
            for side in (at(x + dx, y), at(x, y + dy))
        )
        return diagonal_cost if sides >= SIDES_NEEDED[diagonal] else None

    candidates = [(a, b, cost) for a, b, cost in links if a in open_cells and b in open_cells]
    for x, y in open_cells:
        for dx, dy in [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)]:
            other = at(x + dx, y + dy)
            if other in open_cells and (stride := length(x, y, dx, dy)):
                candidates.append(((x, y), other, edges.get(((x, y), other), stride * open_cells[other])))
    return Oracle(open_cells, cheapest_of(move for move in candidates if move[2] < math.inf and move[0] not in stops))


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
