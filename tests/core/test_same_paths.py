"""A path depends on the edits and the calls of `prepare`, and not on earlier queries or on saving."""

import copy
import math
import pickle

import numpy as np
import pytest

from engine.pathing import Graph, Grid, NavMesh, Pathfinder, PathQueue, load_map
from engine.pathing._core.saving import pack
from engine.pathing._maps.base import space_of

from ..oracle import graph_oracle
from ..worlds import random_case, reloaded, rooms, ruled_case, same, terrain


def assert_same_searches(maps, starts, goals, **options):
    """The counts of work must agree too, since they decide what a budget covers."""
    first, *others = (Pathfinder(each).find_many(starts, goals, threads=1, **options) for each in maps)
    for batch in others:
        assert all(same(one, other) and one.stats == other.stats for one, other in zip(first, batch, strict=True))
    return first


@pytest.fixture(params=["landmarks", "hierarchy", "a deep tree"])
def hierarchy(request, monkeypatch):
    if request.param == "a deep tree":
        monkeypatch.setattr("engine.pathing._search.hierarchy.shape._LEAF_SIZE", 6)
        monkeypatch.setattr("engine.pathing._search.hierarchy.table.calibrate", lambda *_: (-1, 0))
    return request.param != "landmarks"


@pytest.mark.parametrize("seed", range(48))
def test_grids_that_were_queried_queued_saved_or_left_alone(seed, hierarchy):
    make = ruled_case if seed % 3 == 2 else random_case
    cases = quiet, asked, queued, saved = [make(seed, side=40) for _ in range(4)]
    for case in cases:
        case.grid.prepare(hierarchy=hierarchy)
    finder, queue, rng = Pathfinder(asked.grid), PathQueue(queued.grid), np.random.default_rng(seed)
    for _ in range(3):
        for _ in range(rng.choice([3, 30, 120])):
            for case in cases:
                case.edit()
            finder.find((0, 0), (0, 0), blocked=[(0, 0)] * (seed % 2))
            queue.update(expansions=int(rng.choice([1, 3000])))
            saved.grid = reloaded(saved.grid) if rng.random() < 0.03 else saved.grid
        cells, *_ = [case.cells(90) for case in cases]  # So that their edits stay in step
        starts, goals, blocked = cells[:30], cells[30:60], cells[60:]
        maps = [case.grid for case in cases] + [reloaded(asked.grid)]
        assert_same_searches(maps, starts, goals, blocked=blocked)
        oracle = quiet.oracle()
        for path, start, goal in zip(assert_same_searches(maps, starts, goals), starts, goals, strict=True):
            oracle.check(path, start, goal)


@pytest.mark.parametrize("seed", range(12))
def test_graphs_that_were_queried_saved_or_left_alone(seed, hierarchy):
    rng, nodes = np.random.default_rng(seed), np.arange(900).reshape(30, 30)
    edges = np.column_stack([np.append(nodes[:, :-1], nodes[:-1]), np.append(nodes[:, 1:], nodes[1:])])
    edges = np.vstack([edges, edges[:, ::-1]]) if (directed := seed % 2 == 1) else edges
    costs = rng.choice([1, 1, 2, math.inf], len(edges))
    graphs = [Graph(edges, costs, directed=directed) for _ in range(2)]
    for graph in graphs:
        graph.prepare(hierarchy=hierarchy)
    finder = Pathfinder(graphs[1])
    for index in rng.integers(len(edges), size=150):
        costs[index] = rng.choice([1, 1, 2, 0.5, math.inf, math.pi if seed % 3 == 0 else 3])
        for graph in graphs:
            graph.set_edge(*edges[index].tolist(), costs[index])
        finder.find(0, 899)
    starts, goals = rng.integers(900, size=(2, 40)).tolist()
    batch = assert_same_searches([*graphs, reloaded(graphs[1])], starts, goals)
    oracle = graph_oracle(900, edges, costs, directed=directed)
    assert batch.costs == pytest.approx([oracle.cost(*ends) for ends in zip(starts, goals, strict=True)])


@pytest.mark.parametrize("hierarchy", [False, True])
def test_four_hundred_edits_of_a_game_map(data_dir, hierarchy):
    is_open, rng = np.isfinite(load_map(next(data_dir.rglob("den520d.map"))).costs), np.random.default_rng(0)
    costs, cells = terrain(rng, "patches", *is_open.shape) * is_open, np.argwhere(is_open)[:, ::-1]
    grids = quiet, asked = Grid(costs), Grid(costs)
    quiet.prepare(hierarchy=hierarchy), asked.prepare(hierarchy=hierarchy)
    finder = Pathfinder(asked)
    for cell in (rng.choice(cells, 400) + rng.integers(-2, 3, (400, 2))).clip(0, 255).tolist():
        cost = rng.choice([0, 1, 2, 5])
        quiet.set_cost(cell, cost), asked.set_cost(cell, cost)
        finder.find(*rng.choice(cells, 2))
    assert_same_searches([*grids, reloaded(asked)], *rng.choice(cells, (2, 300)))


def country():
    return Grid(terrain(np.random.default_rng(0), "patches", 96, 96) * rooms(96, 12))


TRIPS = np.random.default_rng(0).integers(94, size=(2, 60, 2))


def work(grid):
    return sum(path.stats.expanded for path in Pathfinder(grid).find_many(*TRIPS))


@pytest.mark.parametrize("hierarchy", [False, True])
def test_a_grid_for_big_units_is_prepared_as_its_source_is(hierarchy):
    costs = terrain(np.random.default_rng(0), "patches", 96, 96)
    early, late, own = Grid(costs), Grid(costs), Grid(costs).for_size(2)
    plain = work(early.for_size(2))
    for grid in (early, late, own):
        grid.prepare(hierarchy=hierarchy)
    assert work(early.for_size(2)) == work(late.for_size(2)) == work(own) < plain / 2
    for grid in (early, late):
        grid.set_region((20, 20), np.ones((9, 9)))
    assert_same_searches([early.for_size(2), late.for_size(2), reloaded(late.for_size(2))], *TRIPS)


def test_a_new_level_pasted_over_the_old_gets_a_new_hierarchy():
    grid, level = country(), terrain(np.random.default_rng(1), "patches", 96, 96) * np.roll(rooms(96, 12), 5, (0, 1))
    grid.prepare(hierarchy=True)
    grid.set_region((0, 0), level)
    (fresh := Grid(level)).prepare(hierarchy=True)
    assert_same_searches([grid, fresh, reloaded(grid)], *TRIPS)


def test_a_door_that_opens_and_shuts_all_day_adds_nothing_to_a_save():
    (grid := country()).prepare(hierarchy=True)
    sizes = []
    for _ in range(2):
        for turn in range(2000):
            grid.set_cost((12, 3), turn % 2)
        sizes.append(len(pickle.dumps(grid)))
    assert sizes[0] == sizes[1]


@pytest.mark.parametrize(
    "damage",
    [
        {"tail": pack(np.array([10**6]), "<i4")},
        {"cost": pack(np.array([np.nan]), "<f8")},
        {"kinds": pack(np.array([2]), "u1")},
    ],
)
def test_saved_edits_that_do_not_fit_their_map_are_refused(damage):
    (grid := country()).prepare(hierarchy=True)
    grid.set_cost((12, 3), 1)
    restore, (record,), _ = grid.__reduce__()
    record["envelope"]["lowerings"] |= damage
    with pytest.raises(ValueError, match="damaged"):
        restore(record)


def test_a_save_that_has_lost_some_edits_still_gives_the_cheapest_paths():
    (grid := country()).prepare(hierarchy=True)
    grid.set_cost((12, 3), 1)
    few = copy.deepcopy(space_of(grid).record()["envelope"]["lowerings"])
    grid.set_cost([(24, y) for y in range(40)], 1)
    restore, (record,), _ = grid.__reduce__()
    record["envelope"]["lowerings"] = few
    assert Pathfinder(restore(record)).find_many(*TRIPS).costs == pytest.approx(
        Pathfinder(grid).find_many(*TRIPS).costs
    )


@pytest.mark.parametrize("is_prepared", [False, True])
def test_a_mesh_whose_obstacles_are_in_rows_gives_the_same_paths_once_saved(is_prepared):
    rng, mesh = np.random.default_rng(0), NavMesh([(0, 0), (60, 0), (60, 60), (0, 60)])
    squares = [[(x, y), (x + 2, y), (x + 2, y + 2), (x, y + 2)] for x in range(4, 56, 4) for y in range(4, 56, 4)]
    mesh.add_obstacle(squares[::2])
    big = mesh.for_radius(0.25)
    mesh.prepare() if is_prepared else None
    ids = [mesh.add_obstacle(squares[index]) for index in rng.permutation(np.arange(1, len(squares), 2))[:40]]
    mesh.remove_obstacle(ids[3]), mesh.remove_obstacle(ids[20])
    ends = rng.integers(15, size=(2, 300, 2)) * 4 + rng.choice([(1, 3), (3, 1)], (2, 300))
    for one, other in zip((mesh, big), reloaded((mesh, big)), strict=True):
        paths = [[path.points.tolist() for path in Pathfinder(each).find_many(*ends)] for each in (one, other)]
        assert paths[0] == paths[1]
