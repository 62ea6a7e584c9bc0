"""Rounding parts shapes that were drawn to meet on a slanting line. The crack must be neither a road nor a wall."""

import math

import numpy as np
import pytest

from engine.pathing import NavMesh, Pathfinder

from .levels import box

pytestmark = [pytest.mark.parametrize("seed", range(10)), pytest.mark.parametrize("floats", [np.float64, np.float32])]


class Drawing:
    """Shapes that are turned, moved and rounded alike. They meet on the line y = 0."""

    def __init__(self, seed, floats):
        self.rng, self._floats = np.random.default_rng(seed), floats
        self._turn, self._middle = np.exp(1j * self.rng.uniform(0, 7)), self.rng.uniform(-300, 300, 2)
        self.floor = np.add(box(-500, -500, 500, 500), self._middle)

    def placed(self, points):
        return (np.array(points, float) @ (1, 1j) * self._turn).view(float).reshape(-1, 2) + self._middle

    def box(self, *bounds):
        return self.placed(box(*bounds)).astype(self._floats)

    def patchwork(self):
        """One patch below the line, and five above it in T-junctions."""
        cuts = [-40, *np.sort(self.rng.uniform(-35, 35, 4)), 40]
        return [self.box(-40, -30, 40, 0), *(self.box(cuts[index], 0, cuts[index + 1], 30) for index in range(5))]

    def assert_even(self, mesh, cost, lowest=-1):
        """Assert that trips beside the line cost as if there were no line."""
        for ends in self.rng.uniform((-12, lowest), (12, 1), (20, 2, 2)):
            assert Pathfinder(mesh).find(*self.placed(ends)).cost == pytest.approx(cost * math.dist(*ends), rel=1e-4)


@pytest.mark.parametrize("is_one_call", [True, False])
def test_a_crack_between_swamps_is_no_road(is_one_call, floats, seed):
    mesh = NavMesh((drawing := Drawing(seed, floats)).floor)
    for some in [drawing.patchwork()] if is_one_call else drawing.patchwork():
        mesh.add_area(some, 5)
    drawing.assert_even(mesh, 5)


@pytest.mark.parametrize("is_added", [True, False])
def test_a_crack_between_a_swamp_and_a_wall_is_no_road(is_added, floats, seed):
    wall = (drawing := Drawing(seed, floats)).box(-50, -9, 50, 0)
    mesh = NavMesh(drawing.floor, [] if is_added else [wall])
    mesh.add_area(drawing.box(-40, 0, 37, 30), 5)
    if is_added:
        mesh.add_obstacle(wall)
    drawing.assert_even(mesh, 5, 0.01)


def test_a_road_under_two_swamps_does_not_show_through(floats, seed):
    mesh = NavMesh((drawing := Drawing(seed, floats)).floor)
    mesh.add_area(drawing.box(-60, -60, 60, 60), 0.1)
    mesh.add_area(drawing.patchwork(), 0.5)
    drawing.assert_even(mesh, 0.5)


@pytest.mark.parametrize("radius", [0, 0.5])
@pytest.mark.parametrize("is_early", [True, False])
def test_a_crack_between_lakes_stops_no_boat(is_early, radius, floats, seed):
    mesh = NavMesh((drawing := Drawing(seed, floats)).floor, radius=radius)
    early = mesh.for_costs({0: 0}) if is_early else None
    for lake in drawing.patchwork():
        mesh.add_area(lake, 2, kind=1)
    drawing.assert_even(early or mesh.for_costs({0: 0}), 2)


@pytest.mark.parametrize("is_early", [True, False])
def test_a_crack_between_closed_areas_is_no_way_through(is_early, floats, seed):
    mesh = NavMesh((drawing := Drawing(seed, floats)).floor)
    early = mesh.for_costs({1: 0}) if is_early else None
    for lake in (drawing.box(-40, -30, 40, 0), drawing.box(-37, 0, 33, 30)):
        mesh.add_area(lake, kind=1)
    path = Pathfinder(early or mesh.for_costs({1: 0})).find(*drawing.placed([(-45, 0), (45, 0)]))
    assert path.cost == pytest.approx(math.hypot(8, 30) + 70 + math.hypot(12, 30), rel=1e-4)


def test_a_crack_between_a_closed_area_and_a_wall_is_no_way_through(floats, seed):
    mesh = NavMesh((drawing := Drawing(seed, floats)).floor, [drawing.box(-40, -30, 40, 0)])
    mesh.add_area(drawing.box(-37, 0, 33, 30), kind=1)
    path = Pathfinder(mesh.for_costs({1: 0})).find(*drawing.placed([(-45, 0), (45, 0)]))
    assert path.cost == pytest.approx(math.hypot(8, 30) + 70 + math.hypot(12, 30), rel=1e-4)
