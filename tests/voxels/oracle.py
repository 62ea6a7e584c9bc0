"""The moves of fliers and walkers, listed straight from their rules. It shares no code with the library."""

import itertools
import math

import numpy as np

from tests.oracle import SIDES_NEEDED, Oracle, cheapest_of


class Blocks(dict):
    """A world as `{(x, y, z): block}`, with no item where space is closed."""

    def paste(self, corner, array):
        for (z, y, x), block in np.ndenumerate(array):
            self[corner[0] + x, corner[1] + y, corner[2] + z] = int(block)

    def unload(self, corner, size):
        for cell in itertools.product(*(range(low, low + side) for low, side in zip(corner, size, strict=True))):
            self.pop(cell, None)

    def is_air(self, x, y, low, high):
        return all(self.get((x, y, z)) == 0 for z in range(low, high))


def _with_links(cells, steps, links, stops):
    usable = [(a, b, cost) for a, b, cost in links if a in cells and b in cells]
    return Oracle(sorted(cells), cheapest_of(move for move in steps + usable if move[0] not in stops))


def flier_oracle(blocks, *, links=(), blocked=(), extra=None, stops=()):
    air, steps = {cell for cell, block in blocks.items() if block == 0} - set(blocked), []
    for (x, y, z), (dx, dy, dz) in itertools.product(air, itertools.product((-1, 0, 1), repeat=3)):
        if (dx or dy or dz) and air.issuperset(itertools.product({x, x + dx}, {y, y + dy}, {z, z + dz})):
            head = x + dx, y + dy, z + dz
            steps.append(((x, y, z), head, math.hypot(dx, dy, dz) * (1 + (extra or {}).get(head, 0))))
    return _with_links(air, steps, links, stops)


def walker_oracle(
    blocks,
    *,
    height=2,
    climb=1,
    drop=3,
    radius=0,
    costs=None,
    climb_cost=0.5,
    diagonal="no_cut",
    links=(),
    blocked=(),
    extra=None,
    stops=(),
):
    ground = {}
    for (x, y, z), block in blocks.items():
        if block and (cost := (costs or {}).get(block, 1)) and blocks.is_air(x, y, z + 1, z + 1 + height):
            ground[x, y, z + 1] = cost
    columns = {}
    for cell in sorted(ground):
        columns.setdefault(cell[:2], []).append(cell)

    def has_headroom(a, b):
        return all(blocks.is_air(*cell, max(a[2], b[2]) + height) for cell in (a, b))

    def is_straight(a, b):
        return -drop <= b[2] - a[2] <= climb and has_headroom(a, b)

    def is_clear(cell):
        """Has each column under a walker's disc a cell that is level with the next ones toward the centre?"""
        span, found = range(-math.ceil(radius), math.ceil(radius) + 1), {(0, 0): cell}
        for dx, dy in sorted(itertools.product(span, span), key=lambda offset: sum(map(abs, offset)))[1:]:
            if math.hypot(max(abs(dx) - 0.5, 0), max(abs(dy) - 0.5, 0)) < radius:
                inner = [found[key] for key in {(dx - np.sign(dx), dy), (dx, dy - np.sign(dy))} - {(dx, dy)}]
                options = columns.get((cell[0] + dx, cell[1] + dy), [])
                level = [one for one in options if all(is_straight(one, at) and is_straight(at, one) for at in inner)]
                if not level:
                    return False
                found[dx, dy] = level[0]
        return True

    cells, steps = set(filter(is_clear, ground)) - set(blocked), []

    def is_diagonal(a, b):
        ways = sum(
            any(
                middle in cells and is_straight(a, middle) and is_straight(middle, b)
                for middle in columns.get(side, [])
            )
            for side in ((a[0], b[1]), (b[0], a[1]))
        )
        return -drop <= b[2] - a[2] <= climb and ways >= SIDES_NEEDED[diagonal] and (ways or has_headroom(a, b))

    for a, (dx, dy) in itertools.product(cells, itertools.product((-1, 0, 1), repeat=2)):
        for b in cells.intersection(columns.get((a[0] + dx, a[1] + dy), [])) if dx or dy else ():
            if is_diagonal(a, b) if dx and dy else is_straight(a, b):
                cost = math.hypot(dx, dy) * (ground[b] + (extra or {}).get(b, 0)) + climb_cost * max(b[2] - a[2], 0)
                steps.append((a, b, cost))
    return _with_links(cells, steps, links, stops)
