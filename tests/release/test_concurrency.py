"""Threads, Ctrl-C and forks."""

import _thread
import os
import signal
import sys
import threading
import time
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import numpy as np
import pytest

from engine.pathing import Crowd, FlowField, Grid, Pathfinder, PathQueue
from engine.pathing._queries.threads import SharedBatch, run_on_threads

from ..crowd.validator import check_tick
from ..oracle import grid_oracle
from ..worlds import same
from .programs import run_program

needs_signals = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="this system has no interval timer")


def noisy(side, seed=0):
    return np.random.default_rng(seed).choice([1.0, 2.0, 5.0], (side, side))


def trips(side, count):
    return np.random.default_rng(1).integers(side, size=(2, count, 2))


@pytest.fixture(autouse=True)
def eager_switching():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def test_threads_that_share_a_finder_take_turns():
    grid, (starts, goals) = Grid(noisy(60)), trips(60, 150)
    expected, finder = Pathfinder(grid).find_many(starts, goals), Pathfinder(grid)

    def ask(row):
        if row % 3 == 0:
            return finder.find_many(starts[row], goals[row])[0]
        finder.reachable(starts[row], 9)
        return finder.find(starts[row], goals[row])

    with ThreadPoolExecutor(4) as pool:
        assert all(map(same, pool.map(ask, range(150)), expected))


@pytest.mark.parametrize("prepared", [False, True])
def test_a_batch_sees_the_map_before_an_edit_or_after_it_and_never_both(prepared):
    maps, (starts, goals) = [noisy(48, seed) for seed in (0, 1)], trips(48, 200)
    answers = [Pathfinder(Grid(costs)).find_many(starts, goals).costs for costs in maps]
    grid, is_over = Grid(maps[0]), threading.Event()

    def edit():
        while not is_over.wait(0.001):
            grid.set_region((0, 0), maps[grid.version % 2])
            if prepared:
                grid.prepare()

    with ThreadPoolExecutor(1) as pool:
        editor, finder, seen = pool.submit(edit), Pathfinder(grid), []
        try:
            while min(seen.count(0), seen.count(1)) < 10 and not editor.done():
                costs = finder.find_many(starts, goals, threads=2).costs
                (which,) = [index for index, answer in enumerate(answers) if np.allclose(costs, answer)]
                seen.append(which)
        finally:
            is_over.set()
        editor.result()


def is_interrupted(seconds, action):
    """Ctrl-C comes as a timer's signal."""
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        action()
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        return True
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)
    return False


@needs_signals
@pytest.mark.parametrize("options", [{"threads": 1}, {"threads": 3}, {"threads": 2, "blocked": [(5, 5)]}])
def test_ctrl_c_stops_a_batch_of_hours_and_leaves_the_finder_sound(options):
    grid = Grid(noisy(300))
    finder, threads = Pathfinder(grid), threading.active_count()
    expected = finder.find_many(*trips(300, 12), **options)
    goals = np.broadcast_to(299, (3_000_000, 2))
    assert is_interrupted(0.2, lambda: finder.find_many((0, 0), goals, paths=False, **options))
    assert threading.active_count() <= threads
    assert all(map(same, finder.find_many(*trips(300, 12), **options), expected))
    grid.set_cost((1, 0), 0)
    assert not finder.find((0, 0), (1, 0))


def interrupt_as_on_windows(action):
    """There, Ctrl-C leaves a note for the main thread, and does not wake it from a wait."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.
    try:
        threading.Timer(0.1, _thread.interrupt_main).start()
        with pytest.raises(KeyboardInterrupt):
            action()
    finally:
        signal.signal(signal.SIGINT, inherited)


def test_ctrl_c_ends_the_wait_for_a_helper_thread():
    class Slow(SharedBatch):
        has_run_out = False

        def work(self, searcher, threads, report=None):
            deadline = time.monotonic() + 30
            while searcher == "helper" and self.failure is None and not self.has_run_out:
                time.sleep(0.005)
                self.has_run_out = time.monotonic() > deadline

    batch = Slow(0, False, None)
    interrupt_as_on_windows(lambda: run_on_threads(batch, ["caller", "helper"], 2, print))
    assert not batch.has_run_out


def test_ctrl_c_ends_the_wait_for_an_executor():
    finder, task = Pathfinder(Grid(np.ones((2, 2)))), Future()

    class Idle(Executor):
        def submit(self, *_):
            return task

    (watchdog := threading.Timer(30, task.set_exception, [TimeoutError()])).start()
    interrupt_as_on_windows(lambda: finder.find_many((0, 0), (1, 1), executor=Idle()))
    watchdog.cancel()
    assert task.cancelled()


@needs_signals
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # It may land in a finaliser.
@pytest.mark.parametrize("costs", [np.ones((24, 24)), noisy(24)], ids=["even", "weighted"])
def test_ctrl_c_at_any_moment_spoils_no_later_answer(costs):
    rng, grid = np.random.default_rng(0), Grid(costs)
    finder, queue, field, crowd = Pathfinder(grid), PathQueue(grid), FlowField(grid, (23, 23)), Crowd(grid)
    crowd.add(np.argwhere(np.ones((5, 5))))

    def play():
        x, y = rng.integers(6, 22, 2).tolist()
        grid.set_cost((x, y), rng.choice([0, costs[y, x], costs[y, x]]))
        if rng.random() < 0.2:
            grid.prepare()
        finder.find_many((0, 0), [(x, 23), (23, y)], threads=1)
        queue.request((0, 0), (23, 23))
        queue.update(expansions=300)
        field.path_from((0, 0))
        crowd.remove(crowd.ids[(crowd.cells == 0).all(axis=1) | (rng.random(len(crowd)) < 0.04)])
        crowd.add((0, 0))
        crowd.move_to(crowd.ids[rng.random(len(crowd)) < 0.2], (x, 2))
        crowd.step()

    for _ in range(40):  # So that no interrupt lands in the compiler.
        play()
    landed = 0
    for _ in range(60):
        landed += is_interrupted(rng.uniform(1e-5, 2e-3), lambda: [play() for _ in range(200)])
        oracle, ticket = grid_oracle(np.array(grid.costs)), queue.request((0, 0), (23, 23))
        queue.update(expansions=10**9)
        for path in (finder.find((0, 0), (23, 23)), ticket.path, field.path_from((0, 0))):
            oracle.check(path, (0, 0), (23, 23))
        before = crowd.cells
        crowd.step()
        check_tick(grid, before, crowd.cells)
    assert landed >= 50  # Python swallows one that lands in a finaliser.


@pytest.mark.subprocess
@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_child_forked_after_a_batch_runs_its_own():
    printed = run_program("""
        import os
        import numpy as np
        from engine.pathing import Grid, Pathfinder

        grid = Grid(np.ones((9, 9)), diagonal="never")
        finder = Pathfinder(grid)
        total = lambda: finder.find_many([(0, 0)] * 100, (8, 0), threads=2).costs.sum()
        total()
        if os.fork() == 0:
            grid.set_cost((4, 0), 0)
            print(total(), flush=True)
            os._exit(0)
        os.wait()
        print(total())
    """)
    assert printed.split() == ["1000.0", "800.0"]
