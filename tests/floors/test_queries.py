"""Queries on floors, against SciPy."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from engine.pathing import Floors, FlowField, Grid, Pathfinder, PathQueue, Status

from ..worlds import reloaded
from .towers import Tower

seeds = pytest.mark.parametrize("seed", range(12))
wraps = pytest.mark.parametrize("wrap", [None, "x", "y"])


def cheapest(costs, cells):
    return min((costs.get(cell, math.inf) for cell in cells), default=math.inf)


@seeds
@wraps
@pytest.mark.parametrize("preparation", [None, "landmarks", "hierarchy"])
def test_paths_are_cheapest_as_the_map_is_edited(seed, wrap, preparation):
    tower = Tower(seed, wrap, (4, 9, 12))
    if preparation:
        tower.floors.prepare(hierarchy=preparation == "hierarchy")
    finder, queue = Pathfinder(tower.floors), PathQueue(tower.floors)
    for _ in range(6):
        tower.edit()
        oracle, starts, goals = tower.oracle(), tower.cells(5), tower.cells(5)
        tickets = [queue.request(*ends) for ends in zip(starts, goals, strict=True)]
        queue.update(expansions=10**7)
        for start, goal, path, ticket in zip(starts, goals, finder.find_many(starts, goals), tickets, strict=True):
            for found in (finder.find(start, goal), path, ticket.path, reloaded(path)):
                oracle.check(found, start, goal)
            assert tower.floors.connected(start, goal) == tower.floors.is_clear(path) == bool(path)
        wanted = [[oracle.cost(start, goal) for goal in goals] for start in starts]
        assert np.allclose(finder.distances(starts, goals), wanted)
    assert np.array_equal(tower.floors.costs, tower.costs)
    assert {(a, b): cost for a, b, cost in tower.floors.links} == tower.links
    assert {(a, b): cost for a, b, cost in tower.floors.edges} == tower.edges


@seeds
@wraps
def test_blocked_cells_stops_and_extra_costs_in_every_form(seed, wrap):
    tower = Tower(seed, wrap, walls=0.1)
    finder = Pathfinder(tower.floors)
    for start, goal in zip(tower.cells(8), tower.cells(8), strict=True):
        blocked, stops = ([cell for cell in tower.cells(12) if cell != start] for _ in range(2))
        extra = tower.rng.choice([0, 0, 2.5], tower.costs.shape)
        mapping = {cell: extra[cell[::-1]] for cell in tower.every_cell()}
        oracle = tower.oracle(tower.costs + extra, blocked, stops)
        for options in (
            {"blocked": blocked, "stop_at": np.array(stops), "extra": mapping},
            {"blocked": tower.mask(blocked), "stop_at": tower.mask(stops), "extra": extra},
            {"stop_at": set(stops), "extra": np.where(tower.mask(blocked), math.inf, extra)},
        ):
            oracle.check(finder.find(start, goal, **options), start, goal)
            reach = finder.reachable(start, 7.1, **options)
            wanted = {cell: cost for cell, cost in oracle.costs_from(start).items() if cost <= 7.1}
            assert dict(zip(reach, reach.costs, strict=True)) == pytest.approx(wanted)
        for cell in list(wanted)[-1:]:
            oracle.check(reloaded(reach).path_to(cell), start, cell)


@seeds
@wraps
def test_within_and_around_keep_to_the_goals_floor(seed, wrap):
    tower = Tower(seed, wrap)
    if seed % 2:
        tower.floors.prepare(hierarchy=True)
    finder, oracle = Pathfinder(tower.floors), tower.oracle()
    for start in oracle.nodes[::5]:
        goals, within = tower.cells(2), int(tower.rng.choice([1, 2, 4, 50]))
        zones = [[cell for cell in tower.every_cell() if tower.steps(cell, goal) <= within] for goal in goals]
        costs = oracle.costs_from(start)
        assert np.array_equal(tower.floors.around(goals, within), tower.mask(zones[0] + zones[1]))
        assert finder.find(start, goals[0], within=within).cost == pytest.approx(cheapest(costs, zones[0]))
        path = finder.find_nearest(start, goals, within=within)
        assert path.cost == pytest.approx(cheapest(costs, zones[0] + zones[1]))
        assert not path or path[-1] in zones[path.goal_index]


@seeds
@wraps
def test_partial_paths_end_on_the_nearest_floor_that_can_be_reached(seed, wrap):
    tower = Tower(seed, wrap, (5, 6, 9), walls=0.45)
    finder = Pathfinder(tower.floors)
    for index, start in enumerate(tower.oracle().nodes[::4]):
        goals, blocked = tower.cells(1 + index % 3), [cell for cell in tower.cells(index % 2 * 9) if cell != start]
        costs = tower.oracle(blocked=blocked).costs_from(start)
        gaps = {cell: min(tower.remoteness(cell, goal) for goal in goals) for cell in costs}
        ties = [cell for cell in costs if gaps[cell] == min(gaps.values())]
        options = {"partial": True, "blocked": tower.mask(blocked) if index % 4 == 1 else blocked}
        path = finder.find_nearest(start, goals, **options) if goals[1:] else finder.find(start, *goals, **options)
        assert path[-1] in ties and path.cost == pytest.approx(cheapest(costs, ties))
        assert path.status == (Status.FOUND if path[-1] in goals else Status.PARTIAL)


@seeds
@wraps
def test_the_nearest_open_cell_is_on_the_nearest_floor_that_has_one(seed, wrap):
    tower = Tower(seed, wrap, (6, 5, 40), walls=0.97)
    tower.costs[1 + seed % 2 : 4] = math.inf
    tower.floors.set_region((0, 0, 0), tower.costs)
    cells, opens = tower.cells(60), tower.oracle().nodes
    for cell, found in zip(cells, map(tuple, tower.floors.nearest_open(cells).tolist()), strict=True):
        assert found in opens and found == tower.floors.nearest_open(cell)
        assert tower.remoteness(cell, found) == min(tower.remoteness(cell, other) for other in opens)
    assert Floors(np.zeros((2, 2, 2)), wrap=wrap).nearest_open((0, 0, 1)) is None


@seeds
@wraps
def test_sight_and_smoothing_are_those_of_each_floor_alone(seed, wrap):
    tower = Tower(seed, wrap, walls=0.15)
    floors, cells = tower.floors, np.array(tower.every_cell())
    for x, y, z in tower.cells(12):
        alone, seen = Grid(tower.costs[z], **tower.options), floors.visible((x, y, z))
        assert np.array_equal(seen[z], alone.visible((x, y))) and seen.sum() == seen[z].sum()
        wanted = alone.line_of_sight((x, y), cells[:, :2]) & (cells[:, 2] == z)
        assert np.array_equal(floors.line_of_sight((x, y, z), cells), wanted)
        path = Pathfinder(alone).find((x, y), tower.cell()[:2])
        for radius in (0, 0.4, 1.6):
            smoothed = floors.smooth([(*cell, z) for cell in path], radius=radius)
            assert smoothed.tolist() == [[*cell, z] for cell in alone.smooth(path, radius=radius).tolist()]


def test_a_smoothed_path_keeps_both_ends_of_the_stairs():
    floors = Floors(np.ones((2, 5, 9)))
    floors.add_link((8, 4, 0), (8, 0, 1), 1)
    batch = Pathfinder(floors).find_many([(0, 0, 0)] * 2, (0, 3, 1))
    assert [each.tolist() for each in floors.smooth(batch)] == [[[0, 0, 0], [8, 4, 0], [8, 0, 1], [0, 3, 1]]] * 2
    assert batch[0].links.nonzero()[0].tolist() == [8]


@seeds
@wraps
def test_a_flow_field_follows_edits(seed, wrap):
    tower = Tower(seed, wrap)
    goals, values = tower.cells(3), tower.rng.random(tower.costs.shape) * 4
    field = FlowField(tower.floors, tower.mask(goals), values=values)
    for _ in range(4):
        tower.edit()
        oracle, wanted = tower.oracle(), np.full(tower.costs.shape, math.inf)
        for goal in goals:
            for cell, cost in oracle.costs_to([goal]).items():
                wanted[cell[::-1]] = min(wanted[cell[::-1]], cost + values[goal[::-1]])
        assert np.allclose(field.costs, wanted) and np.allclose(reloaded(field).costs, wanted)
        for cell, following in zip(oracle.nodes, map(tuple, field.next_cells(oracle.nodes).tolist()), strict=True):
            assert cell == following or wanted[cell[::-1]] == pytest.approx(
                oracle.moves[cell, following] + wanted[following[::-1]]
            )


@wraps
def test_directions_are_level_and_lead_to_the_stairs(wrap):
    floors = Floors(np.ones((2, 12, 12)), wrap=wrap)
    floors.add_link((4, 5, 1), (4, 5, 0), 1)
    field = FlowField(floors, (1, 1, 0))
    ways = field.directions([(1, 1, 1), (4, 5, 1), (1, 3.5, 0)])
    assert np.allclose(ways, [(0.6, 0.8, 0), (0, 0, 0), (0, -1, 0)])
    assert field.directions((1, 1, 1)).tolist() == ways[0].tolist()


@seeds
@wraps
def test_derived_floors_follow_edits(seed, wrap):
    tower = Tower(seed, wrap, walls=0.05)
    kinds = tower.rng.integers(3, size=tower.costs.shape)
    tower.floors.set_kind(np.ones(kinds.shape, bool), kinds.ravel())
    wading, big = tower.floors.for_costs({1: 2}), tower.floors.for_size(2)
    for cell in tower.cells(4):
        tower.costs[cell[::-1]] = cost = tower.rng.choice([2, math.inf])
        tower.floors.set_cost(cell, cost)
        under = np.pad(tower.costs, [(0, 0), (0, 1), (0, 1)], "wrap")
        under[:, -1] += 0 if wrap == "y" else math.inf
        under[:, :, -1] += 0 if wrap == "x" else math.inf
        greatest = np.lib.stride_tricks.sliding_window_view(under, (2, 2), (1, 2)).max(axis=(3, 4))
        for derived, costs in ((wading, tower.costs * (1 + (kinds == 1))), (big, greatest)):
            assert isinstance(derived, Floors) and np.array_equal(derived.kinds, kinds)
            assert np.array_equal(derived.costs, costs) and np.array_equal(reloaded(derived).costs, costs)
            start, goal = tower.cells(2)
            tower.oracle(costs).check(Pathfinder(derived).find(start, goal), start, goal)


def test_a_big_unit_is_not_blocked_from_the_next_floor():
    finder = Pathfinder(Floors(np.ones((2, 3, 9))).for_size(3))
    above = np.arange(2)[:, None, None] > np.zeros((3, 9))
    for options in ({"blocked": above}, {"stop_at": above}, {"extra": 5.0 * above}):
        assert finder.find((0, 0, 0), (6, 0, 0), **options).cost == 6
        assert finder.find((0, 0, 1), (6, 0, 1), **options).cost > 6


@seeds
@wraps
def test_regions_and_what_would_part_them(seed, wrap):
    tower = Tower(seed, wrap, (3, 5, 7), walls=0.4)
    floors, oracle, firsts = tower.floors, tower.oracle(), {}
    wanted = np.full(tower.costs.shape, -1)
    for cell in oracle.nodes:
        region = frozenset(oracle.costs_from(cell).keys() & oracle.costs_to([cell]).keys())
        wanted[cell[::-1]] = firsts.setdefault(region, len(firsts))
    assert np.array_equal(floors.regions, wanted)
    for source in oracle.nodes[::6]:
        reached, walls = oracle.costs_from(source), tower.cells(4)
        assert set(map(tuple, floors.random_cells(2000, reachable_from=source, seed=1).tolist())) == set(reached)
        target = max(reached, key=reached.get)
        is_parted = tower.oracle(blocked=walls).cost(source, target) == math.inf
        assert floors.would_disconnect(walls, source, target) == is_parted


@wraps
def test_an_executor_and_a_trace_name_cells_by_three_numbers(wrap):
    tower = Tower(0, wrap, walls=0.1)
    finder, (start, *goals) = Pathfinder(tower.floors), tower.oracle().nodes[::20]
    blocked = [cell for cell in tower.cells(20) if cell != start]
    with ThreadPoolExecutor(2) as pool:
        batch = finder.find_many(start, goals, blocked=tower.mask(blocked), executor=pool)
    for goal, path in zip(goals, batch, strict=True):
        tower.oracle(blocked=blocked).check(path, start, goal)
    trace = finder.trace(start, goals[-1])
    while not trace.done:
        trace.step()
    tower.oracle().check(trace.path, start, goals[-1])
    assert {start} < set(map(tuple, trace.explored.tolist())) <= set(tower.oracle().nodes)
