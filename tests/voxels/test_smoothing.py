"""Smoothing walkers' paths, judged by lines that are traced in fractions over the oracle's steps."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from engine.pathing import Pathfinder, VoxelGrid
from tests.voxels.oracle import walker_oracle
from tests.voxels.scenes import Scene, meadow


def columns_under(a, b):
    """Each column that a line passes through, with its share of the line."""
    spans, times = (b[0] - a[0], b[1] - a[1]), {Fraction(0), Fraction(1)}
    times.update(Fraction(2 * step + 1, 2 * abs(span)) for span in spans for step in range(abs(span)))
    for early, late in itertools.pairwise(sorted(times)):
        yield tuple(round(a[axis] + spans[axis] * (early + late) / 2) for axis in (0, 1)), late - early


class Surveyor:
    """Prices lines on a scene, from the steps that the oracle lists."""

    def __init__(self, scene, blocked=()):
        self.scene, self.steps = scene, {}
        options = scene.options | ({"diagonal": "no_cut"} if scene.options["diagonal"] == "never" else {})
        for tail, head in walker_oracle(scene.blocks, **options, blocked=blocked).moves:
            self.steps.setdefault((tail, head[:2]), []).append(head)

    def ground(self, cell):
        return (self.scene.options["costs"] or {}).get(self.scene.blocks[cell[0], cell[1], cell[2] - 1], 1)

    def price(self, a, b):
        (_, share), *rest = columns_under(a, b)
        length, climb_cost = math.dist(a[:2], b[:2]), self.scene.options["climb_cost"]
        prices = {a: share * length * self.ground(a)}
        for column, share in rest:
            offers = [
                (price + share * length * self.ground(head) + climb_cost * max(head[2] - tail[2], 0), head)
                for tail, price in prices.items()
                for head in self.steps.get((tail, column), ())
            ]
            prices = {head: price for price, head in sorted(offers, reverse=True)}
        return prices.get(b, math.inf)


def check(surveyor, path, waypoints):
    cells = list(path)
    rows = [cells.index(tuple(cell)) for cell in waypoints.tolist()]
    assert rows == sorted(set(rows)) and rows[0] == 0 and rows[-1] == len(cells) - 1
    for first, last in itertools.pairwise(rows):
        part = cells[first : last + 1]
        if len(part) > 2:
            assert not path.links[first:last].any()
            price, by_steps = surveyor.price(part[0], part[-1]), sum(map(surveyor.price, part, part[1:]))
            is_straight = len({(b[0] - a[0], b[1] - a[1]) for a, b in itertools.pairwise(part)}) == 1
            assert price <= min(by_steps, math.inf if is_straight else path.costs[last] - path.costs[first]) + 1e-6
            assert price < math.inf


@pytest.mark.parametrize("seed", range(40))
def test_every_line_can_be_walked_at_no_greater_cost(seed):
    scene = Scene(seed, True)
    finder, oracle = Pathfinder(scene.map), scene.oracle()
    for _ in range(2):
        (start,), walls = scene.cells(oracle, 1, 0), scene.cells(oracle, 25)
        for blocked in (None, [*walls, start]):
            surveyor = Surveyor(scene, set(blocked or ()) - {start})
            batch = finder.find_many(start, scene.cells(oracle, 40), blocked=blocked)
            for path, waypoints in zip(batch, scene.map.smooth(batch, blocked=blocked), strict=True):
                assert np.array_equal(waypoints, scene.map.smooth(path, blocked=blocked))
                if path:
                    check(surveyor, path, waypoints)
                else:
                    assert waypoints.shape == (0, 3)
        for _ in range(8):
            scene.edit(oracle)
        oracle = scene.oracle()


@pytest.mark.parametrize("diagonal", ["never", "no_cut", "cut", "always"])
def test_open_ground_takes_one_line(diagonal):
    walkers = meadow(40).for_walkers(diagonal=diagonal)
    for goal in [(39, 7, 4), (30, 30, 4), (10, 30, 4), (0, 25, 4)]:
        assert walkers.smooth(Pathfinder(walkers).find((0, 0, 4), goal)).tolist() == [[0, 0, 4], list(goal)]


def test_waypoints_are_nearly_the_best_choice_among_a_paths_cells():
    scene = Scene(1, True, (4, 36, 36), {"costs": None, "climb_cost": 0, "diagonal": "no_cut"})
    rng, blocks = scene.rng, np.zeros(scene.shape, int)
    blocks[0] = 1
    for x, y, side in rng.integers(2, (30, 30, 9), (10, 3)):
        blocks[:, y : y + side, x : x + side] = 1
    scene.grid.set_region(scene.corner, blocks)
    scene.blocks.paste(scene.corner, blocks)
    surveyor, oracle, found, least = Surveyor(scene), scene.oracle(), 0, 0
    for path in filter(None, Pathfinder(scene.map).find_many(*(scene.cells(oracle, 24, 0) for _ in range(2)))):
        best = {path[0]: 0}
        for cell in list(path)[1:]:
            best[cell] = min(price + surveyor.price(earlier, cell) for earlier, price in best.items())
        found, least = found + np.hypot(*np.diff(scene.map.smooth(path), axis=0).T[:2]).sum(), least + best[path[-1]]
    assert least <= found < 1.002 * least


def test_a_long_winding_path_keeps_only_its_turns():
    blocks = np.zeros((3, 61, 100), int)
    blocks[0] = blocks[:, 1::4, :-1] = blocks[:, 3::4, 1:] = 1
    walkers = VoxelGrid(blocks).for_walkers()
    path = Pathfinder(walkers).find((0, 0, 1), (99, 60, 1))
    assert len(path) > 3000 and len(walkers.smooth(path)) == 62


def test_a_line_does_not_end_under_its_goal():
    blocks = np.zeros((8, 3, 12), int)
    blocks[0] = blocks[3, :, :9] = 1
    for step in (1, 2, 3):
        blocks[: step + 1, 0, 12 - step] = 1
    walkers = VoxelGrid(blocks).for_walkers()
    waypoints = walkers.smooth(Pathfinder(walkers).find((0, 2, 1), (4, 2, 4)))
    assert waypoints[:, 0].max() == 11 and len(waypoints) <= 6


@pytest.mark.parametrize(("climb_cost", "goes_round"), [(0, False), (5, True)])
def test_a_line_pays_for_a_hump(climb_cost, goes_round):
    world = meadow(20)
    walkers = world.for_walkers(climb_cost=climb_cost)
    detour = Pathfinder(walkers).find((0, 5, 4), (19, 5, 4), blocked=(9, 5, 4))
    world.set_block((9, 5, 4), 1)
    assert (len(walkers.smooth(detour)) > 2) == goes_round


def test_both_ends_of_a_link_are_kept():
    world = meadow(20)
    world.add_link((4, 2, 4), (15, 2, 4), 1)
    path = Pathfinder(walkers := world.for_walkers()).find((0, 2, 4), (19, 2, 4))
    assert walkers.smooth(path)[:, 0].tolist() == [0, 4, 15, 19]


def test_paths_may_come_in_any_form_and_are_left_as_they_were():
    walkers = meadow(20).for_walkers()
    path = Pathfinder(walkers).find((0, 0, 4), (9, 4, 4))
    cells, ends = path.cells.copy(), [[0, 0, 4], [9, 4, 4]]
    for form in (path, path.cells, list(path), cells.astype(np.int64), np.asfortranarray(cells)):
        assert walkers.smooth(form).tolist() == ends and walkers.smooth(form).dtype == np.int32
    several = walkers.smooth([path, [], cells[::-1], cells[:1]])
    assert [each.tolist() for each in several] == [
        ends,
        [],
        ends[::-1],
        ends[:1],
    ]
    assert walkers.smooth([]).shape == (0, 3) and np.array_equal(path.cells, cells)


def test_what_cannot_be_smoothed_is_refused():
    world = meadow(20)
    finder = Pathfinder(walkers := world.for_walkers())
    path = finder.find((0, 0, 4), (9, 0, 4))
    with pytest.raises(TypeError, match="for_walkers"):
        world.smooth(path)
    with pytest.raises(ValueError, match="paths=False"):
        walkers.smooth(finder.find_many((0, 0, 4), (9, 0, 4), paths=False))
    with pytest.raises(ValueError, match="shape"):
        walkers.smooth([(0, 0), (1, 0)])
    for cell in [(0, 0, 5), (2**21, 0, 4), (0, 2**21, 4), (-(2**31), 2**31 - 1, 4)]:
        for cells in ([cell], [(1, 0, 4), cell]):
            with pytest.raises(ValueError, match="it breaks at"):
                walkers.smooth(np.array(cells, np.int32))
    world.set_block([(5, 0, 4), (5, 0, 5)], 1)
    with pytest.raises(ValueError, match=r"path 1 breaks at \(5, 0, 4\)"):
        walkers.smooth([path.cells[:5], path.cells])
