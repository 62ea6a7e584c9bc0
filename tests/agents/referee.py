"""Judges a run of agents by their positions alone, with Shapely and SciPy. It shares no code with the library."""

import numpy as np
import shapely
from scipy.spatial import KDTree

DT = 1 / 30

# What the manual promises: in radii, and in sums of two radii
FROM_WALLS, APART, APART_AT_REST = 0.995, 0.8, 0.96
_ROUNDING = 1 - 1e-9


def ground_of(costs, fences=()):
    """The open ground of a table of costs, less thin walls between pairs of cells."""
    y, x = np.nonzero(np.isinf(costs) | (costs <= 0))
    height, width = costs.shape
    walls = list(shapely.box(x - 0.5, y - 0.5, x + 0.5, y + 0.5))
    for a, b in np.array(fences, float).reshape(-1, 2, 2):
        half = abs(b - a)[::-1] / 2 + 1e-7
        walls.append(shapely.box(*((a + b) / 2 - half), *((a + b) / 2 + half)))
    return shapely.box(-0.5, -0.5, width - 0.5, height - 0.5).difference(shapely.union_all(walls))


class Referee:
    """Steps agents, and checks each step. None may be added or removed meanwhile."""

    def __init__(self, agents, ground, cheapest=1.0, links=()):
        self.agents, self.cheapest, self.links = agents, cheapest, np.array(links, float).reshape(-1, 2, 2)
        self.trail, self.seconds, self.closest = [agents.positions], 0.0, np.inf
        self.use(ground)

    def use(self, ground):
        self.ground = ground
        shapely.prepare(ground)
        points, rings = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(ground)), return_index=True)
        sides = np.stack([points[:-1], points[1:]], axis=1)[rings[1:] == rings[:-1]]
        self._walls = shapely.STRtree(shapely.linestrings(sides))

    def check(self):
        points, radii = self.agents.positions, self.agents.radii
        assert shapely.contains_xy(self.ground, *points.T).all(), "an agent is in a wall"
        near_walls = self._walls.query(shapely.points(points), "dwithin", FROM_WALLS * radii * _ROUNDING)
        assert not near_walls.size, "an agent is too near a wall"
        one, other = KDTree(points).query_pairs(2 * radii.max(), output_type="ndarray").T
        apart = np.hypot(*(points[one] - points[other]).T) / (radii[one] + radii[other])
        self.closest = min(self.closest, apart.min(initial=np.inf))
        assert self.closest >= APART * _ROUNDING, "two agents overlap"
        return apart.min(initial=np.inf)

    def step(self, dt=DT):
        before = self.agents.positions
        self.agents.step(dt)
        self.trail.append(self.agents.positions)
        self.seconds += dt
        has_leapt = np.hypot(*(self.trail[-1] - before).T) > self.agents.speeds * dt / self.cheapest * (1 + 1e-6)
        for row in np.flatnonzero(has_leapt):
            gaps = np.linalg.norm(self.links - (before[row], self.trail[-1][row]), axis=2)
            assert (gaps < 1 + 3 * self.agents.radii[row]).all(axis=1).any(), "an agent went too fast"
        self.check()

    def run(self, most, spare=0):
        """Step until all have arrived, which must be within so many seconds. They must then stand still.

        So many may be `spare`, with no place to arrive at. Those must be stuck, and at rest too.
        """
        began, calm = self.seconds, 0
        while self.seconds == began or not self.agents.arrived.all():
            arrived = self.agents.arrived
            is_over = (~arrived).sum() <= spare and (arrived | self.agents.stuck).all()
            calm = calm + 1 if is_over and not self.agents.velocities.any() else 0
            if calm > 3 / DT:
                break
            assert self.seconds - began < most, f"{(~self.agents.arrived).sum()} have not arrived"
            self.step()
        taken = self.seconds - began - calm * DT
        self.check_stillness()
        return taken

    def check_stillness(self):
        self.step()
        for _ in range(15):
            self.step()
            assert np.array_equal(*self.trail[-2:]) and not self.agents.velocities.any(), "an agent moves at rest"
        assert self.check() >= APART_AT_REST * _ROUNDING, "two agents overlap at rest"

    def walked(self):
        return np.linalg.norm(np.diff(self.trail, axis=0), axis=2).sum(axis=0)
