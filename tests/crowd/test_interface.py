import threading

import numpy as np
import pytest

from engine.pathing import Crowd, Graph, Grid

from .scenes import melee, rubble, sketch
from .validator import Checked


@pytest.fixture
def crowd():
    crowd = Crowd(sketch("..../.#.."))
    crowd.add([(0, 0), (3, 1)])
    return crowd


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda crowd: crowd.add([(1, 0), (1, 1)]), ValueError, r"\(1, 1\), which is a wall"),
        (lambda crowd: crowd.add([(1, 0), (3, 1)]), ValueError, "where unit 1 stands"),
        (lambda crowd: crowd.add([(1, 0), (1, 0)]), ValueError, r"two units on \(1, 0\)"),
        (lambda crowd: crowd.add((4, 0)), ValueError, "outside the 4x2 map"),
        (lambda crowd: crowd.add((1.5, 0)), TypeError, "integers"),
        (lambda crowd: crowd.add((1, 0), speed=0), ValueError, "speed must be"),
        (lambda crowd: crowd.add((1, 0), speed=np.inf), ValueError, "speed must be"),
        (lambda crowd: crowd.add((1, 0), speed=np.nan), ValueError, "NaN"),
        (lambda crowd: crowd.add((1, 0), speed="fast"), TypeError, "speed"),
        (lambda crowd: crowd.add((1, 0), speed=None), TypeError, "speed"),
        (lambda crowd: crowd.add((1, 0), speed=[1, 2]), ValueError, "one for each"),
        (lambda crowd: crowd.move_to([0, 7], (2, 0)), ValueError, "no unit with id 7"),
        (lambda crowd: crowd.move_to(-1, (2, 0)), ValueError, "no unit with id -1"),
        (lambda crowd: crowd.move_to([0, 0], (2, 0)), ValueError, "more than once"),
        (lambda crowd: crowd.move_to([0, 1], [(2, 0)] * 3), ValueError, "2 ids and 3 goals"),
        (lambda crowd: crowd.move_to([0, 1], [(2, 0), (-1, 0)]), ValueError, "outside"),
        (lambda crowd: crowd.move_to(0, (2, 0), within=-1), ValueError, "within"),
        (lambda crowd: crowd.move_to(0, (2, 0), within=1.5), TypeError, "within"),
        (lambda crowd: crowd.follow([0, 1], 1), ValueError, "unit 1 cannot follow itself"),
        (lambda crowd: crowd.follow(0, 7), ValueError, "no unit with id 7"),
        (lambda crowd: crowd.follow(0, [1, 1]), ValueError, "1 ids and 2 targets"),
        (lambda crowd: crowd.hold([0, 7]), ValueError, "no unit with id 7"),
        (lambda crowd: crowd.stop([0, 0]), ValueError, "more than once"),
        (lambda crowd: crowd.set_speed([0, 1], [2, 0]), ValueError, "speed must be"),
        (lambda crowd: crowd.set_speed([0, 7], 2), ValueError, "no unit with id 7"),
        (lambda crowd: crowd.remove(crowd.arrived), TypeError, r"crowd.ids\[mask\]"),
        (lambda crowd: crowd.remove([[0, 1]]), ValueError, "shape"),
        (lambda crowd: crowd.remove([0, 2**63]), (TypeError, ValueError), "id"),
        (lambda crowd: crowd.remove(0.0), TypeError, "an id from add"),
        (lambda crowd: crowd.path([0, 1]), TypeError, "one unit"),
        (lambda crowd: crowd.positions(1.5), ValueError, "from 0 to 1"),
    ],
)
def test_a_bad_call_names_its_fault_and_changes_nothing(crowd, call, error, message):
    with pytest.raises(error, match=message):
        call(crowd)
    crowd.step()
    assert crowd.cells.tolist() == crowd.goals.tolist() == [[0, 0], [3, 1]]
    assert crowd.speeds.tolist() == [1, 1]
    assert crowd.add((1, 0)).tolist() == [2]


def test_only_a_grid_and_a_whole_seed_will_do():
    with pytest.raises(TypeError, match="not a Graph"):
        Crowd(Graph([(0, 1)], 1))
    with pytest.raises(TypeError, match=r"Grid\(array\)"):
        Crowd(np.ones((2, 2)))
    with pytest.raises(TypeError, match="seed"):
        Crowd(sketch("."), seed=0.5)
    with pytest.raises(ValueError, match="budget"):
        Crowd(sketch("."), budget=0)


def test_an_empty_crowd_works():
    crowd = Crowd(sketch("."), seed=2**80)
    crowd.move_to(crowd.add([]), (0, 0))
    crowd.remove([])
    crowd.follow([], [])
    crowd.hold([])
    crowd.step()
    assert len(crowd) == 0
    assert crowd.cells.shape == crowd.goals.shape == crowd.positions(0.5).shape == (0, 2)


def test_ids_outlast_removals_and_are_not_used_again(crowd):
    crowd.remove(0)
    assert crowd.add((0, 0)).tolist() == [2]
    crowd.move_to({1}, (3, 0))
    crowd.step()
    assert (crowd.ids.tolist(), crowd.cells.tolist()) == ([1, 2], [[3, 0], [0, 0]])


def test_what_add_returns_for_one_unit_serves_as_its_id(crowd):
    unit = crowd.add((1, 0))
    crowd.move_to(unit, (3, 0))
    crowd.step()
    assert crowd.path(unit).tolist() == [[3, 0]]


def test_arrays_belong_to_the_caller(crowd):
    for array in (crowd.ids, crowd.cells, crowd.goals, crowd.arrived, crowd.positions(0)):
        array[...] = 0
    assert (crowd.ids.tolist(), crowd.cells.tolist()) == ([0, 1], [[0, 0], [3, 1]])
    assert crowd.arrived.all()


def test_a_redirected_unit_turns_round_at_once():
    crowd = Checked(sketch("." * 9))
    crowd.move_to(crowd.add((4, 0)), (8, 0))
    crowd.run(2)
    crowd.move_to(0, (0, 0))
    assert crowd.finish()[:, 0, 0].tolist() == [6, 5, 4, 3, 2, 1, 0]


def test_a_unit_can_be_added_on_the_cell_of_one_that_has_stepped_aside():
    crowd = Checked(sketch("....../##.###"))
    crowd.add([(0, 0), (2, 0)], speed=(1, 0.1))
    crowd.move_to(0, (5, 0))
    crowd.run(4)
    crowd.add((2, 0))
    crowd.finish(100)
    assert crowd.arrived.all()


def test_threads_may_step_order_and_edit_at_once():
    grid = Grid(rubble(30, 0.1))
    crowd = melee(grid, 100)
    jobs = [
        lambda turn: Crowd.step(crowd),
        lambda turn: Crowd.step(crowd),
        lambda turn: crowd.move_to(turn % 50, (turn % 30, 7)),
        lambda turn: crowd.remove([50 + turn] if turn < 50 else []),
        lambda turn: grid.set_cost((turn % 30, 15), turn % 3),
    ]
    threads = [threading.Thread(target=lambda job=job: [job(turn) for turn in range(200)]) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert crowd.run(20).shape == (21, 50, 2)
