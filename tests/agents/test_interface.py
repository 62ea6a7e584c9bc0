"""Ids, misuse, and runs that are the same however they are saved."""

import copy
import pickle
import threading
import zlib
from pathlib import Path

import numpy as np
import pytest

from engine.pathing import Agents, Grid, HexGrid, NavMesh

from .games import act, new_game
from .scenes import KINDS, play, ranks, stage

NAN = float("nan")
SQUARE = [(0, 0), (9, 0), (9, 9), (0, 9)]


def test_ids_last_and_arrays_are_the_callers():
    agents = Agents(Grid(np.ones((9, 9))))
    assert agents.positions.shape == (0, 2) and agents.arrived.shape == (0,) and agents.add([]).shape == (0,)
    agents.step(1)
    assert agents.add([(1, 1), (3, 1), (5, 1)], radius=[0.2, 0.9, 0.4]).tolist() == [0, 1, 2]
    agents.remove([1])
    assert agents.add((7, 1)).tolist() == [3] and agents.ids.tolist() == [0, 2, 3] and len(agents) == 3
    assert agents.rows([3, 0]).tolist() == [2, 0] and agents.rows(2).tolist() == [1]
    agents.positions[:] = agents.radii[:] = 0
    assert agents.radii.tolist() == [0.2, 0.4, 0.4] and agents.near((6, 1), 1).tolist() == [2, 3]
    agents.move_to([], (1, 1), formation=True)
    agents.remove(agents.ids)
    agents.step(1)
    assert repr(agents).startswith("<0 Agents on <Grid")


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda a: a.add([(1, 1), (2, NAN)]), ValueError, "point 1 of points"),
        (lambda a: a.add([(1, 1, 1)]), ValueError, "shape"),
        (lambda a: a.add((320, 5)), ValueError, "off the 9x9 grid"),
        (lambda a: a.add((1, 1), radius=16), ValueError, "cells, not pixels"),
        (lambda a: a.add((1, 1), radius=0), ValueError, "radius"),
        (lambda a: a.add((1, 1), mass=[1, 2]), ValueError, "mass"),
        (lambda a: a.add((1, 1), speed=NAN), ValueError, "NaN"),
        (lambda a: a.add((1, 1), world=HexGrid([[1]])), TypeError, "square Grid or a NavMesh"),
        (lambda a: a.add((1, 1), world=Grid(np.ones((9, 9)), wrap="x")), ValueError, "wraps"),
        (lambda a: a.add((1, 1), world=Grid(np.ones((9, 9))).for_size(2)), ValueError, "for_size"),
        (lambda a: a.add((1, 1), world=NavMesh(SQUARE, radius=1)), ValueError, "radius 0"),
        (lambda a: a.add((1, 1), team=-1), ValueError, "team must be a whole number"),
        (lambda a: a.add((1, 1), team="red"), TypeError, "team must be a whole number"),
        (lambda a: a.add((1, 1), layers=2**32), ValueError, "layers"),
        (lambda a: a.add((1, 1), layers=[1, 2]), ValueError, "layers"),
        (lambda a: a.add((1, 1), acceleration=0), ValueError, "acceleration"),
        (lambda a: a.add((1, 1), turn_rate=-1), ValueError, "turn_rate"),
        (lambda a: a.add((1, 1), heading=np.inf), ValueError, "heading"),
        (lambda a: a.change([0, 1], team=1, sped=2), TypeError, "no trait called 'sped'"),
        (lambda a: a.change([0, 1], team=1, radius=[0.3, 16]), ValueError, "cells, not pixels"),
        (lambda a: a.change([0, 1], speed=0, world=Grid(np.ones((3, 3)))), ValueError, "off the 3x3 grid"),
        (lambda a: a.change([0, 1], mass=2, world="sea"), TypeError, "square Grid or a NavMesh"),
        (lambda a: a.change(0, radius=1e-6), ValueError, "too great for a radius"),
        (lambda a: a.patrol([0, 1], []), ValueError, "at least one point"),
        (lambda a: a.patrol([0, 1], [(1, 1), (NAN, 1)]), ValueError, "NaN"),
        (lambda a: a.move_to(0, (1, 1), queue="yes"), TypeError, "queue"),
        (lambda a: a.push([0, 1], [(1, 1), (1e9, 1)]), ValueError, "too long"),
        (lambda a: a.push([0, 1], (1, 1), seconds=-1), ValueError, "seconds"),
        (lambda a: a.push([0, 1], [(1, 1)] * 3), ValueError, "2 ids and 3 offsets"),
        (lambda a: a.nearest_enemy([0, 1], -1), ValueError, "distance"),
        (lambda a: a.nearest_enemy([0, 1], 1, layers=-1), ValueError, "layers"),
        (lambda a: a.nearest_enemy(9, 1), ValueError, "no agent with id 9"),
        (lambda a: a.move_to([0, 7], (1, 1)), ValueError, "no agent with id 7"),
        (lambda a: a.move_to([0, 0], (1, 1)), ValueError, "more than once"),
        (lambda a: a.move_to([0, 1], [(1, 1)] * 3), ValueError, "2 ids and 3 goals"),
        (lambda a: a.move_to([0, 1], [(1, 1), (np.inf, 1)]), ValueError, "finite"),
        (lambda a: a.move_to([0, 1], [(1, 1), (2, 2)], formation=True), ValueError, "one goal"),
        (lambda a: a.move_to(0, (1, 1), within=-1), ValueError, "within"),
        (lambda a: a.follow([0, 1], 1), ValueError, "agent 1 cannot follow itself"),
        (lambda a: a.steer([0, 1], (NAN, 0)), ValueError, "NaN"),
        (lambda a: a.steer([0, 1], [1, 2, 3]), ValueError, "shape"),
        (lambda a: a.place([0, 1], [(1, 1), (-3, 1)]), ValueError, "off the"),
        (lambda a: a.set_speed([0, 1], [1, -1]), ValueError, "speed"),
        (lambda a: a.hold(a.arrived), TypeError, r"agents.ids\[mask\]"),
        (lambda a: a.rows([0, 7]), ValueError, "no agent with id 7"),
        (lambda a: a.remove([1, 2]), ValueError, "id 2"),
        (lambda a: a.step(NAN), ValueError, "dt"),
        (lambda a: a.step(-1), ValueError, "dt"),
        (lambda a: a.step(np.inf), ValueError, "dt"),
        (lambda a: a.near((1, 1), NAN), ValueError, "distance"),
        (lambda a: a.path([0, 1]), TypeError, "one agent"),
    ],
)
def test_misuse_names_its_cause_and_changes_nothing(call, error, cause):
    agents = Agents(Grid(np.ones((9, 9))))
    agents.move_to(agents.add([(1, 1), (7, 7)]), (4, 4))
    agents.move_to(0, (8, 1), queue=True)
    agents.step(0.1)
    before = pickle.dumps(agents)
    with pytest.raises(error, match=cause):
        call(agents)
    assert pickle.dumps(agents) == before


@pytest.mark.parametrize("seed", range(16))
def test_a_game_that_is_saved_at_every_turn_runs_as_one_that_is_not(seed):
    games = [new_game(seed), new_game(seed)]
    for turn in range(25):
        for game in games:
            act(*game)
        games[1] = pickle.loads(pickle.dumps(games[1]))
        plain, saved = (play(game[1], (1 + turn % 3 * 6) / 30) for game in games)
        assert np.array_equal(plain, saved) and np.isfinite(plain).all(), turn
        assert np.array_equal(games[0][1].headings, games[1][1].headings), turn


@pytest.mark.parametrize("seed", range(100, 112))
def test_any_game_comes_to_rest(seed):
    _, agents, *_ = game = new_game(seed)
    for _ in range(20):
        act(*game)
        agents.step(0.3)
    agents.set_speed(agents.ids, 6)
    agents.move_to(agents.ids[::2], (20, 20))
    agents.stop(agents.ids[1::2])
    agents.step(300)
    assert (agents.arrived ^ agents.stuck).all() and not agents.velocities.any()


def test_a_version_1_game_opens_whole():
    grid, mesh, agents = pickle.loads((Path(__file__).parents[1] / "release/samples/agents-v1.pickle").read_bytes())
    assert agents.ids.tolist() == [0, 2, 3, 4, 5] and agents.radii.tolist() == [0.4, 0.9, 0.3, 0.4, 0.4]
    assert (grid.width, mesh.version, agents.banner) == (20, 1, "red")
    ends = play(agents, 20)
    assert ends[:4] == pytest.approx(np.array([(18, 2), (16, 9), (18, 6), (3, 10)]), abs=0.1)
    assert np.hypot(*(ends[4] - ends[0])) < 1 and agents.add((1, 1)).tolist() == [6]


def test_searches_that_take_many_steps_are_saved_too():
    rng = np.random.default_rng(0)
    agents = Agents(Grid(rng.choice([1, 2, 5], (300, 300))))
    agents.move_to(agents.add(ranks(2, 2, 10, 10), speed=5), rng.uniform(200, 299, (100, 2)))
    agents.step(0.1)
    assert np.array_equal(play(copy.deepcopy(agents), 2), play(agents, 2))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("column", "value"), [("leader", np.int32(9)), ("x", NAN), ("radius", 0.0), ("radius", 1e300)])
def test_a_damaged_save_is_refused(kind, column, value):
    _, agents, _ = stage(np.ones((9, 9)), kind)
    agents.add((1, 1))
    record = getattr(agents, "agents", agents).__getstate__()
    record["agents"][column] = zlib.compress(np.array([value]).tobytes())
    with pytest.raises(ValueError, match="damaged"):
        Agents.__new__(Agents).__setstate__(record)


class Army(Agents):
    """A game's own subclass, with an attribute to be saved."""

    banner = None


def test_a_subclass_keeps_its_attributes():
    army = Army(Grid(np.ones((3, 3))))
    army.banner = "red"
    assert (restored := pickle.loads(pickle.dumps(army))).banner == "red" and type(restored) is Army


def test_another_thread_may_edit_the_map():
    grid, agents, _ = stage(np.ones((40, 40)))
    agents.move_to(agents.add(ranks(2, 2, 5, 5), speed=8), (35, 35))
    editor = threading.Thread(target=lambda: [grid.set_cost((20, turn % 30), turn // 30 % 2) for turn in range(3000)])
    editor.start()
    while editor.is_alive():
        agents.step(1 / 30)
    play(agents, 12)
    assert agents.arrived.all() and agents.positions.min() > 30


@pytest.mark.parametrize("version", [2, 3])
def test_a_game_with_every_kind_of_order_opens_whole(version):
    file = Path(__file__).parents[1] / f"release/samples/agents-v{version}.pickle"
    for agents in pickle.loads(file.read_bytes()):
        ends = play(agents, 25)
        assert agents.arrived.all() and ends[:3] == pytest.approx(np.array([(35, 20), (22, 5), (12, 25)]), abs=0.1)
        assert np.hypot(*(ends[3] - ends[0])) < 1.9 and 2.5 < np.hypot(*(ends[4] - (36, 4))) <= 3
        assert not agents.teams.any() and agents.nearest_enemy(agents.ids, np.inf).max() == -1
        assert ends[5:] == pytest.approx(np.array([(29, 26), (31, 26)]), abs=0.1)


def test_a_version_4_game_opens_with_its_traits_and_its_orders_to_come():
    agents = pickle.loads((Path(__file__).parents[1] / "release/samples/agents-v4.pickle").read_bytes())
    assert agents.teams.tolist() == [0, 1, 1, 2] and agents.speeds.tolist() == [4, 4, 0, 4]
    xs = np.array([play(agents, 0.1) for _ in range(200)])[:, :, 0]
    assert xs[-1, :3] == pytest.approx([3, 12, 9], abs=0.05) and xs[:, 0].max() > 16.8
    assert np.ptp(xs[100:, 3]) > 9.5 and agents.stuck.tolist() == [False, False, True, False]


def test_a_save_that_lacks_a_column_is_refused():
    record = Agents(Grid([[1]])).__getstate__()
    del record["agents"]["held"]
    with pytest.raises(ValueError, match="damaged"):
        Agents.__new__(Agents).__setstate__(record)


def test_a_saved_attribute_whose_name_is_now_taken_is_kept():
    record = Agents(Grid([[1]])).__getstate__() | {"added": {"teams": ["red"]}}
    (agents := Agents.__new__(Agents)).__setstate__(record)
    assert vars(agents)["teams"] == ["red"] and agents.teams.shape == (0,)
