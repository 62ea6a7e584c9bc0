"""Agents on meshes with areas, links, doors and ground that changes."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import shapely

from engine.pathing import Agents, NavMesh, Pathfinder

from .referee import DT, Referee
from .scenes import play, ranks

FIELD = shapely.box(0, 0, 60, 40)
WALL = shapely.box(29, -1, 31, 41)
WATER, LADDER = 1, 2


def walled(*gaps):
    """A field with a wall down its middle, but for some gaps, each (low, high); and their shapes."""
    doors = [shapely.box(29, low, 31, high) for low, high in gaps]
    return NavMesh(FIELD, [WALL.difference(shapely.union_all(doors))]), doors


def ground_of(mesh):
    return shapely.union_all(shapely.polygons(mesh.triangles))


def patchy(seed):
    rng = np.random.default_rng(seed)
    blobs = [
        shapely.MultiPoint(rng.uniform(0, 50, 2) * (1, 0.6) + rng.uniform(0, size, (5, 2))).convex_hull
        for size in [7] * 6 + [22] * 7
    ]
    mesh = NavMesh(FIELD, blobs[:6])
    mesh.add_area(blobs[6:], rng.choice([0.4, 2, 5, 1000], 7, p=[0.3, 0.3, 0.3, 0.1]))
    return mesh


@pytest.mark.parametrize(("traits", "share", "more"), [({}, 1.06, 0.5), ({"acceleration": 6, "turn_rate": 2}, 2, 6)])
@pytest.mark.parametrize("seed", range(30))
def test_a_journey_over_areas_takes_as_long_as_its_cheapest_path_costs(seed, traits, share, more):
    mesh = patchy(seed)
    if seed % 2:
        mesh.prepare()
    discs = mesh.for_radius(0.4)
    ends = discs.random_points(8, reachable_from=discs.nearest_open((1, 1)), seed=seed).reshape(4, 2, 2)
    for start, goal in ends:
        path = Pathfinder(discs).find(start, goal)
        cost = path.cost
        if (np.diff(path.costs) < 999 * np.hypot(*np.diff(path.points, axis=0).T)).all():  # Neither end is in a bog.
            agents = Agents(mesh)
            agents.move_to(agents.add(start, speed=6, **traits), goal)
            taken = Referee(agents, ground_of(mesh), 0.4).run(share * cost / 6 + more)
            assert (traits or taken > 0.95 * cost / 6 - 0.1) and agents.positions[0] == pytest.approx(goal, abs=0.05)


def test_an_army_keeps_to_a_road_and_out_of_a_bog():
    mesh = NavMesh(FIELD)
    mesh.add_area([shapely.box(0, 28, 60, 34), bog := shapely.box(22, 8, 38, 28)], [0.5, 1000])
    agents = Agents(mesh)
    agents.move_to(agents.add(ranks(3, 14, 8, 8), speed=4), (54, 18))
    (referee := Referee(agents, FIELD, 0.5)).run(30)
    x, y = np.concatenate(referee.trail).T
    assert not shapely.contains_xy(bog.buffer(-0.05), x, y).any() and y[(x > 25) & (x < 35)].min() > 27.9


@pytest.mark.parametrize("traits", [{}, {"acceleration": 8, "turn_rate": 3}])
@pytest.mark.parametrize("ends", [((27, 20), (33, 20)), ((29, 20), (31, 20))])
def test_an_agent_waits_at_a_link_for_its_cost(ends, traits):
    mesh, _ = walled()
    mesh.add_link(*ends, 8)
    agents = Agents(mesh)
    agents.move_to(agents.add((10, 20), speed=4, **traits), (50, 20))
    walk = 40 - (ends[1][0] - ends[0][0])
    taken = Referee(agents, ground_of(mesh), links=[ends]).run((walk + 8) / 4 + (1.5 if traits else 0.2))
    assert taken > (walk + 8) / 4 - 0.5
    agents.move_to(agents.ids, (10, 20))  # It leads only one way.
    assert play(agents, 10)[0, 0] == pytest.approx(31.4, abs=0.05) and agents.stuck.all()


def test_two_groups_take_turns_at_a_link():
    mesh, _ = walled()
    mesh.add_link(*(ends := ((28, 20), (32, 20))), 1, two_way=True)
    agents = Agents(mesh)
    for start, goal in ((15, 50), (40, 10)):
        agents.move_to(agents.add(ranks(start, 18, 5, 4), speed=4), (goal, 20))
    Referee(agents, ground_of(mesh), links=[ends, ends[::-1]]).run(60)
    assert ((agents.positions[:, 0] > 30) == (agents.ids < 20)).all()


def test_a_link_that_is_removed_is_not_taken():
    mesh, _ = walled((2, 4))
    mesh.add_link((28, 36), (32, 36), 12)
    agents = Agents(mesh)
    agents.move_to(agents.add((24, 36), speed=4), (36, 36))
    assert play(agents, 3)[0] == pytest.approx((28, 36), abs=0.01)
    mesh.remove_link((28, 36), (32, 36))
    Referee(agents, ground_of(mesh)).run(18)


def test_each_kind_of_agent_has_its_own_ways():
    mesh, _ = walled((2, 6))
    mesh.add_area(shapely.box(35, 0, 60, 12), kind=WATER)
    mesh.add_link((28, 36), (32, 36), 2, kind=LADDER)
    agents, goals = Agents(mesh), [(40, 36), (40, 33), (58, 2)]
    kinds = {WATER: 0}, {WATER: 0, LADDER: 0}, {0: 0}
    for start, goal, factors in zip([(20, 36), (20, 33), (37, 10)], goals, kinds, strict=True):
        agents.move_to(agents.add(start, speed=6, world=mesh.for_costs(factors)), goal)
    (referee := Referee(agents, ground_of(mesh), links=[((28, 36), (32, 36))])).run(14)
    assert referee.walked()[0] < 21 < 55 < referee.walked()[1]
    agents.move_to(agents.ids, [(50, 5), (40, 33), (50, 30)])
    assert play(agents, 10)[::2, 1] == pytest.approx([12.4, 11.6], abs=0.01)


def test_agents_of_three_sizes_turn_back_from_a_door_that_shuts_and_wait_for_one_to_open():
    mesh, shapes = walled((18, 22), (1, 5))
    near, far = mesh.add_door(shapes)
    mesh.set_open([near, far], True)
    agents = Agents(mesh)
    agents.move_to(
        agents.add([(10, 17), (10, 20), (10, 24)], radius=[0.3, 0.6, 1], speed=5), [(50, 17), (50, 20), (50, 24)]
    )
    play(agents, 2)
    mesh.set_open(near, False)
    assert (play(agents, 2)[:, 1] < 16).all()
    mesh.set_open(far, False)
    referee = Referee(agents, ground_of(mesh))
    for _ in range(300):
        referee.step()
    assert agents.stuck.all()
    mesh.set_open(near, True)
    Referee(agents, ground_of(mesh)).run(7)


def test_one_long_step_carries_every_size_over_a_new_bridge():
    mesh = NavMesh([shapely.box(0, 0, 25, 40), shapely.box(35, 0, 60, 40)])
    agents = Agents(mesh)
    agents.move_to(agents.add([(10, 17), (10, 20), (10, 24)], radius=[0.3, 0.6, 1], speed=5), (50, 20))
    agents.step(20)
    assert agents.stuck.all()
    bridge = mesh.add_ground(shapely.box(24, 30, 36, 34))
    agents.step(20)
    assert agents.arrived.all() and (agents.positions[:, 0] > 45).all()
    agents.place(0, (27, 32))
    mesh.remove_ground(bridge)  # It wades ashore.
    assert play(agents, 3)[0] == pytest.approx((24.7, 32), abs=0.05)


@pytest.mark.parametrize("seed", range(10))
def test_a_game_that_is_saved_at_every_turn_runs_as_one_that_is_not(seed):
    def turn(mesh, agents, rng, added):
        kind, point = rng.integers(9), rng.uniform(0, 40, 2)
        shape, some = shapely.box(*point, *point + rng.uniform(1, 12, 2)), agents.ids[rng.random(len(agents)) < 0.5]
        if kind < 4:
            role = ["obstacle", "door", "area", "ground"][kind]
            far = shapely.box(60, 10, 200, 14) if role == "ground" and rng.random() < 0.3 else shape
            added.append((role, getattr(mesh, f"add_{role}")(far, *[3.0] * (role == "area"))))
        elif kind == 4 and added:
            role, key = added.pop(rng.integers(len(added)))
            getattr(mesh, f"remove_{role}")(key)
        elif kind == 5:
            mesh.add_link(point, rng.uniform(0, 40, 2), 2, two_way=rng.random() < 0.5)
        elif kind == 6:
            agents.hold(some[:4])
        else:
            agents.move_to(some, point)
        mesh.set_open([key for role, key in added if role == "door"], bool(rng.random() < 0.5))

    games = []
    for _ in range(2):
        agents = Agents(mesh := patchy(seed))
        if seed % 2:
            mesh.prepare()
        agents.move_to(agents.add(mesh.random_points(24, seed=seed), radius=[0.3, 0.7] * 12, speed=6), (30, 20))
        games.append((mesh, agents, np.random.default_rng(seed), []))
    for number in range(16):
        for game in games:
            turn(*game)
        games[1] = pickle.loads(pickle.dumps(games[1]))
        plain, saved = (play(game[1], (1 + number % 3 * 4) * DT) for game in games)
        assert np.array_equal(plain, saved), number


def test_a_version_4_game_opens_with_its_holder_and_an_edit_that_one_size_has_yet_to_take_in():
    mesh, agents = pickle.loads((Path(__file__).parents[1] / "release/samples/mesh-agents-v4.pickle").read_bytes())
    Referee(agents, ground_of(mesh), links=[((28, 5), (32, 5))]).run(25)
    assert agents.positions == pytest.approx(np.array([(55, 10), (55, 20), (20, 8)]), abs=0.01)
