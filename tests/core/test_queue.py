"""Searches spread over frames."""

import pickle

import numpy as np
import pytest

from engine.pathing import Grid, Pathfinder, PathQueue
from engine.pathing._queries import serving

from ..worlds import random_case, rooms, same, terrain
from .test_options import check_answer, random_options


def drain(queue, expansions, each_frame=lambda frame: None):
    frames = 0
    while queue:
        each_frame(frames)
        queue.update(expansions=expansions)
        frames += 1
        assert frames < 5000
    return frames


@pytest.mark.parametrize("free_replay", [0, 4096])
@pytest.mark.parametrize("seed", range(48))
def test_a_result_is_right_for_the_map_on_delivery(seed, free_replay, monkeypatch):
    monkeypatch.setattr(serving, "FREE_REPLAY", free_replay)
    case = random_case(seed, side=18)
    if seed % 3 == 0:
        case.grid.prepare()
    queue, asked = PathQueue(case.grid), {}
    for frame in range(600):
        if frame < 60 and frame % 4 == 0:
            start, goal = case.cells(2)
            options = random_options(case, goal) if frame % 8 else {"blocked": [], "partial": False, "max_cost": None}
            asked[queue.request(start, goal, int(case.rng.integers(5)), **options)] = start, goal, options
        if frame < 150 and case.rng.random() < 0.6:
            case.edit()
        for ticket in queue.update(expansions=int(case.rng.integers(1, 30))):
            start, goal, options = asked.pop(ticket)
            check_answer(case, ticket.path, start, [goal], **options)
    assert not asked and len(queue) == 0


@pytest.mark.parametrize("edit", ["far", "near", "cheaper"])
@pytest.mark.parametrize("prepared", [False, True])
def test_an_edit_on_every_frame_does_not_starve_a_long_search(edit, prepared):
    costs = terrain(np.random.default_rng(0), "patches", 300, 400)
    costs[:, 350] = costs[:295, 150] = costs[5:, 250] = 0
    grid = Grid(costs)
    queue, trip = PathQueue(grid), ((100, 0), (340, 299))
    if prepared and edit != "cheaper":  # That one weakens the landmarks, so its yardstick is a search without them.
        grid.prepare()
    queue.request(*trip)
    quiet = drain(queue, 500)
    if prepared:
        grid.prepare()
    cell = (20, 20) if edit == "near" else (390, 9)
    values = {"far": (0, costs[9, 390]), "near": (0, 5), "cheaper": (0.9, 1)}[edit]
    ticket = queue.request(*trip)
    assert drain(queue, 500, lambda frame: grid.set_cost(cell, values[frame % 2])) <= 1.3 * quiet + 2
    path = Pathfinder(grid).find(*trip)
    assert ticket.path.cost == pytest.approx(path.cost)
    assert edit != "far" or same(ticket.path, path)


@pytest.mark.parametrize(("side", "expansions"), [(64, 3), (512, 500)])
def test_nor_does_it_starve_a_jump_search(side, expansions):
    costs = rooms(side)
    costs[: side - 8, side // 2] = 0
    grid, trip = Grid(costs), ((1, 1), (side - 2, 1))
    queue = PathQueue(grid)
    ticket = queue.request(*trip)
    drain(queue, expansions, lambda frame: grid.set_cost((side - 1, side - 1), frame % 2))
    assert ticket.path.cost == pytest.approx(Pathfinder(grid).find(*trip).cost)


def test_urgent_requests_come_first_and_interrupt_without_undoing():
    grid = Grid(terrain(np.random.default_rng(0), "noise", 60, 60))
    queue, trip = PathQueue(grid), ((0, 0), (59, 59))
    work = Pathfinder(grid).find(*trip).stats.expanded
    slow, second = queue.request(*trip), queue.request((0, 0), (1, 0))
    assert queue.update(expansions=work - 5) == []
    urgent = queue.request((5, 5), (5, 6), priority=1)
    assert queue.update(expansions=50) == [urgent, slow, second]


def test_memory_does_not_grow_with_requests():
    grid = Grid(terrain(np.random.default_rng(0), "noise", 40, 40))
    queue, tickets = PathQueue(grid), []
    for priority in range(30):
        tickets.append(queue.request((0, 0), (39, 39), priority))
        queue.update(expansions=5)
    drain(queue, 1000)
    assert len(queue._backend._lease.searchers) <= 3
    assert all(same(ticket.path, tickets[0].path) for ticket in tickets)


def test_cancelling():
    queue = PathQueue(Grid(terrain(np.random.default_rng(0), "noise", 30, 30)))
    running, waiting, kept = (queue.request((0, 0), (29, 29)) for _ in range(3))
    queue.update(expansions=5)
    for ticket in (running, waiting, waiting):
        ticket.cancel()
    assert len(queue) == 1
    assert queue.update(ms=60_000) == [kept]
    kept.cancel()
    assert (running.done, running.path, running.cancelled, kept.done, kept.cancelled) == (
        False,
        None,
        True,
        True,
        False,
    )


def test_budgets():
    queue = PathQueue(Grid([[1, 1]]))
    ticket = queue.request((0, 0), (1, 0))
    assert queue.update(ms=0) == queue.update(expansions=0) == []
    with pytest.raises(TypeError, match="needs a budget"):
        queue.update()
    with pytest.raises(ValueError, match="ms must be at least 0"):
        queue.update(ms=-1)
    assert queue.update(ms=1e-9) == [ticket]


def test_saving_a_ticket_says_what_to_do_instead():
    ticket = PathQueue(Grid([[1, 1]])).request((0, 0), (1, 0))
    with pytest.raises(TypeError, match="make its requests again"):
        pickle.dumps(ticket)
