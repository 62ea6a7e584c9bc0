"""Generated scenes, each judged against the time that its slowest agent or its busiest door would need.

That time comes from SciPy's Dijkstra on the table of costs, for squares that hold the discs.
"""

import dataclasses
import itertools

import numpy as np
import shapely
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from .referee import DT, ground_of
from .scenes import rubble, stage

FAMILIES = ["rooms", "lanes", "links", "rubble"]
MOST = 3  # Times the need


@dataclasses.dataclass
class Level:
    """A generated map: its costs, its doors and its links."""

    costs: np.ndarray
    doors: list = dataclasses.field(default_factory=list)  # Each (x0, y0, x1, y1, width)
    spare: list = dataclasses.field(default_factory=list)  # Those doors that may be shut
    links: list = dataclasses.field(default_factory=list)

    def open(self, x0, y0, x1, y1, width):
        self.costs[y0:y1, x0:x1] = 1
        self.doors.append((x0, y0, x1, y1, width))


def _rooms(rng):
    side, across, down = rng.integers(8, 13), rng.integers(2, 5), rng.integers(2, 4)
    level = Level(np.ones((down * side - 1, across * side - 1)))
    level.costs[side - 1 :: side] = level.costs[:, side - 1 :: side] = 0
    walls = [((x, y), (x + 1 - v, y + v)) for x in range(across) for y in range(down) for v in (0, 1)]
    groups = {room: {room} for room in itertools.product(range(across), range(down))}
    for index in rng.permutation(len(walls)):
        (x, y), (u, v) = a, b = walls[index]
        if b in groups and (groups[a] is not groups[b] or rng.random() < 0.6):
            width = rng.choice([1, 1, 2, 3])
            at = rng.integers(0, side - width)
            if u > x:
                level.open(u * side - 1, y * side + at, u * side, y * side + at + width, width)
            else:
                level.open(x * side + at, v * side - 1, x * side + at + width, v * side, width)
            level.spare += level.doors[-1:] * (groups[a] is groups[b])
            groups |= dict.fromkeys(joined := groups[a] | groups[b], joined)
    return level


def _halves(rng):
    """Two rooms, and where the wall between them begins and ends."""
    room, gap = rng.integers(10, 17), rng.integers(6, 25)
    level = Level(np.ones((22, 2 * room + gap)))
    level.costs[:, room : room + gap] = 0
    return level, room, room + gap


def _lanes(rng):
    level, left, right = _halves(rng)
    for band in rng.permutation(3)[: rng.integers(1, 4)]:
        width, (first, second) = rng.choice([1, 1, 2]), 7 * band + rng.integers(0, 5, 2)
        bend, second = rng.integers(left + 2, right - 3), second if rng.random() < 0.5 else first
        level.costs[first : first + width, left:bend] = level.costs[second : second + width, bend:right] = 1
        level.costs[min(first, second) : max(first, second) + width, bend : bend + width] = 1
        level.spare += [(left, 7 * band, right, 7 * band + 6, width)] * bool(level.doors)
        level.doors.append((left, 7 * band, right, 7 * band + 6, width))
    return level


def _links(rng):
    level, left, right = _halves(rng)
    for row in rng.permutation(np.arange(2, 20, 4))[: rng.integers(1, 3)]:
        depth, cost = rng.integers(0, 3), rng.choice([0.5, 1, 3])
        level.costs[row, left : left + depth] = level.costs[row, right - depth : right] = 1
        a, b = (left + depth - 1, row), (right - depth, row)
        level.links += [(a, b, cost), (b, a, cost)]
    return level


class Ways:
    """The cheapest ways for a square of n×n cells, which is known by its first cell."""

    def __init__(self, level, n):
        costs = np.where(level.costs > 0, level.costs, np.inf)
        self.costs = ndimage.maximum_filter(costs, n, mode="constant", cval=np.inf, origin=-(n // 2))
        self.n, (height, self.width) = n, costs.shape
        padded, nodes = np.pad(self.costs, 1, constant_values=np.inf), np.arange(costs.size).reshape(costs.shape)
        edges = [(self.node(a), self.node(b), cost) for a, b, cost in level.links * (n == 1)]
        for dx, dy in set(itertools.product((-1, 0, 1), repeat=2)) - {(0, 0)}:
            there, *sides = (padded[1 + v :, 1 + u :][:height, : self.width] for u, v in ((dx, dy), (dx, 0), (0, dy)))
            is_step = np.isfinite(self.costs + there + sum(sides))
            tails = nodes[is_step]
            edges += zip(tails, tails + dy * self.width + dx, there[is_step] * np.hypot(dx, dy), strict=True)
        tails, heads, prices = zip(*edges, strict=True) if edges else ((), (), ())
        self._graph = sparse.csr_array((prices, (tails, heads)), (costs.size, costs.size))

    def node(self, point):
        """The open square whose middle is nearest a point."""
        y, x = np.nonzero(np.isfinite(self.costs))
        nearest = np.hypot(x + (self.n - 1) / 2 - point[0], y + (self.n - 1) / 2 - point[1]).argmin()
        return y[nearest] * self.width + x[nearest]

    def point(self, nodes):
        return np.stack(np.divmod(nodes, self.width)[::-1], axis=-1) + (self.n - 1) / 2

    def from_(self, point):
        return dijkstra(self._graph, indices=self.node(point), return_predecessors=True)

    def route(self, start, goal):
        """The points of a cheapest route, and the cost up to each."""
        (totals, before), nodes = self.from_(start), [self.node(goal)]
        while before[nodes[-1]] >= 0:
            nodes.append(before[nodes[-1]])
        return self.point(np.array(nodes[::-1])), totals[nodes[::-1]]


class Trial:
    """One scene. Of each family, some have terrain, mixed sizes and speeds, an edit, or a change of orders."""

    def __init__(self, seed, **traits):
        self._rng = rng = np.random.default_rng([25, seed])
        self.family = FAMILIES[seed % 4]
        makers = _rooms, _lanes, _links, lambda _: Level(rubble(seed))
        self.level = level = makers[seed % 4](rng)
        self.kind = "mesh" if seed // 4 % 2 and not level.links else "grid"
        for cost in [2, 3, 5, 2, 3] * (self.kind == "grid" and rng.random() < 0.5):
            x, y = rng.integers(0, level.costs.shape[::-1])
            level.costs[y : y + 8, x : x + 8] = cost * (level.costs[y : y + 8, x : x + 8] > 0)
        self.world, self.agents, referee = stage(level.costs, self.kind, links=level.links)
        count, is_mixed = rng.integers(8, 60), rng.random() < 0.5
        radii = (
            np.sort(rng.choice([0.3, 0.4, 0.5, 0.9], count, p=[0.3, 0.4, 0.2, 0.1]))[::-1]
            if is_mixed
            else [0.4] * count
        )
        self._survey()
        starts = self._spots(radii, [np.isfinite(self._ways_for(radius).costs).ravel() for radius in radii])
        self.agents.add(starts, radius=radii, speed=rng.uniform(3, 6, count) if is_mixed else 4, **traits)
        self.referee = referee()

    def _survey(self):
        self._ways = {n: Ways(self.level, n) for n in (1, 2)}

    def _ways_for(self, radius):
        return self._ways[1 if radius <= 0.5 else 2]

    def _spots(self, radii, masks):
        """A point for each disc among the squares that its mask allows, as far as may be apart from the others."""
        points = np.zeros((0, 2))
        for radius, mask in zip(radii, masks, strict=True):
            free = self._ways_for(radius).point(self._rng.permutation(np.flatnonzero(mask)))
            gaps = (np.linalg.norm(free[:, None] - points, axis=2) - radii[: len(points)]).min(axis=1, initial=9)
            points = np.vstack([points, free[np.minimum(gaps, radius + 0.1).argmax()]])
        return points

    def _order(self):
        """Send each to a spot of its own that it can reach; or the small ones to gather, in two groups."""
        agents, radii = self.agents, self.agents.radii
        masks = [np.isfinite(self._ways_for(r).from_(at)[0]) for r, at in zip(radii, agents.positions, strict=True)]
        self.goals = self._spots(radii, masks)
        is_gathering = (radii <= 0.5) & (self._rng.random() < 0.35)
        is_west = agents.positions[:, 0] < self.level.costs.shape[1] / 2
        for is_member, others in ((is_gathering & is_west, ~is_west), (is_gathering & ~is_west, is_west)):
            if (others & is_gathering).any():
                goal = agents.positions[others & is_gathering][0].round()
                is_member = is_member & [mask[self._ways[1].node(goal)] for mask in masks]
                self.goals[is_member] = goal
        agents.move_to(agents.ids, self.goals)

    def _shut_a_door(self):
        """Shut a door that every agent can do without, and that none is in."""
        for x0, y0, x1, y1, _ in self.level.spare:
            points = np.vstack([self.agents.positions, self.goals])
            if (
                self.agents.radii.max() <= 0.5
                and not ((points > (x0 - 2, y0 - 2)) & (points < (x1 + 1, y1 + 1))).all(axis=1).any()
            ):
                self.level.costs[y0:y1, x0:x1] = 0
                if self.kind == "grid":
                    self.world.set_region((x0, y0), self.level.costs[y0:y1, x0:x1])
                else:
                    self.world.add_obstacle(shapely.box(x0 - 0.5, y0 - 0.5, x1 - 0.5, y1 - 0.5))
                self.referee.use(ground_of(self.level.costs))
                return self._survey()

    def _need(self):
        """The seconds that the slowest agent would take alone, or the users of one door or link, nose to tail."""
        slowest, uses = 1.0, {}
        for start, goal, radius, speed in zip(
            self.agents.positions, self.goals, self.agents.radii, self.agents.speeds, strict=True
        ):
            points, totals = self._ways_for(radius).route(start, goal)
            times, slowest = totals / speed, max(slowest, totals[-1] / speed)
            for door in self.level.doors:
                inside = np.flatnonzero(((points > np.array(door[:2]) - 1) & (points < door[2:4])).all(axis=1))
                if len(inside):
                    cost = self.level.costs[tuple(points[inside[0], ::-1].astype(int))]
                    own = 2 * radius * max(cost, 1) / speed / max(door[4] // (2 * radius), 1)
                    uses.setdefault(door, []).append((times[inside[0]], own, times[-1] - times[inside[0]]))
            for at in np.flatnonzero(np.abs(np.diff(points, axis=0)).max(axis=1, initial=0) > 1):
                own = max(
                    times[at + 1] - times[at],
                    2 * radius * self.level.costs[tuple(points[at, ::-1].astype(int))] / speed,
                )
                uses.setdefault(points[at, 1], []).append((times[at], own, times[-1] - times[at + 1]))
        columns = [np.array(each).T for each in uses.values()]
        return max([slowest, *(before.min() + own.sum() + after.min() for before, own, after in columns)])

    def have_stopped_short(self):
        """Which are neither on their goals, nor joined to them by a chain of others with the same goal?"""
        points, radii = self.agents.positions, self.agents.radii
        is_mate = (self.goals[:, None] == self.goals).all(axis=2)
        is_beside = is_mate & (np.linalg.norm(points[:, None] - points, axis=2) < 3 * (radii[:, None] + radii))
        is_shared = (np.linalg.norm(self.goals[:, None] - self.goals, axis=2) < radii[:, None] + radii).sum(axis=1) > 1
        is_there = np.hypot(*(points - self.goals).T) <= radii * np.where(is_shared, 5, 0.5)
        chains = connected_components(is_beside)[1]
        return ~np.isin(chains, chains[is_there])

    def play(self, most=10):
        """Play, and return the time from the last change until all arrive, over the need; inf if not by `most`."""
        self._order()
        for change in (self._order, self._shut_a_door):
            if self._rng.random() < 0.4:
                for _ in range(self._rng.integers(10, 120)):
                    self.referee.step()
                change()
        self.need, began = self._need(), self.referee.seconds
        while self.referee.seconds == began or not self.agents.arrived.all():
            if self.referee.seconds - began > most * self.need + 10 * DT:
                return np.inf
            self.referee.step()
        taken = self.referee.seconds - began
        self.referee.check_stillness()
        assert not self.have_stopped_short().any(), "an agent has stopped short"
        return taken / self.need
