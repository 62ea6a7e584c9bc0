"""What voxel worlds take, refuse and keep."""

import concurrent.futures
import copy
import gc
import math
import pickle
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest

from engine.pathing import FlowField, Pathfinder, PathQueue, Status, VoxelGrid
from tests.voxels.scenes import meadow

from ..memory import traced

SAMPLES = Path(__file__).parents[1] / "release/samples"


def shell(corner, side):
    """The cells of a hollow cube."""
    cells = np.argwhere(np.pad(np.zeros([side - 2] * 3), 1, constant_values=1))
    return cells + corner


MISUSES = [
    (ValueError, "3-D array", lambda world: VoxelGrid(np.ones((4, 4)))),
    (ValueError, "at least one voxel", lambda world: VoxelGrid(np.ones((0, 4, 4)))),
    (TypeError, "3-D array", lambda world: VoxelGrid("cave.vox")),
    (ValueError, r"256 at index \[0, 0, 1\]", lambda world: VoxelGrid([[[0, 256]]])),
    (ValueError, "has -1", lambda world: world.set_region((0, 0, 0), [[[1, -1]]])),
    (ValueError, "has nan", lambda world: world.set_region((0, 0, 0), [[[1, math.nan]]])),
    (ValueError, "has 0.5", lambda world: world.set_block((0, 0, 0), 0.5)),
    (ValueError, "has 300", lambda world: world.set_block([(0, 0, 0), (1, 0, 0)], [0, 300])),
    (ValueError, "one for each of the 2", lambda world: world.set_block([(0, 0, 0), (1, 0, 0)], [0, 0, 0])),
    (TypeError, "integers", lambda world: world.set_block((0, 0, 0), "stone")),
    (ValueError, r"\(x, y, z\)", lambda world: world.set_block((0, 0), 1)),
    (TypeError, "three integers", lambda world: world.blocks_at((0.5, 0, 0))),
    (ValueError, "±1,000,000", lambda world: world.set_block([(0, 0, 0), (0, 0, -1_000_001)], 0)),
    (ValueError, "±1,000,000", lambda world: world.set_block(np.array([[2**63, 0, 0]], np.uint64), 0)),
    (ValueError, "±1,000,000", lambda world: world.set_region((999_999, 0, 0), np.ones((1, 1, 3)))),
    (ValueError, "±1,000,000", lambda world: Pathfinder(world).find((0, 0, 5), (10**30, 0, 0))),
    (ValueError, "16,384", lambda world: VoxelGrid.empty((10**9, 1, 1))),
    (ValueError, "at least 1", lambda world: world.unload((0, 0, 0), (4, 0, 4))),
    (ValueError, "the limit is", lambda world: VoxelGrid(np.broadcast_to(np.uint8(0), [10**4] * 3))),
    (ValueError, "too big", lambda world: VoxelGrid.empty([16_000] * 3).unload((0, 0, 0), [8000] * 3)),
    (ValueError, "both ends", lambda world: world.add_link([(0, 0, 5), (1, 1, 5)], (1, 1, 5), 1)),
    (ValueError, "a link's cost", lambda world: world.add_link((0, 0, 5), (1, 1, 5), -1)),
    (ValueError, "no link", lambda world: world.remove_link((0, 0, 5), (1, 1, 5))),
    (ValueError, "height", lambda world: world.for_walkers(height=0)),
    (ValueError, "climb", lambda world: world.for_walkers(climb=-1)),
    (ValueError, "radius", lambda world: world.for_walkers(radius=33)),
    (ValueError, "from 1 to 255", lambda world: world.for_walkers(costs={0: 1})),
    (TypeError, "mapping", lambda world: world.for_walkers(costs=[1, 2])),
    (ValueError, "diagonal", lambda world: world.for_walkers(diagonal="yes")),
    (TypeError, "read-only", lambda world: world.for_walkers().set_block((0, 0, 0), 0)),
    (TypeError, "for_walkers", lambda world: world.prepare(hierarchy=True)),
    (TypeError, "voxels", lambda world: Pathfinder(world).trace((0, 0, 5), (1, 1, 5))),
    (TypeError, "grids only", lambda world: Pathfinder(world).handle()),
    (
        ValueError,
        "map's shape",
        lambda world: Pathfinder(world).find((0, 0, 5), (1, 1, 5), blocked=np.ones((2, 2, 2), bool)),
    ),
    (
        ValueError,
        "extra cost",
        lambda world: Pathfinder(world).find((0, 0, 5), (1, 1, 5), extra=np.full((8, 6, 6), -1)),
    ),
    (ValueError, "finite", lambda world: world.to_cells((0, math.nan, 0))),
    (ValueError, "costs_at", lambda world: FlowField(VoxelGrid.empty([999] * 3), (0, 0, 0), max_cost=3).costs),
]


@pytest.mark.parametrize(("error", "message", "call"), MISUSES)
def test_misuse_names_its_cause_and_changes_nothing(error, message, call):
    before = pickle.dumps(world := meadow(6))
    with pytest.raises(error, match=message):
        call(world)
    assert pickle.dumps(world) == before


def test_space_that_was_never_given_is_closed_and_streaming_moves_the_box():
    world = VoxelGrid(np.zeros((2, 3, 4), bool), origin=(-2, -1, 0))
    assert (world.origin, world.size, world.blocks_at((2, 0, 0))) == ((-2, -1, 0), (4, 3, 2), -1)
    assert Pathfinder(world).find((0, 0, 0), (2, 0, 0)).status is Status.GOAL_BLOCKED
    world.set_region((2, -1, 0), np.zeros((2, 3, 4)))
    assert Pathfinder(world).find((-2, 0, 0), (5, 0, 0)).cost == 7
    world.unload((-1000, -1000, -1000), (1002, 2000, 2000))
    assert (world.origin, world.size, world.version) == ((2, -1, 0), (4, 3, 2), 2)


def test_unloading_a_whole_sky_closes_it():
    world = VoxelGrid.empty((3000, 3000, 3000))
    world.set_block((5, 5, 5), 1)
    finder, walkers = Pathfinder(world), world.for_walkers()
    assert finder.find((0, 0, 0), (99, 0, 0)) and walkers.is_open((5, 5, 6))
    world.unload((0, 0, 0), (3000, 3000, 3000))
    assert (world.size, world.nearest_open((1, 1, 1)), walkers.nearest_open((1, 1, 1))) == ((0, 0, 0), None, None)
    assert finder.find((0, 0, 0), (99, 0, 0)).status is Status.START_BLOCKED


@pytest.mark.parametrize("walks", [False, True])
def test_map_shaped_arrays_begin_at_the_origin(walks):
    world = VoxelGrid(np.repeat([1, 0, 0], 15).reshape(3, 3, 5), origin=(-7, 20, -1))
    world, wall = world.for_walkers() if walks else world, np.zeros((3, 3, 5), bool)
    wall[:, :2, 2] = True
    ends, finder = ((-7, 20, 0), (-3, 20, 0)), Pathfinder(world)
    for options in ({"blocked": wall}, {"extra": wall * 50}, {"extra": np.where(wall, math.inf, 0)}, {"stop_at": wall}):
        assert (-5, 22, 0) in finder.find(*ends, **options)
    assert finder.find_nearest(ends[0], wall)[-1] == (-5, 20, 0)
    field = FlowField(world, [ends[0], ends[1]], values=np.broadcast_to(np.arange(5) * 9.0, (3, 3, 5)))
    assert field.costs[1, 0].tolist() == [0, 1, 2, 3, 4] == pickle.loads(pickle.dumps(field)).costs[1, 0].tolist()


def test_a_huge_empty_world_takes_little_memory_and_is_crossed_exactly():
    Pathfinder(VoxelGrid.empty((99, 99, 99))).find((0, 0, 0), (50, 60, 70))
    with traced() as memory:
        world = VoxelGrid.empty((4001, 4001, 4001))
        world.set_block(shell((2000, 2000, 2000), 9), 1)
        path = Pathfinder(world).find((0, 0, 0), (4000, 3000, 1000))
        peak = memory.peak()
    assert path.cost == pytest.approx(1000 * 3**0.5 + 2000 * 2**0.5 + 1000) and peak < 40e6


def test_a_goal_that_is_sealed_off_takes_no_search_until_it_is_opened():
    world = VoxelGrid.empty((500, 400, 400))
    world.set_block(shell((100, 100, 100), 90), 7)
    finder, queue, ends = Pathfinder(world), PathQueue(world), ((3, 3, 3), (150, 150, 150))
    for pair in (ends, ends[::-1]):
        assert (finder.find(*pair).status, finder.find(*pair).stats.expanded) == (Status.NO_PATH, 0)
    assert finder.find(*ends, partial=True)[-1] in [(190, 150, 150), (150, 190, 150), (150, 150, 190)]
    world.set_block((100, 100, 101), 0)  # On an edge, so that it touches the inside only by a corner
    assert not world.connected(*ends)
    world.set_block((100, 101, 101), 0)
    assert finder.find(*ends) and world.connected(*ends)
    world.set_block((100, 101, 101), 1)
    ticket = queue.request(*ends)
    for _ in range(20):
        queue.update(expansions=5000)
    assert ticket.path.status is Status.NO_PATH
    world.add_link(ends[1], (0, 0, 0), 5)
    assert world.connected([ends[0], ends[1]], [ends[1], ends[0]]).tolist() == [False, True]


def test_a_pocket_that_blocked_cells_shut_is_found_from_inside():
    world = VoxelGrid.empty((500, 400, 400))
    world.set_block(shell((100, 100, 100), 20), 1)
    world.set_block((100, 110, 110), 0)
    path = Pathfinder(world).find((3, 3, 3), (105, 110, 110), blocked=(100, 110, 110), partial=True)
    assert (path.status, path[-1]) == (Status.PARTIAL, (99, 110, 110)) and path.stats.expanded < 200_000


def test_a_long_flight_gives_the_same_path_however_it_is_sliced_and_outlives_edits():
    world, rng = VoxelGrid.empty((90, 90, 90)), np.random.default_rng(0)
    world.set_block(np.vstack([shell((30, 30, 30), 40), rng.integers(90, size=(9000, 3))]), 1)
    world.set_region((66, 48, 48), np.zeros((4, 4, 6)))
    ends, queue = (world.nearest_open((2, 50, 50)), world.nearest_open((35, 50, 50))), PathQueue(world)
    whole = Pathfinder(world).find(*ends)
    assert whole.stats.expanded > 20_000
    for budget in (300, 7777):
        ticket = queue.request(*ends)
        while not ticket.done:
            queue.update(expansions=budget)
        assert list(ticket.path) == list(whole)
    for allow_stale in (False, True):
        ticket = queue.request(*ends, allow_stale=allow_stale)
        for _ in range(3000):
            if queue.update(expansions=2000):
                break
            world.set_block(rng.integers(4, 28, 3) + np.array([0, 34, 34]), int(rng.integers(2)))
        assert world.is_clear(ticket.path) and ticket.path.cost == pytest.approx(Pathfinder(world).find(*ends).cost)


@pytest.mark.slow
def test_memory_stays_flat_while_a_world_streams():
    world, column = meadow(16), np.repeat([1, 0], 8)[:, None, None] * np.ones((16, 16), int)
    column[8, 3:9, 5] = 2
    walker, flier, sizes = Pathfinder(world.for_walkers()), Pathfinder(world), []
    with traced() as memory:
        for index in range(1, 3001):
            world.set_region((16 * index, 0, -4), column)
            world.unload((16 * index - 64, 0, -4), (16, 16, 16))
            for finder in (walker, flier):
                assert finder.find((16 * index - 16, 0, 4), (16 * index + 15, 15, 4)) and finder.grid.connected(
                    (16 * index, 0, 4), (16 * index - 1, 0, 4)
                )
            if index % 500 == 0:
                gc.collect()
                sizes.append(memory.in_use())
    assert sizes[5] < 1.05 * sizes[3]  # By then the logs of edits are full.


def test_equal_walkers_are_one_map_which_is_freed_with_its_last_user():
    world = meadow(4)
    walkers = world.for_walkers(costs={2: 3})
    assert world.for_walkers(height=2.0, costs={2: 3.0}) is walkers is copy.copy(walkers) is not world.for_walkers()
    gone = weakref.ref(walkers._search_space.tables)
    del walkers
    assert gone() is None


def test_positions_are_centres_for_fliers_and_feet_for_walkers():
    walkers = (world := meadow(4)).for_walkers()
    assert world.to_world((1, 2, 4)).tolist() == [1.5, 2.5, 4.5] and walkers.to_world([(1, 2, 4)]).tolist() == [
        [1.5, 2.5, 4]
    ]
    assert world.to_cells([(-0.1, 2.9, 4.0)]).tolist() == [[-1, 2, 4]]
    assert walkers.to_cells([(1.2, 2.9, z) for z in (3.99, 4, 5.2, 30)])[:, 2].tolist() == [4, 4, 4, 30]
    assert world.to_cells((-5, 1e300, 2), clip=True).tolist() == [0, 3, 2]


@pytest.mark.parametrize("walks", [False, True])
def test_an_executor_gives_the_same_paths_and_prices(walks):
    world = meadow(20)
    world.set_block([(x, 9, 4) for x in range(18)], 1)
    world.add_link((0, 0, 4), (19, 19, 4), 3, two_way=True)
    finder, rng = Pathfinder(world.for_walkers() if walks else world), np.random.default_rng(0)
    starts, goals = (np.column_stack([rng.integers(20, size=(150, 2)), np.full(150, 4)]) for _ in range(2))
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        remote = pickle.loads(pickle.dumps(finder.find_many(starts, goals, executor=pool)))
    for path, start, goal in zip(remote, starts, goals, strict=True):
        own = finder.find(start, goal)
        assert (list(path), path.costs.tolist(), path.links.tolist()) == (
            list(own),
            own.costs.tolist(),
            own.links.tolist(),
        )
    assert any(path.links.any() for path in remote)


def test_searches_on_other_threads_see_whole_edits():
    world, failures, is_over = meadow(30), [], threading.Event()
    column = np.repeat([1, 0], 4)[:, None, None] * np.ones((32, 32), int)

    def search(finder):
        while not is_over.is_set():
            if (cost := finder.find((0, 0, 4), (29, 0, 4)).cost) != 29:
                failures.append(cost)

    threads = [threading.Thread(target=search, args=[Pathfinder(each)]) for each in (world, world.for_walkers())]
    for thread in threads:
        thread.start()
    for index in range(60):
        world.set_region((32 * index, 30, 0), column)
        world.unload((32 * index - 320, 30, 0), (32, 32, 8))
    is_over.set()
    for thread in threads:
        thread.join()
    assert failures == []


def test_an_edit_that_is_interrupted_is_finished_by_the_next_query(monkeypatch):
    walkers = (world := meadow(9)).for_walkers()
    tables = type(walkers._search_space.tables)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tables, "_write_moves", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        world.set_region((4, 0, 4), np.ones((2, 8, 1)))
    assert (4, 8, 4) in Pathfinder(walkers).find((0, 0, 4), (8, 0, 4))


@pytest.mark.parametrize("damage", [{"sky": [0, 0, 0, 10**6, 1, 1]}, {"air": b"x\x9c\x03\x00\x00\x00\x00\x01"}])
def test_a_damaged_record_is_refused(damage):
    restore, (record,), _ = meadow(9).__reduce__()
    with pytest.raises(ValueError, match="damaged"):
        restore(record | damage)


def test_a_search_past_the_limit_is_refused_and_leaves_the_queue(monkeypatch):
    monkeypatch.setattr("engine.pathing._maps.voxels.tables.MAX_NODES", 1)
    world = VoxelGrid.empty((300, 300, 300))
    queue = PathQueue(world)
    hopeless = queue.request(
        (9, 9, 9), (200, 200, 200), extra=dict.fromkeys(map(tuple, shell((180, 180, 180), 41)), 900.0)
    )
    easy = queue.request((0, 0, 0), (1, 0, 0))
    with pytest.raises(ValueError, match="limit it with max_cost"):
        queue.update(expansions=10**9)
    assert hopeless.cancelled and queue.update(expansions=10**9) == [easy] and easy.path.cost == 1


def test_a_world_that_the_first_release_of_voxels_saved_opens():
    world, walkers, path, crowd = pickle.loads((SAMPLES / "voxels-v1.pickle").read_bytes())
    assert (world.origin, world.size) == ((-2, 0, 0), (6, 2, 5)) and world.links == (((3, 1, 1), (-2, 1, 1), 1),)
    assert world.blocks_at([(0, 0, 1), (0, 1, 1), (0, 0, 2), (9, 9, 9)]).tolist() == [2, 2, 0, -1]
    assert walkers is world.for_walkers(costs={2: 3})
    assert path.costs.tolist() == [0, 1, 4.5, 5.5, 6.5, 7.5]
    assert list(Pathfinder(walkers).find((-2, 0, 1), (3, 0, 1))) == list(path)
    for _ in range(12):
        crowd.step()
    assert crowd.cells.tolist() == [[3, 0, 1]]
