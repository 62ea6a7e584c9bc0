"""Checks each tick of a crowd against the rules. It reads public attributes, and shares no code with the solver."""

import math

import numpy as np

from engine.pathing import Crowd, HexGrid


def _cube(layout, x, y):
    odd = layout.startswith("odd")
    if layout.endswith("r"):
        q, r = x - (y - y % 2 if odd else y + y % 2) // 2, y
    else:
        q, r = x, y - (x - x % 2 if odd else x + x % 2) // 2
    return q, r, -q - r


def _offset(grid, a, b):
    ways = []
    for axis, size, start, end in zip("xy", (grid.width, grid.height), a, b, strict=True):
        choices = (end - start, end - start + size, end - start - size) if axis in (grid.wrap or "") else (end - start,)
        ways.append(min(choices, key=abs))
    return ways


def _sides(grid, a, b):
    """The two cells that a diagonal step passes between, or None for any other move."""
    if isinstance(grid, HexGrid) or [abs(way) for way in _offset(grid, a, b)] != [1, 1]:
        return None
    return (a[0], b[1]), (b[0], a[1])


def _step_length(grid, edges, a, b):
    if isinstance(grid, HexGrid):
        apart = max(abs(p - q) for p, q in zip(_cube(grid.layout, *a), _cube(grid.layout, *b), strict=True))
        return 1 if apart == 1 else math.inf
    if sides := _sides(grid, a, b):
        clear = sum(math.inf not in (grid.costs[s[1], s[0]], edges.get((a, s)), edges.get((s, b))) for s in sides)
        needed = {"never": 3, "no_cut": 2, "cut": 1, "always": 0}[grid.diagonal]
        return grid.diagonal_cost if clear >= needed else math.inf
    return 1 if sum(map(abs, _offset(grid, a, b))) == 1 else math.inf


def move_cost(grid, edges, a, b):
    """The cost of one move, or inf if the grid forbids it."""
    if math.inf in (grid.costs[a[1], a[0]], grid.costs[b[1], b[0]]):
        return math.inf
    links = [cost for tail, head, cost in grid.links if (tail, head) == (a, b)]
    step = _step_length(grid, edges, a, b) * grid.costs[b[1], b[0]]
    return min([edges.get((a, b), step) if step < math.inf else step, *links])


def check_tick(grid, before, after, worlds=None):
    """Raise AssertionError if these rows of cells break a rule. Returns the cost of each unit's move, by row.

    `worlds` has the grid by which each row is judged, if that is not `grid` for all.
    """
    assert ((after >= 0) & (after < (grid.width, grid.height))).all(), "off the map"
    assert len(np.unique(after @ (1, grid.width))) == len(after), "two units share a cell"
    rows = np.flatnonzero((before != after).any(axis=1)).tolist()
    moves = dict(zip(map(tuple, before[rows].tolist()), map(tuple, after[rows].tolist()), strict=True))
    costs, worlds = {}, worlds or [grid] * len(after)
    edges = {world: {(a, b): cost for a, b, cost in world.edges} for world in set(worlds)}
    for row, (a, b) in zip(rows, moves.items(), strict=True):
        costs[row] = move_cost(worlds[row], edges[worlds[row]], a, b)
        assert costs[row] < math.inf, f"illegal move from {a} to {b}"
        assert moves.get(b) != a, f"units swap {a} and {b}"
        if sides := _sides(grid, a, b):
            assert moves.get(sides[0]) != sides[1] and moves.get(sides[1]) != sides[0], f"units cross beside {a}"
    return costs


class Checked(Crowd):
    """A crowd whose every tick is validated, speeds included."""

    def __init__(self, grid, **options):
        super().__init__(grid, **options)
        self.grid = grid
        self.ticks = 0
        self.paces, self.worlds = {}, {}  # By id.
        self.free_at = {}  # By id: when the unit completes its last step.

    def add(self, cells, speed=1.0, world=None):
        ids = super().add(cells, speed, world=world)
        self.worlds = self.worlds | dict.fromkeys(ids.tolist(), self.grid if world is None else world)
        self.paces.update(zip(ids.tolist(), np.broadcast_to(speed, len(ids)).tolist(), strict=True))
        return ids

    def place(self, ids, cells):
        super().place(ids, cells)
        self.free_at.update(dict.fromkeys(np.ravel(ids).tolist(), 0))

    def set_speed(self, ids, speed):
        super().set_speed(ids, speed)
        for unit, pace in np.broadcast(ids, speed):
            owed = max(self.free_at.get(unit, 0) - self.ticks, 0) * self.paces[unit]
            self.free_at[unit], self.paces[unit] = self.ticks + owed / pace, pace

    def step(self):
        before, ids = self.cells, self.ids.tolist()
        super().step()
        for row, cost in check_tick(self.grid, before, self.cells, [self.worlds[unit] for unit in ids]).items():
            began = max(self.free_at.get(ids[row], 0), self.ticks)
            assert began < self.ticks + 1 + 1e-6, f"unit {ids[row]} is too fast"
            self.free_at[ids[row]] = began + max(cost / self.paces[ids[row]], 1)
        self.ticks += 1

    def run(self, ticks):
        """The cells before and after each of so many ticks, as a (ticks + 1, n, 2) array."""
        frames = [self.cells]
        for _ in range(ticks):
            self.step()
            frames.append(self.cells)
        return np.array(frames)

    def finish(self, most=2000):
        """Step until every unit has arrived or is stuck, and return the cells as `run` does."""
        frames = [self.cells]
        while len(frames) == 1 or not (self.arrived | self.stuck).all():
            assert len(frames) <= most, f"{(~self.arrived).sum()} units are still on their way after {most} ticks"
            self.step()
            frames.append(self.cells)
        return np.array(frames)
