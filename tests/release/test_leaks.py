"""What nothing uses is freed, with no need of the garbage collector, and memory is flat over an hour's game."""

import gc
import sys

import numpy as np
import pytest

from engine.pathing import Agents, Crowd, Grid, NavMesh, Pathfinder, PathQueue

from ..memory import traced
from ..worlds import rooms


def left_behind(action):
    """The bytes that four more runs of an action leave, once the first has loaded whatever it needs."""
    action(0)
    gc.disable()
    try:
        with traced() as memory:
            for turn in range(1, 5):
                action(turn)
            return memory.in_use()
    finally:
        gc.enable()


def new_world(kind):
    grid = Grid(rooms(120, 12))
    return grid if kind == "grid" else NavMesh.from_grid(grid)


@pytest.mark.parametrize("kind", ["grid", "mesh"])
def test_a_world_goes_with_its_last_agent(kind):
    agents = Agents(new_world(kind))
    agents.add((5, 5))

    def visit(_):
        agents.add([], world=new_world(kind))
        agents.move_to(ids := agents.add((3, 3), world=new_world(kind)), (40, 40))
        agents.step(0.1)
        agents.remove(ids)

    assert left_behind(visit) < 100_000


@pytest.mark.parametrize("kind", ["grid", "mesh"])
def test_of_the_sizes_that_have_no_agents_only_the_last_is_kept(kind):
    agents = Agents(new_world(kind))
    agents.add((5, 5))

    def visit(turn):
        ids = agents.add((6, 6), radius=0.7 + turn / 2)
        agents.step(0.1)
        agents.remove(ids)

    visit(0)
    with traced() as memory:
        visit(1)
        one = memory.in_use()
        for turn in range(2, 6):
            visit(turn)
        assert memory.in_use() < 1.5 * one


@pytest.mark.parametrize("kind", ["grid", "mesh"])
def test_a_derived_map_goes_with_its_last_user(kind):
    world = new_world(kind)

    def visit(turn):
        derived = world.for_size(turn + 2) if kind == "grid" else world.for_radius(0.1 + turn / 20)
        derived.prepare()
        Pathfinder(derived).find((2, 2), (8, 8))

    assert left_behind(visit) < 100_000


def test_a_grid_for_other_costs_goes_with_its_last_user():
    grid = new_world("grid")

    def visit(turn):
        sized = grid.for_costs({0: turn + 2}).for_size(2)
        Pathfinder(sized).find((2, 2), (8, 8))
        Agents(grid.for_costs({0: turn + 2})).add((4, 4), radius=0.9)

    assert left_behind(visit) < 100_000


def test_a_derived_grid_that_nothing_has_read_takes_almost_no_memory():
    grid = new_world("grid")
    grid.set_kind((1, 1), 1)
    with traced() as memory:
        derived = [grid.for_costs({1: factor}).for_size(2) for factor in range(8)]
        grid.set_kind((2, 2), 1)
        assert memory.in_use() < 30_000
    assert derived[3].costs[2, 2] == 3


def test_a_derived_grid_follows_edits_for_as_long_as_anything_uses_it():
    grid = Grid(np.ones((2, 6)))
    queue = PathQueue(grid.for_size(2))
    gc.collect()
    grid.set_cost((3, 1), 0)
    ticket = queue.request((0, 0), (4, 0))
    queue.update(expansions=999)
    assert ticket.path.status.name == "NO_PATH" and grid.for_size(2) is grid.for_size(2)


def frames_of(user, kind):
    """A game that never ends, of edits, orders, births and deaths. Each frame is a second long."""
    rng, grid = np.random.default_rng(0), Grid(np.ones((20, 20)))
    world, rocks = grid if kind == "grid" else NavMesh.from_grid(grid), []
    subject = user(world)
    while True:
        a, b, c = rng.integers(1, 19, (3, 2))
        if kind == "grid":
            grid.set_cost(a, rng.choice([0, 1, 1, 1, 1, 1, 2]))
        elif rng.random() < 0.1:
            rocks.append(world.add_obstacle(a + rng.random((3, 2))))
            world.remove_obstacle([rocks.pop(0)] if len(rocks) > 3 else [])
        if user is PathQueue:
            subject.request(b, c, allow_stale=rng.random() < 0.5, partial=True)
            subject.request(c, b).cancel()
            subject.update(expansions=3000)
        elif user is Crowd:
            subject.remove(subject.ids[(subject.cells == 0).all(axis=1) | (np.arange(len(subject)) < len(subject) - 9)])
            subject.hold(subject.ids[:1])
            subject.move_to(subject.add((0, 0)), b)
            for _ in range(5):
                subject.step()
        else:
            subject.remove(subject.ids[:-5])
            subject.hold(subject.ids[: rng.random() < 0.1 and 1])
            subject.move_to(subject.add(c, radius=0.8 if rng.random() < 0.03 else 0.4), b)
            subject.step(1)
        yield


@pytest.mark.slow
@pytest.mark.parametrize(
    ("user", "kind"), [(Crowd, "grid"), (Agents, "grid"), (Agents, "mesh"), (PathQueue, "grid"), (PathQueue, "mesh")]
)
def test_memory_is_flat_over_an_hour(user, kind, monkeypatch):
    """By the objects that are alive and the bytes of their arrays, since tracing every allocation is slow."""
    monkeypatch.setattr("engine.pathing._maps.edit_log._LOG_ROWS", 256)  # So that the log of edits fills quickly.
    frames, sizes = frames_of(user, kind), []
    for second in range(3600):
        next(frames)
        if second % 60 == 59:
            sizes.append(size_of(frames.gi_frame.f_locals["subject"]))
    assert min(sizes[-15:]) <= min(sizes[10:25]) + 20_000 and max(sizes[-15:]) <= 1.1 * max(sizes[10:25])


def size_of(root):
    """The bytes of all that can be reached from an object, short of code and classes."""
    seen, waiting, total = set(), [root], 0
    while waiting:
        if id(item := waiting.pop()) not in seen and not callable(item) and not isinstance(item, type(sys)):
            seen.add(id(item))
            total += sys.getsizeof(item)
            waiting += [item.base] if isinstance(item, np.ndarray) else gc.get_referents(item)
    return total
