"""Fliers and walkers, judged by SciPy under edits and streaming."""

import math
import pickle

import numpy as np
import pytest

from engine.pathing import FlowField, Pathfinder, PathQueue, Status
from tests.voxels.scenes import Scene

pytestmark = [pytest.mark.parametrize("seed", range(24)), pytest.mark.parametrize("walks", [False, True])]


def prepared_scene(seed, walks):
    scene = Scene(seed, walks)
    if walks and seed % 3:
        scene.map.prepare(hierarchy=seed % 3 == 2)
    return scene


def rounds(scene, count, edits=3):
    for _ in range(count):
        yield (oracle := scene.oracle())
        for _ in range(edits):
            scene.edit(oracle)


def test_paths_are_cheapest_as_the_world_changes(seed, walks):
    scene = prepared_scene(seed, walks)
    finders = [Pathfinder(scene.map, method=method) for method in ("auto", "cells", "classic")]
    for oracle in rounds(scene, 8):
        starts, goals = scene.cells(oracle, 12), scene.cells(oracle, 12)
        for index, (start, goal) in enumerate(zip(starts, goals, strict=True)):
            oracle.check(path := finders[index % 3].find(start, goal), start, goal)
            assert scene.map.connected(start, goal) is bool(path)
            assert scene.map.is_clear(path) is bool(path)
        for path, start, goal in zip(finders[0].find_many(starts, goals, threads=2), starts, goals, strict=True):
            oracle.check(path, start, goal)
            assert list(path) == list(finders[0].find(start, goal))
        wanted = [[oracle.cost(start, goal) for goal in goals[:3]] for start in starts[:4]]
        assert np.allclose(finders[0].distances(starts[:4], goals[:3]), wanted, rtol=1e-6)
        anywhere = [scene.any_cell() for _ in range(50)]
        assert scene.grid.blocks_at(anywhere).tolist() == [scene.blocks.get(cell, -1) for cell in anywhere]
        assert scene.map.is_open(anywhere).tolist() == [cell in oracle.index for cell in anywhere]
        if walks:
            assert sorted(map(tuple, scene.map.open_cells.tolist())) == oracle.nodes


def random_query(scene, plain):
    """A start, goals, options, and an oracle that knows of those."""
    rng, options = scene.rng, {}
    start, *goals = scene.cells(plain, int(rng.choice([2, 2, 4, 14])))
    if rng.random() < 0.5:
        options["blocked"] = scene.cells(plain, len(plain.nodes) // int(rng.choice([4, 30])) + 1)
    if rng.random() < 0.3:
        options["stop_at"] = scene.cells(plain, 20)
    if rng.random() < 0.3:
        options["extra"] = {cell: float(rng.choice([0.5, 9])) for cell in scene.cells(plain, 60)}
    if rng.random() < 0.3:
        options["within"] = int(rng.choice([1, 3, 20]))
    if rng.random() < 0.3:
        options["max_cost"] = float(rng.uniform(0, 12))
    options["partial"] = bool(rng.random() < 0.4)
    blocked, stops = (set(options.get(name, ())) - {start} for name in ("blocked", "stop_at"))
    return start, goals, options, scene.oracle(blocked=blocked, stops=stops, extra=options.get("extra"))


def check_query(scene, path, start, goals, options, oracle):
    costs = {cell: cost for cell, cost in oracle.costs_from(start).items() if cost <= options.get("max_cost", math.inf)}

    def is_end(cell):
        return min(scene.steps_apart(cell, goal) for goal in goals) <= options.get("within", 0)

    def gap(cell):
        return min(math.dist(cell, goal) for goal in goals)

    ends, status = list(filter(is_end, costs)), Status.FOUND
    if not ends and options["partial"] and costs:
        least = min(map(gap, costs))
        ends, status = [cell for cell in costs if gap(cell) < least + 1e-9], Status.PARTIAL
    if ends:
        assert (path.status, path[0]) == (status, start) and path[-1] in ends
        assert path.cost == pytest.approx(min(costs[end] for end in ends), rel=1e-6)
        oracle.check_steps(path)
    elif not costs:
        assert path.status is Status.START_BLOCKED
    elif not any(map(is_end, oracle.nodes)):
        assert path.status is Status.GOAL_BLOCKED or (options.get("within") and not path)
    elif any(map(is_end, oracle.costs_from(start))):
        assert path.status is Status.TOO_FAR
    else:
        assert path.status is Status.NO_PATH or ("max_cost" in options and path.status is Status.TOO_FAR)


def test_every_option_is_exact_in_a_query_a_batch_and_a_queue(seed, walks):
    scene = prepared_scene(seed, walks)
    finder, queue = Pathfinder(scene.map), PathQueue(scene.map)
    for plain in rounds(scene, 3):
        for _ in range(6):
            start, goals, options, oracle = query = random_query(scene, plain)
            check_query(scene, path := finder.find_nearest(start, goals, **options), *query)
            if path.status is Status.FOUND:
                assert scene.steps_apart(path[-1], goals[path.goal_index]) <= options.get("within", 0)
            ticket = queue.request_nearest(start, goals, **options)
            while not ticket.done:
                queue.update(expansions=37)
            check_query(scene, ticket.path, *query)
            for goal, path in zip(goals[:2], finder.find_many(start, goals[:2], **options), strict=True):
                check_query(scene, path, start, [goal], options, oracle)


def test_a_queued_path_is_cheapest_on_delivery_whatever_is_edited_meanwhile(seed, walks):
    scene = prepared_scene(seed, walks)
    queue, oracle = PathQueue(scene.map), scene.oracle()
    ends = {
        queue.request(*pair, allow_stale=bool(index % 2)): pair
        for index, pair in enumerate(zip(scene.cells(oracle, 8), scene.cells(oracle, 8), strict=True))
    }
    for frame in range(2000):
        for ticket in queue.update(expansions=25):
            scene.oracle().check(ticket.path, *ends.pop(ticket))
        if not ends:
            break
        if frame < 60:
            scene.edit(oracle)
    assert not ends


def test_ranges_and_flow_fields_follow_the_world(seed, walks):
    scene = Scene(seed, walks)
    goals = [*scene.cells(scene.oracle(), 3), scene.any_cell()]
    finder, field = Pathfinder(scene.map), FlowField(scene.map, goals)
    for oracle in rounds(scene, 6, edits=2):
        wanted, (start, *cells) = oracle.costs_to(goals), scene.cells(oracle, 30, closed=0.3)
        shaped = np.full(scene.map.size[::-1], math.inf)
        for cell, cost in wanted.items():
            shaped[tuple(np.subtract(cell, scene.map.origin)[::-1])] = cost
        assert np.allclose(field.costs, shaped)
        assert np.allclose(field.costs_at(cells), [wanted.get(cell, math.inf) for cell in cells])
        for cell, step in zip(cells, map(tuple, field.next_cells(cells).tolist()), strict=True):
            path = field.path_from(cell)
            assert path.cost == pytest.approx(wanted.get(cell, math.inf))
            assert step == (path[1] if len(path) > 1 else cell)
            if path:
                oracle.check_steps(path)
        reach, near = (
            finder.reachable(start, 4.2),
            {cell: cost for cell, cost in oracle.costs_from(start).items() if cost <= 4.2},
        )
        assert dict(zip(reach, reach.costs.tolist(), strict=True)) == pytest.approx(near)
        for cell in list(near)[:3]:
            oracle.check(pickle.loads(pickle.dumps(reach)).path_to(cell), start, cell)


def test_nearest_open_is_nearest_in_a_straight_line(seed, walks):
    scene = Scene(seed, walks)
    for oracle in rounds(scene, 3):
        for cell in [*(scene.any_cell() for _ in range(15)), (400, -900_000, 77)]:
            if (found := scene.map.nearest_open(cell)) is None:
                assert not oracle.nodes
            else:
                assert found in oracle.index
                assert math.dist(found, cell) == min(math.dist(other, cell) for other in oracle.nodes)


def test_paths_depend_on_the_edits_alone_and_outlast_saving(seed, walks):
    busy, quiet = prepared_scene(seed, walks), prepared_scene(seed, walks)
    finder, oracle, saved = Pathfinder(busy.map), busy.oracle(), None
    starts, goals = busy.cells(oracle, 30), busy.cells(oracle, 30)
    quiet.cells(oracle, 30), quiet.cells(oracle, 30)
    for turn in range(24):
        busy.edit(oracle), quiet.edit(oracle)
        finder.find_many(starts[:3], goals[:3])
        if turn % 8 == 3:
            quiet.grid, quiet.map = pickle.loads(saved := pickle.dumps((quiet.grid, quiet.map)))
    assert saved and quiet.grid.links == busy.grid.links
    paths = [[list(path) for path in Pathfinder(scene.map).find_many(starts, goals)] for scene in (busy, quiet)]
    assert paths[0] == paths[1]
