"""Agents where ground lies over ground. A referee judges each step by the array of blocks alone."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

from engine.pathing import Agents, Grid, VoxelGrid

from .referee import APART, DT, FROM_WALLS

HEIGHT, UP = 2, 6  # Of a walker; and of the feet of one that is upstairs
_RIM = np.exp(2j * np.pi * np.arange(24) / 24)


def house(stairs=3):
    """A yard, and over its east half a floor with no rail, to which stairs lead along the south side."""
    blocks = np.zeros((12, 20, 32), np.uint8)
    blocks[0] = blocks[UP - 1, :, 14:] = 1
    for step in range(UP - 1):
        blocks[1 : 2 + step, :stairs, 9 + step] = 1
    return blocks


def stage(blocks, **options):
    world = VoxelGrid(blocks)
    return world, Agents(world.for_walkers(**{"height": HEIGHT, "drop": 1} | options))


def has_ground(blocks, x, y, z):
    x, y = np.floor([x, y]).astype(int)
    padded = np.pad(blocks, ((0, 0), (1, 1), (1, 1)), constant_values=1)[:, y + 1, x + 1]
    rows = np.arange(padded.shape[1])
    return (padded[z - 1, rows] > 0) & (z > 0) & ~np.any([padded[z + up, rows] for up in range(HEIGHT)], axis=0)


def walk(agents, blocks, seconds, *, until_done=True, may_leap=False):
    """Play, and return the trail. Discs must stay on ground that is within a step of their feet, and apart."""
    trail, radii = [agents.positions], agents.radii
    for _ in range(round(seconds / DT)):
        agents.step(DT)
        trail.append(points := agents.positions)
        x, y, z = *points.T[:2], points[:, 2].astype(int)
        assert (z == points[:, 2]).all() and has_ground(blocks, x, y, z).all(), "an agent is off the ground"
        assert may_leap or abs(points - trail[-2])[:, 2].max() <= 2, "an agent has fallen"
        for rim in (x + 1j * y + radii * FROM_WALLS * 0.999 * _RIM[:, None])[:, radii <= 0.5]:
            fits = [has_ground(blocks, rim.real, rim.imag, z[radii <= 0.5] + up) for up in range(-2, 3)]
            assert np.any(fits, axis=0).all(), "an agent is over an edge or in a wall"
        one, other = KDTree(points[:, :2]).query_pairs(2 * radii.max(), output_type="ndarray").T
        apart = np.hypot(*(points[one] - points[other]).T[:2]) / (radii[one] + radii[other])
        assert (apart[abs(z[one] - z[other]) < HEIGHT] >= APART * 0.999).all(), "two agents overlap"
        if until_done and agents.arrived.all():
            break
    assert not until_done or agents.arrived.all()
    return np.array(trail)


def squad(x, y, z, side=3):
    return [(x + u, y + v, z) for u in range(side) for v in range(side)]


@pytest.mark.parametrize("radius", [0.3, 0.5, 0.9, 1.4])
def test_a_goal_right_overhead_is_reached_by_the_stairs(radius):
    _, agents = stage(blocks := house())
    agents.move_to(agents.add((25.5, 12.5, 1), radius=radius, speed=6), (25.5, 12.5, UP))
    agents.step(DT)
    path = np.vstack([agents.positions, agents.path(0)])
    trail = walk(agents, blocks, 12)[:, 0]
    assert trail[-1].tolist() == [25.5, 12.5, UP] == path[-1].tolist() and set(trail[:, 2]) == set(range(1, UP + 1))
    lengths = [np.hypot(*np.diff(line, axis=0).T[:2]).sum() for line in (path, trail)]
    assert lengths[0] == pytest.approx(lengths[1], rel=0.08)


@pytest.mark.parametrize("stairs", [1, 3])
def test_two_groups_change_floors_and_gather_one_above_the_other(stairs):
    _, agents = stage(blocks := house(stairs))
    below, above = (agents.add(squad(22.5, 10.5, z), speed=5) for z in (1, UP))
    agents.move_to(np.append(below, above), [(24, 12, UP)] * 9 + [(24, 12, 1)] * 9)
    end = walk(agents, blocks, 60)[-1]
    assert end[:, 2].tolist() == [UP] * 9 + [1] * 9 and abs(end[:, :2] - (24, 12)).max() < 2.5


def test_those_under_a_bridge_take_no_notice_of_those_on_it():
    trails = []
    for upstairs in ([], squad(19.5, 9.5, UP, 4)):
        _, agents = stage(blocks := house())
        agents.move_to(agents.add((3.5, 9.5, 1), speed=5), (29, 11, 1))
        agents.hold(agents.add(upstairs, team=1))
        trails.append(walk(agents, blocks, 15)[:, 0])
    assert np.array_equal(*trails)


def test_distances_count_heights():
    _, agents = stage(house())
    own, _, beside = agents.add([(20.5, 9.5, 1), (20.5, 9.5, UP), (24.5, 9.5, 1)], radius=0.5, team=[0, 1, 1])
    assert agents.nearest_enemy(agents.ids, [9, 3.9, 3]).tolist() == [beside, -1, own]
    assert agents.near((20.5, 9.5, 1), 4.5).tolist() == [own, beside]


@pytest.mark.parametrize("order", ["within", "follow", "formation", "patrol"])
def test_an_order_is_not_met_through_the_ceiling(order):
    _, agents = stage(blocks := house())
    ids, target = agents.add(squad(22.5, 10.5, 1, 2), speed=6), agents.add((24.5, 15.5, UP))
    if order == "follow":
        agents.follow(ids, target, within=5)
    elif order == "patrol":
        agents.patrol(ids, [(23, 11, UP), (23, 11, 1)])
        heights = walk(agents, blocks, 30, until_done=False)[:, :4, 2]
        assert all(np.count_nonzero(np.diff(column == UP)) >= 3 for column in heights.T)
        return
    else:
        agents.move_to(ids, (23, 11, UP), within=6 * (order == "within"), formation=order == "formation")
    trail = walk(agents, blocks, 20)
    assert (trail[-1, :, 2] == UP).all() and np.hypot(*np.diff(trail, axis=0).T[:2]).sum(axis=1).max() < 42


def test_none_is_steered_or_pushed_off_an_edge_even_if_it_could_drop():
    _, agents = stage(blocks := house(), drop=9)
    ids = agents.add(squad(16.5, 9.5, UP), speed=8)
    agents.steer(ids[:5], (-8, 0, 0))
    agents.push(ids, (-30, 3))
    end = walk(agents, blocks, 3, until_done=False)[-1]
    assert (end[:, 2] == UP).all() and end[:, 0].min() == pytest.approx(14.4, abs=0.01)


def test_a_drop_and_a_ladder_are_taken_on_purpose():
    world, agents = stage(blocks := house(), drop=9)
    world.add_link((28, 16, 1), (28, 16, UP), 2)
    agents.move_to(ids := agents.add(squad(17.5, 14.5, UP, 2), speed=5), (8, 15, 1))
    assert walk(agents, blocks, 8, may_leap=True)[..., 1].min() > 10
    agents.move_to(ids, (30, 17, UP))
    trail = walk(agents, blocks, 14, may_leap=True)
    assert trail[..., 1].min() > 10 and (trail[-1, :, 2] == UP).all()


def test_they_wait_for_stairs_and_fall_with_their_floor():
    world, agents = stage(blocks := house(stairs=0))
    agents.move_to(climber := agents.add((3.5, 9.5, 1), speed=6), (20.5, 9.5, UP))
    agents.add((28.5, 15.5, UP))
    walk(agents, blocks, 5, until_done=False)
    assert agents.stuck.tolist() == [True, False] and agents.positions[climber, 2] == 1
    blocks = house()
    blocks[UP - 1, 14:17, 27:30] = 0
    world.set_region((0, 0, 0), blocks)
    assert walk(agents, blocks, 12, may_leap=True)[-1].tolist() == [[20.5, 9.5, UP], [28.5, 15.5, 1]]


def test_points_are_put_on_the_ground_in_the_levels_own_axes():
    corners = [(0, 3, 0), (0, 3, 8), (8, 3, 8), (8, 3, 0)]
    level = VoxelGrid.from_triangles(corners, [(0, 1, 2, 3)], cell_size=0.25, cell_height=0.125, up="y")
    agents = Agents(level.for_walkers(height=1.8, climb=0.3, drop=0.3))
    ids = agents.add([(1, 3.3, 1), (1, 9, 4)], speed=2)
    assert agents.positions[0].tolist() == [1, 3, 1]
    agents.steer(ids[0], (0, 5, 1))
    agents.move_to(ids[1], (6, 7, 4))
    agents.step(1)
    assert agents.velocities == pytest.approx(np.array([(0, 0, 1), (2, 0, 0)]))
    agents.step(2)
    assert agents.positions == pytest.approx(np.array([(1, 3, 4), (6, 3, 4)])) and agents.arrived[1]


@pytest.mark.parametrize(("width", "radius"), [(1, 0.5), (2, 1), (3, 1.5), (4, 2), (5, 2.5)])
def test_a_disc_passes_a_straight_gap_just_if_it_fits(width, radius):
    blocks = np.zeros((4, 16, 24), np.uint8)
    blocks[0] = blocks[:, :5, 11:13] = blocks[:, 5 + width :, 11:13] = 1
    for size in (radius, radius * 1.02):
        _, agents = stage(blocks)
        agents.move_to(agents.add((4, 12, 1), radius=size, speed=6), (20, 3, 1))
        agents.step(8)
        assert (agents.arrived[0], agents.stuck[0]) == (size == radius, size > radius)


def test_dear_ground_slows_them_and_none_is_jostled_onto_it():
    blocks = np.zeros((8, 16, 30), np.uint8)
    blocks[0], blocks[0, 7:10], blocks[0, :, :8], blocks[0, :, 22:] = 2, 1, 1, 1
    _, agents = stage(blocks, costs={1: 2, 2: 100})
    agents.move_to(agents.add(squad(1.5, 5.5, 1, 5), speed=8), (27, 8.5, 1))
    trail = walk(agents, blocks, 20)
    assert np.linalg.norm(np.diff(trail, axis=0), axis=2).max() == pytest.approx(4 * DT)
    assert (blocks[0, trail[..., 1].astype(int), trail[..., 0].astype(int)] == 1).all()


@pytest.mark.parametrize("radius", [0.4, 0.9])
def test_a_slanting_road_one_block_wide_leads_through_a_swamp(radius):
    blocks = np.zeros((8, 16, 16), np.uint8)
    blocks[0] = 2 - np.eye(16)
    _, agents = stage(blocks, costs={2: 100})
    agents.move_to(agents.add((2.5, 2.5, 1), radius=radius, speed=4), (13.5, 13.5, 1))
    assert len(walk(agents, blocks, 30)) * DT < 3 * 11 * 2**0.5 / 4


@pytest.mark.parametrize("is_late", [False, True])
def test_an_army_sets_off_sooner_on_a_prepared_map_whatever_its_size(is_late):
    blocks, planned = np.zeros((4, 90, 90), np.uint8), []
    blocks[0] = blocks[:, :80, 45] = 1
    for is_prepared in (False, True):
        walkers = VoxelGrid(blocks).for_walkers()
        if is_prepared and not is_late:
            walkers.prepare(hierarchy=True)
        agents = Agents(walkers)
        ids = agents.add(starts := np.array(squad(2, 2, 1, 6)) * (3, 3, 1), radius=0.9)
        if is_prepared and is_late:
            walkers.prepare(hierarchy=True)
        agents.move_to(ids, starts + np.array([60, 0, 0]))
        agents.step(2 * DT)
        planned.append(sum(agents.path(each)[:, 1].max(initial=0) > 79 for each in ids))
    assert planned[0] < planned[1] == 36


def busy_game(seed):
    """A world that streams and is dug, so that its nodes are numbered anew, and agents with all sorts of orders."""
    world, agents = stage(house(), costs={2: 9})
    agents.add(squad(2.5, 8.5, 1, 4) + squad(20.5, 8.5, UP), radius=np.resize([0.3, 0.4, 0.3, 0.7], 25), speed=6)
    return world, agents, np.random.default_rng(seed)


def act(world, agents, rng):
    some, point = rng.choice(agents.ids[1:], 6, replace=False), (*rng.uniform(0, 20, 2), rng.choice([1, UP]))
    orders = [agents.hold, agents.stop, lambda ids: agents.follow(ids, 0, within=1)]
    orders += [lambda ids: agents.move_to(ids, point, within=rng.choice([0, 3]), queue=rng.random() < 0.3)] * 3
    rng.choice(orders)(some)
    world.set_block(rng.integers((0, 4, 0), (32, 20, UP)), rng.integers(3))
    world.unload((-999, 0, 0), (999, 64, 12))
    world.set_region((-64 * rng.integers(1, 15), 0, 0), np.repeat([1, 0, 0], 64 * 64).reshape(3, 64, 64))
    agents.path(some[0])
    agents.step(0.4)


@pytest.mark.parametrize("seed", range(8))
def test_a_copy_plays_on_as_the_game_does_while_its_world_streams(seed):
    game = busy_game(seed)
    for _ in range(5):
        twin = pickle.loads(pickle.dumps(game)) if seed % 2 else copy.deepcopy(game)
        for _ in range(4):
            act(*game)
            act(*twin)
            assert np.array_equal(game[1].positions, twin[1].positions)
    world, agents, _ = game
    world.set_region((0, 0, 0), blocks := house())
    world.unload((-999, 0, 0), (999, 64, 12))
    agents.move_to(agents.ids, (24, 10, UP))
    agents.step(3)
    assert (walk(agents, blocks, 60)[-1, :, 2] == UP).all()


def test_agents_that_the_first_release_with_heights_saved_go_on():
    _, agents = pickle.loads((Path(__file__).parents[1] / "release/samples/agents-v5.pickle").read_bytes())
    assert walk(agents, house(), 30)[-1].tolist() == [[20.5, 9.5, UP], [20.5, 9.5, 1]]


@pytest.mark.parametrize(
    ("error", "message", "misuse"),
    [
        (TypeError, "for_walkers", lambda world, agents: Agents(world)),
        (ValueError, r"\(x, y, z\) point", lambda world, agents: agents.add((1, 1))),
        (ValueError, "off the world; here z is up", lambda world, agents: agents.add((1, 99, 1))),
        (ValueError, "too big for cells of 1", lambda world, agents: agents.add((5, 5, 1), radius=40)),
        (ValueError, "must be a WalkerMap", lambda world, agents: agents.add((5, 5, 1), world=Grid([[1]]))),
        (ValueError, "goals", lambda world, agents: agents.move_to(0, (1, np.nan, 1))),
    ],
)
def test_bad_input_is_named_and_changes_nothing(error, message, misuse):
    world, agents = stage(house())
    agents.add((2, 2, 1))
    before = pickle.dumps(agents)
    with pytest.raises(error, match=message):
        misuse(world, agents)
    assert pickle.dumps(agents) == before


def test_a_goal_far_beyond_any_cell_leads_to_the_edge():
    _, agents = stage(blocks := house())
    agents.move_to(agents.add((5.5, 9.5, 1), speed=6), (-1e15, 9.5, 1))
    assert walk(agents, blocks, 9)[-1, 0, 0] == pytest.approx(0.4, abs=0.01)
