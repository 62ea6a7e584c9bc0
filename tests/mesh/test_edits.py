"""All kinds of edit together: in saves, queues and threads, when they fail, and over a long game."""

import gc
import itertools
import math
import multiprocessing
import sys
import threading
import weakref
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
import shapely

from engine.pathing import NavMesh, Pathfinder, PathQueue
from engine.pathing._maps.mesh.level_mesh import LevelMesh
from engine.pathing._maps.mesh.mesh import level_mesh_of
from engine.pathing._maps.mesh.tables import MeshTables

from ..memory import traced
from ..worlds import reloaded
from .levels import box
from .scenes import Scene, play, same

pytestmark = pytest.mark.usefixtures("landmarks_on_small_levels")
ROLES = ["obstacle", "ground", "door", "switch", "link"]


def edited(seed, count=15):
    scene = Scene(seed, ROLES)
    if seed % 4 < 2:
        scene.meshes[0].prepare()
    for _ in range(count):
        scene.edit()
    return scene


@pytest.mark.parametrize("seed", range(60))
def test_every_kind_of_edit(seed):
    play(seed, ROLES)


@pytest.mark.parametrize("seed", range(30))
def test_a_saved_mesh_gives_the_very_same_paths_under_further_edits(seed):
    scene = Scene(seed, ROLES + ["area"] * (seed % 3))
    kept = [mesh := scene.meshes[0], mesh.for_radius(0.3), mesh.for_costs({1: 0, 2: 2})]
    for turn in range(15):
        scene.edit()
        if turn == seed % 20:
            mesh.prepare()
    scene.meshes.append((copies := reloaded(kept))[0])
    for _ in range(8):
        ends = scene.points(30), scene.points(30)
        for pair in zip(kept, copies, strict=True):
            assert all(map(same, *(Pathfinder(each).find_many(*ends) for each in pair)))
        scene.edit()


class Turned:
    """A scene's mesh, turned and moved. Rounding then leaves a crack wherever shapes were touching."""

    def __init__(self, scene, turn, shift):
        self.rotation = np.array([(math.cos(turn), math.sin(turn)), (-math.sin(turn), math.cos(turn))])
        self.shift = shift
        self.mesh = NavMesh(*(list(map(self.moved, part)) for part in (scene.walkable, scene.obstacles)))

    def moved(self, points):
        if isinstance(points, shapely.Geometry):
            return shapely.transform(points, self.moved)
        return points @ self.rotation + self.shift

    def __getattr__(self, name):
        call = getattr(self.mesh, name)
        return (lambda shape: call(self.moved(shape))) if name.startswith("add_") else call


@pytest.mark.parametrize("seed", [*range(60), 122])
def test_edits_of_a_level_that_is_turned_and_moved_give_the_same_lengths(seed):
    scene = Scene(2 * seed, ["obstacle", "ground", "door", "door", "switch"], 14)
    scene.meshes.append(turned := Turned(scene, 0.1 + seed * 0.37, seed % 2 * 1e4))
    for _ in range(20):
        scene.edit()
        moved = turned.moved(points := scene.rng.uniform(0, 12, (13, 2)))
        expected = Pathfinder(scene.meshes[0]).distances(points, points)
        assert Pathfinder(turned.mesh).distances(moved, moved) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("allow_stale", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_a_queue_under_edits(seed, allow_stale):
    scene = edited(seed)
    queue, pairs = PathQueue(mesh := scene.meshes[0]), zip(scene.points(10), scene.points(10), strict=True)
    asked = {queue.request(*ends, allow_stale=allow_stale): ends for ends in pairs}
    while len(queue):
        scene.edit()
        for ticket in queue.update(expansions=3):
            path, ends = ticket.path, asked.pop(ticket)
            if not allow_stale:
                scene.oracle().check(path, *ends)
            elif len(path) > 1:
                assert (mesh.line_of_sight(path.points[:-1], path.points[1:]) | path.links).all()
    assert not asked and not level_mesh_of(mesh).tables.readers


def test_readers_on_other_threads_see_only_whole_edits():
    mesh, stop = NavMesh(box(0, 0, 8, 9)), threading.Event()
    door = mesh.add_door([(3, -1), (4, 3), (5, -1)])

    def read():
        finder, seen = Pathfinder(mesh), set()
        while not stop.wait(1e-4):
            seen |= {finder.find((0, 0), (8, 0)).cost, *finder.distances([(0, 0)] * 2, [(8, 0)] * 20).ravel().tolist()}
        return seen

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            for _ in range(30):
                mesh.set_open(door, True)
                mesh.add_link([(0, 0), (4, 8)], [(4, 8), (8, 0)], 1)
                mesh.remove_link([(0, 0), (4, 8)], [(4, 8), (8, 0)])
                mesh.set_open(door, False)
                mesh.remove_obstacle(mesh.add_obstacle(box(1, 6, 2, 7)))
        finally:
            stop.set()
        seen = {round(cost, 9) for reader in readers for cost in reader.result()}
    assert len(seen) > 1 and seen <= {2, 8, 10}


@pytest.mark.parametrize("step", ["apply_patch", "set_links", "_renew_sights", "switch", "set_costs"])
@pytest.mark.parametrize("seed", range(6))
def test_an_interrupted_edit_changes_nothing(seed, step, monkeypatch):
    scene, real, calls = edited(seed, 8), getattr(MeshTables, step), []
    wide, points = (mesh := scene.meshes[0]).for_radius(0.3), scene.rng.uniform(0, 12, (12, 2))

    def interrupted(*arguments):
        real(*arguments)
        if calls and calls.pop():
            raise KeyboardInterrupt

    def state():
        return [mesh.version, mesh.links], np.array([Pathfinder(m).distances(points, points) for m in (mesh, wide)])

    monkeypatch.setattr(MeshTables, step, interrupted)
    for turn in range(12):
        (facts, costs), was_open = state(), set(scene.open)
        calls[:] = [True, False][: 1 + turn % 2]  # On the first mesh, or on the second
        try:
            scene.edit()
        except KeyboardInterrupt:
            scene.open = was_open
            assert state()[0] == facts and state()[1] == pytest.approx(costs, abs=1e-9)
    calls.clear()
    scene.check(mesh)


@pytest.mark.parametrize("seed", range(12))
def test_ctrl_c_at_any_call_leaves_an_edit_whole_or_undone(seed):
    scene = edited(seed, 8)
    wide, points = (mesh := scene.meshes[0]).for_radius(0.3), scene.rng.uniform(0, 12, (8, 2))

    def interrupt(frame, event, argument):
        if event == "call" and "_maps" in frame.f_code.co_filename and next(countdown) == 0:
            raise KeyboardInterrupt

    for _ in range(15):
        countdown, was_open = itertools.count(-int(2 ** scene.rng.uniform(0, 9))), set(scene.open)
        try:
            sys.setprofile(interrupt)
            scene.edit()
        except KeyboardInterrupt:
            scene.open = was_open
        finally:
            sys.setprofile(None)
        costs = [Pathfinder(each).distances(points, points) for each in (wide, scene.built_anew(0.3))]
        assert costs[0] == pytest.approx(costs[1], abs=1e-7)
    scene.check(mesh)


def test_a_limit_on_a_derived_mesh_undoes_the_edit_on_all(monkeypatch):
    wide = (mesh := NavMesh(box(0, 0, 99, 9))).for_radius(0.1)
    monkeypatch.setattr("engine.pathing._maps.mesh.polygons.MAX_VERTICES", 200)
    with pytest.raises(ValueError, match="over 200 vertices"):
        mesh.add_door([box(x, 4, x + 1, 5) for x in range(2, 60, 2)])
    assert mesh.version == 0 and all(each.line_of_sight((1, 4.5), (98, 4.5)) for each in (mesh, wide))
    assert mesh.add_door(box(2, 4, 3, 5)) == 0 and not wide.contains((1.95, 4.5))


@pytest.mark.subprocess
def test_other_processes_see_doors_and_links():
    scene = edited(1)
    finder, ends = Pathfinder(scene.meshes[0]), (scene.points(40), scene.points(40))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for _ in range(8):
            for there, here in zip(finder.find_many(*ends, executor=pool), finder.find_many(*ends), strict=True):
                assert same(there, here) and there.links.tolist() == here.links.tolist()
            scene.edit()


def test_derived_meshes_are_prepared_as_their_source_is_and_are_freed():
    mesh = edited(2).meshes[0]
    early = mesh.for_radius(0.2).for_costs({1: 2})
    mesh.prepare()
    level_meshes = [weakref.ref(level_mesh_of(each)) for each in (early, mesh.for_radius(0.1))]
    assert len(level_meshes[0]().tables.potentials) and len(level_mesh_of(mesh.for_costs({2: 2})).tables.potentials)
    del early
    assert [each() for each in level_meshes] == [None, None]


def test_at_most_one_edit_in_a_hundred_builds_the_mesh_anew(monkeypatch):
    builds, real = [], LevelMesh._built
    monkeypatch.setattr(LevelMesh, "_built", lambda self: builds.append(self.level.base) or real(self))
    for seed in range(10):
        edited(seed, 40)
    assert len(set(builds)) >= 10  # Far ground makes a new base, which must have a new mesh.
    assert len(builds) - len(set(builds)) <= 4


@pytest.mark.slow
def test_memory_stays_flat_over_thousands_of_edits():
    mesh, rng = edited(1).meshes[0], np.random.default_rng(0)
    finder, sizes = Pathfinder(mesh), []
    with traced() as memory:
        for _ in range(3):
            for x, y in rng.uniform(0, 11, (120, 2)).tolist():
                shape, ends = box(x, y, x + 1, y + 2), ((x, y), (y, x))
                ids = mesh.add_obstacle(box(y, x, y + 1, x + 1)), mesh.add_door(shape), mesh.add_ground(shape)
                mesh.add_link(*ends, 1)
                mesh.set_open(ids[1], True)
                finder.find(*ends)
                mesh.remove_link(*ends)
                for remove, key in zip((mesh.remove_obstacle, mesh.remove_door, mesh.remove_ground), ids, strict=True):
                    remove(key)
            gc.collect()
            sizes.append(memory.in_use())
    assert sizes[2] - sizes[0] < 50_000
