import copy
import pickle
import pickletools
import zlib
from pathlib import Path

import numpy as np
import pytest

from engine.pathing import Crowd, Grid, HexGrid

from ..worlds import reloaded
from .scenes import KINDS, marching, melee, rubble, scatter, sketch, swamp
from .trials import two_nooks
from .validator import Checked

SAMPLE = Path(__file__).parents[1] / "release" / "samples" / "crowd-v1.pickle"


def assert_same_future(crowd, twin, ticks):
    assert np.array_equal(crowd.run(ticks), twin.run(ticks))
    assert np.array_equal(crowd.positions(0.5), twin.positions(0.5))
    assert all(np.array_equal(crowd.path(unit), twin.path(unit)) for unit in crowd.ids)


@pytest.mark.parametrize("duplicate", [reloaded, copy.copy, copy.deepcopy])
@pytest.mark.parametrize("kind", ["never", "odd-q", "wrapped", "linked", "sized"])
def test_a_duplicate_carries_on_as_the_original_does(kind, duplicate):
    crowd = melee(KINDS[kind](swamp(20)), 80, speed=np.linspace(0.4, 1, 80))
    crowd.grid.prepare()
    crowd.run(9)
    twin = duplicate(crowd)
    twin.free_at = dict(crowd.free_at)
    assert (twin.grid is crowd.grid) == (duplicate is copy.copy)
    assert_same_future(crowd, twin, 40)


@pytest.mark.parametrize("costs", [swamp(120), rubble(120, 0.02)], ids=["weighted", "even"])
@pytest.mark.parametrize("goals", [1, 3, 150], ids=["flood", "floods", "searches"])
def test_a_crowd_saved_in_the_middle_of_planning_carries_on(goals, costs):
    grid = Grid(costs)
    crowd = marching(grid, scatter(grid, 150), np.resize(scatter(grid, goals, seed=1), (150, 2)), budget=3000)
    twin = reloaded(crowd)
    for turn in range(30):
        for each in (crowd, twin):
            _meddle(each, np.random.default_rng(turn))
        twin = reloaded(twin)
        assert_same_future(crowd, twin, 2)


def test_a_crowd_that_is_an_attribute_of_its_grid_is_saved_with_it():
    grid = sketch(".....")
    grid.crowd = Crowd(grid)
    grid.crowd.move_to(grid.crowd.add((0, 0)), (4, 0))
    twin = reloaded(grid).crowd
    twin.step()
    assert twin.cells.tolist() == [[1, 0]]


def test_the_record_is_small_and_names_only_public_classes():
    grid = Grid(np.ones((300, 300)))
    crowd = Crowd(grid)
    crowd.move_to(crowd.add(scatter(grid, 100)), scatter(grid, 100, seed=1))
    crowd.step()
    data = pickle.dumps(crowd, 2)
    assert {name for op, name, _ in pickletools.genops(data) if op.name == "GLOBAL"} <= {
        "engine.pathing Crowd",
        "engine.pathing Grid",
        "_codecs encode",
        "__builtin__ getattr",
    }
    assert len(pickle.dumps(crowd)) - len(pickle.dumps(grid)) < 100 * 150


def test_a_version_1_save_still_loads_and_finishes():
    crowd = pickle.loads(SAMPLE.read_bytes())
    assert (crowd.ids.tolist(), crowd.cells.tolist()) == ([1, 2], [[2, 0], [3, 0]])
    for _ in range(40):
        crowd.step()
    assert crowd.cells.tolist() == [[4, 0], [0, 0]]


def test_a_version_2_save_opens_with_its_orders():
    crowd = pickle.loads(SAMPLE.with_name("crowd-v2.pickle").read_bytes())
    assert crowd.__getstate__()["budget"] == 20
    for _ in range(200):
        crowd.step()
    guard, worker, escort = crowd.cells
    assert guard.tolist() == [5, 1] and abs(worker - (10, 1)).max() == abs(escort - worker).max() == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 8}, "format 8"),
        ({"grid": Grid([[1]])}, "damaged"),
        ({"order": zlib.compress(bytes(8))}, "damaged"),
        ({"routes": zlib.compress(b"")}, "damaged"),
        ({"clock": {"job": 1, "hub": 99}}, "damaged"),
        ({"clock": {"client": 2}}, "damaged"),
        ({"clock": {"used": 1 << 40}}, "damaged"),
        ({"budget": 0}, "budget"),
    ],
)
def test_a_newer_or_damaged_record_is_refused(change, message):
    crowd = marching(sketch("...../....."), [(0, 0), (4, 1)], [(4, 0), (0, 1)])
    crowd.step()
    with pytest.raises(ValueError, match=message):
        Crowd.__new__(Crowd).__setstate__({**crowd.__getstate__(), **change})


def _meddle(crowd, rng):
    """One random call, which is the same for equal crowds and generators."""
    grid = crowd.grid
    a, b = (tuple(rng.integers((grid.width, grid.height)).tolist()) for _ in range(2))
    some = crowd.ids[rng.random(len(crowd)) < 0.3]
    action = rng.integers(14)
    if action < 3 and np.isfinite(grid.costs[a[::-1]]) and list(a) not in crowd.cells.tolist():
        crowd.add(a, rng.choice([1e-9, 0.3, 1, 1, 1e9]))
    elif action == 3:
        crowd.move_to(some, a)
    elif action == 4:
        crowd.move_to(some, rng.integers((grid.width, grid.height), size=(len(some), 2)))
    elif action == 5:
        crowd.remove(some[:1])
    elif action in (6, 7):
        grid.set_cost(a, rng.choice([0, 0, 1e-4, 1, 1, 1, 1, 3, 1e7]))
    elif action == 8 and a != b:
        grid.add_link(a, b, rng.choice([0, 2]), two_way=rng.random() < 0.5)
    elif action in (9, 10):
        (crowd.hold, crowd.stop)[action - 9](some[:3])
    elif action == 11:
        crowd.move_to(some, a, within=rng.integers(1, 4))
    elif action == 12:
        crowd.follow(some[1:], some[:1], within=rng.integers(3))
    elif grid.links:
        grid.remove_link(*grid.links[0][:2])


@pytest.mark.parametrize("seed", range(40))
def test_random_calls_break_no_rule_and_saving_between_them_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    costs = rubble(14, 0.1, seed)[: rng.choice([1, 2, 5, 14]), : rng.choice([1, 2, 3, 9, 14])]
    options = {"diagonal": rng.choice(["never", "no_cut", "cut", "always"]), "wrap": (None, "x", "xy")[seed % 3]}
    crowd = Checked(
        Grid(costs, **options) if seed % 4 else HexGrid(costs), seed=seed, budget=(None, 3, 60, 400, None)[seed % 5]
    )
    twin = reloaded(crowd)
    for turn in range(120):
        for each in (crowd, twin):
            calls = np.random.default_rng([seed, turn])
            for _ in range(3):
                _meddle(each, calls)
        twin = reloaded(twin)
        assert_same_future(crowd, twin, 1)
        assert all(crowd.grid.is_clear([cell, *crowd.path(unit)]) for unit, cell in _walkers(crowd))


def _walkers(crowd):
    return zip(crowd.ids[~crowd.stuck], crowd.cells[~crowd.stuck], strict=True)


def test_a_version_5_crowd_opens_with_its_queue_at_a_lane():
    crowd = pickle.loads(SAMPLE.with_name("crowd-v5.pickle").read_bytes())
    for _ in range(40):
        crowd.step()
    assert crowd.arrived.all() and crowd.cells.tolist() == [[29, 0], [29, 1], [2, 0], [2, 1]]


def test_a_crowd_saved_while_it_queues_carries_on():
    scene = two_nooks()
    grid = Grid(scene.costs)
    grid.add_link(*scene.links[0], 1, two_way=True)
    crowd = marching(grid, scene.starts, scene.goals)
    for _ in range(10):
        assert_same_future(crowd, reloaded(crowd), 12)


def test_a_version_6_crowd_opens_with_its_worlds():
    crowd = pickle.loads(SAMPLE.with_name("crowd-v6.pickle").read_bytes())
    walker, boat, escort = crowd.ids
    assert [4, 0] in crowd.path(walker).tolist() and [4, 4] in crowd.path(boat).tolist()
    for _ in range(40):
        crowd.step()
    assert crowd.arrived.all() and crowd.cells[:2].tolist() == [[8, 3], [4, 4]]
    assert abs(crowd.cells[escort] - (4, 4)).max() == 1
