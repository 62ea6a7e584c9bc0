"""Meshes in batches, queues and saved games."""

import copy
import math
import multiprocessing
import pickle
import pickletools
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from engine.pathing import Grid, NavMesh, Pathfinder, PathQueue, Status

from ..worlds import reloaded
from .levels import Level, box


def same(one, other):
    return (one.status, one.cost, one.points.tolist()) == (other.status, other.cost, other.points.tolist())


def forest(count=400):
    """A mesh with so many obstacles that crossing it takes hundreds of expansions."""
    trees = [box(x, y, x + 2, y + 2) for x, y in np.random.default_rng(1).uniform(3, 95, (count, 2))]
    return NavMesh(box(0, 0, 100, 100), [*trees, box(50, -1, 51, 90)])


@pytest.mark.parametrize("options", [{}, {"max_cost": 5}, {"partial": True}, {"partial": True, "max_cost": 3}])
@pytest.mark.parametrize("seed", range(4))
def test_a_batch_gives_what_single_queries_do(seed, options):
    level = Level(seed, 24)
    finder, starts, goals = Pathfinder(level.mesh()), level.points(150), level.points(150)
    singles = [finder.find(*ends, **options) for ends in zip(starts, goals, strict=True)]
    with ThreadPoolExecutor(2) as pool:
        for way in ({"threads": 1}, {"threads": 3}, {"executor": pool}):
            batch = finder.find_many(starts, goals, **options, **way)
            assert len(batch) == 150 and all(map(same, batch, singles))
            assert batch.points.tolist() == [list(point) for path in singles for point in path]
    assert finder.find_many(starts, goals, paths=False, **options).costs.tolist() == [path.cost for path in singles]
    assert all(map(same, reloaded(batch), singles)) and len(finder.find_many([], [])) == 0


@pytest.mark.subprocess
def test_other_processes_see_each_edit():
    level = Level(5)
    finder, starts, goals = Pathfinder(level.mesh()), level.points(40), level.points(40)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for _ in range(3):
            assert all(map(same, finder.find_many(starts, goals, executor=pool), finder.find_many(starts, goals)))
            level.edit(finder.grid)


def test_queries_beside_an_editing_thread_see_whole_versions():
    mesh, stop = NavMesh(box(0, 0, 8, 9)), threading.Event()

    def edit():
        while not stop.is_set():
            mesh.remove_obstacle(mesh.add_obstacle([(3, -1), (4, 3), (5, -1)]))

    finder, seen = Pathfinder(mesh), set()
    with ThreadPoolExecutor(1) as pool:
        editing = pool.submit(edit)
        while mesh.version < 60 and not editing.done():
            seen.add(tuple(set(finder.find_many([(0, 0)] * 50, (8, 0), threads=2).costs.tolist())))
        stop.set()
        editing.result()
    assert seen == {(8,), (10,)}


@pytest.mark.parametrize("seed", range(16))
def test_a_queue_delivers_paths_for_the_mesh_as_it_then_is(seed):
    level = Level(seed, 24)
    queue = PathQueue(mesh := level.mesh())
    asked = {queue.request(*ends): ends for ends in zip(level.points(8), level.points(8), strict=True)}
    while len(queue):
        if level.rng.random() < 0.3:
            level.edit(mesh)
        for ticket in queue.update(expansions=3):
            level.oracle().check(ticket.path, *asked.pop(ticket))
    assert not asked


def test_a_long_search_is_spread_over_updates_and_an_urgent_one_goes_first():
    queue, whole = PathQueue(mesh := forest()), Pathfinder(mesh).find((0, 0), (100, 0))
    long, updates = queue.request((0, 0), (100, 0)), 1
    assert queue.update(expansions=20) == []
    urgent = queue.request_nearest((0, 0), [(9, 0), (1, 0)], priority=1)
    assert queue.update(expansions=20) == [urgent] and urgent.path.cost == 1
    while not long.done:
        queue.update(expansions=20)
        updates += 1
    assert same(long.path, whole) and updates >= whole.stats.expanded // 21 > 10


@pytest.mark.parametrize("allow_stale", [False, True])
def test_an_edit_in_every_frame_starves_no_request(allow_stale):
    queue = PathQueue(mesh := forest())
    ticket = queue.request((0, 0), (100, 0), allow_stale=allow_stale)
    for frame in range(60):
        mesh.add_obstacle(box(50, 89, 51, 90 + frame / 10))
        if queue.update(expansions=50):
            break
    assert mesh.line_of_sight(ticket.path.points[:-1], ticket.path.points[1:]).all()
    assert allow_stale or same(ticket.path, Pathfinder(mesh).find((0, 0), (100, 0)))


def test_a_long_stale_search_ends_though_each_edit_spoils_its_path(monkeypatch):
    monkeypatch.setattr("engine.pathing._queries.serving.FREE_REPLAY", 1)
    queue, frames = PathQueue(mesh := forest()), 0
    ticket = queue.request((0, 0), (100, 0), allow_stale=True)
    while not queue.update(expansions=400):
        mesh.add_obstacle(box(50, 89, 51, 90 + (frames := frames + 1) / 100))
    assert 8 <= frames < 100 and same(ticket.path, Pathfinder(mesh).find((0, 0), (100, 0)))


def test_a_path_can_be_cut_anywhere():
    path = reloaded(Pathfinder(NavMesh(box(0, 0, 8, 9), [(3, -1), (4, 3), (5, -1)])).find((0, 0), (8, 0)))
    assert (list(path), path.costs.tolist()) == ([(0, 0), (4, 3), (8, 0)], [0, 5, 10])
    cuts = [path.up_to(length) for length in (0, 5, 7.5, 11)]
    assert [(cut.cost, cut[-1]) for cut in cuts] == [(0, (0, 0)), (5, (4, 3)), (7.5, (6, 1.5)), (10, (8, 0))]
    assert [cut.status for cut in cuts] == [Status.PARTIAL] * 3 + [Status.FOUND]


def test_a_fence_is_a_thin_wall_and_a_ledge_is_not():
    grid = Grid(np.ones((2, 2)))
    grid.set_edge((0, 0), (1, 0), math.inf)
    assert Pathfinder(NavMesh.from_grid(grid)).find((0, 0), (1, 0)).cost == 1
    grid.set_edge((1, 0), (0, 0), math.inf)
    assert Pathfinder(NavMesh.from_grid(grid)).find((0, 0), (1, 0)).cost == pytest.approx(math.sqrt(2))


class Arena(NavMesh):
    """A user's subclass of `NavMesh`, with attributes of its own."""

    def __init__(self):
        super().__init__(box(0, 0, 9, 9), radius=0.5)
        self.name, self.finder, self.for_ogres = "pit", Pathfinder(self), self.for_radius(2)


@pytest.mark.parametrize("clone", [reloaded, copy.deepcopy, copy.copy])
@pytest.mark.parametrize("seed", range(4))
def test_a_clone_has_the_same_ground_and_ids_and_goes_its_own_way(clone, seed):
    level = Level(seed)
    mesh, points = level.mesh(), level.points(12)
    for _ in range(6):
        level.edit(mesh)
    twin, before = clone(mesh), Pathfinder(mesh).distances(points, points)
    assert twin.version == 6 and Pathfinder(twin).distances(points, points) == pytest.approx(before, abs=1e-9)
    for start, goal in zip(points[:6], points[6:], strict=True):
        level.edit(twin)
        level.oracle().check(Pathfinder(twin).find(start, goal), start, goal)
    assert mesh.version == 6 and Pathfinder(mesh).distances(points, points).tolist() == before.tolist()


def test_a_prepared_mesh_comes_back_prepared():
    def work(mesh):
        return Pathfinder(mesh).find((0, 0), (100, 0)).stats.expanded

    unprepared = work(mesh := forest())
    mesh.prepare()
    assert work(reloaded(mesh)) == work(mesh) < unprepared / 2


def test_a_games_own_mesh_keeps_its_attributes():
    twin = reloaded(Arena())
    twin.add_obstacle(box(1, 1, 2, 2))
    assert (type(twin), twin.name, twin.radius, twin.finder.grid) == (Arena, "pit", 0.5, twin)
    assert twin.for_ogres is twin.for_radius(2) and not twin.for_ogres.contains((3, 3))


def test_a_save_names_no_private_module_and_no_other_library():
    mesh = NavMesh(box(0, 0, 9, 9))
    mesh.add_obstacle(box(1, 1, 2, 2))
    words = {word for _, word, _ in pickletools.genops(pickle.dumps(mesh.for_radius(1))) if isinstance(word, str)}
    assert {word for word in words if "." in word or "shapely" in word} == {"engine.pathing"}


def test_a_version_1_mesh_opens_whole():
    mesh, wide, path, batch = pickle.loads((Path(__file__).parents[1] / "release/samples/mesh-v1.pickle").read_bytes())
    assert (mesh.version, mesh.name, wide.radius) == (2, "yard", 0.5) and wide is mesh.for_radius(0.5)
    assert same(Pathfinder(mesh).find((0, 0), (8, 0)), path) and same(batch[0], path)
    assert path.costs.tolist() == [0, 5, 10] and not mesh.contains((1.5, 7.5))
    mesh.remove_obstacle(1)
    assert mesh.line_of_sight((0, 0), (8, 0)) and mesh.add_obstacle(box(6, 6, 7, 7)) == 2
