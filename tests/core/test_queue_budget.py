"""A queue keeps to its budget and serves everyone, whatever the edits. Work is counted, and never timed."""

import copy
import itertools

import numpy as np
import pytest

from engine.pathing import Grid, Pathfinder, PathQueue, Status
from engine.pathing._maps.base import space_of
from engine.pathing._queries import solver

from ..worlds import random_case, rooms, same, terrain
from .test_options import check_answer, random_options
from .test_queue import drain

TRIP = (0, 0), (255, 255)


def patches(side=256):
    return terrain(np.random.default_rng(0), "patches", side, side)


def frames_for(queue, ticket, expansions, each_frame=lambda: None):
    for frame in range(1, 600):
        each_frame()
        queue.update(expansions=expansions)
        if ticket.done:
            return frame
    raise AssertionError("it was never served")


def walkers(grid, count=500):
    """Each makes its cell four times dearer, and steps in every tenth frame."""
    rng, costs = np.random.default_rng(1), np.array(grid.costs)
    cells = rng.integers(len(costs), size=(count, 2))
    for frame in itertools.count():
        for walker in cells[frame % 10 :: 10]:
            grid.set_cost(walker, costs[walker[1], walker[0]])
            walker[:] = (walker + rng.integers(-1, 2, 2)) % len(costs)
            grid.set_cost(walker, 4 * costs[walker[1], walker[0]])
        yield


def test_a_search_that_keeps_restarting_holds_up_no_other():
    queue = PathQueue(grid := Grid(patches()))
    storm, _ = walkers(grid), queue.request(*TRIP)
    for _ in range(10):
        assert frames_for(queue, queue.request((9, 9), (12, 12)), 2500, storm.__next__) <= 5


@pytest.mark.parametrize("hierarchy", [None, False, True])
def test_allowing_a_stale_path_bounds_the_wait(hierarchy):
    queue = PathQueue(grid := Grid(patches()))
    quiet = frames_for(queue, queue.request(*TRIP), 2500)
    if hierarchy is not None:
        grid.prepare(hierarchy=hierarchy)
    storm = walkers(grid)
    for _ in range(3):
        ticket = queue.request(*TRIP, allow_stale=True)
        assert frames_for(queue, ticket, 2500, storm.__next__) <= 2 * quiet
        assert grid.is_clear(ticket.path) and (ticket.path[0], ticket.path[-1]) == TRIP


def was_right(case, path, *question, **options):
    try:
        check_answer(case, path, *question, **options)
    except (AssertionError, KeyError):
        return False
    return True


@pytest.mark.parametrize("seed", range(32))
def test_a_stale_path_is_open_now_and_was_the_cheapest_once(seed):
    case = random_case(seed, side=14)
    if seed % 3:
        case.grid.prepare(hierarchy=seed % 3 == 2)
    queue, asked, history = PathQueue(case.grid), {}, []
    for frame in range(300):
        if frame < 60 and case.rng.random() < 0.6:
            case.edit()
        history.append(moment := copy.copy(case))
        moment.costs, moment.links = case.costs.copy(), dict(case.links)
        if frame < 40 and frame % 8 == 0:
            start, goal = case.cells(2)
            options = random_options(case, goal)
            asked[queue.request(start, goal, frame % 3, allow_stale=True, **options)] = frame, start, goal, options
        for ticket in queue.update(expansions=int(case.rng.integers(1, 30))):
            since, start, goal, options = asked.pop(ticket)
            assert not ticket.path or case.grid.is_clear(ticket.path)
            assert any(was_right(past, ticket.path, start, [goal], **options) for past in history[since:][::-1])
    assert not asked


def test_writing_what_is_there_changes_no_table_and_disturbs_no_search():
    queue = PathQueue(grid := Grid(costs := patches()))
    grid.add_link((5, 5), (9, 9), 30)
    quiet, snapshot = frames_for(queue, first := queue.request(*TRIP), 2500), space_of(grid).tables.fresh()

    def paste():
        grid.set_region((0, 0), costs)
        grid.set_cost((3, 3), costs[3, 3])
        grid.add_link((5, 5), (9, 9), 30)

    assert frames_for(queue, second := queue.request(*TRIP), 2500, paste) == quiet
    assert space_of(grid).tables.fresh() is snapshot and second.path.stats == first.path.stats


def test_a_partial_path_is_gathered_as_the_flood_goes(monkeypatch):
    costs, gathered, gather = np.ones((300, 300)), [], solver.drain
    costs[1:, 250] = 0
    queue = PathQueue(Grid(costs))
    monkeypatch.setattr(solver, "drain", lambda *given: gathered.append(gather(*given)) or gathered[-1])
    ticket, in_frames = queue.request((0, 150), (280, 150), blocked=[(250, 0)], partial=True), []
    drain(queue, 2000, lambda frame: (in_frames.append(sum(gathered)), gathered.clear()))
    assert max(*in_frames, sum(gathered)) <= 2000 and sum(in_frames) > 70_000
    assert (ticket.path.status, ticket.path[-1]) == (Status.PARTIAL, (249, 150))


def test_a_queue_allocates_its_workspaces_when_it_is_made():
    assert len(PathQueue(Grid(np.ones((9, 9))))._backend._lease.searchers) == 3


@pytest.mark.parametrize("hierarchy", [False, True])
@pytest.mark.parametrize("costs", [patches(), rooms(256, 32)], ids=["terrain", "one cost"])
def test_repairs_are_spread_over_updates_and_come_to_the_same(costs, hierarchy):
    grid, twin = Grid(costs), Grid(costs)
    for each in (grid, twin):
        each.prepare(hierarchy=hierarchy)
    queue, tables = PathQueue(grid), space_of(grid).tables
    for each in (grid, twin):
        each.set_region((20, 20), np.ones((180, 180)))
    queue.update(expansions=1000)
    assert tables._snapshot is None
    ticket = queue.request((1, 1), (254, 254))
    assert drain(queue, 1000) > 3
    assert ticket.path.cost == pytest.approx(Pathfinder(twin).find((1, 1), (254, 254)).cost)
    assert Pathfinder(grid).find((1, 254), (254, 1)).cost == pytest.approx(
        Pathfinder(twin).find((1, 254), (254, 1)).cost
    )


@pytest.mark.parametrize("seed", range(16))
def test_repairs_that_edits_interrupt_leave_true_tables(seed, monkeypatch):
    monkeypatch.setattr("engine.pathing._queries.node_backend._FREE_REPAIR", 1)
    case = random_case(seed, side=70)
    if seed % 3:
        case.grid.prepare(hierarchy=seed % 3 == 2)
    queue = PathQueue(case.grid)
    for _ in range(40):
        case.edit()
        queue.update(expansions=int(case.rng.choice([1, 100, 3000])))
    oracle, finder, fresh = case.oracle(), Pathfinder(case.grid), Pathfinder(case.rebuilt())
    for start, goal in zip(case.cells(8), case.cells(8), strict=True):
        oracle.check(path := finder.find(start, goal), start, goal)
        assert case.grid.connected(start, goal) == bool(path)
        assert seed % 3 or same(path, fresh.find(start, goal))


def test_a_gate_relabels_only_its_own_chunk():
    costs = np.ones((256, 256))
    costs[:, 100] = 0
    grid = Grid(costs)
    pieces = space_of(grid).tables.fresh().pieces.copy()
    for cost in (1, 0, 1):
        grid.set_cost((100, 100), cost)
        assert grid.connected((0, 0), (255, 255)) == bool(cost)
        assert np.count_nonzero(space_of(grid).tables.fresh().pieces != pieces) <= 32 * 32


def test_a_hierarchy_that_edits_have_outrun_is_repaired_in_a_lull():
    grid = Grid(patches())
    grid.prepare(hierarchy=True)
    queue, storm, tables = PathQueue(grid), walkers(grid), space_of(grid).tables
    for _ in range(40):
        next(storm)
        queue.update(expansions=2500)
    assert not tables.is_accelerated
    for _ in range(500):
        queue.update(expansions=2500)
    assert tables.is_accelerated and frames_for(queue, queue.request(*TRIP), 2500) == 1


def test_a_queue_alone_keeps_a_hierarchy_up_with_digging():
    costs = patches(160) * rooms(160, 20)
    (grid := Grid(costs)).prepare(hierarchy=True)
    queue, tables, twin = PathQueue(grid), space_of(grid).tables, Grid(costs)
    twin.prepare(hierarchy=True)
    for y, x in np.random.default_rng(0).permutation(np.argwhere(costs == 0))[:900].tolist():
        grid.set_cost((x, y), 1), twin.set_cost((x, y), 1)
        queue.update(expansions=8000)
    for _ in range(100):
        queue.update(expansions=8000)
    assert tables.is_accelerated
    ends = np.random.default_rng(1).integers(160, size=(2, 50, 2))
    assert all(map(same, Pathfinder(grid).find_many(*ends), Pathfinder(twin).find_many(*ends)))
