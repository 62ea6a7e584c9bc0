"""What a hierarchy costs, counted in work and bytes, and how it travels."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from engine.pathing import Graph, Grid, HexGrid, Pathfinder, PathQueue
from engine.pathing._maps.base import space_of
from engine.pathing._search.hierarchy import weights

from ..memory import traced
from ..release.test_concurrency import is_interrupted, needs_signals
from ..worlds import random_case, reloaded, rooms, same, terrain

TRIPS = np.random.default_rng(0).integers(160, size=(2, 60, 2))


def country(kind=Grid):
    return kind(terrain(np.random.default_rng(0), "patches", 160, 160) * rooms(160, 20))


def work(grid):
    """Nodes expanded and weights read, over some trips."""
    return np.sum([path.stats[:2] for path in Pathfinder(grid).find_many(*TRIPS)], axis=0)


def has_tree(grid):
    return space_of(grid).tables.fresh().hierarchy is not None


@pytest.mark.parametrize("kind", [Grid, HexGrid])
def test_long_queries_take_a_fraction_of_the_work_and_short_ones_no_more(kind):
    grid = country(kind)
    before, short = work(grid)[0], Pathfinder(grid).find((19, 10), (22, 10))
    grid.prepare(hierarchy=True)
    assert work(grid)[0] < before / 10
    assert Pathfinder(grid).find((19, 10), (22, 10)).stats == short.stats


def test_a_map_that_jumps_well_goes_on_jumping():
    grid, other = Grid(np.ones((160, 160))), Grid(np.ones((160, 160)))
    grid.prepare(hierarchy=True)
    other.prepare()
    assert work(grid).tolist() == work(other).tolist()


def test_the_queue_is_charged_for_the_tree():
    grid = country()
    grid.prepare(hierarchy=True)
    queue = PathQueue(grid)
    for _ in range(100):
        queue.request((1, 1), (158, 158))
    assert 1 <= len(queue.update(expansions=5000)) <= 30


def test_an_edit_refills_few_branches(monkeypatch):
    grid, filled, fill = country(), [], weights.fill
    grid.prepare(hierarchy=True)
    monkeypatch.setattr(weights, "fill", lambda *arguments: filled.append(len(arguments[4])) or fill(*arguments))
    for edit in (
        lambda: grid.set_cost((45, 45), 9),
        lambda: grid.set_cost((40, 45), 1),
        lambda: grid.add_link((1, 1), (150, 150), 3),
    ):
        edit()
        assert has_tree(grid)
    assert len(filled) == 3 and max(filled) < len(space_of(grid).tables.fresh().hierarchy.tree.branches) / 10


def test_a_map_that_is_dug_at_stays_about_as_quick_as_a_new_one():
    grid, rng = country(), np.random.default_rng(1)
    grid.prepare(hierarchy=True)
    for x, y in rng.permutation(np.argwhere(np.isinf(grid.costs)))[:1200].tolist():
        grid.set_cost((y, x), 1)
        grid.connected((1, 1), (2, 2))
    edited = work(grid)
    grid.prepare(hierarchy=True)
    assert (edited < 2 * work(grid)).all()


def test_tables_that_would_be_too_big_are_refused_before_they_are_allocated():
    grid = Grid(terrain(np.random.default_rng(0), "patches", 200, 200))
    before = Pathfinder(grid).find((0, 0), (199, 199))
    with pytest.raises(ValueError, match=r"would take [\d,]+ bytes, but max_bytes is 1,000,000") as refusal:
        grid.prepare(hierarchy=True, max_bytes=10**6)
    size = int(str(refusal.value).split()[4].replace(",", ""))
    assert Pathfinder(grid).find((0, 0), (199, 199)).stats == before.stats and not has_tree(reloaded(grid))
    country().prepare(hierarchy=True)  # So that the compiler's memory is not counted.
    with traced() as memory:
        with pytest.raises(ValueError, match="would take"):
            grid.prepare(hierarchy=True, max_bytes=size - 1)
        refused = memory.peak()
        grid.prepare(hierarchy=True, max_bytes=size)
        held = memory.in_use()
    assert refused < size / 3 and held == pytest.approx(size, rel=0.02)


def test_a_hierarchy_that_edits_make_too_big_is_dropped():
    grid = Grid(rooms(100, 10) * 2 + np.eye(100))
    grid.prepare(hierarchy=True, max_bytes=3 * 10**6)
    grid.set_region((0, 0), np.ones((100, 100)))
    with pytest.warns(RuntimeWarning, match="does without its hierarchy: the tables would take"):
        assert Pathfinder(grid).find((0, 0), (99, 0)).cost == 99 and not has_tree(grid)


@pytest.mark.parametrize("is_restored", [False, True])
def test_any_other_error_in_a_repair_is_raised_and_the_hierarchy_is_kept(is_restored, monkeypatch):
    def fail(*_):
        raise ValueError("a fault")

    (grid := country()).prepare(hierarchy=True)
    grid.set_cost((5, 5), 7)
    grid = reloaded(grid) if is_restored else grid
    with monkeypatch.context() as patch, pytest.raises(ValueError, match="a fault"):
        patch.setattr("engine.pathing._search.hierarchy.weights.fill", fail)
        Pathfinder(grid).find((1, 1), (50, 50))
    assert has_tree(grid)


def test_a_big_map_that_is_far_too_open_is_refused_from_samples(monkeypatch):
    monkeypatch.setattr("engine.pathing._search.hierarchy.forecast._BLOCK", 2500)
    with pytest.raises(ValueError, match="well over max_bytes"):
        Grid(np.ones((150, 150))).prepare(hierarchy=True, max_bytes=3 * 10**6)
    half_open = rooms(150, 10)
    half_open[:75] = 1
    for costs in (np.ones((150, 150)), rooms(150, 10), half_open):
        with monkeypatch.context() as patch, pytest.raises(ValueError, match="would take") as refusal:
            patch.setattr("engine.pathing._search.preparation.is_far_too_big", lambda *_: False)
            Grid(costs).prepare(hierarchy=True, max_bytes=9)
        Grid(costs).prepare(hierarchy=True, max_bytes=int(str(refusal.value).split()[4].replace(",", "")))


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"hierarchy": "yes"}, TypeError),
        ({"max_bytes": 1.5}, TypeError),
        ({"max_bytes": -1}, ValueError),
        ({"max_bytes": 9}, ValueError),
    ],
)
def test_bad_options_are_named(options, error):
    with pytest.raises(error, match=next(iter(options))):
        Grid([[1]]).prepare(**options)


@pytest.mark.parametrize("make", [country, lambda: country(HexGrid), lambda: country().for_size(1)])
def test_a_saved_game_remembers_the_hierarchy_and_not_its_tables(make):
    grid = make()
    grid.prepare(hierarchy=True)
    assert len(pickle.dumps(grid)) < 20_000
    restored = reloaded(reloaded(grid))
    assert has_tree(restored) and all(
        map(same, Pathfinder(restored).find_many(*TRIPS), Pathfinder(grid).find_many(*TRIPS))
    )


def test_a_saved_graph_remembers_too():
    graph = Graph([(node, node + 1) for node in range(500)], 1)
    graph.prepare(hierarchy=True)
    assert has_tree(reloaded(graph)) and Pathfinder(reloaded(graph)).find(0, 500).stats.expanded < 400


@pytest.mark.parametrize("seed", range(8))
def test_workers_and_threads_give_the_same_paths_after_edits(seed, either_way):
    case = random_case(seed, side=40)
    case.grid.prepare(hierarchy=True)
    finder, starts, goals = Pathfinder(case.grid), case.cells(80), case.cells(80)
    with ThreadPoolExecutor(2) as pool:
        for _ in range(3):
            local = [finder.find(start, goal) for start, goal in zip(starts, goals, strict=True)]
            assert all(map(same, finder.find_many(starts, goals, executor=pool), local))
            assert all(map(same, finder.find_many(starts, goals, threads=3), local))
            for _ in range(15):
                case.edit()
                finder.find(starts[0], goals[0])


@needs_signals
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # It may land in a finaliser.
def test_ctrl_c_during_a_repair_spoils_nothing(always_the_tree):
    case = random_case(0, side=24, kind="patches")
    grid, rng, landed = case.grid, case.rng, 0

    def play():
        grid.set_cost(case.cell(), rng.choice([0, 1, 2]))
        grid.prepare(hierarchy=True) if rng.random() < 0.1 else Pathfinder(grid).find(*case.cells(2))

    grid.prepare(hierarchy=True)
    for _ in range(40):  # So that no interrupt lands in the compiler.
        play()
    for _ in range(60):
        landed += is_interrupted(rng.uniform(1e-5, 3e-3), lambda: [play() for _ in range(200)])
        case.costs, (start, goal) = np.array(grid.costs), case.cells(2)
        case.oracle().check(Pathfinder(grid).find(start, goal), start, goal)
    assert landed >= 50 and has_tree(grid)


def test_an_edge_that_is_given_back_an_irregular_cost_is_weighed_exactly(always_the_tree):
    """Two chains join the ends, and differ by far less than an integer weighting for costs of 1 can tell."""
    chains = [(node, node + 1) for node in (*range(20), *range(21, 39))] + [(0, 21), (39, 20)]
    for dearer in (10, 30):
        costs = np.ones(40)
        costs[[10, 30]] = np.pi
        costs[dearer] += 1e-6
        graph = Graph(chains, costs)
        tails, heads = np.array(chains)[[10, 30]].T
        graph.set_edge(tails, heads, 5000)
        graph.prepare(hierarchy=True)
        graph.set_edge(tails, heads, None)
        assert Pathfinder(graph).find(0, 20).cost == pytest.approx(19 + np.pi, abs=1e-9)
