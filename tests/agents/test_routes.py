"""The ways that single agents take."""

import numpy as np
import pytest
import shapely

from engine.pathing import Agents, Grid, NavMesh, Pathfinder

from ..mesh.oracle import Oracle
from .referee import ground_of
from .scenes import KINDS, PLANES, expect_miss, play, ranks, rubble, spots, stage, turned_stage, wall_with


def turning(trail):
    """The angles between one move and the next."""
    moves = np.diff(np.array(trail)[:, 0] @ (1, 1j))
    moves = moves[abs(moves) > 1e-9]
    return np.angle(moves[1:] / moves[:-1])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("radius", "speed"), [(0.2, 2), (0.4, 5), (0.5, 12), (0.9, 4), (1.4, 4)])
def test_a_slalom_is_near_the_shortest_and_does_not_zigzag(kind, radius, speed, request):
    expect_miss(request, (kind, radius) == ("voxels", 0.5), "it swerves once more at one corner")
    costs = np.ones((24, 44))
    costs[:16, 8:10] = costs[7:, 17] = costs[:13, 25:29] = costs[10:, 35] = 0
    _, agents, referee = stage(costs, kind)
    agents.move_to(agents.add((3, 3), radius=radius, speed=speed), (40.3, 20.1))
    taken = (judge := referee()).run(60)
    shortest = Oracle(ground_of(costs).buffer(-radius, quad_segs=6)).length((3, 3), (40.3, 20.1))
    assert 0.99 < judge.walked()[0] / shortest < 1.03 and taken < 1.04 * shortest / speed + 0.1
    turns = turning(judge.trail)
    assert np.count_nonzero(np.diff(np.sign(turns[abs(turns) > 0.05]))) == 3
    assert agents.positions[0] == pytest.approx((40.3, 20.1))


@pytest.mark.parametrize("seed", range(30))
def test_lone_agents_on_rubble(seed):
    costs, radius = rubble(seed), [0.3, 0.5, 0.8, 1.3, 0.05][seed % 5]
    _, agents, referee = stage(costs, KINDS[seed % 2])
    start, *goals = spots(costs, 4, radius, seed)
    agents.add(start, radius=radius, speed=6)
    judge = referee()
    for goal in goals:
        agents.move_to(0, goal)
        judge.run(30)
        assert agents.positions[0] == pytest.approx(goal)


@pytest.mark.parametrize("kind", KINDS)
def test_each_size_takes_the_nearest_gap_that_is_wide_enough(kind):
    for radius, row in [(0.49, 5), (0.51, 12), (0.99, 12), (1.2, 24)]:
        _, agents, referee = stage(wall_with((5, 1), (12, 2), (23, 3)), kind)
        agents.move_to(agents.add((10, 5), radius=radius, speed=6), (30, 5))
        (judge := referee()).run(12)
        trail = np.array(judge.trail)[:, 0]
        assert abs(trail[abs(trail[:, 0] - 20).argmin(), 1] - row) < 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_disc_enters_a_gap_of_just_its_width(kind):
    _, agents, referee = stage(wall_with((15, 1)), kind)
    agents.move_to(agents.add((17, 3), radius=0.5, speed=3), (23, 27))
    referee().run(11)


@pytest.mark.parametrize("diagonal", ["never", "cut", "always"])
def test_the_rule_for_diagonal_steps_is_not_that_of_discs(diagonal):
    _, agents, referee = stage(1 - np.eye(12) * (np.arange(12) < 9), diagonal=diagonal)
    agents.move_to(agents.add((0, 3), speed=4), (3, 0))
    (judge := referee()).run(8)
    assert 18 < judge.walked()[0] < 25


def test_ground_slows_and_a_road_is_worth_a_detour():
    costs = np.full((20, 60), 3.0)
    _, agents, _ = stage(costs)
    agents.move_to(agents.add((2, 10), speed=6), (57, 10))
    assert play(agents, 2)[0] == pytest.approx((6, 10))
    costs[2:4] = 1
    grid, agents, referee = stage(costs)
    agents.move_to(agents.add((2, 10), speed=6), (57, 10))
    assert referee().run(30) < Pathfinder(grid).find((2, 10), (57, 10)).cost / 6 * 1.03


@pytest.mark.parametrize("kind", PLANES)
@pytest.mark.parametrize("radius", [0.3, 0.9])
def test_fences_are_walls(kind, radius):
    _, agents, referee = stage(np.ones((16, 16)), kind, fences=[((7, y), (8, y)) for y in range(12)])
    agents.move_to(agents.add((6, 2), radius=radius, speed=5), (9, 2))
    (judge := referee()).run(8)
    assert judge.walked()[0] > 19


def test_a_ledge_is_crossed_one_way():
    grid, agents, referee = stage(np.ones((16, 16)))
    grid.set_edge([(8, y) for y in range(13)], [(7, y) for y in range(13)], np.inf)
    agents.move_to(agents.add((3, 2), speed=5), (12, 2))
    assert (judge := referee()).run(3) < 2
    agents.steer(0, (-5, 0))
    assert play(agents, 2)[0, 0] > 7.5
    agents.move_to(0, (3, 2))
    assert judge.run(8) > 4


def test_a_priced_step_shapes_the_route_and_takes_its_time():
    grid, agents, referee = stage(wall_with((5, 1), (9, 1)))
    grid.set_edge((19, 5), (20, 5), 30)
    agents.move_to(agents.add((15, 5), speed=5), (25, 5))
    assert referee().run(4) > 2.4
    grid.set_cost((20, 9), 0)
    agents.place(0, (15, 5))
    agents.move_to(0, (25, 5))
    assert referee().run(12) == pytest.approx(39 / 5, rel=0.3)


def test_a_group_takes_a_link_one_at_a_time():
    grid, agents, referee = stage(wall_with())
    grid.add_link((10, 10), (30, 20), 2, two_way=True)
    agents.move_to(agents.add(ranks(3, 3, 4, 4), speed=4), (36, 6))
    agents.move_to(agents.add(ranks(34, 24, 2, 2), speed=4), (3, 25))
    judge = referee()
    for _ in range(1200):
        agents.step(1 / 30)
        judge.check()
    assert agents.arrived.all() and (agents.positions[:16, 0] > 30).all() and (agents.positions[16:, 0] < 6).all()


@pytest.mark.parametrize("kind", KINDS)
def test_goals_in_walls_and_off_the_map(kind):
    _, agents, referee = stage(wall_with((25, 3)), kind)
    agents.move_to(agents.add([(3, 3), (3, 9), (3, 15)], speed=6), [(19.7, 3), (-50, 12), (19.3, 15.2)])
    referee().run(6)
    assert agents.positions == pytest.approx(np.array([(19.1, 3), (-0.1, 12), (19.1, 15.2)]), abs=0.02)
    assert not agents.stuck.any()


@pytest.mark.parametrize("kind", KINDS)
def test_a_goal_that_is_cut_off_is_taken_up_when_a_way_opens(kind):
    world, agents, _ = stage(wall_with((12, 2)), kind)
    shut = (
        world.set_cost([(20, 12), (20, 13)], 0)
        if kind != "mesh"
        else world.add_obstacle(shapely.box(19.5, 9, 20.5, 15))
    )
    agents.move_to(agents.add((3, 3), speed=6), (30, 5))
    assert play(agents, 5)[0] == pytest.approx((19.1, 5), abs=0.02) and agents.stuck[0] and not agents.arrived[0]
    world.set_cost([(20, 12), (20, 13)], 1) if kind != "mesh" else world.remove_obstacle(shut)
    assert play(agents, 5)[0] == pytest.approx((30, 5)) and agents.arrived[0] and not agents.stuck[0]


@pytest.mark.parametrize("kind", KINDS)
def test_a_door_that_shuts_on_the_way(kind):
    costs = wall_with((4, 3), (24, 3))
    world, agents, referee = stage(costs, kind)
    agents.move_to(agents.add(ranks(2, 3, 3, 4), speed=5), (35, 5))
    judge = referee()
    for _ in range(50):
        judge.step()
    costs[4:7, 20] = 0
    world.set_region((20, 4), costs[4:7, 20:21]) if kind != "mesh" else world.add_obstacle(
        shapely.box(19.5, 3, 20.5, 7)
    )
    judge.use(ground_of(costs))
    judge.run(16)
    assert (agents.positions[:, 0] > 30).all()


@pytest.mark.parametrize("kind", KINDS)
def test_those_that_are_built_over_walk_out(kind):
    costs = np.ones((30, 30))
    world, agents, referee = stage(costs, kind)
    ids = agents.add(ranks(12, 12, 4, 4, gap=1.5), speed=3)
    agents.hold(ids[5])
    costs[11:18, 11:18] = 0
    world.set_region((0, 0), costs) if kind != "mesh" else world.add_obstacle(shapely.box(10.5, 10.5, 17.5, 17.5))
    before = agents.positions
    assert np.hypot(*(play(agents, 2 / 30) - before).T).max() <= 0.2 + 1e-9 and agents.stuck.all()
    play(agents, 6)
    judge = referee()
    judge.use(ground_of(costs))
    judge.run(1)


@pytest.mark.parametrize("kind", PLANES)
@pytest.mark.parametrize("dt", [0.5, 7, 600])
def test_a_long_step_goes_round_walls(kind, dt):
    _, agents, _ = stage(wall_with(), kind, fences=[((7, y), (8, y)) for y in range(28)])
    ids = agents.add([(3, 3), (3, 9), (12, 3)], speed=[300, 40, 40], radius=[0.1, 0.4, 0.4])
    agents.steer(ids[0], (300, 0))
    agents.move_to(ids[1:], [(12, 9), (30, 3)])
    agents.step(min(dt, 7))
    agents.stop(ids[0])
    agents.step(dt + 2)
    assert agents.positions == pytest.approx(np.array([(7.4, 3), (12, 9), (19.1, 3)]), abs=0.02)


@pytest.mark.parametrize("kind", KINDS)
def test_a_path_is_the_way_that_is_then_walked(kind):
    costs = rubble(3)
    _, agents, referee = stage(costs, kind)
    ends = spots(costs, 99, 0.4, 0)
    start, goal = ends[ends.sum(axis=1).argmin()], ends[ends.sum(axis=1).argmax()]
    assert agents.path(agents.add(start, speed=6)).shape == (0, 2)
    agents.move_to(0, goal)
    (judge := referee()).step()
    line = shapely.LineString([start, *agents.path(0)])
    judge.run(20)
    assert line.coords[-1] == tuple(goal) and judge.ground.covers(line.buffer(0.35))
    assert line.length == pytest.approx(judge.walked()[0], rel=0.04) and len(agents.path(0)) == 0


@pytest.mark.parametrize(("scale", "shift"), [(32, 0), (0.01, 0), (1, 1e6)])
def test_no_scale_is_built_in(scale, shift):
    def run(scale, shift):
        box = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * scale
        agents = Agents(NavMesh(box * 30 + shift, [box * (2, 20) + (14 * scale + shift, shift)]))
        ids = agents.add(ranks(2, 2, 5, 5) * scale + shift, radius=0.4 * scale, speed=5 * scale)
        agents.move_to(ids, np.array([25, 5]) * scale + shift)
        return (play(agents, 3) - shift) / scale, (play(agents, 15) - shift) / scale, agents.arrived.all()

    plain, scaled = run(1, 0), run(scale, shift)
    assert scaled[0] == pytest.approx(plain[0], abs=0.5) and scaled[2]
    assert scaled[1].mean(axis=0) == pytest.approx((25, 5), abs=1.5)


@pytest.mark.parametrize("kind", KINDS)
def test_a_size_that_is_out_of_use_still_follows_edits(kind):
    world, agents, _ = stage(wall_with((4, 3), (24, 3)), kind)
    agents.remove(agents.add([(3, 3), (3, 9)], radius=[0.9, 0.4])[0])
    world.set_cost((20, 5), 0) if kind != "mesh" else world.add_obstacle(shapely.box(19.5, 4.5, 20.5, 5.5))
    agents.step(0.1)
    agents.move_to(agents.add((10, 5), radius=0.9, speed=6), (30, 5))
    assert play(agents, 10)[1] == pytest.approx((30, 5))


def test_many_radii_on_a_mesh():
    _, agents, referee = stage(wall_with((12, 4)), "mesh")
    agents.move_to(agents.add(ranks(3, 3, 5, 6, gap=2), radius=np.linspace(0.2, 0.8, 30), speed=5), (32, 15))
    referee().run(25)


def test_teams_with_their_own_gates_still_avoid_each_other():
    ours, theirs = Grid(wall_with((4, 3), (24, 3))), Grid(wall_with((24, 3)))
    agents = Agents(ours)
    agents.move_to(agents.add((10, 5), speed=4), (30, 5))
    agents.move_to(agents.add((16, 5), speed=4, world=theirs), (30, 8))
    agents.move_to(agents.add((26, 5), speed=4, world=theirs), (22, 5))
    trail = np.array([play(agents, 1 / 30) for _ in range(450)])
    assert trail[:, 0, 1].max() < 7 and trail[:, 1, 1].max() > 23.5 and agents.arrived.all()
    assert np.hypot(*(trail[:, 0] - trail[:, 2]).T).min() > 0.75


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("costs", [[[1, 1], [1, 1000], [1, 1]], [[1, 1000], [1, 1000], [1000, 1]]])
def test_no_corner_of_dear_ground_is_clipped(seed, costs):
    _, agents, referee, turn = turned_stage(costs, "grid", seed)
    agents.move_to(agents.add(turn((1, 2)), speed=8), turn((0, 0)))
    referee().run(0.5)


@pytest.mark.parametrize("seed", range(12))
def test_none_is_pushed_onto_ground_that_would_trap_it(seed):
    rng = np.random.default_rng(seed)
    costs = np.where(rng.random((20, 40)) < 0.12, 500.0, 1.0)
    costs[:, :8] = costs[:, 32:] = 1
    _, agents, referee = stage(costs)
    ends = np.vstack([ranks(1, 4, 3, 6, gap=2), ranks(34, 4, 3, 6, gap=2)])
    agents.move_to(agents.add(ends, speed=4), np.roll(ends, 18, axis=0))
    referee().run(22)


@pytest.mark.parametrize("kind", PLANES)
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("slope", "low", "high"), [(1, -3, 3), (1, -3, 4), (1, -1, 2), (2, -4, 4), (3, -7, 6)])
def test_a_disc_passes_a_slanting_lane_only_if_it_fits(kind, seed, slope, low, high):
    y, x = np.mgrid[:41, :60]
    aside = (x - 30) - slope * (y - 20)
    costs = ((x < 14) | (x > 45) | ((low <= aside) & (aside <= high))) * 1.0
    ground, ends = ground_of(costs), [(5, 20), (54, 20)]
    fits, jams = 0.5, 4.0
    for _ in range(10):
        parts = shapely.get_parts(ground.buffer(-(radius := (fits + jams) / 2), quad_segs=32))
        fits, jams = (radius, jams) if shapely.covers(parts, shapely.MultiPoint(ends)).any() else (fits, radius)
    for radius in (fits * 0.97, fits * 1.03):
        _, agents, referee, turn = turned_stage(costs, kind, seed)
        agents.move_to(agents.add(turn(ends[0]), radius=radius, speed=8), turn(ends[1]))
        referee().run(16, spare=1)
        assert agents.arrived[0] == (radius < fits) == (np.hypot(*(agents.positions[0] - turn(ends[1]))) < 0.01)


@pytest.mark.parametrize("kind", KINDS)
def test_one_that_is_given_an_order_inside_a_building_walks_out_and_goes_on(kind):
    costs = np.ones((20, 20))
    costs[5:12, 5:12] = 0
    _, agents, _ = stage(costs, kind)
    agents.move_to(agents.add((8, 7), speed=4), (17, 17))
    assert play(agents, 10)[0] == pytest.approx((17, 17)) and agents.arrived.all()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("goal", "push"), [(20, 0), (19.3, 0), (20, -5), (22, -5)])
def test_a_door_that_shuts_on_a_goal_that_was_reached(kind, goal, push):
    world, agents, _ = stage(wall_with((10, 4)), kind)
    agents.move_to(agents.add((15, 12), speed=4), (goal, 12))
    play(agents, 3)
    agents.push(0, (push, 0))
    play(agents, 0.3)
    world.set_region((0, 0), wall_with()) if kind != "mesh" else world.add_obstacle(shapely.box(19.5, 9, 20.5, 14))
    end = play(agents, 6)
    assert np.array_equal(play(agents, 2), end) and abs(end[0] - (20, 12)) == pytest.approx((0.9, 0), abs=0.05)
    assert (agents.arrived[0], agents.stuck[0]) == (goal < 21, goal > 21)


@pytest.mark.parametrize("kind", KINDS)
def test_one_that_grows_too_big_for_the_goal_that_it_has_reached(kind):
    _, agents, _ = stage(wall_with(), kind)
    agents.move_to(agents.add((15, 4), speed=4), (19, 4))
    play(agents, 2)
    agents.change(0, radius=1.2)
    play(agents, 4)
    assert agents.arrived[0] and agents.positions[0] == pytest.approx((18.3, 4), abs=0.35)


@pytest.mark.parametrize("kind", KINDS)
def test_a_group_that_is_pushed_off_a_goal_which_is_then_built_over(kind):
    world, agents, _ = stage(wall_with((10, 4)), kind)
    agents.move_to(ids := agents.add([(15, y) for y in range(9, 14)], speed=4), (20, 12))
    play(agents, 6)
    agents.push(ids, (-5, 0))
    play(agents, 0.3)
    world.set_region((0, 0), wall_with()) if kind != "mesh" else world.add_obstacle(shapely.box(19.5, 9, 20.5, 14))
    assert abs(play(agents, 10) - (20, 12)).max() < 3 and agents.arrived.all()


@pytest.mark.parametrize("kind", KINDS)
def test_one_that_is_in_a_wall_is_not_pushed_through_it(kind):
    _, agents, _ = stage(wall_with(), kind)
    agents.change(agents.add((19, 4)), radius=0.8)
    agents.push(0, (5, 0))
    assert play(agents, 3)[0, 0] == pytest.approx(18.7, abs=0.3)
