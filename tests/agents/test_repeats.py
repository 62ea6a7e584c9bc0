"""Orders that are given again to agents at rest. They change nothing, unless the agents can now get nearer."""

import numpy as np
import pytest
from shapely import box

from engine.pathing import Agents, Grid, NavMesh

from .scenes import KINDS, play, ranks, stage

pytestmark = pytest.mark.parametrize("kind", KINDS)
GOAL = (25, 15)


def building_site(kind):
    """Agents beside a building that covers cells 23 to 27 by 13 to 17, and a function that sets its west side's x."""
    if kind == "mesh":
        mesh, obstacles = NavMesh.from_grid(Grid(np.ones((30, 40)))), []

        def build(west):
            while obstacles:
                mesh.remove_obstacle(obstacles.pop())
            if west < 28:
                obstacles.append(mesh.add_obstacle(box(west - 0.5, 12.5, 27.5, 17.5)))

        agents = Agents(mesh)
    else:
        world, agents, _ = stage(np.ones((30, 40)), kind)

        def build(west):
            world.set_region((23, 13), np.tile(np.arange(23, 28) < west, (5, 1)).astype(float))

    build(23)
    return agents, build


def repeat(agents, seconds, goal=GOAL, **options):
    for _ in range(30 * seconds):
        agents.move_to(agents.ids, goal, **options)
        agents.step(1 / 30)


@pytest.mark.parametrize("queue", [False, True])
def test_one_that_digs_toward_its_goal_goes_on(kind, queue):
    agents, build = building_site(kind)
    agents.move_to(agents.add((15, 15), speed=4), GOAL)
    play(agents, 4)
    for west, x in ((23, 22.1), (24, 23.1), (25, 24.1), (28, 25)):
        build(west)
        agents.move_to(agents.ids, GOAL, queue=queue)
        play(agents, 2)
        assert agents.arrived.all() and agents.positions[0] == pytest.approx((x, 15), abs=0.1)


@pytest.mark.parametrize("within", [0, 2])
def test_an_army_takes_the_site_of_a_building_that_has_fallen(kind, within):
    agents, build = building_site(kind)
    agents.move_to(agents.add(ranks(8, 12, 5, 7), speed=4), GOAL, within=within)
    play(agents, 25)
    before = agents.positions
    repeat(agents, 2, within=within)
    assert np.array_equal(agents.positions, before)
    build(28)
    repeat(agents, 8, within=within)
    assert len(agents.near(GOAL, 2.01)) >= 12


def test_a_wide_agent_goes_on_once_there_is_room_for_it(kind):
    agents, build = building_site(kind)
    agents.move_to(agents.add((10, 15), radius=2, speed=4), goal := (22.4, 15))
    play(agents, 5)
    assert agents.arrived.all() and agents.positions[0, 0] < 20.6
    build(28)
    repeat(agents, 2, goal)
    assert agents.positions[0] == pytest.approx(goal, abs=0.01)


@pytest.mark.parametrize("goal", [(22.4, 15), (22.4, 12.4), (23, 13), (-9, 50), (18, 20), (18.3, 20.2)])
@pytest.mark.parametrize("side", [1, 3])
def test_those_that_can_get_no_nearer_stay_at_rest(kind, goal, side):
    agents, _ = building_site(kind)
    agents.hold(agents.add((18, 20), radius=1))
    agents.move_to(ids := agents.add(ranks(8, 15, side, side), speed=4), goal)
    play(agents, 20)
    before, arrived = agents.positions, agents.arrived
    for _ in range(30):
        agents.move_to(ids, goal)
        agents.step(1 / 30)
        assert np.array_equal(agents.positions, before) and np.array_equal(agents.arrived, arrived)


def test_the_last_of_a_group_goes_right_to_the_goal(kind):
    _, agents, _ = stage(np.ones((30, 40)), kind)
    agents.move_to(ids := agents.add(ranks(8, 12, 6, 7), speed=4), GOAL)
    play(agents, 15)
    outermost = np.hypot(*(agents.positions - GOAL).T).argmax()
    agents.remove(np.delete(ids, outermost))
    repeat(agents, 3)
    assert agents.arrived.all() and agents.positions[0] == pytest.approx(GOAL, abs=0.01)


def test_a_range_inside_a_building_is_met_only_at_its_wall(kind):
    agents, _ = building_site(kind)
    agents.move_to(agents.add(ranks(5, 10, 6, 10), speed=4), GOAL, within=1)
    play(agents, 30)
    gaps = np.hypot(*np.maximum(abs(agents.positions - GOAL) - 2.5, 0).T) - agents.radii
    assert agents.arrived.sum() >= 18 and gaps[agents.arrived].max() < 0.2
    assert (agents.arrived != agents.stuck).all()
