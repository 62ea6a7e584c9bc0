"""Lanes, links and guards: taking turns, taking another way, and standing still where there is none."""

from dataclasses import replace

import numpy as np
import pytest

from engine.pathing import Grid

from .scenes import marching
from .trials import TURNS, Scene, block, generated, play, turned_cells, turned_costs, two_nooks, two_rooms
from .validator import Checked


def wall_end():
    costs = np.ones((80, 80))
    costs[:50, 40] = 0
    return Scene(costs, block(20, 10, 14, 14), block(53, 8, 14, 14))


# Each with the most that it may take, as a multiple of what its slowest unit or narrowest door needs
SCENES = {
    "two lanes": (two_rooms([2, 10]), 1.5),
    "one lane": (two_rooms([2]), 2),
    "one lane, twenty each way": (two_rooms([2], each=20), 3),
    "one lane, mixed speeds": (replace(two_rooms([2]), speeds=np.resize([0.4, 1], 12)), 2),
    "a link between nooks": (two_nooks(), 2),
    "a link between nooks, slowly": (replace(two_nooks(), speeds=4 / 30), 2),
    "the end of a wall": (wall_end(), 2),
    "a block into a corner": (Scene(np.ones((60, 60)), block(20, 20, 10, 10), block(50, 50, 10, 10)), 1.1),
    "past a dear cell": (Scene(np.array([[1, 1], [1, 1000], [1, 1]]), np.array([(1, 2)]), np.array([(0, 0)])), 1),
}


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_is_soon_over_whichever_way_it_is_turned(name):
    scene, most = SCENES[name]
    ticks, least = np.transpose([play(scene.turned(turn)) for turn in TURNS])
    assert (ticks <= most * least).all() and ticks.max() <= 1.2 * ticks.min()


@pytest.mark.parametrize("seed", range(100))
@pytest.mark.parametrize("kind", range(4), ids=["rooms", "lanes", "links", "terrain"])
def test_a_generated_scene_takes_at_most_three_times_what_it_must(kind, seed):
    ticks, least = play(generated(4 * seed + kind), seed, Checked)
    assert ticks <= 3 * least


def test_two_endless_streams_take_turns_at_a_lane():
    crowd, crossed = Checked(Grid(two_rooms([6]).costs)), np.zeros(48, int)
    for tick in range(800):
        for start, end in ((0, 47), (47, 0)):
            if (crowd.goals[:, 0] == end).sum() < 30 and not (crowd.cells == (start, tick % 12)).all(axis=1).any():
                crowd.move_to(crowd.add((start, tick % 12)), (end, 5 * tick % 12))
        crowd.step()
        is_over = np.abs(crowd.cells - crowd.goals)[:, 0] < 3
        np.add.at(crossed, crowd.goals[is_over, 0], 1)
        crowd.remove(crowd.ids[is_over])
    assert min(crossed[0], crossed[47]) > 140


@pytest.mark.parametrize("turn", [0, 1, 4, 6])
def test_two_that_cannot_pass_stand_still_until_one_is_removed(turn):
    ends = turned_cells([(0, 0), (99, 0)], costs := np.ones((1, 100)), turn)
    crowd = marching(Grid(turned_costs(costs, turn)), ends, ends[::-1])
    crowd.run(50)
    assert (crowd.run(300) == crowd.cells).all() and crowd.stuck.all()
    crowd.remove(1)
    assert np.array_equal(crowd.finish(51)[-1], ends[1:])


def test_an_army_stands_still_at_a_guarded_door_until_the_guard_has_gone():
    costs = np.ones((40, 70))
    costs[:20, 35] = costs[21:, 35] = 0
    crowd = marching(Grid(costs), block(2, 10, 3, 20), block(52, 10, 3, 20))
    crowd.hold(guard := crowd.add((35, 20)))
    crowd.run(150)
    assert (crowd.run(50) == crowd.cells).all() and np.abs(crowd.cells - (35, 20)).max() < 12
    assert crowd.stuck[:-1].all()
    crowd.remove(guard)
    assert np.array_equal(crowd.finish(120)[-1], crowd.goals)
