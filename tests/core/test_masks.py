"""Masks and map-shaped extra costs, which kernels read where they lie."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from engine.pathing import Graph, Grid, Pathfinder, PathQueue, Status

from ..worlds import random_case, same
from .test_options import check_answer
from .test_router import big_case


def cells_of(mask):
    return list(map(tuple, np.argwhere(mask)[:, ::-1].tolist()))


@pytest.mark.parametrize("seed", range(48))
def test_a_mask_blocks_what_a_list_of_its_cells_does_however_it_is_asked(seed):
    case = big_case(seed // 2) if seed % 2 else random_case(seed, side=20)
    finder, queue, rng = Pathfinder(case.grid), PathQueue(case.grid), case.rng
    for share in (0.002, 0.03, 0.3):
        mask, starts, goals = rng.random(case.costs.shape) < share, case.cells(4), case.cells(4)
        mask[starts[0][::-1]], options = True, {"partial": bool(rng.integers(2)), "max_cost": rng.choice([1e9, 30])}
        batch = finder.find_many(starts, goals, blocked=mask, threads=2, **options)
        for start, goal, batched in zip(starts, goals, batch, strict=True):
            path = finder.find(start, goal, blocked=mask, **options)
            check_answer(case, path, start, [goal], blocked=cells_of(mask), **options)
            ticket = queue.request(start, goal, blocked=mask, **options)
            while not ticket.done:
                queue.update(expansions=70)
            assert same(path, batched) and same(path, ticket.path)
            assert same(path, finder.find(start, goal, extra=np.where(mask, np.inf, 0), **options))
        reach, costs = finder.reachable(start, 9, blocked=mask), case.oracle(cells_of(mask), start).costs_from(start)
        assert set(reach) == {cell for cell, cost in costs.items() if cost <= 9 + 1e-9}
        listed = list(zip(reach.costs.tolist(), reach.cells[:, ::-1].tolist(), strict=True))
        assert listed == sorted(listed)


@pytest.mark.parametrize("form", [np.asfortranarray, lambda array: np.broadcast_to(array, array.shape), np.copy])
def test_any_layout_of_array_is_read(form):
    finder, mask = Pathfinder(Grid(np.ones((3, 5)), diagonal="never")), np.zeros((3, 5), bool)
    mask[:2, 2] = True
    assert finder.find((0, 0), (4, 0), blocked=form(mask)).cost == 8
    assert finder.find((0, 0), (4, 0), extra=form(np.where(mask, np.inf, -0.0))).cost == 8
    assert finder.find((0, 0), (4, 0), extra=form(np.where(mask, np.inf, 0.5)), blocked=form(mask & False)).cost == 12


@pytest.mark.parametrize(("cost", "words"), [(-1, "-1.0"), (-np.inf, "-inf"), (2e7, "20000000"), (np.nan, "NaN")])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_bad_cost_among_walls_is_named(cost, words, sign):
    extra = np.array([[0, np.inf, np.copysign(cost, sign) if math.isnan(cost) else cost]])
    with pytest.raises(ValueError, match=words):
        Pathfinder(Grid(np.ones((1, 3)))).find((0, 0), (0, 0), extra=extra)


def test_a_request_keeps_the_arrays_as_they_were():
    queue, mask, extra = PathQueue(Grid(np.ones((3, 5)), diagonal="never")), np.zeros((3, 5), bool), np.zeros((3, 5))
    mask[:2, 2], extra[:, 1] = True, 10
    ticket = queue.request((0, 0), (4, 0), blocked=mask, extra=extra)
    while not ticket.done:
        mask[...], extra[...] = ~mask, np.inf
        queue.update(expansions=2)
    assert ticket.path.cost == ticket.path.costs[-1] == 18


def test_a_link_past_a_masked_corner_is_priced_as_a_link_after_the_mask_has_changed():
    finder, mask = Pathfinder(grid := Grid(np.ones((2, 3)))), np.array([[0, 1, 0], [1, 0, 0]], bool)
    grid.add_link((0, 0), (1, 1), 5)
    with ThreadPoolExecutor(1) as pool:
        batches = [finder.find_many([(0, 0)], (2, 1), blocked=mask, executor=each) for each in (None, pool)]
    path, reach = finder.find((0, 0), (2, 1), blocked=mask), finder.reachable((0, 0), 6, blocked=mask)
    mask[...] = False
    for each in (path, batches[0][0], batches[1][0], pickle.loads(pickle.dumps(reach)).path_to((2, 1))):
        assert each.costs.tolist() == [0, 5, 6] and each.links.tolist() == [True, False]


def test_a_mask_on_a_graph():
    finder = Pathfinder(Graph([(0, 1), (1, 2), (0, 2), (2, 3)], [1, 1, 5, 1], positions=[(x, 0) for x in range(4)]))
    assert finder.find(0, 3, blocked=np.array([1, 1, 0, 0], bool)).cost == 6
    path = finder.find(0, 3, blocked=np.array([1, 0, 1, 0], bool), partial=True)
    assert (path.status, path.nodes.tolist()) == (Status.PARTIAL, [0, 1])


@pytest.mark.parametrize("seed", range(16))
def test_a_partial_path_toward_many_walls(seed):
    case = random_case(seed, side=40)
    walls = cells_of(~(case.costs > 0) | (case.costs == math.inf))
    goals, start = [walls[index] for index in case.rng.permutation(len(walls))[: [3, 200][seed % 2]]], case.cell()
    if goals:
        options = {"blocked": case.cells(30), "partial": True, "max_cost": None}
        check_answer(case, Pathfinder(case.grid).find_nearest(start, goals, **options), start, goals, **options)


@pytest.mark.parametrize("seed", range(12))
def test_options_follow_edits_that_leave_a_binding_standing(seed):
    case = big_case(seed)
    finder = Pathfinder(case.grid)
    for _ in range(12):
        case.edit()
        (start, goal), options = case.cells(2), {"blocked": case.cells(3), "partial": False, "max_cost": None}
        finder.reachable(start, 2)
        check_answer(case, finder.find(start, goal, **options), start, [goal], **options)
        case.oracle().check(finder.find(goal, start), goal, start)
